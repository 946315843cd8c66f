/* What every file of the library needs. */
#ifndef BASE_COMMON_H
#define BASE_COMMON_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "swizzle.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD __attribute__((cold, noinline))
#define NO_INLINE __attribute__((noinline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

#define FOR_RANGE(index, count) for (uint32_t index = 0; index < (uint32_t)(count); index++)

/* `alignment` need not be a power of two. */
static inline uint64_t round_up(uint64_t size, uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static inline bool same_string(const char *a, const char *b) {
    return a == b || strcmp(a, b) == 0;
}

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
