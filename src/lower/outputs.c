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

static Shadows shadow_all(const Function *function) {
    Module *module = function->module;
    Shadows shadows = {0};
    FOR_EACH_INST (value, function) {
        const Inst *inst = &function->body.insts[value];
        Variable *variable =
            inst->op == OP_STORE || inst->op == OP_LOAD ? place_variable(function, inst->few[0]) : NULL;
        if (!variable || variable->storage != STORAGE_OUTPUT)
            continue;
        if (variable->qualifiers.flags & QUALIFIER_FETCHED)
            fail_not_implemented(module->job, at(variable->position), "reading the framebuffer on this target");
        array_push(module->job->scratch, &shadows, shadow(module, variable));
    }
    return shadows;
}

static void store_initializers(Builder *builder) {
    FOR_EACH_VARIABLE (variable, builder->module) {
        if (variable->storage == STORAGE_PRIVATE && variable->initializer &&
            !(variable->qualifiers.flags & QUALIFIER_READONLY)) {
            build_store(builder, variable->value, variable->initializer);
            variable->initializer = NO_VALUE;
        }
    }
}

void shadow_outputs(Module *module) {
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
}
