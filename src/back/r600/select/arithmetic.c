/* Arithmetic, one component at a time. */
#include "back/r600/select/select.h"

#define TWO_PI 6.283185307179586

/* Operations that are one instruction, by Domain. A bool counts as an int. */
#define FLOAT_ONLY(op)                                                                                                 \
    { R600_ALU_##op }
#define EVERY_DOMAIN(op)                                                                                               \
    { R600_ALU_##op, R600_ALU_##op, R600_ALU_##op }
static const struct {
    uint8_t op, instructions[DOMAIN_COUNT];
} direct_operations[] = {
    {OP_ADD, {R600_ALU_ADD, R600_ALU_ADD_INT, R600_ALU_ADD_INT}},
    {OP_MULTIPLY, {R600_ALU_MUL_IEEE, R600_ALU_MULLO_INT, R600_ALU_MULLO_INT}},
    {OP_MIN, {R600_ALU_MIN_DX10, R600_ALU_MIN_INT, R600_ALU_MIN_UINT}},
    {OP_MAX, {R600_ALU_MAX_DX10, R600_ALU_MAX_INT, R600_ALU_MAX_UINT}},
    {OP_FLOOR, FLOAT_ONLY(FLOOR)},
    {OP_FRACT, FLOAT_ONLY(FRACT)},
    {OP_TRUNC, FLOAT_ONLY(TRUNC)},
    {OP_ROUND_EVEN, FLOAT_ONLY(RNDNE)},
    {OP_SQRT, FLOAT_ONLY(SQRT_IEEE)},
    {OP_INVERSE_SQRT, FLOAT_ONLY(RECIPSQRT_IEEE)},
    {OP_EXP2, FLOAT_ONLY(EXP_IEEE)},
    {OP_LOG2, FLOAT_ONLY(LOG_IEEE)},
    {OP_AND, EVERY_DOMAIN(AND_INT)},
    {OP_OR, EVERY_DOMAIN(OR_INT)},
    {OP_BIT_AND, EVERY_DOMAIN(AND_INT)},
    {OP_BIT_OR, EVERY_DOMAIN(OR_INT)},
    {OP_BIT_XOR, EVERY_DOMAIN(XOR_INT)},
    {OP_BIT_NOT, EVERY_DOMAIN(NOT_INT)},
    {OP_SHIFT_LEFT, EVERY_DOMAIN(LSHL_INT)},
    {OP_SHIFT_RIGHT, {0, R600_ALU_ASHR_INT, R600_ALU_LSHR_INT}},
    {OP_MULTIPLY_HIGH, {0, R600_ALU_MULHI_INT, R600_ALU_MULHI_UINT}},
};

static Domain domain_of(const Type *type) {
    return type->scalar == SCALAR_FLOAT ? DOMAIN_FLOAT : type->scalar == SCALAR_UINT ? DOMAIN_UINT : DOMAIN_INT;
}

/* ---- Integers ---- */

static Operand difference(Emitter *emitter, Operand a, Operand b) {
    if (b.kind == OPERAND_LITERAL)
        return emit2(emitter, R600_ALU_ADD_INT, a, bits_operand(0 - b.value));
    return emit2(emitter, R600_ALU_SUB_INT, a, b);
}

static Operand magnitude(Emitter *emitter, Operand a) {
    if (a.kind == OPERAND_LITERAL)
        return bits_operand(a.value & SIGN_BIT ? 0 - a.value : a.value);
    return emit2(emitter, R600_ALU_MAX_INT, a, difference(emitter, bits_operand(0), a));
}

/* A little under 2^32 / divisor: a float's estimate, scaled so as never to be too large, and a step of Newton's. */
static Operand integer_reciprocal(Emitter *emitter, Operand divisor) {
    if (divisor.kind == OPERAND_LITERAL)
        return bits_operand(UINT32_MAX / MAX(divisor.value, 1));
    Operand rough = emit1(emitter, R600_ALU_RECIP_IEEE, emit1(emitter, R600_ALU_UINT_TO_FLT, divisor));
    Operand estimate =
        emit1(emitter, R600_ALU_FLT_TO_UINT, emit_product(emitter, rough, float_operand(0x1p32f - 1024)));
    Operand error = emit2(emitter, R600_ALU_MULLO_INT, difference(emitter, bits_operand(0), divisor), estimate);
    return emit2(emitter, R600_ALU_ADD_INT, estimate, emit2(emitter, R600_ALU_MULHI_UINT, estimate, error));
}

static bool is_power_of_two(Operand a) {
    return a.kind == OPERAND_LITERAL && a.value && !(a.value & (a.value - 1));
}

static Operand divide_unsigned(Emitter *emitter, Operand a, Operand b, bool wants_remainder) {
    if (is_power_of_two(b))
        return wants_remainder ? emit2(emitter, R600_ALU_AND_INT, a, bits_operand(b.value - 1))
                               : emit2(emitter, R600_ALU_LSHR_INT, a, bits_operand((uint32_t)__builtin_ctz(b.value)));
    Operand quotient = emit2(emitter, R600_ALU_MULHI_UINT, a, integer_reciprocal(emitter, b));
    Operand remainder = difference(emitter, a, emit2(emitter, R600_ALU_MULLO_INT, quotient, b));
    /* The quotient is short by one at most with an exact reciprocal, and by two with the other. */
    FOR_RANGE (step, b.kind == OPERAND_LITERAL ? 1 : 2) {
        Operand is_short = r600_emit_test(emitter, (Test){IS_AT_LEAST, DOMAIN_UINT, remainder, b}, TEST_MASK);
        quotient = difference(emitter, quotient, is_short);
        remainder = r600_emit_select(emitter, is_short, difference(emitter, remainder, b), remainder, false);
    }
    return wants_remainder ? remainder : quotient;
}

static Operand divide(Emitter *emitter, Domain domain, Operand a, Operand b, bool wants_remainder) {
    if (domain == DOMAIN_UINT)
        return divide_unsigned(emitter, a, b, wants_remainder);
    if (is_power_of_two(b) && b.value != SIGN_BIT && !wants_remainder) {
        Operand toward_zero = r600_emit(emitter, R600_ALU_CNDGE_INT, a, a,
                                        emit2(emitter, R600_ALU_ADD_INT, a, bits_operand(b.value - 1)));
        return emit2(emitter, R600_ALU_ASHR_INT, toward_zero, bits_operand((uint32_t)__builtin_ctz(b.value)));
    }
    Operand dividend = magnitude(emitter, a);
    Operand result = divide_unsigned(emitter, dividend, magnitude(emitter, b), wants_remainder);
    bool has_sign_of_a = wants_remainder || (b.kind == OPERAND_LITERAL && !(b.value & SIGN_BIT));
    Operand sign = has_sign_of_a ? a : emit2(emitter, R600_ALU_XOR_INT, a, b);
    return r600_emit(emitter, R600_ALU_CNDGE_INT, sign, result, difference(emitter, bits_operand(0), result));
}

/* ---- Floats ---- */

/* The angle is brought within half a turn of zero, and given in turns to R700 and in radians to R600. */
static Operand sine_or_cosine(Emitter *emitter, R600AluOp op, Operand angle) {
    const float per_radian = (float)(1 / TWO_PI);
    float phase = 0.5f;
    const Node *sum = r600_inexact_producer(emitter, angle, R600_ALU_ADD);
    if (sum && sum->sources[1].kind == OPERAND_LITERAL) {
        phase = (float)(0.5 + float_from_bits(sum->sources[1].value) / TWO_PI);
        angle = sum->sources[0];
    }
    Operand turns = emit_sum(emitter, emit_product(emitter, angle, float_operand(per_radian)), float_operand(phase));
    float turn = emitter->code->chip == R600_CHIP_R600 ? (float)TWO_PI : 1;
    Operand scaled = emit_product(emitter, emit1(emitter, R600_ALU_FRACT, turns), float_operand(turn));
    return emit1(emitter, op, emit_sum(emitter, scaled, float_operand(-turn / 2)));
}

static Operand reciprocal(Emitter *emitter, Operand a) {
    const Node *root = r600_inexact_producer(emitter, a, R600_ALU_SQRT_IEEE);
    return root ? emit1(emitter, R600_ALU_RECIPSQRT_IEEE, root->sources[0]) : emit1(emitter, R600_ALU_RECIP_IEEE, a);
}

/* Products are no longer than a logarithm, and give what shaders that raise a negative number expect. */
static Operand power(Emitter *emitter, Operand base, Operand exponent) {
    if (is_literal(exponent, 2) || is_literal(exponent, 3) || is_literal(exponent, 4)) {
        Operand square = emit_product(emitter, base, base);
        return is_literal(exponent, 2) ? square
                                       : emit_product(emitter, square, is_literal(exponent, 3) ? base : square);
    }
    /* This MUL gives zero for zero times infinity, so that pow(0, 0) is 1. */
    return emit1(emitter, R600_ALU_EXP_IEEE,
                 emit2(emitter, R600_ALU_MUL, emit1(emitter, R600_ALU_LOG_IEEE, base), exponent));
}

static Operand sign(Emitter *emitter, Domain domain, Operand a) {
    if (domain != DOMAIN_FLOAT)
        return emit2(emitter, R600_ALU_MIN_INT, emit2(emitter, R600_ALU_MAX_INT, a, bits_operand(UINT32_MAX)),
                     bits_operand(1));
    Operand at_most_one = r600_emit(emitter, R600_ALU_CNDGT, a, float_operand(1), a);
    return r600_emit(emitter, R600_ALU_CNDGT, negated(at_most_one), float_operand(-1), at_most_one);
}

static Operand convert(Emitter *emitter, Scalar from, Scalar to, Operand a) {
    if (from == SCALAR_BOOL)
        return to == SCALAR_FLOAT ? r600_emit_mask_as_float(emitter, a)
                                  : emit2(emitter, R600_ALU_AND_INT, a, bits_operand(1));
    if (to == SCALAR_BOOL)
        return r600_emit_test(emitter,
                              (Test){IS_UNEQUAL, from == SCALAR_FLOAT ? DOMAIN_FLOAT : DOMAIN_INT, a, bits_operand(0)},
                              TEST_MASK);
    if (from == SCALAR_FLOAT)
        return emit1(emitter, to == SCALAR_INT ? R600_ALU_FLT_TO_INT : R600_ALU_FLT_TO_UINT, a);
    if (to == SCALAR_FLOAT)
        return emit1(emitter, from == SCALAR_INT ? R600_ALU_INT_TO_FLT : R600_ALU_UINT_TO_FLT, a);
    return a;
}

static Operand compare(Emitter *emitter, Relation relation, Domain domain, Operand a, Operand b) {
    return r600_emit_test(emitter, (Test){relation, domain, a, b}, TEST_MASK);
}

static Operand select_direct(Selector *selector, const Inst *inst, Domain domain, const Operand *in) {
    FOR_RANGE (i, COUNT_OF(direct_operations))
        if (direct_operations[i].op == inst->op)
            return emit2(&selector->emitter, direct_operations[i].instructions[domain], in[0], in[1]);
    r600_fail_lacking(selector, arena_printf(selector->code->arena, "instruction for %s()", op_spelling(inst->op)));
}

static Operand select_component(Selector *selector, const Inst *inst, const Operand *in) {
    Emitter *emitter = &selector->emitter;
    const Type *first = type_of(selector->function, operand(inst, 0));
    Domain domain = domain_of(first);
    bool is_float = domain == DOMAIN_FLOAT;
    Operand a = in[0], b = in[1];
    switch (inst->op) {
    case OP_NEGATE: return is_float ? negated(a) : difference(emitter, bits_operand(0), a);
    case OP_ABS: return is_float ? absolute(a) : magnitude(emitter, a);
    case OP_SUBTRACT: return is_float ? emit_sum(emitter, a, negated(b)) : difference(emitter, a, b);
    case OP_DIVIDE:
    case OP_REMAINDER: return divide(emitter, domain, a, b, inst->op == OP_REMAINDER);
    case OP_SIGN: return sign(emitter, domain, a);
    case OP_CEIL: return negated(emit1(emitter, R600_ALU_FLOOR, negated(a))); /* not every Wii U emulator has CEIL */
    case OP_RECIPROCAL: return reciprocal(emitter, a);
    case OP_POW: return power(emitter, a, b);
    case OP_SIN: return sine_or_cosine(emitter, R600_ALU_SIN, a);
    case OP_COS: return sine_or_cosine(emitter, R600_ALU_COS, a);
    case OP_CLAMP: return r600_emit_saturate(emitter, a);
    case OP_STEP: return r600_emit_test(emitter, (Test){IS_AT_LEAST, DOMAIN_FLOAT, b, a}, TEST_NUMBER);
    case OP_CONVERT: return convert(emitter, first->scalar, inst->type->scalar, a);
    case OP_SELECT:
        return r600_emit_select(emitter, a, b, in[2], is_numeric(inst->type) && inst->type->scalar == SCALAR_FLOAT);
    case OP_NOT: return r600_emit_not(emitter, a);
    case OP_EQUAL: return compare(emitter, IS_EQUAL, domain, a, b);
    case OP_NOT_EQUAL: return compare(emitter, IS_UNEQUAL, domain, a, b);
    case OP_GREATER: return compare(emitter, IS_GREATER, domain, a, b);
    case OP_GREATER_EQUAL: return compare(emitter, IS_AT_LEAST, domain, a, b);
    case OP_LESS: return compare(emitter, IS_GREATER, domain, b, a);
    case OP_LESS_EQUAL: return compare(emitter, IS_AT_LEAST, domain, b, a);
    default: return select_direct(selector, inst, domain, in);
    }
}

/* In pairs, which halves the chain. */
static Operand reduce_masks(Emitter *emitter, R600AluOp op, const Operand *masks, unsigned count) {
    if (count == 1)
        return masks[0];
    Operand first = reduce_masks(emitter, op, masks, count / 2);
    return emit2(emitter, op, first, reduce_masks(emitter, op, masks + count / 2, count - count / 2));
}

static void check_operation(const Selector *selector, const Inst *inst) {
    if (inst->op == OP_ATOMIC)
        r600_fail_lacking(selector, "atomic operations");
    if (inst->op == OP_DEMOTE)
        fail_not_implemented(selector->code->job, at(selector->position), "'demote' on the R600 and R700");
    bool by_component = op_traits[inst->op] & TRAIT_BY_COMPONENT || inst->op == OP_CONVERT || inst->op == OP_SELECT;
    const char *name = inst->op == OP_INTRINSIC ? intrinsic_name(inst->immediate) : op_spelling(inst->op);
    if (!by_component || inst->count > 3)
        r600_fail_lacking(
            selector, arena_printf(selector->code->arena, "instruction for %s()", *name ? name : op_name(inst->op)));
}

void r600_select_arithmetic(Selector *selector, const Inst *inst, Operand *result) {
    const Function *function = selector->function;
    if (inst->op == OP_DOT || inst->op == OP_ANY || inst->op == OP_ALL) {
        const Operand *first = r600_operands_of(selector, operand(inst, 0));
        unsigned count = type_of(function, operand(inst, 0))->rows;
        *result = inst->op == OP_DOT
                      ? r600_emit_dot(&selector->emitter, first, r600_operands_of(selector, operand(inst, 1)), count)
                      : reduce_masks(&selector->emitter, inst->op == OP_ANY ? R600_ALU_OR_INT : R600_ALU_AND_INT, first,
                                     count);
        return;
    }
    check_operation(selector, inst);
    FOR_RANGE (component, inst->type->scalar_count) {
        Operand in[3] = {0};
        FOR_RANGE (i, inst->count) {
            Value value = operand(inst, i);
            in[i] = r600_operands_of(selector, value)[type_of(function, value)->kind == TYPE_SCALAR ? 0 : component];
            if (in[i].kind == OPERAND_UNDEFINED)
                in[i] = bits_operand(0);
        }
        result[component] = select_component(selector, inst, in);
    }
}
