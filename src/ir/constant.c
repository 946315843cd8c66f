#include "ir/constant.h"

#include <math.h>

#include "base/number.h"

/* OCP Microscaling Formats 1.0: E8M0 is an exponent alone, and INT8 counts sixty-fourths. */
enum { UE8M0_BIAS = 127, UE8M0_NAN = 255, MXINT8_ONE = 64, MXINT8_MOST = 127 };

static SmallFloat small_format(Scalar scalar) {
    static const SmallFloat formats[] = {{2, 1, TOP_IS_NUMBERS},
                                         {2, 3, TOP_IS_NUMBERS},
                                         {3, 2, TOP_IS_NUMBERS},
                                         [SCALAR_E5M2 - SCALAR_E2M1] = {5, 2},
                                         {4, 3, TOP_HAS_ONE_NAN},
                                         {8, 7},
                                         {5, 10}};
    return formats[scalar - SCALAR_E2M1];
}

int64_t bits_to_integer(Scalar scalar, uint64_t bits) {
    uint64_t sign = scalar_is_signed(scalar) ? (uint64_t)1 << (scalar_bits(scalar) - 1) : 0;
    return (int64_t)((bits ^ sign) - sign);
}

uint64_t integer_to_bits(Scalar scalar, uint64_t number) {
    return scalar == SCALAR_BOOL ? number != 0 : number & UINT64_MAX >> (64 - scalar_bits(scalar));
}

double bits_to_real(Scalar scalar, uint64_t bits) {
    if (scalar == SCALAR_FLOAT)
        return float_from_bits((uint32_t)bits);
    if (scalar == SCALAR_DOUBLE)
        return double_from_bits(bits);
    if (scalar == SCALAR_UE8M0)
        return bits == UE8M0_NAN ? NAN : ldexp(1, (int)bits - UE8M0_BIAS);
    if (scalar == SCALAR_MXINT8)
        return (double)bits_to_integer(SCALAR_INT8, bits) / MXINT8_ONE;
    if (scalar_is_float(scalar))
        return small_float_decode(small_format(scalar), (uint32_t)bits);
    return scalar_is_signed(scalar) ? (double)bits_to_integer(scalar, bits) : (double)bits;
}

/* Out of range, GLSL defines nothing and hosts differ, so this saturates. A negative number wraps into an unsigned
 * kind, as it does on devices. */
static uint64_t real_to_integer_bits(Scalar scalar, double number) {
    uint64_t most = integer_to_bits(scalar, UINT64_MAX), most_signed = most >> 1;
    if (scalar_is_signed(scalar))
        most = most_signed;
    if (isnan(number))
        return 0;
    if (number < 0)
        return integer_to_bits(scalar, -number > (double)most_signed ? ~most_signed : 0 - (uint64_t)-number);
    return number >= (double)most ? most : (uint64_t)number;
}

/* Hosts differ in the NaN that they make, so every NaN becomes one pattern. */
uint64_t real_to_bits(Scalar scalar, double number) {
    if (scalar == SCALAR_FLOAT)
        return isnan(number) ? 0x7FC00000 : float_to_bits((float)number);
    if (scalar == SCALAR_DOUBLE)
        return isnan(number) ? 0x7FF8000000000000 : double_to_bits(number);
    /* These two round as in glslang: down, and half away from zero. */
    if (scalar == SCALAR_UE8M0)
        return number <= 0         ? 0
               : !isfinite(number) ? UE8M0_NAN
                                   : (uint64_t)MIN(MAX(ilogb(number) + UE8M0_BIAS, 0), UE8M0_NAN);
    if (scalar == SCALAR_MXINT8)
        return real_to_integer_bits(SCALAR_INT8, MAX(round(number * MXINT8_ONE), -MXINT8_MOST));
    if (scalar_is_float(scalar))
        return small_float_encode(small_format(scalar), number);
    return scalar == SCALAR_BOOL ? number != 0 : real_to_integer_bits(scalar, number);
}

uint64_t convert_bits(Scalar from, Scalar to, uint64_t bits) {
    return scalar_is_float(from) || scalar_is_float(to) ? real_to_bits(to, bits_to_real(from, bits))
                                                        : integer_to_bits(to, (uint64_t)bits_to_integer(from, bits));
}

/* The caller fills in the rest of it. */
static inline Value add_global(Module *module, Op op, const Type *type, uint32_t hash) {
    Stream *globals = &module->globals;
    if (UNLIKELY(globals->count == globals->capacity))
        stream_reserve(module, globals, 1);
    globals->insts[globals->count] = (Inst){.type = type, .op = op};
    globals->origins[globals->count] = (Origin){0};
    hash_insert(module->arena, &module->global_index, hash, globals->count | GLOBAL_VALUE);
    return globals->count++ | GLOBAL_VALUE;
}

Value constant_from_bits(Module *module, Scalar scalar, uint64_t bits) {
    const Type *type = scalar_type(scalar);
    uint32_t hash = hash_mix(scalar, bits);
    HashProbe probe = hash_probe(&module->global_index, hash);
    for (Value value; (value = hash_next(&probe));) {
        const Inst *inst = global_inst(module, value);
        if (inst->op == OP_CONSTANT && inst->bits == bits && inst->type == type)
            return value;
    }
    Value constant = add_global(module, OP_CONSTANT, type, hash);
    global_inst(module, constant)->bits = bits;
    return constant;
}

Value intern_global(Module *module, Op op, const Type *type, uint32_t immediate, const Value *values, uint32_t count) {
    uint32_t hash = hash_mix(type->id << 8 | op, immediate);
    FOR_RANGE (i, count)
        hash = hash_mix(hash, values[i]);
    HashProbe probe = hash_probe(&module->global_index, hash);
    for (Value value; (value = hash_next(&probe));) {
        const Inst *inst = global_inst(module, value);
        if (inst->op == op && inst->type == type && inst->immediate == immediate && inst->count == count &&
            (!count || memcmp(operands(inst), values, count * sizeof(Value)) == 0))
            return value;
    }
    Value global = add_global(module, op, type, hash);
    global_inst(module, global)->immediate = immediate;
    set_operands(module, global_inst(module, global), values, count);
    return global;
}

bool is_specialized(const Module *module, Value value) {
    if (!is_global(value))
        return false;
    Op op = global_inst(module, value)->op;
    return op == OP_SPEC_CONSTANT || op > OP_VARIABLE;
}

Value constant_float(Module *module, float number) {
    return constant_from_bits(module, SCALAR_FLOAT, float_to_bits(number));
}

/* Zero needs no search through a composite: it is OP_ZERO, or a numeric constant of a few parts. */
static bool is_all_zero(const Module *module, Value constant) {
    const Inst *inst = global_inst(module, constant);
    if (inst->op != OP_COMPOSITE)
        return inst->op == OP_ZERO || inst->bits == 0;
    FOR_RANGE (i, inst->count)
        if (!is_numeric(inst->type) || !is_all_zero(module, operands(inst)[i]))
            return false;
    return true;
}

Value constant_composite(Module *module, const Type *type, const Value *parts) {
    uint32_t count = part_count(type), zeros = 0;
    while (!is_numeric(type) && zeros < count && is_all_zero(module, parts[zeros]))
        zeros++;
    return zeros == count ? constant_zero(module, type) : intern_global(module, OP_COMPOSITE, type, 0, parts, count);
}

Value constant_from_components(Module *module, const Type *type, const uint64_t *components) {
    if (type->kind == TYPE_SCALAR)
        return constant_from_bits(module, type->scalar, components[0]);
    const Type *part = part_type(type, 0);
    Value parts[4];
    FOR_RANGE (i, part_count(type))
        parts[i] = constant_from_components(module, part, components + i * part->rows);
    return intern_global(module, OP_COMPOSITE, type, 0, parts, part_count(type));
}

unsigned constant_components(const Module *module, Value constant, uint64_t components[16]) {
    const Inst *inst = global_inst(module, constant);
    if (inst->op == OP_CONSTANT) {
        components[0] = inst->bits;
        return 1;
    }
    unsigned count = 0;
    FOR_RANGE (i, inst->count) {
        const Inst *part = global_inst(module, inst->few[i]);
        if (part->op == OP_CONSTANT)
            components[count++] = part->bits;
        FOR_RANGE (j, part->count)
            components[count++] = global_inst(module, part->few[j])->bits;
    }
    return count;
}

Value constant_splat(Module *module, const Type *type, double number) {
    if (type->kind == TYPE_SCALAR)
        return constant_from_bits(module, type->scalar, real_to_bits(type->scalar, number));
    Value part = constant_splat(module, part_type(type, 0), number);
    return intern_global(module, OP_COMPOSITE, type, 0, (Value[]){part, part, part, part}, part_count(type));
}

Value constant_zero(Module *module, const Type *type) {
    return is_numeric(type) ? constant_splat(module, type, 0) : intern_global(module, OP_ZERO, type, 0, NULL, 0);
}

Value constant_part(Module *module, Value composite, uint32_t index) {
    const Inst *inst = global_inst(module, composite);
    return inst->op == OP_ZERO ? constant_zero(module, part_type(inst->type, index)) : operands(inst)[index];
}

Value constant_convert(Module *module, Value constant, Scalar scalar) {
    const Inst *inst = global_inst(module, constant);
    return constant_from_bits(module, scalar, convert_bits(inst->type->scalar, scalar, inst->bits));
}

int64_t constant_integer(const Module *module, Value constant) {
    const Inst *inst = global_inst(module, constant);
    Scalar scalar = inst->type->scalar;
    return scalar_is_float(scalar) ? (int64_t)real_to_bits(SCALAR_INT64, bits_to_real(scalar, inst->bits))
                                   : bits_to_integer(scalar, inst->bits);
}

double constant_real(const Module *module, Value constant) {
    const Inst *inst = global_inst(module, constant);
    return bits_to_real(inst->type->scalar, inst->bits);
}

Value undefined_value(Module *module, const Type *type) {
    return intern_global(module, OP_UNDEFINED, type, 0, NULL, 0);
}

Value string_value(Module *module, const char *text) {
    uint32_t hash = hash_bytes(text, strlen(text));
    HashProbe probe = hash_probe(&module->global_index, hash);
    for (Value value; (value = hash_next(&probe));)
        if (global_inst(module, value)->op == OP_STRING &&
            same_string(name_text(module, module->globals.origins[value & ~GLOBAL_VALUE].name), text))
            return value;
    Value value = add_global(module, OP_STRING, STRING_TYPE, hash);
    module->globals.origins[value & ~GLOBAL_VALUE].name = add_name(module, text);
    return value;
}
