/* Constructors and initializer lists (GLSL 4.60, 5.4 and 4.1.11). */
#include "front/decl/declaration.h"

static Expr *new_constructor(Parser *parser, const Type *type, Expr *arguments, Range range) {
    Expr *expr = new_operation(parser, EXPR_CONSTRUCT, OP_CONSTRUCT, type, range, arguments);
    if (type->contents == HOLDS_BOOL)
        expr->precision = PRECISION_NONE;
    return fold(parser, expr);
}

static Expr *make_numeric(Parser *parser, const Type *type, Expr *arguments, Range range) {
    uint32_t given = 0, wanted = type->scalar_count;
    for (const Expr *argument = arguments; argument; argument = argument->next) {
        if (!is_numeric(argument->type))
            return REJECT(parser, argument->range, "'%s' cannot be made from '%s'", spell(parser, type),
                          spell(parser, argument->type));
        if (given >= wanted)
            return REJECT(parser, argument->range, "too many arguments: '%s' has its %u components without this one",
                          spell(parser, type), (unsigned)wanted);
        if (type->kind == TYPE_MATRIX && argument->type->kind == TYPE_MATRIX) {
            if (arguments->next)
                return REJECT(parser, argument->range, "a matrix made from a matrix takes no other argument");
            if (!need_feature(parser, FEATURE_MATRIX_FROM_MATRIX, range))
                return error_expr(parser, range);
            given = wanted;
        }
        given += argument->type->scalar_count;
    }
    if (given < wanted && given != 1)
        return REJECT(parser, range, "'%s' needs %u components, but these arguments have %u; add %u more",
                      spell(parser, type), (unsigned)wanted, (unsigned)given, (unsigned)(wanted - given));
    return new_constructor(parser, type, arguments, range);
}

/* A long vector, or a scalar or a vector from one. A length that is specialized is not checked. */
static Expr *make_from_components(Parser *parser, const Type *type, Expr *arguments, Range range) {
    uint64_t given = 0;
    bool checked = !type->specialized_length;
    for (const Expr *argument = arguments; argument; argument = argument->next) {
        if (!is_numeric(component_type(argument->type)) || (argument->type->specialized_length && arguments->next))
            return REJECT(parser, argument->range, "'%s' cannot be made from '%s'", spell(parser, type),
                          spell(parser, argument->type));
        if (checked && given >= type->scalar_count)
            return REJECT(parser, argument->range, "too many arguments: '%s' is full without this one",
                          spell(parser, type));
        given += argument->type->scalar_count;
        checked &= !argument->type->specialized_length;
    }
    if (checked && given < type->scalar_count && (arguments->next || arguments->type->kind != TYPE_SCALAR))
        return REJECT(parser, range, "'%s' needs %lu components, but these arguments have %lu", spell(parser, type),
                      (unsigned long)type->scalar_count, (unsigned long)given);
    return new_constructor(parser, type, arguments, range);
}

const Type *sized_like(Parser *parser, const Type *type, const Type *model) {
    if (!(type->contents & HOLDS_UNSIZED_ARRAY) || type->kind != TYPE_ARRAY || model->kind != TYPE_ARRAY)
        return type;
    Type sized = type->length ? *type : *model;
    sized.element = sized_like(parser, type->element, model->element);
    return intern_type(parser->module, &sized);
}

/* Any composite, from one argument for each part. */
static Expr *make_from_parts(Parser *parser, const Type *type, Expr *arguments, Range range) {
    uint32_t count = count_arguments(arguments), index = 0;
    if (count > (uint32_t)parser->job->limits[LIMIT_OPERANDS])
        fail_limit(parser->job, range, LIMIT_OPERANDS, "the number of elements");
    if (type->kind == TYPE_ARRAY && !is_long_vector(type)) {
        if (!need_feature(parser, FEATURE_ARRAY_VALUES, range))
            return error_expr(parser, range);
        if (type->specialized_length)
            return REJECT(parser, range, "an array sized by a specialization constant cannot be constructed");
        type = array_type(parser->module, sized_like(parser, type->element, arguments->type),
                          type->length ? type->length : count);
    }
    if (count != part_count(type))
        return REJECT(parser, range, "'%s' needs %lu values, but %lu are given", spell(parser, type),
                      (unsigned long)part_count(type), (unsigned long)count);
    for (Expr *argument = arguments; argument; argument = argument->next)
        if (!coerce(parser, argument, part_type(type, index++), "the constructor") ||
            (argument->type->contents & (HOLDS_OPAQUE | HOLDS_UNSIZED_ARRAY) &&
             !check_copyable(parser, argument, "put in a constructor")))
            return error_expr(parser, range);
    return new_constructor(parser, type, arguments, range);
}

static bool is_address(const Type *type) {
    return type == vector_type(SCALAR_UINT, 2) || type == scalar_type(SCALAR_UINT64);
}

static bool is_handle(const Parser *parser, const Type *type) {
    return type->kind == TYPE_POINTER ||
           ((type->kind == TYPE_SAMPLER || type->kind == TYPE_IMAGE) && is_bindless(parser));
}

/* Between addresses and buffer references, bindless handles or acceleration structures. */
static bool is_reinterpretation(const Parser *parser, const Type *to, const Type *from) {
    if (is_address(from))
        return is_handle(parser, to) || to->kind == TYPE_ACCELERATION_STRUCTURE;
    return is_handle(parser, from) && (is_address(to) || (to->kind == TYPE_POINTER && from->kind == TYPE_POINTER));
}

Expr *make_reinterpretation(Parser *parser, const Type *type, Expr *operand, Range range) {
    /* An address that is made a reference and back is the constant that it was, so shaders can spell a sizeof. */
    const Expr *origin = operand;
    while (origin->kind == EXPR_UNARY && origin->type->kind == TYPE_POINTER)
        origin = origin->first;
    if (origin->kind == EXPR_VALUE && origin->type == type && is_known(origin))
        return value_expr(parser, origin->value, range);
    Expr *expr = new_operation(parser, EXPR_UNARY, type == operand->type ? OP_NOP : OP_BITCAST, type, range, operand);
    expr->flags |= EXPR_UNFOLDED;
    return expr;
}

static Expr *make_combined_sampler(Parser *parser, const Type *type, Expr *arguments, Range range) {
    ImageShape shape = type->image;
    shape.shadow = false;
    const Type *texture = opaque_type(parser->module, TYPE_TEXTURE, type->scalar, shape);
    if (count_arguments(arguments) != 2 || arguments->type != texture ||
        arguments->next->type->kind != TYPE_SAMPLER_STATE)
        return REJECT(parser, range, "'%s' is made from a '%s' and a 'sampler'", spell(parser, type),
                      spell(parser, texture));
    Expr *expr = new_operation(parser, EXPR_COMBINE, OP_COMBINE, type, range, arguments);
    expr->precision = arguments->precision;
    return expr;
}

/* GL_NV_cooperative_matrix2 lets an accumulator change its use. */
static bool matrix_converts(Parser *parser, const Type *from, const Type *to) {
    enum { USE = 3, ACCUMULATOR = 2 };
    if (from->kind != TYPE_COOPERATIVE_MATRIX || from->parameter_count != to->parameter_count ||
        memcmp(from->parameters, to->parameters, USE * sizeof(Value)) != 0)
        return false;
    return from->parameter_count == USE || from->parameters[USE] == to->parameters[USE] ||
           (has_feature(parser, FEATURE_TENSOR_ADDRESSING) && is_constant(parser->module, to->parameters[USE]) &&
            from->parameters[USE] == constant_uint(parser->module, ACCUMULATOR));
}

static Expr *make_cooperative_matrix(Parser *parser, const Type *type, Expr *argument, Range range) {
    const Type *from = argument->type;
    bool same_shape = matrix_converts(parser, from, type);
    if (argument->next || (from->kind != TYPE_SCALAR && !same_shape))
        return REJECT(parser, range,
                      "a cooperative matrix is made from one scalar, or from one of the same scope, size and use");
    if (!same_shape)
        convert_to(parser, argument, scalar_type(type->scalar));
    Op conversion = from == type ? OP_NOP : OP_CONVERT;
    Expr *expr = new_operation(parser, EXPR_UNARY, same_shape ? conversion : OP_CONSTRUCT, type, range, argument);
    expr->flags |= EXPR_UNFOLDED;
    return expr;
}

Expr *make_constructor(Parser *parser, const Type *type, Expr *arguments, Range range) {
    if (!arguments)
        return REJECT(parser, range, "the constructor of '%s' needs arguments", spell(parser, type));
    if (UNLIKELY(!is_numeric(type) || !is_numeric(arguments->type)) && !arguments->next &&
        is_reinterpretation(parser, type, arguments->type))
        return make_reinterpretation(parser, type, arguments, range);
    if (UNLIKELY(is_long_vector(type) || (is_scalar_or_vector(type) && is_long_vector(arguments->type))))
        return make_from_components(parser, type, arguments, range);
    switch (type->kind) {
    case TYPE_SCALAR:
    case TYPE_VECTOR:
    case TYPE_MATRIX: return make_numeric(parser, type, arguments, range);
    case TYPE_ARRAY:
    case TYPE_STRUCT: return make_from_parts(parser, type, arguments, range);
    case TYPE_COOPERATIVE_MATRIX: return make_cooperative_matrix(parser, type, arguments, range);
    default:
        if (type->kind == TYPE_TEXTURE && arguments->type->kind == TYPE_SAMPLER) {
            complain(parser, range, "in Vulkan GLSL '%s' is a type; call texture(), or use --dialect opengl",
                     spell(parser, type));
            stop_for_dialect(&parser->language);
            return error_expr(parser, range);
        }
        if (type->kind == TYPE_SAMPLER && is_vulkan(parser))
            return make_combined_sampler(parser, type, arguments, range);
        return REJECT(parser, range, "'%s' cannot be made from '%s'", spell(parser, type),
                      spell(parser, arguments->type));
    }
}

static Expr *make_null(Parser *parser, const Type *type, Range range) {
    if (!need_feature(parser, FEATURE_NULL_INITIALIZER, range))
        return error_expr(parser, range);
    if (type->contents & (HOLDS_UNSIZED_ARRAY | HOLDS_OPAQUE))
        return REJECT(parser, range, "'%s' cannot have an empty initializer", spell(parser, type));
    return value_expr(parser, constant_zero(parser->module, type), range);
}

/* One that is past the end is read like the first, and reported when the list is complete. */
static const Type *listed_type(const Type *type, uint32_t index) {
    return type == ERROR_TYPE ? type : part_type(type, index < part_count(type) ? index : 0);
}

/* initializer: assignment | '{' [ initializer { ',' initializer } [ ',' ] ] '}' */
Expr *parse_initializer(Parser *parser, const Type *type) {
    if (!next_is(parser, TOKEN_LEFT_BRACE))
        return parse_assignment(parser);
    Range opener = token_range(&parser->token);
    advance(parser);
    if (accept(parser, TOKEN_RIGHT_BRACE))
        return type == ERROR_TYPE ? error_expr(parser, opener)
                                  : make_null(parser, type, range_from(parser, opener.first));
    if (type != ERROR_TYPE && !need_feature(parser, FEATURE_INITIALIZER_LISTS, opener))
        type = ERROR_TYPE;
    if (type != ERROR_TYPE && !part_count(type) && type->kind != TYPE_ARRAY) {
        complain(parser, opener, "'%s' has no parts to list in braces; leave them out", spell(parser, type));
        type = ERROR_TYPE;
    }
    enter_nesting(parser);
    Expr *first = NULL, **link = &first;
    bool failed = type == ERROR_TYPE;
    for (uint32_t index = 0; !next_is(parser, TOKEN_RIGHT_BRACE); index++) {
        *link = parse_initializer(parser, listed_type(type, index));
        failed |= is_error(*link);
        link = &(*link)->next;
        if (!accept(parser, TOKEN_COMMA))
            break;
    }
    leave_nesting(parser);
    expect_closing(parser, TOKEN_RIGHT_BRACE, opener.first);
    Range range = range_from(parser, opener.first);
    return failed ? error_expr(parser, range) : make_from_parts(parser, type, first, range);
}
