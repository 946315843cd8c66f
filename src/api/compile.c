/* The calls that compile: each is a list of steps, run as a job. */
#include "api/call.h"
#include "front/front.h"
#include "front/preprocessor.h"

static void check_source(Job *job, const swz_source *source) {
    if (!source || (!source->text && source->length))
        fail_usage(job, "a source has no text");
    if (!swz_stage_name(source->stage) && source->stage != SWZ_STAGE_FROM_PRAGMA)
        fail_usage(job, "the stage of '%s' is not known", source->name ? source->name : "a source");
}

/* NULL if the source has errors. */
static Module *read_source(Job *job, const swz_source *source) {
    check_source(job, source);
    Module *module = front_compile(job, source);
    if (module)
        after_step(module, "the front end");
    return module;
}

static Module *read_valid_source(Job *job, const swz_source *source) {
    Module *module = read_source(job, source);
    stop_if_errors(job);
    return module;
}

static void preprocess(Call *call, Inputs inputs) {
    Job *job = &call->job;
    check_source(job, inputs.sources);
    Text text = {.arena = job->results};
    preprocess_to_text(job, inputs.sources, &text);
    add_text_output(job, &call->outputs, inputs.sources->stage, "glsl", &text);
}

static void check(Call *call, Inputs inputs) {
    Module *module = read_valid_source(&call->job, inputs.sources);
    refuse_recursion(module);
    dump_instead(&call->job, &call->outputs, module);
}

static void compile(Call *call, Inputs inputs) {
    Job *job = &call->job;
    Module *module = read_valid_source(job, inputs.sources);
    run_pipeline(job, link_alone(job, module), job->options->reflect, &call->outputs);
}

static void compile_unit(Call *call, Inputs inputs) {
    Job *job = &call->job;
    Module *module = read_valid_source(job, inputs.sources);
    swz_unit *unit = NEW(job->arena, swz_unit);
    *unit = (swz_unit){{module, &unit->sources}, job->sources};
    call->unit = unit;
}

/* One source with a version that Vulkan GLSL lacks makes the whole program OpenGL's. */
static void settle_dialect(Job *job, Inputs inputs) {
    const swz_options *options = job->options;
    bool is_vulkan = options->dialect == SWZ_DIALECT_DEFAULT ? options->target == SWZ_TARGET_VULKAN
                                                             : options->dialect == SWZ_DIALECT_VULKAN;
    if (!is_vulkan || options->never_port || inputs.count == 1)
        return;
    for (size_t i = 0; is_vulkan && i < inputs.count; i++) {
        check_source(job, &inputs.sources[i]);
        is_vulkan = peek_dialect(job, &inputs.sources[i]).vulkan;
    }
    if (!is_vulkan) {
        swz_options *settled = arena_copy(job->arena, options, sizeof *options);
        settled->dialect = SWZ_DIALECT_OPENGL;
        job->options = settled;
    }
}

static void link_all(Call *call, Inputs inputs) {
    Job *job = &call->job;
    if (!inputs.count || (!inputs.sources && !inputs.units))
        fail_usage(job, "there is nothing to link");
    if (inputs.sources)
        settle_dialect(job, inputs);
    Unit *units = NEW_ARRAY(job->arena, Unit, inputs.count);
    FOR_RANGE (i, inputs.count) {
        if (inputs.units && !inputs.units[i])
            fail_usage(job, "a unit to link is NULL: its source did not compile");
        units[i] = inputs.units ? inputs.units[i]->unit : (Unit){read_source(job, &inputs.sources[i])};
    }
    stop_if_errors(job);
    run_pipeline(job, link_program(job, units, (uint32_t)inputs.count), true, &call->outputs);
}

const swz_result *swz_preprocess(swz_context *context, const swz_source *source, const swz_options *options) {
    return run_call(context, options, preprocess, (Inputs){.sources = source});
}

const swz_result *swz_check(swz_context *context, const swz_source *source, const swz_options *options) {
    return run_call(context, options, check, (Inputs){.sources = source});
}

const swz_result *swz_compile(swz_context *context, const swz_source *source, const swz_options *options) {
    return run_call(context, options, compile, (Inputs){.sources = source});
}

const swz_result *swz_compile_unit(swz_context *context, const swz_source *source, const swz_options *options) {
    return run_call(context, options, compile_unit, (Inputs){.sources = source});
}

const swz_result *swz_link(swz_context *context, const swz_source *sources, size_t count, const swz_options *options) {
    return run_call(context, options, link_all, (Inputs){.sources = sources, .count = count});
}

const swz_result *swz_link_units(swz_context *context, const swz_unit *const *units, size_t count,
                                 const swz_options *options) {
    return run_call(context, options, link_all, (Inputs){.units = units, .count = count});
}
