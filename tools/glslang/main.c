#include <errno.h>

#include "common/listing.h"
#include "common/memory.h"
#include "common/output.h"
#include "glslang/glslang.h"

typedef struct Run {
    const Invocation *invocation;
    swz_context *context;
    swz_options options;
    Inputs inputs;
    swz_source *sources;
    const char *current;                       /* the name of the file being checked alone */
    const swz_result *stages[SWZ_STAGE_COUNT]; /* or one result for the whole program */
    Buffer log, targets;
    Staging staging;
    int status;
} Run;

static void read_sources(Run *run) {
    const Invocation *invocation = run->invocation;
    for (size_t i = 0; i < invocation->file_count; i++) {
        const char *path = invocation->files[i];
        swz_stage stage =
            invocation->stage == SWZ_STAGE_COUNT ? swz_stage_from_name(base_name(path)) : invocation->stage;
        if (stage == SWZ_STAGE_COUNT)
            refuse("%s: the name does not give a stage, and there is no -S", path);
        const InputFile *file = read_input(&run->inputs, path);
        if (!file)
            refuse("unable to open input file %s: %s", path, strerror(errno));
        run->sources[i] =
            (swz_source){equal(path, "-") ? "stdin" : file->name, file->text.data, file->text.size, stage};
    }
}

static void log_diagnostic(Run *run, const swz_diagnostic *diagnostic) {
    const Invocation *invocation = run->invocation;
    buffer_string(&run->log, diagnostic->severity == SWZ_ERROR ? "ERROR: " : "WARNING: ");
    if (diagnostic->file) {
        /* When it only checks files, glslang numbers them. */
        bool is_numbered = !invocation->makes_spirv && !invocation->links && !invocation->shows_absolute_paths &&
                           equal(diagnostic->file, run->current);
        char *absolute = invocation->shows_absolute_paths ? realpath(diagnostic->file, NULL) : NULL;
        const char *name = absolute ? absolute : diagnostic->file;
        buffer_printf(&run->log, "%s:%u:", is_numbered ? "0" : name, diagnostic->line);
        if (invocation->shows_columns)
            buffer_printf(&run->log, "%u:", diagnostic->column);
        buffer_string(&run->log, " ");
        free(absolute);
    }
    char *message;
    size_t length;
    FILE *stream = must(open_memstream(&message, &length));
    print_message(stream, diagnostic->message);
    fclose(stream);
    buffer_append(&run->log, must(message), length);
    free(message);
}

static void log_result(Run *run, const swz_result *result, int failure) {
    size_t errors = 0;
    for (size_t i = 0; i < result->diagnostic_count; i++) {
        errors += result->diagnostics[i].severity == SWZ_ERROR;
        if (result->diagnostics[i].severity != SWZ_NOTE)
            log_diagnostic(run, &result->diagnostics[i]);
    }
    if (errors && failure == EXIT_COMPILE)
        buffer_printf(&run->log, "ERROR: %zu compilation errors.  No code generated.\n\n", errors);
    if (result->status != SWZ_OK && !run->status)
        run->status = result->status == SWZ_SHADER_ERROR ? failure : EXIT_USAGE;
}

static void log_name(Run *run, const char *name) {
    if (!run->invocation->is_quiet) {
        buffer_string(&run->log, name);
        buffer_string(&run->log, "\n");
    }
}

/* Without SPIR-V or -l, each file stands alone, and is named only if there is something to say. */
static void check_each(Run *run) {
    for (size_t i = 0; i < run->invocation->file_count; i++) {
        bool preprocesses = run->invocation->preprocesses;
        run->current = run->sources[i].name;
        const swz_result *result =
            (preprocesses ? swz_preprocess : swz_check)(run->context, &run->sources[i], &run->options);
        if (result->diagnostic_count && !preprocesses)
            log_name(run, run->sources[i].name);
        log_result(run, result, EXIT_COMPILE);
        if (result->output_count && !write_output("-", result->outputs->data, result->outputs->size))
            run->status = EXIT_USAGE;
        swz_result_free(result);
    }
}

/* The exit status tells a failure to compile from one to link, which takes a second look at each file. */
static int kind_of_failure(Run *run, const swz_source *sources, size_t count) {
    int failure = EXIT_LINK;
    for (size_t i = 0; i < count && failure == EXIT_LINK; i++) {
        const swz_result *result = swz_check(run->context, &sources[i], &run->options);
        failure = result->status == SWZ_OK ? EXIT_LINK : EXIT_COMPILE;
        swz_result_free(result);
    }
    return failure;
}

static const swz_result *build(Run *run, const swz_source *sources, size_t count) {
    for (size_t i = 0; i < count; i++)
        log_name(run, sources[i].name);
    const swz_result *result = count == 1 ? swz_compile(run->context, sources, &run->options)
                                          : swz_link(run->context, sources, count, &run->options);
    log_result(run, result,
               result->status == SWZ_OK || count == 1 ? EXIT_COMPILE : kind_of_failure(run, sources, count));
    return result;
}

/* -V is often given unrelated files, so stages are held to each other only when asked, or when numbers must agree. */
static void build_stages(Run *run) {
    const Invocation *invocation = run->invocation;
    if (invocation->links || run->options.auto_bindings || run->options.auto_locations ||
        run->options.relaxed_vulkan_rules) {
        run->stages[0] = build(run, run->sources, invocation->file_count);
        return;
    }
    swz_source *group = keep(invocation->file_count, sizeof *group);
    for (swz_stage stage = 0; stage < SWZ_STAGE_COUNT; stage++) {
        size_t count = 0;
        for (size_t i = 0; i < invocation->file_count; i++)
            if (run->sources[i].stage == stage)
                group[count++] = run->sources[i];
        run->stages[stage] = count ? build(run, group, count) : NULL;
    }
}

static bool pass_through_tool(Run *run, SpirvTool tool, const swz_output *module) {
    ToolOutput output;
    bool done = run_spirv_tool(tool, &run->options, module->data, module->size, &output);
    if (done)
        done = stage_output(&run->staging, "-", output.data, output.size);
    else
        fprintf(stderr, "ERROR: %s", (char *)must(output.data));
    free(output.data);
    return done;
}

static bool write_module(Run *run, const swz_output *module) {
    const Invocation *invocation = run->invocation;
    if ((invocation->validates && !pass_through_tool(run, SPIRV_VALIDATOR, module)) ||
        (invocation->disassembles && !pass_through_tool(run, SPIRV_DISASSEMBLER, module)))
        return false;
    const char *path = invocation->output ? invocation->output : keep_printf("%s.spv", swz_stage_name(module->stage));
    append_make_target(&run->targets, path);
    if (!invocation->writes_hexadecimal && !invocation->array_name)
        return stage_output(&run->staging, path, module->data, module->size);
    Buffer text = {0};
    buffer_string(&text, "\t// Swizzle " SWZ_VERSION "\n\t");
    if (invocation->array_name)
        buffer_printf(&text, " #pragma once\nconst uint32_t %s[] = {\n\t", invocation->array_name);
    append_numbers(&text, module->data, module->size / sizeof(uint32_t), sizeof(uint32_t), 8, "\n\t");
    buffer_string(&text, invocation->array_name ? "\n};\n" : "\n");
    bool written = stage_output(&run->staging, path, text.data, text.size);
    buffer_free(&text);
    return written;
}

static bool stage_outputs(Run *run) {
    for (size_t stage = 0; stage < SWZ_STAGE_COUNT; stage++)
        for (size_t i = 0; run->stages[stage] && i < run->stages[stage]->output_count; i++)
            if (!write_module(run, &run->stages[stage]->outputs[i]))
                return false;
    if (!run->invocation->depfile || !run->targets.size)
        return true;
    append_prerequisites(&run->targets, &run->inputs);
    return stage_output(&run->staging, run->invocation->depfile, run->targets.data, run->targets.size);
}

/* On standard output, unless the product goes there. */
static void print_log(const Run *run) {
    const Invocation *invocation = run->invocation;
    if (!run->log.size || (invocation->is_silent && !invocation->preprocesses))
        return;
    if (invocation->preprocesses || (invocation->output && word_index(invocation->output, "-|/dev/stdout") >= 0))
        write_error_text(run->log.data, run->log.size);
    else
        write_output("-", run->log.data, run->log.size);
}

int main(int count, char **words) {
    static Invocation invocation;
    static Run run;
    invocation =
        (Invocation){default_settings(), .files = keep((size_t)count, sizeof(char *)), .stage = SWZ_STAGE_COUNT};
    parse_invocation(&invocation, words + 1);
    run = (Run){&invocation, new_context(), .sources = keep(invocation.file_count, sizeof(swz_source))};
    run.options = options_for(&invocation.settings, &run.inputs);
    run.inputs.search_all_includers = true;
    read_sources(&run);

    if (invocation.preprocesses || (!invocation.makes_spirv && !invocation.links))
        check_each(&run);
    else
        build_stages(&run);
    if (run.status && invocation.makes_spirv && !invocation.preprocesses)
        buffer_string(&run.log, "SPIR-V is not generated for failed compile or link\n");

    print_log(&run);
    return run.status ? run.status : finish_outputs(&run.staging, stage_outputs(&run)) ? EXIT_SUCCESS : EXIT_USAGE;
}
