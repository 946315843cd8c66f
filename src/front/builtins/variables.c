/* Built-in variables and constants (GLSL 4.60, 7), from variables.def. */
#include "front/builtins/tables.h"

/* ---- Structs and blocks ---- */

typedef enum Record {
    NO_RECORD,
    DEPTH_RANGE,
    POINT,
    MATERIAL,
    LIGHT_SOURCE,
    LIGHT_MODEL,
    LIGHT_MODEL_PRODUCTS,
    LIGHT_PRODUCTS,
    FOG,
    FIRST_BLOCK,
    PER_VERTEX = FIRST_BLOCK,
    MESH_PER_VERTEX,
    MESH_PER_PRIMITIVE,
    MESH_PER_VERTEX_NV,
    MESH_PER_PRIMITIVE_NV,
    RECORD_COUNT
} Record;

static const char record_names[RECORD_COUNT][26] = {
    "",
    "gl_DepthRangeParameters",
    "gl_PointParameters",
    "gl_MaterialParameters",
    "gl_LightSourceParameters",
    "gl_LightModelParameters",
    "gl_LightModelProducts",
    "gl_LightProducts",
    "gl_FogParameters",
    "gl_PerVertex",
    "gl_MeshPerVertexEXT",
    "gl_MeshPerPrimitiveEXT",
    "gl_MeshPerVertexNV",
    "gl_MeshPerPrimitiveNV",
};

/* An array's length: a number below these, or the limit that is added to FROM_LIMIT. */
enum { UNSIZED = 0x100, SAMPLE_WORDS, PRIMITIVE_INDICES, FROM_LIMIT };
#define UP_TO(limit) (FROM_LIMIT + LIMIT_##limit)

typedef struct MemberRow {
    uint8_t record;
    char name[31];
    Pattern type;
    uint16_t builtin, gate;
    uint16_t length, inner_length;
    bool is_output; /* gl_in lacks it */
} MemberRow;

static const MemberRow member_rows[] = {
#include "front/builtins/members.def"
};

/* ---- The vocabulary of variables.def ---- */

typedef enum Kind { KIND_VARIABLE, KIND_CONSTANT, KIND_LIMIT } Kind;

/* They lie above the Redeclaration flags. */
typedef enum VariableFlag {
    LOW = 1 << 5,
    MEDIUM = 1 << 6,
    MEDIUM_IN_100 = 1 << 7,
    PATCH = 1 << 8,
    PER_PRIMITIVE = 1 << 9,
    ARRAYED = 1 << 10, /* by vertex or by primitive */
    FETCHED = 1 << 11,

    RESIZED = REDECLARE_SIZE,
    INTERPOLATED = REDECLARE_INTERPOLATION,
    LAID_OUT = REDECLARE_LAYOUT,
    IN_BLOCK = REDECLARE_IN_BLOCK,
    NEAR_BLOCK = REDECLARE_NEAR_BLOCK,
    REDECLARATIONS = RESIZED | INTERPOLATED | LAID_OUT | IN_BLOCK | NEAR_BLOCK
} VariableFlag;

typedef struct VariableRow {
    uint16_t name, gate, stages;
    uint8_t kind, storage;
    int32_t number; /* a Builtin, a constant's value, or a Limit */
    uint16_t flags;
    Pattern type;
    uint16_t length;
    uint8_t record;
} VariableRow;

#define ARRAY(element, count) element, .length = count
#define RECORD(id) 0, .record = id

#define INPUT(name, gate, stages, builtin, flags, type)                                                                \
    ROW(name, gate, stages, KIND_VARIABLE, STORAGE_INPUT, BUILTIN_##builtin, flags, type)
#define OUTPUT(name, gate, stages, builtin, flags, type)                                                               \
    ROW(name, gate, stages, KIND_VARIABLE, STORAGE_OUTPUT, BUILTIN_##builtin, flags, type)
#define STATE(name, gate, flags, type) ROW(name, gate, ALL, KIND_VARIABLE, STORAGE_UNIFORM, BUILTIN_STATE, flags, type)
#define CONSTANT(name, gate, type, value) ROW(name, gate, ALL, KIND_CONSTANT, 0, value, 0, type)
#define LIMIT(name, gate, type, limit) ROW(name, gate, ALL, KIND_LIMIT, 0, LIMIT_##limit, 0, type)

static const struct Names {
#define ROW(name, ...) NAME_MEMBER(name, "gl_" #name)
#include "front/builtins/variables.def"
#undef ROW
} names = {
#define ROW(name, ...) "gl_" #name,
#include "front/builtins/variables.def"
#undef ROW
};

static const VariableRow variable_rows[] = {
#define ROW(name, ...) {NAME_OFFSET(name), __VA_ARGS__},
#include "front/builtins/variables.def"
#undef ROW
};

const Table variable_table = {&names, variable_rows, sizeof(VariableRow), COUNT_OF(variable_rows)};

/* ---- Types ---- */

Limit builtin_array_limit(Builtin builtin) {
    switch (builtin) {
    case BUILTIN_CLIP_DISTANCE: return LIMIT_MAX_CLIP_DISTANCES;
    case BUILTIN_CULL_DISTANCE: return LIMIT_MAX_CULL_DISTANCES;
    case BUILTIN_TEX_COORD: return LIMIT_MAX_TEXTURE_COORDS;
    default: return LIMIT_COUNT;
    }
}

/* ES keeps gl_PointSize out of the middle stages unless an extension of each stage's own puts it there. */
static bool has_member(const Language *language, const MemberRow *row, Storage storage) {
    if (row->record == PER_VERTEX && row->builtin == BUILTIN_POINT_SIZE)
        return gate_is_open(language,
                            language->stage == SWZ_STAGE_GEOMETRY ? GEOMETRY_POINT_SIZE : TESSELLATION_POINT_SIZE);
    return gate_is_open(language, row->gate) && (!row->is_output || storage == STORAGE_OUTPUT);
}

static const Type *with_length(Module *module, const Type *type, unsigned length) {
    const int32_t *limits = module->job->limits;
    const Modes *modes = &module->modes;
    switch (length) {
    case 0: return type;
    case UNSIZED: return array_type(module, type, 0);
    case SAMPLE_WORDS: return array_type(module, type, MAX(limits[LIMIT_MAX_SAMPLES] - 1, 0) / 32 + 1);
    case PRIMITIVE_INDICES:
        return array_type(module, type,
                          mode_or(modes, MODE_MAX_PRIMITIVES, 0) *
                              primitive_vertex_count(mode_or(modes, MODE_OUTPUT_PRIMITIVE, PRIMITIVE_TRIANGLES)));
    default:
        return array_type(module, type, length < FROM_LIMIT ? length : (unsigned)MAX(limits[length - FROM_LIMIT], 1));
    }
}

static Member make_member(const Language *language, Module *module, const MemberRow *row) {
    Member member = {row->name, fixed_type(row->type), 0, NO_QUALIFIERS};
    if (row->type != BOOL)
        member.qualifiers.precision = fixed_precision(language, PRECISION_HIGH);
    member.qualifiers.builtin = row->builtin;
    if (row->record == MESH_PER_PRIMITIVE || row->record == MESH_PER_PRIMITIVE_NV)
        member.qualifiers.flags = QUALIFIER_PER_PRIMITIVE;
    if (row->record >= MESH_PER_VERTEX_NV && row->length == UP_TO(MAX_MESH_VIEW_COUNT))
        member.qualifiers.flags |= QUALIFIER_PER_VIEW;
    member.type = with_length(module, with_length(module, member.type, row->inner_length), row->length);
    return member;
}

/* Each struct is made once. A block is made for each variable, since each sizes its own arrays. */
static const Type *record_type(const Language *language, Module *module, Record record, Storage storage) {
    const char *name = record_names[record];
    if (record < FIRST_BLOCK)
        FOR_RANGE (i, module->types.count)
            if (module->types.items[i]->name == name)
                return module->types.items[i];

    Array(Member) members = {0};
    FOR_RANGE (i, COUNT_OF(member_rows)) {
        if (member_rows[i].record == record && has_member(language, &member_rows[i], storage)) {
            Member member = make_member(language, module, &member_rows[i]);
            array_push(module->arena, &members, member);
        }
    }
    return record < FIRST_BLOCK ? struct_type(module, name, members.items, members.count)
                                : block_type(module, name, members.items, members.count, PACKING_STD140);
}

const Type *builtin_struct(const Language *language, Module *module, const char *name) {
    for (Record record = DEPTH_RANGE; record < FIRST_BLOCK; record++)
        if (same_string(name, record_names[record]) &&
            gate_is_open(language, record == DEPTH_RANGE ? OPENGL : COMPATIBILITY))
            return record_type(language, module, record, STORAGE_UNIFORM);
    return NULL;
}

static const Type *variable_type(const Language *language, Module *module, const VariableRow *row) {
    const Type *type = row->record ? record_type(language, module, row->record, row->storage) : fixed_type(row->type);
    return with_length(module, type, row->length);
}

/* ---- Variables and constants ---- */

static Precision variable_precision(const Language *language, const VariableRow *row) {
    if (row->record || row->type == BOOL)
        return PRECISION_NONE;
    bool medium = row->flags & MEDIUM || (row->flags & MEDIUM_IN_100 && language->dialect.version == 100);
    return fixed_precision(language, row->flags & LOW ? PRECISION_LOW : medium ? PRECISION_MEDIUM : PRECISION_HIGH);
}

static Gate layout_gate(Builtin builtin) {
    switch (builtin) {
    case BUILTIN_FRAG_COORD: return FRAG_COORD_LAYOUT;
    case BUILTIN_FRAG_DEPTH: return FRAG_DEPTH_LAYOUT;
    case BUILTIN_LAYER: return (Gate)NV_viewport_array2;
    default: return ALWAYS;
    }
}

static unsigned allowed_redeclarations(const Language *language, const VariableRow *row) {
    unsigned allowed = row->flags & REDECLARATIONS;
    if (allowed & INTERPOLATED && !gate_is_open(language, INTEGERS))
        allowed &= ~INTERPOLATED;
    if (allowed & LAID_OUT && !gate_is_open(language, layout_gate(row->number)))
        allowed &= ~LAID_OUT;
    return allowed;
}

/* Two names for one value, such as gl_DrawID and gl_DrawIDARB, share a variable. */
static Variable *existing_variable(const Module *module, const VariableRow *row, const char *name) {
    bool by_name = !row->number || row->number == BUILTIN_STATE || row->number == BUILTIN_BLOCK;
    FOR_EACH_VARIABLE (variable, module) {
        if (variable->qualifiers.builtin == row->number && variable->storage == row->storage &&
            (!by_name || same_string(variable->name, name)))
            return variable;
    }
    return NULL;
}

static Variable *make_variable(const Language *language, Module *module, const VariableRow *row, const char *name) {
    Variable *variable = add_variable(module, name, variable_type(language, module, row), row->storage, 0);
    variable->qualifiers.builtin = row->number;
    variable->qualifiers.precision = variable_precision(language, row);
    variable->qualifiers.flags = (row->flags & PATCH ? QUALIFIER_PATCH : 0) |
                                 (row->flags & PER_PRIMITIVE ? QUALIFIER_PER_PRIMITIVE : 0) |
                                 (row->flags & FETCHED ? QUALIFIER_FETCHED | QUALIFIER_READONLY : 0);
    /* An output with no meaning of its own stands for the first colour attachment. */
    if (!row->number)
        variable->qualifiers.location = 0;
    variable->per_vertex = row->flags & ARRAYED;
    return variable;
}

/* A vector's limits follow one another. */
static Value make_constant(Module *module, const VariableRow *row) {
    const Type *type = fixed_type(row->type);
    uint64_t components[4];
    FOR_RANGE (i, type->rows)
        components[i] = (uint32_t)(row->kind == KIND_LIMIT ? module->job->limits[row->number + i] : row->number);
    return constant_from_components(module, type, components);
}

static Needs row_needs(unsigned row) {
    return (Needs){variable_rows[row].stages, {variable_rows[row].gate}};
}

bool builtin_declare(const Language *language, Module *module, const char *name, BuiltinName *found) {
    FOR_FAMILY (index, &variable_table, table_find(&variable_table, name)) {
        const VariableRow *row = &variable_rows[index];
        if (!needs_are_met(language, row_needs(index)))
            continue;
        *found = (BuiltinName){0};
        if (row->kind != KIND_VARIABLE) {
            found->constant = make_constant(module, row);
            if (language->dialect.es)
                found->precision = row->kind == KIND_LIMIT && row->type == INT ? PRECISION_MEDIUM : PRECISION_HIGH;
            return true;
        }
        found->variable = existing_variable(module, row, name);
        if (!found->variable)
            found->variable = make_variable(language, module, row, name);
        found->redeclaration = allowed_redeclarations(language, row);
        return true;
    }
    return false;
}

static const char *vulkan_name_note(const char *name) {
    if (same_string(name, "gl_InstanceID"))
        return "Vulkan's is 'gl_InstanceIndex', which counts from the base instance";
    return same_string(name, "gl_VertexID") ? "Vulkan's is 'gl_VertexIndex'" : NULL;
}

bool builtin_explain_missing_name(const Language *language, const char *name, Range range) {
    unsigned first = table_find(&variable_table, name), nearest = first;
    if (first == variable_table.count)
        return false;
    FOR_FAMILY (row, &variable_table, first)
        if (!suits_stage(language, variable_rows[nearest].stages))
            nearest = row;
    report_needs(language, row_needs(nearest), range, arena_printf(language->job->results, "'%s'", name),
                 language->dialect.vulkan ? vulkan_name_note(name) : NULL);
    return true;
}

void visit_variable_names(const Language *language, void (*visit)(void *user, const char *name), void *user) {
    FOR_RANGE (row, variable_table.count)
        if (needs_are_met(language, row_needs(row)))
            visit(user, row_name(&variable_table, row));
}
