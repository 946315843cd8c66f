/* `swizzle build`. Each line of a manifest is the arguments of one `swizzle compile`, quoted as for a shell. */
#include <errno.h>

#include "swizzle/command.h"

typedef struct Reader {
    const char *next;
    size_t line;
    char *unquoted; /* where the next word goes */
} Reader;

static bool is_line_break(char character) {
    return character == '\n' || character == '\r';
}

static void skip_line_break(Reader *reader) {
    reader->next += after_prefix(reader->next, "\r\n") ? 2 : *reader->next != '\0';
    reader->line++;
}

/* A backslash at the end of a line joins the next to it. */
static bool skip_continuation(Reader *reader) {
    if (reader->next[0] != '\\' || !is_line_break(reader->next[1]))
        return false;
    reader->next++;
    skip_line_break(reader);
    return true;
}

/* Skips blanks and a comment. Gives false at the end of the line. */
static bool find_word(Reader *reader) {
    do
        reader->next += strspn(reader->next, " \t");
    while (skip_continuation(reader));
    if (*reader->next == '#')
        reader->next += strcspn(reader->next, "\r\n");
    return *reader->next && !is_line_break(*reader->next);
}

/* Between double quotes a backslash escapes only a few characters, and between single quotes none. */
static bool is_escaped(char character, char quote) {
    return character && (!quote || (quote == '"' && strchr("\"\\$`", character)));
}

/* Gives NULL if a quote is left open. */
static char *read_word(Reader *reader) {
    char *word = reader->unquoted, quote = 0;
    while (*reader->next && !strchr(quote ? "\r\n" : " \t\r\n", *reader->next)) {
        if (quote != '\'' && skip_continuation(reader))
            continue;
        char character = *reader->next++;
        if (character == quote)
            quote = 0;
        else if (!quote && (character == '"' || character == '\''))
            quote = character;
        else if (character == '\\' && is_escaped(*reader->next, quote))
            *reader->unquoted++ = *reader->next++;
        else
            *reader->unquoted++ = character;
    }
    *reader->unquoted++ = '\0';
    return quote ? NULL : word;
}

/* Adds the line's words to the first `count`, and gives the new count. */
static int read_line(Reader *reader, const Command *variant, char **words, int count) {
    while (find_word(reader))
        if (!(words[count++] = read_word(reader)))
            fail_call(variant, "a quote is never closed");
    skip_line_break(reader);
    return count;
}

static const char *read_manifest(const Command *command) {
    Inputs inputs = {0};
    const InputFile *file = read_input(&inputs, command->files[0]);
    if (!file)
        fail_call(command, "cannot read '%s': %s", command->files[0], strerror(errno));
    size_t size = file->text.size;
    const char *text = keep_string(file->text.data, size), *after_mark = after_prefix(text, "\xEF\xBB\xBF");
    free_inputs(&inputs);
    if (strlen(text) != size)
        fail_call(command, "'%s' holds a NUL, so it is UTF-16 or is not text; save it as UTF-8", command->files[0]);
    return after_mark ? after_mark : text;
}

static size_t most_lines(const char *text) {
    size_t count = 1;
    for (; *text; text++)
        count += is_line_break(*text);
    return count;
}

int run_manifest(const Command *command, int count, char **words) {
    if (command->file_count > 1 || command->output)
        fail_call(command, "'build' takes one manifest, whose lines name the outputs");
    const char *text = read_manifest(command);
    Reader reader = {text, 1, keep(strlen(text) + 1, 1)};

    /* The options of the command line come before those of each line. */
    char **line = keep((size_t)count + strlen(text) / 2 + 1, sizeof *line);
    int shared_count = 0;
    for (int i = 0; i < count; i++)
        if (words[i] != command->files[0] && !equal(words[i], "--"))
            line[shared_count++] = i ? words[i] : "compile";

    Command *variants = keep(most_lines(text), sizeof *variants), *variant = variants;
    while (*reader.next) {
        variant->origin = keep_printf("%s:%zu", command->files[0], reader.line);
        int word_count = read_line(&reader, variant, line, shared_count);
        if (word_count == shared_count)
            continue;
        parse_command(variant, word_count, line);
        if (variant->json_diagnostics != variants->json_diagnostics)
            fail_call(variant, "--diagnostics must be the same for every line; give it to 'build'");
        variant++;
    }
    return variant > variants ? run_commands(variants, (size_t)(variant - variants)) : EXIT_SUCCESS;
}
