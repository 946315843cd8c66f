/* Instruction selection: the walk, values that need no code, and control flow. */
#include "back/vec4/selector.h"

/* An open if or loop. */
typedef struct Construct {
    Value end;      /* its last marker */
    uint32_t edges; /* so far, to that marker */
    uint32_t loop;  /* the innermost: this one or one further out */
} Construct;

typedef struct Walk {
    Selector selector;
    Array(Construct) open;
} Walk;

void refuse_feature(const Selector *selector, const char *what) {
    fail(selector->module->job, at(selector->position), "%s has no equivalent in %s", what,
         selector->program->device.arb ? "this ARB program" : "TGSI");
}

static Lane *new_lanes(Selector *selector, const Type *type) {
    return NEW_ARRAY(selector->scratch, Lane, type->scalar_count);
}

static Lane *fill_constant(Selector *selector, Value constant, Lane *lanes) {
    const Inst *inst = global_inst(selector->module, constant);
    if (inst->op == OP_CONSTANT) {
        *lanes++ = bits_lane(register_bits(selector->module, constant, !selector->program->device.integers));
    } else if (inst->op == OP_COMPOSITE) {
        FOR_RANGE (index, inst->count)
            lanes = fill_constant(selector, operands(inst)[index], lanes);
    } else if (inst->op == OP_ZERO) {
        FOR_RANGE (index, inst->type->scalar_count)
            *lanes++ = bits_lane(0);
    }
    return lanes;
}

const Lane *lanes_of(Selector *selector, Value value) {
    if (!is_global(value))
        return selector->values[value];
    Lane *lanes = new_lanes(selector, type_of(selector->function, value));
    if (global_inst(selector->module, value)->op != OP_UNDEFINED)
        fill_constant(selector, default_value(selector->module, value), lanes);
    return lanes;
}

Operand operand_of(Selector *selector, Value value, unsigned width) {
    const Lane *lanes = lanes_of(selector, value);
    bool is_scalar = type_of(selector->function, value)->rows == 1;
    Operand result = {0};
    FOR_RANGE (index, width)
        result.lanes[index] = defined_lane(lanes[is_scalar ? 0 : index]);
    return result;
}

static Operand without_modifiers(Selector *selector, Operand source) {
    FOR_EACH_LANE (lane, &source) {
        if (lane->modifiers & MODIFIERS_ARITHMETIC)
            return compute1(selector, VEC4_MOV, source);
    }
    return source;
}

Instruction *emit_opcode(Selector *selector, Opcode opcode, const Operand *sources) {
    const OpcodeInfo *info = &vec4_opcodes[opcode];
    Instruction instruction = {opcode, .precise = selector->precise, .position = selector->position};
    FOR_RANGE (index, info->sources) {
        /* What UCMP chooses between counts as floats. */
        bool of_bits = info->traits & OPCODE_OF_BITS && (opcode != VEC4_UCMP || index == 0);
        instruction.sources[index] = of_bits ? without_modifiers(selector, sources[index]) : sources[index];
    }
    instruction.epoch = selector->epoch;
    if (info->shape == SHAPE_CONTROL) {
        selector->epoch++;
        memset(selector->addresses, 0, sizeof selector->addresses);
    }
    array_push(selector->program->arena, &selector->program->code, instruction);
    return array_last(&selector->program->code);
}

Operand give_result(Selector *selector, Instruction *instruction, unsigned mask) {
    FOR_RANGE (lane, 4) {
        unsigned allowed = info_of(instruction)->shape == SHAPE_FIXED ? 1u << lane : ALL_CHANNELS;
        if (mask >> lane & 1)
            instruction->result.lanes[lane] = temporary_lane(new_scalar(selector->program, allowed));
    }
    return instruction->result;
}

Operand compute(Selector *selector, Opcode opcode, const Operand *sources) {
    const OpcodeInfo *info = &vec4_opcodes[opcode];
    unsigned width = lane_count(&sources[0]);
    if (info->shape != SHAPE_SCALAR)
        return give_result(selector, emit_opcode(selector, opcode, sources),
                           info->shape == SHAPE_DOT ? 1 : (1u << width) - 1);

    Operand result = {0};
    FOR_RANGE (lane, width) {
        Operand scalars[2] = {0};
        bool repeats = lane > 0;
        FOR_RANGE (index, info->sources) {
            scalars[index].lanes[0] = sources[index].lanes[lane];
            repeats = repeats && same_lane(sources[index].lanes[lane], sources[index].lanes[lane - 1]);
        }
        result.lanes[lane] = repeats ? result.lanes[lane - 1]
                                     : give_result(selector, emit_opcode(selector, opcode, scalars), 1).lanes[0];
    }
    return result;
}

Operand pinned_copy(Selector *selector, Operand value) {
    value = compute1(selector, VEC4_MOV, value);
    array_last(&selector->program->code)->pinned = true;
    return value;
}

static uint32_t copy_lanes(Selector *selector, Lane *lanes, Value value) {
    uint32_t count = type_of(selector->function, value)->scalar_count;
    memcpy(lanes, lanes_of(selector, value), count * sizeof *lanes);
    return count;
}

static void rearrange(Selector *selector, const Inst *inst, Lane *lanes) {
    Lane sources[8];
    uint32_t count = 0;
    FOR_RANGE (index, inst->count)
        count += copy_lanes(selector, sources + count, inst->few[index]);
    FOR_RANGE (index, inst->type->rows)
        lanes[index] = sources[swizzle_lane(inst->immediate, index)];
}

/* The phis of a marker get their scalars at the first edge. */
static void copy_to_phis(Selector *selector, Value marker, uint32_t edge) {
    FOR_EACH_PHI (phi, selector->function, marker) {
        const Inst *inst = inst_of(selector->function, phi);
        uint32_t count = inst->type->scalar_count;
        if (!selector->values[phi]) {
            selector->values[phi] = new_lanes(selector, inst->type);
            FOR_RANGE (index, count)
                selector->values[phi][index] = temporary_lane(new_scalar(selector->program, ALL_CHANNELS));
        }
        const Lane *targets = selector->values[phi], *sources = lanes_of(selector, operand(inst, edge));
        for (uint32_t first = 0; first < count; first += 4) {
            Instruction *copy = emit_opcode(selector, VEC4_COPY, &(Operand){0});
            FOR_RANGE (lane, MIN(count - first, 4u)) {
                copy->result.lanes[lane] = targets[first + lane];
                copy->sources[0].lanes[lane] = sources[first + lane];
            }
        }
    }
}

static void take_edge(Walk *walk, Construct *construct) {
    copy_to_phis(&walk->selector, construct->end, construct->edges++);
}

static void open_construct(Walk *walk, const Inst *marker) {
    Value end = walk->selector.function->body.insts[marker->immediate].immediate;
    uint32_t loop = marker->op == OP_LOOP || !walk->open.count ? walk->open.count : array_last(&walk->open)->loop;
    array_push(walk->selector.scratch, &walk->open, (Construct){end, 0, loop});
}

static void select_control(Walk *walk, Value value, const Inst *inst) {
    Selector *selector = &walk->selector;
    switch (inst->op) {
    case OP_IF: {
        Operand test = select_test(selector, operand(inst, 0), 1);
        emit_opcode(selector, VEC4_UIF, &test);
        open_construct(walk, inst);
        break;
    }
    case OP_ELSE:
    case OP_END_IF:
        if (inst->flags & INST_FALLS_IN)
            take_edge(walk, array_last(&walk->open));
        emit_opcode(selector, inst->op == OP_ELSE ? VEC4_ELSE : VEC4_ENDIF, NULL);
        walk->open.count -= inst->op == OP_END_IF;
        break;
    case OP_LOOP:
        copy_to_phis(selector, value, 0);
        emit_opcode(selector, VEC4_BGNLOOP, NULL);
        open_construct(walk, inst);
        break;
    case OP_END_LOOP:
        if (inst->flags & INST_FALLS_IN)
            copy_to_phis(selector, inst->immediate, 1);
        emit_opcode(selector, VEC4_ENDLOOP, NULL);
        walk->open.count--;
        break;
    case OP_BREAK:
        take_edge(walk, &walk->open.items[array_last(&walk->open)->loop]);
        emit_opcode(selector, VEC4_BRK, NULL);
        break;
    case OP_DISCARD:
    case OP_TERMINATE:
        if (selector->program->device.arb)
            emit_opcode(selector, VEC4_KILL_IF, &(Operand){{float_lane(-1)}});
        else
            emit_opcode(selector, VEC4_KILL, NULL);
        break;
    default: break;
    }
}

static void select_choice_of_composites(Selector *selector, const Inst *inst, Lane *lanes) {
    const Lane *if_true = lanes_of(selector, inst->few[1]), *if_false = lanes_of(selector, inst->few[2]);
    for (uint32_t first = 0; first < inst->type->scalar_count; first += 4) {
        unsigned width = MIN(inst->type->scalar_count - first, 4u);
        Operand arms[2] = {0};
        FOR_RANGE (lane, width) {
            arms[0].lanes[lane] = defined_lane(if_true[first + lane]);
            arms[1].lanes[lane] = defined_lane(if_false[first + lane]);
        }
        Operand result = select_choice(selector, inst->few[0], arms[0], arms[1], false);
        memcpy(lanes + first, result.lanes, width * sizeof *lanes);
    }
}

static void select_value(Selector *selector, const Inst *inst, Lane *lanes) {
    unsigned traits = op_traits[inst->op];
    switch (inst->op) {
    case OP_LOAD: select_load(selector, inst, lanes); return;
    case OP_CONSTRUCT:
        FOR_RANGE (index, inst->count)
            lanes += copy_lanes(selector, lanes, operands(inst)[index]);
        return;
    case OP_INSERT:
        copy_lanes(selector, lanes, inst->few[0]);
        copy_lanes(selector, lanes + scalars_before_part(inst->type, inst->immediate), inst->few[1]);
        return;
    case OP_SWIZZLE:
    case OP_SHUFFLE: rearrange(selector, inst, lanes); return;
    case OP_BITCAST: copy_lanes(selector, lanes, inst->few[0]); return;
    default: break;
    }
    if (inst->op == OP_SELECT && !is_scalar_or_vector(inst->type)) {
        select_choice_of_composites(selector, inst, lanes);
        return;
    }
    if (!is_scalar_or_vector(inst->type) || traits & (TRAIT_READS | TRAIT_WRITES) || inst->op == OP_INTRINSIC) {
        const char *name = inst->op == OP_INTRINSIC ? intrinsic_name(inst->immediate) : op_name(inst->op);
        fail_not_implemented(selector->module->job, at(selector->position),
                             arena_printf(selector->scratch, "the operation %s on this target", name));
    }
    Operand result = traits & TRAIT_TEXTURE ? select_texture(selector, inst) : select_arithmetic(selector, inst);
    memcpy(lanes, result.lanes, inst->type->rows * sizeof *lanes);
}

static void select_inst(Walk *walk, Value value) {
    Selector *selector = &walk->selector;
    const Inst *inst = &selector->function->body.insts[value];
    selector->position = selector->function->body.origins[value].position;
    selector->precise = inst->flags & INST_PRECISE;
    if (inst->op > OP_PHI) {
        select_control(walk, value, inst);
    } else if (op_traits[inst->op] & TRAIT_PLACE) {
        selector->places[value] = select_place(selector, inst);
    } else if (inst->op == OP_STORE) {
        select_store(selector, inst);
    } else if (inst->op == OP_DISCARD_IF) {
        select_discard(selector, inst->few[0]);
    } else if (inst->op == OP_EMIT_VERTEX || inst->op == OP_END_PRIMITIVE) {
        Operand stream = inst->few[0] ? operand_of(selector, inst->few[0], 1) : splat_operand(bits_lane(0), 1);
        emit_opcode(selector, inst->op == OP_EMIT_VERTEX ? VEC4_EMIT : VEC4_ENDPRIM, &stream);
    } else if (inst->op == OP_EXTRACT) {
        uint32_t start = scalars_before_part(type_of(selector->function, inst->few[0]), inst->immediate);
        selector->values[value] = (Lane *)lanes_of(selector, inst->few[0]) + start;
    } else if (inst->op != OP_NOP && inst->op != OP_PHI) {
        selector->values[value] = new_lanes(selector, inst->type);
        select_value(selector, inst, selector->values[value]);
    }
}

void select_instructions(Vec4Program *program) {
    Module *module = program->module;
    const Function *main = module->main;
    Arena *scratch = module->job->scratch;
    Walk walk = {{program, module, main, scratch}};
    walk.selector.values = NEW_ARRAY(scratch, Lane *, main->body.count);
    walk.selector.places = NEW_UNINITIALIZED(scratch, Access *, main->body.count);
    array_reserve(program->arena, &program->code, main->body.count);
    start_memory(&walk.selector);
    FOR_EACH_INST (value, main)
        select_inst(&walk, value);
    emit_opcode(&walk.selector, VEC4_END, NULL);
}
