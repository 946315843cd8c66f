#include "front/specialization.h"

#include <math.h>

#include "base/number.h"

enum { MOST_EXPONENT = 10000 };

static unsigned digit_value(char character) {
    unsigned letter = (unsigned)(character | 0x20) - 'a', digit = (unsigned)character - '0';
    return digit < 10 ? digit : letter < 6 ? letter + 10 : 16;
}

/* Moves `text` past the digits. False if there are none, or too many. */
static bool read_digits(const char **text, unsigned base, uint64_t *number) {
    const char *start = *text;
    for (*number = 0; digit_value(**text) < base; ++*text)
        if (__builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit_value(**text), number))
            return false;
    return *text != start;
}

static bool read_sign(const char **text) {
    bool negative = **text == '-';
    *text += negative || **text == '+';
    return negative;
}

static bool is_suffix(const char *text, const char *letters) {
    return strlen(text) <= 2 && !text[strspn(text, letters)];
}

/* As in GLSL, a literal fits if its bits do. */
static bool read_integer(const char *text, Scalar scalar, uint64_t *bits) {
    bool negative = read_sign(&text);
    unsigned base = text[0] != '0' ? 10 : (text[1] | 0x20) == 'x' ? 16 : 8;
    text += base == 16 ? 2 : 0;
    uint64_t magnitude, most = integer_to_bits(scalar, UINT64_MAX);
    if (!read_digits(&text, base, &magnitude) || magnitude > (negative ? most / 2 + 1 : most))
        return false;
    *bits = integer_to_bits(scalar, negative ? 0 - magnitude : magnitude);
    return is_suffix(text, "uUlLsS");
}

static bool read_real(const char *text, Scalar scalar, uint64_t *bits) {
    bool negative = read_sign(&text), has_point = false, has_digits = false;
    Decimal decimal = {0};
    for (; digit_value(*text) < 10 || (*text == '.' && !has_point); text++) {
        if (*text == '.') {
            has_point = true;
            continue;
        }
        bool fits = decimal.digits < UINT64_MAX / 10;
        decimal.digits = fits ? decimal.digits * 10 + digit_value(*text) : decimal.digits;
        decimal.exponent += !fits - has_point;
        has_digits = true;
    }
    if ((*text | 0x20) == 'e') {
        text++;
        bool shrinks = read_sign(&text);
        uint64_t exponent;
        if (!read_digits(&text, 10, &exponent))
            return false;
        decimal.exponent += (shrinks ? -1 : 1) * (int32_t)MIN(exponent, MOST_EXPONENT);
    }
    double magnitude = decimal_to_double(decimal);
    *bits = real_to_bits(scalar, negative ? -magnitude : magnitude);
    return has_digits && is_suffix(text, "fFlLhH") && isfinite(bits_to_real(scalar, *bits));
}

static bool read_literal(const char *text, Scalar scalar, uint64_t *bits) {
    if (scalar != SCALAR_BOOL)
        return scalar_is_float(scalar) ? read_real(text, scalar, bits) : read_integer(text, scalar, bits);
    *bits = same_string(text, "true") || same_string(text, "1");
    return *bits || same_string(text, "false") || same_string(text, "0");
}

Value fixed_specialization(Module *module, uint32_t id, const Type *type) {
    const swz_options *options = module->job->options;
    for (size_t i = options->specialization_count; i--;) {
        const swz_specialization *given = &options->specializations[i];
        uint64_t bits;
        if (given->id != id)
            continue;
        if (!given->value || !read_literal(given->value, type->scalar, &bits))
            fail_usage(module->job, "specialization constant %lu is of type '%s', which '%s' is not", (unsigned long)id,
                       type_name(module->arena, type), given->value ? given->value : "");
        return constant_from_bits(module, type->scalar, bits);
    }
    return NO_VALUE;
}
