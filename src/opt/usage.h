/* How a module's code uses its variables, as it stands now. */
#ifndef OPT_USAGE_H
#define OPT_USAGE_H

#include "ir/ir.h"

typedef struct Usage {
    bool loaded, stored;
    bool addressed; /* given to something other than a load or a store */
    Value constant; /* what every store puts in the whole of it, if there is such a constant */
} Usage;

static inline bool is_named(Usage usage) {
    return usage.loaded || usage.stored || usage.addressed;
}

/* By the variable's index. */
Usage *find_usage(Arena *arena, const Module *module);

void remove_unnamed_privates(Module *module);

#endif
