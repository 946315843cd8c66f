/* Inlining, from the top down: the sweep steps into the callee's source, so it copies only what the arguments leave
 * reachable, and no intermediate copy of a callee is ever made. */
#include "opt/sweep.h"

void enter_function(Sweep *sweep, const FunctionPlan *plan) {
    uint32_t caller_remap = sweep->remap ? (uint32_t)(sweep->remap - sweep->remaps.items) : 0;
    Scope *scope = open_scope(sweep, SCOPE_FUNCTION, OP_NOP, NULL, 0);
    scope->source_next = plan->source.body.count;
    scope->caller = sweep->plan;
    scope->caller_remap = caller_remap;
    array_reserve(sweep->scratch, &sweep->remaps, plan->source.body.count);
    sweep->remap = sweep->remaps.items + sweep->remaps.count;
    sweep->remaps.count += plan->source.body.count;
    sweep->remap[NO_VALUE] = NO_VALUE;
    sweep->plan = plan;
    sweep->next = 1;
}

/* For a callee that wants the address of an argument that the caller keeps in slots. */
static Value copy_to_memory(Sweep *sweep, Value slots, const Type *type) {
    const Slot *slot = &sweep->slots.items[slots - SLOT_VALUE];
    sweep->builder.flags = is_record(without_arrays(type)) ? 0 : slot->flags;
    Value local = build_local(&sweep->builder, type, slot->name), value = gather_slots(sweep, slots, type);
    if (!is_undefined(sweep->module, value))
        emit_store(sweep, local, value, 0);
    array_push(sweep->scratch, &sweep->copies, slots);
    array_push(sweep->scratch, &sweep->copies, local);
    return local;
}

static void copy_back(Sweep *sweep, uint32_t first_copy) {
    while (sweep->copies.count > first_copy) {
        Value local = array_pop(&sweep->copies), slots = array_pop(&sweep->copies);
        sweep->builder.flags = new_inst(sweep, local)->flags;
        if (sweep->builder.reachable)
            scatter_slots(sweep, slots, emit_load(sweep, local));
    }
}

void leave_function(Sweep *sweep, Value result) {
    Scope scope = array_pop(&sweep->scopes);
    sweep->remaps.count -= sweep->plan->source.body.count;
    sweep->plan = scope.caller;
    sweep->remap = sweep->remaps.items + scope.caller_remap;
    sweep->next = scope.source_first + 1;
    const Type *type = source_inst(sweep, scope.source_first)->type;
    sweep->remap[scope.source_first] = result || type == VOID_TYPE ? result : undefined_value(sweep->module, type);
    copy_back(sweep, scope.first_copy);
    if (!sweep->builder.reachable)
        skip_to_marker(sweep);
}

static void inline_call(Sweep *sweep, const FunctionPlan *callee, const Value *arguments) {
    enter_function(sweep, callee);
    top_scope(sweep)->first_copy = sweep->copies.count;
    FOR_EACH_INST (value, &callee->source) {
        const Inst *parameter = &callee->source.body.insts[value];
        if (parameter->op == OP_NOP)
            continue;
        if (parameter->op != OP_PARAMETER && parameter->op != OP_REFERENCE)
            break;
        Value argument = arguments[parameter->immediate];
        if (is_slot(argument) && callee->locals[value].facts & PLACE_NEEDS_MEMORY)
            argument = copy_to_memory(sweep, argument, parameter->type);
        sweep->remap[value] = argument;
        sweep->next = value + 1;
    }
}

void sweep_call(Sweep *sweep, Value source) {
    const Inst *call = source_inst(sweep, source);
    Value *arguments = map_operands(sweep, call);
    if (call->op == OP_CALL && sweep->survey->plans[call->immediate].inlined) {
        inline_call(sweep, &sweep->survey->plans[call->immediate], arguments);
        return;
    }
    uint32_t first_copy = sweep->copies.count;
    uint8_t flags = sweep->builder.flags;
    FOR_RANGE (i, call->count)
        if (is_slot(arguments[i]))
            arguments[i] = copy_to_memory(sweep, arguments[i], source_inst(sweep, operands(call)[i])->type);
    sweep->builder.flags = flags;
    sweep->remap[source] = emit_effect(sweep, call, arguments);
    copy_back(sweep, first_copy);
}
