/* For targets that lack subroutines: each subroutine uniform becomes a uint, and each call through it a switch. */
#include "link/prepare/prepare.h"

typedef struct Lowering {
    FunctionArray subroutines;
    const Type **subroutine_types; /* by variable */
} Lowering;

/* The first function is also the default, so the uniform may start as zero. */
COLD static Value lower_call(Rewriter *rewriter, Value old, const Inst *call, void *user) {
    if (call->op != OP_CALL_SUBROUTINE)
        return rewrite_copy(rewriter, old);
    const Lowering *lowering = user;
    Builder *builder = &rewriter->builder;
    Module *module = builder->module;
    const Type *type =
        lowering->subroutine_types[variable_index(module, place_variable(&rewriter->old, operand(call, 0)))];
    const Value *values = rewrite_operands(rewriter, call);
    Dispatch dispatch = dispatch_start(builder, build_load(builder, values[0]), call->type);
    FOR_EACH_HELD (Function, function, &lowering->subroutines)
        if (implements_subroutine(function, type)) {
            dispatch_begin_case(&dispatch, (uint32_t)function->subroutine_index);
            dispatch_end_case(&dispatch,
                              build(builder, OP_CALL, call->type, function->index, values + 1, call->count - 1u));
        }
    return dispatch_finish(&dispatch);
}

COLD static void lower_calls(Module *module) {
    Lowering lowering = {list_subroutines(module),
                         NEW_UNINITIALIZED(module->arena, const Type *, module->variables.count)};
    FOR_EACH_VARIABLE (variable, module)
        if (is_subroutine_uniform(variable)) {
            lowering.subroutine_types[variable_index(module, variable)] = without_arrays(variable->type);
            set_variable_type(module, variable, with_element(module, variable->type, UINT_TYPE));
        }
    FOR_EACH_FUNCTION (function, module)
        rewrite_function(function, lower_call, &lowering);
    FOR_EACH_HELD (Function, function, &lowering.subroutines)
        function->subroutine_types.count = 0;
    debug_validate(module, "lowering subroutines");
}

void lower_subroutines(Program *program) {
    if (!program->linker)
        return;
    FOR_EACH (SubroutineUniform, uniform, &program->linker->subroutine_uniforms) {
        Variable *variable = uniform->variable;
        if (uniform->reflected.uniform)
            continue;
        if (is_subroutine_uniform(variable))
            lower_calls(uniform->module);
        /* Each stage has its own subroutine uniforms, but all share the names of the others. */
        variable->name = arena_printf(uniform->module->arena, "%s_%s_subroutine", variable->name,
                                      swz_stage_name(uniform->module->stage));
        variable->qualifiers = NO_QUALIFIERS;
        uniform->reflected.uniform = variable->name;
        give_next_location(program, add_resource(program, uniform->module, variable));
    }
}
