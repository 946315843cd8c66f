/* Instruction selection: what its files share. An IR value is the list of its scalars' lanes. */
#ifndef BACK_VEC4_SELECTOR_H
#define BACK_VEC4_SELECTOR_H

#include "back/vec4/program.h"
#include "ir/constant.h"

/* A place, with the parts of its address that are known only at run time. */
typedef struct Access {
    Place place;
    uint32_t array; /* 1 + its TemporaryArray, or 0 */
    Lane offset;    /* in registers */
    Lane vertex;
} Access;

typedef struct Selector {
    Vec4Program *program;
    Module *module;
    const Function *function;
    Arena *scratch;
    Lane **values;      /* by the function's Value */
    Access **places;    /* likewise */
    Access **variables; /* by index, once named */
    Placer placer;
    Position position;
    bool precise;
    uint32_t epoch;
    Lane addresses[2]; /* what the address registers hold, if that is known */
} Selector;

static inline Lane defined_lane(Lane lane) {
    return lane.file ? lane : bits_lane(0);
}

static inline Operand splat_operand(Lane lane, unsigned width) {
    Operand result = {0};
    FOR_RANGE (index, width)
        result.lanes[index] = lane;
    return result;
}

static inline Operand negated(Operand source) {
    FOR_EACH_LANE (lane, &source)
        *lane = negated_lane(*lane);
    return source;
}

/* ---- select.c ---- */

const Lane *lanes_of(Selector *selector, Value value);

/* A scalar serves every lane. An undefined lane is zero. */
Operand operand_of(Selector *selector, Value value, unsigned width);

/* Appends an instruction with as many sources as its opcode has, and with no result. It holds until the next one. */
Instruction *emit_opcode(Selector *selector, Opcode opcode, const Operand *sources);

/* Gives an instruction new scalars for the lanes in a mask. */
Operand give_result(Selector *selector, Instruction *instruction, unsigned mask);

/* The result is as wide as the first source, except a dot product's. */
Operand compute(Selector *selector, Opcode opcode, const Operand *sources);

static inline Operand compute1(Selector *selector, Opcode opcode, Operand a) {
    return compute(selector, opcode, &a);
}

static inline Operand compute2(Selector *selector, Opcode opcode, Operand a, Operand b) {
    return compute(selector, opcode, (Operand[]){a, b});
}

static inline Operand compute3(Selector *selector, Opcode opcode, Operand a, Operand b, Operand c) {
    return compute(selector, opcode, (Operand[]){a, b, c});
}

/* Moves a value to a temporary, by a move that no later step folds away. */
Operand pinned_copy(Selector *selector, Operand value);

/* "`what` has no equivalent in TGSI", or in ARB programs. */
COLD _Noreturn void refuse_feature(const Selector *selector, const char *what);

/* ---- select_arithmetic.c ---- */

Operand select_arithmetic(Selector *selector, const Inst *inst);
/* `finite` promises that neither value is infinite or NaN. */
Operand select_choice(Selector *selector, Value condition, Operand if_true, Operand if_false, bool finite);
void select_discard(Selector *selector, Value condition);

/* Something that is not zero just where a bool is true. */
Operand select_test(Selector *selector, Value condition, unsigned width);

/* ---- select_memory.c ---- */

void start_memory(Selector *selector);
Access *select_place(Selector *selector, const Inst *inst);
Access *access_of(Selector *selector, Value place);
void select_load(Selector *selector, const Inst *load, Lane *lanes);
void select_store(Selector *selector, const Inst *store);

/* Moves the lanes that are both wanted and defined. */
Instruction *emit_masked_move(Selector *selector, Operand target, Operand value);

/* ---- select_interface.c ---- */

/* Of a scalar or a vector. */
Operand select_input(Selector *selector, const Access *access);
Operand select_interpolation(Selector *selector, const Inst *inst);
void select_output(Selector *selector, const Place *place, Operand value);

/* ---- select_texture.c ---- */

Operand select_texture(Selector *selector, const Inst *inst);

/* ---- arb_state.c ---- */

void bind_vertex_state(Arena *arena, swz_parameter *parameter);
void bind_fragment_state(Arena *arena, swz_parameter *parameter);

#endif
