/* Records diagnostics. Each is resolved to a line at once, so it needs no source afterwards. */
#include "base/job.h"

enum { MOST_EXPANSION_NOTES = 6, MOST_WARNINGS = 1000 };

static bool is_word_character(char character) {
    return character == '_' || (character >= '0' && character <= '9') ||
           ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
}

static uint32_t token_length(const char *text) {
    uint32_t length = 0;
    while (is_word_character(text[length]))
        length++;
    return MAX(length, 1);
}

/* A minified shader is one long line, which all its diagnostics share. */
static QuotedLine quote_line(Job *job, Location location) {
    const char *line = location.file->text + location.line_offset;
    if (job->quoted.original != line) {
        uint32_t length = 0, rest = location.file->length - location.line_offset;
        while (length < rest && line[length] != '\n' && line[length] != '\r')
            length++;
        job->quoted = (QuotedLine){line, arena_string(job->results, line, length), length};
    }
    return job->quoted;
}

static void record(Job *job, swz_severity severity, Range range, const char *message) {
    swz_diagnostic diagnostic = {.severity = severity, .message = message};
    Location location = source_locate(&job->locator, range.first);
    if (location.file) {
        QuotedLine line = quote_line(job, location);
        uint32_t length = line.length, start = location.column - 1;
        diagnostic.file = arena_string(job->results, location.name, strlen(location.name));
        diagnostic.line = location.line;
        diagnostic.column = location.column;
        diagnostic.source_line = line.copy;
        Position first = source_written_at(&job->sources, range.first);
        Position end = source_written_at(&job->sources, range.end);
        diagnostic.length = start >= length ? 1
                            : end > first   ? MIN(end - first, length - start)
                                            : token_length(diagnostic.source_line + start);
    }
    array_push(job->results, &job->diagnostics, diagnostic);
}

static void explain_origin(Job *job, Position position) {
    for (unsigned expansions = 0; position;) {
        const SourceSpan *span = source_span_at(&job->sources, position);
        if (span->file && span->origin)
            record(job, SWZ_NOTE, at(span->origin), "in the file included here");
        else if (!span->file && span->spelling && expansions++ < MOST_EXPANSION_NOTES)
            record(job, SWZ_NOTE, at(span->spelling + position - span->first),
                   arena_printf(job->results, "expanded from the macro '%s'", span->macro));
        position = span->origin;
    }
}

void report_list(Job *job, swz_severity severity, Range range, const char *format, va_list arguments) {
    if (severity != SWZ_NOTE)
        job->dropping_notes =
            severity == SWZ_WARNING && (job->options->no_warnings || job->diagnostics.count > MOST_WARNINGS);
    if (job->dropping_notes)
        return;
    if (severity == SWZ_WARNING && job->options->warnings_as_errors)
        severity = SWZ_ERROR;
    if (severity == SWZ_ERROR && job->error_count++ > (uint32_t)MAX(job->limits[LIMIT_ERRORS] - 1, 0)) {
        record(job, SWZ_NOTE, at(0), "stopping here: the number of errors is past the limit Errors");
        job_stop(job);
    }
    Text message = {.arena = job->results};
    text_vprintf(&message, format, arguments);
    record(job, severity, range, message.items);
    if (severity != SWZ_NOTE)
        explain_origin(job, range.first);
}

#define REPORT_ARGUMENTS(job, severity, range, format)                                                                 \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        report_list(job, severity, range, format, arguments);                                                          \
        va_end(arguments);                                                                                             \
    } while (0)

void report_error(Job *job, Range range, const char *format, ...) {
    REPORT_ARGUMENTS(job, SWZ_ERROR, range, format);
}

void report_warning(Job *job, Range range, const char *format, ...) {
    REPORT_ARGUMENTS(job, SWZ_WARNING, range, format);
}

void report_note(Job *job, Range range, const char *format, ...) {
    REPORT_ARGUMENTS(job, SWZ_NOTE, range, format);
}

void report_limit(Job *job, Range range, Limit limit, const char *what) {
    job->past_limit = true;
    report_error(job, range, "%s is past the limit %s (%ld)", what, limit_name(limit), (long)job->limits[limit]);
}

void fail(Job *job, Range range, const char *format, ...) {
    REPORT_ARGUMENTS(job, SWZ_ERROR, range, format);
    job_stop(job);
}

void fail_limit(Job *job, Range range, Limit limit, const char *what) {
    report_limit(job, range, limit, what);
    job_stop(job);
}

void fail_not_implemented(Job *job, Range range, const char *what) {
    fail(job, range, "not implemented: %s", what);
}

void fail_usage(Job *job, const char *format, ...) {
    job->usage_error = true;
    REPORT_ARGUMENTS(job, SWZ_ERROR, at(0), format);
    job_stop(job);
}
