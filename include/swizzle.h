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
    SWZ_RESOURCE_TEXTURE, /* textures, with or without a sampler, and subpass inputs */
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
    bool stage_from_pragma;             /* #pragma shader_stage outranks the stage of a source */
    bool relaxed_vulkan_rules;          /* GL_EXT_vulkan_glsl_relaxed */
    bool auto_bindings, auto_locations; /* choose those that a stage compiled alone lacks, in glslang's order */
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
    const struct swz_reflection *reflection;
    const struct swz_gx2_shaders *gx2; /* for the targets R600, R700 and GX2 */
    const swz_unit *unit;              /* from swz_compile_unit() */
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
SWZ_API const char *swz_format_reflection(swz_context *context, const struct swz_reflection *reflection);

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

/* ---- Reflection ---- */

/* What a host needs to know of a linked program. Names and values follow OpenGL's program interface queries (OpenGL
 * 4.6, 7.3.1) and describe the emitted code. A number is -1, and a string NULL, where the property does not apply.
 * `stages` has the bit 1 << swz_stage for each stage that uses the thing. */

typedef enum swz_scalar { SWZ_BOOL, SWZ_INT, SWZ_UINT, SWZ_FLOAT, SWZ_DOUBLE, SWZ_INT64, SWZ_UINT64 } swz_scalar;

/* Components as they lie in memory with no padding: matrices by column, a bool as a 32-bit 0 or 1. */
typedef struct swz_values {
    const void *data;
    uint32_t count; /* 0 where there are none */
    swz_scalar scalar;
} swz_values;

/* A uniform or a buffer variable. */
typedef struct swz_uniform {
    const char *name;   /* "lights[0].colour", "weights[0]", "Block.member" */
    const char *type;   /* as GLSL spells it, without the array */
    int32_t array_size; /* 1 if it is no array; 0 if it is sized at run time */
    int32_t location;
    int32_t block; /* an index into uniform_blocks, storage_blocks or push_constants */
    int32_t offset, array_stride, matrix_stride;
    bool row_major;
    bool push_constant;   /* `block` indexes push_constants */
    int32_t set, binding; /* its own, or its block's */
    uint32_t stages;
    int32_t top_level_array_size, top_level_array_stride; /* of a buffer variable */
    int32_t atomic_buffer;                                /* an index into atomic_buffers */
    int32_t input_attachment;
    int32_t unit;           /* the texture or image unit that OpenGL gives it at first */
    const char *descriptor; /* of an opaque uniform, as in VkDescriptorType: "combined_image_sampler" */
    const char *format;     /* of an image: "rgba8" */
    const char *access;     /* of an image or a buffer variable: "read", "write", "read_write" or "none" */
    swz_values initializer;
} swz_uniform;

/* Each element of an array of blocks is one. In Vulkan they share a binding, and differ in `element`. */
typedef struct swz_block {
    const char *name; /* "Block", "Block[2]" */
    int32_t set, binding;
    int32_t size; /* an array sized at run time counts as one element */
    uint32_t stages;
    int32_t element, descriptor_count; /* the count is 0 for an array of blocks sized at run time */
    const char *descriptor;
    const char *access;
    int32_t opengl_binding; /* the binding point that OpenGL gives it at first */
} swz_block;

/* An input of the first stage, or an output of the last. */
typedef struct swz_attribute {
    const char *name, *type;
    int32_t array_size, location, component;
    int32_t index; /* of a fragment output, for dual-source blending */
    bool patch;
} swz_attribute;

/* gl_NextBuffer and gl_SkipComponents1 to 4 are listed too, with the type "none". */
typedef struct swz_xfb_varying {
    const char *name, *type;
    int32_t array_size;
    int32_t buffer; /* an index into xfb_buffers */
    int32_t offset;
} swz_xfb_varying;

typedef struct swz_xfb_buffer {
    int32_t binding, stride, stream;
} swz_xfb_buffer;

/* In Vulkan, it is a storage buffer. */
typedef struct swz_atomic_buffer {
    int32_t set, binding, size;
    uint32_t stages;
    int32_t opengl_binding; /* as the source has it */
} swz_atomic_buffer;

typedef struct swz_specialization_constant {
    const char *name, *type;
    int32_t id;
    uint32_t stages;
    swz_values value; /* the default */
} swz_specialization_constant;

typedef struct swz_subroutine {
    const char *name;
    uint32_t stages; /* only one */
    int32_t index;
} swz_subroutine;

typedef struct swz_subroutine_uniform {
    const char *name;
    uint32_t stages; /* only one */
    int32_t array_size, location;
    swz_values compatible; /* the indices of the subroutines that it may hold */
    const char *uniform;   /* where the target lacks subroutines: the uint uniform that holds the index */
} swz_subroutine_uniform;

/* The layouts of one stage, with GLSL's words for them. */
typedef struct swz_stage_layout {
    const char *stage; /* "vert", "frag" and so on */
    const char *input_primitive, *output_primitive, *spacing, *winding;
    int32_t patch_vertices, max_vertices, max_primitives, invocations;
    bool point_mode;
} swz_stage_layout;

/* For a target with registers: one vector, sampler or block that one stage's code reads. */
typedef struct swz_parameter {
    uint32_t stages; /* only one */
    /* The host loads a "uniform", built-in "state" or a "constant" into a parameter register, and binds a "sampler" or
     * a "block". An "immediate" is in the code. */
    const char *file;
    const char *name, *type; /* of one element: "lights[1].colour" */
    int32_t column;          /* of a matrix, or 0 */
    int32_t index;           /* of the register, the sampler or the block */
    int32_t channel, count;  /* the first, and how many; of a block, its size in channels */
    const char *binding;     /* the state that an ARB program names itself, so that the host need load nothing */
    swz_values initializer;  /* as the register holds it; of a sampler, its texture unit */
} swz_parameter;

/* For a GLSL target of another version: a resource of a Vulkan program, or a variable that had to change its name. */
typedef struct swz_glsl_name {
    const char *name, *glsl_name; /* of a block: the block's, not the instance's */
    /* "texture", "image", "uniform_block", "storage_block", "input" or "output"; or "uniform", as which a push constant
     * block, and a uniform block that the version lacks, are structs */
    const char *kind;
    uint32_t stages;
    int32_t set, binding;
    int32_t opengl_binding; /* the unit or binding point; the code states it where the version can */
    const char *sampler;    /* that a separate texture is combined with */
    int32_t sampler_set, sampler_binding, sampler_element;
} swz_glsl_name;

#define SWZ_LIST(T)                                                                                                    \
    struct {                                                                                                           \
        T *items;                                                                                                      \
        uint32_t count, capacity;                                                                                      \
    }

typedef struct swz_reflection {
    const char *dialect; /* "opengl" or "vulkan": whose rules the source followed */
    int32_t version;
    bool es;
    SWZ_LIST(swz_stage_layout) stages;

    SWZ_LIST(swz_uniform) uniforms, buffer_variables;
    SWZ_LIST(swz_block) uniform_blocks, storage_blocks, push_constants;
    SWZ_LIST(swz_atomic_buffer) atomic_buffers;
    SWZ_LIST(swz_attribute) inputs, outputs;
    SWZ_LIST(swz_xfb_varying) xfb_varyings;
    SWZ_LIST(swz_xfb_buffer) xfb_buffers;
    SWZ_LIST(swz_specialization_constant) specialization_constants;
    SWZ_LIST(swz_subroutine) subroutines;
    SWZ_LIST(swz_subroutine_uniform) subroutine_uniforms;

    int32_t local_size[3];    /* zeros where no stage has one */
    int32_t local_size_id[3]; /* the specialization constants that set it */
    const char *depth_layout; /* "any", "greater", "less" or "unchanged", where gl_FragDepth is written */
    bool uses_discard, early_fragment_tests;

    /* Of a program ported to Vulkan: the uniform block that holds its loose uniforms, and that block's first contents
     * as 32-bit words. */
    int32_t default_block;
    swz_values default_block_data;
    SWZ_LIST(const char *) device_features; /* those that the port itself needs, as Vulkan names them */

    /* Of some targets only. */
    SWZ_LIST(swz_parameter) parameters;
    SWZ_LIST(swz_glsl_name) glsl_names;
    const struct swz_gx2_shaders *machine; /* the registers and tables of R600, R700 and GX2 code */
} swz_reflection;

/* ---- R600 and R700 shaders, as the Wii U's GX2 library takes them ---- */

/* Each structure has the layout of the GX2 structure named above it, so on the console a pointer to one is a pointer
 * to the other. */

enum { SWZ_GX2_UNIFORM_REGISTERS, SWZ_GX2_UNIFORM_BLOCKS }; /* GX2ShaderMode */
enum { SWZ_GX2_PROGRAM_ALIGNMENT = 256 };

/* In uniform-block mode, loose uniforms and initial values lie in a stage's first block, which has this name. */
#define SWZ_GX2_DEFAULT_BLOCK "gl_DefaultUniformBlock"

/* GX2UniformBlock */
typedef struct swz_gx2_block {
    const char *name;
    uint32_t binding;
    uint32_t size; /* bytes */
} swz_gx2_block;

/* GX2UniformVar */
typedef struct swz_gx2_uniform {
    const char *name;
    uint32_t type;   /* GX2ShaderVarType */
    uint32_t count;  /* 1 unless an array */
    uint32_t offset; /* 32-bit words */
    int32_t block;   /* index into the blocks, or -1 for uniform registers */
} swz_gx2_uniform;

/* GX2UniformInitialValue */
typedef struct swz_gx2_initial_value {
    uint32_t value[4]; /* the bits of floats or integers, as the uniform's type says */
    uint32_t offset;   /* 32-bit words */
} swz_gx2_initial_value;

/* GX2LoopVar */
typedef struct swz_gx2_loop {
    uint32_t offset;
    uint32_t value;
} swz_gx2_loop;

/* GX2SamplerVar */
typedef struct swz_gx2_sampler {
    const char *name;
    uint32_t type; /* GX2SamplerVarType */
    uint32_t unit;
} swz_gx2_sampler;

/* GX2AttribVar */
typedef struct swz_gx2_attribute {
    const char *name;
    uint32_t type;  /* GX2ShaderVarType */
    uint32_t count; /* 0 unless an array */
    uint32_t location;
} swz_gx2_attribute;

/* What both stages have after their registers. */
typedef struct swz_gx2_program {
    uint32_t size;    /* bytes */
    const void *code; /* little-endian words on every host */
    uint32_t mode;
    uint32_t block_count;
    const swz_gx2_block *blocks;
    uint32_t uniform_count;
    const swz_gx2_uniform *uniforms;
    uint32_t initial_value_count;
    const swz_gx2_initial_value *initial_values;
    uint32_t loop_count;
    const swz_gx2_loop *loops;
    uint32_t sampler_count;
    const swz_gx2_sampler *samplers;
} swz_gx2_program;

/* GX2RBuffer, left zero. */
typedef struct swz_gx2_buffer {
    uint32_t flags, element_size, element_count;
    void *data;
} swz_gx2_buffer;

typedef struct swz_gx2_vertex_registers {
    uint32_t sq_pgm_resources_vs;
    uint32_t vgt_primitiveid_en;
    uint32_t spi_vs_out_config;
    uint32_t num_spi_vs_out_id;
    uint32_t spi_vs_out_id[10];
    uint32_t pa_cl_vs_out_cntl;
    uint32_t sq_vtx_semantic_clear;
    uint32_t num_sq_vtx_semantic;
    uint32_t sq_vtx_semantic[32];
    uint32_t vgt_strmout_buffer_en;
    uint32_t vgt_vertex_reuse_block_cntl;
    uint32_t vgt_hos_reuse_depth;
} swz_gx2_vertex_registers;

typedef struct swz_gx2_pixel_registers {
    uint32_t sq_pgm_resources_ps;
    uint32_t sq_pgm_exports_ps;
    uint32_t spi_ps_in_control_0;
    uint32_t spi_ps_in_control_1;
    uint32_t num_spi_ps_input_cntl;
    uint32_t spi_ps_input_cntls[32];
    uint32_t cb_shader_mask;
    uint32_t cb_shader_control;
    uint32_t db_shader_control;
    uint32_t spi_input_z;
} swz_gx2_pixel_registers;

/* GX2VertexShader */
typedef struct swz_gx2_vertex_shader {
    swz_gx2_vertex_registers registers;
    swz_gx2_program program;
    uint32_t attribute_count;
    const swz_gx2_attribute *attributes;
    uint32_t ring_item_size, has_stream_out, stream_out_strides[4];
    swz_gx2_buffer buffer;
} swz_gx2_vertex_shader;

/* GX2PixelShader */
typedef struct swz_gx2_pixel_shader {
    swz_gx2_pixel_registers registers;
    swz_gx2_program program;
    swz_gx2_buffer buffer;
} swz_gx2_pixel_shader;

/* The shaders of one program or one .gsh file. A program has at most one of each stage. */
typedef struct swz_gx2_shaders {
    uint32_t vertex_count, pixel_count;
    const swz_gx2_vertex_shader *vertex;
    const swz_gx2_pixel_shader *pixel;
} swz_gx2_shaders;

#ifdef __cplusplus
}
#endif

#endif
