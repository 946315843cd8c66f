/* Loops. A phi at a loop's head must exist before the body is swept, so a quick look through the source first finds the
 * slots that the loop may write. The same look gathers what unrolling needs to know. */
#include "opt/sweep.h"

enum { MOST_GUESSED_ROUNDS = 256, SUMMARIZED_PER_FUEL = 4 };

Value find_slots(Sweep *sweep, Value source_place, Value declared_above) {
    const Inst *place = source_inst(sweep, source_place);
    if (place->op == OP_MEMBER || place->op == OP_INDEX) {
        Value whole = find_slots(sweep, place->few[0], declared_above);
        return whole ? part_slots(sweep, whole, place) : NO_VALUE;
    }
    if (place->op != OP_VARIABLE &&
        (source_place > declared_above || (place->op != OP_LOCAL && place->op != OP_REFERENCE)))
        return NO_VALUE;
    Value slots = mapped_place(sweep, source_place);
    return is_slot(slots) ? slots : NO_VALUE;
}

static void note_written(Sweep *sweep, Value slots, uint32_t count, Value only_store) {
    FOR_RANGE (i, count) {
        Slot *slot = &sweep->slots.items[slots - SLOT_VALUE + i];
        slot->note = slot->stamp == sweep->stamp ? NO_VALUE : only_store;
        if (slot->stamp != sweep->stamp)
            array_push(sweep->scratch, &sweep->carried, slots - SLOT_VALUE + i);
        slot->stamp = sweep->stamp;
    }
}

static void note_store(Sweep *sweep, const LoopSummary *loop, Value source_place, Value only_store) {
    Value slots = find_slots(sweep, source_place, loop->first);
    if (!slots)
        return;
    const Inst *place = source_inst(sweep, source_place);
    bool in_leaf = is_part_of_leaf(sweep, place);
    note_written(sweep, slots, in_leaf ? 1 : leaf_count(sweep, place->type),
                 !in_leaf && is_scalar_or_vector(place->type) ? only_store : NO_VALUE);
}

static void note_variables(Sweep *sweep, uint64_t bits) {
    FOR_EACH (uint32_t, index, &sweep->promoted)
        if (bits & variable_bit(*index))
            note_written(sweep, sweep->variable_slots[*index],
                         leaf_count(sweep, sweep->module->variables.items[*index]->type), NO_VALUE);
}

static void note_index(const Sweep *sweep, LoopSummary *loop, const Inst *index) {
    if (is_global(index->few[1]))
        return;
    loop->indexes = true;
    loop->indexes_local |= place_memory(source_function(sweep), index->few[0]) == MEMORY_OWN;
}

/* Adds the slots that the loop writes to `carried`. */
static LoopSummary summarize(Sweep *sweep, Value first) {
    const Function *source = source_function(sweep);
    LoopSummary loop = {.first = first, .end = construct_end(source, first)};
    Value construct_until = first, breakable_until = first, loop_until = first; /* the ends of nested constructs */
    uint64_t variables_written = 0;
    loop.size = loop.end - first;
    loop.exit_count = source->body.insts[loop.end].count;
    /* Each enclosing loop has looked at this code too, and inlining can nest any number of them. */
    sweep->join_fuel -= loop.size / SUMMARIZED_PER_FUEL;
    sweep->stamp++;
    for (Value value = first + 1; value < loop.end; value++) {
        const Inst *inst = &source->body.insts[value];
        switch (inst->op) {
        case OP_STORE:
            note_store(sweep, &loop, inst->few[0], value > construct_until && !inst->immediate ? value : NO_VALUE);
            break;
        case OP_CALL:
            variables_written |= sweep->survey->plans[inst->immediate].writes;
            loop.may_halt |= sweep->survey->plans[inst->immediate].halts;
            if (sweep->survey->plans[inst->immediate].inlined)
                loop.size += sweep->survey->plans[inst->immediate].size;
            /* fall through */
        case OP_CALL_SUBROUTINE:
            FOR_RANGE (i, inst->count)
                note_store(sweep, &loop, operands(inst)[i], NO_VALUE);
            break;
        case OP_INDEX: note_index(sweep, &loop, inst); break;
        case OP_EXTRACT_DYNAMIC:
        case OP_INSERT_DYNAMIC: loop.indexes = true; break;
        case OP_LOOP: loop_until = MAX(loop_until, construct_end(source, value)); /* fall through */
        case OP_SWITCH:
        case OP_REGION: breakable_until = MAX(breakable_until, construct_end(source, value)); /* fall through */
        case OP_IF: construct_until = MAX(construct_until, construct_end(source, value)); break;
        case OP_WHILE:
        case OP_BREAK: loop.exit_count += value > breakable_until; break;
        case OP_CONTINUE: loop.continues |= value > loop_until; break;
        default: loop.may_halt |= (op_traits[inst->op] & TRAIT_JUMP) != 0; break;
        }
    }
    if (variables_written)
        note_variables(sweep, variables_written);
    return loop;
}

/* Says whether it opened a scope in which the loop is unrolled. If not, `carried` has gained what the loop writes. */
static bool start_unrolling(Sweep *sweep) {
    uint32_t first_carried = sweep->carried.count;
    LoopSummary loop = summarize(sweep, sweep->next - 1);
    uint32_t rounds = rounds_to_unroll(sweep, &loop);
    if (!rounds && !(sweep->guesses_rounds && may_end_by_folding(sweep, &loop)))
        return false;
    Scope *scope = open_scope(sweep, SCOPE_UNROLLED, OP_REGION, NULL, 0);
    scope->source_next = loop.end;
    scope->rounds_left = rounds ? rounds : MOST_GUESSED_ROUNDS;
    scope->guessed_size = rounds ? 0 : (uint32_t)MIN(loop.size, UINT32_MAX);
    scope->outer_copies = sweep->copy_count;
    sweep->copy_count = (uint32_t)MIN((uint64_t)sweep->copy_count * (MAX(rounds, 2) - 1), UINT32_MAX);
    sweep->carried.count = first_carried;
    return true;
}

void sweep_loop(Sweep *sweep, const Inst *source) {
    uint32_t first_carried = sweep->carried.count;
    if (sweep->uses_slots && start_unrolling(sweep))
        return;
    open_scope(sweep, SCOPE_LOOP, OP_LOOP, operands(source), source->count)->first_carried = first_carried;
    forget_memory(sweep);
    for (uint32_t i = first_carried; i < sweep->carried.count; i++) {
        uint32_t slot = sweep->carried.items[i];
        assign_slot(sweep, slot, emit_phi(sweep, slot, &sweep->slots.items[slot].value, 1));
    }
}

void sweep_continue(Sweep *sweep) {
    Scope *loop = &sweep->scopes.items[top_scope(sweep)->loop];
    if (!loop->continues.count) {
        loop->shared_below = next_value(sweep);
        for (const Scope *inner = top_scope(sweep); inner != loop; inner--)
            loop->shared_below = inner->first ? inner->first : loop->shared_below;
    }
    add_edge(sweep, loop, &loop->continues);
    emit_control(sweep, OP_CONTINUE, NULL, 0);
}

void sweep_continuing(Sweep *sweep, const Inst *source) {
    Scope *loop = top_scope(sweep);
    if (loop->kind == SCOPE_UNROLLED)
        return;
    loop->source_next = source->immediate;
    sweep->continuing_depth++;
    if (!loop->continues.count) {
        emit_control(sweep, OP_CONTINUING, NULL, 0);
        return;
    }
    if (sweep->builder.reachable)
        add_edge(sweep, loop, &loop->continues);
    start_arm(sweep, loop);
    tabulate_edges(sweep, loop->continues);
    forget_numbers(sweep, loop->shared_below);
    emit_control(sweep, OP_CONTINUING, NULL, 0);
    join_rows(sweep, loop->continues.count, loop->shared_below);
}

static void end_round(Sweep *sweep, Value condition) {
    bool leaves = is_constant(sweep->module, condition) && !constant_integer(sweep->module, condition);
    Scope *loop = top_scope(sweep);
    bool goes_round = sweep->builder.reachable && !leaves;
    if (goes_round && loop->guessed_size) {
        sweep->guessed_wrong = loop->rounds_left == 1 || sweep->unroll_fuel < loop->guessed_size;
        sweep->unroll_fuel -= MIN(loop->guessed_size, sweep->unroll_fuel);
    }
    if (!goes_round || !--loop->rounds_left) {
        sweep->copy_count = loop->outer_copies;
        close_region(sweep);
        return;
    }
    sweep->next = loop->source_first + 1;
    if (condition)
        break_unless(sweep, condition);
}

void sweep_end_loop(Sweep *sweep, const Inst *source) {
    Value condition = source->count && sweep->builder.reachable ? mapped(sweep, source->few[0]) : NO_VALUE;
    const Scope *loop = top_scope(sweep);
    if (loop->kind == SCOPE_UNROLLED) {
        end_round(sweep, condition);
        return;
    }
    for (uint32_t i = loop->first_carried; i < sweep->carried.count && sweep->builder.reachable; i++) {
        Value phi = loop->first + 1 + i - loop->first_carried,
              value = sweep->slots.items[sweep->carried.items[i]].value;
        new_inst(sweep, phi)->few[1] = value ? value : phi;
        new_inst(sweep, phi)->count = 2;
    }
    sweep->carried.count = loop->first_carried;
    sweep->continuing_depth--;
    if (is_constant(sweep->module, condition) && constant_integer(sweep->module, condition))
        condition = NO_VALUE;
    close_scope(sweep, OP_END_LOOP, &condition, condition != NO_VALUE);
}
