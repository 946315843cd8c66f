/* What the tables of functions, textures and variables share: names, gates, stages and type patterns. */
#ifndef FRONT_BUILTINS_TABLES_H
#define FRONT_BUILTINS_TABLES_H

#include "front/builtins.h"

/* ---- Names ---- */

/* A table's names are the members of one struct, each called after its row's name and line. A row then begins with a
 * 16-bit offset and holds no pointer, so loading the library relocates nothing. */
#define PASTE_LINE(id, line) id##_##line
#define LINE_MEMBER(id, line) PASTE_LINE(id, line)
#define NAME_MEMBER(id, text) char LINE_MEMBER(id, __LINE__)[sizeof(text)];
#define NAME_OFFSET(id) offsetof(struct Names, LINE_MEMBER(id, __LINE__))

/* Rows are sorted by strcmp(). Those of one name are a family. */
typedef struct Table {
    const void *names, *rows;
    uint16_t row_size, count;
} Table;

static inline const char *row_name(const Table *table, unsigned row) {
    return (const char *)table->names + *(const uint16_t *)((const char *)table->rows + (size_t)row * table->row_size);
}

/* The first row with this name, or the table's count. */
unsigned table_find(const Table *table, const char *name);

/* The family's next row, or the table's count. */
static inline unsigned table_next(const Table *table, unsigned row) {
    return row + 1 < table->count && same_string(row_name(table, row), row_name(table, row + 1)) ? row + 1
                                                                                                 : table->count;
}

#define FOR_FAMILY(row, table, first) for (unsigned row = first; row < (table)->count; row = table_next(table, row))

extern const Table function_table, texture_table, variable_table;

/* ---- Where a built-in exists ---- */

/* Below FIRST_GATE, a gate is an Extension. */
typedef enum Gate {
    ALWAYS = NO_EXTENSION,
    FIRST_GATE = EXTENSION_COUNT,
    BEFORE_FIRST_GATE = FIRST_GATE - 1,
#define GATE(id, ...) id,
#include "front/builtins/gates.def"
#undef GATE
} Gate;

typedef enum StageSet {
    VERT = 1 << SWZ_STAGE_VERTEX,
    TESC = 1 << SWZ_STAGE_TESS_CONTROL,
    TESE = 1 << SWZ_STAGE_TESS_EVALUATION,
    GEOM = 1 << SWZ_STAGE_GEOMETRY,
    TASK = 1 << SWZ_STAGE_TASK,
    MESH = 1 << SWZ_STAGE_MESH,
    FRAG = 1 << SWZ_STAGE_FRAGMENT,
    COMP = 1 << SWZ_STAGE_COMPUTE,
    RGEN = 1 << SWZ_STAGE_RAY_GENERATION,
    RINT = 1 << SWZ_STAGE_INTERSECTION,
    RAHIT = 1 << SWZ_STAGE_ANY_HIT,
    RCHIT = 1 << SWZ_STAGE_CLOSEST_HIT,
    RMISS = 1 << SWZ_STAGE_MISS,
    RCALL = 1 << SWZ_STAGE_CALLABLE,
    ALL = (1 << SWZ_STAGE_COUNT) - 1,
    DERIVING = FRAG | 1 << SWZ_STAGE_COUNT, /* and the stages that an extension gives derivatives */
    SHAPING = VERT | TESE | GEOM,           /* those that may come last before rasterising */
    GRAPHICS = SHAPING | TESC | TASK | MESH | FRAG,
    WORKGROUPS = COMP | TASK | MESH,
    HITTING = RINT | RAHIT | RCHIT,
    ON_RAY = HITTING | RMISS,
    TRACING = RGEN | RCHIT | RMISS,
    RAY_STAGES = ON_RAY | RGEN | RCALL
} StageSet;

enum { MOST_GATES = 3 };

/* All that one overload or variable needs. Unused gates are ALWAYS. */
typedef struct Needs {
    uint16_t stages;
    uint16_t gates[MOST_GATES];
} Needs;

bool named_gate_is_open(const Language *language, Gate gate);

static inline bool gate_is_open(const Language *language, Gate gate) {
    return gate == ALWAYS ||
           (gate < FIRST_GATE ? has_extension(language, (Extension)gate) : named_gate_is_open(language, gate));
}

static inline bool suits_stage(const Language *language, unsigned stages) {
    return stages >> language->stage & 1 || (stages == DERIVING && WORKGROUPS >> language->stage & 1 &&
                                             has_extension(language, KHR_compute_shader_derivatives));
}

static inline bool needs_are_met(const Language *language, Needs needs) {
    return suits_stage(language, needs.stages) && gate_is_open(language, needs.gates[0]) &&
           gate_is_open(language, needs.gates[1]) && gate_is_open(language, needs.gates[2]);
}

/* Reports the first need that is not met, and then the note, if there is one. */
COLD void report_needs(const Language *language, Needs needs, Range range, const char *what, const char *note);

/* Warns if only an extension that is set to `warn` opens the gate. */
void warn_of_gate(const Language *language, Gate gate, Range range, const char *name);

/* What a built-in that ES declares with this precision has in this language. */
static inline Precision fixed_precision(const Language *language, Precision precision) {
    return language->dialect.es ? precision : language->dialect.vulkan && precision ? PRECISION_HIGH : PRECISION_NONE;
}

/* ---- Type patterns. A generic row stands for one overload for each type T of its domain. ---- */

typedef uint16_t Pattern;

/* A Scalar, or one made from T's. */
enum { T_SCALAR = SCALAR_COUNT, T_SIGNED, T_UNSIGNED, T_WIDE_SIGNED, T_WIDE_UNSIGNED };

/* A fixed shape is its type's place among those of its scalar in static_types. */
#define SHAPE(columns, rows) (((columns)-1) * 4 + (rows)-1)
enum {
    T_SHAPE = 16,
    T_TRANSPOSED,
    T_COLUMN,
    T_ROW,
    SHAPE_TRIANGLE, /* vec3[3] */
    SHAPE_SEGMENT,  /* vec3[2] */
    SHAPE_PAIR,     /* float[2] */
    SHAPE_LONG_8,   /* vector<T, 8> */
    SHAPE_LONG_16,
    SHAPE_KIND /* any type of the TypeKind that stands in place of the scalar */
};

#define PATTERN(scalar, shape) ((scalar) | (shape) << 5)
#define VECTOR(scalar, components) PATTERN(SCALAR_##scalar, SHAPE(1, components))
#define MATRIX(columns, rows) PATTERN(SCALAR_FLOAT, SHAPE(columns, rows))
#define LONG(scalar, components) PATTERN(SCALAR_##scalar, SHAPE_LONG_##components)
#define GEN_OF(scalar) PATTERN(SCALAR_##scalar, T_SHAPE)
#define KIND(kind) PATTERN(TYPE_##kind, SHAPE_KIND)
enum { ROLE_SHIFT = 10 };

enum {
    VOID = KIND(VOID),
    BOOL = VECTOR(BOOL, 1),
    INT = VECTOR(INT, 1),
    UINT = VECTOR(UINT, 1),
    UINT64 = VECTOR(UINT64, 1),
    FLOAT = VECTOR(FLOAT, 1),
    VEC2 = VECTOR(FLOAT, 2),
    VEC3 = VECTOR(FLOAT, 3),
    VEC4 = VECTOR(FLOAT, 4),
    IVEC2 = VECTOR(INT, 2),
    IVEC3 = VECTOR(INT, 3),
    UVEC2 = VECTOR(UINT, 2),
    UVEC3 = VECTOR(UINT, 3),
    UVEC4 = VECTOR(UINT, 4),
    TRIANGLE = PATTERN(SCALAR_FLOAT, SHAPE_TRIANGLE),
    TWO_POINTS = PATTERN(SCALAR_FLOAT, SHAPE_SEGMENT),
    TWO_RADII = PATTERN(SCALAR_FLOAT, SHAPE_PAIR)
};

static inline unsigned pattern_scalar(Pattern pattern) {
    return pattern & 31;
}

static inline unsigned pattern_shape(Pattern pattern) {
    return pattern >> 5 & 31;
}

static inline unsigned pattern_role(Pattern pattern) {
    return pattern >> ROLE_SHIFT;
}

/* For a pattern that owes nothing to T. */
static inline const Type *fixed_type(Pattern pattern) {
    return &static_types[pattern_scalar(pattern) * 16 + pattern_shape(pattern)];
}

/* ---- Between the tables ---- */

COLD void visit_variable_names(const Language *language, void (*visit)(void *user, const char *name), void *user);

#endif
