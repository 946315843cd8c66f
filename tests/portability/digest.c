/* Links each program for every target, and prints a hash of all that came out. Every host must print the same.
 * Standard input holds the programs: for each file a line "STAGE BYTES" and that many bytes; then "link DIALECT". */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "swizzle.h"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

enum { MOST_SOURCES = 16 };

static const char *const targets[] = {"vulkan1.0", "vulkan1.3", "opengl", "glsl", "essl300",
                                      "tgsi",      "arb",       "r600",   "r700", "gx2"};

/* FNV-1a, over bytes or over the values of words. */
static uint32_t mix(uint32_t hash, const void *data, size_t size, bool is_words) {
    for (size_t i = 0; i < size; i++) {
        uint32_t byte = is_words ? ((const uint32_t *)data)[i / 4] >> 8 * (i % 4) & 0xFF : ((const uint8_t *)data)[i];
        hash = (hash ^ byte) * 16777619;
    }
    return hash;
}

static uint32_t mix_text(uint32_t hash, const char *text) {
    return mix(hash, text, strlen(text), false);
}

static void print_digest(swz_context *context, const swz_source *sources, size_t count, const swz_options *options) {
    const swz_result *result = swz_link(context, sources, count, options);
    uint32_t hash = mix_text(
        2166136261, swz_format_diagnostics(context, result->diagnostics, result->diagnostic_count, SWZ_STYLE_PLAIN));
    if (result->reflection)
        hash = mix_text(hash, swz_format_reflection(context, result->reflection));
    for (const swz_output *output = result->outputs; output != result->outputs + result->output_count; output++)
        hash = mix(hash, output->data, output->size, strcmp(output->extension, "spv") == 0);
    printf(" %s:%08lx", result->status == SWZ_OK ? "code" : "error", (unsigned long)hash);
    swz_result_free(result);
}

int main(void) {
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
#endif
    swz_context *context = swz_context_new(NULL);
    swz_source sources[MOST_SOURCES];
    size_t count = 0;
    char word[16], value[16];
    while (count < MOST_SOURCES && scanf("%15s %15s", word, value) == 2 && getchar() == '\n') {
        if (strcmp(word, "link") != 0) {
            size_t size = strtoul(value, NULL, 10);
            char *text = malloc(size + 1);
            sources[count++] = (swz_source){"shader", text, fread(text, 1, size, stdin), swz_stage_from_name(word)};
            continue;
        }
        swz_options options = {.dialect = strcmp(value, "vulkan") ? SWZ_DIALECT_OPENGL : SWZ_DIALECT_VULKAN,
                               .separable = true};
        for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
            swz_set_target(&options, targets[i]);
            options.optimization = i == 0 ? SWZ_OPTIMIZE_NONE : SWZ_OPTIMIZE_SPEED;
            print_digest(context, sources, count, &options);
        }
        putchar('\n');
        while (count)
            free((void *)sources[--count].text);
    }
    swz_context_free(context);
    return feof(stdin) ? EXIT_SUCCESS : EXIT_FAILURE;
}
