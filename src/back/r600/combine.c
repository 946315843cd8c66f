/* Removes what nothing needs, channel by channel, and merges nodes that one instruction can do. */
#include "back/r600/code.h"

static bool has_effect(const Code *code, const Node *node) {
    if (node->kind == NODE_ALU)
        return r600_alu_info[node->op].flags & R600_KILLS || temp_at(code, node->results[0])->is_cell;
    return node->kind >= NODE_EXPORT;
}

void r600_remove_dead_nodes(Code *code) {
    Node *nodes = code->nodes.items;
    NodeId *next_edge = NEW_ARRAY(code->arena, NodeId, code->nodes.count); /* from a phi, through its edges */
    bool *is_needed = NEW_ARRAY(code->arena, bool, code->nodes.count);
    NodeId *pending = NEW_UNINITIALIZED(code->arena, NodeId, code->nodes.count);
    uint32_t pending_count = 0;
    FOR_RANGE (id, code->nodes.count) {
        if (nodes[id].kind == NODE_EDGE) {
            NodeId phi = temp_at(code, nodes[id].results[0])->definition;
            next_edge[id] = next_edge[phi];
            next_edge[phi] = id;
        } else if (has_effect(code, &nodes[id])) {
            is_needed[id] = true;
            pending[pending_count++] = id;
        }
    }
    while (pending_count) {
        const Node *node = &nodes[pending[--pending_count]];
        FOR_EACH_SOURCE (source, node) {
            if (source->kind != OPERAND_TEMP || temp_at(code, source->value)->uses++)
                continue;
            for (NodeId id = temp_at(code, source->value)->definition; id && !is_needed[id]; id = next_edge[id]) {
                is_needed[id] = true;
                pending[pending_count++] = id;
            }
        }
    }
    FOR_RANGE (id, code->nodes.count) {
        if (!is_needed[id])
            nodes[id].kind = NODE_DEAD;
        FOR_RANGE (i, 4) {
            const Temp *result = temp_at(code, nodes[id].results[i]);
            if (!result->uses && !result->is_cell)
                nodes[id].results[i] = 0;
        }
    }
}

typedef struct Combiner {
    Code *code;
    NodeId block_start;
    uint32_t *sum_uses; /* by temporary: the uses that are terms of an ADD */
} Combiner;

/* The ALU node that gives the operand, if it is in this block: merging must not move work into a loop. */
static Node *producer(const Combiner *combiner, Operand operand) {
    NodeId id = operand.kind == OPERAND_TEMP ? temp_at(combiner->code, operand.value)->definition : 0;
    Node *node = &combiner->code->nodes.items[id];
    return id > combiner->block_start && node->kind == NODE_ALU ? node : NULL;
}

static Node *sole_producer(const Combiner *combiner, Operand operand) {
    Node *node = producer(combiner, operand);
    return node && temp_at(combiner->code, operand.value)->uses == 1 ? node : NULL;
}

static void count_use(Code *code, Operand operand, int change) {
    if (operand.kind == OPERAND_TEMP)
        temp_at(code, operand.value)->uses += change;
}

static void drop_use(Code *code, Node *node) {
    if (--temp_at(code, node->results[0])->uses)
        return;
    node->kind = NODE_DEAD;
    FOR_EACH_SOURCE (source, node)
        count_use(code, *source, -1);
}

/* The MOV that clamps, or the multiplication by 2, 4 or a half, becomes a modifier of the instruction before it. */
static void fold_into_producer(const Combiner *combiner, Node *node, unsigned omod) {
    Code *code = combiner->code;
    Node *earlier = sole_producer(combiner, node->sources[0]);
    if (!earlier || node->sources[0].modifiers || earlier->clamp || earlier->op == R600_ALU_CUBE ||
        r600_alu_info[earlier->op].flags & R600_INTEGER_RESULT || (omod && (earlier->omod || earlier->op >= R600_OP3)))
        return;
    earlier->omod |= omod;
    earlier->clamp = node->clamp;
    earlier->results[0] = node->results[0];
    temp_at(code, node->results[0])->definition = (NodeId)(earlier - code->nodes.items);
    node->kind = NODE_DEAD;
}

static void fold_scale(const Combiner *combiner, Node *node) {
    static const float scales[] = {[R600_OMOD_DOUBLE] = 2, [R600_OMOD_QUADRUPLE] = 4, [R600_OMOD_HALVE] = 0.5f};
    for (unsigned omod = R600_OMOD_DOUBLE; omod <= R600_OMOD_HALVE; omod++)
        if (is_literal(node->sources[1], scales[omod]))
            fold_into_producer(combiner, node, omod);
}

static bool is_fusable_product(const Combiner *combiner, Operand term) {
    const Node *product = producer(combiner, term);
    return product && product->op == R600_ALU_MUL_IEEE && !product->omod && !product->clamp && !product->has_index &&
           !((term.modifiers | product->sources[0].modifiers | product->sources[1].modifiers) & ABSOLUTE) &&
           temp_at(combiner->code, term.value)->uses <= combiner->sum_uses[term.value];
}

/* MULADD rounds its product, so this changes no result. Of two products, the later is likelier to be waited for. */
static void fuse_sum(const Combiner *combiner, Node *node) {
    Operand term = node->sources[0], addend = node->sources[1];
    if (is_fusable_product(combiner, addend) && (!is_fusable_product(combiner, term) || addend.value > term.value)) {
        term = node->sources[1];
        addend = node->sources[0];
    }
    if (!is_fusable_product(combiner, term) || addend.modifiers & ABSOLUTE)
        return;
    Node *product = producer(combiner, term);
    node->op = R600_ALU_MULADD_IEEE;
    node->count = 3;
    node->sources[0] = term.modifiers & NEGATED ? negated(product->sources[0]) : product->sources[0];
    node->sources[1] = product->sources[1];
    node->sources[2] = addend;
    FOR_RANGE (i, 2)
        count_use(combiner->code, product->sources[i], 1);
    drop_use(combiner->code, product);
}

/* An instruction can index the constant file for itself, as long as all its operands have the same index. */
static void fold_indexed_uniforms(const Combiner *combiner, Node *node) {
    FOR_RANGE (i, node->count - node->has_index) {
        Node *load = sole_producer(combiner, node->sources[i]);
        if (!load || load->op != R600_ALU_MOV || load->sources[0].kind != OPERAND_UNIFORM || !load->has_index ||
            load->clamp || load->omod || load->sources[0].modifiers != INDEXED || node->has_index)
            continue;
        Operand *sources = NEW_UNINITIALIZED(combiner->code->arena, Operand, node->count + 1);
        node->sources = memcpy(sources, node->sources, node->count * sizeof *sources);
        uint8_t modifiers = sources[i].modifiers;
        sources[i] = load->sources[0];
        sources[i].modifiers |= modifiers;
        sources[node->count++] = load->sources[1];
        node->has_index = true;
        load->kind = NODE_DEAD;
    }
}

static void combine_arithmetic(const Combiner *combiner, Node *node) {
    if (node->op == R600_ALU_ADD)
        fuse_sum(combiner, node);
    else if (node->op == R600_ALU_MUL_IEEE)
        fold_scale(combiner, node);
    else if (node->op == R600_ALU_MOV && node->clamp)
        fold_into_producer(combiner, node, R600_OMOD_NONE);
}

static void for_each_alu_node(Combiner *combiner, void (*visit)(const Combiner *, Node *)) {
    combiner->block_start = 0;
    FOR_RANGE (id, combiner->code->nodes.count) {
        Node *node = &combiner->code->nodes.items[id];
        if (is_marker(node))
            combiner->block_start = id;
        else if (node->kind == NODE_ALU && !is_reduction(node->op))
            visit(combiner, node);
    }
}

static void count_terms(const Combiner *combiner, Node *node) {
    FOR_RANGE (i, node->op == R600_ALU_ADD ? 2 : 0)
        if (node->sources[i].kind == OPERAND_TEMP)
            combiner->sum_uses[node->sources[i].value]++;
}

void r600_combine(Code *code) {
    Combiner combiner = {code, 0, NEW_ARRAY(code->arena, uint32_t, code->temps.count)};
    for_each_alu_node(&combiner, count_terms);
    for_each_alu_node(&combiner, combine_arithmetic);
    for_each_alu_node(&combiner, fold_indexed_uniforms);
}
