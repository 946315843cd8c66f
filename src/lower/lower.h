/* A target says what its device lacks, and shared passes remove that from a linked stage. What cannot be removed fails
 * the job with an error at its source line. */
#ifndef LOWER_LOWER_H
#define LOWER_LOWER_H

#include "opt/opt.h"

/* Arithmetic that some machines have and others do not. Unless it says so, each is of floats. */
typedef enum Feature {
    FEATURE_DIVIDE = 1 << 0,  /* else RECIPROCAL and MULTIPLY */
    FEATURE_SQRT = 1 << 1,    /* else INVERSE_SQRT and RECIPROCAL */
    FEATURE_SIN_COS = 1 << 2, /* of any angle; else a polynomial */
    FEATURE_MIX = 1 << 3,
    FEATURE_STEP = 1 << 4, /* else a CONVERT of a comparison */
    FEATURE_SIGN = 1 << 5, /* SIGN, and ABS and SIGN of integers */
    FEATURE_TRUNC = 1 << 6,
    FEATURE_CEIL = 1 << 7,
    FEATURE_ROUND_EVEN = 1 << 8,
    FEATURE_SATURATE = 1 << 9, /* CLAMP to the constants 0 and 1; any other becomes MIN and MAX */
    FEATURE_CROSS = 1 << 10,
    FEATURE_PROJECTION = 1 << 11, /* TEXTURE_PROJECTOR, on a SAMPLE with no level, bias or gradients */
    /* Without it, registers hold integers and bools as floats. They keep their types, but integer division is gone, a
     * CONVERT that is not to bool changes no number, and operations on bits are refused. */
    FEATURE_INTEGERS = 1 << 12
} Feature;

typedef struct Capabilities {
    unsigned lacks;    /* a set of swz_lowering; the options' own are added to it */
    unsigned features; /* a set of Feature */
} Capabilities;

/* For a target that has all of GLSL: applies the options' `lower`, and optimises as the options say. It stands in place
 * of the optimiser where `lower` is not empty. */
void lower_as_asked(Module *module);

/* How to optimise a stage before lower_for_machine(), which needs that at every level of optimisation. */
OptSettings machine_settings(const Job *job, const Capabilities *capabilities);

/* What this leaves is `main` alone, in SSA form:
 *
 * - Control flow is IF, LOOP, BREAK, DISCARD, DISCARD_IF, and RETURN at the very end. There is no WHILE, CONTINUE,
 *   SWITCH or REGION, and END_LOOP has no condition.
 * - Outputs are never loaded nor indexed by a variable. Each is stored whole, just before the RETURN or before each
 *   EMIT_VERTEX. Components that the source never wrote may be undefined.
 * - Only the vertex of a geometry input is chosen by a variable, and no other part of an input.
 * - Locals and private variables remain where a variable indexes them. INDEX into a vector, a row-major matrix, an
 *   array of samplers or an array of blocks has a constant index. Only a constant table has an initializer.
 * - Matrices, arrays and structs are only moved: by LOAD, STORE, PHI, SELECT, CONSTRUCT, EXTRACT and INSERT. Treat such
 *   a value as the list of its scalars.
 * - Arithmetic is on 32-bit scalars and vectors: SWIZZLE SHUFFLE SELECT CONVERT BITCAST, the operators, comparisons
 *   and logic, ANY ALL DOT RECIPROCAL INVERSE_SQRT EXP2 LOG2 POW ABS FLOOR FRACT MIN MAX MULTIPLY_HIGH, DFDX and DFDY
 *   of each kind, and what `features` adds. Texture operations stay, and so do intrinsics, images, atomics and
 *   interpolation functions, for the back end to select or refuse. */
void lower_for_machine(Module *module, const Capabilities *capabilities);

#endif
