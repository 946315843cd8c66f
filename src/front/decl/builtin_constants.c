/* Built-in constants that a shader declares again: to make one a specialization constant (GLSL 4.60, 4.11), or to set
 * the mode of GL_EXT_opacity_micromap_ray_query_mode. */
#include "front/decl/declaration.h"

static bool is_micromap_mode(const Parser *parser, const Identifier *name) {
    return has_extension(&parser->language, EXT_opacity_micromap_ray_query_mode) &&
           same_string(name->text, "gl_EnableOpacityMicromapEXT");
}

/* The constant that the declarator names, or NULL after an error. */
static Symbol *find_unused_constant(Parser *parser, const Declarator *declarator) {
    Identifier *name = declarator->name;
    bool was_named = name->symbol;
    Symbol *symbol = find_symbol(parser, name);
    allow_no_storage(parser, declarator->specifiers, "this constant");
    allow_flags(parser, declarator->specifiers, 0, "this constant");
    allow_layout(parser, declarator->specifiers, SLOT_BIT(CONSTANT_ID), 0, "this constant");
    if (!symbol)
        report_undeclared(parser, name, declarator->range, "name");
    else if (symbol->kind != SYMBOL_VALUE)
        complain(parser, declarator->range, "'%s' is not a constant", name->text);
    else if (was_named || parser->depth != GLOBAL_DEPTH)
        complain(parser, declarator->range, "'%s' can be declared only once, at global scope, and before it is used",
                 name->text);
    else
        return symbol;
    return NULL;
}

static void record_micromap_mode(Parser *parser, Value value, Position position) {
    const Inst *inst = global_inst(parser->module, value);
    if (inst->op == OP_SPEC_CONSTANT)
        record_mode(parser, MODE_OPACITY_MICROMAPS_ID, (int32_t)inst->immediate, position);
    else
        record_mode(parser, MODE_OPACITY_MICROMAPS, (int32_t)inst->bits, position);
}

COLD void specialize_builtin_constant(Parser *parser, Specifiers *specifiers) {
    Declarator declarator = {specifiers, parser->token.identifier, token_range(&parser->token)};
    Symbol *symbol = find_unused_constant(parser, &declarator);
    advance(parser);
    if (!symbol)
        return;
    declarator.type = symbol->type;
    symbol->value = specialization_constant(parser, &declarator, value_expr(parser, symbol->value, declarator.range));
    if (is_micromap_mode(parser, declarator.name))
        record_micromap_mode(parser, symbol->value, declarator.range.first);
}

bool redeclare_micromap_mode(Parser *parser, Declarator *declarator) {
    Specifiers *specifiers = declarator->specifiers;
    const char *name = declarator->name->text;
    if (!is_micromap_mode(parser, declarator->name))
        return false;
    const Expr *given = parse_variable_initializer(parser, declarator);
    if (given && is_error(given))
        return true;
    if (!given || !is_known(given) || declarator->type != BOOL_TYPE || !specifiers->is_const || specifiers->slots) {
        complain(parser, declarator->range, "write 'const bool %s = true;' or 'layout(constant_id = N) %s;'", name,
                 name);
        return true;
    }
    specifiers->is_const = false;
    Symbol *symbol = find_unused_constant(parser, declarator);
    if (symbol) {
        symbol->value = given->value;
        record_micromap_mode(parser, given->value, declarator->range.first);
    }
    return true;
}
