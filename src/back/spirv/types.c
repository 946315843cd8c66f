/* Types. Vulkan wants offsets and strides on what lies in a buffer and nowhere else, so a type is declared once for
 * each Form that tells it apart. */
#include "back/spirv/writer.h"

enum { MOST_FIXED_OPERANDS = 8 };

static uint32_t form_word(Form form) {
    return form.layout | form.packing << 8 | form.row_major << 16 | (uint32_t)form.format << 24;
}

static Id emit_type(Writer *writer, SpvOp op, const uint32_t *words, uint32_t count) {
    Id id = spirv_new_id(writer);
    uint32_t *out = spirv_begin(writer, SECTION_GLOBALS, op, count + 1);
    out[0] = id;
    FOR_RANGE (i, count)
        out[i + 1] = words[i];
    return id;
}

Id spirv_declare_type(Writer *writer, SpvOp op, const uint32_t *words, uint32_t count) {
    uint32_t fixed[MOST_FIXED_OPERANDS + 1];
    uint32_t *key = count <= MOST_FIXED_OPERANDS ? fixed : spirv_words(writer, count + 1);
    key[0] = op;
    FOR_RANGE (i, count)
        key[i + 1] = words[i];
    Id id = spirv_find(writer, key, count + 1);
    if (!id) {
        id = emit_type(writer, op, words, count);
        spirv_remember(writer, id, key, count + 1);
    }
    return id;
}

Id spirv_pointer_type(Writer *writer, SpvStorageClass storage_class, Id pointee) {
    return spirv_declare_type(writer, SpvOpTypePointer, WORDS(storage_class, pointee));
}

/* ---- Numbers ---- */

static const struct {
    uint16_t capability;
    int16_t encoding;
} scalars[SCALAR_COUNT] = {
    [SCALAR_INT8] = {SpvCapabilityInt8, UNSET},
    [SCALAR_UINT8] = {SpvCapabilityInt8, UNSET},
    [SCALAR_INT16] = {SpvCapabilityInt16, UNSET},
    [SCALAR_UINT16] = {SpvCapabilityInt16, UNSET},
    [SCALAR_INT64] = {SpvCapabilityInt64, UNSET},
    [SCALAR_UINT64] = {SpvCapabilityInt64, UNSET},
    [SCALAR_E2M1] = {SpvCapabilityFloat4EXT, SpvFPEncodingFloat4E2M1EXT},
    [SCALAR_E2M3] = {SpvCapabilityFloat6EXT, SpvFPEncodingFloat6E2M3EXT},
    [SCALAR_E3M2] = {SpvCapabilityFloat6EXT, SpvFPEncodingFloat6E3M2EXT},
    [SCALAR_UE8M0] = {SpvCapabilityFloat8UnsignedE8M0EXT, SpvFPEncodingFloat8UnsignedE8M0EXT},
    [SCALAR_MXINT8] = {SpvCapabilityMXInt8EXT, SpvFPEncodingMXInt8EXT},
    [SCALAR_E5M2] = {SpvCapabilityFloat8EXT, SpvFPEncodingFloat8E5M2EXT},
    [SCALAR_E4M3] = {SpvCapabilityFloat8EXT, SpvFPEncodingFloat8E4M3EXT},
    [SCALAR_BFLOAT16] = {SpvCapabilityBFloat16TypeKHR, SpvFPEncodingBFloat16KHR},
    [SCALAR_HALF] = {SpvCapabilityFloat16, UNSET},
    [SCALAR_FLOAT] = {0, UNSET},
    [SCALAR_DOUBLE] = {SpvCapabilityFloat64, UNSET},
};

static Id scalar_type_id(Writer *writer, Scalar scalar) {
    if (scalar == SCALAR_BOOL)
        return emit_type(writer, SpvOpTypeBool, NULL, 0);
    bool widened = spirv_held_as(writer, scalar) != scalar;
    if (scalars[scalar].capability && !widened)
        spirv_capability(writer, scalars[scalar].capability);
    bool real = scalar_is_float(scalar);
    uint32_t words[] = {scalar_bits(scalar), real ? (uint32_t)scalars[scalar].encoding : scalar_is_signed(scalar)};
    uint32_t count = real && scalars[scalar].encoding == UNSET ? 1 : 2;
    return (widened ? spirv_declare_type : emit_type)(writer, real ? SpvOpTypeFloat : SpvOpTypeInt, words, count);
}

/* `type_ids` makes a type unique unless it is a widened kind at its true width. */
static Id numeric_type_id(Writer *writer, const Type *type, Form form) {
    bool widened = spirv_held_as(writer, type->scalar) != type->scalar;
    if (widened && form.layout == LAYOUT_VALUE)
        return spirv_type(writer, with_scalar(type, spirv_held_as(writer, type->scalar)));
    if (type->contents & HOLDS_SUB_BYTE && form.layout == LAYOUT_EXPLICIT)
        fail(writer->job, at(writer->position), "a 4- or 6-bit float cannot be in a buffer; pack it into an integer");
    if (type->scalar == SCALAR_BOOL && form.layout == LAYOUT_EXPLICIT)
        return spirv_type(writer, with_scalar(type, SCALAR_UINT));
    if (type->kind == TYPE_SCALAR)
        return scalar_type_id(writer, type->scalar);
    uint32_t words[] = {spirv_type_in_form(writer, part_type(type, 0), form), part_count(type)};
    return (widened ? spirv_declare_type : emit_type)(
        writer, type->kind == TYPE_VECTOR ? SpvOpTypeVector : SpvOpTypeMatrix, words, COUNT_OF(words));
}

Id spirv_cooperative_matrix_type(Writer *writer, const Type *type) {
    bool has_use = type->parameter_count == 4;
    spirv_capability(writer, has_use ? SpvCapabilityCooperativeMatrixKHR : SpvCapabilityCooperativeMatrixNV);
    Value scope = type->parameters[0];
    if (has_use && !stage_has_workgroups(writer->module->stage) && is_constant(writer->module, scope) &&
        constant_integer(writer->module, scope) == SpvScopeWorkgroup)
        spirv_refuse(writer, "a matrix of gl_ScopeWorkgroup in this stage");
    if (type->scalar == SCALAR_BFLOAT16)
        spirv_capability(writer, SpvCapabilityBFloat16CooperativeMatrixKHR);
    if (type->scalar == SCALAR_E5M2 || type->scalar == SCALAR_E4M3)
        spirv_capability(writer, SpvCapabilityFloat8CooperativeMatrixEXT);
    uint32_t words[5] = {spirv_type(writer, scalar_type(type->scalar))};
    FOR_RANGE (i, type->parameter_count) {
        Value parameter = type->parameters[i];
        words[i + 1] = is_constant(writer->module, parameter)
                           ? spirv_uint(writer, (uint32_t)constant_integer(writer->module, parameter))
                           : spirv_value(writer, parameter);
    }
    return spirv_declare_type(writer, has_use ? SpvOpTypeCooperativeMatrixKHR : SpvOpTypeCooperativeMatrixNV, words,
                              type->parameter_count + 1);
}

/* ---- Images ---- */

static const struct {
    uint16_t dimension, texture_capability, image_capability;
} dimensions[] = {
    [DIMENSION_1D] = {SpvDim1D, SpvCapabilitySampled1D, SpvCapabilityImage1D},
    [DIMENSION_2D] = {SpvDim2D},
    [DIMENSION_3D] = {SpvDim3D},
    [DIMENSION_CUBE] = {SpvDimCube},
    [DIMENSION_RECT] = {SpvDimRect, SpvCapabilitySampledRect, SpvCapabilityImageRect},
    [DIMENSION_BUFFER] = {SpvDimBuffer, SpvCapabilitySampledBuffer, SpvCapabilityImageBuffer},
    [DIMENSION_SUBPASS] = {SpvDimSubpassData, 0, SpvCapabilityInputAttachment},
    [DIMENSION_EXTERNAL] = {SpvDim2D},
    [DIMENSION_ATTACHMENT] = {SpvDimTileImageDataEXT, 0, SpvCapabilityTileImageColorReadAccessEXT},
};

static const bool basic_formats[FORMAT_COUNT] = {
    true,
#define FORMAT(id, name, scalar, in_es) in_es,
#include "ir/formats.def"
#undef FORMAT
};

static void require_image_capabilities(Writer *writer, const Type *type, ImageFormat format) {
    ImageShape shape = type->image;
    bool storage = type->kind == TYPE_IMAGE;
    uint32_t capability =
        storage ? dimensions[shape.dimension].image_capability : dimensions[shape.dimension].texture_capability;
    if (shape.dimension == DIMENSION_RECT && writer->vulkan_version)
        spirv_refuse(writer, arena_printf(writer->arena, "the type '%s'", type_name(writer->arena, type)));
    if (capability)
        spirv_capability(writer, capability);
    if (shape.dimension == DIMENSION_CUBE && shape.arrayed)
        spirv_capability(writer, storage ? SpvCapabilityImageCubeArray : SpvCapabilitySampledCubeArray);
    if (storage && shape.multisampled && shape.dimension != DIMENSION_SUBPASS) {
        spirv_capability(writer, SpvCapabilityStorageImageMultisample);
        if (shape.arrayed)
            spirv_capability(writer, SpvCapabilityImageMSArray);
    }
    if (scalar_bits(type->scalar) == 64)
        spirv_capability(writer, SpvCapabilityInt64ImageEXT);
    else if (!basic_formats[format])
        spirv_capability(writer, SpvCapabilityStorageImageExtendedFormats);
    if (type->scalar == SCALAR_HALF)
        spirv_capability(writer, SpvCapabilityFloat16ImageAMD);
}

Id spirv_image_type(Writer *writer, const Type *type, ImageFormat format) {
    ImageShape shape = type->image;
    require_image_capabilities(writer, type, format);
    Id texel = spirv_type(writer, scalar_type(type->scalar));
    return spirv_declare_type(writer, SpvOpTypeImage,
                              WORDS(texel, dimensions[shape.dimension].dimension, shape.shadow, shape.arrayed,
                                    shape.multisampled, type->kind == TYPE_IMAGE ? 2 : 1, format));
}

/* ---- Aggregates ---- */

static Id array_type_id(Writer *writer, const Type *type, Form form) {
    bool strided = form.layout == LAYOUT_EXPLICIT && without_arrays(type)->kind != TYPE_BLOCK;
    uint32_t stride = strided ? array_stride(type, form.packing, form.row_major) : 0;
    uint32_t key[] = {SpvOpTypeArray, spirv_type_in_form(writer, type->element, form), 0, stride};
    if (type->specialized_length)
        key[2] = spirv_value(writer, type->specialized_length);
    else if (type->length)
        key[2] = spirv_index(writer, type->length);
    Id id = spirv_find(writer, key, COUNT_OF(key));
    if (id)
        return id;
    id = key[2] ? emit_type(writer, SpvOpTypeArray, key + 1, 2) : emit_type(writer, SpvOpTypeRuntimeArray, key + 1, 1);
    spirv_remember(writer, id, key, COUNT_OF(key));
    if (stride)
        SPIRV_DECORATE(writer, id, SpvDecorationArrayStride, stride);
    return id;
}

static Id long_vector_type_id(Writer *writer, const Type *type, Form form) {
    if (!writer->vulkan_version)
        spirv_refuse(writer, "long vectors");
    spirv_capability(writer,
                     same_string(type->name, "vector") ? SpvCapabilityLongVectorEXT : SpvCapabilityCooperativeVectorNV);
    Id component = spirv_type_in_form(writer, type->element, form);
    Id length =
        type->specialized_length ? spirv_value(writer, type->specialized_length) : spirv_uint(writer, type->length);
    return spirv_declare_type(writer, SpvOpTypeVectorIdEXT, WORDS(component, length));
}

void spirv_decorate_matrix(Writer *writer, Id record, uint32_t index, const Member *member, Form form) {
    const Type *matrix = without_arrays(member->type);
    if (matrix->kind != TYPE_MATRIX)
        return;
    bool row_major = member_is_row_major(member, form.row_major);
    spirv_decorate(writer, record, (int32_t)index, WORDS(row_major ? SpvDecorationRowMajor : SpvDecorationColMajor));
    spirv_decorate(writer, record, (int32_t)index,
                   WORDS(SpvDecorationMatrixStride, matrix_stride(matrix, form.packing, row_major)));
}

static void lay_out_members(Writer *writer, Id id, const Type *type, Form form) {
    uint32_t end = 0;
    FOR_RANGE (i, type->length) {
        const Member *member = &type->members[i];
        uint32_t offset = place_member(member, form.packing, form.row_major, &end);
        spirv_decorate(writer, id, (int32_t)i, WORDS(SpvDecorationOffset, offset));
        spirv_decorate_matrix(writer, id, i, member, form);
        spirv_decorate_memory(writer, id, (int32_t)i, member->qualifiers.flags);
    }
}

/* Remembers every offset at the first question, so that many accesses to a long block stay linear. */
uint32_t spirv_member_offset(Writer *writer, const Type *record, uint32_t index, Form form) {
    uint32_t key[] = {KEY_OFFSET, record->id, form_word(form), 0};
    if (!spirv_find(writer, key, COUNT_OF(key)))
        for (uint32_t end = 0; key[3] < record->length; key[3]++)
            spirv_remember(writer, 1 + place_member(&record->members[key[3]], form.packing, form.row_major, &end), key,
                           COUNT_OF(key));
    key[3] = index;
    return spirv_find(writer, key, COUNT_OF(key)) - 1;
}

static Id declare_record(Writer *writer, const Type *type, Form form) {
    uint32_t *members = spirv_words(writer, type->length);
    FOR_RANGE (i, type->length)
        members[i] = spirv_type_in_form(writer, type->members[i].type, member_form(&type->members[i], form));
    Id id = emit_type(writer, SpvOpTypeStruct, members, type->length);
    spirv_remember(writer, id, WORDS(KEY_RECORD, type->id, form_word(form)));
    spirv_name(writer, id, type->name);
    FOR_RANGE (i, type->length) {
        const Member *member = &type->members[i];
        if (writer->names && member->name)
            spirv_emit_string(writer, SECTION_NAMES, SpvOpMemberName, WORDS(id, i), member->name, strlen(member->name));
        spirv_decorate_precision(writer, id, (int32_t)i, member->type, member->qualifiers.precision);
        if (member->qualifiers.annotations)
            spirv_annotate(writer, id, (int32_t)i, member->qualifiers.annotations);
    }
    if (form.layout == LAYOUT_EXPLICIT)
        lay_out_members(writer, id, type, form);
    return id;
}

static Id find_record(const Writer *writer, const Type *type, Form form) {
    return spirv_find(writer, WORDS(KEY_RECORD, type->id, form_word(form)));
}

/* ---- Buffer references ---- */

/* Blocks may point at each other, in rings and in chains of any length. So a pointer is only announced here, and is
 * declared with its block once the outermost type is done. */
static Id announce_pointer(Writer *writer, const Type *type) {
    Id id = spirv_find(writer, WORDS(KEY_REFERENCE, type->id));
    if (id)
        return id;
    spirv_capability(writer, SpvCapabilityPhysicalStorageBufferAddresses);
    id = spirv_new_id(writer);
    spirv_remember(writer, id, WORDS(KEY_REFERENCE, type->id));
    spirv_emit(writer, SECTION_GLOBALS, SpvOpTypeForwardPointer, WORDS(id, SpvStorageClassPhysicalStorageBuffer));
    array_push(writer->arena, &writer->forward_pointers, type);
    return id;
}

static void leave_type(Writer *writer) {
    while (UNLIKELY(writer->forward_pointers.count) && writer->type_depth == 1) {
        const Type *pointer = array_pop(&writer->forward_pointers), *block = pointer->element;
        spirv_narrow_storage(writer, block, STORAGE_POINTER);
        spirv_declare_block(writer, block, block_form(block), SpvDecorationBlock);
        spirv_emit(writer, SECTION_GLOBALS, SpvOpTypePointer,
                   WORDS(announce_pointer(writer, pointer), SpvStorageClassPhysicalStorageBuffer,
                         find_record(writer, block, block_form(block))));
    }
    writer->type_depth--;
}

Id spirv_declare_block(Writer *writer, const Type *block, Form form, SpvDecoration kind) {
    if (find_record(writer, block, form))
        return 0;
    writer->type_depth++;
    Id id = declare_record(writer, block, form);
    SPIRV_DECORATE(writer, id, kind);
    leave_type(writer);
    return id;
}

/* ---- All types ---- */

static Id spelled_type(Writer *writer, const Type *type) {
    if (type->length == SpvOpTypeTensorLayoutNV || type->length == SpvOpTypeTensorViewNV)
        spirv_capability(writer, SpvCapabilityTensorAddressingNV);
    WordArray words = {0};
    FOR_RANGE (i, type->parameter_count) {
        Value parameter = type->parameters[i];
        const Inst *inst = global_inst(writer->module, parameter);
        if (inst->op == OP_LITERAL) {
            spirv_append_literal(writer, &words, inst->few[0]);
        } else {
            Id id = inst->op == OP_UNDEFINED ? spirv_type(writer, inst->type) : spirv_value(writer, parameter);
            array_push(writer->arena, &words, id);
        }
    }
    return spirv_declare_type(writer, type->length, words.items, words.count);
}

static Id ray_type(Writer *writer, const Type *type) {
    if (type->kind == TYPE_HIT_OBJECT) {
        bool vendor = module_has_extension(writer->module, "GL_NV_shader_invocation_reorder");
        spirv_capability(writer,
                         vendor ? SpvCapabilityShaderInvocationReorderNV : SpvCapabilityShaderInvocationReorderEXT);
        return spirv_declare_type(writer, vendor ? SpvOpTypeHitObjectNV : SpvOpTypeHitObjectEXT, NULL, 0);
    }
    if (type->kind == TYPE_RAY_QUERY || writer->module->stage < SWZ_STAGE_RAY_GENERATION)
        spirv_capability(writer, SpvCapabilityRayQueryKHR);
    return spirv_declare_type(
        writer, type->kind == TYPE_RAY_QUERY ? SpvOpTypeRayQueryKHR : SpvOpTypeAccelerationStructureKHR, NULL, 0);
}

static Id declare(Writer *writer, const Type *type, Form form) {
    switch (type->kind) {
    case TYPE_SCALAR:
    case TYPE_VECTOR:
    case TYPE_MATRIX: return numeric_type_id(writer, type, form);
    case TYPE_ARRAY: return (is_long_vector(type) ? long_vector_type_id : array_type_id)(writer, type, form);
    case TYPE_STRUCT:
    case TYPE_BLOCK: {
        Id id = find_record(writer, type, form);
        return id ? id : declare_record(writer, type, form);
    }
    case TYPE_POINTER: return announce_pointer(writer, type);
    case TYPE_COOPERATIVE_MATRIX: return spirv_cooperative_matrix_type(writer, type);
    case TYPE_VOID: return emit_type(writer, SpvOpTypeVoid, NULL, 0);
    case TYPE_SPIRV: return spelled_type(writer, type);
    case TYPE_SAMPLER:
        /* SPIR-V 1.6 has no sampled images of buffers. */
        if (type->image.dimension == DIMENSION_BUFFER && writer->version >= 160)
            return spirv_image_type(writer, type, FORMAT_NONE);
        return spirv_declare_type(writer, SpvOpTypeSampledImage, WORDS(spirv_image_type(writer, type, FORMAT_NONE)));
    case TYPE_TEXTURE:
    case TYPE_IMAGE: return spirv_image_type(writer, type, form.format);
    case TYPE_SAMPLER_STATE: return spirv_declare_type(writer, SpvOpTypeSampler, NULL, 0);
    case TYPE_BUFFER:
        if (buffer_storage_class(type) == SpvStorageClassStorageBuffer)
            spirv_use_storage_buffer_class(writer);
        return spirv_declare_type(writer, SpvOpTypeBufferEXT, WORDS(buffer_storage_class(type)));
    case TYPE_TENSOR:
        spirv_capability(writer, SpvCapabilityTensorsARM);
        return spirv_declare_type(
            writer, SpvOpTypeTensorARM,
            WORDS(spirv_type(writer, scalar_type(type->scalar)), spirv_uint(writer, type->length)));
    case TYPE_ATOMIC_COUNTER:
        spirv_capability(writer, SpvCapabilityAtomicStorage);
        return spirv_type(writer, UINT_TYPE);
    case TYPE_ACCELERATION_STRUCTURE:
    case TYPE_RAY_QUERY:
    case TYPE_HIT_OBJECT: return ray_type(writer, type);
    default: spirv_refuse(writer, arena_printf(writer->arena, "the type '%s'", type_name(writer->arena, type)));
    }
}

/* Drops what makes no difference to this type. */
static Form essential_form(Writer *writer, const Type *type, Form form) {
    if (is_numeric(type)) {
        bool differs = type->scalar == SCALAR_BOOL ? form.layout == LAYOUT_EXPLICIT
                                                   : spirv_held_as(writer, type->scalar) != type->scalar;
        return (Form){differs ? form.layout : LAYOUT_VALUE};
    }
    if (type->contents & HOLDS_OPAQUE) {
        if (form.layout != LAYOUT_VALUE)
            spirv_refuse(writer, "bindless samplers and images");
        return (Form){.format = without_arrays(type)->kind == TYPE_IMAGE ? form.format : FORMAT_NONE};
    }
    if (type->kind != TYPE_ARRAY && !is_record(type))
        return VALUE_FORM;
    if (form.layout == LAYOUT_EXPLICIT)
        return (Form){form.layout, form.packing, form.row_major && type->contents & HOLDS_MATRIX};
    return (Form){is_narrow(type) || without_arrays(type)->kind == TYPE_BLOCK ? form.layout : LAYOUT_VALUE};
}

static NO_INLINE Id find_or_declare(Writer *writer, const Type *type, Form form) {
    form = essential_form(writer, type, form);
    bool plain = !form_word(form);
    if (plain && writer->type_ids[type->id])
        return writer->type_ids[type->id];
    writer->type_depth++;
    Id id = declare(writer, type, form);
    if (plain)
        writer->type_ids[type->id] = id;
    leave_type(writer);
    return id;
}

Id spirv_type_in_form(Writer *writer, const Type *type, Form form) {
    bool has_one_form = is_numeric(type) && !(type->contents & HOLDS_BOOL) && !is_narrow(type);
    Id id = writer->type_ids[type->id];
    return id && (has_one_form || !form_word(form)) ? id : find_or_declare(writer, type, form);
}
