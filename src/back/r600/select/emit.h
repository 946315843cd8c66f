/* Adds scalar arithmetic to the stream, simplifying it, and reusing a node that already computes the same. */
#ifndef BACK_R600_SELECT_EMIT_H
#define BACK_R600_SELECT_EMIT_H

#include "back/r600/code.h"
#include "base/hash.h"

typedef struct Emitter {
    Code *code;
    bool precise; /* what is added now must be computed as written */
    HashIndex numbered;
    WordArray in_reach; /* the numbered nodes that every thread here has run */
} Emitter;

/* A node with one result. A clamp is the MOV of r600_emit_saturate(). */
Operand r600_emit_node(Emitter *emitter, Node node);
Operand r600_emit(Emitter *emitter, R600AluOp op, Operand a, Operand b, Operand c);
Operand r600_emit_saturate(Emitter *emitter, Operand value);
Operand r600_emit_dot(Emitter *emitter, const Operand *a, const Operand *b, unsigned count);

/* A bool is a mask: all ones or zero. */
Operand r600_emit_test(Emitter *emitter, Test test, TestForm form);
Operand r600_emit_not(Emitter *emitter, Operand mask);
Operand r600_emit_select(Emitter *emitter, Operand mask, Operand if_true, Operand if_false, bool of_floats);
Operand r600_emit_mask_as_float(Emitter *emitter, Operand mask);

/* The comparison to branch or kill on, which the scheduler may yet turn into its opposite. */
Test r600_branch_test(const Emitter *emitter, Operand mask);

/* The node that gives an unmodified operand, if it has this operation and may be rearranged. */
const Node *r600_inexact_producer(const Emitter *emitter, Operand operand, R600AluOp op);

/* At the end of an arm or a loop, with `in_reach.count` as it was at the start. */
void r600_leave_scope(Emitter *emitter, uint32_t count);

static inline Operand emit1(Emitter *emitter, R600AluOp op, Operand a) {
    return r600_emit(emitter, op, a, (Operand){0}, (Operand){0});
}

static inline Operand emit2(Emitter *emitter, R600AluOp op, Operand a, Operand b) {
    return r600_emit(emitter, op, a, b, (Operand){0});
}

static inline Operand emit_sum(Emitter *emitter, Operand a, Operand b) {
    return emit2(emitter, R600_ALU_ADD, a, b);
}

static inline Operand emit_product(Emitter *emitter, Operand a, Operand b) {
    return emit2(emitter, R600_ALU_MUL_IEEE, a, b);
}

#endif
