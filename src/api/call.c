#include "api/call.h"

#include "base/hash.h"

typedef struct Result {
    swz_result visible;
    swz_allocator allocator;
    ArenaBlock *blocks, *unit_blocks; /* this structure is in the first */
} Result;

static const swz_diagnostic out_of_memory_diagnostic = {.severity = SWZ_ERROR, .message = "out of memory"};
static const swz_result out_of_memory = {SWZ_OUT_OF_MEMORY, .diagnostics = &out_of_memory_diagnostic,
                                         .diagnostic_count = 1};

swz_context *swz_context_new(const swz_allocator *allocator) {
    swz_allocator chosen = allocator ? *allocator : malloc_allocator;
    swz_context *context = chosen.allocate(chosen.user, sizeof *context);
    if (context) {
        Arena empty = {.heap = &context->heap};
        *context = (swz_context){{.allocator = chosen}, empty, empty, empty};
    }
    return context;
}

static void release_arenas(swz_context *context) {
    arena_release(&context->results);
    arena_release(&context->scratch);
    arena_release(&context->arena);
}

void swz_context_free(swz_context *context) {
    if (!context)
        return;
    release_arenas(context);
    swz_allocator allocator = context->heap.allocator;
    arena_blocks_free(&allocator, context->heap.spare);
    allocator.release(allocator.user, context, sizeof *context);
}

void swz_result_free(const swz_result *visible) {
    if (!visible || visible == &out_of_memory)
        return;
    const Result *result = (const Result *)visible;
    arena_blocks_free(&result->allocator, result->unit_blocks);
    arena_blocks_free(&result->allocator, result->blocks);
}

static void list_included_files(Job *job, swz_result *result) {
    Array(const char *) names = {0};
    StringMap seen = {0};
    FOR_EACH (const SourceSpan, span, &job->sources.spans) {
        void **slot = span->file && span->origin ? string_map_slot(job->scratch, &seen, span->file->name) : NULL;
        if (slot && !*slot) {
            *slot = arena_string(job->results, span->file->name, strlen(span->file->name));
            array_push(job->results, &names, *slot);
        }
    }
    result->included_files = names.items;
    result->included_file_count = names.count;
}

static const swz_result *make_result(swz_context *context, Call *call) {
    Job *job = &call->job;
    Result *result = NEW(job->results, Result);
    swz_result *visible = &result->visible;
    list_included_files(job, visible);
    visible->status = job->usage_error ? SWZ_USAGE_ERROR : job->error_count ? SWZ_SHADER_ERROR : SWZ_OK;
    visible->diagnostics = job->diagnostics.items;
    visible->diagnostic_count = job->diagnostics.count;
    if (visible->status == SWZ_OK) {
        visible->outputs = call->outputs.files.items;
        visible->output_count = call->outputs.files.count;
        visible->stats = call->outputs.stats.items;
        visible->stats_count = call->outputs.stats.count;
        visible->reflection = call->outputs.reflection;
        visible->gx2 = call->outputs.gx2;
        visible->unit = call->unit;
        result->unit_blocks = call->unit ? arena_detach(job->arena) : NULL;
    }
    result->allocator = context->heap.allocator;
    result->blocks = arena_detach(job->results);
    return visible;
}

/* Apart from run_call(), so that nothing local to the function that calls setjmp() changes. */
static NO_INLINE const swz_result *run_guarded(swz_context *context, Call *call, const swz_options *options, Work *work,
                                               Inputs inputs) {
    Job *job = &call->job;
    switch (setjmp(context->heap.escape)) {
    case ESCAPE_NONE:
        job_start(job, options, &context->arena, &context->scratch, &context->results);
        check_target(job);
        work(call, inputs);
        break;
    case ESCAPE_MEMORY_LIMIT:
        context->heap.limit_bytes = UINT64_MAX;
        report_limit(job, at(0), LIMIT_MEMORY_MEGABYTES, "the memory that this needs");
        break;
    case ESCAPE_OUT_OF_MEMORY: return &out_of_memory;
    default: break;
    }
    context->heap.limit_bytes = UINT64_MAX;
    return make_result(context, call);
}

const swz_result *run_call(swz_context *context, const swz_options *options, Work *work, Inputs inputs) {
    static const swz_options defaults = {0};
    if (!context)
        return &out_of_memory;
    Call call = {0};
    arena_release(&context->scratch);
    const swz_result *result = run_guarded(context, &call, options ? options : &defaults, work, inputs);
    release_arenas(context);
    return result;
}

const char *run_formatter(swz_context *context, void (*write)(Text *, const void *), const void *subject) {
    if (!context)
        return NULL;
    arena_release(&context->scratch);
    context->heap.limit_bytes = UINT64_MAX;
    if (setjmp(context->heap.escape))
        return NULL;
    Text text = {.arena = &context->scratch};
    write(&text, subject);
    return text_finish(&text);
}
