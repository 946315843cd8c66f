/* The targets r600, r700 and gx2. */
#include "api/machine.h"
#include "api/pipeline.h"
#include "back/r600/generate.h"

static const Capabilities *capabilities_of(const Module *module) {
    static const Capabilities of_both_stages = {
        .features = FEATURE_SQRT | FEATURE_SIN_COS | FEATURE_STEP | FEATURE_SIGN | FEATURE_TRUNC | FEATURE_CEIL |
                    FEATURE_ROUND_EVEN | FEATURE_SATURATE | FEATURE_INTEGERS,
    };
    (void)module;
    return &of_both_stages;
}

/* The fragment stage goes first: what it turns out to read decides what the vertex stage exports. */
static const swz_stage generation_order[] = {SWZ_STAGE_FRAGMENT, SWZ_STAGE_VERTEX};

static void generate_stages(Job *job, Program *program, swz_gx2_shaders *shaders, swz_stats *stats) {
    R600Chip chip = job->options->target == SWZ_TARGET_R600 ? R600_CHIP_R600 : R600_CHIP_R700;
    Resources resources[SWZ_STAGE_COUNT];
    Linkage linkage = {.is_exact = program->stages[SWZ_STAGE_FRAGMENT] && !program->separable};
    r600_lay_out_resources(program, resources);
    FOR_RANGE (i, COUNT_OF(generation_order)) {
        swz_stage stage = generation_order[i];
        if (!program->stages[stage])
            continue;
        Arena mark = *job->scratch;
        R600Shader shader;
        uint32_t groups;
        r600_generate(program->stages[stage], chip, &resources[stage], &linkage, &shader, &groups);
        gsh_set_shader(job, shaders, &shader);
        stats[stage] = (swz_stats){stage, .dwords = shader.word_count, .gprs = shader.gpr_count, .alu_groups = groups,
                                   .stack = shader.stack_size};
        arena_rewind(job->scratch, mark);
    }
}

/* Gives false if the options ask for the IR in place of code. */
static bool lower_stages(Job *job, Program *program, Outputs *outputs) {
    FOR_EACH_STAGE (module, program)
        r600_check_stage(module);
    lower_program(program, capabilities_of);
    bool dumped = false;
    FOR_EACH_STAGE (module, program)
        dumped |= dump_instead(job, outputs, module);
    return !dumped;
}

void compile_to_r600(Job *job, Program *program, Outputs *outputs) {
    if (!lower_stages(job, program, outputs))
        return;
    swz_gx2_shaders *shaders = NEW(job->results, swz_gx2_shaders);
    swz_stats stats[SWZ_STAGE_COUNT];
    generate_stages(job, program, shaders, stats);
    outputs->gx2 = shaders;
    if (program->reflection)
        program->reflection->machine = shaders;

    FOR_EACH_STAGE (module, program) {
        const swz_gx2_program *code =
            module->stage == SWZ_STAGE_VERTEX ? &shaders->vertex->program : &shaders->pixel->program;
        add_stats(job, outputs, stats[module->stage]);
        if (job->options->target != SWZ_TARGET_GX2)
            add_output(job, outputs, module->stage, "bin", code->code, code->size);
    }
    if (job->options->target == SWZ_TARGET_GX2) {
        Text file = {.arena = job->results};
        gsh_write(job, shaders, &file);
        add_output(job, outputs, SWZ_STAGE_COUNT, "gsh", file.items, file.count);
    }
}
