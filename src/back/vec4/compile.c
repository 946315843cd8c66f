#include "back/vec4/program.h"

#define COMMUTES OPCODE_COMMUTES
#define SATURATES OPCODE_SATURATES
#define OF_BITS OPCODE_OF_BITS
#define SAMPLES OPCODE_SAMPLES
#define WRITES_ALL OPCODE_WRITES_ALL

const OpcodeInfo vec4_opcodes[VEC4_OPCODE_COUNT] = {
#define OPCODE(id, sources, shape, traits) {#id, sources, SHAPE_##shape, traits},
#include "back/vec4/opcodes.def"
#undef OPCODE
};

/* What a step takes from the scratch arena is its own. */
static void run_step(Vec4Program *program, void (*step)(Vec4Program *program)) {
    Arena *scratch = program->module->job->scratch, mark = *scratch;
    step(program);
    arena_rewind(scratch, mark);
}

Vec4Program *compile_vec4(Module *module, const Vec4Device *device, bool exact, VaryingPacking *packing) {
    Vec4Program *program = NEW(module->arena, Vec4Program);
    *program = (Vec4Program){module, module->arena, *device, exact, packing};
    bool optimizes = module->job->options->optimization != SWZ_OPTIMIZE_NONE;

    run_step(program, select_instructions);
    run_step(program, remove_dead_lanes);
    if (optimizes) {
        run_step(program, fuse_instructions);
        run_step(program, coalesce_phis);
    }
    run_step(program, gather_operands);
    if (optimizes) {
        run_step(program, forward_outputs);
        run_step(program, merge_lanes);
    }
    run_step(program, assign_registers);
    run_step(program, tidy_moves);
    return program;
}

Vec4Statistics vec4_statistics(const Vec4Program *program) {
    return (Vec4Statistics){program->code.count, program->temporary_count};
}

const ParameterTable *vec4_parameters(const Vec4Program *program) {
    return &program->parameters;
}
