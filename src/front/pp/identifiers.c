#include "front/pp/identifiers.h"

enum { SOURCE_BYTES_PER_BUCKET = 8, FEWEST_BUCKETS = 128, MOST_FIRST_BUCKETS = 2048 };

static uint32_t bucket_count(const Preprocessor *pp) {
    return pp->buckets ? 1u << (32 - pp->bucket_shift) : 0;
}

static void add_to_bucket(Preprocessor *pp, Identifier *name) {
    name->next_in_bucket = *bucket_of(pp, name->hash);
    *bucket_of(pp, name->hash) = name;
}

static void make_buckets(Preprocessor *pp, uint32_t least) {
    Identifier **old = pp->buckets;
    uint32_t old_count = bucket_count(pp);
    pp->bucket_shift = (uint32_t)__builtin_clz(least - 1);
    pp->buckets = NEW_ARRAY(pp->job->scratch, Identifier *, 1u << (32 - pp->bucket_shift));
    FOR_RANGE (i, old_count) {
        for (Identifier *name = old[i], *next; name; name = next) {
            next = name->next_in_bucket;
            add_to_bucket(pp, name);
        }
    }
}

void pp_start_identifiers(Preprocessor *pp, size_t source_length) {
    uint32_t random = hash_mix(0, (uintptr_t)pp);
    FOR_RANGE (i, COUNT_OF(pp->multipliers)) {
        uint32_t high = hash_mix(random, 1);
        random = hash_mix(high, 1);
        pp->multipliers[i] = (uint64_t)high << 32 | random | 1;
    }
    make_buckets(pp, (uint32_t)MIN(FEWEST_BUCKETS + source_length / SOURCE_BYTES_PER_BUCKET, MOST_FIRST_BUCKETS));
}

static Identifier *add_identifier(Preprocessor *pp, const char *text, uint32_t length, uint32_t hash) {
    if (UNLIKELY(++pp->identifier_count > bucket_count(pp) / 2))
        make_buckets(pp, pp->identifier_count * 8);
    Identifier *name = arena_alloc(pp->job->arena, sizeof *name + length + CHUNK);
    *name = (Identifier){.hash = hash, .length = length};
    add_to_bucket(pp, name);
    for (uint32_t done = 0; done < length; done += CHUNK)
        memcpy(name->text + done, text + done, CHUNK);
    memset(name->text + length, 0, CHUNK);
    if (UNLIKELY(text[0] == 'G' || text[0] == '_' || text[0] == 'V'))
        pp_predefine(pp, name);
    return name;
}

NO_INLINE Identifier *pp_intern_word(Preprocessor *pp, const char *text) {
    uint64_t sum = 0;
    uint32_t length = 0;
    for (unsigned taken = CHUNK; taken == CHUNK; length += taken) {
        Chunk chunk = load_chunk(text + length);
        taken = word_length(chunk);
        sum = (sum ^ sum >> 32) * pp->multipliers[0] + hash_chunk(pp, first_bytes(chunk, taken));
    }
    uint32_t hash = (uint32_t)(sum >> 32);
    for (Identifier *name = *bucket_of(pp, hash); name; name = name->next_in_bucket)
        if (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0)
            return name;
    return add_identifier(pp, text, length, hash);
}

Identifier *preprocessor_intern(Preprocessor *pp, const char *text, size_t length) {
    return pp_intern_word(pp, pp_scanner_for_copy(pp->job->scratch, text, length).text);
}
