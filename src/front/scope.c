/* Scopes (GLSL 4.60, 4.2). An identifier points at its innermost declaration, so finding one takes no search. */
#include "front/decl/declaration.h"

enum { LONGEST_ES_IDENTIFIER = 1024 };

void leave_scope(Parser *parser, Scope scope) {
    while (parser->symbols.count > scope.symbol_count) {
        Symbol *symbol = array_pop(&parser->symbols);
        symbol->identifier->symbol = symbol->shadowed;
    }
    parser->precisions.count = scope.precision_count;
    parser->depth--;
}

static Symbol *new_symbol(Parser *parser, Identifier *identifier, SymbolKind kind) {
    Symbol *symbol = NEW_UNINITIALIZED(parser->scratch, Symbol, 1);
    *symbol = (Symbol){.identifier = identifier, .shadowed = identifier->symbol, .type = ERROR_TYPE, .kind = kind};
    identifier->symbol = symbol;
    return symbol;
}

Symbol *declare_unchecked(Parser *parser, Identifier *identifier, SymbolKind kind, Position position) {
    Symbol *symbol = new_symbol(parser, identifier, kind);
    symbol->position = position;
    symbol->depth = parser->depth;
    symbol->loop_depth = parser->loop_depth;
    array_push(parser->scratch, &parser->symbols, symbol);
    return symbol;
}

void check_new_name(Parser *parser, const Identifier *identifier, Position position) {
    if (has_builtin_prefix(identifier) && !has_extension(&parser->language, EXT_spirv_intrinsics))
        complain(parser, at(position), "'%s' cannot be declared: names that begin with 'gl_' are reserved",
                 identifier->text);
    else if (identifier->length > LONGEST_ES_IDENTIFIER && since(parser, 0, 300))
        complain(parser, at(position), "a name cannot be longer than %d characters", LONGEST_ES_IDENTIFIER);
}

/* GLSL 1.10 keeps functions and variables apart. */
static bool may_share_name(const Parser *parser, SymbolKind a, SymbolKind b) {
    return !since(parser, 120, 100) && (a == SYMBOL_FUNCTION) != (b == SYMBOL_FUNCTION) && a != SYMBOL_TYPE &&
           b != SYMBOL_TYPE;
}

Symbol *declare(Parser *parser, Identifier *identifier, SymbolKind kind, Position position) {
    check_new_name(parser, identifier, position);
    const Symbol *earlier = identifier->symbol;
    if (earlier && earlier->depth == parser->depth && earlier->kind != SYMBOL_ERROR &&
        !may_share_name(parser, earlier->kind, kind)) {
        complain(parser, at(position), "'%s' is already declared in this scope; rename one of the two",
                 identifier->text);
        explain(parser, at(earlier->position), "the earlier declaration is here");
    }
    return declare_unchecked(parser, identifier, kind, position);
}

void bind_variable(Symbol *symbol, Variable *variable) {
    symbol->variable = variable;
    symbol->value = variable->value;
    symbol->type = variable->type;
    symbol->flags = variable->qualifiers.flags;
    symbol->precision = variable->qualifiers.precision;
    symbol->format = variable->qualifiers.format;
}

Symbol *find_builtin_symbol(Parser *parser, Identifier *identifier) {
    if (!has_builtin_prefix(identifier))
        return NULL;
    BuiltinName found = {0};
    if (builtin_declare(&parser->language, parser->module, identifier->text, &found)) {
        Symbol *symbol = new_symbol(parser, identifier, found.variable ? SYMBOL_VARIABLE : SYMBOL_VALUE);
        symbol->redeclaration = found.redeclaration;
        if (found.variable) {
            adopt_builtin_variable(parser, symbol, found.variable);
        } else {
            symbol->value = found.constant;
            symbol->type = global_inst(parser->module, found.constant)->type;
            symbol->precision = parser->precision_matters ? found.precision : PRECISION_NONE;
        }
        return symbol;
    }
    const Type *type = builtin_struct(&parser->language, parser->module, identifier->text);
    if (type)
        new_symbol(parser, identifier, SYMBOL_TYPE)->type = type;
    return identifier->symbol;
}

uint16_t builtin_family_of(Identifier *identifier) {
    if (!identifier->builtins)
        identifier->builtins = (uint16_t)(builtin_family(identifier->text) + 1);
    return (uint16_t)(identifier->builtins - 1);
}

/* Names that people bring from HLSL and C. */
static const char *foreign_name_hint(Parser *parser, const char *name) {
    static const char *const pairs[][2] = {{"float2", "vec2"},
                                           {"float3", "vec3"},
                                           {"float4", "vec4"},
                                           {"int2", "ivec2"},
                                           {"int3", "ivec3"},
                                           {"int4", "ivec4"},
                                           {"float3x3", "mat3"},
                                           {"float4x4", "mat4"},
                                           {"lerp", "mix(x, y, a)"},
                                           {"frac", "fract(x)"},
                                           {"saturate", "clamp(x, 0.0, 1.0)"},
                                           {"atan2", "atan(y, x)"},
                                           {"fmod", "mod(x, y)"},
                                           {"fabs", "abs(x)"},
                                           {"rsqrt", "inversesqrt(x)"},
                                           {"ddx", "dFdx(p)"},
                                           {"ddy", "dFdy(p)"},
                                           {"mul", "a * b"},
                                           {"tex2D", "texture(sampler, p)"}};
    FOR_RANGE (i, COUNT_OF(pairs))
        if (same_string(name, pairs[i][0]))
            return arena_printf(parser->scratch, "; GLSL spells it '%s'", pairs[i][1]);
    return NULL;
}

static const char *undeclared_hint(Parser *parser, const char *name) {
    const char *foreign = foreign_name_hint(parser, name);
    if (foreign)
        return foreign;
    Speller speller = {name};
    for (uint32_t i = parser->symbols.count; i--;)
        if (parser->symbols.items[i]->kind != SYMBOL_ERROR)
            offer_spelling(&speller, parser->symbols.items[i]->identifier->text);
    visit_keywords(offer_spelling, &speller);
    builtin_visit_names(&parser->language, offer_spelling, &speller);
    return speller.best ? spelling_hint(parser, &speller) : "; declare it above its first use";
}

void report_undeclared(Parser *parser, Identifier *identifier, Range range, const char *what) {
    if (next_is(parser, TOKEN_ABANDONED))
        return;
    if (!explain_missing_keyword(parser, identifier, range) &&
        !(has_builtin_prefix(identifier) && builtin_explain_missing_name(&parser->language, identifier->text, range)))
        complain(parser, range, "unknown %s '%s'%s", what, identifier->text, undeclared_hint(parser, identifier->text));
    parser->doubtful_error = 0; /* no later use is reported, so this must stand */
    if (!identifier->symbol)
        new_symbol(parser, identifier, SYMBOL_ERROR);
}
