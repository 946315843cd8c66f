/* Uniforms outside blocks, opaque types and bindings (GLSL 4.60, 4.1.7, 4.4.3, 4.4.6 and 4.4.7). */
#include "front/decl/declaration.h"

enum { COUNTER_BYTES = 4 };

static const uint8_t format_scalars[FORMAT_COUNT] = {
    0,
#define FORMAT(id, name, scalar, in_es) SCALAR_##scalar,
#include "ir/formats.def"
#undef FORMAT
};

static bool is_storage_image(const Type *type) {
    return type->kind == TYPE_IMAGE && type->image.dimension < DIMENSION_SUBPASS;
}

uint32_t opaque_flags(const Type *type) {
    type = without_arrays(type);
    if (type->kind == TYPE_SAMPLER || type->kind == TYPE_TEXTURE)
        return QUALIFIER_NONPRIVATE;
    return type->kind == TYPE_IMAGE || type->kind == TYPE_TENSOR || type->kind == TYPE_POINTER ||
                   type->kind == TYPE_BUFFER || type == ERROR_TYPE
               ? QUALIFIERS_MEMORY
               : 0;
}

SlotSet opaque_slots(const Type *type) {
    type = without_arrays(type);
    if (type->kind == TYPE_IMAGE)
        return is_storage_image(type) ? SLOT_BIT(FORMAT) | SLOT_BIT(IMAGE_FLAGS) : SLOT_BIT(INPUT_ATTACHMENT);
    return type->kind == TYPE_SAMPLER          ? SLOT_BIT(SAMPLER_FLAGS)
           : type->kind == TYPE_ATOMIC_COUNTER ? SLOT_BIT(OFFSET)
           : type == ERROR_TYPE                ? ~(SlotSet)0
                                               : 0;
}

void check_not_opaque(Parser *parser, const Declarator *declarator, const char *what) {
    const Type *type = declarator->type;
    bool is_handle = is_bindless(parser) && !(type->contents & HOLDS_ATOMIC_COUNTER) &&
                     without_arrays(type)->kind != TYPE_SUBROUTINE;
    if (type->contents & HOLDS_OPAQUE && !is_handle)
        complain(parser, declarator->range, "%s cannot be of type '%s'; declare it as a uniform at global scope", what,
                 spell(parser, type));
    else
        check_image_format(parser, declarator, false);
}

void check_image_format(Parser *parser, const Declarator *declarator, bool is_required) {
    const Type *type = without_arrays(declarator->type);
    if (!is_storage_image(type))
        return;
    ImageFormat format = declarator->qualifiers.format;
    uint32_t flags = declarator->qualifiers.flags;
    bool is_single_word = format == FORMAT_R32F || format == FORMAT_R32I || format == FORMAT_R32UI ||
                          type->scalar == SCALAR_INT64 || type->scalar == SCALAR_UINT64;
    bool may_lack_format = has_extension(&parser->language, EXT_shader_image_load_formatted) ||
                           (flags & QUALIFIER_WRITEONLY && (!is_es(parser) || is_vulkan(parser)));
    if (format && format_scalars[format] != type->scalar)
        complain(parser, slot_range(declarator->specifiers, SLOT_FORMAT), "the format '%s' does not suit '%s'",
                 format_keyword(format), spell(parser, type));
    else if (is_required && !format && !may_lack_format)
        complain(parser, declarator->range, "this image needs a format, such as layout(rgba8)%s",
                 is_es(parser) ? "" : ", or to be writeonly");
    else if (is_required && is_es(parser) && format && !is_single_word &&
             !(flags & (QUALIFIER_READONLY | QUALIFIER_WRITEONLY)))
        complain(parser, declarator->range, "in GLSL ES, an image of format '%s' must be readonly or writeonly",
                 format_keyword(format));
}

/* Of arrays of arrays too. */
static uint32_t element_count(const Type *type) {
    return type->scalar_count / MAX(without_arrays(type)->scalar_count, 1);
}

static Limit binding_limit(TypeKind kind, Storage storage) {
    switch (kind) {
    case TYPE_BLOCK:
        return storage == STORAGE_BUFFER ? LIMIT_MAX_SHADER_STORAGE_BUFFER_BINDINGS : LIMIT_MAX_UNIFORM_BUFFER_BINDINGS;
    case TYPE_ATOMIC_COUNTER: return LIMIT_MAX_ATOMIC_COUNTER_BINDINGS;
    case TYPE_IMAGE: return LIMIT_MAX_IMAGE_UNITS;
    default: return LIMIT_MAX_COMBINED_TEXTURE_IMAGE_UNITS;
    }
}

void check_binding(Parser *parser, const Declarator *declarator) {
    if (!has_slot(declarator->specifiers, SLOT_BINDING) || is_vulkan(parser))
        return;
    const Type *element = without_arrays(declarator->type);
    bool is_counter = element->kind == TYPE_ATOMIC_COUNTER;
    Limit limit = binding_limit(element->kind, declarator->storage);
    if ((int64_t)declarator->qualifiers.binding + (is_counter ? 1 : element_count(declarator->type)) >
        parser->job->limits[limit])
        report_limit(parser->job, slot_range(declarator->specifiers, SLOT_BINDING), limit, "this binding");
}

void check_descriptor_heap(Parser *parser, Declarator *declarator) {
    const Specifiers *specifiers = declarator->specifiers;
    const Type *type = declarator->type;
    if (!has_feature(parser, FEATURE_DESCRIPTOR_HEAPS) || type == ERROR_TYPE)
        return;
    bool is_bound = has_slot(specifiers, SLOT_SET) || has_slot(specifiers, SLOT_BINDING);
    int32_t stride = slot_or(specifiers, SLOT_DESCRIPTOR_STRIDE, 1);
    const char *fault = NULL;
    if (!has_slot(specifiers, SLOT_DESCRIPTOR_HEAP)) {
        if (has_slot(specifiers, SLOT_DESCRIPTOR_STRIDE))
            complain(parser, slot_range(specifiers, SLOT_DESCRIPTOR_STRIDE), "this needs 'descriptor_heap' too");
        if (is_bound || !is_unsized_array(type) || type->element->kind == TYPE_SAMPLER)
            return;
    }
    if (is_bound)
        fault = "cannot have a set or a binding";
    else if (type->kind != TYPE_ARRAY || !(is_opaque(type->element) || type->element->kind == TYPE_BLOCK))
        fault = "must be an array of descriptors, with one dimension";
    else if (type->element->kind == TYPE_SAMPLER)
        fault = "cannot be a combined sampler; declare a texture and a sampler";
    else if (!stride || stride & (stride - 1))
        fault = "must have a stride that is a power of two";
    if (fault)
        complain(parser, declarator->range, "what lies in a descriptor heap %s", fault);
    declarator->qualifiers.flags |= QUALIFIER_DESCRIPTOR_HEAP;
    declarator->qualifiers.offset = slot_or(specifiers, SLOT_DESCRIPTOR_STRIDE, UNSET);
}

/* ---- Atomic counters ---- */

static int32_t *next_counter_offset(Parser *parser, int32_t binding) {
    FOR_EACH (CounterBinding, known, &parser->counter_bindings)
        if (known->binding == binding)
            return &known->next_offset;
    array_push(parser->scratch, &parser->counter_bindings, (CounterBinding){binding, 0});
    return &array_last(&parser->counter_bindings)->next_offset;
}

void set_counter_defaults(Parser *parser, const Specifiers *specifiers) {
    int32_t binding = slot_or(specifiers, SLOT_BINDING, 0);
    if (binding >= parser->job->limits[LIMIT_MAX_ATOMIC_COUNTER_BINDINGS])
        report_limit(parser->job, specifiers->range, LIMIT_MAX_ATOMIC_COUNTER_BINDINGS, "this binding");
    else if (has_slot(specifiers, SLOT_OFFSET))
        *next_counter_offset(parser, binding) = specifiers->given[SLOT_OFFSET].value;
}

static void place_counter(Parser *parser, Declarator *declarator) {
    Qualifiers *qualifiers = &declarator->qualifiers;
    if (is_vulkan(parser) && !parser->job->options->relaxed_vulkan_rules)
        wrong_dialect(parser, declarator->range, "an atomic counter");
    else if (qualifiers->binding == UNSET && !is_vulkan(parser))
        complain(parser, declarator->range, "an atomic counter needs layout(binding = N)");
    int32_t *next = next_counter_offset(parser, MAX(qualifiers->binding, 0));
    qualifiers->offset = slot_or(declarator->specifiers, SLOT_OFFSET, *next);
    /* As in Mesa, the declaration's next counter follows this one. */
    declarator->specifiers->slots &= ~SLOT_BIT(OFFSET);
    int64_t end = qualifiers->offset + (int64_t)COUNTER_BYTES * element_count(declarator->type);
    if (qualifiers->offset % COUNTER_BYTES)
        complain(parser, declarator->range, "an atomic counter's offset must be a multiple of 4");
    else if (is_unsized_array(declarator->type))
        complain(parser, declarator->range, "an array of atomic counters needs a size");
    else if (end > parser->job->limits[LIMIT_MAX_ATOMIC_COUNTER_BUFFER_SIZE])
        report_limit(parser->job, declarator->range, LIMIT_MAX_ATOMIC_COUNTER_BUFFER_SIZE, "this counter's offset");
    else
        *next = (int32_t)end;
}

/* ---- Uniforms ---- */

static void check_uniform_location(Parser *parser, const Declarator *declarator) {
    Range range = slot_range(declarator->specifiers, SLOT_LOCATION);
    Limit limit =
        declarator->specifiers->is_subroutine ? LIMIT_MAX_SUBROUTINE_UNIFORM_LOCATIONS : LIMIT_MAX_UNIFORM_LOCATIONS;
    if (!is_vulkan(parser) && need_feature(parser, FEATURE_UNIFORM_LOCATIONS, range) &&
        (int64_t)declarator->qualifiers.location + element_count(declarator->type) > parser->job->limits[limit])
        report_limit(parser->job, range, limit, "this location");
}

void check_uniform(Parser *parser, Declarator *declarator) {
    Specifiers *specifiers = declarator->specifiers;
    const Type *element = without_arrays(declarator->type);
    bool is_resource = is_opaque(element) && element->kind != TYPE_SUBROUTINE;
    if (is_vulkan(parser) && !(element->contents & HOLDS_OPAQUE) && element != ERROR_TYPE &&
        element->kind != TYPE_SPIRV && !parser->job->options->relaxed_vulkan_rules) {
        wrong_dialect(parser, declarator->range, "a uniform outside a block");
        return;
    }
    SlotSet slots = opaque_slots(element) | (element->kind == TYPE_ATOMIC_COUNTER ? 0 : SLOT_BIT(LOCATION));
    if (is_resource || is_vulkan(parser))
        slots |= SLOT_BIT(SET) | SLOT_BIT(BINDING) | HEAP_SLOTS;
    if (is_resource && element->kind <= TYPE_IMAGE && element->image.dimension == DIMENSION_2D)
        slots |= SLOT_BIT(TILE_ATTACHMENT);
    const char *what = specifiers->flags || specifiers->modes || specifiers->slots & ~slots
                           ? arena_printf(parser->scratch, "a uniform of type '%s'", spell(parser, element))
                           : "";
    allow_flags(parser, specifiers, QUALIFIER_PRECISE | opaque_flags(element), what);
    allow_layout(parser, specifiers, slots, 0, what);
    apply_layout(specifiers, &declarator->qualifiers);
    if (element->kind == TYPE_SAMPLER)
        declarator->qualifiers.flags |=
            (uint32_t)slot_or(specifiers, SLOT_SAMPLER_FLAGS, mode_or(&parser->module->modes, MODE_SAMPLER_DEFAULT, 0));
    else if (element->kind == TYPE_IMAGE)
        declarator->qualifiers.flags |=
            (uint32_t)slot_or(specifiers, SLOT_IMAGE_FLAGS, mode_or(&parser->module->modes, MODE_IMAGE_DEFAULT, 0));
    else if (element->kind == TYPE_ATOMIC_COUNTER)
        place_counter(parser, declarator);
    else if (element->kind == TYPE_BUFFER || element->kind == TYPE_RAY_QUERY || element->kind == TYPE_HIT_OBJECT)
        complain(parser, declarator->range, "'%s' cannot be a uniform", spell(parser, element));
    if (element->kind == TYPE_IMAGE && element->image.dimension == DIMENSION_SUBPASS &&
        !has_slot(specifiers, SLOT_INPUT_ATTACHMENT) &&
        !has_extension(&parser->language, EXT_optional_input_attachment_index))
        complain(parser, declarator->range, "a subpass input needs layout(input_attachment_index = N)");
    check_image_format(parser, declarator, true);
    check_descriptor_heap(parser, declarator);
    check_binding(parser, declarator);
    if (has_slot(specifiers, SLOT_LOCATION))
        check_uniform_location(parser, declarator);
}
