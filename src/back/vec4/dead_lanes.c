/* Removes each lane that nothing needs. What is left gets its definition, its count of uses and its group. */
#include "back/vec4/program.h"

typedef struct Marker {
    Vec4Program *program;
    uint32_t *earlier_copy; /* by instruction: 1 + the one before it that writes the same phi, or 0 */
    bool *needed;           /* by instruction: all its sources are */
    WordArray pending;      /* scalars whose definitions have yet to be marked */
} Marker;

static void use(Marker *marker, Lane lane) {
    if (lane.file == FILE_TEMPORARY && !scalar_of(marker->program, lane)->uses++)
        marker->pending.items[marker->pending.count++] = lane.index;
}

static void need_whole(Marker *marker, uint32_t index) {
    if (marker->needed[index])
        return;
    marker->needed[index] = true;
    FOR_EACH_READ (lane, &marker->program->code.items[index])
        use(marker, *lane);
}

static void need_scalar(Marker *marker, const ScalarInfo *scalar) {
    for (uint32_t entry = scalar->definition + 1; entry; entry = marker->earlier_copy[entry - 1]) {
        const Instruction *instruction = &marker->program->code.items[entry - 1];
        if (info_of(instruction)->shape != SHAPE_LANES) {
            need_whole(marker, entry - 1);
            continue;
        }
        FOR_RANGE (source, info_of(instruction)->sources)
            use(marker, instruction->sources[source].lanes[scalar->lane]);
    }
}

void drop_lane(Instruction *instruction, unsigned lane) {
    instruction->result.lanes[lane] = (Lane){0};
    FOR_RANGE (source, sources_by_lane(instruction))
        instruction->sources[source].lanes[lane] = (Lane){0};
    if (!lane_count(&instruction->result))
        instruction->opcode = VEC4_NOP;
}

static void note_definitions(Marker *marker, uint32_t index) {
    Instruction *instruction = &marker->program->code.items[index];
    FOR_EACH_LANE (lane, &instruction->result) {
        ScalarInfo *scalar = scalar_of(marker->program, *lane);
        /* Only a phi has been seen before. */
        if (scalar->group)
            marker->earlier_copy[index] = scalar->definition + 1;
        *scalar = (ScalarInfo){index, 0, lane->index, 1, lane - instruction->result.lanes, scalar->allowed};
    }
}

static bool writes_scalars(const Instruction *instruction) {
    return first_lane(&instruction->result).file == FILE_TEMPORARY;
}

void remove_dead_lanes(Vec4Program *program) {
    Arena *scratch = program->module->job->scratch;
    Code *code = &program->code;
    Marker marker = {program, NEW_ARRAY(scratch, uint32_t, code->count), NEW_ARRAY(scratch, bool, code->count)};
    array_reserve(scratch, &marker.pending, program->scalars.count);
    FOR_EACH (ScalarInfo, scalar, &program->scalars)
        scalar->group = 0;
    FOR_RANGE (index, code->count) {
        if (writes_scalars(&code->items[index]))
            note_definitions(&marker, index);
    }
    FOR_RANGE (index, code->count) {
        if (!writes_scalars(&code->items[index]))
            need_whole(&marker, index);
    }
    while (marker.pending.count)
        need_scalar(&marker, &program->scalars.items[array_pop(&marker.pending)]);

    program->groups.count = 0;
    FOR_RANGE (index, code->count) {
        Instruction *instruction = &code->items[index];
        if (!writes_scalars(instruction))
            continue;
        bool keeps_all = marker.needed[index] && info_of(instruction)->traits & OPCODE_WRITES_ALL;
        FOR_EACH_LANE (lane, &instruction->result) {
            if (!scalar_of(program, *lane)->uses && !keeps_all)
                drop_lane(instruction, lane - instruction->result.lanes);
        }
        if (instruction->opcode != VEC4_NOP && !marker.earlier_copy[index])
            group_result(program, &instruction->result);
    }
}
