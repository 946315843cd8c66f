/* Dominators by Lengauer and Tarjan's method with path compression, in O(m log n) and with no recursion. Within it,
 * nodes go by their depth-first number. */
#include "ir/cfg.h"

static Neighbours list_neighbours(Arena *arena, uint32_t node_count, const Arc *arcs, uint32_t arc_count,
                                  bool forward) {
    Neighbours lists = {NEW_ARRAY(arena, uint32_t, node_count + 1), NEW_UNINITIALIZED(arena, uint32_t, arc_count)};
    FOR_RANGE (i, arc_count)
        lists.starts[forward ? arcs[i].from : arcs[i].to]++;
    FOR_RANGE (node, node_count)
        lists.starts[node + 1] += lists.starts[node];
    for (uint32_t i = arc_count; i--;)
        lists.nodes[--lists.starts[forward ? arcs[i].from : arcs[i].to]] = forward ? arcs[i].to : arcs[i].from;
    return lists;
}

typedef struct Vertex {
    uint32_t node, parent, next_arc;
    uint32_t semidominator, dominator;
    uint32_t ancestor, best; /* in the forest of those done: `best` has the least semidominator on the way there */
    uint32_t bucket, next_in_bucket; /* those whose semidominator it is; 0 ends the list */
} Vertex;

typedef struct Search {
    Vertex *vertices;
    uint32_t *numbers, *path;
    uint32_t count;
} Search;

static void discover(Search *search, const Graph *graph, uint32_t node, uint32_t parent) {
    uint32_t number = search->numbers[node] = search->count++;
    search->vertices[number] = (Vertex){
        node, parent, graph->successors.starts[node], .semidominator = number, .ancestor = NO_NODE, .best = number};
}

static void search_depth_first(Search *search, const Graph *graph) {
    discover(search, graph, 0, NO_NODE);
    for (uint32_t at = 0; at != NO_NODE;) {
        Vertex *vertex = &search->vertices[at];
        if (vertex->next_arc == graph->successors.starts[vertex->node + 1]) {
            at = vertex->parent;
            continue;
        }
        uint32_t successor = graph->successors.nodes[vertex->next_arc++];
        if (search->numbers[successor] == NO_NODE) {
            discover(search, graph, successor, at);
            at = search->count - 1;
        }
    }
}

static uint32_t best_on_path(const Search *search, uint32_t start) {
    Vertex *vertices = search->vertices;
    uint32_t length = 0;
    for (uint32_t at = start; vertices[at].ancestor != NO_NODE && vertices[vertices[at].ancestor].ancestor != NO_NODE;
         at = vertices[at].ancestor)
        search->path[length++] = at;
    while (length--) {
        Vertex *vertex = &vertices[search->path[length]];
        const Vertex *ancestor = &vertices[vertex->ancestor];
        if (vertices[ancestor->best].semidominator < vertices[vertex->best].semidominator)
            vertex->best = ancestor->best;
        vertex->ancestor = ancestor->ancestor;
    }
    return vertices[start].best;
}

static void find_dominators(const Search *search, const Graph *graph) {
    Vertex *vertices = search->vertices;
    for (uint32_t number = search->count; --number;) {
        Vertex *vertex = &vertices[number], *parent = &vertices[vertex->parent];
        for (uint32_t i = graph->predecessors.starts[vertex->node]; i < graph->predecessors.starts[vertex->node + 1];
             i++) {
            uint32_t predecessor = search->numbers[graph->predecessors.nodes[i]];
            if (predecessor == NO_NODE)
                continue;
            uint32_t candidate = vertices[best_on_path(search, predecessor)].semidominator;
            vertex->semidominator = MIN(vertex->semidominator, candidate);
        }
        vertex->next_in_bucket = vertices[vertex->semidominator].bucket;
        vertices[vertex->semidominator].bucket = number;
        vertex->ancestor = vertex->parent;
        for (uint32_t waiting = parent->bucket; waiting; waiting = vertices[waiting].next_in_bucket) {
            uint32_t best = best_on_path(search, waiting);
            vertices[waiting].dominator =
                vertices[best].semidominator < vertices[waiting].semidominator ? best : vertex->parent;
        }
        parent->bucket = 0;
    }
    for (Vertex *vertex = vertices + 1; vertex < vertices + search->count; vertex++) {
        if (vertex->dominator != vertex->semidominator)
            vertex->dominator = vertices[vertex->dominator].dominator;
        graph->dominators[vertex->node] = vertices[vertex->dominator].node;
    }
}

/* A dominator is discovered before all that it dominates, so one pass each way does it. */
static void rank_tree(const Search *search, const Graph *graph) {
    uint32_t *next_rank = search->path;
    for (uint32_t number = search->count; number--;) {
        uint32_t node = search->vertices[number].node;
        graph->sizes[node]++;
        if (number)
            graph->sizes[graph->dominators[node]] += graph->sizes[node];
    }
    next_rank[0] = 1;
    for (uint32_t number = 1; number < search->count; number++) {
        const Vertex *vertex = &search->vertices[number];
        graph->ranks[vertex->node] = next_rank[vertex->dominator];
        next_rank[number] = graph->ranks[vertex->node] + 1;
        next_rank[vertex->dominator] += graph->sizes[vertex->node];
    }
}

Graph make_graph(Arena *arena, uint32_t node_count, const Arc *arcs, uint32_t arc_count) {
    Graph graph = {node_count,
                   list_neighbours(arena, node_count, arcs, arc_count, true),
                   list_neighbours(arena, node_count, arcs, arc_count, false),
                   NEW_UNINITIALIZED(arena, uint32_t, node_count),
                   NEW_ARRAY(arena, uint32_t, node_count),
                   NEW_ARRAY(arena, uint32_t, node_count)};
    Search search = {NEW_UNINITIALIZED(arena, Vertex, node_count), NEW_UNINITIALIZED(arena, uint32_t, node_count),
                     NEW_UNINITIALIZED(arena, uint32_t, node_count)};
    FOR_RANGE (node, node_count)
        graph.dominators[node] = search.numbers[node] = NO_NODE;
    search_depth_first(&search, &graph);
    find_dominators(&search, &graph);
    rank_tree(&search, &graph);
    return graph;
}
