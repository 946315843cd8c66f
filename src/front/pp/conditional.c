/* #if and its family. A group that is left out is never made into tokens. */
#include "front/pp/pp.h"

static bool evaluate_condition(Preprocessor *pp) {
    Token token;
    int64_t value;
    pp->in_condition = true;
    pp_next_expanded(pp, &token);
    bool valid = pp_evaluate(pp, &token, &value);
    pp->in_condition = false;
    if (valid && token.kind != TOKEN_END)
        pp_expected(pp, "an operator or the end of the line", &token);
    return valid && value;
}

static bool test_definition(Preprocessor *pp, bool wanted) {
    Token name;
    if (!pp_read_macro_name(pp, &name))
        return false;
    pp_expect_line_end(pp);
    return (name.identifier->macro != NULL) == wanted;
}

/* `blank_end` is the end of the last comment that itself began a line. */
static bool begins_line(const char *place, const char *blank_end) {
    while (place != blank_end && pp_is_blank(place[-1]))
        place--;
    return place == blank_end || place[-1] == '\n';
}

/* Moves just past the '#' of the next directive. Only the slashes before it need a look, for a comment may hide it. */
static void find_directive(Preprocessor *pp) {
    Scanner *scanner = &pp->scanner;
    const char *blank_end = NULL, *next = scanner->cursor;
    for (const char *hash; (hash = memchr(next, '#', (size_t)(scanner->end - next))); next = MAX(next, hash + 1)) {
        for (const char *slash; next < hash && (slash = memchr(next, '/', (size_t)(hash - next)));) {
            next = pp_skip_comment(pp, scanner, slash);
            if (next == slash)
                next++;
            else if (begins_line(slash, blank_end))
                blank_end = next;
        }
        if (next <= hash && begins_line(hash, blank_end)) {
            scanner->cursor = hash + 1;
            return;
        }
    }
    pp_close_file(pp); /* which fails, since a conditional is open */
}

/* Passes a group, and gives the #elif, #else or #endif that ends it. */
static Directive skip_group(Preprocessor *pp, Range *range) {
    for (uint32_t depth = 0;;) {
        find_directive(pp);
        Directive directive = pp_read_directive_name(pp, range);
        if (directive >= DIRECTIVE_IF && directive <= DIRECTIVE_IFNDEF)
            depth++;
        else if (directive >= DIRECTIVE_ELIF && directive <= DIRECTIVE_ENDIF && depth == 0)
            return directive;
        else if (directive == DIRECTIVE_ENDIF)
            depth--;
    }
}

static bool open_conditional(Preprocessor *pp, Directive directive, Range range) {
    if (pp->conditionals.count >= (uint32_t)pp->job->limits[LIMIT_CONDITIONAL_DEPTH])
        fail_limit(pp->job, range, LIMIT_CONDITIONAL_DEPTH, "the nesting of #if");
    bool taken = directive == DIRECTIVE_IF ? evaluate_condition(pp) : test_definition(pp, directive == DIRECTIVE_IFDEF);
    array_push(pp->job->scratch, &pp->conditionals, (Conditional){.position = range.first, .taken = taken});
    return taken;
}

/* Whether the text after the directive is compiled. */
static bool run(Preprocessor *pp, Directive directive, Range range) {
    if (directive <= DIRECTIVE_IFNDEF)
        return open_conditional(pp, directive, range);
    if (pp->conditionals.count == array_last(&pp->files)->outer_conditionals) {
        report_error(pp->job, range, "there is no open #if for this directive");
        pp_skip_line(pp);
        return true;
    }
    Conditional *conditional = array_last(&pp->conditionals);
    if (directive == DIRECTIVE_ENDIF) {
        pp->conditionals.count--;
        pp_expect_line_end(pp);
        return true;
    }
    if (conditional->had_else) {
        report_error(pp->job, range, "only #endif can follow #else");
        report_note(pp->job, at(conditional->position), "the conditional begins here");
    }
    if (directive == DIRECTIVE_ELSE) {
        conditional->had_else = true;
        pp_expect_line_end(pp);
    }
    if (conditional->taken)
        return false;
    conditional->taken = directive == DIRECTIVE_ELSE || evaluate_condition(pp);
    return conditional->taken;
}

void pp_conditional(Preprocessor *pp, Directive directive, Range range) {
    while (!run(pp, directive, range))
        directive = skip_group(pp, &range);
}
