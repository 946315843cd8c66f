/* Runs tasks on all cores. Messages come in the order of the tasks, and files change only if every task succeeds. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "common/memory.h"
#include "swizzle/plan.h"

typedef void Step(Task *task, swz_context *context);

typedef struct Batch {
    Task *tasks;
    size_t count;
    unsigned thread_count;
    Step *step;
    atomic_size_t next, done;
    bool shows_progress;
} Batch;

/* ---- Running ---- */

static void show_progress(size_t done, size_t count) {
    enum { WIDTH = 40 };
    if (done * 100 / count == (done - 1) * 100 / count)
        return;
    char bar[WIDTH + 1] = {0};
    memset(bar, '#', done * WIDTH / count);
    fprintf(stderr, "\r[%-*s] %zu/%zu", WIDTH, bar, done, count);
}

static void run_unless_interrupted(Task *task, swz_context *context) {
    if (!is_interrupted())
        run_task(task, context);
}

static void *work(void *argument) {
    Batch *batch = argument;
    swz_context *context = new_context();
    for (size_t index; (index = batch->next++) < batch->count;) {
        batch->step(&batch->tasks[index], context);
        if (batch->shows_progress)
            show_progress(++batch->done, batch->count);
    }
    swz_context_free(context);
    return NULL;
}

static unsigned count_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

/* This thread works too, so a thread that cannot be started only makes the work slower. */
static void run_step(Batch *batch, Step *step) {
    batch->step = step;
    batch->next = 0;
    pthread_t *threads = keep(batch->thread_count, sizeof *threads);
    unsigned started = 0;
    while (started + 1 < batch->thread_count && pthread_create(&threads[started], NULL, work, batch) == 0)
        started++;
    work(batch);
    while (started)
        pthread_join(threads[--started], NULL);
}

static int worst_status(const Batch *batch) {
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < batch->count; i++)
        status = batch->tasks[i].status > status ? batch->tasks[i].status : status;
    return status;
}

/* One task's output may be another's input, so this waits for them all. */
static void check_outputs(Batch *batch) {
    Staging **stagings = keep(batch->count, sizeof(Staging *));
    for (size_t i = 0; i < batch->count; i++)
        stagings[i] = &batch->tasks[i].staging;
    if (!check_staged_files(stagings, batch->count))
        run_step(batch, report_clash);
}

/* ---- Reporting ---- */

/* Lines of JSON become the elements of one array. */
static void print_messages(const Batch *batch) {
    Buffer all = {0}, array = {0};
    for (const Task *task = batch->tasks; task < batch->tasks + batch->count; task++)
        if (task->messages.size)
            buffer_append(&all, task->messages.data, task->messages.size);
    if (all.size && batch->tasks->command->json_diagnostics) {
        for (char *rest = all.data; *rest;)
            buffer_printf(&array, "%s\n  %s", array.size ? "," : "[", strsep(&rest, "\n"));
        buffer_string(&array, "\n]\n");
    }
    write_error_text(array.size ? array.data : all.data, array.size ? array.size : all.size);
    buffer_free(&all);
    buffer_free(&array);
}

static bool print_results(const Batch *batch) {
    bool printed = true;
    for (const Task *task = batch->tasks; printed && task < batch->tasks + batch->count; task++)
        printed = !task->printed.size || write_output("-", task->printed.data, task->printed.size);
    return printed;
}

int run_commands(const Command *commands, size_t count) {
    Plan plan = plan_tasks(commands, count);
    Batch batch = {plan.tasks, plan.count, .thread_count = 1};
    bool is_alone = batch.tasks->is_alone = batch.count == 1;
    if (!is_alone) {
        unsigned wanted = commands->thread_count ? commands->thread_count : count_cores();
        batch.thread_count = wanted < batch.count ? wanted : (unsigned)batch.count;
        batch.shows_progress = commands->origin && isatty(STDERR_FILENO);
        hold_interrupts();
    }
    run_step(&batch, is_alone ? run_task : run_unless_interrupted);
    if (batch.shows_progress)
        fputs("\r\033[K", stderr);
    batch.shows_progress = false;
    if (!worst_status(&batch) && gather_rules(plan))
        run_step(&batch, stage_rule);
    if (!worst_status(&batch))
        check_outputs(&batch);

    bool commits = !worst_status(&batch) && (is_alone || !is_interrupted());
    if (commits)
        run_step(&batch, commit_task);
    for (size_t i = 0; i < batch.count; i++)
        discard_files(&batch.tasks[i].staging);
    allow_interrupts();
    print_messages(&batch);
    return !commits || print_results(&batch) ? worst_status(&batch) : EXIT_CALL_FAULT;
}
