/* Decides which functions are inlined. The choice is one for each function, not each call, so that the sweep knows
 * beforehand which private variables only main will touch. Sizes are summed from the leaves up, and a function with
 * several callers has a budget, so the code grows by a bounded factor even if each level doubles the calls. */
#include "opt/structure.h"
#include "opt/survey.h"

/* In instructions of unoptimised code, about a third of which survive. */
enum { TINY_FOR_SIZE = 16, GROWTH_FOR_SIZE = 40, TINY_FOR_SPEED = 64, GROWTH_FOR_SPEED = 1000 };

/* SPIR-V allows 1,023 levels of control flow (2.17), and the caller has some of its own. */
enum { DEEPEST_INLINED = 256 };

static void scan_calls(Survey *survey, Function *function) {
    FunctionPlan *plan = &survey->plans[function->index];
    Value continuing_end = NO_VALUE;
    uint32_t depth = 0;
    plan->seen = true;
    plan->size = function->body.count;
    FOR_EACH_INST (value, function) {
        const Inst *inst = &function->body.insts[value];
        if (inst->op < OP_CALL)
            continue;
        if (inst->op == OP_CALL) {
            array_push(function->module->job->scratch, &plan->callees, inst->immediate);
            survey->plans[inst->immediate].call_count++;
            survey->plans[inst->immediate].in_continuing |= value < continuing_end;
        } else if (inst->op == OP_FUNCTION) {
            array_push(function->module->job->scratch, &plan->callees, inst->immediate);
            survey->plans[inst->immediate].is_root = true;
        } else if (inst->op == OP_CONTINUING) {
            continuing_end = MAX(continuing_end, inst->immediate);
        }
        depth += opens_construct(inst->op) - closes_construct(inst->op);
        plan->depth = MAX(plan->depth, depth);
        plan->has_phis |= inst->op == OP_PHI;
        plan->early_returns += inst->op == OP_RETURN && value + 1 < function->body.count;
        plan->halts |= inst->op > OP_RETURN;
    }
}

typedef struct Visit {
    uint32_t function, next_callee;
} Visit;

/* Depth first, with a stack of its own, since a chain of calls may be long. */
static void add_root(Survey *survey, Module *module, Function *root) {
    Arena *scratch = module->job->scratch;
    survey->plans[root->index].is_root = true;
    if (survey->plans[root->index].seen)
        return;
    Array(Visit) path = {0};
    scan_calls(survey, root);
    array_push(scratch, &path, (Visit){root->index});
    while (path.count) {
        Visit *visit = array_last(&path);
        const WordArray *callees = &survey->plans[visit->function].callees;
        if (visit->next_callee == callees->count) {
            array_push(scratch, &survey->order, array_pop(&path).function);
            continue;
        }
        uint32_t callee = callees->items[visit->next_callee++];
        if (!survey->plans[callee].seen) {
            scan_calls(survey, module->functions.items[callee]);
            array_push(scratch, &path, (Visit){callee});
        }
    }
}

static bool has_subroutine_uniform(const Module *module) {
    FOR_EACH_VARIABLE (variable, module)
        if (is_subroutine_uniform(variable))
            return true;
    return false;
}

static bool is_entry(const Function *function, bool has_subroutines) {
    return function == function->module->main ||
           (has_subroutines && function->subroutine_types.count && function->body.count);
}

bool has_opaque_parameter(const Function *function) {
    FOR_RANGE (i, function->parameter_count)
        if (function->parameters[i].type->contents & HOLDS_OPAQUE)
            return true;
    return false;
}

static bool inlining_pays(const FunctionPlan *plan, const OptSettings *settings) {
    if ((plan->halts && plan->in_continuing) || plan->depth > DEEPEST_INLINED)
        return false;
    return plan->size <= (settings->for_size ? TINY_FOR_SIZE : TINY_FOR_SPEED) ||
           plan->size * (plan->call_count - 1) <= (settings->for_size ? GROWTH_FOR_SIZE : GROWTH_FOR_SPEED);
}

static void choose(Survey *survey, Function *function, const OptSettings *settings, bool optimizing) {
    Job *job = function->module->job;
    FunctionPlan *plan = &survey->plans[function->index];
    uint32_t callee_depth = 0;
    FOR_EACH (uint32_t, index, &plan->callees) {
        const FunctionPlan *callee = &survey->plans[*index];
        plan->halts |= callee->halts;
        plan->size += callee->inlined ? callee->size : 0;
        callee_depth = MAX(callee_depth, callee->inlined ? callee->depth : 0);
    }
    plan->depth += callee_depth + MIN(plan->early_returns, (uint32_t)MOST_GUARDS);
    if (plan->size > (uint64_t)job->limits[LIMIT_INSTRUCTIONS])
        fail_limit(job, at(function->position), LIMIT_INSTRUCTIONS, "the size of this function with its calls inlined");
    plan->inlined = plan->call_count && (settings->inline_all || has_opaque_parameter(function) ||
                                         (optimizing && inlining_pays(plan, settings)));
    plan->kept = plan->is_root || !plan->inlined;
    if (plan->has_phis)
        remove_phis(function);
    if (plan->inlined && plan->early_returns)
        unify_returns(function);
    plan->source = *function;
}

void plan_inlining(Survey *survey, Module *module, const OptSettings *settings, bool optimizing) {
    *survey = (Survey){.plans = NEW_ARRAY(module->job->scratch, FunctionPlan, module->functions.count)};
    FunctionPlan *plans = survey->plans;
    bool has_subroutines = module->functions.count > 1 && has_subroutine_uniform(module);
    FOR_EACH_FUNCTION (function, module)
        if (function != module->main && is_entry(function, has_subroutines))
            add_root(survey, module, function);
    add_root(survey, module, module->main);

    const uint32_t *order = survey->order.items;
    for (uint32_t i = survey->order.count; i--;)
        FOR_EACH (uint32_t, callee, &plans[order[i]].callees)
            plans[*callee].in_continuing |= plans[order[i]].in_continuing;
    FOR_RANGE (i, survey->order.count)
        choose(survey, module->functions.items[order[i]], settings, optimizing);
    for (uint32_t i = survey->order.count; i--;) {
        FunctionPlan *plan = &plans[order[i]];
        plan->outside_main |= plan->kept && order[i] != module->main->index;
        FOR_EACH (uint32_t, callee, &plan->callees)
            plans[*callee].outside_main |= plan->outside_main;
    }
}

/* `order` lists callees first, so walking it backwards meets every caller of a function before the function. */
static void keep_called_functions(Module *module, const uint32_t *order, uint32_t count) {
    Arena *scratch = module->job->scratch, mark = *scratch;
    Function **old = arena_copy(scratch, module->functions.items, module->functions.count * sizeof *old);
    bool *called = NEW_ARRAY(scratch, bool, module->functions.count), has_subroutines = has_subroutine_uniform(module);
    Array(Inst *) calls = {0};
    for (uint32_t i = count; i--;) {
        Function *function = old[order ? order[i] : i];
        called[function->index] |= is_entry(function, has_subroutines);
        if (!called[function->index])
            continue;
        FOR_EACH_INST (value, function) {
            Inst *inst = &function->body.insts[value];
            if (names_function(inst)) {
                called[inst->immediate] = true;
                array_push(scratch, &calls, inst);
            }
        }
    }
    module->functions.count = 0;
    FOR_RANGE (i, count) {
        Function *function = old[order ? order[i] : i];
        if (called[function->index]) {
            function->index = module->functions.count++;
            module->functions.items[function->index] = function;
        }
    }
    FOR_EACH (Inst *, call, &calls)
        (*call)->immediate = old[(*call)->immediate]->index;
    arena_rewind(scratch, mark);
}

void drop_inlined_functions(const Survey *survey, Module *module) {
    if (module->functions.count > 1)
        keep_called_functions(module, survey->order.items, survey->order.count);
}

void drop_uncalled_functions(Module *module) {
    if (module->functions.count > 1)
        keep_called_functions(module, NULL, module->functions.count);
}
