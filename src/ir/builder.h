/* Appends to a function. It folds constants, links markers, and drops unreachable code: there, what would give a value
 * gives an undefined one of the right type. */
#ifndef IR_BUILDER_H
#define IR_BUILDER_H

#include "ir/constant.h"

typedef struct OpenConstruct {
    Value first, latest;      /* markers; none if the construct is unreachable */
    uint32_t breakable, loop; /* the innermost of each in Builder.open, plus one */
    uint8_t op;               /* of the first marker */
    bool exit_reached, continuing_reached, has_default;
} OpenConstruct;

typedef struct Builder {
    Module *module;
    Function *function;
    Position position; /* given to each new instruction */
    uint8_t flags;     /* likewise: its precision and INST_PRECISE */
    bool reachable;
    bool specializing; /* what does not fold becomes an expression on specialization constants */
    Array(OpenConstruct) open;
} Builder;

/* Gives the function a new, empty body, with room for `expected` instructions. */
void builder_start(Builder *builder, Function *function, uint32_t expected);

/* Offers the memory of a body that has been copied, and that nothing will read again, to the next builder_start(). */
void recycle_body(Module *module, Stream body);

/* Like builder_start(), but in `room` while the body fits there. builder_leave_room() hands back what it did not need.
 */
void builder_start_in(Builder *builder, Function *function, Stream *room);
void builder_leave_room(Builder *builder, Stream *room);

/* Appends exactly this. Not for markers, jumps and WHILE. */
Value build_unfolded(Builder *builder, Op op, const Type *type, uint32_t immediate, const Value *values,
                     uint32_t count);

/* Likewise, unless it can be evaluated. */
Value build(Builder *builder, Op op, const Type *type, uint32_t immediate, const Value *values, uint32_t count);

/* Appends a marker, a jump or WHILE, and gives its Value, or none where it is unreachable. END_IF supplies a missing
 * ELSE, END_LOOP a missing CONTINUING, and END_SWITCH a missing DEFAULT, whose edge to the end is the last. */
Value build_control(Builder *builder, Op op, const Value *values, uint32_t count);

static inline Value build_marker(Builder *builder, Op op) {
    return build_control(builder, op, NULL, 0);
}

static inline Value build_branch(Builder *builder, Op op, Value value) {
    return build_control(builder, op, &value, 1);
}

static inline Value build1(Builder *builder, Op op, const Type *type, Value a) {
    return build(builder, op, type, 0, &a, 1);
}

static inline Value build2(Builder *builder, Op op, const Type *type, Value a, Value b) {
    return build(builder, op, type, 0, (Value[]){a, b}, 2);
}

static inline Value build3(Builder *builder, Op op, const Type *type, Value a, Value b, Value c) {
    return build(builder, op, type, 0, (Value[]){a, b, c}, 3);
}

static inline const Type *built_type(const Builder *builder, Value value) {
    return type_of(builder->function, value);
}

/* These work out the result's type, and give back an operand where there is nothing to do. */
Value build_unary(Builder *builder, Op op, Value a);           /* for TRAIT_SAME and TRAIT_TEST */
Value build_binary(Builder *builder, Op op, Value a, Value b); /* likewise, and shifts */
Value build_select(Builder *builder, Value condition, Value if_true, Value if_false);
Value build_convert(Builder *builder, Value value, Scalar scalar);
Value build_extract(Builder *builder, Value composite, uint32_t index); /* a scalar is its own part 0 */
Value build_insert(Builder *builder, Value composite, Value part, uint32_t index);
Value build_swizzle(Builder *builder, Value value, uint32_t lanes, unsigned count);
Value build_splat(Builder *builder, Value value, unsigned count); /* leaves a vector as it is */
Value build_construct(Builder *builder, const Type *type, const Value *parts, uint32_t count);

Value build_local(Builder *builder, const Type *type, NameId name);
Value build_member(Builder *builder, Value place, uint32_t index);
Value build_index(Builder *builder, Value place, Value index);
Value build_part(Builder *builder, Value place, uint32_t index); /* a member, or a constant index */
Value build_load(Builder *builder, Value place);
void build_masked_store(Builder *builder, Value place, Value value, unsigned mask);

static inline void build_store(Builder *builder, Value place, Value value) {
    build_masked_store(builder, place, value, 0);
}

#endif
