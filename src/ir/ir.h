/* The one IR. A module is a stage. A function is a flat stream of typed SSA instructions. Constants and variables are
 * instructions too, in a stream of the module's that passes only add to, so they keep their Values from pass to pass.
 *
 * Control flow is structured, by markers in the stream:
 *
 *     IF ... ELSE ... END_IF        LOOP ... CONTINUING ... END_LOOP
 *     SWITCH CASE ... DEFAULT ... END_SWITCH        REGION ... END_REGION
 *
 * No code is unreachable: only a marker follows a jump, or a marker that nothing reaches.
 *
 * A value may be used below its definition, up to the next marker of the construct that it is in; to get further it
 * goes through a phi, even where there is only one way on. The exception: what a loop's body defines outside other
 * constructs, and above its first CONTINUE, may be used down to END_LOOP.
 *
 * Phis stand directly after a marker. They have an operand for each edge that leads there, in the order in which those
 * edges leave in the stream. An edge is a BREAK, a CONTINUE, a WHILE, a switch's choice of a case, END_LOOP's way back
 * or out, or the fall into a marker with INST_FALLS_IN (into ELSE, that is an edge to END_IF). A phi after LOOP is the
 * only instruction that names a later one. The front end makes no phis. */
#ifndef IR_IR_H
#define IR_IR_H

#include "base/hash.h"
#include "base/job.h"
#include "ir/intrinsics.h"
#include "ir/type.h"

/* A Value indexes its function's stream or, with this bit, the module's. */
#define GLOBAL_VALUE 0x80000000u
enum { NO_VALUE = 0, INLINE_OPERANDS = 4 };

typedef enum InstFlag {
    INST_PRECISION = 3,       /* a Precision: at which it is computed, or at which a local is held */
    INST_PRECISE = 1 << 2,    /* never fused or rearranged */
    INST_NONUNIFORM = 1 << 3, /* on INDEX and COMBINE: the choice differs between invocations */
    INST_FALLS_IN = 1 << 4,   /* on a marker: the code above can run into it */
    INST_REACHED = 1 << 5     /* on a marker: the code below it can run */
} InstFlag;

typedef struct Inst {
    const Type *type;
    uint8_t op, flags;
    uint16_t count; /* of operands */
    uint32_t immediate;
    union {
        Value few[INLINE_OPERANDS]; /* use operands() */
        Value *many;
        uint64_t bits; /* of OP_CONSTANT: as wide as its type, and zero above; a bool is 0 or 1 */
    };
} Inst;

_Static_assert(sizeof(Inst) <= 32, "two instructions to a cache line");

/* Indexes Module.names; 0 is no name. */
typedef uint32_t NameId;

/* What most passes need not load. */
typedef struct Origin {
    Position position;
    NameId name;
} Origin;

/* Entry 0 is a void NOP, so that NO_VALUE can be looked up. */
typedef struct Stream {
    Inst *insts;
    Origin *origins;
    uint32_t count, capacity;
} Stream;

typedef enum Direction { DIRECTION_IN = 1, DIRECTION_OUT = 2, DIRECTION_INOUT = 3 } Direction;

/* An `in` parameter is passed by value unless its type holds something opaque. Others are passed as places: the caller
 * gives a whole local of its own for `out` and `inout`, and copies to and from it, so references never alias. */
typedef struct Parameter {
    const char *name;
    const Type *type;
    Position position;
    uint32_t flags; /* QualifierFlag */
    uint8_t direction, precision, format;
    bool is_const;
} Parameter;

static inline bool passed_as_place(const Parameter *parameter) {
    return parameter->direction != DIRECTION_IN || parameter->type->contents & HOLDS_OPAQUE;
}

typedef struct Function {
    Module *module;
    Stream body; /* empty in a prototype */
    const char *name;
    const Type *return_type;
    Parameter *parameters;
    uint32_t parameter_count;
    uint32_t index; /* in the module's functions */
    Position position;
    uint8_t return_precision;
    bool precise_result;
    /* Indices of the functions that its source calls, in dead code too, with repeats. Passes do not keep it. */
    WordArray callees;
    Array(const Type *) subroutine_types; /* those that it may be chosen for */
    int32_t subroutine_index;             /* or UNSET */
} Function;

typedef enum UseFlag { USE_READ = 1, USE_WRITTEN = 2, USE_DYNAMIC_INDEX = 4 } UseFlag;

/* Static use (GLSL 4.60, 3.1): what the source does anywhere, whether or not that code can run. Passes do not keep it.
 */
typedef struct Use {
    uint32_t flags;
    uint32_t least_length; /* of an array: one more than its greatest constant index */
    Position position;     /* of the first use */
} Use;

/* A built-in exists only once the source names it. Outside arrays such as gl_in, the members of gl_PerVertex are
 * variables of their own. */
typedef struct Variable {
    const char *name; /* "" for a block with no instance name */
    const Type *type;
    Value value;       /* its OP_VARIABLE */
    Value initializer; /* a constant, or none. A private variable with QUALIFIER_READONLY is a constant table. */
    Value heap_offset; /* of a heap block, in the front end: see parse_heap_offset() */
    Position position;
    uint8_t storage;
    bool per_vertex; /* its outermost array is by vertex or primitive, as with a geometry shader's inputs */
    bool redeclared; /* a built-in that the source declares again */
    bool has_dynamic_initializer; /* the module's initializer function stores it */
    bool starts_at_zero;          /* linking makes zero its initializer, unless some file gives it one */
    bool file_local; /* it stands for a constant table or a local, so no other file shares it, whatever its name */
    bool removed;    /* by the linker or a pass: nothing names it, and back ends pass over it */
    Qualifiers qualifiers;
    Use use;
    Use *member_uses; /* of a block, or an array of blocks */
} Variable;

/* A global `const`. Its uses are folded, so it is kept only for the linker to hold against the stage's other files. */
typedef struct NamedConstant {
    const char *name;
    Value value;
    Position position;
} NamedConstant;

/* The language that a module was written in. */
typedef struct Dialect {
    uint16_t version;
    bool es, vulkan;
    bool compatibility; /* fixed-function built-ins exist: that profile, or a version below 1.40 */
} Dialect;

struct Module {
    Job *job;     /* the one that is building or changing it */
    Arena *arena; /* that job's */
    swz_stage stage;
    Dialect dialect;
    Array(const char *) extensions; /* those that the source enabled */
    Modes modes;
    Value local_size[3];              /* the OP_SPEC_CONSTANT of each local_size_*_id, or none */
    const Type *per_vertex_blocks[2]; /* gl_PerVertex, in and out, where the source declares it again */
    const Annotation *annotations;

    Array(Variable *) variables;
    Array(NamedConstant) constants; /* before linking, and only in OpenGL's dialect */
    Array(Function *) functions;    /* before linking, prototypes and functions that nothing calls too */
    Function *main;                 /* or NULL, before linking */
    Function *initializer;          /* stores globals' initial values, or NULL; linking makes it part of main */

    /* Constants, variables and expressions on specialization constants, which use the ordinary operations. Operands
     * stand above their users. All but variables are interned, so equal constants have one Value. */
    Stream globals;
    HashIndex global_index;
    WordArray defaults;        /* what default_value() has found so far, by global */
    Array(const Type *) types; /* by id - STATIC_TYPE_COUNT; parts come first, except the block of a pointer */
    HashIndex type_index;
    Array(const char *) names;
    Stream spare_body; /* see recycle_body() */
};

static inline bool is_global(Value value) {
    return value & GLOBAL_VALUE;
}

/* An Inst pointer holds until its stream grows. */
static inline Inst *global_inst(const Module *module, Value value) {
    return &module->globals.insts[value & ~GLOBAL_VALUE];
}

static inline Inst *inst_of(const Function *function, Value value) {
    return is_global(value) ? global_inst(function->module, value) : &function->body.insts[value];
}

static inline Origin *origin_of(const Function *function, Value value) {
    return &(is_global(value) ? &function->module->globals : &function->body)->origins[value & ~GLOBAL_VALUE];
}

static inline const Type *type_of(const Function *function, Value value) {
    return inst_of(function, value)->type;
}

static inline Value *operands(const Inst *inst) {
    return inst->count <= INLINE_OPERANDS ? (Value *)inst->few : inst->many;
}

/* NO_VALUE past the last one. */
static inline Value operand(const Inst *inst, unsigned index) {
    return index < inst->count ? operands(inst)[index] : NO_VALUE;
}

/* For an instruction that nothing names. */
static inline void erase_inst(Inst *inst) {
    *inst = (Inst){.type = VOID_TYPE, .op = OP_NOP};
}

static inline unsigned inst_traits(const Inst *inst) {
    return inst->op == OP_INTRINSIC ? intrinsic_traits(inst->immediate) : op_traits[inst->op];
}

/* Whether its immediate is an index in the module's functions. */
static inline bool names_function(const Inst *inst) {
    return inst->op == OP_CALL || inst->op == OP_FUNCTION;
}

static inline bool is_place(const Function *function, Value value) {
    return op_traits[inst_of(function, value)->op] & TRAIT_PLACE;
}

#define FOR_EACH_FUNCTION(function, module) FOR_EACH_HELD (Function, function, &(module)->functions)
#define FOR_EACH_VARIABLE(variable, module)                                                                            \
    FOR_EACH_HELD (Variable, variable, &(module)->variables)                                                           \
        if (!variable->removed)

#define FOR_EACH_INST(value, function) for (Value value = 1; value < (function)->body.count; value++)

/* The phi that follows a marker or another of its phis, or none. */
static inline Value next_phi(const Function *function, Value value) {
    while (++value < function->body.count && function->body.insts[value].op == OP_NOP)
        continue;
    return value < function->body.count && function->body.insts[value].op == OP_PHI ? value : NO_VALUE;
}

#define FOR_EACH_PHI(phi, function, marker) for (Value phi = marker; (phi = next_phi(function, phi));)

static inline bool has_specialized_local_size(const Module *module) {
    return module->local_size[0] || module->local_size[1] || module->local_size[2];
}

static inline bool is_subroutine_uniform(const Variable *variable) {
    return without_arrays(variable->type)->kind == TYPE_SUBROUTINE;
}

static inline uint32_t type_count(const Module *module) {
    return STATIC_TYPE_COUNT + module->types.count;
}

/* NULL for no name. */
static inline const char *name_text(const Module *module, NameId name) {
    return name ? module->names.items[name - 1] : NULL;
}

/* ---- module.c. Names are not copied. ---- */

Module *module_new(Job *job, swz_stage stage);
bool module_has_extension(const Module *module, const char *name);
NameId add_name(Module *module, const char *name);
Variable *add_variable(Module *module, const char *name, const Type *type, Storage storage, Position position);
Function *add_function(Module *module, const char *name, const Type *return_type, Position position);

/* Places made from the variable keep their old types until retype_places(). */
void set_variable_type(Module *module, Variable *variable, const Type *type);
void retype_places(Function *function);

/* Makes room for `extra` more instructions. */
void stream_reserve(Module *module, Stream *stream, uint32_t extra);
void set_operands(Module *module, Inst *inst, const Value *values, uint32_t count);

/* The place that a path of members and indices starts from. */
static inline Value place_root(const Function *function, Value place) {
    for (const Inst *inst; inst = inst_of(function, place), inst->op == OP_MEMBER || inst->op == OP_INDEX;)
        place = inst->few[0];
    return place;
}

/* The variable that a place lies in, or NULL. */
static inline Variable *place_variable(const Function *function, Value place) {
    const Inst *root = inst_of(function, place_root(function, place));
    return root->op == OP_VARIABLE ? function->module->variables.items[root->immediate] : NULL;
}

/* A reference that holds something opaque counts as uniform. */
Storage place_storage(const Function *function, Value place);

/* The QualifierFlags of its variable, parameter or dereference, and of every member on the way. */
uint32_t place_flags(const Function *function, Value place);

/* ---- print.c and validate.c ---- */

void print_module(Text *text, const Module *module);

/* Fails the job with an internal error if the module breaks a rule of this header or of ops.def. */
void validate_module(const Module *module, const char *after_step);

/* For between steps: release builds skip it. */
static inline void debug_validate(const Module *module, const char *after_step) {
#ifndef NDEBUG
    validate_module(module, after_step);
#else
    (void)module, (void)after_step;
#endif
}

#endif
