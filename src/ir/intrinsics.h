/* Built-in functions that passes need not understand, and that go to the output as they came: barriers, subgroup
 * operations, ray queries and the like. An intrinsic's operands are the call's arguments. Those in memory, and
 * those of opaque types, are places; passes assume that it reads and writes every place that it is given. An `out`
 * argument is no operand: it is the intrinsic's result. */
#ifndef IR_INTRINSICS_H
#define IR_INTRINSICS_H

#include "ir/ops.h"

typedef enum Intrinsic {
#define INTRINSIC(id, ...) INTRINSIC_##id,
#include "ir/intrinsics.def"
#undef INTRINSIC
    INTRINSIC_COUNT
} Intrinsic;

const char *intrinsic_name(Intrinsic intrinsic); /* in GLSL */
unsigned intrinsic_traits(Intrinsic intrinsic);

#endif
