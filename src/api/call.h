/* What every call of the API has in common: its memory, the way out on an error, and the making of its result. */
#ifndef API_CALL_H
#define API_CALL_H

#include "api/pipeline.h"

struct swz_context {
    Heap heap;
    Arena arena, scratch, results; /* `scratch` holds the last string that was formatted */
};

struct swz_unit {
    Unit unit;
    SourceMap sources;
};

typedef struct Call {
    Job job;
    Outputs outputs;
    swz_unit *unit; /* in the job's arena, which the result then keeps */
} Call;

typedef struct Inputs {
    const swz_source *sources;
    const swz_unit *const *units;
    size_t count;
} Inputs;

typedef void Work(Call *call, Inputs inputs);

/* Runs `work` as a job. */
const swz_result *run_call(swz_context *context, const swz_options *options, Work *work, Inputs inputs);

/* Runs `write` with no job, and gives its text until the context's next call. */
const char *run_formatter(swz_context *context, void (*write)(Text *, const void *), const void *subject);

#endif
