/* The shape of a function's control flow: its constructs, and the explicit graph with its dominator tree. Passes get by
 * on structure; the graph checks them, and is what --dump cfg shows. */
#ifndef IR_CFG_H
#define IR_CFG_H

#include "ir/ir.h"

static inline bool opens_construct(Op op) {
    return op == OP_IF || op == OP_LOOP || op == OP_SWITCH || op == OP_REGION;
}

static inline bool closes_construct(Op op) {
    return op == OP_END_IF || op == OP_END_LOOP || op == OP_END_SWITCH || op == OP_END_REGION;
}

/* The last marker of a marker's construct. */
static inline Value construct_end(const Function *function, Value marker) {
    const Inst *insts = function->body.insts;
    while (!closes_construct(insts[marker].op))
        marker = insts[marker].immediate;
    return marker;
}

/* ---- dominators.c: for any directed graph, entered at node 0 ---- */

#define NO_NODE UINT32_MAX

typedef struct Arc {
    uint32_t from, to;
} Arc;

/* The neighbours of node n are nodes[starts[n]] up to nodes[starts[n + 1]], in the order of the arcs. */
typedef struct Neighbours {
    uint32_t *starts, *nodes;
} Neighbours;

typedef struct Graph {
    uint32_t node_count;
    Neighbours successors, predecessors;
    uint32_t *dominators; /* the immediate one; NO_NODE for the entry, and for what it does not reach */
    uint32_t *ranks;      /* a node's place in the dominator tree's preorder */
    uint32_t *sizes;      /* of its subtree there; 0 if it is not reached */
} Graph;

Graph make_graph(Arena *arena, uint32_t node_count, const Arc *arcs, uint32_t arc_count);

/* A reached node dominates itself. */
static inline bool dominates(const Graph *graph, uint32_t above, uint32_t below) {
    return graph->sizes[below] && graph->ranks[below] - graph->ranks[above] < graph->sizes[above];
}

/* ---- cfg.c ---- */

/* A block ends with each marker and WHILE. A block's predecessors are in the order of its phis' operands. */
typedef struct ControlFlow {
    Graph graph;
    uint32_t *blocks; /* by Value */
} ControlFlow;

ControlFlow make_control_flow(Arena *arena, const Function *function);

/* Fails the job with an internal error if a value is used where its definition does not dominate. */
void validate_dominance(const Module *module, const char *after_step);

/* Graphviz: control flow in solid arrows, and the dominator tree in dashed ones. */
void print_control_flow(Text *text, const Module *module);

#endif
