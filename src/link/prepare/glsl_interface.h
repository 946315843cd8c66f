/* Fits a program's interface to a version of GLSL other than its own. */
#ifndef LINK_PREPARE_GLSL_INTERFACE_H
#define LINK_PREPARE_GLSL_INTERFACE_H

#include "link/link.h"

/* What that version has. */
typedef struct GlslInterface {
    bool compatibility; /* fixed-function inputs and state */
    bool frag_color;    /* gl_FragColor and gl_FragData */
    bool varying_locations, uniform_blocks, base_instance, subroutines;
    const char *(*free_spelling)(Arena *arena, const char *name);
} GlslInterface;

/* Reflects the program, with the source's names, sets and bindings, and lists there what each resource has become. No
 * function may have an opaque parameter. */
void prepare_for_glsl(Program *program, const GlslInterface *target);

/* ---- combined_samplers.c ---- */

typedef struct Combination {
    Variable *combined;
    const Variable *texture, *sampler;
    int32_t sampler_element; /* or UNSET */
} Combination;

typedef Array(Combination) CombinationArray;

/* Gives each pair of a texture and a sampler that the code uses a variable, and removes what is then unused. */
CombinationArray combine_samplers(Module *module);

#endif
