/* What the files that build the reflection share. All that they give out lies in the job's results arena. */
#ifndef LINK_REFLECT_REFLECT_H
#define LINK_REFLECT_REFLECT_H

#include "link/leaves.h"
#include "link/linker.h"

void reflect_resources(const Program *program, swz_reflection *reflection);

const char *result_string(Job *job, const char *text);

/* With "[0]" for an array. */
const char *leaf_name(Job *job, const Leaf *leaf);

/* What a leaf of the built-in state holds at first; none for zero. */
Value first_state(Module *module, const Leaf *leaf);

/* Of a numeric constant, or an array of them. */
swz_values reflect_values(Module *module, Value constant);

#endif
