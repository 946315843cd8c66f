/* Text to tokens, and the table of identifiers. The text has no line continuations or lone CRs: see files.c. */
#include "front/pp/pp.h"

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
    while (class_of(*text) == TOKEN_IDENTIFIER || class_of(*text) == TOKEN_NUMBER)
        text++;
    return text;
}

/* ---- Identifiers, which are scanned, hashed and compared eight bytes at a time ---- */

enum { CHUNK = sizeof(uint64_t) };

#define EACH_BYTE(value) (0x0101010101010101u * (value))

/* The first byte is the lowest, on any host. */
static inline uint64_t load_chunk(const char *text) {
    uint64_t chunk;
    memcpy(&chunk, text, sizeof chunk);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(chunk) : chunk;
}

/* Sets the top bit of each seven-bit byte that lies from `low` to `high`. */
static inline uint64_t bytes_within(uint64_t bytes, unsigned low, unsigned high) {
    return (bytes + EACH_BYTE(0x80 - low)) & ~(bytes + EACH_BYTE(0x7F - high));
}

/* The top bit of each byte that cannot be part of an identifier. */
static inline uint64_t word_stops(uint64_t chunk) {
    uint64_t ascii = chunk & EACH_BYTE(0x7F);
    uint64_t allowed =
        bytes_within(ascii | EACH_BYTE(0x20), 'a', 'z') | bytes_within(ascii, '0', '9') | bytes_within(ascii, '_', '_');
    return (chunk | ~allowed) & EACH_BYTE(0x80);
}

void pp_make_buckets(Preprocessor *pp, uint32_t least) {
    uint32_t count = 1u << (32 - __builtin_clz(least - 1));
    Identifier **buckets = NEW_ARRAY(pp->job->scratch, Identifier *, count);
    for (uint32_t i = 0; pp->buckets && i <= pp->bucket_mask; i++) {
        for (Identifier *name = pp->buckets[i], *next; name; name = next) {
            next = name->next_in_bucket;
            name->next_in_bucket = buckets[name->hash & (count - 1)];
            buckets[name->hash & (count - 1)] = name;
        }
    }
    pp->buckets = buckets;
    pp->bucket_mask = count - 1;
}

static NO_INLINE Identifier *add_identifier(Preprocessor *pp, const char *text, uint32_t length, uint32_t hash) {
    if (UNLIKELY(++pp->identifier_count > pp->bucket_mask))
        pp_make_buckets(pp, pp->identifier_count * 4);
    Identifier *name = arena_alloc(pp->job->arena, sizeof *name + length + CHUNK);
    Identifier **bucket = &pp->buckets[hash & pp->bucket_mask];
    *name = (Identifier){.next_in_bucket = *bucket, .hash = hash, .length = length};
    *bucket = name;
    for (uint32_t done = 0; done < length; done += CHUNK)
        memcpy(name->text + done, text + done, CHUNK);
    memset(name->text + length, 0, CHUNK);
    if (UNLIKELY(text[0] == 'G' || text[0] == '_' || text[0] == 'V'))
        pp_predefine(pp, name);
    return name;
}

static inline Identifier *scan_identifier(Preprocessor *pp, const char *text) {
    uint32_t whole = 0;
    uint64_t chunk, stops, mixed = (uintptr_t)pp; /* so that no one can prepare names that all collide */
    const uint64_t multiplier = 0x9E3779B97F4A7C15u;
    for (; !(stops = word_stops(chunk = load_chunk(text + whole))); whole += CHUNK)
        mixed = (mixed ^ mixed >> 32 ^ chunk) * multiplier;
    uint32_t length = whole + (uint32_t)__builtin_ctzll(stops) / 8;
    uint64_t tail = chunk & (stops ^ (stops - 1)) >> 8;
    mixed ^= tail;
    uint32_t hash = (uint32_t)((mixed ^ mixed >> 29) * multiplier >> 32);
    for (Identifier *name = pp->buckets[hash & pp->bucket_mask]; name; name = name->next_in_bucket) {
        if (name->length != length || load_chunk(name->text + whole) != tail)
            continue;
        uint32_t same = 0;
        while (same < whole && load_chunk(name->text + same) == load_chunk(text + same))
            same += CHUNK;
        if (same == whole)
            return name;
    }
    return add_identifier(pp, text, length, hash);
}

Scanner pp_scanner_for_copy(Arena *arena, const char *text, size_t length) {
    char *copy = arena_resize(arena, (void *)text, length, length + SCAN_PADDING);
    memset(copy + length, 0, SCAN_PADDING);
    copy[length] = '\n';
    return (Scanner){.cursor = copy, .text = copy, .end = copy + length};
}

Identifier *preprocessor_intern(Preprocessor *pp, const char *text, size_t length) {
    Scanner scanner = pp_scanner_for_copy(pp->job->scratch, text, length);
    Token token;
    pp_scan(pp, &scanner, &token);
    assert(token.kind == TOKEN_IDENTIFIER && token.length == length);
    return token.identifier;
}

/* ---- Space ---- */

const char *pp_skip_comment(Preprocessor *pp, const Scanner *scanner, const char *slash) {
    if (slash[1] == '/')
        return memchr(slash, '\n', (size_t)(scanner->end - slash) + 1);
    if (slash[1] != '*')
        return slash;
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

/* With `for_parser`, a number is converted as it is scanned. */
static inline __attribute__((always_inline)) void scan(Preprocessor *pp, Scanner *scanner, Token *token,
                                                       bool for_parser) {
    const char *start = scanner->cursor, *end;
    bool begins_line = false;
    unsigned kind;
    for (;; start = end) {
        while ((kind = class_of(*start)) >= BYTE_BLANK) {
            if (kind == BYTE_NEWLINE) {
                if (!for_parser && scanner->within_line)
                    break;
                begins_line = true;
            }
            start++;
        }
        if (LIKELY(kind != TOKEN_SLASH) || (end = pp_skip_comment(pp, scanner, start)) == start)
            break;
    }
    token->flags = !for_parser && start != scanner->cursor ? AFTER_SPACE : 0;
    token->position = scanner_position(scanner, start);
    if (kind == TOKEN_IDENTIFIER) {
        token->identifier = scan_identifier(pp, start);
        end = start + token->identifier->length;
    } else if (kind == TOKEN_NUMBER || (kind == TOKEN_DOT && is_digit(start[1]))) {
        kind = TOKEN_NUMBER;
        token->text = start;
        if (for_parser)
            pp_convert_number(pp, token);
        end = start + (for_parser ? token->length : pp_number_length(start));
    } else if (LIKELY(kind >= TOKEN_LEFT_PAREN && kind < TOKEN_KIND_COUNT)) {
        end = start + 1;
        if (kind >= TOKEN_BANG) {
            if (*end == *start && when_doubled[kind])
                kind = when_doubled[kind], end++;
            if (*end == '=' && before_equals[kind])
                kind = before_equals[kind], end++;
        }
    } else {
        end = scan_rare(scanner, token, start, begins_line || scanner->cursor == scanner->text);
        kind = token->kind;
    }
    token->kind = (uint8_t)kind;
    token->length = (uint32_t)(end - start);
    scanner->cursor = end;
}

void pp_scan(Preprocessor *pp, Scanner *scanner, Token *token) {
    scan(pp, scanner, token, false);
}

/* Most tokens come straight from a file and need nothing more, so this is here, where the lexer can be inlined. */
void preprocessor_next(Preprocessor *pp, Token *token) {
    if (pp->expansions.count) {
        pp_next_from_expansion(pp, token);
        return;
    }
    scan(pp, &pp->scanner, token, true);
    unsigned kind = token->kind;
    if (UNLIKELY(kind == TOKEN_IDENTIFIER ? token->identifier->macro != NULL
                                          : kind == TOKEN_END || kind == TOKEN_STRING || kind >= TOKEN_KIND_COUNT))
        pp_finish_token(pp, token);
    else
        pp->saw_code = true;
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
