/* Applies rules.def. Each operand is described once, as a set of bits, so trying a rule is one test of a word. */
#include "opt/sweep.h"

typedef enum Domain { BOOLS = 1, INTEGERS = 2, FLOATS = 4, LOOSE = 8, ALL = BOOLS | INTEGERS | FLOATS } Domain;

typedef enum Shape {
    X = 0,
    CONSTANT = 1 << 0,
    /* A constant with this in every component; true is ONE. */
    ZERO = 1 << 1,
    ONE = 1 << 2,
    TWO = 1 << 3,
    MINUS_ONE = 1 << 4,
    UNSET_VALUE = 1 << 5,
    SAME_AS_A = 1 << 6,
    SAME_AS_B = 1 << 7,
    NEGATED = 1 << 8,
    INVERTED = 1 << 9,
    ROOT = 1 << 10,
    SPLAT = 1 << 11,        /* of a scalar */
    REPEATED = 1 << 12,     /* the rule's own operation, at its own precision */
    WITH_CONSTANT = 1 << 13 /* likewise, and its second operand is constant */
} Shape;

typedef enum Term { NO_TERM, A, B, C, A0, B0, NOUGHT, UNITY, A1_WITH_B, ONE_OVER_B } Term;
enum { JUST = OP_NOP, MOST_OPERANDS = 3 };

typedef struct Rule {
    uint16_t shapes[MOST_OPERANDS];
    uint8_t domains, result;
    uint8_t terms[MOST_OPERANDS];
} Rule;

#define LIST(...)                                                                                                      \
    { __VA_ARGS__ }
#define RULE(domains, shapes, result, terms)                                                                           \
    { LIST shapes, domains, result, LIST terms }
#define RULES(op, ...) static const Rule rules_##op[] = {__VA_ARGS__, {{0}}};
#include "opt/rules.def"
#undef RULES

/* They end at one with no domain. */
static const Rule *rules_for(Op op) {
    switch (op) {
#define RULES(op, ...)                                                                                                 \
    case OP_##op:                                                                                                      \
        return rules_##op;
#include "opt/rules.def"
#undef RULES
    default: return NULL;
    }
}

static unsigned describe_constant(const Module *module, const Inst *inst) {
    while (inst->op == OP_COMPOSITE && is_numeric(inst->type)) {
        for (unsigned i = 1; i < inst->count; i++)
            if (inst->few[i] != inst->few[0])
                return CONSTANT;
        inst = global_inst(module, inst->few[0]);
    }
    if (inst->op != OP_CONSTANT)
        return X;
    Scalar scalar = inst->type->scalar;
    if (!inst->bits)
        return CONSTANT | ZERO;
    if (scalar_is_integer(scalar) && inst->bits == integer_to_bits(scalar, UINT64_MAX))
        return CONSTANT | MINUS_ONE;
    double number = bits_to_real(scalar, inst->bits);
    return CONSTANT | (number == 1 ? ONE : number == 2 ? TWO : number == -1 ? MINUS_ONE : X);
}

static inline unsigned describe(const Sweep *sweep, Op op, Value value) {
    const Inst *inst = new_inst(sweep, value);
    if (is_global(value))
        return inst->op == OP_UNDEFINED ? UNSET_VALUE : describe_constant(sweep->module, inst);
    if (inst->op == op && inst->flags == sweep->builder.flags)
        return REPEATED | (op == OP_NEGATE ? NEGATED : X) | (op == OP_NOT ? INVERTED : X) |
               (inst->count == 2 && is_constant(sweep->module, inst->few[1]) ? WITH_CONSTANT : X);
    switch (inst->op) {
    case OP_NEGATE: return NEGATED;
    case OP_NOT: return INVERTED;
    case OP_SQRT: return ROOT;
    case OP_SWIZZLE: return new_type(sweep, inst->few[0])->kind == TYPE_SCALAR ? SPLAT : X;
    default: return X;
    }
}

static Value evaluate_pair(Sweep *sweep, Op op, Value a, Value b) {
    const Type *type = new_type(sweep, a)->kind == TYPE_SCALAR ? new_type(sweep, b) : new_type(sweep, a);
    return evaluate(sweep->module, op, type, 0, (Value[]){a, b}, 2);
}

static Value term_value(Sweep *sweep, Term term, Op op, const Type *type, const Value *values) {
    switch (term) {
    case A0:
    case B0: return new_inst(sweep, values[term - A0])->few[0];
    case NOUGHT:
    case UNITY: return constant_splat(sweep->module, type, term == UNITY);
    case A1_WITH_B: return evaluate_pair(sweep, op, new_inst(sweep, values[0])->few[1], values[1]);
    case ONE_OVER_B:
        return evaluate_pair(sweep, op, constant_splat(sweep->module, scalar_type(type->scalar), 1), values[1]);
    default: return values[term - A];
    }
}

/* Any operand may be a scalar that serves every component, so a rule can be left with nothing of the result's shape. */
static Value apply(Sweep *sweep, const Rule *rule, Op op, const Type *type, const Value *values) {
    Value terms[MOST_OPERANDS];
    uint32_t count = 0;
    bool has_shape = false;
    for (; count < MOST_OPERANDS && rule->terms[count]; count++) {
        terms[count] = term_value(sweep, rule->terms[count], op, type, values);
        if (!terms[count])
            return NO_VALUE;
        has_shape |= new_type(sweep, terms[count])->kind == type->kind;
    }
    if (has_shape)
        return rule->result == JUST ? terms[0] : emit(sweep, rule->result, type, 0, terms, count);
    if (type->kind != TYPE_VECTOR)
        return NO_VALUE;
    Value scalar =
        rule->result == JUST ? terms[0] : emit(sweep, rule->result, scalar_type(type->scalar), 0, terms, count);
    return emit1(sweep, OP_SWIZZLE, type, scalar);
}

static unsigned domain_of(const Sweep *sweep, const Type *type) {
    if (!is_numeric(type) || !scalar_is_float(type->scalar))
        return type->scalar == SCALAR_BOOL && is_numeric(type) ? BOOLS : INTEGERS;
    return FLOATS | (sweep->loose_floats && !(sweep->builder.flags & INST_PRECISE) ? LOOSE : 0);
}

/* Only == and != are each other's opposites when a NaN takes part. */
static Value simplify_negated_test(Sweep *sweep, const Type *type, Value test) {
    static const uint8_t opposites[] = {OP_NOT_EQUAL, OP_EQUAL, OP_GREATER_EQUAL, OP_GREATER, OP_LESS_EQUAL, OP_LESS};
    const Inst inst = *new_inst(sweep, test);
    if (inst.op < OP_EQUAL || inst.op > OP_GREATER_EQUAL ||
        (inst.op > OP_NOT_EQUAL && scalar_is_float(new_type(sweep, inst.few[0])->scalar)))
        return NO_VALUE;
    uint8_t flags = sweep->builder.flags;
    sweep->builder.flags = inst.flags;
    Value opposite = emit(sweep, opposites[inst.op - OP_EQUAL], type, 0, inst.few, 2);
    sweep->builder.flags = flags;
    return opposite;
}

/* A conversion there and back, where the first loses nothing. */
static Value simplify_round_trip(const Sweep *sweep, Op op, const Type *type, Value value) {
    const Inst *inner = new_inst(sweep, value);
    if (inner->op != op || !is_numeric(type) || new_type(sweep, inner->few[0]) != type)
        return NO_VALUE;
    Scalar from = type->scalar, through = inner->type->scalar;
    bool lossless =
        op == OP_BITCAST || from == SCALAR_BOOL ||
        (scalar_is_integer(from) && scalar_is_integer(through) && scalar_bits(through) >= scalar_bits(from));
    return lossless ? inner->few[0] : NO_VALUE;
}

Value simplify_arithmetic(Sweep *sweep, Op op, const Type *type, const Value *values, uint32_t count) {
    if (op == OP_CONVERT || op == OP_BITCAST)
        return simplify_round_trip(sweep, op, type, values[0]);
    const Rule *rule = rules_for(op);
    if (!rule || type->kind == TYPE_COOPERATIVE_MATRIX)
        return NO_VALUE;
    unsigned a = describe(sweep, op, op == OP_SELECT ? known_condition(sweep, values[0]) : values[0]), b = X, c = X;
    if (count > 1)
        b = describe(sweep, op, values[1]) | (values[1] == values[0] ? SAME_AS_A : X);
    if (count > 2)
        c = describe(sweep, op, values[2]) | (values[2] == values[0] ? SAME_AS_A : X) |
            (values[2] == values[1] ? SAME_AS_B : X);
    if (a | b | c) {
        unsigned domain = domain_of(sweep, new_type(sweep, values[op == OP_SELECT]));
        for (Value simpler; rule->domains; rule++)
            if (rule->domains & domain && !((rule->shapes[0] & ~a) | (rule->shapes[1] & ~b) | (rule->shapes[2] & ~c)) &&
                (simpler = apply(sweep, rule, op, type, values)))
                return simpler;
    }
    return op == OP_NOT ? simplify_negated_test(sweep, type, values[0]) : NO_VALUE;
}
