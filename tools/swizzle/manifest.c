/* `swizzle build`. Each line of a manifest is the arguments of one `swizzle compile`, quoted as for a shell. */
#include <errno.h>

#include "swizzle/command.h"

/* Unquotes the word at `*cursor` in place. Gives false if a quote is left open. */
static bool read_word(char **cursor) {
    char *read = *cursor, *write = read, quote = 0;
    for (; *read && (quote || !strchr(" \t", *read)); read++) {
        if (*read == quote || (!quote && (*read == '"' || *read == '\'')))
            quote = quote ? 0 : *read;
        else if (*read == '\\' && read[1] && (!quote || (quote == '"' && strchr("\"\\$`", read[1]))))
            *write++ = *++read;
        else
            *write++ = *read;
    }
    *cursor = read + (*read != '\0');
    *write = '\0';
    return !quote;
}

/* Gives false for a line with no words. */
static bool parse_line(Command *variant, char *line, char *const *shared, int shared_count) {
    char **words = keep((size_t)shared_count + strlen(line) / 2 + 2, sizeof *words);
    memcpy(words, shared, (size_t)shared_count * sizeof *words);
    int count = shared_count;
    while (*(line += strspn(line, " \t")) && *line != '#') {
        words[count++] = line;
        if (!read_word(&line))
            fail_call(variant, "a quote is never closed");
    }
    if (count > shared_count)
        parse_command(variant, count, words);
    return count > shared_count;
}

int run_manifest(const Command *command, int count, char **words) {
    if (command->file_count > 1 || command->output)
        fail_call(command, "'build' takes one manifest, whose lines name the outputs");
    Inputs inputs = {0};
    const InputFile *manifest = read_input(&inputs, command->files[0]);
    if (!manifest)
        fail_call(command, "cannot read '%s': %s", command->files[0], strerror(errno));
    size_t size = manifest->text.size, line_count = 1;
    char *text = keep_string(manifest->text.data, size);
    free_inputs(&inputs);
    if (strlen(text) != size)
        fail_call(command, "'%s' is not text: it holds a NUL", command->files[0]);
    for (char *next = text; (next = strpbrk(next, "\r\n")); next++) {
        *next = next[0] == '\r' && next[1] == '\n' ? ' ' : '\n';
        line_count += *next == '\n';
    }
    text += after_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;

    /* The options of the command line come before those of each line. */
    char **shared = keep((size_t)count, sizeof *shared);
    int shared_count = 0;
    for (int i = 0; i < count; i++)
        if (words[i] != command->files[0] && !equal(words[i], "--"))
            shared[shared_count++] = i ? words[i] : "compile";

    Command *variants = keep(line_count + 1, sizeof *variants);
    size_t variant_count = 0;
    for (size_t number = 1; text; number++) {
        Command *variant = &variants[variant_count];
        variant->origin = keep_printf("%s:%zu", command->files[0], number);
        variant_count += parse_line(variant, strsep(&text, "\n"), shared, shared_count);
    }
    return variant_count ? run_commands(variants, variant_count) : EXIT_SUCCESS;
}
