#include "lower/passes.h"

enum {
    JUMP_LOWERINGS = SWZ_LOWER_SWITCH | SWZ_LOWER_CONTINUE | SWZ_LOWER_MAIN_RETURN | LOWER_REGIONS,
    INDIRECT_LOWERINGS =
        SWZ_LOWER_INDIRECT_INPUT | SWZ_LOWER_INDIRECT_OUTPUT | SWZ_LOWER_INDIRECT_TEMP | SWZ_LOWER_INDIRECT_UNIFORM,
    /* Lowering `continue` lets loops unroll, which makes regions, which are lowered in their turn. */
    JUMP_ROUNDS = 3
};

typedef struct Lowering {
    Module *module;
    unsigned lacks;
    OptSettings settings;
    bool optimizes;
} Lowering;

/* Adds what has to go so that the rest can. */
static unsigned with_consequences(unsigned lacks) {
    if (lacks & SWZ_LOWER_IFS)
        lacks |= SWZ_LOWER_FUNCTIONS | JUMP_LOWERINGS;
    /* Only a loop without `continue` unrolls, and its bounds may be arguments. */
    if (lacks & SWZ_LOWER_LOOPS)
        lacks |= SWZ_LOWER_FUNCTIONS | SWZ_LOWER_CONTINUE;
    /* GLSL spells a region with a loop or a switch. */
    if (lacks & JUMP_LOWERINGS)
        lacks |= LOWER_REGIONS;
    return lacks;
}

static OptSettings settings_for(const Job *job, unsigned lacks) {
    return (OptSettings){.for_size = job->options->optimization == SWZ_OPTIMIZE_SIZE,
                         .inline_all = lacks & SWZ_LOWER_FUNCTIONS,
                         .unroll_all = lacks & (SWZ_LOWER_LOOPS | SWZ_LOWER_IFS),
                         .unroll_indexed = lacks & (SWZ_LOWER_INDIRECT_TEMP | SWZ_LOWER_INDIRECT_UNIFORM),
                         .flatten_all = lacks & SWZ_LOWER_IFS};
}

static void optimize(const Lowering *lowering) {
    if (lowering->optimizes)
        optimize_module(lowering->module, &lowering->settings);
}

/* The kinds of jump that a function has, as the lowerings that would remove them. */
static unsigned jumps_of(const Function *function) {
    unsigned found = 0;
    FOR_EACH_INST (value, function) {
        switch (function->body.insts[value].op) {
        case OP_SWITCH: found |= SWZ_LOWER_SWITCH; break;
        case OP_CONTINUE: found |= SWZ_LOWER_CONTINUE; break;
        case OP_REGION: found |= LOWER_REGIONS; break;
        case OP_RETURN:
            if (function == function->module->main && value + 1 < function->body.count)
                found |= SWZ_LOWER_MAIN_RETURN;
            break;
        default: break;
        }
    }
    return found;
}

static bool remove_jumps(const Lowering *lowering) {
    bool changed = false;
    FOR_EACH_FUNCTION (function, lowering->module) {
        if (jumps_of(function) & lowering->lacks) {
            remove_phis(function);
            lower_jumps(function, lowering->lacks);
            changed = true;
        }
    }
    debug_validate(lowering->module, "lowering jumps");
    return changed;
}

static void refuse_loops(const Function *function, const char *lacked) {
    Value loop = find_op(function, OP_LOOP);
    if (loop)
        fail(function->module->job, at(origin_of(function, loop)->position),
             "the target has no %s, and this loop cannot be unrolled: its number of rounds is not known", lacked);
}

/* Says whether it flattened ifs, which leaves work for the optimiser. */
static bool lower_control_flow(const Lowering *lowering) {
    for (unsigned round = 0; remove_jumps(lowering) && round < JUMP_ROUNDS; round++)
        optimize(lowering);
    Function *main = lowering->module->main;
    if (lowering->lacks & SWZ_LOWER_LOOPS)
        refuse_loops(main, "loops");
    if (lowering->lacks & SWZ_LOWER_IFS && lowering->settings.machine)
        refuse_loops(main, "ifs to leave a loop by");
    if (!(lowering->lacks & SWZ_LOWER_IFS) || !find_op(main, OP_IF))
        return false;
    remove_phis(main);
    lower_ifs(main);
    debug_validate(lowering->module, "lowering ifs");
    return true;
}

void lower_as_asked(Module *module) {
    const swz_options *options = module->job->options;
    unsigned lacks = with_consequences(options->lower);
    if (lacks & SWZ_LOWER_INDIRECT_TEMP)
        lacks |= LOWER_INDIRECT_TABLE;
    Lowering lowering = {module, lacks, settings_for(module->job, lacks)};
    /* Unrolling is the optimiser's work. */
    lowering.optimizes = options->optimization != SWZ_OPTIMIZE_NONE || lowering.settings.unroll_all;
    if (lacks & SWZ_LOWER_FUNCTIONS && !lowering.optimizes)
        inline_calls(module, INLINE_ALL);
    optimize(&lowering);
    if (lower_control_flow(&lowering))
        optimize(&lowering);

    bool changed = false;
    FOR_EACH_FUNCTION (function, module) {
        if (lacks & INDIRECT_LOWERINGS)
            changed |= lower_indirect(function, lacks);
        if (lacks & SWZ_LOWER_POW)
            changed |= lower_pow(function);
    }
    debug_validate(module, "lowering");
    if (changed) {
        optimize(&lowering);
        remove_jumps(&lowering);
    }
}

static unsigned machine_lacks(const Job *job, const Capabilities *capabilities) {
    unsigned lacks = with_consequences(capabilities->lacks | job->options->lower) | SWZ_LOWER_FUNCTIONS |
                     JUMP_LOWERINGS | LOWER_INDIRECT_COMPONENT | LOWER_INDIRECT_RESOURCE | LOWER_INDIRECT_VARYING;
    /* A machine keeps its tables with the uniforms. */
    return lacks & SWZ_LOWER_INDIRECT_UNIFORM ? lacks | LOWER_INDIRECT_TABLE : lacks;
}

OptSettings machine_settings(const Job *job, const Capabilities *capabilities) {
    OptSettings settings = settings_for(job, machine_lacks(job, capabilities));
    settings.machine = true;
    return settings;
}

void lower_for_machine(Module *module, const Capabilities *capabilities) {
    unsigned lacks = machine_lacks(module->job, capabilities), features = capabilities->features;
    Lowering lowering = {module, lacks, machine_settings(module->job, capabilities), true};
    bool changed = lower_control_flow(&lowering);
    changed |= lower_indirect(module->main, lacks);
    changed |= shadow_outputs(module);
    changed |= lower_operations(module->main, lacks, features);
    debug_validate(module, "lowering operations");
    /* A loop that one round has simplified may unroll in the next. */
    if (changed || find_op(module->main, OP_LOOP)) {
        optimize(&lowering);
        /* The optimiser may have brought some of it back. */
        if (lower_control_flow(&lowering))
            optimize(&lowering);
        lower_indirect(module->main, lacks);
        lower_operations(module->main, lacks, features);
    }
    lower_loop_exits(module->main);
    if (!(features & FEATURE_INTEGERS))
        lower_integers(module->main, features);
    debug_validate(module, "lowering");
}
