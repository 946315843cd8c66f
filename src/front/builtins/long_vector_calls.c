/* Built-in functions on long vectors: the scalar overload for each component, or a formula of such steps. */
#include "front/builtins/functions.h"
#include "front/long_vectors.h"

static Value combine(Builder *builder, Op op, const Type *type, Value a, Value b) {
    return build_on_components(builder, op, type, (Value[]){a, b}, 2);
}

static Value reduce(Builder *builder, Op op, Value vector) {
    const Type *type = built_type(builder, vector);
    Value held = hold_components(builder, vector), total = build_local(builder, type->element, 0);
    build_store(builder, total, constant_splat(builder->module, type->element, op == OP_AND));
    ComponentLoop loop = begin_components(builder, type);
    Value component = load_component(builder, loop, held);
    build_store(builder, total, build_binary(builder, op, build_load(builder, total), component));
    end_components(builder, loop);
    return build_load(builder, total);
}

static Value build_dot(Builder *builder, Value a, Value b) {
    return reduce(builder, OP_ADD, combine(builder, OP_MULTIPLY, built_type(builder, a), a, b));
}

static Value build_length(Builder *builder, Value vector) {
    return build_unary(builder, OP_SQRT, build_dot(builder, vector, vector));
}

static Value build_refraction(Builder *builder, const Type *type, Value incident, Value normal, Value eta) {
    Value zero = constant_zero(builder->module, type->element), one = constant_splat(builder->module, type->element, 1);
    Value cosine = build_dot(builder, normal, incident);
    Value sine_squared = build_binary(builder, OP_SUBTRACT, one, build_binary(builder, OP_MULTIPLY, cosine, cosine));
    Value eta_squared = build_binary(builder, OP_MULTIPLY, eta, eta);
    Value k = build_binary(builder, OP_SUBTRACT, one, build_binary(builder, OP_MULTIPLY, eta_squared, sine_squared));
    Value root = build_unary(builder, OP_SQRT, k);
    Value depth = build_binary(builder, OP_ADD, build_binary(builder, OP_MULTIPLY, eta, cosine), root);
    Value reflects = build_binary(builder, OP_LESS, k, zero);
    Value along = combine(builder, OP_MULTIPLY, type, incident, build_select(builder, reflects, zero, eta));
    Value across = combine(builder, OP_MULTIPLY, type, normal, build_select(builder, reflects, zero, depth));
    return combine(builder, OP_SUBTRACT, type, along, across);
}

/* GLSL 4.60, 8.5 and 8.7. NO_VALUE for an operation that works on each component alone. */
static Value build_across_components(const Call *call, Op op) {
    Builder *builder = call->builder;
    const Type *type = call->signature->parameters[0];
    Value a = call->arguments[0].value, b = call->arguments[call->count > 1].value;
    Value c = call->arguments[call->count - 1].value;
    switch (op) {
    case OP_ANY: return reduce(builder, OP_OR, a);
    case OP_ALL: return reduce(builder, OP_AND, a);
    case OP_DOT: return build_dot(builder, a, b);
    case OP_LENGTH: return build_length(builder, a);
    case OP_DISTANCE: return build_length(builder, combine(builder, OP_SUBTRACT, type, a, b));
    case OP_NORMALIZE: return combine(builder, OP_DIVIDE, type, a, build_length(builder, a));
    case OP_FACE_FORWARD: {
        Value zero = constant_zero(builder->module, type->element);
        Value faces = build_binary(builder, OP_LESS, build_dot(builder, c, b), zero);
        Value negated = build_on_components(builder, OP_NEGATE, type, &a, 1);
        return build_on_components(builder, OP_SELECT, type, (Value[]){faces, a, negated}, 3);
    }
    case OP_REFLECT: {
        Value cosine = build_dot(builder, b, a);
        Value twice = combine(builder, OP_MULTIPLY, type, b, build_binary(builder, OP_ADD, cosine, cosine));
        return combine(builder, OP_SUBTRACT, type, a, twice);
    }
    case OP_REFRACT: return build_refraction(builder, type, a, b, c);
    default: return NO_VALUE;
    }
}

static Value build_for_each_component(const Call *call, const FunctionRow *row) {
    Builder *builder = call->builder;
    const Type *type = call->signature->return_type, *shape = NULL;
    BuiltinSignature scalar_signature = *call->signature;
    BuiltinArgument held[MOST_BUILTIN_PARAMETERS], parts[MOST_BUILTIN_PARAMETERS];
    scalar_signature.return_type = component_type(type);
    FOR_RANGE (i, call->count) {
        const Type *parameter = call->signature->parameters[i];
        shape = is_long_vector(parameter) ? parameter : shape;
        scalar_signature.parameters[i] = component_type(parameter);
        held[i] = parts[i] = call->arguments[i];
        if (!(scalar_signature.rules[i] & ARGUMENT_OUT))
            held[i].value = hold_components(builder, held[i].value);
    }

    /* A result that is not long says which invocations agree in every component. */
    bool agrees = type != VOID_TYPE && !is_long_vector(type);
    Value result = type == VOID_TYPE ? NO_VALUE : build_local(builder, type, 0);
    if (agrees)
        build_store(builder, result, constant_splat(builder->module, type, UINT32_MAX));
    ComponentLoop loop = begin_components(builder, shape);
    FOR_RANGE (i, call->count)
        parts[i].value = scalar_signature.rules[i] & ARGUMENT_OUT ? build_index(builder, held[i].value, loop.index)
                                                                  : load_component(builder, loop, held[i].value);
    Call each = *call;
    each.signature = &scalar_signature;
    each.arguments = parts;
    Value part = build_function_call(&each, row);
    if (agrees)
        build_store(builder, result,
                    build_binary(builder, type == BOOL_TYPE ? OP_AND : OP_BIT_AND, build_load(builder, result), part));
    else if (result)
        build_store(builder, build_index(builder, result, loop.index), part);
    end_components(builder, loop);
    return result ? build_load(builder, result) : NO_VALUE;
}

Value build_long_vector_call(const Call *call, const FunctionRow *row) {
    bool is_integer_dot = row->code == INTRINSIC_INTEGER_DOT || row->code == INTRINSIC_INTEGER_DOT_ACC_SAT;
    if (row->method == METHOD_INTRINSIC && is_integer_dot)
        return build_function_call(call, row);
    Value whole = row->method == METHOD_OPERATION ? build_across_components(call, row->code) : NO_VALUE;
    return whole ? whole : build_for_each_component(call, row);
}
