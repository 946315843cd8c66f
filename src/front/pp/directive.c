/* Telling directives apart, and the short ones: #version, #extension, #line, #pragma and #error. Each leaves the
 * scanner at the newline that ends it. */
#include "front/pp/identifiers.h"

typedef char Word[CHUNK];

static const Word directive_names[] = {"define",  "if",        "ifdef",   "ifndef", "elif",   "else", "endif",
                                       "version", "extension", "include", "undef",  "pragma", "line", "error"};
_Static_assert(COUNT_OF(directive_names) == DIRECTIVE_UNKNOWN, "a name for each directive");

/* The index of the word, or `count`. The text must be padded, as what is scanned is. */
static unsigned find_word(const Word *words, unsigned count, const char *text, size_t length) {
    if (!length || length >= sizeof(Word))
        return count;
    Chunk wanted = first_bytes(load_chunk(text), (unsigned)length);
    unsigned index = 0;
    while (index < count && first_marked(load_chunk(words[index]) ^ wanted) != CHUNK)
        index++;
    return index;
}

static unsigned find_token(const Word *words, unsigned count, const Token *token) {
    return token->kind == TOKEN_IDENTIFIER ? find_word(words, count, token->identifier->text, token->identifier->length)
                                           : count;
}

Directive pp_read_directive_name(Preprocessor *pp, Range *range) {
    Scanner *scanner = &pp->scanner;
    const char *name = pp_skip_space(pp, scanner, scanner->cursor);
    scanner->cursor = pp_word_end(name);
    *range = (Range){scanner_position(scanner, name), scanner_position(scanner, scanner->cursor)};
    return find_word(directive_names, DIRECTIVE_UNKNOWN, name, (size_t)(scanner->cursor - name));
}

bool pp_skip_line(Preprocessor *pp) {
    pp_drop_expansions(pp);
    bool passed_hash = false, is_closed;
    const char *next = pp->scanner.cursor;
    while (*(next += strcspn(next, "\n/\"#")) != '\n') {
        const char *after = *next == '/'   ? pp_skip_comment(pp, &pp->scanner, next)
                            : *next == '"' ? pp_skip_string(next, &is_closed)
                                           : next;
        passed_hash |= *next == '#';
        next = after + (after == next);
    }
    pp->scanner.cursor = next;
    return passed_hash;
}

void pp_expected(Preprocessor *pp, const char *wanted, const Token *found) {
    report_error(pp->job, token_range(found), "expected %s, found %s", wanted, pp_describe(pp, found));
    pp_skip_line(pp);
}

void pp_expect_line_end(Preprocessor *pp) {
    Token token;
    pp_next_raw(pp, &token);
    if (token.kind != TOKEN_END)
        pp_expected(pp, "the end of the directive", &token);
}

bool pp_read_macro_name(Preprocessor *pp, Token *name) {
    pp_scan(pp, &pp->scanner, name);
    if (name->kind != TOKEN_IDENTIFIER)
        pp_expected(pp, "the name of a macro", name);
    return name->kind == TOKEN_IDENTIFIER;
}

/* The directive from `start` on, with each run of space and comments made one space, or dropped. */
static const char *spell_line(Preprocessor *pp, const char *start, bool spaced) {
    Text text = {.arena = pp->job->arena};
    Token token;
    pp->scanner.cursor = start;
    for (pp_scan(pp, &pp->scanner, &token); token.kind != TOKEN_END; pp_scan(pp, &pp->scanner, &token)) {
        if (spaced && text.count && token.flags & AFTER_SPACE)
            text_char(&text, ' ');
        pp_spell(&text, &token);
    }
    return text_finish(&text);
}

/* "#version" number [profile] */
static void read_version_line(Preprocessor *pp) {
    static const Word profiles[] = {[SWZ_PROFILE_NONE] = "none",
                                    [SWZ_PROFILE_CORE] = "core",
                                    [SWZ_PROFILE_COMPATIBILITY] = "compatibility",
                                    [SWZ_PROFILE_ES] = "es"};
    Token token;
    pp_scan(pp, &pp->scanner, &token);
    if (token.kind != TOKEN_NUMBER || token.length > 9 || token.text[0] == '0' ||
        strspn(token.text, "0123456789") != token.length)
        fail(pp->job, token_range(&token), "expected a version such as 330 or 450, found %s", pp_describe(pp, &token));
    Range range = token_range(&token);
    pp_convert_number(pp, &token);
    unsigned version = (unsigned)token.bits, profile = SWZ_PROFILE_NONE;
    pp_scan(pp, &pp->scanner, &token);
    if (token.kind != TOKEN_END) {
        profile = find_token(profiles, COUNT_OF(profiles), &token);
        if (profile == SWZ_PROFILE_NONE || profile == COUNT_OF(profiles))
            fail(pp->job, token_range(&token), "expected 'core', 'compatibility' or 'es', found %s",
                 pp_describe(pp, &token));
        range.end = token_range(&token).end;
        pp_expect_line_end(pp);
    }
    const swz_options *options = pp->job->options;
    if (options->force_version && !pp->printer &&
        (version != options->default_version || profile != options->default_profile))
        report_warning(pp->job, at(0), "(version, profile) forced to be (%u, %s), while in source code it is (%u, %s)",
                       options->default_version, profiles[options->default_profile], version, profiles[profile]);
    language_set_version(pp->language, version, profile, range);
}

void pp_read_version(Preprocessor *pp) {
    Scanner *scanner = &pp->scanner, start = *scanner;
    const char *hash = pp_skip_space(pp, scanner, scanner->cursor);
    Range range;
    scanner->within_line = true;
    scanner->cursor = hash + 1;
    if (*hash == '#' && pp_read_directive_name(pp, &range) == DIRECTIVE_VERSION) {
        const char *operands = scanner->cursor;
        read_version_line(pp);
        if (pp->printer)
            pp_print_version(pp, range.first,
                             arena_printf(pp->job->scratch, "#version %s", spell_line(pp, operands, true)));
        scanner->within_line = false;
    } else {
        *scanner = start;
        language_set_version(pp->language, 0, SWZ_PROFILE_NONE, at(scanner->first));
    }
}

static _Noreturn void fail_late_version(Preprocessor *pp, Range range) {
    const char *name = array_last(&pp->files)->source->name;
    if (pp->files.count > 1 && same_string(name, pp->files.items[0].source->name))
        fail(pp->job, range, "'%s' includes itself, which repeats #version and would go on to the limit %s", name,
             limit_name(LIMIT_INCLUDE_DEPTH));
    fail(pp->job, range, "#version must come first, with only comments before it");
}

/* "#extension" name ":" behavior */
static void run_extension(Preprocessor *pp, Range range) {
    static const Word behaviors[] = {[BEHAVIOR_DISABLE] = "disable",
                                     [BEHAVIOR_WARN] = "warn",
                                     [BEHAVIOR_ENABLE] = "enable",
                                     [BEHAVIOR_REQUIRE] = "require"};
    Token name, colon, word;
    pp_scan(pp, &pp->scanner, &name);
    pp_scan(pp, &pp->scanner, &colon);
    pp_scan(pp, &pp->scanner, &word);
    unsigned behavior = find_token(behaviors, COUNT_OF(behaviors), &word);
    if (name.kind != TOKEN_IDENTIFIER) {
        pp_expected(pp, "the name of an extension", &name);
    } else if (colon.kind != TOKEN_COLON) {
        pp_expected(pp, "': enable' or another behavior", &colon);
    } else if (behavior == COUNT_OF(behaviors)) {
        pp_expected(pp, "'require', 'enable', 'warn' or 'disable'", &word);
    } else {
        pp_expect_line_end(pp);
        if (pp->saw_code && pp->language->dialect.es && !pp->language->dialect.vulkan)
            report_error(pp->job, range, "in ES, #extension must come before all code");
        if (pp->printer) /* the text may be meant for a compiler that has other extensions */
            pp_print_directive(
                pp, range.first,
                arena_printf(pp->job->scratch, "#extension %s : %s", name.identifier->text, behaviors[behavior]));
        else
            language_set_extension(pp->language, name.identifier->text, behavior, token_range(&name));
        pp->extension_changes++;
    }
}

/* "#line" line [source-string-number | "name"] */
static void run_line(Preprocessor *pp, Range range) {
    OpenFile *file = array_last(&pp->files);
    SourceFile *source = file->source;
    const char *name = source->line_marks.count ? array_last(&source->line_marks)->name : NULL;
    Token token;
    int64_t line, number;
    pp_next_expanded(pp, &token);
    if (!pp_evaluate(pp, &token, &line))
        return;
    bool names_source = token.kind != TOKEN_END;
    if (token.kind == TOKEN_STRING) {
        static const Availability names = {0, 0, {ARB_shading_language_include, GOOGLE_cpp_style_line_directive}};
        if (!pp->language->dialect.vulkan && !pp->printer && !pp->job->options->never_port)
            check_available(pp->language, &names, token_range(&token), "a file's name in #line");
        name = arena_string(pp->job->arena, token.text + 1, token.length - 2);
        pp_next_expanded(pp, &token);
    } else if (token.kind != TOKEN_END && pp_evaluate(pp, &token, &number)) {
        file->number = (uint32_t)number;
        name = number ? arena_printf(pp->job->arena, "%lu", (unsigned long)file->number) : NULL;
    }
    if (token.kind != TOKEN_END)
        pp_expected(pp, "the end of the directive", &token);
    LineMark mark = {(uint32_t)(pp->scanner.cursor + 1 - pp->scanner.text),
                     (uint32_t)line + !line_names_next(pp->language), name};
    if (pp->printer)
        pp_print_line_directive(pp, range.first, mark.line, !names_source ? NULL : name ? name : "0");
    array_push(pp->job->arena, &source->line_marks, mark);
}

/* This pragma is glslc's, and so is the wording of its errors. */
static void note_stage(Preprocessor *pp, const char *rest, Range range) {
    static const Word stages[SWZ_STAGE_COUNT] = {"vertex", "tesscontrol", "tesseval", "geometry", "task",
                                                 "mesh",   "fragment",    "compute",  "raygen",   "intersect",
                                                 "anyhit", "closest",     "miss",     "callable"};
    const char *name = arena_string(pp->job->scratch, rest, strcspn(rest, ")"));
    if (!pp->stage_name) {
        pp->stage_name = name;
        pp->stage_position = range.first;
        pp->stage = find_word(stages, SWZ_STAGE_COUNT, pp_scanner_for_copy(pp->job->scratch, name, strlen(name)).text,
                              strlen(name));
        if (pp->saw_code)
            report_error(pp->job, range,
                         "'#pragma': the first 'shader_stage' #pragma must appear before any non-preprocessing code");
        if (pp->stage == SWZ_STAGE_COUNT)
            report_error(pp->job, range, "'#pragma': invalid stage for 'shader_stage' #pragma: '%s'", name);
    } else if (!same_string(name, pp->stage_name)) {
        Location first = source_locate(&pp->job->locator, pp->stage_position);
        report_error(pp->job, range,
                     "'#pragma': conflicting stages for 'shader_stage' #pragma: '%s' (was '%s' at %s:%lu)", name,
                     pp->stage_name, first.name, (unsigned long)first.line);
    }
}

/* Gives the pragma's text, or NULL if it is the preprocessor's own business. */
static const char *run_pragma(Preprocessor *pp, Range range) {
    const char *text = spell_line(pp, pp->scanner.cursor, false);
    if (same_string(text, "once")) {
        const char *name = array_last(&pp->files)->source->name;
        *string_map_slot(pp->job->scratch, &pp->once_files, name) = (void *)name;
        return NULL;
    }
    if (pp->seeks_stage && starts_with(text, "shader_stage("))
        note_stage(pp, text + strlen("shader_stage("), range);
    return text;
}

static void run_unknown(Preprocessor *pp, Range range) {
    Token token;
    pp->scanner.cursor -= range.end - range.first;
    pp_scan(pp, &pp->scanner, &token);
    if (token.kind != TOKEN_END) /* a '#' alone is allowed */
        report_error(pp->job, token_range(&token), "%s is not a preprocessor directive", pp_describe(pp, &token));
    pp_skip_line(pp);
}

bool pp_run_directive(Preprocessor *pp, Token *hash) {
    const char *start = hash->text, *pragma = NULL;
    Range range;
    pp->scanner.within_line = true;
    Directive directive = pp_read_directive_name(pp, &range);
    switch (directive) {
    case DIRECTIVE_DEFINE: pp_define(pp); break;
    case DIRECTIVE_UNDEF: pp_undefine(pp); break;
    case DIRECTIVE_INCLUDE: pp_include(pp, range); break;
    case DIRECTIVE_EXTENSION: run_extension(pp, range); break;
    case DIRECTIVE_LINE: run_line(pp, range); break;
    case DIRECTIVE_PRAGMA: pragma = run_pragma(pp, range); break;
    case DIRECTIVE_ERROR: report_error(pp->job, range, "%s", spell_line(pp, start, true)); break;
    case DIRECTIVE_VERSION: fail_late_version(pp, range);
    case DIRECTIVE_UNKNOWN: run_unknown(pp, range); break;
    default: pp_conditional(pp, directive, range);
    }
    if (pp->printer && pragma)
        pp_print_directive(pp, range.first, spell_line(pp, start, true));
    hash->kind = TOKEN_PRAGMA;
    hash->text = pragma;
    hash->length = range.end - hash->position;
    pp->scanner.within_line = false;
    return pragma && !pp->printer;
}
