/* GL_EXT_structured_descriptor_heap. Only the driver knows how large a descriptor is, so a type that holds one is laid
 * out by expressions on specialization constants. The rules are those of the scalar layout, but a struct is
 * padded to its alignment, and a descriptor is aligned to its size. */
#include "back/spirv/writer.h"

/* A type as it lies in a heap. Its size and alignment are constants. */
typedef struct HeapType {
    Id id, size, alignment;
} HeapType;

static const Form data_form = {LAYOUT_EXPLICIT, PACKING_SCALAR};

static Id compute(Writer *writer, SpvOp op, Id a, Id b) {
    return spirv_specialized_result(writer, op, WORDS(spirv_type(writer, UINT_TYPE), a, b));
}

static Id greater(Writer *writer, Id a, Id b) {
    if (a == b || !a)
        return b;
    Id exceeds = spirv_specialized_result(writer, SpvOpUGreaterThan, WORDS(spirv_type(writer, BOOL_TYPE), a, b));
    return spirv_specialized_result(writer, SpvOpSelect, WORDS(spirv_type(writer, UINT_TYPE), exceeds, a, b));
}

static Id aligned(Writer *writer, Id offset, Id alignment) {
    Id past = compute(writer, SpvOpISub, compute(writer, SpvOpIAdd, offset, alignment), spirv_index(writer, 1));
    return compute(writer, SpvOpISub, past, compute(writer, SpvOpUMod, past, alignment));
}

static HeapType heap_type(Writer *writer, const Type *type, Form form, int32_t descriptor_size);

static HeapType lay_out_descriptor(Writer *writer, const Type *type, Form form, int32_t descriptor_size) {
    Id id = spirv_type_in_form(writer, type, (Form){.format = form.format});
    Id size =
        descriptor_size == UNSET ? spirv_descriptor_size(writer, id) : spirv_uint(writer, (uint32_t)descriptor_size);
    return (HeapType){id, size, size};
}

static HeapType lay_out_array(Writer *writer, const Type *type, Form form, int32_t descriptor_size) {
    HeapType element = heap_type(writer, type->element, form, descriptor_size);
    Id length = type->specialized_length ? spirv_value(writer, type->specialized_length)
                                         : spirv_uint(writer, MAX(type->length, 1));
    Id size = compute(writer, SpvOpIMul, element.size, length), id = spirv_new_id(writer);
    spirv_emit(writer, SECTION_GLOBALS, type->length ? SpvOpTypeArray : SpvOpTypeRuntimeArray,
               (uint32_t[]){id, element.id, length}, type->length ? 3 : 2);
    spirv_emit(writer, SECTION_DECORATIONS, SpvOpDecorateId, WORDS(id, SpvDecorationArrayStrideIdEXT, element.size));
    return (HeapType){id, size, element.alignment};
}

static HeapType lay_out_record(Writer *writer, const Type *type, Form form) {
    uint32_t *words = spirv_words(writer, type->length + 1);
    Id id = words[0] = spirv_new_id(writer), end = 0, alignment = 0;
    FOR_RANGE (i, type->length) {
        const Member *member = &type->members[i];
        const Qualifiers *qualifiers = &member->qualifiers;
        HeapType part = heap_type(writer, member->type, member_form(member, form), qualifiers->descriptor_size);
        Id offset = qualifiers->offset == UNSET && end ? aligned(writer, end, part.alignment)
                                                       : spirv_uint(writer, (uint32_t)MAX(qualifiers->offset, 0));
        spirv_emit(writer, SECTION_DECORATIONS, SpvOpMemberDecorateIdEXT,
                   WORDS(id, i, SpvDecorationOffsetIdEXT, offset));
        spirv_decorate_matrix(writer, id, i, member, form);
        if (without_arrays(member->type)->kind == TYPE_IMAGE)
            spirv_decorate_memory(writer, id, (int32_t)i, qualifiers->flags);
        words[i + 1] = part.id;
        end = compute(writer, SpvOpIAdd, offset, part.size);
        alignment = greater(writer, alignment, part.alignment);
    }
    Id size = aligned(writer, end, alignment);
    spirv_emit(writer, SECTION_GLOBALS, SpvOpTypeStruct, words, type->length + 1);
    spirv_name(writer, id, type->name);
    if (type->kind == TYPE_BLOCK)
        SPIRV_DECORATE(writer, id, SpvDecorationBlock);
    return (HeapType){id, size, alignment};
}

static HeapType heap_type(Writer *writer, const Type *type, Form form, int32_t descriptor_size) {
    if (!(type->contents & HOLDS_OPAQUE)) {
        Extent extent = type_extent(type, PACKING_SCALAR, form.row_major);
        if (type->kind == TYPE_STRUCT)
            extent.size += -extent.size % extent.alignment;
        if (type->kind == TYPE_BLOCK)
            spirv_declare_block(writer, type, form, SpvDecorationBlock);
        else if (type->contents & HOLDS_SPECIALIZED_ARRAY)
            fail_not_implemented(writer->job, at(writer->position),
                                 "data beside descriptors that a specialization constant sizes");
        Id id = spirv_type_in_form(writer, type, form), size = spirv_uint(writer, extent.size);
        return (HeapType){id, size, spirv_uint(writer, extent.alignment)};
    }
    /* Three ids under one key: the last word counts through them. */
    uint32_t key[] = {KEY_HEAP_TYPE, type->id, form.format << 1 | form.row_major, (uint32_t)descriptor_size, 0};
    uint32_t *which = &key[COUNT_OF(key) - 1];
    Id ids[3];
    for (*which = 0; *which < COUNT_OF(ids); ++*which)
        ids[*which] = spirv_find(writer, key, COUNT_OF(key));
    if (ids[0])
        return (HeapType){ids[0], ids[1], ids[2]};
    HeapType made = is_record(type)
                        ? lay_out_record(writer, type, form)
                        : (is_opaque(type) ? lay_out_descriptor : lay_out_array)(writer, type, form, descriptor_size);
    for (*which = 0; *which < COUNT_OF(ids); ++*which)
        spirv_remember(writer, (Id[]){made.id, made.size, made.alignment}[*which], key, COUNT_OF(key));
    return made;
}

/* The heap is stepped through as an array of bytes. */
static Id displaced(Writer *writer, Id heap, Value offset) {
    if (is_constant(writer->module, offset) && !constant_integer(writer->module, offset))
        return heap;
    spirv_capability(writer, SpvCapabilityInt8);
    Type bytes = {.kind = TYPE_ARRAY, .element = scalar_type(SCALAR_UINT8)};
    return SPIRV_RESULT(writer, SpvOpUntypedAccessChainKHR, spirv_heap_pointer_type(writer),
                        spirv_type_in_form(writer, &bytes, data_form), heap, spirv_value(writer, offset));
}

COLD Slot spirv_enter_heap_block(Writer *writer, const Inst *inst) {
    return (Slot){.id = displaced(writer, spirv_heap(writer, inst->immediate == STORAGE_SAMPLER_HEAP), inst->few[0]),
                  .flags = QUALIFIER_DESCRIPTOR_HEAP,
                  .form = data_form,
                  .storage_class = SpvStorageClassUniformConstant};
}

/* An untyped pointer does not remember the layout of a matrix, so every chain starts at the block. */
COLD void spirv_step_in_heap_block(Writer *writer, Value place) {
    const Inst *insts = writer->function->body.insts, *inst = &insts[place];
    Slot *slot = &writer->slots[place];
    if (inst->op == OP_MEMBER) {
        const Member *member = &insts[inst->few[0]].type->members[inst->immediate];
        slot->flags |= member->qualifiers.flags;
        slot->form = member_form(member, slot->form);
    }
    if (is_opaque(inst->type))
        slot->form = (Form){.format = slot->form.format};
    if (!writer->demands[place])
        return;
    enum { FIRST_INDEX = 3 };
    Value block = place;
    uint32_t count = FIRST_INDEX;
    for (; insts[block].op != OP_DEREFERENCE; block = insts[block].few[0])
        count++;
    uint32_t *words = spirv_words(writer, count);
    words[0] = spirv_heap_pointer_type(writer);
    words[1] = heap_type(writer, insts[block].type, data_form, UNSET).id;
    words[2] = writer->slots[block].id;
    for (uint32_t i = count; i-- > FIRST_INDEX; inst = &insts[inst->few[0]])
        words[i] = inst->op == OP_MEMBER ? spirv_index(writer, inst->immediate) : spirv_element_index(writer, inst);
    slot->id = spirv_result(writer, SpvOpUntypedAccessChainKHR, words, count);
}

COLD Slot spirv_enter_buffer(Writer *writer, const Inst *inst) {
    const Type *buffer = spirv_inst(writer, inst->few[0])->type;
    const Slot *descriptor = spirv_slot(writer, inst->few[0]);
    Slot slot = {.flags = descriptor->flags & QUALIFIERS_MEMORY,
                 .form = block_form(inst->type),
                 .storage_class = (uint16_t)buffer_storage_class(buffer)};
    spirv_narrow_storage(writer, inst->type, buffer->length);
    spirv_declare_block(writer, inst->type, slot.form, SpvDecorationBlock);
    Id type = spirv_pointer_type(writer, slot.storage_class, spirv_type_in_form(writer, inst->type, slot.form));
    slot.id = SPIRV_RESULT(writer, SpvOpBufferPointerEXT, type, descriptor->id);
    return slot;
}
