/* A vec4 program, and the steps that make it.
 *
 * Until registers are allocated, each lane of an operand names its own scalar, wherever that is, with its own sign. So
 * swizzles, constructors and negation cost nothing, and copies are propagated per channel by never being made. Scalars
 * that must share a register form a group; only what cannot join one is moved. */
#ifndef BACK_VEC4_PROGRAM_H
#define BACK_VEC4_PROGRAM_H

#include "back/common/registers.h"
#include "back/vec4/vec4.h"
#include "base/number.h"

typedef enum Opcode {
#define OPCODE(id, sources, shape, traits) VEC4_##id,
#include "back/vec4/opcodes.def"
#undef OPCODE
    VEC4_OPCODE_COUNT
} Opcode;

typedef enum Shape {
    SHAPE_LANES,  /* each lane of the result comes from that lane of each source */
    SHAPE_SCALAR, /* one result from lane 0 of each source */
    SHAPE_DOT,    /* one result from several lanes */
    SHAPE_FIXED,  /* lane i of the result goes in channel i */
    SHAPE_EFFECT,
    SHAPE_CONTROL
} Shape;

typedef enum OpcodeTrait {
    OPCODE_COMMUTES = 1 << 0, /* in its first two sources */
    OPCODE_SATURATES = 1 << 1,
    OPCODE_OF_BITS = 1 << 2, /* its sources take no modifiers */
    OPCODE_SAMPLES = 1 << 3,
    OPCODE_WRITES_ALL = 1 << 4 /* virglrenderer needs all of the result in the mask */
} OpcodeTrait;

typedef struct OpcodeInfo {
    char name[16];
    uint8_t sources, shape, traits;
} OpcodeInfo;

extern const OpcodeInfo vec4_opcodes[VEC4_OPCODE_COUNT];

typedef enum File {
    FILE_NONE,      /* a lane that is unused, or a value that is undefined */
    FILE_TEMPORARY, /* before allocation, `index` is a scalar's number */
    FILE_ARRAY,     /* temporaries that are indexed; before allocation, `dimension` says which array */
    FILE_INPUT,     /* `dimension` is the vertex */
    FILE_OUTPUT,
    FILE_SYSTEM_VALUE,
    FILE_PARAMETER, /* `dimension` is 0, or 1 + a uniform block's number */
    FILE_IMMEDIATE, /* before allocation, `index` holds the bits */
    FILE_ADDRESS    /* register 0 moves an index, and register 1 a dimension */
} File;

typedef enum Modifier {
    MODIFIER_NEGATE = 1 << 0,
    MODIFIER_ABSOLUTE = 1 << 1, /* applied first */
    MODIFIER_RELATIVE = 1 << 2,
    MODIFIER_RELATIVE_DIMENSION = 1 << 3,
    MODIFIERS_ARITHMETIC = MODIFIER_NEGATE | MODIFIER_ABSOLUTE,
    MODIFIERS_RELATIVE = MODIFIER_RELATIVE | MODIFIER_RELATIVE_DIMENSION
} Modifier;

typedef struct Lane {
    uint32_t index;
    unsigned file : 4, channel : 2, modifiers : 4, dimension : 22;
} Lane;

typedef struct Operand {
    Lane lanes[4];
} Operand;

typedef struct Instruction {
    uint8_t opcode;
    bool saturate, precise;
    bool pinned; /* a move that must stay as it is, for a register that takes nothing else */
    uint8_t sampler;
    bool has_offset;
    int8_t offset[3]; /* in texels; at last, channels of an immediate register */
    uint32_t offset_register;
    Position position;
    /* Goes up at each change to an address register or an array, and at each block. A read of either may move within
     * its epoch. */
    uint32_t epoch;
    Operand result, sources[3];
} Instruction;

typedef Array(Instruction) Code;

typedef struct ScalarInfo {
    uint32_t definition; /* the instruction's index; of a phi, the last copy's */
    uint32_t uses;
    uint32_t component; /* a scalar whose channel it shares, or itself: see component_of() */
    uint32_t group;     /* of one that is its own component */
    uint8_t lane;
    uint8_t allowed; /* a mask of channels */
} ScalarInfo;

/* Components that will lie in one register. */
typedef struct Group {
    uint32_t members[4];
    uint32_t count;
} Group;

typedef struct TemporaryArray {
    uint32_t length;
    uint32_t declared; /* the epoch from which it is live */
    uint8_t width;
} TemporaryArray;

/* TGSI's names for what an input or an output is. */
/* clang-format off */
#define SEMANTICS(X)                                                                                                   \
    X(GENERIC) X(POSITION) X(COLOR) X(BCOLOR) X(FOG) X(PSIZE) X(NORMAL) X(FACE) X(PRIM_ID) X(INSTANCEID) X(VERTEXID)   \
    X(STENCIL) X(CLIPDIST) X(CLIPVERTEX) X(TEXCOORD) X(PCOORD) X(VIEWPORT_INDEX) X(LAYER) X(SAMPLEID) X(SAMPLEPOS)     \
    X(SAMPLEMASK) X(INVOCATIONID)
/* clang-format on */

typedef enum Semantic {
#define X(id) SEMANTIC_##id,
    SEMANTICS(X)
#undef X
} Semantic;

/* One register of the interface. */
typedef struct Port {
    uint8_t file, semantic;
    uint16_t semantic_index, index;
    uint32_t flags; /* QualifierFlag */
} Port;

struct Vec4Program {
    Module *module;
    Arena *arena;
    Vec4Device device;
    bool exact;
    VaryingPacking *packing;
    Code code;

    Array(Port) ports;
    Array(const Type *) samplers;
    ParameterTable parameters;
    uint32_t clip_distances[2], cull_distances[2]; /* their numbers, in and out */
    uint32_t address_count;
    bool broadcasts_color;

    Array(ScalarInfo) scalars;
    Array(Group) groups;
    Array(TemporaryArray) arrays;

    /* Once registers are allocated. Arrays lie from the first to just before the end. */
    uint32_t temporary_count, arrays_first, arrays_end;
};

#define FOR_EACH_LANE(lane, operand)                                                                                   \
    for (Lane *lane = (Lane *)(operand)->lanes; lane != (operand)->lanes + 4; lane++)                                  \
        if (lane->file)

/* Each lane that an instruction reads. */
#define FOR_EACH_READ(lane, instruction)                                                                               \
    for (unsigned lane##_source = 0; lane##_source < vec4_opcodes[(instruction)->opcode].sources; lane##_source++)     \
        FOR_EACH_LANE (lane, &(instruction)->sources[lane##_source])

static inline const OpcodeInfo *info_of(const Instruction *instruction) {
    return &vec4_opcodes[instruction->opcode];
}

static inline Lane temporary_lane(uint32_t scalar) {
    return (Lane){scalar, FILE_TEMPORARY};
}

static inline Lane bits_lane(uint32_t bits) {
    return (Lane){bits, FILE_IMMEDIATE};
}

static inline Lane float_lane(float number) {
    return bits_lane(float_to_bits(number));
}

enum { SIGN_BIT_SHIFT = 31 };

static inline Lane negated_lane(Lane lane) {
    if (lane.file == FILE_IMMEDIATE)
        lane.index ^= 1u << SIGN_BIT_SHIFT;
    else
        lane.modifiers ^= MODIFIER_NEGATE;
    return lane;
}

static inline Lane absolute_lane(Lane lane) {
    if (lane.file == FILE_IMMEDIATE)
        lane.index &= ~(1u << SIGN_BIT_SHIFT);
    else
        lane.modifiers = (lane.modifiers & ~MODIFIER_NEGATE) | MODIFIER_ABSOLUTE;
    return lane;
}

/* As `lane` would be with the arithmetic modifiers of another on top. */
static inline Lane modified_like(Lane lane, Lane other) {
    lane = other.modifiers & MODIFIER_ABSOLUTE ? absolute_lane(lane) : lane;
    return other.modifiers & MODIFIER_NEGATE ? negated_lane(lane) : lane;
}

/* The same but for the index and the channel. */
static inline bool same_kind(Lane a, Lane b) {
    return a.file == b.file && a.modifiers == b.modifiers && a.dimension == b.dimension;
}

static inline bool same_lane(Lane a, Lane b) {
    return same_kind(a, b) && a.index == b.index && a.channel == b.channel;
}

/* Its value depends on when it is read. */
static inline bool is_volatile(Lane lane) {
    return lane.file == FILE_ARRAY || lane.modifiers & MODIFIERS_RELATIVE;
}

static inline Lane first_lane(const Operand *operand) {
    FOR_EACH_LANE (lane, operand)
        return *lane;
    return (Lane){0};
}

static inline unsigned lane_count(const Operand *operand) {
    unsigned count = 0;
    FOR_EACH_LANE (lane, operand)
        count++;
    return count;
}

/* The sources whose lanes go with the result's. */
static inline unsigned sources_by_lane(const Instruction *instruction) {
    return info_of(instruction)->shape == SHAPE_LANES ? info_of(instruction)->sources : 0;
}

/* Empties an instruction's lanes, and gives it as it was. */
static inline Instruction take_lanes(Instruction *instruction) {
    Instruction old = *instruction;
    instruction->result = (Operand){0};
    memset(instruction->sources, 0, sources_by_lane(instruction) * sizeof(Operand));
    return old;
}

/* Makes one lane compute what a lane of another instruction does. */
static inline void put_lane(Instruction *instruction, unsigned lane, Lane result, const Instruction *from,
                            unsigned from_lane) {
    instruction->result.lanes[lane] = result;
    FOR_RANGE (source, sources_by_lane(instruction))
        instruction->sources[source].lanes[lane] = from->sources[source].lanes[from_lane];
}

static inline ScalarInfo *scalar_of(const Vec4Program *program, Lane lane) {
    return &program->scalars.items[lane.index];
}

/* ---- groups.c ---- */

/* In no group yet. */
uint32_t new_scalar(Vec4Program *program, unsigned allowed);

/* Puts scalars that are in none into a new group. */
void group_result(Vec4Program *program, const Operand *result);

uint32_t component_of(const Vec4Program *program, uint32_t scalar);
Group *group_of(const Vec4Program *program, uint32_t scalar);

/* Whether one operand can hold both lanes as things stand. */
bool share_register(const Vec4Program *program, Lane a, Lane b);

typedef struct ComponentPair {
    uint32_t first, second;
} ComponentPair;

/* Makes one group of two scalars' groups, in which each pair of components becomes one, if that fits a register. A
 * pair's first is from the first group, and stays; no component is in two pairs. */
bool unite_groups(Vec4Program *program, uint32_t first, uint32_t second, const ComponentPair *pairs, unsigned count);

/* By component; an array's follows the last scalar's. An instruction's time is twice its index, plus 2. */
LiveRange *measure_live_ranges(Vec4Program *program);

/* ---- dead_lanes.c ---- */

/* An instruction that loses its last lane becomes a NOP. */
void drop_lane(Instruction *instruction, unsigned lane);

/* ---- allocate.c ---- */

/* Fails the job if the device has fewer. */
void check_temporaries(const Vec4Program *program, uint32_t need, Position position);

/* ---- The steps, in their order ---- */

void select_instructions(Vec4Program *program);
void remove_dead_lanes(Vec4Program *program); /* and counts uses */
void fuse_instructions(Vec4Program *program);
void coalesce_phis(Vec4Program *program);
void gather_operands(Vec4Program *program);
void forward_outputs(Vec4Program *program);
void merge_lanes(Vec4Program *program);
void assign_registers(Vec4Program *program);
void tidy_moves(Vec4Program *program);

#endif
