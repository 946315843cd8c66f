/* The optimiser's pipeline. */
#include "opt/sweep.h"
#include "opt/usage.h"

/* Each round after the first splits the arrays whose indices the one before made constant. */
enum { MOST_ROUNDS = 3 };

bool has_exact_outputs(const Module *module) {
    const uint32_t exact = QUALIFIER_INVARIANT | QUALIFIER_PRECISE;
    FOR_EACH_HELD (Variable, variable, &module->variables) {
        const Type *type = without_arrays(variable->type);
        if (variable->storage == STORAGE_INPUT)
            continue;
        if (variable->qualifiers.flags & exact)
            return true;
        FOR_RANGE (i, variable->storage == STORAGE_OUTPUT && is_record(type) ? type->length : 0)
            if (type->members[i].qualifiers.flags & exact)
                return true;
    }
    return false;
}

/* Says whether another round would gain much. */
static bool run_round(Module *module, const OptSettings *settings, bool optimizing) {
    Arena *scratch = module->job->scratch, mark = *scratch;
    bool loose_floats = settings->machine && !has_exact_outputs(module), worth_repeating = false;
    Survey survey;
    plan_inlining(&survey, module, settings, optimizing);
    survey_places(&survey, module);
    FOR_EACH (uint32_t, index, &survey.order)
        if (survey.plans[*index].kept)
            worth_repeating |=
                sweep_function(module->functions.items[*index], &survey, settings, optimizing, loose_floats);
    FOR_EACH (uint32_t, index, &survey.order)
        if (survey.plans[*index].kept)
            recycle_body(module, survey.plans[*index].source.body);
    drop_inlined_functions(&survey, module);
    arena_rewind(scratch, mark);
    if (optimizing)
        remove_module_dead_code(module);
#ifndef NDEBUG
    validate_module(module, optimizing ? "optimising" : "inlining");
    validate_dominance(module, optimizing ? "optimising" : "inlining");
#endif
    return worth_repeating;
}

void optimize_module(Module *module, const OptSettings *settings) {
    for (unsigned round = 1; run_round(module, settings, true) && round < MOST_ROUNDS;)
        round++;
    remove_unnamed_privates(module);
}

void inline_calls(Module *module, Inlining which) {
    bool wanted = false;
    FOR_EACH_FUNCTION (function, module)
        wanted |= function != module->main && (which == INLINE_ALL || has_opaque_parameter(function));
    if (wanted)
        run_round(module, &(OptSettings){.inline_all = which == INLINE_ALL}, false);
}
