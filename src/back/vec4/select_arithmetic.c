/* Instruction selection: arithmetic, comparisons and choices. */
#include <float.h>

#include "back/vec4/selector.h"

/* The opcode for floats, signed integers, and unsigned ones or bools. Without integers, the first serves all. */
static const uint8_t opcodes[OP_COUNT][3] = {
    [OP_ADD] = {VEC4_ADD, VEC4_UADD, VEC4_UADD},
    [OP_MULTIPLY] = {VEC4_MUL, VEC4_UMUL, VEC4_UMUL},
    [OP_DIVIDE] = {VEC4_DIV, VEC4_IDIV, VEC4_UDIV},
    [OP_REMAINDER] = {0, VEC4_MOD, VEC4_UMOD},
    [OP_MULTIPLY_HIGH] = {0, VEC4_IMUL_HI, VEC4_UMUL_HI},
    [OP_BIT_AND] = {0, VEC4_AND, VEC4_AND},
    [OP_BIT_OR] = {0, VEC4_OR, VEC4_OR},
    [OP_BIT_XOR] = {0, VEC4_XOR, VEC4_XOR},
    [OP_SHIFT_LEFT] = {0, VEC4_SHL, VEC4_SHL},
    [OP_SHIFT_RIGHT] = {0, VEC4_ISHR, VEC4_USHR},
    [OP_AND] = {VEC4_MUL, 0, VEC4_AND},
    [OP_OR] = {VEC4_MAX, 0, VEC4_OR},
    [OP_SIN] = {VEC4_SIN},
    [OP_COS] = {VEC4_COS},
    [OP_POW] = {VEC4_POW},
    [OP_EXP2] = {VEC4_EX2},
    [OP_LOG2] = {VEC4_LG2},
    [OP_SQRT] = {VEC4_SQRT},
    [OP_INVERSE_SQRT] = {VEC4_RSQ},
    [OP_RECIPROCAL] = {VEC4_RCP},
    [OP_ABS] = {VEC4_ABS, VEC4_IABS},
    [OP_SIGN] = {VEC4_SSG, VEC4_ISSG},
    [OP_FLOOR] = {VEC4_FLR},
    [OP_TRUNC] = {VEC4_TRUNC},
    [OP_ROUND_EVEN] = {VEC4_ROUND},
    [OP_CEIL] = {VEC4_CEIL},
    [OP_FRACT] = {VEC4_FRC},
    [OP_MIN] = {VEC4_MIN, VEC4_IMIN, VEC4_UMIN},
    [OP_MAX] = {VEC4_MAX, VEC4_IMAX, VEC4_UMAX},
    [OP_CROSS] = {VEC4_XPD},
    [OP_DFDX] = {VEC4_DDX},
    [OP_DFDY] = {VEC4_DDY},
    [OP_DFDX_COARSE] = {VEC4_DDX},
    [OP_DFDY_COARSE] = {VEC4_DDY},
    [OP_DFDX_FINE] = {VEC4_DDX_FINE},
    [OP_DFDY_FINE] = {VEC4_DDY_FINE},
};

/* Flipping the lowest bit gives the opposite, NaN apart. */
typedef enum Relation { RELATION_EQUAL, RELATION_NOT_EQUAL, RELATION_LESS, RELATION_AT_LEAST } Relation;

typedef struct Comparison {
    Relation relation;
    Scalar scalar;
    Operand left, right;
} Comparison;

static bool has_integers(const Selector *selector) {
    return selector->program->device.integers;
}

static bool held_as_float(const Selector *selector, Scalar scalar) {
    return scalar_is_float(scalar) || !has_integers(selector);
}

static Opcode opcode_for(const Selector *selector, Op op, Scalar scalar) {
    return opcodes[op][held_as_float(selector, scalar) ? 0 : scalar_is_signed(scalar) ? 1 : 2];
}

static Operand number(float value, const Operand *like) {
    return splat_operand(float_lane(value), lane_count(like));
}

/* With XOR and UMUL, it stands in for NOT and INEG, whose write masks virglrenderer misreads. */
static Operand with_all_ones(Selector *selector, Opcode opcode, Operand source) {
    return compute2(selector, opcode, source, splat_operand(bits_lane(UINT32_MAX), lane_count(&source)));
}

static bool is_zero(const Operand *source) {
    FOR_EACH_LANE (lane, source) {
        if (lane->file != FILE_IMMEDIATE || lane->index << 1)
            return false;
    }
    return true;
}

static bool as_comparison(Selector *selector, Value value, unsigned width, Comparison *found) {
    static const uint8_t relations[] = {RELATION_EQUAL,    RELATION_NOT_EQUAL, RELATION_LESS,
                                        RELATION_AT_LEAST, RELATION_LESS,      RELATION_AT_LEAST};
    const Inst *inst = inst_of(selector->function, value);
    if (inst->op < OP_EQUAL || inst->op > OP_GREATER_EQUAL)
        return false;
    bool swaps = inst->op == OP_LESS_EQUAL || inst->op == OP_GREATER;
    found->relation = relations[inst->op - OP_EQUAL];
    found->scalar = type_of(selector->function, inst->few[0])->scalar;
    found->left = operand_of(selector, inst->few[swaps], width);
    found->right = operand_of(selector, inst->few[!swaps], width);
    return true;
}

/* 1.0 or 0.0, from floats. */
static Operand compare_to_float(Selector *selector, const Comparison *comparison) {
    Operand left = comparison->left, right = comparison->right;
    if (has_integers(selector) || comparison->relation >= RELATION_LESS)
        return compute2(selector, VEC4_SEQ + comparison->relation, left, right);
    bool equal = comparison->relation == RELATION_EQUAL;
    Operand one_way = compute2(selector, equal ? VEC4_SGE : VEC4_SLT, left, right);
    Operand other_way = compute2(selector, equal ? VEC4_SGE : VEC4_SLT, right, left);
    return compute2(selector, equal ? VEC4_MUL : VEC4_ADD, one_way, other_way);
}

static Operand compare(Selector *selector, const Comparison *comparison) {
    if (!has_integers(selector))
        return compare_to_float(selector, comparison);
    Relation relation = comparison->relation;
    Opcode opcode = scalar_is_float(comparison->scalar) ? VEC4_FSEQ + relation
                    : scalar_is_signed(comparison->scalar) && relation >= RELATION_LESS
                        ? VEC4_ISLT + relation - RELATION_LESS
                        : VEC4_USEQ + relation;
    return compute2(selector, opcode, comparison->left, comparison->right);
}

/* Finds what is negative just where `left < right`, if that costs nothing. */
static bool as_sign(const Selector *selector, const Comparison *comparison, Operand *sign) {
    if (comparison->relation < RELATION_LESS || !held_as_float(selector, comparison->scalar))
        return false;
    *sign = is_zero(&comparison->right) ? comparison->left : negated(comparison->right);
    return is_zero(&comparison->right) || is_zero(&comparison->left);
}

Operand select_test(Selector *selector, Value condition, unsigned width) {
    Comparison comparison;
    if (as_comparison(selector, condition, width, &comparison) && comparison.relation == RELATION_NOT_EQUAL &&
        !held_as_float(selector, comparison.scalar) && same_lane(first_lane(&comparison.right), bits_lane(0)) &&
        width == 1)
        return comparison.left;
    return operand_of(selector, condition, width);
}

/* For ARB vertex programs. Multiplying by zero would not get rid of an infinity or a NaN, but a minimum does. */
static Operand choose_by_arithmetic(Selector *selector, Operand truth, Operand if_true, Operand if_false, bool finite) {
    if (finite) {
        Operand rest = compute3(selector, VEC4_MAD, negated(truth), if_false, if_false);
        return compute3(selector, VEC4_MAD, truth, if_true, rest);
    }
    Operand sign = compute3(selector, VEC4_MAD, truth, number(2, &truth), number(-1, &truth));
    Operand ceiling = compute2(selector, VEC4_MUL, sign, number(FLT_MAX, &truth));
    if_true = compute2(selector, VEC4_MIN, if_true, ceiling);
    return compute2(selector, VEC4_MAX, if_true, compute2(selector, VEC4_MIN, if_false, negated(ceiling)));
}

static bool is_finite_constant(const Operand *source) {
    FOR_EACH_LANE (lane, source) {
        if (lane->file != FILE_IMMEDIATE || !looks_like_float(lane->index))
            return false;
    }
    return true;
}

Operand select_choice(Selector *selector, Value condition, Operand if_true, Operand if_false, bool finite) {
    const Inst *inst = inst_of(selector->function, condition);
    bool swaps = inst->op == OP_NOT;
    if (swaps)
        condition = inst->few[0];
    unsigned width = lane_count(&if_true);
    Operand arms[2] = {if_true, if_false}, sign;
    Comparison comparison;
    bool has_cmp = selector->program->device.conditional_move;
    if (has_cmp && as_comparison(selector, condition, width, &comparison) && as_sign(selector, &comparison, &sign) &&
        !(selector->precise && comparison.relation == RELATION_AT_LEAST)) {
        swaps ^= comparison.relation == RELATION_AT_LEAST;
        return compute3(selector, VEC4_CMP, sign, arms[swaps], arms[!swaps]);
    }
    Operand test = select_test(selector, condition, width);
    if (has_integers(selector))
        return compute3(selector, VEC4_UCMP, test, arms[swaps], arms[!swaps]);
    if (has_cmp)
        return compute3(selector, VEC4_CMP, negated(test), arms[swaps], arms[!swaps]);
    finite |= is_finite_constant(&if_true) && is_finite_constant(&if_false);
    return choose_by_arithmetic(selector, test, arms[swaps], arms[!swaps], finite);
}

static Operand bool_to_float(Selector *selector, Value value, unsigned width) {
    Comparison comparison;
    Operand truth = operand_of(selector, value, width);
    if (!has_integers(selector))
        return truth;
    if (as_comparison(selector, value, width, &comparison) && scalar_is_float(comparison.scalar))
        return compare_to_float(selector, &comparison);
    return compute2(selector, VEC4_AND, truth, number(1, &truth));
}

void select_discard(Selector *selector, Value condition) {
    Comparison comparison;
    Operand sign;
    if (!as_comparison(selector, condition, 1, &comparison) || comparison.relation != RELATION_LESS ||
        !as_sign(selector, &comparison, &sign))
        sign = negated(bool_to_float(selector, condition, 1));
    emit_opcode(selector, VEC4_KILL_IF, &sign);
}

static Operand select_not(Selector *selector, Value value, unsigned width) {
    Comparison comparison;
    if (as_comparison(selector, value, width, &comparison) &&
        (comparison.relation < RELATION_LESS || !scalar_is_float(comparison.scalar))) {
        comparison.relation ^= 1;
        return compare(selector, &comparison);
    }
    Operand truth = operand_of(selector, value, width);
    return has_integers(selector) ? with_all_ones(selector, VEC4_XOR, truth)
                                  : compute2(selector, VEC4_ADD, number(1, &truth), negated(truth));
}

static Operand select_conversion(Selector *selector, const Inst *inst, Operand source) {
    Scalar from = type_of(selector->function, inst->few[0])->scalar, to = inst->type->scalar;
    if (to == SCALAR_BOOL)
        return compare(selector, &(Comparison){RELATION_NOT_EQUAL, from, source, number(0, &source)});
    if (from == SCALAR_BOOL && held_as_float(selector, to))
        return bool_to_float(selector, inst->few[0], inst->type->rows);
    if (from == SCALAR_BOOL)
        return compute2(selector, VEC4_AND, source, splat_operand(bits_lane(1), inst->type->rows));
    if (held_as_float(selector, from) == held_as_float(selector, to))
        return source;
    if (to == SCALAR_FLOAT)
        return compute1(selector, scalar_is_signed(from) ? VEC4_I2F : VEC4_U2F, source);
    return compute1(selector, scalar_is_signed(to) ? VEC4_F2I : VEC4_F2U, source);
}

/* Joins all the lanes, half against half. */
static Operand reduce(Selector *selector, Opcode opcode, Operand source) {
    for (unsigned count = lane_count(&source); count > 1; count = (count + 1) / 2) {
        Operand halves[2] = {0};
        FOR_RANGE (lane, count / 2) {
            halves[0].lanes[lane] = source.lanes[2 * lane];
            halves[1].lanes[lane] = source.lanes[2 * lane + 1];
        }
        Lane odd_one = source.lanes[count - 1];
        source = compute(selector, opcode, halves);
        if (count % 2)
            source.lanes[count / 2] = odd_one;
    }
    return source;
}

static Operand select_dot(Selector *selector, const Operand *sources) {
    unsigned width = lane_count(&sources[0]);
    if (width == 1 || (width == 2 && selector->program->device.arb))
        return reduce(selector, VEC4_ADD, compute(selector, VEC4_MUL, sources));
    return compute(selector, VEC4_DP2 + width - 2, sources);
}

static Operand select_subtraction(Selector *selector, const Inst *inst, const Operand *sources) {
    if (held_as_float(selector, inst->type->scalar))
        return compute2(selector, VEC4_ADD, sources[0], negated(sources[1]));
    Operand subtrahend = sources[1];
    if (!is_constant(selector->module, inst->few[1]))
        return compute3(selector, VEC4_UMAD, subtrahend, splat_operand(bits_lane(UINT32_MAX), inst->type->rows),
                        sources[0]);
    FOR_EACH_LANE (lane, &subtrahend)
        lane->index = 0u - lane->index;
    return compute2(selector, VEC4_UADD, sources[0], subtrahend);
}

Operand select_arithmetic(Selector *selector, const Inst *inst) {
    const Function *function = selector->function;
    bool is_arb = selector->program->device.arb;
    if (is_arb && op_traits[inst->op] & TRAIT_CONVERGENT)
        refuse_feature(selector, "a derivative or an interpolation function");
    if (inst->op >= OP_INTERPOLATE_AT_CENTROID)
        return select_interpolation(selector, inst);

    Scalar scalar = type_of(function, inst->few[0])->scalar;
    unsigned width = MAX(inst->type->rows, type_of(function, inst->few[0])->rows);
    Operand sources[3];
    FOR_RANGE (index, inst->count)
        sources[index] = operand_of(selector, inst->few[index], width);
    Comparison comparison;
    if (as_comparison(selector, (Value)(inst - function->body.insts), width, &comparison))
        return compare(selector, &comparison);

    switch (inst->op) {
    case OP_SELECT:
        return select_choice(selector, inst->few[0], sources[1], sources[2], inst->type->scalar != SCALAR_FLOAT);
    case OP_CONVERT: return select_conversion(selector, inst, sources[0]);
    case OP_SUBTRACT: return select_subtraction(selector, inst, sources);
    case OP_NOT: return select_not(selector, inst->few[0], width);
    case OP_ANY: return reduce(selector, opcode_for(selector, OP_OR, scalar), sources[0]);
    case OP_ALL: return reduce(selector, opcode_for(selector, OP_AND, scalar), sources[0]);
    case OP_DOT: return select_dot(selector, sources);
    case OP_MIX: return compute3(selector, VEC4_LRP, sources[2], sources[1], sources[0]);
    case OP_STEP: return compute2(selector, VEC4_SGE, sources[1], sources[0]);
    case OP_CLAMP: {
        Operand result = compute1(selector, VEC4_MOV, sources[0]);
        array_last(&selector->program->code)->saturate = true;
        return result;
    }
    case OP_BIT_NOT: return with_all_ones(selector, VEC4_XOR, sources[0]);
    case OP_NEGATE:
        return held_as_float(selector, scalar) ? negated(sources[0]) : with_all_ones(selector, VEC4_UMUL, sources[0]);
    case OP_ABS:
        if (is_arb || !scalar_is_float(scalar))
            break;
        FOR_EACH_LANE (lane, &sources[0])
            *lane = absolute_lane(*lane);
        return sources[0];
    case OP_RECIPROCAL:
        if (!is_arb && width > 1)
            return compute2(selector, VEC4_DIV, number(1, &sources[0]), sources[0]);
        break;
    default: break;
    }
    assert(opcode_for(selector, inst->op, scalar));
    return compute(selector, opcode_for(selector, inst->op, scalar), sources);
}
