/* GL_EXT_descriptor_heap. An array of descriptors is no variable of its own, but a view of one of two heaps. */
#include "back/spirv/writer.h"

static Id untyped_pointer(Writer *writer, SpvStorageClass storage_class) {
    return spirv_declare_type(writer, SpvOpTypeUntypedPointerKHR, WORDS(storage_class));
}

Id spirv_heap_pointer_type(Writer *writer) {
    return untyped_pointer(writer, SpvStorageClassUniformConstant);
}

Id spirv_heap(Writer *writer, bool of_samplers) {
    Id *id = &writer->heaps[of_samplers];
    if (*id)
        return *id;
    if (writer->version < 120)
        spirv_extension(writer, "SPV_GOOGLE_hlsl_functionality1"); /* which has OpDecorateId */
    spirv_capability(writer, SpvCapabilityUntypedPointersKHR);
    spirv_capability(writer, SpvCapabilityDescriptorHeapEXT);
    Id type = spirv_heap_pointer_type(writer);
    *id = spirv_new_id(writer);
    spirv_emit(writer, SECTION_GLOBALS, SpvOpUntypedVariableKHR, WORDS(type, *id, SpvStorageClassUniformConstant));
    SPIRV_DECORATE(writer, *id, SpvDecorationBuiltIn,
                   of_samplers ? SpvBuiltInSamplerHeapEXT : SpvBuiltInResourceHeapEXT);
    spirv_name(writer, *id, of_samplers ? "sampler_heap" : "resource_heap");
    if (writer->version >= 140)
        array_push(writer->arena, &writer->interface, *id);
    return *id;
}

static Id declare(Writer *writer, SpvOp op, Id operand) {
    Id id = spirv_new_id(writer);
    spirv_emit(writer, SECTION_GLOBALS, op, WORDS(id, operand));
    return id;
}

Id spirv_descriptor_size(Writer *writer, Id descriptor) {
    Id type = spirv_type(writer, UINT_TYPE), id = spirv_new_id(writer);
    spirv_emit(writer, SECTION_GLOBALS, SpvOpConstantSizeOfEXT, WORDS(type, id, descriptor));
    return id;
}

/* The array is wrapped in a struct, whose member can carry an image's memory qualifiers. */
static Id view_type(Writer *writer, const Variable *variable, const Slot *slot) {
    Id id = spirv_find(writer, WORDS(KEY_HEAP_VIEW, variable->value));
    if (id)
        return id;
    const Type *element = variable->type->element;
    Id descriptor = element->kind == TYPE_BLOCK
                        ? spirv_declare_type(writer, SpvOpTypeBufferEXT, WORDS(slot->storage_class))
                        : spirv_type_in_form(writer, element, slot->form);
    int32_t stated = variable->qualifiers.offset;
    Id stride = stated == UNSET ? spirv_descriptor_size(writer, descriptor) : spirv_uint(writer, (uint32_t)stated);
    Id start = spirv_uint(writer, 0), array = declare(writer, SpvOpTypeRuntimeArray, descriptor);
    spirv_emit(writer, SECTION_DECORATIONS, SpvOpDecorateId, WORDS(array, SpvDecorationArrayStrideIdEXT, stride));
    id = declare(writer, SpvOpTypeStruct, array);
    SPIRV_DECORATE(writer, id, SpvDecorationBlock);
    spirv_emit(writer, SECTION_DECORATIONS, SpvOpMemberDecorateIdEXT, WORDS(id, 0, SpvDecorationOffsetIdEXT, start));
    if (element->kind == TYPE_IMAGE)
        spirv_decorate_memory(writer, id, 0, variable->qualifiers.flags);
    spirv_name(writer, id, variable->name);
    spirv_remember(writer, id, WORDS(KEY_HEAP_VIEW, variable->value));
    return id;
}

Id spirv_heap_element(Writer *writer, const Inst *inst, const Slot *slot) {
    const Variable *variable = place_variable(writer->function, inst->few[0]);
    Id descriptor = SPIRV_RESULT(writer, SpvOpUntypedAccessChainKHR, spirv_heap_pointer_type(writer),
                                 view_type(writer, variable, slot), spirv_value(writer, variable->value),
                                 spirv_index(writer, 0), spirv_element_index(writer, inst));
    if (inst->type->kind != TYPE_BLOCK)
        return descriptor;
    Id block = spirv_type_in_form(writer, inst->type, slot->form);
    return SPIRV_RESULT(writer, SpvOpBufferPointerEXT, spirv_pointer_type(writer, slot->storage_class, block),
                        descriptor);
}

Id spirv_heap_texel(Writer *writer, const Inst *inst, Id sample) {
    Id image =
        spirv_type_in_form(writer, spirv_inst(writer, inst->few[0])->type, spirv_slot(writer, inst->few[0])->form);
    return SPIRV_RESULT(writer, SpvOpUntypedImageTexelPointerEXT, untyped_pointer(writer, SpvStorageClassImage), image,
                        spirv_value(writer, inst->few[0]), spirv_value(writer, inst->few[1]), sample);
}
