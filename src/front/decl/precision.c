/* Precision qualifiers and their defaults (GLSL ES 3.20, 4.7). */
#include "front/decl/declaration.h"

/* The type whose default applies, or NULL if this type takes no precision. */
static const Type *precision_key(const Type *type) {
    type = without_arrays(type);
    if (is_numeric(type))
        return type->scalar == SCALAR_FLOAT                                ? FLOAT_TYPE
               : type->scalar == SCALAR_INT || type->scalar == SCALAR_UINT ? INT_TYPE
                                                                           : NULL;
    return type->kind >= TYPE_SAMPLER && type->kind <= TYPE_ATOMIC_COUNTER ? type : NULL;
}

static Precision predeclared_precision(const Parser *parser, const Type *key) {
    bool in_fragment = in_stage(parser, SWZ_STAGE_FRAGMENT);
    if (!is_es(parser) || key->kind == TYPE_ATOMIC_COUNTER)
        return PRECISION_HIGH;
    if (key->kind == TYPE_SCALAR)
        return !in_fragment ? PRECISION_HIGH : key == INT_TYPE ? PRECISION_MEDIUM : PRECISION_NONE;
    ImageShape shape = key->image;
    bool is_basic =
        shape.dimension == DIMENSION_2D || shape.dimension == DIMENSION_CUBE || shape.dimension == DIMENSION_EXTERNAL;
    bool is_plain = key->kind != TYPE_IMAGE && key->scalar == SCALAR_FLOAT && !shape.arrayed && !shape.multisampled &&
                    !shape.shadow;
    /* ES 1.00's extensions give their samplers no rule, and drivers take them as lowp. */
    return (is_basic && is_plain) || key->kind == TYPE_SAMPLER_STATE || !since(parser, 0, 300) ? PRECISION_LOW
                                                                                               : PRECISION_NONE;
}

/* A scope has one entry for each type, however many statements it has, so searches stay short. */
static void set_default_precision(Parser *parser, const Type *key, Precision precision) {
    for (uint32_t i = parser->precisions.count; i-- && parser->precisions.items[i].depth == parser->depth;) {
        if (parser->precisions.items[i].type == key) {
            parser->precisions.items[i].precision = precision;
            return;
        }
    }
    array_push(parser->scratch, &parser->precisions, (DefaultPrecision){key, precision, parser->depth});
}

void assume_float_precision(Parser *parser) {
    set_default_precision(parser, FLOAT_TYPE, PRECISION_HIGH);
}

static void check_counter_precision(Parser *parser, const Type *key, Precision precision, Range range) {
    if (key->kind == TYPE_ATOMIC_COUNTER && precision != PRECISION_HIGH && is_es(parser))
        complain(parser, range, "an atomic counter can only be highp");
}

static NO_INLINE Precision stated_precision(Parser *parser, const Specifiers *specifiers, const Type *type) {
    const Type *key = precision_key(type);
    bool is_number = is_numeric(without_arrays(type)) && type->contents & (HOLDS_FLOAT | HOLDS_INTEGER);
    if (key)
        check_counter_precision(parser, key, specifiers->precision, specifiers->range);
    else if (!is_number && type != ERROR_TYPE)
        complain(parser, specifiers->range, "'%s' takes no precision qualifier; remove it", spell(parser, type));
    return key && parser->precision_matters ? specifiers->precision : PRECISION_NONE;
}

static COLD NO_INLINE Precision report_no_default(Parser *parser, const Type *key, Range range) {
    complain(parser, range,
             "'%s' has no default precision here; add 'precision mediump %s;' above, or qualify this declaration",
             spell(parser, key), spell(parser, key));
    set_default_precision(parser, key, PRECISION_HIGH);
    return PRECISION_HIGH;
}

Precision resolve_precision(Parser *parser, const Specifiers *specifiers, const Type *type, Range range) {
    if (specifiers->precision)
        return stated_precision(parser, specifiers, type);
    const Type *key = parser->precision_matters ? precision_key(type) : NULL;
    if (!key)
        return PRECISION_NONE;
    for (uint32_t i = parser->precisions.count; i--;)
        if (parser->precisions.items[i].type == key)
            return parser->precisions.items[i].precision;
    Precision precision = predeclared_precision(parser, key);
    return precision ? precision : report_no_default(parser, key, range);
}

/* precision-statement: 'precision' precision-qualifier type ';' */
void parse_precision_statement(Parser *parser) {
    advance(parser);
    if (!next_is(parser, TOKEN_PRECISION_QUALIFIER)) {
        syntax_error(parser, "'lowp', 'mediump' or 'highp'");
        assume_float_precision(parser);
        return;
    }
    Precision precision = current_word(parser)->data;
    advance(parser);
    Position start = parser->token.position;
    const Type *type = parse_type(parser, NULL);
    if (precision_key(type) == type) {
        check_counter_precision(parser, type, precision, range_from(parser, start));
        set_default_precision(parser, type, precision);
    } else if (type != ERROR_TYPE) {
        complain(parser, range_from(parser, start),
                 "a default precision is for 'float', 'int' or an opaque type, not '%s'", spell(parser, type));
    }
    expect(parser, TOKEN_SEMICOLON);
    if (type == ERROR_TYPE || next_is(parser, TOKEN_ABANDONED))
        assume_float_precision(parser);
}
