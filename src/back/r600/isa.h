/* The R600 and R700 instruction sets: every operation, and where each field lies in an instruction's words.
 * Names are those that Wii U tools print. The double-precision operations are left out: not every chip has them. */
#ifndef BACK_R600_ISA_H
#define BACK_R600_ISA_H

#include "base/common.h"

typedef enum R600Chip { R600_CHIP_R600, R600_CHIP_R700, R600_CHIP_COUNT } R600Chip;

enum {
    R600_GPR_COUNT = 128,
    R600_FIRST_CLAUSE_TEMPORARY = 124, /* not counted in NUM_GPRS, and lost at the end of an ALU clause */
    R600_CONSTANT_FILE_SIZE = 256,
    R600_CONSTANT_BUFFER_COUNT = 16,
    R600_VECTOR_BYTES = 16,
    R600_KCACHE_LINE_SIZE = 16,      /* vec4s */
    R600_MAX_ALU_CLAUSE_SLOTS = 128, /* literal pairs included */
    R600_MAX_GROUP_LITERALS = 4,
    R600_MAX_PARAMETERS = 32,
    R600_MAX_COLOUR_TARGETS = 8,
    R600_SLOT_WORDS = 2, /* an ALU or control-flow instruction, or a literal pair; the unit of every ADDR */
    R600_FETCH_WORDS = 4,
};

static inline unsigned r600_max_fetch_clause_length(R600Chip chip) {
    return chip == R600_CHIP_R600 ? 8 : 16;
}

/* ---- Fields ---- */

#define R600_FIELD(word, high, low) ((word) << 10 | ((high) - (low)) << 5 | (low))

typedef enum R600Field {
    /* Control flow. INST, WHOLE_QUAD_MODE and BARRIER serve all three forms; exports also have END_OF_PROGRAM and
     * VALID_PIXEL_MODE. COUNT_3 is R700's fourth bit of COUNT. Every count is stored less one. */
    R600_CF_FIELD_ADDR = R600_FIELD(0, 31, 0),
    R600_CF_FIELD_POP_COUNT = R600_FIELD(1, 2, 0),
    R600_CF_FIELD_CONST = R600_FIELD(1, 7, 3),
    R600_CF_FIELD_COND = R600_FIELD(1, 9, 8),
    R600_CF_FIELD_COUNT = R600_FIELD(1, 12, 10),
    R600_CF_FIELD_CALL_COUNT = R600_FIELD(1, 18, 13),
    R600_CF_FIELD_COUNT_3 = R600_FIELD(1, 19, 19),
    R600_CF_FIELD_END_OF_PROGRAM = R600_FIELD(1, 21, 21),
    R600_CF_FIELD_VALID_PIXEL_MODE = R600_FIELD(1, 22, 22),
    R600_CF_FIELD_INST = R600_FIELD(1, 29, 23),
    R600_CF_FIELD_WHOLE_QUAD_MODE = R600_FIELD(1, 30, 30),
    R600_CF_FIELD_BARRIER = R600_FIELD(1, 31, 31),

    /* Control flow that starts an ALU clause. COUNT overlaps the low bits of INST, which are zero in R600CfOp. */
    R600_CLAUSE_FIELD_ADDR = R600_FIELD(0, 21, 0),
    R600_CLAUSE_FIELD_KCACHE_BANK0 = R600_FIELD(0, 25, 22),
    R600_CLAUSE_FIELD_KCACHE_BANK1 = R600_FIELD(0, 29, 26),
    R600_CLAUSE_FIELD_KCACHE_MODE0 = R600_FIELD(0, 31, 30),
    R600_CLAUSE_FIELD_KCACHE_MODE1 = R600_FIELD(1, 1, 0),
    R600_CLAUSE_FIELD_KCACHE_ADDR0 = R600_FIELD(1, 9, 2),
    R600_CLAUSE_FIELD_KCACHE_ADDR1 = R600_FIELD(1, 17, 10),
    R600_CLAUSE_FIELD_COUNT = R600_FIELD(1, 24, 18),
    R600_CLAUSE_FIELD_USES_WATERFALL = R600_FIELD(1, 25, 25),

    /* Control flow that exports. SEL holds four channel selects; memory writes have ARRAY_SIZE and COMP_MASK there. */
    R600_EXPORT_FIELD_ARRAY_BASE = R600_FIELD(0, 12, 0),
    R600_EXPORT_FIELD_TYPE = R600_FIELD(0, 14, 13),
    R600_EXPORT_FIELD_GPR = R600_FIELD(0, 21, 15),
    R600_EXPORT_FIELD_REL = R600_FIELD(0, 22, 22),
    R600_EXPORT_FIELD_INDEX_GPR = R600_FIELD(0, 29, 23),
    R600_EXPORT_FIELD_ELEM_SIZE = R600_FIELD(0, 31, 30),
    R600_EXPORT_FIELD_SEL = R600_FIELD(1, 11, 0),
    R600_EXPORT_FIELD_ARRAY_SIZE = R600_FIELD(1, 11, 0),
    R600_EXPORT_FIELD_COMP_MASK = R600_FIELD(1, 15, 12),
    R600_EXPORT_FIELD_BURST_COUNT = R600_FIELD(1, 20, 17),

    /* ALU. Each SRC is a source operand, laid out as below. Word 1 has the OP3 form if IS_OP3 is not zero. */
    R600_ALU_FIELD_SRC0 = R600_FIELD(0, 12, 0),
    R600_ALU_FIELD_SRC1 = R600_FIELD(0, 25, 13),
    R600_ALU_FIELD_INDEX_MODE = R600_FIELD(0, 28, 26),
    R600_ALU_FIELD_PRED_SEL = R600_FIELD(0, 30, 29),
    R600_ALU_FIELD_LAST = R600_FIELD(0, 31, 31),
    R600_ALU_FIELD_SRC0_ABS = R600_FIELD(1, 0, 0),
    R600_ALU_FIELD_SRC1_ABS = R600_FIELD(1, 1, 1),
    R600_ALU_FIELD_UPDATE_EXEC_MASK = R600_FIELD(1, 2, 2),
    R600_ALU_FIELD_UPDATE_PRED = R600_FIELD(1, 3, 3),
    R600_ALU_FIELD_WRITE_MASK = R600_FIELD(1, 4, 4),
    R600_ALU_FIELD_OMOD_R600 = R600_FIELD(1, 7, 6),
    R600_ALU_FIELD_OMOD_R700 = R600_FIELD(1, 6, 5),
    R600_ALU_FIELD_OP2_INST_R600 = R600_FIELD(1, 17, 8),
    R600_ALU_FIELD_OP2_INST_R700 = R600_FIELD(1, 17, 7),
    R600_ALU_FIELD_SRC2 = R600_FIELD(1, 12, 0),
    R600_ALU_FIELD_OP3_INST = R600_FIELD(1, 17, 13),
    R600_ALU_FIELD_IS_OP3 = R600_FIELD(1, 17, 15),
    R600_ALU_FIELD_BANK_SWIZZLE = R600_FIELD(1, 20, 18),
    R600_ALU_FIELD_DST_GPR = R600_FIELD(1, 27, 21),
    R600_ALU_FIELD_DST_REL = R600_FIELD(1, 28, 28),
    R600_ALU_FIELD_DST_CHAN = R600_FIELD(1, 30, 29),
    R600_ALU_FIELD_CLAMP = R600_FIELD(1, 31, 31),

    R600_SOURCE_FIELD_SEL = R600_FIELD(0, 8, 0),
    R600_SOURCE_FIELD_REL = R600_FIELD(0, 9, 9),
    R600_SOURCE_FIELD_CHAN = R600_FIELD(0, 11, 10),
    R600_SOURCE_FIELD_NEG = R600_FIELD(0, 12, 12),

    /* Both kinds of fetch. DST_SEL holds four channel selects. */
    R600_FETCH_FIELD_INST = R600_FIELD(0, 4, 0),
    R600_FETCH_FIELD_WHOLE_QUAD = R600_FIELD(0, 7, 7),
    R600_FETCH_FIELD_RESOURCE = R600_FIELD(0, 15, 8),
    R600_FETCH_FIELD_SRC_GPR = R600_FIELD(0, 22, 16),
    R600_FETCH_FIELD_SRC_REL = R600_FIELD(0, 23, 23),
    R600_FETCH_FIELD_DST_GPR = R600_FIELD(1, 6, 0),
    R600_FETCH_FIELD_DST_REL = R600_FIELD(1, 7, 7),
    R600_FETCH_FIELD_DST_SEL = R600_FIELD(1, 20, 9),

    /* Texture fetch. NORMALIZED has a bit a coordinate; offsets are signed half texels; SRC_SEL holds four selects. */
    R600_TEX_FIELD_BC_FRAC_MODE = R600_FIELD(0, 5, 5),
    R600_TEX_FIELD_ALT_CONST = R600_FIELD(0, 24, 24),
    R600_TEX_FIELD_LOD_BIAS = R600_FIELD(1, 27, 21),
    R600_TEX_FIELD_NORMALIZED = R600_FIELD(1, 31, 28),
    R600_TEX_FIELD_OFFSET_X = R600_FIELD(2, 4, 0),
    R600_TEX_FIELD_OFFSET_Y = R600_FIELD(2, 9, 5),
    R600_TEX_FIELD_OFFSET_Z = R600_FIELD(2, 14, 10),
    R600_TEX_FIELD_SAMPLER = R600_FIELD(2, 19, 15),
    R600_TEX_FIELD_SRC_SEL = R600_FIELD(2, 31, 20),

    /* Vertex fetch. */
    R600_VTX_FIELD_FETCH_TYPE = R600_FIELD(0, 6, 5),
    R600_VTX_FIELD_SRC_SEL = R600_FIELD(0, 25, 24),
    R600_VTX_FIELD_MEGA_FETCH_COUNT = R600_FIELD(0, 31, 26),
    R600_VTX_FIELD_SEMANTIC = R600_FIELD(1, 7, 0),
    R600_VTX_FIELD_USE_CONST_FIELDS = R600_FIELD(1, 21, 21),
    R600_VTX_FIELD_DATA_FORMAT = R600_FIELD(1, 27, 22),
    R600_VTX_FIELD_NUM_FORMAT = R600_FIELD(1, 29, 28),
    R600_VTX_FIELD_SIGNED = R600_FIELD(1, 30, 30),
    R600_VTX_FIELD_SRF_MODE = R600_FIELD(1, 31, 31),
    R600_VTX_FIELD_OFFSET = R600_FIELD(2, 15, 0),
    R600_VTX_FIELD_ENDIAN_SWAP = R600_FIELD(2, 17, 16),
    R600_VTX_FIELD_CONST_BUF_NO_STRIDE = R600_FIELD(2, 18, 18),
    R600_VTX_FIELD_MEGA_FETCH = R600_FIELD(2, 19, 19),
    R600_VTX_FIELD_ALT_CONST = R600_FIELD(2, 20, 20),

    /* The registers that describe a shader, each one word. SQ_PGM_RESOURCES_VS and _PS: */
    R600_RESOURCES_FIELD_GPRS = R600_FIELD(0, 7, 0),
    R600_RESOURCES_FIELD_STACK_SIZE = R600_FIELD(0, 15, 8),
    R600_RESOURCES_FIELD_DX10_CLAMP = R600_FIELD(0, 21, 21),
    /* SPI_VS_OUT_CONFIG and PA_CL_VS_OUT_CNTL: */
    R600_VS_OUT_FIELD_PARAMETERS_LESS_ONE = R600_FIELD(0, 5, 1),
    R600_VS_OUT_FIELD_CLIP_DISTANCES = R600_FIELD(0, 7, 0),
    R600_VS_OUT_FIELD_POINT_SIZE = R600_FIELD(0, 16, 16),
    R600_VS_OUT_FIELD_MISC_VECTOR = R600_FIELD(0, 21, 21),
    R600_VS_OUT_FIELD_DISTANCE_VECTOR0 = R600_FIELD(0, 22, 22),
    R600_VS_OUT_FIELD_DISTANCE_VECTOR1 = R600_FIELD(0, 23, 23),
    R600_VS_OUT_FIELD_SIDE_BUS = R600_FIELD(0, 24, 24),
    /* SQ_PGM_EXPORTS_PS: */
    R600_PS_EXPORTS_FIELD_DEPTH = R600_FIELD(0, 0, 0),
    R600_PS_EXPORTS_FIELD_COLOURS = R600_FIELD(0, 4, 1),
    /* SPI_PS_IN_CONTROL_0: */
    R600_PS_IN_FIELD_COUNT = R600_FIELD(0, 5, 0),
    R600_PS_IN_FIELD_POSITION = R600_FIELD(0, 8, 8),
    R600_PS_IN_FIELD_POSITION_GPR = R600_FIELD(0, 14, 10),
    R600_PS_IN_FIELD_SAMPLE_CONTROL = R600_FIELD(0, 27, 26),
    R600_PS_IN_FIELD_PERSPECTIVE = R600_FIELD(0, 28, 28),
    R600_PS_IN_FIELD_LINEAR = R600_FIELD(0, 29, 29),
    /* SPI_PS_IN_CONTROL_1: */
    R600_PS_FACE_FIELD_ENABLE = R600_FIELD(0, 8, 8),
    R600_PS_FACE_FIELD_CHAN = R600_FIELD(0, 10, 9),
    R600_PS_FACE_FIELD_ALL_BITS = R600_FIELD(0, 11, 11),
    R600_PS_FACE_FIELD_GPR = R600_FIELD(0, 16, 12),
    /* SPI_PS_INPUT_CNTL_n: */
    R600_PS_INPUT_FIELD_SEMANTIC = R600_FIELD(0, 7, 0),
    R600_PS_INPUT_FIELD_DEFAULT = R600_FIELD(0, 9, 8),
    R600_PS_INPUT_FIELD_FLAT = R600_FIELD(0, 10, 10),
    R600_PS_INPUT_FIELD_CENTROID = R600_FIELD(0, 11, 11),
    R600_PS_INPUT_FIELD_LINEAR = R600_FIELD(0, 12, 12),
    R600_PS_INPUT_FIELD_POINT_COORD = R600_FIELD(0, 17, 17),
    /* DB_SHADER_CONTROL: */
    R600_DB_FIELD_DEPTH_EXPORT = R600_FIELD(0, 0, 0),
    R600_DB_FIELD_Z_ORDER = R600_FIELD(0, 5, 4),
    R600_DB_FIELD_KILL = R600_FIELD(0, 6, 6),
} R600Field;

static inline uint32_t r600_field_mask(R600Field field) {
    return UINT32_MAX >> (31 - (field >> 5 & 31));
}

/* The value, placed as it lies in the field's word. */
static inline uint32_t r600_bits(R600Field field, uint32_t value) {
    return (value & r600_field_mask(field)) << (field & 31);
}

/* Fills a field that is still zero. */
static inline void r600_put(uint32_t *words, R600Field field, uint32_t value) {
    words[field >> 10] |= r600_bits(field, value);
}

static inline uint32_t r600_get(const uint32_t *words, R600Field field) {
    return words[field >> 10] >> (field & 31) & r600_field_mask(field);
}

/* The two fields that moved between the chips. */
static inline R600Field r600_op2_field(R600Chip chip) {
    return chip == R600_CHIP_R600 ? R600_ALU_FIELD_OP2_INST_R600 : R600_ALU_FIELD_OP2_INST_R700;
}

static inline R600Field r600_omod_field(R600Chip chip) {
    return chip == R600_CHIP_R600 ? R600_ALU_FIELD_OMOD_R600 : R600_ALU_FIELD_OMOD_R700;
}

/* ---- Values of fields ---- */

/* A channel select, in exports and fetches. Four of them make a field, x lowest. */
enum { R600_SEL_X, R600_SEL_Y, R600_SEL_Z, R600_SEL_W, R600_SEL_0, R600_SEL_1, R600_SEL_MASKED = 7 };
#define R600_SELECTS(x, y, z, w) ((x) | (y) << 3 | (z) << 6 | (w) << 9)

static inline unsigned r600_select(uint32_t selects, unsigned channel) {
    return selects >> 3 * channel & 7;
}

/* What an ALU source reads. Numbers below R600_SOURCE_KCACHE0 are GPRs. */
enum {
    R600_SOURCE_KCACHE0 = 128,
    R600_SOURCE_KCACHE1 = 160,
    R600_SOURCE_KCACHE_END = 192,
    R600_SOURCE_ZERO = 248,
    R600_SOURCE_ONE,
    R600_SOURCE_ONE_INT,
    R600_SOURCE_MINUS_ONE_INT,
    R600_SOURCE_HALF,
    R600_SOURCE_LITERAL,
    R600_SOURCE_PV,
    R600_SOURCE_PS,
    R600_SOURCE_CONSTANT_FILE,
};

enum { R600_SLOT_X, R600_SLOT_Y, R600_SLOT_Z, R600_SLOT_W, R600_SLOT_T, R600_SLOT_COUNT };
enum { R600_OMOD_NONE, R600_OMOD_DOUBLE, R600_OMOD_QUADRUPLE, R600_OMOD_HALVE };
enum { R600_PRED_ALWAYS, R600_PRED_ZERO = 2, R600_PRED_ONE };
enum { R600_INDEX_AR_X, R600_INDEX_AR_Y, R600_INDEX_AR_Z, R600_INDEX_AR_W, R600_INDEX_LOOP };
enum { R600_KCACHE_UNUSED, R600_KCACHE_ONE_LINE, R600_KCACHE_TWO_LINES, R600_KCACHE_LOOP_INDEX };
enum { R600_EXPORT_PIXEL, R600_EXPORT_POSITION, R600_EXPORT_PARAMETER };
enum { R600_POSITION_BASE = 60, R600_DEPTH_BASE = 61 };
enum { R600_FETCH_PER_VERTEX, R600_FETCH_PER_INSTANCE, R600_FETCH_NO_INDEX_OFFSET };
enum { R600_NUMBER_NORMALIZED, R600_NUMBER_INTEGER, R600_NUMBER_SCALED };
enum { R600_FORMAT_32_32_32_32 = 34, R600_FORMAT_32_32_32_32_FLOAT = 35 };
enum { R600_GX2_BLOCK_RESOURCE = 0x80 }; /* GX2 puts uniform block n at this resource number plus n */

/* The cycle in which each source reads its GPR, by BANK_SWIZZLE. */
enum { R600_VECTOR_BANK_SWIZZLES = 6, R600_TRANS_BANK_SWIZZLES = 4 };
extern const uint8_t r600_vector_read_cycles[R600_VECTOR_BANK_SWIZZLES][3];
extern const uint8_t r600_trans_read_cycles[R600_TRANS_BANK_SWIZZLES][3];

/* ---- ALU operations ---- */

/* Where an operation may run: a bit a slot. A reduction fills x, y, z and w with one instruction each. */
enum {
    R600_SLOTS_NONE = 0,
    R600_SLOTS_VECTOR = 0x0F,
    R600_SLOTS_TRANS = 0x10,
    R600_SLOTS_ANY = 0x1F,
    R600_SLOTS_REDUCTION = 0x2F,
};

enum {
    R600_INTEGER_SOURCES = 1, /* so no negation or absolute value; of a CND, only the first source is meant */
    R600_INTEGER_RESULT = 2,  /* so no OMOD or clamp */
    R600_SETS_PREDICATE = 4,
    R600_KILLS = 8,
    R600_LOADS_ADDRESS = 16,
};

#define R600_OP3 0x80 /* added to the opcodes of that form */
enum { R600_ALU_OP_LIMIT = 0xA0 };

/* Name, opcode, sources, slots on R600, slots on R700, flags. */
#define R600_ALU_OPERATIONS(X)                                                                                         \
    X(ADD, 0x00, 2, ANY, ANY, 0)                                                                                       \
    X(MUL, 0x01, 2, ANY, ANY, 0)                                                                                       \
    X(MUL_IEEE, 0x02, 2, ANY, ANY, 0)                                                                                  \
    X(MAX, 0x03, 2, ANY, ANY, 0)                                                                                       \
    X(MIN, 0x04, 2, ANY, ANY, 0)                                                                                       \
    X(MAX_DX10, 0x05, 2, ANY, ANY, 0)                                                                                  \
    X(MIN_DX10, 0x06, 2, ANY, ANY, 0)                                                                                  \
    X(SETE, 0x08, 2, ANY, ANY, 0)                                                                                      \
    X(SETGT, 0x09, 2, ANY, ANY, 0)                                                                                     \
    X(SETGE, 0x0A, 2, ANY, ANY, 0)                                                                                     \
    X(SETNE, 0x0B, 2, ANY, ANY, 0)                                                                                     \
    X(SETE_DX10, 0x0C, 2, ANY, ANY, R600_INTEGER_RESULT)                                                               \
    X(SETGT_DX10, 0x0D, 2, ANY, ANY, R600_INTEGER_RESULT)                                                              \
    X(SETGE_DX10, 0x0E, 2, ANY, ANY, R600_INTEGER_RESULT)                                                              \
    X(SETNE_DX10, 0x0F, 2, ANY, ANY, R600_INTEGER_RESULT)                                                              \
    X(FRACT, 0x10, 1, ANY, ANY, 0)                                                                                     \
    X(TRUNC, 0x11, 1, ANY, ANY, 0)                                                                                     \
    X(CEIL, 0x12, 1, ANY, ANY, 0)                                                                                      \
    X(RNDNE, 0x13, 1, ANY, ANY, 0)                                                                                     \
    X(FLOOR, 0x14, 1, ANY, ANY, 0)                                                                                     \
    X(MOVA, 0x15, 1, VECTOR, VECTOR, R600_LOADS_ADDRESS)                                                               \
    X(MOVA_FLOOR, 0x16, 1, VECTOR, VECTOR, R600_LOADS_ADDRESS)                                                         \
    X(MOVA_INT, 0x18, 1, VECTOR, VECTOR, R600_INTEGER_SOURCES | R600_LOADS_ADDRESS)                                    \
    X(MOV, 0x19, 1, ANY, ANY, 0)                                                                                       \
    X(NOP, 0x1A, 0, ANY, ANY, 0)                                                                                       \
    X(PRED_SETGT_UINT, 0x1E, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_SETS_PREDICATE)                                  \
    X(PRED_SETGE_UINT, 0x1F, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_SETS_PREDICATE)                                  \
    X(PRED_SETE, 0x20, 2, ANY, ANY, R600_SETS_PREDICATE)                                                               \
    X(PRED_SETGT, 0x21, 2, ANY, ANY, R600_SETS_PREDICATE)                                                              \
    X(PRED_SETGE, 0x22, 2, ANY, ANY, R600_SETS_PREDICATE)                                                              \
    X(PRED_SETNE, 0x23, 2, ANY, ANY, R600_SETS_PREDICATE)                                                              \
    X(PRED_SET_INV, 0x24, 1, ANY, ANY, R600_SETS_PREDICATE)                                                            \
    X(PRED_SET_POP, 0x25, 2, ANY, ANY, R600_SETS_PREDICATE)                                                            \
    X(PRED_SET_CLR, 0x26, 0, ANY, ANY, R600_SETS_PREDICATE)                                                            \
    X(PRED_SET_RESTORE, 0x27, 1, ANY, ANY, R600_SETS_PREDICATE)                                                        \
    X(PRED_SETE_PUSH, 0x28, 2, ANY, ANY, R600_SETS_PREDICATE)                                                          \
    X(PRED_SETGT_PUSH, 0x29, 2, ANY, ANY, R600_SETS_PREDICATE)                                                         \
    X(PRED_SETGE_PUSH, 0x2A, 2, ANY, ANY, R600_SETS_PREDICATE)                                                         \
    X(PRED_SETNE_PUSH, 0x2B, 2, ANY, ANY, R600_SETS_PREDICATE)                                                         \
    X(KILLE, 0x2C, 2, ANY, ANY, R600_KILLS)                                                                            \
    X(KILLGT, 0x2D, 2, ANY, ANY, R600_KILLS)                                                                           \
    X(KILLGE, 0x2E, 2, ANY, ANY, R600_KILLS)                                                                           \
    X(KILLNE, 0x2F, 2, ANY, ANY, R600_KILLS)                                                                           \
    X(AND_INT, 0x30, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                          \
    X(OR_INT, 0x31, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                           \
    X(XOR_INT, 0x32, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                          \
    X(NOT_INT, 0x33, 1, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                          \
    X(ADD_INT, 0x34, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                          \
    X(SUB_INT, 0x35, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                          \
    X(MAX_INT, 0x36, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                          \
    X(MIN_INT, 0x37, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                          \
    X(MAX_UINT, 0x38, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                         \
    X(MIN_UINT, 0x39, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                         \
    X(SETE_INT, 0x3A, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                         \
    X(SETGT_INT, 0x3B, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                        \
    X(SETGE_INT, 0x3C, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                        \
    X(SETNE_INT, 0x3D, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                        \
    X(SETGT_UINT, 0x3E, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                       \
    X(SETGE_UINT, 0x3F, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                       \
    X(KILLGT_UINT, 0x40, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_KILLS)                                               \
    X(KILLGE_UINT, 0x41, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_KILLS)                                               \
    X(PRED_SETE_INT, 0x42, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_SETS_PREDICATE)                                    \
    X(PRED_SETGT_INT, 0x43, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_SETS_PREDICATE)                                   \
    X(PRED_SETGE_INT, 0x44, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_SETS_PREDICATE)                                   \
    X(PRED_SETNE_INT, 0x45, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_SETS_PREDICATE)                                   \
    X(KILLE_INT, 0x46, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_KILLS)                                                 \
    X(KILLGT_INT, 0x47, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_KILLS)                                                \
    X(KILLGE_INT, 0x48, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_KILLS)                                                \
    X(KILLNE_INT, 0x49, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_KILLS)                                                \
    X(PRED_SETE_PUSH_INT, 0x4A, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_SETS_PREDICATE)                               \
    X(PRED_SETGT_PUSH_INT, 0x4B, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_SETS_PREDICATE)                              \
    X(PRED_SETGE_PUSH_INT, 0x4C, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_SETS_PREDICATE)                              \
    X(PRED_SETNE_PUSH_INT, 0x4D, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_SETS_PREDICATE)                              \
    X(PRED_SETLT_PUSH_INT, 0x4E, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_SETS_PREDICATE)                              \
    X(PRED_SETLE_PUSH_INT, 0x4F, 2, ANY, ANY, R600_INTEGER_SOURCES | R600_SETS_PREDICATE)                              \
    X(DOT4, 0x50, 2, REDUCTION, REDUCTION, 0)                                                                          \
    X(DOT4_IEEE, 0x51, 2, REDUCTION, REDUCTION, 0)                                                                     \
    X(CUBE, 0x52, 2, REDUCTION, REDUCTION, 0)                                                                          \
    X(MAX4, 0x53, 1, REDUCTION, REDUCTION, 0)                                                                          \
    X(MOVA_GPR_INT, 0x60, 1, TRANS, NONE, R600_INTEGER_SOURCES | R600_LOADS_ADDRESS)                                   \
    X(EXP_IEEE, 0x61, 1, TRANS, TRANS, 0)                                                                              \
    X(LOG_CLAMPED, 0x62, 1, TRANS, TRANS, 0)                                                                           \
    X(LOG_IEEE, 0x63, 1, TRANS, TRANS, 0)                                                                              \
    X(RECIP_CLAMPED, 0x64, 1, TRANS, TRANS, 0)                                                                         \
    X(RECIP_FF, 0x65, 1, TRANS, TRANS, 0)                                                                              \
    X(RECIP_IEEE, 0x66, 1, TRANS, TRANS, 0)                                                                            \
    X(RECIPSQRT_CLAMPED, 0x67, 1, TRANS, TRANS, 0)                                                                     \
    X(RECIPSQRT_FF, 0x68, 1, TRANS, TRANS, 0)                                                                          \
    X(RECIPSQRT_IEEE, 0x69, 1, TRANS, TRANS, 0)                                                                        \
    X(SQRT_IEEE, 0x6A, 1, TRANS, TRANS, 0)                                                                             \
    X(FLT_TO_INT, 0x6B, 1, TRANS, TRANS, R600_INTEGER_RESULT)                                                          \
    X(INT_TO_FLT, 0x6C, 1, TRANS, TRANS, R600_INTEGER_SOURCES)                                                         \
    X(UINT_TO_FLT, 0x6D, 1, TRANS, TRANS, R600_INTEGER_SOURCES)                                                        \
    X(SIN, 0x6E, 1, TRANS, TRANS, 0)                                                                                   \
    X(COS, 0x6F, 1, TRANS, TRANS, 0)                                                                                   \
    X(ASHR_INT, 0x70, 2, TRANS, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                       \
    X(LSHR_INT, 0x71, 2, TRANS, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                       \
    X(LSHL_INT, 0x72, 2, TRANS, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                       \
    X(MULLO_INT, 0x73, 2, TRANS, TRANS, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                    \
    X(MULHI_INT, 0x74, 2, TRANS, TRANS, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                    \
    X(MULLO_UINT, 0x75, 2, TRANS, TRANS, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                   \
    X(MULHI_UINT, 0x76, 2, TRANS, TRANS, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                   \
    X(RECIP_INT, 0x77, 1, TRANS, TRANS, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                    \
    X(RECIP_UINT, 0x78, 1, TRANS, TRANS, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                                   \
    X(FLT_TO_UINT, 0x79, 1, TRANS, TRANS, R600_INTEGER_RESULT)                                                         \
    X(MUL_LIT, R600_OP3 | 0x0C, 3, TRANS, TRANS, 0)                                                                    \
    X(MUL_LIT_M2, R600_OP3 | 0x0D, 3, ANY, ANY, 0)                                                                     \
    X(MUL_LIT_M4, R600_OP3 | 0x0E, 3, ANY, ANY, 0)                                                                     \
    X(MUL_LIT_D2, R600_OP3 | 0x0F, 3, ANY, ANY, 0)                                                                     \
    X(MULADD, R600_OP3 | 0x10, 3, ANY, ANY, 0)                                                                         \
    X(MULADD_M2, R600_OP3 | 0x11, 3, ANY, ANY, 0)                                                                      \
    X(MULADD_M4, R600_OP3 | 0x12, 3, ANY, ANY, 0)                                                                      \
    X(MULADD_D2, R600_OP3 | 0x13, 3, ANY, ANY, 0)                                                                      \
    X(MULADD_IEEE, R600_OP3 | 0x14, 3, ANY, ANY, 0)                                                                    \
    X(MULADD_IEEE_M2, R600_OP3 | 0x15, 3, ANY, ANY, 0)                                                                 \
    X(MULADD_IEEE_M4, R600_OP3 | 0x16, 3, ANY, ANY, 0)                                                                 \
    X(MULADD_IEEE_D2, R600_OP3 | 0x17, 3, ANY, ANY, 0)                                                                 \
    X(CNDE, R600_OP3 | 0x18, 3, ANY, ANY, 0)                                                                           \
    X(CNDGT, R600_OP3 | 0x19, 3, ANY, ANY, 0)                                                                          \
    X(CNDGE, R600_OP3 | 0x1A, 3, ANY, ANY, 0)                                                                          \
    X(CNDE_INT, R600_OP3 | 0x1C, 3, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                              \
    X(CNDGT_INT, R600_OP3 | 0x1D, 3, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)                             \
    X(CNDGE_INT, R600_OP3 | 0x1E, 3, ANY, ANY, R600_INTEGER_SOURCES | R600_INTEGER_RESULT)

/* An operation's value is its opcode, so r600_put takes it as it is, in r600_op2_field or R600_ALU_FIELD_OP3_INST. */
typedef enum R600AluOp {
#define X(name, code, ...) R600_ALU_##name = (code),
    R600_ALU_OPERATIONS(X)
#undef X
} R600AluOp;

typedef struct R600AluInfo {
    char name[20];
    uint8_t source_count;
    uint8_t slots[R600_CHIP_COUNT]; /* R600_SLOTS_NONE where the chip has no such operation */
    uint8_t flags;
} R600AluInfo;

extern const R600AluInfo r600_alu_info[R600_ALU_OP_LIMIT];

/* ---- Fetch operations ---- */

/* Name, opcode, first chip. */
#define R600_FETCH_OPERATIONS(X)                                                                                       \
    X(VTX_FETCH, 0x00, R600)                                                                                           \
    X(VTX_SEMANTIC, 0x01, R600)                                                                                        \
    X(MEM, 0x02, R700)                                                                                                 \
    X(LD, 0x03, R600)                                                                                                  \
    X(GET_TEXTURE_INFO, 0x04, R600)                                                                                    \
    X(GET_SAMPLE_INFO, 0x05, R600)                                                                                     \
    X(GET_COMP_TEX_LOD, 0x06, R600)                                                                                    \
    X(GET_GRADIENTS_H, 0x07, R600)                                                                                     \
    X(GET_GRADIENTS_V, 0x08, R600)                                                                                     \
    X(GET_LERP, 0x09, R600)                                                                                            \
    X(KEEP_GRADIENTS, 0x0A, R700)                                                                                      \
    X(SET_GRADIENTS_H, 0x0B, R600)                                                                                     \
    X(SET_GRADIENTS_V, 0x0C, R600)                                                                                     \
    X(PASS, 0x0D, R600)                                                                                                \
    X(SET_CUBEMAP_INDEX, 0x0E, R600)                                                                                   \
    X(FETCH4, 0x0F, R600)                                                                                              \
    X(SAMPLE, 0x10, R600)                                                                                              \
    X(SAMPLE_L, 0x11, R600)                                                                                            \
    X(SAMPLE_LB, 0x12, R600)                                                                                           \
    X(SAMPLE_LZ, 0x13, R600)                                                                                           \
    X(SAMPLE_G, 0x14, R600)                                                                                            \
    X(SAMPLE_G_L, 0x15, R600)                                                                                          \
    X(SAMPLE_G_LB, 0x16, R600)                                                                                         \
    X(SAMPLE_G_LZ, 0x17, R600)                                                                                         \
    X(SAMPLE_C, 0x18, R600)                                                                                            \
    X(SAMPLE_C_L, 0x19, R600)                                                                                          \
    X(SAMPLE_C_LB, 0x1A, R600)                                                                                         \
    X(SAMPLE_C_LZ, 0x1B, R600)                                                                                         \
    X(SAMPLE_C_G, 0x1C, R600)                                                                                          \
    X(SAMPLE_C_G_L, 0x1D, R600)                                                                                        \
    X(SAMPLE_C_G_LB, 0x1E, R600)                                                                                       \
    X(SAMPLE_C_G_LZ, 0x1F, R600)

typedef enum R600FetchOp {
#define X(name, code, chip) R600_FETCH_##name = (code),
    R600_FETCH_OPERATIONS(X)
#undef X
} R600FetchOp;

/* The SAMPLE opcodes are R600_FETCH_SAMPLE plus one of the first three of these, plus any of the last two. */
enum {
    R600_SAMPLE_LOD = 1,
    R600_SAMPLE_BIAS = 2,
    R600_SAMPLE_LOD_ZERO = 3,
    R600_SAMPLE_GRADIENTS = 4,
    R600_SAMPLE_COMPARE = 8,
};

enum { R600_FETCH_OP_LIMIT = 0x20 };

typedef struct R600FetchInfo {
    char name[19];
    uint8_t first_chip;
} R600FetchInfo;

extern const R600FetchInfo r600_fetch_info[R600_FETCH_OP_LIMIT];

/* ---- Control-flow operations ---- */

typedef enum R600CfForm {
    R600_FORM_NONE, /* not an operation */
    R600_FORM_PLAIN,
    R600_FORM_BRANCH, /* ADDR is a control-flow instruction */
    R600_FORM_FETCH,  /* ADDR is a fetch clause */
    R600_FORM_ALU,
    R600_FORM_EXPORT,
    R600_FORM_MEMORY,
} R600CfForm;

/* Name, value of R600_CF_FIELD_INST, form, first chip. */
#define R600_CF_OPERATIONS(X)                                                                                          \
    X(NOP, 0x00, PLAIN, R600)                                                                                          \
    X(TEX, 0x01, FETCH, R600)                                                                                          \
    X(VTX, 0x02, FETCH, R600)                                                                                          \
    X(VTX_TC, 0x03, FETCH, R600)                                                                                       \
    X(LOOP_START, 0x04, BRANCH, R600)                                                                                  \
    X(LOOP_END, 0x05, BRANCH, R600)                                                                                    \
    X(LOOP_START_DX10, 0x06, BRANCH, R600)                                                                             \
    X(LOOP_START_NO_AL, 0x07, BRANCH, R600)                                                                            \
    X(LOOP_CONTINUE, 0x08, BRANCH, R600)                                                                               \
    X(LOOP_BREAK, 0x09, BRANCH, R600)                                                                                  \
    X(JUMP, 0x0A, BRANCH, R600)                                                                                        \
    X(PUSH, 0x0B, PLAIN, R600)                                                                                         \
    X(PUSH_ELSE, 0x0C, PLAIN, R600)                                                                                    \
    X(ELSE, 0x0D, BRANCH, R600)                                                                                        \
    X(POP, 0x0E, PLAIN, R600)                                                                                          \
    X(POP_JUMP, 0x0F, BRANCH, R600)                                                                                    \
    X(POP_PUSH, 0x10, PLAIN, R600)                                                                                     \
    X(POP_PUSH_ELSE, 0x11, PLAIN, R600)                                                                                \
    X(CALL, 0x12, BRANCH, R600)                                                                                        \
    X(CALL_FS, 0x13, PLAIN, R600)                                                                                      \
    X(RETURN, 0x14, PLAIN, R600)                                                                                       \
    X(EMIT_VERTEX, 0x15, PLAIN, R600)                                                                                  \
    X(EMIT_CUT_VERTEX, 0x16, PLAIN, R600)                                                                              \
    X(CUT_VERTEX, 0x17, PLAIN, R600)                                                                                   \
    X(KILL, 0x18, PLAIN, R600)                                                                                         \
    X(WAIT_ACK, 0x1A, PLAIN, R700)                                                                                     \
    X(TEX_ACK, 0x1B, FETCH, R700)                                                                                      \
    X(VTX_ACK, 0x1C, FETCH, R700)                                                                                      \
    X(VTX_TC_ACK, 0x1D, FETCH, R700)                                                                                   \
    X(MEM_STREAM0, 0x20, MEMORY, R600)                                                                                 \
    X(MEM_STREAM1, 0x21, MEMORY, R600)                                                                                 \
    X(MEM_STREAM2, 0x22, MEMORY, R600)                                                                                 \
    X(MEM_STREAM3, 0x23, MEMORY, R600)                                                                                 \
    X(MEM_SCRATCH, 0x24, MEMORY, R600)                                                                                 \
    X(MEM_REDUCTION, 0x25, MEMORY, R600)                                                                               \
    X(MEM_RING, 0x26, MEMORY, R600)                                                                                    \
    X(EXP, 0x27, EXPORT, R600)                                                                                         \
    X(EXP_DONE, 0x28, EXPORT, R600)                                                                                    \
    X(MEM_EXPORT, 0x3A, MEMORY, R700)                                                                                  \
    X(ALU, 0x40, ALU, R600)                                                                                            \
    X(ALU_PUSH_BEFORE, 0x48, ALU, R600)                                                                                \
    X(ALU_POP_AFTER, 0x50, ALU, R600)                                                                                  \
    X(ALU_POP2_AFTER, 0x58, ALU, R600)                                                                                 \
    X(ALU_CONTINUE, 0x68, ALU, R600)                                                                                   \
    X(ALU_BREAK, 0x70, ALU, R600)                                                                                      \
    X(ALU_ELSE_AFTER, 0x78, ALU, R600)

typedef enum R600CfOp {
#define X(name, code, form, chip) R600_CF_##name = (code),
    R600_CF_OPERATIONS(X)
#undef X
} R600CfOp;

enum { R600_CF_OP_LIMIT = 0x80 };

typedef struct R600CfInfo {
    char name[18];
    uint8_t form; /* R600CfForm */
    uint8_t first_chip;
} R600CfInfo;

extern const R600CfInfo r600_cf_info[R600_CF_OP_LIMIT];

#endif
