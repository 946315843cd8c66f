/* Prints the reflection as JSON. Each key is the name of a field, and has a row here. */
#include <math.h>

#include "base/number.h"
#include "link/link.h"

typedef enum FieldKind {
    FIELD_END,
    FIELD_INT,
    FIELD_BOOL,
    FIELD_STRING, /* left out where NULL */
    FIELD_STAGES,
    FIELD_VALUES,  /* left out where there are none */
    FIELD_TRIPLE,  /* int32_t[3] */
    FIELD_STRINGS, /* a list of them */
    FIELD_LIST     /* of objects */
} FieldKind;

typedef struct Field {
    const char *key;
    const struct Field *item_fields;
    uint16_t offset, item_size;
    uint8_t kind;
} Field;

/* Each table defines OBJECT as its struct. */
#define ROW(kind, field)                                                                                               \
    { #field, NULL, offsetof(OBJECT, field), 0, FIELD_##kind }
#define LIST(field, fields)                                                                                            \
    { #field, fields, offsetof(OBJECT, field), sizeof *((OBJECT *)0)->field.items, FIELD_LIST }

/* clang-format off */
#define OBJECT swz_uniform
static const Field uniform_fields[] = {
    ROW(STRING, name), ROW(STRING, type), ROW(INT, array_size), ROW(INT, location), ROW(INT, block), ROW(INT, offset),
    ROW(INT, array_stride), ROW(INT, matrix_stride), ROW(BOOL, row_major), ROW(INT, set), ROW(INT, binding),
    ROW(STAGES, stages), ROW(BOOL, push_constant), ROW(INT, atomic_buffer), ROW(INT, input_attachment), ROW(INT, unit),
    ROW(STRING, descriptor), ROW(STRING, format), ROW(STRING, access), ROW(VALUES, initializer), {0}};
static const Field buffer_variable_fields[] = {
    ROW(STRING, name), ROW(STRING, type), ROW(INT, array_size), ROW(INT, location), ROW(INT, block), ROW(INT, offset),
    ROW(INT, array_stride), ROW(INT, matrix_stride), ROW(BOOL, row_major), ROW(INT, set), ROW(INT, binding),
    ROW(STAGES, stages), ROW(INT, top_level_array_size), ROW(INT, top_level_array_stride), ROW(STRING, access), {0}};
#undef OBJECT

#define OBJECT swz_block
static const Field block_fields[] = {
    ROW(STRING, name), ROW(INT, set), ROW(INT, binding), ROW(INT, size), ROW(STAGES, stages), ROW(INT, element),
    ROW(INT, descriptor_count), ROW(STRING, descriptor), ROW(STRING, access), ROW(INT, opengl_binding), {0}};
#undef OBJECT

#define OBJECT swz_attribute
static const Field attribute_fields[] = {
    ROW(STRING, name), ROW(STRING, type), ROW(INT, array_size), ROW(INT, location), ROW(INT, component),
    ROW(INT, index), ROW(BOOL, patch), {0}};
#undef OBJECT

#define OBJECT swz_xfb_varying
static const Field xfb_varying_fields[] = {
    ROW(STRING, name), ROW(STRING, type), ROW(INT, array_size), ROW(INT, buffer), ROW(INT, offset), {0}};
#undef OBJECT

#define OBJECT swz_xfb_buffer
static const Field xfb_buffer_fields[] = {ROW(INT, binding), ROW(INT, stride), ROW(INT, stream), {0}};
#undef OBJECT

#define OBJECT swz_atomic_buffer
static const Field atomic_buffer_fields[] = {
    ROW(INT, set), ROW(INT, binding), ROW(INT, size), ROW(STAGES, stages), ROW(INT, opengl_binding), {0}};
#undef OBJECT

#define OBJECT swz_specialization_constant
static const Field specialization_fields[] = {
    ROW(STRING, name), ROW(STRING, type), ROW(INT, id), ROW(STAGES, stages), ROW(VALUES, value), {0}};
#undef OBJECT

#define OBJECT swz_subroutine
static const Field subroutine_fields[] = {ROW(STRING, name), ROW(STAGES, stages), ROW(INT, index), {0}};
#undef OBJECT

#define OBJECT swz_subroutine_uniform
static const Field subroutine_uniform_fields[] = {
    ROW(STRING, name), ROW(STAGES, stages), ROW(INT, array_size), ROW(INT, location), ROW(VALUES, compatible),
    ROW(STRING, uniform), {0}};
#undef OBJECT

#define OBJECT swz_stage_layout
static const Field stage_fields[] = {
    ROW(STRING, stage), ROW(STRING, input_primitive), ROW(STRING, output_primitive), ROW(STRING, spacing),
    ROW(STRING, winding), ROW(INT, patch_vertices), ROW(INT, max_vertices), ROW(INT, max_primitives),
    ROW(INT, invocations), ROW(BOOL, point_mode), {0}};
#undef OBJECT

#define OBJECT swz_parameter
static const Field parameter_fields[] = {
    ROW(STAGES, stages), ROW(STRING, file), ROW(STRING, name), ROW(STRING, type), ROW(INT, column), ROW(INT, index),
    ROW(INT, channel), ROW(INT, count), ROW(STRING, binding), ROW(VALUES, initializer), {0}};
#undef OBJECT

#define OBJECT swz_glsl_name
static const Field glsl_name_fields[] = {
    ROW(STRING, name), ROW(STRING, glsl_name), ROW(STRING, kind), ROW(STAGES, stages), ROW(INT, set), ROW(INT, binding),
    ROW(INT, opengl_binding), ROW(STRING, sampler), ROW(INT, sampler_set), ROW(INT, sampler_binding),
    ROW(INT, sampler_element), {0}};
#undef OBJECT

#define OBJECT swz_reflection
static const Field reflection_fields[] = {
    ROW(STRING, dialect), ROW(INT, version), ROW(BOOL, es),
    LIST(stages, stage_fields),
    LIST(uniforms, uniform_fields),
    LIST(buffer_variables, buffer_variable_fields),
    LIST(uniform_blocks, block_fields),
    LIST(storage_blocks, block_fields),
    LIST(push_constants, block_fields),
    LIST(atomic_buffers, atomic_buffer_fields),
    LIST(inputs, attribute_fields),
    LIST(outputs, attribute_fields),
    LIST(xfb_varyings, xfb_varying_fields),
    LIST(xfb_buffers, xfb_buffer_fields),
    LIST(specialization_constants, specialization_fields),
    LIST(subroutines, subroutine_fields),
    LIST(subroutine_uniforms, subroutine_uniform_fields),
    ROW(TRIPLE, local_size), ROW(TRIPLE, local_size_id),
    ROW(STRING, depth_layout), ROW(BOOL, uses_discard), ROW(BOOL, early_fragment_tests),
    ROW(INT, default_block), ROW(VALUES, default_block_data), ROW(STRINGS, device_features),
    LIST(parameters, parameter_fields),
    LIST(glsl_names, glsl_name_fields),
    {0}};
#undef OBJECT
/* clang-format on */

typedef SWZ_LIST(const char) AnyList;

/* JSON has no word for what is not finite, so those are strings. */
static void print_real(Text *text, double number, unsigned bits) {
    if (isfinite(number))
        text_real(text, number, bits);
    else
        text_json_string(text, isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
}

static void print_value(Text *text, swz_values values, uint32_t index) {
    uint64_t bits =
        values.scalar >= SWZ_DOUBLE ? ((const uint64_t *)values.data)[index] : ((const uint32_t *)values.data)[index];
    switch (values.scalar) {
    case SWZ_BOOL: text_string(text, bits ? "true" : "false"); break;
    case SWZ_INT: text_signed(text, (int32_t)bits); break;
    case SWZ_INT64: text_signed(text, (int64_t)bits); break;
    case SWZ_FLOAT: print_real(text, float_from_bits((uint32_t)bits), 32); break;
    case SWZ_DOUBLE: print_real(text, double_from_bits(bits), 64); break;
    default: text_unsigned(text, bits);
    }
}

static void print_values(Text *text, swz_values values) {
    text_char(text, '[');
    FOR_RANGE (i, values.count) {
        text_string(text, i ? ", " : "");
        print_value(text, values, i);
    }
    text_char(text, ']');
}

static void print_stages(Text *text, uint32_t stages) {
    text_char(text, '[');
    FOR_RANGE (stage, SWZ_STAGE_COUNT)
        if (stages >> stage & 1) {
            text_json_string(text, swz_stage_name(stage));
            text_string(text, stages >> stage > 1 ? ", " : "");
        }
    text_char(text, ']');
}

static void print_fields(Text *text, const Field *fields, const char *object, const char *separator);

/* An object in a list takes one line. */
static void print_list(Text *text, const Field *field, const void *place) {
    AnyList list;
    memcpy(&list, place, sizeof list);
    text_char(text, '[');
    FOR_RANGE (i, list.count) {
        if (field->kind == FIELD_STRINGS) {
            text_string(text, i ? ", " : "");
            text_json_string(text, ((const char *const *)list.items)[i]);
            continue;
        }
        text_string(text, "\n    {");
        print_fields(text, field->item_fields, list.items + (size_t)i * field->item_size, ", ");
        text_string(text, i + 1 < list.count ? "}," : "}\n  ");
    }
    text_char(text, ']');
}

static void print_fields(Text *text, const Field *fields, const char *object, const char *separator) {
    for (const Field *field = fields; field->kind != FIELD_END; field++) {
        const void *place = object + field->offset;
        if ((field->kind == FIELD_STRING && !*(const char *const *)place) ||
            (field->kind == FIELD_VALUES && !((const swz_values *)place)->count))
            continue;
        text_string(text, field == fields ? "" : separator);
        text_char(text, '"');
        text_string(text, field->key);
        text_string(text, "\": ");
        switch (field->kind) {
        case FIELD_INT: text_signed(text, *(const int32_t *)place); break;
        case FIELD_BOOL: text_string(text, *(const bool *)place ? "true" : "false"); break;
        case FIELD_STRING: text_json_string(text, *(const char *const *)place); break;
        case FIELD_STAGES: print_stages(text, *(const uint32_t *)place); break;
        case FIELD_VALUES: print_values(text, *(const swz_values *)place); break;
        case FIELD_TRIPLE: print_values(text, (swz_values){place, 3, SWZ_INT}); break;
        default: print_list(text, field, place);
        }
    }
}

void print_reflection(Text *text, const swz_reflection *reflection) {
    text_string(text, "\n  ");
    print_fields(text, reflection_fields, (const char *)reflection, ",\n  ");
}
