/* The nodes of expressions, and the folding of constant ones. */
#include "front/expr/expression.h"

enum { FIRST_CHUNK_BYTES = 2 << 10, LARGEST_CHUNK_BYTES = 256 << 10 };

struct PoolChunk {
    PoolChunk *next;
    uint64_t size; /* of what follows this header */
};

void *pool_grow(Parser *parser, size_t size) {
    Pool *pool = &parser->pool;
    PoolChunk *last = pool->chunk, *chunk = last ? last->next : NULL;
    if (!chunk) {
        uint64_t bytes = last ? MIN(last->size * 2, LARGEST_CHUNK_BYTES) : FIRST_CHUNK_BYTES;
        chunk = arena_alloc(parser->scratch, sizeof *chunk + (size_t)bytes);
        *chunk = (PoolChunk){.size = bytes};
        if (last)
            last->next = chunk;
    }
    char *start = (char *)(chunk + 1);
    *pool = (Pool){chunk, start + size, start + chunk->size};
    return start;
}

Expr *error_expr(Parser *parser, Range range) {
    Expr *expr = new_expr(parser, EXPR_VALUE, ERROR_TYPE, range);
    expr->flags = EXPR_ERROR | EXPR_VARIES;
    return expr;
}

Expr *value_expr(Parser *parser, Value value, Range range) {
    Expr *expr = new_expr(parser, EXPR_VALUE, built_type(&parser->builder, value), range);
    expr->value = value;
    expr->flags = !is_global(value) ? EXPR_VARIES : is_constant(parser->module, value) ? 0 : EXPR_SPECIALIZED;
    return expr;
}

void become_value(Parser *parser, Expr *expr, Value value) {
    expr->kind = EXPR_VALUE;
    expr->value = value;
    expr->first = NULL;
    expr->symbol = NULL;
    expr->flags = is_constant(parser->module, value) ? 0 : EXPR_SPECIALIZED;
}

static bool holds_floats(const Type *type) {
    return type->contents & HOLDS_FLOAT;
}

/* A specialization constant may change its width, but not go between floats and the other kinds. */
static bool conversion_specializes(const Expr *operand, const Type *type) {
    return is_known(operand) || operand->type->scalar == type->scalar ||
           (is_scalar_or_vector(type) && holds_floats(operand->type) == holds_floats(type));
}

/* What OpSpecConstantOp and OpSpecConstantComposite can do in a shader. */
static bool can_specialize(const Expr *expr) {
    const Expr *first = expr->first;
    switch (expr->kind) {
    case EXPR_MEMBER:
    case EXPR_SWIZZLE: return true;
    case EXPR_INDEX: return is_known(first->next);
    case EXPR_CONDITIONAL: return is_scalar_or_vector(expr->type);
    case EXPR_UNARY:
        return expr->op == OP_CONVERT ? conversion_specializes(first, expr->type)
                                      : expr->op != OP_BITCAST && !holds_floats(first->type) && is_numeric(first->type);
    case EXPR_BINARY:
    case EXPR_LOGICAL: return !holds_floats(first->type) && is_numeric(first->type) && is_numeric(first->next->type);
    case EXPR_EQUALITY: return first->type->kind == TYPE_SCALAR && !holds_floats(first->type);
    case EXPR_CONSTRUCT:
        for (; first && is_numeric(expr->type); first = first->next)
            if (!conversion_specializes(first, expr->type))
                return false;
        return expr->type->kind != TYPE_COOPERATIVE_MATRIX && !is_long_vector(expr->type);
    default: return false;
    }
}

Expr *fold_constant(Parser *parser, Expr *expr) {
    bool specialized = expr->flags & EXPR_SPECIALIZED;
    if (specialized && !can_specialize(expr)) {
        expr->flags |= EXPR_UNFOLDED;
        return expr;
    }
    /* As unreachable code, whatever fails to fold leaves no instruction behind. */
    Builder *builder = &parser->builder;
    bool reachable = builder->reachable;
    builder->reachable = false;
    builder->specializing = specialized;
    expr->cost = 0;
    Value value = emit_value(parser, expr, PRECISION_NONE);
    builder->specializing = false;
    builder->reachable = reachable;
    if (is_constant(parser->module, value) || is_specialized(parser->module, value))
        become_value(parser, expr, value);
    else
        expr->flags |= EXPR_UNFOLDED;
    return expr;
}
