/* Swizzle: a GLSL compiler and linker. This header compiles as C99 and as C++.
 *
 * Make a context for each thread, and call swz_compile() for one shader or swz_link() for a program. Each returns a
 * result that holds the code and the diagnostics. The library has no global state, never prints and never exits. */
#ifndef SWIZZLE_H
#define SWIZZLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "swizzle_gx2.h"
#include "swizzle_reflection.h"

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define SWZ_API __attribute__((visibility("default")))
#else
#define SWZ_API
#endif

#define SWZ_VERSION "0.1.0"

/* ---- Input ---- */

typedef enum swz_stage {
    SWZ_STAGE_VERTEX,
    SWZ_STAGE_TESS_CONTROL,
    SWZ_STAGE_TESS_EVALUATION,
    SWZ_STAGE_GEOMETRY,
    SWZ_STAGE_TASK,
    SWZ_STAGE_MESH,
    SWZ_STAGE_FRAGMENT,
    SWZ_STAGE_COMPUTE,
    SWZ_STAGE_RAY_GENERATION,
    SWZ_STAGE_INTERSECTION,
    SWZ_STAGE_ANY_HIT,
    SWZ_STAGE_CLOSEST_HIT,
    SWZ_STAGE_MISS,
    SWZ_STAGE_CALLABLE,
    SWZ_STAGE_COUNT,
    SWZ_STAGE_FROM_PRAGMA /* the source names it: #pragma shader_stage(vertex) */
} swz_stage;

typedef struct swz_source {
    const char *name; /* shown in diagnostics, and handed to the include callback */
    const char *text; /* need not end in a NUL */
    size_t length;
    swz_stage stage;
} swz_source;

typedef enum swz_target {
    SWZ_TARGET_VULKAN, /* SPIR-V; target_version is 100 (the default) to 140 for Vulkan 1.0 to 1.4 */
    SWZ_TARGET_OPENGL, /* SPIR-V for ARB_gl_spirv */
    SWZ_TARGET_GLSL,   /* target_version is 120 to 460, or 0 for the input's version */
    SWZ_TARGET_ESSL,   /* target_version is 100 to 320 */
    SWZ_TARGET_TGSI,
    SWZ_TARGET_ARB,
    SWZ_TARGET_R600,
    SWZ_TARGET_R700,
    SWZ_TARGET_GX2
} swz_target;

/* Whose rules the source follows. The default is Vulkan's for a Vulkan target, and otherwise OpenGL's. */
typedef enum swz_dialect { SWZ_DIALECT_DEFAULT, SWZ_DIALECT_VULKAN, SWZ_DIALECT_OPENGL } swz_dialect;

typedef enum swz_optimization { SWZ_OPTIMIZE_SPEED, SWZ_OPTIMIZE_SIZE, SWZ_OPTIMIZE_NONE } swz_optimization;

typedef enum swz_profile { SWZ_PROFILE_NONE, SWZ_PROFILE_CORE, SWZ_PROFILE_COMPATIBILITY, SWZ_PROFILE_ES } swz_profile;

/* What a device lacks, to be removed from the code. */
typedef enum swz_lowering {
    SWZ_LOWER_IFS = 1 << 0,
    SWZ_LOWER_LOOPS = 1 << 1,
    SWZ_LOWER_SWITCH = 1 << 2,
    SWZ_LOWER_CONTINUE = 1 << 3,
    SWZ_LOWER_MAIN_RETURN = 1 << 4,
    SWZ_LOWER_FUNCTIONS = 1 << 5,
    SWZ_LOWER_POW = 1 << 6,
    SWZ_LOWER_INDIRECT_INPUT = 1 << 7,
    SWZ_LOWER_INDIRECT_OUTPUT = 1 << 8,
    SWZ_LOWER_INDIRECT_TEMP = 1 << 9,
    SWZ_LOWER_INDIRECT_UNIFORM = 1 << 10
} swz_lowering;

typedef enum swz_dump { SWZ_DUMP_NONE, SWZ_DUMP_IR, SWZ_DUMP_CFG, SWZ_DUMP_VEC4 } swz_dump;

/* How far a call goes. */
typedef enum swz_goal {
    SWZ_GOAL_CODE,
    SWZ_GOAL_REFLECTION, /* the reflection that the code would have; runs no back end */
    SWZ_GOAL_VERDICT     /* only whether it links */
} swz_goal;

/* The classes of resource whose bindings can be shifted. */
typedef enum swz_resource {
    SWZ_RESOURCE_IMAGE,
    SWZ_RESOURCE_SAMPLER, /* sampler and samplerShadow */
    SWZ_RESOURCE_TEXTURE, /* textures, with or without a sampler */
    SWZ_RESOURCE_UNIFORM_BLOCK,
    SWZ_RESOURCE_STORAGE_BLOCK
} swz_resource;

/* Adds `base` to the bindings of a class of resource, stated or automatic. The last one that applies counts. */
typedef struct swz_binding_shift {
    swz_resource resource;
    swz_stage stage; /* SWZ_STAGE_COUNT for all */
    int32_t set;     /* -1 for all */
    uint32_t base;
} swz_binding_shift;

/* A macro to define before the first line. A NULL value undefines it. */
typedef struct swz_macro {
    const char *name, *value;
} swz_macro;

/* A limit of the device or of the compiler, such as "MaxVertexAttribs" or "NestingDepth". */
typedef struct swz_limit {
    const char *name;
    int32_t value;
} swz_limit;

/* Fixes a specialization constant. The value is a GLSL literal, with a sign if need be. */
typedef struct swz_specialization {
    uint32_t id;
    const char *value;
} swz_specialization;

/* As glBindAttribLocation and glBindFragDataLocationIndexed. */
typedef struct swz_location {
    const char *name;
    int32_t location, index;
} swz_location;

typedef struct swz_include {
    const char *name; /* the file's resolved name, the same for every way of naming it */
    const char *text; /* on failure: NULL, or the reason */
    size_t length;
} swz_include;

/* Finds the file that `includer` names in an #include at `depth` (1 for the top file's). What it returns is copied
 * before the callback is called again. No callback may throw. */
typedef bool (*swz_include_callback)(void *user, const char *requested, bool angled, const char *includer,
                                     unsigned depth, swz_include *found);

/* All zeros are the defaults: Vulkan 1.0, optimised for speed. */
typedef struct swz_options {
    swz_target target;
    unsigned target_version;
    unsigned spirv_version; /* 100 to 160, or 0 for the newest that the target promises */
    swz_dialect dialect;
    swz_optimization optimization;
    bool debug_info;  /* keep source text, lines and names */
    bool strip_names; /* leave names out of SPIR-V */
    unsigned lower;   /* a set of swz_lowering */
    swz_goal goal;
    bool reflect;  /* swz_compile() gives reflection too, as swz_link() always does */
    swz_dump dump; /* give this listing in place of code */

    unsigned default_version; /* of a source with no #version; 0 means 110 */
    swz_profile default_profile;
    bool force_version; /* use that version whatever the source says */
    bool no_warnings, warnings_as_errors;

    const swz_macro *macros;
    size_t macro_count;
    const char *preamble; /* text to read after #version and the macros */
    swz_include_callback include;
    void *include_user;
    const swz_limit *limits;
    size_t limit_count;
    const char *const *disabled_extensions;
    size_t disabled_extension_count;
    const swz_specialization *specializations;
    size_t specialization_count;

    /* What an OpenGL host sets before linking. */
    const swz_location *attributes, *fragment_outputs;
    size_t attribute_count, fragment_output_count;
    const char *const *xfb_varyings;
    size_t xfb_varying_count;
    bool xfb_separate, separable;

    /* For porting an OpenGL program to Vulkan. */
    bool place_default_block; /* put loose uniforms at the set and binding below */
    uint32_t default_block_set, default_block_binding;
    bool no_depth_remap, flip_y;

    /* For standing in for glslang: keep to the given dialect whatever the version, and never port. */
    bool never_port;
    bool stage_from_pragma;    /* #pragma shader_stage outranks the stage of a source */
    bool relaxed_vulkan_rules; /* GL_EXT_vulkan_glsl_relaxed */
    bool auto_bindings, auto_locations;
    const swz_binding_shift *binding_shifts;
    size_t binding_shift_count;
    const char *entry_point;    /* the name that SPIR-V gives main; NULL for "main" */
    bool keep_unused_resources; /* optimising leaves every binding declared */
    bool nan_clamp;             /* min, max and clamp prefer the operand that is not NaN */
} swz_options;

/* ---- Memory ---- */

/* `allocate` returns memory aligned for any type, or NULL. Running out is an ordinary error. */
typedef struct swz_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory, size_t size);
    void *user;
} swz_allocator;

/* ---- Diagnostics ---- */

typedef enum swz_status {
    SWZ_OK,
    SWZ_SHADER_ERROR, /* the shader is at fault, or is past a limit */
    SWZ_USAGE_ERROR,  /* the options are at fault */
    SWZ_OUT_OF_MEMORY
} swz_status;

/* A note belongs to the error or warning before it. */
typedef enum swz_severity { SWZ_ERROR, SWZ_WARNING, SWZ_NOTE } swz_severity;

typedef struct swz_diagnostic {
    swz_severity severity;
    const char *message;
    const char *file;        /* NULL where it has no place */
    uint32_t line, column;   /* from 1; the column counts bytes */
    uint32_t length;         /* bytes to underline, within that line */
    const char *source_line; /* without its line ending */
} swz_diagnostic;

/* ---- Results ---- */

typedef struct swz_output {
    swz_stage stage;       /* SWZ_STAGE_COUNT for a file that holds the whole program */
    const char *extension; /* the usual ending of its file: "spv" */
    const void *data;      /* SPIR-V is 32-bit words in the host's order; text has a NUL after it */
    size_t size;           /* in bytes */
} swz_output;

/* The size of one stage's code. What does not apply to the target is zero. */
typedef struct swz_stats {
    swz_stage stage;
    uint32_t instructions, bytes;             /* SPIR-V; GLSL has only bytes */
    uint32_t temporaries;                     /* TGSI and ARB, with instructions */
    uint32_t dwords, gprs, alu_groups, stack; /* R600, R700 and GX2 */
} swz_stats;

/* A checked source that can be linked any number of times, by any number of threads at once. */
typedef struct swz_unit swz_unit;

/* All that it points to lasts until swz_result_free(), and needs neither the context nor the input. It never changes.
 * Unless `status` is SWZ_OK, it holds only diagnostics and included files. */
typedef struct swz_result {
    swz_status status;
    const swz_output *outputs; /* in the order of the stages */
    size_t output_count;
    const swz_stats *stats;
    size_t stats_count;
    const swz_diagnostic *diagnostics;
    size_t diagnostic_count;
    const char *const *included_files; /* each once, as the include callback named them */
    size_t included_file_count;
    const swz_reflection *reflection;
    const swz_gx2_shaders *gx2; /* for the targets R600, R700 and GX2 */
    const swz_unit *unit;       /* from swz_compile_unit() */
} swz_result;

/* ---- Calls ---- */

/* Keeps memory from one call to the next. It serves one thread at a time. */
typedef struct swz_context swz_context;

/* A NULL allocator means malloc and free. Gives NULL if there is no memory. */
SWZ_API swz_context *swz_context_new(const swz_allocator *allocator);
SWZ_API void swz_context_free(swz_context *context);

/* In each of these, NULL options are the defaults, and the result is never NULL. */

/* Compiles one stage alone. */
SWZ_API const swz_result *swz_compile(swz_context *context, const swz_source *source, const swz_options *options);

/* Holds a source to its language's rules, and makes no code. */
SWZ_API const swz_result *swz_check(swz_context *context, const swz_source *source, const swz_options *options);

/* Gives one output: the source with its directives carried out and its macros expanded. */
SWZ_API const swz_result *swz_preprocess(swz_context *context, const swz_source *source, const swz_options *options);

/* Compiles the sources and links them as one program. Several may share a stage. */
SWZ_API const swz_result *swz_link(swz_context *context, const swz_source *sources, size_t count,
                                   const swz_options *options);

/* The two halves of swz_link(), as glCompileShader and glLinkProgram. */
SWZ_API const swz_result *swz_compile_unit(swz_context *context, const swz_source *source, const swz_options *options);
SWZ_API const swz_result *swz_link_units(swz_context *context, const swz_unit *const *units, size_t count,
                                         const swz_options *options);

/* Reads a .gsh file into the result's `gx2`. A damaged file is a usage error. */
SWZ_API const swz_result *swz_gx2_load(swz_context *context, const void *file, size_t size);

/* Gives one output: a listing of a .gsh file for SWZ_TARGET_GX2, or of one stage's code for R600 or R700. */
SWZ_API const swz_result *swz_disassemble(swz_context *context, swz_target target, const void *code, size_t size);

/* Takes NULL too. Any thread may call it, if the allocator allows that. */
SWZ_API void swz_result_free(const swz_result *result);

/* ---- Text. Each string lasts until the next call with its context, and is NULL if there is no memory. ---- */

typedef enum swz_style {
    SWZ_STYLE_PLAIN, /* file:line:column: error: message, then the source line, underlined */
    SWZ_STYLE_COLOR, /* the same, with a terminal's escapes */
    SWZ_STYLE_JSON   /* a line for each error or warning: one object, which holds its notes */
} swz_style;

SWZ_API const char *swz_format_diagnostics(swz_context *context, const swz_diagnostic *diagnostics, size_t count,
                                           swz_style style);

/* As one JSON object. */
SWZ_API const char *swz_format_reflection(swz_context *context, const swz_reflection *reflection);

/* ---- Names ---- */

/* The usual file ending: "vert", "frag" and so on. NULL for what is not a stage. */
SWZ_API const char *swz_stage_name(swz_stage stage);

/* From an ending in either case, or a file's name: "frag", "SKY.FRAG", "sky.frag.glsl". SWZ_STAGE_COUNT if none. */
SWZ_API swz_stage swz_stage_from_name(const char *name);

/* Gives a limit with its default, or false when the index is past the last. */
SWZ_API bool swz_get_limit(size_t index, swz_limit *limit);

/* Each sets the options from a name of the command line, or gives false: "vulkan1.2", "essl300"; "330compatibility". */
SWZ_API bool swz_set_target(swz_options *options, const char *name);
SWZ_API bool swz_set_default_version(swz_options *options, const char *name);

#ifdef __cplusplus
}
#endif

#endif
