/* Hand-encoded pixel shaders: what the simulator computes from them, and each rule by which it refuses them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/number.h"
#include "r700.h"

enum { X, Y, Z, W, CLAUSE_ADDRESS = 16, MAX_SLOTS = 48, XYZW = R600_SELECTS(X, Y, Z, W) };

typedef struct Slot {
    uint32_t words[2];
} Slot;

typedef struct Case {
    Slot flow[8], clause[12]; /* with no `flow`, all of `clause` runs and R1 is exported */
    R600Chip chip;
    uint32_t stack_size;
    bool uses_blocks;
} Case;

static uint32_t source(unsigned select, unsigned channel) {
    return r600_bits(R600_SOURCE_FIELD_SEL, select) | r600_bits(R600_SOURCE_FIELD_CHAN, channel);
}

static Slot with(Slot slot, R600Field field, uint32_t value) {
    r600_put(slot.words, field, value);
    return slot;
}

static Slot operands(unsigned gpr, unsigned channel, uint32_t a, uint32_t b) {
    Slot slot = with(with((Slot){0}, R600_ALU_FIELD_SRC0, a), R600_ALU_FIELD_SRC1, b);
    return with(with(slot, R600_ALU_FIELD_DST_GPR, gpr), R600_ALU_FIELD_DST_CHAN, channel);
}

static Slot op2(R600AluOp op, unsigned gpr, unsigned channel, uint32_t a, uint32_t b) {
    return with(with(operands(gpr, channel, a, b), R600_ALU_FIELD_OP2_INST_R700, op), R600_ALU_FIELD_WRITE_MASK, 1);
}

static Slot muladd(unsigned channel, uint32_t a, uint32_t b, uint32_t c) {
    return with(with(operands(1, channel, a, b), R600_ALU_FIELD_OP3_INST, R600_ALU_MULADD), R600_ALU_FIELD_SRC2, c);
}

static Slot move(unsigned gpr, unsigned channel, uint32_t from) {
    return op2(R600_ALU_MOV, gpr, channel, from, 0);
}

static Slot last(Slot slot) {
    return with(slot, R600_ALU_FIELD_LAST, 1);
}

static Slot flow(R600CfOp op, uint32_t address) {
    return with(with((Slot){{address}}, R600_CF_FIELD_INST, op), R600_CF_FIELD_BARRIER, 1);
}

static Slot clause(R600CfOp op, uint32_t first, uint32_t count) {
    return with(flow(op, CLAUSE_ADDRESS + first), R600_CLAUSE_FIELD_COUNT, count - 1);
}

static Slot finish(unsigned gpr) {
    Slot export = with(with(flow(R600_CF_EXP_DONE, 0), R600_EXPORT_FIELD_SEL, XYZW), R600_EXPORT_FIELD_GPR, gpr);
    return with(export, R600_CF_FIELD_END_OF_PROGRAM, 1);
}

static Slot stay_if(R600AluOp op, uint32_t a, uint32_t b) {
    return last(with(with(operands(0, X, a, b), R600_ALU_FIELD_OP2_INST_R700, op), R600_ALU_FIELD_UPDATE_EXEC_MASK, 1));
}

static void store(uint8_t *bytes, const Slot *slots, size_t count) {
    FOR_RANGE (i, count * sizeof *slots)
        bytes[i] = (uint8_t)(slots[i / 8].words[i / 4 % 2] >> 8 * (i % 4));
}

/* Draws one quad, whose pixels have their position in R0. Returns "", or the refusal. */
static const char *run(Case test, R700Vector pixels[4]) {
    static R700State state;
    static R700Error error;
    uint8_t vertex[3 * sizeof(Slot)], pixel[MAX_SLOTS * sizeof(Slot)] = {0}, fetch[R700_FETCH_SHADER_SIZE];
    if (!test.flow[0].words[1]) {
        uint32_t count = COUNT_OF(test.clause);
        while (count > 1 && !test.clause[count - 1].words[0] && !test.clause[count - 1].words[1])
            count--;
        test.flow[0] = clause(R600_CF_ALU, 0, count);
        test.flow[1] = finish(1);
    }
    store(pixel, test.flow, COUNT_OF(test.flow));
    store(pixel + CLAUSE_ADDRESS * sizeof(Slot), test.clause, COUNT_OF(test.clause));
    /* A point at (0, 0, 0, 1), and a dummy parameter. */
    store(vertex, (Slot[]){{{0x0000203C, 0x94000B24}}, {{0x00004000, 0x94200FFF}}}, 2);

    state = (R700State){
        r700_strictest_model(test.chip),
        !test.uses_blocks,
        {vertex, sizeof vertex},
        {pixel, sizeof pixel},
        .vertex_registers = {.sq_pgm_resources_vs = 1},
        .pixel_registers = {.sq_pgm_resources_ps = 4 | r600_bits(R600_RESOURCES_FIELD_STACK_SIZE, test.stack_size),
                            .spi_ps_in_control_0 = r600_bits(R600_PS_IN_FIELD_POSITION, 1),
                            .cb_shader_mask = 0xF},
        .raster = {.colours = {{{(uint8_t *)pixels, 2 * sizeof *pixels}, {R600_FORMAT_32_32_32_32_FLOAT}, XYZW}},
                   .viewport_offset = {1, 1},
                   .scissor_end = {2, 2},
                   .point_size = 2},
    };
    r700_set_attributes(&state, NULL, 0, fetch);
    return r700_draw(&state, &(R700Draw){R700_POINTS, 0, 1, 1}, &error) ? "" : error.text;
}

#define R700(...) ((Case){.chip = R600_CHIP_R700, __VA_ARGS__})
#define CLAUSE(...) R700(.clause = {__VA_ARGS__})
#define ONE source(R600_SOURCE_ONE, X)
#define CONSTANT(index, channel) source(R600_SOURCE_CONSTANT_FILE + (index), channel)
#define INDEXED(bits) ((bits) | r600_bits(R600_SOURCE_FIELD_REL, 1))

static void expect_refusal(Case test, const char *reason) {
    const char *refusal = run(test, (R700Vector[4]){0});
    if (!strstr(refusal, reason))
        fail_msg("wanted '%s', got '%s'", reason, refusal);
}

static void expect_red(Case test, float a, float b, float c, float d) {
    R700Vector pixels[4] = {0};
    assert_string_equal(run(test, pixels), "");
    const float wanted[] = {a, b, c, d};
    FOR_RANGE (i, 4)
        assert_int_equal(pixels[i].u[X], float_to_bits(wanted[i]));
}

static void sources_are_read_before_results_are_written(void **state) {
    (void)state;
    expect_red(CLAUSE(move(0, X, source(0, Y)), last(move(0, Y, source(0, X))),
                      last(op2(R600_ALU_ADD, 1, X, source(0, Y), source(R600_SOURCE_PV, Y)))),
               1, 3, 1, 3);
}

static void each_pixel_takes_its_own_arm(void **state) {
    (void)state;
    expect_red(R700(.stack_size = 1,
                    .flow = {clause(R600_CF_ALU_PUSH_BEFORE, 0, 1), flow(R600_CF_JUMP, 3), clause(R600_CF_ALU, 1, 1),
                             with(flow(R600_CF_ELSE, 5), R600_CF_FIELD_POP_COUNT, 1),
                             clause(R600_CF_ALU_POP_AFTER, 2, 1), finish(1)},
                    .clause = {stay_if(R600_ALU_PRED_SETGT, source(0, X), ONE), last(move(1, X, ONE)),
                               last(move(1, X, source(0, Y)))}),
               0.5f, 1, 1.5f, 1);
}

static void each_pixel_leaves_a_loop_in_its_own_time(void **state) {
    (void)state;
    Case loop =
        R700(.stack_size = 2,
             .flow = {clause(R600_CF_ALU, 0, 1), flow(R600_CF_LOOP_START_DX10, 4), clause(R600_CF_ALU_BREAK, 1, 2),
                      flow(R600_CF_LOOP_END, 2), finish(1)},
             .clause = {last(move(1, X, source(R600_SOURCE_ZERO, X))), last(op2(R600_ALU_ADD, 1, X, source(1, X), ONE)),
                        stay_if(R600_ALU_PRED_SETGT, source(0, Y), source(1, X))});
    expect_red(loop, 1, 1, 2, 2);
    loop.stack_size = 1;
    expect_refusal(loop, "STACK_SIZE is 1");
    loop.stack_size = 2;
    loop.flow[3] = flow(R600_CF_LOOP_END, 1);
    expect_refusal(loop, "does not match the stack");
}

static void read_ports_are_limited(void **state) {
    (void)state;
    Slot first = move(1, X, source(0, X)), second = last(move(1, Y, source(2, X)));
    expect_refusal(CLAUSE(first, second), "read port of channel x in cycle 0");
    expect_red(CLAUSE(first, with(second, R600_ALU_FIELD_BANK_SWIZZLE, 2)), 0.5f, 1.5f, 0.5f, 1.5f);
    expect_refusal(CLAUSE(last(muladd(X, CONSTANT(0, X), CONSTANT(0, Z), CONSTANT(1, X)))), "constant read ports");
    expect_red(CLAUSE(last(muladd(X, CONSTANT(0, X), CONSTANT(0, Y), CONSTANT(1, X)))), 0, 0, 0, 0);
    expect_refusal(CLAUSE(move(2, X, ONE), last(muladd(X, ONE, ONE, ONE))), "more than two constants");
    expect_refusal(CLAUSE(move(2, X, ONE), last(muladd(X, ONE, ONE, source(0, X)))), "cycle that a constant takes");
}

static void slots_are_limited(void **state) {
    (void)state;
    Slot sine = op2(R600_ALU_SIN, 1, X, ONE, 0), dot = op2(R600_ALU_DOT4, 1, X, ONE, ONE);
    expect_refusal(CLAUSE(sine, last(sine)), "follows slot t");
    expect_refusal(CLAUSE(last(dot)), "a reduction must fill");
    expect_refusal(CLAUSE(move(2, X, ONE), last(dot)), "needs a vector slot");
    expect_refusal(CLAUSE(move(1, X, ONE), last(sine)), "two slots write R1.x");
    expect_refusal(CLAUSE(move(1, X, ONE)), "ends inside a group");
    expect_refusal(CLAUSE(last(move(1, X, source(R600_SOURCE_LITERAL, Z)))), "before a group's literals");
    expect_refusal(CLAUSE(last(op2(0x54, 1, X, ONE, ONE))), "no such ALU operation");
}

static void values_last_only_so_long(void **state) {
    (void)state;
    Slot load = last(op2(R600_ALU_MOVA_INT, 3, X, source(R600_SOURCE_ONE_INT, X), 0));
    expect_refusal(CLAUSE(last(move(1, X, source(R600_SOURCE_PV, X)))), "PV or PS");
    expect_refusal(CLAUSE(last(move(1, X, source(127, X)))), "clause temporary R127");
    expect_refusal(CLAUSE(last(move(1, X, INDEXED(source(0, X))))), "AR is used");
    expect_refusal(CLAUSE(load, last(with(move(1, X, ONE), R600_ALU_FIELD_DST_REL, 1)), last(move(1, X, source(2, X)))),
                   "R2 is written by index");
    expect_refusal(CLAUSE(stay_if(R600_ALU_PRED_SETE, ONE, ONE), last(move(1, X, ONE))),
                   "before the clause's last group");
}

static void only_what_is_declared_may_be_used(void **state) {
    (void)state;
    expect_refusal(CLAUSE(last(move(4, X, ONE))), "R4 is not among the 4 registers");
    expect_refusal(R700(.flow = {finish(4)}), "R4 is not among the 4 registers");
    expect_refusal(CLAUSE(last(op2(R600_ALU_KILLE, 1, X, ONE, ONE))), "KILL_ENABLE");
    expect_refusal(CLAUSE(last(move(1, X, source(R600_SOURCE_KCACHE0, X)))), "uniform-register mode");
    expect_refusal(R700(.uses_blocks = true, .clause = {last(move(1, X, CONSTANT(0, X)))}), "uniform-block mode");
    expect_refusal(R700(.uses_blocks = true, .clause = {last(move(1, X, source(R600_SOURCE_KCACHE0, X)))}),
                   "does not lock");
    expect_refusal(R700(.flow = {with(flow(R600_CF_NOP, 0), R600_CF_FIELD_END_OF_PROGRAM, 1)}), "without an EXP_DONE");
}

static void fetch_clauses_are_limited(void **state) {
    (void)state;
    Slot gradient = {{R600_FETCH_GET_GRADIENTS_H, r600_bits(R600_FETCH_FIELD_DST_SEL, XYZW)}};
    Slot two = with(flow(R600_CF_TEX, CLAUSE_ADDRESS), R600_CF_FIELD_COUNT, 1),
         nine = with(flow(R600_CF_TEX, CLAUSE_ADDRESS), R600_CF_FIELD_COUNT_3, 1);
    expect_red(R700(.flow = {flow(R600_CF_TEX, CLAUSE_ADDRESS), finish(0)}, .clause = {gradient}), 1, 1, 1, 1);
    expect_refusal(R700(.flow = {two, finish(0)}, .clause = {gradient, {{0}}, gradient}),
                   "earlier fetch of the same clause");
    expect_refusal(R700(.flow = {flow(R600_CF_TEX, CLAUSE_ADDRESS + 1), finish(0)}), "not aligned");
    expect_refusal((Case){.chip = R600_CHIP_R600, .flow = {nine, finish(0)}}, "longer than the chip allows");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sources_are_read_before_results_are_written),
        cmocka_unit_test(each_pixel_takes_its_own_arm),
        cmocka_unit_test(each_pixel_leaves_a_loop_in_its_own_time),
        cmocka_unit_test(read_ports_are_limited),
        cmocka_unit_test(slots_are_limited),
        cmocka_unit_test(values_last_only_so_long),
        cmocka_unit_test(only_what_is_declared_may_be_used),
        cmocka_unit_test(fetch_clauses_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
