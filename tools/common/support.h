/* Memory and messages for the commands. Unlike the library, a command that has no memory just says so and exits. */
#ifndef TOOLS_COMMON_SUPPORT_H
#define TOOLS_COMMON_SUPPORT_H

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "swizzle.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

enum { EXIT_SHADER_FAULT = 1, EXIT_CALL_FAULT = 2 };

/* Gives its argument, unless that is NULL. */
void *must(const void *memory) __attribute__((returns_nonnull));

/* Zeroed memory that lasts until the command ends. For the main thread only. */
void *keep(size_t count, size_t item_size);
char *keep_string(const char *text, size_t length);
char *keep_printf(const char *format, ...) PRINTF_LIKE(1);

/* Growing bytes, always with a NUL after them. All zeros is empty, with NULL data. */
typedef struct Buffer {
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_reserve(Buffer *buffer, size_t extra);
void buffer_append(Buffer *buffer, const void *data, size_t size);
void buffer_string(Buffer *buffer, const char *string);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments);
void buffer_free(Buffer *buffer);

static inline bool equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* What follows the prefix, or NULL if the text does not begin with it. */
static inline const char *after_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* The place of a word in a list such as "text|json", or -1. */
int word_index(const char *word, const char *list);

/* A whole decimal or hexadecimal number within the bounds. */
bool parse_integer(const char *text, int64_t least, int64_t most, int64_t *value);

/* NAME or NAME=VALUE, as -D takes it. */
swz_macro parse_definition(const char *text, const char *default_value);

#endif
