/* GL_EXT_abort. The message is a struct of the format's bytes and the arguments, in the scalar layout. */
#include "back/spirv/writer.h"

/* The value has no offsets or strides; the host reads it by a second type that does. */
enum { AS_VALUE, AS_LAID_OUT, VIEW_COUNT };

static Id declare_text_type(Writer *writer, uint32_t bytes, bool laid_out) {
    Id id = spirv_find(writer, WORDS(KEY_TEXT, bytes, laid_out));
    if (id)
        return id;
    Id byte = spirv_type_in_form(writer, scalar_type(SCALAR_INT8), (Form){LAYOUT_EXPLICIT});
    Id length = spirv_uint(writer, bytes);
    id = spirv_new_id(writer);
    spirv_emit(writer, SECTION_GLOBALS, SpvOpTypeArray, WORDS(id, byte, length));
    SPIRV_DECORATE(writer, id, SpvDecorationUTFEncodedKHR);
    if (laid_out)
        SPIRV_DECORATE(writer, id, SpvDecorationArrayStride, 1);
    spirv_remember(writer, id, WORDS(KEY_TEXT, bytes, laid_out));
    return id;
}

COLD void spirv_abort(Writer *writer, const Inst *inst) {
    const Form form = {LAYOUT_EXPLICIT, PACKING_SCALAR};
    spirv_capability(writer, SpvCapabilityInt8);
    spirv_capability(writer, SpvCapabilityAbortKHR);
    spirv_capability(writer, SpvCapabilityConstantDataKHR);
    const char *text =
        inst->count ? name_text(writer->module, origin_of(writer->function, operand(inst, 0))->name) : "";
    uint32_t count = MAX(inst->count, 1u), end = ((uint32_t)strlen(text) / 4 + 1) * 4;

    /* Each list starts with the struct's id. */
    uint32_t *members[VIEW_COUNT], *values = spirv_words(writer, count + 1);
    FOR_RANGE (view, VIEW_COUNT) {
        members[view] = spirv_words(writer, count + 1);
        members[view][0] = spirv_new_id(writer);
        members[view][1] = declare_text_type(writer, end, view == AS_LAID_OUT);
    }
    values[0] = members[AS_VALUE][0];
    values[1] = spirv_new_id(writer);
    spirv_emit_string(writer, SECTION_GLOBALS, SpvOpConstantDataKHR, WORDS(members[AS_VALUE][1], values[1]), text,
                      strlen(text));
    Id laid_out = members[AS_LAID_OUT][0];
    spirv_decorate(writer, laid_out, 0, WORDS(SpvDecorationOffset, 0));
    for (uint32_t i = 1; i < count; i++) {
        Member member = {.type = spirv_inst(writer, operand(inst, i))->type, .qualifiers = NO_QUALIFIERS};
        members[AS_VALUE][i + 1] = members[AS_LAID_OUT][i + 1] = spirv_type_in_form(writer, member.type, form);
        values[i + 1] = spirv_change_form(writer, spirv_value(writer, operand(inst, i)), member.type, VALUE_FORM, form);
        uint32_t offset = place_member(&member, PACKING_SCALAR, false, &end);
        spirv_decorate(writer, laid_out, (int32_t)i, WORDS(SpvDecorationOffset, offset));
    }
    FOR_RANGE (view, VIEW_COUNT)
        spirv_emit(writer, SECTION_GLOBALS, SpvOpTypeStruct, members[view], count + 1);
    Id message = spirv_result(writer, SpvOpCompositeConstruct, values, count + 1);
    SPIRV_STATEMENT(writer, SpvOpAbortKHR, laid_out, message);
    writer->block = 0;
}
