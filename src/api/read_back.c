#include "api/read_back.h"

#include "front/front.h"

/* Apart from its caller, so that nothing local to the function that calls setjmp() changes. */
static NO_INLINE Escape compile_guarded(Job *reader, const swz_source *source) {
    switch (setjmp(reader->arena->heap->escape)) {
    case ESCAPE_NONE: front_compile(reader, source); return ESCAPE_NONE;
    case ESCAPE_OUT_OF_MEMORY: return ESCAPE_OUT_OF_MEMORY;
    default: return ESCAPE_NONE;
    }
}

void read_back(const Module *module, const Text *glsl) {
    Job *job = module->job, reader;
    Heap *heap = job->arena->heap;
    Arena arena_mark = *job->arena, scratch_mark = *job->scratch;
    swz_options options = {.dialect = SWZ_DIALECT_OPENGL,
                           .no_warnings = true,
                           .limits = job->options->limits,
                           .limit_count = job->options->limit_count};
    job_start(&reader, &options, job->arena, job->scratch, job->arena);

    jmp_buf outer;
    memcpy(outer, heap->escape, sizeof outer);
    Escape escape = compile_guarded(&reader, &(swz_source){"output", glsl->items, glsl->count, module->stage});
    memcpy(heap->escape, outer, sizeof outer);
    if (escape)
        longjmp(heap->escape, escape);

    /* Our limits are not those of the driver that will read it. */
    if (reader.error_count && !reader.past_limit) {
        const swz_diagnostic *error = reader.diagnostics.items;
        report_error(job, at(module->main->position), "the target cannot express this shader: %s", error->message);
        if (error->source_line)
            report_note(job, at(0), "the output would have been: %s",
                        error->source_line + strspn(error->source_line, " "));
        job_stop(job);
    }
    arena_rewind(job->scratch, scratch_mark);
    arena_rewind(job->arena, arena_mark);
}
