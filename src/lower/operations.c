/* Decides which operations a machine lacks, and hands them to the recipes. */
#include "lower/expand.h"
#include "lower/passes.h"

/* Of matrices that are applied to a vector one at a time. */
enum { LONGEST_CHAIN = 4 };

/* The feature that an operation needs. One without a row needs none. */
static const uint16_t needs[OP_COUNT] = {
    [OP_DIVIDE] = FEATURE_DIVIDE,  [OP_SQRT] = FEATURE_SQRT,
    [OP_SIN] = FEATURE_SIN_COS,    [OP_COS] = FEATURE_SIN_COS,
    [OP_MIX] = FEATURE_MIX,        [OP_STEP] = FEATURE_STEP,
    [OP_SIGN] = FEATURE_SIGN,      [OP_TRUNC] = FEATURE_TRUNC,
    [OP_CEIL] = FEATURE_CEIL,      [OP_ROUND_EVEN] = FEATURE_ROUND_EVEN,
    [OP_CLAMP] = FEATURE_SATURATE, [OP_CROSS] = FEATURE_CROSS,
};

/* Runs of ops.def that no machine has. */
static const struct {
    uint8_t first, last;
} never_native[] = {
    {OP_MOD, OP_MOD},
    {OP_IS_NAN, OP_IS_INFINITE},
    {OP_RADIANS, OP_DEGREES},
    {OP_TAN, OP_ATANH},
    {OP_EXP, OP_LOG},
    {OP_ROUND, OP_ROUND},
    {OP_SMOOTHSTEP, OP_SUBTRACT_BORROW},
    {OP_BITFIELD_EXTRACT, OP_DISTANCE},
    {OP_NORMALIZE, OP_INVERSE},
    {OP_FWIDTH, OP_FWIDTH},
    {OP_FWIDTH_FINE, OP_FWIDTH_FINE},
    {OP_FWIDTH_COARSE, OP_FWIDTH_COARSE},
};

static bool is_splat_of(const Module *module, Value value, float number) {
    uint64_t components[16];
    unsigned count = is_constant(module, value) ? constant_components(module, value, components) : 0;
    FOR_RANGE (index, count) {
        if (components[index] != real_to_bits(SCALAR_FLOAT, number))
            return false;
    }
    return count > 0;
}

static bool keeps_projector(const Expander *expander, const Value *values, uint32_t count) {
    return expander->features & FEATURE_PROJECTION && !values[TEXTURE_LOD] && !values[TEXTURE_BIAS] &&
           (count <= TEXTURE_DX || !values[TEXTURE_DX]);
}

static bool is_native(const Expander *expander, Op op, const Type *type, const Value *values, uint32_t count) {
    const Module *module = expander->builder->module;
    if (op == OP_SAMPLE)
        return count <= TEXTURE_PROJECTOR || !values[TEXTURE_PROJECTOR] || keeps_projector(expander, values, count);
    if (op < OP_CONVERT || op > OP_FWIDTH_COARSE)
        return true;
    if (type->kind == TYPE_MATRIX)
        return false;
    bool of_floats = scalar_is_float(type->scalar);
    switch (op) {
    case OP_POW: return !(expander->lacks & SWZ_LOWER_POW);
    case OP_ABS: return of_floats || expander->features & FEATURE_SIGN;
    case OP_DIVIDE: return !of_floats || expander->features & FEATURE_DIVIDE;
    case OP_CLAMP:
        return of_floats && expander->features & FEATURE_SATURATE && is_splat_of(module, values[1], 0) &&
               is_splat_of(module, values[2], 1);
    default: break;
    }
    FOR_RANGE (index, COUNT_OF(never_native)) {
        if (op >= never_native[index].first && op <= never_native[index].last)
            return false;
    }
    return !(needs[op] & ~expander->features);
}

Value expand(const Expander *expander, Op op, const Type *type, const Value *values, uint32_t count) {
    if (is_native(expander, op, type, values, count))
        return build(expander->builder, op, type, 0, values, count);
    Value result = evaluate(expander->builder->module, op, type, 0, values, count);
    if (!result)
        result = expand_matrix(expander, op, type, values);
    if (!result)
        result = expand_function(expander, op, type, values);
    if (!result)
        result = expand_bits(expander, op, type, values);
    return type->kind == TYPE_VECTOR ? build_splat(expander->builder, result, type->rows) : result;
}

static Value by_component(const Expander *expander, Op op, const Value *values, uint32_t count) {
    unsigned width = 1;
    FOR_RANGE (index, count)
        width = MAX(width, type_in(expander, values[index])->rows);
    Scalar scalar = op_traits[op] & TRAIT_GIVES_BOOL ? SCALAR_BOOL : type_in(expander, values[0])->scalar;
    return expand(expander, op, vector_type(scalar, width), values, count);
}

Value unary(const Expander *expander, Op op, Value a) {
    return by_component(expander, op, &a, 1);
}

Value binary(const Expander *expander, Op op, Value a, Value b) {
    return by_component(expander, op, (Value[]){a, b}, 2);
}

Value ternary(const Expander *expander, Op op, Value a, Value b, Value c) {
    return by_component(expander, op, (Value[]){a, b, c}, 3);
}

Value choose(const Expander *expander, Value condition, Value if_true, Value if_false) {
    unsigned width = MAX(type_in(expander, if_true)->rows, type_in(expander, if_false)->rows);
    width = MAX(width, type_in(expander, condition)->rows);
    if_true = build_splat(expander->builder, if_true, width);
    return build_select(expander->builder, condition, if_true, build_splat(expander->builder, if_false, width));
}

Value dot_product(const Expander *expander, Value a, Value b) {
    const Type *type = type_in(expander, a);
    return build2(expander->builder, type->rows == 1 ? OP_MULTIPLY : OP_DOT, scalar_type(type->scalar), a, b);
}

static Value divide_by_projector(const Expander *expander, const Inst *sample, Value *values) {
    Value scale = unary(expander, OP_RECIPROCAL, values[TEXTURE_PROJECTOR]);
    values[TEXTURE_PROJECTOR] = NO_VALUE;
    values[TEXTURE_COORDINATE] = binary(expander, OP_MULTIPLY, values[TEXTURE_COORDINATE], scale);
    if (values[TEXTURE_REFERENCE])
        values[TEXTURE_REFERENCE] = binary(expander, OP_MULTIPLY, values[TEXTURE_REFERENCE], scale);
    return build(expander->builder, OP_SAMPLE, sample->type, sample->immediate, values, sample->count);
}

static bool is_loose_product(const Inst *inst) {
    return inst->op == OP_MATRIX_MULTIPLY && !(inst->flags & INST_PRECISE);
}

/* `a * b * v` costs far less as `a * (b * v)`. Likewise `v * (a * b)`. This asks nothing about the product's other
 * uses, so that it comes out the same in every shader, as an invariant output needs. */
static Value transform_vector(const Expander *expander, const Rewriter *rewriter, const Inst *inst) {
    unsigned side = type_of(&rewriter->old, inst->few[1])->kind == TYPE_MATRIX; /* the matrix's */
    Value matrix = inst->few[side], vector = remapped(rewriter, inst->few[!side]);
    for (unsigned factors_left = LONGEST_CHAIN; matrix; factors_left--) {
        const Inst *product = inst_of(&rewriter->old, matrix);
        bool splits = is_loose_product(product) && factors_left > 1;
        Value factors[2];
        factors[side] = remapped(rewriter, splits ? product->few[!side] : matrix);
        factors[!side] = vector;
        const Type *applied = type_in(expander, factors[side]);
        vector = expand(expander, OP_MATRIX_MULTIPLY,
                        vector_type(applied->scalar, side ? applied->columns : applied->rows), factors, 2);
        matrix = splits ? product->few[side] : NO_VALUE;
    }
    return vector;
}

static void check_width(const Function *function, Value value) {
    const Inst *inst = &function->body.insts[value];
    if (inst->type->contents & (HOLDS_8_BIT | HOLDS_16_BIT | HOLDS_64_BIT) && !(op_traits[inst->op] & TRAIT_PLACE))
        fail_not_implemented(function->module->job, at(origin_of(function, value)->position),
                             "numbers that are not 32 bits wide on this target");
}

static Value lower_inst(Rewriter *rewriter, Value value, const Inst *inst, void *user) {
    Expander *expander = user;
    expander->builder = &rewriter->builder;
    if (is_native(expander, inst->op, inst->type, operands(inst), inst->count))
        return rewrite_copy(rewriter, value);
    if (is_loose_product(inst) && inst->type->kind == TYPE_VECTOR)
        return transform_vector(expander, rewriter, inst);
    if (inst->op == OP_SAMPLE)
        return divide_by_projector(expander, inst, rewrite_operands(rewriter, inst));
    return expand(expander, inst->op, inst->type, rewrite_operands(rewriter, inst), inst->count);
}

bool lower_operations(Function *function, unsigned lacks, unsigned features) {
    Expander expander = {&(Builder){.module = function->module}, lacks, features};
    bool found = false;
    FOR_EACH_INST (value, function) {
        const Inst *inst = &function->body.insts[value];
        check_width(function, value);
        found = found || !is_native(&expander, inst->op, inst->type, operands(inst), inst->count);
    }
    if (found)
        rewrite_function(function, lower_inst, &expander);
    return found;
}

static Value lower_if_pow(Rewriter *rewriter, Value value, const Inst *inst, void *user) {
    (void)user;
    const Expander expander = {&rewriter->builder, SWZ_LOWER_POW};
    return inst->op == OP_POW ? expand(&expander, OP_POW, inst->type, rewrite_operands(rewriter, inst), 2)
                              : rewrite_copy(rewriter, value);
}

bool lower_pow(Function *function) {
    if (!find_op(function, OP_POW))
        return false;
    rewrite_function(function, lower_if_pow, NULL);
    return true;
}
