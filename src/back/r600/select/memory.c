/* Places, and loads and stores of them. An array that is indexed at run time lies in consecutive registers. */
#include "back/r600/select/select.h"

#include "ir/constant.h"

/* Narrow arrays take the channels in turn, so that they can lie side by side. */
static CellArrayId new_array(Selector *selector, const Type *type) {
    Code *code = selector->code;
    CellArray array = {code->temps.count, register_count(type), widest_vector(type)};
    if (array.length > R600_FIRST_CLAUSE_TEMPORARY)
        fail(code->job, at(selector->position),
             "an array that is indexed at run time needs %u registers, which is past the limit NUM_GPRS (%d)",
             (unsigned)array.length, R600_FIRST_CLAUSE_TEMPORARY);
    FOR_RANGE (i, array.length * array.width) {
        Temp *cell = temp_at(code, r600_new_temp(code));
        cell->is_cell = true;
        cell->array = code->arrays.count;
        cell->channel = (uint8_t)((selector->next_array_channel + i / array.length) % 4);
    }
    selector->next_array_channel += array.width;
    array_push(code->arena, &code->arrays, array);
    return code->arrays.count - 1;
}

Address r600_address_of(Selector *selector, Value place) {
    if (!is_global(place))
        return *selector->addresses[place];
    uint32_t index = global_inst(selector->module, place)->immediate;
    const Variable *variable = selector->module->variables.items[index];
    if (variable->storage > STORAGE_UNIFORM)
        r600_fail_lacking(selector,
                          arena_printf(selector->code->arena, "'%s' variables", storage_keyword(variable->storage)));
    return (Address){variable_place(variable), selector->private_arrays[index]};
}

static Address address_part(Selector *selector, const Address *whole, uint32_t index) {
    Address part = *whole;
    part.place = place_part(&selector->placer, &whole->place, index);
    return part;
}

/* `earlier` is undefined where there is no such index. */
static Operand add_index(Selector *selector, Operand index, Operand earlier) {
    return earlier.kind == OPERAND_UNDEFINED ? index : emit2(&selector->emitter, R600_ALU_ADD_INT, index, earlier);
}

static Address address_element(Selector *selector, const Address *whole, Operand index) {
    if (index.kind == OPERAND_LITERAL || index.kind == OPERAND_UNDEFINED)
        return address_part(selector, whole, index.value);
    if (whole->place.picks_element)
        r600_fail_lacking(selector, "way to choose a uniform block at run time");
    if (index.modifiers)
        index = emit1(&selector->emitter, R600_ALU_MOV, index);
    Address element = address_part(selector, whole, 0);
    uint32_t stride = place_stride(&whole->place);
    bool in_vectors = stride % 4 == 0;
    Operand *sum = in_vectors ? &element.index : &element.word_index;
    Operand step = emit2(&selector->emitter, R600_ALU_MULLO_INT, index, bits_operand(in_vectors ? stride / 4 : stride));
    *sum = add_index(selector, step, *sum);
    return element;
}

void r600_select_place(Selector *selector, Value value) {
    const Inst *inst = inst_of(selector->function, value);
    Address *address = selector->addresses[value] = NEW(selector->code->arena, Address);
    if (inst->op == OP_LOCAL) {
        *address = (Address){local_place(inst->type), new_array(selector, inst->type)};
        return;
    }
    if (inst->op != OP_MEMBER && inst->op != OP_INDEX)
        r600_fail_lacking(selector, "images, separate samplers or buffer references");
    Address whole = r600_address_of(selector, operand(inst, 0));
    *address = inst->op == OP_MEMBER ? address_part(selector, &whole, inst->immediate)
                                     : address_element(selector, &whole, *r600_operands_of(selector, operand(inst, 1)));
}

static TempId cell_at(const Selector *selector, const Address *address, unsigned component) {
    const CellArray *array = &selector->code->arrays.items[address->array];
    uint32_t offset = address->place.offset + component;
    return array->first + offset % 4 * array->length + offset / 4;
}

static Node *add_indexed_move(Selector *selector, Operand source, Operand index) {
    bool has_index = index.kind != OPERAND_UNDEFINED;
    Node *node = r600_add_node(selector->code, NODE_ALU, R600_ALU_MOV, (Operand[]){source, index}, 1 + has_index);
    node->has_index = has_index;
    return node;
}

/* ---- Loads ---- */

static Operand read_cell(Selector *selector, const Address *address, unsigned component) {
    Code *code = selector->code;
    Operand cell = temp_operand(cell_at(selector, address, component));
    cell.modifiers = address->index.kind != OPERAND_UNDEFINED ? INDEXED : 0;
    TempId copy = r600_new_temp(code);
    temp_at(code, copy)->definition = code->nodes.count;
    add_indexed_move(selector, cell, address->index)->results[0] = copy;
    return temp_operand(copy);
}

/* The last vector that was fetched from a block, since the next component is likely to be in it too. */
typedef struct Fetched {
    uint32_t vector;
    Operand channels[4];
} Fetched;

static Operand uniform_word(const Selector *selector, const Address *address, uint32_t offset) {
    const Binding *binding = r600_binding_of(selector, address->place.variable);
    return (Operand){binding->offset + offset, OPERAND_UNIFORM, 0, (uint8_t)(binding->bank + address->place.element)};
}

static Operand read_uniform_word(Selector *selector, const Address *address, uint32_t offset, Fetched *fetched) {
    Operand word = uniform_word(selector, address, offset);
    if (address->index.kind == OPERAND_UNDEFINED)
        return word;
    if (word.bank == CONSTANT_FILE) {
        word.modifiers = INDEXED;
        return r600_emit_node(&selector->emitter, (Node){(Operand[]){word, address->index}, .op = R600_ALU_MOV,
                                                         .count = 2, .has_index = true});
    }
    if (fetched->vector != word.value / 4)
        r600_fetch_from_block(selector, word.bank, address->index, fetched->vector = word.value / 4, fetched->channels);
    return fetched->channels[word.value % 4];
}

/* Both the vector and the channel are known only at run time. */
static Operand read_packed_word(Selector *selector, const Address *address, uint32_t offset) {
    Emitter *emitter = &selector->emitter;
    Operand word = uniform_word(selector, address, offset), channels[4];
    Operand position = add_index(selector, address->word_index, bits_operand(word.value));
    Operand vector = add_index(selector, emit2(emitter, R600_ALU_LSHR_INT, position, bits_operand(2)), address->index);
    r600_fetch_from_block(selector, word.bank, vector, 0, channels);
    Operand is_odd = emit2(emitter, R600_ALU_AND_INT, position, bits_operand(1));
    Operand is_high = emit2(emitter, R600_ALU_AND_INT, position, bits_operand(2));
    Operand low = r600_emit(emitter, R600_ALU_CNDE_INT, is_odd, channels[0], channels[1]);
    Operand high = r600_emit(emitter, R600_ALU_CNDE_INT, is_odd, channels[2], channels[3]);
    return r600_emit(emitter, R600_ALU_CNDE_INT, is_high, low, high);
}

static Operand read_uniform(Selector *selector, const Address *address, unsigned component, Fetched *fetched) {
    Emitter *emitter = &selector->emitter;
    uint32_t offset = address->place.offset + component * address->place.vector_stride;
    Operand value = address->word_index.kind == OPERAND_UNDEFINED
                        ? read_uniform_word(selector, address, offset, fetched)
                        : read_packed_word(selector, address, offset);
    /* The host may give any number but zero for true. */
    if (address->place.type->scalar == SCALAR_BOOL)
        return r600_emit_test(emitter, (Test){IS_UNEQUAL, DOMAIN_INT, value, bits_operand(0)}, TEST_MASK);
    return value;
}

static Operand *load(Selector *selector, const Address *address, Operand *result) {
    const Place *place = &address->place;
    if (is_opaque(place->type))
        r600_fail_lacking(selector, "bindless textures");
    if (!is_scalar_or_vector(place->type)) {
        FOR_RANGE (i, part_count(place->type)) {
            Address part = address_part(selector, address, i);
            result = load(selector, &part, result);
        }
        return result;
    }
    Fetched fetched = {UINT32_MAX};
    FOR_RANGE (component, place->type->rows) {
        if (address->array)
            *result++ = read_cell(selector, address, component);
        else if (place->variable->storage == STORAGE_INPUT)
            *result++ = r600_read_input(selector, place, component);
        else if (place->variable->storage == STORAGE_OUTPUT)
            r600_fail_lacking(selector, "way to read the framebuffer");
        else
            *result++ = read_uniform(selector, address, component, &fetched);
    }
    return result;
}

void r600_select_load(Selector *selector, const Inst *inst, Operand *result) {
    Address address = r600_address_of(selector, operand(inst, 0));
    load(selector, &address, result);
}

/* ---- Stores ---- */

static const Operand *store(Selector *selector, const Address *address, const Operand *values, unsigned mask) {
    const Place *place = &address->place;
    if (!is_scalar_or_vector(place->type)) {
        FOR_RANGE (i, part_count(place->type)) {
            Address part = address_part(selector, address, i);
            values = store(selector, &part, values, 0);
        }
        return values;
    }
    FOR_RANGE (component, place->type->rows) {
        if ((mask && !(mask >> component & 1)) || values[component].kind == OPERAND_UNDEFINED)
            continue;
        if (address->array) {
            Node *node = add_indexed_move(selector, values[component], address->index);
            node->results[0] = cell_at(selector, address, component);
            node->writes_indexed = node->has_index;
        } else {
            r600_write_output(selector, place, component, values[component]);
        }
    }
    return values + place->type->rows;
}

void r600_select_store(Selector *selector, const Inst *inst) {
    Address address = r600_address_of(selector, operand(inst, 0));
    store(selector, &address, r600_operands_of(selector, operand(inst, 1)), inst->immediate);
}

void r600_initialise_privates(Selector *selector) {
    FOR_RANGE (i, selector->module->variables.count) {
        const Variable *variable = selector->module->variables.items[i];
        if (!selector->resources->bindings[i].is_used || variable->storage != STORAGE_PRIVATE ||
            is_constant_table(variable))
            continue;
        selector->position = variable->position;
        selector->private_arrays[i] = new_array(selector, variable->type);
        if (variable->initializer) {
            Address address = r600_address_of(selector, variable->value);
            store(selector, &address, r600_operands_of(selector, variable->initializer), 0);
        }
    }
}
