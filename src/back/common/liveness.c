#include "back/common/registers.h"

void liveness_start(Liveness *liveness, Arena *arena, uint32_t component_count) {
    *liveness = (Liveness){.arena = arena, .count = component_count};
    liveness->ranges = NEW_ARRAY(arena, LiveRange, component_count);
    liveness->loop_of = NEW_ARRAY(arena, uint32_t, component_count);
}

void liveness_enter_loop(Liveness *liveness, uint32_t time) {
    array_push(liveness->arena, &liveness->open_loops, liveness->loops.count);
    array_push(liveness->arena, &liveness->loops, (LoopSpan){time, time});
}

void liveness_leave_loop(Liveness *liveness, uint32_t time) {
    liveness->loops.items[array_pop(&liveness->open_loops)].end = time;
}

void liveness_touch(Liveness *liveness, uint32_t component, uint32_t time) {
    LiveRange *range = &liveness->ranges[component];
    if (!range->start)
        range->start = time;
    range->end = MAX(range->end, time);

    /* The next round of any loop that began after it will need it again. Find the outermost. */
    const uint32_t *open = liveness->open_loops.items;
    uint32_t low = 0, high = liveness->open_loops.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (liveness->loops.items[open[middle]].start > range->start)
            high = middle;
        else
            low = middle + 1;
    }
    if (low < liveness->open_loops.count)
        liveness->loop_of[component] = open[low] + 1;
}

LiveRange *liveness_finish(Liveness *liveness) {
    FOR_RANGE (component, liveness->count) {
        uint32_t loop = liveness->loop_of[component];
        if (loop)
            liveness->ranges[component].end = MAX(liveness->ranges[component].end, liveness->loops.items[loop - 1].end);
    }
    return liveness->ranges;
}
