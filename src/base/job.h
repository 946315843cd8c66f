/* The state of one API call: its options, memory, limits and diagnostics. */
#ifndef BASE_JOB_H
#define BASE_JOB_H

#include "base/source.h"
#include "base/text.h"

typedef enum Limit {
#define LIMIT(id, name, value) LIMIT_##id,
#include "base/limits.def"
#undef LIMIT
    LIMIT_COUNT
} Limit;

typedef struct QuotedLine {
    const char *original, *copy;
    uint32_t length;
} QuotedLine;

typedef struct Job {
    const swz_options *options;
    const int32_t *limits; /* by Limit */
    Arena *arena;          /* the IR and all else that lasts for the call */
    Arena *scratch;        /* for one step, which rewinds it when done */
    Arena *results;        /* what the caller gets */
    SourceMap sources;
    Locator locator;
    Array(swz_diagnostic) diagnostics;
    QuotedLine quoted; /* by the last of them */
    uint32_t error_count;
    bool usage_error, past_limit;
    bool dropping_notes; /* the last warning was not kept */
} Job;

/* The three arenas share one heap, whose `escape` the caller has set. Applies the options' limits. */
void job_start(Job *job, const swz_options *options, Arena *arena, Arena *scratch, Arena *results);

const char *limit_name(Limit limit);
int32_t limit_default(Limit limit);

/* Ignores case, '_', '-' and a leading "gl_". LIMIT_COUNT if there is none. */
Limit limit_find(const char *name);

/* Underlines the one token that begins here. */
static inline Range at(Position position) {
    return (Range){position, position};
}

/* Messages start in lower case, quote names 'thus', and have no full stop. Notes on macro expansions and includes are
 * added here. An error returns, so that more can be found, until there are too many. */
COLD void report_error(Job *job, Range range, const char *format, ...) PRINTF_LIKE(3);
COLD void report_warning(Job *job, Range range, const char *format, ...) PRINTF_LIKE(3);
COLD void report_note(Job *job, Range range, const char *format, ...) PRINTF_LIKE(3);
COLD void report_list(Job *job, swz_severity severity, Range range, const char *format, va_list arguments);

/* Reports "`what` is past the limit NAME (VALUE)" as an ordinary error. */
COLD void report_limit(Job *job, Range range, Limit limit, const char *what);

/* These end the call. */
COLD _Noreturn void job_stop(Job *job);
COLD _Noreturn void fail(Job *job, Range range, const char *format, ...) PRINTF_LIKE(3);
COLD _Noreturn void fail_limit(Job *job, Range range, Limit limit, const char *what);
COLD _Noreturn void fail_not_implemented(Job *job, Range range, const char *what);
COLD _Noreturn void fail_usage(Job *job, const char *format, ...) PRINTF_LIKE(2);

static inline void stop_if_errors(Job *job) {
    if (job->error_count)
        job_stop(job);
}

#endif
