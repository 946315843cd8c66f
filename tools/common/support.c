#include "common/support.h"

#include <errno.h>
#include <stdalign.h>
#include <stdio.h>

void *must(const void *memory) {
    if (!memory) {
        fprintf(stderr, "%s: error: out of memory\n", program_invocation_short_name);
        exit(EXIT_CALL_FAULT);
    }
    return (void *)memory;
}

void *keep(size_t count, size_t item_size) {
    typedef struct Kept {
        struct Kept *previous;
        alignas(max_align_t) char bytes[];
    } Kept;
    static Kept *volatile last; /* the chain shows a leak checker that none is lost */
    Kept *kept = must(calloc(1, sizeof *kept + count * item_size));
    kept->previous = last;
    last = kept;
    return kept->bytes;
}

char *keep_string(const char *text, size_t length) {
    return memcpy(keep(length + 1, 1), text, length);
}

char *keep_printf(const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    char *kept = keep_string(text.data, text.size);
    buffer_free(&text);
    return kept;
}

void buffer_reserve(Buffer *buffer, size_t extra) {
    if (buffer->capacity - buffer->size > extra)
        return;
    buffer->capacity = buffer->size * 2 + extra + 1;
    buffer->data = must(realloc(buffer->data, buffer->capacity));
    buffer->data[buffer->size] = '\0';
}

void buffer_append(Buffer *buffer, const void *data, size_t size) {
    buffer_reserve(buffer, size);
    if (size)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_string(Buffer *buffer, const char *string) {
    buffer_append(buffer, string, strlen(string));
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) {
    char *text;
    int length = vasprintf(&text, format, arguments);
    buffer_append(buffer, must(length < 0 ? NULL : text), (size_t)length);
    free(text);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}

int word_index(const char *word, const char *list) {
    for (int index = 0; *list; index++) {
        size_t length = strcspn(list, "|");
        if (strlen(word) == length && memcmp(word, list, length) == 0)
            return index;
        list += length + (list[length] == '|');
    }
    return -1;
}

bool parse_integer(const char *text, int64_t least, int64_t most, int64_t *value) {
    char *end;
    *value = strtoll(text, &end, after_prefix(text, "0x") ? 16 : 10);
    return end != text && !*end && *value >= least && *value <= most;
}

swz_macro parse_definition(const char *text, const char *default_value) {
    const char *sign = strchr(text, '=');
    return sign ? (swz_macro){keep_string(text, (size_t)(sign - text)), sign + 1} : (swz_macro){text, default_value};
}
