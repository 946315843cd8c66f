#include "ir/ops.h"

/* The short names that the table uses. */
enum {
    ANY = ANY_OPERAND_COUNT,
    BY_COMPONENT = TRAIT_BY_COMPONENT,
    SAME = TRAIT_SAME,
    TEST = TRAIT_TEST,
    COMMUTES = TRAIT_COMMUTES,
    OPERATOR = TRAIT_OPERATOR,
    PLACE = TRAIT_PLACE,
    TEXTURE = TRAIT_TEXTURE,
    READS = TRAIT_READS,
    WRITES = TRAIT_WRITES,
    CONVERGENT = TRAIT_CONVERGENT,
    MARKER = TRAIT_MARKER,
    JUMP = TRAIT_JUMP
};

_Static_assert(OP_COUNT <= 256, "an instruction holds its operation in a byte");

const uint16_t op_traits[OP_COUNT] = {
#define OP(id, operands, traits, spelling) traits,
#include "ir/ops.def"
#undef OP
};

const int16_t op_operand_counts[OP_COUNT] = {
#define OP(id, operands, traits, spelling) operands,
#include "ir/ops.def"
#undef OP
};

static const struct {
    char name[24], spelling[24];
} words[OP_COUNT] = {
#define OP(id, operands, traits, spelling) {#id, spelling},
#include "ir/ops.def"
#undef OP
};

const char *op_name(Op op) {
    return words[op].name;
}

const char *op_spelling(Op op) {
    return words[op].spelling;
}
