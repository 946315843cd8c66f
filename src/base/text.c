#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"

void text_unsigned(Text *text, uint64_t number) {
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    text_bytes(text, digits + first, sizeof digits - first);
}

void text_signed(Text *text, int64_t number) {
    if (number < 0)
        text_char(text, '-');
    text_unsigned(text, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

static bool reads_back(Decimal decimal, double number, unsigned bits) {
    double read = decimal_to_double(decimal);
    return bits == 64 ? read == number : (float)read == (float)number;
}

/* Shaders mostly hold short decimals, which a few multiplications find. */
static bool find_short_decimal(double number, unsigned bits, Decimal *decimal) {
    double scale = 1;
    for (int32_t places = 0; places <= 12 && number * scale < 1e9; places++) {
        *decimal = (Decimal){(uint64_t)(number * scale + 0.5), -places};
        if (reads_back(*decimal, number, bits))
            return true;
        scale *= 10;
    }
    return false;
}

static Decimal rounded_decimal(double number, int digit_count) {
    char printed[48];
    snprintf(printed, sizeof printed, "%.*e", digit_count - 1, number);
    Decimal decimal = {0};
    const char *next = printed;
    for (; *next != 'e'; next++) /* skips the locale's decimal point */
        if (*next >= '0' && *next <= '9')
            decimal.digits = decimal.digits * 10 + (uint64_t)(*next - '0');
    decimal.exponent = (int32_t)strtol(next + 1, NULL, 10) - (digit_count - 1);
    return decimal;
}

static Decimal shortest_decimal(double number, unsigned bits) {
    Decimal decimal;
    if (find_short_decimal(number, bits, &decimal))
        return decimal;
    int digit_count = bits == 64 ? 15 : 6;
    do
        decimal = rounded_decimal(number, digit_count);
    while (++digit_count <= 17 && !reads_back(decimal, number, bits));
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    return decimal;
}

void text_real(Text *text, double number, unsigned bits) {
    if (signbit(number))
        text_char(text, '-');
    Decimal decimal = shortest_decimal(fabs(number), bits);
    char storage[24];
    Text digits = {.items = storage, .capacity = sizeof storage};
    text_unsigned(&digits, decimal.digits);
    int32_t count = (int32_t)digits.count, whole = count + decimal.exponent, exponent = 0;
    if (whole > 12 || whole < -4) {
        exponent = whole - 1;
        whole = 1;
    }
    for (int32_t i = MIN(whole - 1, 0); i < MAX(count, whole + 1); i++) {
        if (i == whole)
            text_char(text, '.');
        text_char(text, i >= 0 && i < count ? storage[i] : '0');
    }
    if (exponent) {
        text_char(text, 'e');
        text_signed(text, exponent);
    }
}

/* Unicode 15, table 3-7. */
size_t utf8_length(const void *character) {
    const unsigned char *bytes = character;
    unsigned lead = bytes[0];
    size_t length = lead < 0x80 ? 1 : lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
    unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xBF)
        if (bytes[i] < low || bytes[i] > high)
            return 0;
    return length;
}

void text_json_string(Text *text, const char *string) {
    text_char(text, '"');
    for (const unsigned char *next = (const unsigned char *)string; *next;) {
        size_t length = utf8_length(next);
        if (*next == '"' || *next == '\\')
            text_char(text, '\\');
        if (!length || *next < ' ')
            text_printf(text, "\\u%04x", length ? *next : 0xFFFDu);
        else
            text_bytes(text, next, length);
        next += MAX(length, 1);
    }
    text_char(text, '"');
}

void text_vprintf(Text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    array_reserve(text->arena, text, length + 1);
    vsnprintf(text->items + text->count, length + 1, format, arguments);
    text->count += (uint32_t)length;
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

char *arena_printf(Arena *arena, const char *format, ...) {
    Text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text.items;
}

char *text_finish(Text *text) {
    array_reserve(text->arena, text, 1);
    text->items[text->count] = '\0';
    return text->items;
}
