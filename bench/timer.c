#include "timer.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_THREADS = 64 };

typedef struct {
    pthread_t thread;
    Engine *engine;
    const Job *jobs;
    size_t job_count;
    Outcome *best;
} Worker;

File read_file(const char *name) {
    File file = {.name = name};
    FILE *stream = fopen(name, "rb");
    if (stream) {
        fseek(stream, 0, SEEK_END);
        size_t size = (size_t)ftell(stream);
        rewind(stream);
        file.text = calloc(size + 1, 1);
        file.length = fread(file.text, 1, size, stream);
        fclose(stream);
    }
    return file;
}

bool job_has(const Job *job, const char *word) {
    for (char *const *other = job->words; *other; other++) {
        if (strcmp(*other, word) == 0)
            return true;
    }
    return false;
}

static Job *read_jobs(size_t *count) {
    Job *jobs = NULL;
    size_t capacity = 0;
    for (char *line = NULL; getline(&line, &capacity, stdin) > 0; line = NULL) {
        jobs = realloc(jobs, (*count + 1) * sizeof *jobs);
        Job *job = memset(&jobs[(*count)++], 0, sizeof *job);
        size_t word_count = 0;
        for (char *word = strtok(line, "\t\n"); word && word_count + 1 < MAX_WORDS; word = strtok(NULL, "\t\n")) {
            job->words[word_count++] = word;
            if (engine_wants_files && word[0] != '-')
                job->files[job->file_count++] = read_file(word);
        }
    }
    return jobs;
}

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void *run_round(void *argument) {
    Worker *worker = argument;
    for (size_t index = 0; index < worker->job_count; index++) {
        double start = now(CLOCK_THREAD_CPUTIME_ID);
        Outcome outcome = engine_run(worker->engine, &worker->jobs[index]);
        outcome.seconds += now(CLOCK_THREAD_CPUTIME_ID) - start;
        if (worker->best[index].seconds == 0 || outcome.seconds < worker->best[index].seconds)
            worker->best[index] = outcome;
    }
    return NULL;
}

/* A round is over before the scheduler would move a new thread to an idle core. */
static cpu_set_t nth_core(const cpu_set_t *allowed, long index) {
    cpu_set_t chosen;
    CPU_ZERO(&chosen);
    index %= CPU_COUNT(allowed);
    for (int core = 0; index >= 0; core++) {
        if (CPU_ISSET(core, allowed) && index-- == 0)
            CPU_SET(core, &chosen);
    }
    return chosen;
}

static void run_in_parallel(Worker *workers, long count) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (long index = 0; index < count; index++) {
        cpu_set_t core = nth_core(&allowed, index);
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setaffinity_np(&attributes, sizeof core, &core);
        pthread_create(&workers[index].thread, &attributes, run_round, &workers[index]);
        pthread_attr_destroy(&attributes);
    }
    for (long index = 0; index < count; index++)
        pthread_join(workers[index].thread, NULL);
}

int main(int argc, char **argv) {
    long rounds = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
    long thread_count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    size_t job_count = 0;
    const Job *jobs = rounds > 0 && thread_count > 0 && thread_count <= MAX_THREADS ? read_jobs(&job_count) : NULL;
    if (!job_count) {
        fprintf(stderr, "usage: %s ROUNDS THREADS [ARGUMENT...] < JOBS\n", argv[0]);
        return 2;
    }
    Worker workers[MAX_THREADS];
    for (long index = 0; index < thread_count; index++) {
        workers[index] = (Worker){.engine = engine_open(argv + 3),
                                  .jobs = jobs,
                                  .job_count = job_count,
                                  .best = calloc(job_count, sizeof(Outcome))};
    }

    double quickest = 0;
    for (long round = 0; round < rounds; round++) {
        double start = now(CLOCK_MONOTONIC);
        if (thread_count == 1)
            run_round(&workers[0]);
        else
            run_in_parallel(workers, thread_count);
        double seconds = now(CLOCK_MONOTONIC) - start;
        quickest = round == 0 || seconds < quickest ? seconds : quickest;
    }

    for (const Outcome *best = workers[0].best; best < workers[0].best + job_count; best++)
        printf("%.9f %ld %ld\n", best->seconds, best->bytes, best->kilobytes);
    printf("%.9f\n", quickest);
    return 0;
}
