/* Questions that several passes ask of an instruction stream. */
#ifndef OPT_STRUCTURE_H
#define OPT_STRUCTURE_H

#include "ir/cfg.h"
#include "ir/constant.h"

static inline bool is_undefined(const Module *module, Value value) {
    return is_global(value) && global_inst(module, value)->op == OP_UNDEFINED;
}

/* The first instruction with that operation, or none. */
Value find_op(const Function *function, Op op);

/* Who can change what a place holds. */
typedef enum Memory {
    MEMORY_OWN,      /* this invocation */
    MEMORY_SHARED,   /* others too, but that need only show after a barrier or an atomic operation */
    MEMORY_CONSTANT, /* nobody */
    MEMORY_VOLATILE  /* anybody at any time: every access stays */
} Memory;

Memory place_memory(const Function *function, Value place);

/* Whether an intrinsic is given a place, which it may then write whatever its traits say. */
bool is_given_place(const Function *function, const Value *values, uint32_t count);

#endif
