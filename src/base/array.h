/* Growing arrays in an arena. All zeros is an empty array. Growth moves the items. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include "base/arena.h"

#define Array(T)                                                                                                       \
    struct {                                                                                                           \
        T *items;                                                                                                      \
        uint32_t count, capacity;                                                                                      \
    }

typedef Array(uint32_t) WordArray;

void *array_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t extra, size_t item_size);

/* Makes room for `extra` more items. */
#define array_reserve(arena, array, extra)                                                                             \
    (UNLIKELY((array)->capacity - (array)->count < (extra))                                                            \
         ? (void)((array)->items = array_grow(arena, (array)->items, (array)->count, &(array)->capacity, extra,        \
                                              sizeof *(array)->items))                                                 \
         : (void)0)

/* Evaluating the item must not change the array. */
#define array_push(arena, array, ...)                                                                                  \
    (array_reserve(arena, array, 1), (array)->items[(array)->count] = (__VA_ARGS__), (void)(array)->count++)

/* Adds an uninitialised item and gives its address. */
#define array_add(arena, array) (array_reserve(arena, array, 1), &(array)->items[(array)->count++])

#define array_last(array) (&(array)->items[(array)->count - 1])
#define array_pop(array) ((array)->items[--(array)->count])

/* Visits the address of each item. The array must not grow meanwhile. */
#define FOR_EACH(T, item, array)                                                                                       \
    for (__typeof__(T) *item = (array)->items, *item##_end = item ? item + (array)->count : item; item != item##_end;  \
         item++)

/* Visits the pointers that an array holds when the loop starts. */
#define FOR_EACH_HELD(T, item, array)                                                                                  \
    for (T * item, **item##_slot = (array)->items, **item##_end = item##_slot ? item##_slot + (array)->count : NULL;   \
         item##_slot != item##_end && (item = *item##_slot); item##_slot++)

#endif
