/* What may be read and written (GLSL 4.60, 4.3 and 5.8), and the record of what is. */
#include "front/expr/expression.h"

static bool is_path(const Expr *expr) {
    return expr->kind == EXPR_MEMBER || expr->kind == EXPR_INDEX || expr->kind == EXPR_SWIZZLE;
}

const Expr *root_of(const Expr *expr) {
    while (is_path(expr))
        expr = expr->first;
    return expr;
}

Storage storage_of(const Expr *expr) {
    if (expr->flags & EXPR_IN_PLACE && expr->symbol)
        return expr->symbol->variable ? expr->symbol->variable->storage : STORAGE_LOCAL;
    return root_of(expr)->kind == EXPR_DEREFERENCE ? STORAGE_POINTER : STORAGE_LOCAL;
}

Use *use_of(const Expr *expr) {
    Variable *variable = expr->flags & EXPR_IN_PLACE && expr->symbol ? expr->symbol->variable : NULL;
    if (!variable)
        return NULL;
    if (expr->kind == EXPR_MEMBER && expr->first->type->kind == TYPE_BLOCK)
        return &variable->member_uses[expr->index];
    return expr->kind == EXPR_VARIABLE ? &variable->use : NULL;
}

void excuse_reading(Parser *parser, Expr *expr) {
    if (LIKELY(!(expr->qualifiers & QUALIFIER_WRITEONLY)) || !is_vulkan(parser) || expr->type->contents & HOLDS_OPAQUE)
        return;
    expr->qualifiers &= ~(uint32_t)QUALIFIER_WRITEONLY;
    disapprove(parser, expr->range, "this is read, though it is declared writeonly");
}

void note_use(Parser *parser, const Expr *place, UseFlag flags) {
    Symbol *symbol = place->symbol;
    if (UNLIKELY(place->qualifiers & QUALIFIER_WRITEONLY) && flags & USE_READ &&
        !(place->type->contents & HOLDS_OPAQUE))
        complain(parser, place->range, "this cannot be read, since it is declared writeonly");
    if (!symbol)
        return;
    symbol->is_used = true;
    if (UNLIKELY(symbol->unwritten) && flags) {
        /* In a loop, a later assignment may come first. After an error, one may have been dropped. */
        if (flags == USE_READ && symbol->loop_depth == parser->loop_depth && !parser->job->error_count)
            caution(parser, place->range, "'%s' is read before it is written; give it an initial value",
                    symbol->identifier->text);
        symbol->unwritten = false;
    }
    for (const Expr *expr = place; symbol->variable; expr = expr->first) {
        Use *use = use_of(expr);
        if (use) {
            use->flags |= flags ? flags : USE_READ;
            use->position = use->position ? use->position : place->range.first;
        }
        if (!is_path(expr))
            break;
    }
}

static bool repeats_component(const Expr *swizzle) {
    unsigned seen = 0;
    FOR_RANGE (i, swizzle->type->rows)
        seen |= 1u << swizzle_lane(swizzle->lanes, i);
    return __builtin_popcount(seen) < swizzle->type->rows;
}

/* Why the variable cannot be written, or NULL. */
static const char *read_only_reason(const Parser *parser, const Symbol *symbol) {
    if (symbol->kind == SYMBOL_VALUE || symbol->read_only)
        return "it is const";
    switch (symbol->variable ? symbol->variable->storage : STORAGE_LOCAL) {
    case STORAGE_INPUT: return "it is an input; copy it to a local variable first";
    case STORAGE_UNIFORM:
    case STORAGE_PUSH_CONSTANT: return "it is a uniform; copy it to a local variable first";
    case STORAGE_RESOURCE_HEAP:
    case STORAGE_SAMPLER_HEAP: return "it is in a heap";
    case STORAGE_SHADER_RECORD: return "it is in the shader record";
    case STORAGE_HIT_ATTRIBUTE:
        return in_stage(parser, SWZ_STAGE_INTERSECTION) ? NULL : "only an intersection shader sets hit attributes";
    case STORAGE_TASK_PAYLOAD: return in_stage(parser, SWZ_STAGE_TASK) ? NULL : "only a task shader sets the payload";
    default: return NULL;
    }
}

static bool is_invocation_id(const Expr *index) {
    return index->kind == EXPR_VARIABLE && index->symbol->variable &&
           index->symbol->variable->qualifiers.builtin == BUILTIN_INVOCATION_ID;
}

static bool check_path(Parser *parser, const Expr *target) {
    for (const Expr *expr = target; is_path(expr); expr = expr->first) {
        if (expr->kind == EXPR_SWIZZLE && repeats_component(expr)) {
            complain(parser, expr->range, "a swizzle that repeats a component cannot be assigned; name each once");
            return false;
        }
        const Variable *array =
            expr->kind == EXPR_INDEX && expr->first->kind == EXPR_VARIABLE ? expr->symbol->variable : NULL;
        if (array && array->per_vertex && in_stage(parser, SWZ_STAGE_TESS_CONTROL) &&
            !is_invocation_id(expr->first->next)) {
            complain(parser, expr->first->next->range,
                     "a tessellation control shader writes only its own vertex; index it with gl_InvocationID");
            return false;
        }
    }
    return true;
}

/* On an image, or on a reference that lies in no block, 'readonly' speaks of the memory behind it. */
static bool is_readonly_memory(const Expr *target) {
    if (!(target->qualifiers & QUALIFIER_READONLY))
        return false;
    const Type *element = without_arrays(target->type);
    Storage storage = storage_of(target);
    return !is_opaque(element) &&
           !(element->kind == TYPE_POINTER && (storage == STORAGE_LOCAL || storage == STORAGE_PRIVATE));
}

bool check_assignable(Parser *parser, const Expr *target) {
    const Expr *root = root_of(target);
    const Symbol *symbol = root->kind == EXPR_VARIABLE || root->kind == EXPR_VALUE ? root->symbol : NULL;
    const char *reason = symbol ? read_only_reason(parser, symbol) : NULL;
    if (!reason && is_readonly_memory(target))
        reason = "it is readonly";
    if (reason && symbol) {
        complain(parser, target->range, "'%s' cannot be assigned, since %s", symbol->identifier->text, reason);
        if (symbol->position)
            explain(parser, at(symbol->position), "it is declared here");
        return false;
    }
    if (reason || (!symbol && root->kind != EXPR_DEREFERENCE)) {
        complain(parser, target->range, "this cannot be assigned, since %s",
                 reason ? reason : "it is a value and not a variable");
        return false;
    }
    if (symbol && symbol->is_parameter && symbol->type->contents & HOLDS_OPAQUE &&
        !(target->type->contents & HOLDS_OPAQUE) && !is_bindless(parser))
        parser->assigns_opaque_parameter = true;
    return check_path(parser, target);
}
