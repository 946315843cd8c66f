#include "base/source.h"

struct LineIndex {
    const SourceFile *file;
    WordArray line_offsets;
};

static Position take_positions(Arena *arena, SourceMap *map, uint32_t count) {
    if (count >= UINT32_MAX - map->last)
        longjmp(arena->heap->escape, ESCAPE_MEMORY_LIMIT);
    map->last += count;
    return map->last - count + 1;
}

Position source_add_file(Arena *arena, SourceMap *map, const SourceFile *file, Position included_at) {
    Position first = take_positions(arena, map, file->length + 1);
    array_push(arena, &map->spans, (SourceSpan){.first = first, .origin = included_at, .file = file});
    return first;
}

Position source_add_expansion(Arena *arena, SourceMap *map, const char *macro, Range body, Position used_at) {
    Position first = take_positions(arena, map, body.end - body.first + 1);
    array_push(arena, &map->spans, (SourceSpan){first, used_at, body.first, NULL, macro});
    return first;
}

uint32_t source_add_map(Arena *arena, SourceMap *map, const SourceMap *other) {
    uint32_t shift = take_positions(arena, map, other->last) - 1;
    FOR_EACH (const SourceSpan, span, &other->spans) {
        SourceSpan moved = *span;
        moved.first += shift;
        moved.origin += moved.origin ? shift : 0;
        moved.spelling += moved.spelling ? shift : 0;
        array_push(arena, &map->spans, moved);
    }
    return shift;
}

/* The last of `count` records whose leading word is at most `key`. The first must be. */
static uint32_t last_at_or_before(const void *records, size_t record_size, uint32_t count, uint32_t key) {
    uint32_t low = 0;
    while (count > 1) {
        uint32_t half = count / 2;
        if (*(const uint32_t *)((const char *)records + (low + half) * record_size) <= key)
            low += half;
        count -= half;
    }
    return low;
}

const SourceSpan *source_span_at(const SourceMap *map, Position position) {
    return &map->spans.items[last_at_or_before(map->spans.items, sizeof(SourceSpan), map->spans.count, position)];
}

Position source_written_at(const SourceMap *map, Position position) {
    for (const SourceSpan *span; position && !(span = source_span_at(map, position))->file;)
        position = span->origin;
    return position;
}

static const WordArray *line_offsets(Locator *locator, const SourceFile *file) {
    uint32_t hash = hash_mix(0, (uintptr_t)file);
    HashProbe probe = hash_probe(&locator->by_file, hash);
    for (uint32_t entry; (entry = hash_next(&probe));)
        if (locator->indices.items[entry - 1].file == file)
            return &locator->indices.items[entry - 1].line_offsets;
    LineIndex *index = array_add(locator->arena, &locator->indices);
    *index = (LineIndex){file};
    hash_insert(locator->arena, &locator->by_file, hash, locator->indices.count);
    array_push(locator->arena, &index->line_offsets, 0);
    const char *text = file->text;
    FOR_RANGE (i, file->length)
        if (text[i] == '\n' || (text[i] == '\r' && (i + 1 == file->length || text[i + 1] != '\n')))
            array_push(locator->arena, &index->line_offsets, i + 1);
    return &index->line_offsets;
}

static uint32_t line_holding(const WordArray *offsets, uint32_t offset) {
    return last_at_or_before(offsets->items, sizeof(uint32_t), offsets->count, offset);
}

Location source_locate(Locator *locator, Position position) {
    position = source_written_at(locator->map, position);
    if (!position)
        return (Location){0};
    const SourceSpan *span = source_span_at(locator->map, position);
    const SourceFile *file = span->file;
    const WordArray *offsets = line_offsets(locator, file);
    uint32_t offset = position - span->first, line = line_holding(offsets, offset);
    Location location = {file, file->name, line + 1, offset - offsets->items[line] + 1, offsets->items[line]};
    const LineMark *marks = file->line_marks.items;
    if (file->line_marks.count && marks[0].offset <= offset) {
        const LineMark *mark = &marks[last_at_or_before(marks, sizeof *marks, file->line_marks.count, offset)];
        location.line = mark->line + line - line_holding(offsets, mark->offset);
        location.name = mark->name ? mark->name : file->name;
    }
    return location;
}
