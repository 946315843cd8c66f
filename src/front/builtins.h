/* Built-in functions, variables and constants. They are tables, and nothing is made until a source names it. */
#ifndef FRONT_BUILTINS_H
#define FRONT_BUILTINS_H

#include "front/language.h"
#include "ir/builder.h"

/* ---- Functions ---- */

/* What a parameter asks of its argument, besides a type. The parser checks these. */
typedef enum ArgumentRule {
    ARGUMENT_OUT = 1 << 0,      /* an l-value. The built-in gets a local, which the parser converts and copies out. */
    ARGUMENT_CONSTANT = 1 << 1, /* a constant expression, or a specialized one */
    ARGUMENT_IN_PLACE = 1 << 2, /* the built-in gets the argument's own place, so it is never converted */
    ARGUMENT_READ = 1 << 3,     /* that place, that image or that l-value is read: it is not writeonly */
    ARGUMENT_WRITTEN = 1 << 4,  /* it is written: not readonly and, unless an image, an l-value */
    ARGUMENT_MEMORY = 1 << 5,   /* it is in a buffer or in shared memory */
    /* It is in a shader input. The built-in gets the place of the whole vector, and the parser swizzles the result. */
    ARGUMENT_INTERPOLANT = 1 << 6,
    ARGUMENT_IGNORES_PRECISION = 1 << 7 /* it has no say in the result's precision */
} ArgumentRule;

enum { MOST_BUILTIN_PARAMETERS = 16 };

/* One overload, with its generic types filled in. Opaque arguments are always passed as places. */
typedef struct BuiltinSignature {
    const Type *return_type;
    const Type *parameters[MOST_BUILTIN_PARAMETERS];
    uint8_t rules[MOST_BUILTIN_PARAMETERS];
    uint8_t uses[MOST_BUILTIN_PARAMETERS]; /* for builtin_build() */
    uint8_t parameter_count;
    bool variadic;       /* any further arguments are taken as they are */
    bool folds;          /* a call on constants is a constant expression: builtin_build() then gives a constant */
    bool has_effects;    /* it must not run where the source skips it */
    uint8_t precision;   /* of the result, where ES fixes one; otherwise its arguments' highest */
    uint16_t makes_type; /* a SpelledType whose parameters the arguments are; the parser then sets the result */
    uint16_t row;        /* for builtin_build() */
} BuiltinSignature;

typedef Array(BuiltinSignature) BuiltinSignatures;

/* A number for the functions with this name in any version, or 0 if there are none. */
uint16_t builtin_family(const char *name);
bool builtin_family_is_available(const Language *language, uint16_t family);

/* The quick way: finds the available overload whose parameters have exactly these types. */
bool builtin_find_exact(const Language *language, Module *module, uint16_t family, const Type *const *arguments,
                        uint32_t count, BuiltinSignature *found);

/* Adds the available overloads that implicit conversions might make fit these arguments; more does no harm. With
 * NULL arguments, adds every available one. The list grows in the job's scratch arena. */
void builtin_list(const Language *language, Module *module, uint16_t family, const Type *const *arguments,
                  uint32_t count, BuiltinSignatures *list);

/* For a call that found nothing: if another version, extension or stage has an overload for these arguments, or if
 * none of the family is available here, reports that and gives true. */
COLD bool builtin_explain_missing(const Language *language, Module *module, uint16_t family,
                                  const Type *const *arguments, uint32_t count, Range range);

typedef struct BuiltinArgument {
    Value value; /* converted to the parameter's type; a place where the rules say so */
    Range range;
    uint8_t format; /* of an image, where it is known */
} BuiltinArgument;

/* Builds the call, and reports what only the arguments' values can show, such as an offset out of range. A call that
 * folds adds no instruction. In unreachable code, places are undefined values. */
Value builtin_build(const Language *language, Builder *builder, const BuiltinSignature *signature,
                    const BuiltinArgument *arguments, uint32_t count, Range range);

/* Visits the name of each available function, variable and constant, for spelling suggestions. */
COLD void builtin_visit_names(const Language *language, void (*visit)(void *user, const char *name), void *user);

/* ---- Variables and constants ---- */

/* How a source may declare a built-in variable again. */
typedef enum Redeclaration {
    REDECLARE_SIZE = 1 << 0,          /* an unsized array, with a size */
    REDECLARE_INTERPOLATION = 1 << 1, /* gl_Color and its kin */
    REDECLARE_LAYOUT = 1 << 2,        /* gl_FragCoord, gl_FragDepth, gl_Layer, gl_LastFragData */
    REDECLARE_IN_BLOCK = 1 << 3,      /* as a member of gl_PerVertex or gl_PerFragment */
    REDECLARE_NEAR_BLOCK = 1 << 4     /* it may be named in gl_PerVertex, but a block without it does not hide it */
} Redeclaration;

/* One of `variable` and `constant` is set. */
typedef struct BuiltinName {
    Variable *variable; /* added to the module unless it was there, with its qualifiers and ES precision */
    Value constant;
    uint8_t precision;     /* of the constant */
    uint8_t redeclaration; /* what this version allows */
} BuiltinName;

/* Makes the variable or constant with this name, if this language and stage have it; the parser asks once for a name.
 * Arrays that the source or a layout sizes (gl_ClipDistance, gl_TexCoord, a geometry shader's gl_in, gl_out, the mesh
 * outputs) are unsized. gl_WorkGroupSize is the parser's. `name` lasts as long as the module. */
bool builtin_declare(const Language *language, Module *module, const char *name, BuiltinName *found);

/* A struct such as gl_DepthRangeParameters, the same one that its variable has; or NULL. */
const Type *builtin_struct(const Language *language, Module *module, const char *name);

/* If another version, extension, stage or dialect has this name, reports that and gives true. */
COLD bool builtin_explain_missing_name(const Language *language, const char *name, Range range);

/* The limit on the size of a built-in array, or LIMIT_COUNT. */
Limit builtin_array_limit(Builtin builtin);

#endif
