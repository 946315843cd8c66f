/* The table of identifiers. They are scanned, hashed and compared sixteen bytes at a time, so most take no loop. */
#ifndef FRONT_PP_IDENTIFIERS_H
#define FRONT_PP_IDENTIFIERS_H

#include "front/pp/pp.h"

/* No vector leaves a file, so it does not matter how a host without vector registers would pass one. */
#pragma GCC diagnostic ignored "-Wpsabi"

enum { CHUNK = 16 };

typedef uint8_t Chunk __attribute__((vector_size(CHUNK)));
typedef uint64_t ChunkHalves __attribute__((vector_size(CHUNK)));

static inline Chunk load_chunk(const void *text) {
    Chunk chunk;
    memcpy(&chunk, text, sizeof chunk);
    return chunk;
}

static inline unsigned leading_zero_bytes(uint64_t nonzero) {
    return (unsigned)(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_clzll(nonzero) : __builtin_ctzll(nonzero)) / 8;
}

/* The index of the first byte that is not zero, or CHUNK. */
static inline unsigned first_marked(Chunk marks) {
    ChunkHalves halves = (ChunkHalves)marks;
    if (!(halves[0] | halves[1]))
        return CHUNK;
    unsigned in_second = !halves[0];
    return in_second * (CHUNK / 2) + leading_zero_bytes(halves[0] | (halves[1] & (0 - (uint64_t)in_second)));
}

static inline unsigned word_length(Chunk chunk) {
    return first_marked((Chunk)(((chunk | 0x20) - 'a' > 'z' - 'a') & (chunk - '0' > 9) & (chunk != '_')));
}

/* The rest become zero. */
static inline Chunk first_bytes(Chunk chunk, unsigned count) {
    static const uint64_t ones_then_zeros[] = {UINT64_MAX, UINT64_MAX, 0, 0};
    return chunk & load_chunk((const char *)ones_then_zeros + CHUNK - count);
}

/* The multipliers differ from run to run, so that no one can prepare names that all collide. Only the top bits of the
 * result depend on every byte. */
static inline uint64_t hash_chunk(const Preprocessor *pp, Chunk chunk) {
    ChunkHalves halves = (ChunkHalves)chunk;
    return halves[0] * pp->multipliers[0] + halves[1] * pp->multipliers[1];
}

static inline Identifier **bucket_of(const Preprocessor *pp, uint32_t hash) {
    return &pp->buckets[hash >> pp->bucket_shift];
}

Identifier *pp_intern_word(Preprocessor *pp, const char *text);

/* NULL if the word is new or long: pp_intern_word() takes those. */
static inline Identifier *find_short_word(const Preprocessor *pp, const char *text, unsigned *length) {
    Chunk chunk = load_chunk(text);
    *length = word_length(chunk);
    if (UNLIKELY(*length == CHUNK))
        return NULL;
    chunk = first_bytes(chunk, *length);
    Identifier *name = *bucket_of(pp, (uint32_t)(hash_chunk(pp, chunk) >> 32));
    while (name && first_marked(load_chunk(name->text) ^ chunk) != CHUNK)
        name = name->next_in_bucket;
    return name;
}

#endif
