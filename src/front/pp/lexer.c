/* Text to tokens. The text has no line continuations or lone CRs: see files.c. */
#include "front/pp/identifiers.h"

/* A byte's class is the kind of the token that it begins, or one of these. */
enum { BYTE_BLANK = TOKEN_PRIVATE_END, BYTE_NEWLINE };

#define ID TOKEN_IDENTIFIER
#define NO TOKEN_STRAY
#define SIXTEEN(class)                                                                                                 \
    class, class, class, class, class, class, class, class, class, class, class, class, class, class, class, class

/* clang-format off */
static const uint8_t byte_classes[256] = {
    TOKEN_END, NO, NO, NO, NO, NO, NO, NO, NO, BYTE_BLANK, BYTE_NEWLINE, BYTE_BLANK, BYTE_BLANK, BYTE_BLANK, NO, NO,
    SIXTEEN(NO),
    BYTE_BLANK, TOKEN_BANG, TOKEN_STRING, TOKEN_HASH, NO, TOKEN_PERCENT, TOKEN_AMPERSAND, NO,
    TOKEN_LEFT_PAREN, TOKEN_RIGHT_PAREN, TOKEN_STAR, TOKEN_PLUS, TOKEN_COMMA, TOKEN_MINUS, TOKEN_DOT, TOKEN_SLASH,
    TOKEN_NUMBER, TOKEN_NUMBER, TOKEN_NUMBER, TOKEN_NUMBER, TOKEN_NUMBER, TOKEN_NUMBER, TOKEN_NUMBER, TOKEN_NUMBER,
    TOKEN_NUMBER, TOKEN_NUMBER, TOKEN_COLON, TOKEN_SEMICOLON, TOKEN_LESS, TOKEN_ASSIGN, TOKEN_GREATER, TOKEN_QUESTION,
    NO, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID,
    ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, TOKEN_LEFT_BRACKET, NO, TOKEN_RIGHT_BRACKET, TOKEN_CARET, ID,
    NO, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID,
    ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, ID, TOKEN_LEFT_BRACE, TOKEN_BAR, TOKEN_RIGHT_BRACE, TOKEN_TILDE, NO,
    SIXTEEN(NO), SIXTEEN(NO), SIXTEEN(NO), SIXTEEN(NO), SIXTEEN(NO), SIXTEEN(NO), SIXTEEN(NO), SIXTEEN(NO),
};
/* clang-format on */

/* What a token becomes when its character comes again, and when '=' follows. */
static const uint8_t when_doubled[TOKEN_PRIVATE_END] = {
    [TOKEN_PLUS] = TOKEN_INCREMENT,  [TOKEN_MINUS] = TOKEN_DECREMENT,
    [TOKEN_LESS] = TOKEN_SHIFT_LEFT, [TOKEN_GREATER] = TOKEN_SHIFT_RIGHT,
    [TOKEN_AMPERSAND] = TOKEN_AND,   [TOKEN_CARET] = TOKEN_XOR,
    [TOKEN_BAR] = TOKEN_OR,
};

static const uint8_t before_equals[TOKEN_PRIVATE_END] = {
    [TOKEN_BANG] = TOKEN_NOT_EQUAL,
    [TOKEN_ASSIGN] = TOKEN_EQUAL,
    [TOKEN_LESS] = TOKEN_LESS_EQUAL,
    [TOKEN_GREATER] = TOKEN_GREATER_EQUAL,
    [TOKEN_STAR] = TOKEN_STAR_ASSIGN,
    [TOKEN_SLASH] = TOKEN_SLASH_ASSIGN,
    [TOKEN_PERCENT] = TOKEN_PERCENT_ASSIGN,
    [TOKEN_PLUS] = TOKEN_PLUS_ASSIGN,
    [TOKEN_MINUS] = TOKEN_MINUS_ASSIGN,
    [TOKEN_SHIFT_LEFT] = TOKEN_SHIFT_LEFT_ASSIGN,
    [TOKEN_SHIFT_RIGHT] = TOKEN_SHIFT_RIGHT_ASSIGN,
    [TOKEN_AMPERSAND] = TOKEN_AMPERSAND_ASSIGN,
    [TOKEN_CARET] = TOKEN_CARET_ASSIGN,
    [TOKEN_BAR] = TOKEN_BAR_ASSIGN,
};

static const char spellings[TOKEN_PRIVATE_END][4] = {
    [TOKEN_HASH] = "#",
    [TOKEN_PASTE] = "##",
#define PUNCTUATOR(id, spelling) [TOKEN_##id] = spelling,
#include "front/punctuators.def"
#undef PUNCTUATOR
};

static inline unsigned class_of(char character) {
    return byte_classes[(unsigned char)character];
}

bool pp_is_blank(char character) {
    return class_of(character) == BYTE_BLANK;
}

const char *pp_word_end(const char *text) {
    for (unsigned taken = CHUNK; taken == CHUNK; text += taken)
        taken = word_length(load_chunk(text));
    return text;
}

Scanner pp_scanner_for_copy(Arena *arena, const char *text, size_t length) {
    char *copy = arena_resize(arena, (void *)text, length, length + SCAN_PADDING);
    memset(copy + length, 0, SCAN_PADDING);
    copy[length] = '\n';
    return (Scanner){.cursor = copy, .text = copy, .end = copy + length};
}

/* ---- Space ---- */

/* Newlines too. */
static inline const char *skip_blanks(const char *text) {
    while (class_of(*text) >= BYTE_BLANK)
        text += *text == '\n' ? 1 + first_marked(load_chunk(text + 1) ^ ' ') : 1;
    return text;
}

static inline bool opens_comment(const char *text) {
    return UNLIKELY(text[0] == '/') && (text[1] == '/' || text[1] == '*');
}

const char *pp_skip_comment(Preprocessor *pp, const Scanner *scanner, const char *slash) {
    if (!opens_comment(slash))
        return slash;
    if (slash[1] == '/')
        return memchr(slash, '\n', (size_t)(scanner->end - slash) + 1);
    /* Comments hold fewer slashes than stars. */
    for (const char *next = slash + 3; next < scanner->end && (next = memchr(next, '/', (size_t)(scanner->end - next)));
         next++)
        if (next[-1] == '*')
            return next + 1;
    Position start = scanner_position(scanner, slash);
    fail(pp->job, (Range){start, start + 2}, "this comment is never closed with '*/'");
}

const char *pp_skip_space(Preprocessor *pp, const Scanner *scanner, const char *cursor) {
    for (const char *after;; cursor = after) {
        while (class_of(*cursor) == BYTE_BLANK || (*cursor == '\n' && !scanner->within_line))
            cursor++;
        if (*cursor != '/' || (after = pp_skip_comment(pp, scanner, cursor)) == cursor)
            return cursor;
    }
}

const char *pp_skip_string(const char *quote, bool *is_closed) {
    const char *next = quote + 1;
    for (; *next != '\n' && *next != '"'; next++)
        next += *next == '\\' && next[1] != '\n';
    *is_closed = *next == '"';
    return next + *is_closed;
}

/* ---- Tokens ---- */

static NO_INLINE const char *scan_rare(const Scanner *scanner, Token *token, const char *start, bool begins_line) {
    const char *end = start + 1;
    token->text = start;
    token->kind = TOKEN_STRAY;
    if (*start == '#') {
        token->kind = *end == '#' ? TOKEN_PASTE : TOKEN_HASH;
        token->flags |= begins_line ? BEGINS_LINE : 0;
        return end + (*end == '#');
    }
    if (*start == '\n' || start > scanner->end) {
        token->kind = TOKEN_END;
        token->position = scanner_position(scanner, MIN(start, scanner->end));
        return start;
    }
    if (*start == '"') {
        bool is_closed;
        end = pp_skip_string(start, &is_closed);
        token->kind = is_closed ? TOKEN_STRING : TOKEN_STRAY;
        return end;
    }
    while (*start & 0x80 && (*end & 0xC0) == 0x80)
        end++;
    return end;
}

static inline bool is_punctuator(unsigned kind) {
    return kind >= TOKEN_LEFT_PAREN && kind < TOKEN_KIND_COUNT;
}

/* Extends a token of one character to the longest that fits, and gives its end. */
static inline const char *extend_punctuator(const char *start, unsigned *kind) {
    const char *end = start + 1;
    if (*end == *start && when_doubled[*kind])
        *kind = when_doubled[*kind], end++;
    if (*end == '=' && before_equals[*kind])
        *kind = before_equals[*kind], end++;
    return end;
}

static inline void take(Scanner *scanner, Token *token, unsigned kind, const char *start, const char *end) {
    token->kind = (uint8_t)kind;
    token->length = (uint32_t)(end - start);
    scanner->cursor = end;
}

void pp_scan(Preprocessor *pp, Scanner *scanner, Token *token) {
    const char *start = scanner->cursor, *end;
    bool begins_line = start == scanner->text;
    unsigned kind;
    for (;; start = end) {
        for (; (kind = class_of(*start)) >= BYTE_BLANK && !(kind == BYTE_NEWLINE && scanner->within_line); start++)
            begins_line |= kind == BYTE_NEWLINE;
        if (LIKELY(kind != TOKEN_SLASH) || (end = pp_skip_comment(pp, scanner, start)) == start)
            break;
    }
    token->flags = start != scanner->cursor ? AFTER_SPACE : 0;
    token->position = scanner_position(scanner, start);
    if (kind == TOKEN_IDENTIFIER) {
        unsigned length;
        Identifier *known = find_short_word(pp, start, &length);
        token->identifier = known ? known : pp_intern_word(pp, start);
        end = start + token->identifier->length;
    } else if (kind == TOKEN_NUMBER || (kind == TOKEN_DOT && is_digit(start[1]))) {
        kind = TOKEN_NUMBER;
        token->text = start;
        end = start + pp_number_length(start);
    } else if (LIKELY(is_punctuator(kind))) {
        end = extend_punctuator(start, &kind);
    } else {
        end = scan_rare(scanner, token, start, begins_line);
        kind = token->kind;
    }
    take(scanner, token, kind, start, end);
}

/* ---- The short way to the parser ---- */

static inline void hand_on_word(Preprocessor *pp, Token *token, const char *start, Identifier *name, unsigned length) {
    token->identifier = name;
    token->flags = 0;
    take(&pp->scanner, token, TOKEN_IDENTIFIER, start, start + length);
    if (UNLIKELY(name->macro))
        pp_finish_token(pp, token);
    else
        pp->saw_code = true;
}

static NO_INLINE void hand_on_rare_word(Preprocessor *pp, Token *token, const char *start) {
    Identifier *name = pp_intern_word(pp, start);
    hand_on_word(pp, token, start, name, name->length);
}

static NO_INLINE void hand_on_number(Preprocessor *pp, Token *token, const char *start) {
    token->text = start;
    pp_convert_number(pp, token);
    take(&pp->scanner, token, TOKEN_NUMBER, start, start + token->length);
    pp->saw_code = true;
}

/* Most tokens are names, numbers and punctuators that come straight from a file. Each call here is the last thing
 * done, so the commonest paths need no stack frame. */
void preprocessor_next(Preprocessor *pp, Token *token) {
    if (pp->expansions.count) {
        pp_next_in_full(pp, token);
        return;
    }
    const char *start = skip_blanks(pp->scanner.cursor);
    unsigned kind = class_of(*start), length;
    token->position = scanner_position(&pp->scanner, start);
    if (kind == TOKEN_IDENTIFIER) {
        Identifier *name = find_short_word(pp, start, &length);
        if (LIKELY(name))
            hand_on_word(pp, token, start, name, length);
        else
            hand_on_rare_word(pp, token, start);
    } else if (kind == TOKEN_NUMBER || (kind == TOKEN_DOT && is_digit(start[1]))) {
        hand_on_number(pp, token, start);
    } else if (LIKELY(is_punctuator(kind) && !opens_comment(start))) {
        const char *end = extend_punctuator(start, &kind);
        take(&pp->scanner, token, kind, start, end);
        pp->saw_code = true;
    } else {
        pp_next_in_full(pp, token);
    }
}

const char *punctuator_spelling(TokenKind kind) {
    return spellings[kind];
}

void pp_spell(Text *text, const Token *token) {
    if (token->kind == TOKEN_IDENTIFIER)
        text_bytes(text, token->identifier->text, token->identifier->length);
    else if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_STRING || token->kind == TOKEN_STRAY)
        text_bytes(text, token->text, token->length);
    else
        text_string(text, spellings[token->kind]);
}

const char *pp_describe(Preprocessor *pp, const Token *token) {
    if (token->kind == TOKEN_END)
        return "the end of the line";
    Text text = {.arena = pp->job->scratch};
    text_char(&text, '\'');
    pp_spell(&text, token);
    text_char(&text, '\'');
    return text_finish(&text);
}
