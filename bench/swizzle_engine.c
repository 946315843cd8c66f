/* Compiles and links OpenGL programs through Swizzle's C API.
 * Arguments: TARGET LEVEL. A job: the program's files, and --separable for a lone stage. */
#include "timer.h"

#include <stdlib.h>
#include <string.h>
#include <swizzle.h>

struct Engine {
    swz_context *context;
    swz_options options;
};

const bool engine_wants_files = true;

Engine *engine_open(char **arguments) {
    Engine *engine = malloc(sizeof *engine);
    *engine = (Engine){swz_context_new(NULL), {.dialect = SWZ_DIALECT_OPENGL}};
    swz_set_target(&engine->options, arguments[0]);
    engine->options.optimization = strcmp(arguments[1], "-O0") == 0 ? SWZ_OPTIMIZE_NONE : SWZ_OPTIMIZE_SPEED;
    return engine;
}

Outcome engine_run(Engine *engine, const Job *job) {
    swz_source sources[MAX_WORDS];
    for (size_t index = 0; index < job->file_count; index++) {
        const File *file = &job->files[index];
        sources[index] = (swz_source){file->name, file->text, file->length, swz_stage_from_name(file->name)};
    }
    engine->options.separable = job_has(job, "--separable");
    const swz_result *result = swz_link(engine->context, sources, job->file_count, &engine->options);
    Outcome outcome = {.bytes = result->status == SWZ_OK ? 0 : -1};
    for (size_t index = 0; index < result->output_count; index++)
        outcome.bytes += (long)result->outputs[index].size;
    swz_result_free(result);
    return outcome;
}
