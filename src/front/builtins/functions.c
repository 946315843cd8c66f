/* Matches a call's arguments with the rows of functions.def and textures.def. */
#include "front/builtins/functions.h"

#include "front/long_vectors.h"

/* ---- The vocabulary of functions.def ---- */

#define SET(scalar) (1 << SCALAR_##scalar)
#define SHAPES(columns, rows) (1 << SHAPE(columns, rows))

enum {
    BOOLS = SET(BOOL),
    F32 = SET(FLOAT),
    F16_F32 = SET(HALF) | F32,
    F16_F64 = SET(HALF) | SET(DOUBLE),
    FLOATS = F32 | F16_F64,
    I32_U32 = SET(INT) | SET(UINT),
    I64_U64 = SET(INT64) | SET(UINT64),
    SIGNED = SET(INT8) | SET(INT16) | SET(INT) | SET(INT64),
    INTS = SIGNED | SIGNED << 1,
    NARROW_INTS = INTS & ~(I32_U32 | I64_U64),
    NUMBERS = FLOATS | INTS,
    ATOMS = FLOATS | I32_U32 | I64_U64, /* atomic_gate() narrows these */
    VALUES = NUMBERS | BOOLS,

    SCALARS = SHAPES(1, 1),
    VECTORS = SHAPES(1, 2) | SHAPES(1, 3) | SHAPES(1, 4),
    GENERIC = SCALARS | VECTORS,
    SQUARES = SHAPES(2, 2) | SHAPES(3, 3) | SHAPES(4, 4),
    MATRICES = VECTORS << 4 | VECTORS << 8 | VECTORS << 12,
};

enum {
    T = PATTERN(T_SCALAR, T_SHAPE),
    T_ONE = PATTERN(T_SCALAR, SHAPE(1, 1)),
    T_BOOL = GEN_OF(BOOL),
    T_INT = GEN_OF(INT),
    T_AS_SIGNED = PATTERN(T_SIGNED, T_SHAPE),
    T_ONE_SIGNED = PATTERN(T_SIGNED, SHAPE(1, 1)),
    T_AS_UNSIGNED = PATTERN(T_UNSIGNED, T_SHAPE),
    SIGNED_SUM = PATTERN(T_WIDE_SIGNED, SHAPE(1, 1)),
    UNSIGNED_SUM = PATTERN(T_WIDE_UNSIGNED, SHAPE(1, 1)),
    COUNTER = KIND(ATOMIC_COUNTER),
    SCENE = KIND(ACCELERATION_STRUCTURE),
    QUERY = KIND(RAY_QUERY),
    HIT_OBJECT = KIND(HIT_OBJECT),
    COOPMAT = KIND(COOPERATIVE_MATRIX),
    TENSOR = KIND(TENSOR),
    SPELLED = KIND(SPIRV),
    ARRAY = KIND(ARRAY),
    ANYTHING = KIND(ERROR),
};

#define AS(role, pattern) (ROLE_##role << ROLE_SHIFT | (pattern))
#define OUT(pattern) AS(OUT, pattern)
#define CONST(pattern) AS(CONSTANT, pattern)
#define HIGH(pattern) AS(HIGH, pattern)
#define SEMANTICS CONST(INT), CONST(INT) /* the kinds of storage, then the ordering */
#define RAY VEC3, FLOAT, VEC3, FLOAT     /* its origin, least distance, direction and greatest distance */
#define TRACE SCENE, UINT, UINT, UINT, UINT, UINT, RAY

#define FIXED 0, 0
#define OVER(scalars, shapes) shapes, scalars
#define GEN(scalars) GENERIC, scalars

#define OP(op) .method = METHOD_OPERATION, .code = OP_##op
#define EXPAND(expansion) .method = METHOD_EXPANSION, .code = EXPAND_##expansion
#define PAIR(first, second) .method = METHOD_PAIR, .code = OP_##first | OP_##second << 8
#define INTRINSIC(id) .method = METHOD_INTRINSIC, .code = INTRINSIC_##id
#define VARIADIC(id) INTRINSIC(id), .variadic = true
#define ATOMIC(atomic) .method = METHOD_ATOMIC, .code = ATOMIC_##atomic
#define EFFECT(op) .method = METHOD_EFFECT, .code = OP_##op
#define SPECIAL(name) .method = METHOD_##name
#define HALT(op) .method = METHOD_HALT, .code = OP_##op
#define VARIADIC_HALT(op) HALT(op), .variadic = true

static const struct Names {
#define FUNCTION(name, ...) NAME_MEMBER(name, #name)
#include "front/builtins/functions.def"
#undef FUNCTION
} names = {
#define FUNCTION(name, ...) #name,
#include "front/builtins/functions.def"
#undef FUNCTION
};

#define RESULT_AND_PARAMETERS(first, ...)                                                                              \
    .result = first, .parameters = {__VA_ARGS__}, .parameter_count = COUNT_OF(((Pattern[]){__VA_ARGS__})) - 1
const FunctionRow function_rows[] = {
#define FUNCTION(name, gate, stages, how, domain, ...)                                                                 \
    {NAME_OFFSET(name), gate, stages, domain, how, RESULT_AND_PARAMETERS(__VA_ARGS__, 0)},
#include "front/builtins/functions.def"
#undef FUNCTION
};

enum { FUNCTION_ROW_COUNT = COUNT_OF(function_rows) };
const Table function_table = {&names, function_rows, sizeof(FunctionRow), FUNCTION_ROW_COUNT};

/* ---- From a row to its overloads ---- */

static const uint8_t role_rules[ROLE_COUNT] = {
    [ROLE_OUT] = ARGUMENT_OUT | ARGUMENT_IGNORES_PRECISION,
    [ROLE_INOUT] = ARGUMENT_OUT | ARGUMENT_READ,
    [ROLE_CONSTANT] = ARGUMENT_CONSTANT | ARGUMENT_IGNORES_PRECISION,
    [ROLE_CONTROL] = ARGUMENT_IGNORES_PRECISION,
    [ROLE_CHANGED_MEMORY] = ARGUMENT_IN_PLACE | ARGUMENT_MEMORY | ARGUMENT_READ | ARGUMENT_WRITTEN,
    [ROLE_READ_MEMORY] = ARGUMENT_IN_PLACE | ARGUMENT_MEMORY | ARGUMENT_READ,
    [ROLE_WRITTEN_MEMORY] = ARGUMENT_IN_PLACE | ARGUMENT_MEMORY | ARGUMENT_WRITTEN,
    [ROLE_READ_FROM] = ARGUMENT_IN_PLACE | ARGUMENT_MEMORY | ARGUMENT_READ,
    [ROLE_WRITTEN_FROM] = ARGUMENT_IN_PLACE | ARGUMENT_MEMORY | ARGUMENT_WRITTEN,
    [ROLE_READ_TENSOR] = ARGUMENT_READ,
    [ROLE_WRITTEN_TENSOR] = ARGUMENT_WRITTEN,
    [ROLE_INTERPOLANT] = ARGUMENT_IN_PLACE | ARGUMENT_INTERPOLANT,
    [ROLE_CLUSTER_SIZE] = ARGUMENT_CONSTANT | ARGUMENT_IGNORES_PRECISION,
    [ROLE_PAYLOAD] = ARGUMENT_CONSTANT,
    [ROLE_CALLABLE_DATA] = ARGUMENT_CONSTANT,
    [ROLE_HIT_ATTRIBUTES] = ARGUMENT_CONSTANT,
};

/* Where each kind of number has arithmetic. */
static const uint16_t scalar_gates[SCALAR_COUNT] = {
    [SCALAR_INT8] = INT8S,          [SCALAR_UINT8] = INT8S,           [SCALAR_INT16] = INT16S,
    [SCALAR_UINT16] = INT16S,       [SCALAR_UINT] = INTEGERS,         [SCALAR_INT64] = INT64S,
    [SCALAR_UINT64] = INT64S,       [SCALAR_E2M1] = EXT_float_e2m1,   [SCALAR_E2M3] = EXT_float_e2m3,
    [SCALAR_E3M2] = EXT_float_e3m2, [SCALAR_UE8M0] = EXT_float_ue8m0, [SCALAR_MXINT8] = EXT_float_mxint8,
    [SCALAR_E5M2] = EXT_float_e5m2, [SCALAR_E4M3] = EXT_float_e4m3,   [SCALAR_BFLOAT16] = EXT_bfloat16,
    [SCALAR_HALF] = HALVES,         [SCALAR_DOUBLE] = DOUBLES,
};

/* A choice of T. */
typedef struct Binding {
    unsigned scalar, columns, rows;
    const Type *long_vector; /* one of the length that T has in place of four components, or NULL */
} Binding;

static bool is_in_domain(const FunctionRow *row, Binding t) {
    return (!row->scalars || row->scalars >> t.scalar & 1) && (!row->shapes || row->shapes & SHAPES(t.columns, t.rows));
}

static unsigned signed_twin(unsigned scalar) {
    return scalar - (scalar_is_integer(scalar) && !scalar_is_signed(scalar));
}

static bool takes_long_vectors(const FunctionRow *row) {
    return row->method <= METHOD_INTRINSIC && pattern_role(row->parameters[0]) != ROLE_INTERPOLANT;
}

/* The T that the arguments suggest; the first has the last word. */
static Binding bind(const FunctionRow *row, const Type *const *arguments) {
    Binding t = {SCALAR_FLOAT, 1, 1};
    for (unsigned i = row->parameter_count; i--;) {
        const Type *type = arguments[i];
        unsigned scalar = pattern_scalar(row->parameters[i]), shape = pattern_shape(row->parameters[i]);
        if (!is_numeric(type)) {
            if (!is_long_vector(type) || shape != T_SHAPE || !takes_long_vectors(row))
                continue;
            t.long_vector = type;
            type = vector_type(type->element->scalar, 4);
        }
        if (scalar >= T_SCALAR && shape != SHAPE_KIND)
            t.scalar = scalar == T_SCALAR ? type->scalar : signed_twin(type->scalar);
        if (shape == T_SHAPE)
            t.columns = type->columns, t.rows = type->rows;
        else if (shape == T_COLUMN)
            t.rows = type->rows;
        else if (shape == T_ROW)
            t.columns = type->rows;
    }
    return t;
}

static unsigned derived_scalar(unsigned source, unsigned scalar) {
    scalar = signed_twin(scalar);
    if (source >= T_WIDE_SIGNED)
        scalar = MAX(scalar, SCALAR_INT);
    return scalar + (source == T_UNSIGNED || source == T_WIDE_UNSIGNED);
}

/* NULL where the pattern stands for many types, and no argument picks one. */
static const Type *type_of_kind(Module *module, TypeKind kind, const Type *argument) {
    if (kind == TYPE_VOID)
        return VOID_TYPE;
    if (kind == TYPE_STRING)
        return STRING_TYPE;
    if (argument && (argument->kind == kind || kind == TYPE_ERROR))
        return argument;
    return kind > TYPE_SAMPLER && kind != TYPE_TENSOR && !argument
               ? opaque_type(module, kind, SCALAR_BOOL, (ImageShape){0})
               : NULL;
}

static inline const Type *instantiate(Module *module, Pattern pattern, Binding t, const Type *argument) {
    unsigned scalar = pattern_scalar(pattern), shape = pattern_shape(pattern);
    if (shape == SHAPE_KIND)
        return type_of_kind(module, scalar, argument);
    if (scalar >= T_SCALAR)
        scalar = scalar == T_SCALAR ? t.scalar : derived_scalar(scalar, t.scalar);
    if (UNLIKELY(t.long_vector) && shape == T_SHAPE)
        return long_vector_of(module, t.long_vector, scalar);
    if (shape <= T_SHAPE)
        return &static_types[scalar * 16 + (shape == T_SHAPE ? SHAPE(t.columns, t.rows) : shape)];
    switch (shape) {
    case T_TRANSPOSED: return matrix_type(scalar, t.rows, t.columns);
    case T_COLUMN: return vector_type(scalar, t.rows);
    case T_ROW: return vector_type(scalar, t.columns);
    case SHAPE_LONG_8:
    case SHAPE_LONG_16:
        return long_vector_of(
            module, &(Type){.kind = TYPE_ARRAY, .name = "vector", .length = shape == SHAPE_LONG_8 ? 8 : 16}, scalar);
    case SHAPE_PAIR: return array_type(module, scalar_type(scalar), 2);
    default: return array_type(module, vector_type(scalar, 3), shape == SHAPE_TRIANGLE ? 3 : 2);
    }
}

Gate atomic_gate(AtomicOp atomic, Scalar scalar, bool on_image) {
    if (scalar == SCALAR_INT || scalar == SCALAR_UINT)
        return ALWAYS;
    if (scalar_is_integer(scalar))
        return on_image ? (Gate)EXT_shader_image_int64 : INT64_ATOMICS;
    bool single = scalar == SCALAR_FLOAT;
    Gate basic = (Gate)(scalar == SCALAR_HALF ? EXT_shader_atomic_float2 : EXT_shader_atomic_float);
    switch (atomic) {
    case ATOMIC_LOAD:
    case ATOMIC_STORE: return basic;
    case ATOMIC_ADD: return single ? FLOAT_ADD : basic;
    case ATOMIC_EXCHANGE: return on_image ? IMAGE_FLOAT_EXCHANGE : single ? FLOAT_EXCHANGE : basic;
    case ATOMIC_MIN:
    case ATOMIC_MAX: return single && !on_image ? FLOAT_MIN_MAX : (Gate)EXT_shader_atomic_float2;
    case ATOMIC_COMPARE_EXCHANGE: return single && !on_image ? (Gate)INTEL_shader_atomic_float_minmax : NEVER;
    default: return NEVER;
    }
}

static SpelledType made_type(const FunctionRow *row) {
    if (row->result != SPELLED || row->parameter_count)
        return 0;
    return row->code == INTRINSIC_CREATE_TENSOR_VIEW_NV ? SPELLED_TENSOR_VIEW : SPELLED_TENSOR_LAYOUT;
}

/* `arguments` may be NULL. */
static bool function_overload(const Language *language, Module *module, const FunctionRow *row, Binding t,
                              const Type *const *arguments, GatedSignature *overload) {
    if (!is_in_domain(row, t))
        return false;
    BuiltinSignature *signature = overload->signature;
    const Type *like_result = NULL;
    FOR_RANGE (i, row->parameter_count) {
        const Type *type = instantiate(module, row->parameters[i], t, arguments ? arguments[i] : NULL);
        if (!type)
            return false;
        if (row->parameters[i] == row->result)
            like_result = type;
        signature->parameters[i] = type;
        signature->rules[i] = role_rules[pattern_role(row->parameters[i])];
    }
    bool pure = row->method <= METHOD_EXPANSION && !t.long_vector &&
                (!row->parameter_count || !(signature->rules[0] & ARGUMENT_IN_PLACE));
    signature->return_type = instantiate(module, row->result, t, like_result);
    signature->makes_type = made_type(row);
    if (signature->makes_type)
        signature->return_type = ERROR_TYPE;
    signature->parameter_count = row->parameter_count;
    signature->variadic = row->variadic;
    signature->folds = pure && has_version(language, 120, 100);
    signature->has_effects = !pure;
    signature->precision = fixed_precision(language, pattern_role(row->result));
    signature->row = row - function_rows;

    overload->needs = (Needs){row->stages, {row->gate}};
    if (row->method == METHOD_ATOMIC && row->scalars)
        overload->needs.gates[1] = atomic_gate(row->code, t.scalar, false);
    return overload->needs.gates[1] != NEVER;
}

/* ---- Searches ---- */

/* A family is one more than its first row. The rows of textures.def are numbered after those of functions.def. */
uint16_t builtin_family(const char *name) {
    unsigned row = table_find(&function_table, name);
    if (row < function_table.count)
        return row + 1;
    row = table_find(&texture_table, name);
    return row < texture_table.count ? FUNCTION_ROW_COUNT + row + 1 : 0;
}

static bool is_texture_family(uint16_t family) {
    return family > FUNCTION_ROW_COUNT;
}

static const Table *family_table(uint16_t family) {
    return is_texture_family(family) ? &texture_table : &function_table;
}

static unsigned first_row(uint16_t family) {
    return family - 1 - (is_texture_family(family) ? FUNCTION_ROW_COUNT : 0);
}

static Needs row_needs(uint16_t family, unsigned row) {
    return is_texture_family(family) ? (Needs){ALL, {texture_rows[row].gate}}
                                     : (Needs){function_rows[row].stages, {function_rows[row].gate}};
}

bool builtin_family_is_available(const Language *language, uint16_t family) {
    FOR_FAMILY (row, family_table(family), first_row(family))
        if (needs_are_met(language, row_needs(family, row)))
            return true;
    return false;
}

static bool takes_count(const FunctionRow *row, uint32_t count) {
    return count == row->parameter_count || (count > row->parameter_count && row->variadic);
}

static bool takes_exactly(const BuiltinSignature *signature, const Type *const *arguments, uint32_t count) {
    if (count != signature->parameter_count && !signature->variadic)
        return false;
    FOR_RANGE (i, signature->parameter_count)
        if (signature->parameters[i] != arguments[i])
            return false;
    return true;
}

/* If an overload fits but is not available, leaves what it needs in `unmet`. */
static bool find_exact(const Language *language, Module *module, uint16_t family, const Type *const *arguments,
                       uint32_t count, BuiltinSignature *found, Needs *unmet) {
    GatedSignature overload = {found};
    FOR_FAMILY (index, family_table(family), first_row(family)) {
        bool fits = false;
        if (!is_texture_family(family)) {
            const FunctionRow *row = &function_rows[index];
            fits = takes_count(row, count) &&
                   function_overload(language, module, row, bind(row, arguments), arguments, &overload) &&
                   takes_exactly(found, arguments, count);
        } else if (count) {
            found->row = FUNCTION_ROW_COUNT + index;
            for (unsigned variant = 0; variant < TEXTURE_VARIANTS && !fits; variant++)
                fits = texture_overload(language, module, &texture_rows[index], arguments[0], variant, &overload) &&
                       takes_exactly(found, arguments, count);
        }
        if (fits && needs_are_met(language, overload.needs))
            return true;
        if (fits && (!unmet->stages || !suits_stage(language, unmet->stages)))
            *unmet = overload.needs;
    }
    return false;
}

bool builtin_find_exact(const Language *language, Module *module, uint16_t family, const Type *const *arguments,
                        uint32_t count, BuiltinSignature *found) {
    return find_exact(language, module, family, arguments, count, found, &(Needs){0});
}

static void list_function_row(const Language *language, Module *module, const FunctionRow *row,
                              const Type *const *arguments, BuiltinSignatures *list) {
    BuiltinSignature signature;
    GatedSignature overload = {&signature};
    unsigned shapes = row->shapes ? row->shapes : SCALARS;
    /* No conversion changes a shape. */
    Binding given = arguments ? bind(row, arguments) : (Binding){0};
    if (arguments)
        shapes &= SHAPES(given.columns, given.rows);
    for (; shapes; shapes &= shapes - 1) {
        unsigned shape = __builtin_ctz(shapes);
        for (unsigned scalars = row->scalars ? row->scalars : F32; scalars; scalars &= scalars - 1) {
            Binding t = {__builtin_ctz(scalars), shape / 4 + 1, shape % 4 + 1, given.long_vector};
            if (gate_is_open(language, scalar_gates[t.scalar]) &&
                function_overload(language, module, row, t, arguments, &overload) &&
                needs_are_met(language, overload.needs))
                array_push(language->job->scratch, list, signature);
        }
    }
}

static void list_texture_row(const Language *language, Module *module, unsigned index, const Type *sampler,
                             BuiltinSignatures *list) {
    BuiltinSignature signature = {.row = FUNCTION_ROW_COUNT + index};
    GatedSignature overload = {&signature};
    FOR_RANGE (variant, TEXTURE_VARIANTS)
        if (texture_overload(language, module, &texture_rows[index], sampler, variant, &overload) &&
            needs_are_met(language, overload.needs))
            array_push(language->job->scratch, list, signature);
}

void builtin_list(const Language *language, Module *module, uint16_t family, const Type *const *arguments,
                  uint32_t count, BuiltinSignatures *list) {
    FOR_FAMILY (index, family_table(family), first_row(family)) {
        if (!needs_are_met(language, row_needs(family, index)))
            continue;
        if (!is_texture_family(family)) {
            if (!arguments || takes_count(&function_rows[index], count))
                list_function_row(language, module, &function_rows[index], arguments, list);
        } else if (!arguments) {
            unsigned cursor = 0;
            for (const Type *sampler; (sampler = next_sampler_type(language, module, &texture_rows[index], &cursor));)
                list_texture_row(language, module, index, sampler, list);
        } else if (count) {
            list_texture_row(language, module, index, arguments[0], list);
        }
    }
}

/* ---- Explanations ---- */

bool builtin_explain_missing(const Language *language, Module *module, uint16_t family, const Type *const *arguments,
                             uint32_t count, Range range) {
    BuiltinSignature signature;
    Needs unmet = {0};
    find_exact(language, module, family, arguments, count, &signature, &unmet);

    Text what = {.arena = language->job->results};
    text_printf(&what, "'%s", row_name(family_table(family), first_row(family)));
    if (builtin_family_is_available(language, family)) {
        if (!unmet.stages)
            return false;
        text_char(&what, '(');
        FOR_RANGE (i, count) {
            text_string(&what, i ? ", " : "");
            print_type(&what, arguments[i]);
        }
        text_char(&what, ')');
    } else if (!unmet.stages) {
        unmet = row_needs(family, first_row(family));
    }
    text_char(&what, '\'');
    report_needs(language, unmet, range, text_finish(&what), NULL);
    return true;
}

void builtin_visit_names(const Language *language, void (*visit)(void *user, const char *name), void *user) {
    const char *previous = "";
    for (unsigned family = 1; family <= FUNCTION_ROW_COUNT + (unsigned)texture_table.count; family++) {
        const char *name = row_name(family_table(family), first_row(family));
        if (!same_string(name, previous) && builtin_family_is_available(language, family))
            visit(user, name);
        previous = name;
    }
    visit_variable_names(language, visit, user);
}
