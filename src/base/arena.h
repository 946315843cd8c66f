/* Memory is freed by lifetime. Allocation never returns NULL: running out unwinds to the API call. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <setjmp.h>

#include "base/common.h"

/* Under AddressSanitizer only what has been handed out can be touched, and a gap follows each allocation. */
#ifdef SWIZZLE_SANITIZE
#include <sanitizer/asan_interface.h>
enum { ARENA_GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
enum { ARENA_GAP = 0 };
#endif

typedef struct ArenaBlock ArenaBlock;

/* What longjmp hands to Heap.escape. */
typedef enum Escape { ESCAPE_NONE, ESCAPE_REPORTED, ESCAPE_OUT_OF_MEMORY, ESCAPE_MEMORY_LIMIT } Escape;

/* The source of blocks. A context keeps one, so a warm compile does not call the allocator. */
typedef struct Heap {
    swz_allocator allocator;
    ArenaBlock *spare;
    size_t spare_bytes;
    uint64_t used_bytes, limit_bytes;
    jmp_buf escape;
} Heap;

extern const swz_allocator malloc_allocator;

typedef struct Arena {
    char *next, *end;
    ArenaBlock *blocks;
    Heap *heap;
} Arena;

enum { ARENA_ALIGNMENT = 8 };

void arena_add_block(Arena *arena, size_t least_size);

/* Uninitialised memory. */
static inline void *arena_alloc(Arena *arena, size_t size) {
    size_t taken = (size + ARENA_GAP + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    if (UNLIKELY(taken >= (uintptr_t)arena->end - (uintptr_t)arena->next))
        arena_add_block(arena, taken);
    void *memory = arena->next;
    arena->next += taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

/* A product that does not fit is more than any allocator gives, so it saturates. */
static inline size_t array_bytes(size_t count, size_t item_size) {
    return count > SIZE_MAX / 2 / item_size ? SIZE_MAX / 2 : count * item_size;
}

static inline void *arena_zeroed(Arena *arena, size_t size) {
    return memset(arena_alloc(arena, size), 0, size);
}

#define NEW(arena, T) ((T *)arena_zeroed(arena, sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_zeroed(arena, array_bytes(count, sizeof(T))))
#define NEW_UNINITIALIZED(arena, T, count) ((T *)arena_alloc(arena, array_bytes(count, sizeof(T))))

void *arena_copy(Arena *arena, const void *memory, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);

/* The old memory stays readable until the arena is released. */
void *arena_resize(Arena *arena, void *memory, size_t old_size, size_t new_size);

/* Frees all that was allocated since `mark`, which is a copy of the arena made then. */
void arena_rewind(Arena *arena, Arena mark);

/* Hands every block back to the heap. */
void arena_release(Arena *arena);

/* Takes the blocks out of the heap's care, for memory that outlives the context. */
ArenaBlock *arena_detach(Arena *arena);
void arena_blocks_free(const swz_allocator *allocator, ArenaBlock *blocks);

#endif
