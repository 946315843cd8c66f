#include "base/hash.h"

enum { FIRST_SLOT_COUNT = 32, MOST_GROWN_FOURFOLD = 4096 };

uint32_t hash_bytes(const void *bytes, size_t length) {
    const unsigned char *next = bytes;
    uint32_t hash = (uint32_t)length;
    uint64_t word;
    for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (word = 0; length; length--)
        word = word << 8 | *next++;
    return hash_mix(hash, word);
}

static void place(HashIndex *index, HashSlot slot) {
    uint32_t at = slot.hash & index->mask;
    while (index->slots[at].entry)
        at = (at + 1) & index->mask;
    index->slots[at] = slot;
}

void hash_reserve(Arena *arena, HashIndex *index, uint32_t count) {
    HashIndex old = *index;
    uint32_t size = old.slots ? old.mask + 1 : FIRST_SLOT_COUNT;
    while (size / 2 < count)
        size *= 2;
    if (size == old.mask + 1)
        return;
    index->slots = NEW_ARRAY(arena, HashSlot, size);
    index->mask = size - 1;
    /* Which slots are full cannot be predicted, so they are first gathered with no branch. */
    for (uint32_t read = 0, full = 0; full < old.count; read++) {
        old.slots[full] = old.slots[read];
        full += old.slots[full].entry != 0;
    }
    FOR_RANGE (i, old.count)
        place(index, old.slots[i]);
}

void hash_insert(Arena *arena, HashIndex *index, uint32_t hash, uint32_t entry) {
    if (UNLIKELY(index->count * 2 >= index->mask))
        hash_reserve(arena, index, index->count * (index->count < MOST_GROWN_FOURFOLD ? 4 : 2));
    place(index, (HashSlot){hash, entry});
    index->count++;
}

static StringEntry *find_string(const StringMap *map, const char *key, uint32_t hash) {
    HashProbe probe = hash_probe(&map->index, hash);
    for (uint32_t entry; (entry = hash_next(&probe));)
        if (same_string(map->entries.items[entry - 1].key, key))
            return &map->entries.items[entry - 1];
    return NULL;
}

void *string_map_get(const StringMap *map, const char *key) {
    StringEntry *entry = find_string(map, key, hash_bytes(key, strlen(key)));
    return entry ? entry->value : NULL;
}

void **string_map_slot(Arena *arena, StringMap *map, const char *key) {
    uint32_t hash = hash_bytes(key, strlen(key));
    StringEntry *entry = find_string(map, key, hash);
    if (entry)
        return &entry->value;
    array_push(arena, &map->entries, (StringEntry){key, NULL});
    hash_insert(arena, &map->index, hash, map->entries.count);
    return &array_last(&map->entries)->value;
}
