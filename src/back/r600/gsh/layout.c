#include "back/r600/gsh/layout.h"

#define IN_PROGRAM(count, entries) offsetof(swz_gx2_program, count), offsetof(swz_gx2_program, entries)
#define AFTER_PROGRAM(member) (offsetof(swz_gx2_vertex_shader, member) - offsetof(swz_gx2_vertex_shader, program))

/* clang-format off */
const GshTable gsh_tables[GSH_TABLE_COUNT] = {
    {"blocks", "UNIFORM_BLOCKS", {"binding", "size"}, true, 2, sizeof(swz_gx2_block),
     IN_PROGRAM(block_count, blocks)},
    {"uniforms", "UNIFORM_VARS", {"type", "count", "offset", "block"}, true, 4, sizeof(swz_gx2_uniform),
     IN_PROGRAM(uniform_count, uniforms)},
    {"initial_values", "INITIAL_VALUES", {"x", "y", "z", "w", "offset"}, false, 5, sizeof(swz_gx2_initial_value),
     IN_PROGRAM(initial_value_count, initial_values)},
    {"loops", "LOOP_VARS", {"offset", "value"}, false, 2, sizeof(swz_gx2_loop),
     IN_PROGRAM(loop_count, loops)},
    {"samplers", "SAMPLER_VARS", {"type", "location"}, true, 2, sizeof(swz_gx2_sampler),
     IN_PROGRAM(sampler_count, samplers)},
    {"attributes", "ATTRIB_VARS", {"type", "count", "location"}, true, 3, sizeof(swz_gx2_attribute),
     AFTER_PROGRAM(attribute_count), AFTER_PROGRAM(attributes)},
};

const GshStage gsh_stages[GSH_STAGE_COUNT] = {
    {.name = "vertex", .key = "vert", .header_block = 3, .code_block = 5, .table_count = GSH_TABLE_COUNT,
     .size = sizeof(swz_gx2_vertex_shader), .size_in_file = 0x134,
     .program_offset = offsetof(swz_gx2_vertex_shader, program),
     .register_words = sizeof(swz_gx2_vertex_registers) / sizeof(uint32_t), .register_count = 12,
     .registers = {{"SQ_PGM_RESOURCES_VS", 1}, {"VGT_PRIMITIVEID_EN", 1}, {"SPI_VS_OUT_CONFIG", 1},
                   {"NUM_SPI_VS_OUT_ID", 1}, {"SPI_VS_OUT_ID", 10, true}, {"PA_CL_VS_OUT_CNTL", 1},
                   {"SQ_VTX_SEMANTIC_CLEAR", 1}, {"NUM_SQ_VTX_SEMANTIC", 1}, {"SQ_VTX_SEMANTIC", 32, true},
                   {"VGT_STRMOUT_BUFFER_EN", 1}, {"VGT_VERTEX_REUSE_BLOCK_CNTL", 1}, {"VGT_HOS_REUSE_DEPTH", 1}}},
    {.name = "pixel", .key = "frag", .header_block = 6, .code_block = 7, .table_count = GSH_ATTRIBUTES,
     .size = sizeof(swz_gx2_pixel_shader), .size_in_file = 0xE8,
     .program_offset = offsetof(swz_gx2_pixel_shader, program),
     .register_words = sizeof(swz_gx2_pixel_registers) / sizeof(uint32_t), .register_count = 10,
     .registers = {{"SQ_PGM_RESOURCES_PS", 1}, {"SQ_PGM_EXPORTS_PS", 1}, {"SPI_PS_IN_CONTROL_0", 1},
                   {"SPI_PS_IN_CONTROL_1", 1}, {"NUM_SPI_PS_INPUT_CNTL", 1}, {"SPI_PS_INPUT_CNTL", 32, true},
                   {"CB_SHADER_MASK", 1}, {"CB_SHADER_CONTROL", 1}, {"DB_SHADER_CONTROL", 1}, {"SPI_INPUT_Z", 1}}},
};
/* clang-format on */

static_assert(sizeof(void *) != 4 || (sizeof(swz_gx2_vertex_shader) == 0x134 && sizeof(swz_gx2_pixel_shader) == 0xE8),
              "with the console's pointers, the shaders are GX2's own structures");

uint32_t gsh_shader_count(const swz_gx2_shaders *shaders, unsigned stage) {
    return stage == GSH_VERTEX ? shaders->vertex_count : shaders->pixel_count;
}

GshShader gsh_shader(const swz_gx2_shaders *shaders, unsigned stage, uint32_t index) {
    if (stage == GSH_VERTEX)
        return (GshShader){&gsh_stages[stage], (const uint32_t *)&shaders->vertex[index],
                           &shaders->vertex[index].program};
    return (GshShader){&gsh_stages[stage], (const uint32_t *)&shaders->pixel[index], &shaders->pixel[index].program};
}

uint32_t gsh_entry_count(const swz_gx2_program *program, const GshTable *table) {
    return *(const uint32_t *)((const char *)program + table->count_offset);
}

static size_t words_offset(const GshTable *table) {
    return table->has_names ? sizeof(const char *) : 0;
}

GshEntry gsh_entry(const swz_gx2_program *program, const GshTable *table, uint32_t index) {
    const char *entry;
    memcpy(&entry, (const char *)program + table->entries_offset, sizeof entry);
    entry += (size_t)index * table->entry_size;
    return (GshEntry){table->has_names ? *(const char *const *)entry : NULL,
                      (const uint32_t *)(entry + words_offset(table))};
}

void *gsh_new_entries(Arena *arena, const GshTable *table, uint32_t count) {
    return count ? arena_zeroed(arena, array_bytes(count, table->entry_size)) : NULL;
}

void gsh_set_table(swz_gx2_program *program, const GshTable *table, const void *entries, uint32_t count) {
    memcpy((char *)program + table->count_offset, &count, sizeof count);
    memcpy((char *)program + table->entries_offset, &entries, sizeof entries);
}

void gsh_set_entry(Arena *arena, void *entries, const GshTable *table, uint32_t index, GshEntry entry) {
    char *place = (char *)entries + (size_t)index * table->entry_size;
    if (table->has_names)
        *(const char **)place = arena_string(arena, entry.name, strlen(entry.name));
    memcpy(place + words_offset(table), entry.words, table->word_count * sizeof(uint32_t));
}

uint8_t *gsh_new_code(Arena *arena, swz_gx2_program *program, uint32_t size) {
    uint8_t *memory = arena_alloc(arena, (size_t)size + SWZ_GX2_PROGRAM_ALIGNMENT);
    memory += -(uintptr_t)memory % SWZ_GX2_PROGRAM_ALIGNMENT;
    program->code = memory;
    program->size = size;
    return memory;
}
