/* The expressions of #if and #line (GLSL 4.60, 3.3), in 64 bits that wrap. */
#include "front/pp/pp.h"

typedef struct Evaluator {
    Preprocessor *pp;
    Token *token;
    uint32_t depth;
    bool failed;
} Evaluator;

static const uint8_t precedences[TOKEN_PRIVATE_END] = {
    [TOKEN_OR] = 1,          [TOKEN_AND] = 2,        [TOKEN_BAR] = 3,           [TOKEN_CARET] = 4,
    [TOKEN_AMPERSAND] = 5,   [TOKEN_EQUAL] = 6,      [TOKEN_NOT_EQUAL] = 6,     [TOKEN_LESS] = 7,
    [TOKEN_GREATER] = 7,     [TOKEN_LESS_EQUAL] = 7, [TOKEN_GREATER_EQUAL] = 7, [TOKEN_SHIFT_LEFT] = 8,
    [TOKEN_SHIFT_RIGHT] = 8, [TOKEN_PLUS] = 9,       [TOKEN_MINUS] = 9,         [TOKEN_STAR] = 10,
    [TOKEN_SLASH] = 10,      [TOKEN_PERCENT] = 10,
};

static int64_t binary(Evaluator *evaluator, unsigned least_precedence, bool evaluated);

static void advance(Evaluator *evaluator) {
    pp_next_expanded(evaluator->pp, evaluator->token);
}

static void expected(Evaluator *evaluator, const char *wanted, const Token *found) {
    if (!evaluator->failed)
        pp_expected(evaluator->pp, wanted, found);
    evaluator->failed = true;
    evaluator->token->kind = TOKEN_END;
}

/* `evaluated` is false on the side of && or || that cannot matter, where values are not errors. */
static int64_t unary(Evaluator *evaluator, bool evaluated) {
    Preprocessor *pp = evaluator->pp;
    Token token = *evaluator->token;
    if (evaluator->depth++ > (uint32_t)pp->job->limits[LIMIT_NESTING_DEPTH])
        fail_limit(pp->job, token_range(&token), LIMIT_NESTING_DEPTH, "the nesting of this expression");
    advance(evaluator);
    int64_t value = 0;
    switch (token.kind) {
    case TOKEN_PLUS: value = unary(evaluator, evaluated); break;
    case TOKEN_MINUS: value = (int64_t)(0 - (uint64_t)unary(evaluator, evaluated)); break;
    case TOKEN_TILDE: value = ~unary(evaluator, evaluated); break;
    case TOKEN_BANG: value = !unary(evaluator, evaluated); break;
    case TOKEN_LEFT_PAREN:
        value = binary(evaluator, 1, evaluated);
        if (evaluator->token->kind != TOKEN_RIGHT_PAREN)
            expected(evaluator, "')'", evaluator->token);
        advance(evaluator);
        break;
    case TOKEN_NUMBER: {
        Token number = token;
        pp_convert_number(pp, &number);
        if (number.scalar > SCALAR_UINT64)
            expected(evaluator, "an integer", &token);
        value = (int64_t)number.bits;
        break;
    }
    case TOKEN_IDENTIFIER:
        if (!pp->in_condition)
            expected(evaluator, "an integer", &token);
        else if (evaluated && pp->language->dialect.es)
            report_error(pp->job, token_range(&token),
                         "'%s' is not a macro, and ES does not take it as 0; use 'defined'", token.identifier->text);
        break;
    default: expected(evaluator, "an expression", &token);
    }
    evaluator->depth--;
    return value;
}

static int64_t apply(TokenKind kind, int64_t left, int64_t right) {
    uint64_t a = (uint64_t)left, b = (uint64_t)right;
    switch (kind) {
    case TOKEN_OR: return a || b;
    case TOKEN_AND: return a && b;
    case TOKEN_BAR: return left | right;
    case TOKEN_CARET: return left ^ right;
    case TOKEN_AMPERSAND: return left & right;
    case TOKEN_EQUAL: return left == right;
    case TOKEN_NOT_EQUAL: return left != right;
    case TOKEN_LESS: return left < right;
    case TOKEN_GREATER: return left > right;
    case TOKEN_LESS_EQUAL: return left <= right;
    case TOKEN_GREATER_EQUAL: return left >= right;
    case TOKEN_SHIFT_LEFT: return b < 64 ? (int64_t)(a << b) : 0;
    case TOKEN_SHIFT_RIGHT: return left >> MIN(b, 63);
    case TOKEN_PLUS: return (int64_t)(a + b);
    case TOKEN_MINUS: return (int64_t)(a - b);
    case TOKEN_STAR: return (int64_t)(a * b);
    case TOKEN_SLASH: return right == -1 ? (int64_t)(0 - a) : right ? left / right : 0;
    default: return right == -1 || right == 0 ? 0 : left % right;
    }
}

static int64_t binary(Evaluator *evaluator, unsigned least_precedence, bool evaluated) {
    int64_t left = unary(evaluator, evaluated);
    while (precedences[evaluator->token->kind] >= least_precedence) {
        TokenKind kind = evaluator->token->kind;
        Position position = evaluator->token->position;
        advance(evaluator);
        bool is_settled = kind == (left ? TOKEN_OR : TOKEN_AND);
        int64_t right = binary(evaluator, precedences[kind] + 1, evaluated && !is_settled);
        if ((kind == TOKEN_SLASH || kind == TOKEN_PERCENT) && right == 0 && evaluated && !evaluator->failed)
            report_error(evaluator->pp->job, at(position), "division by zero");
        left = apply(kind, left, right);
    }
    return left;
}

bool pp_evaluate(Preprocessor *pp, Token *token, int64_t *value) {
    Evaluator evaluator = {.pp = pp, .token = token};
    *value = binary(&evaluator, 1, true);
    return !evaluator.failed;
}
