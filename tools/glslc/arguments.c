#include <errno.h>

#include "glslc/glslc.h"

#define FAIL(...) (print_error(__VA_ARGS__), exit(EXIT_FAILURE))

static const char help[] = "glslc - Swizzle's stand-in, which compiles GLSL to SPIR-V\n"
                           "\n"
                           "Usage: glslc [options] file...      ('-' is standard input)\n"
                           "\n"
                           "  -c, -S, -E            Write SPIR-V, its assembly, or preprocessed text.\n"
                           "  -o <file>             Write there; '-' is standard output.\n"
                           "  -mfmt=bin|c|num       The form of SPIR-V.\n"
                           "  -O, -Os, -O0, -g      Optimise for speed or size, or not; keep debug data.\n"
                           "  -Dname[=value]        Define a macro.\n"
                           "  -I <folder>           Look there for included files.\n"
                           "  -M, -MM, -MD          Print a make rule; or write one and compile.\n"
                           "  -MF <file>, -MT <target>\n"
                           "                        The rule's file and its target.\n"
                           "  -w, -Werror           Hide warnings, or make them errors.\n"
                           "  -std=<version>        Force a version: 310es, 450core and so on.\n"
                           "  -x glsl               The language; HLSL is not supported.\n"
                           "  --target-env=<name>   vulkan1.0 (default) to vulkan1.4, or opengl.\n"
                           "  --target-spv=<name>   spv1.0 to spv1.6.\n"
                           "  -fshader-stage=<name> The stage of the files that follow.\n"
                           "  -fauto-bind-uniforms, -fauto-map-locations\n"
                           "                        Choose the bindings and locations that are missing.\n"
                           "  -f<class>-binding-base [stage] <number>\n"
                           "                        Shift a class: image, sampler, texture, ubo or ssbo.\n"
                           "  -fpreserve-bindings   Keep resources that are not used.\n"
                           "  -finvert-y            Negate the position's y.\n"
                           "  -fnan-clamp           min, max and clamp prefer what is not NaN.\n"
                           "  -fmax-id-bound=<n>    Fail if a module needs more ids.\n"
                           "  -flimit=<pairs>, -flimit-file <file>, --show-limits\n"
                           "                        Set or list limits.\n"
                           "  -h, --help, --version\n";

typedef struct Parser {
    Invocation *invocation;
    char **next;
    SourceArgument following; /* what applies to the files from here on */
    bool failed;
} Parser;

/* The rest of the word after the option, or else the next word; NULL if there is none. */
static const char *value_of(Parser *parser, const char *word, const char *option) {
    const char *rest = word + strlen(option);
    return *rest ? rest : *parser->next ? *parser->next++ : NULL;
}

static swz_stage find_stage(const char *name) {
    int index = word_index(name, "vertex|tesscontrol|tesseval|geometry|task|mesh|fragment|compute");
    return index >= 0 ? (swz_stage)index : strchr(name, '.') ? SWZ_STAGE_COUNT : swz_stage_from_name(name);
}

/* -fCLASS-binding-base [stage] number */
static bool parse_binding_base(Parser *parser, const char *word) {
    int class =
        word_index(word, "-fimage-binding-base|-fsampler-binding-base|-ftexture-binding-base|-fubo-binding-base|"
                         "-fssbo-binding-base|-fcbuffer-binding-base|-fuav-binding-base");
    enum { CBUFFER = SWZ_RESOURCE_STORAGE_BLOCK + 1, UAV };
    if (class < 0)
        return false;
    if (!*parser->next)
        FAIL("Option %s requires at least one argument", word);
    swz_stage stage = find_stage(*parser->next);
    if (stage != SWZ_STAGE_COUNT && !*++parser->next)
        FAIL("Option %s with stage requires an offset argument", word);
    int64_t base;
    if (!parse_integer(*parser->next, 0, UINT32_MAX, &base))
        FAIL("invalid offset value %s for %s", *parser->next, word);
    parser->next++;
    if (class != UAV) /* which only HLSL has */
        add_shift(
            &parser->invocation->settings,
            (swz_binding_shift){class == CBUFFER ? SWZ_RESOURCE_UNIFORM_BLOCK : class, stage, -1, (uint32_t)base});
    return true;
}

static void read_limit_file(Settings *settings, const char *path) {
    if (!path)
        FAIL("argument to '-flimit-file' is missing");
    Inputs inputs = {0};
    const InputFile *file = read_input(&inputs, path);
    if (!file)
        FAIL("cannot open input file: '%s': %s", path, strerror(errno));
    const char *fault = add_limits(settings, file->text.data);
    free_inputs(&inputs);
    if (fault)
        FAIL("-flimit-file error: %s", fault);
}

/* The options that begin with -f. */
static bool parse_feature(Parser *parser, const char *word) {
    Settings *settings = &parser->invocation->settings;
    const char *value;
    int64_t number;
    if ((value = after_prefix(word, "-fshader-stage="))) {
        if ((parser->following.forced_stage = find_stage(value)) == SWZ_STAGE_COUNT)
            FAIL("stage not recognized: '%s'", value);
    } else if ((value = after_prefix(word, "-flimit="))) {
        if ((value = add_limits(settings, value)))
            FAIL("-flimit error: %s", value);
    } else if (equal(word, "-flimit-file")) {
        read_limit_file(settings, value_of(parser, word, word));
    } else if ((value = after_prefix(word, "-fmax-id-bound="))) {
        if (!parse_integer(value, 1, UINT32_MAX, &number))
            FAIL("invalid value '%s' in '%s'", value, word);
        parser->invocation->id_bound = (uint32_t)number;
    } else if (word_index(word, "-fhlsl-iomap|-fhlsl-offsets|-fresource-set-binding") >= 0) {
        FAIL("HLSL is not supported, nor is its option '%s'", word);
    } else if (equal(word, "-fauto-combined-image-sampler")) {
        FAIL("not implemented: the option '%s'", word);
    } else {
        /* These change nothing for GLSL, whose entry point is always main. */
        return after_prefix(word, "-fentry-point=") ||
               word_index(word, "-fhlsl-16bit-types|-fhlsl_functionality1|-fhlsl-functionality1") >= 0 ||
               parse_binding_base(parser, word);
    }
    return true;
}

static bool parse_switch(Invocation *invocation, const char *word) {
    swz_options *options = &invocation->settings.options;
    const struct {
        const char *name;
        bool *flag;
    } switches[] = {
        {"-c", &invocation->compiles_each},
        {"-S", &invocation->disassembles},
        {"-E", &invocation->preprocesses},
        {"-M", &invocation->prints_rule},
        {"-MM", &invocation->prints_rule},
        {"-MD", &invocation->writes_rule},
        {"-g", &options->debug_info},
        {"-w", &options->no_warnings},
        {"-Werror", &options->warnings_as_errors},
        {"-fauto-bind-uniforms", &options->auto_bindings},
        {"-fauto-map-locations", &options->auto_locations},
        {"-finvert-y", &options->flip_y},
        {"-fnan-clamp", &options->nan_clamp},
        {"-fpreserve-bindings", &options->keep_unused_resources},
    };
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (equal(word, switches[i].name))
            return *switches[i].flag = true;
    return false;
}

static void parse_define(Parser *parser, const char *word) {
    if (!word[2]) {
        parser->failed = !print_error("argument to '-D' is missing");
        return;
    }
    swz_macro macro = parse_definition(word + 2, "");
    if (after_prefix(macro.name, "GL_"))
        FAIL("names beginning with 'GL_' cannot be defined: %s", word);
    if (strstr(macro.name, "__"))
        fprintf(stderr, "glslc: warning: names containing consecutive underscores are reserved: %s\n", word);
    add_macro(&parser->invocation->settings, macro);
}

static void parse_language(Parser *parser, const char *language) {
    if (!language)
        parser->failed = !print_error("argument to '-x' is missing (expected 1 value)");
    else if (equal(language, "hlsl"))
        FAIL("HLSL is not supported: '-x hlsl'");
    else if (!equal(language, "glsl"))
        FAIL("language not recognized: '%s'", language);
    parser->following.forced_glsl = true;
}

static bool set_environment(swz_options *options, const char *name) {
    if (equal(name, "opengl_compat"))
        FAIL("opengl_compat is no longer supported");
    return word_index(name, "opengl|opengl4.5") >= 0 ? swz_set_target(options, "opengl")
                                                     : set_vulkan_version(options, name);
}

/* The options that take one of a set of values. */
static bool parse_choice(Invocation *invocation, const char *word) {
    swz_options *options = &invocation->settings.options;
    const char *value;
    int index = 0;
    bool valid;
    if ((value = after_prefix(word, "--target-env="))) {
        valid = set_environment(options, value);
    } else if ((value = after_prefix(word, "--target-spv="))) {
        valid = after_prefix(value, "spv") && set_spirv_version(options, value + strlen("spv"));
    } else if ((value = after_prefix(word, "-std="))) {
        valid = options->force_version = swz_set_default_version(options, value);
    } else if ((value = after_prefix(word, "-mfmt="))) {
        valid = (index = word_index(value, "bin|c|num")) >= 0;
        invocation->format = index;
    } else if ((value = after_prefix(word, "-O"))) {
        valid = (index = word_index(word, "-O|-Os|-O0")) >= 0;
        options->optimization = index;
    } else {
        return false;
    }
    if (!valid)
        FAIL("invalid value '%s' in '%s'", value, word);
    return true;
}

static bool parse_with_value(Parser *parser, const char *word) {
    Invocation *invocation = parser->invocation;
    const char *value;
    if (after_prefix(word, "-D")) {
        parse_define(parser, word);
    } else if (after_prefix(word, "-x")) {
        parse_language(parser, value_of(parser, word, "-x"));
    } else if (after_prefix(word, "-o") || after_prefix(word, "-I")) {
        if (!(value = value_of(parser, word, "-o")))
            FAIL("argument to '%s' is missing (expected 1 value)", word);
        if (word[1] == 'o')
            invocation->output = value;
        else
            add_folder(&invocation->settings, value);
    } else if (after_prefix(word, "-MF")) {
        if (!(invocation->rule_file = value_of(parser, word, "-MF")))
            FAIL("missing dependency info filename after '-MF'");
    } else if (after_prefix(word, "-MT")) {
        if (!(invocation->rule_target = value_of(parser, word, "-MT")))
            FAIL("missing dependency info target after '-MT'");
    } else {
        return false;
    }
    return true;
}

static _Noreturn void parse_request_for_help(const char *word) {
    if (equal(word, "-h") || equal(word, "--help"))
        fputs(help, stdout);
    else if (equal(word, "--version"))
        puts("shaderc stand-in: Swizzle " SWZ_VERSION
             "\nspirv-tools run from PATH, for assembly only\nglslang not used\n\nTarget: SPIR-V 1.0");
    else if (equal(word, "--show-limits"))
        print_limits();
    else
        FAIL("%s: '%s'", word[1] == '-' ? "unsupported option" : "unknown argument", word);
    exit(fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS);
}

static void add_source(Parser *parser, const char *path) {
    Invocation *invocation = parser->invocation;
    for (size_t i = 0; equal(path, "-") && i < invocation->source_count; i++)
        if (equal(invocation->sources[i].path, "-"))
            FAIL("specifying standard input \"-\" as input more than once is not allowed.");
    parser->following.path = path;
    invocation->sources[invocation->source_count++] = parser->following;
}

static void check_combination(const Invocation *invocation) {
    static const char *const formats[] = {"a binary", "a C-style initializer list", "a list of hex numbers"};
    bool several = invocation->source_count > 1, names_rule = invocation->rule_file || invocation->rule_target;
    bool gives_text = invocation->preprocesses || invocation->disassembles;
    if (invocation->prints_rule && invocation->writes_rule)
        FAIL("both -M (or -MM) and -MD are specified. Only one should be used at one time.");
    if (!invocation->source_count)
        FAIL("no input files");
    if (several && !invocation->compiles_each && !gives_text)
        FAIL("linking multiple files is not supported yet. Use -c to compile files individually.");
    if (several && invocation->output && !(invocation->preprocesses && equal(invocation->output, "-")))
        FAIL("cannot specify -o when generating multiple output files");
    if (names_rule && !invocation->prints_rule && !invocation->writes_rule)
        FAIL("to generate dependencies you must specify either -M (-MM) or -MD");
    if (names_rule && several)
        FAIL("to specify dependency info file name or dependency info target, only one input file is allowed.");
    if (invocation->format != FORMAT_UNSTATED && gives_text)
        FAIL("cannot emit output as %s when only preprocessing the source", formats[invocation->format]);
}

void parse_invocation(Invocation *invocation, char **words) {
    Parser parser = {invocation, words, {.forced_stage = SWZ_STAGE_COUNT}};
    while (*parser.next) {
        const char *word = *parser.next++;
        if (word[0] != '-' || !word[1])
            add_source(&parser, word);
        else if (!parse_with_value(&parser, word) && !parse_switch(invocation, word) &&
                 !parse_choice(invocation, word) && !parse_feature(&parser, word))
            parse_request_for_help(word);
    }
    swz_options *options = &invocation->settings.options;
    invocation->preprocesses |= invocation->prints_rule;
    options->no_warnings |= invocation->prints_rule;
    options->strip_names = options->optimization != SWZ_OPTIMIZE_NONE && !options->debug_info;
    check_combination(invocation);
    if (parser.failed)
        exit(EXIT_FAILURE);
}
