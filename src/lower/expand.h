/* Spelling one operation with others. Each new operation goes through expand(), so that a recipe may use any operation
 * that is simpler than its own, whatever the machine has.
 *
 * C leaves the order of a call's arguments open, and the output must not depend on the host's compiler: at most one
 * argument of a call may build instructions. Constants do not count. */
#ifndef LOWER_EXPAND_H
#define LOWER_EXPAND_H

#include "ir/builder.h"
#include "lower/lower.h"

typedef struct Expander {
    Builder *builder;
    unsigned lacks, features;
} Expander;

/* Builds the operation, or what stands for it. */
Value expand(const Expander *expander, Op op, const Type *type, const Value *values, uint32_t count);

/* The recipes. The first two give NO_VALUE for an operation that is not theirs; the last takes all that is left. */
Value expand_function(const Expander *expander, Op op, const Type *type, const Value *values);
Value expand_matrix(const Expander *expander, Op op, const Type *type, const Value *values);
Value expand_bits(const Expander *expander, Op op, const Type *type, const Value *values);

/* ---- Shorthand, for operations by component. A scalar operand serves every component. ---- */

Value unary(const Expander *expander, Op op, Value a);
Value binary(const Expander *expander, Op op, Value a, Value b);
Value ternary(const Expander *expander, Op op, Value a, Value b, Value c);
Value choose(const Expander *expander, Value condition, Value if_true, Value if_false);
Value dot_product(const Expander *expander, Value a, Value b);

static inline const Type *type_in(const Expander *expander, Value value) {
    return built_type(expander->builder, value);
}

/* A scalar constant of the same kind as a value. */
static inline Value number_like(const Expander *expander, Value like, double number) {
    return constant_splat(expander->builder->module, scalar_type(type_in(expander, like)->scalar), number);
}

static inline Value by_number(const Expander *expander, Op op, Value a, double number) {
    return binary(expander, op, a, number_like(expander, a, number));
}

static inline Value number_by(const Expander *expander, Op op, double number, Value b) {
    return binary(expander, op, number_like(expander, b, number), b);
}

static inline Value multiply_add(const Expander *expander, Value a, Value b, Value c) {
    return binary(expander, OP_ADD, binary(expander, OP_MULTIPLY, a, b), c);
}

/* ---- choices.c ---- */

COLD _Noreturn void refuse_without_ifs(const Builder *builder, const char *what);
Value build_choice(Builder *builder, Value condition, Value if_true, Value if_false);

/* Whether other invocations may write it too. */
bool is_shared_place(const Function *function, Value place);

/* Stores the new value or the old one. It refuses a place that is shared. */
void build_store_if(Builder *builder, Value condition, Value place, Value value, unsigned mask);

#endif
