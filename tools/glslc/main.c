#include <errno.h>

#include "common/listing.h"
#include "common/memory.h"
#include "common/output.h"
#include "glslc/glslc.h"

typedef struct Compilation {
    const Invocation *invocation;
    const SourceArgument *argument;
    Inputs inputs;
    swz_options options;
    Tally *tally;
    Staging *staging;
} Compilation;

bool print_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("glslc: error: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

/* In the current folder. Only the six oldest stages keep their ending. */
static const char *derived_name(const Compilation *compilation) {
    const Invocation *invocation = compilation->invocation;
    const char *name = base_name(compilation->argument->path), *ending = ending_of(name);
    size_t length =
        word_index(ending, ".vert|.frag|.tesc|.tese|.geom|.comp") >= 0 ? strlen(name) : (size_t)(ending - name);
    return keep_printf("%.*s%s", (int)length, name,
                       invocation->disassembles && !invocation->preprocesses ? ".spvasm" : ".spv");
}

static const char *output_path(const Compilation *compilation) {
    const Invocation *invocation = compilation->invocation;
    return invocation->output                                      ? invocation->output
           : invocation->preprocesses                              ? "-"
           : invocation->compiles_each || invocation->disassembles ? derived_name(compilation)
                                                                   : "a.spv";
}

static bool write_rule(const Compilation *compilation) {
    const Invocation *invocation = compilation->invocation;
    const char *product =
        invocation->output && !invocation->preprocesses ? invocation->output : derived_name(compilation);
    const char *path = invocation->rule_file     ? invocation->rule_file
                       : invocation->prints_rule ? output_path(compilation)
                                                 : keep_printf("%s.d", product);
    Buffer rule = {0};
    if (invocation->rule_target)
        buffer_string(&rule, invocation->rule_target);
    else
        append_make_target(&rule, product);
    append_prerequisites(&rule, &compilation->inputs);
    bool written = stage_output(compilation->staging, path, rule.data, rule.size);
    buffer_free(&rule);
    return written;
}

static bool write_product(const Compilation *compilation, const void *data, size_t size) {
    const Invocation *invocation = compilation->invocation;
    if ((invocation->prints_rule || invocation->writes_rule) && !write_rule(compilation))
        return false;
    if (invocation->prints_rule)
        return true;
    Buffer text = {0};
    if (invocation->format == FORMAT_C || invocation->format == FORMAT_NUMBERS) {
        buffer_string(&text, invocation->format == FORMAT_C ? "{" : "");
        append_numbers(&text, data, size / sizeof(uint32_t), sizeof(uint32_t), 4, "\n");
        buffer_string(&text, invocation->format == FORMAT_C ? "}\n" : "\n");
    }
    bool written = stage_output(compilation->staging, output_path(compilation), text.data ? text.data : data,
                                text.data ? text.size : size);
    buffer_free(&text);
    return written;
}

static bool write_through_tool(const Compilation *compilation, SpirvTool tool, const void *data, size_t size) {
    ToolOutput output;
    bool done = run_spirv_tool(tool, &compilation->options, data, size, &output);
    if (done)
        done = write_product(compilation, output.data, output.size);
    else
        fprintf(stderr, "%s: error: %s", compilation->argument->path, (char *)must(output.data));
    free(output.data);
    return done;
}

static bool print_stage_error(const char *path) {
    if (equal(path, "-"))
        return print_error("'-': -fshader-stage required when input is from standard input \"-\"");
    return print_error("'%s': %s", path,
                       equal(ending_of(path), ".glsl") ? ".glsl file encountered but no -fshader-stage specified ahead"
                                                       : "file not recognized: File format not recognized");
}

static bool write_result(Compilation *compilation, const swz_source *source, const swz_result *result) {
    const Invocation *invocation = compilation->invocation;
    if (result->status == SWZ_USAGE_ERROR && source->stage == SWZ_STAGE_FROM_PRAGMA &&
        strstr(result->diagnostics->message, "stage"))
        return print_stage_error(compilation->argument->path);
    print_glslc_messages(stderr, result, source->name, compilation->tally);
    if (result->status != SWZ_OK)
        return false;
    const swz_output *output = result->outputs;
    if (!invocation->preprocesses && !fits_id_bound(output, invocation->id_bound))
        return print_error("'%s' needs more ids than -fmax-id-bound allows", source->name);
    return invocation->disassembles && !invocation->preprocesses
               ? write_through_tool(compilation, SPIRV_DISASSEMBLER, output->data, output->size)
               : write_product(compilation, output->data, output->size);
}

/* The stage is -fshader-stage's, or else #pragma shader_stage's, or else the name's. */
static bool compile_file(Compilation *compilation, swz_context *context) {
    const Invocation *invocation = compilation->invocation;
    const SourceArgument *argument = compilation->argument;
    const char *ending = ending_of(argument->path);
    if (equal(ending, ".hlsl") && !argument->forced_glsl)
        return print_error("HLSL is not supported: '%s'", argument->path);
    const InputFile *file = read_input(&compilation->inputs, argument->path);
    if (!file)
        return print_error("cannot open input file: '%s': %s", argument->path, strerror(errno));

    swz_source source = {file->name, file->text.data, file->text.size, argument->forced_stage};
    if (source.stage == SWZ_STAGE_COUNT) {
        if (equal(ending, ".spvasm"))
            return invocation->preprocesses || invocation->disassembles || /* spirv-as refuses an empty file */
                   write_through_tool(compilation, SPIRV_ASSEMBLER, source.length ? source.text : "\n",
                                      source.length ? source.length : 1);
        swz_stage named = swz_stage_from_name(base_name(argument->path));
        source.stage = named == SWZ_STAGE_COUNT ? SWZ_STAGE_FROM_PRAGMA : named;
        compilation->options.stage_from_pragma = true;
    }
    const swz_result *result =
        (invocation->preprocesses ? swz_preprocess : swz_compile)(context, &source, &compilation->options);
    bool done = write_result(compilation, &source, result);
    swz_result_free(result);
    return done;
}

static void print_tally(Tally tally) {
    if (tally.warnings)
        fprintf(stderr, "%zu warning%s%s", tally.warnings, tally.warnings > 1 ? "s" : "", tally.errors ? " and " : "");
    if (tally.errors)
        fprintf(stderr, "%zu error%s", tally.errors, tally.errors > 1 ? "s" : "");
    if (tally.warnings || tally.errors)
        fputs(" generated.\n", stderr);
}

int main(int count, char **words) {
    static Invocation invocation;
    invocation =
        (Invocation){default_settings(), keep((size_t)count, sizeof(SourceArgument)), .format = FORMAT_UNSTATED};
    parse_invocation(&invocation, words + 1);
    swz_context *context = new_context();
    Tally tally = {0};
    Staging staging = {0};
    bool all_done = true, interrupted = false;
    for (size_t i = 0; i < invocation.source_count && !interrupted; i++) {
        Compilation compilation = {&invocation, &invocation.sources[i], .tally = &tally, .staging = &staging};
        compilation.options = options_for(&invocation.settings, &compilation.inputs);
        all_done &= compile_file(&compilation, context);
        free_inputs(&compilation.inputs);
        interrupted = invocation.source_count > 1 && is_interrupted();
    }
    /* As with glslc, the files that compile are written though others fail. */
    all_done &= finish_outputs(&staging, !interrupted);
    swz_context_free(context);
    print_tally(tally);
    return all_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
