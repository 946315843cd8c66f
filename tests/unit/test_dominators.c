/* Dominators against their definition: A dominates B if B can be reached, but not once A is taken away. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>
#undef fail /* the library has its own */

#include "ir/cfg.h"

enum { MOST_NODES = 24, MOST_ARCS = 3 * MOST_NODES, GRAPH_COUNT = 2000, CHAIN_LENGTH = 200000 };

static Heap new_heap(void) {
    return (Heap){.allocator = malloc_allocator, .limit_bytes = UINT64_MAX};
}

static void free_arena(Arena *arena) {
    arena_release(arena);
    arena_blocks_free(&arena->heap->allocator, arena->heap->spare);
}

static uint32_t random_below(uint32_t *state, uint32_t bound) {
    *state = *state * 1664525u + 1013904223u;
    return (*state >> 8) % bound;
}

/* A bit for each node. */
static uint32_t reached_without(const Arc *arcs, uint32_t arc_count, uint32_t absent) {
    uint32_t reached = absent != 0;
    for (uint32_t before = 0; reached != before;) {
        before = reached;
        FOR_RANGE (i, arc_count)
            if (reached >> arcs[i].from & 1 && arcs[i].to != absent)
                reached |= 1u << arcs[i].to;
    }
    return reached;
}

static void check_graph(const Graph *graph, const Arc *arcs, uint32_t arc_count) {
    uint32_t reached = reached_without(arcs, arc_count, NO_NODE), dominators[MOST_NODES] = {0};
    FOR_RANGE (above, graph->node_count) {
        uint32_t dominated = reached & ~reached_without(arcs, arc_count, above);
        FOR_RANGE (below, graph->node_count) {
            assert_int_equal(dominates(graph, above, below), dominated >> below & 1);
            dominators[below] |= (dominated >> below & 1) << above;
        }
    }
    FOR_RANGE (node, graph->node_count) {
        if (node == 0 || !(reached >> node & 1))
            assert_int_equal(graph->dominators[node], NO_NODE);
        else
            assert_int_equal(dominators[graph->dominators[node]], dominators[node] & ~(1u << node));
    }
}

static void random_graphs(void **unused) {
    (void)unused;
    Heap heap = new_heap();
    Arena arena = {.heap = &heap};
    uint32_t state = 1;
    FOR_RANGE (round, GRAPH_COUNT) {
        Arc arcs[MOST_ARCS];
        uint32_t node_count = 1 + random_below(&state, MOST_NODES), arc_count = random_below(&state, 3 * node_count);
        FOR_RANGE (i, arc_count) {
            arcs[i].from = random_below(&state, node_count);
            arcs[i].to =
                round % 2 ? random_below(&state, node_count) : (arcs[i].from + random_below(&state, 4)) % node_count;
        }
        Graph graph = make_graph(&arena, node_count, arcs, arc_count);
        check_graph(&graph, arcs, arc_count);
        arena_release(&arena);
    }
    free_arena(&arena);
}

static void long_chain_with_one_way_back(void **unused) {
    (void)unused;
    Heap heap = new_heap();
    Arena arena = {.heap = &heap};
    Arc *arcs = NEW_ARRAY(&arena, Arc, CHAIN_LENGTH);
    FOR_RANGE (i, CHAIN_LENGTH)
        arcs[i] = (Arc){i, i + 1 < CHAIN_LENGTH ? i + 1 : 1};
    Graph graph = make_graph(&arena, CHAIN_LENGTH, arcs, CHAIN_LENGTH);
    FOR_RANGE (i, CHAIN_LENGTH - 1)
        assert_int_equal(graph.dominators[i + 1], i);
    free_arena(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_graphs), cmocka_unit_test(long_chain_with_one_way_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
