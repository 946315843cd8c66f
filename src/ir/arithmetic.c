/* Operations on one component. Floats are computed in double and rounded once, except that a function which GLSL
 * defines by a formula rounds each step, as a device would. */
#include "ir/arithmetic.h"

#include <float.h>
#include <math.h>

#define PI 3.14159265358979323846

static double rounded(Scalar scalar, double number) {
    return bits_to_real(scalar, real_to_bits(scalar, number));
}

static double minimum(double x, double y) {
    return y < x || isnan(x) ? y : x;
}

static double maximum(double x, double y) {
    return x < y || isnan(x) ? y : x;
}

static double smoothstep(Scalar scalar, double low, double high, double x) {
    double t = minimum(maximum(rounded(scalar, rounded(scalar, x - low) / rounded(scalar, high - low)), 0), 1);
    return t * t * (3 - 2 * t);
}

/* Devices flush a subnormal result, as GLSL allows. */
static double load_exponent(Scalar scalar, double x, double exponent) {
    double result = ldexp(x, (int)minimum(maximum(exponent, -4096), 4096));
    return fabs(result) < (scalar == SCALAR_DOUBLE ? DBL_MIN : FLT_MIN) ? copysign(0, x) : result;
}

static bool evaluate_real(Op op, Scalar scalar, double x, double y, double z, double *answer) {
    int exponent = 0;
    switch (op) {
    case OP_NEGATE: *answer = -x; break;
    case OP_ADD: *answer = x + y; break;
    case OP_SUBTRACT: *answer = x - y; break;
    case OP_MULTIPLY: *answer = x * y; break;
    case OP_DIVIDE: *answer = x / y; break;
    case OP_MOD: *answer = x - rounded(scalar, y * floor(rounded(scalar, x / y))); break;
    case OP_EQUAL: *answer = x == y; break;
    case OP_NOT_EQUAL: *answer = x != y; break;
    case OP_LESS: *answer = x < y; break;
    case OP_LESS_EQUAL: *answer = x <= y; break;
    case OP_GREATER: *answer = x > y; break;
    case OP_GREATER_EQUAL: *answer = x >= y; break;
    case OP_IS_NAN: *answer = isnan(x) != 0; break;
    case OP_IS_INFINITE: *answer = isinf(x) != 0; break;
    case OP_RADIANS: *answer = x * (PI / 180); break;
    case OP_DEGREES: *answer = x * (180 / PI); break;
    case OP_SIN: *answer = sin(x); break;
    case OP_COS: *answer = cos(x); break;
    case OP_TAN: *answer = tan(x); break;
    case OP_ASIN: *answer = asin(x); break;
    case OP_ACOS: *answer = acos(x); break;
    case OP_ATAN: *answer = atan(x); break;
    case OP_ATAN2: *answer = atan2(x, y); break;
    case OP_SINH: *answer = sinh(x); break;
    case OP_COSH: *answer = cosh(x); break;
    case OP_TANH: *answer = tanh(x); break;
    case OP_ASINH: *answer = asinh(x); break;
    case OP_ACOSH: *answer = acosh(x); break;
    case OP_ATANH: *answer = atanh(x); break;
    case OP_POW: *answer = pow(x, y); break;
    case OP_EXP: *answer = exp(x); break;
    case OP_LOG: *answer = log(x); break;
    case OP_EXP2: *answer = exp2(x); break;
    case OP_LOG2: *answer = log2(x); break;
    case OP_SQRT: *answer = sqrt(x); break;
    case OP_INVERSE_SQRT: *answer = 1 / sqrt(x); break;
    case OP_RECIPROCAL: *answer = 1 / x; break;
    case OP_ABS: *answer = fabs(x); break;
    case OP_SIGN: *answer = (x > 0) - (x < 0); break;
    case OP_FLOOR: *answer = floor(x); break;
    case OP_TRUNC: *answer = trunc(x); break;
    case OP_ROUND:
    case OP_ROUND_EVEN: *answer = nearbyint(x); break;
    case OP_CEIL: *answer = ceil(x); break;
    case OP_FRACT: *answer = x - floor(x); break;
    case OP_MIN: *answer = minimum(x, y); break;
    case OP_MAX: *answer = maximum(x, y); break;
    case OP_CLAMP: *answer = minimum(maximum(x, y), z); break;
    case OP_MIX: *answer = rounded(scalar, x * rounded(scalar, 1 - z)) + rounded(scalar, y * z); break;
    case OP_STEP: *answer = !(y < x); break;
    case OP_SMOOTHSTEP: *answer = smoothstep(scalar, x, y, z); break;
    case OP_FMA: *answer = fma(x, y, z); break;
    case OP_LDEXP: *answer = load_exponent(scalar, x, y); break;
    case OP_MODF_FRACTION: *answer = modf(x, &y); break;
    case OP_FREXP_SIGNIFICAND: *answer = frexp(x, &exponent); break;
    case OP_FREXP_EXPONENT: *answer = isfinite(x) && frexp(x, &exponent) != 0 ? exponent : 0; break;
    default: return false;
    }
    return true;
}

/* Integers are held extended to 64 bits, by their sign or by zeros. */
typedef struct IntegerKind {
    bool is_signed;
    unsigned width;
} IntegerKind;

static bool is_less(IntegerKind kind, uint64_t x, uint64_t y) {
    return kind.is_signed ? (int64_t)x < (int64_t)y : x < y;
}

static uint64_t shift_right(IntegerKind kind, uint64_t x, uint64_t count) {
    return is_less(kind, x, 0) ? ~(~x >> count) : x >> count;
}

static uint64_t divide(IntegerKind kind, uint64_t x, uint64_t y) {
    if (y == 0)
        return 0;
    if (!kind.is_signed)
        return x / y;
    return y == UINT64_MAX ? 0 - x : (uint64_t)((int64_t)x / (int64_t)y);
}

/* Where the signs differ, SPIR-V rounds the quotient down and other targets toward zero. Shaders rely on what their
 * device gives, so that case is left to it. */
static bool take_remainder(IntegerKind kind, uint64_t x, uint64_t y, uint64_t *answer) {
    *answer = y ? x - y * divide(kind, x, y) : 0;
    return !*answer || is_less(kind, x, 0) == is_less(kind, y, 0);
}

static uint64_t low_bits(uint64_t count) {
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

static uint64_t extract_bits(IntegerKind kind, uint64_t x, uint64_t offset, uint64_t count) {
    if (count == 0 || count > kind.width || offset > kind.width - count)
        return 0;
    return shift_right(kind, x << (64 - offset - count), 64 - count);
}

static uint64_t insert_bits(uint64_t base, uint64_t field, uint64_t offset, uint64_t count) {
    uint64_t mask = low_bits(count) << offset % 64;
    return (base & ~mask) | (field << offset % 64 & mask);
}

static uint64_t reverse_bits(IntegerKind kind, uint64_t x) {
    uint64_t reversed = 0;
    FOR_RANGE (i, kind.width)
        reversed = reversed << 1 | (x >> i & 1);
    return reversed;
}

static uint64_t highest_bit(uint64_t x) {
    return x ? 63 - (uint64_t)__builtin_clzll(x) : UINT64_MAX;
}

static bool evaluate_integer(Op op, IntegerKind kind, const uint64_t numbers[4], uint64_t *answer) {
    uint64_t x = numbers[0], y = numbers[1], z = numbers[2];
    switch (op) {
    case OP_NEGATE: *answer = 0 - x; break;
    case OP_ADD: *answer = x + y; break;
    case OP_SUBTRACT: *answer = x - y; break;
    case OP_MULTIPLY: *answer = x * y; break;
    case OP_DIVIDE: *answer = divide(kind, x, y); break;
    case OP_REMAINDER: return take_remainder(kind, x, y, answer);
    case OP_BIT_NOT: *answer = ~x; break;
    case OP_AND:
    case OP_BIT_AND: *answer = x & y; break;
    case OP_OR:
    case OP_BIT_OR: *answer = x | y; break;
    case OP_BIT_XOR: *answer = x ^ y; break;
    case OP_SHIFT_LEFT: *answer = x << y % kind.width; break;
    case OP_SHIFT_RIGHT: *answer = shift_right(kind, x, y % kind.width); break;
    case OP_NOT: *answer = !x; break;
    case OP_EQUAL: *answer = x == y; break;
    case OP_NOT_EQUAL: *answer = x != y; break;
    case OP_LESS: *answer = is_less(kind, x, y); break;
    case OP_LESS_EQUAL: *answer = !is_less(kind, y, x); break;
    case OP_GREATER: *answer = is_less(kind, y, x); break;
    case OP_GREATER_EQUAL: *answer = !is_less(kind, x, y); break;
    case OP_ABS: *answer = is_less(kind, x, 0) ? 0 - x : x; break;
    case OP_SIGN: *answer = is_less(kind, x, 0) ? UINT64_MAX : x != 0; break;
    case OP_MIN: *answer = is_less(kind, y, x) ? y : x; break;
    case OP_MAX: *answer = is_less(kind, x, y) ? y : x; break;
    case OP_CLAMP:
        x = is_less(kind, x, y) ? y : x;
        *answer = is_less(kind, z, x) ? z : x;
        break;
    case OP_ADD_CARRY: *answer = ((x + y) & low_bits(kind.width)) < x; break;
    case OP_SUBTRACT_BORROW: *answer = x < y; break;
    case OP_MULTIPLY_HIGH: *answer = x * y >> kind.width % 64; return kind.width < 64;
    case OP_BITFIELD_EXTRACT: *answer = extract_bits(kind, x, y, z); break;
    case OP_BITFIELD_INSERT: *answer = insert_bits(x, y, z, numbers[3]); break;
    case OP_BITFIELD_REVERSE: *answer = reverse_bits(kind, x); break;
    case OP_BIT_COUNT: *answer = (uint64_t)__builtin_popcountll(x & low_bits(kind.width)); break;
    case OP_FIND_LSB: *answer = highest_bit(x & (0 - x)); break;
    case OP_FIND_MSB: *answer = highest_bit(is_less(kind, x, 0) ? ~x : x); break;
    default: return false;
    }
    return true;
}

bool evaluate_component(Op op, Scalar result, const Scalar kinds[4], const uint64_t bits[4], uint64_t *answer) {
    if (op == OP_CONVERT) {
        *answer = convert_bits(kinds[0], result, bits[0]);
        return true;
    }
    if (scalar_is_float(kinds[0]) || scalar_is_float(result)) {
        double number;
        if (!evaluate_real(op, kinds[0], bits_to_real(kinds[0], bits[0]), bits_to_real(kinds[1], bits[1]),
                           bits_to_real(kinds[2], bits[2]), &number))
            return false;
        *answer = real_to_bits(result, number);
        return true;
    }
    uint64_t numbers[4];
    FOR_RANGE (i, 4)
        numbers[i] = (uint64_t)bits_to_integer(kinds[i], bits[i]);
    if (!evaluate_integer(op, (IntegerKind){scalar_is_signed(kinds[0]), scalar_bits(kinds[0])}, numbers, answer))
        return false;
    *answer = integer_to_bits(result, *answer);
    return true;
}
