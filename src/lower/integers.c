/* For a machine whose registers hold only floats. Sums, products and comparisons of whole numbers are right as they
 * are, up to 2^24; this mends the operations that are not. */
#include "lower/expand.h"
#include "lower/passes.h"

/* A reciprocal is inexact, and 6 times that of 3 may be just under 2: half a unit more keeps clear of the edge,
 * for a dividend below 2^22. */
static Value quotient(const Expander *expander, Value dividend, Value divisor, Scalar scalar) {
    dividend = build_convert(expander->builder, dividend, SCALAR_FLOAT);
    divisor = build_convert(expander->builder, divisor, SCALAR_FLOAT);
    Value magnitude = by_number(expander, OP_ADD, unary(expander, OP_ABS, dividend), 0.5);
    magnitude = binary(expander, OP_DIVIDE, magnitude, unary(expander, OP_ABS, divisor));
    magnitude = unary(expander, OP_FLOOR, magnitude);
    Value sign = unary(expander, OP_SIGN, binary(expander, OP_MULTIPLY, dividend, divisor));
    return build_convert(expander->builder, binary(expander, OP_MULTIPLY, magnitude, sign), scalar);
}

static bool needs_mending(const Function *function, const Inst *inst) {
    return scalar_is_integer(inst->type->scalar) &&
           (inst->op == OP_DIVIDE || inst->op == OP_REMAINDER ||
            (inst->op == OP_CONVERT && scalar_is_float(type_of(function, inst->few[0])->scalar)));
}

static Value lower_inst(Rewriter *rewriter, Value value, const Inst *inst, void *user) {
    if (!needs_mending(&rewriter->old, inst))
        return rewrite_copy(rewriter, value);
    const Expander *expander = &(Expander){&rewriter->builder, 0, *(const unsigned *)user};
    Scalar scalar = inst->type->scalar;
    Value a = remapped(rewriter, inst->few[0]);
    if (inst->op == OP_CONVERT)
        return build_convert(expander->builder, unary(expander, OP_TRUNC, a), scalar);
    Value b = remapped(rewriter, inst->few[1]), whole = quotient(expander, a, b, scalar);
    return inst->op == OP_DIVIDE ? whole : binary(expander, OP_SUBTRACT, a, binary(expander, OP_MULTIPLY, whole, b));
}

void lower_integers(Function *function, unsigned features) {
    bool found = false;
    FOR_EACH_INST (value, function) {
        const Inst *inst = &function->body.insts[value];
        if ((inst->op >= OP_BIT_NOT && inst->op <= OP_SHIFT_RIGHT) || inst->op == OP_BITCAST ||
            inst->op == OP_MULTIPLY_HIGH)
            fail(function->module->job, at(origin_of(function, value)->position),
                 "the target holds integers as floats, so it cannot work on their bits");
        found = found || needs_mending(function, inst);
    }
    if (found)
        rewrite_function(function, lower_inst, &features);
}
