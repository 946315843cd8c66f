/* The steps to GLSL and ESSL. */
#include "api/optimize.h"
#include "api/pipeline.h"
#include "api/read_back.h"
#include "back/glsl/glsl.h"
#include "front/builtins.h"
#include "link/prepare/glsl_interface.h"
#include "lower/lower.h"
#include "lower/older_glsl.h"

static bool keeps_language(const Program *program) {
    const swz_options *options = program->job->options;
    if (program->dialect.vulkan)
        return false;
    if (!options->target_version)
        return true;
    /* A version from 1.40 on names the core profile. */
    FOR_EACH_STAGE (module, program)
        if (module->dialect.version != options->target_version ||
            module->dialect.es != (options->target == SWZ_TARGET_ESSL) ||
            (module->dialect.compatibility && module->dialect.version >= 140))
            return false;
    return true;
}

static GlslTarget foreign_target(const Program *program) {
    const swz_options *options = program->job->options;
    Dialect dialect = {program->dialect.version, program->dialect.es};
    if (options->target_version)
        dialect = (Dialect){(uint16_t)options->target_version, options->target == SWZ_TARGET_ESSL};
    dialect.compatibility = !dialect.es && dialect.version < 140;
    return (GlslTarget){dialect};
}

void prepare_glsl_interface(Program *program) {
    if (keeps_language(program))
        return;
    GlslTarget target = foreign_target(program);
    FOR_EACH_STAGE (module, program) {
        freeze_specializations(module);
        if (program->dialect.vulkan)
            inline_calls(module, INLINE_OPAQUE);
    }
    prepare_for_glsl(program, &(GlslInterface){.compatibility = target.dialect.compatibility,
                                               .frag_color = target.dialect.version < 140,
                                               .varying_locations = glsl_has(&target, GLSL_VARYING_LOCATIONS),
                                               .uniform_blocks = glsl_has(&target, GLSL_BLOCK_INSTANCES),
                                               .base_instance = glsl_has(&target, GLSL_BASE_INSTANCE_DRAWS),
                                               .subroutines = glsl_has(&target, GLSL_SUBROUTINES),
                                               .free_spelling = glsl_free_spelling});
}

static unsigned lacks_of(const GlslTarget *target) {
    static const struct {
        uint8_t feature, lack;
    } rows[] = {{GLSL_MODERN, LACKS_130_FUNCTIONS},    {GLSL_TRANSPOSE, LACKS_TRANSPOSE},
                {GLSL_INVERSE, LACKS_INVERSE},         {GLSL_PRECISE, LACKS_FMA},
                {GLSL_INTEGER_MIX, LACKS_INTEGER_MIX}, {GLSL_ARRAY_VALUES, LACKS_STRUCT_CHOICE}};
    /* WebGL 2 refuses to choose between structs too. */
    unsigned lacks = target->dialect.es ? LACKS_STRUCT_CHOICE : 0;
    FOR_RANGE (i, COUNT_OF(rows))
        lacks |= glsl_has(target, rows[i].feature) ? 0 : rows[i].lack;
    return lacks;
}

static void optimize(Program *program, const GlslTarget *target, bool native) {
    const swz_options *options = program->job->options;
    bool webgl = target->dialect.version == 100;
    /* An array cannot be returned where it is no value. */
    bool inlines = !native && !glsl_has(target, GLSL_ARRAY_VALUES);
    if (options->lower) {
        FOR_EACH_STAGE (module, program)
            lower_as_asked(module);
    } else if (options->optimization != SWZ_OPTIMIZE_NONE || webgl) {
        /* WebGL 1's loops and indices are recognised in SSA form. */
        optimize_program(
            program, &(OptSettings){.for_size = options->optimization != SWZ_OPTIMIZE_SPEED, .inline_all = inlines});
    }
}

void compile_to_glsl(Job *job, Program *program, Outputs *outputs) {
    bool native = keeps_language(program);
    GlslTarget foreign = foreign_target(program);
    FOR_EACH_STAGE (module, program) {
        freeze_specializations(module);
        if (native || glsl_has(&foreign, GLSL_MODERN))
            continue;
        FOR_EACH_FUNCTION (function, module) {
            remove_phis(function);
            lower_switches(function);
        }
    }
    optimize(program, &foreign, native);
    after_program_step(program, "optimising");

    FOR_EACH_STAGE (module, program) {
        GlslTarget target = native ? (GlslTarget){module->dialect, module} : foreign;
        FOR_EACH_FUNCTION (function, module)
            lower_for_glsl(function, lacks_of(&target));
        after_step(module, "lowering for the version");
        if (dump_instead(job, outputs, module))
            continue;
        target.builtin_family = builtin_family;
        Text text = glsl_write(module, target);
        if (!native)
            read_back(module, &text);
        add_text_output(job, outputs, module->stage, "glsl", &text);
        add_stats(job, outputs, (swz_stats){.stage = module->stage, .bytes = text.count});
    }
}
