/* The backward sweep. Nothing is live until an effect needs it, and then only in the components that are needed. A
 * construct is live if something in it is, so whole loops go. Its jumps, like the stores to a local, wait for their
 * target to prove live. What lies behind the sweep when it becomes live, as round a loop, goes on a work list; each
 * instruction can gain components four times at most. The live ones are then closed up in place. */
#include "opt/opt.h"
#include "opt/structure.h"

enum { ALL_COMPONENTS = 15 };

typedef struct Node {
    union {
        Value construct; /* the first marker of the one that it lies in */
        Value moved_to;  /* while closing up */
    };
    /* Of a local or a first marker: the first instruction that waits for it. Of one that waits: the next. */
    Value link;
    uint8_t needed;
} Node;

typedef struct Nesting {
    Value construct, breakable, loop; /* first markers */
} Nesting;

typedef struct Liveness {
    Function *function;
    Arena *scratch;
    Node *nodes;
    Value cursor;
    WordArray work;
    WordArray partial; /* live instructions that do not need all their operands */
} Liveness;

static inline void need(Liveness *liveness, Value value, unsigned components) {
    if (is_global(value) || !(components & ~liveness->nodes[value].needed))
        return;
    liveness->nodes[value].needed |= components;
    if (UNLIKELY(value >= liveness->cursor))
        array_push(liveness->scratch, &liveness->work, value);
}

/* For an instruction that gathers a vector: the components of its operands, counted on from one to the next. */
static unsigned gathered_components(const Inst *inst, unsigned needed) {
    unsigned rows = inst->type->rows, gathered = 0;
    needed &= (1u << rows) - 1;
    if (inst->op == OP_CONSTRUCT)
        return needed;
    if (inst->op == OP_INSERT)
        return (needed & ~(1u << inst->immediate)) | (needed >> inst->immediate & 1) << rows;
    FOR_RANGE (i, rows)
        gathered |= (needed >> i & 1) << swizzle_lane(inst->immediate, i);
    return gathered;
}

static inline void propagate(Liveness *liveness, Value value) {
    const Function *function = liveness->function;
    const Inst *inst = &function->body.insts[value];
    const Node *node = &liveness->nodes[value];
    const Value *values = operands(inst);
    unsigned components = op_traits[inst->op] & TRAIT_BY_COMPONENT ? node->needed : ALL_COMPONENTS;
    need(liveness, node->construct, ALL_COMPONENTS);
    switch (inst->op) {
    case OP_CONSTRUCT:
    case OP_INSERT:
    case OP_SWIZZLE:
    case OP_SHUFFLE:
        if (inst->type->kind != TYPE_VECTOR)
            break;
        components = gathered_components(inst, node->needed);
        FOR_RANGE (i, inst->count) {
            unsigned rows = type_of(function, values[i])->rows;
            if (!(components & ((1u << rows) - 1)))
                array_push(liveness->scratch, &liveness->partial, value);
            need(liveness, values[i], components & ((1u << rows) - 1));
            components >>= rows;
        }
        return;
    case OP_EXTRACT:
        if (type_of(function, values[0])->kind == TYPE_VECTOR)
            components = 1u << inst->immediate;
        break;
    case OP_STORE: components = inst->immediate ? inst->immediate : ALL_COMPONENTS; break;
    case OP_DIVIDE:
    case OP_REMAINDER: /* an undefined divisor would be undefined behaviour */
        components = scalar_is_float(inst->type->scalar) ? components : ALL_COMPONENTS;
        break;
    case OP_SELECT:
    case OP_CONVERT:
    case OP_PHI: components = node->needed; break;
    case OP_LOCAL:
    case OP_LOOP:
    case OP_SWITCH:
    case OP_REGION:
        for (Value waiting = node->link; waiting; waiting = liveness->nodes[waiting].link)
            need(liveness, waiting, ALL_COMPONENTS);
        liveness->nodes[value].link = NO_VALUE;
        break;
    default: break;
    }
    FOR_RANGE (i, inst->count)
        need(liveness, values[i], components);
}

static void wait_for(Liveness *liveness, Value value, Value target) {
    liveness->nodes[value].link = liveness->nodes[target].link;
    liveness->nodes[target].link = value;
}

static bool must_stay(const Function *function, const Inst *inst) {
    switch (inst->op) {
    case OP_PARAMETER:
    case OP_REFERENCE: return true;
    case OP_LOAD:
    case OP_IMAGE_LOAD: return place_memory(function, operand(inst, 0)) == MEMORY_VOLATILE;
    case OP_INTRINSIC: return inst_traits(inst) & TRAIT_WRITES || is_given_place(function, operands(inst), inst->count);
    default: return op_traits[inst->op] & (TRAIT_WRITES | TRAIT_JUMP);
    }
}

/* Notes where an instruction lies, and what makes it live. */
static inline void classify(Liveness *liveness, Value value, const Nesting *nesting) {
    const Function *function = liveness->function;
    const Inst *inst = &function->body.insts[value];
    Node *node = &liveness->nodes[value];
    node->construct = nesting->construct;
    if (inst->op >= OP_CONSTRUCT && inst->op < OP_IMAGE_LOAD)
        return;
    Value root;
    if (inst->op == OP_STORE && inst_of(function, root = place_root(function, inst->few[0]))->op == OP_LOCAL)
        wait_for(liveness, value, root);
    else if (inst->op == OP_END_LOOP && !(inst->flags & INST_REACHED))
        node->needed = ALL_COMPONENTS; /* nothing follows it that could take its place */
    else if (inst->op == OP_BREAK || inst->op == OP_WHILE || inst->op == OP_END_LOOP)
        wait_for(liveness, value, nesting->breakable);
    else if (inst->op == OP_CONTINUE)
        wait_for(liveness, value, nesting->loop);
    else if (must_stay(function, inst))
        node->needed = ALL_COMPONENTS;
}

/* A phi needs the construct whose edges it tells apart, which may be the one that has just ended. */
static Value construct_of_phi(const Inst *insts, Value phi, Value *marker, Value enclosing) {
    if (!*marker || *marker > phi)
        for (*marker = phi; insts[*marker].op <= OP_PHI;)
            --*marker;
    return closes_construct(insts[*marker].op) ? insts[*marker].immediate : enclosing;
}

static void find_live(Liveness *liveness) {
    const Inst *insts = liveness->function->body.insts;
    Array(Nesting) outer = {0};
    Nesting nesting = {0};
    Value phi_marker = NO_VALUE;
    liveness->nodes[NO_VALUE].needed = ALL_COMPONENTS;
    for (Value value = liveness->function->body.count; --value;) {
        const Inst *inst = &insts[value];
        if (inst->op > OP_PHI && closes_construct(inst->op)) {
            array_push(liveness->scratch, &outer, nesting);
            nesting.construct = inst->immediate;
            nesting.breakable = inst->op == OP_END_IF ? nesting.breakable : inst->immediate;
            nesting.loop = inst->op == OP_END_LOOP ? inst->immediate : nesting.loop;
        } else if (value == nesting.construct) {
            nesting = array_pop(&outer);
        }
        classify(liveness, value, &nesting);
        if (inst->op == OP_PHI)
            liveness->nodes[value].construct = construct_of_phi(insts, value, &phi_marker, nesting.construct);
        if (!liveness->nodes[value].needed)
            continue;
        liveness->cursor = value;
        for (Value next = value;; next = array_pop(&liveness->work)) {
            propagate(liveness, next);
            if (!liveness->work.count)
                break;
        }
    }
}

/* ---- Closing up ---- */

typedef struct Closer {
    Function *function;
    Node *nodes;
    Value count, marker; /* new Values: the next, and that of the latest marker */
    WordArray loop_phis;
} Closer;

static inline Value moved(const Closer *closer, Value value) {
    return is_global(value) ? value : closer->nodes[value].moved_to;
}

/* A vector may be gathered from something dead, in components that are dead too. Gives what can stand for it, if any.
 */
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

/* Only a gathered vector can be live and name what is dead. Its types are needed before anything has moved. */
static void undefine_dead_operands(const Liveness *liveness) {
    Function *function = liveness->function;
    FOR_EACH (Value, value, &liveness->partial) {
        Inst *inst = &function->body.insts[*value];
        FOR_RANGE (i, inst->count)
            if (!is_global(inst->few[i]) && !liveness->nodes[inst->few[i]].needed)
                inst->few[i] = undefined_value(function->module, type_of(function, inst->few[i]));
    }
}

static void close_up(Function *function, Node *nodes) {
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

void remove_dead_code(Function *function) {
    Arena *scratch = function->module->job->scratch, mark = *scratch;
    Liveness liveness = {function, scratch, NEW_ARRAY(scratch, Node, function->body.count)};
    find_live(&liveness);
    undefine_dead_operands(&liveness);
    close_up(function, liveness.nodes);
    arena_rewind(scratch, mark);
}
