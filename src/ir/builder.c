#include "ir/builder.h"

void builder_start(Builder *builder, Function *function, uint32_t expected) {
    *builder =
        (Builder){.module = function->module, .function = function, .position = function->position, .reachable = true};
    function->body = (Stream){0};
    /* What is expected is a guess with room to spare, so a little less will do. */
    Stream *spare = &builder->module->spare_body;
    if (spare->capacity > expected - expected / 4) {
        function->body = (Stream){spare->insts, spare->origins, 1, spare->capacity};
        *spare = (Stream){0};
    } else {
        stream_reserve(builder->module, &function->body, expected);
    }
}

void recycle_body(Module *module, Stream body) {
    if (body.capacity > module->spare_body.capacity)
        module->spare_body = body;
}

void builder_start_in(Builder *builder, Function *function, Stream *room) {
    enum { LEAST_ROOM = 16, FRESH_ROOM = 256 };
    builder_start(builder, function, room->capacity < LEAST_ROOM ? FRESH_ROOM : 0);
    if (room->capacity >= LEAST_ROOM) {
        room->insts[0] = function->body.insts[0];
        room->origins[0] = function->body.origins[0];
        function->body = (Stream){room->insts, room->origins, 1, room->capacity};
    }
    *room = (Stream){0};
}

void builder_leave_room(Builder *builder, Stream *room) {
    Stream *body = &builder->function->body;
    *room = (Stream){body->insts + body->count, body->origins + body->count, 0, body->capacity - body->count};
    body->capacity = body->count;
}

static inline Value append(Builder *builder, Op op, const Type *type, uint32_t immediate, const Value *values,
                           uint32_t count) {
    Stream *body = &builder->function->body;
    if (UNLIKELY(body->count == body->capacity))
        stream_reserve(builder->module, body, 1);
    Value value = body->count++;
    Inst *inst = &body->insts[value];
    *inst = (Inst){.type = type, .op = op, .flags = builder->flags, .count = (uint16_t)count, .immediate = immediate};
    body->origins[value] = (Origin){builder->position};
    if (UNLIKELY(count > INLINE_OPERANDS)) {
        set_operands(builder->module, inst, values, count);
        return value;
    }
    /* Written out, since a loop would become a call to memcpy. */
    if (count > 0)
        inst->few[0] = values[0];
    if (count > 1)
        inst->few[1] = values[1];
    if (count > 2)
        inst->few[2] = values[2];
    if (count > 3)
        inst->few[3] = values[3];
    return value;
}

static inline Value append_if_reachable(Builder *builder, Op op, const Type *type, uint32_t immediate,
                                        const Value *values, uint32_t count) {
    return LIKELY(builder->reachable) ? append(builder, op, type, immediate, values, count)
                                      : undefined_value(builder->module, type);
}

Value build_unfolded(Builder *builder, Op op, const Type *type, uint32_t immediate, const Value *values,
                     uint32_t count) {
    return append_if_reachable(builder, op, type, immediate, values, count);
}

Value build(Builder *builder, Op op, const Type *type, uint32_t immediate, const Value *values, uint32_t count) {
    if (count && is_global(values[0] & values[count - 1])) {
        Value folded = evaluate(builder->module, op, type, immediate, values, count);
        if (folded)
            return folded;
        if (builder->specializing)
            return intern_global(builder->module, op, type, immediate, values, count);
    }
    return append_if_reachable(builder, op, type, immediate, values, count);
}

/* ---- Control flow ---- */

static Value append_marker(Builder *builder, Op op, const Value *values, uint32_t count, bool reached) {
    Value marker = append(builder, op, VOID_TYPE, 0, values, count);
    builder->function->body.insts[marker].flags =
        (builder->reachable ? INST_FALLS_IN : 0) | (reached ? INST_REACHED : 0);
    builder->reachable = reached;
    return marker;
}

static Value open_construct(Builder *builder, Op op, const Value *values, uint32_t count) {
    OpenConstruct construct = {.op = op};
    if (builder->open.count) {
        construct.breakable = array_last(&builder->open)->breakable;
        construct.loop = array_last(&builder->open)->loop;
    }
    if (op != OP_IF)
        construct.breakable = builder->open.count + 1;
    if (op == OP_LOOP)
        construct.loop = builder->open.count + 1;
    if (builder->reachable)
        construct.first = construct.latest = append_marker(builder, op, values, count, op != OP_SWITCH);
    array_push(builder->module->arena, &builder->open, construct);
    return construct.first;
}

static Value extend_construct(Builder *builder, Op op, const Value *values, uint32_t count, bool reached) {
    OpenConstruct *construct = array_last(&builder->open);
    if (!construct->first)
        return NO_VALUE;
    Value marker = append_marker(builder, op, values, count, reached);
    builder->function->body.insts[construct->latest].immediate = marker;
    builder->function->body.insts[marker].immediate = construct->first;
    construct->latest = marker;
    return marker;
}

static Value close_construct(Builder *builder, Op op, const Value *values, uint32_t count) {
    OpenConstruct *construct = array_last(&builder->open);
    if (op != OP_END_LOOP && op != OP_END_REGION &&
        (op == OP_END_IF ? construct->latest == construct->first : !construct->has_default)) {
        if (op == OP_END_SWITCH)
            build_marker(builder, OP_BREAK);
        build_marker(builder, op == OP_END_IF ? OP_ELSE : OP_DEFAULT);
    } else if (op == OP_END_LOOP && construct->latest == construct->first) {
        build_marker(builder, OP_CONTINUING);
    }
    bool leaves = builder->reachable && (op != OP_END_LOOP || count);
    Value marker = extend_construct(builder, op, values, leaves ? count : 0, construct->exit_reached || leaves);
    builder->open.count--;
    return marker;
}

static Value append_jump(Builder *builder, Op op, const Value *values, uint32_t count) {
    if (!builder->reachable)
        return NO_VALUE;
    if (op == OP_BREAK || op == OP_WHILE)
        builder->open.items[array_last(&builder->open)->breakable - 1].exit_reached = true;
    else if (op == OP_CONTINUE)
        builder->open.items[array_last(&builder->open)->loop - 1].continuing_reached = true;
    builder->reachable = op == OP_WHILE;
    return append(builder, op, VOID_TYPE, 0, values, count);
}

Value build_control(Builder *builder, Op op, const Value *values, uint32_t count) {
    switch (op) {
    case OP_IF:
    case OP_LOOP:
    case OP_SWITCH:
    case OP_REGION: return open_construct(builder, op, values, count);
    case OP_ELSE:
        array_last(&builder->open)->exit_reached = builder->reachable;
        return extend_construct(builder, op, NULL, 0, true);
    case OP_CONTINUING:
        return extend_construct(builder, op, NULL, 0,
                                builder->reachable || array_last(&builder->open)->continuing_reached);
    case OP_DEFAULT:
        array_last(&builder->open)->has_default = true;
        return extend_construct(builder, op, values, count, true);
    case OP_CASE: return extend_construct(builder, op, values, count, true);
    case OP_END_IF:
    case OP_END_LOOP:
    case OP_END_SWITCH:
    case OP_END_REGION: return close_construct(builder, op, values, count);
    default: return append_jump(builder, op, values, count);
    }
}

/* ---- Values ---- */

static const Type *result_type(Op op, const Type *shape) {
    return op_traits[op] & TRAIT_GIVES_BOOL ? with_scalar(shape, SCALAR_BOOL) : shape;
}

Value build_unary(Builder *builder, Op op, Value a) {
    return build1(builder, op, result_type(op, built_type(builder, a)), a);
}

Value build_binary(Builder *builder, Op op, Value a, Value b) {
    const Type *left = built_type(builder, a), *right = built_type(builder, b);
    const Type *shape = left->kind != TYPE_SCALAR ? left : is_numeric(right) ? with_scalar(right, left->scalar) : right;
    return build2(builder, op, result_type(op, shape), a, b);
}

Value build_select(Builder *builder, Value condition, Value if_true, Value if_false) {
    return build3(builder, OP_SELECT, built_type(builder, if_true), condition, if_true, if_false);
}

Value build_convert(Builder *builder, Value value, Scalar scalar) {
    const Type *type = built_type(builder, value);
    return type->scalar == scalar ? value : build1(builder, OP_CONVERT, with_scalar(type, scalar), value);
}

Value build_extract(Builder *builder, Value composite, uint32_t index) {
    const Type *type = built_type(builder, composite);
    return type->kind == TYPE_SCALAR ? composite
                                     : build(builder, OP_EXTRACT, part_type(type, index), index, &composite, 1);
}

Value build_insert(Builder *builder, Value composite, Value part, uint32_t index) {
    const Type *type = built_type(builder, composite);
    return type->kind == TYPE_SCALAR ? part : build(builder, OP_INSERT, type, index, (Value[]){composite, part}, 2);
}

Value build_swizzle(Builder *builder, Value value, uint32_t lanes, unsigned count) {
    const Type *type = built_type(builder, value);
    lanes = first_lanes(lanes, count);
    if (count == 1)
        return build_extract(builder, value, lanes);
    if (count == type->rows && lanes == first_lanes(IDENTITY_SWIZZLE, count))
        return value;
    return build(builder, OP_SWIZZLE, vector_type(type->scalar, count), lanes, &value, 1);
}

Value build_splat(Builder *builder, Value value, unsigned count) {
    return built_type(builder, value)->kind == TYPE_SCALAR ? build_swizzle(builder, value, 0, count) : value;
}

Value build_construct(Builder *builder, const Type *type, const Value *parts, uint32_t count) {
    return count == 1 && is_scalar_or_vector(type) ? parts[0] : build(builder, OP_CONSTRUCT, type, 0, parts, count);
}

/* ---- Places ---- */

Value build_local(Builder *builder, const Type *type, NameId name) {
    Value local = append_if_reachable(builder, OP_LOCAL, type, 0, NULL, 0);
    if (!is_global(local))
        builder->function->body.origins[local].name = name;
    return local;
}

Value build_member(Builder *builder, Value place, uint32_t index) {
    return append_if_reachable(builder, OP_MEMBER, built_type(builder, place)->members[index].type, index, &place, 1);
}

Value build_index(Builder *builder, Value place, Value index) {
    return append_if_reachable(builder, OP_INDEX, part_type(built_type(builder, place), 0), 0, (Value[]){place, index},
                               2);
}

Value build_part(Builder *builder, Value place, uint32_t index) {
    return is_record(built_type(builder, place))
               ? build_member(builder, place, index)
               : build_index(builder, place, constant_int(builder->module, (int32_t)index));
}

Value build_load(Builder *builder, Value place) {
    return append_if_reachable(builder, OP_LOAD, built_type(builder, place), 0, &place, 1);
}

void build_masked_store(Builder *builder, Value place, Value value, unsigned mask) {
    if (mask && mask + 1 == 1u << built_type(builder, value)->rows)
        mask = 0;
    append_if_reachable(builder, OP_STORE, VOID_TYPE, mask, (Value[]){place, value}, 2);
}
