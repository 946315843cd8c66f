/* Runs control-flow instructions: the execution mask, its stack, and exports. */
#include "machine.h"

/* A register that nothing has written holds this: a large float and a large integer, so that using it shows. */
enum { STALE_BITS = 0x5EADBEEF };
enum { MAX_STEPS = 1 << 22 };

void r700_machine_reset(Machine *machine) {
    FOR_RANGE (gpr, machine->gpr_count)
        FOR_RANGE (channel, 4)
            machine->gprs[gpr][channel] = broadcast(STALE_BITS);
}

/* The rules have bounded the depth by STACK_SIZE, and made sure that no path pops an empty stack. */
static void push(Machine *machine, bool is_loop) {
    machine->stack[machine->depth++] = (Frame){machine->masks, is_loop};
}

static uint8_t still_in_pass(const Machine *machine, const Frame *frame) {
    return frame->masks.active & ~(machine->masks.broken | machine->masks.continued);
}

static bool pop(Machine *machine, uint32_t count) {
    while (count--) {
        const Frame *frame = &machine->stack[--machine->depth];
        if (frame->is_loop)
            return r700_refuse(machine, "a branch pops the frame of a loop");
        machine->masks.active = still_in_pass(machine, frame);
    }
    return true;
}

static bool take_else(Machine *machine) {
    const Frame *frame = &machine->stack[machine->depth - 1];
    machine->masks.active = still_in_pass(machine, frame) & ~machine->masks.active;
    return !frame->is_loop || r700_refuse(machine, "ELSE finds the frame of a loop");
}

/* In valid-pixel mode, killed pixels count as inactive. */
static unsigned active_lanes(const Machine *machine, const R600DecodedCf *cf) {
    return machine->masks.active & (r600_get(cf->words, R600_CF_FIELD_VALID_PIXEL_MODE) ? machine->valid : ALL_LANES);
}

static bool skip_if_idle(Machine *machine, const R600DecodedCf *cf, uint32_t *next) {
    if (active_lanes(machine, cf))
        return true;
    *next = cf->address;
    return pop(machine, r600_get(cf->words, R600_CF_FIELD_POP_COUNT));
}

static void leave_pass(Machine *machine, const R600DecodedCf *cf, uint32_t *next) {
    Masks *masks = &machine->masks;
    *(cf->op == R600_CF_LOOP_BREAK ? &masks->broken : &masks->continued) |= masks->active;
    masks->active = 0;
    uint32_t depth = machine->depth;
    while (!machine->stack[depth - 1].is_loop)
        depth--;
    if (!still_in_pass(machine, &machine->stack[depth - 1])) {
        machine->depth = depth;
        *next = cf->address;
    }
}

static bool end_pass(Machine *machine, const R600DecodedCf *cf, uint32_t *next) {
    if (!machine->stack[machine->depth - 1].is_loop)
        return r700_refuse(machine, "LOOP_END finds the frame of a branch");
    machine->masks.active |= machine->masks.continued;
    machine->masks.continued = 0;
    if (active_lanes(machine, cf))
        *next = cf->address;
    else
        machine->masks = machine->stack[--machine->depth].masks;
    return true;
}

static void export(Machine *machine, const R600DecodedCf *cf) {
    uint32_t gpr = r600_get(cf->words, R600_EXPORT_FIELD_GPR), base = r600_get(cf->words, R600_EXPORT_FIELD_ARRAY_BASE);
    bool is_position = r600_get(cf->words, R600_EXPORT_FIELD_TYPE) == R600_EXPORT_POSITION;
    FOR_RANGE (i, cf->count) {
        Lanes *target = is_position                   ? machine->positions[base + i - R600_POSITION_BASE]
                        : base + i == R600_DEPTH_BASE ? machine->exported_depth
                                                      : machine->outputs[base + i];
        FOR_RANGE (channel, 4) {
            unsigned select = r600_select(r600_get(cf->words, R600_EXPORT_FIELD_SEL), channel);
            Lanes value = select_lanes(machine->gprs[(gpr + i) % R600_GPR_COUNT], select);
            if (select != R600_SEL_MASKED)
                write_lanes(&target[channel], &value, active_lanes(machine, cf));
        }
    }
}

static bool run_alu_step(Machine *machine, const Step *step) {
    Masks *masks = &machine->masks;
    uint8_t before = masks->active;
    if (step->cf.op == R600_CF_ALU_PUSH_BEFORE)
        push(machine, false);
    if (before && !r700_run_alu_clause(machine, step, &masks->active))
        return false;
    switch (step->cf.op) {
    case R600_CF_ALU_POP_AFTER: return pop(machine, 1);
    case R600_CF_ALU_POP2_AFTER: return pop(machine, 2);
    case R600_CF_ALU_ELSE_AFTER: return take_else(machine);
    case R600_CF_ALU_BREAK: masks->broken |= before & ~masks->active; return true;
    case R600_CF_ALU_CONTINUE: masks->continued |= before & ~masks->active; return true;
    default: return true;
    }
}

static bool run_program(Machine *machine, const Program *program);

static bool run_step(Machine *machine, const Step *step, uint32_t *next) {
    const R600DecodedCf *cf = &step->cf;
    if (cf->form == R600_FORM_ALU)
        return run_alu_step(machine, step);
    if (cf->form == R600_FORM_FETCH)
        return r700_run_fetch_clause(machine, step, active_lanes(machine, cf));
    switch (cf->op) {
    case R600_CF_EXP:
    case R600_CF_EXP_DONE: export(machine, cf); return true;
    case R600_CF_CALL_FS: return run_program(machine, &machine->fetch_shader);
    case R600_CF_PUSH: push(machine, false); return true;
    case R600_CF_POP: return pop(machine, r600_get(cf->words, R600_CF_FIELD_POP_COUNT));
    case R600_CF_JUMP: return skip_if_idle(machine, cf, next);
    case R600_CF_ELSE: return take_else(machine) && skip_if_idle(machine, cf, next);
    case R600_CF_LOOP_BREAK:
    case R600_CF_LOOP_CONTINUE: leave_pass(machine, cf, next); return true;
    case R600_CF_LOOP_END: return end_pass(machine, cf, next);
    case R600_CF_LOOP_START_DX10:
        if (!active_lanes(machine, cf)) {
            *next = cf->address;
            return true;
        }
        push(machine, true);
        machine->masks.broken = machine->masks.continued = 0;
        return true;
    default: return true;
    }
}

static bool run_program(Machine *machine, const Program *program) {
    for (uint32_t next = 0, steps = 0; next < program->step_count; steps++) {
        machine->program = program;
        machine->step = next++;
        machine->clause_position = 0;
        if (steps == MAX_STEPS)
            return r700_refuse(machine, "no end after the limit of %d control-flow instructions", MAX_STEPS);
        if (!run_step(machine, &program->steps[machine->step], &next))
            return false;
    }
    return true;
}

bool r700_machine_run(Machine *machine) {
    machine->masks = (Masks){.active = ALL_LANES};
    machine->valid = ALL_LANES;
    machine->depth = 0;
    return run_program(machine, &machine->main);
}
