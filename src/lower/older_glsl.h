/* Operations that some versions of GLSL have no word for. */
#ifndef LOWER_OLDER_GLSL_H
#define LOWER_OLDER_GLSL_H

#include "ir/ir.h"

typedef enum GlslLack {
    LACKS_130_FUNCTIONS = 1 << 0, /* rounding, hyperbolics, isnan(), `%`, functions of integers, mix() by bools */
    LACKS_TRANSPOSE = 1 << 1,     /* and outerProduct() */
    LACKS_INVERSE = 1 << 2,       /* and determinant() */
    LACKS_FMA = 1 << 3,
    LACKS_INTEGER_MIX = 1 << 4,
    LACKS_STRUCT_CHOICE = 1 << 5 /* `?:` between anything but numbers */
} GlslLack;

/* Spells them with others, and so too AND and OR of vectors, which no version has. It must come after optimising. */
void lower_for_glsl(Function *function, unsigned lacks);

/* Turns switches into ifs. The function has no phis. */
void lower_switches(Function *function);

#endif
