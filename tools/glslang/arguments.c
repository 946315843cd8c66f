#include <ctype.h>
#include <errno.h>

#include "common/listing.h"
#include "glslang/glslang.h"

#define IMITATED_VERSION "16.0.0"

static const char help[] =
    "Usage: glslangValidator [option]... [file]...\n"
    "Swizzle's stand-in. A file's name ends in its stage (.vert, .frag.glsl...), or in .conf for limits.\n"
    "\n"
    "  -V, -G, --client NAME       write SPIR-V for Vulkan or OpenGL, to STAGE.spv; otherwise only check\n"
    "  --target-env NAME           vulkan1.0 to vulkan1.4, opengl, spirv1.0 to spirv1.6; repeats\n"
    "  -l                          link the files as one program\n"
    "  -R                          relaxed Vulkan rules: loose uniforms, atomic counters, gl_VertexID\n"
    "  -E                          only preprocess\n"
    "  -o FILE, -x, --vn NAME      where SPIR-V goes; as hexadecimal numbers; as a C array\n"
    "  -S STAGE, --stdin           the stage of every file; read standard input\n"
    "  -DNAME[=VALUE], -UNAME, -IDIR, -PTEXT\n"
    "                              macros, folders of included files, and text to read first\n"
    "  -d, --glsl-version VERSION  default to 110 and not ES 100; force a version\n"
    "  -O, -Os, -Od, -g, -g0       optimise for speed or size, or not; keep or strip debug data\n"
    "  -e NAME --sep main          rename the entry point\n"
    "  --amb, --aml                choose the bindings and locations that are missing\n"
    "  --shift-CLASS-binding [STAGE] BASE [SET [BASE SET]...]\n"
    "                              shift a class: image, sampler, texture, ubo or ssbo\n"
    "  --sdub gl_DefaultUniformBlock SET BINDING\n"
    "                              where -R puts loose uniforms\n"
    "  --invert-y, --nan-clamp     negate the position's y; min, max and clamp prefer what is not NaN\n"
    "  --depfile FILE              write a make rule\n"
    "  -H, --spirv-dis, --spirv-val\n"
    "                              run SPIRV-Tools on the result\n"
    "  -s, -w, --quiet, --error-column, --absolute-path\n"
    "                              what messages show\n"
    "  -c, -h, -v, -dumpversion    print the limits, this, or the version\n";

typedef struct Parser {
    Invocation *invocation;
    char **next;
    const char *word;
} Parser;

void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("glslangValidator: Error: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs(" (use -h for usage)\n", stderr);
    exit(EXIT_USAGE);
}

static bool is(const Parser *parser, const char *spellings) {
    return word_index(parser->word, spellings) >= 0;
}

static const char *take_value(Parser *parser) {
    if (!*parser->next)
        refuse("%s: a value must follow", parser->word);
    return *parser->next++;
}

static uint32_t take_number(Parser *parser) {
    const char *text = take_value(parser);
    int64_t number;
    if (!parse_integer(text, 0, INT32_MAX, &number))
        refuse("%s: '%s' is not a number", parser->word, text);
    return (uint32_t)number;
}

static bool number_follows(const Parser *parser) {
    int64_t number;
    return *parser->next && parse_integer(*parser->next, 0, INT32_MAX, &number);
}

/* The value of an option that has one joined to its letter, or after one of its long spellings; or else NULL. */
static const char *value_of(Parser *parser, const char *letter, const char *spellings) {
    const char *joined = after_prefix(parser->word, letter);
    return joined && *joined ? joined : is(parser, spellings) ? take_value(parser) : NULL;
}

static bool parse_switch(const Parser *parser) {
    Invocation *invocation = parser->invocation;
    swz_options *options = &invocation->settings.options;
    const struct {
        const char *spellings;
        bool *flag;
    } switches[] = {
        {"-l|--validate-io|--lto", &invocation->links},
        {"-E", &invocation->preprocesses},
        {"-R", &options->relaxed_vulkan_rules},
        {"-d", &invocation->defaults_to_desktop},
        {"-g", &options->debug_info},
        {"-g0", &options->strip_names},
        {"-s", &invocation->is_silent},
        {"-w|--suppress-warnings", &options->no_warnings},
        {"-x", &invocation->writes_hexadecimal},
        {"--absolute-path", &invocation->shows_absolute_paths},
        {"--auto-map-binding|--auto-map-bindings|--amb", &options->auto_bindings},
        {"--auto-map-locations|--aml", &options->auto_locations},
        {"--error-column", &invocation->shows_columns},
        {"--invert-y|--iy", &options->flip_y},
        {"--nan-clamp", &options->nan_clamp},
        {"--quiet", &invocation->is_quiet},
        {"--spirv-dis", &invocation->disassembles},
        {"--spirv-val", &invocation->validates},
        {"--stdin", &invocation->reads_standard_input},
    };
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (is(parser, switches[i].spellings))
            return *switches[i].flag = true;
    /* These change no output. */
    return is(parser, "-C|-t|-r|--relaxed-errors|--enhanced-msgs|--relax-set-binding-limits");
}

static void choose_client(Invocation *invocation, swz_target target) {
    swz_options *options = &invocation->settings.options;
    if (invocation->makes_spirv && options->target != target)
        refuse("only one of Vulkan and OpenGL can be the target");
    invocation->makes_spirv = true;
    options->target = target;
}

static bool parse_target(Parser *parser) {
    Invocation *invocation = parser->invocation;
    swz_options *options = &invocation->settings.options;
    if (is(parser, "-V|-V100|-H|-G|-G100")) {
        choose_client(invocation, parser->word[1] == 'G' ? SWZ_TARGET_OPENGL : SWZ_TARGET_VULKAN);
        invocation->disassembles |= is(parser, "-H");
    } else if (is(parser, "--client|--target-env")) {
        const char *name = take_value(parser), *spirv = after_prefix(name, "spirv");
        if (!spirv)
            choose_client(invocation, after_prefix(name, "opengl") ? SWZ_TARGET_OPENGL : SWZ_TARGET_VULKAN);
        if (spirv ? !set_spirv_version(options, spirv)
                  : word_index(name, "opengl|opengl100|vulkan100") < 0 && !set_vulkan_version(options, name))
            refuse("%s: '%s' is not known", parser->word, name);
    } else if (is(parser, "-O|-Os|-Od")) {
        options->optimization = word_index(parser->word, "-O|-Os|-Od");
    } else if (is(parser, "--glsl-version")) {
        if (!(options->force_version = swz_set_default_version(options, take_value(parser))))
            refuse("--glsl-version: '%s' is not a version", parser->next[-1]);
    } else {
        return false;
    }
    return true;
}

/* --shift-CLASS-binding [stage] base, or [stage] (base set)... */
static bool parse_shift(Parser *parser) {
    static const char *const spellings[] = {
        [SWZ_RESOURCE_IMAGE] = "--shift-image-binding|--shift-image-bindings|--sib",
        [SWZ_RESOURCE_SAMPLER] = "--shift-sampler-binding|--shift-sampler-bindings|--ssb",
        [SWZ_RESOURCE_TEXTURE] = "--shift-texture-binding|--shift-texture-bindings|--stb",
        [SWZ_RESOURCE_UNIFORM_BLOCK] = ("--shift-ubo-binding|--shift-ubo-bindings|--sub|"
                                        "--shift-cbuffer-binding|--shift-cbuffer-bindings|--scb"),
        [SWZ_RESOURCE_STORAGE_BLOCK] = "--shift-ssbo-binding|--shift-ssbo-bindings|--sbb",
    };
    swz_binding_shift shift = {.stage = SWZ_STAGE_COUNT, .set = -1};
    while (shift.resource < COUNT_OF(spellings) && !is(parser, spellings[shift.resource]))
        shift.resource++;
    if (shift.resource == COUNT_OF(spellings))
        return false;
    if (!number_follows(parser) && (shift.stage = swz_stage_from_name(take_value(parser))) == SWZ_STAGE_COUNT)
        refuse("%s: '%s' is neither a stage nor a number", parser->word, parser->next[-1]);
    do {
        shift.base = take_number(parser);
        shift.set = number_follows(parser) ? (int32_t)take_number(parser) : -1;
        if (shift.base || shift.set < 0) /* to glslang, a set's shift of 0 is none at all */
            add_shift(&parser->invocation->settings, shift);
    } while (number_follows(parser));
    return true;
}

static bool parse_with_value(Parser *parser) {
    Invocation *invocation = parser->invocation;
    Settings *settings = &invocation->settings;
    const char *value;
    if (is(parser, "-o")) {
        invocation->output = take_value(parser);
    } else if ((value = value_of(parser, "-D", "--d|--define-macro"))) {
        add_macro(settings, parse_definition(value, ""));
    } else if ((value = value_of(parser, "-U", "--u|--undef-macro"))) {
        add_macro(settings, (swz_macro){value, NULL});
    } else if ((value = value_of(parser, "-I", ""))) {
        add_folder(settings, value);
    } else if ((value = value_of(parser, "-P", "--p|--preamble-text"))) {
        buffer_printf(&invocation->preamble, "%s\n", value);
    } else if (is(parser, "-S")) {
        if ((invocation->stage = swz_stage_from_name(take_value(parser))) == SWZ_STAGE_COUNT)
            refuse("-S: '%s' is not a stage", parser->next[-1]);
    } else if (is(parser, "--vn|--variable-name")) {
        invocation->array_name = take_value(parser);
    } else if (is(parser, "--depfile")) {
        invocation->depfile = take_value(parser);
    } else if (is(parser, "-e|--entry-point")) {
        invocation->entry_point = take_value(parser);
    } else if (is(parser, "--sep|--source-entrypoint")) {
        invocation->source_entry_point = take_value(parser);
    } else if (is(parser, "--sdub|--set-default-uniform-block")) {
        if (!equal(take_value(parser), "gl_DefaultUniformBlock"))
            refuse("not implemented: %s with a name other than gl_DefaultUniformBlock", parser->word);
        settings->options.place_default_block = true;
        settings->options.default_block_set = take_number(parser);
        settings->options.default_block_binding = take_number(parser);
    } else {
        return false;
    }
    return true;
}

static _Noreturn void parse_request_for_help(const Parser *parser) {
    if (is(parser, "-h|--help"))
        fputs(help, stdout);
    else if (is(parser, "-v|--version")) /* build systems read the version to learn which options exist */
        puts("Glslang Version: 11:" IMITATED_VERSION "\nStand-in: Swizzle " SWZ_VERSION);
    else if (is(parser, "-dumpversion|-dumpfullversion"))
        puts(IMITATED_VERSION);
    else if (is(parser, "-c"))
        print_limits();
    else if (is(parser, "-D") || strstr(parser->word, "hlsl") || strstr(parser->word, "uav"))
        refuse("%s: HLSL is not supported", parser->word);
    else if (is(parser, "-I|-U|-P"))
        refuse("%s: the value must follow with no space", parser->word);
    else
        refuse("%s: this option is unknown or not implemented", parser->word);
    exit(fflush(stdout) ? EXIT_USAGE : EXIT_SUCCESS);
}

static void add_file(Invocation *invocation, const char *path) {
    if (equal(ending_of(path), ".hlsl"))
        refuse("%s: HLSL is not supported", path);
    if (!equal(ending_of(path), ".conf")) {
        invocation->files[invocation->file_count++] = path;
        return;
    }
    Inputs inputs = {0};
    const InputFile *file = read_input(&inputs, path);
    const char *fault = file ? add_limits(&invocation->settings, file->text.data) : strerror(errno);
    free_inputs(&inputs);
    if (fault)
        refuse("%s: %s", path, fault);
}

static void settle(Invocation *invocation) {
    swz_options *options = &invocation->settings.options;
    if (invocation->reads_standard_input) {
        if (invocation->stage == SWZ_STAGE_COUNT || invocation->file_count)
            refuse("--stdin needs -S, and no file");
        invocation->files[invocation->file_count++] = "-";
    }
    if (!invocation->file_count) {
        fputs(help, stdout);
        exit(EXIT_USAGE);
    }
    if (invocation->output && !invocation->makes_spirv)
        refuse("no binary generation requested (e.g., -V)");
    if (options->spirv_version && !invocation->makes_spirv)
        refuse("to generate SPIR-V, also specify client semantics: -G or -V");
    if (invocation->preprocesses && invocation->output)
        refuse("-E prints its text, and takes no -o");
    if (invocation->preprocesses && invocation->links)
        refuse("can't use -E when linking is selected");
    if (invocation->source_entry_point && !equal(invocation->source_entry_point, "main"))
        refuse("the source's entry point must be \"main\"");
    if (invocation->array_name && !is_c_identifier(invocation->array_name))
        refuse("--vn: '%s' is not a C identifier", invocation->array_name);
    if (!invocation->makes_spirv)
        options->target = SWZ_TARGET_GLSL;
    if (!options->force_version)
        options->default_version = invocation->defaults_to_desktop ? 110 : 100;
    options->entry_point = invocation->source_entry_point ? invocation->entry_point : NULL;
    options->preamble = invocation->preamble.data;
    options->goal = invocation->makes_spirv ? SWZ_GOAL_CODE : SWZ_GOAL_VERDICT;
    options->separable = true; /* glslang keeps every output, and lets any stage be missing */
}

/* Long options may be in any case. */
static const char *fold_case(char *word) {
    for (char *next = word; after_prefix(word, "--") && *next; next++)
        *next = (char)tolower((unsigned char)*next);
    return word;
}

void parse_invocation(Invocation *invocation, char **words) {
    Parser parser = {invocation, words};
    while (*parser.next) {
        parser.word = fold_case(*parser.next++);
        if (parser.word[0] != '-')
            add_file(invocation, parser.word);
        else if (!parse_target(&parser) && !parse_with_value(&parser) && !parse_switch(&parser) &&
                 !parse_shift(&parser))
            parse_request_for_help(&parser);
    }
    settle(invocation);
}
