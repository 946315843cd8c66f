/* Expressions. Each full expression is held as a tree until its end, since overloads, out arguments, the type of ?: and
 * the precision of literals are known only then. A part that is constant is folded as soon as it is read. */
#ifndef FRONT_EXPR_EXPRESSION_H
#define FRONT_EXPR_EXPRESSION_H

#include "front/long_vectors.h"
#include "front/parser.h"

typedef enum ExprKind {
    EXPR_VALUE,           /* value */
    EXPR_VARIABLE,        /* symbol */
    EXPR_MEMBER,          /* (struct or block); index */
    EXPR_INDEX,           /* (composite, integer) */
    EXPR_SWIZZLE,         /* (scalar or vector); lanes */
    EXPR_DEREFERENCE,     /* (pointer) */
    EXPR_COMBINE,         /* (texture, sampler) */
    EXPR_LENGTH,          /* (unsized array or cooperative matrix) */
    EXPR_UNARY,           /* (operand); op, which may be a conversion */
    EXPR_BINARY,          /* (left, right); op */
    EXPR_EQUALITY,        /* (left, right); op: of whole values */
    EXPR_LOGICAL,         /* (left, right); op */
    EXPR_SEQUENCE,        /* (left, right) */
    EXPR_CONDITIONAL,     /* (condition, if true, if false) */
    EXPR_ASSIGN,          /* (target, value); op, or OP_NOP */
    EXPR_POSTFIX,         /* (target, one); op */
    EXPR_CONSTRUCT,       /* (arguments) */
    EXPR_FUNCTION,        /* overload: as the argument of a built-in that calls it */
    EXPR_CALL,            /* (arguments); overload */
    EXPR_SUBROUTINE_CALL, /* (uniform, arguments); overload */
    EXPR_BUILTIN          /* (arguments); signature */
} ExprKind;

/* An expression has every flag that one of its operands has, except the last. */
typedef enum ExprFlag {
    EXPR_VARIES = 1 << 0,      /* not a constant expression */
    EXPR_SPECIALIZED = 1 << 1, /* depends on a specialization constant */
    EXPR_UNFOLDED = 1 << 2,    /* in a way that SPIR-V can compute only at run time */
    EXPR_NONUNIFORM = 1 << 3,
    EXPR_ERROR = 1 << 4,
    EXPR_HAS_EFFECTS = 1 << 5, /* it assigns, or calls what may */
    EXPR_IN_PLACE = 1 << 6     /* reached by a path from a place */
} ExprFlag;

/* Running an operand that the source skips pays only below this cost; COST_UNSAFE forbids it. */
enum { COST_WORTH_A_BRANCH = 8, COST_UNSAFE = 255 };

struct Expr {
    const Type *type;
    Expr *first, *next; /* its first operand, and the operand after it */
    union {
        Symbol *symbol; /* of any expression in place: the variable that it lies in, if it is in one */
        const Overload *overload;
        const BuiltinSignature *signature;
    };
    Range range;
    union {
        Value value;
        uint32_t index, lanes;
    };
    uint32_t qualifiers; /* the QualifierFlags met on the path */
    uint8_t kind, op, flags, precision, cost;
    uint8_t format; /* of an image */
};

/* A function that the source declares. */
struct Overload {
    Overload *next;
    Function *function;
    Identifier *identifier;
    bool defined;
    bool is_instruction; /* spirv_instruction(...), with the next three */
    uint32_t opcode, literal_parameters, reference_parameters;
    Value instruction_set;
};

/* ---- tree.c ---- */

COLD void *pool_grow(Parser *parser, size_t size);

/* For nodes and signatures. Freed by putting back an earlier copy of the pool. */
static inline void *pool_alloc(Parser *parser, size_t size) {
    Pool *pool = &parser->pool;
    if (UNLIKELY((uintptr_t)pool->end - (uintptr_t)pool->next < size))
        return pool_grow(parser, size);
    pool->next += size;
    return pool->next - size;
}

static inline Expr *new_expr(Parser *parser, ExprKind kind, const Type *type, Range range) {
    Expr *expr = pool_alloc(parser, sizeof *expr);
    *expr = (Expr){.type = type, .range = range, .kind = kind};
    return expr;
}

/* Takes on an operand's flags and cost. */
static inline void absorb(Expr *expr, const Expr *operand) {
    expr->flags |= operand->flags & (EXPR_IN_PLACE - 1);
    expr->cost = (uint8_t)MIN(expr->cost + operand->cost, COST_UNSAFE);
}

/* A node over a list of operands, at the highest of their precisions. */
static inline Expr *new_operation(Parser *parser, ExprKind kind, Op op, const Type *type, Range range, Expr *first) {
    Expr *expr = new_expr(parser, kind, type, range);
    expr->op = op;
    expr->first = first;
    expr->cost = 1;
    for (; first; first = first->next) {
        absorb(expr, first);
        expr->precision = MAX(expr->precision, first->precision);
    }
    return expr;
}

static inline Expr *pair(Expr *first, Expr *second) {
    first->next = second;
    return first;
}

static inline uint32_t count_arguments(const Expr *arguments) {
    uint32_t count = 0;
    for (; arguments; arguments = arguments->next)
        count++;
    return count;
}

static inline Range spanning(const Expr *first, const Expr *last) {
    return (Range){first->range.first, last->range.end};
}

static inline bool is_error(const Expr *expr) {
    return expr->flags & EXPR_ERROR;
}

/* Has a value now, or once specialization constants have theirs. */
static inline bool is_constant_expression(const Expr *expr) {
    return !(expr->flags & (EXPR_VARIES | EXPR_UNFOLDED | EXPR_ERROR));
}

static inline bool is_known(const Expr *expr) {
    return is_constant_expression(expr) && !(expr->flags & EXPR_SPECIALIZED);
}

static inline bool is_integer(const Type *type) {
    return is_scalar_or_vector(type) && scalar_is_integer(type->scalar);
}

Expr *error_expr(Parser *parser, Range range);
Expr *value_expr(Parser *parser, Value value, Range range);

/* Replaces an operation by its constant or specialized result, at the same precision. */
void become_value(Parser *parser, Expr *expr, Value value);

/* Reports, and gives an expression that raises no more errors. */
#define REJECT(parser, range, ...) (complain(parser, range, __VA_ARGS__), error_expr(parser, range))

Expr *fold_constant(Parser *parser, Expr *expr);

/* Ends the making of a node: one on constants becomes its value. */
static inline Expr *fold(Parser *parser, Expr *expr) {
    return is_constant_expression(expr) ? fold_constant(parser, expr) : expr;
}

/* ---- grammar.c ---- */

Expr *parse_expression(Parser *parser);
Expr *parse_assignment(Parser *parser);
Expr *parse_conditional(Parser *parser);
Expr *parse_template_argument(Parser *parser); /* stops at '>' */

/* A constant integer, or NULL after an error. `what` says what it is for. */
Expr *check_constant_integer(Parser *parser, Expr *expr, bool may_specialize, const char *what);

/* ---- conversions.c ---- */

bool scalar_converts(const Parser *parser, Scalar from, Scalar to);
bool converts(const Parser *parser, const Type *from, const Type *to);

/* Whether the first conversion beats the second in choosing an overload. */
bool converts_better(const Type *from, const Type *first, const Type *second);

/* Converts in place, so that the expression keeps its place in a list of operands. */
void convert_to(Parser *parser, Expr *expr, const Type *type);

/* Converts where that is implicit. Otherwise reports that `what` needs the type, and gives false. */
bool coerce(Parser *parser, Expr *expr, const Type *type, const char *what);

/* Gives both the same scalar kind, if one converts to the other's. */
bool unify_scalars(Parser *parser, Expr *left, Expr *right);

/* Reports a condition that is not a bool. */
bool check_condition(Parser *parser, Expr *condition);

/* ---- operators.c ---- */

Expr *make_unary(Parser *parser, const Token *sign, Expr *operand);
Expr *make_step(Parser *parser, const Token *sign, Expr *operand, ExprKind kind); /* ++ and -- */
Expr *make_binary(Parser *parser, const Token *sign, Expr *left, Expr *right);
Expr *make_assignment(Parser *parser, const Token *sign, Expr *target, Expr *value);
Expr *make_conditional(Parser *parser, Expr *condition, Expr *if_true, Expr *if_false);
Expr *make_sequence(Parser *parser, Expr *left, Expr *right);

/* Reports a type whose values cannot be copied or compared here. */
bool check_copyable(Parser *parser, const Expr *expr, const char *action);

/* ---- access.c ---- */

Expr *make_name(Parser *parser, Identifier *identifier, Range range);
Expr *make_field(Parser *parser, Expr *base, Identifier *field, Range field_range);
Expr *make_index(Parser *parser, Expr *base, Expr *index, Range range);
Expr *make_length(Parser *parser, Expr *base, Range range);
Expr *make_nonuniform(Expr *expr);

/* Index of the member with this name, or the number of members. */
uint32_t find_member(Parser *parser, const Type *record, const char *name);

/* ---- uses.c ---- */

bool check_assignable(Parser *parser, const Expr *target);

/* Records static use, and reports a read of what is writeonly or not yet written. */
void note_use(Parser *parser, const Expr *place, UseFlag flags);

/* In Vulkan GLSL, as in glslang, what is writeonly may be an argument, an index, a result or the target of a compound
 * assignment. */
void excuse_reading(Parser *parser, Expr *expr);

/* The record of use for a variable, or a block's member, that the expression names as a whole; otherwise NULL. */
Use *use_of(const Expr *expr);

/* What its members, indices and swizzles are taken from. */
const Expr *root_of(const Expr *expr);

/* Where an expression in place lies. */
Storage storage_of(const Expr *expr);

/* ---- constructors.c ---- */

Expr *make_constructor(Parser *parser, const Type *type, Expr *arguments, Range range);

/* Between an address and a buffer reference, a bindless handle or an acceleration structure. */
Expr *make_reinterpretation(Parser *parser, const Type *type, Expr *operand, Range range);

/* An initializer, which may be a list in braces. An unsized type takes its sizes from it. */
Expr *parse_initializer(Parser *parser, const Type *type);

/* The type with its missing array sizes taken from the other. */
const Type *sized_like(Parser *parser, const Type *type, const Type *model);

/* ---- calls.c ---- */

Expr *make_call(Parser *parser, Identifier *name, Range name_range, Expr *arguments, Range range);
Expr *make_function_argument(Parser *parser, const Symbol *function, Range range);
Expr *make_subroutine_call(Parser *parser, Expr *uniform, Expr *arguments, Range range);

/* The overload with exactly these parameter types, or NULL. */
Overload *find_overload(Parser *parser, const Identifier *name, const Type *const *types, uint32_t count);
void index_overload(Parser *parser, Overload *overload, const Type *const *types);

/* The innermost symbol that a call by this name means, or NULL. */
Symbol *find_callable(const Parser *parser, const Identifier *name);

/* ---- emit.c, emit_construct.c, emit_call.c ---- */

/* A place, or some components of the vector there. */
typedef struct Target {
    Value place;
    uint16_t lanes;
    uint16_t lane_count; /* 0 for the whole place */
} Target;

/* `context` is the precision for an expression that has none of its own (GLSL ES 3.20, 4.7.3). */
Value emit_value(Parser *parser, const Expr *expr, Precision context);
void emit_for_effect(Parser *parser, const Expr *expr);

/* A value that is in no place is put in one. */
Value emit_place(Parser *parser, const Expr *expr);
Target emit_target(Parser *parser, const Expr *expr);
Value load_target(Parser *parser, Target target);
void store_target(Parser *parser, Target target, Value value);

Value emit_construct(Parser *parser, const Expr *expr, Precision precision);
Value emit_call(Parser *parser, const Expr *expr);
Value emit_function_argument(Parser *parser, const Expr *expr);
Value emit_builtin(Parser *parser, const Expr *expr, Precision precision);

/* Gives the next instructions the expression's position, and this precision. */
static inline Builder *builder_at(Parser *parser, const Expr *expr, Precision precision) {
    parser->builder.position = expr->range.first;
    parser->builder.flags = precision;
    return &parser->builder;
}

static inline Value convert_value(Builder *builder, Value value, const Type *type) {
    return built_type(builder, value) == type ? value : build1(builder, OP_CONVERT, type, value);
}

#endif
