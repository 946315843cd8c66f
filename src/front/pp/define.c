/* #define and #undef, and the macros that the language defines. */
#include "front/pp/pp.h"

void pp_predefine(Preprocessor *pp, Identifier *name) {
    Macro macro = {.name = name};
    int value;
    if (!starts_with(name->text, "__") && !starts_with(name->text, "GL_") && !same_string(name->text, "VULKAN"))
        return;
    if (same_string(name->text, "__LINE__")) {
        macro.kind = MACRO_LINE;
    } else if (same_string(name->text, "__FILE__")) {
        macro.kind = MACRO_FILE;
    } else if (language_macro(pp->language, name->text, &value)) {
        macro.kind = MACRO_NUMBER;
        macro.number = (uint32_t)value;
    } else {
        return;
    }
    name->macro = arena_copy(pp->job->scratch, &macro, sizeof macro);
}

static bool is_on_command_line(const Preprocessor *pp) {
    return array_last(&pp->files)->source == pp->command_line;
}

/* GLSL 4.60, 3.3. The host may do as it likes, and so may a header of SPIR-V intrinsics, which -E cannot tell from
 * any other. */
static bool may_change(Preprocessor *pp, const Token *name, const char *verb) {
    const char *text = name->identifier->text;
    bool is_predefined = text[0] == '_' && name->identifier->macro && name->identifier->macro->kind >= MACRO_NUMBER;
    if ((!is_predefined && (text[0] != 'G' || !starts_with(text, "GL_"))) || is_on_command_line(pp) || pp->printer ||
        has_extension(pp->language, EXT_spirv_intrinsics))
        return true;
    report_error(pp->job, token_range(name), "'%s' cannot be %s: %s", text, verb,
                 is_predefined ? "the language defines it" : "names that begin with 'GL_' are reserved");
    pp_skip_line(pp);
    return false;
}

/* While a body or a parameter list is read, each parameter's name holds its number, so that long lists stay linear. */
static void number_parameters(Identifier *const *parameters, uint32_t count, bool numbered) {
    FOR_RANGE (i, count)
        parameters[i]->parameter = numbered ? i + 1 : 0;
}

static bool read_parameter_names(Preprocessor *pp) {
    Token token;
    pp_scan(pp, &pp->scanner, &token);
    if (token.kind == TOKEN_RIGHT_PAREN)
        return true;
    for (;; pp_scan(pp, &pp->scanner, &token)) {
        if (token.kind != TOKEN_IDENTIFIER) {
            pp_expected(pp, "the name of a parameter", &token);
            return false;
        }
        if (token.identifier->parameter)
            report_error(pp->job, token_range(&token), "the macro already has a parameter '%s'",
                         token.identifier->text);
        array_push(pp->job->scratch, &pp->parameters, token.identifier);
        token.identifier->parameter = pp->parameters.count;
        pp_scan(pp, &pp->scanner, &token);
        if (token.kind == TOKEN_RIGHT_PAREN)
            return true;
        if (token.kind != TOKEN_COMMA) {
            pp_expected(pp, "',' or ')'", &token);
            return false;
        }
    }
}

static bool read_parameters(Preprocessor *pp, Macro *macro) {
    pp->scanner.cursor++;
    pp->parameters.count = 0;
    bool well_formed = read_parameter_names(pp);
    number_parameters(pp->parameters.items, pp->parameters.count, false);
    macro->kind = MACRO_FUNCTION;
    macro->parameter_count = pp->parameters.count;
    macro->parameters = arena_copy(pp->job->scratch, pp->parameters.items, pp->parameters.count * sizeof(Identifier *));
    return well_formed;
}

/* GLSL has no '#' operator, but Vulkan's compilers give it for the sake of debugPrintfEXT. They also take
 * a run of '##' as one. */
static void check_operators(Preprocessor *pp, Macro *macro) {
    FOR_RANGE (i, macro->token_count) {
        const Token *token = &macro->tokens[i];
        Position position = macro->body.first + token->position;
        bool is_last = i + 1 == macro->token_count;
        if (token->kind == TOKEN_PASTE &&
            (i == 0 || is_last || (token[1].kind == TOKEN_PASTE && !pp->language->dialect.vulkan)))
            fail(pp->job, (Range){position, position + 2}, "'##' needs a token on each side");
        if (token->kind == TOKEN_HASH && !is_last && token[1].kind == TOKEN_PARAMETER && !pp->language->dialect.vulkan)
            report_error(pp->job, at(position), "GLSL has no '#' operator to make a string of an argument");
        macro->pastes |= token->kind == TOKEN_PASTE;
    }
}

void pp_scan_body(Preprocessor *pp, Macro *macro) {
    if (macro->scanned)
        return;
    Scanner scanner = {macro->text, macro->text, macro->text + (macro->body.end - macro->body.first), 0, true};
    TokenArray *tokens = &pp->body_tokens;
    tokens->count = 0;
    number_parameters(macro->parameters, macro->parameter_count, true);
    for (;;) {
        Token *token = array_add(pp->job->scratch, tokens);
        pp_scan(pp, &scanner, token);
        if (token->kind == TOKEN_END)
            break;
        if (token->kind == TOKEN_IDENTIFIER && token->identifier->parameter) {
            token->kind = TOKEN_PARAMETER;
            token->bits = token->identifier->parameter - 1;
        }
    }
    number_parameters(macro->parameters, macro->parameter_count, false);
    tokens->items[0].flags = 0;
    macro->scanned = true;
    macro->token_count = tokens->count - 1;
    macro->tokens = arena_copy(pp->job->scratch, tokens->items, macro->token_count * sizeof(Token));
    check_operators(pp, macro);
}

static bool same_token(const Token *a, const Token *b) {
    if (a->kind != b->kind || a->length != b->length || (a->flags ^ b->flags) & AFTER_SPACE)
        return false;
    switch (a->kind) {
    case TOKEN_IDENTIFIER: return a->identifier == b->identifier;
    case TOKEN_PARAMETER: return a->bits == b->bits;
    case TOKEN_NUMBER:
    case TOKEN_STRING:
    case TOKEN_STRAY: return memcmp(a->text, b->text, a->length) == 0;
    default: return true;
    }
}

static bool same_definition(Preprocessor *pp, Macro *a, Macro *b) {
    if (a->kind != b->kind || a->parameter_count != b->parameter_count)
        return false;
    FOR_RANGE (i, a->parameter_count)
        if (a->parameters[i] != b->parameters[i])
            return false;
    pp_scan_body(pp, a);
    pp_scan_body(pp, b);
    bool same = a->token_count == b->token_count;
    for (uint32_t i = 0; same && i < a->token_count; i++)
        same = same_token(&a->tokens[i], &b->tokens[i]);
    return same;
}

void pp_define(Preprocessor *pp) {
    Token name;
    if (!pp_read_macro_name(pp, &name) || !may_change(pp, &name, "defined"))
        return;
    Macro *macro = NEW(pp->job->scratch, Macro);
    macro->name = name.identifier;
    macro->position = name.position;
    Scanner *scanner = &pp->scanner;
    if (*scanner->cursor == '(' && !read_parameters(pp, macro))
        return;
    macro->text = scanner->cursor;
    bool has_hash = pp_skip_line(pp);
    macro->body = (Range){scanner_position(scanner, macro->text), scanner_position(scanner, scanner->cursor)};
    if (has_hash)
        pp_scan_body(pp, macro); /* a misused operator is an error even if the macro is never used */

    Macro *earlier = name.identifier->macro;
    if (earlier && earlier->kind < MACRO_NUMBER && !is_on_command_line(pp) && !same_definition(pp, earlier, macro)) {
        report_error(pp->job, token_range(&name), "the macro '%s' is already defined differently; #undef it first",
                     macro->name->text);
        report_note(pp->job, at(earlier->position), "the earlier definition is here");
    }
    name.identifier->macro = macro;
}

void pp_undefine(Preprocessor *pp) {
    Token name;
    if (!pp_read_macro_name(pp, &name) || !may_change(pp, &name, "undefined"))
        return;
    name.identifier->macro = NULL;
    pp_expect_line_end(pp);
}
