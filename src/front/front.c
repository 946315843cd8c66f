/* One source from its first token to its last, and the rules that can be checked only at the end. */
#include "front/front.h"

#include "front/decl/declaration.h"

static void start_parser(Parser *parser, Job *job, const swz_source *source) {
    *parser = (Parser){.job = job,
                       .scratch = job->scratch,
                       .first_diagnostic = job->diagnostics.count,
                       .language = {.job = job, .stage = source->stage},
                       .depth = GLOBAL_DEPTH,
                       .default_stream = UNSET,
                       .default_xfb_buffer = UNSET,
                       .local_size_ids = {UNSET, UNSET, UNSET}};
    parser->preprocessor = preprocessor_start(&parser->language, source);
    parser->extension_changes = preprocessor_extension_changes(parser->preprocessor);
    parser->module = module_new(job, parser->language.stage);
    parser->module->dialect = parser->language.dialect;
    parser->precision_matters = is_es(parser) || is_vulkan(parser);
    parser->zeroes_variables = is_es(parser) || !is_vulkan(parser);
    parser->warns_of_flow = !job->options->never_port;
    parser->uniform_defaults.packing = is_vulkan(parser) ? PACKING_STD140 : PACKING_SHARED;
    parser->buffer_defaults.packing = is_vulkan(parser) ? PACKING_STD430 : PACKING_SHARED;
    pool_grow(parser, 0);
}

/* translation-unit: { declaration | ';' } */
static void parse_translation_unit(Parser *parser) {
    advance(parser);
    if (next_is(parser, TOKEN_END) && is_es(parser) && !parser->job->error_count)
        complain(parser, at(parser->token.position), "a GLSL ES shader needs at least one declaration");
    for (Pool pool = parser->pool; !next_is(parser, TOKEN_END); parser->pool = pool) {
        if (next_is(parser, TOKEN_RIGHT_BRACE)) {
            if (!parser->has_skipped)
                complain(parser, token_range(&parser->token),
                         "this '}' closes nothing; remove it, or add the missing '{' above");
            job_stop(parser->job);
        }
        if (UNLIKELY(at_attributes(parser)))
            parse_attributes(parser, &(Hints){0});
        if (!accept(parser, TOKEN_SEMICOLON))
            parse_declaration(parser);
        if (UNLIKELY(next_is(parser, TOKEN_ABANDONED)))
            recover(parser, 0);
    }
}

/* The ways to write colours exclude each other (GLSL 1.30, 7.2). */
typedef enum ColourWay { NO_COLOUR, BY_FRAG_COLOR, BY_FRAG_DATA, BY_OWN_OUTPUTS } ColourWay;

static ColourWay colour_way(Builtin builtin) {
    switch (builtin) {
    case BUILTIN_FRAG_COLOR:
    case BUILTIN_SECONDARY_FRAG_COLOR: return BY_FRAG_COLOR;
    case BUILTIN_FRAG_DATA:
    case BUILTIN_SECONDARY_FRAG_DATA: return BY_FRAG_DATA;
    case BUILTIN_NONE: return BY_OWN_OUTPUTS;
    default: return NO_COLOUR;
    }
}

static void check_fragment_outputs(Parser *parser) {
    const Variable *written = NULL;
    FOR_EACH_VARIABLE (output, parser->module) {
        Builtin builtin = output->qualifiers.builtin;
        ColourWay way = colour_way(builtin);
        if (builtin == BUILTIN_LAST_FRAG_DATA && !(output->qualifiers.flags & QUALIFIER_NONCOHERENT) &&
            !has_extension(&parser->language, EXT_shader_framebuffer_fetch))
            complain(parser, at(output->use.position),
                     "'gl_LastFragData' must be declared again with layout(noncoherent)");
        if (!way || output->storage != STORAGE_OUTPUT || !(output->use.flags & USE_WRITTEN))
            continue;
        if (written && way != colour_way(written->qualifiers.builtin)) {
            complain(parser, at(output->use.position), "a fragment shader cannot write both '%s' and '%s'; keep to one",
                     written->name, output->name);
            return;
        }
        written = output;
    }
}

/* An output that the shader writes and reads back starts at zero too, unless other invocations or the framebuffer
 * supply it. */
static bool output_starts_at_zero(const Parser *parser, const Variable *variable) {
    Builtin builtin = variable->qualifiers.builtin;
    return variable->use.flags & USE_READ && variable->use.flags & USE_WRITTEN &&
           !(variable->qualifiers.flags & QUALIFIER_FETCHED) && !variable->member_uses &&
           (!builtin || builtin == BUILTIN_FRAG_COLOR || builtin == BUILTIN_POSITION) &&
           (in_stage(parser, SWZ_STAGE_VERTEX) || in_stage(parser, SWZ_STAGE_FRAGMENT));
}

static void finish_variables(Parser *parser) {
    Module *module = parser->module;
    FOR_EACH_VARIABLE (variable, module) {
        bool is_output = variable->storage == STORAGE_OUTPUT;
        if (is_output && has_mode(&module->modes, MODE_INVARIANT_ALL) && !in_stage(parser, SWZ_STAGE_FRAGMENT))
            variable->qualifiers.flags |= QUALIFIER_INVARIANT;
        variable->starts_at_zero = parser->zeroes_variables && variable->storage == STORAGE_PRIVATE &&
                                   !(variable->type->contents & HOLDS_OPAQUE);
        if (is_output && starts_at_zero(parser, variable->type) && output_starts_at_zero(parser, variable))
            build_store(&parser->builder, variable->value, constant_zero(module, variable->type));
    }
}

static void finish_module(Parser *parser) {
    Module *module = parser->module;
    module->dialect = parser->language.dialect;
    FOR_RANGE (word, EXTENSION_WORDS)
        for (uint64_t bits = parser->language.asked[word]; bits; bits &= bits - 1)
            array_push(module->arena, &module->extensions, extension_name(word * 64 + (unsigned)__builtin_ctzll(bits)));
    finish_variables(parser);
    const Function *globals = parser->builder.function;
    if (globals->body.count > 1) {
        build_marker(&parser->builder, OP_RETURN);
        module->initializer = add_function(module, globals->name, VOID_TYPE, 0);
        module->initializer->body = globals->body;
        module->initializer->callees = globals->callees;
    }
    if (parser->has_precise)
        propagate_precise(module);
}

Module *front_compile(Job *job, const swz_source *source) {
    Arena mark = *job->scratch;
    uint32_t errors_before = job->error_count;
    Parser parser;
    start_parser(&parser, job, source);
    Function globals = {.module = parser.module, .name = "initialize_globals", .return_type = VOID_TYPE};
    builder_start(&parser.builder, &globals, 0);
    parse_translation_unit(&parser);
    language_finish(&parser.language);
    finish_declarations(&parser);
    if (in_stage(&parser, SWZ_STAGE_FRAGMENT))
        check_fragment_outputs(&parser);
    if (job->error_count == errors_before)
        finish_module(&parser);
    arena_rewind(job->scratch, mark);
    return job->error_count == errors_before ? parser.module : NULL;
}
