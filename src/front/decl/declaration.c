/* Tells the kinds of declaration apart. */
#include "front/decl/declaration.h"

/* A type with no declarator: `struct S { ... };` */
static void declare_nothing(Parser *parser, Specifiers *specifiers, const Type *type) {
    Range range = range_from(parser, specifiers->range.first);
    if (type->kind == TYPE_ATOMIC_COUNTER && specifiers->storage == STORAGE_UNIFORM)
        set_counter_defaults(parser, specifiers);
    else if (type->contents & HOLDS_UNSIZED_ARRAY && is_es(parser))
        complain(parser, range, "an array needs a size");
    else if (specifiers->precision)
        resolve_precision(parser, specifiers, type, range);
    else if (specifiers->flags & QUALIFIER_INVARIANT)
        check_invariant(parser, specifiers->storage ? global_storage(parser, specifiers) : STORAGE_PRIVATE, range);
}

/* What begins with qualifiers and a name that is not a type. False if it is none of them. */
static bool parse_typeless(Parser *parser, Specifiers *specifiers) {
    unsigned follower = peek(parser)->kind;
    const Symbol *symbol = parser->token.identifier->symbol;
    if (follower == TOKEN_LEFT_BRACE) {
        parse_block(parser, specifiers);
    } else if (follower == TOKEN_SEMICOLON && has_slot(specifiers, SLOT_BUFFER_REFERENCE)) {
        declare_buffer_reference(parser, specifiers, parser->token.identifier, token_range(&parser->token));
        advance(parser);
    } else if (follower == TOKEN_SEMICOLON && has_slot(specifiers, SLOT_CONSTANT_ID) &&
               has_builtin_prefix(parser->token.identifier)) {
        specialize_builtin_constant(parser, specifiers);
    } else if ((follower == TOKEN_SEMICOLON || follower == TOKEN_COMMA) && !(symbol && symbol->kind == SYMBOL_TYPE)) {
        parse_requalification(parser, specifiers);
    } else {
        return false;
    }
    expect(parser, TOKEN_SEMICOLON);
    return true;
}

/* A struct's definition that runs into the next declaration lacks its semicolon. */
static bool ends_after_struct(Parser *parser, const Specifiers *specifiers) {
    return specifiers->defines_struct && (!next_is(parser, TOKEN_IDENTIFIER) || peek(parser)->kind == TOKEN_IDENTIFIER);
}

static void parse_declarators(Parser *parser, Specifiers *specifiers, const Type *type) {
    /* The grammar lets the first name be left out: `int, x;` */
    bool is_first = !accept(parser, TOKEN_COMMA);
    do {
        Range range = token_range(&parser->token);
        Identifier *name = expect_identifier(parser, "a name");
        if (!name)
            return;
        if (!is_first && parser->in_for_header && name->symbol && name->symbol->depth == parser->depth) {
            complain(parser, range, "'%s' is declared just before; separate the parts of a for with ';', not ','",
                     name->text);
            abandon(parser);
            return;
        }
        if (is_first && next_is(parser, TOKEN_LEFT_PAREN)) {
            parse_function(parser, specifiers, type, name, range);
            return;
        }
        declare_variable(parser, specifiers, type, name, range);
        is_first = false;
    } while (accept(parser, TOKEN_COMMA));
    expect(parser, TOKEN_SEMICOLON);
}

/* declaration: precision-statement | specifiers ( ';' | block | names ';' | type ( function | declarators ';' ) ) */
NO_INLINE bool parse_declaration(Parser *parser) {
    if (next_is(parser, TOKEN_PRECISION)) {
        parse_precision_statement(parser);
        return true;
    }
    Specifiers specifiers;
    parse_specifiers(parser, &specifiers);
    if (has_specifiers(&specifiers)) {
        if (accept(parser, TOKEN_SEMICOLON)) {
            declare_defaults(parser, &specifiers);
            return true;
        }
        if (next_is(parser, TOKEN_IDENTIFIER) && parse_typeless(parser, &specifiers))
            return true;
    } else if (next_is(parser, TOKEN_FLAG) && parser->function) {
        return false; /* a qualifier as an operator: `nonuniformEXT(x)` */
    }
    const Type *type = parse_type(parser, &specifiers);
    if (next_is(parser, TOKEN_LEFT_PAREN) && parser->function && !has_specifiers(&specifiers) &&
        !specifiers.defines_struct) {
        parser->pending_type = type;
        parser->pending_type_position = specifiers.range.first;
        return false;
    }
    if (next_is(parser, TOKEN_SEMICOLON) || (!next_is(parser, TOKEN_COMMA) && ends_after_struct(parser, &specifiers))) {
        declare_nothing(parser, &specifiers, type);
        expect(parser, TOKEN_SEMICOLON);
    } else {
        parse_declarators(parser, &specifiers, type);
    }
    return true;
}

void finish_declarations(Parser *parser) {
    finish_local_size(parser);
    finish_passthrough(parser);
    check_primitive_indices(parser);
    finish_buffer_references(parser->module);
}
