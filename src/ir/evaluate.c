/* Evaluates operations on constants: those that rearrange parts here, and numbers through arithmetic.h. */
#include "ir/arithmetic.h"

/* The components of some scalars and vectors, in a row. */
static void gather_components(const Module *module, const Value *values, uint32_t count, Value *components) {
    FOR_RANGE (i, count) {
        const Inst *inst = global_inst(module, values[i]);
        if (inst->op == OP_CONSTANT)
            *components++ = values[i];
        FOR_RANGE (j, inst->count)
            *components++ = inst->few[j];
    }
}

static Value evaluate_lanes(Module *module, const Type *type, uint32_t lanes, const Value *values, uint32_t count) {
    Value components[8], picked[4];
    gather_components(module, values, count, components);
    FOR_RANGE (i, type->rows)
        picked[i] = components[swizzle_lane(lanes, i)];
    return constant_composite(module, type, picked);
}

static Value with_part(Module *module, const Type *type, Value composite, Value part, uint32_t index) {
    /* Copying a long constant for each store into it would take quadratic time. */
    enum { MOST_PARTS = 64 };
    Value parts[MOST_PARTS];
    if (part_count(type) > MOST_PARTS || index >= part_count(type))
        return NO_VALUE;
    FOR_RANGE (i, part_count(type))
        parts[i] = i == index ? part : constant_part(module, composite, i);
    return constant_composite(module, type, parts);
}

static Value evaluate_select(Module *module, const Type *type, const Value *values) {
    if (global_inst(module, values[0])->op == OP_CONSTANT)
        return values[constant_integer(module, values[0]) ? 1 : 2];
    Value parts[4];
    FOR_RANGE (i, type->rows)
        parts[i] =
            constant_part(module, values[constant_integer(module, constant_part(module, values[0], i)) ? 1 : 2], i);
    return constant_composite(module, type, parts);
}

static uint32_t dynamic_lane(const Module *module, const Value *values, uint32_t count) {
    return (uint32_t)((uint64_t)constant_integer(module, values[count - 1]) % global_inst(module, values[0])->count);
}

static bool evaluate_by_component(Op op, const Numeric *arguments, uint32_t count, Numeric *result) {
    Scalar kinds[4] = {SCALAR_BOOL, SCALAR_BOOL, SCALAR_BOOL, SCALAR_BOOL};
    uint64_t bits[4] = {0};
    FOR_RANGE (component, result->type->scalar_count) {
        FOR_RANGE (i, count) {
            kinds[i] = arguments[i].type->scalar;
            bits[i] = arguments[i].bits[arguments[i].type->kind == TYPE_SCALAR ? 0 : component];
        }
        if (!evaluate_component(op, result->type->scalar, kinds, bits, &result->bits[component]))
            return false;
    }
    return true;
}

static Value evaluate_numbers(Module *module, Op op, const Type *type, const Value *values, uint32_t count) {
    Numeric arguments[4], result;
    result.type = type;
    if (!is_numeric(type) || count > COUNT_OF(arguments))
        return NO_VALUE;
    FOR_RANGE (i, count) {
        arguments[i].type = global_inst(module, values[i])->type;
        if (!is_numeric(arguments[i].type))
            return NO_VALUE;
        constant_components(module, values[i], arguments[i].bits);
    }
    bool done = op_traits[op] & TRAIT_BY_COMPONENT || op == OP_CONVERT
                    ? evaluate_by_component(op, arguments, count, &result)
                    : evaluate_across_components(op, arguments, &result);
    return done ? constant_from_components(module, type, result.bits) : NO_VALUE;
}

Value evaluate(Module *module, Op op, const Type *type, uint32_t immediate, const Value *values, uint32_t count) {
    if (op < OP_CONSTRUCT || op > OP_FWIDTH_COARSE || type->kind == TYPE_COOPERATIVE_MATRIX)
        return NO_VALUE;
    FOR_RANGE (i, count)
        if (!is_constant(module, values[i]))
            return NO_VALUE;
    switch (op) {
    case OP_CONSTRUCT:
        return type->kind == TYPE_VECTOR && count < type->rows
                   ? evaluate_lanes(module, type, IDENTITY_SWIZZLE, values, count)
                   : constant_composite(module, type, values);
    case OP_EXTRACT: return constant_part(module, values[0], immediate);
    case OP_INSERT: return with_part(module, type, values[0], values[1], immediate);
    case OP_SWIZZLE:
    case OP_SHUFFLE: return evaluate_lanes(module, type, immediate, values, count);
    case OP_EXTRACT_DYNAMIC: return constant_part(module, values[0], dynamic_lane(module, values, count));
    case OP_INSERT_DYNAMIC: return with_part(module, type, values[0], values[1], dynamic_lane(module, values, count));
    case OP_CONVERT:
        return global_inst(module, values[0])->op == OP_CONSTANT && type->kind == TYPE_SCALAR
                   ? constant_convert(module, values[0], type->scalar)
                   : evaluate_numbers(module, op, type, values, count);
    case OP_SELECT: return evaluate_select(module, type, values);
    default: return op >= OP_DFDX ? constant_zero(module, type) : evaluate_numbers(module, op, type, values, count);
    }
}

Value constant_remainder(Module *module, const Type *type, Value dividend, Value divisor) {
    Value quotient = evaluate(module, OP_DIVIDE, type, 0, (Value[]){dividend, divisor}, 2);
    Value multiple = evaluate(module, OP_MULTIPLY, type, 0, (Value[]){quotient, divisor}, 2);
    return evaluate(module, OP_SUBTRACT, type, 0, (Value[]){dividend, multiple}, 2);
}

static Value known_default(const Module *module, Value value) {
    uint32_t index = value & ~GLOBAL_VALUE;
    return index < module->defaults.count ? module->defaults.items[index] : value;
}

/* Globals are evaluated once each and in order, so a long chain of them costs neither stack nor repeated work. */
Value default_value(Module *module, Value value) {
    if (!is_specialized(module, value))
        return value;
    while (module->defaults.count <= (value & ~GLOBAL_VALUE)) {
        Value next = module->defaults.count | GLOBAL_VALUE;
        Inst inst = *global_inst(module, next);
        if (inst.op == OP_SPEC_CONSTANT) {
            next = inst.few[0];
        } else if (is_specialized(module, next)) {
            Value *known = NEW_UNINITIALIZED(module->arena, Value, inst.count);
            FOR_RANGE (i, inst.count)
                known[i] = known_default(module, operands(&inst)[i]);
            next = inst.op == OP_REMAINDER ? constant_remainder(module, inst.type, known[0], known[1])
                                           : evaluate(module, inst.op, inst.type, inst.immediate, known, inst.count);
            next = next ? next : constant_zero(module, inst.type);
        }
        array_push(module->arena, &module->defaults, next);
    }
    return known_default(module, value);
}
