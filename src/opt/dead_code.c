/* The backward sweep. Nothing is live until an effect needs it, and then only in the components that are needed. A
 * construct is live if something in it is, so whole loops go. Its jumps, like the stores to a local, wait for their
 * target to prove live. What lies behind the sweep when it becomes live, as round a loop, goes on a work list; each
 * instruction can gain components four times at most. The live ones are then closed up in place. */
#include "opt/dead_code.h"

#include "opt/survey.h"

typedef struct Nesting {
    Value construct, breakable, loop; /* first markers */
} Nesting;

typedef struct Liveness {
    Function *function;
    Arena *scratch;
    Node *nodes;
    const bool *inert; /* by function, or NULL: a call to it does nothing but give a value */
    bool has_effects;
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

static bool must_stay(const Liveness *liveness, const Inst *inst) {
    const Function *function = liveness->function;
    switch (inst->op) {
    case OP_END_LOOP: return !(inst->flags & INST_REACHED); /* nothing follows that could take the loop's place */
    case OP_CALL: return !liveness->inert || !liveness->inert[inst->immediate];
    case OP_PARAMETER:
    case OP_REFERENCE: return true;
    case OP_LOAD:
    case OP_IMAGE_LOAD: return place_memory(function, operand(inst, 0)) == MEMORY_VOLATILE;
    case OP_WHILE:
    case OP_BREAK:
    case OP_CONTINUE: return false;
    case OP_STORE: return inst_of(function, place_root(function, inst->few[0]))->op != OP_LOCAL;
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
    if (must_stay(liveness, inst)) {
        node->needed = ALL_COMPONENTS;
        liveness->has_effects |= inst->op != OP_PARAMETER && inst->op != OP_REFERENCE && inst->op != OP_RETURN;
    } else if (inst->op == OP_STORE) {
        wait_for(liveness, value, place_root(function, inst->few[0]));
    } else if (inst->op == OP_BREAK || inst->op == OP_WHILE || inst->op == OP_END_LOOP) {
        wait_for(liveness, value, nesting->breakable);
    } else if (inst->op == OP_CONTINUE) {
        wait_for(liveness, value, nesting->loop);
    }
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

/* Says whether what is left has effects. */
static bool clean(Function *function, const bool *inert) {
    Arena *scratch = function->module->job->scratch, mark = *scratch;
    Liveness liveness = {function, scratch, NEW_ARRAY(scratch, Node, function->body.count), inert};
    find_live(&liveness);
    undefine_dead_operands(&liveness);
    close_up(function, liveness.nodes);
    arena_rewind(scratch, mark);
    return liveness.has_effects;
}

void remove_dead_code(Function *function) {
    clean(function, NULL);
}

void remove_module_dead_code(Module *module) {
    Arena *scratch = module->job->scratch, mark = *scratch;
    bool *inert = NEW_ARRAY(scratch, bool, module->functions.count);
    FOR_RANGE (i, module->functions.count)
        inert[i] = !clean(module->functions.items[i], inert);
    arena_rewind(scratch, mark);
    drop_uncalled_functions(module);
}
