/* What a host needs to know of a linked program. Names and values follow OpenGL's program interface queries (OpenGL
 * 4.6, 7.3.1) and describe the emitted code. A number is -1, and a string NULL, where the property does not apply.
 * `stages` has the bit 1 << swz_stage for each stage that uses the thing. */
#ifndef SWIZZLE_REFLECTION_H
#define SWIZZLE_REFLECTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

    /* What back ends add goes here, with its rows in src/link/json.c. */
    SWZ_LIST(swz_parameter) parameters;
    SWZ_LIST(swz_glsl_name) glsl_names;
    const struct swz_gx2_shaders *machine; /* the registers and tables of R600, R700 and GX2 code */
} swz_reflection;

#endif
