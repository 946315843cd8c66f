/* The optimiser. Each entry takes a linked module, with or without phis, and leaves valid IR. Functions that nothing
 * calls any more leave `functions`, which is numbered again; private variables that nothing names become `removed`. */
#ifndef OPT_OPT_H
#define OPT_OPT_H

#include "ir/ir.h"

/* All zeros is -O for SPIR-V: no float result changes. */
typedef struct OptSettings {
    bool for_size;
    /* The target is a vector machine with no driver's compiler behind it: use GLSL's latitude for floats that are not
     * `precise`, flatten more ifs, make DISCARD_IF, and leave values as wide as they are. */
    bool machine;
    bool inline_all;     /* or fail at the limit Instructions. CALL_SUBROUTINE stays, with the functions it may call. */
    bool unroll_all;     /* every loop that folding shows to end, unless it has a CONTINUE; other loops stay */
    bool unroll_indexed; /* likewise, but only loops that index something by a value that is not constant */
    bool flatten_all;    /* much longer ifs than usual become selects, if their arms have no effects */
} OptSettings;

void optimize_module(Module *module, const OptSettings *settings);

/* An output that the next stage alone can see: neither captured nor a built-in. */
typedef struct Connection {
    Variable *output;
    Variable *input; /* NULL if the next stage lacks it */
} Connection;

typedef struct LinkedStage {
    Module *module;
    Array(Connection) connections; /* to the next stage */
} LinkedStage;

/* Optimises stages given in the pipeline's order. A varying that is unread or constant becomes `removed` on both sides;
 * the others keep their locations. */
void optimize_stages(LinkedStage *stages, uint32_t count, const OptSettings *settings);

/* ---- Single steps, for targets that need them even at -O0 ---- */

typedef enum Inlining {
    INLINE_OPAQUE, /* functions with a parameter that holds something opaque */
    INLINE_ALL,
} Inlining;

/* Changes nothing else: locals stay locals. Costs a glance if there is nothing to inline. */
void inline_calls(Module *module, Inlining which);

/* Gives each specialization constant its default. The front end has fixed those that the options name. */
void freeze_specializations(Module *module);

/* Turns each phi into a local that is stored on each edge. */
void remove_phis(Function *function);

/* Drops instructions, and whole constructs, that have no effect and whose values nothing needs. */
void remove_dead_code(Function *function);

/* Likewise in every function, and also calls that have no effects, and the functions that are then uncalled. */
void remove_module_dead_code(Module *module);

/* Whether something is invariant or precise. An invariant output must come out the same in every shader that computes
 * it alike (GLSL 4.60, 4.8.1), so no rewrite that changes floats may depend on the code around. */
bool has_exact_outputs(const Module *module);

#endif
