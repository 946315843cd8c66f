/* What all constructs share: opening and closing them, and the jumps that leave them. */
#include "opt/sweep.h"

Value emit_control(Sweep *sweep, Op op, const Value *values, uint32_t count) {
    sweep->last_control = next_value(sweep);
    return build_control(&sweep->builder, op, values, count);
}

Scope *open_scope(Sweep *sweep, ScopeKind kind, Op marker, const Value *values, uint32_t count) {
    uint32_t index = sweep->scopes.count;
    Scope *scope = array_add(sweep->scratch, &sweep->scopes);
    *scope = (Scope){.kind = kind, .source_first = sweep->next - 1};
    if (!index)
        return scope;
    scope->source_next = source_inst(sweep, scope->source_first)->immediate;
    scope->written = marker ? index : scope[-1].written;
    scope->breakable = marker && marker != OP_IF ? index : scope[-1].breakable;
    scope->loop = marker == OP_LOOP ? index : scope[-1].loop;
    if (marker) {
        scope->first = emit_control(sweep, marker, values, count);
        scope->trail_start = sweep->trail.count;
        scope->outer_arm = sweep->arm;
        start_arm(sweep, scope);
    }
    return scope;
}

static void pop_scope(Sweep *sweep) {
    sweep->scopes.count--;
    if (!top_scope(sweep)->written)
        sweep->edges.count = sweep->records.count = 0;
}

void take_back_scope(Sweep *sweep) {
    const OpenConstruct *construct = &array_pop(&sweep->builder.open);
    erase(sweep, construct->first);
    erase(sweep, construct->latest);
    pop_scope(sweep);
}

void close_scope(Sweep *sweep, Op marker, const Value *values, uint32_t count) {
    Scope *scope = top_scope(sweep);
    bool falls_out = sweep->builder.reachable && (marker != OP_END_LOOP || count);
    bool never_left_early = marker == OP_END_REGION && !scope->exits.count;
    if (falls_out)
        add_edge(sweep, scope, &scope->exits);
    end_arms(sweep, scope);
    tabulate_edges(sweep, scope->exits);
    uint32_t edge_count = scope->exits.count;
    Value first = scope->first;
    if (never_left_early) {
        take_back_scope(sweep);
        join_rows(sweep, edge_count, next_value(sweep));
    } else if (marker != OP_END_IF || edge_count != 2 || !sweep->optimizing || !flatten_if(sweep)) {
        forget_numbers(sweep, first);
        emit_control(sweep, marker, values, count);
        pop_scope(sweep);
        join_rows(sweep, edge_count, first);
    }
}

void close_region(Sweep *sweep) {
    close_scope(sweep, OP_END_REGION, NULL, 0);
}

void sweep_break(Sweep *sweep) {
    const Scope *top = top_scope(sweep);
    Scope *target = &sweep->scopes.items[top->breakable];
    if (top->written != top->breakable || target->kind > SCOPE_UNROLLED) {
        add_edge(sweep, target, &target->exits);
        emit_control(sweep, OP_BREAK, NULL, 0);
        return;
    }
    /* Directly in a region, this is the same as running into its end. */
    sweep->scopes.count = top->breakable + 1;
    sweep->next = construct_end(source_function(sweep), target->source_first) + 1;
    if (target->kind == SCOPE_UNROLLED)
        sweep->copy_count = target->outer_copies;
    close_region(sweep);
}

void break_unless(Sweep *sweep, Value condition) {
    if (is_constant(sweep->module, condition)) {
        if (!constant_integer(sweep->module, condition))
            sweep_break(sweep);
        return;
    }
    Scope *loop = top_scope(sweep);
    add_edge(sweep, loop, &loop->exits);
    if (loop->kind == SCOPE_LOOP) {
        emit_control(sweep, OP_WHILE, &condition, 1);
        return;
    }
    sweep->builder.flags = 0;
    Value leaves = emit1(sweep, OP_NOT, BOOL_TYPE, condition);
    emit_control(sweep, OP_IF, &leaves, 1);
    emit_control(sweep, OP_BREAK, NULL, 0);
    emit_control(sweep, OP_END_IF, NULL, 0);
}

/* Only a call that had to be inlined brings such a jump into the code after CONTINUING. */
void sweep_halt(Sweep *sweep, const Inst *source) {
    if (!sweep->continuing_depth) {
        emit_control(sweep, source->op, map_operands(sweep, source), source->count);
        return;
    }
    if (source->op != OP_DISCARD || !sweep->settings->inline_all)
        fail_not_implemented(sweep->module->job, at(sweep->builder.position),
                             "ending the invocation in a function that has an opaque parameter and is called from a "
                             "loop's increment or last test");
    Value always = constant_bool(sweep->module, true);
    emit_effect(sweep, &(Inst){.type = VOID_TYPE, .op = OP_DISCARD_IF, .count = 1}, &always);
    skip_to_marker(sweep);
}
