/* R600 and R700 shaders as the Wii U's GX2 library takes them. swizzle.h includes this file. */
#ifndef SWIZZLE_GX2_H
#define SWIZZLE_GX2_H

#include <stddef.h>
#include <stdint.h>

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

#endif
