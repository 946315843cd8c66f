/* GL_EXT_opacity_micromap_ray_query_mode: a built-in constant that a shader sets by declaring it again. */
#include "front/decl/declaration.h"

/* Either `const bool NAME = value;` or, with no type, `layout(constant_id = N) NAME;`. */
bool redeclare_micromap_mode(Parser *parser, Declarator *declarator) {
    Identifier *name = declarator->name;
    if (!same_string(name->text, "gl_EnableOpacityMicromapEXT") ||
        !has_extension(&parser->language, EXT_opacity_micromap_ray_query_mode))
        return false;
    Module *module = parser->module;
    Specifiers *specifiers = declarator->specifiers;
    bool has_type = declarator->type, is_specialized = has_slot(specifiers, SLOT_CONSTANT_ID);
    const Expr *given = has_type ? parse_variable_initializer(parser, declarator) : NULL;
    bool well_formed =
        has_type ? declarator->type == BOOL_TYPE && given && is_known(given) && !is_specialized : is_specialized;
    if (given && is_error(given))
        return true;
    if (!well_formed || specifiers->is_const != has_type || specifiers->storage || parser->depth != GLOBAL_DEPTH) {
        complain(parser, declarator->range,
                 "at global scope, write 'const bool %s = true;' or 'layout(constant_id = N) %s;'", name->text,
                 name->text);
        return true;
    }
    if (name->symbol)
        complain(parser, declarator->range, "'%s' can be declared only once, and before it is used", name->text);
    allow_flags(parser, specifiers, 0, "this constant");
    allow_layout(parser, specifiers, SLOT_BIT(CONSTANT_ID), 0, "this constant");

    Symbol *symbol = find_symbol(parser, name);
    declarator->type = BOOL_TYPE;
    symbol->value =
        given ? given->value
              : specialization_constant(parser, declarator, value_expr(parser, symbol->value, declarator->range));
    const Inst *inst = global_inst(module, symbol->value);
    if (inst->op == OP_SPEC_CONSTANT)
        record_mode(parser, MODE_OPACITY_MICROMAPS_ID, (int32_t)inst->immediate, declarator->range.first);
    else
        record_mode(parser, MODE_OPACITY_MICROMAPS, (int32_t)inst->bits, declarator->range.first);
    return true;
}
