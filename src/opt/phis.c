/* Out of SSA form. Each phi gets a local of its own, stored on every edge and loaded where the phi stood. No two phis
 * share one, so the order of the stores does not matter, nor does a store on an edge that is then not taken. */
#include "ir/rewrite.h"
#include "opt/opt.h"
#include "opt/structure.h"

/* A marker that edges lead to, and how many of them have been passed. */
typedef struct Join {
    Value marker;
    uint32_t edge_count;
} Join;

typedef struct Construct {
    Value first;
    Join exit, continuing;
    uint32_t breakable, loop; /* indices of the innermost such constructs */
} Construct;

typedef struct PhiRemover {
    Rewriter rewriter;
    Value *locals; /* by old phi */
    Array(Construct) open;
} PhiRemover;

static void store_edge(PhiRemover *remover, Value marker, uint32_t edge) {
    Rewriter *rewriter = &remover->rewriter;
    FOR_EACH_PHI (phi, &rewriter->old, marker) {
        Value value = remapped(rewriter, operands(&rewriter->old.body.insts[phi])[edge]);
        if (!is_undefined(rewriter->builder.module, value))
            build_store(&rewriter->builder, remover->locals[phi], value);
    }
}

static void store_next_edge(PhiRemover *remover, Join *join) {
    store_edge(remover, join->marker, join->edge_count++);
}

static void open_construct(PhiRemover *remover, Value first) {
    Rewriter *rewriter = &remover->rewriter;
    const Inst *insts = rewriter->old.body.insts;
    Construct construct = remover->open.count ? *array_last(&remover->open) : (Construct){0};
    construct.first = first;
    construct.breakable = insts[first].op == OP_IF ? construct.breakable : remover->open.count;
    construct.loop = insts[first].op == OP_LOOP ? remover->open.count : construct.loop;
    construct.continuing = (Join){insts[first].immediate};
    for (Value marker = first;; marker = insts[marker].immediate) {
        FOR_EACH_PHI (phi, &rewriter->old, marker) {
            rewrite_visit(rewriter, phi);
            remover->locals[phi] =
                build_local(&rewriter->builder, insts[phi].type, rewriter->old.body.origins[phi].name);
        }
        if (closes_construct(insts[marker].op)) {
            construct.exit = (Join){marker};
            break;
        }
        if (insts[marker].op != OP_CONTINUING)
            store_edge(remover, marker, 0);
    }
    array_push(rewriter->builder.module->job->scratch, &remover->open, construct);
    rewrite_visit(rewriter, first);
}

/* Stores on the edges that leave at a marker or a jump within a construct. */
static void store_edges(PhiRemover *remover, Value value, const Inst *inst) {
    Construct *construct = array_last(&remover->open);
    switch (inst->op) {
    case OP_BREAK:
    case OP_WHILE: store_next_edge(remover, &remover->open.items[construct->breakable].exit); break;
    case OP_CONTINUE: store_next_edge(remover, &remover->open.items[construct->loop].continuing); break;
    case OP_CONTINUING: store_next_edge(remover, &construct->continuing); break;
    case OP_CASE:
    case OP_DEFAULT: store_edge(remover, value, 1); break;
    case OP_END_LOOP:
        store_edge(remover, construct->first, 1);
        if (inst->count)
            store_next_edge(remover, &construct->exit);
        break;
    default: store_next_edge(remover, &construct->exit); break;
    }
}

void remove_phis(Function *function) {
    if (!find_op(function, OP_PHI))
        return;
    PhiRemover remover = {0};
    Rewriter *rewriter = &remover.rewriter;
    rewrite_start(rewriter, function);
    remover.locals = NEW_UNINITIALIZED(function->module->job->scratch, Value, rewriter->old.body.count);
    FOR_EACH_INST (value, &rewriter->old) {
        const Inst *inst = rewrite_visit(rewriter, value);
        if (opens_construct(inst->op))
            open_construct(&remover, value);
        else if (inst->op > OP_PHI && inst->op < OP_RETURN && rewriter->builder.reachable)
            store_edges(&remover, value, inst);
        remover.open.count -= closes_construct(inst->op);
        rewriter->remap[value] =
            inst->op == OP_PHI ? build_load(&rewriter->builder, remover.locals[value]) : rewrite_copy(rewriter, value);
    }
    rewrite_finish(rewriter);
}
