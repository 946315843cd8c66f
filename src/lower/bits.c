/* GLSL's functions of bits (GLSL 4.60, 8.3, 8.4 and 8.8), from shifts and masks. */
#include "lower/expand.h"

enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127, INFINITY_BITS = 0x7F800000, HALF_INFINITY_BITS = 0x7C00 };
/* What lines a half's fields up with a float's. */
enum { HALF_SHIFT = 13, HALF_REBIAS = (127 - 15) << FRACTION_BITS, LEAST_NORMAL_HALF_BITS = 0x400 };

static Value reinterpret(const Expander *expander, Value value, Scalar scalar) {
    const Type *type = type_in(expander, value);
    return type->scalar == scalar ? value : build1(expander->builder, OP_BITCAST, with_scalar(type, scalar), value);
}

static Value convert(const Expander *expander, Value value, Scalar scalar) {
    return build_convert(expander->builder, value, scalar);
}

static Value shift_and_mask(const Expander *expander, Value bits, unsigned shift, uint32_t mask) {
    return by_number(expander, OP_BIT_AND, by_number(expander, OP_SHIFT_RIGHT, bits, shift), mask);
}

/* Hardware takes a shift's count modulo 32, so a field of no bits or of all 32 needs care. */
static Value extract_field(const Expander *expander, Value bits, Value offset, Value count) {
    Value unused = number_by(expander, OP_SUBTRACT, 32, count);
    Value raised = binary(expander, OP_SHIFT_LEFT, bits, binary(expander, OP_SUBTRACT, unused, offset));
    Value field = binary(expander, OP_SHIFT_RIGHT, raised, unused);
    return choose(expander, by_number(expander, OP_EQUAL, count, 0), number_like(expander, bits, 0), field);
}

static Value insert_field(const Expander *expander, Value base, Value field, Value offset, Value count) {
    Value all = constant_uint(expander->builder->module, UINT32_MAX);
    Value mask = extract_field(expander, all, number_like(expander, offset, 0), count);
    mask = reinterpret(expander, binary(expander, OP_SHIFT_LEFT, mask, offset), type_in(expander, base)->scalar);
    Value changes = binary(expander, OP_BIT_XOR, base, binary(expander, OP_SHIFT_LEFT, field, offset));
    return binary(expander, OP_BIT_XOR, base, binary(expander, OP_BIT_AND, changes, mask));
}

/* The lower one of each pair of neighbouring fields, for fields of 1, 2, 4, 8 and 16 bits. */
static const uint32_t lower_fields[] = {0x55555555, 0x33333333, 0x0F0F0F0F, 0x00FF00FF, 0x0000FFFF};

/* Adds neighbouring fields, or swaps them. */
static Value fold_fields(const Expander *expander, Value bits, bool swap) {
    bits = reinterpret(expander, bits, SCALAR_UINT);
    FOR_RANGE (step, COUNT_OF(lower_fields)) {
        Value upper = shift_and_mask(expander, bits, 1u << step, lower_fields[step]);
        Value lower = by_number(expander, OP_BIT_AND, bits, lower_fields[step]);
        bits = binary(expander, OP_ADD, upper, swap ? by_number(expander, OP_SHIFT_LEFT, lower, 1u << step) : lower);
    }
    return bits;
}

/* Of unsigned bits; -1 for none. The bit below the top one is cleared, so that converting cannot round up. */
static Value highest_bit(const Expander *expander, Value bits) {
    Value below = unary(expander, OP_BIT_NOT, by_number(expander, OP_SHIFT_RIGHT, bits, 1));
    Value number = convert(expander, binary(expander, OP_BIT_AND, bits, below), SCALAR_FLOAT);
    Value exponent = by_number(expander, OP_SHIFT_RIGHT, reinterpret(expander, number, SCALAR_INT), FRACTION_BITS);
    return by_number(expander, OP_MAX, by_number(expander, OP_SUBTRACT, exponent, EXPONENT_BIAS), -1);
}

static Value power_of_two(const Expander *expander, Value exponent) {
    Value biased = by_number(expander, OP_ADD, exponent, EXPONENT_BIAS);
    return reinterpret(expander, by_number(expander, OP_SHIFT_LEFT, biased, FRACTION_BITS), SCALAR_FLOAT);
}

/* In two steps, since the whole power may be out of a float's range where the result is not. */
static Value load_exponent(const Expander *expander, Value x, Value exponent) {
    exponent =
        by_number(expander, OP_MIN, by_number(expander, OP_MAX, exponent, -2 * EXPONENT_BIAS), 2 * EXPONENT_BIAS);
    Value half = by_number(expander, OP_SHIFT_RIGHT, exponent, 1);
    expander->builder->flags |= INST_PRECISE;
    x = binary(expander, OP_MULTIPLY, x, power_of_two(expander, half));
    return binary(expander, OP_MULTIPLY, x, power_of_two(expander, binary(expander, OP_SUBTRACT, exponent, half)));
}

static Value split_float(const Expander *expander, Op op, Value x) {
    Value bits = reinterpret(expander, x, SCALAR_UINT), is_zero = by_number(expander, OP_EQUAL, x, 0);
    if (op == OP_FREXP_EXPONENT) {
        Value biased = reinterpret(expander, shift_and_mask(expander, bits, FRACTION_BITS, 0xFF), SCALAR_INT);
        Value exponent = by_number(expander, OP_SUBTRACT, biased, EXPONENT_BIAS - 1);
        return choose(expander, is_zero, number_like(expander, exponent, 0), exponent);
    }
    bits = by_number(expander, OP_BIT_AND, bits, ~(uint32_t)INFINITY_BITS);
    bits = by_number(expander, OP_BIT_OR, bits, (EXPONENT_BIAS - 1) << FRACTION_BITS);
    return choose(expander, is_zero, x, reinterpret(expander, bits, SCALAR_FLOAT));
}

/* Each component's place in the word: counted from its bottom, or from its top. */
static Value field_shifts(const Expander *expander, unsigned count, bool from_top) {
    uint64_t shifts[4] = {0};
    FOR_RANGE (index, count)
        shifts[index] = 32 / count * (from_top ? count - 1 - index : index);
    return constant_from_components(expander->builder->module, vector_type(SCALAR_UINT, count), shifts);
}

static Value join_fields(const Expander *expander, Value fields) {
    unsigned count = type_in(expander, fields)->rows;
    fields = binary(expander, OP_SHIFT_LEFT, fields, field_shifts(expander, count, false));
    Value word = build_extract(expander->builder, fields, 0);
    for (unsigned index = 1; index < count; index++)
        word = binary(expander, OP_BIT_OR, word, build_extract(expander->builder, fields, index));
    return word;
}

static Value split_fields(const Expander *expander, Value word, unsigned count, Scalar scalar) {
    Value raised = binary(expander, OP_SHIFT_LEFT, word, field_shifts(expander, count, true));
    unsigned unused = 32 - 32 / count;
    return by_number(expander, OP_SHIFT_RIGHT, reinterpret(expander, raised, scalar), unused);
}

static uint32_t greatest_field(unsigned count, bool is_signed) {
    return (1u << (32 / count - is_signed)) - 1;
}

static Value pack_normalized(const Expander *expander, Value x, bool is_signed) {
    unsigned count = type_in(expander, x)->rows;
    x = by_number(expander, OP_MIN, by_number(expander, OP_MAX, x, is_signed ? -1 : 0), 1);
    x = unary(expander, OP_ROUND_EVEN, by_number(expander, OP_MULTIPLY, x, greatest_field(count, is_signed)));
    Value fields = reinterpret(expander, convert(expander, x, SCALAR_INT), SCALAR_UINT);
    return join_fields(expander, by_number(expander, OP_BIT_AND, fields, greatest_field(count, false)));
}

static Value unpack_normalized(const Expander *expander, Value word, unsigned count, bool is_signed) {
    Value x =
        convert(expander, split_fields(expander, word, count, is_signed ? SCALAR_INT : SCALAR_UINT), SCALAR_FLOAT);
    expander->builder->flags |= INST_PRECISE;
    x = by_number(expander, OP_DIVIDE, x, greatest_field(count, is_signed));
    return is_signed ? by_number(expander, OP_MAX, x, -1) : x;
}

/* Rounds to nearest, ties to even. */
static Value pack_halves(const Expander *expander, Value x) {
    Value bits = reinterpret(expander, x, SCALAR_UINT), magnitude = by_number(expander, OP_BIT_AND, bits, INT32_MAX);
    Value normal = binary(expander, OP_ADD, magnitude, shift_and_mask(expander, magnitude, HALF_SHIFT, 1));
    normal = by_number(expander, OP_SUBTRACT, normal, HALF_REBIAS - (1 << (HALF_SHIFT - 1)) + 1);
    normal = by_number(expander, OP_MIN, by_number(expander, OP_SHIFT_RIGHT, normal, HALF_SHIFT), HALF_INFINITY_BITS);
    Value scaled = by_number(expander, OP_MULTIPLY, unary(expander, OP_ABS, x), 0x1p24);
    Value small = convert(expander, unary(expander, OP_ROUND_EVEN, scaled), SCALAR_UINT);
    Value half = choose(expander, by_number(expander, OP_LESS, scaled, LEAST_NORMAL_HALF_BITS), small, normal);
    Value is_nan = by_number(expander, OP_GREATER, magnitude, INFINITY_BITS);
    half = choose(expander, is_nan, number_like(expander, half, 0x7E00), half);
    return join_fields(expander, binary(expander, OP_BIT_OR, half, shift_and_mask(expander, bits, 16, 0x8000)));
}

static Value unpack_halves(const Expander *expander, Value word) {
    Value half = split_fields(expander, word, 2, SCALAR_UINT),
          magnitude = by_number(expander, OP_BIT_AND, half, 0x7FFF);
    Value moved = by_number(expander, OP_SHIFT_LEFT, magnitude, HALF_SHIFT);
    Value normal = by_number(expander, OP_ADD, moved, HALF_REBIAS);
    Value special = by_number(expander, OP_BIT_OR, moved, INFINITY_BITS);
    Value small = by_number(expander, OP_MULTIPLY, convert(expander, magnitude, SCALAR_FLOAT), 0x1p-24);
    small = reinterpret(expander, small, SCALAR_UINT);
    Value bits = choose(expander, by_number(expander, OP_LESS, magnitude, HALF_INFINITY_BITS), normal, special);
    bits = choose(expander, by_number(expander, OP_LESS, magnitude, LEAST_NORMAL_HALF_BITS), small, bits);
    Value sign = by_number(expander, OP_SHIFT_LEFT, by_number(expander, OP_BIT_AND, half, 0x8000), 16);
    return reinterpret(expander, binary(expander, OP_BIT_OR, bits, sign), SCALAR_FLOAT);
}

Value expand_bits(const Expander *expander, Op op, const Type *type, const Value *values) {
    Value x = values[0];
    switch (op) {
    case OP_LDEXP: return load_exponent(expander, x, values[1]);
    case OP_FREXP_SIGNIFICAND:
    case OP_FREXP_EXPONENT: return split_float(expander, op, x);
    case OP_ADD_CARRY:
        return convert(expander, binary(expander, OP_LESS, binary(expander, OP_ADD, x, values[1]), x), SCALAR_UINT);
    case OP_SUBTRACT_BORROW: return convert(expander, binary(expander, OP_LESS, x, values[1]), SCALAR_UINT);
    case OP_BITFIELD_EXTRACT: return extract_field(expander, x, values[1], values[2]);
    case OP_BITFIELD_INSERT: return insert_field(expander, x, values[1], values[2], values[3]);
    case OP_BITFIELD_REVERSE:
    case OP_BIT_COUNT: return reinterpret(expander, fold_fields(expander, x, op == OP_BITFIELD_REVERSE), type->scalar);
    case OP_FIND_LSB:
        x = binary(expander, OP_BIT_AND, x, unary(expander, OP_NEGATE, x));
        return highest_bit(expander, reinterpret(expander, x, SCALAR_UINT));
    case OP_FIND_MSB:
        if (scalar_is_signed(type_in(expander, x)->scalar))
            x = binary(expander, OP_BIT_XOR, x, by_number(expander, OP_SHIFT_RIGHT, x, 31));
        return highest_bit(expander, reinterpret(expander, x, SCALAR_UINT));
    case OP_PACK_UNORM_2X16:
    case OP_PACK_UNORM_4X8: return pack_normalized(expander, x, false);
    case OP_PACK_SNORM_2X16:
    case OP_PACK_SNORM_4X8: return pack_normalized(expander, x, true);
    case OP_PACK_HALF_2X16: return pack_halves(expander, x);
    case OP_UNPACK_UNORM_2X16:
    case OP_UNPACK_UNORM_4X8: return unpack_normalized(expander, x, type->rows, false);
    case OP_UNPACK_SNORM_2X16:
    case OP_UNPACK_SNORM_4X8: return unpack_normalized(expander, x, type->rows, true);
    case OP_UNPACK_HALF_2X16: return unpack_halves(expander, x);
    default: fail_not_implemented(expander->builder->module->job, at(expander->builder->position), op_name(op));
    }
}
