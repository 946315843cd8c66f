/* Moves the live instructions together, in place, and drops those that turn out only to pass a value on. */
#include "opt/dead_code.h"

typedef struct Closer {
    Function *function;
    Node *nodes;
    Value count, marker; /* new Values: the next, and that of the latest marker */
    WordArray loop_phis;
} Closer;

static inline Value moved(const Closer *closer, Value value) {
    return is_global(value) ? value : closer->nodes[value].moved_to;
}

/* A vector may be gathered from something dead, in components that are dead too. Gives what can replace it, if any. */
static Value drop_dead_sources(const Closer *closer, Inst *inst, unsigned needed) {
    unsigned gathered = gathered_components(inst, needed);
    if (inst->op == OP_INSERT && !(gathered >> inst->type->rows))
        return inst->few[0];
    if (inst->op != OP_SHUFFLE)
        return NO_VALUE;
    unsigned rows = type_of(closer->function, inst->few[0])->rows;
    bool from_first = gathered & ((1u << rows) - 1), from_second = gathered >> rows;
    if (from_first && from_second)
        return NO_VALUE;
    uint32_t lanes = 0;
    bool in_place = true;
    FOR_RANGE (i, inst->type->rows) {
        unsigned lane = needed >> i & 1 ? swizzle_lane(inst->immediate, i) - (from_second ? rows : 0) : 0;
        in_place &= lane == i || !(needed >> i & 1);
        lanes |= lane_bits(i, lane);
    }
    *inst = (Inst){inst->type, OP_SWIZZLE, inst->flags, 1, lanes, .few = {inst->few[from_second]}};
    return in_place && type_of(closer->function, inst->few[0]) == inst->type ? inst->few[0] : NO_VALUE;
}

/* The one value that a phi merely passes on, if that is in scope without it. */
static Value passed_on(const Closer *closer, const Inst *phi) {
    const Inst *marker = &closer->function->body.insts[closer->marker];
    const Value *values = operands(phi);
    FOR_RANGE (i, phi->count)
        if (values[i] != values[0])
            return NO_VALUE;
    return marker->op == OP_LOOP || is_global(values[0]) ||
                   (closes_construct(marker->op) && values[0] < marker->immediate)
               ? values[0]
               : NO_VALUE;
}

static void link_marker(Closer *closer, Value value, Inst *marker) {
    if (!opens_construct(marker->op))
        closer->function->body.insts[closer->nodes[value].link].immediate = closer->count;
    if (closes_construct(marker->op))
        marker->immediate = closer->nodes[marker->immediate].moved_to;
    else
        closer->nodes[marker->immediate].link = closer->count;
    closer->marker = closer->count;
}

static inline Value move(Closer *closer, Value value) {
    Stream *body = &closer->function->body;
    Inst *inst = &body->insts[value];
    Value *values = operands(inst), same = NO_VALUE;
    bool loops_back = inst->op == OP_PHI && inst->count == 2 && body->insts[closer->marker].op == OP_LOOP;
    if (loops_back && (values[1] == value || values[1] == values[0]))
        return moved(closer, values[0]);
    FOR_RANGE (i, inst->count - loops_back)
        values[i] = moved(closer, values[i]);
    if (loops_back)
        array_push(closer->function->module->job->scratch, &closer->loop_phis, closer->count);
    else if (inst->op == OP_PHI)
        same = passed_on(closer, inst);
    else if (op_traits[inst->op] & TRAIT_MARKER)
        link_marker(closer, value, inst);
    else if ((inst->op == OP_INSERT || inst->op == OP_SHUFFLE) && inst->type->kind == TYPE_VECTOR)
        same = drop_dead_sources(closer, inst, closer->nodes[value].needed);
    if (same)
        return same;
    body->insts[closer->count] = *inst;
    body->origins[closer->count] = body->origins[value];
    return closer->count++;
}

void close_up(Function *function, Node *nodes) {
    Closer closer = {function, nodes, .count = 1};
    FOR_EACH_INST (value, function) {
        Op op = function->body.insts[value].op;
        if (nodes[value].needed || (op_traits[op] & TRAIT_MARKER && !opens_construct(op)))
            nodes[value].moved_to = move(&closer, value);
        else if (op_traits[op] & TRAIT_MARKER)
            value = construct_end(function, value);
    }
    FOR_EACH (Value, phi, &closer.loop_phis)
        function->body.insts[*phi].few[1] = moved(&closer, function->body.insts[*phi].few[1]);
    function->body.count = closer.count;
}
