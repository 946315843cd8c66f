#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

/* Lower than the defaults, so that each run is short. */
static const swz_limit limits[] = {
    {"MemoryMegabytes", 64}, {"MacroTokens", 100000}, {"Instructions", 50000}, {"Errors", 4}, {"TypeSize", 1 << 18}};

static void read_option(Case *parsed, const char *word) {
    swz_options *options = &parsed->options;
    if (strcmp(word, "-O0") == 0 || strcmp(word, "-Os") == 0)
        options->optimization = word[2] == '0' ? SWZ_OPTIMIZE_NONE : SWZ_OPTIMIZE_SIZE;
    else if (strcmp(word, "-g") == 0)
        options->debug_info = true;
    else if (strcmp(word, "separable") == 0)
        options->separable = true;
    else if (strcmp(word, "from-opengl") == 0 || strcmp(word, "from-vulkan") == 0)
        options->dialect = word[5] == 'o' ? SWZ_DIALECT_OPENGL : SWZ_DIALECT_VULKAN;
    else if (strncmp(word, "lower=", 6) == 0)
        options->lower = (unsigned)strtoul(word + 6, NULL, 10) % (SWZ_LOWER_INDIRECT_UNIFORM * 2);
    else if (strncmp(word, "xfb=", 4) == 0 && options->xfb_varying_count < sizeof parsed->captures / sizeof(char *))
        parsed->captures[options->xfb_varying_count++] = word + 4;
    else
        swz_set_target(options, word);
}

/* Any name includes the last source. */
static bool include_last(void *user, const char *requested, bool angled, const char *includer, unsigned depth,
                         swz_include *found) {
    (void)includer, (void)depth;
    const Case *parsed = user;
    const swz_source *last = &parsed->sources[parsed->source_count - 1];
    *found = angled ? (swz_include){0} : (swz_include){requested, last->text, last->length};
    return !angled;
}

static const char *next_of(char character, const char *from, const char *end) {
    const char *found = from < end ? memchr(from, character, (size_t)(end - from)) : NULL;
    return found ? found : end;
}

static void copy_line(char *copy, size_t room, const char *line, const char *end) {
    size_t length = (size_t)(end - line) < room ? (size_t)(end - line) : room - 1;
    memcpy(copy, line, length);
    copy[length] = '\0';
}

void read_case(Case *parsed, const uint8_t *data, size_t size) {
    const char *text = size ? (const char *)data : "", *end = text + size;
    *parsed = (Case){.options = {.limits = limits,
                                 .limit_count = sizeof limits / sizeof *limits,
                                 .include = include_last,
                                 .include_user = parsed,
                                 .xfb_varyings = parsed->captures}};
    copy_line(parsed->words, sizeof parsed->words, text, next_of('\n', text, end));
    for (char *rest = parsed->words; rest;)
        read_option(parsed, strsep(&rest, " "));
    for (const char *mark = next_of('@', text, end); mark < end && parsed->source_count < MOST_SOURCES;) {
        const char *body = next_of('\n', mark, end);
        char ending[8];
        copy_line(ending, sizeof ending, mark + 1, body);
        swz_stage stage = swz_stage_from_name(ending);
        mark = next_of('@', body, end);
        parsed->sources[parsed->source_count++] =
            (swz_source){"fuzzed", body, (size_t)(mark - body), stage == SWZ_STAGE_COUNT ? SWZ_STAGE_FRAGMENT : stage};
    }
}
