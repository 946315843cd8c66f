/* Computes a value straight into the output that it is moved to, where nothing else reads it. */
#include "back/vec4/program.h"

typedef struct Sink {
    bool has_other_reads;
    uint8_t channels;                 /* of one output, which it is moved to */
    uint32_t first_block, last_block; /* of all that names it */
    uint32_t output;
    bool forwarded;
} Sink;

static bool is_idle_move(const Vec4Program *program, const Instruction *move) {
    Lane target = move->result.lanes[0], source = move->sources[0].lanes[0];
    return move->opcode == VEC4_MOV && !move->saturate && lane_count(&move->result) == 1 &&
           target.file == FILE_TEMPORARY && same_kind(target, source) &&
           component_of(program, target.index) == component_of(program, source.index);
}

static Sink *visit(const Vec4Program *program, Sink *sinks, Lane lane, uint32_t block) {
    Sink *sink = &sinks[component_of(program, lane.index)];
    sink->first_block = sink->first_block ? sink->first_block : block;
    sink->last_block = block;
    return sink;
}

static void find_sinks(const Vec4Program *program, Sink *sinks) {
    uint32_t block = 1;
    FOR_EACH (const Instruction, instruction, &program->code) {
        if (is_idle_move(program, instruction))
            continue;
        Lane target = instruction->result.lanes[0];
        bool is_store = instruction->opcode == VEC4_MOV && !instruction->pinned && target.file == FILE_OUTPUT;
        FOR_EACH_READ (lane, instruction) {
            if (lane->file != FILE_TEMPORARY)
                continue;
            Sink *sink = visit(program, sinks, *lane, block);
            sink->has_other_reads |= !is_store || lane->modifiers || (sink->channels && sink->output != target.index);
            sink->channels |= 1u << target.channel;
            sink->output = target.index;
        }
        FOR_EACH_LANE (lane, &instruction->result) {
            if (lane->file == FILE_TEMPORARY)
                visit(program, sinks, *lane, block)->has_other_reads |= instruction->pinned;
        }
        block += info_of(instruction)->shape == SHAPE_CONTROL;
    }
}

static bool can_forward(const Vec4Program *program, const Sink *sinks, const Group *group) {
    FOR_RANGE (index, group->count) {
        const Sink *sink = &sinks[group->members[index]];
        if (sink->has_other_reads || !sink->channels || sink->output != sinks[group->members[0]].output ||
            sink->channels & ~program->scalars.items[group->members[index]].allowed)
            return false;
        /* Emitting a vertex uses its outputs up. */
        if (program->module->stage == SWZ_STAGE_GEOMETRY && sink->first_block != sink->last_block)
            return false;
    }
    return true;
}

static const Sink *forwarded_sink(const Vec4Program *program, const Sink *sinks, Lane lane) {
    const Sink *sink = lane.file == FILE_TEMPORARY ? &sinks[component_of(program, lane.index)] : NULL;
    return sink && sink->forwarded ? sink : NULL;
}

/* A lane that goes to several channels is computed in each. */
static void write_outputs(const Vec4Program *program, const Sink *sinks, Instruction *instruction) {
    Instruction old = take_lanes(instruction);
    FOR_EACH_LANE (lane, &old.result) {
        const Sink *sink = forwarded_sink(program, sinks, *lane);
        FOR_RANGE (channel, 4) {
            if (sink->channels >> channel & 1)
                put_lane(instruction, channel, (Lane){sink->output, FILE_OUTPUT, channel}, &old,
                         lane - old.result.lanes);
        }
    }
}

void forward_outputs(Vec4Program *program) {
    Sink *sinks = NEW_ARRAY(program->module->job->scratch, Sink, program->scalars.count);
    find_sinks(program, sinks);
    FOR_EACH (Group, group, &program->groups) {
        if (!can_forward(program, sinks, group))
            continue;
        FOR_RANGE (index, group->count)
            sinks[group->members[index]].forwarded = true;
        group->count = 0;
    }
    FOR_EACH (Instruction, instruction, &program->code) {
        /* The move to the output, or an idle one into a phi. */
        if (instruction->opcode == VEC4_MOV && forwarded_sink(program, sinks, instruction->sources[0].lanes[0]))
            *instruction = (Instruction){VEC4_NOP, .epoch = instruction->epoch};
        else if (forwarded_sink(program, sinks, first_lane(&instruction->result)))
            write_outputs(program, sinks, instruction);
    }
}
