/* Names, source text and lines. */
#include "back/spirv/writer.h"

/* What one instruction can carry, less room for its other operands. */
enum { MOST_TEXT_BYTES = (UINT16_MAX - 8) * 4 };

void spirv_name(Writer *writer, Id id, const char *name) {
    if (writer->names && name && *name)
        spirv_emit_string(writer, SECTION_NAMES, SpvOpName, &id, 1, name, MIN(strlen(name), MOST_TEXT_BYTES));
}

/* The place of the file's OpString, which is 0 if it has none yet. */
static Id *file_slot(Writer *writer, const char *name) {
    void **slot = string_map_slot(writer->arena, &writer->files, name);
    if (!*slot)
        *slot = NEW(writer->arena, Id);
    return *slot;
}

static Id file_string(Writer *writer, const char *name) {
    Id *id = file_slot(writer, name);
    if (!*id) {
        *id = spirv_new_id(writer);
        spirv_emit_string(writer, SECTION_SOURCES, SpvOpString, id, 1, name, strlen(name));
    }
    return *id;
}

/* Never ends inside a UTF-8 sequence. */
static size_t piece_length(const char *text, size_t length) {
    if (length <= MOST_TEXT_BYTES)
        return length;
    size_t piece = MOST_TEXT_BYTES;
    while (piece > MOST_TEXT_BYTES - 3 && (text[piece] & 0xC0) == 0x80)
        piece--;
    return piece;
}

static SpvSourceLanguage source_language(const Module *module) {
    return module->dialect.es ? SpvSourceLanguageESSL : SpvSourceLanguageGLSL;
}

static void write_source(Writer *writer, const SourceFile *file) {
    /* A NUL, which a comment may hold, would end the string early. */
    char *text = arena_copy(writer->arena, file->text, file->length);
    size_t length = file->length;
    while (length && !text[length - 1])
        length--;
    FOR_RANGE (i, length)
        if (!text[i])
            text[i] = ' ';

    size_t piece = piece_length(text, length);
    Id name = file_string(writer, file->name);
    spirv_emit_string(writer, SECTION_SOURCES, SpvOpSource,
                      WORDS(source_language(writer->module), writer->module->dialect.version, name), text, piece);
    while (text += piece, length -= piece) {
        piece = piece_length(text, length);
        spirv_emit_string(writer, SECTION_SOURCES, SpvOpSourceContinued, NULL, 0, text, piece);
    }
}

/* The file of main comes first, since debuggers open that one. A linked program's map also has the other stages' files,
 * so top files are left to spirv_line(). */
static void write_source_texts(Writer *writer) {
    const SourceMap *map = &writer->job->sources;
    Position position = source_written_at(map, writer->module->main->position);
    while (source_span_at(map, position)->origin)
        position = source_written_at(map, source_span_at(map, position)->origin);
    const SourceSpan *top = source_span_at(map, position);
    write_source(writer, top->file);
    const SourceSpan *end = map->spans.items + map->spans.count;
    for (const SourceSpan *span = top + 1; span < end && span->origin; span++)
        if (!span->macro && !*file_slot(writer, span->file->name))
            write_source(writer, span->file);
}

void spirv_write_sources(Writer *writer) {
    const Module *module = writer->module;
    if (writer->debug_info)
        write_source_texts(writer);
    if (!writer->names)
        return;
    if (!writer->debug_info)
        spirv_emit(writer, SECTION_SOURCES, SpvOpSource, WORDS(source_language(module), module->dialect.version));
    FOR_RANGE (i, module->extensions.count)
        spirv_emit_string(writer, SECTION_SOURCES, SpvOpSourceExtension, NULL, 0, module->extensions.items[i],
                          strlen(module->extensions.items[i]));
}

void spirv_line(Writer *writer) {
    if (!writer->position)
        return;
    Location location = source_locate(&writer->job->locator, writer->position);
    if (!*file_slot(writer, location.file->name))
        write_source(writer, location.file);
    Id file = file_string(writer, location.name);
    if (file != writer->line_file || location.line != writer->line)
        SPIRV_STATEMENT(writer, SpvOpLine, file, location.line, location.column);
    writer->line_file = file;
    writer->line = location.line;
}
