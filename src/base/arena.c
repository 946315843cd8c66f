#include "base/arena.h"

#include <stdlib.h>

struct ArenaBlock {
    ArenaBlock *previous;
    uint64_t size; /* with this header */
};

enum {
    FIRST_BLOCK_BYTES = 60 << 10,
    LARGEST_STEP_BYTES = 4 << 20,
    MOST_SPARE_BYTES = 32 << 20, /* what one huge shader may leave with a context */
};

static ArenaBlock *take_spare_block(Heap *heap, size_t size) {
    for (ArenaBlock **link = &heap->spare; *link; link = &(*link)->previous) {
        ArenaBlock *block = *link;
        if (block->size >= size && block->size / 4 <= size) {
            *link = block->previous;
            heap->spare_bytes -= (size_t)block->size;
            return block;
        }
    }
    return NULL;
}

static ArenaBlock *take_block(Heap *heap, size_t size) {
    if (heap->used_bytes + size > heap->limit_bytes)
        longjmp(heap->escape, ESCAPE_MEMORY_LIMIT);
    ArenaBlock *block = take_spare_block(heap, size);
    if (!block) {
        block = heap->allocator.allocate(heap->allocator.user, size);
        if (!block)
            longjmp(heap->escape, ESCAPE_OUT_OF_MEMORY);
        block->size = size;
    }
    heap->used_bytes += block->size;
    return block;
}

static void return_block(Heap *heap, ArenaBlock *block) {
    heap->used_bytes -= block->size;
    ASAN_POISON_MEMORY_REGION(block + 1, (size_t)block->size - sizeof *block);
    if (heap->spare_bytes + block->size > MOST_SPARE_BYTES) {
        heap->allocator.release(heap->allocator.user, block, (size_t)block->size);
        return;
    }
    heap->spare_bytes += (size_t)block->size;
    block->previous = heap->spare;
    heap->spare = block;
}

NO_INLINE void arena_add_block(Arena *arena, size_t least_size) {
    size_t step = arena->blocks ? (size_t)MIN(arena->blocks->size * 2, LARGEST_STEP_BYTES) : FIRST_BLOCK_BYTES;
    ArenaBlock *block = take_block(arena->heap, MAX(step, least_size + sizeof(ArenaBlock)));
    block->previous = arena->blocks;
    arena->blocks = block;
    arena->next = (char *)(block + 1);
    arena->end = (char *)block + block->size;
    ASAN_POISON_MEMORY_REGION(arena->next, (size_t)(arena->end - arena->next));
}

void *arena_copy(Arena *arena, const void *memory, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, memory, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_resize(arena, (void *)text, length, length + 1);
    copy[length] = '\0';
    return copy;
}

void *arena_resize(Arena *arena, void *memory, size_t old_size, size_t new_size) {
    void *resized = arena_alloc(arena, new_size);
    return old_size ? memcpy(resized, memory, old_size) : resized;
}

void arena_rewind(Arena *arena, Arena mark) {
    while (arena->blocks != mark.blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->previous;
        return_block(arena->heap, block);
    }
    *arena = mark;
    ASAN_POISON_MEMORY_REGION(arena->next, (uintptr_t)arena->end - (uintptr_t)arena->next);
}

void arena_release(Arena *arena) {
    arena_rewind(arena, (Arena){.heap = arena->heap});
}

ArenaBlock *arena_detach(Arena *arena) {
    ArenaBlock *blocks = arena->blocks;
    for (ArenaBlock *block = blocks; block; block = block->previous)
        arena->heap->used_bytes -= block->size;
    *arena = (Arena){.heap = arena->heap};
    return blocks;
}

void arena_blocks_free(const swz_allocator *allocator, ArenaBlock *blocks) {
    swz_allocator own = *allocator; /* it may live in one of the blocks */
    while (blocks) {
        ArenaBlock *previous = blocks->previous;
        own.release(own.user, blocks, (size_t)blocks->size);
        blocks = previous;
    }
}

static void *allocate_with_malloc(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void release_with_free(void *user, void *memory, size_t size) {
    (void)user, (void)size;
    free(memory);
}

const swz_allocator malloc_allocator = {allocate_with_malloc, release_with_free};
