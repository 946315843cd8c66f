#include "link/leaves.h"

#include "ir/layout.h"

typedef struct Walker {
    const LeafWalk *walk;
    Text name;
    uint32_t path[MOST_TYPE_DEPTH + 1];
    uint32_t leaf_count;
} Walker;

bool is_leaf(const Type *type) {
    const Type *element = type->kind == TYPE_ARRAY ? type->element : type;
    return element->kind != TYPE_ARRAY && !is_record(element);
}

static void visit_leaf(Walker *walker, const Type *type, uint32_t depth, uint32_t offset, bool row_major) {
    const LeafWalk *walk = walker->walk;
    if (++walker->leaf_count > (uint32_t)walk->job->limits[LIMIT_PROGRAM_RESOURCES])
        fail_limit(walk->job, at(0), LIMIT_PROGRAM_RESOURCES, "the number of one variable's members and elements");
    walk->visit(walk->user,
                &(Leaf){text_finish(&walker->name), type, without_arrays(type),
                        type->kind == TYPE_ARRAY ? type->length : 1, walker->path, depth, offset, row_major});
}

static void walk_type(Walker *walker, const Type *type, uint32_t depth, uint32_t offset, bool row_major) {
    const LeafWalk *walk = walker->walk;
    if (is_leaf(type)) {
        visit_leaf(walker, type, depth, offset, row_major);
        return;
    }
    Text *name = &walker->name;
    bool is_array = type->kind == TYPE_ARRAY;
    uint32_t name_length = name->count, end = 0;
    uint32_t count = is_array && walk->first_element_only && !depth ? 1 : MAX(type->length, 1);
    uint32_t stride = is_array && walk->laid_out ? array_stride(type, walk->packing, row_major) : 0;
    FOR_RANGE (i, count) {
        walker->path[depth] = i;
        name->count = name_length;
        if (is_array) {
            text_char(name, '[');
            text_unsigned(name, i);
            text_char(name, ']');
            walk_type(walker, type->element, depth + 1, offset + i * stride, row_major);
            continue;
        }
        const Member *member = &type->members[i];
        if (name_length)
            text_char(name, '.');
        text_string(name, member->name);
        walk_type(walker, member->type, depth + 1,
                  walk->laid_out ? offset + place_member(member, walk->packing, row_major, &end) : 0,
                  member_is_row_major(member, row_major));
    }
}

void walk_leaves(const LeafWalk *walk, const char *name, const Type *type) {
    Walker walker;
    walker.walk = walk;
    walker.name = (Text){.arena = walk->job->arena};
    walker.leaf_count = 0;
    text_string(&walker.name, name);
    walk_type(&walker, type, 0, walk->offset, walk->row_major);
}

Qualifiers leaf_qualifiers(const Variable *variable, const Leaf *leaf) {
    Qualifiers qualifiers = variable->qualifiers;
    const Type *type = variable->type;
    FOR_RANGE (i, leaf->depth) {
        if (is_record(type)) {
            const Qualifiers *member = &type->members[leaf->path[i]].qualifiers;
            qualifiers.flags |= member->flags;
            qualifiers.precision = member->precision;
            qualifiers.format = member->format;
        }
        type = part_type(type, leaf->path[i]);
    }
    return qualifiers;
}

static uint32_t saturate(uint64_t count) {
    return (uint32_t)MIN(count, INT32_MAX);
}

uint32_t element_count(const Type *type) {
    return type->kind == TYPE_ARRAY ? saturate((uint64_t)type->length * element_count(type->element)) : 1;
}

const Type *with_element(Module *module, const Type *type, const Type *element) {
    if (type->kind != TYPE_ARRAY)
        return element;
    Type prototype = *type;
    prototype.element = with_element(module, type->element, element);
    return prototype.element == type->element ? type : intern_type(module, &prototype);
}

typedef enum Measure { MEASURE_COMPONENTS, MEASURE_LOCATIONS, MEASURE_KIND, MEASURE_OPAQUE_LEAVES } Measure;

static uint32_t measure(const Type *type, Measure what, TypeKind kind) {
    if (what >= MEASURE_KIND && !(type->contents & HOLDS_OPAQUE))
        return 0;
    if (what == MEASURE_COMPONENTS && !(type->contents & (HOLDS_64_BIT | HOLDS_OPAQUE | HOLDS_POINTER)))
        return saturate(type->scalar_count);
    if (type->kind == TYPE_ARRAY)
        return saturate((uint64_t)measure(type->element, what, kind) *
                        (what == MEASURE_OPAQUE_LEAVES && is_leaf(type) ? 1 : MAX(type->length, 1)));
    if (is_record(type)) {
        uint64_t sum = 0;
        FOR_RANGE (i, type->length)
            sum += measure(type->members[i].type, what, kind);
        return saturate(sum);
    }
    if (what == MEASURE_COMPONENTS)
        return type->rows * type->columns * (type->contents & HOLDS_64_BIT ? 2u : 1u);
    return what != MEASURE_KIND || type->kind == kind;
}

uint32_t component_count(const Type *type) {
    return measure(type, MEASURE_COMPONENTS, 0);
}

uint32_t uniform_location_count(const Type *type) {
    return measure(type, MEASURE_LOCATIONS, 0);
}

uint32_t count_of_kind(const Type *type, TypeKind kind) {
    return measure(type, MEASURE_KIND, kind);
}

uint32_t count_opaque_leaves(const Type *type) {
    return measure(type, MEASURE_OPAQUE_LEAVES, 0);
}
