/* The vec4 back end: a lowered stage to TGSI, to an ARB program, or to a listing. */
#ifndef BACK_VEC4_VEC4_H
#define BACK_VEC4_VEC4_H

#include "back/common/parameters.h"

/* What an instruction set has beyond arithmetic on floats. */
typedef struct Vec4Device {
    bool arb;
    bool integers;         /* else they are held as floats, and true is 1.0 */
    bool conditional_move; /* CMP */
} Vec4Device;

enum { MOST_PACKED_LOCATIONS = 32, MOST_TEXTURE_COORDINATES = 32 };

/* An ARB program's only varyings are texture coordinates. The fragment program, which is compiled first, packs what it
 * reads into the sets that gl_TexCoord leaves free, and the vertex program writes only that. */
typedef struct VaryingPacking {
    bool packs; /* else each goes in the set of its location, as stages that are compiled apart need */
    uint8_t taken[MOST_TEXTURE_COORDINATES];   /* a mask of channels */
    uint8_t places[MOST_PACKED_LOCATIONS * 4]; /* by a varying's offset: 1 + 4 * set + channel, or 0 */
} VaryingPacking;

typedef struct Vec4Program Vec4Program;

typedef struct Vec4Statistics {
    uint32_t instructions, temporaries;
} Vec4Statistics;

/* Reserves the sets that a stage names. Call it for every stage before compiling any. */
void reserve_texture_coordinates(VaryingPacking *packing, const Module *module);

/* Takes what lower_for_machine() leaves. With `exact`, for an invariant output, no rounding depends on other code. */
Vec4Program *compile_vec4(Module *module, const Vec4Device *device, bool exact, VaryingPacking *packing);

Vec4Statistics vec4_statistics(const Vec4Program *program);
const ParameterTable *vec4_parameters(const Vec4Program *program);

void print_tgsi(Text *text, const Vec4Program *program);
void print_arb(Text *text, const Vec4Program *program);
void print_vec4_listing(Text *text, const Vec4Program *program);

#endif
