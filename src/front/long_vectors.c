#include "front/long_vectors.h"

const Type *long_vector_of(Module *module, const Type *model, Scalar scalar) {
    Type type = *model;
    type.element = scalar_type(scalar);
    return intern_type(module, &type);
}

ComponentLoop begin_components(Builder *builder, const Type *type) {
    Module *module = builder->module;
    uint8_t flags = builder->flags;
    builder->flags = 0;
    Value length = type->specialized_length ? build_convert(builder, type->specialized_length, SCALAR_UINT)
                                            : constant_uint(module, type->length);
    ComponentLoop loop = {build_local(builder, UINT_TYPE, 0)};
    build_store(builder, loop.counter, constant_uint(module, 0));
    build_marker(builder, OP_LOOP);
    loop.index = build_load(builder, loop.counter);
    build_branch(builder, OP_WHILE, build_binary(builder, OP_LESS, loop.index, length));
    builder->flags = flags;
    return loop;
}

void end_components(Builder *builder, ComponentLoop loop) {
    uint8_t flags = builder->flags;
    builder->flags = 0;
    build_marker(builder, OP_CONTINUING);
    build_store(builder, loop.counter, build_binary(builder, OP_ADD, loop.index, constant_uint(builder->module, 1)));
    build_marker(builder, OP_END_LOOP);
    builder->flags = flags;
}

Value hold_components(Builder *builder, Value value) {
    const Type *type = built_type(builder, value);
    if (!is_long_vector(type))
        return value;
    Value local = build_local(builder, type, 0);
    build_store(builder, local, value);
    return local;
}

Value load_component(Builder *builder, ComponentLoop loop, Value held) {
    return is_long_vector(built_type(builder, held)) ? build_load(builder, build_index(builder, held, loop.index))
                                                     : held;
}

Value build_on_components(Builder *builder, Op op, const Type *type, const Value *values, uint32_t count) {
    Value held[INLINE_OPERANDS], parts[INLINE_OPERANDS] = {0};
    FOR_RANGE (i, count)
        held[i] = hold_components(builder, values[i]);
    Value result = build_local(builder, type, 0);
    ComponentLoop loop = begin_components(builder, type);
    FOR_RANGE (i, count)
        parts[i] = load_component(builder, loop, held[i]);
    Value part = op == OP_NOP || op == OP_CONVERT ? build_convert(builder, parts[0], type->element->scalar)
                                                  : build(builder, op, type->element, 0, parts, count);
    build_store(builder, build_index(builder, result, loop.index), part);
    end_components(builder, loop);
    return build_load(builder, result);
}

/* Adds the value's scalars, in order, until there are `wanted`. */
static void gather_scalars(Builder *builder, Value value, Scalar scalar, uint32_t wanted, WordArray *scalars) {
    const Type *type = built_type(builder, value);
    if (type->kind == TYPE_SCALAR) {
        Value converted = build_convert(builder, value, scalar);
        array_push(builder->module->arena, scalars, converted);
        return;
    }
    Value place = type->specialized_length ? hold_components(builder, value) : NO_VALUE;
    for (uint32_t i = 0; (place || i < part_count(type)) && scalars->count < wanted; i++) {
        Value part = place ? build_load(builder, build_part(builder, place, i)) : build_extract(builder, value, i);
        gather_scalars(builder, part, scalar, wanted, scalars);
    }
}

Value construct_from_components(Builder *builder, const Type *type, const Value *values, uint32_t count) {
    const Type *first = built_type(builder, values[0]);
    bool is_splat = count == 1 && first->kind == TYPE_SCALAR;
    if (first == type)
        return values[0];
    if (type->specialized_length && (is_splat || is_long_vector(first)))
        return build_on_components(builder, OP_NOP, type, values, 1);

    uint32_t wanted = type->specialized_length ? UINT32_MAX : type->scalar_count;
    WordArray scalars = {0};
    for (uint32_t i = 0; (is_splat || i < count) && scalars.count < wanted; i++)
        gather_scalars(builder, values[is_splat ? 0 : i], component_type(type)->scalar, wanted, &scalars);
    if (!type->specialized_length)
        return build_construct(builder, type, scalars.items, scalars.count);
    Value local = build_local(builder, type, 0);
    FOR_RANGE (i, scalars.count)
        build_store(builder, build_part(builder, local, i), scalars.items[i]);
    return build_load(builder, local);
}
