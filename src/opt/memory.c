/* Loads and stores of what stays in memory. There is no alias analysis beyond the kind of memory: a load may reuse an
 * earlier one, or the value of the latest store, if nothing of its kind has been written since. */
#include "opt/sweep.h"

Value emit_part(Sweep *sweep, Value place, uint32_t index) {
    const Type *whole = new_type(sweep, place);
    if (!is_record(whole))
        return emit_index(sweep, place, constant_int(sweep->module, (int32_t)index));
    return emit(sweep, OP_MEMBER, whole->members[index].type, index, &place, 1);
}

/* Folding can give a constant index that is out of range, in code that never runs. It would not be valid GLSL. A
 * block's array is left alone, since hosts do bind more than it declares. */
static Value within_bounds(Sweep *sweep, Value place, Value index) {
    const Type *whole = new_type(sweep, place);
    int64_t wanted = constant_integer(sweep->module, index);
    if ((uint64_t)wanted < part_count(whole) || whole->specialized_length || whole->kind == TYPE_COOPERATIVE_MATRIX)
        return index;
    if (wanted < 0)
        return constant_int(sweep->module, 0);
    const Type *root = new_type(sweep, place_root(sweep->builder.function, place));
    if (whole->kind == TYPE_ARRAY && (!whole->length || (root != whole && without_arrays(root)->kind == TYPE_BLOCK)))
        return index;
    return constant_int(sweep->module, (int32_t)part_count(whole) - 1);
}

Value emit_index(Sweep *sweep, Value place, Value index) {
    if (is_constant(sweep->module, index))
        index = within_bounds(sweep, place, index);
    return emit2(sweep, OP_INDEX, part_type(new_type(sweep, place), 0), place, index);
}

/* What a constant table holds at a known place, or none. */
static Value look_up(Sweep *sweep, Value place) {
    const Inst *inst = new_inst(sweep, place);
    if (inst->op == OP_VARIABLE) {
        const Variable *variable = sweep->module->variables.items[inst->immediate];
        return variable->storage == STORAGE_PRIVATE ? variable->initializer : NO_VALUE;
    }
    if (inst->op != OP_MEMBER && (inst->op != OP_INDEX || !is_constant(sweep->module, inst->few[1])))
        return NO_VALUE;
    uint64_t index = inst->op == OP_MEMBER ? inst->immediate : (uint64_t)constant_integer(sweep->module, inst->few[1]);
    Value whole = look_up(sweep, inst->few[0]);
    return whole && index < part_count(new_type(sweep, whole)) ? emit_extract(sweep, whole, (uint32_t)index) : NO_VALUE;
}

static Value load_constant_memory(Sweep *sweep, Value place) {
    Value known = look_up(sweep, place);
    if (known)
        return known;
    /* One load of a vector serves all its components, unless its type is narrow and so may be for storage only. */
    const Inst inst = *new_inst(sweep, place);
    if (inst.op == OP_INDEX && new_type(sweep, inst.few[0])->kind == TYPE_VECTOR &&
        is_constant(sweep->module, inst.few[1]) && scalar_bits(inst.type->scalar) >= 32)
        return emit2(sweep, OP_EXTRACT_DYNAMIC, inst.type, emit_load(sweep, inst.few[0]), inst.few[1]);
    return number(sweep, OP_LOAD, inst.type, 0, &place, 1);
}

/* The latest write to its kind of memory, if that stored to this very place and control has gone straight on since. */
static const Inst *latest_store_to(const Sweep *sweep, Value place, Memory memory) {
    const Inst *store = new_inst(sweep, sweep->last_write[memory]);
    bool straight = sweep->last_write[memory] > sweep->last_control;
    return straight && store->op == OP_STORE && store->few[0] == place ? store : NULL;
}

Value emit_load(Sweep *sweep, Value place) {
    Memory memory = sweep->optimizing ? place_memory(sweep->builder.function, place) : MEMORY_VOLATILE;
    if (memory == MEMORY_CONSTANT)
        return load_constant_memory(sweep, place);
    if (memory == MEMORY_VOLATILE) {
        Value load = build_load(&sweep->builder, place);
        forget_memory(sweep);
        return load;
    }
    const Inst *store = latest_store_to(sweep, place, memory);
    if (store && !store->immediate)
        return store->few[1];
    Value load = number_after(sweep, sweep->last_write[memory], OP_LOAD, new_type(sweep, place), 0, &place, 1);
    sweep->last_read = MAX(sweep->last_read, load);
    return load;
}

void emit_store(Sweep *sweep, Value place, Value value, unsigned mask) {
    Memory memory = sweep->optimizing ? place_memory(sweep->builder.function, place) : MEMORY_VOLATILE;
    if (memory > MEMORY_SHARED) {
        build_masked_store(&sweep->builder, place, value, mask);
        forget_memory(sweep);
        return;
    }
    if (!mask && latest_store_to(sweep, place, memory) && sweep->last_write[memory] > sweep->last_read)
        erase(sweep, sweep->last_write[memory]);
    sweep->last_write[memory] = next_value(sweep);
    build_masked_store(&sweep->builder, place, value, mask);
}

/* The private variable that holds a constant for good. */
static Value constant_table(Sweep *sweep, Value constant, Value source_local) {
    Module *module = sweep->module;
    uint32_t hash = hash_mix(0, constant);
    HashProbe probe = hash_probe(&sweep->tables, hash);
    for (uint32_t entry; (entry = hash_next(&probe));)
        if (module->variables.items[entry - 1]->initializer == constant)
            return module->variables.items[entry - 1]->value;
    Origin origin = source_function(sweep)->body.origins[source_local];
    Variable *table = add_variable(module, origin.name ? name_text(module, origin.name) : "table",
                                   new_type(sweep, constant), STORAGE_PRIVATE, origin.position);
    table->initializer = constant;
    table->qualifiers.flags = QUALIFIER_READONLY;
    table->qualifiers.precision = source_inst(sweep, source_local)->flags & INST_PRECISION;
    hash_insert(sweep->scratch, &sweep->tables, hash, module->variables.count);
    return table->value;
}

static bool is_never_read(const Sweep *sweep, Value place) {
    const Inst *root = new_inst(sweep, place_root(sweep->builder.function, place));
    if (root->op != OP_VARIABLE)
        return false;
    const Variable *variable = sweep->module->variables.items[root->immediate];
    return variable->storage == STORAGE_PRIVATE && !variable->qualifiers.annotations &&
           !(sweep->survey->variable_facts[root->immediate] & PLACE_READ);
}

void sweep_store(Sweep *sweep, const Inst *source) {
    Value source_place = source->few[0], place = mapped_place(sweep, source_place),
          value = mapped(sweep, source->few[1]);
    if (is_slot(place)) {
        store_slots(sweep, source_place, value, source->immediate);
        settle_outputs(sweep);
    } else if (sweep->optimizing && is_constant(sweep->module, value) &&
               source_inst(sweep, source_place)->op == OP_LOCAL &&
               sweep->plan->locals[source_place].facts & PLACE_SET_ONCE) {
        sweep->remap[source_place] = constant_table(sweep, value, source_place);
    } else if (!sweep->optimizing || !is_never_read(sweep, place)) {
        emit_store(sweep, place, value, source->immediate);
    }
}

Value emit_effect(Sweep *sweep, const Inst *source, const Value *values) {
    Value value = build_unfolded(&sweep->builder, source->op, source->type, source->immediate, values, source->count);
    sweep->last_read = value;
    if (inst_traits(source) & TRAIT_WRITES || is_given_place(sweep->builder.function, values, source->count))
        forget_memory(sweep);
    return value;
}
