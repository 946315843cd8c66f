/* Subroutines (GLSL 4.60, 6.1.2): which functions a call may go to, their indices, and their uniforms' locations. */
#include "link/leaves.h"
#include "link/linker.h"

FunctionArray list_subroutines(const Module *module) {
    FunctionArray list = {0};
    FOR_EACH_FUNCTION (function, module) {
        if (!function->subroutine_types.count)
            continue;
        if (list.count >= (uint32_t)module->job->limits[LIMIT_MAX_SUBROUTINES])
            fail_limit(module->job, at(function->position), LIMIT_MAX_SUBROUTINES, "the number of subroutines");
        array_push(module->arena, &list, function);
    }
    return list;
}

bool implements_subroutine(const Function *function, const Type *subroutine_type) {
    FOR_RANGE (i, function->subroutine_types.count)
        if (same_string(function->subroutine_types.items[i]->name, subroutine_type->name))
            return true;
    return false;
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

static void add_subroutine_uniform(Linker *linker, Module *module, const FunctionArray *subroutines, Variable *variable,
                                   int32_t location) {
    WordArray compatible = {0};
    FOR_EACH_HELD (Function, function, subroutines)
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
    FunctionArray subroutines = list_subroutines(module);
    FOR_EACH_HELD (Function, function, &subroutines)
        if (function->subroutine_index != UNSET)
            take_numbers(&indices, function->subroutine_index, 1, function->name, function->position);
    FOR_EACH_HELD (Function, function, &subroutines) {
        if (function->subroutine_index == UNSET)
            function->subroutine_index = take_numbers(&indices, UNSET, 1, function->name, function->position);
        array_push(module->arena, &linker->subroutines,
                   (swz_subroutine){function->name, 1u << module->stage, function->subroutine_index});
    }
    FOR_RANGE (chosen, 2) /* stated locations go first */
        FOR_EACH_VARIABLE (variable, module) {
            int32_t location = variable->qualifiers.location;
            if (is_subroutine_uniform(variable) && (location == UNSET) == chosen)
                add_subroutine_uniform(linker, module, &subroutines, variable,
                                       take_numbers(&locations, location, element_count(variable->type), variable->name,
                                                    variable->position));
        }
}
