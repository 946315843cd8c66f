/* Types. Within a module, equal types are one pointer. Structs and blocks are distinct by declaration. */
#ifndef IR_TYPE_H
#define IR_TYPE_H

#include "base/text.h"
#include "ir/qualifiers.h"

typedef struct Module Module;
typedef struct Type Type;

/* Each signed kind is followed by its unsigned one. */
typedef enum Scalar {
    SCALAR_BOOL,
    SCALAR_INT8,
    SCALAR_UINT8,
    SCALAR_INT16,
    SCALAR_UINT16,
    SCALAR_INT,
    SCALAR_UINT,
    SCALAR_INT64,
    SCALAR_UINT64,
    SCALAR_E2M1, /* this and the next four can only be moved and widened */
    SCALAR_E2M3,
    SCALAR_E3M2,
    SCALAR_UE8M0,
    SCALAR_MXINT8,
    SCALAR_E5M2,
    SCALAR_E4M3,
    SCALAR_BFLOAT16,
    SCALAR_HALF,
    SCALAR_FLOAT,
    SCALAR_DOUBLE,
    SCALAR_COUNT
} Scalar;

typedef enum TypeKind {
    TYPE_SCALAR,
    TYPE_VECTOR,
    TYPE_MATRIX,
    TYPE_ARRAY, /* one with a `name` is a long vector, which differs only in layout and in its SPIR-V type */
    TYPE_STRUCT,
    TYPE_BLOCK,
    TYPE_POINTER, /* a buffer reference; `element` is its block */
    TYPE_COOPERATIVE_MATRIX,
    TYPE_VOID,
    TYPE_ERROR,  /* of an expression already reported; never in a finished module */
    TYPE_STRING, /* only of OP_STRING */
    TYPE_SPIRV,  /* spirv_type(): `length` is the opcode; a parameter of OP_UNDEFINED stands for its type */
    /* The opaque kinds. */
    TYPE_SAMPLER,       /* sampler2D: a texture with its sampling state */
    TYPE_TEXTURE,       /* texture2D */
    TYPE_SAMPLER_STATE, /* sampler, samplerShadow */
    TYPE_IMAGE,         /* image2D, subpassInput */
    TYPE_ATOMIC_COUNTER,
    TYPE_SUBROUTINE, /* `name` is that of the subroutine type */
    TYPE_TENSOR,     /* `length` is its rank */
    TYPE_BUFFER,     /* a descriptor in a heap: `element` is its block, and `length` the block's Storage */
    TYPE_ACCELERATION_STRUCTURE,
    TYPE_RAY_QUERY,
    TYPE_HIT_OBJECT
} TypeKind;

/* The opcodes of the types of TYPE_SPIRV that the language itself has. */
typedef enum SpelledType {
    SPELLED_INTEGER = 21,
    SPELLED_FLOAT = 22,
    SPELLED_FUNCTION = 33,
    SPELLED_TENSOR_LAYOUT = 5370,
    SPELLED_TENSOR_VIEW = 5371
} SpelledType;

typedef enum Dimension {
    DIMENSION_1D,
    DIMENSION_2D,
    DIMENSION_3D,
    DIMENSION_CUBE,
    DIMENSION_RECT,
    DIMENSION_BUFFER,
    DIMENSION_SUBPASS,
    DIMENSION_EXTERNAL,
    DIMENSION_ATTACHMENT
} Dimension;

typedef struct ImageShape {
    uint8_t dimension;
    bool arrayed, multisampled, shadow;
} ImageShape;

/* What a type is, or holds at any depth. */
typedef enum Contents {
    HOLDS_BOOL = 1 << 0,
    HOLDS_INTEGER = 1 << 1,
    HOLDS_FLOAT = 1 << 2,
    HOLDS_8_BIT = 1 << 3,
    HOLDS_16_BIT = 1 << 4,
    HOLDS_64_BIT = 1 << 5,
    HOLDS_MATRIX = 1 << 6,
    HOLDS_ARRAY = 1 << 7,
    HOLDS_STRUCT = 1 << 8,
    HOLDS_OPAQUE = 1 << 9,
    HOLDS_IMAGE = 1 << 10,
    HOLDS_ATOMIC_COUNTER = 1 << 11,
    HOLDS_POINTER = 1 << 12,
    HOLDS_UNSIZED_ARRAY = 1 << 13,
    HOLDS_SPECIALIZED_ARRAY = 1 << 14,
    HOLDS_SUB_BYTE = 1 << 15, /* which counts as 8 bits too */
    HOLDS_COOPERATIVE_MATRIX = 1 << 16
} Contents;

/* The first three are also rules of layout; the rest are laid out as std140. */
typedef enum Packing { PACKING_STD140, PACKING_STD430, PACKING_SCALAR, PACKING_SHARED, PACKING_PACKED } Packing;
enum { LAYOUT_RULE_COUNT = PACKING_SCALAR + 1 };

typedef struct Extent {
    uint32_t size, alignment;
} Extent;

/* A block's member has all that it inherits from the block: matrix order, alignment, memory and interpolation
 * qualifiers, stream and capture buffer. Its location and offsets are set only where the member itself states them. */
typedef struct Member {
    const char *name;
    const Type *type;
    Position position;
    Qualifiers qualifiers;
} Member;

struct Type {
    uint8_t kind;
    uint8_t scalar;        /* of numbers and cooperative matrices; of what a sampler or an image returns */
    uint8_t rows, columns; /* 1 and 1 for a scalar, n and 1 for a vector; 0 for all that is not numeric */
    ImageShape image;
    unsigned contents : 20;
    unsigned packing : 4; /* of a block */
    unsigned depth : 8;   /* of nested arrays and structs; bounded, so that code may recurse on types */
    uint32_t id;          /* below type_count(): indexes side tables */
    /* Of an array: its elements, or 0 if unsized (after linking: sized at run time). Of a struct or block: its members.
     * Of a pointer: the alignment that it promises. */
    uint32_t length;
    Value specialized_length; /* the expression that sizes an array, if any; `length` is then its default */
    uint32_t scalar_count;    /* at any depth, saturating; an opaque value or an unsized array's element counts once */
    uint32_t parameter_count;
    const Type *element;
    const char *name;
    const Member *members;
    const Value *parameters;         /* of a cooperative matrix: scope, rows, columns and use, as constants */
    const struct Measures *measures; /* of some structs: see layout.h */
};

enum { NUMERIC_TYPE_COUNT = SCALAR_COUNT * 16, STATIC_TYPE_COUNT = NUMERIC_TYPE_COUNT + 3, MOST_TYPE_DEPTH = 128 };
extern const Type static_types[STATIC_TYPE_COUNT];

static inline const Type *matrix_type(Scalar scalar, unsigned columns, unsigned rows) {
    return &static_types[scalar * 16 + (columns - 1) * 4 + (rows - 1)];
}

/* One component gives the scalar type. */
static inline const Type *vector_type(Scalar scalar, unsigned components) {
    return matrix_type(scalar, 1, components);
}

static inline const Type *scalar_type(Scalar scalar) {
    return matrix_type(scalar, 1, 1);
}

#define BOOL_TYPE (&static_types[SCALAR_BOOL * 16])
#define INT_TYPE (&static_types[SCALAR_INT * 16])
#define UINT_TYPE (&static_types[SCALAR_UINT * 16])
#define FLOAT_TYPE (&static_types[SCALAR_FLOAT * 16])
#define VOID_TYPE (&static_types[NUMERIC_TYPE_COUNT])
#define ERROR_TYPE (&static_types[NUMERIC_TYPE_COUNT + 1])
#define STRING_TYPE (&static_types[NUMERIC_TYPE_COUNT + 2])

#define SCALAR_BITS(s)                                                                                                 \
    ((s) == SCALAR_E2M1                                                                            ? 4u                \
     : (s) == SCALAR_E2M3 || (s) == SCALAR_E3M2                                                    ? 6u                \
     : (s) == SCALAR_INT8 || (s) == SCALAR_UINT8 || ((s) >= SCALAR_UE8M0 && (s) <= SCALAR_E4M3)    ? 8u                \
     : (s) == SCALAR_INT16 || (s) == SCALAR_UINT16 || (s) == SCALAR_BFLOAT16 || (s) == SCALAR_HALF ? 16u               \
     : (s) == SCALAR_INT64 || (s) == SCALAR_UINT64 || (s) == SCALAR_DOUBLE                         ? 64u               \
                                                                                                   : 32u)

/* A bool counts as 32. */
static inline unsigned scalar_bits(Scalar scalar) {
    return SCALAR_BITS(scalar);
}

static inline bool scalar_is_float(Scalar scalar) {
    return scalar >= SCALAR_E2M1;
}

static inline bool scalar_is_microscaling(Scalar scalar) {
    return scalar >= SCALAR_E2M1 && scalar <= SCALAR_MXINT8;
}

static inline bool scalar_is_integer(Scalar scalar) {
    return scalar >= SCALAR_INT8 && scalar <= SCALAR_UINT64;
}

static inline bool scalar_is_signed(Scalar scalar) {
    return scalar_is_integer(scalar) && scalar % 2 == SCALAR_INT % 2;
}

/* A scalar, a vector or a matrix, of bools too. */
static inline bool is_numeric(const Type *type) {
    return type->kind <= TYPE_MATRIX;
}

static inline bool is_scalar_or_vector(const Type *type) {
    return type->kind <= TYPE_VECTOR;
}

static inline bool is_integer_scalar(const Type *type) {
    return type->kind == TYPE_SCALAR && scalar_is_integer(type->scalar);
}

static inline bool holds_numbers(const Type *type) {
    return type->contents & (HOLDS_BOOL | HOLDS_INTEGER | HOLDS_FLOAT | HOLDS_POINTER);
}

static inline bool is_record(const Type *type) {
    return type->kind == TYPE_STRUCT || type->kind == TYPE_BLOCK;
}

static inline bool is_opaque(const Type *type) {
    return type->kind >= TYPE_SAMPLER;
}

static inline bool is_unsized_array(const Type *type) {
    return type->kind == TYPE_ARRAY && !type->length;
}

static inline bool is_long_vector(const Type *type) {
    return type->kind == TYPE_ARRAY && type->name;
}

/* The same numeric shape, of another scalar. */
static inline const Type *with_scalar(const Type *type, Scalar scalar) {
    return matrix_type(scalar, type->columns, type->rows);
}

static inline const Type *without_arrays(const Type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type;
}

/* A composite's parts are its components, columns, elements or members. Other types have none. */
static inline uint32_t part_count(const Type *type) {
    return type->kind == TYPE_VECTOR                     ? type->rows
           : type->kind == TYPE_MATRIX                   ? type->columns
           : type->kind == TYPE_ARRAY || is_record(type) ? type->length
                                                         : 0;
}

static inline const Type *part_type(const Type *type, uint32_t index) {
    return type->kind == TYPE_ARRAY ? type->element
           : is_record(type)        ? type->members[index].type
                                    : vector_type(type->scalar, type->kind == TYPE_MATRIX ? type->rows : 1);
}

static inline uint32_t scalars_before_part(const Type *type, uint32_t index) {
    if (!is_record(type))
        return index * part_type(type, 0)->scalar_count;
    uint32_t count = 0;
    FOR_RANGE (i, index)
        count += type->members[i].type->scalar_count;
    return count;
}

/* Components of a texel's address, without the layer. */
static inline unsigned dimension_coordinates(Dimension dimension) {
    return dimension == DIMENSION_1D || dimension == DIMENSION_BUFFER ? 1
           : dimension == DIMENSION_3D || dimension == DIMENSION_CUBE ? 3
                                                                      : 2;
}

/* Finds or makes the type that has the prototype's kind, scalar, image, length, specialized_length, element, name and
 * parameters. Not for structs, blocks and pointers. */
const Type *intern_type(Module *module, const Type *prototype);
const Type *array_type(Module *module, const Type *element, uint32_t length);
const Type *opaque_type(Module *module, TypeKind kind, Scalar scalar, ImageShape image);

/* Each makes a new type. `members` must last as long as the module. */
const Type *struct_type(Module *module, const char *name, const Member *members, uint32_t count);
const Type *block_type(Module *module, const char *name, const Member *members, uint32_t count, Packing packing);

/* The caller sets `element` and `length` later, since a block may hold pointers to itself. */
Type *pointer_type(Module *module, const char *name);

/* As GLSL spells it: "mat2x3", "isampler2DArray", "Light[2][3]". */
void print_type(Text *text, const Type *type);
const char *type_name(Arena *arena, const Type *type);

/* How a scalar kind is spelled alone, and before "vec", "mat", "sampler" and the like. */
typedef struct ScalarSpelling {
    char name[14], prefix[8];
} ScalarSpelling;
extern const ScalarSpelling scalar_spellings[SCALAR_COUNT];

#endif
