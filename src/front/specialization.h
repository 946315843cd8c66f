/* The option that fixes specialization constants. It acts at the declaration, so that array sizes, layouts and the
 * reflection all follow from the value given. */
#ifndef FRONT_SPECIALIZATION_H
#define FRONT_SPECIALIZATION_H

#include "ir/constant.h"

/* The constant of this scalar type that the options give for a constant_id, or none. */
Value fixed_specialization(Module *module, uint32_t id, const Type *type);

#endif
