#include <getopt.h>
#include <stdio.h>

#include "common/listing.h"
#include "swizzle/command.h"

enum {
    OPERAND = 1, /* getopt's code for a word that is no option */
    LAST_LETTER = 255,
#define OPTION(id, name, argument, help) OPTION_##id,
#include "swizzle/options.def"
#undef OPTION
};

enum { MAX_PICTURE_SIZE = 8192 };

static const struct option long_options[] = {
#define OPTION(id, name, argument, help)                                                                               \
    {name,                                                                                                             \
     sizeof(argument) == 1           ? no_argument                                                                     \
     : OPTION_##id == OPTION_C_ARRAY ? optional_argument                                                               \
                                     : required_argument,                                                              \
     NULL, OPTION_##id},
#include "swizzle/options.def"
#undef OPTION
    {0}};

static const char introduction[] =
    "Usage: swizzle COMMAND [OPTION]... FILE...\n"
    "\n"
    "Commands:\n"
    "  check FILE...                     hold each file to the language's rules\n"
    "  compile FILE... -o PATH           compile each file alone, to a file ('-' is standard output) or a folder\n"
    "  link FILE... [-o DIR]             link one program; write DIR/STAGE.EXT and DIR/reflection.json\n"
    "  reflect FILE...                   link, and print the reflection\n"
    "  build MANIFEST                    compile the variant on each line of a manifest, on all cores\n"
    "  disasm FILE                       list a .gsh file or, with --target, raw R600 or R700 code\n"
    "  render FILE... -o FILE.png        draw a program with the R700 simulator\n"
    "\n"
    "A file's ending gives its stage: vert tesc tese geom frag comp task mesh rgen rint rahit rchit rmiss rcall.\n"
    "The exit status is 0 when done, 1 if a shader is at fault, and 2 if the call or a file is.\n"
    "\n"
    "Options:\n"
    "  -O, -Os, -O0                      optimise for speed (default), for size, or not at all\n"
    "  -g                                keep source text, lines and names\n"
    "  -D NAME[=VALUE], -U NAME          define or undefine a macro\n"
    "  -I DIR                            look there for included files\n"
    "  -E                                only preprocess\n"
    "  -MD, -MF FILE, -MT TARGET         write a make rule that lists the included files\n"
    "  -w, -Werror                       hide warnings, or make them errors\n"
    "  -j N                              threads for several inputs (default: all cores)\n";

static void print_option(const char *name, const char *argument, const char *help) {
    enum { HELP_COLUMN = 36 };
    int column = printf("  --%s%s%s", name, *argument && *argument != '[' ? " " : "", argument);
    for (int length; *help; help += length + (help[length] == '\n'), column = 0) {
        length = (int)strcspn(help, "\n");
        printf("%*s%.*s\n", HELP_COLUMN - column, "", length, help);
    }
}

void print_help(void) {
    fputs(introduction, stdout);
#define OPTION(id, name, argument, help) print_option(name, argument, help);
#include "swizzle/options.def"
#undef OPTION
    exit(fflush(stdout) ? EXIT_CALL_FAULT : EXIT_SUCCESS);
}

void print_version(void) {
    puts("swizzle " SWZ_VERSION);
    exit(fflush(stdout) ? EXIT_CALL_FAULT : EXIT_SUCCESS);
}

void fail_call(const Command *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: error: ", command->origin ? command->origin : "swizzle");
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_CALL_FAULT);
}

typedef struct Parser {
    Command *command;
    int count;
    char **words;
    const char *option; /* as it was written */
} Parser;

/* No list can have more items than there are words. */
#define APPEND(parser, T, list, length, ...)                                                                           \
    (((T *)((list) = (list) ? (list) : keep((size_t)(parser)->count, sizeof(T))))[(length)++] = (__VA_ARGS__))

static _Noreturn void fail_value(const Parser *parser, const char *wanted) {
    fail_call(parser->command, "%s takes %s, not '%s'", parser->option, wanted, optarg);
}

static int choice(const Parser *parser, const char *word, const char *list) {
    int index = word_index(word, list);
    if (index < 0)
        fail_value(parser, list);
    return index;
}

static int32_t number(const Parser *parser, const char *text, int32_t least, const char *form) {
    int64_t value;
    if (!text || !parse_integer(text, least, INT32_MAX, &value))
        fail_value(parser, form);
    return (int32_t)value;
}

/* Gives what is before the separator, and leaves `*text` after it, or NULL if there is none. */
static const char *take_until(const char **text, char separator) {
    const char *start = *text, *end = start ? strchr(start, separator) : NULL;
    *text = end ? end + 1 : NULL;
    return end ? keep_string(start, (size_t)(end - start)) : start;
}

static swz_location parse_location(const Parser *parser, bool has_index) {
    const char *form = has_index ? "NAME=LOCATION[,INDEX]" : "NAME=LOCATION", *rest = optarg;
    swz_location location = {take_until(&rest, '=')};
    location.location = number(parser, take_until(&rest, ','), 0, form);
    location.index = rest ? number(parser, rest, 0, form) : 0;
    if (!*location.name || location.index > 1 || (rest && !has_index))
        fail_value(parser, form);
    return location;
}

static swz_macro parse_setting(const Parser *parser) {
    swz_macro setting = parse_definition(optarg, NULL);
    if (!*setting.name || !setting.value)
        fail_value(parser, "NAME=VALUE");
    return setting;
}

static void parse_long_option(Parser *parser, int code) {
    Command *command = parser->command;
    swz_options *options = &command->options;
    const char *rest = optarg;
    switch (code) {
    case OPTION_TARGET:
        if (!swz_set_target(options, optarg))
            fail_value(parser, "vulkan1.0 to vulkan1.4, opengl, glsl, glsl120 to glsl460, essl100 to essl320, tgsi, "
                               "arb, r600, r700 or gx2");
        command->has_target = true;
        break;
    case OPTION_DIALECT: options->dialect = SWZ_DIALECT_VULKAN + choice(parser, optarg, "vulkan|opengl"); break;
    case OPTION_STAGE:
        command->stage = swz_stage_from_name(optarg);
        if (command->stage == SWZ_STAGE_COUNT)
            fail_value(parser, "a file ending such as vert, frag or comp");
        break;
    case OPTION_STD:
        if (!swz_set_default_version(options, optarg))
            fail_value(parser, "a version such as 120, 300es or 330compatibility");
        break;
    case OPTION_SPEC: {
        uint32_t id = (uint32_t)number(parser, take_until(&rest, '='), 0, "ID=VALUE");
        if (!rest || !*rest)
            fail_value(parser, "ID=VALUE");
        APPEND(parser, swz_specialization, options->specializations, options->specialization_count,
               (swz_specialization){id, rest});
        break;
    }
    case OPTION_DEFAULT_BLOCK:
        options->place_default_block = true;
        options->default_block_set = (uint32_t)number(parser, take_until(&rest, ','), 0, "SET,BINDING");
        options->default_block_binding = (uint32_t)number(parser, rest, 0, "SET,BINDING");
        break;
    case OPTION_NO_DEPTH_REMAP: options->no_depth_remap = true; break;
    case OPTION_FLIP_Y: options->flip_y = true; break;
    case OPTION_XFB: APPEND(parser, const char *, options->xfb_varyings, options->xfb_varying_count, optarg); break;
    case OPTION_XFB_SEPARATE: options->xfb_separate = true; break;
    case OPTION_ATTRIB:
        APPEND(parser, swz_location, options->attributes, options->attribute_count, parse_location(parser, false));
        break;
    case OPTION_FRAG_DATA:
        APPEND(parser, swz_location, options->fragment_outputs, options->fragment_output_count,
               parse_location(parser, true));
        break;
    case OPTION_SEPARABLE: options->separable = true; break;
    case OPTION_LIMIT: {
        const char *name = take_until(&rest, '=');
        APPEND(parser, swz_limit, options->limits, options->limit_count,
               (swz_limit){name, number(parser, rest, INT32_MIN, "NAME=VALUE")});
        break;
    }
    case OPTION_DISABLE_EXTENSION:
        APPEND(parser, const char *, options->disabled_extensions, options->disabled_extension_count, optarg);
        break;
    case OPTION_LOWER:
        while (rest)
            options->lower |= 1u << choice(parser, take_until(&rest, ','),
                                           "ifs|loops|switch|continue|main-return|functions|pow|indirect-input|"
                                           "indirect-output|indirect-temp|indirect-uniform");
        break;
    case OPTION_C_ARRAY:
        if (optarg && !is_c_identifier(optarg))
            fail_value(parser, "a C identifier");
        command->c_array = true;
        command->c_array_name = optarg;
        break;
    case OPTION_DIAGNOSTICS: command->json_diagnostics = choice(parser, optarg, "text|json"); break;
    case OPTION_DUMP: options->dump = SWZ_DUMP_IR + choice(parser, optarg, "ir|cfg|vec4"); break;
    case OPTION_STATS: command->stats = true; break;
    case OPTION_SIZE:
        command->width = (uint32_t)number(parser, take_until(&rest, ','), 1, "WIDTH,HEIGHT");
        command->height = (uint32_t)number(parser, rest, 1, "WIDTH,HEIGHT");
        if (command->width > MAX_PICTURE_SIZE || command->height > MAX_PICTURE_SIZE)
            fail_value(parser, "a width and a height within the limit of 8192");
        break;
    case OPTION_UNIFORM:
        APPEND(parser, swz_macro, command->uniforms, command->uniform_count, parse_setting(parser));
        break;
    case OPTION_TEXTURE:
        APPEND(parser, swz_macro, command->textures, command->texture_count, parse_setting(parser));
        break;
    case OPTION_VERSION: print_version();
    default: print_help();
    }
}

/* -MD, -MF FILE and -MT TARGET, which getopt sees as -M with an argument. */
static void parse_make_option(Parser *parser) {
    Command *command = parser->command;
    char letter = optarg[0];
    if (letter == 'F' || letter == 'T') {
        if (!optarg[1] && optind == parser->count)
            fail_call(command, "-M%c needs a value", letter);
        *(letter == 'F' ? &command->depfile : &command->depfile_target) =
            optarg[1] ? optarg + 1 : parser->words[optind++];
    } else if (!equal(optarg, "D")) {
        fail_call(command, "there is no option '-M%s'; there are -MD, -MF and -MT", optarg);
    }
    command->write_depfile |= letter != 'T';
}

static void parse_short_option(Parser *parser, int letter) {
    Command *command = parser->command;
    swz_options *options = &command->options;
    switch (letter) {
    case OPERAND: APPEND(parser, const char *, command->files, command->file_count, optarg); break;
    case 'o':
        if (!*optarg)
            fail_value(parser, "a path");
        command->output = optarg;
        break;
    case 'O':
        options->optimization = optarg ? SWZ_OPTIMIZE_SIZE + choice(parser, optarg, "s|0") : SWZ_OPTIMIZE_SPEED;
        break;
    case 'g': options->debug_info = true; break;
    case 'D':
    case 'U': {
        swz_macro macro = parse_definition(optarg, letter == 'D' ? "1" : NULL);
        if (!is_c_identifier(keep_string(macro.name, strcspn(macro.name, "("))) || (letter == 'U' && macro.value))
            fail_value(parser, "the name of a macro");
        APPEND(parser, swz_macro, options->macros, options->macro_count, macro);
        break;
    }
    case 'I': APPEND(parser, const char *, command->include_folders, command->include_folder_count, optarg); break;
    case 'E': command->preprocess_only = true; break;
    case 'M': parse_make_option(parser); break;
    case 'w': options->no_warnings = true; break;
    case 'W': options->warnings_as_errors = choice(parser, optarg, "error") == 0; break;
    case 'j': command->thread_count = (unsigned)number(parser, optarg, 1, "a number of threads"); break;
    case 'h': print_help();
    case ':': fail_call(command, "%s needs a value", parser->option);
    default: fail_call(command, "there is no option '%s'; see 'swizzle --help'", parser->option);
    }
}

static void check_combination(const Command *command, const char *verb) {
    bool compiles = command->verb == VERB_COMPILE, links = command->verb == VERB_LINK;
    if (!command->file_count)
        fail_call(command, "'%s' needs a file", verb);
    if (command->verb == VERB_BUILD)
        return;
    if (compiles && !command->output && !command->preprocess_only && !command->options.dump && !command->stats)
        fail_call(command, "'compile' needs -o PATH; to write nothing, use 'check'");
    if (command->verb == VERB_CHECK && command->output && !command->preprocess_only)
        fail_call(command, "'check' writes nothing, so it takes no -o; use 'compile'");
    if (command->preprocess_only && !compiles && command->verb != VERB_CHECK)
        fail_call(command, "-E goes with 'compile' or 'check'");
    if ((command->stats || command->c_array) && ((!compiles && !links) || command->preprocess_only))
        fail_call(command, "%s needs code, from 'compile' or 'link'", command->stats ? "--stats" : "--c-array");
    if ((command->width || command->uniforms || command->textures) && command->verb != VERB_RENDER)
        fail_call(command, "--size, --uniform and --texture go with 'render'");
    if (links && command->output && equal(command->output, "-"))
        fail_call(command, "'link' writes several files, so its -o names a folder");
    bool names_output = command->output && !equal(command->output, "-");
    if (command->write_depfile && !names_output && (!command->depfile || !command->depfile_target))
        fail_call(command, "without -o FILE, a make rule needs both -MF and -MT");
}

void parse_command(Command *command, int count, char **words) {
    int verb = word_index(words[0], "check|compile|link|reflect|build|disasm|render");
    if (verb < 0)
        fail_call(command, "there is no command '%s'; see 'swizzle --help'", words[0]);
    command->verb = verb;
    command->stage = SWZ_STAGE_COUNT;
    Parser parser = {command, count, words};
    optind = 0;
    for (int code, next = 1; (code = getopt_long(count, words, "-:o:O::gD:U:I:EM:wW:j:h", long_options, NULL)) != -1;
         next = optind) {
        const char *word = words[next];
        parser.option = word[0] != '-' || code == '?'
                            ? word
                            : keep_string(word, word[1] == '-' ? strcspn(word, "=") : strnlen(word, 2));
        if (command->origin && (code == 'h' || code == OPTION_HELP || code == OPTION_VERSION))
            fail_call(command, "%s has no place in a manifest", parser.option);
        (code > LAST_LETTER ? parse_long_option : parse_short_option)(&parser, code);
    }
    while (optind < count) /* after "--" */
        APPEND(&parser, const char *, command->files, command->file_count, words[optind++]);
    check_combination(command, words[0]);
}

swz_stage stage_of_file(const Command *command, const char *path) {
    swz_stage stage = swz_stage_from_name(base_name(path));
    if (stage == SWZ_STAGE_COUNT && command->stage == SWZ_STAGE_COUNT && !command->preprocess_only)
        fail_call(command, "the name '%s' does not give a stage; end it in .vert, .frag and so on, or use --stage",
                  path);
    return stage != SWZ_STAGE_COUNT            ? stage
           : command->stage != SWZ_STAGE_COUNT ? command->stage
                                               : SWZ_STAGE_FROM_PRAGMA;
}
