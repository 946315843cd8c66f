/* Where a program's uniforms, blocks and samplers go, and the tables that tell the host. */
#ifndef BACK_R600_RESOURCES_H
#define BACK_R600_RESOURCES_H

#include "back/r600/gsh.h"
#include "link/link.h"

typedef struct Binding {
    bool is_used;
    uint8_t bank;    /* of a block, or of the first of an array of them; CONSTANT_FILE for uniform registers */
    uint32_t offset; /* in words, of a loose uniform or a constant table */
    uint8_t *units;  /* of its samplers, by their register within the variable */
} Binding;

typedef struct Resources {
    Binding *bindings; /* by variable */
    swz_gx2_program tables;
} Resources;

/* Fills the entry of each stage that the program has. One mode serves both: uniform registers, unless the program has
 * blocks, does not fit, or the options place the block of loose uniforms. Sets the reflection's block bindings. */
void r600_lay_out_resources(Program *program, Resources resources[SWZ_STAGE_COUNT]);

/* A private variable that only holds constants lies among the loose uniforms, as their initial values. */
static inline bool is_constant_table(const Variable *variable) {
    return variable->storage == STORAGE_PRIVATE && variable->initializer &&
           variable->qualifiers.flags & QUALIFIER_READONLY;
}

uint32_t r600_variable_type(const Type *type);

#endif
