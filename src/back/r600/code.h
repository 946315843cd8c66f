/* A stage on its way to machine code: a stream of scalar operations on temporaries, with markers for control flow.
 * generate.c lists the passes. Until r600_coalesce(), each temporary but a cell is written once. */
#ifndef BACK_R600_CODE_H
#define BACK_R600_CODE_H

#include "back/r600/isa.h"
#include "base/job.h"
#include "base/number.h"

/* Each indexes a list of Code's, whose entry 0 stands for none. */
typedef uint32_t TempId, NodeId, VectorId, CellArrayId;

typedef enum OperandKind {
    OPERAND_UNDEFINED,
    OPERAND_TEMP,
    OPERAND_LITERAL, /* `value` is its bits */
    OPERAND_UNIFORM, /* `value` counts words, in the constant file or in the block bound to `bank` */
    OPERAND_ENCODED  /* once scheduled: `value` is the SEL and CHAN fields */
} OperandKind;

enum { NEGATED = 1, ABSOLUTE = 2, INDEXED = 4 }; /* the last adds the node's index to the register's number */
enum { CONSTANT_FILE = 0xFF, NO_CHANNEL = 0xFF, NO_GPR = 0xFF };

typedef struct Operand {
    uint32_t value;
    uint8_t kind, modifiers, bank;
} Operand;

typedef enum NodeKind {
    NODE_DEAD,
    NODE_ALU,   /* a reduction has two sources for each slot; CUBE has four results */
    NODE_FETCH, /* four sources, and four more for each gradient; a result for each channel that is wanted */
    NODE_PHI,   /* no sources: its result is written by the edges that lead here */
    NODE_EDGE,  /* gives a phi its value; those that stand together happen at once */
    NODE_EXPORT,
    /* These two have a PRED_SET operation. Threads for which it is false take the other arm, or leave the loop. */
    NODE_IF,
    NODE_BREAK,
    NODE_ELSE,
    NODE_END_IF,
    NODE_LOOP,
    NODE_END_LOOP
} NodeKind;

typedef struct Node {
    Operand *sources;
    TempId results[4];
    uint32_t words[3]; /* of a fetch or an export: the encoding, less registers and selects */
    uint8_t kind, op, count, omod;
    bool clamp, precise;
    bool has_index; /* the last source is an index, for AR */
    bool writes_indexed;
    bool is_out_of_reach; /* while selecting: its arm or loop has ended */
} Node;

/* One channel of one register. A cell is one that is not in SSA form: part of an indexed array, or the discard flag. */
typedef struct Temp {
    NodeId definition; /* none for an input or a cell */
    uint32_t uses;
    VectorId vector;
    CellArrayId array;
    bool is_input;
    bool is_cell;         /* it is written any number of times */
    uint8_t channel, gpr; /* the scheduler chooses the first, and the allocator the second */
} Temp;

/* Temporaries that must share a register, because an input, a fetch or an export names just one. */
typedef struct Vector {
    TempId members[4];
    uint8_t count;
    uint8_t channels; /* those that its members have taken */
    uint8_t gpr;      /* of an input */
} Vector;

/* Cells in `length` consecutive registers. An element's component is the cell first + component * length + element. */
typedef struct CellArray {
    TempId first;
    uint32_t length, width;
} CellArray;

typedef struct Code {
    Job *job;
    Arena *arena;
    R600Chip chip;
    swz_stage stage;
    Array(Node) nodes;
    Array(Temp) temps;
    Array(Vector) vectors;
    Array(CellArray) arrays;
    uint32_t input_gprs; /* those that the hardware writes */
} Code;

#define FOR_EACH_SOURCE(source, node)                                                                                  \
    for (Operand *source = (node)->sources; source != (node)->sources + (node)->count; source++)

static inline Operand temp_operand(TempId temp) {
    return (Operand){temp, OPERAND_TEMP};
}

static inline Operand bits_operand(uint32_t bits) {
    return (Operand){bits, OPERAND_LITERAL};
}

static inline Operand float_operand(float number) {
    return bits_operand(float_to_bits(number));
}

static inline bool same_operand(Operand a, Operand b) {
    return a.value == b.value && a.kind == b.kind && a.modifiers == b.modifiers && a.bank == b.bank;
}

static inline bool is_literal(Operand operand, float number) {
    return same_operand(operand, float_operand(number));
}

static inline bool is_plain_temp(Operand operand) {
    return operand.kind == OPERAND_TEMP && !operand.modifiers;
}

#define SIGN_BIT 0x80000000u

/* Neither zero, denormal, infinite nor NaN. */
static inline bool is_normal_float(uint32_t bits) {
    uint32_t exponent = bits >> 23 & 0xFF;
    return exponent != 0 && exponent != 0xFF;
}

static inline Operand negated(Operand operand) {
    if (operand.kind == OPERAND_LITERAL)
        operand.value ^= SIGN_BIT;
    else if (operand.kind != OPERAND_UNDEFINED)
        operand.modifiers ^= NEGATED;
    return operand;
}

static inline Operand absolute(Operand operand) {
    if (operand.kind == OPERAND_LITERAL)
        operand.value &= ~SIGN_BIT;
    else
        operand.modifiers = (operand.modifiers & ~NEGATED) | ABSOLUTE;
    return operand;
}

static inline Temp *temp_at(const Code *code, TempId temp) {
    return &code->temps.items[temp];
}

static inline bool is_marker(const Node *node) {
    return node->kind >= NODE_IF;
}

static inline bool is_reduction(R600AluOp op) {
    return r600_alu_info[op].slots[R600_CHIP_R700] == R600_SLOTS_REDUCTION;
}

/* The cells that an index from this one can reach. */
static inline TempId first_reachable_cell(const Code *code, TempId cell, uint32_t *count) {
    const CellArray *array = &code->arrays.items[temp_at(code, cell)->array];
    *count = array->length;
    return cell - (cell - array->first) % array->length;
}

/* Finds `key` in a small set, such as a group's literals, or adds it. Returns `capacity` if there is no room. */
static inline unsigned claim(uint32_t *keys, uint8_t *count, unsigned capacity, uint32_t key) {
    unsigned index = 0;
    while (index < *count && keys[index] != key)
        index++;
    if (index == *count && index < capacity)
        keys[(*count)++] = key;
    return index;
}

/* ---- code.c ---- */

void r600_code_start(Code *code, Job *job, R600Chip chip, swz_stage stage, uint32_t expected_nodes);
TempId r600_new_temp(Code *code);
VectorId r600_new_vector(Code *code);
void r600_join_vector(Code *code, VectorId vector, TempId temp);
void r600_set_channel(Code *code, TempId temp, unsigned channel);

/* Copies the sources, and leaves room for one more. The pointer holds until the next node is added. */
Node *r600_add_node(Code *code, NodeKind kind, unsigned op, const Operand *sources, unsigned count);

/* Adds a MOV to `result`, or to a new temporary if that is none. */
Operand r600_add_move(Code *code, TempId result, Operand source);

/* For a pass that writes the stream anew: empties it, and gives what it held. */
const Node *r600_take_nodes(Code *code, uint32_t *count);

/* The SEL that gives these bits with no literal, or R600_SOURCE_LITERAL. */
unsigned r600_literal_select(uint32_t bits);

/* A comparison can give a mask of all ones, give 1.0, set the predicate, or kill. */
typedef enum TestForm { TEST_MASK, TEST_NUMBER, TEST_PREDICATE, TEST_KILL, TEST_FORM_COUNT } TestForm;
typedef enum Domain { DOMAIN_FLOAT, DOMAIN_INT, DOMAIN_UINT, DOMAIN_COUNT } Domain;
typedef enum Relation { IS_EQUAL, IS_UNEQUAL, IS_GREATER, IS_AT_LEAST, RELATION_COUNT } Relation;

typedef struct Test {
    Relation relation;
    Domain domain;
    Operand a, b;
} Test;

/* TEST_NUMBER is only for floats. */
R600AluOp r600_test_op(Test test, TestForm form);

/* Returns false unless the node is a comparison in that form. */
bool r600_node_test(const Node *node, TestForm form, Test *test);

/* An ordering of floats is false of NaN, and so is its opposite. */
Test r600_opposite_test(Test test);

static inline bool has_exact_opposite(Test test) {
    return test.domain != DOMAIN_FLOAT || test.relation <= IS_UNEQUAL;
}

/* ---- Passes ---- */

/* combine.c. The first also counts each temporary's uses, which the second needs and keeps. */
void r600_remove_dead_nodes(Code *code);
void r600_combine(Code *code);

/* legalise.c: adds the moves that let each node be encoded. */
void r600_legalise(Code *code);

/* coalesce.c: a phi and its operands share a temporary where they can, and edges become moves where they cannot. */
void r600_coalesce(Code *code);

/* branches.c: an arm that only breaks becomes a conditional BREAK, and empty arms go, with their ELSE. */
void r600_simplify_branches(Code *code);

#endif
