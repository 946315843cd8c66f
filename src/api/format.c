/* Diagnostics and reflection as text. */
#include "api/call.h"
#include "back/r600/gsh.h"

enum { WIDEST_EXCERPT = 160, TAB_WIDTH = 4 };

typedef struct Listing {
    const swz_diagnostic *diagnostics;
    size_t count;
    swz_style style;
} Listing;

static const char severity_names[][8] = {[SWZ_ERROR] = "error", [SWZ_WARNING] = "warning", [SWZ_NOTE] = "note"};
static const char severity_colors[][8] = {[SWZ_ERROR] = "1;31", [SWZ_WARNING] = "1;35", [SWZ_NOTE] = "1;36"};

static void set_color(Text *text, swz_style style, const char *code) {
    if (style == SWZ_STYLE_COLOR)
        text_printf(text, "\033[%sm", code);
}

/* Writes one character, or '?' for a byte that a terminal might obey or refuse. Gives the bytes that it took. */
static size_t write_character(Text *text, const char *next) {
    size_t length = utf8_length(next);
    bool is_control = length == 1 ? *next < ' ' || *next == 0x7F : *next == '\xC2' && (unsigned char)next[1] < 0xA0;
    if (length && !is_control)
        text_bytes(text, next, length);
    else
        text_char(text, *next == '\t' ? ' ' : '?');
    return MAX(length, 1);
}

static void write_safely(Text *text, const char *string) {
    while (*string)
        string += write_character(text, string);
}

/* The source line, or the part of a long one around the place, and the marks under it. */
static void write_excerpt(Text *text, const swz_diagnostic *diagnostic, swz_style style) {
    const char *line = diagnostic->source_line;
    size_t length = strlen(line), caret = MIN(diagnostic->column - 1, length);
    size_t offset = length > WIDEST_EXCERPT && caret > WIDEST_EXCERPT / 2 ? caret - WIDEST_EXCERPT / 2 : 0;
    size_t end = MIN(length, offset + WIDEST_EXCERPT), width = offset ? strlen("...") : 0, before = width, under = 0;
    uint32_t margin_start = text->count;
    text_printf(text, "%5lu", (unsigned long)diagnostic->line);
    int margin = (int)(text->count - margin_start);
    text_string(text, offset ? " | ..." : " | ");
    while (offset < end) {
        size_t columns = line[offset] == '\t' ? TAB_WIDTH - width % TAB_WIDTH : 1;
        width += columns;
        before += offset < caret ? columns : 0;
        under += offset >= caret && offset < caret + diagnostic->length ? columns : 0;
        text_bytes(text, "    ", columns - 1);
        offset += write_character(text, line + offset);
    }
    text_printf(text, "%s\n%*s | %*s", end < length ? "..." : "", margin, "", (int)before, "");
    set_color(text, style, "1;32");
    text_char(text, '^');
    for (; under > 1; under--)
        text_char(text, '~');
    set_color(text, style, "0");
    text_char(text, '\n');
}

static void write_plain(Text *text, const swz_diagnostic *diagnostic, swz_style style) {
    if (diagnostic->file) {
        set_color(text, style, "1");
        write_safely(text, diagnostic->file);
        if (diagnostic->column)
            text_printf(text, ":%lu:%lu", (unsigned long)diagnostic->line, (unsigned long)diagnostic->column);
        text_string(text, ": ");
    }
    set_color(text, style, severity_colors[diagnostic->severity]);
    text_printf(text, "%s: ", severity_names[diagnostic->severity]);
    set_color(text, style, diagnostic->severity == SWZ_NOTE ? "0" : "0;1");
    write_safely(text, diagnostic->message);
    set_color(text, style, "0");
    text_char(text, '\n');
    if (diagnostic->source_line)
        write_excerpt(text, diagnostic, style);
}

/* Leaves the object open. */
static void write_json_fields(Text *text, const swz_diagnostic *diagnostic) {
    text_printf(text, "{\"severity\": \"%s\", \"message\": ", severity_names[diagnostic->severity]);
    text_json_string(text, diagnostic->message);
    if (diagnostic->file) {
        text_string(text, ", \"file\": ");
        text_json_string(text, diagnostic->file);
    }
    if (diagnostic->source_line) {
        text_printf(text, ", \"line\": %lu, \"column\": %lu, \"length\": %lu, \"source_line\": ",
                    (unsigned long)diagnostic->line, (unsigned long)diagnostic->column,
                    (unsigned long)diagnostic->length);
        text_json_string(text, diagnostic->source_line);
    }
}

static void write_diagnostics(Text *text, const void *subject) {
    const Listing *listing = subject;
    for (size_t i = 0; i < listing->count;) {
        if (listing->style != SWZ_STYLE_JSON) {
            write_plain(text, &listing->diagnostics[i++], listing->style);
            continue;
        }
        write_json_fields(text, &listing->diagnostics[i++]);
        text_string(text, ", \"notes\": [");
        for (size_t first = i; i < listing->count && listing->diagnostics[i].severity == SWZ_NOTE; i++) {
            text_string(text, i == first ? "" : ", ");
            write_json_fields(text, &listing->diagnostics[i]);
            text_char(text, '}');
        }
        text_string(text, "]}\n");
    }
}

const char *swz_format_diagnostics(swz_context *context, const swz_diagnostic *diagnostics, size_t count,
                                   swz_style style) {
    return run_formatter(context, write_diagnostics, &(Listing){diagnostics, count, style});
}

static void write_reflection(Text *text, const void *subject) {
    const swz_reflection *reflection = subject;
    text_char(text, '{');
    print_reflection(text, reflection);
    if (reflection->machine) {
        text_string(text, ",\n  \"machine\": ");
        gsh_describe_as_json(reflection->machine, text);
    }
    text_string(text, "\n}\n");
}

const char *swz_format_reflection(swz_context *context, const swz_reflection *reflection) {
    return run_formatter(context, write_reflection, reflection);
}
