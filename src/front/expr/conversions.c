/* Implicit conversions (GLSL 4.60, 4.1.10 and 6.1; GL_EXT_shader_explicit_arithmetic_types). */
#include "front/expr/expression.h"

static bool integer_converts_to_integer(const Parser *parser, Scalar from, Scalar to) {
    if (from == SCALAR_INT && to == SCALAR_UINT)
        return has_feature(parser, FEATURE_INT_TO_UINT);
    if (from == SCALAR_UINT && to == SCALAR_INT64 && !is_vulkan(parser))
        return has_extension(&parser->language, EXT_shader_explicit_arithmetic_types_int64);
    return to > from;
}

bool scalar_converts(const Parser *parser, Scalar from, Scalar to) {
    if (from == to)
        return true;
    if (from == SCALAR_BOOL || to < from || scalar_is_microscaling(to) || from == SCALAR_UE8M0)
        return false;
    /* The sized types bring their conversions with them, to ES too. */
    if (scalar_bits(from) == 32 && scalar_bits(to) == 32 && !has_feature(parser, FEATURE_IMPLICIT_CONVERSIONS))
        return false;
    if (scalar_is_integer(to))
        return integer_converts_to_integer(parser, from, to);
    if (scalar_is_integer(from))
        return to >= SCALAR_HALF && scalar_bits(to) >= scalar_bits(from);
    return scalar_bits(to) > scalar_bits(from);
}

bool converts(const Parser *parser, const Type *from, const Type *to) {
    return from == to || (is_numeric(from) && from->rows == to->rows && from->columns == to->columns &&
                          scalar_converts(parser, from->scalar, to->scalar));
}

static bool is_promotion(Scalar from, Scalar to) {
    return scalar_is_float(from) ? to == (from == SCALAR_FLOAT ? SCALAR_DOUBLE : SCALAR_FLOAT)
                                 : scalar_bits(from) < 32 && to == SCALAR_INT;
}

bool converts_better(const Type *from, const Type *first, const Type *second) {
    if (first == second || second == from || first == from)
        return first == from && second != from;
    Scalar source = from->scalar, a = first->scalar, b = second->scalar;
    if (is_promotion(source, a) != is_promotion(source, b))
        return is_promotion(source, a);
    if (scalar_is_float(a) == scalar_is_float(b))
        return a < b;
    /* Core GLSL does not rank int to uint against int to float; the sized types prefer to stay integers. */
    return scalar_is_integer(a) && (scalar_bits(source) != 32 || scalar_bits(a) != 32);
}

void convert_to(Parser *parser, Expr *expr, const Type *type) {
    if (expr->type == type)
        return;
    if (expr->kind == EXPR_VALUE && !expr->flags && type->kind == TYPE_SCALAR && expr->type->kind == TYPE_SCALAR) {
        become_value(parser, expr, constant_convert(parser->module, expr->value, type->scalar));
        expr->type = type;
        return;
    }
    Expr *operand = pool_alloc(parser, sizeof *operand);
    *operand = *expr;
    operand->next = NULL;
    *expr = (Expr){.type = type,
                   .first = operand,
                   .next = expr->next,
                   .range = operand->range,
                   .kind = EXPR_UNARY,
                   .op = OP_CONVERT,
                   .precision = operand->precision};
    absorb(expr, operand);
    fold(parser, expr);
}

static const char *conversion_hint(Parser *parser, const Expr *expr, const Type *to) {
    const Type *from = expr->type;
    if (from->kind == TYPE_ARRAY && to->kind == TYPE_ARRAY && from->element == to->element)
        return "; make the two sizes agree";
    if (!is_numeric(from) || !is_numeric(to))
        return "";
    if (from == INT_TYPE && to == FLOAT_TYPE && is_known(expr))
        return arena_printf(parser->scratch, "; write %ld.0", (long)constant_integer(parser->module, expr->value));
    if (from->kind == TYPE_VECTOR && is_scalar_or_vector(to) && from->scalar == to->scalar && to->rows < from->rows)
        return arena_printf(parser->scratch, "; pick components with a swizzle such as .%.*s", to->rows, "xyzw");
    if (from->kind == TYPE_VECTOR && to->kind == TYPE_VECTOR && to->rows > from->rows)
        return arena_printf(parser->scratch, "; supply the missing components with %s(..., 1.0)", spell(parser, to));
    return arena_printf(parser->scratch, "; convert it with %s(...)", spell(parser, to));
}

bool coerce(Parser *parser, Expr *expr, const Type *type, const char *what) {
    if (LIKELY(expr->type == type))
        return !is_error(expr);
    if (converts(parser, expr->type, type)) {
        convert_to(parser, expr, type);
        return true;
    }
    if (!is_error(expr) && type != ERROR_TYPE)
        complain(parser, expr->range, "%s needs '%s', but this is '%s'%s", what, spell(parser, type),
                 spell(parser, expr->type), conversion_hint(parser, expr, type));
    return false;
}

bool unify_scalars(Parser *parser, Expr *left, Expr *right) {
    Scalar a = left->type->scalar, b = right->type->scalar;
    if (a == b)
        return true;
    if (!is_numeric(left->type) || !is_numeric(right->type) || !scalar_converts(parser, MIN(a, b), MAX(a, b)))
        return false;
    Expr *lesser = a < b ? left : right;
    convert_to(parser, lesser, with_scalar(lesser->type, MAX(a, b)));
    return true;
}

static const char *condition_hint(const Expr *condition) {
    const Type *type = condition->type;
    if (condition->kind == EXPR_ASSIGN && condition->op == OP_NOP)
        return "; to compare, write '=='";
    if (type->kind == TYPE_VECTOR && type->scalar == SCALAR_BOOL)
        return "; reduce it with any() or all()";
    return type->kind == TYPE_SCALAR ? "; compare it with zero" : "";
}

bool check_condition(Parser *parser, Expr *condition) {
    const Type *type = condition->type;
    if (type == BOOL_TYPE || is_error(condition))
        return !is_error(condition);
    complain(parser, condition->range, "a condition must be a bool, not '%s'%s", spell(parser, type),
             condition_hint(condition));
    return false;
}
