/* Merges independent instructions that have one opcode into one with more lanes. Within a block, an instruction moves
 * up to a recent one, or that one moves down to it, if no read or write in between forbids that. Results that merge
 * share a register, so their users can merge in turn. */
#include "back/vec4/program.h"

/* How many earlier instructions of the same opcode are tried, and how far back they may be: each step further holds
 * a register for longer. */
enum { CANDIDATES = 8, FURTHEST = 48 };

typedef struct Merger {
    Vec4Program *program;
    /* Instructions count from 1 here. */
    uint32_t *written, *read; /* by component: the latest to do so */
    uint32_t *earlier;        /* by instruction: the one before it with its opcode */
    uint32_t latest[VEC4_OPCODE_COUNT];
    uint32_t block_start;
} Merger;

static uint32_t later_of(const Merger *merger, const uint32_t *times, Lane lane, uint32_t time) {
    uint32_t own = times[component_of(merger->program, lane.index)];
    return MAX(own, time);
}

static void note_times(Merger *merger, const Instruction *instruction, uint32_t time) {
    FOR_EACH_READ (lane, instruction) {
        if (lane->file == FILE_TEMPORARY) {
            uint32_t *read = &merger->read[component_of(merger->program, lane->index)];
            *read = MAX(*read, time);
        }
    }
    FOR_EACH_LANE (lane, &instruction->result) {
        if (lane->file == FILE_TEMPORARY) {
            uint32_t *written = &merger->written[component_of(merger->program, lane->index)];
            *written = MAX(*written, time);
        }
    }
}

/* The latest instruction so far that this one may not trade places with. */
static uint32_t latest_obstacle(const Merger *merger, const Instruction *instruction) {
    uint32_t latest = 0;
    FOR_EACH_READ (lane, instruction) {
        if (lane->file == FILE_TEMPORARY)
            latest = later_of(merger, merger->written, *lane, latest);
    }
    FOR_EACH_LANE (lane, &instruction->result) {
        if (lane->file == FILE_TEMPORARY)
            latest = later_of(merger, merger->read, *lane, later_of(merger, merger->written, *lane, latest));
    }
    return latest;
}

/* Whether the instruction at `time` may move down to the current one. Most cannot, as their result has been read. */
static bool can_sink(const Merger *merger, const Instruction *instruction, uint32_t time) {
    Lane result = first_lane(&instruction->result);
    return (result.file != FILE_TEMPORARY || later_of(merger, merger->read, result, time) == time) &&
           latest_obstacle(merger, instruction) <= time;
}

static bool writes_component(const Vec4Program *program, const Instruction *instruction, Lane other) {
    FOR_EACH_LANE (lane, &instruction->result) {
        if (lane->file == FILE_TEMPORARY && other.file == FILE_TEMPORARY &&
            component_of(program, lane->index) == component_of(program, other.index))
            return true;
    }
    return false;
}

static bool depends_on(const Vec4Program *program, const Instruction *later, const Instruction *earlier) {
    FOR_EACH_READ (lane, later) {
        if (writes_component(program, earlier, *lane))
            return true;
    }
    FOR_EACH_LANE (lane, &later->result) {
        if (writes_component(program, earlier, *lane))
            return true;
    }
    return false;
}

/* Brings each of up to four pairs of lanes into one register, or changes nothing. */
static bool unite_all(Vec4Program *program, const Lane (*pairs)[2], unsigned count) {
    Group *changed[8], saved[8];
    unsigned saved_count = 0;
    FOR_RANGE (index, count) {
        Lane a = pairs[index][0], b = pairs[index][1];
        if (share_register(program, a, b))
            continue;
        if (a.file == FILE_TEMPORARY && same_kind(a, b)) {
            FOR_RANGE (side, 2) {
                changed[saved_count] = group_of(program, pairs[index][side].index);
                saved[saved_count] = *changed[saved_count];
                saved_count++;
            }
            if (unite_groups(program, a.index, b.index, NULL, 0))
                continue;
        }
        while (saved_count--) {
            *changed[saved_count] = saved[saved_count];
            FOR_RANGE (member, saved[saved_count].count)
                program->scalars.items[saved[saved_count].members[member]].group =
                    changed[saved_count] - program->groups.items;
        }
        return false;
    }
    return true;
}

static bool unite_operands(Vec4Program *program, const Instruction *earlier, Instruction *later) {
    unsigned count = info_of(later)->sources;
    FOR_RANGE (attempt, info_of(later)->traits & OPCODE_COMMUTES ? 2 : 1) {
        Lane pairs[4][2];
        FOR_RANGE (index, count) {
            pairs[index][0] = first_lane(&earlier->sources[index]);
            pairs[index][1] = first_lane(&later->sources[index < 2 ? index ^ attempt : index]);
        }
        pairs[count][0] = first_lane(&earlier->result);
        pairs[count][1] = first_lane(&later->result);
        if (!unite_all(program, (const Lane(*)[2])pairs, count + 1))
            continue;
        if (attempt) {
            Operand first = later->sources[0];
            later->sources[0] = later->sources[1];
            later->sources[1] = first;
        }
        return true;
    }
    return false;
}

static void absorb_lanes(Instruction *kept, Instruction *absorbed) {
    unsigned free_lane = 0;
    FOR_EACH_LANE (lane, &absorbed->result) {
        while (kept->result.lanes[free_lane].file)
            free_lane++;
        put_lane(kept, free_lane, *lane, absorbed, lane - absorbed->result.lanes);
    }
    kept->precise |= absorbed->precise;
    *absorbed = (Instruction){VEC4_NOP, .epoch = absorbed->epoch};
}

/* A quick test that spares most tries at uniting. */
static bool results_fit(const Vec4Program *program, const Instruction *a, const Instruction *b) {
    Lane first = first_lane(&a->result), second = first_lane(&b->result);
    return share_register(program, first, second) ||
           (first.file == FILE_TEMPORARY && second.file == FILE_TEMPORARY &&
            group_of(program, first.index)->count + group_of(program, second.index)->count <= 4);
}

/* Says whether the instruction moved up. */
static bool merge(Merger *merger, Instruction *instruction, uint32_t time) {
    Vec4Program *program = merger->program;
    uint32_t candidate = merger->latest[instruction->opcode], obstacle = latest_obstacle(merger, instruction);
    for (unsigned tried = 0; tried < CANDIDATES && candidate > merger->block_start && time - candidate <= FURTHEST;
         tried++, candidate = merger->earlier[candidate]) {
        Instruction *other = &program->code.items[candidate - 1];
        bool rises = obstacle <= candidate;
        if (other->opcode != instruction->opcode || other->saturate != instruction->saturate ||
            (!rises && !can_sink(merger, other, candidate)) ||
            lane_count(&other->result) + lane_count(&instruction->result) > 4 ||
            !results_fit(program, other, instruction) || depends_on(program, instruction, other) ||
            !unite_operands(program, other, instruction))
            continue;
        if (rises) {
            absorb_lanes(other, instruction);
            note_times(merger, other, candidate);
            return true;
        }
        absorb_lanes(instruction, other);
        obstacle = latest_obstacle(merger, instruction);
    }
    return false;
}

/* Moves are merged once their registers are known, without tying any together. */
static bool is_mergeable(const Instruction *instruction) {
    if (info_of(instruction)->shape != SHAPE_LANES || (instruction->opcode == VEC4_MOV && !instruction->saturate))
        return false;
    FOR_EACH_READ (lane, instruction) {
        if (is_volatile(*lane))
            return false;
    }
    return true;
}

void merge_lanes(Vec4Program *program) {
    Arena *scratch = program->module->job->scratch;
    Merger merger = {program, NEW_ARRAY(scratch, uint32_t, program->scalars.count),
                     NEW_ARRAY(scratch, uint32_t, program->scalars.count),
                     NEW_UNINITIALIZED(scratch, uint32_t, program->code.count + 1)};
    FOR_RANGE (index, program->code.count) {
        Instruction *instruction = &program->code.items[index];
        uint32_t time = index + 1;
        if (info_of(instruction)->shape == SHAPE_CONTROL)
            merger.block_start = time;
        if (is_mergeable(instruction) && lane_count(&instruction->result) < 4) {
            if (merge(&merger, instruction, time))
                continue;
            merger.earlier[time] = merger.latest[instruction->opcode];
            merger.latest[instruction->opcode] = time;
        }
        note_times(&merger, instruction, time);
    }
}
