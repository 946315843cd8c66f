/* Ifs and switches. Where the condition is known, only the arm that it takes is swept. */
#include "opt/sweep.h"

/* Looking further would cost a step for each rung of an else-if ladder. */
enum { MOST_CONDITIONS_RECALLED = 4 };

Value known_condition(const Sweep *sweep, Value condition) {
    uint32_t index = top_scope(sweep)->written;
    for (unsigned i = 0; i < MOST_CONDITIONS_RECALLED && index; i++) {
        const Scope *scope = &sweep->scopes.items[index];
        const Inst *marker = new_inst(sweep, scope->first);
        if (marker->op == OP_IF && marker->few[0] == condition)
            return constant_bool(sweep->module, !marker->immediate); /* ELSE sets that link */
        index = scope[-1].written;
    }
    return condition;
}

static bool only_discards(const Inst *source) {
    return source[1].op == OP_DISCARD && source[2].op == OP_ELSE && source[3].op == OP_END_IF;
}

void sweep_if(Sweep *sweep, const Inst *source) {
    Value *values = map_operands(sweep, source);
    values[0] = known_condition(sweep, values[0]);
    if (is_constant(sweep->module, values[0])) {
        Scope *scope = open_scope(sweep, SCOPE_TAKEN_ARM, OP_NOP, NULL, 0);
        scope->source_next = source_inst(sweep, source->immediate)->immediate;
        if (!constant_integer(sweep->module, values[0]))
            sweep->next = source->immediate + 1;
    } else if (sweep->settings->machine && only_discards(source)) {
        emit_effect(sweep, &(Inst){.type = VOID_TYPE, .op = OP_DISCARD_IF, .count = 1}, values);
        sweep->next += 3;
    } else {
        open_scope(sweep, SCOPE_IF, OP_IF, values, source->count);
    }
}

void sweep_else(Sweep *sweep, const Inst *source) {
    Scope *scope = top_scope(sweep);
    if (scope->kind == SCOPE_TAKEN_ARM) {
        skip_to_marker(sweep);
        return;
    }
    if (sweep->builder.reachable)
        add_edge(sweep, scope, &scope->exits);
    start_arm(sweep, scope);
    forget_numbers(sweep, scope->first);
    emit_control(sweep, OP_ELSE, NULL, 0);
    scope->source_next = source->immediate;
}

void sweep_end_if(Sweep *sweep) {
    if (top_scope(sweep)->kind == SCOPE_TAKEN_ARM)
        sweep->scopes.count--;
    else
        close_scope(sweep, OP_END_IF, NULL, 0);
}

/* Their declarations may be jumped over, so they move in front of the switch. */
static void declare_crossing_locals(Sweep *sweep, Value first, Value end) {
    const Function *source = source_function(sweep);
    for (Value value = first + 1; value < end; value++) {
        Op op = source->body.insts[value].op;
        if (opens_construct(op))
            value = construct_end(source, value);
        else if (op == OP_LOCAL && sweep->plan->locals[value].facts & PLACE_CROSSES_CASE)
            sweep->remap[value] = declare_local(sweep, value);
    }
}

/* The source label that a known selector goes to; none if a CONTINUE would have to cross the region. */
static Value taken_label(const Sweep *sweep, Value first, Value end, Value selector) {
    const Function *source = source_function(sweep);
    const Inst *insts = source->body.insts;
    Value taken = NO_VALUE;
    for (Value label = insts[first].immediate; label != end; label = insts[label].immediate) {
        if (insts[label].op == OP_DEFAULT && !taken)
            taken = label;
        FOR_RANGE (i, insts[label].count)
            if (constant_integer(sweep->module, operands(&insts[label])[i]) ==
                constant_integer(sweep->module, selector))
                taken = label;
    }
    for (Value value = taken; value < end; value++) {
        if (insts[value].op == OP_CONTINUE)
            return NO_VALUE;
        if (insts[value].op == OP_LOOP)
            value = construct_end(source, value);
    }
    return taken;
}

void sweep_switch(Sweep *sweep, const Inst *source) {
    Value first = sweep->next - 1, end = construct_end(source_function(sweep), first);
    declare_crossing_locals(sweep, first, end);
    const Value *values = map_operands(sweep, source);
    Value taken = is_constant(sweep->module, values[0]) ? taken_label(sweep, first, end, values[0]) : NO_VALUE;
    if (taken) {
        open_scope(sweep, SCOPE_TAKEN_CASE, OP_REGION, NULL, 0)->source_next = end;
        sweep->next = taken + 1;
    } else {
        open_scope(sweep, SCOPE_SWITCH, OP_SWITCH, values, source->count);
    }
}

void sweep_case(Sweep *sweep, const Inst *source) {
    Scope *scope = top_scope(sweep);
    if (scope->kind == SCOPE_TAKEN_CASE)
        return;
    EdgeList edges = {.count = 1}; /* the switch's own edge changes nothing */
    if (sweep->builder.reachable)
        add_edge(sweep, scope, &edges);
    start_arm(sweep, scope);
    tabulate_edges(sweep, edges);
    forget_numbers(sweep, scope->first);
    emit_control(sweep, source->op, operands(source), source->count);
    join_rows(sweep, edges.count, scope->first);
    scope->source_next = source->immediate;
}

void sweep_end_switch(Sweep *sweep) {
    close_scope(sweep, top_scope(sweep)->kind == SCOPE_SWITCH ? OP_END_SWITCH : OP_END_REGION, NULL, 0);
}
