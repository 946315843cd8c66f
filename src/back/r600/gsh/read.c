/* Reads a .gsh file. Every size and offset in it is checked before it is used. */
#include "back/r600/gsh/layout.h"

enum { FIRST_GEOMETRY_BLOCK = 8, LAST_GEOMETRY_BLOCK = 10, FIRST_COMPUTE_BLOCK = 14, LAST_COMPUTE_BLOCK = 15 };
enum { TRAILER_PATCH_COUNT = 8, TRAILER_PATCHES = 9 }; /* which of its words */
enum { MAX_NAME_SHARING = 4 };

typedef struct Span {
    const uint8_t *bytes;
    size_t size;
} Span;

typedef struct StageBlocks {
    Array(Span) headers, codes;
} StageBlocks;

static COLD _Noreturn void fail_damaged(Job *job, const char *reason) {
    fail_usage(job, "the .gsh file is damaged: %s", reason);
}

static Span slice(Job *job, Span span, uint64_t offset, uint64_t size, const char *reason) {
    if (offset > span.size || size > span.size - offset)
        fail_damaged(job, reason);
    return (Span){span.bytes + offset, (size_t)size};
}

static uint32_t word_at(Span span, size_t index) {
    const uint8_t *bytes = span.bytes + index * sizeof(uint32_t);
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static uint32_t pointer_offset(Job *job, uint32_t pointer) {
    uint32_t tag = pointer & ~GSH_OFFSET_MASK;
    if (tag != GSH_DATA_TAG && tag != GSH_STRING_TAG)
        fail_damaged(job, "a pointer has no tag");
    return pointer & GSH_OFFSET_MASK;
}

/* Each entry gets a copy of its name, so the total is bounded: a long name shared by many would cost its square. */
static const char *read_name(Job *job, Span header, uint32_t pointer, uint64_t *name_bytes) {
    uint32_t offset = pointer_offset(job, pointer);
    if (offset >= header.size || !memchr(header.bytes + offset, 0, header.size - offset))
        fail_damaged(job, "a name lies outside its block");
    const char *name = (const char *)header.bytes + offset;
    *name_bytes += strlen(name);
    if (*name_bytes > (uint64_t)MAX_NAME_SHARING * header.size)
        fail_damaged(job, "a table's names are far longer than their block");
    return name;
}

static void read_table(Job *job, Span header, uint32_t count, uint32_t pointer, const GshTable *table,
                       swz_gx2_program *program) {
    if (!count)
        return;
    size_t stride = table->has_names + table->word_count;
    Span stored = slice(job, header, pointer_offset(job, pointer), (uint64_t)count * stride * sizeof(uint32_t),
                        "a table lies outside its block");
    void *entries = gsh_new_entries(job->results, table, count);
    uint64_t name_bytes = 0;
    FOR_RANGE (i, count) {
        uint32_t words[COUNT_OF(table->fields)];
        FOR_RANGE (field, table->word_count)
            words[field] = word_at(stored, i * stride + table->has_names + field);
        const char *name = table->has_names ? read_name(job, header, word_at(stored, i * stride), &name_bytes) : NULL;
        gsh_set_entry(job->results, entries, table, i, (GshEntry){name, words});
    }
    gsh_set_table(program, table, entries, count);
}

/* Pointers are followed by their tags here, but a loader would trust the trailer's list of them. */
static void check_trailer(Job *job, Span header) {
    Span trailer = {header.bytes + header.size - GSH_TRAILER_SIZE, GSH_TRAILER_SIZE};
    if (word_at(trailer, 0) != GSH_TRAILER_MAGIC)
        fail_damaged(job, "a shader's block lacks its relocation trailer");
    uint32_t count = word_at(trailer, TRAILER_PATCH_COUNT);
    Span patches = slice(job, header, pointer_offset(job, word_at(trailer, TRAILER_PATCHES)),
                         (uint64_t)count * sizeof(uint32_t), "the relocations lie outside their block");
    FOR_RANGE (i, count)
        if (word_at(patches, i))
            slice(job, header, pointer_offset(job, word_at(patches, i)), sizeof(uint32_t),
                  "a relocation points outside its block");
}

static void read_shader(Job *job, const GshStage *stage, Span header, Span code, char *shader) {
    slice(job, header, 0, stage->size_in_file + GSH_TRAILER_SIZE, "a shader's block is too short");
    check_trailer(job, header);
    uint32_t *registers = (uint32_t *)shader;
    FOR_RANGE (i, stage->register_words)
        registers[i] = word_at(header, i);

    /* The registers are followed by the code's size and address, the mode, and each table's count and address. */
    swz_gx2_program *program = (swz_gx2_program *)(shader + stage->program_offset);
    size_t first = stage->register_words;
    code = slice(job, code, 0, word_at(header, first), "a shader's code is shorter than its structure says");
    memcpy(gsh_new_code(job->results, program, (uint32_t)code.size), code.bytes, code.size);
    program->mode = word_at(header, first + 2);
    FOR_RANGE (i, stage->table_count)
        read_table(job, header, word_at(header, first + 3 + 2 * i), word_at(header, first + 4 + 2 * i), &gsh_tables[i],
                   program);
}

static void *read_stage(Job *job, const GshStage *stage, const StageBlocks *blocks) {
    if (blocks->headers.count != blocks->codes.count)
        fail_damaged(job, "its shaders and its blocks of code do not pair up");
    char *shaders = arena_zeroed(job->results, array_bytes(blocks->headers.count, stage->size));
    FOR_RANGE (i, blocks->headers.count)
        read_shader(job, stage, blocks->headers.items[i], blocks->codes.items[i], shaders + (size_t)i * stage->size);
    return blocks->headers.count ? shaders : NULL;
}

/* Returns the offset of the first block. */
static uint32_t read_file_header(Job *job, Span file) {
    if (file.size < sizeof(uint32_t) || word_at(file, 0) != GSH_FILE_MAGIC)
        fail_usage(job, "this is not a .gsh file: it does not begin with 'Gfx2'");
    slice(job, file, 0, GSH_HEADER_SIZE, "it ends inside its header");
    uint32_t header_size = word_at(file, 1), major = word_at(file, 2), minor = word_at(file, 3);
    if (major != GSH_FILE_MAJOR || minor != GSH_FILE_MINOR)
        fail_usage(job, "the .gsh file has version %u.%u, and only 7.1 is known", (unsigned)major, (unsigned)minor);
    return header_size;
}

swz_gx2_shaders gsh_read(Job *job, const uint8_t *bytes, size_t size) {
    Span file = {bytes, size};
    StageBlocks stages[GSH_STAGE_COUNT] = {0};
    uint32_t type = 0;
    for (uint64_t offset = read_file_header(job, file); type != GSH_END_BLOCK;) {
        Span head = slice(job, file, offset, GSH_HEADER_SIZE, "it ends before its last block");
        uint32_t header_size = word_at(head, 1), major = word_at(head, 2), payload_size = word_at(head, 5);
        if (word_at(head, 0) != GSH_BLOCK_MAGIC || header_size < GSH_HEADER_SIZE || major != GSH_BLOCK_MAJOR)
            fail_damaged(job, "a block has no valid header");
        type = word_at(head, 4);
        offset += header_size;
        Span payload = slice(job, file, offset, payload_size, "it ends inside a block");
        offset += payload.size;
        if ((type >= FIRST_GEOMETRY_BLOCK && type <= LAST_GEOMETRY_BLOCK) ||
            (type >= FIRST_COMPUTE_BLOCK && type <= LAST_COMPUTE_BLOCK))
            fail_not_implemented(job, (Range){0}, "reading a .gsh file's geometry or compute shader");
        FOR_RANGE (stage, GSH_STAGE_COUNT) {
            if (type == gsh_stages[stage].header_block)
                array_push(job->arena, &stages[stage].headers, payload);
            else if (type == gsh_stages[stage].code_block)
                array_push(job->arena, &stages[stage].codes, payload);
        }
    }
    swz_gx2_shaders shaders = {stages[GSH_VERTEX].headers.count, stages[GSH_PIXEL].headers.count};
    shaders.vertex = read_stage(job, &gsh_stages[GSH_VERTEX], &stages[GSH_VERTEX]);
    shaders.pixel = read_stage(job, &gsh_stages[GSH_PIXEL], &stages[GSH_PIXEL]);
    return shaders;
}
