/* A new process pays for each 4 KB page that it first touches, which for a large shader is a quarter of its time. One
 * 2 MB page costs as much as some thirty of those. So once a shader proves large, blocks are cut from such a page until
 * it is used up. They are never reused: the page is for the first compile, and malloc is warm for any that follow. */
#include "common/memory.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "common/support.h"

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    /* From these sizes on, the page pays. A source is touched whole and copied; an arena's last block is part empty. */
    LARGE_SOURCE_BYTES = 64 << 10,
    LARGE_ARENA_BLOCK_BYTES = 256 << 10,
};

static char space[2 * HUGE_PAGE_BYTES]; /* holds an aligned page, wherever it lies */
static atomic_size_t used;

static char *huge_page(void) {
    return space + -(uintptr_t)space % HUGE_PAGE_BYTES;
}

static void *allocate(size_t size, bool is_large) {
    size_t start = used, rounded = size + -size % alignof(max_align_t);
    if ((!start && !is_large) || size > HUGE_PAGE_BYTES - start ||
        !atomic_compare_exchange_strong(&used, &start, start + rounded))
        return malloc(size);
    if (!start)
        madvise(huge_page(), HUGE_PAGE_BYTES, MADV_HUGEPAGE); /* where the system has none, small pages serve */
    return huge_page() + start;
}

static void release(void *block) {
    if ((uintptr_t)block - (uintptr_t)huge_page() >= HUGE_PAGE_BYTES)
        free(block);
}

char *allocate_source(size_t size) {
    return must(allocate(size, size >= LARGE_SOURCE_BYTES));
}

void release_source(char *text) {
    release(text);
}

static void *allocate_for_library(void *user, size_t size) {
    (void)user;
    return allocate(size, size >= LARGE_ARENA_BLOCK_BYTES);
}

static void release_for_library(void *user, void *block, size_t size) {
    (void)user, (void)size;
    release(block);
}

swz_context *new_context(void) {
    return must(swz_context_new(&(swz_allocator){allocate_for_library, release_for_library}));
}
