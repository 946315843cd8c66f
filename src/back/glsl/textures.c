/* Calls of texture and image functions, under the names that the target's version has. */
#include "back/glsl/printer.h"

typedef struct Lookup {
    Printer *printer;
    const Inst *inst;
    const Type *image;
    const char *sparse_texel; /* the variable that takes the texel, where residency is asked for */
} Lookup;

static bool has(const Lookup *lookup, TextureOperand which) {
    return operand(lookup->inst, which) != NO_VALUE;
}

static void add(const Lookup *lookup, TextureOperand which) {
    if (has(lookup, which))
        glsl_print(lookup->printer, ", %v", operand(lookup->inst, which));
}

static void add_sparse_texel(const Lookup *lookup) {
    if (lookup->sparse_texel)
        glsl_print(lookup->printer, ", %s", lookup->sparse_texel);
}

static void print_shape(const Lookup *lookup) {
    static const char names[][8] = {
        [DIMENSION_1D] = "1D",      [DIMENSION_2D] = "2D",       [DIMENSION_3D] = "3D",
        [DIMENSION_CUBE] = "Cube",  [DIMENSION_RECT] = "2DRect", [DIMENSION_BUFFER] = "Buffer",
        [DIMENSION_SUBPASS] = "2D", [DIMENSION_EXTERNAL] = "2D"};
    glsl_print(lookup->printer, "%s%s", names[lookup->image->image.dimension],
               lookup->image->image.arrayed ? "Array" : "");
}

static void print_variant(const Lookup *lookup) {
    bool has_offsets = has(lookup, TEXTURE_OFFSET) &&
                       glsl_inst(lookup->printer, operand(lookup->inst, TEXTURE_OFFSET))->type->kind == TYPE_ARRAY;
    glsl_print(lookup->printer, "%s%s%s%s%s", has(lookup, TEXTURE_PROJECTOR) ? "Proj" : "",
               has(lookup, TEXTURE_LOD) && lookup->inst->op != OP_FETCH ? "Lod" : "",
               has(lookup, TEXTURE_DX) ? "Grad" : "",
               has_offsets                   ? "Offsets"
               : has(lookup, TEXTURE_OFFSET) ? "Offset"
                                             : "",
               has(lookup, TEXTURE_LEAST_LOD) ? "Clamp" : "");
    if (lookup->sparse_texel || has(lookup, TEXTURE_LEAST_LOD)) {
        glsl_need(lookup->printer, has(lookup, TEXTURE_LEAST_LOD) ? GLSL_LOD_CLAMP : GLSL_SPARSE);
        glsl_print(lookup->printer, "ARB");
    }
}

/* texture2D() and its kin. Extensions gave them levels in the fragment stage, and gradients. */
static void print_old_name(const Lookup *lookup) {
    Printer *printer = lookup->printer;
    bool es = printer->target.dialect.es, shadow = has(lookup, TEXTURE_REFERENCE);
    bool extended =
        has(lookup, TEXTURE_DX) || (has(lookup, TEXTURE_LOD) && printer->module->stage == SWZ_STAGE_FRAGMENT);
    if (has(lookup, TEXTURE_OFFSET))
        glsl_need(printer, GLSL_TEXELS);
    if (es && (extended || has(lookup, TEXTURE_LOD)) && (shadow || lookup->image->image.dimension == DIMENSION_3D))
        glsl_need_as(printer, GLSL_NEVER, "a level of detail for this sampler");
    if (extended)
        glsl_need(printer, GLSL_TEXTURE_LOD);
    glsl_print(printer, shadow ? "shadow" : "texture");
    print_shape(lookup);
    print_variant(lookup);
    if (es && (extended || shadow))
        glsl_print(printer, "EXT");
    else if (has(lookup, TEXTURE_DX) &&
             !(printer->target.native && module_has_extension(printer->module, "GL_EXT_gpu_shader4")))
        glsl_print(printer, "ARB");
}

/* GLSL packs the reference and the projector into the coordinate, where they fit. */
static void add_packed_coordinate(const Lookup *lookup) {
    Printer *printer = lookup->printer;
    Value coordinate = operand(lookup->inst, TEXTURE_COORDINATE);
    const Type *type = glsl_inst(printer, coordinate)->type;
    bool packs_reference = has(lookup, TEXTURE_REFERENCE) && type->rows < 4;
    if (!packs_reference && !has(lookup, TEXTURE_PROJECTOR)) {
        add(lookup, TEXTURE_COORDINATE);
        add(lookup, TEXTURE_REFERENCE);
        return;
    }
    unsigned size = (packs_reference ? MAX(type->rows, 2) + 1u : type->rows) + has(lookup, TEXTURE_PROJECTOR);
    glsl_print(printer, ", %t(%v%s", vector_type(type->scalar, size), coordinate,
               packs_reference && type->rows == 1 ? ", 0.0" : "");
    add(lookup, TEXTURE_REFERENCE);
    add(lookup, TEXTURE_PROJECTOR);
    text_char(printer->out, ')');
}

static void check_shadow_level(const Lookup *lookup) {
    ImageShape shape = lookup->image->image;
    bool is_cube = shape.dimension == DIMENSION_CUBE, is_array = shape.arrayed && shape.dimension != DIMENSION_1D;
    if (has(lookup, TEXTURE_REFERENCE) &&
        ((has(lookup, TEXTURE_LOD) && (is_cube || is_array)) || (has(lookup, TEXTURE_BIAS) && is_array)))
        glsl_need(lookup->printer, GLSL_SHADOW_LOD);
}

static void print_sample(const Lookup *lookup) {
    Printer *printer = lookup->printer;
    const Dialect *dialect = &printer->target.dialect;
    bool shadow = has(lookup, TEXTURE_REFERENCE), wants_vector = shadow && lookup->inst->type->kind == TYPE_VECTOR;
    /* Only shadow2D() and its kin follow the depth texture mode, whose default is LUMINANCE. */
    bool old = !target_has(printer, GLSL_MODERN) ||
               (wants_vector && !dialect->es && (dialect->compatibility || printer->target.native));
    bool gives_vector = shadow && old && !dialect->es;
    if (wants_vector && !gives_vector)
        glsl_print(printer, "vec4(vec3(");
    check_shadow_level(lookup);
    if (old) {
        print_old_name(lookup);
    } else {
        glsl_print(printer, lookup->sparse_texel ? "sparseTexture" : "texture");
        print_variant(lookup);
    }
    glsl_print(printer, "(%v", operand(lookup->inst, TEXTURE_SAMPLER));
    add_packed_coordinate(lookup);
    add(lookup, TEXTURE_LOD);
    add(lookup, TEXTURE_DX);
    add(lookup, TEXTURE_DY);
    add(lookup, TEXTURE_OFFSET);
    add(lookup, TEXTURE_LEAST_LOD);
    add_sparse_texel(lookup);
    add(lookup, TEXTURE_BIAS);
    glsl_print(printer, wants_vector == gives_vector ? ")" : wants_vector ? ")), 1.0)" : ").x");
}

static void print_gather(const Lookup *lookup) {
    Printer *printer = lookup->printer;
    Value offset = operand(lookup->inst, TEXTURE_OFFSET);
    if (has(lookup, TEXTURE_LOD) || has(lookup, TEXTURE_BIAS))
        fail_not_implemented(printer->job, at(printer->position), "gathering with a level or a bias in GLSL");
    glsl_need(printer, GLSL_GATHER);
    if (offset && (!is_global(offset) || glsl_inst(printer, offset)->type->kind == TYPE_ARRAY))
        glsl_need_as(printer, GLSL_PRECISE, "textureGather() with these offsets");
    bool is_amd = printer->target.native && !has(lookup, TEXTURE_DATA) && !offset &&
                  module_has_extension(printer->module, "GL_AMD_texture_texture4");
    glsl_print(printer, lookup->sparse_texel ? "sparseTextureGather" : is_amd ? "texture4" : "textureGather");
    print_variant(lookup);
    glsl_print(printer, "(%v", operand(lookup->inst, TEXTURE_SAMPLER));
    add(lookup, TEXTURE_COORDINATE);
    add(lookup, TEXTURE_REFERENCE);
    add(lookup, TEXTURE_OFFSET);
    add_sparse_texel(lookup);
    add(lookup, TEXTURE_DATA);
    text_char(printer->out, ')');
}

static void print_subpass_load(const Lookup *lookup) {
    glsl_need(lookup->printer, GLSL_TEXELS);
    glsl_print(lookup->printer,
               has(lookup, TEXTURE_SAMPLE) ? "texelFetch(%v, ivec2(gl_FragCoord.xy), %v)"
                                           : "texelFetch(%v, ivec2(gl_FragCoord.xy), 0)",
               operand(lookup->inst, TEXTURE_SAMPLER), operand(lookup->inst, TEXTURE_SAMPLE));
}

static void print_name(const Lookup *lookup) {
    Printer *printer = lookup->printer;
    Op op = lookup->inst->op;
    bool of_image = lookup->image->kind == TYPE_IMAGE;
    switch (op) {
    case OP_QUERY_LOD:
        glsl_need(printer, GLSL_QUERY_LOD);
        glsl_print(printer, printer->target.dialect.version >= 400 ? "textureQueryLod" : "textureQueryLOD");
        return;
    case OP_QUERY_LEVELS:
        glsl_need(printer, GLSL_QUERY_LEVELS);
        glsl_print(printer, "textureQueryLevels");
        return;
    case OP_QUERY_SAMPLES:
        glsl_need(printer, GLSL_QUERY_SAMPLES);
        glsl_print(printer, of_image ? "imageSamples" : "textureSamples");
        return;
    case OP_QUERY_SIZE:
        glsl_need(printer, of_image ? GLSL_IMAGE_SIZE : GLSL_TEXELS);
        glsl_print(printer, of_image ? "imageSize" : "textureSize");
        break;
    case OP_FETCH:
        glsl_need(printer, GLSL_TEXELS);
        glsl_print(printer, lookup->sparse_texel ? "sparseTexelFetch" : "texelFetch");
        break;
    default:
        if (has(lookup, TEXTURE_LOD))
            fail_not_implemented(printer->job, at(printer->position), "an image's level of detail in GLSL");
        glsl_print(printer, op == OP_IMAGE_STORE   ? "imageStore"
                            : lookup->sparse_texel ? "sparseImageLoad"
                                                   : "imageLoad");
    }
    if (!of_image && !target_has(printer, GLSL_MODERN))
        print_shape(lookup); /* GL_EXT_gpu_shader4 */
    if (op != OP_QUERY_SIZE)
        print_variant(lookup);
}

void glsl_texture(Printer *printer, const Inst *inst, const char *sparse_texel) {
    Lookup lookup = {printer, inst, glsl_inst(printer, operand(inst, TEXTURE_SAMPLER))->type, sparse_texel};
    if (inst->op == OP_SAMPLE) {
        print_sample(&lookup);
    } else if (inst->op == OP_GATHER) {
        print_gather(&lookup);
    } else if (lookup.image->image.dimension == DIMENSION_SUBPASS) {
        print_subpass_load(&lookup);
    } else {
        print_name(&lookup);
        glsl_print(printer, "(%v", operand(inst, TEXTURE_SAMPLER));
        add(&lookup, TEXTURE_COORDINATE);
        add(&lookup, TEXTURE_LOD);
        add(&lookup, TEXTURE_SAMPLE);
        add(&lookup, TEXTURE_OFFSET);
        add(&lookup, TEXTURE_DATA);
        add_sparse_texel(&lookup);
        text_char(printer->out, ')');
    }
}
