/* Where things lie in a buffer (OpenGL 4.6, 7.6.2.2; GL_EXT_scalar_block_layout), and how many locations they take.
 * An unsized array counts as one element. Sizes saturate. */
#ifndef IR_LAYOUT_H
#define IR_LAYOUT_H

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

/* Fills a struct's table of extents, so that nested structs cost no more than their declarations. */
void measure_struct(const Type *type, Extent extents[LAYOUT_RULE_COUNT * 2]);

/* GLSL 4.60, 4.4.1. Among OpenGL's vertex inputs, a wide 64-bit vector takes one location and not two. */
uint32_t location_count(const Type *type, bool opengl_vertex_input);

#endif
