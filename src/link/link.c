/* The order of the linker's work, and the rules for a program as a whole (OpenGL 4.6, 7.3). */
#include "link/grid.h"
#include "link/linker.h"

Variable *find_builtin(const Module *module, Storage storage, Builtin builtin) {
    FOR_EACH_VARIABLE (variable, module)
        if (variable->qualifiers.builtin == builtin && variable->storage == storage)
            return variable;
    return NULL;
}

Module *last_geometry_stage(const Program *program) {
    static const uint8_t candidates[] = {SWZ_STAGE_MESH, SWZ_STAGE_GEOMETRY, SWZ_STAGE_TESS_EVALUATION};
    FOR_RANGE (i, COUNT_OF(candidates))
        if (program->stages[candidates[i]])
            return program->stages[candidates[i]];
    return program->stages[SWZ_STAGE_TESS_CONTROL] ? NULL : program->stages[SWZ_STAGE_VERTEX];
}

bool may_choose(const Program *program, bool allowed, const Variable *variable, const char *what) {
    /* No other stage shares anything with an OpenGL compute shader. */
    if (allowed || !program->alone || (program->stages[SWZ_STAGE_COMPUTE] && !program->dialect.vulkan))
        return true;
    report_error(
        program->job, at(variable->position),
        "'%s' has no %s, which other stages must share: state one, or use 'swizzle link' (with --separable for "
        "a lone stage)",
        interface_name(variable), what);
    return false;
}

static const char *dialect_name(Job *job, Dialect dialect) {
    return arena_printf(job->arena, "%s's GLSL %s%u", dialect.vulkan ? "Vulkan" : "OpenGL", dialect.es ? "ES " : "",
                        dialect.version);
}

/* Desktop versions mix freely, and so do Vulkan's. */
static Dialect common_dialect(Job *job, const Unit *units, uint32_t count) {
    Dialect common = units[0].module->dialect;
    FOR_RANGE (i, count) {
        Dialect dialect = units[i].module->dialect;
        bool same_language = dialect.es == common.es && (!dialect.es || dialect.version == common.version);
        if (dialect.vulkan != common.vulkan || (!dialect.vulkan && !same_language))
            fail(job, at(0), "a %s shader in %s cannot be linked with a %s shader in %s%s",
                 stage_description(units[i].module->stage), dialect_name(job, dialect),
                 stage_description(units[0].module->stage), dialect_name(job, units[0].module->dialect),
                 dialect.vulkan != common.vulkan ? "; --dialect opengl reads both by OpenGL's rules" : "");
        common.version = MAX(common.version, dialect.version);
        common.compatibility |= dialect.compatibility;
    }
    return common;
}

typedef enum Pipeline { PIPELINE_ANY_DRAW, PIPELINE_VERTEX, PIPELINE_MESH, PIPELINE_COMPUTE, PIPELINE_RAY } Pipeline;

static Pipeline pipeline_of(swz_stage stage) {
    return stage <= SWZ_STAGE_GEOMETRY   ? PIPELINE_VERTEX
           : stage <= SWZ_STAGE_MESH     ? PIPELINE_MESH
           : stage == SWZ_STAGE_FRAGMENT ? PIPELINE_ANY_DRAW
           : stage == SWZ_STAGE_COMPUTE  ? PIPELINE_COMPUTE
                                         : PIPELINE_RAY;
}

static void require_stage(const Program *program, swz_stage present, swz_stage needed) {
    if (program->stages[present] && !program->stages[needed])
        fail(program->job, at(program->stages[present]->main->position),
             "a program with a %s shader needs a %s shader too, unless it is --separable", stage_description(present),
             stage_description(needed));
}

static void check_stage_set(const Program *program) {
    const Module *first = NULL;
    FOR_EACH_STAGE (module, program) {
        first = first ? first : module;
        Pipeline pipeline = pipeline_of(module->stage);
        if (pipeline != PIPELINE_ANY_DRAW && pipeline != pipeline_of(first->stage))
            fail(program->job, at(module->main->position), "a %s shader cannot be in one program with a %s shader",
                 stage_description(module->stage), stage_description(first->stage));
    }
    if (program->separable)
        return;
    for (swz_stage stage = SWZ_STAGE_TESS_CONTROL; stage <= SWZ_STAGE_GEOMETRY; stage++)
        require_stage(program, stage, SWZ_STAGE_VERTEX);
    require_stage(program, SWZ_STAGE_TESS_CONTROL, SWZ_STAGE_TESS_EVALUATION);
    require_stage(program, SWZ_STAGE_TASK, SWZ_STAGE_MESH);
    if (program->dialect.es && !program->dialect.vulkan) {
        require_stage(program, SWZ_STAGE_TESS_EVALUATION, SWZ_STAGE_TESS_CONTROL);
        require_stage(program, SWZ_STAGE_VERTEX, SWZ_STAGE_FRAGMENT);
        if (!program->stages[SWZ_STAGE_MESH])
            require_stage(program, SWZ_STAGE_FRAGMENT, SWZ_STAGE_VERTEX);
    }
}

static void require_position(const Program *program) {
    const Module *vertex = program->stages[SWZ_STAGE_VERTEX];
    if (vertex && !program->dialect.es && program->dialect.version < 140 &&
        !is_written(find_builtin(vertex, STORAGE_OUTPUT, BUILTIN_POSITION)))
        report_error(program->job, at(vertex->main->position),
                     "before GLSL 1.40, a vertex shader must write 'gl_Position'");
}

static Module *use_in_place(Module *module) {
    const Function *initializer = module->initializer;
    if (initializer && module->main) {
        FOR_EACH (uint32_t, callee, &initializer->callees)
            array_push(module->arena, &module->main->callees, *callee);
        prepend_to_main(module, &initializer->body, 1);
    }
    module->initializer = NULL;
    renumber_calls(module, order_functions(module));
    return module;
}

static void check_stages(Program *program) {
    FOR_EACH_STAGE (module, program)
        check_stage_layout(module);
    stop_if_errors(program->job);
    FOR_EACH_STAGE (module, program) {
        size_arrays(module);
        zero_uninitialized_globals(module);
        check_single_payloads(module);
        check_builtin_use(module);
        check_stated_locations(module);
        debug_validate(module, "linking");
    }
    if (program->dialect.vulkan && !program->job->options->never_port) /* glslang gives no such warning */
        warn_of_shared_bindings(program);
    stop_if_errors(program->job);
}

Linker *complete_link(Program *program) {
    if (program->linker)
        return program->linker;
    program->linker = NEW(program->job->arena, Linker);
    program->linker->has_sets = program->dialect.vulkan;
    link_resources(program);
    match_varyings(program);
    stop_if_errors(program->job);
    link_feedback(program);
    place_attributes(program);
    if (!program->dialect.vulkan) {
        FOR_EACH_STAGE (module, program)
            link_subroutines(program, module);
        FOR_EACH (Interface, interface, &program->linker->interfaces)
            check_varying_limits(program, interface);
    }
    stop_if_errors(program->job);
    publish_varyings(program);
    return program->linker;
}

Program *link_program(Job *job, const Unit *units, uint32_t count) {
    if (!count)
        fail_usage(job, "a program needs at least one shader");
    Program *program = NEW(job->arena, Program);
    program->job = job;
    program->dialect = common_dialect(job, units, count);
    program->separable = job->options->separable;

    Unit *group = NEW_UNINITIALIZED(job->arena, Unit, count);
    FOR_RANGE (stage, SWZ_STAGE_COUNT) {
        uint32_t members = 0;
        FOR_RANGE (i, count)
            if (units[i].module->stage == stage)
                group[members++] = units[i];
        if (members)
            program->stages[stage] =
                members == 1 && !group->sources ? use_in_place(group->module) : merge_units(job, stage, group, members);
    }
    check_stage_set(program);
    require_position(program);
    share_uniform_lengths(program);
    check_stages(program);
    complete_link(program);
    return program;
}

Program *link_alone(Job *job, Module *module) {
    Program *program = NEW(job->arena, Program);
    program->job = job;
    program->dialect = module->dialect;
    program->alone = program->separable = true;
    program->stages[module->stage] = use_in_place(module);
    check_stages(program);
    if (!module->dialect.vulkan || has_mode(&module->modes, MODE_XFB) || job->options->xfb_varying_count)
        complete_link(program);
    return program;
}
