/* The names of built-in types are regular: a prefix for the scalar, a stem, and a shape. Reading them by parts takes
 * the place of some three hundred keywords. */
#include "front/keywords.h"

static const uint8_t scalar_features[SCALAR_COUNT] = {
    [SCALAR_BOOL] = FEATURE_ALWAYS,   [SCALAR_INT8] = FEATURE_INT8,         [SCALAR_UINT8] = FEATURE_INT8,
    [SCALAR_INT16] = FEATURE_INT16,   [SCALAR_UINT16] = FEATURE_INT16,      [SCALAR_INT] = FEATURE_ALWAYS,
    [SCALAR_UINT] = FEATURE_UNSIGNED, [SCALAR_INT64] = FEATURE_INT64,       [SCALAR_UINT64] = FEATURE_INT64,
    [SCALAR_E2M1] = FEATURE_E2M1,     [SCALAR_E2M3] = FEATURE_E2M3,         [SCALAR_E3M2] = FEATURE_E3M2,
    [SCALAR_UE8M0] = FEATURE_UE8M0,   [SCALAR_MXINT8] = FEATURE_MXINT8,     [SCALAR_E5M2] = FEATURE_E5M2,
    [SCALAR_E4M3] = FEATURE_E4M3,     [SCALAR_BFLOAT16] = FEATURE_BFLOAT16, [SCALAR_HALF] = FEATURE_FLOAT16,
    [SCALAR_FLOAT] = FEATURE_ALWAYS,  [SCALAR_DOUBLE] = FEATURE_DOUBLE,
};

/* Second names, beside those in scalar_spellings. */
static const struct {
    ScalarSpelling spelling;
    uint8_t scalar, feature;
} sized_names[] = {
    {{"int32_t", "i32"}, SCALAR_INT, FEATURE_INT32},
    {{"uint32_t", "u32"}, SCALAR_UINT, FEATURE_INT32},
    {{"float32_t", "f32"}, SCALAR_FLOAT, FEATURE_FLOAT32},
    {{"float64_t", "f64"}, SCALAR_DOUBLE, FEATURE_FLOAT64},
};

typedef struct ShapeName {
    char name[16];
    ImageShape shape;
    uint8_t feature;
    Reservation reserved; /* as a float sampler */
} ShapeName;

static const ShapeName shape_names[] = {
    {"2D", {DIMENSION_2D}, FEATURE_ALWAYS},
    {"Cube", {DIMENSION_CUBE}, FEATURE_ALWAYS},
    {"3D", {DIMENSION_3D}, FEATURE_TEXTURE_3D, {110, 100}},
    {"1D", {DIMENSION_1D}, FEATURE_DESKTOP, {110, 100}},
    {"2DArray", {DIMENSION_2D, .arrayed = true}, FEATURE_TEXTURE_ARRAYS},
    {"1DArray", {DIMENSION_1D, .arrayed = true}, FEATURE_TEXTURE_1D_ARRAYS, {0, 300}},
    {"CubeArray", {DIMENSION_CUBE, .arrayed = true}, FEATURE_CUBE_ARRAYS, {0, 310}},
    {"2DRect", {DIMENSION_RECT}, FEATURE_TEXTURE_RECTANGLES, {110, 100}},
    {"Buffer", {DIMENSION_BUFFER}, FEATURE_TEXTURE_BUFFERS, {130, 300}},
    {"2DMS", {DIMENSION_2D, .multisampled = true}, FEATURE_MULTISAMPLE, {0, 300}},
    {"2DMSArray", {DIMENSION_2D, .arrayed = true, .multisampled = true}, FEATURE_MULTISAMPLE_ARRAYS, {0, 300}},
    {"2DShadow", {DIMENSION_2D, .shadow = true}, FEATURE_SHADOW_SAMPLERS, {110, 100}},
    {"1DShadow", {DIMENSION_1D, .shadow = true}, FEATURE_DESKTOP, {110, 100}},
    {"CubeShadow", {DIMENSION_CUBE, .shadow = true}, FEATURE_UNSIGNED},
    {"2DArrayShadow", {DIMENSION_2D, .arrayed = true, .shadow = true}, FEATURE_TEXTURE_ARRAYS},
    {"1DArrayShadow", {DIMENSION_1D, .arrayed = true, .shadow = true}, FEATURE_TEXTURE_1D_ARRAYS, {0, 300}},
    {"CubeArrayShadow", {DIMENSION_CUBE, .arrayed = true, .shadow = true}, FEATURE_CUBE_ARRAYS, {0, 310}},
    {"2DRectShadow", {DIMENSION_RECT, .shadow = true}, FEATURE_TEXTURE_RECTANGLES, {110, 100}},
    {"ExternalOES", {DIMENSION_EXTERNAL}, FEATURE_EXTERNAL_TEXTURES},
};

/* The rest of the text, or NULL. */
static inline const char *after(const char *text, const char *prefix) {
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

static inline bool is_spelled(const char *text, const char *name) {
    const char *rest = after(text, name);
    return rest && !*rest;
}

static void require(const Parser *parser, Word *word, Feature feature) {
    if (!word->missing && !has_feature(parser, feature))
        word->missing = feature;
}

static unsigned dimension_digit(char character) {
    return character >= '2' && character <= '4' ? (unsigned)(character - '0') : 0;
}

static const Type *read_numeric_shape(const Parser *parser, const char *text, Scalar scalar, Word *word) {
    const char *rest = after(text, "vec");
    if (rest)
        return dimension_digit(rest[0]) && !rest[1] ? vector_type(scalar, dimension_digit(rest[0])) : NULL;
    rest = after(text, "mat");
    if (!rest || scalar < SCALAR_HALF || !dimension_digit(rest[0]))
        return NULL;
    if (!rest[1])
        return matrix_type(scalar, dimension_digit(rest[0]), dimension_digit(rest[0]));
    if (rest[1] != 'x' || !dimension_digit(rest[2]) || rest[3])
        return NULL;
    require(parser, word, FEATURE_NONSQUARE_MATRICES);
    return matrix_type(scalar, dimension_digit(rest[0]), dimension_digit(rest[2]));
}

static bool finish_opaque(Parser *parser, TypeKind kind, Scalar scalar, ImageShape shape, Word *word) {
    if (!word->missing && !word->needs_vulkan)
        word->type = opaque_type(parser->module, kind, scalar, shape);
    return true;
}

static void require_image(const Parser *parser, const ShapeName *shape, Word *word, Reservation *reserved) {
    *reserved = (Reservation){130, 300};
    require(parser, word, FEATURE_IMAGES);
    if (is_es(parser))
        require(parser, word, shape->shape.multisampled ? FEATURE_DESKTOP : shape->feature);
}

static bool read_image_shape(Parser *parser, const char *text, TypeKind kind, Scalar scalar, Word *word,
                             Reservation *reserved) {
    const ShapeName *row = shape_names, *end = shape_names + COUNT_OF(shape_names);
    while (row < end && !is_spelled(text, row->name))
        row++;
    bool is_plain_sampler = kind == TYPE_SAMPLER && scalar == SCALAR_FLOAT;
    /* image2DShadow and its kin never were types, but were reserved until 4.20. */
    if (row != end && kind == TYPE_IMAGE && scalar == SCALAR_FLOAT && row->shape.shadow &&
        row->shape.dimension <= DIMENSION_2D) {
        *reserved = (Reservation){130, 0};
        word->missing = FEATURE_NEVER;
        return !since(parser, 420, 0);
    }
    if (row == end || ((row->shape.shadow || row->shape.dimension == DIMENSION_EXTERNAL) && !is_plain_sampler))
        return false;
    if (kind == TYPE_IMAGE) {
        require_image(parser, row, word, reserved);
    } else {
        *reserved = is_plain_sampler ? row->reserved : (Reservation){0, kind == TYPE_SAMPLER ? 300 : 0};
        word->needs_vulkan = kind == TYPE_TEXTURE && !is_vulkan(parser);
        if (scalar != SCALAR_FLOAT)
            require(parser, word, FEATURE_UNSIGNED);
        require(parser, word, row->feature);
    }
    return finish_opaque(parser, kind, scalar, row->shape, word);
}

static bool read_opaque(Parser *parser, const char *text, Scalar scalar, Word *word, Reservation *reserved) {
    const char *rest;
    if ((rest = after(text, "image"))) {
        if (scalar == SCALAR_INT64 || scalar == SCALAR_UINT64)
            require(parser, word, FEATURE_IMAGES_INT64);
        return read_image_shape(parser, rest, TYPE_IMAGE, scalar, word, reserved);
    }
    if (scalar_bits(scalar) != 32)
        return false;
    if ((rest = after(text, "texture")))
        return read_image_shape(parser, rest, TYPE_TEXTURE, scalar, word, reserved);
    if ((rest = after(text, "sampler"))) {
        if (scalar != SCALAR_FLOAT || (*rest && !is_spelled(rest, "Shadow")))
            return read_image_shape(parser, rest, TYPE_SAMPLER, scalar, word, reserved);
        word->needs_vulkan = !is_vulkan(parser);
        return finish_opaque(parser, TYPE_SAMPLER_STATE, scalar, (ImageShape){.shadow = *rest != '\0'}, word);
    }
    if ((rest = after(text, "subpassInput")) && (!*rest || is_spelled(rest, "MS"))) {
        word->needs_vulkan = !is_vulkan(parser);
        return finish_opaque(parser, TYPE_IMAGE, scalar, (ImageShape){DIMENSION_SUBPASS, .multisampled = *rest != '\0'},
                             word);
    }
    if (!is_spelled(text, "attachmentEXT"))
        return false;
    require(parser, word, FEATURE_TILE_IMAGES);
    return finish_opaque(parser, TYPE_IMAGE, scalar, (ImageShape){DIMENSION_ATTACHMENT}, word);
}

static inline bool read_numeric(const Parser *parser, const char *text, const ScalarSpelling *spelling, Scalar scalar,
                                Feature feature, Word *word) {
    const char *rest = after(text, spelling->prefix);
    word->type = is_spelled(text, spelling->name) ? scalar_type(scalar)
                 : rest                           ? read_numeric_shape(parser, rest, scalar, word)
                                                  : NULL;
    if (word->type)
        require(parser, word, feature);
    return word->type;
}

static bool read_with_scalar(Parser *parser, const char *text, Scalar scalar, Word *word, Reservation *reserved) {
    if (read_numeric(parser, text, &scalar_spellings[scalar], scalar, scalar_features[scalar], word)) {
        if (scalar == SCALAR_DOUBLE && word->type->kind != TYPE_MATRIX)
            *reserved = (Reservation){110, 100};
        return true;
    }
    bool is_texel_scalar = scalar == SCALAR_FLOAT || (scalar >= SCALAR_INT && scalar <= SCALAR_UINT64);
    const char *rest = is_texel_scalar ? after(text, scalar_spellings[scalar].prefix) : NULL;
    return rest && read_opaque(parser, rest, scalar, word, reserved);
}

#define LETTER(character) (1u << ((character)&31))

/* Most names are turned away by their first two characters. A digit harmlessly shares a letter's bit. */
static bool may_be_type_name(const char *text) {
    enum {
        AFTER_SIGN = LETTER('v') | LETTER('s') | LETTER('t') | LETTER('i') | LETTER('a') | LETTER('1') | LETTER('3') |
                     LETTER('6') | LETTER('8')
    };
    static const uint32_t second_characters[32] = {['a' & 31] = LETTER('t'),
                                                   ['b' & 31] = LETTER('o') | LETTER('v') | LETTER('f'),
                                                   ['d' & 31] = LETTER('o') | LETTER('v') | LETTER('m'),
                                                   ['f' & 31] = LETTER('l') | LETTER('e') | LETTER('u') | LETTER('m') |
                                                                LETTER('1') | LETTER('3') | LETTER('6'),
                                                   ['i' & 31] = AFTER_SIGN | LETTER('n') | LETTER('m'),
                                                   ['m' & 31] = LETTER('a'),
                                                   ['s' & 31] = LETTER('a') | LETTER('u'),
                                                   ['t' & 31] = LETTER('e'),
                                                   ['u' & 31] = AFTER_SIGN,
                                                   ['v' & 31] = LETTER('e')};
    return second_characters[text[0] & 31] & LETTER(text[1]);
}

bool read_type_name(Parser *parser, const char *text, Word *word, Reservation *reserved) {
    if (!may_be_type_name(text))
        return false;
    /* Float's types have no prefix, and are the commonest. */
    if (read_with_scalar(parser, text, SCALAR_FLOAT, word, reserved))
        return true;
    FOR_RANGE (scalar, SCALAR_COUNT)
        if (scalar_spellings[scalar].prefix[0] == text[0] && read_with_scalar(parser, text, scalar, word, reserved))
            return true;
    FOR_RANGE (i, COUNT_OF(sized_names))
        if (sized_names[i].spelling.prefix[0] == text[0] &&
            read_numeric(parser, text, &sized_names[i].spelling, sized_names[i].scalar, sized_names[i].feature, word))
            return true;
    return false;
}
