#include "common/listing.h"

#include <ctype.h>

static void append_make_word(Buffer *rule, const char *path) {
    for (const char *next = path; *next; next++) {
        if (*next == '$') {
            buffer_string(rule, "$");
        } else if (strchr(" \t\n#:", *next)) {
            for (const char *before = next; before > path && before[-1] == '\\'; before--)
                buffer_string(rule, "\\");
            buffer_string(rule, "\\");
        }
        buffer_append(rule, next, 1);
    }
}

void append_make_target(Buffer *rule, const char *path) {
    buffer_string(rule, rule->size ? " " : "");
    append_make_word(rule, path);
}

void append_prerequisites(Buffer *rule, const Inputs *inputs) {
    buffer_string(rule, ":");
    for (const InputFile *file = inputs->first; file; file = file->next) {
        if (!equal(file->name, STANDARD_INPUT_NAME)) {
            buffer_string(rule, " ");
            append_make_word(rule, file->name);
        }
    }
    buffer_string(rule, "\n");
}

void append_numbers(Buffer *text, const void *data, size_t count, size_t width, size_t per_line,
                    const char *line_break) {
    for (size_t i = 0; i < count; i++) {
        uint32_t number = width == 1 ? ((const uint8_t *)data)[i] : ((const uint32_t *)data)[i];
        char digits[] = "0x00000000,";
        for (size_t place = 2 * width; place; place--, number /= 16)
            digits[1 + place] = "0123456789abcdef"[number % 16];
        digits[2 + 2 * width] = ',';
        buffer_append(text, digits, 2 + 2 * width + (i + 1 < count));
        if ((i + 1) % per_line == 0 && i + 1 < count)
            buffer_string(text, line_break);
    }
}

static bool is_word_character(char character) {
    return character == '_' || isalnum((unsigned char)character);
}

bool is_c_identifier(const char *name) {
    const char *next = name;
    while (is_word_character(*next))
        next++;
    return next != name && !*next && !isdigit((unsigned char)*name);
}

void append_c_array(Buffer *text, const char *name, const swz_output *output) {
    bool is_words = equal(output->extension, "spv");
    bool is_text = word_index(output->extension, "glsl|tgsi|arb") >= 0;
    size_t width = is_words ? sizeof(uint32_t) : 1;
    buffer_printf(text, "#include <stdint.h>\n\nstatic const %s %s", is_words ? "uint32_t" : "uint8_t",
                  isdigit((unsigned char)*name) ? "shader_" : "");
    for (; *name; name++)
        buffer_append(text, is_word_character(*name) ? name : "_", 1);
    buffer_string(text, "[] = {\n    ");
    append_numbers(text, output->data, output->size / width + is_text, width, is_words ? 8 : 16, "\n    ");
    buffer_string(text, "\n};\n");
}
