/* SPIR-V captures only whole outputs and members of blocks. A part of an output is therefore copied to an output of its
 * own, and so is a built-in, which the port may go on to change. */
#include "link/prepare/prepare.h"

typedef struct Copy {
    const Capture *capture;
    Variable *from, *to;
} Copy;

typedef Array(Copy) Copies;

static void emit_copies(Builder *builder, void *user) {
    FOR_EACH (Copy, copy, (Copies *)user) {
        Value place = copy->from->value;
        FOR_RANGE (i, copy->capture->depth)
            place = build_part(builder, place, copy->capture->path[i]);
        build_store(builder, copy->to->value, build_load(builder, place));
    }
}

static Variable *add_own_output(Program *program, const Capture *capture) {
    const Feedback *feedback = &program->linker->feedback;
    Module *module = feedback->module;
    const char *name =
        arena_printf(module->arena, "captured_%lu_%lu", (unsigned long)capture->buffer, (unsigned long)capture->offset);
    Variable *output = add_beside(module, capture->variable, name, capture->type, STORAGE_OUTPUT);
    output->qualifiers.flags = QUALIFIER_FLAT;
    output->qualifiers.stream = feedback->streams[capture->buffer] ? feedback->streams[capture->buffer] : UNSET;
    array_push(module->arena, &interface_after(program->linker, module)->connections,
               (Connection){output, .only_captured = true});
    return output;
}

/* SPIR-V has offsets on members, not on the block. */
static void state_member_offsets(Module *module, Variable *variable) {
    Member *members = edit_members(module, variable);
    uint32_t end = (uint32_t)variable->qualifiers.xfb_offset;
    FOR_RANGE (i, without_arrays(variable->type)->length)
        members[i].qualifiers.xfb_offset = member_xfb_offset(variable, &members[i], &end);
    variable->qualifiers.xfb_offset = UNSET;
    retype_module(module);
}

/* OpenGL ignores the qualifiers in all but the last stage before rasterising, and Vulkan forbids them there. */
COLD static void ignore_capture_qualifiers(Module *module) {
    clear_mode(&module->modes, MODE_XFB);
    FOR_RANGE (buffer, XFB_BUFFER_COUNT)
        clear_mode(&module->modes, MODE_XFB_STRIDE_0 + buffer);
    FOR_EACH_VARIABLE (variable, module) {
        variable->qualifiers.xfb_offset = variable->qualifiers.xfb_buffer = UNSET;
        Member *members =
            variable->storage == STORAGE_OUTPUT && is_block(variable) ? edit_members(module, variable) : NULL;
        FOR_RANGE (i, members ? without_arrays(variable->type)->length : 0)
            members[i].qualifiers.xfb_offset = members[i].qualifiers.xfb_buffer = UNSET;
    }
    retype_module(module);
}

void realize_captures(Program *program) {
    FOR_EACH_STAGE (stage, program)
        if (has_mode(&stage->modes, MODE_XFB) && stage != program->linker->feedback.module && !program->dialect.vulkan)
            ignore_capture_qualifiers(stage);
    Feedback *feedback = &program->linker->feedback;
    Module *module = feedback->module;
    if (!module)
        return;
    Copies copies = {0};
    FOR_EACH (Capture, capture, &feedback->captures) {
        Variable *variable = capture->variable;
        if (!variable)
            continue;
        if (capture->type->contents & HOLDS_64_BIT && (capture->offset | feedback->strides[capture->buffer]) % 8)
            fail(program->job, at(variable->position),
                 "'%s' holds 64-bit numbers, so it must be captured at multiples of 8 bytes", capture->name);
        bool is_changed_later = variable->qualifiers.builtin && !program->dialect.vulkan;
        if (is_changed_later || (feedback->by_name && capture->depth)) {
            capture->variable = add_own_output(program, capture);
            array_push(module->arena, &copies, (Copy){capture, variable, capture->variable});
            variable->qualifiers.xfb_offset = variable->qualifiers.xfb_buffer = UNSET;
            variable->use.flags |= USE_READ;
        } else if (!feedback->by_name) {
            variable->qualifiers.xfb_buffer = stated_or(variable->qualifiers.xfb_buffer, 0);
            if (is_block(variable) && variable->qualifiers.xfb_offset != UNSET)
                state_member_offsets(module, variable);
            continue;
        }
        capture->variable->qualifiers.xfb_buffer = (int32_t)capture->buffer;
        capture->variable->qualifiers.xfb_offset = (int32_t)capture->offset;
    }
    if (copies.count)
        emit_at_output(module, emit_copies, &copies);
    set_mode(&module->modes, MODE_XFB, 1, 0);
    FOR_RANGE (buffer, XFB_BUFFER_COUNT)
        if (feedback->strides[buffer])
            set_mode(&module->modes, MODE_XFB_STRIDE_0 + buffer, (int32_t)feedback->strides[buffer], 0);
    program->linker->features |= FEATURE_TRANSFORM_FEEDBACK;
}
