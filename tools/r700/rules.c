/* The rules of a whole program: its stack, branch targets, fetch clauses and exports. They are checked on every
 * instruction before any runs, so a path that a draw does not take is held to them too. */
#include "machine.h"

#include <stdlib.h>

enum { STACK_ENTRY_ELEMENTS = 4, BRANCH_RESERVE_ELEMENTS = 2 };

/* The frames that are open before an instruction. */
typedef struct Nesting {
    int branches, loops;
} Nesting;

bool r700_check_register(const Machine *machine, uint32_t gpr) {
    return (gpr < machine->gpr_count && gpr < R600_FIRST_CLAUSE_TEMPORARY) ||
           r700_refuse(machine, "R%u is not among the %u registers that the shader declares", (unsigned)gpr,
                       (unsigned)machine->gpr_count);
}

static bool check_stack_size(const Machine *machine, Nesting nesting) {
    unsigned elements = nesting.loops * machine->state->model.loop_stack_elements +
                        (nesting.branches ? nesting.branches + BRANCH_RESERVE_ELEMENTS : 0);
    return elements <= machine->stack_size * STACK_ENTRY_ELEMENTS ||
           r700_refuse(machine, "%u stack elements are needed, but STACK_SIZE is %u", elements,
                       (unsigned)machine->stack_size);
}

/* Follows the stack through one instruction that does not jump. */
static bool follow_stack(const Machine *machine, const R600DecodedCf *cf, Nesting *nesting) {
    switch (cf->op) {
    case R600_CF_PUSH:
    case R600_CF_ALU_PUSH_BEFORE: nesting->branches++; break;
    case R600_CF_POP: nesting->branches -= (int)r600_get(cf->words, R600_CF_FIELD_POP_COUNT); break;
    case R600_CF_ALU_POP_AFTER: nesting->branches--; break;
    case R600_CF_ALU_POP2_AFTER: nesting->branches -= 2; break;
    case R600_CF_LOOP_START_DX10: nesting->loops++; break;
    case R600_CF_LOOP_END: nesting->loops--; break;
    case R600_CF_ELSE:
    case R600_CF_ALU_ELSE_AFTER: return nesting->branches || r700_refuse(machine, "ELSE is outside any branch");
    case R600_CF_LOOP_BREAK:
    case R600_CF_LOOP_CONTINUE:
    case R600_CF_ALU_BREAK:
    case R600_CF_ALU_CONTINUE:
        return nesting->loops || r700_refuse(machine, "%s is outside any loop", r600_cf_info[cf->op].name);
    case R600_CF_CALL_FS:
        if (machine->program->kind != VERTEX_SHADER)
            return r700_refuse(machine, "only a vertex shader can call the fetch shader");
        return machine->stack_size || r700_refuse(machine, "CALL_FS needs a STACK_SIZE of at least 1");
    case R600_CF_RETURN:
        return machine->program->kind == FETCH_SHADER || r700_refuse(machine, "RETURN is outside any subroutine");
    case R600_CF_NOP:
    case R600_CF_TEX:
    case R600_CF_VTX:
    case R600_CF_VTX_TC:
    case R600_CF_JUMP:
    case R600_CF_ALU:
    case R600_CF_EXP:
    case R600_CF_EXP_DONE: return true;
    default: return r700_refuse(machine, "%s is not simulated", r600_cf_info[cf->op].name);
    }
    if (nesting->branches < 0 || nesting->loops < 0)
        return r700_refuse(machine, "more is popped than was pushed");
    return check_stack_size(machine, *nesting);
}

/* A jump must arrive with the stack that falling through would have. */
static bool check_target(const Machine *machine, const Nesting *nestings) {
    const Step *steps = machine->program->steps;
    const R600DecodedCf *cf = &steps[machine->step].cf;
    if (cf->address >= machine->program->step_count)
        return r700_refuse(machine, "the target lies past the end of the program");
    Nesting here = nestings[machine->step], there = nestings[cf->address];
    bool fits;
    switch (cf->op) {
    case R600_CF_LOOP_START_DX10:
    case R600_CF_LOOP_END: {
        /* Each names the instruction after the other. */
        const R600DecodedCf *partner = &steps[cf->address ? cf->address - 1 : machine->step].cf;
        fits = partner->op == (cf->op == R600_CF_LOOP_END ? R600_CF_LOOP_START_DX10 : R600_CF_LOOP_END) &&
               partner->address == machine->step + 1 && there.branches == here.branches;
        break;
    }
    case R600_CF_LOOP_BREAK:
    case R600_CF_LOOP_CONTINUE:
        fits = steps[cf->address].cf.op == R600_CF_LOOP_END && there.loops == here.loops &&
               steps[cf->address].cf.address <= machine->step && cf->address > machine->step;
        break;
    default:
        fits = there.loops == here.loops &&
               there.branches == here.branches - (int)r600_get(cf->words, R600_CF_FIELD_POP_COUNT);
    }
    return fits || r700_refuse(machine, "the target of %s does not match the stack", r600_cf_info[cf->op].name);
}

static unsigned channels_read(const uint32_t *words) {
    if (r600_get(words, R600_FETCH_FIELD_INST) <= R600_FETCH_VTX_SEMANTIC)
        return 1u << r600_get(words, R600_VTX_FIELD_SRC_SEL);
    unsigned channels = 0;
    FOR_RANGE (i, 4)
        channels |= 1u << r600_select(r600_get(words, R600_TEX_FIELD_SRC_SEL), i);
    return channels & 0xF;
}

static unsigned channels_written(const uint32_t *words) {
    R600FetchOp op = r600_get(words, R600_FETCH_FIELD_INST);
    if (op == R600_FETCH_VTX_SEMANTIC || op == R600_FETCH_SET_GRADIENTS_H || op == R600_FETCH_SET_GRADIENTS_V)
        return 0;
    unsigned channels = 0;
    FOR_RANGE (i, 4)
        channels |= (unsigned)(r600_select(r600_get(words, R600_FETCH_FIELD_DST_SEL), i) != R600_SEL_MASKED) << i;
    return channels;
}

static bool check_fetch_clause(Machine *machine, const Step *step) {
    if (step->cf.address % 2)
        return r700_refuse(machine, "a fetch clause is not aligned to 16 bytes");
    uint8_t fetched[R600_GPR_COUNT] = {0};
    bool has_horizontal = false, has_vertical = false;
    FOR_RANGE (i, step->cf.count) {
        const uint32_t *words = step->fetches[i].words;
        R600FetchOp op = r600_get(words, R600_FETCH_FIELD_INST);
        uint32_t source = r600_get(words, R600_FETCH_FIELD_SRC_GPR), target = r600_get(words, R600_FETCH_FIELD_DST_GPR);
        machine->clause_position = i;
        if (step->cf.op != R600_CF_TEX && op > R600_FETCH_VTX_SEMANTIC)
            return r700_refuse(machine, "%s is in a vertex-fetch clause", r600_fetch_info[op].name);
        if (r600_get(words, R600_FETCH_FIELD_SRC_REL) ||
            (op != R600_FETCH_VTX_SEMANTIC && r600_get(words, R600_FETCH_FIELD_DST_REL)))
            return r700_refuse(machine, "indexing by the loop counter is not simulated");
        /* One fetch shader serves many vertex shaders, and what it writes past their registers is dropped. */
        if (machine->program->kind != FETCH_SHADER &&
            ((channels_read(words) && !r700_check_register(machine, source)) ||
             (channels_written(words) && !r700_check_register(machine, target))))
            return false;
        if (fetched[source] & channels_read(words))
            return r700_refuse(machine, "a fetch takes its address from an earlier fetch of the same clause");
        fetched[target] |= channels_written(words);
        has_horizontal |= op == R600_FETCH_SET_GRADIENTS_H;
        has_vertical |= op == R600_FETCH_SET_GRADIENTS_V;
        if (op >= R600_FETCH_SAMPLE && op & R600_SAMPLE_GRADIENTS && !(has_horizontal && has_vertical))
            return r700_refuse(machine, "%s needs both gradients set in its clause", r600_fetch_info[op].name);
    }
    return true;
}

static bool is_declared_export(const Machine *machine, unsigned type, uint32_t target) {
    const swz_gx2_vertex_registers *vertex = &machine->state->vertex_registers;
    const swz_gx2_pixel_registers *pixel = &machine->state->pixel_registers;
    if (machine->program->kind == PIXEL_SHADER) {
        if (type != R600_EXPORT_PIXEL)
            return false;
        if (target == R600_DEPTH_BASE)
            return r600_get(&pixel->sq_pgm_exports_ps, R600_PS_EXPORTS_FIELD_DEPTH);
        return target < R600_MAX_COLOUR_TARGETS && pixel->cb_shader_mask >> 4 * target & 0xF;
    }
    if (type == R600_EXPORT_PARAMETER)
        return target <= r600_get(&vertex->spi_vs_out_config, R600_VS_OUT_FIELD_PARAMETERS_LESS_ONE);
    uint32_t extra_vectors = r600_get(&vertex->pa_cl_vs_out_cntl, R600_VS_OUT_FIELD_MISC_VECTOR) +
                             r600_get(&vertex->pa_cl_vs_out_cntl, R600_VS_OUT_FIELD_DISTANCE_VECTOR0) +
                             r600_get(&vertex->pa_cl_vs_out_cntl, R600_VS_OUT_FIELD_DISTANCE_VECTOR1);
    return type == R600_EXPORT_POSITION && target - R600_POSITION_BASE <= extra_vectors;
}

static bool check_export(const Machine *machine, const R600DecodedCf *cf, Nesting nesting, unsigned *finished_types) {
    unsigned type = r600_get(cf->words, R600_EXPORT_FIELD_TYPE);
    if (r600_get(cf->words, R600_EXPORT_FIELD_REL))
        return r700_refuse(machine, "indexing by the loop counter is not simulated");
    if (*finished_types >> type & 1)
        return r700_refuse(machine, "an export follows the EXP_DONE of its type");
    if (cf->op == R600_CF_EXP_DONE && (nesting.branches || nesting.loops))
        return r700_refuse(machine, "EXP_DONE is inside a branch or loop");
    *finished_types |= (unsigned)(cf->op == R600_CF_EXP_DONE) << type;
    bool reads = false;
    FOR_RANGE (i, 4)
        reads |= r600_select(r600_get(cf->words, R600_EXPORT_FIELD_SEL), i) <= R600_SEL_W;
    FOR_RANGE (i, cf->count) {
        uint32_t target = r600_get(cf->words, R600_EXPORT_FIELD_ARRAY_BASE) + i;
        bool is_dummy = target == 0 && type == R600_EXPORT_PIXEL && machine->program->kind == PIXEL_SHADER;
        if (!is_dummy && !is_declared_export(machine, type, target))
            return r700_refuse(machine, "the registers declare no export %u of type %u", (unsigned)target, type);
        if (reads && !r700_check_register(machine, r600_get(cf->words, R600_EXPORT_FIELD_GPR) + i))
            return false;
    }
    return true;
}

static bool check_step(Machine *machine, const Step *step, Nesting nesting, unsigned *finished_types) {
    const R600DecodedCf *cf = &step->cf;
    bool has_clause = cf->form == R600_FORM_ALU || cf->form == R600_FORM_FETCH;
    if (has_clause && cf->address < machine->program->step_count)
        return r700_refuse(machine, "a clause overlaps the control-flow instructions");
    if (cf->form == R600_FORM_ALU)
        return r700_check_alu_clause(machine, step);
    if (cf->form == R600_FORM_EXPORT)
        return check_export(machine, cf, nesting, finished_types);
    if (r600_get(cf->words, R600_CF_FIELD_COND))
        return r700_refuse(machine, "conditions on boolean constants are not simulated");
    return !has_clause || check_fetch_clause(machine, step);
}

static bool check_steps(Machine *machine, const Program *program, Nesting *nestings) {
    static const unsigned needed_types[] = {
        [VERTEX_SHADER] = 1 << R600_EXPORT_POSITION | 1 << R600_EXPORT_PARAMETER,
        [PIXEL_SHADER] = 1 << R600_EXPORT_PIXEL,
        [FETCH_SHADER] = 0,
    };
    Nesting nesting = {0};
    unsigned finished_types = 0;
    FOR_RANGE (i, program->step_count) {
        machine->step = i;
        machine->clause_position = 0;
        nestings[i] = nesting;
        if (!follow_stack(machine, &program->steps[i].cf, &nesting) ||
            !check_step(machine, &program->steps[i], nesting, &finished_types))
            return false;
    }
    if (nesting.branches || nesting.loops)
        return r700_refuse(machine, "the program ends with frames on the stack");
    if (finished_types != needed_types[program->kind])
        return r700_refuse(machine, "the program ends without an EXP_DONE of each type that its stage must export");
    machine->clause_position = 0;
    for (machine->step = 0; machine->step < program->step_count; machine->step++)
        if (program->steps[machine->step].cf.form == R600_FORM_BRANCH && !check_target(machine, nestings))
            return false;
    return true;
}

/* The hardware writes a pixel shader's inputs whether or not the code reads them. */
static bool check_inputs(const Machine *machine) {
    const swz_gx2_pixel_registers *pixel = &machine->state->pixel_registers;
    if (machine->program->kind != PIXEL_SHADER)
        return true;
    uint32_t count = r600_get(&pixel->spi_ps_in_control_0, R600_PS_IN_FIELD_COUNT);
    if (count > R600_MAX_PARAMETERS || count != pixel->num_spi_ps_input_cntl)
        return r700_refuse(machine, "NUM_INTERP is above 32 or differs from the number of inputs");
    return (!count || r700_check_register(machine, count - 1)) &&
           (!r600_get(&pixel->spi_ps_in_control_0, R600_PS_IN_FIELD_POSITION) ||
            r700_check_register(machine, r600_get(&pixel->spi_ps_in_control_0, R600_PS_IN_FIELD_POSITION_GPR))) &&
           (!r600_get(&pixel->spi_ps_in_control_1, R600_PS_FACE_FIELD_ENABLE) ||
            r700_check_register(machine, r600_get(&pixel->spi_ps_in_control_1, R600_PS_FACE_FIELD_GPR)));
}

bool r700_check_program(Machine *machine, const Program *program) {
    machine->step = machine->clause_position = 0;
    if (machine->gpr_count > R600_FIRST_CLAUSE_TEMPORARY)
        return r700_refuse(machine, "NUM_GPRS reaches the clause temporaries");
    Nesting *nestings = calloc(program->step_count, sizeof *nestings);
    if (!nestings)
        return r700_refuse(machine, "out of memory");
    bool obeys = check_inputs(machine) && check_steps(machine, program, nestings);
    free(nestings);
    return obeys;
}
