/* shaderc_compiler and shaderc_compilation_result. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "shaderc/abi.h"

enum { POOLED_CONTEXTS = 32 };

/* Any number of threads may use one compiler, so each call takes a context out of the pool. */
typedef struct Compiler {
    _Atomic(swz_context *) pool[POOLED_CONTEXTS];
} Compiler;

/* shaderc_compilation_status */
typedef enum Status {
    SUCCESS,
    INVALID_STAGE,
    COMPILATION_ERROR,
    INTERNAL_ERROR,
    INVALID_ASSEMBLY = 5,
    CONFIGURATION_ERROR = 8
} Status;

typedef struct Result {
    Status status;
    Tally tally;
    char *messages;
    ToolOutput bytes;
} Result;

typedef enum Product { BINARY, ASSEMBLY, PREPROCESSED } Product;

static const char refusal_messages[REFUSAL_COUNT][64] = {
    [REFUSE_HLSL] = "HLSL is not supported",
    [REFUSE_HLSL_MAPPING] = "HLSL is not supported, nor is hlsl_io_mapping",
    [REFUSE_HLSL_OFFSETS] = "HLSL is not supported, nor is hlsl_offsets",
    [REFUSE_COMBINED_SAMPLERS] = "not implemented: auto_combined_image_sampler",
    [REFUSE_ENVIRONMENT] = "the target environment is neither Vulkan nor OpenGL",
    [REFUSE_LIMIT] = "not implemented: a limit that set_limit was given",
    [REFUSE_NO_MEMORY] = "out of memory",
};

/* shaderc numbers three families of stages, each first as stated and then as a default for the pragma. */
Kind find_kind(int kind) {
    static const swz_stage first[] = {SWZ_STAGE_VERTEX,   SWZ_STAGE_FRAGMENT,     SWZ_STAGE_COMPUTE,
                                      SWZ_STAGE_GEOMETRY, SWZ_STAGE_TESS_CONTROL, SWZ_STAGE_TESS_EVALUATION};
    static const swz_stage ray[] = {SWZ_STAGE_RAY_GENERATION, SWZ_STAGE_ANY_HIT,      SWZ_STAGE_CLOSEST_HIT,
                                    SWZ_STAGE_MISS,           SWZ_STAGE_INTERSECTION, SWZ_STAGE_CALLABLE};
    enum {
        INFERRED = 6,
        FIRST_DEFAULTS,
        SPIRV_ASSEMBLY = 13,
        RAY,
        RAY_DEFAULTS = 20,
        MESH = 26,
        MESH_DEFAULTS = 28,
        END = 30
    };
    if (kind < 0 || kind == INFERRED || kind == SPIRV_ASSEMBLY || kind >= END)
        return (Kind){SWZ_STAGE_FROM_PRAGMA, true};
    if (kind < RAY)
        return (Kind){first[kind % FIRST_DEFAULTS], kind >= FIRST_DEFAULTS};
    if (kind < MESH)
        return (Kind){ray[(kind - RAY) % (RAY_DEFAULTS - RAY)], kind >= RAY_DEFAULTS};
    return (Kind){kind % 2 ? SWZ_STAGE_MESH : SWZ_STAGE_TASK, kind >= MESH_DEFAULTS};
}

EXPORT Compiler *shaderc_compiler_initialize(void) {
    return calloc(1, sizeof(Compiler));
}

EXPORT void shaderc_compiler_release(Compiler *compiler) {
    for (size_t i = 0; compiler && i < POOLED_CONTEXTS; i++)
        swz_context_free(compiler->pool[i]);
    free(compiler);
}

static swz_context *take_context(Compiler *compiler) {
    swz_context *context = NULL;
    for (size_t i = 0; compiler && !context && i < POOLED_CONTEXTS; i++)
        context = atomic_exchange(&compiler->pool[i], NULL);
    return context ? context : swz_context_new(NULL);
}

static void return_context(Compiler *compiler, swz_context *context) {
    for (size_t i = 0; compiler && context && i < POOLED_CONTEXTS; i++)
        context = atomic_exchange(&compiler->pool[i], context);
    swz_context_free(context);
}

/* ---- Includes ---- */

typedef struct Includer {
    const Options *options;
    IncludeResult *held; /* until the library has copied it */
    char *name;
} Includer;

static void release_held(Includer *includer) {
    if (includer->held && includer->options->release)
        includer->options->release(includer->options->include_user, includer->held);
    free(includer->name);
    *includer = (Includer){includer->options};
}

static bool include(void *user, const char *requested, bool angled, const char *from, unsigned depth,
                    swz_include *found) {
    Includer *includer = user;
    release_held(includer);
    IncludeResult *result = includer->options->resolve(includer->options->include_user, requested, angled, from, depth);
    if (!(includer->held = result))
        return false;
    includer->name = result->name_length ? strndup(result->name, result->name_length) : NULL;
    *found = (swz_include){includer->name, result->content, result->content_length};
    return includer->name;
}

/* ---- Compiling ---- */

static void fail(Result *result, Status status, const char *name, const char *message) {
    free(result->messages);
    if (asprintf(&result->messages, "%s: error: %s%s", name, message, strchr(message, '\n') ? "" : "\n") < 0)
        result->messages = NULL;
    result->status = status;
    result->tally.errors++;
}

static void take_messages(Result *result, const swz_result *compiled, const swz_source *source) {
    size_t size;
    FILE *stream = compiled->diagnostic_count ? open_memstream(&result->messages, &size) : NULL;
    if (stream) {
        print_glslc_messages(stream, compiled, source->name, &result->tally);
        fclose(stream);
    }
    static const Status statuses[] = {[SWZ_OK] = SUCCESS,
                                      [SWZ_SHADER_ERROR] = COMPILATION_ERROR,
                                      [SWZ_USAGE_ERROR] = CONFIGURATION_ERROR,
                                      [SWZ_OUT_OF_MEMORY] = INTERNAL_ERROR};
    bool lacks_stage = compiled->status == SWZ_USAGE_ERROR && source->stage == SWZ_STAGE_FROM_PRAGMA;
    result->status = lacks_stage ? INVALID_STAGE : statuses[compiled->status];
}

static void take_from_tool(Result *result, SpirvTool tool, const swz_options *options, const void *input, size_t size,
                           const char *name) {
    ToolOutput output;
    if (run_spirv_tool(tool, options, input, size, &output)) {
        result->bytes = output;
        return;
    }
    fail(result, tool == SPIRV_ASSEMBLER ? INVALID_ASSEMBLY : INTERNAL_ERROR, name,
         output.data ? output.data : "out of memory");
    free(output.data);
}

/* Copied, so that a result which a program keeps holds no more memory than its code. */
static void take_bytes(Result *result, const swz_output *output, const char *name) {
    char *copy = malloc(output->size + 1);
    if (!copy) {
        fail(result, INTERNAL_ERROR, name, "out of memory");
        return;
    }
    memcpy(copy, output->data, output->size);
    copy[output->size] = '\0';
    result->bytes = (ToolOutput){copy, output->size};
}

static swz_options library_options(Includer *includer) {
    const Options *given = includer->options;
    if (!given)
        return COMPAT_OPTIONS;
    swz_options options = given->library;
    options.limits = given->limits;
    options.binding_shifts = given->shifts;
    options.include = given->resolve ? include : NULL;
    options.include_user = includer;
    options.strip_names = options.optimization != SWZ_OPTIMIZE_NONE && !options.debug_info;
    return options;
}

static Result *compile(Compiler *compiler, swz_source source, int kind, const Options *given, Product product) {
    Result *result = calloc(1, sizeof *result);
    if (!result)
        return NULL;
    if (!source.name) {
        fail(result, COMPILATION_ERROR, "shaderc", "the name of the input file is NULL");
        return result;
    }
    if (given && given->refusals) {
        fail(result, CONFIGURATION_ERROR, source.name, refusal_messages[__builtin_ctz(given->refusals)]);
        return result;
    }
    Includer includer = {given};
    swz_options options = library_options(&includer);
    options.stage_from_pragma = find_kind(kind).yields_to_pragma;
    source.stage = find_kind(kind).stage;

    swz_context *context = take_context(compiler);
    const swz_result *compiled = (product == PREPROCESSED ? swz_preprocess : swz_compile)(context, &source, &options);
    return_context(compiler, context);
    release_held(&includer);
    take_messages(result, compiled, &source);
    const swz_output *output = compiled->outputs;
    if (output) {
        if (product != PREPROCESSED && given && !fits_id_bound(output, given->id_bound))
            fail(result, COMPILATION_ERROR, source.name, "the module needs more ids than max_id_bound allows");
        else if (product == ASSEMBLY)
            take_from_tool(result, SPIRV_DISASSEMBLER, &options, output->data, output->size, source.name);
        else
            take_bytes(result, output, source.name);
    }
    swz_result_free(compiled);
    return result;
}

/* For GLSL, shaderc too names the entry point "main" whatever it is given. */
#define COMPILES_INTO(name, product)                                                                                   \
    EXPORT Result *shaderc_compile_into_##name(Compiler *compiler, const char *text, size_t size, int kind,            \
                                               const char *file, const char *entry_point, const Options *options) {    \
        (void)entry_point;                                                                                             \
        return compile(compiler, (swz_source){file, text, size}, kind, options, product);                              \
    }

COMPILES_INTO(spv, BINARY)
COMPILES_INTO(spv_assembly, ASSEMBLY)
COMPILES_INTO(preprocessed_text, PREPROCESSED)

EXPORT Result *shaderc_assemble_into_spv(Compiler *compiler, const char *text, size_t size, const Options *options) {
    (void)compiler;
    Result *result = calloc(1, sizeof *result);
    if (result)
        take_from_tool(result, SPIRV_ASSEMBLER, options ? &options->library : &COMPAT_OPTIONS, text, size, "assembly");
    return result;
}

/* ---- Results ---- */

EXPORT void shaderc_result_release(Result *result) {
    if (result) {
        free(result->messages);
        free(result->bytes.data);
    }
    free(result);
}

EXPORT size_t shaderc_result_get_length(const Result *result) {
    return result->bytes.size;
}

EXPORT const char *shaderc_result_get_bytes(const Result *result) {
    return result->bytes.data;
}

EXPORT size_t shaderc_result_get_num_warnings(const Result *result) {
    return result->tally.warnings;
}

EXPORT size_t shaderc_result_get_num_errors(const Result *result) {
    return result->tally.errors;
}

EXPORT int shaderc_result_get_compilation_status(const Result *result) {
    return (int)result->status;
}

EXPORT const char *shaderc_result_get_error_message(const Result *result) {
    return result->messages ? result->messages : "";
}

EXPORT void shaderc_get_spv_version(unsigned *version, unsigned *revision) {
    *version = 0x10600;
    *revision = 1;
}
