/* The steps that lower.c puts together. One that gives a bool says whether it changed anything. */
#ifndef LOWER_PASSES_H
#define LOWER_PASSES_H

#include "ir/rewrite.h"
#include "lower/lower.h"
#include "opt/structure.h"

/* Kinds of indirect addressing besides swz_lowering's, in the same set of bits. */
enum {
    LOWER_INDIRECT_TABLE = 1 << 16,     /* a constant array */
    LOWER_INDIRECT_COMPONENT = 1 << 17, /* a vector in any storage, or a matrix that is stored by rows */
    LOWER_INDIRECT_RESOURCE = 1 << 18,  /* an array of samplers or of uniform blocks */
    LOWER_INDIRECT_VARYING = 1 << 19,   /* an input, but not the choice of its vertex */
    LOWER_REGIONS = 1 << 20
};

/* Removes every REGION, and those of switch, continue and early returns from main that are lacked. Needs no phis. */
void lower_jumps(Function *function, unsigned lacks);

/* Runs both arms of every if, and makes their effects conditional. Needs no phis, switches, regions or continues. */
void lower_ifs(Function *function);

/* Turns WHILE, and END_LOOP's condition, into ifs with breaks. Needs no continues. */
void lower_loop_exits(Function *function);

/* `if (!condition) break;` */
void build_break_unless(Builder *builder, Value condition);

/* Replaces a variable index by a choice among all the elements. */
bool lower_indirect(Function *function, unsigned lacks);

/* Puts a private variable in the place of each output, and stores private variables' initializers. Needs no calls. */
bool shadow_outputs(Module *module);

/* Spells out the operations that a machine lacks. */
bool lower_operations(Function *function, unsigned lacks, unsigned features);

/* Only pow(), for a target that has all else. */
bool lower_pow(Function *function);

/* For a machine without FEATURE_INTEGERS. It must come last, since the optimiser would undo it. */
void lower_integers(Function *function, unsigned features);

#endif
