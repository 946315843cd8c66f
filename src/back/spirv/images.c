/* Sampling, fetching, queries, and the loads and stores of images. */
#include "back/spirv/writer.h"

/* An instruction in the making. */
typedef struct Access {
    Writer *writer;
    const Inst *inst;
    const Type *image; /* the type of the sampler, texture or image */
    uint32_t words[16], count;
    uint32_t mask, mask_at; /* of the Image Operands */
} Access;

static void add(Access *access, uint32_t word) {
    access->words[access->count++] = word;
}

static bool has(const Access *access, TextureOperand which) {
    return operand(access->inst, which) != NO_VALUE;
}

static void add_operand(Access *access, TextureOperand which) {
    if (has(access, which))
        add(access, spirv_value(access->writer, operand(access->inst, which)));
}

/* Call in the order of the mask's bits. */
static void add_flag(Access *access, uint32_t flag) {
    if (!access->mask)
        access->mask_at = access->count++;
    access->words[access->mask_at] = access->mask |= flag;
}

static void add_optional(Access *access, TextureOperand which, uint32_t flag) {
    if (has(access, which)) {
        add_flag(access, flag);
        add_operand(access, which);
    }
}

Id spirv_image(Writer *writer, Value place) {
    const Inst *inst = spirv_inst(writer, place);
    if (inst->op == OP_COMBINE)
        return spirv_load(writer, inst->few[0]);
    Id id = spirv_load(writer, place);
    if (inst->type->kind != TYPE_SAMPLER)
        return id;
    Id type = spirv_image_type(writer, inst->type, FORMAT_NONE);
    if (type == spirv_type(writer, inst->type))
        return id;
    id = SPIRV_RESULT(writer, SpvOpImage, type, id);
    if (spirv_slot(writer, place)->flags & QUALIFIER_NONUNIFORM)
        spirv_mark_nonuniform(writer, id);
    return id;
}

static void add_offset(Access *access) {
    Writer *writer = access->writer;
    Value offset = operand(access->inst, TEXTURE_OFFSET);
    if (!offset)
        return;
    const Inst *inst = spirv_inst(writer, offset);
    bool constant = is_global(offset) && inst->op != OP_UNDEFINED, several = inst->type->kind == TYPE_ARRAY;
    if (several && !constant)
        spirv_refuse(writer, "textureGatherOffsets() with offsets that are not constant");
    if (several || !constant)
        spirv_capability(writer, SpvCapabilityImageGatherExtended);
    add_optional(access, TEXTURE_OFFSET,
                 several    ? SpvImageOperandsConstOffsetsMask
                 : constant ? SpvImageOperandsConstOffsetMask
                            : SpvImageOperandsOffsetMask);
}

static void add_coherence(Access *access, uint32_t flags) {
    Writer *writer = access->writer;
    Id scope = spirv_coherence(writer, flags);
    if (scope) {
        add_flag(access, access->inst->op == OP_IMAGE_STORE ? SpvImageOperandsMakeTexelAvailableMask
                                                            : SpvImageOperandsMakeTexelVisibleMask);
        add(access, scope);
    }
    if (scope || flags & QUALIFIER_NONPRIVATE)
        add_flag(access, SpvImageOperandsNonPrivateTexelMask);
    if (flags & QUALIFIER_VOLATILE)
        add_flag(access, SpvImageOperandsVolatileTexelMask);
}

/* All that come after the level of detail. */
static void add_last_operands(Access *access) {
    Writer *writer = access->writer;
    add_offset(access);
    add_optional(access, TEXTURE_SAMPLE, SpvImageOperandsSampleMask);
    if (has(access, TEXTURE_LEAST_LOD))
        spirv_capability(writer, SpvCapabilityMinLod);
    add_optional(access, TEXTURE_LEAST_LOD, SpvImageOperandsMinLodMask);
    uint32_t flags = spirv_slot(writer, operand(access->inst, TEXTURE_SAMPLER))->flags;
    if (writer->memory_model)
        add_coherence(access, access->image->kind == TYPE_IMAGE ? flags : flags & QUALIFIER_NONPRIVATE);
    if (flags & QUALIFIER_NONTEMPORAL && writer->version >= 160)
        add_flag(access, SpvImageOperandsNontemporalMask);
}

static Id finish(Access *access, SpvOp op, SpvOp sparse_op) {
    if (access->inst->immediate)
        spirv_capability(access->writer, SpvCapabilitySparseResidency);
    return spirv_result(access->writer, access->inst->immediate ? sparse_op : op, access->words, access->count);
}

/* What a stage without derivatives samples. A rectangle texture takes no Lod operand. */
static void add_base_level(Access *access) {
    bool is_rectangle = access->image->image.dimension == DIMENSION_RECT;
    Id zero = spirv_number(access->writer, vector_type(SCALAR_FLOAT, is_rectangle ? 2 : 1), 0);
    add_flag(access, is_rectangle ? SpvImageOperandsGradMask : SpvImageOperandsLodMask);
    add(access, zero);
    if (is_rectangle)
        add(access, zero);
}

/* SPIR-V wants the projector as the coordinate's last component. */
static void add_projected_coordinate(Access *access) {
    Writer *writer = access->writer;
    Value coordinate = operand(access->inst, TEXTURE_COORDINATE);
    const Type *type = spirv_inst(writer, coordinate)->type;
    add(access,
        SPIRV_RESULT(writer, SpvOpCompositeConstruct, spirv_type(writer, vector_type(type->scalar, type->rows + 1)),
                     spirv_value(writer, coordinate), spirv_value(writer, operand(access->inst, TEXTURE_PROJECTOR))));
}

static Id sample(Access *access) {
    Writer *writer = access->writer;
    const Type *type = access->inst->type;
    bool compares = has(access, TEXTURE_REFERENCE), projects = has(access, TEXTURE_PROJECTOR);
    bool spreads = compares && type->kind == TYPE_VECTOR;
    if (spreads)
        access->words[0] = spirv_type(writer, scalar_type(type->scalar));
    if (projects)
        add_projected_coordinate(access);
    else
        add_operand(access, TEXTURE_COORDINATE);
    add_operand(access, TEXTURE_REFERENCE);

    bool implicit = !has(access, TEXTURE_LOD) && !has(access, TEXTURE_DX);
    if (implicit && !has_derivatives(writer->module)) {
        implicit = false;
        add_base_level(access);
    } else {
        add_optional(access, TEXTURE_BIAS, SpvImageOperandsBiasMask);
        add_optional(access, TEXTURE_LOD, SpvImageOperandsLodMask);
        add_optional(access, TEXTURE_DX, SpvImageOperandsGradMask);
        add_operand(access, TEXTURE_DY);
    }
    add_last_operands(access);

    /* Both runs of opcodes are in this order. */
    unsigned variant = !implicit + 2 * compares + 4 * projects;
    Id id = finish(access, SpvOpImageSampleImplicitLod + variant, SpvOpImageSparseSampleImplicitLod + variant);
    if (!spreads)
        return id;
    /* shadow2D() and its kin, under the default depth texture mode, LUMINANCE. */
    return SPIRV_RESULT(writer, SpvOpCompositeConstruct, spirv_type(writer, type), id, id, id,
                        spirv_number(writer, scalar_type(type->scalar), 1));
}

static Id gather(Access *access) {
    Writer *writer = access->writer;
    bool compares = has(access, TEXTURE_REFERENCE);
    add_operand(access, TEXTURE_COORDINATE);
    if (compares || has(access, TEXTURE_DATA))
        add_operand(access, compares ? TEXTURE_REFERENCE : TEXTURE_DATA);
    else
        add(access, spirv_index(writer, 0));
    Value footprint = operand(access->inst, TEXTURE_FOOTPRINT);
    if (footprint) {
        spirv_capability(writer, constant_integer(writer->module, footprint) ? SpvCapabilityImageGatherExtendedModesQCOM
                                                                             : SpvCapabilityImageGatherLinearQCOM);
        add(access, spirv_value(writer, footprint));
    }
    if (has(access, TEXTURE_BIAS) || has(access, TEXTURE_LOD))
        spirv_capability(writer, SpvCapabilityImageGatherBiasLodAMD);
    add_optional(access, TEXTURE_BIAS, SpvImageOperandsBiasMask);
    add_optional(access, TEXTURE_LOD, SpvImageOperandsLodMask);
    add_last_operands(access);
    return compares ? finish(access, SpvOpImageDrefGather, SpvOpImageSparseDrefGather)
                    : finish(access, footprint ? SpvOpImageGatherQCOM : SpvOpImageGather, SpvOpImageSparseGather);
}

static Id access_texel(Access *access) {
    Writer *writer = access->writer;
    Op op = access->inst->op;
    bool subpass = access->image->image.dimension == DIMENSION_SUBPASS;
    if (subpass)
        add(access, spirv_number(writer, vector_type(SCALAR_INT, 2), 0));
    add_operand(access, TEXTURE_COORDINATE);
    add_operand(access, TEXTURE_DATA);
    add_optional(access, TEXTURE_LOD, SpvImageOperandsLodMask);
    add_last_operands(access);
    if (op == OP_FETCH)
        return finish(access, SpvOpImageFetch, SpvOpImageSparseFetch);

    if (has(access, TEXTURE_LOD))
        spirv_capability(writer, SpvCapabilityImageReadWriteLodAMD);
    if (!subpass && !spirv_slot(writer, operand(access->inst, TEXTURE_SAMPLER))->form.format)
        spirv_capability(writer, op == OP_IMAGE_LOAD ? SpvCapabilityStorageImageReadWithoutFormat
                                                     : SpvCapabilityStorageImageWriteWithoutFormat);
    if (op == OP_IMAGE_LOAD)
        return finish(access, SpvOpImageRead, SpvOpImageSparseRead);
    spirv_emit(writer, SECTION_CODE, SpvOpImageWrite, access->words + 1, access->count - 1);
    return 0;
}

static Id query(Access *access) {
    Op op = access->inst->op;
    spirv_capability(access->writer, SpvCapabilityImageQuery);
    add_operand(access, op == OP_QUERY_LOD ? TEXTURE_COORDINATE : TEXTURE_LOD);
    SpvOp code = op == OP_QUERY_LOD         ? SpvOpImageQueryLod
                 : op == OP_QUERY_LEVELS    ? SpvOpImageQueryLevels
                 : op == OP_QUERY_SAMPLES   ? SpvOpImageQuerySamples
                 : has(access, TEXTURE_LOD) ? SpvOpImageQuerySizeLod
                                            : SpvOpImageQuerySize;
    return finish(access, code, code);
}

Id spirv_texture(Writer *writer, const Inst *inst) {
    Value place = operand(inst, TEXTURE_SAMPLER);
    Access access = {.writer = writer, .inst = inst, .image = spirv_inst(writer, place)->type};
    bool filters = inst->op == OP_SAMPLE || inst->op == OP_GATHER || inst->op == OP_QUERY_LOD;
    add(&access, spirv_type(writer, inst->type));
    add(&access, filters ? spirv_load(writer, place) : spirv_image(writer, place));
    switch (inst->op) {
    case OP_SAMPLE: return sample(&access);
    case OP_GATHER: return gather(&access);
    case OP_FETCH:
    case OP_IMAGE_LOAD:
    case OP_IMAGE_STORE: return access_texel(&access);
    default: return query(&access);
    }
}
