/* Positions. Every byte of every file, and of every macro expansion, has its own 32-bit position; 0 is none. */
#ifndef BASE_SOURCE_H
#define BASE_SOURCE_H

#include "base/hash.h"

typedef uint32_t Position;

/* What to underline: from `first` up to, but not including, `end`. */
typedef struct Range {
    Position first, end;
} Range;

/* From `offset` in its file on, lines count from `line`: the work of #line. */
typedef struct LineMark {
    uint32_t offset, line;
    const char *name;
} LineMark;

typedef struct SourceFile {
    const char *name;
    const char *text;
    uint32_t length;
    Array(LineMark) line_marks;
} SourceFile;

/* A run of positions: a file's, or those that one use of a macro gives to the macro's body. */
typedef struct SourceSpan {
    Position first;
    Position origin;   /* the #include or the macro's use, if any */
    Position spelling; /* of a macro: where its body begins */
    const SourceFile *file;
    const char *macro;
} SourceSpan;

typedef struct LineIndex LineIndex;

typedef struct SourceMap {
    Array(SourceSpan) spans;
    Position last;
} SourceMap;

/* Each gives the first position of the new span, which has `length` + 1 of them. */
Position source_add_file(Arena *arena, SourceMap *map, const SourceFile *file, Position included_at);
Position source_add_expansion(Arena *arena, SourceMap *map, const char *macro, Range body, Position used_at);

/* Adds another unit's spans, and gives the amount to add to its non-zero positions. */
uint32_t source_add_map(Arena *arena, SourceMap *map, const SourceMap *other);

const SourceSpan *source_span_at(const SourceMap *map, Position position);

/* The position in a file: for one in a macro expansion, that of the outermost use. */
Position source_written_at(const SourceMap *map, Position position);

typedef struct Location {
    const SourceFile *file;
    const char *name; /* as #line has it */
    uint32_t line, column;
    uint32_t line_offset; /* where the line begins in the file */
} Location;

/* Finds lines. It indexes a file when first asked about it. Start one with {arena, map}. */
typedef struct Locator {
    Arena *arena;
    const SourceMap *map;
    Array(LineIndex) indices;
    HashIndex by_file;
} Locator;

Location source_locate(Locator *locator, Position position);

#endif
