/* The steps to SPIR-V, for Vulkan and for ARB_gl_spirv. */
#include "api/optimize.h"
#include "api/pipeline.h"
#include "back/spirv/spirv.h"
#include "lower/lower.h"

static SpirvTarget target_of(const swz_options *options) {
    static const uint8_t newest_promised[] = {100, 130, 150, 160, 160};
    if (options->target == SWZ_TARGET_OPENGL)
        return (SpirvTarget){options->spirv_version ? options->spirv_version : 100, 0};
    unsigned vulkan_version = options->target_version ? options->target_version : 100;
    return (SpirvTarget){options->spirv_version ? options->spirv_version : newest_promised[vulkan_version / 10 % 10],
                         vulkan_version};
}

void compile_to_spirv(Job *job, Program *program, Outputs *outputs) {
    const swz_options *options = job->options;
    SpirvTarget target = target_of(options);

    if (options->target == SWZ_TARGET_OPENGL)
        split_shared_uniforms(program);

    FOR_EACH_STAGE (module, program)
        if (options->optimization == SWZ_OPTIMIZE_NONE && spirv_needs_inlining(module))
            inline_calls(module, INLINE_OPAQUE);
    if (options->lower) {
        FOR_EACH_STAGE (module, program)
            lower_as_asked(module);
    } else if (options->optimization != SWZ_OPTIMIZE_NONE) {
        optimize_program(program, &(OptSettings){.for_size = options->optimization == SWZ_OPTIMIZE_SIZE});
    }
    after_program_step(program, "optimising");

    FOR_EACH_STAGE (module, program) {
        if (dump_instead(job, outputs, module))
            continue;
        SpirvBinary binary = spirv_write(module, target);
        uint32_t bytes = binary.word_count * (uint32_t)sizeof *binary.words;
        add_output(job, outputs, module->stage, "spv", binary.words, bytes);
        add_stats(job, outputs,
                  (swz_stats){.stage = module->stage, .instructions = binary.instruction_count, .bytes = bytes});
    }
}
