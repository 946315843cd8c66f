/* Loads a stage: decodes its code once, and points each ALU source at where its value will be. */
#include "machine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool r700_fail(R700Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

bool r700_refuse(const Machine *machine, const char *format, ...) {
    static const char *const kinds[] = {"vertex", "pixel", "fetch"};
    R700Error reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    return r700_fail(machine->error, "%s shader, instruction %02u.%u: %s", kinds[machine->program->kind],
                     (unsigned)machine->step, (unsigned)machine->clause_position, reason.text);
}

uint32_t r700_read_buffer_word(const R700Buffer *buffer, uint32_t index) {
    static const R700Format word = {.layout = R700_FORMAT_32_FLOAT};
    return index < buffer->size / 4 ? r700_read_element(word, buffer->bytes + 4 * index).u[0] : 0;
}

static uint32_t constant_value(const R700Stage *stage, const R600DecodedCf *cf, const R600DecodedGroup *group,
                               R600DecodedSource source) {
    if (source.select >= R600_SOURCE_CONSTANT_FILE)
        return r700_read_buffer_word(&stage->constant_file,
                                     4 * (source.select - R600_SOURCE_CONSTANT_FILE) + source.channel);
    if (source.select < R600_SOURCE_KCACHE_END) {
        R600KcacheWindow window = cf->kcache[source.select >= R600_SOURCE_KCACHE1];
        uint32_t vector = R600_KCACHE_LINE_SIZE * window.line + source.select % (2 * R600_KCACHE_LINE_SIZE);
        return r700_read_buffer_word(&stage->constant_buffers[window.bank], 4 * vector + source.channel);
    }
    switch (source.select) {
    case R600_SOURCE_ONE: return FLOAT_ONE_BITS;
    case R600_SOURCE_ONE_INT: return 1;
    case R600_SOURCE_MINUS_ONE_INT: return UINT32_MAX;
    case R600_SOURCE_HALF: return (R700Vector){.f = {0.5f}}.u[0];
    case R600_SOURCE_LITERAL: return group->literals[source.channel];
    default: return 0;
    }
}

static void locate_sources(Machine *machine, const R600DecodedCf *cf, Group *group) {
    FOR_RANGE (n, group->code.count) {
        const R600DecodedAlu *alu = &group->code.instructions[n];
        FOR_RANGE (i, r600_alu_info[alu->op].source_count) {
            R600DecodedSource source = alu->sources[i];
            if (source.select < R600_GPR_COUNT) {
                group->sources[n][i] = &machine->gprs[source.select][source.channel];
            } else if (source.select == R600_SOURCE_PV || source.select == R600_SOURCE_PS) {
                group->sources[n][i] =
                    &machine->previous[source.select == R600_SOURCE_PS ? R600_SLOT_T : source.channel];
            } else {
                group->constants[n][i] = broadcast(constant_value(machine->stage, cf, &group->code, source));
                group->sources[n][i] = &group->constants[n][i];
            }
        }
    }
}

/* Returns NULL, or what is wrong. */
static const char *load_clause(Machine *machine, const R600Code *code, Step *step) {
    const R600DecodedCf *cf = &step->cf;
    const char *error = NULL;
    if (cf->form == R600_FORM_ALU) {
        if (!(step->groups = malloc(cf->count * sizeof(Group))))
            return "out of memory";
        for (uint32_t offset = 0; offset < cf->count && !error;) {
            machine->clause_position = step->group_count;
            Group *group = &step->groups[step->group_count++];
            if (!(error = r600_decode_group(code, cf, offset, &group->code)))
                locate_sources(machine, cf, group);
            offset += group->code.slots;
        }
    } else if (cf->form == R600_FORM_FETCH) {
        if (!(step->fetches = malloc(cf->count * sizeof(Fetch))))
            return "out of memory";
        for (uint32_t i = 0; i < cf->count && !error; i++)
            error = r600_decode_fetch(code, cf, machine->clause_position = i, step->fetches[i].words);
    }
    return error;
}

static bool load_program(Machine *machine, Program *program, ProgramKind kind, const uint8_t *bytes, size_t size) {
    R600Code code = {bytes, size, machine->state->model.chip};
    program->kind = kind;
    machine->program = program;
    machine->clause_position = 0;
    uint32_t count = 0;
    R600DecodedCf cf;
    do {
        const char *error = r600_decode_cf(&code, machine->step = count++, &cf);
        if (error)
            return r700_refuse(machine, "%s", error);
    } while (kind == FETCH_SHADER ? cf.op != R600_CF_RETURN : !cf.ends_program);

    if (!(program->steps = calloc(count, sizeof(Step))))
        return r700_refuse(machine, "out of memory");
    program->step_count = count;
    for (machine->step = 0; machine->step < count; machine->step++) {
        Step *step = &program->steps[machine->step];
        r600_decode_cf(&code, machine->step, &step->cf);
        const char *error = load_clause(machine, &code, step);
        if (error)
            return r700_refuse(machine, "%s", error);
    }
    return r700_check_program(machine, program);
}

static void free_program(Program *program) {
    FOR_RANGE (i, program->step_count) {
        free(program->steps[i].groups);
        free(program->steps[i].fetches);
    }
    free(program->steps);
}

void r700_machine_destroy(Machine *machine) {
    if (!machine)
        return;
    free_program(&machine->main);
    free_program(&machine->fetch_shader);
    free(machine);
}

Machine *r700_machine_create(const R700State *state, ProgramKind kind, R700Error *error) {
    Machine *machine = calloc(1, sizeof *machine);
    if (!machine) {
        r700_fail(error, "out of memory");
        return NULL;
    }
    bool is_vertex = kind == VERTEX_SHADER;
    const uint32_t *resources =
        is_vertex ? &state->vertex_registers.sq_pgm_resources_vs : &state->pixel_registers.sq_pgm_resources_ps;
    machine->state = state;
    machine->stage = is_vertex ? &state->vertex : &state->pixel;
    machine->gpr_count = r600_get(resources, R600_RESOURCES_FIELD_GPRS);
    machine->stack_size = r600_get(resources, R600_RESOURCES_FIELD_STACK_SIZE);
    machine->clamps_nan = r600_get(resources, R600_RESOURCES_FIELD_DX10_CLAMP);
    machine->error = error;
    if (load_program(machine, &machine->main, kind, machine->stage->code, machine->stage->code_size) &&
        (!is_vertex ||
         load_program(machine, &machine->fetch_shader, FETCH_SHADER, state->fetch_code, state->fetch_code_size)))
        return machine;
    r700_machine_destroy(machine);
    return NULL;
}
