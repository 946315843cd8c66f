#include "swizzle/task.h"

#include <errno.h>

#include "common/listing.h"

typedef struct Run {
    Task *task;
    const Command *command;
    swz_context *context;
    Inputs inputs;
    swz_source *sources;
    Buffer targets; /* the files written, as a make rule names them */
} Run;

static void add_messages(Task *task, swz_context *context, const swz_diagnostic *diagnostics, size_t count) {
    buffer_string(&task->messages,
                  must(swz_format_diagnostics(context, diagnostics, count, diagnostic_style(task->command))));
}

PRINTF_LIKE(3) static void fail_task(Task *task, swz_context *context, const char *format, ...) {
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    const char *place = task->command->origin ? task->command->origin : "swizzle";
    add_messages(task, context, &(swz_diagnostic){SWZ_ERROR, message.data, place}, 1);
    buffer_free(&message);
    task->status = EXIT_CALL_FAULT;
}

static void read_sources(Run *run) {
    for (size_t i = 0; i < run->task->file_count; i++) {
        const char *path = run->task->files[i];
        const InputFile *file = read_input(&run->inputs, path);
        if (file)
            run->sources[i] =
                (swz_source){file->name, file->text.data, file->text.size, stage_of_file(run->command, path)};
        else
            fail_task(run->task, run->context, "cannot read '%s': %s", path, strerror(errno));
    }
}

/* Diagnostics that have no place of their own are given the file's, where there is only one. */
static void report(Run *run, const swz_result *result) {
    Task *task = run->task;
    if (!result->diagnostic_count)
        return;
    swz_diagnostic *diagnostics = must(calloc(result->diagnostic_count + 1, sizeof *diagnostics));
    size_t count = 0;
    for (; count < result->diagnostic_count; count++) {
        diagnostics[count] = result->diagnostics[count];
        if (!diagnostics[count].file)
            diagnostics[count].file =
                task->file_count == 1 && result->status != SWZ_USAGE_ERROR ? run->sources->name : "swizzle";
    }
    if (run->command->origin)
        diagnostics[count++] = (swz_diagnostic){SWZ_NOTE, "in this variant", run->command->origin};
    add_messages(task, run->context, diagnostics, count);
    free(diagnostics);
}

static const swz_result *call_library(Run *run, swz_dump dump) {
    const Command *command = run->command;
    swz_options options = command->options;
    options.include = find_include;
    options.include_user = &run->inputs;
    options.dump = dump;
    if (command->preprocess_only)
        return swz_preprocess(run->context, run->sources, &options);
    if (command->verb == VERB_CHECK)
        return swz_check(run->context, run->sources, &options);
    if (command->verb == VERB_COMPILE)
        return swz_compile(run->context, run->sources, &options);
    options.goal = dump                                ? SWZ_GOAL_CODE
                   : command->verb == VERB_REFLECT     ? SWZ_GOAL_REFLECTION
                   : command->output || command->stats ? SWZ_GOAL_CODE
                                                       : SWZ_GOAL_VERDICT;
    return swz_link(run->context, run->sources, run->task->file_count, &options);
}

static void stage(Task *task, swz_context *context, const char *path, const void *data, size_t size) {
    if (equal(path, "-")) {
        buffer_append(&task->printed, data, size);
        return;
    }
    if (task->is_alone && !task->staging.last)
        hold_interrupts();
    if (!task->status && !stage_file(&task->staging, path, data, size))
        fail_task(task, context, "%s", task->staging.error.data);
}

static void save(Run *run, const char *path, const void *data, size_t size) {
    stage(run->task, run->context, path, data, size);
    if (run->command->write_depfile)
        append_make_target(&run->targets, path);
}

/* Named by --c-array, or else after its file; the stages of a program each add their own name. */
static void save_c_array(Run *run, const char *path, const swz_output *output) {
    const char *given = run->command->c_array_name, *file = base_name(equal(path, "-") ? run->task->files[0] : path);
    bool is_one_of_several = run->task->lacks_extension || run->command->verb == VERB_LINK;
    Buffer name = {0}, text = {0};
    if (given)
        buffer_printf(&name, "%s%s", given, is_one_of_several ? "_" : "");
    if (!given || is_one_of_several) {
        const char *ending = ending_of(file);
        buffer_append(&name, file, word_index(ending, ".h|.c|.inc") >= 0 ? (size_t)(ending - file) : strlen(file));
    }
    append_c_array(&text, name.data, output);
    save(run, path, text.data, text.size);
    buffer_free(&name);
    buffer_free(&text);
}

/* Leaves the last file's name in `path`. */
static void save_code(Run *run, const swz_result *result, Buffer *path) {
    const Task *task = run->task;
    bool links = run->command->verb == VERB_LINK;
    for (size_t i = 0; i < result->output_count; i++) {
        const swz_output *output = &result->outputs[i];
        path->size = 0;
        buffer_string(path, task->output);
        if (links)
            buffer_string(path, output->stage == SWZ_STAGE_COUNT ? "program" : swz_stage_name(output->stage));
        if (links || task->lacks_extension) {
            buffer_string(path, ".");
            buffer_string(path, output->extension);
            buffer_string(path, run->command->c_array ? ".h" : "");
        }
        if (run->command->c_array)
            save_c_array(run, path->data, output);
        else
            save(run, path->data, output->data, output->size);
    }
}

static void save_reflection(Run *run, const swz_result *result, Buffer *path) {
    buffer_free(path);
    buffer_string(path, run->task->output);
    buffer_string(path, run->command->verb == VERB_LINK ? "reflection.json" : "");
    const char *json = must(swz_format_reflection(run->context, result->reflection));
    save(run, path->data, json, strlen(json));
}

/* Without -MF it goes beside the last output, with the ending ".d", as a C compiler has it. */
static void make_rule(Run *run, const char *last_output) {
    const Command *command = run->command;
    Task *task = run->task;
    buffer_string(&task->rule, command->depfile_target ? command->depfile_target : run->targets.data);
    append_prerequisites(&task->rule, &run->inputs);
    if (command->depfile) {
        buffer_string(&task->depfile, command->depfile);
    } else {
        buffer_append(&task->depfile, last_output, (size_t)(ending_of(last_output) - last_output));
        buffer_string(&task->depfile, ".d");
    }
}

static void print_stats(Buffer *printed, const swz_stats *stats, swz_target target) {
    buffer_printf(printed, "{\"stage\": \"%s\", ", swz_stage_name(stats->stage));
    switch (target) {
    case SWZ_TARGET_VULKAN:
    case SWZ_TARGET_OPENGL:
        buffer_printf(printed, "\"instructions\": %u, \"bytes\": %u}\n", stats->instructions, stats->bytes);
        break;
    case SWZ_TARGET_GLSL:
    case SWZ_TARGET_ESSL: buffer_printf(printed, "\"bytes\": %u}\n", stats->bytes); break;
    case SWZ_TARGET_TGSI:
    case SWZ_TARGET_ARB:
        buffer_printf(printed, "\"instructions\": %u, \"temporaries\": %u}\n", stats->instructions, stats->temporaries);
        break;
    default:
        buffer_printf(printed, "\"dwords\": %u, \"gprs\": %u, \"alu_groups\": %u, \"stack\": %u}\n", stats->dwords,
                      stats->gprs, stats->alu_groups, stats->stack);
    }
}

static void save_all(Run *run, const swz_result *result) {
    Buffer path = {0};
    if (run->task->output) {
        save_code(run, result, &path);
        if (run->command->verb == VERB_LINK || run->command->verb == VERB_REFLECT)
            save_reflection(run, result, &path);
    }
    if (run->command->write_depfile && !run->task->status)
        make_rule(run, path.data);
    for (size_t i = 0; run->command->stats && i < result->stats_count; i++)
        print_stats(&run->task->printed, &result->stats[i], run->command->options.target);
    buffer_free(&path);
}

static void compile(Run *run, swz_dump dump, bool reports_warnings) {
    const swz_result *result = call_library(run, dump);
    if (reports_warnings || result->status != SWZ_OK)
        report(run, result);
    if (result->status != SWZ_OK)
        run->task->status = result->status == SWZ_SHADER_ERROR ? EXIT_SHADER_FAULT : EXIT_CALL_FAULT;
    else if (!dump)
        save_all(run, result);
    for (size_t i = 0; dump && i < result->output_count; i++)
        buffer_append(&run->task->printed, result->outputs[i].data, result->outputs[i].size);
    swz_result_free(result);
}

void run_task(Task *task, swz_context *context) {
    const Command *command = task->command;
    Run run = {task, command, context, {command->include_folders, command->include_folder_count}};
    run.sources = must(calloc(task->file_count, sizeof *run.sources));
    read_sources(&run);

    /* A dump takes the place of code on standard output, but not in a file. */
    swz_dump dump = command->preprocess_only ? SWZ_DUMP_NONE : command->options.dump;
    if (!task->status && dump)
        compile(&run, dump, true);
    if (!task->status && (!dump || command->stats || (task->output && !equal(task->output, "-"))))
        compile(&run, SWZ_DUMP_NONE, !dump);

    free_inputs(&run.inputs);
    buffer_free(&run.targets);
    free(run.sources);
}

void stage_rule(Task *task, swz_context *context) {
    if (task->rule.size)
        stage(task, context, task->depfile.data, task->rule.data, task->rule.size);
}

void report_clash(Task *task, swz_context *context) {
    if (task->staging.error.size)
        fail_task(task, context, "%s", task->staging.error.data);
}

void commit_task(Task *task, swz_context *context) {
    if (!commit_files(&task->staging))
        fail_task(task, context, "%s", task->staging.error.data);
}
