/* Text that grows in an arena. Start one with (Text){.arena = arena}. Nothing here depends on the locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>

#include "base/array.h"

typedef struct Text {
    Arena *arena;
    char *items;
    uint32_t count, capacity;
} Text;

static inline void text_char(Text *text, char character) {
    array_push(text->arena, text, character);
}

static inline void text_bytes(Text *text, const void *bytes, size_t length) {
    array_reserve(text->arena, text, length + 1);
    memcpy(text->items + text->count, bytes, length);
    text->count += (uint32_t)length;
}

static inline void text_string(Text *text, const char *string) {
    text_bytes(text, string, strlen(string));
}

void text_unsigned(Text *text, uint64_t number);
void text_signed(Text *text, int64_t number);

/* Few digits that read back as the same finite float (`bits` 32) or double (64), always with a point or an exponent. */
void text_real(Text *text, double number, unsigned bits);

/* The length of the valid UTF-8 sequence here, or 0. */
size_t utf8_length(const void *character);

/* In double quotes, escaped for JSON. A byte that is not part of valid UTF-8 becomes U+FFFD. */
void text_json_string(Text *text, const char *string);

/* For messages, not for hot paths or floats. */
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(Text *text, const char *format, va_list arguments);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* The text so far, with a NUL after it. */
char *text_finish(Text *text);

#endif
