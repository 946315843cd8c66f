/* Splits arrays and structs into their leaves, each with a slot. Loading a whole one constructs it, and storing one
 * extracts its parts; where these meet, they fold away. */
#include "opt/sweep.h"

/* Copying a variable costs a step for each leaf. */
enum { MOST_LEAVES = 128, MOST_SCALARS = MOST_LEAVES * 16 };

static bool is_leaf(const Sweep *sweep, const Type *type) {
    return type->kind == TYPE_MATRIX ? !sweep->settings->machine : type->kind != TYPE_ARRAY && !is_record(type);
}

static uint32_t count_leaves(Sweep *sweep, const Type *type) {
    if (is_leaf(sweep, type))
        return 1;
    if (!is_record(type))
        return part_count(type) * count_leaves(sweep, part_type(type, 0));
    uint8_t *known = &sweep->survey->leaf_counts[type->id - STATIC_TYPE_COUNT];
    uint32_t count = *known;
    FOR_RANGE (i, *known ? 0 : type->length)
        count += count_leaves(sweep, type->members[i].type);
    *known = (uint8_t)MIN(count, MOST_LEAVES + 1);
    return count;
}

uint32_t leaf_count(Sweep *sweep, const Type *type) {
    if (!sweep->uses_slots)
        return 0;
    if (is_scalar_or_vector(type))
        return 1;
    if (type->contents & (HOLDS_OPAQUE | HOLDS_UNSIZED_ARRAY | HOLDS_SPECIALIZED_ARRAY) ||
        type->scalar_count > MOST_SCALARS || without_arrays(type)->kind == TYPE_SPIRV)
        return 0;
    uint32_t count = count_leaves(sweep, type);
    return count <= MOST_LEAVES ? count : 0;
}

Value declare_slots(Sweep *sweep, const Type *type, NameId name, unsigned flags) {
    Value first = sweep->slots.count | SLOT_VALUE;
    if (is_leaf(sweep, type)) {
        add_slot(sweep, type, name, flags);
        return first;
    }
    FOR_RANGE (i, part_count(type)) {
        unsigned part_flags = is_record(type) ? type->members[i].qualifiers.precision | (flags & INST_PRECISE) : flags;
        declare_slots(sweep, part_type(type, i), name, part_flags);
    }
    return first;
}

bool is_part_of_leaf(const Sweep *sweep, const Inst *source_place) {
    return source_place->op == OP_INDEX && is_leaf(sweep, source_inst(sweep, source_place->few[0])->type);
}

Value part_slots(Sweep *sweep, Value whole, const Inst *part) {
    if (is_part_of_leaf(sweep, part))
        return whole;
    if (part->op == OP_INDEX)
        return whole + (uint32_t)constant_integer(sweep->module, part->few[1]) * count_leaves(sweep, part->type);
    const Type *record = source_inst(sweep, part->few[0])->type;
    FOR_RANGE (i, part->immediate)
        whole += count_leaves(sweep, record->members[i].type);
    return whole;
}

Value leaf_place(Sweep *sweep, Value place, uint32_t leaf) {
    for (const Type *type; !is_leaf(sweep, type = new_type(sweep, place));) {
        uint32_t index = 0;
        for (uint32_t size; leaf >= (size = count_leaves(sweep, part_type(type, index))); index++)
            leaf -= size;
        place = emit_part(sweep, place, index);
    }
    return place;
}

Value gather_slots(Sweep *sweep, Value slots, const Type *type) {
    if (is_leaf(sweep, type)) {
        Value value = sweep->slots.items[slots - SLOT_VALUE].value;
        return value ? value : undefined_value(sweep->module, type);
    }
    Value *parts = NEW_UNINITIALIZED(sweep->scratch, Value, part_count(type));
    FOR_RANGE (i, part_count(type)) {
        parts[i] = gather_slots(sweep, slots, part_type(type, i));
        slots += count_leaves(sweep, part_type(type, i));
    }
    return emit(sweep, OP_CONSTRUCT, type, 0, parts, part_count(type));
}

void scatter_slots(Sweep *sweep, Value slots, Value value) {
    const Type *type = new_type(sweep, value);
    if (is_leaf(sweep, type)) {
        assign_slot(sweep, slots - SLOT_VALUE, is_undefined(sweep->module, value) ? NO_VALUE : value);
        return;
    }
    FOR_RANGE (i, part_count(type)) {
        const Type *part = part_type(type, i);
        sweep->builder.flags = is_record(without_arrays(part)) ? 0 : sweep->slots.items[slots - SLOT_VALUE].flags;
        scatter_slots(sweep, slots, emit_extract(sweep, value, i));
        slots += count_leaves(sweep, part);
    }
}

Value load_slots(Sweep *sweep, Value source_place) {
    const Inst *place = source_inst(sweep, source_place);
    if (!is_part_of_leaf(sweep, place))
        return gather_slots(sweep, mapped_place(sweep, source_place), place->type);
    Value index = mapped(sweep, place->few[1]);
    return emit2(sweep, OP_EXTRACT_DYNAMIC, source_inst(sweep, source_place)->type, load_slots(sweep, place->few[0]),
                 index);
}

void store_slots(Sweep *sweep, Value source_place, Value value, unsigned mask) {
    Value slots = mapped_place(sweep, source_place);
    sweep->builder.flags = sweep->slots.items[slots - SLOT_VALUE].flags;
    if (mask) {
        const Type *type = new_type(sweep, value);
        uint32_t lanes = 0;
        FOR_RANGE (i, type->rows)
            lanes |= lane_bits(i, mask >> i & 1 ? type->rows + i : i);
        value = emit(sweep, OP_SHUFFLE, type, lanes, (Value[]){load_slots(sweep, source_place), value}, 2);
    }
    const Inst *place = source_inst(sweep, source_place);
    if (!is_part_of_leaf(sweep, place)) {
        scatter_slots(sweep, slots, value);
        return;
    }
    Value parts[] = {load_slots(sweep, place->few[0]), value, mapped(sweep, place->few[1])};
    store_slots(sweep, place->few[0], emit(sweep, OP_INSERT_DYNAMIC, new_type(sweep, parts[0]), 0, parts, 3), 0);
}
