/* Instruction selection: textures. The first source holds the coordinate, then the reference in the third channel or
 * the fourth, and in the fourth a projector, a bias, a level or a sample. What does not fit goes in a second source. */
#include "back/vec4/selector.h"

enum { MOST_SAMPLERS = 32 };

typedef struct Fetch {
    Selector *selector;
    const Inst *inst;
    Operand sources[3];
} Fetch;

static Operand argument(const Fetch *fetch, TextureOperand which) {
    Value value = operand(fetch->inst, which);
    return value ? operand_of(fetch->selector, value, type_of(fetch->selector->function, value)->rows) : (Operand){0};
}

/* Says whether it fitted in the first source. */
static bool append(Fetch *fetch, TextureOperand which, unsigned earliest) {
    Lane lane = argument(fetch, which).lanes[0];
    unsigned channel = MAX(earliest, lane_count(&fetch->sources[0]));
    bool fits = channel < 4 && !fetch->sources[0].lanes[3].file;
    if (lane.file)
        *(fits ? &fetch->sources[0].lanes[channel] : &fetch->sources[1].lanes[lane_count(&fetch->sources[1])]) = lane;
    return fits || !lane.file;
}

static Opcode arrange_sample(Fetch *fetch) {
    const Inst *inst = fetch->inst;
    bool reference_fits = append(fetch, TEXTURE_REFERENCE, 2);
    if (operand(inst, TEXTURE_LEAST_LOD) ||
        (!reference_fits && (operand(inst, TEXTURE_LOD) || operand(inst, TEXTURE_BIAS))))
        refuse_feature(fetch->selector, "this form of sampling");
    if (operand(inst, TEXTURE_DX)) {
        fetch->sources[1] = argument(fetch, TEXTURE_DX);
        fetch->sources[2] = argument(fetch, TEXTURE_DY);
        return VEC4_TXD;
    }
    if (operand(inst, TEXTURE_LOD))
        return append(fetch, TEXTURE_LOD, 3) ? VEC4_TXL : VEC4_TXL2;
    if (operand(inst, TEXTURE_BIAS))
        return append(fetch, TEXTURE_BIAS, 3) ? VEC4_TXB : VEC4_TXB2;
    append(fetch, TEXTURE_PROJECTOR, 3);
    return operand(inst, TEXTURE_PROJECTOR) ? VEC4_TXP : reference_fits ? VEC4_TEX : VEC4_TEX2;
}

static Opcode arrange(Fetch *fetch) {
    fetch->sources[0] = argument(fetch, TEXTURE_COORDINATE);
    switch (fetch->inst->op) {
    case OP_SAMPLE: return arrange_sample(fetch);
    case OP_FETCH:
        append(fetch, TEXTURE_LOD, 3);
        append(fetch, TEXTURE_SAMPLE, 3);
        return VEC4_TXF;
    case OP_GATHER:
        if (operand(fetch->inst, TEXTURE_LOD) || operand(fetch->inst, TEXTURE_BIAS))
            refuse_feature(fetch->selector, "this form of gathering");
        if (append(fetch, TEXTURE_REFERENCE, 2))
            fetch->sources[1].lanes[0] = defined_lane(argument(fetch, TEXTURE_DATA).lanes[0]);
        return VEC4_TG4;
    case OP_QUERY_LOD: return VEC4_LODQ;
    case OP_QUERY_SAMPLES: return VEC4_TXQS;
    default: fetch->sources[0].lanes[0] = defined_lane(argument(fetch, TEXTURE_LOD).lanes[0]); return VEC4_TXQ;
    }
}

static void check_arb(const Selector *selector, Opcode opcode, const Inst *inst, const Type *sampler) {
    ImageShape shape = sampler->image;
    if (selector->module->stage != SWZ_STAGE_FRAGMENT)
        refuse_feature(selector, "reading a texture");
    if (opcode > VEC4_TXB || operand(inst, TEXTURE_OFFSET))
        refuse_feature(selector, "this form of sampling");
    if (shape.arrayed || sampler->scalar != SCALAR_FLOAT || (shape.shadow && shape.dimension == DIMENSION_CUBE))
        refuse_feature(selector, arena_printf(selector->scratch, "a %s", type_name(selector->scratch, sampler)));
}

static uint32_t select_sampler(Selector *selector, const Place *place) {
    Vec4Program *program = selector->program;
    Job *job = selector->module->job;
    if (place->type->kind != TYPE_SAMPLER || place->in_buffer || place->variable->storage != STORAGE_UNIFORM)
        fail_not_implemented(job, at(selector->position), "images and bindless samplers on this target");
    uint32_t sampler = parameter_sampler(&program->parameters, place);
    if (sampler >= MOST_SAMPLERS)
        refuse_feature(selector, "a 33rd sampler");
    if (sampler == program->samplers.count)
        array_push(program->arena, &program->samplers, place->type);
    return sampler;
}

Operand select_texture(Selector *selector, const Inst *inst) {
    Fetch fetch = {selector, inst};
    const Place *place = &access_of(selector, operand(inst, TEXTURE_SAMPLER))->place;
    uint32_t sampler = select_sampler(selector, place);
    Opcode opcode = arrange(&fetch);
    if (selector->program->device.arb)
        check_arb(selector, opcode, inst, place->type);
    Value offset = operand(inst, TEXTURE_OFFSET);
    bool offset_varies = offset && !is_constant(selector->module, offset);
    if (offset && (!is_numeric(type_of(selector->function, offset)) || (offset_varies && opcode != VEC4_TG4)))
        fail_not_implemented(selector->module->job, at(selector->position),
                             "texel offsets that are not one constant on this target");
    Operand offsets = argument(&fetch, TEXTURE_OFFSET);
    if (offset_varies) {
        opcode = VEC4_TG4_OFFSET;
        fetch.sources[2] = pinned_copy(selector, offsets);
    }

    Instruction *instruction = emit_opcode(selector, opcode, fetch.sources);
    instruction->sampler = sampler;
    instruction->has_offset = offset && !offset_varies;
    FOR_RANGE (index, 3)
        instruction->offset[index] = (int8_t)offsets.lanes[index].index;
    if (inst->op == OP_QUERY_LEVELS)
        return splat_operand(give_result(selector, instruction, 1 << 3).lanes[3], 1);
    return give_result(selector, instruction, (1u << inst->type->rows) - 1);
}
