/* Decides whether to unroll a loop. It runs the loop's tests ahead of the sweep, with the one evaluator, on the few
 * variables that they read; so a counter may be of any type and take any steps. */
#include "opt/sweep.h"

/* Budgets are in instructions of unoptimised code, over all rounds and all enclosing unrolled loops. */
enum { BUDGET = 160, MACHINE_BUDGET = 96, LOCAL_ARRAY_BUDGET = 2048, LARGEST_BUDGET = 4096 };
enum { MOST_TESTS = 4, MOST_COUNTERS = 4, MOST_STEPS_PER_ROUND = 64 };

typedef struct Test {
    Value condition; /* source */
    bool leaves_if;
} Test;

typedef struct Counter {
    uint32_t slot;
    Value store;      /* source */
    Value now, later; /* constants, or none: at the start of this round and of the next */
} Counter;

typedef struct Trial {
    Sweep *sweep;
    const LoopSummary *loop;
    Counter counters[MOST_COUNTERS];
    uint32_t counter_count, round, steps_left;
    bool decided; /* some part of a test had a known outcome in this round */
} Trial;

static Value if_constant(const Trial *trial, Value value) {
    return is_constant(trial->sweep->module, value) ? value : NO_VALUE;
}

static Value predict(Trial *trial, Value source);

static Value predict_load(Trial *trial, Value load) {
    Sweep *sweep = trial->sweep;
    Value place = source_inst(sweep, load)->few[0], slots = find_slots(sweep, place, trial->loop->first);
    if (!slots || is_part_of_leaf(sweep, source_inst(sweep, place)) ||
        !is_scalar_or_vector(source_inst(sweep, load)->type))
        return NO_VALUE;
    const Slot *slot = &sweep->slots.items[slots - SLOT_VALUE];
    if (slot->stamp != sweep->stamp)
        return if_constant(trial, slot->value);
    if (!slot->note)
        return NO_VALUE;
    if (load > slot->note)
        return predict(trial, source_inst(sweep, slot->note)->few[1]);
    FOR_RANGE (i, trial->counter_count)
        if (trial->counters[i].slot == slots)
            return trial->counters[i].now;
    if (trial->round || trial->counter_count == MOST_COUNTERS)
        return NO_VALUE;
    trial->counters[trial->counter_count] = (Counter){slots, slot->note, if_constant(trial, slot->value)};
    return trial->counters[trial->counter_count++].now;
}

/* The constant that a source value will have in this round, or none. */
static Value predict(Trial *trial, Value source) {
    Sweep *sweep = trial->sweep;
    if (is_global(source) || source < trial->loop->first)
        return if_constant(trial, mapped(sweep, source));
    const Inst *inst = source_inst(sweep, source);
    if (!trial->steps_left)
        return NO_VALUE;
    trial->steps_left--;
    if (inst->op == OP_LOAD)
        return predict_load(trial, source);
    if (inst->op < OP_CONSTRUCT || inst->op >= OP_DFDX || inst->count > INLINE_OPERANDS)
        return NO_VALUE;
    Value values[INLINE_OPERANDS];
    bool all_known = true;
    FOR_RANGE (i, inst->count) {
        values[i] = predict(trial, inst->few[i]);
        all_known &= values[i] != NO_VALUE;
    }
    if (!all_known && inst->type == BOOL_TYPE && (inst->op == OP_AND || inst->op == OP_OR)) {
        Value deciding = constant_bool(sweep->module, inst->op == OP_OR);
        return values[0] == deciding || values[1] == deciding ? deciding : NO_VALUE;
    }
    trial->decided |= all_known && inst->type->scalar == SCALAR_BOOL;
    return all_known ? evaluate(sweep->module, inst->op, inst->type, inst->immediate, values, inst->count) : NO_VALUE;
}

static bool arm_leaves(const Inst *marker) {
    return !(marker->flags & INST_FALLS_IN);
}

/* The ways out that every round comes to. The loop has no CONTINUE, so an arm that does not fall through leaves it. */
static uint32_t find_tests(const Sweep *sweep, const LoopSummary *loop, Test tests[MOST_TESTS]) {
    const Function *source = source_function(sweep);
    const Inst *insts = source->body.insts;
    uint32_t count = 0;
    for (Value value = loop->first + 1; value <= loop->end && count < MOST_TESTS; value++) {
        const Inst *inst = &insts[value];
        if (inst->op == OP_WHILE || (inst->op == OP_END_LOOP && inst->count)) {
            tests[count++] = (Test){inst->few[0], false};
        } else if (opens_construct(inst->op)) {
            value = construct_end(source, value);
            if (inst->op == OP_IF && (arm_leaves(&insts[inst->immediate]) || arm_leaves(&insts[value])))
                tests[count++] = (Test){inst->few[0], arm_leaves(&insts[inst->immediate])};
        }
    }
    return count;
}

/* Rounds that the loop begins at most, or 0 if that is unknown or more than `most`. */
static uint32_t count_rounds(Sweep *sweep, const LoopSummary *loop, uint64_t most) {
    if (!(source_inst(sweep, loop->end)->flags & INST_FALLS_IN))
        return 1;
    Test tests[MOST_TESTS];
    uint32_t test_count = find_tests(sweep, loop, tests);
    for (Trial trial = {sweep, loop}; trial.round < most && sweep->unroll_fuel; trial.round++) {
        sweep->unroll_fuel--;
        trial.decided = false;
        FOR_RANGE (i, test_count) {
            trial.steps_left = MOST_STEPS_PER_ROUND;
            Value outcome = predict(&trial, tests[i].condition);
            if (outcome && constant_integer(sweep->module, outcome) == tests[i].leaves_if)
                return trial.round + 1;
            trial.decided |= outcome != NO_VALUE;
        }
        if (!trial.decided || trial.round + 1 == most)
            break;
        bool progress = false;
        trial.steps_left = MOST_STEPS_PER_ROUND;
        FOR_RANGE (i, trial.counter_count)
            trial.counters[i].later = predict(&trial, source_inst(sweep, trial.counters[i].store)->few[1]);
        FOR_RANGE (i, trial.counter_count) {
            progress |= trial.counters[i].later != trial.counters[i].now;
            trial.counters[i].now = trial.counters[i].later;
        }
        if (!progress)
            break;
    }
    return 0;
}

static bool holds_constants(Sweep *sweep, const LoopSummary *loop, Value source_place) {
    const Function *source = source_function(sweep);
    Value root = place_root(source, source_place), slots = find_slots(sweep, source_place, loop->first);
    if (!slots)
        return !is_global(root) && root > loop->first && inst_of(source, root)->op == OP_LOCAL &&
               !(sweep->plan->locals[root].facts & PLACE_NEEDS_MEMORY);
    const Inst *place = inst_of(source, source_place);
    FOR_RANGE (i, is_part_of_leaf(sweep, place) ? 1 : leaf_count(sweep, place->type))
        if (!is_constant(sweep->module, sweep->slots.items[slots - SLOT_VALUE + i].value))
            return false;
    return true;
}

/* Whether the loop only does arithmetic on constants, so that nothing of it would be left. */
static bool folds_away(Sweep *sweep, const LoopSummary *loop) {
    for (Value value = loop->first + 1; value < loop->end; value++) {
        const Inst *inst = source_inst(sweep, value);
        if (inst->op == OP_DEREFERENCE || (inst->op > OP_STORE && inst->op < OP_CONSTRUCT) ||
            (inst->op >= OP_DFDX && inst->op < OP_PHI))
            return false;
        bool accesses = inst->op == OP_LOAD || inst->op == OP_STORE;
        if (accesses && !holds_constants(sweep, loop, inst->few[0]))
            return false;
        for (unsigned i = accesses || op_traits[inst->op] & TRAIT_PLACE; i < inst->count; i++) {
            Value source = operands(inst)[i];
            if ((is_global(source) || source < loop->first) && !is_constant(sweep->module, mapped(sweep, source)))
                return false;
        }
    }
    return true;
}

static uint64_t budget_for(Sweep *sweep, const LoopSummary *loop) {
    const OptSettings *settings = sweep->settings;
    const Inst *marker = source_inst(sweep, loop->first);
    int64_t hint = marker->count ? constant_integer(sweep->module, operand(marker, 0)) : 0;
    if (settings->unroll_all || (settings->unroll_indexed && loop->indexes))
        return sweep->unroll_fuel;
    if (hint & HINT_DO_NOT)
        return 0;
    if ((hint & HINT_DO && !settings->for_size) || folds_away(sweep, loop))
        return LARGEST_BUDGET / sweep->copy_count;
    if (settings->for_size || loop->exit_count > 1)
        return 0;
    return (loop->indexes_local ? LOCAL_ARRAY_BUDGET : settings->machine ? MACHINE_BUDGET : BUDGET) / sweep->copy_count;
}

uint32_t rounds_to_unroll(Sweep *sweep, const LoopSummary *loop) {
    if (loop->continues)
        return 0;
    /* One copy costs nothing, and the round in which a `for` loop's test fails is next to no code. */
    uint64_t copies = MAX(MIN(budget_for(sweep, loop), sweep->unroll_fuel) / loop->size, 1);
    bool tests_last = source_inst(sweep, loop->end)->count > 0;
    uint32_t rounds = count_rounds(sweep, loop, copies + !tests_last);
    if (rounds > 1)
        sweep->unroll_fuel -= MIN((rounds - 1) * loop->size, sweep->unroll_fuel);
    return rounds;
}

/* A value that is not known and that the loop does not change; or a conversion or a component of one. */
static bool is_unknown_invariant(Sweep *sweep, const LoopSummary *loop, Value source) {
    const Inst *inst = source_inst(sweep, source);
    if (source > loop->first && inst->op == OP_CONVERT)
        inst = source_inst(sweep, source = inst->few[0]);
    if (is_global(source) || source < loop->first)
        return !is_constant(sweep->module, mapped(sweep, source));
    const Inst *load = inst->op == OP_EXTRACT ? source_inst(sweep, inst->few[0]) : inst;
    if (load->op != OP_LOAD)
        return false;
    const Variable *variable = place_variable(source_function(sweep), load->few[0]);
    if (variable && (variable->storage == STORAGE_UNIFORM || variable->storage == STORAGE_INPUT))
        return true;
    /* One component of a vector in a slot may be known though the whole is not. */
    Value slots = find_slots(sweep, load->few[0], loop->first);
    const Slot *slot = slots ? &sweep->slots.items[slots - SLOT_VALUE] : NULL;
    return slot && load == inst && slot->type == load->type && slot->stamp != sweep->stamp &&
           !is_constant(sweep->module, slot->value);
}

/* Unrolling in vain is slow, so this knows the usual loop that cannot: its one way out tests a counter whose bound or
 * whose step is unknown. */
bool may_end_by_folding(Sweep *sweep, const LoopSummary *loop) {
    if (loop->continues || !loop->exit_count)
        return false;
    Test tests[MOST_TESTS];
    if (loop->exit_count > 1 || loop->may_halt || find_tests(sweep, loop, tests) != 1)
        return true;
    const Inst *test = source_inst(sweep, tests[0].condition);
    FOR_RANGE (side, test->op >= OP_EQUAL && test->op <= OP_GREATER_EQUAL ? 2 : 0) {
        Trial trial = {sweep, loop, .steps_left = MOST_STEPS_PER_ROUND};
        if (!predict(&trial, test->few[side]) || trial.counter_count != 1)
            continue;
        Value next = source_inst(sweep, trial.counters[0].store)->few[1];
        const Inst *step = source_inst(sweep, next);
        if (predict(&trial, next) ? is_unknown_invariant(sweep, loop, test->few[!side])
                                  : step->op == OP_ADD && is_unknown_invariant(sweep, loop, step->few[1]))
            return false;
    }
    return true;
}
