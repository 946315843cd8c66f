/* The simulator's insides: a decoded program, and the four threads that run it. */
#ifndef R700_MACHINE_H
#define R700_MACHINE_H

#include "r700.h"

/* One channel of one register, in each of the four threads. */
typedef R700Vector Lanes;

enum { LANE_COUNT = 4, ALL_LANES = 0xF, POSITION_EXPORTS = 4, MAX_STACK_FRAMES = 1024 };

typedef struct Group {
    R600DecodedGroup code;
    const Lanes *sources[R600_SLOT_COUNT][3]; /* unless relative */
    Lanes constants[R600_SLOT_COUNT][3];
} Group;

typedef struct Fetch {
    uint32_t words[R600_FETCH_WORDS];
} Fetch;

/* A control-flow instruction and its clause. */
typedef struct Step {
    R600DecodedCf cf;
    Group *groups;
    uint32_t group_count;
    Fetch *fetches;
} Step;

typedef enum ProgramKind { VERTEX_SHADER, PIXEL_SHADER, FETCH_SHADER } ProgramKind;

typedef struct Program {
    ProgramKind kind;
    Step *steps;
    uint32_t step_count;
} Program;

/* Sets of lanes. One that is in none of them is waiting for the end of a branch. */
typedef struct Masks {
    uint8_t active, broken, continued;
} Masks;

typedef struct Frame {
    Masks masks;
    bool is_loop;
} Frame;

typedef struct Machine {
    const R700State *state;
    const R700Stage *stage;
    uint32_t gpr_count, stack_size;
    bool clamps_nan;
    Program main, fetch_shader;

    R700Error *error;
    const Program *program; /* with step and clause_position, where an error is */
    uint32_t step, clause_position;

    Lanes gprs[R600_GPR_COUNT][4];
    Lanes previous[R600_SLOT_COUNT]; /* PV and PS */
    Lanes address[4];
    Lanes gradients[2][4];
    Masks masks;
    uint8_t valid; /* lanes not killed */
    uint8_t predicate;
    Frame stack[MAX_STACK_FRAMES];
    uint32_t depth;

    Lanes positions[POSITION_EXPORTS][4];
    Lanes outputs[R600_MAX_PARAMETERS][4]; /* parameters or colours */
    Lanes exported_depth[4];
} Machine;

static inline Lanes broadcast(uint32_t bits) {
    return (Lanes){.u = {bits, bits, bits, bits}};
}

static inline void write_lanes(Lanes *to, const Lanes *from, unsigned mask) {
    if (mask == ALL_LANES) {
        *to = *from;
        return;
    }
    FOR_RANGE (lane, LANE_COUNT) {
        if (mask >> lane & 1)
            to->u[lane] = from->u[lane];
    }
}

enum { FLOAT_ONE_BITS = 0x3F800000 };

/* What the select 1 gives. */
static inline uint32_t format_one(R700Format format) {
    return format.number == R600_NUMBER_INTEGER ? 1 : FLOAT_ONE_BITS;
}

/* Applies one channel select to a register. */
static inline Lanes select_lanes(const Lanes channels[4], unsigned select) {
    return select <= R600_SEL_W ? channels[select] : broadcast(select == R600_SEL_1 ? FLOAT_ONE_BITS : 0);
}

static inline bool passes_comparison(uint32_t comparison, float a, float b) {
    return comparison & (a < b ? R700_PASS_LESS : a > b ? R700_PASS_GREATER : R700_PASS_EQUAL);
}

/* machine.c */
Machine *r700_machine_create(const R700State *state, ProgramKind kind, R700Error *error);
void r700_machine_destroy(Machine *machine);
/* Both record the error and return false. The second says which instruction is at fault. */
bool r700_fail(R700Error *error, const char *format, ...) PRINTF_LIKE(2);
bool r700_refuse(const Machine *machine, const char *format, ...) PRINTF_LIKE(2);
uint32_t r700_read_buffer_word(const R700Buffer *buffer, uint32_t index);

/* rules.c and group_rules.c: what can be seen without running */
bool r700_check_program(Machine *machine, const Program *program);
bool r700_check_alu_clause(Machine *machine, const Step *step);
bool r700_check_register(const Machine *machine, uint32_t gpr);

/* control.c */
void r700_machine_reset(Machine *machine);
bool r700_machine_run(Machine *machine);

/* alu.c; lanes that the clause deactivates leave `active` */
bool r700_alu_is_simulated(R600AluOp op);
bool r700_run_alu_clause(Machine *machine, const Step *step, uint8_t *active);

/* fetch.c */
bool r700_run_fetch_clause(Machine *machine, const Step *step, unsigned active);

/* texture.c */
typedef struct SampleRequest {
    float coordinates[3]; /* in texels of the first level; the third is a layer or face, unless the shape is R700_3D */
    float offsets[3];     /* in texels of the level that is read */
    float lod;
    bool compares;
    float reference;
} SampleRequest;

unsigned r700_texture_axes(const R700Texture *texture);
uint32_t r700_texture_level_size(const R700Texture *texture, unsigned axis, uint32_t level);
R700Vector r700_texture_load(const R700Texture *texture, const int32_t position[3], uint32_t level);
R700Vector r700_texture_sample(const R700Texture *texture, const R700Sampler *sampler, const SampleRequest *request);

/* raster.c */
typedef struct Vertex {
    R700Vector position;
    float point_size;
    float distances[8];
    R700Vector parameters[R600_MAX_PARAMETERS];
} Vertex;

bool r700_draw_point(Machine *pixel, const Vertex *vertex);
bool r700_draw_rectangle(Machine *pixel, const Vertex *corners);
bool r700_draw_triangle(Machine *pixel, const Vertex *a, const Vertex *b, const Vertex *c, const Vertex *provoking);

#endif
