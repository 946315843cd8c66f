/* Where the parts of a variable lie, on a machine of four-channel registers. Offsets count channels: 4 is the start of
 * the second register. Each vector or column has a register to itself, except in a block, which keeps its layout, and
 * among clip and cull distances, which lie end to end. */
#ifndef BACK_COMMON_PLACES_H
#define BACK_COMMON_PLACES_H

#include "ir/ir.h"

typedef struct Place {
    const Variable *variable; /* NULL in a local */
    const Type *type;
    /* From the start of the variable, the block or the built-in; in an input or output, from location 0. */
    uint32_t offset;
    uint32_t element;       /* which vertex, or which block of an array of them */
    uint32_t vector_stride; /* between components: more than 1 in a column of a row-major matrix */
    uint32_t flags;         /* QualifierFlags of the variable and of the members on the way */
    uint16_t builtin;
    uint8_t packing;
    bool in_buffer;
    bool picks_element; /* its parts differ in `element` */
} Place;

Place variable_place(const Variable *variable);

static inline Place local_place(const Type *type) {
    return (Place){.type = type, .vector_stride = 1};
}

typedef struct MemberOffsets MemberOffsets;

/* Where a member lies depends on all those before it, so each struct's are worked out once. Start one with its module.
 */
typedef struct Placer {
    const Module *module;
    MemberOffsets **by_type;
} Placer;

/* A member, an element, a column or a component. An index out of range gives the last. */
Place place_part(Placer *placer, const Place *whole, uint32_t index);

/* Channels from one part of an array or a matrix to the next. */
uint32_t place_stride(const Place *whole);

/* The registers that a type takes outside blocks; an opaque value counts as one. */
uint32_t register_count(const Type *type);

/* The most channels that one of those registers uses. */
uint32_t widest_vector(const Type *type);

#endif
