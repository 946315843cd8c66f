/* Starting the preprocessor, and making its tokens fit for the parser. */
#include "front/pp/pp.h"

/* Reads only as far as #version. */
static Preprocessor *open_source(Language *language, const swz_source *source, Printer *printer) {
    Job *job = language->job;
    Preprocessor *pp = NEW(job->scratch, Preprocessor);
    pp->job = job;
    pp->language = language;
    pp->printer = printer;
    pp->pasted.arena = job->scratch;
    pp_start_identifiers(pp, source->length);
    pp_open_file(pp, source->name ? source->name : "<source>", source->text, source->length, 0);
    pp_read_version(pp);
    return pp;
}

Preprocessor *pp_start(Language *language, const swz_source *source, Printer *printer) {
    Preprocessor *pp = open_source(language, source, printer);
    if (pp->job->options->macro_count || pp->job->options->preamble)
        pp_open_command_line(pp);
    return pp;
}

Dialect peek_dialect(Job *job, const swz_source *source) {
    Job before = *job;
    Arena arena = *job->arena, scratch = *job->scratch;
    Language language = {.job = job, .stage = source->stage};
    open_source(&language, source, NULL);
    arena_rewind(job->arena, arena);
    arena_rewind(job->scratch, scratch);
    *job = before;
    return language.dialect;
}

static bool mentions_stage(const swz_source *source) {
    static const char word[] = "_stage";
    const char *next = source->text, *end = next + source->length;
    for (; next < end && (next = memchr(next, word[0], (size_t)(end - next))); next++)
        if ((size_t)(end - next) >= strlen(word) && memcmp(next, word, strlen(word)) == 0)
            return true;
    return false;
}

/* The stage decides what #version and #extension allow, so the pragma is sought in a run of its own. */
static void settle_stage(Language *language, const swz_source *source) {
    Job *job = language->job;
    const swz_options *options = job->options;
    bool is_unknown = language->stage == SWZ_STAGE_FROM_PRAGMA;
    if (!is_unknown && !(options->stage_from_pragma && mentions_stage(source)))
        return;
    swz_options *quiet = arena_copy(job->scratch, options, sizeof *options);
    quiet->no_warnings = true;
    job->options = quiet;
    SourceMap sources = job->sources;
    Language trial = *language;
    Preprocessor *pp = pp_start(&trial, source, NULL);
    pp->seeks_stage = true;
    Token token;
    for (pp_next_expanded(pp, &token); token.kind != TOKEN_END; pp_next_expanded(pp, &token))
        pp->saw_code |= token.kind != TOKEN_PRAGMA;
    stop_if_errors(job);
    job->options = options;
    job->sources = sources;
    if (pp->stage_name)
        language->stage = pp->stage;
    else if (is_unknown)
        fail_usage(job,
                   "the stage of '%s' is not known: neither its name, an option nor '#pragma shader_stage' gives it",
                   pp->files.items[0].source->name);
}

Preprocessor *preprocessor_start(Language *language, const swz_source *source) {
    settle_stage(language, source);
    return pp_start(language, source, NULL);
}

const uint32_t *preprocessor_extension_changes(const Preprocessor *pp) {
    return &pp->extension_changes;
}

/* Look-alikes that come with text pasted from the web or a word processor. */
static const struct {
    char bytes[4], name[28];
    bool is_space;
} look_alikes[] = {
    {"\xC2\xA0", "a no-break space (U+00A0)", true},      {"\xA0", "a no-break space (Latin-1)", true},
    {"\xE2\x80\xAF", "a no-break space (U+202F)", true},  {"\xE2\x80\x8B", "a zero-width space (U+200B)", true},
    {"\xEF\xBB\xBF", "a byte-order mark (U+FEFF)", true}, {"\xE2\x80\x93", "an en dash (U+2013)", false},
    {"\xE2\x88\x92", "a minus sign (U+2212)", false},
};

/* Only a space can be passed over without leading to a second error. */
static COLD void report_stray(Preprocessor *pp, const Token *token) {
    Range range = token_range(token);
    if (token->kind != TOKEN_STRAY)
        fail(pp->job, range, "%s is allowed only in a directive, whose '#' must begin a line", pp_describe(pp, token));
    FOR_RANGE (i, COUNT_OF(look_alikes)) {
        if (starts_with(token->text, look_alikes[i].bytes)) {
            report_error(pp->job, range, "this is %s; write a plain %s", look_alikes[i].name,
                         look_alikes[i].is_space ? "space" : "'-'");
            if (!look_alikes[i].is_space)
                job_stop(pp->job);
            return;
        }
    }
    unsigned char byte = (unsigned char)token->text[0];
    if (byte == '"')
        fail(pp->job, range, "this string is never closed with '\"'");
    if (byte == '\\')
        fail(pp->job, range, "a backslash continues a line only as its very last character");
    if (byte < ' ' || (byte > '~' && token->length == 1))
        fail(pp->job, range, "the byte 0x%02X is allowed only in a comment", byte);
    fail(pp->job, range, "the character %s is allowed only in a comment", pp_describe(pp, token));
}

static inline void hand_on(Preprocessor *pp, Token *token) {
    for (; UNLIKELY(token->kind >= TOKEN_KIND_COUNT); pp_next_expanded(pp, token))
        report_stray(pp, token);
    if (token->kind == TOKEN_NUMBER)
        pp_convert_number(pp, token);
    else if (token->kind == TOKEN_STRING)
        pp_convert_string(pp, token);
    pp->saw_code |= token->kind != TOKEN_PRAGMA;
}

void pp_finish_token(Preprocessor *pp, Token *token) {
    pp_expand_from(pp, token);
    hand_on(pp, token);
}

void pp_next_in_full(Preprocessor *pp, Token *token) {
    pp_next_expanded(pp, token);
    hand_on(pp, token);
}
