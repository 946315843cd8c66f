/* The parameter table of one stage: which register, sampler or buffer holds each uniform that the code uses. */
#ifndef BACK_COMMON_PARAMETERS_H
#define BACK_COMMON_PARAMETERS_H

#include "back/common/places.h"

/* The registers of a variable that is indexed at run time. */
typedef struct ParameterRange {
    uint32_t first, count;
} ParameterRange;

typedef struct ParameterTable {
    Module *module;
    bool floats_only; /* initial values of integers and bools are given as floats */
    /* May bind state to something that the device supplies, by setting `binding` and `channel`. */
    void (*bind_state)(Arena *arena, swz_parameter *parameter);

    Array(swz_parameter) entries;
    Array(ParameterRange) ranges;
    uint32_t register_count, sampler_count, block_count;
    Array(swz_parameter) immediates; /* `initializer` is set by publish_parameters() */
    WordArray immediate_bits;        /* four to a register */

    /* Private. */
    bool *indexed;  /* by variable */
    WordArray keys; /* two for each entry */
    HashIndex index, immediate_index;
    uint32_t partial[4]; /* 1 + a register with so many channels taken */
} ParameterTable;

/* Notes which variables the stage's main indexes at run time. Those are laid out whole; the rest take a place for each
 * vector when it is first asked for, and short vectors share registers. */
void parameters_start(ParameterTable *table, Module *module);

/* For a scalar or a vector in a loose uniform, in built-in state or in a constant table: 4 * register + channel. */
uint32_t parameter_offset(ParameterTable *table, const Place *place);

/* Samplers and uniform blocks are numbered from 0, in the order of their first use. */
uint32_t parameter_sampler(ParameterTable *table, const Place *place);
uint32_t parameter_block(ParameterTable *table, const Place *place);

/* Finds or makes an immediate register that holds all of up to four values, and gives the channel of each. */
uint32_t pool_immediates(ParameterTable *table, const uint32_t *bits, unsigned count, uint8_t *channels);

/* Whether the bits are likelier to be a float than an integer. */
bool looks_like_float(uint32_t bits);

/* A scalar constant as a register holds it. With integers, true has every bit set. */
uint32_t register_bits(const Module *module, Value constant, bool floats_only);

/* Adds the table to the reflection. */
void publish_parameters(const ParameterTable *table, swz_reflection *reflection);

#endif
