/* Compiles through shaderc's C ABI, from whichever library is named.
 * Arguments: LIBRARY LEVEL. A job: --target-env=vulkan1.N, then any -DNAME=VALUE, and one file. */
#include "timer.h"

#include <dlfcn.h>
#include <shaderc/shaderc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTIONS(X)                                                                                                   \
    X(compiler_initialize);                                                                                            \
    X(compile_options_initialize);                                                                                     \
    X(compile_options_release);                                                                                        \
    X(compile_options_set_target_env);                                                                                 \
    X(compile_options_set_optimization_level);                                                                         \
    X(compile_options_add_macro_definition);                                                                           \
    X(compile_options_set_include_callbacks);                                                                          \
    X(compile_into_spv);                                                                                               \
    X(result_get_compilation_status);                                                                                  \
    X(result_get_length);                                                                                              \
    X(result_release)

struct Engine {
    shaderc_compiler_t compiler;
    shaderc_optimization_level level;
#define DECLARE(name) __typeof__(shaderc_##name) *name
    FUNCTIONS(DECLARE);
};

static const struct {
    const char *ending;
    shaderc_shader_kind kind;
} kinds[] = {
    {".vert", shaderc_vertex_shader},          {".tesc", shaderc_tess_control_shader},
    {".tese", shaderc_tess_evaluation_shader}, {".geom", shaderc_geometry_shader},
    {".frag", shaderc_fragment_shader},        {".comp", shaderc_compute_shader},
};

const bool engine_wants_files = true;

Engine *engine_open(char **arguments) {
    void *library = dlopen(arguments[0], RTLD_NOW);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        exit(2);
    }
    Engine *engine = malloc(sizeof *engine);
#define LOAD(name) engine->name = (__typeof__(engine->name))dlsym(library, "shaderc_" #name)
    FUNCTIONS(LOAD);
    engine->compiler = engine->compiler_initialize();
    engine->level = strcmp(arguments[1], "-O0") == 0   ? shaderc_optimization_level_zero
                    : strcmp(arguments[1], "-Os") == 0 ? shaderc_optimization_level_size
                                                       : shaderc_optimization_level_performance;
    return engine;
}

static shaderc_shader_kind kind_of(const char *name) {
    for (size_t index = 0; index < sizeof kinds / sizeof *kinds; index++) {
        if (strcmp(strrchr(name, '.'), kinds[index].ending) == 0)
            return kinds[index].kind;
    }
    return shaderc_glsl_infer_from_source;
}

static shaderc_include_result *open_include(void *user, const char *requested, int type, const char *includer,
                                            size_t depth) {
    (void)user, (void)type, (void)depth;
    size_t size = strlen(includer) + strlen(requested) + 1;
    shaderc_include_result *result = malloc(sizeof *result + size);
    char *path = (char *)(result + 1);
    snprintf(path, size, "%.*s%s", (int)(strrchr(includer, '/') + 1 - includer), includer, requested);
    File file = read_file(path);
    *result = (shaderc_include_result){path, file.text ? strlen(path) : 0, file.text ? file.text : "", file.length,
                                       file.text};
    return result;
}

static void close_include(void *user, shaderc_include_result *result) {
    (void)user;
    free(result->user_data);
    free(result);
}

Outcome engine_run(Engine *engine, const Job *job) {
    shaderc_compile_options_t options = engine->compile_options_initialize();
    uint32_t minor_version = (uint32_t)strtol(strchr(job->words[0], '.') + 1, NULL, 10);
    engine->compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_0 | minor_version << 12);
    engine->compile_options_set_optimization_level(options, engine->level);
    engine->compile_options_set_include_callbacks(options, open_include, close_include, NULL);
    for (char *const *word = job->words + 1; strncmp(*word, "-D", 2) == 0; word++) {
        const char *name = *word + 2;
        const char *value = strchr(name, '=') + 1;
        engine->compile_options_add_macro_definition(options, name, (size_t)(value - 1 - name), value, strlen(value));
    }

    const File *file = &job->files[0];
    shaderc_compilation_result_t result = engine->compile_into_spv(engine->compiler, file->text, file->length,
                                                                   kind_of(file->name), file->name, "main", options);
    bool compiled = engine->result_get_compilation_status(result) == shaderc_compilation_status_success;
    Outcome outcome = {.bytes = compiled ? (long)engine->result_get_length(result) : -1};
    engine->result_release(result);
    engine->compile_options_release(options);
    return outcome;
}
