/* Instruction selection: places, loads and stores. */
#include "back/vec4/selector.h"

/* What may be added to the address register (ARB_vertex_program, 2.14.2). */
enum { GREATEST_ARB_OFFSET = 63 };

static uint32_t new_array(Selector *selector, const Type *type) {
    Vec4Program *program = selector->program;
    check_temporaries(program, register_count(type), selector->position);
    array_push(program->arena, &program->arrays,
               (TemporaryArray){register_count(type), selector->epoch, widest_vector(type)});
    return program->arrays.count;
}

void start_memory(Selector *selector) {
    Vec4Program *program = selector->program;
    const Function *main = selector->function;
    selector->placer = (Placer){selector->module};
    parameters_start(&program->parameters, selector->module);
    program->parameters.floats_only = !program->device.integers;
    if (program->device.arb)
        program->parameters.bind_state =
            selector->module->stage == SWZ_STAGE_VERTEX ? bind_vertex_state : bind_fragment_state;

    /* Private variables are live from the start, so they come before all locals. */
    selector->variables = NEW_ARRAY(selector->scratch, Access *, selector->module->variables.count);
    FOR_EACH_INST (value, main) {
        const Inst *inst = &main->body.insts[value];
        const Variable *variable =
            inst->op == OP_LOAD || inst->op == OP_STORE ? place_variable(main, inst->few[0]) : NULL;
        if (!variable || variable->storage != STORAGE_PRIVATE || variable->initializer)
            continue;
        selector->position = variable->position;
        Access *access = access_of(selector, variable->value);
        if (!access->array)
            access->array = new_array(selector, variable->type);
    }
}

Access *access_of(Selector *selector, Value place) {
    if (!is_global(place))
        return selector->places[place];
    uint32_t index = global_inst(selector->module, place)->immediate;
    const Variable *variable = selector->module->variables.items[index];
    if (variable->storage > STORAGE_PUSH_CONSTANT)
        fail_not_implemented(selector->module->job, at(selector->position), "storage buffers on this target");
    if (!selector->variables[index])
        selector->variables[index] = arena_copy(selector->scratch, &(Access){variable_place(variable)}, sizeof(Access));
    return selector->variables[index];
}

static Access part_access(Selector *selector, const Access *whole, uint32_t index) {
    Access part = *whole;
    part.place = place_part(&selector->placer, &whole->place, index);
    return part;
}

static Lane scaled_offset(Selector *selector, const Access *access, Lane index) {
    uint32_t stride = place_stride(&access->place);
    if (stride % 4)
        fail_not_implemented(selector->module->job, at(selector->position),
                             "indexing an array whose stride is no multiple of 16 bytes on this target");
    bool integers = selector->program->device.integers;
    uint32_t registers = stride / 4;
    Operand offset = {{index}}, scale = {{integers ? bits_lane(registers) : float_lane((float)registers)}};
    if (registers != 1)
        offset = compute2(selector, integers ? VEC4_UMUL : VEC4_MUL, offset, scale);
    if (access->offset.file)
        offset = compute2(selector, integers ? VEC4_UADD : VEC4_ADD, offset, (Operand){{access->offset}});
    return offset.lanes[0];
}

Access *select_place(Selector *selector, const Inst *inst) {
    Access *access = NEW(selector->scratch, Access);
    if (inst->op == OP_LOCAL) {
        *access = (Access){local_place(inst->type), new_array(selector, inst->type)};
        return access;
    }
    if (inst->op != OP_MEMBER && inst->op != OP_INDEX)
        fail_not_implemented(selector->module->job, at(selector->position),
                             "separate samplers, images and pointers on this target");
    Access *whole = access_of(selector, inst->few[0]);
    if (inst->op == OP_MEMBER) {
        *access = part_access(selector, whole, inst->immediate);
    } else if (is_constant(selector->module, inst->few[1])) {
        *access = part_access(selector, whole, (uint32_t)constant_integer(selector->module, inst->few[1]));
    } else {
        *access = part_access(selector, whole, 0);
        Lane index = operand_of(selector, inst->few[1], 1).lanes[0];
        if (whole->place.picks_element)
            access->vertex = index;
        else
            access->offset = scaled_offset(selector, whole, index);
    }
    return access;
}

static void load_address(Selector *selector, unsigned index, Lane value) {
    if (same_lane(selector->addresses[index], value))
        return;
    Vec4Program *program = selector->program;
    Instruction *load = emit_opcode(selector, program->device.integers ? VEC4_UARL : VEC4_ARL, &(Operand){{value}});
    load->result.lanes[0] = (Lane){index, FILE_ADDRESS};
    program->address_count = MAX(program->address_count, index + 1);
    selector->addresses[index] = value;
    selector->epoch++;
}

/* The lanes of a scalar or a vector whose first channel lies at an offset. */
static Operand vector_at(Selector *selector, const Access *access, File file, uint32_t dimension, uint32_t offset) {
    if (access->offset.file)
        load_address(selector, 0, access->offset);
    Operand result = {0};
    FOR_RANGE (index, access->place.type->rows) {
        uint32_t channel = offset + index * access->place.vector_stride;
        result.lanes[index] =
            (Lane){channel / 4, file, channel % 4, access->offset.file ? MODIFIER_RELATIVE : 0, dimension};
    }
    return result;
}

static Operand read_parameter(Selector *selector, const Access *access) {
    ParameterTable *table = &selector->program->parameters;
    const Place *place = &access->place;
    bool is_arb = selector->program->device.arb;
    if (place->in_buffer && is_arb)
        refuse_feature(selector, "a uniform block");
    if (place->in_buffer)
        return vector_at(selector, access, FILE_PARAMETER, 1 + parameter_block(table, place), place->offset);

    Access near = *access;
    uint32_t offset = parameter_offset(table, place), registers = place->offset / 4;
    if (is_arb && near.offset.file && registers > GREATEST_ARB_OFFSET) {
        Operand sum = compute2(selector, VEC4_ADD, (Operand){{near.offset}}, (Operand){{float_lane((float)registers)}});
        near.offset = sum.lanes[0];
        offset -= 4 * registers;
    }
    return vector_at(selector, &near, FILE_PARAMETER, 0, offset);
}

static Operand read_vector(Selector *selector, const Access *access) {
    const Place *place = &access->place;
    Storage storage = place->variable ? place->variable->storage : STORAGE_LOCAL;
    if (access->vertex.file)
        load_address(selector, 1, access->vertex);
    Operand value = access->array ? vector_at(selector, access, FILE_ARRAY, access->array - 1, place->offset)
                    : storage == STORAGE_INPUT ? select_input(selector, access)
                                               : read_parameter(selector, access);
    if (is_volatile(value.lanes[0]))
        value = compute1(selector, VEC4_MOV, value);
    /* A host may store any true value. */
    bool from_host = storage == STORAGE_UNIFORM || storage == STORAGE_PUSH_CONSTANT;
    if (from_host && place->type->scalar == SCALAR_BOOL && selector->program->device.integers)
        value = compute2(selector, VEC4_USNE, value, splat_operand(bits_lane(0), place->type->rows));
    return value;
}

static void write_vector(Selector *selector, const Access *access, Operand value) {
    if (!access->array) {
        select_output(selector, &access->place, value);
        return;
    }
    Operand target = vector_at(selector, access, FILE_ARRAY, access->array - 1, access->place.offset);
    emit_masked_move(selector, target, value);
    selector->epoch++;
}

Instruction *emit_masked_move(Selector *selector, Operand target, Operand value) {
    FOR_RANGE (lane, 4) {
        if (!value.lanes[lane].file || !target.lanes[lane].file)
            value.lanes[lane] = target.lanes[lane] = (Lane){0};
    }
    Instruction *move = emit_opcode(selector, VEC4_MOV, &value);
    move->result = target;
    return move;
}

/* Loads each vector of a place into the lanes, or stores it from them. Gives the lane after the last. */
static Lane *transfer(Selector *selector, Access *access, Lane *lanes, bool stores) {
    const Type *type = access->place.type;
    if (is_opaque(type))
        fail_not_implemented(selector->module->job, at(selector->position), "samplers as values on this target");
    if (!is_scalar_or_vector(type)) {
        FOR_RANGE (index, part_count(type)) {
            Access part = part_access(selector, access, index);
            lanes = transfer(selector, &part, lanes, stores);
        }
        return lanes;
    }
    Operand value = {0};
    if (stores) {
        memcpy(value.lanes, lanes, type->rows * sizeof *lanes);
        if (lane_count(&value))
            write_vector(selector, access, value);
    } else {
        value = read_vector(selector, access);
        memcpy(lanes, value.lanes, type->rows * sizeof *lanes);
    }
    return lanes + type->rows;
}

void select_load(Selector *selector, const Inst *load, Lane *lanes) {
    transfer(selector, access_of(selector, load->few[0]), lanes, false);
}

void select_store(Selector *selector, const Inst *store) {
    Access *access = access_of(selector, store->few[0]);
    Lane *lanes = (Lane *)lanes_of(selector, store->few[1]), masked[4] = {0};
    if (store->immediate) {
        FOR_RANGE (index, access->place.type->rows) {
            if (store->immediate >> index & 1)
                masked[index] = lanes[index];
        }
        lanes = masked;
    }
    transfer(selector, access, lanes, true);
}
