#include "swizzle/plan.h"

#include <strings.h>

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

static void plan_command(Plan *plan, const Command *command) {
    for (size_t i = 0; i < command->file_count; i++)
        stage_of_file(command, command->files[i]);
    Task task = {command, command->files, command->file_count, command->output};
    if (!task.output && (command->preprocess_only || command->verb == VERB_REFLECT))
        task.output = "-";
    if (command->verb == VERB_LINK || command->verb == VERB_REFLECT) {
        task.staging.make_folders = command->verb == VERB_LINK && task.output;
        task.output = task.staging.make_folders ? with_slash(task.output) : task.output;
        plan->tasks[plan->count++] = task;
        return;
    }
    bool is_printed = task.output && equal(task.output, "-");
    if (is_printed && command->file_count > 1 && !command->preprocess_only && !command->options.dump)
        fail_call(command, "standard output takes one file; for several, -o names a folder");
    task.lacks_extension = task.output && !is_printed && (command->file_count > 1 || is_folder(task.output));
    task.staging.make_folders = task.lacks_extension || command->origin;
    for (task.file_count = 1; task.files < command->files + command->file_count; task.files++) {
        task.output = task.lacks_extension ? name_in_folder(command, *task.files) : task.output;
        plan->tasks[plan->count++] = task;
    }
}

/* A task's wish to write a file. */
typedef struct Claim {
    const char *path;
    Task *task;
} Claim;

static int compare_claims(const void *a, const void *b) {
    const Claim *first = a, *second = b;
    int order = strcmp(first->path, second->path);
    return order ? order : (first->task > second->task) - (first->task < second->task);
}

/* The usual clash is refused before any work, by its inputs' names. check_staged_files() finds the rest. */
static void refuse_clashes(Plan plan) {
    Claim *claims = keep(plan.count, sizeof *claims);
    size_t count = 0;
    for (Task *task = plan.tasks; task < plan.tasks + plan.count; task++)
        if (task->output && word_index(task->output, "-|/dev/null") < 0)
            claims[count++] = (Claim){task->output, task};
    qsort(claims, count, sizeof *claims, compare_claims);
    for (size_t i = 1; i < count; i++) {
        const Task *earlier = claims[i - 1].task, *later = claims[i].task;
        if (equal(earlier->output, later->output))
            fail_call(later->command, "'%s' and '%s' would both be written to '%s%s'", *earlier->files, *later->files,
                      later->output, later->lacks_extension ? ".*" : "");
    }
}

Plan plan_tasks(const Command *commands, size_t count) {
    size_t file_count = 0;
    for (size_t i = 0; i < count; i++)
        file_count += commands[i].file_count;
    Plan plan = {keep(file_count, sizeof(Task))};
    for (size_t i = 0; i < count; i++)
        plan_command(&plan, &commands[i]);
    if (plan.count > 1)
        refuse_clashes(plan);
    return plan;
}

bool gather_rules(Plan plan) {
    Claim *claims = keep(plan.count, sizeof *claims);
    size_t count = 0;
    for (Task *task = plan.tasks; task < plan.tasks + plan.count; task++)
        if (task->rule.size)
            claims[count++] = (Claim){task->depfile.data, task};
    qsort(claims, count, sizeof *claims, compare_claims);
    for (size_t first = 0, i = 1; i < count; i++) {
        if (equal(claims[first].path, claims[i].path)) {
            buffer_append(&claims[first].task->rule, claims[i].task->rule.data, claims[i].task->rule.size);
            buffer_free(&claims[i].task->rule);
        } else {
            first = i;
        }
    }
    return count > 0;
}
