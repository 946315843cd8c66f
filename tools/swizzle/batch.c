/* Runs tasks on all cores. Messages come in the order of the tasks, and files change only if every task succeeds. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "swizzle/task.h"

typedef struct Batch Batch;
typedef void Step(Batch *batch, Task *task, swz_context *context);

struct Batch {
    Task *tasks;
    size_t count;
    unsigned thread_count;
    Step *step;
    atomic_size_t next, done;
    bool shows_progress;
};

/* ---- Planning ---- */

static bool is_folder(const char *path) {
    struct stat status;
    return path[strlen(path) - 1] == '/' || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

static const char *with_slash(const char *folder) {
    size_t length = strlen(folder);
    char *path = memcpy(keep(length + 2, 1), folder, length);
    path[length] = folder[length - 1] == '/' ? '\0' : '/';
    return path;
}

/* FOLDER/NAME.STAGE, where NAME is the file's without ".glsl" or its stage. */
static const char *name_in_folder(const Command *command, const char *file) {
    const char *base = equal(file, "-") ? "stdin" : base_name(file);
    char *name = keep_string(base, strlen(base)), *dot = strrchr(name, '.');
    if (dot && strcasecmp(dot, ".glsl") == 0)
        *dot = '\0';
    if ((dot = strrchr(name, '.')) && swz_stage_from_name(dot) != SWZ_STAGE_COUNT)
        *dot = '\0';
    const char *stage = swz_stage_name(stage_of_file(command, file));
    return keep_printf("%s%s%s%s", with_slash(command->output), name, stage ? "." : "", stage ? stage : "");
}

static void plan(Batch *batch, const Command *command) {
    for (size_t i = 0; i < command->file_count; i++)
        stage_of_file(command, command->files[i]);
    Task task = {command, command->files, command->file_count, command->output};
    if (!task.output && (command->preprocess_only || command->verb == VERB_REFLECT))
        task.output = "-";
    if (command->verb == VERB_LINK || command->verb == VERB_REFLECT) {
        task.staging.make_folders = command->verb == VERB_LINK && task.output;
        task.output = task.staging.make_folders ? with_slash(task.output) : task.output;
        batch->tasks[batch->count++] = task;
        return;
    }
    bool is_printed = task.output && equal(task.output, "-");
    if (is_printed && command->file_count > 1 && !command->preprocess_only && !command->options.dump)
        fail_call(command, "standard output takes one file; for several, -o names a folder");
    task.lacks_extension = task.output && !is_printed && (command->file_count > 1 || is_folder(task.output));
    task.staging.make_folders = task.lacks_extension || command->origin;
    for (task.file_count = 1; task.files < command->files + command->file_count; task.files++) {
        task.output = task.lacks_extension ? name_in_folder(command, *task.files) : task.output;
        batch->tasks[batch->count++] = task;
    }
}

static int compare_outputs(const void *a, const void *b) {
    const Task *first = *(Task *const *)a, *second = *(Task *const *)b;
    int order = strcmp(first->output, second->output);
    return order ? order : (first > second) - (first < second);
}

static void refuse_clashes(const Batch *batch) {
    Task **writers = keep(batch->count, sizeof *writers);
    size_t count = 0;
    for (Task *task = batch->tasks; task < batch->tasks + batch->count; task++)
        if (task->output && word_index(task->output, "-|/dev/null") < 0)
            writers[count++] = task;
    qsort(writers, count, sizeof *writers, compare_outputs);
    for (size_t i = 1; i < count; i++)
        if (equal(writers[i - 1]->output, writers[i]->output))
            fail_call(writers[i]->command, "'%s' and '%s' would both be written to '%s%s'", *writers[i - 1]->files,
                      *writers[i]->files, writers[i]->output, writers[i]->lacks_extension ? ".*" : "");
}

/* ---- Running ---- */

static void show_progress(size_t done, size_t count) {
    enum { WIDTH = 40 };
    if (done * 100 / count == (done - 1) * 100 / count)
        return;
    char bar[WIDTH + 1] = {0};
    memset(bar, '#', done * WIDTH / count);
    fprintf(stderr, "\r[%-*s] %zu/%zu", WIDTH, bar, done, count);
}

static void compile_step(Batch *batch, Task *task, swz_context *context) {
    if (batch->count > 1 && is_interrupted())
        return;
    run_task(task, context);
    if (batch->shows_progress)
        show_progress(++batch->done, batch->count);
}

static void commit_step(Batch *batch, Task *task, swz_context *context) {
    (void)batch;
    if (!commit_files(&task->staging))
        fail_task(task, context, "%s", task->staging.error.data);
}

static void *work(void *argument) {
    Batch *batch = argument;
    swz_context *context = must(swz_context_new(NULL));
    for (size_t index; (index = batch->next++) < batch->count;)
        batch->step(batch, &batch->tasks[index], context);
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

/* Tasks in a row that name one depfile each add their rule to it. */
static void stage_depfiles(Batch *batch) {
    for (Task *task = batch->tasks, *end = task + batch->count; task < end; task++) {
        const char *path = task->command->depfile;
        if (!path)
            continue;
        Buffer rules = {0};
        for (;; task++) {
            buffer_append(&rules, task->rule.data, task->rule.size);
            if (task + 1 == end || !task[1].command->depfile || !equal(path, task[1].command->depfile))
                break;
        }
        hold_interrupts();
        if (equal(path, "-")) {
            buffer_append(&task->printed, rules.data, rules.size);
        } else if (!stage_file(&task->staging, path, rules.data, rules.size)) {
            swz_context *context = must(swz_context_new(NULL));
            fail_task(task, context, "%s", task->staging.error.data);
            swz_context_free(context);
        }
        buffer_free(&rules);
    }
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
        printed = !task->printed.size || write_output("-", task->printed.data, task->printed.size, NULL);
    return printed;
}

int run_commands(const Command *commands, size_t count) {
    size_t file_count = 0;
    for (size_t i = 0; i < count; i++)
        file_count += commands[i].file_count;
    Batch batch = {keep(file_count, sizeof(Task)), .thread_count = 1};
    for (size_t i = 0; i < count; i++)
        plan(&batch, &commands[i]);

    batch.tasks->holds_interrupts = batch.count == 1;
    if (batch.count > 1) {
        refuse_clashes(&batch);
        unsigned wanted = commands->thread_count ? commands->thread_count : count_cores();
        batch.thread_count = wanted < batch.count ? wanted : (unsigned)batch.count;
        batch.shows_progress = commands->origin && isatty(STDERR_FILENO);
        hold_interrupts();
    }
    run_step(&batch, compile_step);
    if (batch.shows_progress)
        fputs("\r\033[K", stderr);
    if (!worst_status(&batch))
        stage_depfiles(&batch);

    bool commits = !worst_status(&batch) && !(batch.count > 1 && is_interrupted());
    if (commits)
        run_step(&batch, commit_step);
    for (size_t i = 0; i < batch.count; i++)
        discard_files(&batch.tasks[i].staging);
    allow_interrupts();
    print_messages(&batch);
    int status = worst_status(&batch);
    return !commits || print_results(&batch) ? status : EXIT_CALL_FAULT;
}
