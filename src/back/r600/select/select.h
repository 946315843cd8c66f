/* Instruction selection: from a lowered stage to scalar nodes. An IR value becomes the list of its scalars. */
#ifndef BACK_R600_SELECT_SELECT_H
#define BACK_R600_SELECT_SELECT_H

#include "back/common/places.h"
#include "back/r600/generate.h"
#include "back/r600/select/emit.h"

/* A place, and what is added to it at run time. */
typedef struct Address {
    Place place;
    CellArrayId array;  /* of a local or a private variable */
    Operand index;      /* in vectors */
    Operand word_index; /* in words, for the strides of a block that is packed more tightly than std140 */
} Address;

typedef struct Construct {
    Value end;         /* its END_IF or END_LOOP */
    uint32_t edges;    /* how many have led to its end so far */
    uint32_t in_reach; /* as the emitter had it at the start */
    uint32_t loop;     /* the index of the innermost open loop, which may be this */
} Construct;

typedef struct Selector {
    Emitter emitter;
    Code *code;
    Module *module;
    const Function *function;
    const Resources *resources;
    Position position;
    Operand **values, **constants; /* by Value, in the function and among the globals */
    Address **addresses;           /* by Value */
    Placer placer;
    CellArrayId *private_arrays; /* by variable */
    Array(Construct) open;
    TempId killed; /* a cell, where a loop may follow a discard */
    bool kills;
    unsigned next_array_channel;

    TempId inputs[VARYING_SLOT_COUNT][4];
    uint32_t input_flags[VARYING_SLOT_COUNT]; /* QualifierFlags */
    Operand outputs[VARYING_SLOT_COUNT][4];
    uint32_t clip_distance_count;
} Selector;

static inline const Binding *r600_binding_of(const Selector *selector, const Variable *variable) {
    return &selector->resources->bindings[global_inst(selector->module, variable->value)->immediate];
}

/* ---- walk.c ---- */

/* Everything but the exports. */
void r600_select_stage(Selector *selector, Code *code, Module *module, const Resources *resources);

const Operand *r600_operands_of(Selector *selector, Value value);

/* Fails the job with "the R600 and R700 have no `feature`". */
COLD _Noreturn void r600_fail_lacking(const Selector *selector, const char *feature);

/* Each of these fills `result` with the instruction's scalars. */

/* arithmetic.c */
void r600_select_arithmetic(Selector *selector, const Inst *inst, Operand *result);

/* fetch.c */
void r600_select_texture(Selector *selector, const Inst *inst, Operand *result);
void r600_select_derivative(Selector *selector, const Inst *inst, Operand *result);
void r600_fetch_from_block(Selector *selector, unsigned bank, Operand index, uint32_t vector, Operand result[4]);

/* memory.c */
void r600_select_place(Selector *selector, Value value);
Address r600_address_of(Selector *selector, Value place);
void r600_select_load(Selector *selector, const Inst *inst, Operand *result);
void r600_select_store(Selector *selector, const Inst *inst);
void r600_initialise_privates(Selector *selector);

/* ---- interface.c ---- */

Operand r600_read_input(Selector *selector, const Place *place, unsigned component);
void r600_write_output(Selector *selector, const Place *place, unsigned component, Operand value);

void r600_add_exports(Selector *selector, const Linkage *linkage, R600Shader *shader);

/* Once dead nodes are gone: gives registers to the inputs that are still read. A pixel shader fills `linkage`. */
void r600_place_inputs(Selector *selector, Linkage *linkage, R600Shader *shader);

#endif
