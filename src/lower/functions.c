/* GLSL's functions of floats (GLSL 4.60, 8.1 to 8.5), from the few that machines have. */
#include <float.h>

#include "lower/expand.h"

#define PI 3.14159265358979323846
#define LN_2 0.69314718055994530942

/* Minimax fits, lowest power first, with the greatest error of each. */
/* acos(x) / sqrt(1 - x) on [0, 1]: 7e-06 */
static const float arc_cosine_terms[] = {1.5707964f, -0.21436791f, 0.086027461f, -0.038234124f, 0.010049351f};
/* atan(x) / x in x^2 on [0, 1]: 2e-06 */
static const float arc_tangent_terms[] = {0.99997721f,  -0.33262254f, 0.19353847f,
                                          -0.11642141f, 0.05264154f,  -0.011716749f};
/* sin(2 pi x) / x in x^2 on [-0.5, 0.5]: 1e-07 */
static const float sine_terms[] = {6.2831828f, -41.341421f, 81.59618f, -76.580064f, 41.205226f, -12.270983f};

static Value polynomial(const Expander *expander, Value x, const float *terms, unsigned count) {
    Value sum = number_like(expander, x, terms[--count]);
    while (count--)
        sum = multiply_add(expander, sum, x, number_like(expander, x, terms[count]));
    return sum;
}

static Value square(const Expander *expander, Value x) {
    return binary(expander, OP_MULTIPLY, x, x);
}

static Value odd_polynomial(const Expander *expander, Value x, const float *terms, unsigned count) {
    return binary(expander, OP_MULTIPLY, polynomial(expander, square(expander, x), terms, count), x);
}

static Value if_negative(const Expander *expander, Value test, Value if_true, Value if_false) {
    return choose(expander, by_number(expander, OP_LESS, test, 0), if_true, if_false);
}

static Value with_sign_of(const Expander *expander, Value magnitude, Value sign) {
    return if_negative(expander, sign, unary(expander, OP_NEGATE, magnitude), magnitude);
}

static Value as_number(const Expander *expander, Value truth, const Type *type) {
    return build_convert(expander->builder, truth, type->scalar);
}

/* `phase` is in turns. */
static Value sine(const Expander *expander, Value angle, double phase) {
    Value turns = by_number(expander, OP_ADD, by_number(expander, OP_MULTIPLY, angle, 0.5 / PI), phase + 0.5);
    turns = by_number(expander, OP_SUBTRACT, unary(expander, OP_FRACT, turns), 0.5);
    return odd_polynomial(expander, turns, sine_terms, COUNT_OF(sine_terms));
}

static Value arc_cosine_of_magnitude(const Expander *expander, Value x) {
    x = unary(expander, OP_ABS, x);
    Value root = unary(expander, OP_SQRT, number_by(expander, OP_SUBTRACT, 1, x));
    return binary(expander, OP_MULTIPLY, root, polynomial(expander, x, arc_cosine_terms, COUNT_OF(arc_cosine_terms)));
}

/* In the first quadrant. The lesser over the greater stays within the polynomial's range. */
static Value arc_tangent_of_magnitudes(const Expander *expander, Value y, Value x, bool may_both_be_zero) {
    y = unary(expander, OP_ABS, y);
    x = unary(expander, OP_ABS, x);
    Value greater = binary(expander, OP_MAX, x, y);
    if (may_both_be_zero)
        greater = by_number(expander, OP_MAX, greater, FLT_MIN);
    Value ratio = binary(expander, OP_DIVIDE, binary(expander, OP_MIN, x, y), greater);
    Value angle = odd_polynomial(expander, ratio, arc_tangent_terms, COUNT_OF(arc_tangent_terms));
    Value steep = binary(expander, OP_LESS, x, y);
    return choose(expander, steep, number_by(expander, OP_SUBTRACT, PI / 2, angle), angle);
}

static Value reflected_if_negative(const Expander *expander, Value angle, Value x) {
    return if_negative(expander, x, number_by(expander, OP_SUBTRACT, PI, angle), angle);
}

static Value hyperbolic(const Expander *expander, Op combine, Value x) {
    Value rising = unary(expander, OP_EXP, x);
    Value falling = unary(expander, OP_EXP, unary(expander, OP_NEGATE, x));
    return by_number(expander, OP_MULTIPLY, binary(expander, combine, rising, falling), 0.5);
}

static Value hyperbolic_tangent(const Expander *expander, Value x) {
    /* From 10 on the result rounds to 1, and soon the power would overflow. */
    Value power =
        unary(expander, OP_EXP2, by_number(expander, OP_MULTIPLY, by_number(expander, OP_MIN, x, 10), 2 / LN_2));
    Value numerator = by_number(expander, OP_SUBTRACT, power, 1);
    return binary(expander, OP_DIVIDE, numerator, by_number(expander, OP_ADD, power, 1));
}

/* log(x + sqrt(x^2 + offset)). The root has a bound that takes over where the square overflows. */
static Value area_function(const Expander *expander, Value x, double offset) {
    Value root = unary(expander, OP_SQRT, by_number(expander, OP_ADD, square(expander, x), offset));
    root = binary(expander, OP_MIN, root, offset > 0 ? by_number(expander, OP_ADD, x, offset) : x);
    return unary(expander, OP_LOG, binary(expander, OP_ADD, x, root));
}

static Value area_tangent(const Expander *expander, Value x) {
    Value numerator = by_number(expander, OP_ADD, x, 1);
    Value ratio = binary(expander, OP_DIVIDE, numerator, number_by(expander, OP_SUBTRACT, 1, x));
    return by_number(expander, OP_MULTIPLY, unary(expander, OP_LOG2, ratio), LN_2 / 2);
}

static Value angle_function(const Expander *expander, Op op, Value x, const Value *values) {
    switch (op) {
    case OP_RADIANS: return by_number(expander, OP_MULTIPLY, x, PI / 180);
    case OP_DEGREES: return by_number(expander, OP_MULTIPLY, x, 180 / PI);
    case OP_SIN: return sine(expander, x, 0);
    case OP_COS: return sine(expander, x, 0.25);
    case OP_TAN: {
        Value opposite = unary(expander, OP_SIN, x);
        return binary(expander, OP_DIVIDE, opposite, unary(expander, OP_COS, x));
    }
    case OP_ASIN:
        return with_sign_of(expander, number_by(expander, OP_SUBTRACT, PI / 2, arc_cosine_of_magnitude(expander, x)),
                            x);
    case OP_ACOS: return reflected_if_negative(expander, arc_cosine_of_magnitude(expander, x), x);
    case OP_ATAN:
        return with_sign_of(expander, arc_tangent_of_magnitudes(expander, x, number_like(expander, x, 1), false), x);
    case OP_ATAN2: {
        Value angle = arc_tangent_of_magnitudes(expander, values[0], values[1], true);
        return with_sign_of(expander, reflected_if_negative(expander, angle, values[1]), values[0]);
    }
    case OP_SINH: return hyperbolic(expander, OP_SUBTRACT, x);
    case OP_COSH: return hyperbolic(expander, OP_ADD, x);
    case OP_TANH: return hyperbolic_tangent(expander, x);
    case OP_ASINH: return with_sign_of(expander, area_function(expander, unary(expander, OP_ABS, x), 1), x);
    case OP_ACOSH: return area_function(expander, x, -1);
    default: return area_tangent(expander, x);
    }
}

static Value sign(const Expander *expander, const Type *type, Value x) {
    if (!scalar_is_float(type->scalar))
        return by_number(expander, OP_MIN, by_number(expander, OP_MAX, x, -1), 1);
    Value positive = as_number(expander, by_number(expander, OP_GREATER, x, 0), type);
    return binary(expander, OP_SUBTRACT, positive, as_number(expander, by_number(expander, OP_LESS, x, 0), type));
}

static Value ceiling(const Expander *expander, Value x) {
    return unary(expander, OP_NEGATE, unary(expander, OP_FLOOR, unary(expander, OP_NEGATE, x)));
}

static Value truncated(const Expander *expander, Value x) {
    Value positive_part = unary(expander, OP_FLOOR, by_number(expander, OP_MAX, x, 0));
    return binary(expander, OP_ADD, positive_part, ceiling(expander, by_number(expander, OP_MIN, x, 0)));
}

/* floor(x + 0.5) would round twice. This compares the fraction with a half, or above an odd number with the float just
 * below a half. The fraction is exact except from -0.5 to 0, where it is a half or more all the same. */
static Value rounded_to_even(const Expander *expander, const Type *type, Value x) {
    Value whole = unary(expander, OP_FLOOR, x);
    Value half_if_odd = unary(expander, OP_FRACT, by_number(expander, OP_MULTIPLY, whole, 0.5));
    Value threshold = by_number(expander, OP_ADD, by_number(expander, OP_MULTIPLY, half_if_odd, -0x1p-24), 0.5);
    Value goes_up = binary(expander, OP_GREATER, unary(expander, OP_FRACT, x), threshold);
    return binary(expander, OP_ADD, whole, as_number(expander, goes_up, type));
}

static Value smoothstep(const Expander *expander, Value low, Value high, Value x) {
    Value offset = binary(expander, OP_SUBTRACT, x, low);
    Value t = binary(expander, OP_DIVIDE, offset, binary(expander, OP_SUBTRACT, high, low));
    Value zero = number_like(expander, t, 0);
    t = ternary(expander, OP_CLAMP, t, zero, number_like(expander, t, 1));
    Value falling = by_number(expander, OP_ADD, by_number(expander, OP_MULTIPLY, t, -2), 3);
    return binary(expander, OP_MULTIPLY, square(expander, t), falling);
}

static Value length(const Expander *expander, Value x) {
    return type_in(expander, x)->rows == 1 ? unary(expander, OP_ABS, x)
                                           : unary(expander, OP_SQRT, dot_product(expander, x, x));
}

static Value refract(const Expander *expander, Value incident, Value normal, Value eta) {
    Value cosine = dot_product(expander, normal, incident);
    Value sine_squared = number_by(expander, OP_SUBTRACT, 1, square(expander, cosine));
    Value k = number_by(expander, OP_SUBTRACT, 1, binary(expander, OP_MULTIPLY, square(expander, eta), sine_squared));
    Value bend = multiply_add(expander, eta, cosine, unary(expander, OP_SQRT, k));
    Value straight = binary(expander, OP_MULTIPLY, incident, eta);
    Value bent = binary(expander, OP_SUBTRACT, straight, binary(expander, OP_MULTIPLY, normal, bend));
    return if_negative(expander, k, number_like(expander, k, 0), bent);
}

/* ops.def has the two derivatives just above their FWIDTH. */
static Value filter_width(const Expander *expander, Op op, Value x) {
    Value across = unary(expander, OP_ABS, unary(expander, op - 2, x));
    return binary(expander, OP_ADD, across, unary(expander, OP_ABS, unary(expander, op - 1, x)));
}

Value expand_function(const Expander *expander, Op op, const Type *type, const Value *values) {
    Value x = values[0];
    if (op >= OP_RADIANS && op <= OP_ATANH)
        return angle_function(expander, op, x, values);
    switch (op) {
    case OP_DIVIDE: return binary(expander, OP_MULTIPLY, x, unary(expander, OP_RECIPROCAL, values[1]));
    case OP_MOD: {
        Value quotient = unary(expander, OP_FLOOR, binary(expander, OP_DIVIDE, x, values[1]));
        return binary(expander, OP_SUBTRACT, x, binary(expander, OP_MULTIPLY, quotient, values[1]));
    }
    case OP_IS_NAN: expander->builder->flags |= INST_PRECISE; return binary(expander, OP_NOT_EQUAL, x, x);
    /* ARB programs cannot spell an infinity to compare with. */
    case OP_IS_INFINITE: return by_number(expander, OP_GREATER, unary(expander, OP_ABS, x), FLT_MAX);
    case OP_POW: return unary(expander, OP_EXP2, binary(expander, OP_MULTIPLY, unary(expander, OP_LOG2, x), values[1]));
    case OP_EXP: return unary(expander, OP_EXP2, by_number(expander, OP_MULTIPLY, x, 1 / LN_2));
    case OP_LOG: return by_number(expander, OP_MULTIPLY, unary(expander, OP_LOG2, x), LN_2);
    /* Not x times its inverse root, which fails at 0. */
    case OP_SQRT: return unary(expander, OP_RECIPROCAL, unary(expander, OP_INVERSE_SQRT, x));
    case OP_ABS: return binary(expander, OP_MAX, x, unary(expander, OP_NEGATE, x));
    case OP_SIGN: return sign(expander, type, x);
    case OP_TRUNC: return truncated(expander, x);
    case OP_CEIL: return ceiling(expander, x);
    case OP_ROUND: return unary(expander, OP_ROUND_EVEN, x);
    case OP_ROUND_EVEN: return rounded_to_even(expander, type, x);
    case OP_CLAMP: return binary(expander, OP_MIN, binary(expander, OP_MAX, x, values[1]), values[2]);
    case OP_MIX: return multiply_add(expander, binary(expander, OP_SUBTRACT, values[1], x), values[2], x);
    case OP_STEP: return as_number(expander, binary(expander, OP_GREATER_EQUAL, values[1], x), type);
    case OP_SMOOTHSTEP: return smoothstep(expander, x, values[1], values[2]);
    case OP_FMA: return multiply_add(expander, x, values[1], values[2]);
    case OP_MODF_FRACTION: return binary(expander, OP_SUBTRACT, x, unary(expander, OP_TRUNC, x));
    case OP_LENGTH: return length(expander, x);
    case OP_DISTANCE: return length(expander, binary(expander, OP_SUBTRACT, x, values[1]));
    case OP_NORMALIZE:
        return binary(expander, OP_MULTIPLY, x, unary(expander, OP_INVERSE_SQRT, dot_product(expander, x, x)));
    case OP_FACE_FORWARD: {
        Value facing = dot_product(expander, values[2], values[1]);
        return if_negative(expander, facing, x, unary(expander, OP_NEGATE, x));
    }
    case OP_REFLECT:
        return multiply_add(expander, values[1],
                            by_number(expander, OP_MULTIPLY, dot_product(expander, values[1], x), -2), x);
    case OP_REFRACT: return refract(expander, x, values[1], values[2]);
    case OP_FWIDTH:
    case OP_FWIDTH_FINE:
    case OP_FWIDTH_COARSE: return filter_width(expander, op, x);
    default: return NO_VALUE;
    }
}
