/* The evaluator's numbers. A component is held as the bits of its type, as in Inst.bits. */
#ifndef IR_ARITHMETIC_H
#define IR_ARITHMETIC_H

#include "ir/constant.h"

/* One component of an operation with TRAIT_BY_COMPONENT, or of a conversion. False if the operation has no rule. */
bool evaluate_component(Op op, Scalar result, const Scalar kinds[4], const uint64_t bits[4], uint64_t *answer);

typedef struct Numeric {
    const Type *type;
    uint64_t bits[16]; /* column by column */
} Numeric;

/* An operation that mixes components: a product, a length, a packing. Fills `result`, whose type is set. */
bool evaluate_across_components(Op op, const Numeric *arguments, Numeric *result);

#endif
