#include "lower/older_glsl.h"

#include "lower/expand.h"
#include "lower/passes.h"

static bool selects_by_parts(const Function *function, const Inst *inst, unsigned lacks) {
    if (type_of(function, inst->few[0])->kind == TYPE_SCALAR)
        return !is_numeric(inst->type) && lacks & LACKS_STRUCT_CHOICE;
    return lacks & (scalar_is_float(inst->type->scalar) ? LACKS_130_FUNCTIONS : LACKS_INTEGER_MIX);
}

static bool is_lacked(const Function *function, const Inst *inst, unsigned lacks) {
    switch (inst->op) {
    case OP_RECIPROCAL: return true;
    case OP_AND:
    case OP_OR: return inst->type->kind == TYPE_VECTOR;
    case OP_SELECT: return selects_by_parts(function, inst, lacks);
    case OP_ABS:
    case OP_SIGN:
    case OP_MIN:
    case OP_MAX:
    case OP_CLAMP: return lacks & LACKS_130_FUNCTIONS && scalar_is_integer(inst->type->scalar);
    case OP_REMAINDER:
    case OP_IS_NAN:
    case OP_IS_INFINITE:
    case OP_TRUNC:
    case OP_ROUND:
    case OP_ROUND_EVEN:
    case OP_MODF_FRACTION: return lacks & LACKS_130_FUNCTIONS;
    case OP_TRANSPOSE:
    case OP_OUTER_PRODUCT: return lacks & LACKS_TRANSPOSE;
    case OP_DETERMINANT:
    case OP_INVERSE: return lacks & LACKS_INVERSE;
    case OP_FMA: return lacks & LACKS_FMA && inst->type->scalar != SCALAR_DOUBLE;
    default: return inst->op >= OP_SINH && inst->op <= OP_ATANH && lacks & LACKS_130_FUNCTIONS;
    }
}

static Value lesser_or_greater(Builder *builder, Op op, Value a, Value b) {
    return build_select(builder, build_binary(builder, op == OP_MIN ? OP_LESS : OP_GREATER, a, b), a, b);
}

static Value integer_function(Builder *builder, Op op, const Type *type, const Value *values) {
    Value a = values[0], zero = constant_zero(builder->module, type);
    switch (op) {
    case OP_ABS: return lesser_or_greater(builder, OP_MAX, a, build_unary(builder, OP_NEGATE, a));
    case OP_SIGN: {
        Value positive = build_convert(builder, build_binary(builder, OP_GREATER, a, zero), type->scalar);
        return build_binary(builder, OP_SUBTRACT, positive,
                            build_convert(builder, build_binary(builder, OP_LESS, a, zero), type->scalar));
    }
    case OP_CLAMP:
        return lesser_or_greater(builder, OP_MIN, lesser_or_greater(builder, OP_MAX, a, values[1]), values[2]);
    default: return lesser_or_greater(builder, op, a, values[1]);
    }
}

static Value by_parts(Builder *builder, Op op, const Type *type, const Value *values, uint32_t count) {
    if (type->kind == TYPE_SCALAR ||
        (op == OP_SELECT && is_numeric(type) && built_type(builder, values[0])->kind == TYPE_SCALAR))
        return op >= OP_ABS ? integer_function(builder, op, type, values) : build(builder, op, type, 0, values, count);
    Value *parts = NEW_UNINITIALIZED(builder->module->job->scratch, Value, part_count(type));
    FOR_RANGE (part, part_count(type)) {
        Value picked[INLINE_OPERANDS];
        FOR_RANGE (i, count)
            picked[i] =
                build_extract(builder, values[i], built_type(builder, values[i])->kind == TYPE_SCALAR ? 0 : part);
        parts[part] = by_parts(builder, op, part_type(type, part), picked, count);
    }
    return build_construct(builder, type, parts, part_count(type));
}

static Value spell_out(Builder *builder, const Inst *inst, const Value *values, unsigned lacks) {
    unsigned newer = lacks & LACKS_130_FUNCTIONS ? FEATURE_TRUNC | FEATURE_ROUND_EVEN : 0;
    Expander expander = {builder, 0, ~newer};
    if (inst->op == OP_RECIPROCAL)
        return number_by(&expander, OP_DIVIDE, 1, values[0]);
    if (inst->op == OP_REMAINDER)
        return build_binary(
            builder, OP_SUBTRACT, values[0],
            build_binary(builder, OP_MULTIPLY, build_binary(builder, OP_DIVIDE, values[0], values[1]), values[1]));
    if (inst->op == OP_SELECT || inst->op == OP_AND || inst->op == OP_OR || scalar_is_integer(inst->type->scalar))
        return by_parts(builder, inst->op, inst->type, values, inst->count);
    return expand(&expander, inst->op, inst->type, values, inst->count);
}

static bool has_lacked(const Function *function, unsigned lacks) {
    FOR_EACH_INST (value, function)
        if (is_lacked(function, &function->body.insts[value], lacks))
            return true;
    return false;
}

static Value lower_inst(Rewriter *rewriter, Value value, const Inst *inst, void *user) {
    unsigned lacks = *(const unsigned *)user;
    return is_lacked(&rewriter->old, inst, lacks)
               ? spell_out(&rewriter->builder, inst, rewrite_operands(rewriter, inst), lacks)
               : rewrite_copy(rewriter, value);
}

/* A second round takes the selects and reciprocals that the first one's recipes use. */
void lower_for_glsl(Function *function, unsigned lacks) {
    while (has_lacked(function, lacks))
        rewrite_function(function, lower_inst, &lacks);
}

void lower_switches(Function *function) {
    if (find_op(function, OP_SWITCH))
        lower_jumps(function, SWZ_LOWER_SWITCH | LOWER_REGIONS);
}
