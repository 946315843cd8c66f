/* Takes encoded words apart, for the disassembler and the simulator. Nothing here trusts the words. */
#ifndef BACK_R600_DECODE_H
#define BACK_R600_DECODE_H

#include "back/r600/isa.h"

typedef struct R600Code {
    const uint8_t *bytes; /* little-endian words, at any alignment */
    size_t size;
    R600Chip chip;
} R600Code;

typedef struct R600KcacheWindow {
    uint8_t mode, bank, line;
} R600KcacheWindow;

typedef struct R600DecodedCf {
    uint32_t words[R600_SLOT_WORDS];
    R600CfOp op;
    R600CfForm form;
    uint32_t address; /* of the clause or the branch's target */
    uint32_t count;   /* ALU slots, fetches, or registers exported */
    bool ends_program;
    R600KcacheWindow kcache[2];
} R600DecodedCf;

typedef struct R600DecodedSource {
    uint16_t select;
    uint8_t channel;
    bool relative, negate, absolute;
} R600DecodedSource;

typedef struct R600DecodedAlu {
    R600AluOp op;
    R600DecodedSource sources[3];
    uint8_t slot, gpr, channel;
    uint8_t index_mode, predicate, omod, bank_swizzle;
    bool writes, relative, clamp, updates_mask, updates_predicate;
} R600DecodedAlu;

typedef struct R600DecodedGroup {
    R600DecodedAlu instructions[R600_SLOT_COUNT];
    uint32_t literals[R600_MAX_GROUP_LITERALS];
    uint8_t count;
    uint8_t slots; /* the group's length, literals included */
} R600DecodedGroup;

/* Each returns NULL, or what is wrong with the code. Addresses count slots. */

/* Also makes sure that the instruction's clause lies inside the code. */
const char *r600_decode_cf(const R600Code *code, uint32_t address, R600DecodedCf *cf);

/* Decodes the group that starts `offset` slots into the ALU clause of `cf`. */
const char *r600_decode_group(const R600Code *code, const R600DecodedCf *cf, uint32_t offset, R600DecodedGroup *group);

/* Reads fetch number `index` of the clause of `cf`. */
const char *r600_decode_fetch(const R600Code *code, const R600DecodedCf *cf, uint32_t index,
                              uint32_t words[R600_FETCH_WORDS]);

/* Reads a field that holds a two's complement number. */
int r600_get_signed(const uint32_t *words, R600Field field);

#endif
