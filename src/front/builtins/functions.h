/* The rows of functions.def and textures.def, between the files that match calls and those that build them. */
#ifndef FRONT_BUILTINS_FUNCTIONS_H
#define FRONT_BUILTINS_FUNCTIONS_H

#include "front/builtins/tables.h"

/* One overload, available here or not. */
typedef struct GatedSignature {
    BuiltinSignature *signature;
    Needs needs;
} GatedSignature;

/* ---- functions.def ---- */

/* What a parameter is for, or the precision of a result. */
typedef enum Role {
    ROLE_VALUE,
    ROLE_LOW = PRECISION_LOW,
    ROLE_MEDIUM = PRECISION_MEDIUM,
    ROLE_HIGH = PRECISION_HIGH,
    ROLE_OUT,
    ROLE_INOUT,
    ROLE_CONSTANT,
    ROLE_CONTROL, /* it steers the function, and has no say in the result's precision */
    ROLE_CHANGED_MEMORY,
    ROLE_READ_MEMORY,
    ROLE_WRITTEN_MEMORY,
    /* An array in memory, which the intrinsic gets as one operand with the index after it. */
    ROLE_READ_FROM,
    ROLE_WRITTEN_FROM,
    ROLE_READ_TENSOR,
    ROLE_WRITTEN_TENSOR,
    ROLE_INTERPOLANT,
    ROLE_CLUSTER_SIZE,
    /* A constant location, in whose place the intrinsic gets the variable. */
    ROLE_PAYLOAD,
    ROLE_CALLABLE_DATA,
    ROLE_HIT_ATTRIBUTES,
    ROLE_COUNT
} Role;

typedef enum Method {
    METHOD_OPERATION, /* code: an Op on the arguments */
    METHOD_EXPANSION, /* code: an Expansion */
    METHOD_PAIR,      /* code: two Ops, for the result and the out parameters in turn */
    METHOD_INTRINSIC, /* code: an Intrinsic. A void function's out parameter gets its result. */
    METHOD_ATOMIC,    /* code: an AtomicOp */
    METHOD_EFFECT,    /* code: an Op with no result */
    METHOD_HALT,      /* code: an Op that ends the invocation */
    METHOD_NOISE,
    METHOD_FTRANSFORM
} Method;

/* Functions that are a few ordinary operations. */
typedef enum Expansion {
    EXPAND_SELECT,
    EXPAND_MIN3,
    EXPAND_MAX3,
    EXPAND_MID3,
    EXPAND_LEADING_ZEROS,
    EXPAND_TRAILING_ZEROS,
    EXPAND_ABSOLUTE_DIFFERENCE,
    EXPAND_ADD_SATURATE,
    EXPAND_SUBTRACT_SATURATE,
    EXPAND_AVERAGE,
    EXPAND_AVERAGE_ROUNDED,
    EXPAND_NARROW_REVERSE,
    EXPAND_MULTIPLY_32X16
} Expansion;

typedef struct FunctionRow {
    uint16_t name, gate, stages;
    uint16_t shapes; /* T's domain is two sets, each 0 where the row is not generic in that */
    uint32_t scalars;
    uint8_t method, parameter_count;
    bool variadic;
    uint16_t code;
    Pattern result, parameters[MOST_BUILTIN_PARAMETERS];
} FunctionRow;

extern const FunctionRow function_rows[];

/* ---- textures.def ---- */

typedef enum Access {
    ACCESS_SAMPLE,
    ACCESS_FETCH,
    ACCESS_GATHER,
    ACCESS_QUERY_LOD,
    ACCESS_SIZE,
    ACCESS_LEVELS,
    ACCESS_SAMPLES,
    ACCESS_LOAD,
    ACCESS_STORE,
    ACCESS_ATOMIC,
    ACCESS_SAMPLES_IDENTICAL,
    ACCESS_AS_INTRINSIC
} Access;

/* What the words in a function's name add to it. */
typedef enum Form {
    PROJ = 1 << 0,
    LOD = 1 << 1,
    GRAD = 1 << 2,
    OFFSET = 1 << 3,
    OFFSETS = 1 << 4,
    CLAMP = 1 << 5,
    RESIDENCY = 1 << 6,
    LEGACY = 1 << 7, /* named for its sampler, as before 1.30: a comparison gives a vec4 */
    IMAGE = 1 << 8,  /* it takes an image, not a sampler */
    /* A gather's TEXTURE_FOOTPRINT, counted from one. */
    FOOTPRINT_4X1 = 1 << 9,
    FOOTPRINT_D = 2 << 9,
    FOOTPRINT_H2 = 3 << 9,
    FOOTPRINT_V2 = 4 << 9
} Form;

typedef struct TextureRow {
    uint16_t name, gate, form;
    uint8_t access;
    uint16_t code; /* an AtomicOp or an Intrinsic */
    uint32_t shapes;
} TextureRow;

extern const TextureRow texture_rows[];

/* In BuiltinSignature.uses: a TextureOperand, or one of these. */
enum { USE_TEXEL = TEXTURE_OPERAND_COUNT, USE_ATOMIC_OPERAND };

/* A row has up to this many overloads for one sampler type, from its optional parameters. */
enum { TEXTURE_VARIANTS = 4 };

/* False if the row has no such overload. Leaves the signature's `row` alone. */
bool texture_overload(const Language *language, Module *module, const TextureRow *row, const Type *sampler,
                      unsigned variant, GatedSignature *overload);

/* Gives the next type that the row takes in this language, or NULL. `cursor` starts at 0. */
const Type *next_sampler_type(const Language *language, Module *module, const TextureRow *row, unsigned *cursor);

/* What an atomic operation needs in order to work on this scalar. */
Gate atomic_gate(AtomicOp atomic, Scalar scalar, bool on_image);

/* ---- Building ---- */

typedef struct Call {
    const Language *language;
    Builder *builder;
    const BuiltinSignature *signature;
    const BuiltinArgument *arguments;
    uint32_t count;
    Range range;
    const char *name;
} Call;

Value build_texture_call(const Call *call, const TextureRow *row);
Value build_expansion(Builder *builder, Expansion expansion, const Type *type, const Value *values);
Value build_function_call(const Call *call, const FunctionRow *row);
Value build_long_vector_call(const Call *call, const FunctionRow *row);
Value build_intrinsic_call(const Call *call, const FunctionRow *row);
Value build_halt(const Call *call, Op op);

/* For an argument that must be known now, which a specialization constant is not. */
uint32_t known_integer(const Call *call, uint32_t index);

/* `values` are the arguments', which it may convert. */
void check_tensor_call(const Call *call, Intrinsic intrinsic, Value *values);

/* The call's arguments from `first` on are the data, and then any scope and semantics. */
Value build_atomic_call(const Call *call, AtomicOp atomic, Value place, uint32_t first);

#endif
