/* Builds the call of a built-in function, by its row's method. */
#include "front/builtins/functions.h"

enum { MOST_OPERATION_ARGUMENTS = 4 };

static Value build_operation(const Call *call, Op op, const Value *values) {
    Module *module = call->builder->module;
    const Type *type = call->signature->return_type;
    /* GLSL 1.20, 4.3.3: the derivative of a constant expression is one, and is zero. */
    if (UNLIKELY(op >= OP_DFDX && op <= OP_FWIDTH_COARSE) && is_constant(module, values[0]))
        return constant_zero(module, type);
    return build(call->builder, op, type, 0, values, call->count);
}

static Value build_pair(const Call *call, unsigned ops, const Value *values) {
    const BuiltinSignature *signature = call->signature;
    Builder *builder = call->builder;
    const Type *type = signature->parameters[0];
    bool returns = signature->return_type != VOID_TYPE;
    uint32_t inputs = call->count - (returns ? 1 : 2);
    Op first_op = ops & 0xFF, second_op = ops >> 8;
    Value first = build(builder, first_op, type, 0, values, inputs);
    Value second = build(builder, second_op, second_op == OP_FREXP_EXPONENT ? with_scalar(type, SCALAR_INT) : type, 0,
                         values, inputs);
    if (!returns)
        build_store(builder, values[inputs], first);
    uint32_t last = call->count - 1;
    build_store(builder, values[last], build_convert(builder, second, signature->parameters[last]->scalar));
    return returns ? first : NO_VALUE;
}

static Value read_builtin(const Call *call, const char *name) {
    BuiltinName found;
    builtin_declare(call->language, call->builder->module, name, &found);
    Use *use = &found.variable->use;
    if (!use->flags)
        use->position = call->range.first;
    use->flags |= USE_READ;
    return build_load(call->builder, found.variable->value);
}

static Value build_ftransform(const Call *call) {
    Value matrix = read_builtin(call, "gl_ModelViewProjectionMatrix");
    Value vertex = read_builtin(call, "gl_Vertex");
    return build2(call->builder, OP_MATRIX_MULTIPLY, call->signature->return_type, matrix, vertex);
}

Value build_function_call(const Call *call, const FunctionRow *row) {
    Value values[MOST_OPERATION_ARGUMENTS] = {0};
    FOR_RANGE (i, MIN(call->count, MOST_OPERATION_ARGUMENTS))
        values[i] = call->arguments[i].value;
    switch (row->method) {
    case METHOD_OPERATION: return build_operation(call, row->code, values);
    case METHOD_EXPANSION: return build_expansion(call->builder, row->code, call->signature->return_type, values);
    case METHOD_PAIR: return build_pair(call, row->code, values);
    case METHOD_INTRINSIC: return build_intrinsic_call(call, row);
    case METHOD_ATOMIC: return build_atomic_call(call, row->code, values[0], 1);
    case METHOD_EFFECT: build_unfolded(call->builder, row->code, VOID_TYPE, 0, values, 1); return NO_VALUE;
    case METHOD_HALT: return build_halt(call, row->code);
    case METHOD_NOISE: return constant_zero(call->builder->module, call->signature->return_type); /* 4.60, 8.15 */
    default: return build_ftransform(call);
    }
}

static bool is_for_long_vectors(const BuiltinSignature *signature, const FunctionRow *row) {
    return row->shapes && (is_long_vector(signature->parameters[0]) || is_long_vector(signature->return_type));
}

Value builtin_build(const Language *language, Builder *builder, const BuiltinSignature *signature,
                    const BuiltinArgument *arguments, uint32_t count, Range range) {
    bool is_texture = signature->row >= function_table.count;
    unsigned index = signature->row - (is_texture ? function_table.count : 0);
    const char *name = row_name(is_texture ? &texture_table : &function_table, index);
    Call call = {language, builder, signature, arguments, count, range, name};
    warn_of_gate(language, is_texture ? texture_rows[index].gate : function_rows[index].gate, range, name);

    /* A result of fixed precision, such as bitCount()'s lowp, still comes from all of its operand. */
    uint8_t flags = builder->flags;
    if (signature->precision)
        builder->flags |= PRECISION_HIGH;
    Value result = is_texture ? build_texture_call(&call, &texture_rows[index])
                   : UNLIKELY(is_for_long_vectors(signature, &function_rows[index]))
                       ? build_long_vector_call(&call, &function_rows[index])
                       : build_function_call(&call, &function_rows[index]);
    builder->flags = flags;
    return result;
}
