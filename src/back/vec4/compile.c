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

Vec4Program *compile_vec4(Module *module, const Vec4Device *device, bool exact, VaryingPacking *packing) {
    Vec4Program *program = NEW(module->arena, Vec4Program);
    *program = (Vec4Program){module, module->arena, *device, exact, packing};
    Arena *scratch = module->job->scratch, mark = *scratch;
    bool optimizes = module->job->options->optimization != SWZ_OPTIMIZE_NONE;

    select_instructions(program);
    remove_dead_lanes(program);
    if (optimizes) {
        fuse_instructions(program);
        coalesce_phis(program);
    }
    gather_operands(program);
    if (optimizes) {
        forward_outputs(program);
        merge_lanes(program);
    }
    assign_registers(program);
    tidy_moves(program);

    arena_rewind(scratch, mark);
    return program;
}

Vec4Statistics vec4_statistics(const Vec4Program *program) {
    return (Vec4Statistics){program->code.count, program->temporary_count};
}

const ParameterTable *vec4_parameters(const Vec4Program *program) {
    return &program->parameters;
}
