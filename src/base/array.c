#include "base/array.h"

enum { FIRST_CAPACITY = 8 };

void *array_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t extra, size_t item_size) {
    uint64_t wanted = MAX((uint64_t)count + extra, MAX((uint64_t)*capacity * 2, FIRST_CAPACITY));
    if (wanted > INT32_MAX)
        longjmp(arena->heap->escape, ESCAPE_MEMORY_LIMIT);
    void *grown = arena_resize(arena, items, count * item_size, array_bytes((size_t)wanted, item_size));
    *capacity = (uint32_t)wanted;
    return grown;
}
