/* Hash tables. All zeros is an empty table. None can be walked, so no output depends on a hash. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/array.h"

static inline uint32_t hash_mix(uint32_t hash, uint64_t word) {
    uint64_t product = (word ^ (word >> 32) ^ ((uint64_t)hash << 32 | hash >> 7)) * 0x9E3779B97F4A7C15u;
    return (uint32_t)(product >> 32);
}

uint32_t hash_bytes(const void *bytes, size_t length);

/* Maps hashes to non-zero numbers, usually indices into an array that holds the keys:
 *
 *     HashProbe probe = hash_probe(&index, hash);
 *     for (uint32_t entry; (entry = hash_next(&probe));)
 *         if (the key at entry is equal) return entry;
 *     hash_insert(arena, &index, hash, new_entry);
 */
typedef struct HashSlot {
    uint32_t hash, entry;
} HashSlot;

typedef struct HashIndex {
    HashSlot *slots;
    uint32_t mask, count;
} HashIndex;

typedef struct HashProbe {
    const HashSlot *slots;
    uint32_t mask, hash, at;
} HashProbe;

static inline HashProbe hash_probe(const HashIndex *index, uint32_t hash) {
    return (HashProbe){index->slots, index->mask, hash, hash};
}

static inline uint32_t hash_next(HashProbe *probe) {
    while (probe->slots) {
        HashSlot slot = probe->slots[probe->at++ & probe->mask];
        if (!slot.entry || slot.hash == probe->hash)
            return slot.entry;
    }
    return 0;
}

/* Makes room for `count` entries in all. */
void hash_reserve(Arena *arena, HashIndex *index, uint32_t count);
void hash_insert(Arena *arena, HashIndex *index, uint32_t hash, uint32_t entry);

typedef struct StringEntry {
    const char *key;
    void *value;
} StringEntry;

/* Keys are not copied. `entries` keeps the order of insertion. */
typedef struct StringMap {
    HashIndex index;
    Array(StringEntry) entries;
} StringMap;

/* NULL if the key is absent. */
void *string_map_get(const StringMap *map, const char *key);

/* The place of the key's value, NULL in a new entry. It holds until the next insertion. */
void **string_map_slot(Arena *arena, StringMap *map, const char *key);

#endif
