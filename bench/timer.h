/* The timing loop, and what it asks of the engine that it is linked with.
 *
 * Usage: time_ENGINE ROUNDS THREADS [ARGUMENT...], with one job on each line of standard input: words, split by tabs.
 * A round runs each job once, so that no job is timed with the caches and predictors that it trained itself.
 * The output has a line for each job (least processor seconds, bytes made or -1, peak kilobytes), and then the
 * wall-clock seconds of the quickest round. */
#ifndef SWIZZLE_BENCH_TIMER_H
#define SWIZZLE_BENCH_TIMER_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_WORDS = 128 };

typedef struct {
    const char *name;
    char *text;
    size_t length;
} File;

typedef struct {
    char *words[MAX_WORDS]; /* ends in NULL */
    File files[MAX_WORDS];  /* the words that name files, where the engine wants them read */
    size_t file_count;
} Job;

typedef struct {
    long bytes;     /* -1 if the job failed */
    double seconds; /* of processor time spent in other processes */
    long kilobytes; /* the peak of another process */
} Outcome;

typedef struct Engine Engine;

extern const bool engine_wants_files;

/* Called once for each thread. */
Engine *engine_open(char **arguments);
Outcome engine_run(Engine *engine, const Job *job);

/* Its text is NULL if it cannot be read. */
File read_file(const char *name);
bool job_has(const Job *job, const char *word);

#endif
