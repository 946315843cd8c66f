#include "front/pp/identifiers.h"

void pp_make_buckets(Preprocessor *pp, uint32_t least) {
    uint32_t count = 1u << (32 - __builtin_clz(least - 1));
    Identifier **buckets = NEW_ARRAY(pp->job->scratch, Identifier *, count);
    for (uint32_t i = 0; pp->buckets && i <= pp->bucket_mask; i++) {
        for (Identifier *name = pp->buckets[i], *next; name; name = next) {
            next = name->next_in_bucket;
            name->next_in_bucket = buckets[name->hash & (count - 1)];
            buckets[name->hash & (count - 1)] = name;
        }
    }
    pp->buckets = buckets;
    pp->bucket_mask = count - 1;
}

static Identifier *add_identifier(Preprocessor *pp, const char *text, uint32_t length, uint32_t hash) {
    if (UNLIKELY(++pp->identifier_count > pp->bucket_mask / 2))
        pp_make_buckets(pp, pp->identifier_count * 8);
    Identifier *name = arena_alloc(pp->job->arena, sizeof *name + length + CHUNK);
    Identifier **bucket = &pp->buckets[hash & pp->bucket_mask];
    *name = (Identifier){.next_in_bucket = *bucket, .hash = hash, .length = length};
    *bucket = name;
    for (uint32_t done = 0; done < length; done += CHUNK)
        memcpy(name->text + done, text + done, CHUNK);
    memset(name->text + length, 0, CHUNK);
    if (UNLIKELY(text[0] == 'G' || text[0] == '_' || text[0] == 'V'))
        pp_predefine(pp, name);
    return name;
}

NO_INLINE Identifier *pp_intern_word(Preprocessor *pp, const char *text) {
    uint64_t hash = hash_seed(pp);
    uint32_t length = 0;
    for (unsigned taken = CHUNK; taken == CHUNK; length += taken) {
        Chunk chunk = load_chunk(text + length);
        taken = word_length(chunk);
        hash = hash_chunk(hash, first_bytes(chunk, taken));
    }
    for (Identifier *name = pp->buckets[hash & pp->bucket_mask]; name; name = name->next_in_bucket)
        if (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0)
            return name;
    return add_identifier(pp, text, length, (uint32_t)hash);
}

Identifier *preprocessor_intern(Preprocessor *pp, const char *text, size_t length) {
    return pp_intern_word(pp, pp_scanner_for_copy(pp->job->scratch, text, length).text);
}
