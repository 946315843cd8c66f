/* The overloads of the texture and image functions (GLSL 4.60, 8.9 and 8.12). A row of textures.def says what a
 * function does and to which shapes of sampler; the parameters follow from that. */
#include "front/builtins/functions.h"

/* SAMPLER_SHAPE(ID, dimension, arrayed, multisampled, shadow, where it exists) */
#define SAMPLER_SHAPES                                                                                                 \
    SAMPLER_SHAPE(S1D, 1D, 0, 0, 0, V110)                                                                              \
    SAMPLER_SHAPE(S2D, 2D, 0, 0, 0, ALWAYS)                                                                            \
    SAMPLER_SHAPE(S3D, 3D, 0, 0, 0, ALWAYS)                                                                            \
    SAMPLER_SHAPE(CUBE, CUBE, 0, 0, 0, ALWAYS)                                                                         \
    SAMPLER_SHAPE(RECT, RECT, 0, 0, 0, RECTANGLES)                                                                     \
    SAMPLER_SHAPE(BUFFER, BUFFER, 0, 0, 0, TEXTURE_BUFFERS)                                                            \
    SAMPLER_SHAPE(S1D_ARRAY, 1D, 1, 0, 0, V110)                                                                        \
    SAMPLER_SHAPE(S2D_ARRAY, 2D, 1, 0, 0, ALWAYS)                                                                      \
    SAMPLER_SHAPE(CUBE_ARRAY, CUBE, 1, 0, 0, CUBE_ARRAYS)                                                              \
    SAMPLER_SHAPE(MS, 2D, 0, 1, 0, MULTISAMPLE)                                                                        \
    SAMPLER_SHAPE(MS_ARRAY, 2D, 1, 1, 0, MULTISAMPLE_ARRAYS)                                                           \
    SAMPLER_SHAPE(S1D_SHADOW, 1D, 0, 0, 1, V110)                                                                       \
    SAMPLER_SHAPE(S2D_SHADOW, 2D, 0, 0, 1, ALWAYS)                                                                     \
    SAMPLER_SHAPE(CUBE_SHADOW, CUBE, 0, 0, 1, ALWAYS)                                                                  \
    SAMPLER_SHAPE(RECT_SHADOW, RECT, 0, 0, 1, RECTANGLES)                                                              \
    SAMPLER_SHAPE(S1D_ARRAY_SHADOW, 1D, 1, 0, 1, V110)                                                                 \
    SAMPLER_SHAPE(S2D_ARRAY_SHADOW, 2D, 1, 0, 1, ALWAYS)                                                               \
    SAMPLER_SHAPE(CUBE_ARRAY_SHADOW, CUBE, 1, 0, 1, CUBE_ARRAYS)                                                       \
    SAMPLER_SHAPE(EXTERNAL, EXTERNAL, 0, 0, 0, ALWAYS)                                                                 \
    SAMPLER_SHAPE(SUBPASS, SUBPASS, 0, 0, 0, ALWAYS)                                                                   \
    SAMPLER_SHAPE(SUBPASS_MS, SUBPASS, 0, 1, 0, ALWAYS)                                                                \
    SAMPLER_SHAPE(ATTACHMENT, ATTACHMENT, 0, 0, 0, ALWAYS)

enum {
#define SAMPLER_SHAPE(id, ...) INDEX_##id,
    SAMPLER_SHAPES
#undef SAMPLER_SHAPE
        SAMPLER_SHAPE_COUNT
};

enum {
#define SAMPLER_SHAPE(id, ...) id = 1 << INDEX_##id,
    SAMPLER_SHAPES
#undef SAMPLER_SHAPE
        RECTS = RECT | RECT_SHADOW,
    CUBES = CUBE | CUBE_ARRAY | CUBE_SHADOW | CUBE_ARRAY_SHADOW,
    MULTISAMPLED = MS | MS_ARRAY,
    ONE_DIMENSIONAL = S1D | S1D_ARRAY | S1D_SHADOW | S1D_ARRAY_SHADOW,
    PROJECTED = S1D | S2D | S3D | S1D_SHADOW | S2D_SHADOW,
    /* Those whose reference, with a layer or a third coordinate, left no room for a level in early hardware. */
    CROWDED = S2D_ARRAY_SHADOW | CUBE_SHADOW | CUBE_ARRAY_SHADOW,
    MIPMAPPED = PROJECTED | ONE_DIMENSIONAL | S2D_ARRAY | S2D_ARRAY_SHADOW | CUBES,
    FILTERED = MIPMAPPED | RECTS,
    FLAT = FILTERED & ~CUBES, /* an offset means nothing on a cube */
    FETCHED = S1D | S2D | S3D | RECT | S1D_ARRAY | S2D_ARRAY,
    GATHERED = S2D | S2D_ARRAY | CUBE | CUBE_ARRAY,
    FULLY_GATHERED = FILTERED & ~(ONE_DIMENSIONAL | S3D),
    IMAGE_SHAPES = FETCHED | CUBE | CUBE_ARRAY | BUFFER | MULTISAMPLED,
    IMAGE_LEVELS = IMAGE_SHAPES & MIPMAPPED,
    SPARSE_SHAPES = FILTERED & ~ONE_DIMENSIONAL,
};

static const struct {
    ImageShape image;
    uint16_t gate;
} sampler_shapes[SAMPLER_SHAPE_COUNT] = {
#define SAMPLER_SHAPE(id, dimension, arrayed, multisampled, shadow, gate)                                              \
    {{DIMENSION_##dimension, arrayed, multisampled, shadow}, gate},
    SAMPLER_SHAPES
#undef SAMPLER_SHAPE
};

#define SHAPE_KEY(dimension, arrayed, multisampled, shadow) ((dimension)*8 + (arrayed)*4 + (multisampled)*2 + (shadow))

static const uint32_t shape_bits[SHAPE_KEY(DIMENSION_ATTACHMENT + 1, 0, 0, 0)] = {
#define SAMPLER_SHAPE(id, dimension, arrayed, multisampled, shadow, gate)                                              \
    [SHAPE_KEY(DIMENSION_##dimension, arrayed, multisampled, shadow)] = id,
    SAMPLER_SHAPES
#undef SAMPLER_SHAPE
};

static const struct Names {
#define TEXTURE(name, ...) NAME_MEMBER(name, #name)
#include "front/builtins/textures.def"
#undef TEXTURE
} names = {
#define TEXTURE(name, ...) #name,
#include "front/builtins/textures.def"
#undef TEXTURE
};

#define ACCESS_ATOMICALLY(atomic) ACCESS_ATOMIC, ATOMIC_##atomic
#define ACCESS_INTRINSIC(id) ACCESS_AS_INTRINSIC, INTRINSIC_##id
const TextureRow texture_rows[] = {
#define TEXTURE(name, gate, access, form, sampler_shapes)                                                              \
    {NAME_OFFSET(name), gate, form, ACCESS_##access, .shapes = (sampler_shapes)},
#include "front/builtins/textures.def"
#undef TEXTURE
};

const Table texture_table = {&names, texture_rows, sizeof(TextureRow), COUNT_OF(texture_rows)};

/* ---- One overload ---- */

/* The bits of a variant. The second option is a projection from a vec4, a gather's bias, or atomics on halves. */
enum { FIRST_OPTION = 1, SECOND_OPTION = 2 };

typedef struct Recipe {
    const Language *language;
    Module *module;
    const TextureRow *row;
    const Type *sampler;
    uint32_t shape;
    unsigned dimensions; /* of an offset or a gradient */
    unsigned coordinates;
    unsigned variant;
    GatedSignature *overload;
} Recipe;

static void add(Recipe *recipe, unsigned use, const Type *type, unsigned rules) {
    BuiltinSignature *signature = recipe->overload->signature;
    unsigned index = signature->parameter_count++;
    signature->parameters[index] = type;
    signature->rules[index] = rules | (index ? ARGUMENT_IGNORES_PRECISION : 0);
    signature->uses[index] = use;
}

static void need(Recipe *recipe, unsigned gate) {
    uint16_t *gates = recipe->overload->needs.gates;
    gates[gates[1] == ALWAYS ? 1 : 2] = gate;
}

static const Type *texel_type(const Recipe *recipe) {
    return vector_type(recipe->sampler->scalar, 4);
}

static void add_offset(Recipe *recipe) {
    const Type *type = vector_type(SCALAR_INT, recipe->dimensions);
    if (recipe->row->form & OFFSETS) {
        add(recipe, TEXTURE_OFFSET, array_type(recipe->module, type, 4), ARGUMENT_CONSTANT);
    } else if (recipe->row->form & OFFSET) {
        bool varies = has_extension(recipe->language, EXT_texture_offset_non_const) ||
                      recipe->row->form >= FOOTPRINT_4X1 ||
                      (recipe->row->access == ACCESS_GATHER && gate_is_open(recipe->language, GPU_SHADER5));
        add(recipe, TEXTURE_OFFSET, type, varies ? 0 : ARGUMENT_CONSTANT);
    }
}

/* The result, which a sparse function gives through a parameter. */
static void give(Recipe *recipe, const Type *texel) {
    bool sparse = recipe->row->form & RESIDENCY;
    if (sparse)
        add(recipe, USE_TEXEL, texel, ARGUMENT_OUT);
    recipe->overload->signature->return_type = sparse ? INT_TYPE : texel;
}

static void give_highp(Recipe *recipe, const Type *type) {
    recipe->overload->signature->return_type = type;
    recipe->overload->signature->precision = fixed_precision(recipe->language, PRECISION_HIGH);
}

static bool sample_recipe(Recipe *recipe) {
    unsigned form = recipe->row->form, size = recipe->coordinates;
    bool shadow = recipe->sampler->image.shadow;
    if (shadow)
        size = MAX(size, 2) + 1;
    size += !!(form & PROJ);
    if (recipe->variant & SECOND_OPTION) {
        if (!(form & PROJ) || size == 4)
            return false;
        size = 4;
    }
    add(recipe, TEXTURE_COORDINATE, vector_type(SCALAR_FLOAT, MIN(size, 4)), 0);
    if (size > 4)
        add(recipe, TEXTURE_REFERENCE, FLOAT_TYPE, 0);
    if (form & LOD) {
        add(recipe, TEXTURE_LOD, FLOAT_TYPE, 0);
        if (form & LEGACY && recipe->language->stage != SWZ_STAGE_VERTEX)
            need(recipe, LOD_IN_ANY_STAGE);
    }
    if (form & GRAD) {
        add(recipe, TEXTURE_DX, vector_type(SCALAR_FLOAT, recipe->dimensions), 0);
        add(recipe, TEXTURE_DY, vector_type(SCALAR_FLOAT, recipe->dimensions), 0);
    }
    add_offset(recipe);
    if (form & CLAMP)
        add(recipe, TEXTURE_LEAST_LOD, FLOAT_TYPE, 0);
    give(recipe, shadow && !(form & LEGACY) ? FLOAT_TYPE : texel_type(recipe));

    if (recipe->variant & FIRST_OPTION) {
        if (form & (LOD | GRAD) || recipe->shape & RECTS)
            return false;
        if (recipe->shape & (S2D_ARRAY_SHADOW | CUBE_ARRAY_SHADOW))
            need(recipe, EXT_texture_shadow_lod);
        add(recipe, TEXTURE_BIAS, FLOAT_TYPE, 0);
        recipe->overload->needs.stages = DERIVING;
    }
    return true;
}

static bool gather_recipe(Recipe *recipe) {
    bool shadow = recipe->sampler->image.shadow, has_lod = recipe->row->form & LOD;
    add(recipe, TEXTURE_COORDINATE, vector_type(SCALAR_FLOAT, recipe->coordinates), 0);
    if (shadow)
        add(recipe, TEXTURE_REFERENCE, FLOAT_TYPE, 0);
    if (has_lod)
        add(recipe, TEXTURE_LOD, FLOAT_TYPE, 0);
    add_offset(recipe);
    give(recipe, texel_type(recipe));
    if (recipe->variant || !(recipe->shape & GATHERED))
        need(recipe, FULL_GATHER);
    if (recipe->variant & FIRST_OPTION)
        add(recipe, TEXTURE_DATA, INT_TYPE, ARGUMENT_CONSTANT);
    if (recipe->variant & SECOND_OPTION) {
        add(recipe, TEXTURE_BIAS, FLOAT_TYPE, 0);
        need(recipe, AMD_texture_gather_bias_lod);
        recipe->overload->needs.stages = DERIVING;
        return recipe->variant & FIRST_OPTION && !has_lod && recipe->row->form < FOOTPRINT_4X1 &&
               recipe->shape & GATHERED;
    }
    return !(shadow && recipe->variant);
}

/* An image of a cube has its face, and its layer with it, as the third coordinate. */
static void add_address(Recipe *recipe) {
    if (!(recipe->shape & (SUBPASS | SUBPASS_MS)))
        add(recipe, TEXTURE_COORDINATE, vector_type(SCALAR_INT, MIN(recipe->coordinates, 3)), 0);
}

static void add_sample_or_level(Recipe *recipe, bool has_level) {
    if (recipe->sampler->image.multisampled)
        add(recipe, TEXTURE_SAMPLE, INT_TYPE, 0);
    else if (has_level)
        add(recipe, TEXTURE_LOD, INT_TYPE, 0);
}

/* GL_NV_shader_atomic_fp16_vector: the first option is four components, not two. */
static bool half_atomic_recipe(Recipe *recipe) {
    AtomicOp atomic = recipe->row->code;
    const Type *type = vector_type(SCALAR_HALF, recipe->variant & FIRST_OPTION ? 4 : 2);
    add(recipe, USE_ATOMIC_OPERAND, type, 0);
    need(recipe, NV_shader_atomic_fp16_vector);
    give(recipe, type);
    return recipe->sampler->scalar == SCALAR_FLOAT &&
           (atomic == ATOMIC_ADD || atomic == ATOMIC_MIN || atomic == ATOMIC_MAX || atomic == ATOMIC_EXCHANGE);
}

/* The first option is the scope and semantics. */
static bool atomic_recipe(Recipe *recipe) {
    AtomicOp atomic = recipe->row->code;
    const Type *type = scalar_type(recipe->sampler->scalar);
    Gate gate = atomic_gate(atomic, type->scalar, true);
    unsigned data = atomic == ATOMIC_LOAD ? 0 : atomic == ATOMIC_COMPARE_EXCHANGE ? 2 : 1;
    add_address(recipe);
    add_sample_or_level(recipe, false);
    if (recipe->variant & SECOND_OPTION)
        return half_atomic_recipe(recipe);
    FOR_RANGE (i, data)
        add(recipe, USE_ATOMIC_OPERAND, type, 0);
    need(recipe, gate);
    give_highp(recipe, atomic == ATOMIC_STORE ? VOID_TYPE : type);
    if (!recipe->variant)
        return gate != NEVER && atomic != ATOMIC_LOAD && atomic != ATOMIC_STORE;
    need(recipe, KHR_memory_scope_semantics);
    FOR_RANGE (i, atomic == ATOMIC_COMPARE_EXCHANGE ? 5 : 3)
        add(recipe, USE_ATOMIC_OPERAND, INT_TYPE, ARGUMENT_CONSTANT);
    return gate != NEVER;
}

/* GL_QCOM_image_processing: a second texture holds the weights, or the block to compare with. */
static bool processing_recipe(Recipe *recipe) {
    Intrinsic intrinsic = recipe->row->code;
    bool filters = intrinsic == INTRINSIC_WEIGHTED_QCOM || intrinsic == INTRINSIC_BOX_FILTER_QCOM;
    const Type *point = vector_type(filters ? SCALAR_FLOAT : SCALAR_UINT, 2);
    add(recipe, TEXTURE_COORDINATE, point, 0);
    if (intrinsic == INTRINSIC_WEIGHTED_QCOM) {
        ImageShape weights = {recipe->variant ? DIMENSION_1D : DIMENSION_2D, true};
        add(recipe, TEXTURE_DATA, opaque_type(recipe->module, TYPE_SAMPLER, SCALAR_FLOAT, weights), 0);
    } else {
        if (!filters) {
            add(recipe, TEXTURE_DATA, recipe->sampler, 0);
            add(recipe, TEXTURE_DATA, point, 0);
        }
        add(recipe, TEXTURE_DATA, point, 0);
    }
    return recipe->sampler->scalar == SCALAR_FLOAT && recipe->variant <= (intrinsic == INTRINSIC_WEIGHTED_QCOM);
}

static bool intrinsic_recipe(Recipe *recipe) {
    give(recipe, texel_type(recipe));
    switch (recipe->row->code) {
    case INTRINSIC_COLOR_ATTACHMENT_READ:
        if (recipe->variant)
            add(recipe, TEXTURE_SAMPLE, INT_TYPE, 0);
        return recipe->variant <= FIRST_OPTION;
    case INTRINSIC_FRAGMENT_MASK_FETCH_AMD:
        add_address(recipe);
        give_highp(recipe, UINT_TYPE);
        return !recipe->variant;
    case INTRINSIC_FRAGMENT_FETCH_AMD:
        add_address(recipe);
        add(recipe, TEXTURE_SAMPLE, UINT_TYPE, 0);
        return !recipe->variant;
    default: return processing_recipe(recipe);
    }
}

/* For the accesses that have no optional parameter. */
static void plain_recipe(Recipe *recipe) {
    BuiltinSignature *signature = recipe->overload->signature;
    const TextureRow *row = recipe->row;
    bool has_levels = !(row->form & IMAGE) && recipe->shape & (MIPMAPPED | EXTERNAL);
    switch (row->access) {
    case ACCESS_FETCH:
    case ACCESS_LOAD:
        add_address(recipe);
        add_sample_or_level(recipe, has_levels || row->form & LOD);
        add_offset(recipe);
        give(recipe, texel_type(recipe));
        break;
    case ACCESS_STORE:
        add_address(recipe);
        add_sample_or_level(recipe, row->form & LOD);
        add(recipe, TEXTURE_DATA, texel_type(recipe), 0);
        signature->return_type = VOID_TYPE;
        break;
    case ACCESS_QUERY_LOD:
        add(recipe, TEXTURE_COORDINATE, vector_type(SCALAR_FLOAT, recipe->dimensions), 0);
        give_highp(recipe, vector_type(SCALAR_FLOAT, 2));
        recipe->overload->needs.stages = DERIVING;
        break;
    case ACCESS_SIZE:
        if (has_levels)
            add(recipe, TEXTURE_LOD, INT_TYPE, 0);
        give_highp(recipe, vector_type(SCALAR_INT, recipe->coordinates - !!(recipe->shape & CUBES)));
        break;
    case ACCESS_SAMPLES_IDENTICAL:
        add_address(recipe);
        signature->return_type = BOOL_TYPE;
        break;
    default: give_highp(recipe, INT_TYPE);
    }
}

static TypeKind usual_kind(const TextureRow *row, uint32_t shape) {
    return row->form & IMAGE || shape & (SUBPASS | SUBPASS_MS) ? TYPE_IMAGE : TYPE_SAMPLER;
}

static bool needs_no_sampler(Access access) {
    return access == ACCESS_FETCH || (access >= ACCESS_SIZE && access <= ACCESS_SAMPLES);
}

static unsigned image_rules(const TextureRow *row) {
    bool atomic = row->access == ACCESS_ATOMIC;
    bool reads = row->access == ACCESS_LOAD || (atomic && row->code != ATOMIC_STORE);
    bool writes = row->access == ACCESS_STORE || (atomic && row->code != ATOMIC_LOAD);
    return (reads ? ARGUMENT_READ : 0) | (writes ? ARGUMENT_WRITTEN : 0);
}

bool texture_overload(const Language *language, Module *module, const TextureRow *row, const Type *sampler,
                      unsigned variant, GatedSignature *overload) {
    ImageShape image = sampler->image;
    uint32_t shape = shape_bits[SHAPE_KEY(image.dimension, image.arrayed, image.multisampled, image.shadow)];
    bool samplerless = sampler->kind == TYPE_TEXTURE && !(row->form & IMAGE) && needs_no_sampler(row->access);
    if (!(row->shapes & shape) || (sampler->kind != usual_kind(row, shape) && !samplerless))
        return false;

    unsigned dimensions = dimension_coordinates(image.dimension);
    Recipe recipe = {language, module, row, sampler, shape, dimensions, dimensions + image.arrayed, variant, overload};
    BuiltinSignature *signature = overload->signature;
    signature->parameter_count = 0;
    signature->variadic = signature->folds = false;
    signature->has_effects = true;
    signature->makes_type = 0;
    signature->precision = PRECISION_NONE;
    overload->needs = (Needs){shape & (SUBPASS | SUBPASS_MS | ATTACHMENT) ? FRAG : ALL, {row->gate}};
    if (samplerless && shape != BUFFER)
        need(&recipe, EXT_samplerless_texture_functions);
    if (row->form & LEGACY && sampler->scalar != SCALAR_FLOAT)
        need(&recipe, EXT_gpu_shader4);
    add(&recipe, TEXTURE_SAMPLER, sampler, image_rules(row));

    switch (row->access) {
    case ACCESS_SAMPLE: return sample_recipe(&recipe);
    case ACCESS_GATHER: return gather_recipe(&recipe);
    case ACCESS_ATOMIC: return atomic_recipe(&recipe);
    case ACCESS_AS_INTRINSIC: return intrinsic_recipe(&recipe);
    default: plain_recipe(&recipe); return !variant;
    }
}

static bool sampler_type_exists(const Language *language, const TextureRow *row, unsigned index, Scalar scalar) {
    uint32_t shape = 1u << index;
    if (!gate_is_open(language, sampler_shapes[index].gate))
        return false;
    if (row->form & IMAGE && shape & MULTISAMPLED && language->dialect.es)
        return false;
    if (scalar == SCALAR_FLOAT)
        return true;
    /* Rectangles of integers came with buffers. */
    return !sampler_shapes[index].image.shadow && shape != EXTERNAL &&
           (shape != RECT || gate_is_open(language, TEXTURE_BUFFERS));
}

const Type *next_sampler_type(const Language *language, Module *module, const TextureRow *row, unsigned *cursor) {
    static const uint8_t scalars[] = {SCALAR_FLOAT, SCALAR_INT, SCALAR_UINT};
    while (*cursor < SAMPLER_SHAPE_COUNT * COUNT_OF(scalars)) {
        unsigned index = *cursor % SAMPLER_SHAPE_COUNT;
        Scalar scalar = scalars[(*cursor)++ / SAMPLER_SHAPE_COUNT];
        if (row->shapes >> index & 1 && sampler_type_exists(language, row, index, scalar))
            return opaque_type(module, usual_kind(row, 1u << index), scalar, sampler_shapes[index].image);
    }
    return NULL;
}
