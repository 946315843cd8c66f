/* The values of numbers (GLSL 4.60, 4.1.3 and 4.1.4) and of strings. */
#include "base/number.h"
#include "front/pp/pp.h"
#include "ir/constant.h"

typedef struct Literal {
    Decimal value; /* an integer has no exponent */
    bool is_real, overflows, malformed;
    const char *suffix, *end;
} Literal;

typedef struct Suffix {
    char lower[8], upper[8];
    uint8_t scalar, bit_count;
} Suffix;

static const Suffix integer_suffixes[] = {
    {"", "", SCALAR_INT, 32},        {"u", "U", SCALAR_UINT, 32},  {"l", "L", SCALAR_INT64, 64},
    {"ul", "UL", SCALAR_UINT64, 64}, {"s", "S", SCALAR_INT16, 16}, {"us", "US", SCALAR_UINT16, 16},
};

static const Suffix real_suffixes[] = {
    {"", "", SCALAR_FLOAT, 32},         {"f", "F", SCALAR_FLOAT, 32},          {"lf", "LF", SCALAR_DOUBLE, 64},
    {"hf", "HF", SCALAR_HALF, 16},      {"fe2m1", "FE2M1", SCALAR_E2M1, 4},    {"fe2m3", "FE2M3", SCALAR_E2M3, 6},
    {"fe3m2", "FE3M2", SCALAR_E3M2, 6}, {"fue8m0", "FUE8M0", SCALAR_UE8M0, 8}, {"fmxint8", "FMXINT8", SCALAR_MXINT8, 8},
};

enum { LARGEST_EXPONENT = 1 << 28 };

/* Large for what is no digit. */
static unsigned digit_value(char character) {
    /* Plus one. Digits and letters mix at random, so a table beats a branch. */
    static const uint8_t values[256] = {['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
                                        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
    return values[(unsigned char)character] - 1u;
}

static const char *read_hexadecimal(Literal *literal, const char *first) {
    const char *next = first;
    uint64_t value = 0, lost = 0;
    for (unsigned digit; (digit = digit_value(*next)) < 16; next++) {
        lost |= value >> 60;
        value = value << 4 | digit;
    }
    *literal = (Literal){.value.digits = value, .overflows = lost, .malformed = next == first};
    return next;
}

static const char *read_integer(Literal *literal, const char *next, unsigned base) {
    *literal = (Literal){0};
    uint64_t *value = &literal->value.digits;
    for (unsigned digit; (digit = digit_value(*next)) < 10; next++) {
        literal->malformed |= digit >= base;
        literal->overflows |=
            __builtin_mul_overflow(*value, base, value) || __builtin_add_overflow(*value, digit, value);
    }
    return next;
}

/* Keeps 19 digits, which is more than a double holds. `step` is -1 after the point. */
static inline const char *read_digits(Decimal *decimal, const char *next, int step) {
    for (; is_digit(*next); next++) {
        bool fits = decimal->digits < 1000000000000000000u;
        if (LIKELY(fits))
            decimal->digits = decimal->digits * 10 + (unsigned)(*next - '0');
        decimal->exponent += step + !fits;
    }
    return next;
}

static const char *read_exponent(Literal *literal, const char *letter) {
    const char *next = letter + 1 + (letter[1] == '+' || letter[1] == '-');
    if (!is_digit(*next))
        return letter;
    int32_t exponent = 0;
    for (; is_digit(*next); next++)
        exponent = exponent < LARGEST_EXPONENT / 10 ? exponent * 10 + (*next - '0') : LARGEST_EXPONENT;
    literal->value.exponent += letter[1] == '-' ? -exponent : exponent;
    literal->is_real = true;
    return next;
}

static inline __attribute__((always_inline)) void read_literal(Literal *literal, const char *text) {
    Decimal decimal = {0};
    const char *next = read_digits(&decimal, text, 0);
    bool has_point = *next == '.';
    if (has_point)
        next = read_digits(&decimal, next + 1, -1);
    *literal = (Literal){decimal, .is_real = has_point};
    if (UNLIKELY((*next | 0x20) == 'e'))
        next = read_exponent(literal, next);
    if (!literal->is_real) {
        if (text[0] == '0' && (text[1] | 0x20) == 'x')
            next = read_hexadecimal(literal, text + 2);
        else if (UNLIKELY(decimal.exponent || (text[0] == '0' && decimal.digits)))
            next = read_integer(literal, text, text[0] == '0' ? 8 : 10);
    }
    literal->suffix = next;
    literal->end = *next < 'A' ? next : pp_word_end(next);
}

uint32_t pp_number_length(const char *text) {
    Literal literal;
    read_literal(&literal, text);
    return (uint32_t)(literal.end - text);
}

static const Suffix *find_suffix(const Literal *literal) {
    const Suffix *suffixes = literal->is_real ? real_suffixes : integer_suffixes;
    size_t length = (size_t)(literal->end - literal->suffix);
    if (LIKELY(length == 0))
        return suffixes;
    FOR_RANGE (i, length >= sizeof suffixes->lower ? 0
                  : literal->is_real               ? COUNT_OF(real_suffixes)
                                                   : COUNT_OF(integer_suffixes)) {
        const Suffix *suffix = &suffixes[i];
        bool same = suffix->lower[length] == '\0';
        FOR_RANGE (k, length)
            same &= literal->suffix[k] == suffix->lower[k] || literal->suffix[k] == suffix->upper[k];
        if (same)
            return suffix;
    }
    return NULL;
}

static COLD void report_malformed(Preprocessor *pp, const Token *token, const Literal *literal) {
    int length = (int)token->length, digit_count = (int)(literal->suffix - token->text);
    const char *text = token->text;
    if (literal->malformed)
        report_error(pp->job, token_range(token), "'%.*s' is not a number: %s", length, text,
                     (text[1] | 0x20) == 'x' ? "hexadecimal digits must follow '0x'"
                                             : "a leading 0 makes it octal, with the digits 0 to 7");
    else if (!literal->is_real && length == digit_count + 1 && (*literal->suffix | 0x20) == 'f')
        report_error(pp->job, token_range(token), "a float needs a point or an exponent: write '%.*s.0'", digit_count,
                     text);
    else
        report_error(pp->job, token_range(token), "'%.*s' is not a suffix of %s", length - digit_count, literal->suffix,
                     literal->is_real ? "a floating-point number" : "an integer");
}

/* Versions before 1.30 and ES 3.00 leave the result undefined. */
static COLD void report_overflow(Preprocessor *pp, const Token *token, unsigned bit_count) {
    (has_version(pp->language, 130, 300) ? report_error : report_warning)(
        pp->job, token_range(token), "'%.*s' does not fit in %u bits", (int)token->length, token->text, bit_count);
}

/* Drivers take the suffix in 1.10, and shaders rely on that. */
static COLD void report_early_float_suffix(Preprocessor *pp, const Token *token) {
    bool es = pp->language->dialect.es;
    (es ? report_error : report_warning)(pp->job, token_range(token), "the suffix 'f' needs #version %s",
                                         es ? "300 es" : "120");
}

void pp_convert_number(Preprocessor *pp, Token *token) {
    Literal literal;
    read_literal(&literal, token->text);
    token->length = (uint32_t)(literal.end - token->text);
    const Suffix *suffix = find_suffix(&literal);
    if (UNLIKELY(!suffix || literal.malformed)) {
        report_malformed(pp, token, &literal);
        /* A value that leads to no second error. */
        bool is_real = literal.is_real || (*literal.suffix | 0x20) == 'f';
        token->scalar = is_real ? SCALAR_FLOAT : SCALAR_INT;
        token->bits = is_real ? float_to_bits(1) : 1;
        return;
    }
    token->scalar = suffix->scalar;
    if (literal.is_real) {
        if (suffix->lower[0] == 'f' && UNLIKELY(!has_version(pp->language, 120, 300)))
            report_early_float_suffix(pp, token);
        double number = decimal_to_double(literal.value);
        token->bits = real_to_bits(suffix->scalar, number);
        return;
    }
    uint64_t mask = UINT64_MAX >> (64 - suffix->bit_count);
    if (UNLIKELY(literal.overflows || literal.value.digits > mask))
        report_overflow(pp, token, suffix->bit_count);
    token->bits = literal.value.digits & mask;
}

void pp_make_number(Preprocessor *pp, Token *token, uint32_t number) {
    token->kind = TOKEN_NUMBER;
    token->text = number == 0 ? "0" : number == 1 ? "1" : arena_printf(pp->job->scratch, "%lu", (unsigned long)number);
    token->length = (uint32_t)strlen(token->text);
}

/* C's escapes (GL_EXT_debug_printf). `*cursor` is after the backslash. */
static char read_escape(const char **cursor) {
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    const char *next = *cursor;
    unsigned base = *next == 'x' ? 16 : 8, value = 0;
    const char *digits = next + (base == 16);
    if (digit_value(*digits) >= base) {
        const char *letter = memchr(letters, *next, sizeof letters - 1);
        *cursor = next + 1;
        return letter ? meanings[letter - letters] : *next;
    }
    for (next = digits; digit_value(*next) < base && (base == 16 || next < digits + 3); next++)
        value = value * base + digit_value(*next);
    *cursor = next;
    return (char)value;
}

void pp_convert_string(Preprocessor *pp, Token *token) {
    Text text = {.arena = pp->job->arena};
    for (const char *next = token->text + 1, *end = token->text + token->length - 1; next < end;) {
        char character = *next++;
        if (character == SPLICE_FILL)
            continue;
        if (character == '\\')
            character = read_escape(&next);
        text_char(&text, character);
    }
    token->text = text_finish(&text);
}
