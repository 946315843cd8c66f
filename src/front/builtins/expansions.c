/* Functions that are a few ordinary operations, so that no pass or target need know them. */
#include "front/builtins/functions.h"

static Value integer(Builder *builder, const Type *type, uint64_t number) {
    return constant_from_bits(builder->module, type->scalar, integer_to_bits(type->scalar, number));
}

/* Limits `b` to what can be added to `a`, or taken from it, without overflow. No step overflows either. */
static Value build_saturating(Builder *builder, Op op, const Type *type, Value a, Value b) {
    if (!scalar_is_signed(type->scalar)) {
        Value room = op == OP_ADD ? build_unary(builder, OP_BIT_NOT, a) : a;
        return build_binary(builder, op, a, build_binary(builder, OP_MIN, b, room));
    }
    uint64_t sign = (uint64_t)1 << (scalar_bits(type->scalar) - 1);
    Value least = integer(builder, type, sign), most = integer(builder, type, sign - 1);
    Value pivot = integer(builder, type, op == OP_ADD ? 0 : UINT64_MAX);
    Value below = build_binary(builder, OP_MIN, a, pivot);
    Value above = build_binary(builder, OP_MAX, a, pivot);
    Value low = op == OP_ADD ? build_binary(builder, OP_SUBTRACT, least, below)
                             : build_binary(builder, OP_SUBTRACT, above, most);
    Value high = op == OP_ADD ? build_binary(builder, OP_SUBTRACT, most, above)
                              : build_binary(builder, OP_SUBTRACT, below, least);
    return build_binary(builder, op, a, build3(builder, OP_CLAMP, type, b, low, high));
}

/* a + b is 2(a & b) + (a ^ b), and also 2(a | b) - (a ^ b). */
static Value build_average(Builder *builder, bool rounds_up, Value a, Value b) {
    Value shared = build_binary(builder, rounds_up ? OP_BIT_OR : OP_BIT_AND, a, b);
    Value differing = build_binary(builder, OP_BIT_XOR, a, b);
    Value half = build_binary(builder, OP_SHIFT_RIGHT, differing, constant_int(builder->module, 1));
    return build_binary(builder, rounds_up ? OP_SUBTRACT : OP_ADD, shared, half);
}

/* All ones where no bit is set. */
static Value build_bit_search(Builder *builder, Op op, const Type *type, Value a) {
    return build_convert(builder, build1(builder, op, with_scalar(type, SCALAR_INT), a), SCALAR_UINT);
}

Value build_expansion(Builder *builder, Expansion expansion, const Type *type, const Value *values) {
    Value a = values[0], b = values[1], c = values[2];
    switch (expansion) {
    case EXPAND_SELECT: return build_select(builder, c, b, a);
    case EXPAND_MIN3: return build_binary(builder, OP_MIN, build_binary(builder, OP_MIN, a, b), c);
    case EXPAND_MAX3: return build_binary(builder, OP_MAX, build_binary(builder, OP_MAX, a, b), c);
    case EXPAND_MID3: {
        Value lesser = build_binary(builder, OP_MIN, a, b);
        Value greater = build_binary(builder, OP_MAX, a, b);
        return build_binary(builder, OP_MAX, lesser, build_binary(builder, OP_MIN, greater, c));
    }
    case EXPAND_LEADING_ZEROS: {
        Value highest = build_bit_search(builder, OP_FIND_MSB, type, a);
        return build_binary(builder, OP_SUBTRACT, integer(builder, type, 31), highest);
    }
    case EXPAND_TRAILING_ZEROS: {
        Value lowest = build_bit_search(builder, OP_FIND_LSB, type, a);
        return build_binary(builder, OP_MIN, lowest, integer(builder, type, 32));
    }
    case EXPAND_ABSOLUTE_DIFFERENCE: {
        Value greater = build_binary(builder, OP_MAX, a, b);
        Value lesser = build_binary(builder, OP_MIN, a, b);
        return build_convert(builder, build_binary(builder, OP_SUBTRACT, greater, lesser), type->scalar);
    }
    case EXPAND_ADD_SATURATE: return build_saturating(builder, OP_ADD, type, a, b);
    case EXPAND_SUBTRACT_SATURATE: return build_saturating(builder, OP_SUBTRACT, type, a, b);
    case EXPAND_AVERAGE: return build_average(builder, false, a, b);
    case EXPAND_AVERAGE_ROUNDED: return build_average(builder, true, a, b);
    case EXPAND_NARROW_REVERSE: {
        Value reversed = build_unary(builder, OP_BITFIELD_REVERSE, build_convert(builder, a, SCALAR_UINT));
        Value shift = constant_uint(builder->module, 32 - scalar_bits(type->scalar));
        return build_convert(builder, build_binary(builder, OP_SHIFT_RIGHT, reversed, shift), type->scalar);
    }
    default: {
        Value shift = constant_int(builder->module, 16);
        Value low_half = build_binary(builder, OP_SHIFT_RIGHT, build_binary(builder, OP_SHIFT_LEFT, b, shift), shift);
        return build_binary(builder, OP_MULTIPLY, a, low_half);
    }
    }
}
