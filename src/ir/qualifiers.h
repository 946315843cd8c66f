/* What a declaration says of a variable, a member or a whole stage. */
#ifndef IR_QUALIFIERS_H
#define IR_QUALIFIERS_H

#include "base/source.h"

/* Names an instruction: see ir.h. */
typedef uint32_t Value;

typedef enum Storage {
    STORAGE_PRIVATE,
    STORAGE_INPUT, /* system values too */
    STORAGE_OUTPUT,
    STORAGE_UNIFORM,
    STORAGE_PUSH_CONSTANT,
    STORAGE_BUFFER,
    STORAGE_SHARED,
    STORAGE_TASK_PAYLOAD,
    STORAGE_RAY_PAYLOAD,
    STORAGE_INCOMING_RAY_PAYLOAD,
    STORAGE_HIT_ATTRIBUTE,
    STORAGE_CALLABLE_DATA,
    STORAGE_INCOMING_CALLABLE_DATA,
    STORAGE_SHADER_RECORD,
    STORAGE_HIT_OBJECT_ATTRIBUTE,
    STORAGE_TILE_IMAGE,
    STORAGE_RESOURCE_HEAP, /* code never names these two's variables: see OP_DEREFERENCE */
    STORAGE_SAMPLER_HEAP,
    /* Only of places, never of variables. */
    STORAGE_LOCAL,
    STORAGE_POINTER,
    STORAGE_TEXEL
} Storage;

static inline bool is_heap(Storage storage) {
    return storage == STORAGE_RESOURCE_HEAP || storage == STORAGE_SAMPLER_HEAP;
}

/* NONE wherever precision means nothing, as in all of desktop OpenGL. */
typedef enum Precision { PRECISION_NONE, PRECISION_LOW, PRECISION_MEDIUM, PRECISION_HIGH } Precision;

typedef enum QualifierFlag {
    QUALIFIER_SMOOTH = 1 << 0, /* said so in the source */
    QUALIFIER_FLAT = 1 << 1,
    QUALIFIER_NOPERSPECTIVE = 1 << 2,
    QUALIFIER_PER_VERTEX = 1 << 3,
    QUALIFIER_CENTROID = 1 << 4,
    QUALIFIER_SAMPLE = 1 << 5,
    QUALIFIER_PATCH = 1 << 6,
    QUALIFIER_PER_PRIMITIVE = 1 << 7,
    QUALIFIER_INVARIANT = 1 << 8,
    QUALIFIER_PRECISE = 1 << 9,
    QUALIFIER_COHERENT = 1 << 10,
    QUALIFIER_VOLATILE = 1 << 11,
    QUALIFIER_RESTRICT = 1 << 12,
    QUALIFIER_READONLY = 1 << 13,
    QUALIFIER_WRITEONLY = 1 << 14,
    QUALIFIER_DEVICE_COHERENT = 1 << 15,
    QUALIFIER_QUEUE_FAMILY_COHERENT = 1 << 16,
    QUALIFIER_WORKGROUP_COHERENT = 1 << 17,
    QUALIFIER_SUBGROUP_COHERENT = 1 << 18,
    QUALIFIER_SHADER_CALL_COHERENT = 1 << 19,
    QUALIFIER_NONPRIVATE = 1 << 20,
    QUALIFIER_NONTEMPORAL = 1 << 21,
    QUALIFIER_ROW_MAJOR = 1 << 22,
    QUALIFIER_NONUNIFORM = 1 << 23,
    QUALIFIER_BINDLESS = 1 << 24,    /* layout(bindless_sampler) or (bindless_image) */
    QUALIFIER_BOUND = 1 << 25,       /* layout(bound_sampler) or (bound_image) */
    QUALIFIER_FETCHED = 1 << 26,     /* a fragment output that reads the framebuffer: inout */
    QUALIFIER_NONCOHERENT = 1 << 27, /* of such an output */
    QUALIFIER_EXPLICIT_INTERPOLATION = 1 << 28,
    QUALIFIER_PER_VIEW = 1 << 29,
    QUALIFIER_DESCRIPTOR_HEAP = 1 << 30, /* a heap block, or an array whose `offset` is any stated stride */

    QUALIFIERS_INTERPOLATION = QUALIFIER_SMOOTH | QUALIFIER_FLAT | QUALIFIER_NOPERSPECTIVE | QUALIFIER_PER_VERTEX |
                               QUALIFIER_EXPLICIT_INTERPOLATION,
    QUALIFIERS_AUXILIARY = QUALIFIER_CENTROID | QUALIFIER_SAMPLE | QUALIFIER_PATCH,
    QUALIFIERS_MEMORY = (QUALIFIER_NONTEMPORAL << 1) - QUALIFIER_COHERENT,
    /* Those that say how memory is accessed, and neither forbid nor promise anything. */
    QUALIFIERS_ACCESS = QUALIFIERS_MEMORY & ~(QUALIFIER_RESTRICT | QUALIFIER_READONLY | QUALIFIER_WRITEONLY)
} QualifierFlag;

typedef enum Builtin {
    BUILTIN_NONE,
#define BUILTIN(id) BUILTIN_##id,
#include "ir/builtins.def"
#undef BUILTIN
    BUILTIN_COUNT
} Builtin;

/* In the order of SPIR-V's ImageFormat. */
typedef enum ImageFormat {
    FORMAT_NONE,
#define FORMAT(id, name, scalar, in_es) FORMAT_##id,
#include "ir/formats.def"
#undef FORMAT
    FORMAT_COUNT
} ImageFormat;

/* What GL_EXT_spirv_intrinsics asks to have in the output. Operands are constants or strings. */
typedef enum AnnotationKind {
    ANNOTATE_DECORATION,
    ANNOTATE_DECORATION_ID,
    ANNOTATE_DECORATION_STRING,
    ANNOTATE_STORAGE_CLASS,
    ANNOTATE_EXECUTION_MODE,
    ANNOTATE_EXECUTION_MODE_ID,
    ANNOTATE_CAPABILITY,
    ANNOTATE_EXTENSION /* the one operand names it */
} AnnotationKind;

typedef struct Annotation {
    const struct Annotation *next;
    AnnotationKind kind;
    uint32_t number, operand_count;
    const Value *operands;
} Annotation;

enum { UNSET = -1 };

/* Start from NO_QUALIFIERS. A number is UNSET until the source states it or the linker assigns it. */
typedef struct Qualifiers {
    uint32_t flags;
    uint8_t precision, format;
    uint16_t builtin;
    int32_t location, component, index;
    int32_t set, binding, input_attachment, descriptor_size;
    int32_t offset, alignment; /* an atomic counter's offset is always set */
    int32_t xfb_buffer, xfb_offset, stream;
    const Annotation *annotations;
} Qualifiers;

#define NO_QUALIFIERS                                                                                                  \
    ((Qualifiers){0, 0, 0, 0, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, NULL})

typedef enum Primitive {
    PRIMITIVE_POINTS,
    PRIMITIVE_LINES,
    PRIMITIVE_LINES_ADJACENCY,
    PRIMITIVE_TRIANGLES,
    PRIMITIVE_TRIANGLES_ADJACENCY,
    PRIMITIVE_LINE_STRIP,
    PRIMITIVE_TRIANGLE_STRIP,
    PRIMITIVE_QUADS,
    PRIMITIVE_ISOLINES
} Primitive;

typedef enum Spacing { SPACING_EQUAL, SPACING_FRACTIONAL_EVEN, SPACING_FRACTIONAL_ODD } Spacing;
typedef enum Winding { WINDING_CCW, WINDING_CW } Winding;
typedef enum DepthLayout { DEPTH_ANY, DEPTH_GREATER, DEPTH_LESS, DEPTH_UNCHANGED } DepthLayout;
typedef enum DerivativeGroup { DERIVATIVE_GROUP_QUADS, DERIVATIVE_GROUP_LINEAR } DerivativeGroup;
typedef enum Interlock {
    INTERLOCK_PIXEL_ORDERED,
    INTERLOCK_PIXEL_UNORDERED,
    INTERLOCK_SAMPLE_ORDERED,
    INTERLOCK_SAMPLE_UNORDERED,
    INTERLOCK_SHADING_RATE_ORDERED,
    INTERLOCK_SHADING_RATE_UNORDERED
} Interlock;

typedef enum Mode {
#define MODE(id, description) MODE_##id,
#include "ir/modes.def"
#undef MODE
    MODE_COUNT
} Mode;

/* Declarations for a whole stage, such as `layout(triangles) in;`. */
typedef struct Modes {
    uint64_t stated; /* a bit for each Mode */
    int32_t values[MODE_COUNT];
    Position positions[MODE_COUNT];
} Modes;

static inline bool has_mode(const Modes *modes, Mode mode) {
    return modes->stated >> mode & 1;
}

static inline int32_t mode_or(const Modes *modes, Mode mode, int32_t otherwise) {
    return has_mode(modes, mode) ? modes->values[mode] : otherwise;
}

static inline void set_mode(Modes *modes, Mode mode, int32_t value, Position position) {
    modes->stated |= (uint64_t)1 << mode;
    modes->values[mode] = value;
    modes->positions[mode] = position;
}

/* Words for messages and listings. */
const char *mode_description(Mode mode);
const char *stage_description(swz_stage stage); /* "tessellation control" */
const char *storage_keyword(Storage storage);
const char *precision_keyword(Precision precision);
const char *primitive_keyword(Primitive primitive);
const char *format_keyword(ImageFormat format);
const char *qualifier_keyword(QualifierFlag one_flag);

unsigned primitive_vertex_count(Primitive primitive);

#endif
