/* The R600 and R700 code generator. */
#ifndef BACK_R600_GENERATE_H
#define BACK_R600_GENERATE_H

#include "back/r600/resources.h"

/* Inputs and outputs are numbered by location, and built-ins after those. A varying's number is its semantic. */
enum {
    LOCATION_COUNT = 64,
    VARYING_COLOUR = LOCATION_COUNT,
    VARYING_SECONDARY_COLOUR,
    VARYING_FOG,
    VARYING_CLIP_DISTANCES,
    VARYING_TEXTURE_COORDINATES = VARYING_CLIP_DISTANCES + 2,
    VARYING_COUNT = VARYING_TEXTURE_COORDINATES + 8,
    /* Those that are not parameters. */
    VARYING_POSITION = VARYING_COUNT,
    VARYING_POINT_SIZE,
    VARYING_POINT_COORD,
    VARYING_FACE,
    VARYING_DEPTH,
    VARYING_VERTEX_NUMBERS,
    VARYING_UNUSED,
    VARYING_SLOT_COUNT
};

/* What the pixel shader wants from the vertex shader. */
typedef struct Linkage {
    bool is_exact; /* the two are always used together, so nothing else need be exported */
    uint8_t components_read[VARYING_COUNT];
} Linkage;

/* Fails the job if the stage is not a vertex or fragment shader, or captures its outputs. For before lowering. */
void r600_check_stage(const Module *module);

/* For a lowered stage; the fragment stage comes first. What `shader` points to is in the job's scratch arena. */
void r600_generate(Module *module, R600Chip chip, const Resources *resources, Linkage *linkage, R600Shader *shader,
                   uint32_t *group_count);

#endif
