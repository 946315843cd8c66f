/* The state of the GLSL printer, and what its files share. */
#ifndef BACK_GLSL_PRINTER_H
#define BACK_GLSL_PRINTER_H

#include "back/glsl/glsl.h"
#include "ir/cfg.h"
#include "ir/constant.h"

typedef enum Role {
    ROLE_NONE,   /* nothing needs it */
    ROLE_NESTED, /* it is printed where it is used */
    ROLE_STATED  /* it is a statement, and its result a variable */
} Role;

/* How one instruction is printed. */
typedef struct Plan {
    const char *name; /* once its variable has been declared */
    uint8_t role;
    uint8_t uses;                    /* 2 stands for more */
    uint8_t depth;                   /* within its statement */
    uint8_t precision;               /* that its expression has by GLSL's rules */
    uint8_t free_size;               /* non-zero if it is short and never changes, and so is repeated at each use */
    bool conditional;                /* its place in its statement may not be evaluated */
    bool in_index;                   /* some use of it is in an index */
    bool in_precise;                 /* its user is precise */
    bool raised;                     /* its operands' precision is less than its own */
    Value statement, last_statement; /* where it is printed first and last */
    uint32_t segment;                /* counts the markers and jumps above it */
    uint32_t writes;                 /* counts the effects above it */

    /* Of a marker or a jump: the edge that leaves there. */
    Value target;
    uint32_t edge;
    bool is_early; /* its copies are made before the construct */

    union {
        struct { /* of a phi; the last two also of a loop's next value */
            Value marker;
            Value copied_to;      /* a phi further out that takes its value */
            Value shares;         /* the phi whose variable it has */
            uint32_t overwritten; /* the last `copy_round` that assigned its variable */
        };
        struct {           /* of a LOOP */
            Value test;    /* the WHILE that nothing with an effect precedes */
            Value counter; /* the phi that the head of a `for` steps */
            bool has_continue;
            bool copies_at_continue; /* its CONTINUING does nothing else */
        };
    };
} Plan;

typedef struct Copy {
    Value phi, source;
} Copy;

typedef Array(Copy) CopyArray;

typedef struct Printer {
    Job *job;
    Module *module;
    Arena *arena;
    GlslTarget target;
    Position position;

    Text *out;
    Text structs, globals, code;
    Array(const char *) extensions;
    uint8_t default_precisions[2]; /* of integers and of floats */
    bool uses_rectangles;
    bool keeps_precise; /* the source says `precise`; else the flag only comes from `invariant` */

    StringMap names, subroutine_types;
    const char **type_names, **function_names;
    Array(const char *) global_names; /* by Value: of variables, and of constants that are tables */
    uint8_t *image_accesses;          /* by Value of a variable: UseFlags, once something has asked */
    WordArray filled;                 /* the globals that main must fill first */

    /* The function being printed. */
    const Function *function;
    Plan *plans;
    CopyArray copies;
    uint32_t indent, copy_round;
    Value stand_in_for; /* an operand that is spelled `stand_in` for now */
    const char *stand_in;
} Printer;

typedef enum Precedence {
    PRECEDENCE_ANY,
    PRECEDENCE_CHOICE,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_XOR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_EQUALITY,
    PRECEDENCE_RELATION,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_UNARY,
    PRECEDENCE_POSTFIX
} Precedence;

static inline const Inst *glsl_inst(const Printer *printer, Value value) {
    return inst_of(printer->function, value);
}

static inline bool target_has(const Printer *printer, GlslFeature feature) {
    return glsl_has(&printer->target, feature);
}

/* GLSL 1.10 and ES 1.00 cannot assign an array, nor what holds one. */
static inline bool goes_by_parts(const Printer *printer, const Type *type) {
    return type->contents & HOLDS_ARRAY && !target_has(printer, GLSL_ARRAY_VALUES);
}

static inline bool is_nested(const Printer *printer, Value value) {
    return !is_global(value) && printer->plans[value].role == ROLE_NESTED && value != printer->stand_in_for;
}

/* Of a numeric operand. */
static inline bool has_precision(const Printer *printer, Value value) {
    return !is_global(value) && glsl_inst(printer, value)->type->scalar != SCALAR_BOOL;
}

/* ---- features.c ---- */

COLD _Noreturn void glsl_refuse(Printer *printer, const char *what);
void glsl_enable(Printer *printer, const char *extension);

/* Enables an extension if need be, or refuses the feature: as `what`, unless that is NULL. */
void glsl_need_as(Printer *printer, GlslFeature feature, const char *what);

static inline void glsl_need(Printer *printer, GlslFeature feature) {
    glsl_need_as(printer, feature, NULL);
}

/* For a built-in that only an extension has. */
void glsl_need_source_extensions(Printer *printer, const char *name);

/* ---- names.c ---- */

/* For a name that the host or another stage knows. */
const char *glsl_keep_name(Printer *printer, const char *name);

/* A name that nothing else in scope has. A local one lasts for its function. */
const char *glsl_new_name(Printer *printer, const char *wanted, bool local);

const char *glsl_member_name(Printer *printer, const Member *member);

/* ---- types.c ---- */

/* Declares it or checks that the target has it, and gives its name without its arrays. */
const char *glsl_use_type(Printer *printer, const Type *type);

void glsl_type(Printer *printer, const Type *type);
void glsl_declarator(Printer *printer, const Type *type, Precision precision, const char *name);
void glsl_dimensions(Printer *printer, const Type *type);

/* ---- precision.c ---- */

void glsl_choose_default_precisions(Printer *printer);
void glsl_precision(Printer *printer, const Type *type, Precision precision);

/* Sets the `precision` and `raised` of a value's plan, from those of its operands. */
void glsl_plan_precision(Printer *printer, Value value);

/* ---- constants.c ---- */

void glsl_constant(Printer *printer, Value value, Precedence context);
const char **glsl_global_name(Printer *printer, Value value);

/* Prints a global variable's initializer, or leaves it to main. */
void glsl_initializer(Printer *printer, Value global, Value constant);
bool glsl_can_initialize(const Printer *printer, Value constant);

/* ---- expressions.c ---- */

/* %s is a string, %u a number and %t a type; %v is a Value, and %p one that a suffix may follow. */
void glsl_print(Printer *printer, const char *format, ...);

/* Likewise, on a line of its own. */
void glsl_line(Printer *printer, const char *format, ...);
void glsl_indent(Printer *printer);

void glsl_value(Printer *printer, Value value, Precedence context);
void glsl_expression(Printer *printer, Value value, Precedence context); /* even if it has a name */
void glsl_negation(Printer *printer, Value condition);
void glsl_swizzle(Printer *printer, Value vector, uint32_t lanes, unsigned count, Precedence context);
void glsl_spread(Printer *printer, Value value, unsigned components);
void glsl_arguments(Printer *printer, const Inst *inst, unsigned first);
const char *glsl_spell(Printer *printer, Value value);

/* ---- calls.c and textures.c ---- */

void glsl_call(Printer *printer, const Inst *inst);
void glsl_texture(Printer *printer, const Inst *inst, const char *sparse_texel);

/* ---- plan.c ---- */

void glsl_plan(Printer *printer);

/* Sets `printer->copies` to those of an edge. */
void glsl_collect_copies(Printer *printer, Value marker, uint32_t edge);

/* ---- statements.c ---- */

void glsl_statement(Printer *printer, Value value);
void glsl_store(Printer *printer, const Inst *inst); /* as an expression */
void glsl_assign(Printer *printer, const char *place, Value value);

/* Each declares the value's variable unless that has been done. The first prints what stands before an " = ". */
void glsl_definition(Printer *printer, Value value);
void glsl_declare(Printer *printer, Value value);
void glsl_define(Printer *printer, Value value, Value source);

void glsl_copy(Printer *printer, Value marker, uint32_t edge);

/* ---- flow.c ---- */

void glsl_body(Printer *printer);

/* ---- variables.c, builtins.c and modes.c ---- */

typedef enum BlockStyle {
    AS_BLOCK,
    AS_STRUCT, /* a uniform of a struct type, with the block's name */
    AS_MEMBERS /* one variable for each */
} BlockStyle;

BlockStyle glsl_block_style(const Printer *printer, const Variable *variable);
void glsl_name_variables(Printer *printer);
void glsl_declare_variables(Printer *printer);
void glsl_flags(Printer *printer, uint32_t flags);

/* Adds to a layout() that `*count` has items of already; a number of UNSET is none. */
void glsl_layout_item(Printer *printer, unsigned *count, const char *name, int32_t number);
void glsl_layout_end(Printer *printer, unsigned count);
void glsl_capture_layout(Printer *printer, unsigned *count, const Qualifiers *qualifiers, bool of_member);

const char *glsl_builtin_name(Printer *printer, Builtin builtin, const char *name);
void glsl_redeclare_builtins(Printer *printer);

void glsl_modes(Printer *printer);

#endif
