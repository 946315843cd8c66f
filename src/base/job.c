#include "base/job.h"

static const int32_t default_limits[] = {
#define LIMIT(id, name, value) value,
#include "base/limits.def"
#undef LIMIT
};

static const char limit_names[][44] = {
#define LIMIT(id, name, value) name,
#include "base/limits.def"
#undef LIMIT
};

const char *limit_name(Limit limit) {
    return limit_names[limit];
}

int32_t limit_default(Limit limit) {
    return default_limits[limit];
}

static char lower_case(char character) {
    return character >= 'A' && character <= 'Z' ? (char)(character - 'A' + 'a') : character;
}

static bool spells_limit(const char *given, const char *name) {
    for (;; given++, name++) {
        while (*given == '_' || *given == '-')
            given++;
        if (lower_case(*given) != lower_case(*name))
            return false;
        if (!*name)
            return true;
    }
}

Limit limit_find(const char *name) {
    if (starts_with(name, "gl_") || starts_with(name, "GL_"))
        name += strlen("gl_");
    /* A host that sets limits does so for every compile, and mostly spells them as the table does. */
    size_t length = strlen(name);
    for (Limit limit = 0; length && length < sizeof *limit_names && limit < LIMIT_COUNT; limit++)
        if (limit_names[limit][length - 1] == name[length - 1] && same_string(limit_names[limit], name))
            return limit;
    Limit limit = 0;
    while (limit < LIMIT_COUNT && !spells_limit(name, limit_names[limit]))
        limit++;
    return limit;
}

static void apply_limits(Job *job) {
    int32_t *limits = arena_copy(job->arena, default_limits, sizeof default_limits);
    job->limits = limits;
    FOR_RANGE (i, job->options->limit_count) {
        swz_limit given = job->options->limits[i];
        Limit limit = limit_find(given.name);
        if (limit == LIMIT_COUNT)
            fail_usage(job, "there is no limit named '%s'", given.name);
        if (given.value < 0 && default_limits[limit] >= 0)
            fail_usage(job, "the limit %s cannot be negative", limit_name(limit));
        limits[limit] = given.value;
    }
    limits[LIMIT_OPERANDS] = MIN(limits[LIMIT_OPERANDS], default_limits[LIMIT_OPERANDS]); /* SPIR-V holds no more */
}

void job_start(Job *job, const swz_options *options, Arena *arena, Arena *scratch, Arena *results) {
    *job = (Job){.options = options, .limits = default_limits, .arena = arena, .scratch = scratch, .results = results};
    job->locator = (Locator){.arena = arena, .map = &job->sources};
    arena->heap->limit_bytes = UINT64_MAX;
    if (options->limit_count)
        apply_limits(job);
    arena->heap->limit_bytes = (uint64_t)job->limits[LIMIT_MEMORY_MEGABYTES] << 20;
}

void job_stop(Job *job) {
    longjmp(job->arena->heap->escape, ESCAPE_REPORTED);
}
