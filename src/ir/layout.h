/* Where things lie in a buffer (OpenGL 4.6, 7.6.2.2; GL_EXT_scalar_block_layout), and how many locations they take.
 * An unsized array counts as one element. Sizes saturate. */
#ifndef IR_LAYOUT_H
#define IR_LAYOUT_H

#include "base/job.h"
#include "ir/type.h"

/* A block goes by its own packing, and by its members' matrix order. */
Extent type_extent(const Type *type, Packing packing, bool row_major);
uint32_t array_stride(const Type *array, Packing packing, bool row_major);
uint32_t matrix_stride(const Type *matrix, Packing packing, bool row_major);

/* A struct's members take the matrix order of the block member that holds them. */
static inline bool member_is_row_major(const Member *member, bool inherited) {
    return inherited || member->qualifiers.flags & QUALIFIER_ROW_MAJOR;
}

/* The offset of the next member of a struct or block. `end` starts at 0, and is moved past the member. */
uint32_t place_member(const Member *member, Packing packing, bool row_major, uint32_t *end);

/* Reports each member of a block that starts inside another. */
void report_overlaps(Job *job, const Member *members, uint32_t count, Packing packing);

/* What a type holds at any depth. */
typedef enum Tally {
    TALLY_COMPONENTS,        /* a 64-bit number is two, and something opaque is none */
    TALLY_LOCATIONS,         /* as an input or an output */
    TALLY_UNIFORM_LOCATIONS, /* one for each value of a basic type */
    TALLY_SAMPLERS,
    TALLY_IMAGES,
    TALLY_ATOMIC_COUNTERS,
    TALLY_OPAQUE_LEAVES, /* an array of something opaque is one */
    TALLY_COUNT
} Tally;

uint32_t tally(const Type *type, Tally what);

/* Worked out once, so that nested structs cost no more than their declarations. */
typedef struct Measures {
    Extent extents[LAYOUT_RULE_COUNT * 2]; /* by rule and matrix order */
    uint32_t tallies[TALLY_COUNT];
} Measures;

/* NULL for a small struct, which is measured when asked: most are never laid out. */
const Measures *measure_struct(Arena *arena, const Type *type);

/* GLSL 4.60, 4.4.1. Among OpenGL's vertex inputs, a wide 64-bit vector takes one location and not two. */
uint32_t location_count(const Type *type, bool opengl_vertex_input);

#endif
