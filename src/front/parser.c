/* The stream of tokens, syntax errors and recovery from them. */
#include "front/parser.h"

const Availability feature_availability[FEATURE_COUNT] = {
#define FEATURE(id, words, desktop, es, ...) {desktop, es, {__VA_ARGS__}},
#include "front/features.def"
#undef FEATURE
};

static const char *const feature_words[FEATURE_COUNT] = {
#define FEATURE(id, words, ...) words,
#include "front/features.def"
#undef FEATURE
};

static bool needs_no_word(const Parser *parser, Feature feature) {
    return is_quietly_available(&parser->language, &feature_availability[feature]) || next_is(parser, TOKEN_ABANDONED);
}

bool need_feature(Parser *parser, Feature feature, Range range) {
    return needs_no_word(parser, feature) ||
           check_available(&parser->language, &feature_availability[feature], range, feature_words[feature]);
}

bool need_feature_for(Parser *parser, Feature feature, Range range, const char *name) {
    return needs_no_word(parser, feature) || check_available(&parser->language, &feature_availability[feature], range,
                                                             arena_printf(parser->scratch, "'%s'", name));
}

void wrong_dialect(Parser *parser, Range range, const char *what) {
    if (parser->job->options->never_port)
        complain(parser, range, "%s is not allowed in GLSL for %s", what, is_vulkan(parser) ? "Vulkan" : "OpenGL");
    else if (is_vulkan(parser))
        complain(parser, range, "%s is not allowed in Vulkan GLSL; if this is an OpenGL shader, use --dialect opengl",
                 what);
    else
        complain(parser, range, "%s exists only in Vulkan GLSL; if this is a Vulkan shader, use --dialect vulkan",
                 what);
    stop_for_dialect(&parser->language);
}

NameId name_of(Parser *parser, Identifier *identifier) {
    if (!identifier->name)
        identifier->name = add_name(parser->module, identifier->text);
    return identifier->name;
}

/* ---- Tokens ---- */

static COLD void obey_pragma(Parser *parser, const Token *pragma) {
    static const struct {
        const char *text;
        Mode mode;
    } pragmas[] = {
        {"STDGLinvariant(all)", MODE_INVARIANT_ALL},       {"use_vulkan_memory_model", MODE_VULKAN_MEMORY_MODEL},
        {"use_storage_buffer", MODE_STORAGE_BUFFER_CLASS}, {"use_variable_pointers", MODE_VARIABLE_POINTERS},
        {"shader_64bit_indexing", MODE_INDEXING_64_BIT},   {"promote_uint32_indices", MODE_PROMOTE_INDICES}};
    bool is_switch = starts_with(pragma->text, "debug(") || starts_with(pragma->text, "optimize(");
    if (is_switch && parser->open_braces && !is_es(parser) && !is_vulkan(parser))
        complain(parser, at(pragma->position), "this #pragma is allowed only outside functions");
    FOR_RANGE (i, COUNT_OF(pragmas)) {
        if (!same_string(pragma->text, pragmas[i].text))
            continue;
        if (pragmas[i].mode == MODE_INVARIANT_ALL && in_stage(parser, SWZ_STAGE_FRAGMENT) && since(parser, 0, 300))
            complain(parser, at(pragma->position), "a fragment shader cannot use #pragma STDGL invariant(all)");
        set_mode(&parser->module->modes, pragmas[i].mode, 1, pragma->position);
    }
}

static inline void read_token(Parser *parser, Token *token) {
    for (;;) {
        preprocessor_next(parser->preprocessor, token);
        if (token->kind == TOKEN_IDENTIFIER && token->identifier->keyword != NOT_A_KEYWORD)
            classify_identifier(parser, token);
        if (LIKELY(token->kind != TOKEN_PRAGMA))
            return;
        obey_pragma(parser, token);
    }
}

void advance(Parser *parser) {
    Token *token = &parser->token;
    if (UNLIKELY(token->kind == TOKEN_ABANDONED))
        return;
    parser->previous_end = token->position + token->length;
    parser->open_braces += (uint32_t)(token->kind == TOKEN_LEFT_BRACE) - (token->kind == TOKEN_RIGHT_BRACE);
    if (UNLIKELY(parser->has_lookahead)) {
        *token = parser->lookahead;
        parser->has_lookahead = false;
    } else {
        read_token(parser, token);
    }
}

const Token *peek(Parser *parser) {
    if (!parser->has_lookahead)
        read_token(parser, &parser->lookahead);
    parser->has_lookahead = true;
    return &parser->lookahead;
}

/* ---- Errors ---- */

#define REPORT_UNLESS_ABANDONED(parser, severity, range, format)                                                       \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        if (!next_is(parser, TOKEN_ABANDONED))                                                                         \
            report_list((parser)->job, severity, range, format, arguments);                                            \
        va_end(arguments);                                                                                             \
    } while (0)

void complain(Parser *parser, Range range, const char *format, ...) {
    if (!next_is(parser, TOKEN_ABANDONED))
        parser->doubtful_error = parser->job->diagnostics.count + 1;
    REPORT_UNLESS_ABANDONED(parser, SWZ_ERROR, range, format);
}

void explain(Parser *parser, Range range, const char *format, ...) {
    REPORT_UNLESS_ABANDONED(parser, SWZ_NOTE, range, format);
}

void caution(Parser *parser, Range range, const char *format, ...) {
    REPORT_UNLESS_ABANDONED(parser, SWZ_WARNING, range, format);
}

void disapprove(Parser *parser, Range range, const char *format, ...) {
    if (!is_vulkan(parser) || !parser->job->options->never_port)
        REPORT_UNLESS_ABANDONED(parser, is_vulkan(parser) ? SWZ_WARNING : SWZ_ERROR, range, format);
}

void abandon(Parser *parser) {
    if (next_is(parser, TOKEN_ABANDONED))
        return;
    parser->doubtful_error = 0;
    parser->abandoned = parser->token;
    parser->token.kind = TOKEN_ABANDONED;
}

static const char *describe_token(Parser *parser, const Token *token) {
    switch (token->kind) {
    case TOKEN_END:
    case TOKEN_ABANDONED: return "the end of the file";
    case TOKEN_NUMBER: return "a number";
    case TOKEN_STRING: return "a string";
    case TOKEN_IDENTIFIER: return arena_printf(parser->scratch, "'%s'", token->identifier->text);
    default:
        return token->kind < TOKEN_KIND_COUNT
                   ? arena_printf(parser->scratch, "'%s'", punctuator_spelling(token->kind))
                   : arena_printf(parser->scratch, "the keyword '%s'", token->identifier->text);
    }
}

static bool is_in_this_statement(Parser *parser, const swz_diagnostic *error) {
    Location here = source_locate(&parser->job->locator, parser->previous_end);
    if (!error->file || !here.name || !same_string(error->file, here.name) || error->line != here.line ||
        error->column > here.column || error->column > strlen(error->source_line))
        return false;
    const char *rest = error->source_line + error->column - 1;
    size_t in_statement = strcspn(rest, ";{}");
    return !rest[in_statement] || in_statement >= here.column - error->column;
}

/* A token that is missing or out of place makes nonsense of what stands before it. So where the statement already has
 * an error on this line, only one of the two is kept: the syntax error, if the other can be taken back. */
static bool makes_way_for_syntax_error(Parser *parser) {
    Job *job = parser->job;
    uint32_t last = job->diagnostics.count;
    while (last > parser->first_diagnostic && job->diagnostics.items[last - 1].severity != SWZ_ERROR)
        last--;
    if (last == parser->first_diagnostic || next_is(parser, TOKEN_ABANDONED) ||
        !is_in_this_statement(parser, &job->diagnostics.items[last - 1]))
        return true;
    if (last != parser->doubtful_error)
        return false;
    job->diagnostics.count = last - 1;
    job->error_count--;
    return true;
}

void syntax_error(Parser *parser, const char *wanted) {
    const Token *token = &parser->token;
    Range range = next_is(parser, TOKEN_END) ? at(parser->previous_end) : token_range(token);
    if (!makes_way_for_syntax_error(parser))
        abandon(parser);
    if (!next_is(parser, TOKEN_RESERVED))
        complain(parser, range, "expected %s, but found %s", wanted, describe_token(parser, token));
    else if (!explain_missing_keyword(parser, token->identifier, range))
        complain(parser, range, "'%s' is a reserved word in this version of GLSL; choose another name",
                 token->identifier->text);
    abandon(parser);
}

static bool begins_new_line(Parser *parser) {
    Location before = source_locate(&parser->job->locator, parser->previous_end);
    Location here = source_locate(&parser->job->locator, parser->token.position);
    return before.file != here.file || before.line != here.line;
}

void missing_token(Parser *parser, TokenKind kind, Position opener) {
    if (next_is(parser, TOKEN_ABANDONED))
        return;
    const char *wanted = arena_printf(parser->scratch, "'%s'", punctuator_spelling(kind));
    if (next_is(parser, TOKEN_RESERVED)) {
        syntax_error(parser, wanted);
        return;
    }
    /* A semicolon left off the end of a line spoils nothing. */
    bool is_harmless = kind == TOKEN_SEMICOLON && (next_is(parser, TOKEN_RIGHT_BRACE) || begins_new_line(parser));
    if (kind == TOKEN_RIGHT_BRACE && next_is(parser, TOKEN_END) && parser->has_skipped)
        job_stop(parser->job);
    if (!is_harmless && !makes_way_for_syntax_error(parser))
        abandon(parser);
    /* What is missing belongs after the last token, not before the next. */
    complain(parser, (Range){parser->previous_end, parser->previous_end + 1}, "expected %s before %s", wanted,
             describe_token(parser, &parser->token));
    if (opener)
        explain(parser, (Range){opener, opener + 1}, "to match this");
    if (!is_harmless)
        abandon(parser);
}

/* A keyword that is plainly being declared is reported once, and is a name from then on. */
static COLD void adopt_keyword(Parser *parser) {
    Token *token = &parser->token;
    if (token->kind < TOKEN_TYPE || token->kind > TOKEN_RESERVED)
        return;
    unsigned follower = peek(parser)->kind;
    bool is_declared = follower == TOKEN_ASSIGN || follower == TOKEN_SEMICOLON || follower == TOKEN_COMMA ||
                       follower == TOKEN_RIGHT_PAREN;
    if (!is_declared && token->kind != TOKEN_RESERVED)
        return;
    complain(parser, token_range(token), "'%s' is a %s in this version of GLSL; choose another name",
             token->identifier->text, token->kind == TOKEN_RESERVED ? "reserved word" : "keyword");
    if (token->kind == TOKEN_FLAG || token->kind == TOKEN_RESERVED || token->kind == TOKEN_STORAGE)
        token->identifier->keyword = NOT_A_KEYWORD;
    token->kind = TOKEN_IDENTIFIER;
}

Identifier *expect_identifier(Parser *parser, const char *wanted) {
    if (UNLIKELY(!next_is(parser, TOKEN_IDENTIFIER)))
        adopt_keyword(parser);
    if (!next_is(parser, TOKEN_IDENTIFIER)) {
        syntax_error(parser, wanted);
        return NULL;
    }
    Identifier *identifier = parser->token.identifier;
    advance(parser);
    return identifier;
}

void recover(Parser *parser, uint32_t open_braces) {
    if (parser->abandoned.kind == TOKEN_END)
        job_stop(parser->job);
    parser->token = parser->abandoned;
    parser->pending_type = NULL;
    parser->has_skipped = true;
    /* In the header of a for, and where a semicolon is itself the mistake, only one that ends its line ends the
     * statement. */
    bool to_end_of_line = parser->in_for_header || next_is(parser, TOKEN_SEMICOLON);
    parser->in_for_header = false;
    while (!next_is(parser, TOKEN_END)) {
        unsigned kind = parser->token.kind;
        if (kind == TOKEN_RIGHT_BRACE && open_braces && parser->open_braces == open_braces)
            return;
        /* What is skipped may have declared names. */
        if (kind == TOKEN_IDENTIFIER && !find_symbol(parser, parser->token.identifier) &&
            !builtin_family_of(parser->token.identifier))
            declare_unchecked(parser, parser->token.identifier, SYMBOL_ERROR, parser->token.position);
        advance(parser);
        parser->open_braces = parser->open_braces == UINT32_MAX ? 0 : parser->open_braces;
        if (parser->open_braces > open_braces || next_is(parser, TOKEN_ELSE))
            continue;
        if (kind == TOKEN_SEMICOLON && (!to_end_of_line || begins_new_line(parser)))
            return;
        /* A name or a semicolon on the same line ends a struct, a block or an initializer. */
        if (kind == TOKEN_RIGHT_BRACE && (begins_new_line(parser) || next_is(parser, TOKEN_RIGHT_BRACE)))
            return;
    }
    job_stop(parser->job);
}
