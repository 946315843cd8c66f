/* Arithmetic on the vectors of GL_EXT_long_vector and GL_NV_cooperative_vector. The IR holds them as arrays, so it is
 * a loop over their components, which the optimiser may unroll. */
#ifndef FRONT_LONG_VECTORS_H
#define FRONT_LONG_VECTORS_H

#include "ir/builder.h"

typedef struct ComponentLoop {
    Value counter, index;
} ComponentLoop;

/* What is built between these two runs once for each component of the type. */
ComponentLoop begin_components(Builder *builder, const Type *type);
void end_components(Builder *builder, ComponentLoop loop);

/* Before the loop: puts a long vector in a place, where it can be indexed. Other values stay as they are. */
Value hold_components(Builder *builder, Value value);

/* In the loop: the current component of what hold_components() gave. */
Value load_component(Builder *builder, ComponentLoop loop, Value held);

/* A by-component operation whose result is a long vector. OP_NOP fills one with a scalar. */
Value build_on_components(Builder *builder, Op op, const Type *type, const Value *values, uint32_t count);

/* A constructor whose result, or whose one argument, is a long vector. */
Value construct_from_components(Builder *builder, const Type *type, const Value *values, uint32_t count);

/* The long vector of the same kind and length, with another scalar. */
const Type *long_vector_of(Module *module, const Type *model, Scalar scalar);

/* For a long vector, its scalar type; any other type as it is. */
static inline const Type *component_type(const Type *type) {
    return is_long_vector(type) ? type->element : type;
}

#endif
