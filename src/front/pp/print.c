/* Preprocessed text, as -E gives it. Compiling it gives the same code, and errors on the same lines. */
#include "front/pp/pp.h"

enum { MOST_BLANK_LINES = 1000 };

typedef struct Printer {
    Preprocessor *pp;
    Text *text;
    const char *name;
    uint32_t line;
    bool is_line_empty;
} Printer;

static void end_line(Printer *printer) {
    text_char(printer->text, '\n');
    printer->line++;
    printer->is_line_empty = true;
}

static void move_to(Printer *printer, Location location, bool needs_own_line) {
    bool is_same_file = same_string(location.name, printer->name);
    if (!printer->is_line_empty && (needs_own_line || !is_same_file || location.line != printer->line))
        end_line(printer);
    if (!is_same_file || location.line - printer->line > MOST_BLANK_LINES) {
        text_printf(printer->text, "#line %lu", (unsigned long)location.line - !line_names_next(printer->pp->language));
        if (!is_same_file)
            text_printf(printer->text,
                        is_digit(location.name[0]) && !location.name[strspn(location.name, "0123456789")] ? " %s"
                                                                                                          : " \"%s\"",
                        location.name);
        text_char(printer->text, '\n');
        printer->name = location.name;
        printer->line = location.line;
    }
    while (printer->line != location.line)
        end_line(printer);
}

static void print_directive(Printer *printer, const Token *token) {
    move_to(printer, source_locate(&printer->pp->job->locator, token->position), true);
    text_string(printer->text, token->text);
    end_line(printer);
}

/* Whether two tokens that macros have brought together might read as one. */
static bool might_join(const Token *left, const Token *right) {
    if (left->position + left->length == right->position)
        return false;
    bool left_is_word = left->kind <= TOKEN_NUMBER || left->kind == TOKEN_DOT;
    bool right_is_word = right->kind <= TOKEN_NUMBER;
    return (left_is_word && right_is_word) ||
           (left->kind == TOKEN_NUMBER && right->kind >= TOKEN_DOT && right->kind != TOKEN_COMMA &&
            right->kind != TOKEN_SEMICOLON) ||
           (left->kind >= TOKEN_BANG && right->kind >= TOKEN_BANG);
}

void preprocess_to_text(Job *job, const swz_source *source, Text *text) {
    Language language = {.job = job, .stage = source->stage};
    Preprocessor *pp = pp_start(&language, source, true);
    Printer printer = {pp, text, pp->files.items[0].source->name, 1, true};
    if (pp->version_line.text)
        print_directive(&printer, &pp->version_line);
    Token token, previous = {0};
    for (pp_next_expanded(pp, &token); token.kind != TOKEN_END; pp_next_expanded(pp, &token)) {
        if (token.kind == TOKEN_ECHO) {
            print_directive(&printer, &token);
            continue;
        }
        /* A macro's arguments can be on later lines than its body, which is on the line of its name. */
        Location location = source_locate(&job->locator, token.position);
        bool is_expanded = pp->expansions.count || !source_span_at(&job->sources, token.position)->file;
        bool stays = !printer.is_line_empty && is_expanded && location.line < printer.line &&
                     same_string(location.name, printer.name);
        if (!stays)
            move_to(&printer, location, false);
        if (printer.is_line_empty)
            text_bytes(text, location.file->text + location.line_offset,
                       strspn(location.file->text + location.line_offset, " \t"));
        else if (token.flags & AFTER_SPACE || might_join(&previous, &token))
            text_char(text, ' ');
        pp_spell(text, &token);
        printer.is_line_empty = false;
        pp->saw_code = true;
        previous = token;
    }
    if (!printer.is_line_empty)
        end_line(&printer);
}
