#include "link/leaves.h"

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

uint32_t element_count(const Type *type) {
    uint64_t count = 1;
    for (; type->kind == TYPE_ARRAY; type = type->element)
        count = MIN(count * type->length, INT32_MAX);
    return (uint32_t)count;
}

const Type *with_element(Module *module, const Type *type, const Type *element) {
    if (type->kind != TYPE_ARRAY)
        return element;
    Type prototype = *type;
    prototype.element = with_element(module, type->element, element);
    return prototype.element == type->element ? type : intern_type(module, &prototype);
}
