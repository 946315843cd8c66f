#include "back/common/places.h"

#include "ir/layout.h"

uint32_t register_count(const Type *type) {
    return location_count(type, false);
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

static void enter_member(Place *place, const Type *record, uint32_t index) {
    uint32_t start = place->offset, end = 0;
    bool row_major = place->flags & QUALIFIER_ROW_MAJOR && record->kind == TYPE_STRUCT;
    FOR_RANGE (at, index + 1) {
        const Member *member = &record->members[at];
        if (place->in_buffer)
            place->offset = start + place_member(member, place->packing, row_major, &end) / 4;
        else if (is_interface(place->variable) && member->qualifiers.location != UNSET)
            place->offset = member->qualifiers.location * 4;
        else if (at)
            place->offset += 4 * register_count(member[-1].type);
    }
    if (record->kind == TYPE_BLOCK)
        place->flags &= ~QUALIFIER_ROW_MAJOR;
    apply_qualifiers(place, &record->members[index].qualifiers);
}

Place place_part(const Place *whole, uint32_t index) {
    const Type *type = whole->type;
    if (part_count(type))
        index = MIN(index, part_count(type) - 1);
    Place part = *whole;
    part.type = part_type(type, index);
    if (whole->picks_element) {
        part.element = whole->element * type->length + index;
        part.picks_element = whole->in_buffer && part.type->kind == TYPE_ARRAY;
    } else if (is_record(type)) {
        enter_member(&part, type, index);
    } else {
        part.offset += index * place_stride(whole);
        if (type->kind == TYPE_MATRIX && whole->in_buffer && whole->flags & QUALIFIER_ROW_MAJOR)
            part.vector_stride = matrix_stride(type, whole->packing, true) / 4;
    }
    return part;
}
