/* The type rules of operators (GLSL 4.60, 5.7 to 5.10). */
#include "front/expr/expression.h"
#include "ir/layout.h"

static const uint8_t binary_ops[TOKEN_KIND_COUNT] = {
    [TOKEN_STAR] = OP_MULTIPLY,
    [TOKEN_SLASH] = OP_DIVIDE,
    [TOKEN_PERCENT] = OP_REMAINDER,
    [TOKEN_PLUS] = OP_ADD,
    [TOKEN_MINUS] = OP_SUBTRACT,
    [TOKEN_SHIFT_LEFT] = OP_SHIFT_LEFT,
    [TOKEN_SHIFT_RIGHT] = OP_SHIFT_RIGHT,
    [TOKEN_AMPERSAND] = OP_BIT_AND,
    [TOKEN_CARET] = OP_BIT_XOR,
    [TOKEN_BAR] = OP_BIT_OR,
    [TOKEN_LESS] = OP_LESS,
    [TOKEN_GREATER] = OP_GREATER,
    [TOKEN_LESS_EQUAL] = OP_LESS_EQUAL,
    [TOKEN_GREATER_EQUAL] = OP_GREATER_EQUAL,
    [TOKEN_EQUAL] = OP_EQUAL,
    [TOKEN_NOT_EQUAL] = OP_NOT_EQUAL,
    [TOKEN_AND] = OP_AND,
    [TOKEN_XOR] = OP_NOT_EQUAL,
    [TOKEN_OR] = OP_OR,
};

/* bfloat16 and the 8-bit floats can only be stored and converted. */
static bool has_arithmetic(const Type *type) {
    return (is_numeric(type) || type->kind == TYPE_COOPERATIVE_MATRIX) &&
           (scalar_is_integer(type->scalar) || type->scalar >= SCALAR_HALF);
}

static bool is_shift(Op op) {
    return op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
}

static const char *operand_hint(TokenKind sign, const Type *left, const Type *right) {
    static const char *const comparisons[] = {
        "; compare vectors with lessThan()", "; compare vectors with greaterThan()",
        "; compare vectors with lessThanEqual()", "; compare vectors with greaterThanEqual()"};
    if (!is_numeric(left) || !is_numeric(right))
        return "";
    if (sign == TOKEN_PERCENT && (scalar_is_float(left->scalar) || scalar_is_float(right->scalar)))
        return "; for floats, use mod(x, y)";
    if (sign == TOKEN_CARET && scalar_is_float(left->scalar))
        return "; for a power, use pow(x, y)";
    if (sign >= TOKEN_LESS && sign <= TOKEN_GREATER_EQUAL && (left->kind == TYPE_VECTOR || right->kind == TYPE_VECTOR))
        return comparisons[sign - TOKEN_LESS];
    if (sign >= TOKEN_AND)
        return "; both must be bool";
    if (left->scalar != right->scalar)
        return "; convert one side with a constructor such as float(...)";
    return left->kind != TYPE_SCALAR && right->kind != TYPE_SCALAR
               ? "; make their sizes agree with a swizzle or a constructor"
               : "";
}

static const Type *matrix_product_type(const Type *left, const Type *right) {
    if (left->kind == TYPE_VECTOR)
        return left->rows == right->rows ? vector_type(left->scalar, right->columns) : NULL;
    return left->columns == right->rows ? matrix_type(left->scalar, right->columns, left->rows) : NULL;
}

static const Type *arithmetic_type(Op *op, const Type *left, const Type *right) {
    bool is_cooperative = left->kind == TYPE_COOPERATIVE_MATRIX || right->kind == TYPE_COOPERATIVE_MATRIX;
    bool spreads_scalars = !is_cooperative || *op == OP_MULTIPLY;
    if (spreads_scalars && (left->kind == TYPE_SCALAR || right->kind == TYPE_SCALAR))
        return left->kind == TYPE_SCALAR ? right : left;
    if (*op == OP_MULTIPLY && !is_cooperative && (left->kind == TYPE_MATRIX || right->kind == TYPE_MATRIX)) {
        *op = OP_MATRIX_MULTIPLY;
        return matrix_product_type(left, right);
    }
    return left == right ? left : NULL;
}

/* The other operand is a scalar, or as long. Only a scalar is converted. */
static COLD const Type *long_vector_operation_type(Parser *parser, Op op, Expr *left, Expr *right) {
    const Type *type = is_long_vector(left->type) ? left->type : right->type;
    Expr *other = type == left->type ? right : left;
    const Type *component = component_type(other->type);
    bool shifts = is_shift(op);
    if (op > OP_SHIFT_RIGHT || component->kind != TYPE_SCALAR || !has_arithmetic(type->element) ||
        (op > OP_DIVIDE && !is_integer(type->element)) || (shifts && (other == left || !is_integer(component))))
        return NULL;
    if (is_long_vector(other->type))
        return other->type == (shifts ? long_vector_of(parser->module, type, component->scalar) : type) ? type : NULL;
    if (!shifts && !converts(parser, component, type->element))
        return NULL;
    convert_to(parser, other, shifts ? component : type->element);
    return type;
}

/* Converts the operands as the operator needs, and gives the result's type, or NULL. */
static const Type *binary_type(Parser *parser, Op *op, Expr *left, Expr *right) {
    /* A kind that has no arithmetic of its own may convert to the other operand's. */
    if (has_arithmetic(left->type) != has_arithmetic(right->type) && !is_shift(*op))
        unify_scalars(parser, left, right);
    if (!has_arithmetic(left->type) || !has_arithmetic(right->type))
        return is_long_vector(left->type) || is_long_vector(right->type)
                   ? long_vector_operation_type(parser, *op, left, right)
                   : NULL;
    bool on_integers = is_integer(left->type) && is_integer(right->type);
    switch (*op) {
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return on_integers && (right->type->rows == 1 || right->type->rows == left->type->rows) ? left->type : NULL;
    case OP_LESS:
    case OP_GREATER:
    case OP_LESS_EQUAL:
    case OP_GREATER_EQUAL:
        return left->type->kind == TYPE_SCALAR && right->type->kind == TYPE_SCALAR && unify_scalars(parser, left, right)
                   ? BOOL_TYPE
                   : NULL;
    default:
        if ((*op > OP_DIVIDE && !on_integers) || !unify_scalars(parser, left, right))
            return NULL;
        return arithmetic_type(op, left->type, right->type);
    }
}

static bool needs_integer_feature(Op op) {
    return op >= OP_REMAINDER && op <= OP_SHIFT_RIGHT;
}

static Expr *bitcast_expr(Parser *parser, Expr *operand, const Type *type) {
    return make_reinterpretation(parser, type, operand, operand->range);
}

static Expr *wide_operation(Parser *parser, Op op, Expr *left, Expr *right) {
    return fold(parser, new_operation(parser, EXPR_BINARY, op, left->type, left->range, pair(left, right)));
}

static Expr *pointee_size(Parser *parser, const Type *pointer, Scalar scalar, Range range) {
    const Type *block = pointer->element;
    if (!block || block->contents & HOLDS_UNSIZED_ARRAY)
        return REJECT(parser, range, "arithmetic on '%s' needs a block of known size", pointer->name);
    uint32_t end = 0;
    FOR_RANGE (i, block->length)
        place_member(&block->members[i], block->packing, false, &end);
    return value_expr(parser, constant_from_bits(parser->module, scalar, round_up(end, pointer->length)), range);
}

/* An integer as a number of bytes (GL_EXT_buffer_reference2). */
static Expr *pointer_step(Parser *parser, const Type *pointer, Expr *count) {
    convert_to(parser, count, scalar_type(SCALAR_UINT64));
    return wide_operation(parser, OP_MULTIPLY, count, pointee_size(parser, pointer, SCALAR_UINT64, count->range));
}

static Expr *make_pointer_arithmetic(Parser *parser, Op op, Expr *left, Expr *right) {
    const Type *address = scalar_type(SCALAR_UINT64), *distance = scalar_type(SCALAR_INT64);
    const Type *pointer = left->type->kind == TYPE_POINTER ? left->type : right->type;
    if (op == OP_SUBTRACT && left->type == right->type) {
        Expr *bytes =
            wide_operation(parser, op, bitcast_expr(parser, left, distance), bitcast_expr(parser, right, distance));
        return wide_operation(parser, OP_DIVIDE, bytes, pointee_size(parser, pointer, SCALAR_INT64, left->range));
    }
    if ((op == OP_ADD || op == OP_SUBTRACT) && is_integer_scalar(right->type))
        return bitcast_expr(
            parser,
            wide_operation(parser, op, bitcast_expr(parser, left, address), pointer_step(parser, pointer, right)),
            pointer);
    if (op == OP_ADD && is_integer_scalar(left->type))
        return bitcast_expr(
            parser,
            wide_operation(parser, op, pointer_step(parser, pointer, left), bitcast_expr(parser, right, address)),
            pointer);
    return NULL;
}

bool check_copyable(Parser *parser, const Expr *expr, const char *action) {
    const Type *type = expr->type;
    if (LIKELY(is_numeric(type)))
        return true;
    bool is_handle = is_bindless(parser) && !(type->contents & HOLDS_ATOMIC_COUNTER);
    if (type == VOID_TYPE || type == STRING_TYPE || without_arrays(type)->kind == TYPE_BLOCK ||
        (type->contents & HOLDS_OPAQUE && !is_handle))
        complain(parser, expr->range, "a value of type '%s' cannot be %s", spell(parser, type), action);
    else if (type->contents & HOLDS_UNSIZED_ARRAY)
        complain(parser, expr->range, "an array with no size cannot be %s; declare its size", action);
    else if (type->kind == TYPE_ARRAY || (type->contents & HOLDS_ARRAY && is_es(parser)))
        return need_feature(parser, FEATURE_ARRAY_VALUES, expr->range);
    else
        return true;
    return false;
}

static Expr *make_equality(Parser *parser, Op op, Expr *left, Expr *right) {
    if (is_numeric(left->type) && left->type->rows == right->type->rows && left->type->columns == right->type->columns)
        unify_scalars(parser, left, right);
    const Type *type = left->type;
    if (type != right->type ||
        type->contents & (HOLDS_OPAQUE | HOLDS_POINTER | HOLDS_SPECIALIZED_ARRAY | HOLDS_COOPERATIVE_MATRIX))
        return NULL;
    if (!check_copyable(parser, left, "compared"))
        return error_expr(parser, left->range);
    if (type->scalar_count > (uint32_t)parser->job->limits[LIMIT_OPERANDS])
        fail_limit(parser->job, left->range, LIMIT_OPERANDS, "the size of the values compared");
    return new_operation(parser, EXPR_EQUALITY, op, BOOL_TYPE, spanning(left, right), pair(left, right));
}

/* NULL if the operands do not suit. */
static Expr *make_operation(Parser *parser, const Token *sign, Expr *left, Expr *right) {
    Op op = binary_ops[sign->kind];
    Range range = spanning(left, right);
    if (sign->kind >= TOKEN_AND) {
        if (left->type != BOOL_TYPE || right->type != BOOL_TYPE)
            return NULL;
        return new_operation(parser, sign->kind == TOKEN_XOR ? EXPR_BINARY : EXPR_LOGICAL, op, BOOL_TYPE, range,
                             pair(left, right));
    }
    if (sign->kind >= TOKEN_EQUAL)
        return make_equality(parser, op, left, right);
    if (UNLIKELY(left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER))
        return need_feature(parser, FEATURE_POINTER_ARITHMETIC, range)
                   ? make_pointer_arithmetic(parser, op, left, right)
                   : error_expr(parser, range);
    const Type *type = binary_type(parser, &op, left, right);
    if (!type)
        return NULL;
    if (needs_integer_feature(op) && !need_feature(parser, FEATURE_INTEGERS, token_range(sign)))
        return error_expr(parser, range);
    Expr *expr = new_operation(parser, EXPR_BINARY, op, type, range, pair(left, right));
    if (is_shift(op))
        expr->precision = left->precision;
    if ((op != OP_DIVIDE && op != OP_REMAINDER) || !is_integer(type))
        return expr;
    expr->cost = COST_UNSAFE;
    if (op == OP_REMAINDER && is_known(expr))
        become_value(parser, expr, constant_remainder(parser->module, type, left->value, right->value));
    return expr;
}

static COLD Expr *reject_operands(Parser *parser, const Token *sign, TokenKind meaning, const Type *left,
                                  const Type *right) {
    return REJECT(parser, token_range(sign), "'%s' cannot take '%s' and '%s'%s", punctuator_spelling(sign->kind),
                  spell(parser, left), spell(parser, right), operand_hint(meaning, left, right));
}

Expr *make_binary(Parser *parser, const Token *sign, Expr *left, Expr *right) {
    if (is_error(left) || is_error(right))
        return error_expr(parser, spanning(left, right));
    const Type *left_type = left->type, *right_type = right->type;
    Expr *expr = make_operation(parser, sign, left, right);
    if (!expr)
        return reject_operands(parser, sign, sign->kind, left_type, right_type);
    if (expr->type == BOOL_TYPE)
        expr->precision = PRECISION_NONE;
    return fold(parser, expr);
}

static bool suits_unary(Op op, const Type *type) {
    if (op == OP_NOT)
        return type == BOOL_TYPE;
    return op == OP_BIT_NOT ? is_integer(component_type(type)) : has_arithmetic(component_type(type));
}

static const char *unary_hint(Op op, const Type *type) {
    if (op != OP_NOT)
        return "";
    return type->kind == TYPE_VECTOR ? "; for a vector of bools, use not()" : "; it needs a bool";
}

Expr *make_unary(Parser *parser, const Token *sign, Expr *operand) {
    static const uint8_t unary_ops[TOKEN_KIND_COUNT] = {
        [TOKEN_PLUS] = OP_NOP, [TOKEN_MINUS] = OP_NEGATE, [TOKEN_BANG] = OP_NOT, [TOKEN_TILDE] = OP_BIT_NOT};
    Op op = unary_ops[sign->kind];
    Range range = {sign->position, operand->range.end};
    const Type *type = operand->type;
    if (is_error(operand))
        return operand;
    if (!suits_unary(op, type))
        return REJECT(parser, range, "'%s' cannot take '%s'%s", punctuator_spelling(sign->kind), spell(parser, type),
                      unary_hint(op, type));
    if (op == OP_BIT_NOT && !need_feature(parser, FEATURE_INTEGERS, range))
        return error_expr(parser, range);
    return fold(parser, new_operation(parser, EXPR_UNARY, op, type, range, operand));
}

static Expr *new_assignment(Parser *parser, ExprKind kind, Op op, Expr *target, Expr *value, Range range) {
    Expr *expr = new_operation(parser, kind, op, target->type, range, pair(target, value));
    expr->flags |= EXPR_VARIES | EXPR_HAS_EFFECTS;
    expr->cost = COST_UNSAFE;
    expr->precision = target->precision;
    return expr;
}

Expr *make_step(Parser *parser, const Token *sign, Expr *operand, ExprKind kind) {
    Range range = kind == EXPR_POSTFIX ? (Range){operand->range.first, token_range(sign).end}
                                       : (Range){sign->position, operand->range.end};
    if (is_error(operand))
        return operand;
    const Type *component = component_type(operand->type);
    if (!has_arithmetic(component) || !is_numeric(component))
        return REJECT(parser, range, "'%s' cannot take '%s'", punctuator_spelling(sign->kind),
                      spell(parser, operand->type));
    if (!check_assignable(parser, operand))
        return error_expr(parser, range);
    Expr *one = value_expr(parser, constant_splat(parser->module, scalar_type(component->scalar), 1), range);
    return new_assignment(parser, kind, sign->kind == TOKEN_INCREMENT ? OP_ADD : OP_SUBTRACT, operand, one, range);
}

static Expr *make_compound_assignment(Parser *parser, const Token *sign, Expr *target, Expr *value) {
    TokenKind meaning = sign->kind - TOKEN_STAR_ASSIGN + TOKEN_STAR;
    Op op = binary_ops[meaning];
    Range range = spanning(target, value);
    if (target->type->kind == TYPE_POINTER && (op == OP_ADD || op == OP_SUBTRACT) && is_integer_scalar(value->type) &&
        need_feature(parser, FEATURE_POINTER_ARITHMETIC, range))
        return new_assignment(parser, EXPR_ASSIGN, op, target, pointer_step(parser, target->type, value), range);
    excuse_reading(parser, target);
    /* Only the right side may be converted. */
    Expr unconverted = *target;
    const Type *value_type = value->type;
    if (binary_type(parser, &op, &unconverted, value) != target->type)
        return reject_operands(parser, sign, meaning, target->type, value_type);
    if (needs_integer_feature(op) && !need_feature(parser, FEATURE_INTEGERS, token_range(sign)))
        return error_expr(parser, range);
    return new_assignment(parser, EXPR_ASSIGN, op, target, value, range);
}

Expr *make_assignment(Parser *parser, const Token *sign, Expr *target, Expr *value) {
    Range range = spanning(target, value);
    if (is_error(target) || is_error(value) || !check_assignable(parser, target))
        return error_expr(parser, range);
    if (sign->kind != TOKEN_ASSIGN)
        return make_compound_assignment(parser, sign, target, value);
    if (!check_copyable(parser, target, "assigned") || !coerce(parser, value, target->type, "the assignment"))
        return error_expr(parser, range);
    return new_assignment(parser, EXPR_ASSIGN, OP_NOP, target, value, range);
}

Expr *make_conditional(Parser *parser, Expr *condition, Expr *if_true, Expr *if_false) {
    Range range = spanning(condition, if_false);
    if (!check_condition(parser, condition) || is_error(if_true) || is_error(if_false))
        return error_expr(parser, range);
    const Type *a = if_true->type, *b = if_false->type;
    if (a != b &&
        !(is_numeric(a) && a->rows == b->rows && a->columns == b->columns && unify_scalars(parser, if_true, if_false)))
        return REJECT(parser, spanning(if_true, if_false),
                      "the arms of '?:' have different types, '%s' and '%s'; convert one with a constructor",
                      spell(parser, a), spell(parser, b));
    if (a != VOID_TYPE && !check_copyable(parser, if_true, "chosen by '?:'"))
        return error_expr(parser, range);
    return fold(parser, new_operation(parser, EXPR_CONDITIONAL, OP_SELECT, if_true->type, range,
                                      pair(condition, pair(if_true, if_false))));
}

Expr *make_sequence(Parser *parser, Expr *left, Expr *right) {
    if (is_error(left) || is_error(right))
        return error_expr(parser, spanning(left, right));
    if (is_es(parser) && (left->type->contents | right->type->contents) & HOLDS_ARRAY &&
        !need_feature(parser, FEATURE_ARRAY_VALUES, spanning(left, right)))
        return error_expr(parser, spanning(left, right));
    Expr *expr = new_operation(parser, EXPR_SEQUENCE, OP_NOP, right->type, spanning(left, right), pair(left, right));
    expr->precision = right->precision;
    if (since(parser, 430, 300) || parser->in_array_size)
        expr->flags |= EXPR_VARIES;
    return fold(parser, expr);
}
