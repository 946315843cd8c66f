/* The targets tgsi and arb. */
#include "api/machine.h"
#include "api/pipeline.h"
#include "back/vec4/vec4.h"

typedef struct Profile {
    Capabilities capabilities;
    Vec4Device device;
} Profile;

enum {
    TGSI_FEATURES = FEATURE_DIVIDE | FEATURE_SQRT | FEATURE_SIN_COS | FEATURE_MIX | FEATURE_STEP | FEATURE_SIGN |
                    FEATURE_TRUNC | FEATURE_CEIL | FEATURE_ROUND_EVEN | FEATURE_SATURATE | FEATURE_PROJECTION |
                    FEATURE_INTEGERS,
    ARB_FEATURES = FEATURE_STEP | FEATURE_CROSS,
    ARB_LACKS =
        SWZ_LOWER_IFS | SWZ_LOWER_LOOPS | SWZ_LOWER_INDIRECT_INPUT | SWZ_LOWER_INDIRECT_OUTPUT | SWZ_LOWER_INDIRECT_TEMP
};

static const Profile tgsi = {{0, TGSI_FEATURES}, {.integers = true, .conditional_move = true}};
static const Profile arb_vertex = {{ARB_LACKS, ARB_FEATURES}, {.arb = true}};
static const Profile arb_fragment = {{ARB_LACKS | SWZ_LOWER_INDIRECT_UNIFORM, ARB_FEATURES | FEATURE_SIN_COS |
                                                                                  FEATURE_MIX | FEATURE_SATURATE |
                                                                                  FEATURE_PROJECTION},
                                     {.arb = true, .conditional_move = true}};

static const Profile *profile_of(const Module *module) {
    Job *job = module->job;
    bool is_arb = job->options->target == SWZ_TARGET_ARB;
    swz_stage stage = module->stage;
    if (stage == SWZ_STAGE_VERTEX || stage == SWZ_STAGE_FRAGMENT || (stage == SWZ_STAGE_GEOMETRY && !is_arb))
        return !is_arb ? &tgsi : stage == SWZ_STAGE_VERTEX ? &arb_vertex : &arb_fragment;
    if (is_arb)
        fail(job, at(module->main->position), "ARB programs have no %s stage", stage_description(stage));
    fail_not_implemented(job, at(module->main->position),
                         arena_printf(job->arena, "the %s stage in TGSI", stage_description(stage)));
}

static const Capabilities *capabilities_of(const Module *module) {
    return &profile_of(module)->capabilities;
}

static void write_stage(Job *job, Program *program, swz_stage stage, const Vec4Program *code, Outputs *outputs) {
    Text text = {.arena = job->results};
    if (job->options->dump == SWZ_DUMP_VEC4) {
        print_vec4_listing(&text, code);
        add_text_output(job, outputs, stage, "vec4", &text);
    } else if (job->options->target == SWZ_TARGET_ARB) {
        print_arb(&text, code);
        add_text_output(job, outputs, stage, "arb", &text);
    } else {
        print_tgsi(&text, code);
        add_text_output(job, outputs, stage, "tgsi", &text);
    }
    Vec4Statistics size = vec4_statistics(code);
    add_stats(job, outputs, (swz_stats){stage, size.instructions, .temporaries = size.temporaries});
    if (program->reflection)
        publish_parameters(vec4_parameters(code), program->reflection);
}

void compile_to_vec4(Job *job, Program *program, Outputs *outputs) {
    lower_program(program, capabilities_of);
    VaryingPacking packing = {.packs = program->stages[SWZ_STAGE_VERTEX] && program->stages[SWZ_STAGE_FRAGMENT] &&
                                       !program->separable};
    bool dumped = false;
    FOR_EACH_STAGE (module, program) {
        dumped = dump_instead(job, outputs, module);
        reserve_texture_coordinates(&packing, module);
    }
    if (dumped)
        return;

    /* A stage's inputs are placed before the outputs that feed them. */
    Vec4Program *code[SWZ_STAGE_COUNT];
    for (unsigned stage = SWZ_STAGE_COUNT; stage--;) {
        Module *module = program->stages[stage];
        code[stage] =
            module ? compile_vec4(module, &profile_of(module)->device, has_exact_outputs(module), &packing) : NULL;
    }
    FOR_EACH_STAGE (module, program)
        write_stage(job, program, module->stage, code[module->stage], outputs);
}
