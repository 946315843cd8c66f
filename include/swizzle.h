/* Swizzle: a GLSL compiler and linker. This header compiles as C99 and as C++.
 *
 * Make a context for each thread, and call swz_compile() for one shader or swz_link() for a program. Each returns a
 * result that holds the code and the diagnostics. The library has no global state, never prints and never exits. */
#ifndef SWIZZLE_H
#define SWIZZLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
 * before the callback is called again. */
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
    swz_dump dump;    /* give this listing in place of code */

    unsigned default_version; /* of a source with no #version; 0 means 110 */
    swz_profile default_profile;
    bool force_version; /* use that version whatever the source says */
    bool no_warnings, warnings_as_errors;

    const swz_macro *macros;
    size_t macro_count;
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

#ifdef __cplusplus
}
#endif

#endif
