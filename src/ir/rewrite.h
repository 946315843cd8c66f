/* The frame of a pass that copies a function and changes some of it. Most passes hand rewrite_function() a callback.
 * One that builds before or after the old code writes the loop itself, between rewrite_start() and rewrite_finish().
 *
 * Phis come through as long as the pass neither adds nor removes an edge to their markers. */
#ifndef IR_REWRITE_H
#define IR_REWRITE_H

#include "ir/builder.h"

typedef struct Rewriter {
    Builder builder;
    Function old;
    Value *remap;        /* by old Value */
    WordArray loop_phis; /* old ones, whose operands are mapped last */
    WordArray mapped;
    Arena scratch_mark;
} Rewriter;

/* What the pass takes from the job's scratch arena after this is freed by rewrite_finish(), and so is the old body. */
void rewrite_start(Rewriter *rewriter, Function *function);
void rewrite_finish(Rewriter *rewriter);

static inline Value remapped(const Rewriter *rewriter, Value old) {
    return is_global(old) ? old : rewriter->remap[old];
}

/* Gives the old instruction, and makes the builder use its position and flags. */
static inline const Inst *rewrite_visit(Rewriter *rewriter, Value old) {
    const Inst *inst = &rewriter->old.body.insts[old];
    rewriter->builder.position = rewriter->old.body.origins[old].position;
    rewriter->builder.flags = inst->flags & (INST_PRECISION | INST_PRECISE | INST_NONUNIFORM);
    return inst;
}

/* The old instruction's operands, mapped. They hold until the next call. */
Value *rewrite_operands(Rewriter *rewriter, const Inst *inst);

/* Copies the visited instruction. A member, an index or a load takes its type from its new place. */
Value rewrite_copy(Rewriter *rewriter, Value old);

/* Builds what stands for the visited instruction, and gives its value. rewrite_copy() keeps it as it is. */
typedef Value (*Replacer)(Rewriter *rewriter, Value old, const Inst *inst, void *user);
void rewrite_function(Function *function, Replacer replace, void *user);

#endif
