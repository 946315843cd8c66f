#include "ir/layout.h"

#include <stdlib.h>

enum { VEC4_BYTES = 16, HANDLE_BYTES = 8, MOST_MEMBERS_MEASURED_AGAIN = 8 };

static uint32_t saturate(uint64_t size) {
    return (uint32_t)MIN(size, INT32_MAX);
}

/* Every alignment is a power of two. */
static uint32_t align_to(uint32_t size, uint32_t alignment) {
    return saturate(((uint64_t)size + alignment - 1) & ~(uint64_t)(alignment - 1));
}

static Packing layout_rule(Packing packing) {
    return (int)packing < LAYOUT_RULE_COUNT ? packing : PACKING_STD140;
}

static Extent vector_extent(Scalar scalar, unsigned components, Packing packing) {
    uint32_t bytes = scalar_bits(scalar) / 8;
    return (Extent){bytes * components, bytes * (packing == PACKING_SCALAR ? 1 : components >= 3 ? 4 : components)};
}

/* An array's element or a struct, with the padding after it. */
static Extent padded(Extent extent, Packing packing) {
    if (layout_rule(packing) == PACKING_STD140)
        extent.alignment = MAX(extent.alignment, VEC4_BYTES);
    return (Extent){align_to(extent.size, extent.alignment), extent.alignment};
}

static Extent matrix_line_extent(const Type *matrix, Packing packing, bool row_major) {
    return padded(vector_extent(matrix->scalar, row_major ? matrix->columns : matrix->rows, packing), packing);
}

static Extent repeated(Extent element, uint32_t count) {
    return (Extent){saturate((uint64_t)element.size * MAX(count, 1)), element.alignment};
}

static Extent array_extent(Extent element, uint32_t count, Packing packing) {
    Extent spaced = padded(element, packing), whole = repeated(spaced, count);
    /* In the scalar layout, the next member follows the last byte in use, even within the last element's padding. */
    whole.size -= packing == PACKING_SCALAR ? spaced.size - element.size : 0;
    return whole;
}

/* Grows `whole` by the member. */
static uint32_t place_and_align(const Member *member, Packing packing, bool row_major, Extent *whole) {
    Extent extent = type_extent(member->type, packing, member_is_row_major(member, row_major));
    uint32_t start = member->qualifiers.offset == UNSET ? whole->size : (uint32_t)member->qualifiers.offset;
    uint32_t offset = align_to(start, (uint32_t)MAX((int32_t)extent.alignment, member->qualifiers.alignment));
    whole->size = saturate((uint64_t)offset + extent.size);
    whole->alignment = MAX(whole->alignment, extent.alignment);
    return offset;
}

uint32_t place_member(const Member *member, Packing packing, bool row_major, uint32_t *end) {
    Extent whole = {*end, 1};
    uint32_t offset = place_and_align(member, packing, row_major, &whole);
    *end = whole.size;
    return offset;
}

typedef struct Span {
    uint32_t first, end, member;
} Span;

static int compare_spans(const void *left, const void *right) {
    const Span *a = left, *b = right;
    return a->first != b->first ? (a->first > b->first) - (a->first < b->first)
                                : (a->member > b->member) - (a->member < b->member);
}

void report_overlaps(Job *job, const Member *members, uint32_t count, Packing packing) {
    Span *spans = NEW_UNINITIALIZED(job->scratch, Span, count);
    uint32_t end = 0;
    FOR_RANGE (i, count) {
        uint32_t first = place_member(&members[i], packing, false, &end);
        spans[i] = (Span){first, is_unsized_array(members[i].type) ? UINT32_MAX : end, i};
    }
    qsort(spans, count, sizeof *spans, compare_spans);
    for (uint32_t i = 1; i < count; i++) {
        const Member *member = &members[spans[i].member];
        if (spans[i].first < spans[i - 1].end)
            report_error(job, at(member->position), "'%s' overlaps '%s'; change its offset", member->name,
                         members[spans[i - 1].member].name);
    }
}

static Extent record_extent(const Type *type, Packing packing, bool row_major) {
    Extent whole = {0, 1};
    uint32_t furthest = 0; /* stated offsets need not rise */
    FOR_RANGE (i, type->length) {
        place_and_align(&type->members[i], packing, row_major, &whole);
        furthest = MAX(furthest, whole.size);
    }
    whole.size = furthest;
    return packing == PACKING_SCALAR ? whole : padded(whole, packing);
}

Extent type_extent(const Type *type, Packing packing, bool row_major) {
    switch (type->kind) {
    case TYPE_SCALAR:
    case TYPE_VECTOR: return vector_extent(type->scalar, type->rows, packing);
    case TYPE_MATRIX:
        return repeated(matrix_line_extent(type, packing, row_major), row_major ? type->rows : type->columns);
    case TYPE_ARRAY:
        if (is_long_vector(type))
            return vector_extent(type->element->scalar, type->length, packing);
        return array_extent(type_extent(type->element, packing, row_major), type->length, packing);
    case TYPE_STRUCT:
        return type->measures ? type->measures->extents[layout_rule(packing) * 2 + row_major]
                              : record_extent(type, layout_rule(packing), row_major);
    case TYPE_BLOCK: return record_extent(type, type->packing, false);
    case TYPE_ATOMIC_COUNTER: return vector_extent(SCALAR_UINT, 1, packing);
    default: return (Extent){HANDLE_BYTES, HANDLE_BYTES};
    }
}

uint32_t array_stride(const Type *array, Packing packing, bool row_major) {
    if (is_long_vector(array))
        return scalar_bits(array->element->scalar) / 8;
    return padded(type_extent(array->element, packing, row_major), packing).size;
}

uint32_t matrix_stride(const Type *matrix, Packing packing, bool row_major) {
    return matrix_line_extent(matrix, packing, row_major).size;
}

static uint32_t tally_members(const Type *record, Tally what) {
    uint64_t sum = 0;
    FOR_RANGE (i, record->length)
        sum += tally(record->members[i].type, what);
    return saturate(sum);
}

uint32_t tally(const Type *type, Tally what) {
    if (is_record(type))
        return type->measures ? type->measures->tallies[what] : tally_members(type, what);
    if (type->kind == TYPE_ARRAY) {
        bool counts_once = what == TALLY_OPAQUE_LEAVES && is_opaque(type->element);
        return saturate((uint64_t)tally(type->element, what) * (counts_once ? 1 : MAX(type->length, 1)));
    }
    uint32_t words = type->contents & HOLDS_64_BIT ? 2 : 1;
    switch (what) {
    case TALLY_COMPONENTS: return type->rows * type->columns * words;
    case TALLY_LOCATIONS: return is_numeric(type) ? type->columns * (type->rows > 2 ? words : 1) : 1;
    case TALLY_SAMPLERS: return type->kind == TYPE_SAMPLER;
    case TALLY_IMAGES: return type->kind == TYPE_IMAGE;
    case TALLY_ATOMIC_COUNTERS: return type->kind == TYPE_ATOMIC_COUNTER;
    case TALLY_OPAQUE_LEAVES: return is_opaque(type);
    default: return 1;
    }
}

const Measures *measure_struct(Arena *arena, const Type *type) {
    if (type->length <= MOST_MEMBERS_MEASURED_AGAIN && !(type->contents & HOLDS_STRUCT))
        return NULL;
    Measures *measures = NEW_UNINITIALIZED(arena, Measures, 1);
    FOR_RANGE (rule, LAYOUT_RULE_COUNT) {
        measures->extents[rule * 2] = record_extent(type, rule, false);
        measures->extents[rule * 2 + 1] =
            type->contents & HOLDS_MATRIX ? record_extent(type, rule, true) : measures->extents[rule * 2];
    }
    FOR_RANGE (what, TALLY_COUNT)
        measures->tallies[what] = tally_members(type, what);
    return measures;
}

uint32_t location_count(const Type *type, bool opengl_vertex_input) {
    const Type *element = without_arrays(type);
    uint32_t count = tally(type, TALLY_LOCATIONS);
    return opengl_vertex_input && is_numeric(element) && element->contents & HOLDS_64_BIT && element->rows > 2
               ? count / 2
               : count;
}
