/* Builds the calls of texture and image functions. */
#include "front/builtins/functions.h"

static const uint8_t access_ops[] = {
    [ACCESS_SAMPLE] = OP_SAMPLE,         [ACCESS_FETCH] = OP_FETCH,     [ACCESS_GATHER] = OP_GATHER,
    [ACCESS_QUERY_LOD] = OP_QUERY_LOD,   [ACCESS_SIZE] = OP_QUERY_SIZE, [ACCESS_LEVELS] = OP_QUERY_LEVELS,
    [ACCESS_SAMPLES] = OP_QUERY_SAMPLES, [ACCESS_LOAD] = OP_IMAGE_LOAD, [ACCESS_STORE] = OP_IMAGE_STORE,
};

/* GLSL packs the reference and the projector into the coordinate; the IR keeps them apart. */
static void unpack_coordinate(const Call *call, const TextureRow *row, Value *slots) {
    Builder *builder = call->builder;
    ImageShape image = call->signature->parameters[0]->image;
    unsigned size = dimension_coordinates(image.dimension) + image.arrayed;
    unsigned packed_size = call->signature->parameters[1]->rows;
    if (packed_size == size)
        return;
    Value packed = slots[TEXTURE_COORDINATE];
    /* The sampler's precision is the result's alone. */
    uint8_t flags = builder->flags;
    builder->flags |= flags & INST_PRECISION ? PRECISION_HIGH : 0;
    slots[TEXTURE_COORDINATE] = build_swizzle(builder, packed, first_lanes(IDENTITY_SWIZZLE, size), size);
    if (image.shadow)
        slots[TEXTURE_REFERENCE] = build_extract(builder, packed, MAX(size, 2));
    if (row->form & PROJ)
        slots[TEXTURE_PROJECTOR] = build_extract(builder, packed, packed_size - 1);
    builder->flags = flags;
}

static void check_offset(const Call *call, const TextureRow *row, const BuiltinArgument *offset) {
    Module *module = call->builder->module;
    /* A gather's offset out of range is undefined, not an error. */
    if (row->access == ACCESS_GATHER || !is_constant(module, offset->value))
        return;
    const int32_t *limits = module->job->limits;
    int32_t least = limits[LIMIT_MIN_PROGRAM_TEXEL_OFFSET], most = limits[LIMIT_MAX_PROGRAM_TEXEL_OFFSET];
    uint64_t components[16];
    unsigned count = constant_components(module, offset->value, components);
    FOR_RANGE (i, count) {
        int64_t number = bits_to_integer(SCALAR_INT, components[i]);
        if (number < least || number > most) {
            report_limit(module->job, offset->range,
                         number < least ? LIMIT_MIN_PROGRAM_TEXEL_OFFSET : LIMIT_MAX_PROGRAM_TEXEL_OFFSET,
                         "this texel offset");
            return;
        }
    }
}

static void check_component(const Call *call, const BuiltinArgument *component) {
    Module *module = call->builder->module;
    if (is_constant(module, component->value) && (uint64_t)constant_integer(module, component->value) > 3)
        report_error(module->job, component->range, "the component that '%s' gathers must be 0, 1, 2 or 3", call->name);
}

static Value build_image_atomic(const Call *call, const TextureRow *row, const Value *slots, uint32_t first) {
    const BuiltinArgument *image = &call->arguments[0];
    Dialect dialect = call->language->dialect;
    ImageFormat format = image->format;
    const Type *type = call->signature->parameters[0];
    type = row->code == ATOMIC_STORE ? scalar_type(type->scalar) : call->signature->return_type;
    bool single = format == FORMAT_R32I || format == FORMAT_R32UI || format == FORMAT_R32F || format == FORMAT_R64I ||
                  format == FORMAT_R64UI;
    bool suits = type->rows == 1 ? single : format == (type->rows == 2 ? FORMAT_RG16F : FORMAT_RGBA16F);
    if (format && !suits && (dialect.es || dialect.vulkan))
        report_error(call->language->job, image->range, "'%s' needs an image whose texel is one %s, but this one is %s",
                     call->name, type_name(call->builder->module->arena, type), format_keyword(format));
    Value texel = build3(call->builder, OP_TEXEL, type, image->value, slots[TEXTURE_COORDINATE], slots[TEXTURE_SAMPLE]);
    return build_atomic_call(call, row->code, texel, first);
}

static Value build_as_intrinsic(const Call *call, Intrinsic intrinsic) {
    Value values[MOST_BUILTIN_PARAMETERS];
    FOR_RANGE (i, call->count)
        values[i] = call->arguments[i].value;
    return build_unfolded(call->builder, OP_INTRINSIC, call->signature->return_type, intrinsic, values, call->count);
}

static Value build_sparse(const Call *call, Op op, const Value *slots, uint32_t count, Value texel) {
    Builder *builder = call->builder;
    Member *members = NEW_ARRAY(builder->module->arena, Member, 2);
    members[0] = (Member){"code", INT_TYPE, 0, NO_QUALIFIERS};
    members[1] = (Member){"texel", built_type(builder, texel), 0, NO_QUALIFIERS};
    Value both = build_unfolded(builder, op, struct_type(builder->module, "SparseResult", members, 2), 1, slots, count);
    build_store(builder, texel, build_extract(builder, both, 1));
    return build_extract(builder, both, 0);
}

Value build_texture_call(const Call *call, const TextureRow *row) {
    Value slots[USE_TEXEL + 1] = {0};
    uint32_t next = 0;
    for (; next < call->count && call->signature->uses[next] != USE_ATOMIC_OPERAND; next++) {
        unsigned use = call->signature->uses[next];
        slots[use] = call->arguments[next].value;
        if (use == TEXTURE_OFFSET)
            check_offset(call, row, &call->arguments[next]);
        else if (use == TEXTURE_DATA && row->access == ACCESS_GATHER)
            check_component(call, &call->arguments[next]);
    }

    switch (row->access) {
    case ACCESS_SAMPLE: unpack_coordinate(call, row, slots); break;
    case ACCESS_ATOMIC: return build_image_atomic(call, row, slots, next);
    /* The extension allows this answer for any texel: it only ever promises that samples are equal. */
    case ACCESS_SAMPLES_IDENTICAL: return constant_bool(call->builder->module, false);
    case ACCESS_AS_INTRINSIC: return build_as_intrinsic(call, row->code);
    default: break;
    }

    if (row->form >= FOOTPRINT_4X1)
        slots[TEXTURE_FOOTPRINT] = constant_int(call->builder->module, row->form / FOOTPRINT_4X1 - 1);
    uint32_t count = TEXTURE_OPERAND_COUNT;
    while (count > 1 && !slots[count - 1])
        count--;
    Op op = access_ops[row->access];
    if (row->form & RESIDENCY)
        return build_sparse(call, op, slots, count, slots[USE_TEXEL]);
    return build_unfolded(call->builder, op, call->signature->return_type, 0, slots, count);
}
