/* Marks the arithmetic that `precise` covers (GLSL 4.60, 4.9): within a function, all that a precise variable's value
 * is computed from. Variables are followed without regard to order, which can only mark more. */
#include "front/parser.h"

typedef struct Tracer {
    Function *function;
    Arena *scratch;
    WordArray pending;
    /* The stores into each local and each variable, as linked lists of Values. */
    Value *first_store, *first_global_store, *next_store;
    bool *visited;
} Tracer;

static Value *stores_into(const Tracer *tracer, Value place) {
    Value root = place_root(tracer->function, place);
    return is_global(root) ? &tracer->first_global_store[root & ~GLOBAL_VALUE] : &tracer->first_store[root];
}

static void reach(Tracer *tracer, Value value) {
    if (is_global(value) || tracer->visited[value])
        return;
    tracer->visited[value] = true;
    array_push(tracer->scratch, &tracer->pending, value);
}

static bool is_precise_sink(const Function *function, const Inst *inst) {
    if (inst->op != OP_STORE)
        return inst->op == OP_RETURN && function->precise_result;
    return place_flags(function, inst->few[0]) & QUALIFIER_PRECISE ||
           inst_of(function, place_root(function, inst->few[0]))->flags & INST_PRECISE;
}

static void trace(Tracer *tracer, Inst *inst) {
    if (inst->type->contents & HOLDS_FLOAT && inst->op >= OP_NEGATE && inst->op < OP_SAMPLE)
        inst->flags |= INST_PRECISE;
    if (inst->op != OP_LOAD) {
        for (unsigned i = inst->op == OP_STORE; i < inst->count; i++)
            reach(tracer, operands(inst)[i]);
        return;
    }
    Value *stores = stores_into(tracer, inst->few[0]);
    for (; *stores; *stores = tracer->next_store[*stores])
        reach(tracer, *stores);
}

static void trace_function(Function *function, Value *first_global_store) {
    Arena *scratch = function->module->job->scratch, mark = *scratch;
    uint32_t count = function->body.count;
    Tracer tracer = {function,
                     scratch,
                     {0},
                     NEW_ARRAY(scratch, Value, count),
                     first_global_store,
                     NEW_ARRAY(scratch, Value, count),
                     NEW_ARRAY(scratch, bool, count)};
    FOR_EACH_INST (value, function) {
        const Inst *inst = &function->body.insts[value];
        if (inst->op == OP_STORE) {
            Value *stores = stores_into(&tracer, inst->few[0]);
            tracer.next_store[value] = *stores;
            *stores = value;
        }
        if (is_precise_sink(function, inst))
            reach(&tracer, value);
    }
    while (tracer.pending.count)
        trace(&tracer, &function->body.insts[array_pop(&tracer.pending)]);
    FOR_EACH_INST (value, function)
        if (function->body.insts[value].op == OP_STORE)
            *stores_into(&tracer, function->body.insts[value].few[0]) = NO_VALUE;
    arena_rewind(scratch, mark);
}

void propagate_precise(Module *module) {
    Value *first_global_store = NEW_ARRAY(module->job->scratch, Value, module->globals.count);
    FOR_EACH (Function *, function, &module->functions)
        trace_function(*function, first_global_store);
}
