/* Preprocessed text, as -E gives it. Compiling it gives the same code, and errors on the same lines. It is laid out as
 * glslc's is, so that a build which reads or compares the text sees no change. */
#include "front/pp/pp.h"

struct Printer {
    Text text;
    uint32_t line;
    bool is_line_empty;
    bool has_changed_file, is_first_line_of_part;
    uint32_t version_start, version_end;
    Token previous;
};

static void end_line(Printer *printer) {
    text_char(&printer->text, '\n');
    printer->line++;
    printer->is_line_empty = true;
    printer->is_first_line_of_part = false;
}

/* Never goes back: a macro's body is on the line of its name, which may be before that of an argument. */
static Location move_to(Preprocessor *pp, Position position) {
    Location location = source_locate(&pp->job->locator, position);
    while (location.file && location.file != pp->command_line && pp->printer->line < location.line)
        end_line(pp->printer);
    return location;
}

static void begin_directive(Preprocessor *pp, Position position) {
    move_to(pp, position);
    if (!pp->printer->is_line_empty)
        end_line(pp->printer);
}

void pp_print_directive(Preprocessor *pp, Position position, const char *text) {
    begin_directive(pp, position);
    text_string(&pp->printer->text, text);
    end_line(pp->printer);
}

void pp_print_version(Preprocessor *pp, Position position, const char *text) {
    Printer *printer = pp->printer;
    pp_print_directive(pp, position, text);
    printer->version_end = printer->text.count - 1;
    printer->version_start = printer->version_end - (uint32_t)strlen(text);
}

static void write_line_directive(const Preprocessor *pp, Text *text, uint32_t next_line, const char *name) {
    text_printf(text, "#line %lu", (unsigned long)(next_line - !line_names_next(pp->language)));
    if (name)
        text_printf(text, *name && !name[strspn(name, "0123456789")] ? " %s" : " \"%s\"", name);
    text_char(text, '\n');
}

void pp_print_line_directive(Preprocessor *pp, Position position, uint32_t next_line, const char *name) {
    begin_directive(pp, position);
    write_line_directive(pp, &pp->printer->text, next_line, name);
    pp->printer->line = next_line;
    pp->printer->is_first_line_of_part = false;
}

void pp_print_change_of_file(Preprocessor *pp, Position left_at, Location next) {
    pp_print_line_directive(pp, left_at, next.line, next.name);
    pp->printer->has_changed_file = pp->printer->is_first_line_of_part = true;
}

static bool wants_space(const Token *left, const Token *right) {
    if (left->kind == TOKEN_END)
        return false;
    switch (right->kind) {
    case TOKEN_LEFT_PAREN:
        return left->kind != TOKEN_IDENTIFIER || token_spells(left, "if") || token_spells(left, "for") ||
               token_spells(left, "while") || token_spells(left, "switch");
    case TOKEN_DOT: return left->kind == TOKEN_NUMBER;
    case TOKEN_SEMICOLON:
    case TOKEN_RIGHT_PAREN:
    case TOKEN_LEFT_BRACKET:
    case TOKEN_RIGHT_BRACKET:
    case TOKEN_COMMA: return false;
    default:
        return left->kind == TOKEN_DOT ? right->kind == TOKEN_NUMBER
                                       : left->kind != TOKEN_LEFT_PAREN && left->kind != TOKEN_LEFT_BRACKET;
    }
}

static void print_token(Preprocessor *pp, const Token *token) {
    Printer *printer = pp->printer;
    Location location = move_to(pp, token->position);
    /* glslc does not indent the first line after a change of file. */
    if (printer->is_line_empty && !(printer->is_first_line_of_part && pp->job->options->never_port)) {
        const char *line = location.file->text + location.line_offset;
        for (size_t indent = strspn(line, " \t"); indent; indent--)
            text_char(&printer->text, ' ');
    } else if (wants_space(&printer->previous, token)) {
        text_char(&printer->text, ' ');
    }
    pp_spell(&printer->text, token);
    printer->is_line_empty = false;
    printer->previous = *token;
}

/* Other compilers take a file's name in #line only with the extension, which has to follow #version. */
static void write_with_heading(const Preprocessor *pp, Text *text) {
    const Printer *printer = pp->printer;
    const char *body = printer->text.items;
    text_bytes(text, body + printer->version_start, printer->version_end - printer->version_start);
    text_string(text, printer->version_end ? "\n" : "");
    text_string(text, "#extension GL_GOOGLE_include_directive : enable\n");
    write_line_directive(pp, text, 1, pp->files.items[0].source->name);
    text_bytes(text, body, printer->version_start);
    text_bytes(text, body + printer->version_end, printer->text.count - printer->version_end);
}

void preprocess_to_text(Job *job, const swz_source *source, Text *text) {
    Language language = {.job = job, .stage = source->stage};
    Printer printer = {.text.arena = job->scratch, .line = 1, .is_line_empty = true};
    Preprocessor *pp = pp_start(&language, source, &printer);
    Token token;
    for (pp_next_expanded(pp, &token); token.kind != TOKEN_END; pp_next_expanded(pp, &token))
        print_token(pp, &token);
    if (!printer.is_line_empty || printer.is_first_line_of_part || !printer.text.count)
        end_line(&printer);
    if (printer.has_changed_file)
        write_with_heading(pp, text);
    else
        text_bytes(text, printer.text.items, printer.text.count);
}
