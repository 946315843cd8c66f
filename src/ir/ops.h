/* The operations: ops.def has a row for each. */
#ifndef IR_OPS_H
#define IR_OPS_H

#include "base/common.h"

typedef enum Op {
#define OP(id, operands, traits, spelling) OP_##id,
#include "ir/ops.def"
#undef OP
    OP_COUNT
} Op;

typedef enum OpTrait {
    /* Each component of the result comes from that component of each operand. Any operand may be a scalar, which then
     * serves every component, but at least one has the result's shape. */
    TRAIT_BY_COMPONENT = 1 << 0,
    TRAIT_SAME_SCALAR = 1 << 1,                          /* all operands are of one scalar kind */
    TRAIT_SAME = TRAIT_BY_COMPONENT | TRAIT_SAME_SCALAR, /* which is the result's too */
    TRAIT_GIVES_BOOL = 1 << 2,
    TRAIT_TEST = TRAIT_SAME | TRAIT_GIVES_BOOL, /* except that it gives bools */
    TRAIT_COMMUTES = 1 << 3,
    TRAIT_OPERATOR = 1 << 4,
    TRAIT_PLACE = 1 << 5,
    TRAIT_TEXTURE = 1 << 6,
    TRAIT_READS = 1 << 7,      /* its result may depend on memory that changes */
    TRAIT_WRITES = 1 << 8,     /* it stays even if its result is unused */
    TRAIT_CONVERGENT = 1 << 9, /* it depends on which other invocations run it, so it never moves into a branch */
    TRAIT_MARKER = 1 << 10,
    TRAIT_JUMP = 1 << 11,
    TRAITS_EFFECT = TRAIT_WRITES | TRAIT_MARKER | TRAIT_JUMP
} OpTrait;

enum { ANY_OPERAND_COUNT = -1 };

extern const uint16_t op_traits[OP_COUNT];
extern const int16_t op_operand_counts[OP_COUNT];

const char *op_name(Op op);     /* "INVERSE_SQRT" */
const char *op_spelling(Op op); /* "inversesqrt" */

/* Slots that an instruction does not use hold NO_VALUE, or lie past its operand count. */
typedef enum TextureOperand {
    TEXTURE_SAMPLER,    /* the place of the sampler, texture or image */
    TEXTURE_COORDINATE, /* with the layer last; without the projector and the reference */
    TEXTURE_LOD,
    TEXTURE_BIAS,
    TEXTURE_REFERENCE, /* of a depth comparison */
    TEXTURE_PROJECTOR, /* divides the coordinate and the reference */
    TEXTURE_OFFSET,    /* an array of four for textureGatherOffsets() */
    TEXTURE_SAMPLE,
    TEXTURE_DATA, /* what is stored; which component is gathered */
    TEXTURE_DX,
    TEXTURE_DY,
    TEXTURE_LEAST_LOD,
    TEXTURE_FOOTPRINT, /* of a gather, where it is no square: the constant of SPV_QCOM_image_processing3 */
    TEXTURE_OPERAND_COUNT
} TextureOperand;

/* Each gives the value before the change, except that DECREMENT gives the one after, as atomicCounterDecrement() does.
 */
typedef enum AtomicOp {
    ATOMIC_ADD,
    ATOMIC_SUBTRACT,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_EXCHANGE,
    ATOMIC_COMPARE_EXCHANGE,
    ATOMIC_LOAD,
    ATOMIC_STORE,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
    ATOMIC_INCREMENT_WRAP,
    ATOMIC_DECREMENT_WRAP
} AtomicOp;

/* A swizzle holds four bits for each component of the result: which component of the source it is. */
enum { IDENTITY_SWIZZLE = 0x3210 };

static inline unsigned swizzle_lane(uint32_t lanes, unsigned component) {
    return lanes >> (4 * component) & 15;
}

static inline uint32_t lane_bits(unsigned component, unsigned source) {
    return source << (4 * component);
}

/* Lanes past the result's last component are zero. */
static inline uint32_t first_lanes(uint32_t lanes, unsigned count) {
    return lanes & ((1u << (4 * count)) - 1);
}

#endif
