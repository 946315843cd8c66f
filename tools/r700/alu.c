/* Runs ALU clauses. Where the hardware's result is not known, the one given here is useless on purpose, so that no
 * code comes to depend on it. */
#include "machine.h"

#include <float.h>
#include <math.h>

#define PI 3.14159265358979323846
#define SIGN_BIT 0x80000000u
#define EXPONENT_BITS 0x7F800000u

enum { MIN_ADDRESS = -256, MAX_ADDRESS = 255 };

/* The older multiplications give zero for a zero factor, even against infinity or NaN. */
static float legacy_product(float a, float b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

static float replace_infinity(float value, float magnitude) {
    return isinf(value) ? copysignf(magnitude, value) : value;
}

/* SIN and COS take half a turn either way: in radians on R600, in turns on R700. */
static double angle(R600Chip chip, float value) {
    double radians = chip == R600_CHIP_R600 ? value : value * 2 * PI;
    return fabs(radians) <= PI * 1.001 ? radians : NAN;
}

static double saturate(double value, double low, double high) {
    return isnan(value) ? 0 : value < low ? low : value > high ? high : value;
}

static float fraction(float value) {
    float result = value - floorf(value);
    return result >= 1 ? 1 - FLT_EPSILON / 2 : result;
}

/* Operation, the member that takes the result, and the result. A comparison's lanes are all ones where it holds. */
#define A(type) (in[0].type[lane])
#define B(type) (in[1].type[lane])
#define C(type) (in[2].type[lane])
#define LANE_OPERATIONS(X)                                                                                             \
    X(ADD, f, A(f) + B(f))                                                                                             \
    X(MUL, f, legacy_product(A(f), B(f)))                                                                              \
    X(MUL_IEEE, f, A(f) * B(f))                                                                                        \
    X(MAX, f, A(f) >= B(f) ? A(f) : B(f))                                                                              \
    X(MIN, f, A(f) < B(f) ? A(f) : B(f))                                                                               \
    X(MAX_DX10, f, fmaxf(A(f), B(f)))                                                                                  \
    X(MIN_DX10, f, fminf(A(f), B(f)))                                                                                  \
    X(SETE, f, A(f) == B(f))                                                                                           \
    X(SETGT, f, A(f) > B(f))                                                                                           \
    X(SETGE, f, A(f) >= B(f))                                                                                          \
    X(SETNE, f, A(f) != B(f))                                                                                          \
    X(FRACT, f, fraction(A(f)))                                                                                        \
    X(TRUNC, f, truncf(A(f)))                                                                                          \
    X(CEIL, f, ceilf(A(f)))                                                                                            \
    X(RNDNE, f, rintf(A(f)))                                                                                           \
    X(FLOOR, f, floorf(A(f)))                                                                                          \
    X(MOVA, i, (int32_t)saturate(floor(A(f) + 0.5), MIN_ADDRESS, MAX_ADDRESS))                                         \
    X(MOVA_FLOOR, i, (int32_t)saturate(floorf(A(f)), MIN_ADDRESS, MAX_ADDRESS))                                        \
    X(MOVA_INT, i, (int32_t)saturate(A(i), MIN_ADDRESS, MAX_ADDRESS))                                                  \
    X(MOV, u, A(u))                                                                                                    \
    X(NOP, u, 0)                                                                                                       \
    X(AND_INT, u, A(u) & B(u))                                                                                         \
    X(OR_INT, u, A(u) | B(u))                                                                                          \
    X(XOR_INT, u, A(u) ^ B(u))                                                                                         \
    X(NOT_INT, u, ~A(u))                                                                                               \
    X(ADD_INT, u, A(u) + B(u))                                                                                         \
    X(SUB_INT, u, A(u) - B(u))                                                                                         \
    X(MAX_INT, i, A(i) > B(i) ? A(i) : B(i))                                                                           \
    X(MIN_INT, i, A(i) < B(i) ? A(i) : B(i))                                                                           \
    X(MAX_UINT, u, A(u) > B(u) ? A(u) : B(u))                                                                          \
    X(MIN_UINT, u, A(u) < B(u) ? A(u) : B(u))                                                                          \
    X(DOT4, f, legacy_product(A(f), B(f)))                                                                             \
    X(DOT4_IEEE, f, A(f) * B(f))                                                                                       \
    X(MAX4, f, A(f))                                                                                                   \
    X(CUBE, f, A(f))                                                                                                   \
    X(EXP_IEEE, f, (float)exp2((double)A(f)))                                                                          \
    X(LOG_CLAMPED, f, replace_infinity((float)log2((double)A(f)), FLT_MAX))                                            \
    X(LOG_IEEE, f, (float)log2((double)A(f)))                                                                          \
    X(RECIP_CLAMPED, f, replace_infinity(1 / A(f), FLT_MAX))                                                           \
    X(RECIP_FF, f, replace_infinity(1 / A(f), 0))                                                                      \
    X(RECIP_IEEE, f, 1 / A(f))                                                                                         \
    X(RECIPSQRT_CLAMPED, f, replace_infinity((float)(1 / sqrt((double)A(f))), FLT_MAX))                                \
    X(RECIPSQRT_FF, f, replace_infinity((float)(1 / sqrt((double)A(f))), 0))                                           \
    X(RECIPSQRT_IEEE, f, (float)(1 / sqrt((double)A(f))))                                                              \
    X(SQRT_IEEE, f, sqrtf(A(f)))                                                                                       \
    X(FLT_TO_INT, i, (int32_t)saturate(A(f), INT32_MIN, INT32_MAX))                                                    \
    X(FLT_TO_UINT, u, (uint32_t)saturate(A(f), 0, UINT32_MAX))                                                         \
    X(INT_TO_FLT, f, (float)A(i))                                                                                      \
    X(UINT_TO_FLT, f, (float)A(u))                                                                                     \
    X(SIN, f, (float)sin(angle(chip, A(f))))                                                                           \
    X(COS, f, (float)cos(angle(chip, A(f))))                                                                           \
    X(ASHR_INT, i, A(i) >> (B(u) & 31))                                                                                \
    X(LSHR_INT, u, A(u) >> (B(u) & 31))                                                                                \
    X(LSHL_INT, u, A(u) << (B(u) & 31))                                                                                \
    X(MULLO_INT, u, A(u) * B(u))                                                                                       \
    X(MULLO_UINT, u, A(u) * B(u))                                                                                      \
    X(MULHI_INT, i, (int32_t)((int64_t)A(i) * B(i) >> 32))                                                             \
    X(MULHI_UINT, u, (uint32_t)((uint64_t)A(u) * B(u) >> 32))                                                          \
    X(RECIP_UINT, u, (uint32_t)saturate(0x1p32f / (float)A(u), 0, UINT32_MAX))                                         \
    X(MULADD, f, legacy_product(A(f), B(f)) + C(f))                                                                    \
    X(MULADD_M2, f, (legacy_product(A(f), B(f)) + C(f)) * 2)                                                           \
    X(MULADD_M4, f, (legacy_product(A(f), B(f)) + C(f)) * 4)                                                           \
    X(MULADD_D2, f, (legacy_product(A(f), B(f)) + C(f)) / 2)                                                           \
    X(MULADD_IEEE, f, A(f) * B(f) + C(f))                                                                              \
    X(MULADD_IEEE_M2, f, (A(f) * B(f) + C(f)) * 2)                                                                     \
    X(MULADD_IEEE_M4, f, (A(f) * B(f) + C(f)) * 4)                                                                     \
    X(MULADD_IEEE_D2, f, (A(f) * B(f) + C(f)) / 2)                                                                     \
    X(CNDE, u, A(f) == 0 ? B(u) : C(u))                                                                                \
    X(CNDGT, u, A(f) > 0 ? B(u) : C(u))                                                                                \
    X(CNDGE, u, A(f) >= 0 ? B(u) : C(u))                                                                               \
    X(CNDE_INT, u, A(i) == 0 ? B(u) : C(u))                                                                            \
    X(CNDGT_INT, u, A(i) > 0 ? B(u) : C(u))                                                                            \
    X(CNDGE_INT, u, A(i) >= 0 ? B(u) : C(u))

/* Each comparison has three forms: one that gives a mask, one that sets the predicate, and one that kills. */
#define COMPARISONS(X)                                                                                                 \
    X(SETE_DX10, PRED_SETE, KILLE, A(f) == B(f))                                                                       \
    X(SETGT_DX10, PRED_SETGT, KILLGT, A(f) > B(f))                                                                     \
    X(SETGE_DX10, PRED_SETGE, KILLGE, A(f) >= B(f))                                                                    \
    X(SETNE_DX10, PRED_SETNE, KILLNE, A(f) != B(f))                                                                    \
    X(SETE_INT, PRED_SETE_INT, KILLE_INT, A(i) == B(i))                                                                \
    X(SETGT_INT, PRED_SETGT_INT, KILLGT_INT, A(i) > B(i))                                                              \
    X(SETGE_INT, PRED_SETGE_INT, KILLGE_INT, A(i) >= B(i))                                                             \
    X(SETNE_INT, PRED_SETNE_INT, KILLNE_INT, A(i) != B(i))                                                             \
    X(SETGT_UINT, PRED_SETGT_UINT, KILLGT_UINT, A(u) > B(u))                                                           \
    X(SETGE_UINT, PRED_SETGE_UINT, KILLGE_UINT, A(u) >= B(u))

/* Returns false if the operation is not simulated. Reductions give their slot's share, for `reduce` to finish. */
static bool compute(R600Chip chip, R600AluOp op, const Lanes *restrict in, Lanes *restrict out) {
    switch (op) {
#define X(name, type, result)                                                                                          \
    case R600_ALU_##name:                                                                                              \
        FOR_RANGE (lane, LANE_COUNT)                                                                                   \
            out->type[lane] = (result);                                                                                \
        return true;
        LANE_OPERATIONS(X)
#undef X
#define X(set, predicate, kill, holds)                                                                                 \
    case R600_ALU_##set:                                                                                               \
    case R600_ALU_##predicate:                                                                                         \
    case R600_ALU_##kill:                                                                                              \
        FOR_RANGE (lane, LANE_COUNT)                                                                                   \
            out->i[lane] = -(holds);                                                                                   \
        return true;
        COMPARISONS(X)
#undef X
    default: return false;
    }
}

bool r700_alu_is_simulated(R600AluOp op) {
    Lanes in[3] = {0}, out;
    return compute(R600_CHIP_R700, op, in, &out);
}

/* Slots x and y of CUBE take (z, y) and (z, x) of the direction; the results are t, s, twice the major axis, and the
 * face. */
static void project_on_cube(Lanes in[][3], Lanes *results) {
    FOR_RANGE (lane, LANE_COUNT) {
        float x = in[1][1].f[lane], y = in[0][1].f[lane], z = in[0][0].f[lane];
        bool operands_agree = in[1][0].f[lane] == z && in[2][0].f[lane] == x && in[2][1].f[lane] == z &&
                              in[3][0].f[lane] == y && in[3][1].f[lane] == z;
        R700Vector face;
        if (fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y))
            face = (R700Vector){.f = {-y, z < 0 ? -x : x, 2 * z, z < 0 ? 5 : 4}};
        else if (fabsf(y) >= fabsf(x))
            face = (R700Vector){.f = {y < 0 ? -z : z, x, 2 * y, y < 0 ? 3 : 2}};
        else
            face = (R700Vector){.f = {-y, x < 0 ? z : -z, 2 * x, x < 0 ? 1 : 0}};
        FOR_RANGE (slot, 4)
            results[slot].f[lane] = operands_agree ? face.f[slot] : NAN;
    }
}

static void reduce(R600AluOp op, Lanes in[][3], Lanes *results) {
    if (op == R600_ALU_CUBE) {
        project_on_cube(in, results);
    } else if (op == R600_ALU_DOT4 || op == R600_ALU_DOT4_IEEE || op == R600_ALU_MAX4) {
        Lanes total = results[0];
        for (unsigned slot = 1; slot < 4; slot++)
            FOR_RANGE (lane, LANE_COUNT) {
                float share = results[slot].f[lane];
                total.f[lane] = op == R600_ALU_MAX4 ? fmaxf(total.f[lane], share) : total.f[lane] + share;
            }
        results[0] = results[1] = results[2] = results[3] = total;
    }
}

/* An index outside the declared registers reads R0 and writes nothing. */
static int indexed_gpr(const Machine *machine, const R600DecodedAlu *alu, unsigned base, unsigned lane) {
    int gpr = (int)base + machine->address[alu->index_mode].i[lane];
    return gpr >= 0 && gpr < (int)machine->gpr_count ? gpr : -1;
}

static Lanes read_relative(const Machine *machine, const R600DecodedAlu *alu, R600DecodedSource source) {
    Lanes value;
    FOR_RANGE (lane, LANE_COUNT) {
        if (source.select < R600_GPR_COUNT) {
            int gpr = indexed_gpr(machine, alu, source.select, lane);
            value.u[lane] = machine->gprs[gpr < 0 ? 0 : gpr][source.channel].u[lane];
        } else {
            uint32_t vector = source.select - R600_SOURCE_CONSTANT_FILE + machine->address[alu->index_mode].u[lane];
            value.u[lane] = r700_read_buffer_word(&machine->stage->constant_file, 4 * vector + source.channel);
        }
    }
    return value;
}

/* Float arithmetic takes and gives zero for a denormal. A move or a selection passes any bits through. */
static unsigned float_source_count(R600AluOp op) {
    if (op == R600_ALU_MOV || r600_alu_info[op].flags & R600_INTEGER_SOURCES)
        return 0;
    return op >= R600_ALU_CNDE ? 1 : 3;
}

static void flush_denormals(Lanes *value) {
    FOR_RANGE (lane, LANE_COUNT)
        value->u[lane] &= value->u[lane] & EXPONENT_BITS ? UINT32_MAX : SIGN_BIT;
}

static void read_sources(const Machine *machine, const Group *group, unsigned n, Lanes *in) {
    const R600DecodedAlu *alu = &group->code.instructions[n];
    unsigned floats = float_source_count(alu->op);
    FOR_RANGE (i, r600_alu_info[alu->op].source_count) {
        R600DecodedSource source = alu->sources[i];
        Lanes value = source.relative ? read_relative(machine, alu, source) : *group->sources[n][i];
        uint32_t keep = source.absolute ? ~SIGN_BIT : UINT32_MAX, flip = source.negate ? SIGN_BIT : 0;
        FOR_RANGE (lane, LANE_COUNT)
            value.u[lane] = (value.u[lane] & keep) ^ flip;
        if (i < floats)
            flush_denormals(&value);
        in[i] = value;
    }
}

static void modify_result(const Machine *machine, const R600DecodedAlu *alu, Lanes *result) {
    static const float scales[] = {1, 2, 4, 0.5f};
    FOR_RANGE (lane, LANE_COUNT) {
        float value = result->f[lane] * scales[alu->omod];
        if (alu->clamp && (machine->clamps_nan || !isnan(value)))
            value = (float)saturate(value, 0, 1);
        result->f[lane] = value;
    }
}

/* Applies what an instruction does besides giving a result, which is then not one to rely on. */
static void apply_effects(Machine *machine, const R600DecodedAlu *alu, Lanes *result, unsigned lanes, uint8_t *active) {
    unsigned flags = r600_alu_info[alu->op].flags, holding = 0;
    FOR_RANGE (lane, LANE_COUNT)
        holding |= (unsigned)(result->u[lane] != 0) << lane;
    if (flags & R600_LOADS_ADDRESS)
        write_lanes(&machine->address[alu->slot], result, lanes);
    if (flags & R600_KILLS)
        machine->valid &= ~(holding & lanes);
    if (flags & R600_SETS_PREDICATE && alu->updates_predicate)
        machine->predicate = (machine->predicate & ~lanes) | (holding & lanes);
    if (flags & R600_SETS_PREDICATE && alu->updates_mask)
        *active &= holding | ~lanes;
    FOR_RANGE (lane, LANE_COUNT)
        result->f[lane] = NAN;
}

static void write_result(Machine *machine, const R600DecodedAlu *alu, const Lanes *result, unsigned lanes) {
    if (!alu->relative) {
        write_lanes(&machine->gprs[alu->gpr][alu->channel], result, lanes);
        return;
    }
    FOR_RANGE (lane, LANE_COUNT) {
        int gpr = indexed_gpr(machine, alu, alu->gpr, lane);
        if (gpr >= 0)
            write_lanes(&machine->gprs[gpr][alu->channel], result, lanes & 1u << lane);
    }
}

/* Returns whether the group wrote by index. */
static bool run_group(Machine *machine, const Group *group, uint8_t *active) {
    const R600DecodedAlu *instructions = group->code.instructions;
    Lanes in[R600_SLOT_COUNT][3], results[R600_SLOT_COUNT];
    FOR_RANGE (n, group->code.count) {
        read_sources(machine, group, n, in[n]);
        compute(machine->state->model.chip, instructions[n].op, in[n], &results[n]);
    }
    reduce(instructions[0].op, in, results);

    const unsigned lanes_by_predicate[] = {
        [R600_PRED_ALWAYS] = *active,
        [R600_PRED_ZERO] = *active & ~machine->predicate,
        [R600_PRED_ONE] = *active & machine->predicate,
    };
    bool wrote_by_index = false;
    FOR_RANGE (n, group->code.count) {
        const R600DecodedAlu *alu = &instructions[n];
        unsigned lanes = lanes_by_predicate[alu->predicate];
        if (r600_alu_info[alu->op].flags & (R600_LOADS_ADDRESS | R600_KILLS | R600_SETS_PREDICATE))
            apply_effects(machine, alu, &results[n], lanes, active);
        if (alu->omod || alu->clamp)
            modify_result(machine, alu, &results[n]);
        if (float_source_count(alu->op) > 1 && !(r600_alu_info[alu->op].flags & R600_INTEGER_RESULT))
            flush_denormals(&results[n]);
        write_lanes(&machine->previous[alu->slot], &results[n], lanes);
        if (alu->writes)
            write_result(machine, alu, &results[n], lanes);
        wrote_by_index |= alu->writes && alu->relative;
    }
    return wrote_by_index;
}

static bool reads_channel(const Machine *machine, const R600DecodedGroup *group, int gpr, unsigned channel,
                          unsigned lane) {
    for (const R600DecodedAlu *alu = group->instructions; alu < group->instructions + group->count; alu++) {
        FOR_RANGE (i, r600_alu_info[alu->op].source_count) {
            R600DecodedSource source = alu->sources[i];
            if (source.select < R600_GPR_COUNT && source.channel == channel &&
                gpr == (source.relative ? indexed_gpr(machine, alu, source.select, lane) : source.select))
                return true;
        }
    }
    return false;
}

/* Which register an indexed write reaches is known only now, so this rule is checked while running. */
static bool check_indexed_writes(const Machine *machine, const Group *group, unsigned active) {
    const R600DecodedGroup *code = &group->code;
    for (const R600DecodedAlu *alu = code->instructions; alu < code->instructions + code->count; alu++) {
        FOR_RANGE (lane, LANE_COUNT) {
            int gpr =
                alu->writes && alu->relative && active >> lane & 1 ? indexed_gpr(machine, alu, alu->gpr, lane) : -1;
            if (gpr >= 0 && reads_channel(machine, &group[1].code, gpr, alu->channel, lane))
                return r700_refuse(machine, "R%d is written by index and read in the very next group", gpr);
        }
    }
    return true;
}

bool r700_run_alu_clause(Machine *machine, const Step *step, uint8_t *active) {
    FOR_RANGE (n, step->group_count) {
        machine->clause_position = n;
        if (run_group(machine, &step->groups[n], active) && machine->state->model.slow_relative_writes &&
            n + 1 < step->group_count && !check_indexed_writes(machine, &step->groups[n], *active))
            return false;
    }
    return true;
}
