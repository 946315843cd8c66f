/* The stack of open files: making their text ready for the lexer, #include, and the macros of the options. */
#include "front/pp/pp.h"

enum { LARGEST_FILE_BYTES = 1 << 30 };

static bool has_prefix(const char *text, size_t length, const char *prefix) {
    return length >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

/* By its byte-order mark, or by the zero halves of its first two characters. */
static bool is_utf16(const char *text, size_t length) {
    return has_prefix(text, length, "\xFF\xFE") || has_prefix(text, length, "\xFE\xFF") ||
           (length >= 4 && !text[0] == !text[2] && !text[1] == !text[3] && !text[0] != !text[1]);
}

static void replace_lone_returns(char *text, const char *end) {
    for (char *next = text; (next = memchr(next, '\r', (size_t)(end - next))); next++)
        if (next[1] != '\n')
            *next = '\n';
}

static size_t continuation_length(const char *text, const char *end) {
    size_t length = text[0] != '\\' ? 0 : text[1] == '\n' ? 2 : text[1] == '\r' ? 3 : 0;
    return text + length <= end ? length : 0;
}

static char *find_continuation(const char *text, const char *end) {
    char *next = memchr(text, '\\', (size_t)(end - text));
    while (next && !continuation_length(next, end))
        next = memchr(next + 1, '\\', (size_t)(end - next - 1));
    return next;
}

/* Joins continued lines, in every version, as drivers do. Other bytes keep their offsets: where a continuation splits a
 * run of characters, the rest of the run moves up, and the gap goes after it. */
static void splice_lines(char *text, const char *end) {
    for (char *read = text; (read = find_continuation(read, end));) {
        char *write = read;
        bool splits_run = read > text && !pp_is_blank(read[-1]) && read[-1] != '\n';
        read += continuation_length(read, end);
        while (splits_run && !pp_is_blank(*read) && *read != '\n') {
            size_t length = continuation_length(read, end);
            if (!length)
                *write++ = *read++;
            read += length;
        }
        memset(write, SPLICE_FILL, (size_t)(read - write));
    }
}

void pp_open_file(Preprocessor *pp, const char *name, const char *text, size_t length, Position included_at) {
    Job *job = pp->job;
    if (length > LARGEST_FILE_BYTES)
        fail_limit(job, at(included_at), LIMIT_MEMORY_MEGABYTES, "the size of the source");
    if (is_utf16(text, length))
        fail(job, at(included_at), "'%s' is encoded as UTF-16; save it as UTF-8", name);
    if (has_prefix(text, length, "\xEF\xBB\xBF"))
        text += 3, length -= 3;
    while (length && text[length - 1] == '\0')
        length--;

    Scanner scanner = pp_scanner_for_copy(job->arena, text, length);
    replace_lone_returns((char *)scanner.text, scanner.end);
    SourceFile *source = NEW(job->arena, SourceFile);
    *source = (SourceFile){arena_string(job->arena, name, strlen(name)), scanner.text, (uint32_t)length};
    if (find_continuation(scanner.text, scanner.end)) {
        scanner = pp_scanner_for_copy(job->scratch, scanner.text, length);
        splice_lines((char *)scanner.text, scanner.end);
    }
    scanner.first = source_add_file(job->arena, &job->sources, source, included_at);
    pp->scanner.within_line = false;
    array_push(job->scratch, &pp->files, (OpenFile){pp->scanner, source, 0, pp->conditionals.count});
    pp->scanner = scanner;
}

bool pp_close_file(Preprocessor *pp) {
    const OpenFile *file = array_last(&pp->files);
    if (pp->conditionals.count > file->outer_conditionals)
        fail(pp->job, at(array_last(&pp->conditionals)->position), "this conditional is never closed with #endif");
    if (pp->files.count == 1)
        return false;
    if (pp->printer && file->source != pp->command_line) {
        Location next = source_locate(&pp->job->locator, scanner_position(&file->resume, file->resume.cursor));
        next.line++;
        pp_print_change_of_file(pp, 0, next);
    }
    pp->scanner = file->resume;
    pp->files.count--;
    return true;
}

static void append_on_one_line(Text *text, const char *string) {
    uint32_t start = text->count;
    text_string(text, string);
    for (char *next = text->items + start; next < text->items + text->count; next++)
        if (*next == '\n' || *next == '\r')
            *next = ' ';
    text_char(text, ' ');
}

void pp_open_command_line(Preprocessor *pp) {
    const swz_options *options = pp->job->options;
    Text text = {.arena = pp->job->scratch};
    FOR_RANGE (i, options->macro_count) {
        const swz_macro *macro = &options->macros[i];
        text_string(&text, macro->value ? "#define " : "#undef ");
        append_on_one_line(&text, macro->name);
        append_on_one_line(&text, macro->value ? macro->value : "");
        text_char(&text, '\n');
    }
    text_string(&text, options->preamble ? options->preamble : "");
    pp_open_file(pp, "<command line>", text.items, text.count, 0);
    pp->command_line = array_last(&pp->files)->source;
}

/* "name" or <name>, where a backslash is no escape; or a macro that gives the first. NULL after an error. */
static const char *read_file_name(Preprocessor *pp, Range *range, bool *angled) {
    Scanner *scanner = &pp->scanner;
    const char *start = pp_skip_space(pp, scanner, scanner->cursor);
    *angled = *start == '<';
    if (*angled || *start == '"') {
        const char *end = start + 1 + strcspn(start + 1, *angled ? ">\n" : "\"\n");
        *range = (Range){scanner_position(scanner, start), scanner_position(scanner, end + 1)};
        if (*end == '\n' || *end == '\0')
            fail(pp->job, at(range->first), "the name of the file is never closed with '%c'", *angled ? '>' : '"');
        scanner->cursor = end + 1;
        return arena_string(pp->job->scratch, start + 1, (size_t)(end - start - 1));
    }
    Token token;
    pp_next_expanded(pp, &token);
    *range = token_range(&token);
    if (token.kind == TOKEN_STRING)
        return arena_string(pp->job->scratch, token.text + 1, token.length - 2);
    pp_expected(pp, "\"file\" or <file>", &token);
    return NULL;
}

void pp_include(Preprocessor *pp, Range directive) {
    Job *job = pp->job;
    Range range;
    bool angled;
    const char *name = read_file_name(pp, &range, &angled);
    if (!name)
        job_stop(job);
    pp_expect_line_end(pp);
    if (pp->files.count > (uint32_t)job->limits[LIMIT_INCLUDE_DEPTH])
        fail_limit(job, range, LIMIT_INCLUDE_DEPTH, "the nesting of #include");
    if (pp->include_count++ >= (uint32_t)job->limits[LIMIT_INCLUDES])
        fail_limit(job, range, LIMIT_INCLUDES, "the number of #include directives");
    if (!job->options->include)
        fail(job, range, "cannot include '%s': the host gave no way to find files", name);

    swz_include found = {0};
    const char *includer = array_last(&pp->files)->source->name;
    if (!job->options->include(job->options->include_user, name, angled, includer, pp->files.count, &found))
        fail(job, range, "cannot include '%s': %.*s", name, found.text ? (int)found.length : INT32_MAX,
             found.text ? found.text : "it was not found");
    if (string_map_get(&pp->once_files, found.name))
        return;
    pp_open_file(pp, found.name, found.text, found.length, directive.first);
    if (pp->printer)
        pp_print_change_of_file(pp, directive.first, (Location){.name = found.name, .line = 1});
}
