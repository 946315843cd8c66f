/* Scheduled code: control-flow steps, whose clauses are groups or fetches. */
#ifndef BACK_R600_SCHEDULE_SCHEDULE_H
#define BACK_R600_SCHEDULE_SCHEDULE_H

#include "back/r600/code.h"

typedef struct Instruction {
    Operand sources[3];
    TempId result;
    uint8_t op, omod, slot, channel, bank_swizzle;
    uint8_t allowed_channels;
    bool clamp, writes_indexed;
} Instruction;

/* The part of a constant buffer that a clause can read: two lines of the cache. */
typedef struct Window {
    uint8_t bank, line;
} Window;

/* What a group reads besides registers. The windows are those of its clause so far. */
typedef struct Constants {
    uint32_t literals[R600_MAX_GROUP_LITERALS];
    uint32_t ports[4];
    Window windows[2];
    uint8_t literal_count, port_count, window_count;
} Constants;

typedef struct Group {
    Instruction instructions[R600_SLOT_COUNT]; /* once closed, in the order of their slots */
    Constants constants;
    uint8_t count;
    uint8_t trans; /* which instruction is in slot t; R600_SLOT_COUNT for none */
} Group;

static inline unsigned group_slots(const Group *group) {
    return group->count + (group->constants.literal_count + 1u) / 2;
}

typedef struct Step {
    R600CfOp op;           /* NOP: the step has been dropped */
    uint32_t first, count; /* of an ALU clause, its groups; of a fetch clause or an export, its entries of `nodes` */
    uint32_t slots;        /* of a clause */
    uint32_t target;       /* a step */
    uint8_t pop_count;
} Step;

typedef struct Schedule {
    Array(Step) steps;
    Array(Group) groups;
    WordArray nodes;
    uint32_t stack_size;
} Schedule;

static inline bool is_alu_clause(const Step *step) {
    return r600_cf_info[step->op].form == R600_FORM_ALU;
}

/* ---- group.c ---- */

/* Adds all of the instructions, or none. */
bool r600_group_add(const Code *code, Group *group, const Instruction *instructions, unsigned count);

/* Fixes each result's channel, preferring the least busy, and encodes the sources that are not registers. */
void r600_group_close(Code *code, Group *group, const uint32_t busy[4]);

/* ---- Passes ---- */

/* flow.c */
void r600_schedule(Code *code, Schedule *schedule);

/* ../allocate.c: gives each temporary that needs one a register, and returns how many the shader must declare. */
uint32_t r600_allocate(Code *code, const Schedule *schedule);

/* ../encode.c */
WordArray r600_encode(const Code *code, const Schedule *schedule);

#endif
