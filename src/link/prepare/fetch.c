/* Vulkan reads the framebuffer through input attachments. An output that is fetched (GL_EXT_shader_framebuffer_fetch)
 * is loaded at the start from the input attachment whose index is its location. */
#include "link/prepare/prepare.h"

typedef struct Fetch {
    Variable *output;
    uint32_t element;
    Variable *attachment;
} Fetch;

typedef Array(Fetch) Fetches;

static void emit_fetches(Builder *builder, void *user) {
    FOR_EACH (Fetch, fetch, (Fetches *)user) {
        const Type *type = without_arrays(fetch->output->type);
        Value texel =
            build1(builder, OP_IMAGE_LOAD, vector_type(fetch->attachment->type->scalar, 4), fetch->attachment->value);
        uint32_t lanes = IDENTITY_SWIZZLE >> 4 * stated_or(fetch->output->qualifiers.component, 0);
        Value place = fetch->output->type == type ? fetch->output->value
                                                  : build_part(builder, fetch->output->value, fetch->element);
        build_store(builder, place,
                    build_convert(builder, build_swizzle(builder, texel, lanes, type->rows), type->scalar));
    }
}

static Variable *add_attachment(Program *program, Module *module, const Variable *output, int32_t index) {
    Scalar held = without_arrays(output->type)->scalar;
    Scalar scalar = scalar_is_float(held) ? SCALAR_FLOAT : scalar_is_signed(held) ? SCALAR_INT : SCALAR_UINT;
    Variable *attachment =
        add_beside(module, output, arena_printf(module->arena, "%s_attachment%ld", output->name, (long)index),
                   opaque_type(module, TYPE_IMAGE, scalar, (ImageShape){DIMENSION_SUBPASS}), STORAGE_UNIFORM);
    attachment->qualifiers.input_attachment = index;
    add_resource(program, module, attachment);
    return attachment;
}

void replace_framebuffer_fetch(Program *program, Module *module) {
    Fetches fetches = {0};
    FOR_RANGE (index, module->variables.count) {
        Variable *output = module->variables.items[index];
        if (output->removed || !(output->qualifiers.flags & QUALIFIER_FETCHED))
            continue;
        bool is_builtin = output->qualifiers.builtin;
        uint32_t count = element_count(output->type);
        if (is_builtin && (!is_used(output) || (output->use.least_length && !(output->use.flags & USE_DYNAMIC_INDEX))))
            count = output->use.least_length;
        FOR_RANGE (i, count) {
            Variable *attachment =
                add_attachment(program, module, output, stated_or(output->qualifiers.location, 0) + (int32_t)i);
            array_push(module->arena, &fetches, (Fetch){output, i, attachment});
        }
        if (count && !(output->qualifiers.flags & QUALIFIER_NONCOHERENT))
            program->linker->features |= FEATURE_ORDERED_COLOR_ACCESS;
        output->qualifiers.flags &= ~(uint32_t)(QUALIFIER_FETCHED | QUALIFIER_NONCOHERENT);
        if (is_builtin)
            make_private(module, output);
    }
    if (fetches.count)
        emit_at_entry(module, emit_fetches, &fetches);
}
