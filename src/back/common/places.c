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

/* Where a member lies depends on those before it. */
typedef struct MemberWalk {
    uint32_t index, offset;
    uint32_t end; /* in bytes, in a block */
} MemberWalk;

static Place next_member(const Place *whole, MemberWalk *walk) {
    const Type *record = whole->type;
    const Member *member = &record->members[walk->index];
    bool row_major = whole->flags & QUALIFIER_ROW_MAJOR && record->kind == TYPE_STRUCT;
    if (whole->in_buffer)
        walk->offset = whole->offset + place_member(member, whole->packing, row_major, &walk->end) / 4;
    else if (is_interface(whole->variable) && member->qualifiers.location != UNSET)
        walk->offset = member->qualifiers.location * 4;
    else
        walk->offset = walk->index ? walk->offset + 4 * register_count(member[-1].type) : whole->offset;
    walk->index++;

    Place place = *whole;
    place.type = member->type;
    place.offset = walk->offset;
    if (record->kind == TYPE_BLOCK)
        place.flags &= ~QUALIFIER_ROW_MAJOR;
    apply_qualifiers(&place, &member->qualifiers);
    return place;
}

Place *member_places(Arena *arena, const Place *whole) {
    Place *places = NEW_UNINITIALIZED(arena, Place, whole->type->length);
    MemberWalk walk = {0};
    FOR_RANGE (index, whole->type->length)
        places[index] = next_member(whole, &walk);
    return places;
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
        for (MemberWalk walk = {0}; walk.index <= index;)
            part = next_member(whole, &walk);
    } else {
        part.offset += index * place_stride(whole);
        if (type->kind == TYPE_MATRIX && whole->in_buffer && whole->flags & QUALIFIER_ROW_MAJOR)
            part.vector_stride = matrix_stride(type, whole->packing, true) / 4;
    }
    return part;
}
