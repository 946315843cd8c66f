/* Writes a .gsh file. A shader is two blocks: its structure with all that it points to, and its code. */
#include "back/r600/gsh/layout.h"

enum { GPU_VERSION = 2 };

typedef struct Writer {
    Job *job;
    Text *file;
    uint32_t block_count;
} Writer;

/* A shader's structure while it is laid out: the structure itself, then its tables, then their names. */
typedef struct Header {
    Text data, strings;
    uint32_t strings_offset;
    WordArray patches; /* where the pointers are, for the loader to relocate */
} Header;

static void put_word(Text *text, uint32_t word) {
    const uint8_t bytes[] = {(uint8_t)(word >> 24), (uint8_t)(word >> 16), (uint8_t)(word >> 8), (uint8_t)word};
    text_bytes(text, bytes, sizeof bytes);
}

static void put_words(Text *text, const uint32_t *words, uint32_t count) {
    FOR_RANGE (i, count)
        put_word(text, words[i]);
}

#define PUT(text, ...) put_words(text, (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

static void pad_to(Text *text, uint32_t size) {
    while (text->count < size)
        text_char(text, 0);
}

static void put_block(Writer *writer, uint32_t type, uint32_t index, const void *payload, uint32_t size) {
    PUT(writer->file, GSH_BLOCK_MAGIC, GSH_HEADER_SIZE, GSH_BLOCK_MAJOR, 0, type, size, writer->block_count, index);
    writer->block_count++;
    text_bytes(writer->file, payload, size);
}

static void put_pointer(Header *header, uint32_t tag, uint32_t offset) {
    array_push(header->data.arena, &header->patches, tag | header->data.count);
    put_word(&header->data, tag | offset);
}

static void put_structure(Header *header, GshShader shader) {
    put_words(&header->data, shader.registers, shader.stage->register_words);
    PUT(&header->data, shader.program->size, 0, shader.program->mode);
    uint32_t offset = shader.stage->size_in_file;
    for (const GshTable *table = gsh_tables; table < gsh_tables + shader.stage->table_count; table++) {
        uint32_t count = gsh_entry_count(shader.program, table);
        put_word(&header->data, count);
        if (count)
            put_pointer(header, GSH_DATA_TAG, offset);
        else
            put_word(&header->data, 0);
        offset += count * (table->has_names + table->word_count) * sizeof(uint32_t);
    }
    pad_to(&header->data, shader.stage->size_in_file);
    header->strings_offset = offset;
}

static void put_table(Header *header, const swz_gx2_program *program, const GshTable *table) {
    FOR_RANGE (i, gsh_entry_count(program, table)) {
        GshEntry entry = gsh_entry(program, table, i);
        if (entry.name) {
            put_pointer(header, GSH_STRING_TAG, header->strings_offset + header->strings.count);
            text_bytes(&header->strings, entry.name, strlen(entry.name) + 1);
        }
        put_words(&header->data, entry.words, table->word_count);
    }
}

static void put_shader(Writer *writer, GshShader shader, uint32_t index) {
    Arena *arena = writer->job->arena;
    Header header = {.data = {.arena = arena}, .strings = {.arena = arena}};
    put_structure(&header, shader);
    FOR_RANGE (i, shader.stage->table_count)
        put_table(&header, shader.program, &gsh_tables[i]);
    pad_to(&header.strings, (uint32_t)round_up(header.strings.count, sizeof(uint32_t)));
    text_bytes(&header.data, text_finish(&header.strings), header.strings.count);

    uint32_t data_size = header.data.count;
    if (data_size > GSH_OFFSET_MASK)
        fail(writer->job, (Range){0}, "the %s shader's tables are past the limit of a .gsh block (1 MiB)",
             shader.stage->name);
    put_words(&header.data, header.patches.items, header.patches.count);
    PUT(&header.data, GSH_TRAILER_MAGIC, GSH_TRAILER_SIZE, 0, data_size, GSH_DATA_TAG, header.strings.count,
        GSH_DATA_TAG | header.strings_offset, 0, header.patches.count, GSH_DATA_TAG | data_size);
    put_block(writer, shader.stage->header_block, index, header.data.items, header.data.count);
    put_block(writer, shader.stage->code_block, index, shader.program->code, shader.program->size);
}

void gsh_write(Job *job, const swz_gx2_shaders *shaders, Text *file) {
    Writer writer = {job, file};
    PUT(file, GSH_FILE_MAGIC, GSH_HEADER_SIZE, GSH_FILE_MAJOR, GSH_FILE_MINOR, GPU_VERSION, 0, 0, 0);
    FOR_RANGE (stage, GSH_STAGE_COUNT)
        FOR_RANGE (i, gsh_shader_count(shaders, stage))
            put_shader(&writer, gsh_shader(shaders, stage, i), i);
    put_block(&writer, GSH_END_BLOCK, 0, "", 0);
}
