/* What the forward sweep must know before it starts: which calls it inlines, and which places need memory. */
#ifndef OPT_SURVEY_H
#define OPT_SURVEY_H

#include "opt/opt.h"

typedef enum PlaceFact {
    PLACE_READ = 1 << 0,
    PLACE_WRITTEN = 1 << 1,
    PLACE_NEEDS_MEMORY = 1 << 2, /* indexed by a variable, or handed to something that wants an address */
    PLACE_CROSSES_CASE = 1 << 3, /* a local that one case of a switch declares and a later one uses */
    PLACE_SET_ONCE = 1 << 4      /* a local whose only write is of all of it, straight after its declaration */
} PlaceFact;

typedef struct LocalFacts {
    Value last_use;
    uint32_t facts;
} LocalFacts;

typedef struct FunctionPlan {
    Function source;     /* as it was before the sweep gave it a new body */
    LocalFacts *locals;  /* by the Value of a LOCAL or a REFERENCE */
    WordArray callees;   /* one for each call */
    uint64_t size;       /* in instructions, with what is inlined; saturating */
    uint64_t writes;     /* the variable_bit() of each variable that it or a callee may write */
    uint32_t depth;      /* at least that of its nested constructs, with what is inlined */
    uint32_t call_count; /* of calls to it */
    uint32_t early_returns;
    bool is_root;       /* main, a subroutine, or what an intrinsic calls */
    bool inlined;       /* at every call */
    bool kept;          /* it stays a function */
    bool outside_main;  /* its code may end up in another function than main */
    bool halts;         /* it or a callee may end the invocation */
    bool in_continuing; /* it may be called from where nothing may jump out */
    bool has_phis, seen;
} FunctionPlan;

typedef struct Survey {
    FunctionPlan *plans;     /* by Function.index */
    WordArray order;         /* of the functions that can run: callees first */
    uint8_t *variable_facts; /* by index, for private variables and outputs */
    uint32_t variable_count; /* passes may add more */
    uint8_t *leaf_counts;    /* of structs, by type id less the static types; split.c fills it in */
} Survey;

/* Variables may share a bit. */
static inline uint64_t variable_bit(uint32_t index) {
    return (uint64_t)1 << index % 64;
}

/* ---- call_graph.c. All memory is the job's scratch. ---- */

bool has_opaque_parameter(const Function *function);

/* With `optimizing`, functions are also inlined where that pays. Those that will be are given one exit. */
void plan_inlining(Survey *survey, Module *module, const OptSettings *settings, bool optimizing);

/* Drops the functions that are not kept, and numbers the others again, callees first. */
void drop_inlined_functions(const Survey *survey, Module *module);

/* For a module that has callees first. */
void drop_uncalled_functions(Module *module);

/* ---- returns.c ---- */

/* Each `if (c) return;` nests the rest one level deeper. A function with more of them takes a region instead. */
enum { MOST_GUARDS = 32 };

/* Leaves a function that has no phis with one RETURN, as its last instruction. */
void unify_returns(Function *function);

/* ---- survey.c ---- */

/* Also makes a constant table of each private variable that only ever holds its initializer. */
void survey_places(Survey *survey, Module *module);

#endif
