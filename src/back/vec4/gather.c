/* Brings the lanes of each operand into one register: by uniting their groups where those fit, and by moves where not.
 * Moves themselves, and copies into phis, become one move for each lane, which later steps merge. */
#include "back/vec4/program.h"

/* An operand that has been gathered, for later instructions to use again. */
typedef struct Gathered {
    Operand from, to;
    uint32_t depth, scope;
} Gathered;

typedef struct Copy {
    Lane target, source;
} Copy;

typedef struct Gatherer {
    Vec4Program *program;
    Arena *scratch;
    Code code;
    const Instruction *current;
    LiveRange *ranges; /* by component, for the scalars that were there at first */
    uint32_t range_count;
    Array(Gathered) gathered;
    HashIndex index;
    WordArray scopes; /* the open ones, each by its marker */
    Array(Copy) copies;
    uint32_t *readers, *writer; /* by component: how many pending copies read it; 1 + the one that writes it */
} Gatherer;

static void emit_move(Gatherer *gatherer, Lane target, Lane source) {
    const Instruction *current = gatherer->current;
    array_push(gatherer->program->arena, &gatherer->code,
               (Instruction){VEC4_MOV, .pinned = current->pinned, .position = current->position,
                             .epoch = current->epoch, .result = {{target}}, .sources = {{{source}}}});
}

static Lane new_temporary(Vec4Program *program) {
    Operand result = {{temporary_lane(new_scalar(program, ALL_CHANNELS))}};
    group_result(program, &result);
    return result.lanes[0];
}

static bool can_overlay(const Gatherer *gatherer, uint32_t a, uint32_t b) {
    const ScalarInfo *scalars = gatherer->program->scalars.items;
    if (a >= gatherer->range_count || b >= gatherer->range_count || !(scalars[a].allowed & scalars[b].allowed))
        return false;
    LiveRange first = gatherer->ranges[a], second = gatherer->ranges[b];
    return first.start != second.start && (first.end <= second.start || second.end <= first.start);
}

/* Where they are too many for a register, a component takes the channel of one that is dead by then: in `p.y = f(p)`,
 * the new y replaces the old. */
static bool join(Gatherer *gatherer, uint32_t first, uint32_t second) {
    Vec4Program *program = gatherer->program;
    Group kept = *group_of(program, first), joining = *group_of(program, second);
    ComponentPair pairs[4];
    unsigned count = 0, paired = 0;
    FOR_RANGE (b, joining.count) {
        FOR_RANGE (a, kept.count) {
            if (!(paired >> a & 1) && can_overlay(gatherer, kept.members[a], joining.members[b])) {
                pairs[count++] = (ComponentPair){kept.members[a], joining.members[b]};
                paired |= 1u << a;
                break;
            }
        }
    }
    if (!unite_groups(program, first, second, pairs, count))
        return unite_groups(program, first, second, NULL, 0);
    FOR_RANGE (index, count) {
        LiveRange *range = &gatherer->ranges[pairs[index].first], other = gatherer->ranges[pairs[index].second];
        *range = (LiveRange){MIN(range->start, other.start), MAX(range->end, other.end)};
    }
    return true;
}

static unsigned lanes_with(const Vec4Program *program, const Operand *source, Lane like) {
    unsigned count = 0;
    FOR_EACH_LANE (lane, source)
        count += share_register(program, *lane, like);
    return count;
}

static bool is_gathered(const Vec4Program *program, const Operand *source) {
    return lanes_with(program, source, first_lane(source)) == lane_count(source);
}

static uint32_t hash_operand(const Operand *source) {
    uint32_t hash = 0;
    FOR_RANGE (index, 4) {
        Lane lane = source->lanes[index];
        hash = hash_mix(hash, (uint64_t)lane.index << 8 | lane.file << 2 | lane.channel);
    }
    return hash;
}

static Gathered *recall(const Gatherer *gatherer, const Operand *source) {
    HashProbe probe = hash_probe(&gatherer->index, hash_operand(source));
    for (uint32_t entry; (entry = hash_next(&probe));) {
        Gathered *gathered = &gatherer->gathered.items[entry - 1];
        bool same = true;
        FOR_RANGE (index, 4)
            same &= same_lane(gathered->from.lanes[index], source->lanes[index]);
        if (same)
            return gathered;
    }
    return NULL;
}

static bool stands_above(const Gatherer *gatherer, const Gathered *gathered) {
    return gathered->depth <= gatherer->scopes.count && gatherer->scopes.items[gathered->depth - 1] == gathered->scope;
}

/* The temporary that most lanes are with, of those whose group has room for the rest; or no lane. */
static Lane choose_base(const Vec4Program *program, const Operand *source) {
    Lane base = {0};
    unsigned most = 0;
    FOR_EACH_LANE (lane, source) {
        if (lane->file != FILE_TEMPORARY || lane->modifiers)
            continue;
        unsigned present = lanes_with(program, source, *lane);
        if (present > most && group_of(program, lane->index)->count + lane_count(source) - present <= 4)
            base = *lane, most = present;
    }
    return base;
}

static void move_into_one(Gatherer *gatherer, Operand *source) {
    Vec4Program *program = gatherer->program;
    Lane base = choose_base(program, source);
    FOR_EACH_LANE (lane, source) {
        if (base.file && share_register(program, *lane, base))
            continue;
        Lane copy = new_temporary(program);
        emit_move(gatherer, copy, *lane);
        if (base.file)
            unite_groups(program, base.index, copy.index, NULL, 0);
        else
            base = copy;
        *lane = copy;
    }
}

static void gather(Gatherer *gatherer, Operand *source) {
    Vec4Program *program = gatherer->program;
    if (is_gathered(program, source))
        return;
    FOR_EACH_LANE (first, source) {
        FOR_EACH_LANE (second, source) {
            if (second > first && first->file == FILE_TEMPORARY && same_kind(*first, *second) &&
                !share_register(program, *first, *second))
                join(gatherer, first->index, second->index);
        }
    }
    if (is_gathered(program, source))
        return;

    Gathered *gathered = recall(gatherer, source);
    if (!gathered) {
        array_push(gatherer->scratch, &gatherer->gathered, (Gathered){*source});
        hash_insert(gatherer->scratch, &gatherer->index, hash_operand(source), gatherer->gathered.count);
        gathered = array_last(&gatherer->gathered);
    } else if (stands_above(gatherer, gathered)) {
        *source = gathered->to;
        return;
    }
    move_into_one(gatherer, source);
    *gathered = (Gathered){gathered->from, *source, gatherer->scopes.count, *array_last(&gatherer->scopes)};
}

/* ---- Copies that happen at once ---- */

static uint32_t read_component(const Gatherer *gatherer, const Copy *copy) {
    bool counts = copy->source.file == FILE_TEMPORARY && copy->source.index < gatherer->range_count;
    uint32_t source = counts ? component_of(gatherer->program, copy->source.index) : UINT32_MAX;
    return source == component_of(gatherer->program, copy->target.index) ? UINT32_MAX : source;
}

/* Emits a copy that nothing waits on, then the one that was waiting on it, and so on. */
static void emit_ready(Gatherer *gatherer, uint32_t entry) {
    while (entry) {
        Copy *copy = &gatherer->copies.items[entry - 1];
        uint32_t target = copy->target.file ? component_of(gatherer->program, copy->target.index) : 0;
        if (!copy->target.file || gatherer->readers[target])
            return;
        uint32_t source = read_component(gatherer, copy);
        /* An undefined value needs no move, but its channel must be set aside from here on. */
        emit_move(gatherer, copy->target, copy->source.file ? copy->source : copy->target);
        copy->target = (Lane){0};
        gatherer->writer[target] = 0;
        entry = source != UINT32_MAX && !--gatherer->readers[source] ? gatherer->writer[source] : 0;
    }
}

static void emit_copies(Gatherer *gatherer) {
    FOR_RANGE (index, gatherer->copies.count) {
        const Copy *copy = &gatherer->copies.items[index];
        uint32_t source = read_component(gatherer, copy);
        gatherer->writer[component_of(gatherer->program, copy->target.index)] = index + 1;
        if (source != UINT32_MAX)
            gatherer->readers[source]++;
    }
    FOR_RANGE (index, gatherer->copies.count)
        emit_ready(gatherer, index + 1);
    /* What is left is in cycles. */
    FOR_EACH (Copy, copy, &gatherer->copies) {
        if (!copy->target.file)
            continue;
        uint32_t source = read_component(gatherer, copy);
        Lane saved = new_temporary(gatherer->program);
        emit_move(gatherer, saved, copy->source);
        copy->source = saved;
        gatherer->readers[source]--;
        emit_ready(gatherer, gatherer->writer[source]);
    }
    gatherer->copies.count = 0;
}

static void gather_instruction(Gatherer *gatherer, Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    Operand *result = &instruction->result;
    /* A result that is a temporary or an array may overlap the source, so its lanes are written together. */
    bool splits = opcode == VEC4_MOV && !instruction->pinned && first_lane(result).file != FILE_TEMPORARY &&
                  first_lane(&instruction->sources[0]).file != FILE_ARRAY;
    if (opcode == VEC4_COPY || splits) {
        FOR_EACH_LANE (lane, result) {
            Copy copy = {*lane, instruction->sources[0].lanes[lane - result->lanes]};
            if (splits)
                emit_move(gatherer, copy.target, copy.source);
            else
                array_push(gatherer->scratch, &gatherer->copies, copy);
        }
        return;
    }
    if (gatherer->copies.count)
        emit_copies(gatherer);
    FOR_RANGE (index, info_of(instruction)->sources)
        gather(gatherer, &instruction->sources[index]);
    array_push(gatherer->program->arena, &gatherer->code, *instruction);

    if (opcode == VEC4_ELSE || opcode == VEC4_ENDIF || opcode == VEC4_ENDLOOP)
        gatherer->scopes.count--;
    if (opcode == VEC4_UIF || opcode == VEC4_ELSE || opcode == VEC4_BGNLOOP)
        array_push(gatherer->scratch, &gatherer->scopes, gatherer->code.count);
}

void gather_operands(Vec4Program *program) {
    Arena *scratch = program->module->job->scratch;
    uint32_t count = program->scalars.count;
    Gatherer gatherer = {program,
                         scratch,
                         .ranges = measure_live_ranges(program),
                         .range_count = count,
                         .readers = NEW_ARRAY(scratch, uint32_t, count),
                         .writer = NEW_ARRAY(scratch, uint32_t, count)};
    array_reserve(program->arena, &gatherer.code, program->code.count + 16);
    array_push(scratch, &gatherer.scopes, 0);
    FOR_EACH (Instruction, instruction, &program->code) {
        gatherer.current = instruction;
        if (instruction->opcode != VEC4_NOP && (instruction->opcode != VEC4_MOV || lane_count(&instruction->result)))
            gather_instruction(&gatherer, instruction);
    }
    program->code = gatherer.code;
}
