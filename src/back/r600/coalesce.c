/* Leaves SSA form. A write reaches only the threads that are active, so a thread that waits in one arm, or has left a
 * loop, keeps its registers: liveness is that of a single thread, and has holes where the other arm lies. */
#include "back/r600/code.h"

/* Comparing two webs is quadratic, so past this many pairs of segments they stay apart and a move is kept. */
enum { MAX_SEGMENT_PAIRS = 1 << 11 };

/* A value is live from just after `start` to `end`, which count nodes. */
typedef struct Segment {
    NodeId start, end;
    uint32_t next;
} Segment;

/* Temporaries that have been merged. Only the entry of the one that stands for them is kept up. */
typedef struct Web {
    TempId parent;
    NodeId definition;
    uint32_t first_segment, last_segment, segment_count;
    bool meets_phi;
} Web;

/* A loop or an else-arm that is open. */
typedef struct Scope {
    NodeId start;
    NodeId entry; /* where a thread is just before it: the LOOP itself, or the IF */
    NodeId loop_end;
} Scope;

typedef struct Coalescer {
    Code *code;
    Web *webs; /* by temporary */
    Array(Segment) segments;
    Array(Scope) scopes;
} Coalescer;

static void add_segment(Coalescer *coalescer, Web *web, NodeId start, NodeId end) {
    uint32_t index = web->first_segment;
    for (unsigned looked = 0; index && looked < 4; looked++, index = coalescer->segments.items[index].next) {
        Segment *recent = &coalescer->segments.items[index];
        if (recent->start == start) {
            recent->end = MAX(recent->end, end);
            return;
        }
    }
    array_push(coalescer->code->arena, &coalescer->segments, (Segment){start, end, web->first_segment});
    web->first_segment = coalescer->segments.count - 1;
    if (!web->segment_count++)
        web->last_segment = web->first_segment;
}

/* A use costs a segment for each scope that lies round it but not round the definition, which an else-if ladder would
 * make quadratic. A web with too many to be merged needs no more. */
static void record_use(Coalescer *coalescer, Web *web, NodeId position) {
    if (web->segment_count > MAX_SEGMENT_PAIRS)
        return;
    for (uint32_t depth = coalescer->scopes.count; depth-- && coalescer->scopes.items[depth].start > web->definition;) {
        Scope scope = coalescer->scopes.items[depth];
        add_segment(coalescer, web, scope.start, scope.loop_end ? scope.loop_end : position);
        position = scope.entry;
    }
    add_segment(coalescer, web, web->definition, position);
}

/* Marks what is worth tracking, and gives each LOOP its END_LOOP and each ELSE its IF. */
static NodeId *survey(Coalescer *coalescer) {
    Code *code = coalescer->code;
    NodeId *partners = NEW_UNINITIALIZED(code->arena, NodeId, code->nodes.count);
    WordArray open = {0};
    FOR_RANGE (id, code->nodes.count) {
        const Node *node = &code->nodes.items[id];
        switch (node->kind) {
        case NODE_IF:
        case NODE_LOOP: array_push(code->arena, &open, id); break;
        case NODE_ELSE: partners[id] = array_pop(&open); break;
        case NODE_END_LOOP: partners[array_pop(&open)] = id; break;
        case NODE_EDGE:
            coalescer->webs[node->results[0]].meets_phi = true;
            if (node->sources[0].kind == OPERAND_TEMP)
                coalescer->webs[node->sources[0].value].meets_phi = true;
            break;
        default: FOR_RANGE (i, 4) coalescer->webs[node->results[i]].definition = id;
        }
    }
    return partners;
}

static void find_segments(Coalescer *coalescer) {
    Code *code = coalescer->code;
    const NodeId *partners = survey(coalescer);
    array_push(code->arena, &coalescer->segments, (Segment){0});
    FOR_RANGE (id, code->nodes.count) {
        const Node *node = &code->nodes.items[id];
        FOR_EACH_SOURCE (source, node)
            if (source->kind == OPERAND_TEMP && coalescer->webs[source->value].meets_phi)
                record_use(coalescer, &coalescer->webs[source->value], id);
        if (node->kind == NODE_LOOP)
            array_push(code->arena, &coalescer->scopes, (Scope){id, id, partners[id]});
        else if (node->kind == NODE_ELSE)
            array_push(code->arena, &coalescer->scopes, (Scope){id, partners[id]});
        else if (node->kind == NODE_END_IF || node->kind == NODE_END_LOOP)
            coalescer->scopes.count--;
    }
}

static TempId find(Web *webs, TempId temp) {
    while (webs[temp].parent) {
        TempId parent = webs[temp].parent;
        if (webs[parent].parent)
            webs[temp].parent = webs[parent].parent;
        temp = parent;
    }
    return temp;
}

static bool may_overlap(const Coalescer *coalescer, const Web *a, const Web *b) {
    const Segment *segments = coalescer->segments.items;
    if ((uint64_t)a->segment_count * b->segment_count > MAX_SEGMENT_PAIRS)
        return true;
    for (uint32_t i = a->first_segment; i; i = segments[i].next)
        for (uint32_t j = b->first_segment; j; j = segments[j].next)
            if (segments[i].start < segments[j].end && segments[j].start < segments[i].end)
                return true;
    return false;
}

static bool is_pinned(const Code *code, TempId temp) {
    return temp_at(code, temp)->vector || temp_at(code, temp)->channel != NO_CHANNEL;
}

static void try_to_merge(Coalescer *coalescer, TempId a, TempId b) {
    Web *webs = coalescer->webs;
    if (a == b || (is_pinned(coalescer->code, a) && is_pinned(coalescer->code, b)) ||
        may_overlap(coalescer, &webs[a], &webs[b]))
        return;
    TempId kept = is_pinned(coalescer->code, b) ? b : a, merged = kept == a ? b : a;
    webs[merged].parent = kept;
    coalescer->segments.items[webs[kept].last_segment].next = webs[merged].first_segment;
    webs[kept].last_segment = webs[merged].last_segment;
    webs[kept].segment_count += webs[merged].segment_count;
}

static bool is_idle_edge(const Node *edge) {
    return same_operand(edge->sources[0], temp_operand(edge->results[0]));
}

/* The edges happen at once, so a value is saved first if an earlier one of them would overwrite it. */
static void add_edge_moves(Code *code, const Node *edges, const Node *end, const Node **overwritten_at) {
    for (const Node *edge = edges; edge < end; edge++) {
        Operand *source = &edge->sources[0];
        if (is_idle_edge(edge))
            continue;
        if (source->kind == OPERAND_TEMP && overwritten_at[source->value] == edges)
            *source = r600_add_move(code, 0, *source);
        overwritten_at[edge->results[0]] = edges;
    }
    for (const Node *edge = edges; edge < end; edge++)
        if (!is_idle_edge(edge))
            r600_add_move(code, edge->results[0], edge->sources[0]);
}

static void replace_edges(Code *code) {
    const Node **overwritten_at = NEW_ARRAY(code->arena, const Node *, code->temps.count);
    uint32_t count;
    const Node *nodes = r600_take_nodes(code, &count);
    for (const Node *node = nodes + 1, *next; node < nodes + count; node = next) {
        next = node + 1;
        if (node->kind == NODE_EDGE) {
            while (next->kind == NODE_EDGE)
                next++;
            add_edge_moves(code, node, next, overwritten_at);
        } else if (node->kind != NODE_PHI) {
            array_push(code->arena, &code->nodes, *node);
        }
    }
}

void r600_coalesce(Code *code) {
    bool has_phis = false;
    FOR_EACH (Node, node, &code->nodes)
        has_phis |= node->kind == NODE_PHI;
    if (!has_phis)
        return;
    Coalescer coalescer = {code, NEW_ARRAY(code->arena, Web, code->temps.count)};
    Web *webs = coalescer.webs;
    find_segments(&coalescer);
    /* Backwards, so that a loop's way round and its exits come before its entry, which runs only once. */
    for (const Node *node = array_last(&code->nodes); node > code->nodes.items; node--)
        if (node->kind == NODE_EDGE && is_plain_temp(node->sources[0]))
            try_to_merge(&coalescer, find(webs, node->results[0]), find(webs, node->sources[0].value));
    FOR_EACH (Node, node, &code->nodes) {
        FOR_RANGE (i, 4)
            node->results[i] = find(webs, node->results[i]);
        FOR_EACH_SOURCE (source, node)
            if (source->kind == OPERAND_TEMP)
                source->value = find(webs, source->value);
    }
    replace_edges(code);
}
