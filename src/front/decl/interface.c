/* The rules for inputs and outputs (GLSL 4.60, 4.3.4, 4.3.6, 4.4.1 and 4.4.2). */
#include "front/decl/declaration.h"

static bool is_vertex_input(const Parser *parser, Storage storage) {
    return storage == STORAGE_INPUT && in_stage(parser, SWZ_STAGE_VERTEX);
}

static bool is_fragment_output(const Parser *parser, Storage storage) {
    return storage == STORAGE_OUTPUT && in_stage(parser, SWZ_STAGE_FRAGMENT);
}

static const char *describe_interface(const Parser *parser, Storage storage) {
    return is_vertex_input(parser, storage)      ? "a vertex input"
           : is_fragment_output(parser, storage) ? "a fragment output"
           : storage == STORAGE_INPUT            ? "an input of this stage"
                                                 : "an output of this stage";
}

uint32_t varying_flags(const Parser *parser, Storage storage) {
    uint32_t flags = QUALIFIER_INVARIANT | QUALIFIER_PRECISE | QUALIFIER_NONUNIFORM;
    if (is_vertex_input(parser, storage) || is_fragment_output(parser, storage))
        return flags;
    flags |= QUALIFIER_SMOOTH | QUALIFIER_FLAT | QUALIFIER_NOPERSPECTIVE | QUALIFIER_CENTROID | QUALIFIER_SAMPLE |
             QUALIFIER_EXPLICIT_INTERPOLATION;
    if (in_stage(parser, storage == STORAGE_INPUT ? SWZ_STAGE_TESS_EVALUATION : SWZ_STAGE_TESS_CONTROL))
        flags |= QUALIFIER_PATCH;
    if (in_stage(parser, SWZ_STAGE_FRAGMENT))
        flags |= QUALIFIER_PER_VERTEX | QUALIFIER_PER_PRIMITIVE;
    return flags | (in_stage(parser, SWZ_STAGE_MESH) ? QUALIFIER_PER_PRIMITIVE | QUALIFIER_PER_VIEW : 0);
}

SlotSet varying_slots(const Parser *parser, Storage storage) {
    SlotSet slots = SLOT_BIT(LOCATION) | SLOT_BIT(COMPONENT);
    if (is_fragment_output(parser, storage))
        return slots | SLOT_BIT(INDEX) | SLOT_BIT(NONCOHERENT);
    if (storage == STORAGE_OUTPUT && parser->language.stage <= SWZ_STAGE_GEOMETRY)
        slots |= XFB_SLOTS;
    if (!in_stage(parser, SWZ_STAGE_GEOMETRY))
        return slots;
    return slots | (storage == STORAGE_OUTPUT ? SLOT_BIT(STREAM) : SLOT_BIT(PASSTHROUGH));
}

const Type *check_per_vertex(Parser *parser, const Declarator *declarator) {
    const Type *type = declarator->type;
    if (!is_per_vertex(parser, declarator->storage, declarator->qualifiers.flags) || type == ERROR_TYPE)
        return type;
    if (type->kind == TYPE_ARRAY)
        return type->element;
    complain(parser, declarator->range, "%s has an element for each vertex, so it must be an array; add []",
             describe_interface(parser, declarator->storage));
    return type;
}

/* ---- Types ---- */

static bool holds_nested_aggregate(const Type *record) {
    FOR_RANGE (i, record->length)
        if (!is_numeric(record->members[i].type))
            return true;
    return false;
}

/* What GLSL ES bars in patches, and between the vertex and fragment stages (GLSL ES 3.20, 4.3.4). */
static const char *es_varying_fault(const Parser *parser, const Declarator *declarator, const Type *type,
                                    bool is_member) {
    if (type->kind == TYPE_ARRAY && type->element->kind == TYPE_ARRAY && !is_member)
        return "an array of arrays";
    bool is_patch = declarator->qualifiers.flags & QUALIFIER_PATCH;
    if (is_member || !(is_patch || in_stage(parser, SWZ_STAGE_VERTEX) || in_stage(parser, SWZ_STAGE_FRAGMENT)))
        return NULL;
    if (type->kind == TYPE_ARRAY && type->contents & HOLDS_STRUCT)
        return "an array of structs";
    return type->kind == TYPE_STRUCT && (is_patch ? type->contents & HOLDS_ARRAY : holds_nested_aggregate(type))
               ? "a struct that holds an array or a struct"
               : NULL;
}

static const char *interface_type_fault(const Parser *parser, const Declarator *declarator, const Type *type,
                                        bool is_member) {
    Storage storage = declarator->storage;
    if (type->contents & HOLDS_BOOL)
        return "a bool, or hold one";
    if (is_long_vector(type))
        return "a long vector";
    if (type->contents & HOLDS_OPAQUE &&
        (!is_bindless(parser) || type->contents & HOLDS_ATOMIC_COUNTER || is_fragment_output(parser, storage)))
        return "opaque";
    if (is_vertex_input(parser, storage))
        return type->contents & HOLDS_STRUCT ? "a struct" : NULL;
    if (!is_fragment_output(parser, storage))
        return is_es(parser) ? es_varying_fault(parser, declarator, type, is_member) : NULL;
    return type->contents & HOLDS_STRUCT      ? "a struct"
           : type->contents & HOLDS_MATRIX    ? "a matrix"
           : type->contents & HOLDS_64_BIT    ? "of a 64-bit type"
           : is_es(parser) && type->depth > 1 ? "an array of arrays"
                                              : NULL;
}

static bool must_be_flat(const Parser *parser, Storage storage, const Type *type) {
    if (!(type->contents & (HOLDS_INTEGER | HOLDS_64_BIT | HOLDS_OPAQUE | HOLDS_POINTER)))
        return false;
    if (storage == STORAGE_INPUT)
        return in_stage(parser, SWZ_STAGE_FRAGMENT);
    return in_stage(parser, SWZ_STAGE_VERTEX) && is_es(parser) && !since(parser, 0, 310);
}

void check_varying_type(Parser *parser, Declarator *declarator, const Type *type, bool is_member) {
    Storage storage = declarator->storage;
    Range range = declarator->range;
    const char *fault = interface_type_fault(parser, declarator, type, is_member);
    if (fault) {
        complain(parser, range, "%s cannot be %s", describe_interface(parser, storage), fault);
        return;
    }
    if (type->contents & HOLDS_INTEGER && !need_feature(parser, FEATURE_INTEGER_VARYINGS, range))
        return;
    if (type->contents & HOLDS_STRUCT)
        need_feature(parser, FEATURE_VARYING_STRUCTS, range);
    if (is_vertex_input(parser, storage) && type->kind == TYPE_ARRAY)
        need_feature(parser, FEATURE_VERTEX_INPUT_ARRAYS, range);
    if (is_vertex_input(parser, storage) && type->contents & HOLDS_64_BIT)
        need_feature(parser, FEATURE_DOUBLE_VERTEX_INPUTS, range);
    uint32_t uninterpolated =
        QUALIFIER_FLAT | QUALIFIER_PER_VERTEX | QUALIFIER_EXPLICIT_INTERPOLATION | QUALIFIER_PER_PRIMITIVE;
    if (!must_be_flat(parser, storage, type) || declarator->qualifiers.flags & uninterpolated)
        return;
    (is_member ? disapprove : complain)(parser, range, "'%s' cannot be interpolated; declare '%s' flat",
                                        spell(parser, type), declarator->name->text);
    declarator->qualifiers.flags =
        (declarator->qualifiers.flags & ~(uint32_t)QUALIFIERS_INTERPOLATION) | QUALIFIER_FLAT;
}

/* ---- Layout ---- */

static void check_component(Parser *parser, const Declarator *declarator) {
    const Type *type = without_arrays(declarator->type);
    Range range = slot_range(declarator->specifiers, SLOT_COMPONENT);
    int32_t first = declarator->qualifiers.component, width = type->contents & HOLDS_64_BIT ? 2 : 1;
    if (!is_scalar_or_vector(type))
        complain(parser, range, "'component' applies only to scalars, vectors and arrays of them");
    else if (first > 3 || first + type->rows * width > 4)
        complain(parser, range, "'%s' does not fit in a location from component %ld on", spell(parser, type),
                 (long)first);
    else if (first % width)
        complain(parser, range, "a 64-bit type must start at component 0 or 2");
}

void check_location(Parser *parser, const Declarator *declarator) {
    const Specifiers *specifiers = declarator->specifiers;
    bool at_pipeline_end =
        is_vertex_input(parser, declarator->storage) || is_fragment_output(parser, declarator->storage);
    if (has_slot(specifiers, SLOT_LOCATION) && !is_vulkan(parser))
        need_feature(parser, at_pipeline_end ? FEATURE_ATTRIBUTE_LOCATIONS : FEATURE_VARYING_LOCATIONS,
                     slot_range(specifiers, SLOT_LOCATION));
    if (has_slot(specifiers, SLOT_COMPONENT) && declarator->type != ERROR_TYPE)
        check_component(parser, declarator);
    if (slot_or(specifiers, SLOT_INDEX, 0) > 1)
        complain(parser, slot_range(specifiers, SLOT_INDEX), "'index' must be 0 or 1");
}

static void apply_xfb_stride(Parser *parser, const Specifiers *specifiers, int32_t buffer) {
    const LayoutValue *stride = &specifiers->given[SLOT_XFB_STRIDE];
    if (stride->value % 4 && !is_vulkan(parser))
        complain(parser, at(stride->position), "'xfb_stride' must be a multiple of 4");
    else if (stride->value / 4 > parser->job->limits[LIMIT_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS])
        report_limit(parser->job, at(stride->position), LIMIT_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS,
                     "'xfb_stride', in components,");
    else
        record_mode(parser, MODE_XFB_STRIDE_0 + buffer, stride->value, stride->position);
}

void apply_capture(Parser *parser, Declarator *declarator, int32_t default_buffer, int32_t default_stream) {
    const Specifiers *specifiers = declarator->specifiers;
    Qualifiers *qualifiers = &declarator->qualifiers;
    const int32_t *limits = parser->job->limits;
    qualifiers->stream = slot_or(specifiers, SLOT_STREAM, default_stream);
    qualifiers->xfb_buffer = slot_or(specifiers, SLOT_XFB_BUFFER, default_buffer);
    if (has_slot(specifiers, SLOT_STREAM) && qualifiers->stream >= limits[LIMIT_MAX_VERTEX_STREAMS])
        report_limit(parser->job, slot_range(specifiers, SLOT_STREAM), LIMIT_MAX_VERTEX_STREAMS, "this stream");
    if (!(specifiers->slots & XFB_SLOTS))
        return;
    set_mode(&parser->module->modes, MODE_XFB, 1, specifiers->range.first);
    qualifiers->xfb_buffer = MAX(qualifiers->xfb_buffer, 0);
    if (qualifiers->xfb_buffer >=
        MIN(limits[LIMIT_MAX_TRANSFORM_FEEDBACK_BUFFERS], MODE_XFB_STRIDE_3 - MODE_XFB_STRIDE_0 + 1))
        report_limit(parser->job, specifiers->range, LIMIT_MAX_TRANSFORM_FEEDBACK_BUFFERS, "this capture buffer");
    else if (has_slot(specifiers, SLOT_XFB_STRIDE))
        apply_xfb_stride(parser, specifiers, qualifiers->xfb_buffer);
    unsigned contents = declarator->type->contents;
    int32_t alignment = contents & HOLDS_64_BIT ? 8 : contents & HOLDS_16_BIT ? 2 : 4;
    if (slot_or(specifiers, SLOT_XFB_OFFSET, 0) % alignment)
        complain(parser, slot_range(specifiers, SLOT_XFB_OFFSET), "'xfb_offset' must be a multiple of %ld here",
                 (long)alignment);
    else if (has_slot(specifiers, SLOT_XFB_OFFSET) && contents & HOLDS_UNSIZED_ARRAY &&
             !is_per_vertex(parser, STORAGE_OUTPUT, qualifiers->flags))
        complain(parser, declarator->range, "an array with no size cannot be captured; declare its size");
}

static void check_framebuffer_fetch(Parser *parser, Declarator *declarator) {
    const Specifiers *specifiers = declarator->specifiers;
    bool fetches = specifiers->storage == WORD_INOUT, noncoherent = has_slot(specifiers, SLOT_NONCOHERENT);
    if (fetches)
        declarator->qualifiers.flags |= QUALIFIER_FETCHED;
    if (noncoherent && !fetches)
        complain(parser, slot_range(specifiers, SLOT_NONCOHERENT),
                 "'noncoherent' applies only to an inout fragment output");
    else if (fetches && !noncoherent && has_feature(parser, FEATURE_NONCOHERENT_FETCH) &&
             !has_extension(&parser->language, EXT_shader_framebuffer_fetch))
        complain(parser, declarator->range, "this inout needs layout(noncoherent), or GL_EXT_shader_framebuffer_fetch");
    else if (fetches)
        need_feature(parser, FEATURE_IN_OUT, specifiers->range);
}

void check_interface_variable(Parser *parser, Declarator *declarator) {
    Specifiers *specifiers = declarator->specifiers;
    Storage storage = declarator->storage;
    const char *what = describe_interface(parser, storage);
    allow_flags(parser, specifiers, varying_flags(parser, storage) | opaque_flags(declarator->type), what);
    allow_layout(parser, specifiers,
                 varying_slots(parser, storage) | (opaque_slots(declarator->type) & SLOT_BIT(FORMAT)), 0, what);
    apply_layout(specifiers, &declarator->qualifiers);
    if (specifiers->flags & QUALIFIER_INVARIANT)
        check_invariant(parser, storage, specifiers->range);
    if (specifiers->storage == WORD_VARYING && specifiers->flags & QUALIFIERS_INTERPOLATION &&
        !has_feature(parser, FEATURE_GPU_SHADER4))
        complain(parser, specifiers->range, "an interpolation qualifier needs 'in' or 'out', not 'varying'");
    if (specifiers->storage == WORD_VARYING && specifiers->flags & QUALIFIER_SAMPLE)
        complain(parser, specifiers->range, "'sample' needs 'in' or 'out', not 'varying'");
    if (specifiers->storage == WORD_ATTRIBUTE && specifiers->slots && !since(parser, 130, 100))
        complain(parser, specifiers->range, "a layout needs 'in', not 'attribute'");
    check_varying_type(parser, declarator, check_per_vertex(parser, declarator), false);
    check_location(parser, declarator);
    if (specifiers->slots & (SLOT_BIT(COMPONENT) | SLOT_BIT(INDEX)) && !has_slot(specifiers, SLOT_LOCATION))
        complain(parser, specifiers->range, "'%s' needs a 'location' too",
                 has_slot(specifiers, SLOT_INDEX) ? "index" : "component");
    if (is_fragment_output(parser, storage))
        check_framebuffer_fetch(parser, declarator);
    else if (storage == STORAGE_OUTPUT)
        apply_capture(parser, declarator, parser->default_xfb_buffer, parser->default_stream);
}
