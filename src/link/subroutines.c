/* Subroutines (GLSL 4.60, 6.1.2): their indices and locations, and switches in place of their calls. */
#include "ir/rewrite.h"
#include "link/leaves.h"
#include "link/linker.h"

static bool is_subroutine_uniform(const Variable *variable) {
    return without_arrays(variable->type)->kind == TYPE_SUBROUTINE;
}

/* Indices or locations: a short row of numbers, each with the name that holds it. */
typedef struct Numbering {
    Job *job;
    Limit limit;
    const char *what;
    Array(const char *) owners;
} Numbering;

/* Takes `count` numbers from `first`, or else the first that are free. */
static int32_t take_numbers(Numbering *numbering, int32_t first, uint32_t count, const char *name, Position position) {
    Job *job = numbering->job;
    uint64_t start = stated_or(first, 0);
    for (uint64_t number = start; number < MIN(start + count, numbering->owners.count); number++) {
        if (numbering->owners.items[number] && first != UNSET)
            fail(job, at(position), "'%s' and '%s' have the same %s", name, numbering->owners.items[number],
                 numbering->what);
        if (numbering->owners.items[number])
            start = number + 1;
    }
    if (start + count > (uint64_t)job->limits[numbering->limit])
        fail_limit(job, at(position), numbering->limit,
                   arena_printf(job->arena, "the %s of '%s'", numbering->what, name));
    while (numbering->owners.count < start + count)
        array_push(job->arena, &numbering->owners, NULL);
    FOR_RANGE (i, count)
        numbering->owners.items[start + i] = name;
    return (int32_t)start;
}

static void add_subroutine_uniform(Linker *linker, Module *module, Variable *variable, int32_t location) {
    WordArray compatible = {0};
    FOR_EACH_FUNCTION (function, module)
        if (implements_subroutine(function, without_arrays(variable->type)))
            array_push(module->arena, &compatible, (uint32_t)function->subroutine_index);
    if (!compatible.count && is_used(variable))
        report_error(module->job, at(variable->position), "no function has the subroutine type of '%s'",
                     variable->name);
    swz_subroutine_uniform reflected = {variable->name,
                                        1u << module->stage,
                                        (int32_t)element_count(variable->type),
                                        location,
                                        {compatible.items, compatible.count, SWZ_UINT}};
    array_push(module->arena, &linker->subroutine_uniforms, (SubroutineUniform){reflected, module, variable});
}

void link_subroutines(Program *program, Module *module) {
    Linker *linker = program->linker;
    Numbering indices = {program->job, LIMIT_MAX_SUBROUTINES, "subroutine index"};
    Numbering locations = {program->job, LIMIT_MAX_SUBROUTINE_UNIFORM_LOCATIONS, "location"};
    FOR_EACH_FUNCTION (function, module)
        if (function->subroutine_types.count && function->subroutine_index != UNSET)
            take_numbers(&indices, function->subroutine_index, 1, function->name, function->position);
    FOR_EACH_FUNCTION (function, module) {
        if (!function->subroutine_types.count)
            continue;
        if (function->subroutine_index == UNSET)
            function->subroutine_index = take_numbers(&indices, UNSET, 1, function->name, function->position);
        array_push(module->arena, &linker->subroutines,
                   (swz_subroutine){function->name, 1u << module->stage, function->subroutine_index});
    }
    FOR_RANGE (chosen, 2)
        FOR_EACH_VARIABLE (variable, module) {
            int32_t location = variable->qualifiers.location;
            if (is_subroutine_uniform(variable) && (location == UNSET) == chosen)
                add_subroutine_uniform(linker, module, variable,
                                       take_numbers(&locations, location, element_count(variable->type), variable->name,
                                                    variable->position));
        }
}

/* The first function is also the default, so the uniform may start as zero. */
static Value build_dispatch(Rewriter *rewriter, const Inst *call, const Type *subroutine_type) {
    Builder *builder = &rewriter->builder;
    Module *module = builder->module;
    const Value *values = rewrite_operands(rewriter, call);
    Value result = call->type == VOID_TYPE ? NO_VALUE : build_local(builder, call->type, 0);
    build_branch(builder, OP_SWITCH, build_load(builder, values[0]));
    bool is_first = true;
    FOR_EACH_FUNCTION (function, module) {
        if (!implements_subroutine(function, subroutine_type))
            continue;
        if (is_first)
            build_marker(builder, OP_DEFAULT);
        else
            build_branch(builder, OP_CASE, constant_uint(module, (uint32_t)function->subroutine_index));
        is_first = false;
        Value value = build(builder, OP_CALL, call->type, function->index, values + 1, call->count - 1u);
        if (result)
            build_store(builder, result, value);
        build_marker(builder, OP_BREAK);
    }
    build_marker(builder, OP_END_SWITCH);
    return result ? build_load(builder, result) : NO_VALUE;
}

static void lower_calls(Module *module) {
    const Type **old_types = NEW_UNINITIALIZED(module->arena, const Type *, module->variables.count);
    FOR_EACH_VARIABLE (variable, module)
        if (is_subroutine_uniform(variable)) {
            old_types[variable_index(module, variable)] = without_arrays(variable->type);
            set_variable_type(module, variable, with_element(module, variable->type, UINT_TYPE));
        }
    FOR_EACH_FUNCTION (function, module) {
        Rewriter rewriter;
        rewrite_start(&rewriter, function);
        FOR_EACH_INST (value, &rewriter.old) {
            const Inst *inst = rewrite_visit(&rewriter, value);
            if (inst->op != OP_CALL_SUBROUTINE) {
                rewriter.remap[value] = rewrite_copy(&rewriter, value);
                continue;
            }
            const Variable *uniform = place_variable(&rewriter.old, operand(inst, 0));
            rewriter.remap[value] = build_dispatch(&rewriter, inst, old_types[variable_index(module, uniform)]);
        }
        rewrite_finish(&rewriter);
    }
    FOR_EACH_FUNCTION (function, module)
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
