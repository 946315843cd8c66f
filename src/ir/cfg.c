#include "ir/cfg.h"

/* Blocks that the markers and jumps within a construct lead to. */
typedef struct Targets {
    uint32_t head, exit; /* the block that ends with its first marker, and the one after its last */
    uint32_t on_break, on_continue;
} Targets;

typedef struct Tracer {
    Arena *arena;
    const Function *function;
    const uint32_t *blocks;
    Array(Arc) arcs;
    Array(Targets) open;
} Tracer;

static void add_arc(Tracer *tracer, bool taken, uint32_t from, uint32_t to) {
    if (taken)
        array_push(tracer->arena, &tracer->arcs, (Arc){from, to});
}

static void open_targets(Tracer *tracer, Value first, const Inst *marker) {
    Targets targets = tracer->open.count ? *array_last(&tracer->open) : (Targets){0};
    targets.head = tracer->blocks[first];
    targets.exit = tracer->blocks[construct_end(tracer->function, first)] + 1;
    if (marker->op != OP_IF)
        targets.on_break = targets.exit;
    if (marker->op == OP_LOOP)
        targets.on_continue = tracer->blocks[marker->immediate] + 1;
    array_push(tracer->arena, &tracer->open, targets);
}

static void trace_control(Tracer *tracer, Value value, const Inst *inst) {
    uint32_t block = tracer->blocks[value];
    bool falls_in = inst->flags & INST_FALLS_IN;
    if (opens_construct(inst->op)) {
        open_targets(tracer, value, inst);
        add_arc(tracer, inst->op != OP_SWITCH, block, block + 1);
        return;
    }
    Targets targets = *array_last(&tracer->open);
    switch (inst->op) {
    case OP_ELSE:
    case OP_CASE:
    case OP_DEFAULT:
        add_arc(tracer, true, targets.head, block + 1);
        add_arc(tracer, falls_in, block, inst->op == OP_ELSE ? targets.exit : block + 1);
        break;
    case OP_END_LOOP:
        add_arc(tracer, falls_in, block, targets.head + 1);
        add_arc(tracer, falls_in && inst->count, block, block + 1);
        break;
    case OP_WHILE: add_arc(tracer, true, block, block + 1); /* fall through */
    case OP_BREAK: add_arc(tracer, true, block, targets.on_break); break;
    case OP_CONTINUE: add_arc(tracer, true, block, targets.on_continue); break;
    default: add_arc(tracer, falls_in, block, block + 1); break;
    }
    tracer->open.count -= closes_construct(inst->op);
}

ControlFlow make_control_flow(Arena *arena, const Function *function) {
    const Inst *insts = function->body.insts;
    uint32_t *blocks = NEW_ARRAY(arena, uint32_t, function->body.count), block = 0;
    FOR_EACH_INST (value, function) {
        blocks[value] = block;
        block += op_traits[insts[value].op] & TRAIT_MARKER || insts[value].op == OP_WHILE;
    }
    Tracer tracer = {arena, function, blocks};
    FOR_EACH_INST (value, function)
        if (insts[value].op > OP_PHI && insts[value].op < OP_RETURN)
            trace_control(&tracer, value, &insts[value]);
    return (ControlFlow){make_graph(arena, block + 1, tracer.arcs.items, tracer.arcs.count), blocks};
}

static bool operands_dominate(const ControlFlow *flow, const Function *function, Value user) {
    const Inst *inst = &function->body.insts[user];
    const Neighbours *predecessors = &flow->graph.predecessors;
    uint32_t block = flow->blocks[user], first_edge = predecessors->starts[block];
    if (inst->op == OP_PHI && inst->count != predecessors->starts[block + 1] - first_edge)
        return false;
    FOR_RANGE (i, inst->count) {
        Value value = operands(inst)[i];
        if (!value || is_global(value) || function->body.insts[value].op == OP_LOCAL)
            continue; /* a local may outlive the arm that declares it */
        if (inst->op == OP_PHI ? !dominates(&flow->graph, flow->blocks[value], predecessors->nodes[first_edge + i])
                               : value >= user || !dominates(&flow->graph, flow->blocks[value], block))
            return false;
    }
    return true;
}

void validate_dominance(const Module *module, const char *after_step) {
    Arena *scratch = module->job->scratch, mark = *scratch;
    FOR_EACH_FUNCTION (function, module) {
        ControlFlow flow = make_control_flow(scratch, function);
        FOR_EACH_INST (value, function)
            if (!operands_dominate(&flow, function, value))
                fail(module->job, at(function->body.origins[value].position),
                     "internal error after %s: an operand of %%%lu in '%s' does not dominate it", after_step,
                     (unsigned long)value, function->name);
    }
    arena_rewind(scratch, mark);
}

/* Instructions go by the numbers that --dump ir gives them. */
static void print_blocks(Text *text, const Function *function, const ControlFlow *flow) {
    Value value = 1;
    FOR_RANGE (block, flow->graph.node_count) {
        bool reached = flow->graph.sizes[block];
        if (reached)
            text_printf(text, "    f%lu_%lu [label=\"block %lu\\l", (unsigned long)function->index,
                        (unsigned long)block, (unsigned long)block);
        for (; value < function->body.count && flow->blocks[value] == block; value++)
            if (reached && function->body.insts[value].op != OP_NOP)
                text_printf(text, "%%%lu %s\\l", (unsigned long)value, op_name(function->body.insts[value].op));
        text_string(text, reached ? "\"];\n" : "");
    }
}

static void print_arrow(Text *text, const Function *function, uint32_t from, uint32_t to, const char *style) {
    unsigned long index = function->index;
    text_printf(text, "    f%lu_%lu -> f%lu_%lu%s;\n", index, (unsigned long)from, index, (unsigned long)to, style);
}

void print_control_flow(Text *text, const Module *module) {
    Arena *scratch = module->job->scratch, mark = *scratch;
    text_string(text, "digraph {\n  node [shape=box fontname=monospace];\n");
    FOR_EACH_FUNCTION (function, module) {
        if (!function->body.count)
            continue;
        ControlFlow flow = make_control_flow(scratch, function);
        const Graph *graph = &flow.graph;
        text_printf(text, "  subgraph cluster_%lu {\n    label=", (unsigned long)function->index);
        text_json_string(text, function->name);
        text_string(text, ";\n");
        print_blocks(text, function, &flow);
        FOR_RANGE (block, graph->node_count) {
            for (uint32_t arc = graph->successors.starts[block]; arc < graph->successors.starts[block + 1]; arc++)
                print_arrow(text, function, block, graph->successors.nodes[arc], "");
            if (graph->dominators[block] != NO_NODE)
                print_arrow(text, function, graph->dominators[block], block,
                            " [style=dashed color=blue constraint=false]");
        }
        text_string(text, "  }\n");
    }
    text_string(text, "}\n");
    arena_rewind(scratch, mark);
}
