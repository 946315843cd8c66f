/* The sweep's main loop: one source instruction at a time, to the step that knows it. */
#include "opt/sweep.h"

enum { BASE_UNROLL_FUEL = 1 << 14, FORCED_UNROLL_FUEL = 1 << 21, JOIN_FUEL_PER_INSTRUCTION = 16 };

Value *map_operands(Sweep *sweep, const Inst *source) {
    array_reserve(sweep->scratch, &sweep->mapped, source->count + 1u);
    const Value *values = operands(source);
    FOR_RANGE (i, source->count)
        sweep->mapped.items[i] = mapped(sweep, values[i]);
    return sweep->mapped.items;
}

Value emit(Sweep *sweep, Op op, const Type *type, uint32_t immediate, const Value *values, uint32_t count) {
    if (!sweep->optimizing)
        return build(&sweep->builder, op, type, immediate, values, count);
    Value simpler, swapped[2];
    if (count && is_global(values[0])) {
        if (is_global(values[count - 1]) && (simpler = evaluate(sweep->module, op, type, immediate, values, count)))
            return simpler;
        if (op_traits[op] & TRAIT_COMMUTES && !is_global(values[1])) {
            swapped[0] = values[1];
            swapped[1] = values[0];
            values = swapped;
        }
    }
    if (op >= OP_CONSTRUCT && op <= OP_FWIDTH_COARSE) {
        simpler = op < OP_SELECT ? simplify_composite(sweep, op, type, immediate, values, count)
                                 : simplify_arithmetic(sweep, op, type, values, count);
        if (simpler)
            return simpler;
    }
    return number(sweep, op, type, immediate, values, count);
}

/* A bindless sampler may lie in a variable that the code changes. Then using it is a read of that memory. */
static bool uses_changing_handle(const Sweep *sweep, Op op, const Value *values) {
    if (!(op_traits[op] & TRAIT_TEXTURE))
        return false;
    const Function *function = sweep->builder.function;
    const Inst *root = inst_of(function, place_root(function, values[TEXTURE_SAMPLER]));
    Storage storage = place_storage(function, values[TEXTURE_SAMPLER]);
    bool in_heap = root->op == OP_DEREFERENCE && is_heap(root->immediate);
    return storage != STORAGE_UNIFORM && storage != STORAGE_INPUT && !in_heap;
}

static Value sweep_operation(Sweep *sweep, const Inst *source) {
    Value few[INLINE_OPERANDS];
    const Value *values = few;
    if (LIKELY(source->count <= INLINE_OPERANDS)) {
        FOR_RANGE (i, source->count)
            few[i] = mapped(sweep, source->few[i]);
    } else {
        values = map_operands(sweep, source);
    }
    if (UNLIKELY(op_traits[source->op] & (TRAIT_READS | TRAIT_WRITES) || source->op == OP_INTRINSIC ||
                 uses_changing_handle(sweep, source->op, values)))
        return emit_effect(sweep, source, values);
    return emit(sweep, source->op, source->type, source->immediate, values, source->count);
}

static Value sweep_part(Sweep *sweep, const Inst *source) {
    Value whole = mapped_place(sweep, source->few[0]);
    if (is_slot(whole))
        return part_slots(sweep, whole, source);
    if (source->op == OP_MEMBER)
        return emit_part(sweep, whole, source->immediate);
    Value index = mapped(sweep, source->few[1]);
    if (is_global(index) && !is_global(source->few[1])) {
        const Variable *variable = place_variable(sweep->builder.function, whole);
        sweep->worth_repeating |= place_memory(sweep->builder.function, whole) == MEMORY_OWN ||
                                  (variable && variable->storage == STORAGE_OUTPUT);
    }
    return emit_index(sweep, whole, index);
}

static void sweep_return(Sweep *sweep, const Inst *source) {
    Value result = source->count ? mapped(sweep, source->few[0]) : NO_VALUE;
    if (top_scope(sweep)->kind == SCOPE_FUNCTION && sweep->scopes.count > 1) {
        leave_function(sweep, result);
        return;
    }
    store_outputs(sweep);
    sweep->last_return = emit_control(sweep, OP_RETURN, &result, source->count);
}

static void sweep_control(Sweep *sweep, const Inst *source) {
    switch (source->op) {
    case OP_IF: sweep_if(sweep, source); break;
    case OP_ELSE: sweep_else(sweep, source); break;
    case OP_END_IF: sweep_end_if(sweep); break;
    case OP_LOOP: sweep_loop(sweep, source); break;
    case OP_CONTINUING: sweep_continuing(sweep, source); break;
    case OP_END_LOOP: sweep_end_loop(sweep, source); break;
    case OP_SWITCH: sweep_switch(sweep, source); break;
    case OP_CASE:
    case OP_DEFAULT: sweep_case(sweep, source); break;
    case OP_END_SWITCH: sweep_end_switch(sweep); break;
    case OP_REGION: open_scope(sweep, SCOPE_REGION, OP_REGION, NULL, 0); break;
    case OP_END_REGION: close_region(sweep); break;
    case OP_WHILE: break_unless(sweep, mapped(sweep, source->few[0])); break;
    case OP_BREAK: sweep_break(sweep); break;
    case OP_CONTINUE: sweep_continue(sweep); break;
    case OP_RETURN: sweep_return(sweep, source); break;
    default: sweep_halt(sweep, source); break;
    }
    settle_outputs(sweep);
    if (!sweep->builder.reachable)
        skip_to_marker(sweep);
}

static inline void sweep_instruction(Sweep *sweep, Value value) {
    const Stream *body = &sweep->plan->source.body;
    const Inst *source = &body->insts[value];
    sweep->builder.position = body->origins[value].position;
    sweep->builder.flags = source->flags & (INST_PRECISION | INST_PRECISE | INST_NONUNIFORM);
    Value result;
    switch (source->op) {
    case OP_NOP: return;
    case OP_LOCAL:
        if (!(sweep->plan->locals[value].facts & PLACE_CROSSES_CASE))
            sweep->remap[value] = declare_local(sweep, value);
        return;
    case OP_PARAMETER:
    case OP_REFERENCE:
        result = build_unfolded(&sweep->builder, source->op, source->type, source->immediate, NULL, 0);
        break;
    case OP_MEMBER:
    case OP_INDEX: sweep->remap[value] = sweep_part(sweep, source); return;
    case OP_LOAD:
        result = mapped_place(sweep, source->few[0]);
        sweep->remap[value] = is_slot(result) ? load_slots(sweep, source->few[0]) : emit_load(sweep, result);
        return;
    case OP_STORE: sweep_store(sweep, source); return;
    case OP_CALL:
    case OP_CALL_SUBROUTINE: sweep_call(sweep, value); return;
    default:
        if (source->op > OP_PHI) {
            sweep_control(sweep, source);
            return;
        }
        result = sweep_operation(sweep, source);
    }
    sweep->remap[value] = result;
    if (UNLIKELY(body->origins[value].name) && !is_global(result))
        sweep->builder.function->body.origins[result].name = body->origins[value].name;
}

/* False if it gave up. */
static bool run(Sweep *sweep, Function *function) {
    const FunctionPlan *plan = &sweep->survey->plans[function->index];
    bool forced = sweep->settings->unroll_all || sweep->settings->unroll_indexed;
    uint32_t expected = (uint32_t)(sweep->optimizing ? plan->size - plan->size / 4 : plan->size) + 16;
    sweep->unroll_fuel = (forced ? FORCED_UNROLL_FUEL : BASE_UNROLL_FUEL) + plan->size;
    sweep->join_fuel = sweep->uses_slots ? (int64_t)sweep->unroll_fuel * JOIN_FUEL_PER_INSTRUCTION : INT64_MAX;
    sweep->copy_count = 1;
    builder_start(&sweep->builder, function, expected);
    start_numbering(sweep, expected);
    enter_function(sweep, plan);
    if (function == sweep->module->main)
        promote_variables(sweep);
    while (LIKELY(sweep->join_fuel >= 0 && !sweep->guessed_wrong)) {
        Value value = sweep->next++;
        if (LIKELY(value < sweep->plan->source.body.count))
            sweep_instruction(sweep, value);
        else if (sweep->scopes.count > 1)
            leave_function(sweep, NO_VALUE);
        else
            return true;
    }
    return false;
}

/* A sweep may have to start again, at most twice. Where every loop must go, one whose rounds cannot be counted is
 * unrolled anyway, in the hope that folding ends it; if not, all such loops stay. And SSA form can be quadratic, as
 * when each case of a long switch sets a variable of its own; then the function's variables stay in memory. */
bool sweep_function(Function *function, const Survey *survey, const OptSettings *settings, bool optimizing,
                    bool loose_floats) {
    Arena *scratch = function->module->job->scratch, mark = *scratch;
    for (bool uses_slots = optimizing, guesses_rounds = settings->unroll_all;; guesses_rounds = false) {
        Sweep sweep = {.module = function->module,
                       .scratch = scratch,
                       .settings = settings,
                       .survey = survey,
                       .optimizing = optimizing,
                       .loose_floats = loose_floats,
                       .uses_slots = uses_slots,
                       .guesses_rounds = guesses_rounds};
        bool finished = run(&sweep, function);
        arena_rewind(scratch, mark);
        if (finished)
            return sweep.worth_repeating && uses_slots;
        uses_slots = sweep.join_fuel >= 0;
    }
}
