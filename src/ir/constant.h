/* Constants, and the one evaluator. */
#ifndef IR_CONSTANT_H
#define IR_CONSTANT_H

#include "ir/ir.h"

/* Known now: neither undefined nor a specialization constant. */
static inline bool is_constant(const Module *module, Value value) {
    return is_global(value) && global_inst(module, value)->op <= OP_ZERO;
}

/* Known once specialization constants are. */
bool is_specialized(const Module *module, Value value);

/* A scalar's bits, as in Inst.bits, to and from its number. Floats round to nearest; integers wrap. */
double bits_to_real(Scalar scalar, uint64_t bits);
uint64_t real_to_bits(Scalar scalar, double number);
int64_t bits_to_integer(Scalar scalar, uint64_t bits);
uint64_t integer_to_bits(Scalar scalar, uint64_t number);
uint64_t convert_bits(Scalar from, Scalar to, uint64_t bits);

Value constant_from_bits(Module *module, Scalar scalar, uint64_t bits);
Value constant_float(Module *module, float number);

static inline Value constant_bool(Module *module, bool truth) {
    return constant_from_bits(module, SCALAR_BOOL, truth);
}

static inline Value constant_int(Module *module, int32_t number) {
    return constant_from_bits(module, SCALAR_INT, (uint32_t)number);
}

static inline Value constant_uint(Module *module, uint32_t number) {
    return constant_from_bits(module, SCALAR_UINT, number);
}

/* A numeric constant of any kind with this number in every component. */
Value constant_splat(Module *module, const Type *type, double number);

/* A numeric constant from the bits of its components, column by column; and back, giving their number. */
Value constant_from_components(Module *module, const Type *type, const uint64_t *components);
unsigned constant_components(const Module *module, Value constant, uint64_t components[16]);

/* A scalar constant as another kind: OP_CONVERT, by a short way. */
Value constant_convert(Module *module, Value constant, Scalar scalar);

Value constant_composite(Module *module, const Type *type, const Value *parts);
Value constant_zero(Module *module, const Type *type);
Value constant_part(Module *module, Value composite, uint32_t index);

/* The number in a scalar constant of any kind. */
int64_t constant_integer(const Module *module, Value constant);
double constant_real(const Module *module, Value constant);

Value undefined_value(Module *module, const Type *type);
Value string_value(Module *module, const char *text);

/* Finds or adds a global: a specialization constant, an expression on some, or a literal. */
Value intern_global(Module *module, Op op, const Type *type, uint32_t immediate, const Value *values, uint32_t count);

/* The operation's result as a constant. NO_VALUE if an operand is not constant, or the operation cannot be evaluated.
 * Where GLSL leaves the result undefined, it is some value, the same on every host. */
Value evaluate(Module *module, Op op, const Type *type, uint32_t immediate, const Value *values, uint32_t count);

/* A constant expression needs a value even where the signs differ, which evaluate() declines. This one is C's. */
Value constant_remainder(Module *module, const Type *type, Value dividend, Value divisor);

/* The constant that a constant or specialized value has when every specialization constant keeps its default. */
Value default_value(Module *module, Value value);

#endif
