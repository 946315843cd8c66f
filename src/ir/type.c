#include "ir/constant.h"
#include "ir/layout.h"

#define SCALAR_CONTENTS(s)                                                                                             \
    (((s) == SCALAR_BOOL     ? HOLDS_BOOL                                                                              \
      : (s) <= SCALAR_UINT64 ? HOLDS_INTEGER                                                                           \
                             : HOLDS_FLOAT) |                                                                          \
     (SCALAR_BITS(s) < 8     ? HOLDS_SUB_BYTE | HOLDS_8_BIT                                                            \
      : SCALAR_BITS(s) == 8  ? HOLDS_8_BIT                                                                             \
      : SCALAR_BITS(s) == 16 ? HOLDS_16_BIT                                                                            \
      : SCALAR_BITS(s) == 64 ? HOLDS_64_BIT                                                                            \
                             : 0))
#define NUMERIC(s, c, r)                                                                                               \
    {                                                                                                                  \
        .kind = (c) > 1   ? TYPE_MATRIX                                                                                \
                : (r) > 1 ? TYPE_VECTOR                                                                                \
                          : TYPE_SCALAR,                                                                               \
        .scalar = (s), .rows = (r), .columns = (c), .contents = SCALAR_CONTENTS(s) | ((c) > 1 ? HOLDS_MATRIX : 0),     \
        .id = (s)*16 + ((c)-1) * 4 + (r)-1, .scalar_count = (c) * (r)                                                  \
    }
#define EVERY_HEIGHT(s, c) NUMERIC(s, c, 1), NUMERIC(s, c, 2), NUMERIC(s, c, 3), NUMERIC(s, c, 4)
#define EVERY_SHAPE(s) EVERY_HEIGHT(s, 1), EVERY_HEIGHT(s, 2), EVERY_HEIGHT(s, 3), EVERY_HEIGHT(s, 4)

const Type static_types[STATIC_TYPE_COUNT] = {
    EVERY_SHAPE(SCALAR_BOOL),
    EVERY_SHAPE(SCALAR_INT8),
    EVERY_SHAPE(SCALAR_UINT8),
    EVERY_SHAPE(SCALAR_INT16),
    EVERY_SHAPE(SCALAR_UINT16),
    EVERY_SHAPE(SCALAR_INT),
    EVERY_SHAPE(SCALAR_UINT),
    EVERY_SHAPE(SCALAR_INT64),
    EVERY_SHAPE(SCALAR_UINT64),
    EVERY_SHAPE(SCALAR_E2M1),
    EVERY_SHAPE(SCALAR_E2M3),
    EVERY_SHAPE(SCALAR_E3M2),
    EVERY_SHAPE(SCALAR_UE8M0),
    EVERY_SHAPE(SCALAR_MXINT8),
    EVERY_SHAPE(SCALAR_E5M2),
    EVERY_SHAPE(SCALAR_E4M3),
    EVERY_SHAPE(SCALAR_BFLOAT16),
    EVERY_SHAPE(SCALAR_HALF),
    EVERY_SHAPE(SCALAR_FLOAT),
    EVERY_SHAPE(SCALAR_DOUBLE),
    {.kind = TYPE_VOID, .id = NUMERIC_TYPE_COUNT},
    {.kind = TYPE_ERROR, .id = NUMERIC_TYPE_COUNT + 1},
    {.kind = TYPE_STRING, .id = NUMERIC_TYPE_COUNT + 2},
};

const ScalarSpelling scalar_spellings[SCALAR_COUNT] = {
    {"bool", "b"},
    {"int8_t", "i8"},
    {"uint8_t", "u8"},
    {"int16_t", "i16"},
    {"uint16_t", "u16"},
    {"int", "i"},
    {"uint", "u"},
    {"int64_t", "i64"},
    {"uint64_t", "u64"},
    {"floate2m1_t", "fe2m1"},
    {"floate2m3_t", "fe2m3"},
    {"floate3m2_t", "fe3m2"},
    {"floatue8m0_t", "fue8m0"},
    {"floatmxint8_t", "fmxint8"},
    {"floate5m2_t", "fe5m2"},
    {"floate4m3_t", "fe4m3"},
    {"bfloat16_t", "bf16"},
    {"float16_t", "f16"},
    {"float", ""},
    {"double", "d"},
};

static void include_part(Module *module, Type *type, const Type *part, uint32_t copies) {
    if (part->depth >= MOST_TYPE_DEPTH)
        fail(module->job, at(0), "a type nests past the limit TypeDepth (%d)", MOST_TYPE_DEPTH);
    type->depth = MAX(type->depth, part->depth + 1);
    type->contents |= part->contents;
    type->scalar_count = (uint32_t)MIN(type->scalar_count + (uint64_t)part->scalar_count * copies, UINT32_MAX);
}

static Type *add_type(Module *module, Type description) {
    Type *type = arena_copy(module->arena, &description, sizeof description);
    type->id = type_count(module);
    array_push(module->arena, &module->types, type);
    return type;
}

static bool same_identity(const Type *a, const Type *b) {
    return a->kind == b->kind && a->scalar == b->scalar && a->length == b->length && a->element == b->element &&
           a->specialized_length == b->specialized_length && memcmp(&a->image, &b->image, sizeof a->image) == 0 &&
           (a->name && b->name ? same_string(a->name, b->name) : a->name == b->name) &&
           a->parameter_count == b->parameter_count &&
           (!a->parameter_count || memcmp(a->parameters, b->parameters, a->parameter_count * sizeof(Value)) == 0);
}

static uint32_t hash_identity(const Type *type) {
    uint32_t hash = hash_mix(type->kind << 16 | type->scalar << 8 | type->image.dimension,
                             (uint64_t)(type->element ? type->element->id : 0) << 32 | type->length);
    FOR_RANGE (i, type->parameter_count)
        hash = hash_mix(hash, type->parameters[i]);
    return hash + type->specialized_length + (type->name ? hash_bytes(type->name, strlen(type->name)) : 0);
}

static void describe_contents(Module *module, Type *type) {
    if (type->kind == TYPE_ARRAY) {
        type->contents = HOLDS_ARRAY | (type->length ? 0 : HOLDS_UNSIZED_ARRAY) |
                         (type->specialized_length ? HOLDS_SPECIALIZED_ARRAY : 0);
        include_part(module, type, type->element, MAX(type->length, 1));
        return;
    }
    type->scalar_count = 1;
    if (type->kind == TYPE_COOPERATIVE_MATRIX)
        type->contents = scalar_type(type->scalar)->contents | HOLDS_COOPERATIVE_MATRIX;
    else if (is_opaque(type))
        type->contents = HOLDS_OPAQUE | (type->kind == TYPE_IMAGE ? HOLDS_IMAGE : 0) |
                         (type->kind == TYPE_ATOMIC_COUNTER ? HOLDS_ATOMIC_COUNTER : 0);
}

const Type *intern_type(Module *module, const Type *prototype) {
    uint32_t hash = hash_identity(prototype);
    HashProbe probe = hash_probe(&module->type_index, hash);
    for (uint32_t entry; (entry = hash_next(&probe));)
        if (same_identity(module->types.items[entry - 1], prototype))
            return module->types.items[entry - 1];
    Type *type = add_type(module, *prototype);
    type->parameters = arena_copy(module->arena, type->parameters, type->parameter_count * sizeof(Value));
    type->depth = 0;
    type->scalar_count = 0;
    describe_contents(module, type);
    hash_insert(module->arena, &module->type_index, hash, module->types.count);
    return type;
}

const Type *array_type(Module *module, const Type *element, uint32_t length) {
    return intern_type(module, &(Type){.kind = TYPE_ARRAY, .element = element, .length = length});
}

const Type *opaque_type(Module *module, TypeKind kind, Scalar scalar, ImageShape image) {
    return intern_type(module, &(Type){.kind = kind, .scalar = scalar, .image = image});
}

static Type *record_type(Module *module, TypeKind kind, const char *name, const Member *members, uint32_t count) {
    Type *type = add_type(module, (Type){.kind = kind, .name = name, .members = members, .length = count});
    FOR_RANGE (i, count)
        include_part(module, type, members[i].type, 1);
    return type;
}

const Type *struct_type(Module *module, const char *name, const Member *members, uint32_t count) {
    Type *type = record_type(module, TYPE_STRUCT, name, members, count);
    type->measures = measure_struct(module->arena, type);
    type->contents |= HOLDS_STRUCT;
    return type;
}

const Type *block_type(Module *module, const char *name, const Member *members, uint32_t count, Packing packing) {
    Type *type = record_type(module, TYPE_BLOCK, name, members, count);
    type->packing = packing;
    return type;
}

Type *pointer_type(Module *module, const char *name) {
    return add_type(module, (Type){.kind = TYPE_POINTER, .name = name, .contents = HOLDS_POINTER, .scalar_count = 1});
}

static void print_numeric_type(Text *text, const Type *type) {
    if (type->kind == TYPE_SCALAR) {
        text_string(text, scalar_spellings[type->scalar].name);
        return;
    }
    text_string(text, scalar_spellings[type->scalar].prefix);
    text_string(text, type->kind == TYPE_VECTOR ? "vec" : "mat");
    if (type->kind == TYPE_MATRIX && type->columns != type->rows) {
        text_unsigned(text, type->columns);
        text_char(text, 'x');
    }
    text_unsigned(text, type->rows);
}

static void print_image_type(Text *text, const Type *type, const char *stem) {
    static const char dimensions[][14] = {"1D",     "2D",           "3D",          "Cube",         "2DRect",
                                          "Buffer", "subpassInput", "ExternalOES", "attachmentEXT"};
    text_string(text, scalar_spellings[type->scalar].prefix);
    if (type->image.dimension != DIMENSION_SUBPASS && type->image.dimension != DIMENSION_ATTACHMENT)
        text_string(text, stem);
    text_string(text, dimensions[type->image.dimension]);
    text_string(text, type->image.multisampled ? "MS" : "");
    text_string(text, type->image.arrayed ? "Array" : "");
    text_string(text, type->image.shadow ? "Shadow" : "");
}

void print_type(Text *text, const Type *type) {
    const Type *inner = type;
    while (inner->kind == TYPE_ARRAY && !is_long_vector(inner))
        inner = inner->element;
    switch ((TypeKind)inner->kind) {
    case TYPE_SCALAR:
    case TYPE_VECTOR:
    case TYPE_MATRIX: print_numeric_type(text, inner); break;
    case TYPE_SAMPLER: print_image_type(text, inner, "sampler"); break;
    case TYPE_TEXTURE: print_image_type(text, inner, "texture"); break;
    case TYPE_IMAGE: print_image_type(text, inner, "image"); break;
    case TYPE_SAMPLER_STATE: text_string(text, inner->image.shadow ? "samplerShadow" : "sampler"); break;
    case TYPE_COOPERATIVE_MATRIX: text_printf(text, "coopmat<%s>", scalar_spellings[inner->scalar].name); break;
    case TYPE_ARRAY:
        text_printf(text, "%s<%s, %lu>", inner->name, scalar_spellings[inner->element->scalar].name,
                    (unsigned long)inner->length);
        break;
    case TYPE_TENSOR:
        text_printf(text, "tensorARM<%s, %lu>", scalar_spellings[inner->scalar].name, (unsigned long)inner->length);
        break;
    case TYPE_VOID: text_string(text, "void"); break;
    case TYPE_ERROR: text_string(text, "<error>"); break;
    case TYPE_STRING: text_string(text, "string"); break;
    case TYPE_SPIRV: text_string(text, inner->name ? inner->name : "spirv_type"); break;
    case TYPE_ATOMIC_COUNTER: text_string(text, "atomic_uint"); break;
    case TYPE_ACCELERATION_STRUCTURE: text_string(text, "accelerationStructureEXT"); break;
    case TYPE_RAY_QUERY: text_string(text, "rayQueryEXT"); break;
    case TYPE_HIT_OBJECT: text_string(text, "hitObjectEXT"); break;
    default: text_string(text, inner->name[0] ? inner->name : "struct"); break;
    }
    for (; type != inner; type = type->element) {
        text_char(text, '[');
        if (type->length)
            text_unsigned(text, type->length);
        text_char(text, ']');
    }
}

const char *type_name(Arena *arena, const Type *type) {
    Text text = {.arena = arena};
    print_type(&text, type);
    return text_finish(&text);
}
