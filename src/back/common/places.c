#include "back/common/places.h"

#include "ir/layout.h"

uint32_t register_count(const Type *type) {
    return location_count(type, false);
}

uint32_t widest_vector(const Type *type) {
    type = without_arrays(type);
    uint32_t width = MAX(type->rows, 1);
    FOR_RANGE (index, is_record(type) ? type->length : 0) {
        uint32_t member_width = widest_vector(type->members[index].type);
        width = MAX(width, member_width);
    }
    return width;
}

static bool is_interface(const Variable *variable) {
    return variable && (variable->storage == STORAGE_INPUT || variable->storage == STORAGE_OUTPUT);
}

static bool is_buffer_block(const Variable *variable) {
    return variable->storage >= STORAGE_UNIFORM && without_arrays(variable->type)->kind == TYPE_BLOCK;
}

static void apply_qualifiers(Place *place, const Qualifiers *qualifiers) {
    place->flags |= qualifiers->flags;
    if (qualifiers->builtin) {
        place->builtin = qualifiers->builtin;
        place->offset = 0;
    }
    if (is_interface(place->variable) && qualifiers->location != UNSET)
        place->offset = qualifiers->location * 4 + MAX(qualifiers->component, 0);
}

Place variable_place(const Variable *variable) {
    Place place = local_place(variable->type);
    place.variable = variable;
    place.in_buffer = is_buffer_block(variable);
    place.packing = without_arrays(variable->type)->packing;
    place.picks_element =
        variable->type->kind == TYPE_ARRAY && ((variable->per_vertex && is_interface(variable)) || place.in_buffer);
    apply_qualifiers(&place, &variable->qualifiers);
    return place;
}

uint32_t place_stride(const Place *whole) {
    const Type *type = whole->type;
    bool row_major = whole->flags & QUALIFIER_ROW_MAJOR;
    if (type->kind == TYPE_VECTOR)
        return whole->vector_stride;
    if (whole->in_buffer && type->kind == TYPE_ARRAY)
        return array_stride(type, whole->packing, row_major) / 4;
    if (whole->in_buffer)
        return row_major ? 1 : matrix_stride(type, whole->packing, false) / 4;
    if (whole->builtin == BUILTIN_CLIP_DISTANCE || whole->builtin == BUILTIN_CULL_DISTANCE)
        return 1;
    return 4 * register_count(part_type(type, 0));
}

/* How a struct or a block is laid out in one kind of place. */
struct MemberOffsets {
    MemberOffsets *next; /* for another kind */
    bool in_buffer, in_interface, row_major;
    uint8_t packing;
    uint32_t first_located; /* from this member on, offsets count from location 0 and not from the whole's */
    uint32_t *offsets;
};

static void lay_out_members(MemberOffsets *layout, const Type *record) {
    uint32_t offset = 0, end_in_bytes = 0;
    FOR_RANGE (index, record->length) {
        const Member *member = &record->members[index];
        if (layout->in_buffer) {
            offset = place_member(member, layout->packing, layout->row_major, &end_in_bytes) / 4;
        } else if (layout->in_interface && member->qualifiers.location != UNSET) {
            offset = member->qualifiers.location * 4;
            layout->first_located = MIN(layout->first_located, index);
        }
        layout->offsets[index] = offset;
        offset += 4 * register_count(member->type);
    }
}

static const MemberOffsets *member_offsets(Placer *placer, const Place *whole) {
    Arena *arena = placer->module->arena;
    const Type *record = whole->type;
    if (!placer->by_type)
        placer->by_type = NEW_ARRAY(arena, MemberOffsets *, type_count(placer->module));
    bool in_interface = is_interface(whole->variable);
    bool row_major = whole->flags & QUALIFIER_ROW_MAJOR && record->kind == TYPE_STRUCT;
    MemberOffsets **first = &placer->by_type[record->id];
    for (const MemberOffsets *known = *first; known; known = known->next) {
        if (known->in_buffer == whole->in_buffer && known->in_interface == in_interface &&
            known->row_major == row_major && known->packing == whole->packing)
            return known;
    }
    MemberOffsets *layout = NEW(arena, MemberOffsets);
    *layout = (MemberOffsets){*first, whole->in_buffer, in_interface, row_major, whole->packing, record->length};
    layout->offsets = NEW_UNINITIALIZED(arena, uint32_t, record->length);
    lay_out_members(layout, record);
    return *first = layout;
}

Place place_part(Placer *placer, const Place *whole, uint32_t index) {
    const Type *type = whole->type;
    if (part_count(type))
        index = MIN(index, part_count(type) - 1);
    Place part = *whole;
    part.type = part_type(type, index);
    if (whole->picks_element) {
        part.element = whole->element * type->length + index;
        part.picks_element = whole->in_buffer && part.type->kind == TYPE_ARRAY;
    } else if (is_record(type)) {
        const MemberOffsets *layout = member_offsets(placer, whole);
        part.offset = (index < layout->first_located ? whole->offset : 0) + layout->offsets[index];
        if (type->kind == TYPE_BLOCK)
            part.flags &= ~QUALIFIER_ROW_MAJOR;
        apply_qualifiers(&part, &type->members[index].qualifiers);
    } else {
        part.offset += index * place_stride(whole);
        if (type->kind == TYPE_MATRIX && whole->in_buffer && whole->flags & QUALIFIER_ROW_MAJOR)
            part.vector_stride = matrix_stride(type, whole->packing, true) / 4;
    }
    return part;
}
