/* The grammar of expressions (GLSL 4.60, 5.1). */
#include "front/decl/declaration.h"

enum { PRECEDENCE_OR = 1, PRECEDENCE_ADDITION = 10 };

static const uint8_t precedences[256] = {
    [TOKEN_OR] = PRECEDENCE_OR,
    [TOKEN_XOR] = 2,
    [TOKEN_AND] = 3,
    [TOKEN_BAR] = 4,
    [TOKEN_CARET] = 5,
    [TOKEN_AMPERSAND] = 6,
    [TOKEN_EQUAL] = 7,
    [TOKEN_NOT_EQUAL] = 7,
    [TOKEN_LESS] = 8,
    [TOKEN_GREATER] = 8,
    [TOKEN_LESS_EQUAL] = 8,
    [TOKEN_GREATER_EQUAL] = 8,
    [TOKEN_SHIFT_LEFT] = 9,
    [TOKEN_SHIFT_RIGHT] = 9,
    [TOKEN_PLUS] = PRECEDENCE_ADDITION,
    [TOKEN_MINUS] = PRECEDENCE_ADDITION,
    [TOKEN_STAR] = 11,
    [TOKEN_SLASH] = 11,
    [TOKEN_PERCENT] = 11,
};

/* GL_NV_cooperative_matrix2 has built-ins that take the name of a function. */
static Expr *parse_argument(Parser *parser) {
    if (UNLIKELY(has_extension(&parser->language, NV_cooperative_matrix2)) && next_is(parser, TOKEN_IDENTIFIER)) {
        const Symbol *symbol = parser->token.identifier->symbol;
        Range range = token_range(&parser->token);
        if (symbol && symbol->kind == SYMBOL_FUNCTION && peek(parser)->kind != TOKEN_LEFT_PAREN) {
            advance(parser);
            return make_function_argument(parser, symbol, range);
        }
    }
    return parse_assignment(parser);
}

/* arguments: '(' [ 'void' | assignment { ',' assignment } ] ')'. Sets `failed` if any has an error. */
static Expr *parse_arguments(Parser *parser, bool *failed) {
    Position opener = parser->token.position;
    Expr *first = NULL, **link = &first;
    expect(parser, TOKEN_LEFT_PAREN);
    skip_lone_void(parser);
    if (!next_is(parser, TOKEN_RIGHT_PAREN)) {
        do {
            Expr *argument = parse_argument(parser);
            if (argument->type == VOID_TYPE)
                argument = REJECT(parser, argument->range, "a call that returns void cannot be an argument");
            *failed |= is_error(argument);
            *link = argument;
            link = &argument->next;
        } while (accept(parser, TOKEN_COMMA));
    }
    expect_closing(parser, TOKEN_RIGHT_PAREN, opener);
    *failed |= next_is(parser, TOKEN_ABANDONED);
    return first;
}

static Expr *parse_constructor(Parser *parser, const Type *type, Position start) {
    bool failed = type == ERROR_TYPE;
    if (!next_is(parser, TOKEN_LEFT_PAREN) && !failed) {
        complain(parser, range_from(parser, start), "'%s' is a type; to make a value of it, write %s(...)",
                 spell(parser, type), spell(parser, type));
        abandon(parser);
    }
    Expr *arguments = parse_arguments(parser, &failed);
    Range range = range_from(parser, start);
    return failed ? error_expr(parser, range) : make_constructor(parser, type, arguments, range);
}

static bool names_subroutine_uniform(const Symbol *symbol) {
    return symbol && symbol->kind == SYMBOL_VARIABLE && symbol->type->kind == TYPE_SUBROUTINE;
}

static Expr *parse_name(Parser *parser) {
    Identifier *name = parser->token.identifier;
    Range range = token_range(&parser->token);
    const Symbol *symbol = find_symbol(parser, name);
    if (symbol && symbol->kind == SYMBOL_TYPE)
        return parse_constructor(parser, parse_type(parser, NULL), range.first);
    advance(parser);
    if (!next_is(parser, TOKEN_LEFT_PAREN) || names_subroutine_uniform(symbol))
        return make_name(parser, name, range);
    bool failed = false;
    Expr *arguments = parse_arguments(parser, &failed);
    return failed ? error_expr(parser, range)
                  : make_call(parser, name, range, arguments, range_from(parser, range.first));
}

static Expr *parse_number(Parser *parser) {
    static const uint8_t features[SCALAR_COUNT] = {
        [SCALAR_UINT] = FEATURE_UNSIGNED, [SCALAR_INT16] = FEATURE_INT16,  [SCALAR_UINT16] = FEATURE_INT16,
        [SCALAR_INT64] = FEATURE_INT64,   [SCALAR_UINT64] = FEATURE_INT64, [SCALAR_HALF] = FEATURE_FLOAT16,
        [SCALAR_DOUBLE] = FEATURE_DOUBLE, [SCALAR_E2M1] = FEATURE_E2M1,    [SCALAR_E2M3] = FEATURE_E2M3,
        [SCALAR_E3M2] = FEATURE_E3M2,     [SCALAR_UE8M0] = FEATURE_UE8M0,  [SCALAR_MXINT8] = FEATURE_MXINT8};
    const Token *token = &parser->token;
    Expr *expr = new_expr(parser, EXPR_VALUE, scalar_type(token->scalar), token_range(token));
    expr->value = constant_from_bits(parser->module, token->scalar, token->bits);
    if (features[token->scalar] && !need_feature(parser, features[token->scalar], expr->range))
        expr = error_expr(parser, expr->range);
    advance(parser);
    return expr;
}

static Expr *parse_unary(Parser *parser);

static bool at_cast_type(Parser *parser) {
    const Symbol *symbol = next_is(parser, TOKEN_IDENTIFIER) ? parser->token.identifier->symbol : NULL;
    return (next_is(parser, TOKEN_TYPE) || (symbol && symbol->kind == SYMBOL_TYPE)) &&
           peek(parser)->kind == TOKEN_RIGHT_PAREN;
}

/* cast: '(' type ')' unary (GL_NV_explicit_typecast) */
static COLD Expr *parse_cast(Parser *parser, Position opener) {
    if (!has_extension(&parser->language, NV_explicit_typecast)) {
        Range range = token_range(&parser->token);
        complain(parser, range, "GLSL has no casts; write %s(...)", parser->token.identifier->text);
        abandon(parser);
        return error_expr(parser, range);
    }
    const Type *type = parse_type(parser, NULL);
    expect_closing(parser, TOKEN_RIGHT_PAREN, opener);
    enter_nesting(parser);
    Expr *operand = parse_unary(parser);
    leave_nesting(parser);
    Range range = range_from(parser, opener);
    if (is_error(operand) || type == ERROR_TYPE)
        return error_expr(parser, range);
    if (!is_numeric(type) && type->kind != TYPE_POINTER)
        return REJECT(parser, range, "nothing can be cast to '%s'; use a constructor", spell(parser, type));
    return make_constructor(parser, type, operand, range);
}

static Expr *parse_parenthesized(Parser *parser) {
    Position opener = parser->token.position;
    expect(parser, TOKEN_LEFT_PAREN);
    if (UNLIKELY(at_cast_type(parser)))
        return parse_cast(parser, opener);
    Expr *inner = parse_expression(parser);
    expect_closing(parser, TOKEN_RIGHT_PAREN, opener);
    inner->range = range_from(parser, opener);
    return inner;
}

static COLD Expr *parse_rare_primary(Parser *parser) {
    Range range = token_range(&parser->token);
    if (next_is(parser, TOKEN_STRING)) {
        Expr *string = value_expr(parser, string_value(parser->module, parser->token.text), range);
        string->flags = EXPR_VARIES;
        advance(parser);
        return string;
    }
    if (next_is(parser, TOKEN_FLAG) && (current_word(parser)->data & ~(uint32_t)QUALIFIER_NONUNIFORM) == 0) {
        bool nonuniform = current_word(parser)->data;
        advance(parser);
        Expr *inner = parse_parenthesized(parser);
        return nonuniform ? make_nonuniform(inner) : inner;
    }
    if (at_type(parser))
        return parse_constructor(parser, parse_type(parser, NULL), range.first);
    syntax_error(parser, "an expression");
    return error_expr(parser, range);
}

/* primary: name | literal | '(' expression ')' | ( name | type ) arguments */
static Expr *parse_primary(Parser *parser) {
    Range range = token_range(&parser->token);
    if (UNLIKELY(parser->pending_type)) {
        const Type *type = parser->pending_type;
        parser->pending_type = NULL;
        return parse_constructor(parser, type, parser->pending_type_position);
    }
    switch (parser->token.kind) {
    case TOKEN_IDENTIFIER: return parse_name(parser);
    case TOKEN_NUMBER: return parse_number(parser);
    case TOKEN_LEFT_PAREN: return parse_parenthesized(parser);
    case TOKEN_TYPE: return parse_constructor(parser, parse_type(parser, NULL), range.first);
    case TOKEN_BOOLEAN: {
        Value truth = constant_bool(parser->module, current_word(parser)->data);
        advance(parser);
        return value_expr(parser, truth, range);
    }
    default: return parse_rare_primary(parser);
    }
}

/* selection: '.' name | '.' 'length' '(' ')' */
static Expr *parse_selection(Parser *parser, Expr *base) {
    advance(parser);
    Range range = token_range(&parser->token);
    Identifier *field = expect_identifier(parser, "the name of a member or a swizzle");
    if (!field)
        return error_expr(parser, range);
    if (!next_is(parser, TOKEN_LEFT_PAREN))
        return is_error(base) ? base : make_field(parser, base, field, range);
    bool failed = is_error(base);
    const Expr *arguments = parse_arguments(parser, &failed);
    if (failed)
        return error_expr(parser, range);
    bool is_wide = same_string(field->text, "length64") && has_extension(&parser->language, EXT_shader_64bit_indexing);
    if (!same_string(field->text, "length") && !is_wide)
        return REJECT(parser, range, "GLSL has no methods but length(); call a function as %s(value)", field->text);
    if (arguments)
        return REJECT(parser, arguments->range, "the method length() takes no arguments");
    Expr *length = make_length(parser, base, range_from(parser, base->range.first));
    if (is_wide && length->kind == EXPR_LENGTH && base->type->kind == TYPE_ARRAY)
        length->type = scalar_type(SCALAR_INT64);
    else if (is_wide && !is_error(length))
        convert_to(parser, length, scalar_type(SCALAR_INT64));
    return length;
}

static Expr *parse_subscript(Parser *parser, Expr *base) {
    Position opener = parser->token.position;
    advance(parser);
    Expr *index = parse_expression(parser);
    expect_closing(parser, TOKEN_RIGHT_BRACKET, opener);
    Range range = range_from(parser, base->range.first);
    return is_error(base) || is_error(index) ? error_expr(parser, range) : make_index(parser, base, index, range);
}

static Expr *parse_subroutine_call(Parser *parser, Expr *uniform) {
    bool failed = false;
    Expr *arguments = parse_arguments(parser, &failed);
    Range range = range_from(parser, uniform->range.first);
    return failed ? error_expr(parser, range) : make_subroutine_call(parser, uniform, arguments, range);
}

/* postfix: primary { selection | '[' expression ']' | arguments | '++' | '--' } */
static Expr *parse_postfix(Parser *parser) {
    Expr *expr = parse_primary(parser);
    uint32_t nesting = parser->nesting;
    for (;; enter_nesting(parser)) {
        if (next_is(parser, TOKEN_DOT)) {
            expr = parse_selection(parser, expr);
        } else if (next_is(parser, TOKEN_LEFT_BRACKET)) {
            expr = parse_subscript(parser, expr);
        } else if (next_is(parser, TOKEN_INCREMENT) || next_is(parser, TOKEN_DECREMENT)) {
            expr = make_step(parser, &parser->token, expr, EXPR_POSTFIX);
            advance(parser);
        } else if (next_is(parser, TOKEN_LEFT_PAREN) && expr->type->kind == TYPE_SUBROUTINE) {
            expr = parse_subroutine_call(parser, expr);
        } else {
            parser->nesting = nesting;
            return expr;
        }
    }
}

/* unary: { '+' | '-' | '!' | '~' | '++' | '--' } postfix */
static Expr *parse_unary(Parser *parser) {
    unsigned kind = parser->token.kind;
    bool steps = kind == TOKEN_INCREMENT || kind == TOKEN_DECREMENT;
    if (!steps && kind != TOKEN_MINUS && kind != TOKEN_PLUS && kind != TOKEN_BANG && kind != TOKEN_TILDE)
        return parse_postfix(parser);
    Token sign = parser->token;
    advance(parser);
    enter_nesting(parser);
    Expr *operand = parse_unary(parser);
    leave_nesting(parser);
    return steps ? make_step(parser, &sign, operand, EXPR_ASSIGN) : make_unary(parser, &sign, operand);
}

/* Every binary operator that binds at least this tightly. */
static Expr *parse_binary(Parser *parser, unsigned least_precedence) {
    Expr *left = parse_unary(parser);
    while (precedences[parser->token.kind] >= least_precedence) {
        Token sign = parser->token;
        advance(parser);
        enter_nesting(parser);
        Expr *right = parse_binary(parser, precedences[sign.kind] + 1u);
        leave_nesting(parser);
        left = make_binary(parser, &sign, left, right);
    }
    return left;
}

Expr *parse_template_argument(Parser *parser) {
    return parse_binary(parser, PRECEDENCE_ADDITION);
}

static Expr *parse_assignment_to(Parser *parser, Expr *target) {
    if (parser->token.kind < TOKEN_ASSIGN || parser->token.kind > TOKEN_BAR_ASSIGN)
        return target;
    Token sign = parser->token;
    advance(parser);
    enter_nesting(parser);
    Expr *value = parse_assignment(parser);
    leave_nesting(parser);
    return make_assignment(parser, &sign, target, value);
}

/* A condition and its first arm, which wait for the rest of a chain of '?:'. */
typedef struct Choice {
    struct Choice *previous;
    Expr *condition, *if_true;
} Choice;

static NO_INLINE Expr *parse_choices(Parser *parser, Expr *expr) {
    Choice *choice = NULL;
    while (next_is(parser, TOKEN_QUESTION)) {
        Position opener = parser->token.position;
        advance(parser);
        Choice *previous = choice;
        choice = pool_alloc(parser, sizeof *choice);
        *choice = (Choice){previous, expr, parse_expression(parser)};
        expect_closing(parser, TOKEN_COLON, opener);
        expr = parse_binary(parser, PRECEDENCE_OR);
    }
    for (expr = parse_assignment_to(parser, expr); choice; choice = choice->previous)
        expr = make_conditional(parser, choice->condition, choice->if_true, expr);
    return expr;
}

/* conditional: binary [ '?' expression ':' assignment ] */
Expr *parse_conditional(Parser *parser) {
    enter_nesting(parser);
    Expr *expr = parse_binary(parser, PRECEDENCE_OR);
    if (next_is(parser, TOKEN_QUESTION))
        expr = parse_choices(parser, expr);
    leave_nesting(parser);
    return expr;
}

/* assignment: conditional [ assignment-operator assignment ] */
Expr *parse_assignment(Parser *parser) {
    return parse_assignment_to(parser, parse_conditional(parser));
}

/* expression: assignment { ',' assignment } */
Expr *parse_expression(Parser *parser) {
    Expr *expr = parse_assignment(parser);
    while (accept(parser, TOKEN_COMMA))
        expr = make_sequence(parser, expr, parse_assignment(parser));
    return expr;
}

Expr *check_constant_integer(Parser *parser, Expr *expr, bool may_specialize, const char *what) {
    if (is_error(expr))
        return NULL;
    if (!is_integer_scalar(expr->type))
        complain(parser, expr->range, "%s must be an integer, not '%s'", what, spell(parser, expr->type));
    else if (!is_constant_expression(expr))
        complain(parser, expr->range, "%s must be a constant expression; use a literal or a const variable", what);
    else if (!may_specialize && !is_known(expr))
        complain(parser, expr->range, "%s cannot depend on a specialization constant", what);
    else
        return expr;
    return NULL;
}
