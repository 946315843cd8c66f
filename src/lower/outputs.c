/* A machine cannot read or index its outputs, and some write them all at once. So the code works on private variables,
 * which the optimiser turns into values, and the outputs get those values at the last moment. */
#include "lower/passes.h"

typedef struct Shadow {
    Value output, stand_in;
} Shadow;

typedef Array(Shadow) Shadows;

/* The two variables trade Values, so the code that named the output names the stand-in. */
static Shadow shadow(Module *module, Variable *output) {
    Variable *stand_in = add_variable(module, output->name, output->type, STORAGE_PRIVATE, output->position);
    Shadow pair = {stand_in->value, output->value};
    Inst *first = global_inst(module, pair.output), *second = global_inst(module, pair.stand_in);
    uint32_t index = first->immediate;
    first->immediate = second->immediate;
    second->immediate = index;
    output->value = pair.output;
    stand_in->value = pair.stand_in;
    return pair;
}

static Variable *accessed_output(const Function *function, const Inst *inst) {
    Variable *variable = inst->op == OP_STORE || inst->op == OP_LOAD ? place_variable(function, inst->few[0]) : NULL;
    return variable && variable->storage == STORAGE_OUTPUT ? variable : NULL;
}

static Shadows shadow_all(const Function *function) {
    Module *module = function->module;
    Shadows shadows = {0};
    FOR_EACH_INST (value, function) {
        Variable *variable = accessed_output(function, &function->body.insts[value]);
        if (!variable)
            continue;
        if (variable->qualifiers.flags & QUALIFIER_FETCHED)
            fail_not_implemented(module->job, at(variable->position), "reading the framebuffer on this target");
        array_push(module->job->scratch, &shadows, shadow(module, variable));
    }
    return shadows;
}

static bool has_initializer_to_store(const Variable *variable) {
    return variable->storage == STORAGE_PRIVATE && variable->initializer &&
           !(variable->qualifiers.flags & QUALIFIER_READONLY);
}

static void store_initializers(Builder *builder) {
    FOR_EACH_VARIABLE (variable, builder->module) {
        if (has_initializer_to_store(variable)) {
            build_store(builder, variable->value, variable->initializer);
            variable->initializer = NO_VALUE;
        }
    }
}

static bool stores_whole_output(const Function *function, const Inst *inst) {
    const Variable *output = accessed_output(function, inst);
    return output && inst->op == OP_STORE && inst->few[0] == output->value && !inst->immediate &&
           !(output->qualifiers.flags & QUALIFIER_FETCHED);
}

/* The optimiser mostly leaves the outputs as a machine wants them. */
static bool needs_shadows(const Module *module) {
    FOR_EACH_VARIABLE (variable, module) {
        if (has_initializer_to_store(variable))
            return true;
    }
    const Function *main = module->main;
    const Inst *insts = main->body.insts;
    Value value = main->body.count - 1;
    if (module->stage == SWZ_STAGE_GEOMETRY || insts[value--].op != OP_RETURN)
        return true;
    /* It stores them in their order, which shows that none is stored twice. */
    for (Value later = UINT32_MAX; stores_whole_output(main, &insts[value]) && insts[value].few[0] < later; value--)
        later = insts[value].few[0];
    while (value && !accessed_output(main, &insts[value]))
        value--;
    return value != NO_VALUE;
}

bool shadow_outputs(Module *module) {
    if (!needs_shadows(module))
        return false;
    Rewriter rewriter;
    rewrite_start(&rewriter, module->main);
    Shadows shadows = shadow_all(&rewriter.old);
    store_initializers(&rewriter.builder);
    Op last_moment = module->stage == SWZ_STAGE_GEOMETRY ? OP_EMIT_VERTEX : OP_RETURN;
    FOR_EACH_INST (value, &rewriter.old) {
        if (rewrite_visit(&rewriter, value)->op == last_moment) {
            FOR_EACH (Shadow, pair, &shadows)
                build_store(&rewriter.builder, pair->output, build_load(&rewriter.builder, pair->stand_in));
        }
        rewriter.remap[value] = rewrite_copy(&rewriter, value);
    }
    rewrite_finish(&rewriter);
    return true;
}
