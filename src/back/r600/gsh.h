/* From generated code to the GX2 shaders of swizzle.h, and between those and a .gsh file. */
#ifndef BACK_R600_GSH_H
#define BACK_R600_GSH_H

#include "back/r600/isa.h"
#include "base/job.h"

/* Input i of a pixel shader arrives in R(i), from the vertex shader's parameter that has the same semantic. */
typedef struct R600PixelInput {
    uint8_t semantic; /* R600_NO_SEMANTIC for gl_FragCoord, gl_FrontFacing and gl_PointCoord */
    bool flat, centroid, linear, point_coord;
} R600PixelInput;

enum { R600_NO_SEMANTIC = 0xFE }; /* matches no parameter, not even an unused one */

typedef struct R600VertexInterface {
    uint32_t attribute_count;
    const swz_gx2_attribute *attributes;
    uint32_t input_count;
    uint8_t input_locations[R600_MAX_PARAMETERS]; /* the attribute location that arrives in R(i + 1) */
    uint32_t parameter_count;                     /* 0 if only a dummy is exported */
    uint8_t parameter_semantics[R600_MAX_PARAMETERS];
    bool writes_point_size;
    uint32_t clip_distance_count;
} R600VertexInterface;

typedef struct R600PixelInterface {
    uint32_t input_count;
    R600PixelInput inputs[R600_MAX_PARAMETERS];
    bool reads_position; /* all four channels of position_gpr, with w not yet inverted */
    bool reads_face;     /* channel x of face_gpr: a float, above zero at the front */
    uint8_t position_gpr, face_gpr;
    uint8_t colour_targets; /* a bit for each that is exported; 0 if only a dummy is */
    bool writes_depth, kills;
} R600PixelInterface;

/* What the code generator knows of one stage. */
typedef struct R600Shader {
    swz_stage stage;
    const uint32_t *words;
    uint32_t word_count;
    uint32_t gpr_count, stack_size;
    swz_gx2_program tables; /* the mode, blocks, uniforms, initial values and samplers; the rest is ignored */
    R600VertexInterface vertex;
    R600PixelInterface pixel;
} R600Shader;

/* Works out the registers, and sets that stage of `shaders` to a copy of everything, made in the job's results.
 * Returns the copy's program, whose code is the words as little-endian bytes. */
const swz_gx2_program *gsh_set_shader(Job *job, swz_gx2_shaders *shaders, const R600Shader *shader);

/* GX2ShaderVarType. A scalar or vector has one column. */
typedef enum GshScalar { GSH_BOOL, GSH_INT, GSH_UINT, GSH_FLOAT } GshScalar;
uint32_t gsh_variable_type(GshScalar scalar, unsigned columns, unsigned rows);

/* GX2SamplerVarType. Other samplers take the type that has as many coordinates, not counting a layer. */
enum { GSH_SAMPLER_1D = 0, GSH_SAMPLER_2D = 1, GSH_SAMPLER_3D = 3, GSH_SAMPLER_CUBE = 4 };

/* Adds the bytes of a .gsh file to `file`, which must be empty. */
void gsh_write(Job *job, const swz_gx2_shaders *shaders, Text *file);

/* Copies what it reads into the job's results. A damaged file fails the job. */
COLD swz_gx2_shaders gsh_read(Job *job, const uint8_t *bytes, size_t size);

/* Adds a JSON object that has, under "vert" and "frag", all that a host needs besides the code. */
void gsh_describe_as_json(const swz_gx2_shaders *shaders, Text *json);

#endif
