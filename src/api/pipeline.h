/* The way from a linked program to its code, and what each family of targets supplies in its target_*.c. */
#ifndef API_PIPELINE_H
#define API_PIPELINE_H

#include "link/link.h"

/* What a call has made so far. It, and all that it points to, is in the job's results arena. */
typedef struct Outputs {
    Array(swz_output) files;
    Array(swz_stats) stats;
    const swz_reflection *reflection;
    const swz_gx2_shaders *gx2;
} Outputs;

/* Prepares the program for the job's target, reflects it if `reflect`, and makes its code, as far as the goal says. */
void run_pipeline(Job *job, Program *program, bool reflect, Outputs *outputs);

/* Fails the job if the options name no target, or ask what their target lacks. */
void check_target(Job *job);

/* The preparation for a GLSL target, which does nothing where that is the source's own language. */
void prepare_glsl_interface(Program *program);

/* Each lowers, optimises and writes every stage of a program that is already prepared and, if wanted, reflected. */
void compile_to_spirv(Job *job, Program *program, Outputs *outputs);
void compile_to_glsl(Job *job, Program *program, Outputs *outputs);
void compile_to_vec4(Job *job, Program *program, Outputs *outputs);
void compile_to_r600(Job *job, Program *program, Outputs *outputs);

/* `data` is in the results arena. The stage is SWZ_STAGE_COUNT for the whole program's file. */
void add_output(Job *job, Outputs *outputs, swz_stage stage, const char *extension, const void *data, size_t size);
void add_text_output(Job *job, Outputs *outputs, swz_stage stage, const char *extension, Text *text);

static inline void add_stats(Job *job, Outputs *outputs, swz_stats stats) {
    array_push(job->results, &outputs->stats, stats);
}

/* For just before a stage is written. If the options ask for the IR or its graph in place of code, adds that and gives
 * true. */
bool dump_instead(Job *job, Outputs *outputs, Module *module);

/* For after each step. Validates in debug builds, and in any build when the IR is to be dumped. */
static inline void after_step(const Module *module, const char *step) {
    if (UNLIKELY(module->job->options->dump == SWZ_DUMP_IR))
        validate_module(module, step);
    else
        debug_validate(module, step);
}

static inline void after_program_step(const Program *program, const char *step) {
    FOR_EACH_STAGE (module, program)
        after_step(module, step);
}

#endif
