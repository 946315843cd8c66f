/* What the two halves of the backward sweep share. */
#ifndef OPT_DEAD_CODE_H
#define OPT_DEAD_CODE_H

#include "opt/structure.h"

enum { ALL_COMPONENTS = 15 };

typedef struct Node {
    union {
        Value construct; /* the first marker of the one that it lies in */
        Value moved_to;  /* while closing up */
    };
    /* Of a local or a first marker: the first instruction that waits for it. Of one that waits: the next. */
    Value link;
    uint8_t needed; /* a bit for each component of a vector; for anything else, any bit */
} Node;

/* For an instruction that gathers a vector: the components of its operands, counted on from one to the next. */
static inline unsigned gathered_components(const Inst *inst, unsigned needed) {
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

void close_up(Function *function, Node *nodes);

#endif
