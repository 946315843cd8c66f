/* Places, loads and stores. */
#include "back/spirv/writer.h"

/* ---- Forms ---- */

static Scalar scalar_in_form(Writer *writer, Scalar scalar, Form form) {
    if (form.layout == LAYOUT_VALUE)
        return spirv_held_as(writer, scalar);
    return scalar == SCALAR_BOOL && form.layout == LAYOUT_EXPLICIT ? SCALAR_UINT : scalar;
}

Id spirv_change_form(Writer *writer, Id value, const Type *type, Form from, Form to) {
    if (is_scalar_or_vector(type)) {
        Scalar old = scalar_in_form(writer, type->scalar, from), wanted = scalar_in_form(writer, type->scalar, to);
        return old == wanted ? value : spirv_change_scalar(writer, value, with_scalar(type, old), wanted);
    }
    Id result_type = spirv_type_in_form(writer, type, to);
    if (result_type == spirv_type_in_form(writer, type, from))
        return value;
    if (writer->version >= 140 && !(type->contents & HOLDS_BOOL))
        return SPIRV_RESULT(writer, SpvOpCopyLogical, result_type, value);
    if (type->contents & HOLDS_SPECIALIZED_ARRAY)
        fail_not_implemented(writer->job, at(writer->position),
                             "copying an array that a specialization constant sizes, to or from a block");
    uint32_t count = part_count(type);
    if (count >= UINT16_MAX)
        spirv_too_long(writer);
    uint32_t *words = spirv_words(writer, count + 1);
    words[0] = result_type;
    FOR_RANGE (i, count) {
        const Type *part = part_type(type, i);
        Form part_from = part_form(type, i, from);
        Id id = SPIRV_RESULT(writer, SpvOpCompositeExtract, spirv_type_in_form(writer, part, part_from), value, i);
        words[i + 1] = spirv_change_form(writer, id, part, part_from, part_form(type, i, to));
    }
    return spirv_result(writer, SpvOpCompositeConstruct, words, count + 1);
}

/* What is only taken apart or stored again keeps its form, so that most of a loaded struct is never converted. */
void spirv_set_result(Writer *writer, Value value, Id id, Form form) {
    Slot *slot = spirv_slot(writer, value);
    if (form.layout != LAYOUT_VALUE) {
        const Type *type = spirv_inst(writer, value)->type;
        if (writer->demands[value] & (is_scalar_or_vector(type) ? DEMAND_VALUE | DEMAND_PART : DEMAND_VALUE))
            id = spirv_change_form(writer, id, type, form, VALUE_FORM);
        else
            slot->form = form;
    }
    slot->id = id;
}

/* ---- Places ---- */

void spirv_mark_nonuniform(Writer *writer, Id id) {
    spirv_capability(writer, SpvCapabilityShaderNonUniform);
    SPIRV_DECORATE(writer, id, SpvDecorationNonUniform);
}

/* For a variable's choice among descriptors. */
static void require_indexing(Writer *writer, const Type *element, Value place, const Slot *slot) {
    bool nonuniform = slot->flags & QUALIFIER_NONUNIFORM, image = element->kind == TYPE_IMAGE;
    uint32_t dynamic = 0, varying = 0;
    if (element->kind == TYPE_BLOCK) {
        Storage storage = place_storage(writer->function, place);
        if (storage == STORAGE_BUFFER)
            varying = SpvCapabilityStorageBufferArrayNonUniformIndexing;
        else if (storage == STORAGE_UNIFORM)
            varying = SpvCapabilityUniformBufferArrayNonUniformIndexing;
    } else if (element->image.dimension == DIMENSION_SUBPASS) {
        dynamic = SpvCapabilityInputAttachmentArrayDynamicIndexing;
        varying = SpvCapabilityInputAttachmentArrayNonUniformIndexing;
    } else if (element->image.dimension == DIMENSION_BUFFER) {
        dynamic = image ? SpvCapabilityStorageTexelBufferArrayDynamicIndexing
                        : SpvCapabilityUniformTexelBufferArrayDynamicIndexing;
        varying = image ? SpvCapabilityStorageTexelBufferArrayNonUniformIndexing
                        : SpvCapabilityUniformTexelBufferArrayNonUniformIndexing;
    } else if (element->kind <= TYPE_IMAGE) {
        varying =
            image ? SpvCapabilityStorageImageArrayNonUniformIndexing : SpvCapabilitySampledImageArrayNonUniformIndexing;
    }
    if (nonuniform ? varying : dynamic)
        spirv_capability(writer, nonuniform ? varying : dynamic);
}

static uint16_t alignment_after(uint16_t alignment, uint32_t offset) {
    uint32_t both = alignment | offset;
    return (uint16_t)(both & (~both + 1));
}

static void step_to_member(Writer *writer, Slot *slot, const Type *record, uint32_t index) {
    const Member *member = &record->members[index];
    if (slot->alignment)
        slot->alignment = alignment_after(slot->alignment, spirv_member_offset(writer, record, index, slot->form));
    slot->flags |= member->qualifiers.flags;
    slot->form = member_form(member, slot->form);
    if (is_optional_builtin(member->qualifiers.builtin) && slot->storage_class != SpvStorageClassPrivate)
        spirv_use_builtin(writer, member->qualifiers.builtin);
}

static void step_to_element(Writer *writer, Slot *slot, const Type *whole, const Inst *inst) {
    bool constant = is_constant(writer->module, inst->few[1]);
    if (slot->alignment) {
        Form form = slot->form;
        uint32_t stride = whole->kind == TYPE_ARRAY ? array_stride(whole, form.packing, form.row_major)
                          : whole->kind == TYPE_MATRIX && !form.row_major ? matrix_stride(whole, form.packing, false)
                                                                          : scalar_bits(whole->scalar) / 8;
        uint32_t index = constant ? (uint32_t)constant_integer(writer->module, inst->few[1]) : 1;
        slot->alignment = alignment_after(slot->alignment, stride * index);
    }
    const Type *element = without_arrays(whole);
    if (!constant && writer->vulkan_version && (is_opaque(element) || element->kind == TYPE_BLOCK)) {
        if (inst->flags & INST_NONUNIFORM)
            slot->flags |= QUALIFIER_NONUNIFORM;
        require_indexing(writer, element, inst->few[0], slot);
    }
}

/* The kind in which an index of this one stays positive throughout the array. */
static Scalar index_kind(const Writer *writer, Scalar scalar, const Type *whole) {
    if (scalar == SCALAR_UINT8 || scalar == SCALAR_UINT16) {
        uint32_t length = whole->specialized_length ? 0 : part_count(whole);
        return !length || length > 1u << (scalar_bits(scalar) - 1) ? SCALAR_UINT : scalar;
    }
    /* GL_EXT_shader_64bit_indexing: only a buffer's last array can be that long. */
    bool promotes = scalar == SCALAR_UINT && has_mode(&writer->module->modes, MODE_PROMOTE_INDICES) &&
                    is_unsized_array(whole) && !is_opaque(whole->element) && whole->element->kind != TYPE_BLOCK;
    return promotes ? SCALAR_UINT64 : scalar;
}

Id spirv_element_index(Writer *writer, const Inst *step) {
    Scalar held = spirv_held_as(writer, spirv_inst(writer, step->few[1])->type->scalar);
    Scalar wanted = index_kind(writer, held, spirv_inst(writer, step->few[0])->type);
    Id index = spirv_value(writer, step->few[1]);
    return LIKELY(wanted == held) ? index : spirv_change_scalar(writer, index, scalar_type(held), wanted);
}

/* One instruction for the whole path from the nearest place that has a pointer. */
static Id write_access_chain(Writer *writer, Value place) {
    enum { MOST_STEPS = MOST_TYPE_DEPTH + 4 };
    Value steps[MOST_STEPS];
    uint32_t words[MOST_STEPS + 2], count = 0;
    const Inst *insts = writer->function->body.insts;
    const Slot *slot = &writer->slots[place];
    Value base = place;
    for (; !spirv_slot(writer, base)->id; base = insts[base].few[0])
        steps[count++] = base;
    words[0] =
        spirv_pointer_type(writer, slot->storage_class, spirv_type_in_form(writer, insts[place].type, slot->form));
    words[1] = spirv_slot(writer, base)->id;
    FOR_RANGE (i, count) {
        const Inst *step = &insts[steps[count - 1 - i]];
        const Inst *index = step->op == OP_INDEX ? spirv_inst(writer, step->few[1]) : NULL;
        words[i + 2] = !index ? spirv_index(writer, step->immediate)
                       : index->op == OP_CONSTANT && index->bits < COUNT_OF(writer->indices)
                           ? spirv_index(writer, (uint32_t)index->bits)
                           : spirv_element_index(writer, step);
    }
    return spirv_result(writer, SpvOpAccessChain, words, count + 2);
}

static Id write_texel_pointer(Writer *writer, const Inst *inst) {
    Id sample = inst->few[2] ? spirv_value(writer, inst->few[2]) : spirv_index(writer, 0);
    if (spirv_slot(writer, inst->few[0])->flags & QUALIFIER_DESCRIPTOR_HEAP)
        return spirv_heap_texel(writer, inst, sample);
    if (writer->vulkan_version && !spirv_slot(writer, inst->few[0])->form.format)
        spirv_refuse(writer, "an atomic operation on an image that states no format");
    Id type = spirv_pointer_type(writer, SpvStorageClassImage, spirv_type(writer, inst->type));
    return SPIRV_RESULT(writer, SpvOpImageTexelPointer, type, spirv_value(writer, inst->few[0]),
                        spirv_value(writer, inst->few[1]), sample);
}

/* The slot is still its parent's. */
static void step_to_place(Writer *writer, Value value) {
    const Inst *inst = &writer->function->body.insts[value];
    const Type *whole = spirv_inst(writer, inst->few[0])->type;
    Slot *slot = &writer->slots[value];
    switch (inst->op) {
    case OP_MEMBER: step_to_member(writer, slot, whole, inst->immediate); break;
    case OP_INDEX: step_to_element(writer, slot, whole, inst); break;
    case OP_TEXEL: slot->storage_class = SpvStorageClassImage; break;
    default: /* COMBINE is written at each use, since its result may not leave its block. */
        spirv_value(writer, inst->few[1]);
        if (inst->flags & INST_NONUNIFORM || spirv_slot(writer, inst->few[1])->flags & QUALIFIER_NONUNIFORM)
            slot->flags |= QUALIFIER_NONUNIFORM;
        return;
    }
    if (!writer->demands[value])
        return;
    slot->id = inst->op == OP_TEXEL ? write_texel_pointer(writer, inst) : write_access_chain(writer, value);
    if (slot->flags & QUALIFIER_NONUNIFORM)
        spirv_mark_nonuniform(writer, slot->id);
}

void spirv_place(Writer *writer, Value value) {
    enum { MOST_ALIGNMENT = 1 << 15 };
    const Inst *inst = &writer->function->body.insts[value];
    Slot *slot = &writer->slots[value];
    Value parent = inst->few[0];
    const Type *whole = spirv_inst(writer, parent)->type;
    if (UNLIKELY(inst->op == OP_DEREFERENCE && whole->kind != TYPE_POINTER)) {
        *slot = (is_heap(inst->immediate) ? spirv_enter_heap_block : spirv_enter_buffer)(writer, inst);
        return;
    }
    if (inst->op == OP_DEREFERENCE) {
        *slot = (Slot){.id = spirv_value(writer, parent),
                       .flags = inst->immediate,
                       .form = block_form(inst->type),
                       .storage_class = SpvStorageClassPhysicalStorageBuffer,
                       .alignment = (uint16_t)MIN(whole->length, MOST_ALIGNMENT)};
        return;
    }
    if (is_global(parent))
        spirv_value(writer, parent);
    *slot = *spirv_slot(writer, parent);
    slot->id = 0;
    /* Any invocation may choose any descriptor of a heap, so that needs no decoration. */
    bool in_heap = UNLIKELY(slot->flags & QUALIFIER_DESCRIPTOR_HEAP);
    if (in_heap && is_global(parent))
        slot->id = spirv_heap_element(writer, inst, slot);
    else if (in_heap && slot->storage_class == SpvStorageClassUniformConstant && slot->form.layout == LAYOUT_EXPLICIT)
        spirv_step_in_heap_block(writer, value);
    else
        step_to_place(writer, value);
}

Id spirv_array_length(Writer *writer, const Inst *inst) {
    const Inst *member = spirv_inst(writer, inst->few[0]);
    if (member->type->kind == TYPE_COOPERATIVE_MATRIX) {
        SpvOp op =
            member->type->parameter_count == 4 ? SpvOpCooperativeMatrixLengthKHR : SpvOpCooperativeMatrixLengthNV;
        Id length = SPIRV_RESULT(writer, op, spirv_type(writer, UINT_TYPE), spirv_type(writer, member->type));
        return spirv_change_scalar(writer, length, UINT_TYPE, inst->type->scalar);
    }
    if (member->op != OP_MEMBER)
        spirv_refuse(writer, "the length of an unsized array of resources");
    if (place_storage(writer->function, inst->few[0]) == STORAGE_UNIFORM)
        spirv_refuse(writer, "the length of a uniform block's unsized array");
    const Type *type = scalar_type(scalar_bits(inst->type->scalar) == 64 ? SCALAR_UINT64 : SCALAR_UINT);
    Id length = SPIRV_RESULT(writer, SpvOpArrayLength, spirv_type(writer, type), spirv_value(writer, member->few[0]),
                             member->immediate);
    return spirv_change_scalar(writer, length, type, inst->type->scalar);
}

/* ---- Accesses ---- */

Id spirv_coherence(Writer *writer, uint32_t flags) {
    static const struct {
        uint32_t flags, scope;
    } scopes[] = {
        {QUALIFIER_DEVICE_COHERENT, SpvScopeDevice},
        {QUALIFIER_COHERENT | QUALIFIER_VOLATILE | QUALIFIER_QUEUE_FAMILY_COHERENT, SpvScopeQueueFamily},
        {QUALIFIER_WORKGROUP_COHERENT, SpvScopeWorkgroup},
        {QUALIFIER_SUBGROUP_COHERENT, SpvScopeSubgroup},
        {QUALIFIER_SHADER_CALL_COHERENT, SpvScopeShaderCallKHR},
    };
    FOR_RANGE (i, COUNT_OF(scopes))
        if (flags & scopes[i].flags)
            return spirv_memory_scope(writer, scopes[i].scope, 0);
    return 0;
}

static bool is_shared_memory(SpvStorageClass storage_class) {
    return storage_class == SpvStorageClassStorageBuffer || storage_class == SpvStorageClassWorkgroup ||
           storage_class == SpvStorageClassPhysicalStorageBuffer;
}

static uint32_t qualify_access(Writer *writer, const Slot *slot, const Type *type, bool writing, uint32_t *words) {
    uint32_t mask = 0, count = 1;
    if (slot->alignment) {
        mask |= SpvMemoryAccessAlignedMask;
        words[count++] = MAX(slot->alignment, type_extent(type, PACKING_SCALAR, false).alignment);
    }
    if (slot->flags & QUALIFIER_NONTEMPORAL && slot->storage_class != SpvStorageClassUniformConstant)
        mask |= SpvMemoryAccessNontemporalMask;
    /* The older model has a decoration for this, but none that follows a reference. */
    if ((writer->memory_model || slot->storage_class == SpvStorageClassPhysicalStorageBuffer) &&
        slot->flags & QUALIFIER_VOLATILE && slot->storage_class != SpvStorageClassUniformConstant)
        mask |= SpvMemoryAccessVolatileMask;
    if (writer->memory_model && is_shared_memory(slot->storage_class)) {
        Id scope = spirv_coherence(writer, slot->flags);
        if (scope || slot->flags & QUALIFIER_NONPRIVATE)
            mask |= SpvMemoryAccessNonPrivatePointerMask;
        if (scope) {
            mask |= writing ? SpvMemoryAccessMakePointerAvailableMask : SpvMemoryAccessMakePointerVisibleMask;
            words[count++] = scope;
        }
    }
    words[0] = mask;
    return mask ? count : 0;
}

static inline uint32_t memory_operands(Writer *writer, const Slot *slot, const Type *type, bool writing,
                                       uint32_t *words) {
    bool is_plain = !slot->alignment && !(slot->flags & QUALIFIERS_MEMORY);
    return LIKELY(is_plain) ? 0 : qualify_access(writer, slot, type, writing, words);
}

static const Slot *place_slot(Writer *writer, Value place) {
    spirv_value(writer, place);
    return spirv_slot(writer, place);
}

uint32_t spirv_memory_operands(Writer *writer, Value place, bool writing, uint32_t *words) {
    return memory_operands(writer, place_slot(writer, place), spirv_inst(writer, place)->type, writing, words);
}

/* The result has the place's form. */
static Id load_slot(Writer *writer, const Slot *slot, const Type *type) {
    if (UNLIKELY(slot->storage_class == SpvStorageClassOutput) && writer->module->stage == SWZ_STAGE_MESH &&
        !writer->nv_meshes)
        spirv_refuse(writer, "a read of a mesh shader's output");
    uint32_t words[2 + MOST_MEMORY_OPERANDS] = {spirv_type_in_form(writer, type, slot->form), slot->id};
    Id id = spirv_result(writer, SpvOpLoad, words, 2 + memory_operands(writer, slot, type, false, words + 2));
    if (slot->flags & QUALIFIER_NONUNIFORM && is_opaque(type))
        spirv_mark_nonuniform(writer, id);
    return id;
}

static void store_slot(Writer *writer, const Slot *slot, const Type *type, Id value, Form form) {
    if (UNLIKELY(type->contents & HOLDS_OPAQUE))
        spirv_refuse(writer, "a variable that holds a sampler, an image or another opaque value");
    if (form.layout != LAYOUT_VALUE || slot->form.layout != LAYOUT_VALUE)
        value = spirv_change_form(writer, value, type, form, slot->form);
    uint32_t words[2 + MOST_MEMORY_OPERANDS] = {slot->id, value};
    spirv_emit(writer, SECTION_CODE, SpvOpStore, words, 2 + memory_operands(writer, slot, type, true, words + 2));
}

static Id load_combination(Writer *writer, Value place) {
    const Inst *inst = spirv_inst(writer, place);
    Id image_type = spirv_type(writer, spirv_inst(writer, inst->few[0])->type);
    Id type = spirv_declare_type(writer, SpvOpTypeSampledImage, &image_type, 1);
    Id id = SPIRV_RESULT(writer, SpvOpSampledImage, type, spirv_load(writer, inst->few[0]),
                         spirv_load(writer, inst->few[1]));
    if (spirv_slot(writer, place)->flags & QUALIFIER_NONUNIFORM)
        spirv_mark_nonuniform(writer, id);
    return id;
}

Id spirv_load(Writer *writer, Value place) {
    const Inst *inst = spirv_inst(writer, place);
    if (!(op_traits[inst->op] & TRAIT_PLACE) || is_converted_structure(inst))
        return spirv_value(writer, place);
    if (inst->op == OP_COMBINE)
        return load_combination(writer, place);
    const Slot *slot = place_slot(writer, place);
    Id id = load_slot(writer, slot, inst->type);
    return slot->form.layout == LAYOUT_VALUE ? id : spirv_change_form(writer, id, inst->type, slot->form, VALUE_FORM);
}

void spirv_write_load(Writer *writer, Value value) {
    const Inst *inst = &writer->function->body.insts[value];
    if (UNLIKELY(is_opaque(inst->type))) {
        if (inst->type->kind == TYPE_BUFFER) /* OpBufferPointerEXT takes it where it lies */
            writer->slots[value] = *place_slot(writer, inst->few[0]);
        else
            writer->slots[value].id = spirv_load(writer, inst->few[0]);
        return;
    }
    const Slot *slot = place_slot(writer, inst->few[0]);
    spirv_set_result(writer, value, load_slot(writer, slot, inst->type), slot->form);
}

/* Whether no other invocation can see the place, so that what is not written may be read and written back. */
static bool is_own_memory(const Writer *writer, const Slot *slot) {
    if (slot->storage_class == SpvStorageClassOutput)
        return writer->module->stage != SWZ_STAGE_TESS_CONTROL && writer->module->stage != SWZ_STAGE_MESH;
    return slot->storage_class == SpvStorageClassFunction || slot->storage_class == SpvStorageClassPrivate;
}

static void store_component(Writer *writer, const Slot *vector, Scalar scalar, unsigned component, Id value) {
    Slot slot = *vector;
    Id type =
        spirv_pointer_type(writer, slot.storage_class, spirv_type_in_form(writer, scalar_type(scalar), slot.form));
    slot.id = SPIRV_RESULT(writer, SpvOpAccessChain, type, vector->id, spirv_index(writer, component));
    if (slot.flags & QUALIFIER_NONUNIFORM)
        spirv_mark_nonuniform(writer, slot.id);
    if (slot.alignment)
        slot.alignment = alignment_after(slot.alignment, component * scalar_bits(scalar) / 8);
    store_slot(writer, &slot, scalar_type(scalar), value, VALUE_FORM);
}

/* The value is mostly a swizzle that only puts components in their lanes, and is then never written by itself. */
static void write_masked_store(Writer *writer, const Inst *inst) {
    const Slot *slot = place_slot(writer, inst->few[0]);
    const Inst *source = spirv_inst(writer, inst->few[1]);
    const Type *type = source->type;
    uint32_t mask = inst->immediate, lanes = IDENTITY_SWIZZLE;
    Value value = inst->few[1];
    if (source->op == OP_SWIZZLE) {
        lanes = source->immediate;
        value = source->few[0];
    }
    bool from_scalar = spirv_inst(writer, value)->type->kind == TYPE_SCALAR;
    if (mask & (mask - 1) && is_own_memory(writer, slot)) {
        uint32_t words[7] = {spirv_type(writer, type), spirv_load(writer, inst->few[0]),
                             spirv_spread(writer, value, from_scalar ? 2 : 1)};
        FOR_RANGE (i, type->rows)
            words[3 + i] = mask >> i & 1 ? type->rows + swizzle_lane(lanes, i) : i;
        store_slot(writer, slot, type, spirv_result(writer, SpvOpVectorShuffle, words, 3 + type->rows), VALUE_FORM);
        return;
    }
    FOR_RANGE (i, type->rows) {
        if (!(mask >> i & 1))
            continue;
        Id part = spirv_value(writer, value);
        if (!from_scalar)
            part = SPIRV_RESULT(writer, SpvOpCompositeExtract, spirv_type(writer, scalar_type(type->scalar)), part,
                                swizzle_lane(lanes, i));
        store_component(writer, slot, type->scalar, i, part);
    }
}

void spirv_write_store(Writer *writer, const Inst *inst) {
    if (inst->immediate) {
        write_masked_store(writer, inst);
        return;
    }
    if (UNLIKELY(is_converted_structure(spirv_inst(writer, inst->few[0])))) {
        writer->slots[inst->few[0]].id = spirv_value(writer, inst->few[1]);
        return;
    }
    const Slot *slot = place_slot(writer, inst->few[0]);
    Id value = spirv_value(writer, inst->few[1]);
    store_slot(writer, slot, spirv_inst(writer, inst->few[0])->type, value, spirv_slot(writer, inst->few[1])->form);
}
