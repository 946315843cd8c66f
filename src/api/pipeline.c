#include "api/pipeline.h"

#include "ir/cfg.h"
#include "opt/opt.h"

typedef struct Target {
    void (*prepare)(Program *program); /* gives out locations and bindings, and ports */
    void (*compile)(Job *job, Program *program, Outputs *outputs);
} Target;

/* The port takes samplers out of structs and counters out of uniforms, so none may be passed to a function. */
static void inline_and_prepare_for_vulkan(Program *program) {
    if (!program->dialect.vulkan || program->job->options->relaxed_vulkan_rules) {
        lower_subroutines(program);
        FOR_EACH_STAGE (module, program)
            inline_calls(module, INLINE_OPAQUE);
    }
    prepare_for_vulkan(program);
}

static const Target targets[] = {
    [SWZ_TARGET_VULKAN] = {inline_and_prepare_for_vulkan, compile_to_spirv},
    [SWZ_TARGET_OPENGL] = {prepare_for_opengl, compile_to_spirv},
    [SWZ_TARGET_GLSL] = {prepare_glsl_interface, compile_to_glsl},
    [SWZ_TARGET_ESSL] = {prepare_glsl_interface, compile_to_glsl},
    [SWZ_TARGET_TGSI] = {prepare_for_machine, compile_to_vec4},
    [SWZ_TARGET_ARB] = {prepare_for_machine, compile_to_vec4},
    [SWZ_TARGET_R600] = {prepare_for_machine, compile_to_r600},
    [SWZ_TARGET_R700] = {prepare_for_machine, compile_to_r600},
    [SWZ_TARGET_GX2] = {prepare_for_machine, compile_to_r600},
};

/* These bring operations that only the writer of Vulkan's SPIR-V knows. */
static COLD void refuse_vulkan_extensions(const Program *program) {
    static const char names[][36] = {"GL_EXT_structured_descriptor_heap", "GL_EXT_descriptor_heap", "GL_EXT_abort",
                                     "GL_QCOM_image_processing3"};
    FOR_EACH_STAGE (module, program)
        FOR_RANGE (i, COUNT_OF(names))
            if (module_has_extension(module, names[i]))
                fail(program->job, at(0), "only a Vulkan target can express %s", names[i]);
}

void run_pipeline(Job *job, Program *program, bool reflect, Outputs *outputs) {
    const swz_options *options = job->options;
    const Target *target = &targets[options->target];
    after_program_step(program, "linking");
    if (options->goal == SWZ_GOAL_VERDICT)
        return;

    if (program->dialect.vulkan && options->target != SWZ_TARGET_VULKAN)
        refuse_vulkan_extensions(program);
    target->prepare(program);
    after_program_step(program, "preparing for the target");
    if (reflect || options->goal == SWZ_GOAL_REFLECTION)
        outputs->reflection = reflect_program(program);
    if (options->goal != SWZ_GOAL_REFLECTION)
        target->compile(job, program, outputs);
}

void add_output(Job *job, Outputs *outputs, swz_stage stage, const char *extension, const void *data, size_t size) {
    array_push(job->results, &outputs->files, (swz_output){stage, extension, data, size});
}

void add_text_output(Job *job, Outputs *outputs, swz_stage stage, const char *extension, Text *text) {
    const char *string = text_finish(text);
    add_output(job, outputs, stage, extension,
               text->arena == job->results ? string : arena_string(job->results, string, text->count), text->count);
}

bool dump_instead(Job *job, Outputs *outputs, Module *module) {
    swz_dump dump = job->options->dump;
    if (dump != SWZ_DUMP_IR && dump != SWZ_DUMP_CFG)
        return false;
    Text text = {.arena = job->results};
    if (dump == SWZ_DUMP_IR)
        print_module(&text, module);
    else
        print_control_flow(&text, module);
    add_text_output(job, outputs, module->stage, dump == SWZ_DUMP_IR ? "ir" : "dot", &text);
    return true;
}
