/* Types, and the declarations of structs. */
#include "back/glsl/printer.h"

static void refuse_type(Printer *printer, const Type *type) {
    if (!printer->target.native)
        glsl_refuse(printer, arena_printf(printer->arena, "the type '%s'", type_name(printer->arena, type)));
}

static void check_numeric(Printer *printer, const Type *type) {
    switch (type->scalar) {
    case SCALAR_BOOL:
    case SCALAR_INT:
    case SCALAR_FLOAT: break;
    case SCALAR_UINT: glsl_need(printer, GLSL_INTEGERS); break;
    case SCALAR_DOUBLE: glsl_need(printer, GLSL_DOUBLES); break;
    case SCALAR_INT64:
    case SCALAR_UINT64: glsl_need(printer, GLSL_INT64); break;
    default: refuse_type(printer, type);
    }
    if (type->kind == TYPE_MATRIX && type->rows != type->columns)
        glsl_need(printer, GLSL_NONSQUARE_MATRICES);
}

static void check_image(Printer *printer, const Type *type) {
    ImageShape shape = type->image;
    bool modern = target_has(printer, GLSL_MODERN);
    if (scalar_bits(type->scalar) != 32 || shape.dimension == DIMENSION_ATTACHMENT ||
        (shape.dimension == DIMENSION_CUBE && shape.shadow && !modern))
        refuse_type(printer, type);
    if (printer->target.dialect.es &&
        (shape.dimension == DIMENSION_1D || (shape.multisampled && type->kind == TYPE_IMAGE)))
        refuse_type(printer, type);
    if (type->kind == TYPE_IMAGE)
        glsl_need(printer, GLSL_IMAGES);
    if (type->scalar != SCALAR_FLOAT)
        glsl_need(printer, GLSL_TEXELS);
    if (shape.shadow)
        glsl_need(printer, GLSL_SHADOW_SAMPLERS);
    if (shape.multisampled)
        glsl_need(printer, shape.arrayed ? GLSL_MULTISAMPLE_ARRAYS : GLSL_MULTISAMPLE);
    else if (shape.arrayed)
        glsl_need(printer, shape.dimension == DIMENSION_CUBE ? GLSL_CUBE_ARRAYS : GLSL_TEXTURE_ARRAYS);
    switch (shape.dimension) {
    case DIMENSION_3D: glsl_need(printer, GLSL_TEXTURE_3D); break;
    case DIMENSION_RECT:
        printer->uses_rectangles = true;
        glsl_need(printer, GLSL_RECTANGLES);
        break;
    case DIMENSION_BUFFER: glsl_need(printer, GLSL_TEXTURE_BUFFERS); break;
    case DIMENSION_EXTERNAL: glsl_need(printer, modern ? GLSL_EXTERNAL_TEXTURES_3 : GLSL_EXTERNAL_TEXTURES); break;
    default: break;
    }
}

/* A texture that is read without a sampler, and a subpass input, are samplers in OpenGL. */
static const char *image_name(Printer *printer, const Type *type) {
    Type seen = *type;
    if (type->kind == TYPE_TEXTURE || type->image.dimension == DIMENSION_SUBPASS)
        seen.kind = TYPE_SAMPLER;
    if (type->image.dimension == DIMENSION_SUBPASS)
        seen.image.dimension = DIMENSION_2D;
    check_image(printer, &seen);
    return type_name(printer->arena, &seen);
}

/* A block that is no block in the target gives its name to its variable. */
static const char *declare_struct(Printer *printer, const Type *type) {
    const char *name = type->name;
    if (name && starts_with(name, "gl_") &&
        (printer->target.dialect.compatibility || starts_with(name, "gl_DepthRange")))
        return name;
    if (type->kind == TYPE_BLOCK)
        name = arena_printf(printer->arena, "%s_type", name);
    name = glsl_new_name(printer, name && *name ? name : "Struct", false);

    Text text = {.arena = printer->arena}, *out = printer->out;
    printer->out = &text;
    glsl_print(printer, "struct %s {\n", name);
    FOR_RANGE (i, type->length) {
        const Member *member = &type->members[i];
        glsl_print(printer, "    ");
        if (member->qualifiers.format)
            glsl_print(printer, "layout(%s) ", format_keyword(member->qualifiers.format));
        if (member->type->contents & HOLDS_IMAGE)
            glsl_flags(printer, member->qualifiers.flags & QUALIFIERS_MEMORY);
        glsl_declarator(printer, member->type, member->qualifiers.precision, glsl_member_name(printer, member));
        glsl_print(printer, ";\n");
    }
    glsl_print(printer, "};\n\n");
    printer->out = out;
    text_bytes(&printer->structs, text.items, text.count);
    return name;
}

static const char *spell_type(Printer *printer, const Type *type) {
    switch (type->kind) {
    case TYPE_SCALAR:
    case TYPE_VECTOR:
    case TYPE_MATRIX:
        check_numeric(printer, type);
        if (type == UINT_TYPE && !target_has(printer, GLSL_MODERN))
            return "unsigned int"; /* GL_EXT_gpu_shader4 */
        break;
    case TYPE_STRUCT:
    case TYPE_BLOCK: return declare_struct(printer, type);
    case TYPE_SAMPLER:
    case TYPE_TEXTURE:
    case TYPE_IMAGE: return image_name(printer, type);
    case TYPE_ATOMIC_COUNTER: glsl_need(printer, GLSL_COUNTERS); break;
    case TYPE_SUBROUTINE: glsl_need(printer, GLSL_SUBROUTINES); break;
    case TYPE_VOID: break;
    default: refuse_type(printer, type);
    }
    return type_name(printer->arena, type);
}

const char *glsl_use_type(Printer *printer, const Type *type) {
    type = without_arrays(type);
    if (!printer->type_names[type->id])
        printer->type_names[type->id] = spell_type(printer, type);
    return printer->type_names[type->id];
}

static void print_element(Printer *printer, const Type *type) {
    const char *name = glsl_use_type(printer, type);
    text_string(printer->out, name);
}

void glsl_dimensions(Printer *printer, const Type *type) {
    for (; type->kind == TYPE_ARRAY; type = type->element) {
        if (is_long_vector(type))
            refuse_type(printer, type);
        if (type->element->kind == TYPE_ARRAY)
            glsl_need(printer, GLSL_ARRAYS_OF_ARRAYS);
        glsl_print(printer, type->length ? "[%u]" : "[]", type->length);
    }
}

void glsl_type(Printer *printer, const Type *type) {
    print_element(printer, type);
    glsl_dimensions(printer, type);
}

void glsl_declarator(Printer *printer, const Type *type, Precision precision, const char *name) {
    glsl_precision(printer, type, precision);
    print_element(printer, type);
    glsl_print(printer, " %s", name);
    glsl_dimensions(printer, type);
}
