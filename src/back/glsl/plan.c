/* Decides which values get variables, and where each phi's variable is assigned.
 *
 * A sweep down finds the edges, and what each value is by itself. A sweep up, which meets every user of a value before
 * the value, nests it in its one user if nothing between them can tell the difference. */
#include "back/glsl/printer.h"

enum {
    DEEPEST_NESTING = 12,
    DEEPEST_NAMED_NESTING = 2, /* below this, what the source named stays a variable */
    LARGEST_FREE_VALUE = 12
};

static const Inst *insts_of(const Printer *printer) {
    return printer->function->body.insts;
}

/* ---- Edges ---- */

typedef struct Open {
    Value first, end;
    uint32_t exits, continues;
    uint32_t breakable, loop; /* indices of the innermost of each */
} Open;

typedef Array(Open) OpenArray;

static void set_edge(Plan *plan, Value target, uint32_t edge) {
    plan->target = target;
    plan->edge = edge;
}

static void open_construct(Printer *printer, OpenArray *open, Value value) {
    Op op = insts_of(printer)[value].op;
    Open construct = {value, construct_end(printer->function, value), 0, 0, open->count, open->count};
    if (open->count && op == OP_IF)
        construct.breakable = array_last(open)->breakable;
    if (open->count && op != OP_LOOP)
        construct.loop = array_last(open)->loop;
    array_push(printer->arena, open, construct);
    if (op == OP_LOOP)
        set_edge(&printer->plans[value], value, 0);
}

static void find_edge(Printer *printer, OpenArray *open, Value value) {
    const Inst *insts = insts_of(printer), *inst = &insts[value];
    Plan *plan = &printer->plans[value];
    Open *innermost = array_last(open), *loop = &open->items[innermost->loop];
    if (op_traits[inst->op] & TRAIT_MARKER && !(inst->flags & INST_FALLS_IN))
        return;
    switch (inst->op) {
    case OP_BREAK:
    case OP_WHILE:
        set_edge(plan, open->items[innermost->breakable].end, open->items[innermost->breakable].exits++);
        break;
    case OP_CONTINUE: printer->plans[loop->first].has_continue = true; /* falls through */
    case OP_CONTINUING: set_edge(plan, insts[loop->first].immediate, loop->continues++); break;
    case OP_CASE:
    case OP_DEFAULT: set_edge(plan, value, 1); break;
    case OP_END_LOOP:
        if (!operand(inst, 0))
            break; /* falls through */
    default: set_edge(plan, innermost->end, innermost->exits++);
    }
}

static void add_copy(Printer *printer, Value phi, Value source) {
    if (source != phi && glsl_inst(printer, source)->op != OP_UNDEFINED)
        array_push(printer->arena, &printer->copies, (Copy){phi, source});
}

void glsl_collect_copies(Printer *printer, Value marker, uint32_t edge) {
    const Inst *insts = insts_of(printer);
    const Plan *plans = printer->plans;
    printer->copies.count = 0;
    Value loop = insts[marker].op == OP_CONTINUING ? insts[insts[marker].immediate].immediate : marker;
    bool goes_round = insts[loop].op == OP_LOOP && (loop == marker ? edge == 1 : plans[loop].copies_at_continue);
    if (!goes_round) {
        FOR_EACH_PHI (phi, printer->function, marker)
            if (plans[phi].uses || insts[marker].op == OP_LOOP)
                add_copy(printer, phi, operands(&insts[phi])[edge]);
    } else if (loop != marker || !plans[loop].copies_at_continue) {
        FOR_EACH_PHI (phi, printer->function, loop) {
            Value source = operand(&insts[phi], 1);
            if (!source || phi == plans[loop].counter)
                continue;
            if (loop != marker && !is_global(source) && source > marker)
                source = operands(&insts[source])[edge];
            add_copy(printer, phi, source);
        }
    }
}

/* ---- Loops ---- */

static bool is_stepped(const Printer *printer, Value phi) {
    const Inst *step = glsl_inst(printer, operand(&insts_of(printer)[phi], 1));
    return (step->op == OP_ADD || step->op == OP_SUBTRACT) && step->type->kind == TYPE_SCALAR && step->few[0] == phi &&
           is_constant(printer->module, step->few[1]);
}

static Value find_test(const Printer *printer, Value loop) {
    Value value = loop + 1;
    while (!(inst_traits(&insts_of(printer)[value]) & TRAITS_EFFECT))
        value++;
    return insts_of(printer)[value].op == OP_WHILE ? value : NO_VALUE;
}

static Value find_counter(const Printer *printer, Value loop, Value test) {
    const Inst *condition = glsl_inst(printer, insts_of(printer)[test].few[0]);
    Value counter = NO_VALUE;
    FOR_EACH_PHI (phi, printer->function, loop)
        if (is_stepped(printer, phi) && (!counter || operand(condition, 0) == phi || operand(condition, 1) == phi))
            counter = phi;
    return counter;
}

/* Whether the code from CONTINUING on only steps the counter. */
static bool only_counts(const Printer *printer, Value loop, Value counter) {
    const Inst *insts = insts_of(printer);
    Value continuing = insts[loop].immediate, end = insts[continuing].immediate;
    Value step = counter ? operand(&insts[counter], 1) : NO_VALUE;
    for (Value value = continuing + 1; value < end; value++)
        if (insts[value].op != OP_NOP && insts[value].op != OP_PHI && value != step)
            return false;
    FOR_EACH_PHI (phi, printer->function, loop)
        if (step > continuing && phi != counter && operand(&insts[phi], 1) == step)
            return false;
    return !operand(&insts[end], 0);
}

static void study_loop(Printer *printer, Value loop) {
    Plan *plan = &printer->plans[loop];
    plan->test = find_test(printer, loop);
    plan->counter = plan->test ? find_counter(printer, loop, plan->test) : NO_VALUE;
    if (!plan->has_continue)
        return;
    plan->copies_at_continue = only_counts(printer, loop, plan->counter);
    if (!plan->copies_at_continue)
        plan->counter = NO_VALUE;
}

/* A `for` has no room for copies on leaving. None is needed where each result is one of the loop's own variables, or is
 * known before the loop. */
static void plan_test(Printer *printer, Value loop) {
    Plan *plans = printer->plans, *test = &plans[plans[loop].test];
    glsl_collect_copies(printer, test->target, test->edge);
    uint32_t round = ++printer->copy_round;
    FOR_EACH (Copy, copy, &printer->copies) {
        if (is_global(copy->source) || copy->source < loop)
            continue;
        if (insts_of(printer)[copy->source].op != OP_PHI || plans[copy->source].overwritten == round)
            return;
        plans[copy->source].overwritten = round;
    }
    test->is_early = true;
    FOR_EACH (Copy, copy, &printer->copies)
        if (!is_global(copy->source) && copy->source > loop) {
            plans[copy->phi].shares = copy->source;
            plans[copy->source].copied_to = copy->phi;
            /* Leaving reads the variable, so nothing above the test may update it in place. */
            plans[copy->source].last_statement = MAX(plans[copy->source].last_statement, plans[loop].test);
        }
}

/* ---- What each value is by itself ---- */

static unsigned free_size_of(const Printer *printer, Value value) {
    return is_global(value) ? 1 : printer->plans[value].free_size;
}

static bool never_changes(const Printer *printer, Value place) {
    const Variable *variable = place_variable(printer->function, place);
    return variable && variable->qualifiers.builtin != BUILTIN_HELPER_INVOCATION &&
           (variable->storage == STORAGE_INPUT || variable->storage == STORAGE_UNIFORM ||
            variable->storage == STORAGE_PUSH_CONSTANT);
}

/* WebGL 1 wants an index to be spelled from constants and loop counters, so such arithmetic is never given a name. */
static bool is_index_form(const Printer *printer, const Inst *inst) {
    if (printer->target.dialect.version != 100 || inst->type->kind != TYPE_SCALAR ||
        inst->type->scalar == SCALAR_BOOL ||
        !(inst->op == OP_CONVERT || (op_traits[inst->op] & TRAIT_BY_COMPONENT && inst->op <= OP_SMOOTHSTEP)))
        return false;
    FOR_RANGE (i, inst->count)
        if (glsl_inst(printer, inst->few[i])->op == OP_LOAD)
            return false;
    return true;
}

static unsigned measure_free_value(const Printer *printer, Value value, const Inst *inst) {
    if (inst->op == OP_PHI) {
        Value marker = printer->plans[value].marker;
        return insts_of(printer)[marker].op == OP_LOOP && printer->plans[marker].counter == value;
    }
    if (inst->op != OP_MEMBER && inst->op != OP_INDEX && !is_index_form(printer, inst) &&
        !(inst->op == OP_LOAD && never_changes(printer, inst->few[0])))
        return 0;
    unsigned size = 1;
    FOR_RANGE (i, inst->count) {
        if (!free_size_of(printer, inst->few[i]))
            return 0;
        size += free_size_of(printer, inst->few[i]);
    }
    return size <= LARGEST_FREE_VALUE ? size : 0;
}

static void sweep_down(Printer *printer) {
    OpenArray open = {0};
    uint32_t segment = 0, writes = 0;
    Value marker = NO_VALUE;
    FOR_EACH_INST (value, printer->function) {
        const Inst *inst = &insts_of(printer)[value];
        Plan *plan = &printer->plans[value];
        plan->segment = segment;
        plan->writes = writes;
        writes += (inst_traits(inst) & TRAIT_WRITES) != 0;
        if (inst->op == OP_PHI)
            plan->marker = marker;
        if (inst->op <= OP_PHI)
            continue;
        /* A body without a CONTINUE runs straight on. */
        segment += inst->op != OP_CONTINUING || printer->plans[array_last(&open)->first].has_continue;
        marker = value;
        if (opens_construct(inst->op))
            open_construct(printer, &open, value);
        else if (inst->op < OP_RETURN)
            find_edge(printer, &open, value);
        if (inst->op == OP_END_LOOP)
            study_loop(printer, inst->immediate);
        open.count -= closes_construct(inst->op);
    }
    FOR_EACH_INST (value, printer->function) {
        const Inst *inst = &insts_of(printer)[value];
        printer->plans[value].free_size = (uint8_t)measure_free_value(printer, value, inst);
        if (printer->target.dialect.es)
            glsl_plan_precision(printer, value);
    }
}

/* ---- Uses ---- */

/* `user` gives the statement, the depth and so on that the operand would have if it were nested. */
static void note_use(Printer *printer, Value value, const Plan *user, unsigned times) {
    if (!value || is_global(value))
        return;
    Plan *plan = &printer->plans[value];
    plan->uses = (uint8_t)MIN(plan->uses + times, 2);
    plan->statement = user->statement;
    plan->last_statement = MAX(plan->last_statement, MAX(user->statement, user->last_statement));
    plan->depth = user->depth;
    plan->conditional = user->conditional;
    plan->in_precise = user->in_precise;
    plan->in_index |= user->in_index;
}

static void note_copies(Printer *printer, Value marker, uint32_t edge, Value statement) {
    glsl_collect_copies(printer, marker, edge);
    FOR_EACH (Copy, copy, &printer->copies) {
        note_use(printer, copy->source, &(Plan){.statement = statement}, 1);
        if (insts_of(printer)[marker].op == OP_END_IF && !is_global(copy->source) &&
            copy->source > insts_of(printer)[marker].immediate && insts_of(printer)[copy->source].op == OP_PHI)
            printer->plans[copy->source].copied_to = copy->phi;
    }
}

static bool is_empty_arm(const Printer *printer, Value marker) {
    const Inst *insts = insts_of(printer);
    Value value = marker + 1;
    while (insts[value].op == OP_NOP)
        value++;
    return value == insts[marker].immediate;
}

/* An if's result that is only handed on to the if around it takes that one's variable, so that ladders stay flat.
 * Otherwise, what an empty arm gives is the variable's first value. */
static void plan_if_results(Printer *printer, Value end) {
    Plan *plans = printer->plans;
    bool any_shares = false;
    FOR_EACH_PHI (phi, printer->function, end)
        if (plans[phi].uses == 1 && plans[phi].copied_to) {
            plans[phi].shares = plans[phi].copied_to;
            any_shares = true;
        }
    Value first = insts_of(printer)[end].immediate, middle = insts_of(printer)[first].immediate;
    if (!any_shares && is_empty_arm(printer, middle))
        plans[end].is_early = true;
    else if (!any_shares && is_empty_arm(printer, first))
        plans[middle].is_early = true;
}

static void note_early_copies(Printer *printer, Value first) {
    const Inst *insts = insts_of(printer);
    const Plan *plans = printer->plans;
    if (insts[first].op == OP_LOOP && plans[first].test && plans[plans[first].test].is_early)
        note_copies(printer, plans[plans[first].test].target, 0, first);
    for (Value marker = insts[first].immediate; marker != first; marker = insts[marker].immediate)
        if (insts[marker].op == OP_CASE || insts[marker].op == OP_DEFAULT)
            note_copies(printer, marker, 0, first);
        else if (plans[marker].is_early)
            note_copies(printer, plans[marker].target, plans[marker].edge, first);
}

static void plan_control(Printer *printer, Value value, const Inst *inst) {
    const Plan *plan = &printer->plans[value];
    if (inst->op == OP_END_IF)
        plan_if_results(printer, value);
    if (inst->op == OP_END_LOOP) {
        if (printer->plans[inst->immediate].test)
            plan_test(printer, inst->immediate);
        note_copies(printer, inst->immediate, 1, value);
    }
    if (opens_construct(inst->op))
        note_early_copies(printer, value);
    /* Copies on leaving a loop are in a branch of their own, where only what has a name may be convergent. */
    if (plan->target && !plan->is_early)
        note_copies(printer, plan->target, plan->edge,
                    inst->op == OP_WHILE || inst->op == OP_END_LOOP ? value + 1 : value);
    if (inst->op != OP_LOOP)
        note_use(printer, operand(inst, 0), &(Plan){.statement = value}, 1);
}

/* Those that take more than an expression. */
static bool needs_statement(const Printer *printer, const Inst *inst) {
    if (inst_traits(inst) & TRAIT_WRITES || (op_traits[inst->op] & TRAIT_TEXTURE && inst->immediate))
        return true;
    if (inst->op == OP_INSERT || inst->op == OP_INSERT_DYNAMIC ||
        (inst->op >= OP_MODF_FRACTION && inst->op <= OP_MULTIPLY_HIGH))
        return true;
    return inst->op != OP_LOAD && goes_by_parts(printer, inst->type);
}

static bool is_precise(const Inst *inst) {
    return inst->flags & INST_PRECISE && inst->op >= OP_NEGATE && inst->op <= OP_INVERSE &&
           inst->type->contents & HOLDS_FLOAT;
}

static bool can_nest(const Printer *printer, Value value, const Inst *inst) {
    const Plan *plan = &printer->plans[value], *statement = &printer->plans[plan->statement];
    unsigned traits = inst_traits(inst);
    bool is_named = printer->function->body.origins[value].name && inst->op != OP_LOAD;
    return plan->uses == 1 && !plan->raised && statement->segment == plan->segment &&
           plan->depth <= (is_named ? DEEPEST_NAMED_NESTING : DEEPEST_NESTING) &&
           (statement->writes == plan->writes || !(traits & (TRAIT_READS | TRAIT_CONVERGENT))) &&
           !(traits & TRAIT_CONVERGENT && plan->conditional) && (plan->in_precise || !is_precise(inst));
}

static Role choose_role(const Printer *printer, Value value, const Inst *inst) {
    const Plan *plan = &printer->plans[value];
    if (inst->op == OP_PHI || inst->op == OP_PARAMETER || inst->op == OP_REFERENCE || inst->op == OP_NOP)
        return ROLE_NONE;
    if (!plan->uses && !(inst_traits(inst) & TRAIT_WRITES))
        return ROLE_NONE;
    if (inst->op == OP_LOCAL)
        return ROLE_STATED;
    bool is_part = (inst->op == OP_EXTRACT || inst->op == OP_SWIZZLE) && plan->depth <= DEEPEST_NESTING;
    bool is_free = plan->free_size && (inst->op == OP_LOAD || plan->in_index);
    if (op_traits[inst->op] & TRAIT_PLACE || is_free || is_part)
        return ROLE_NESTED;
    /* Mesa 22 stores to the wrong component of a control shader's output if this is nested in the index. */
    if (inst->op == OP_EXTRACT_DYNAMIC && plan->in_index && printer->module->stage == SWZ_STAGE_TESS_CONTROL)
        return ROLE_STATED;
    return !needs_statement(printer, inst) && can_nest(printer, value, inst) ? ROLE_NESTED : ROLE_STATED;
}

/* How often a shuffle names one of its vectors. */
static unsigned shuffle_runs(const Printer *printer, const Inst *inst, unsigned which) {
    unsigned first_size = glsl_inst(printer, inst->few[0])->type->rows, runs = 0;
    bool was_in_run = false;
    FOR_RANGE (i, inst->type->rows) {
        bool in_run = (swizzle_lane(inst->immediate, i) >= first_size) == which;
        runs += in_run && !was_in_run;
        was_in_run = in_run;
    }
    return runs;
}

static bool repeats_first_operand(const Printer *printer, const Inst *inst) {
    const Inst *first = glsl_inst(printer, inst->few[0]);
    return inst->op == OP_STORE ? first->type->contents & HOLDS_ARRAY : first->op == OP_SWIZZLE;
}

static void plan_value(Printer *printer, Value value, const Inst *inst) {
    Plan *plan = &printer->plans[value];
    plan->role = (uint8_t)choose_role(printer, value, inst);
    if (plan->role == ROLE_NONE)
        return;
    bool nested = plan->role == ROLE_NESTED;
    Plan user = {.statement = nested ? plan->statement : value,
                 .last_statement = nested ? plan->last_statement : value,
                 .depth = (uint8_t)(nested ? MIN(plan->depth + 1, UINT8_MAX) : 1),
                 .in_precise = is_precise(inst) || (nested && plan->in_precise)};
    unsigned times = !nested ? 1 : goes_by_parts(printer, inst->type) ? 2 : plan->uses;
    FOR_RANGE (i, inst->count) {
        bool may_be_skipped = i && (inst->op == OP_SELECT || inst->op == OP_AND || inst->op == OP_OR);
        bool is_repeated =
            !i && (inst->op == OP_STORE || inst->op == OP_EXTRACT_DYNAMIC) && repeats_first_operand(printer, inst);
        user.in_index = plan->in_index || (i && (inst->op == OP_INDEX || inst->op == OP_EXTRACT_DYNAMIC));
        user.conditional = (nested && plan->conditional) || may_be_skipped;
        note_use(printer, operands(inst)[i], &user,
                 inst->op == OP_SHUFFLE ? shuffle_runs(printer, inst, i)
                 : is_repeated          ? 2
                                        : times);
    }
}

/* ---- Updates in place ---- */

static bool if_result_can_replace(const Printer *printer, Value result, Value phi) {
    const Inst *insts = insts_of(printer);
    const Plan *plans = printer->plans;
    Value end = plans[result].marker;
    if (insts[end].op != OP_END_IF || plans[phi].last_statement > end)
        return false;
    FOR_RANGE (i, insts[result].count) {
        Value source = operands(&insts[result])[i];
        if (!is_global(source) && insts[source].op == OP_PHI && plans[source].shares == result)
            return false;
    }
    const Plan *early = plans[end].is_early ? &plans[end] : &plans[insts[insts[end].immediate].immediate];
    return !early->is_early || operands(&insts[result])[early->edge] == phi;
}

/* A variable's value for the next round goes straight into it, if nothing reads the old one after that. */
static void update_in_place(Printer *printer, Value loop) {
    Plan *plans = printer->plans;
    FOR_EACH_PHI (phi, printer->function, loop) {
        Value next = operand(&insts_of(printer)[phi], 1);
        if (phi == plans[loop].counter || is_global(next) || next <= loop || plans[next].shares)
            continue;
        const Inst *inst = &insts_of(printer)[next];
        bool fits = inst->op == OP_PHI ? if_result_can_replace(printer, next, phi)
                                       : plans[next].role == ROLE_STATED && !needs_statement(printer, inst) &&
                                             plans[phi].last_statement <= next;
        if (fits && inst->flags == insts_of(printer)[phi].flags && plans[next].precision <= plans[phi].precision)
            plans[next].shares = phi;
    }
}

void glsl_plan(Printer *printer) {
    uint32_t count = printer->function->body.count;
    printer->plans = NEW_ARRAY(printer->arena, Plan, count + 1);
    printer->plans[count].segment = UINT32_MAX;
    sweep_down(printer);
    for (Value value = count; --value;) {
        const Inst *inst = &insts_of(printer)[value];
        if (inst->op > OP_PHI)
            plan_control(printer, value, inst);
        else
            plan_value(printer, value, inst);
        if (inst->op == OP_LOOP && !printer->plans[value].has_continue)
            update_in_place(printer, value);
    }
}
