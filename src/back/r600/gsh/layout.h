/* The parts of a GX2 shader, as tables. Whatever copies, writes, reads or lists a shader walks these. */
#ifndef BACK_R600_GSH_LAYOUT_H
#define BACK_R600_GSH_LAYOUT_H

#include "back/r600/gsh.h"

/* ---- The container. Its words are big-endian. ---- */

enum {
    GSH_FILE_MAGIC = 0x47667832,    /* "Gfx2" */
    GSH_BLOCK_MAGIC = 0x424C4B7B,   /* "BLK{" */
    GSH_TRAILER_MAGIC = 0x7D424C4B, /* "}BLK" */
    GSH_FILE_MAJOR = 7,
    GSH_FILE_MINOR = 1,
    GSH_BLOCK_MAJOR = 1,
    GSH_HEADER_SIZE = 32, /* of the file, and of a block */
    GSH_TRAILER_SIZE = 40,
    GSH_END_BLOCK = 1,
};

/* A pointer is a tag and an offset into its block. */
#define GSH_DATA_TAG 0xD0600000u
#define GSH_STRING_TAG 0xCA700000u
#define GSH_OFFSET_MASK 0x000FFFFFu

/* ---- A shader ---- */

/* A register, or an array of them. */
typedef struct GshRegister {
    char name[28];
    uint8_t count;
    bool is_counted; /* the register before it says how many are in use */
} GshRegister;

/* A list whose entries are a name, if it has names, and then words. */
typedef struct GshTable {
    char key[16], title[16]; /* in JSON, and in a listing */
    char fields[5][9];
    bool has_names;
    uint8_t word_count, entry_size;
    uint8_t count_offset, entries_offset; /* from the shader's swz_gx2_program */
} GshTable;

enum { GSH_BLOCKS, GSH_UNIFORMS, GSH_INITIAL_VALUES, GSH_LOOPS, GSH_SAMPLERS, GSH_ATTRIBUTES, GSH_TABLE_COUNT };
extern const GshTable gsh_tables[GSH_TABLE_COUNT];

/* A shader of either stage begins with its registers, which are all words. */
typedef struct GshStage {
    char name[7], key[5];
    uint8_t header_block, code_block; /* types of block */
    uint8_t table_count, register_count, register_words;
    uint16_t size, size_in_file, program_offset;
    GshRegister registers[12];
} GshStage;

enum { GSH_VERTEX, GSH_PIXEL, GSH_STAGE_COUNT };
extern const GshStage gsh_stages[GSH_STAGE_COUNT];

typedef struct GshShader {
    const GshStage *stage;
    const uint32_t *registers;
    const swz_gx2_program *program;
} GshShader;

typedef struct GshEntry {
    const char *name; /* NULL if the table has none */
    const uint32_t *words;
} GshEntry;

uint32_t gsh_shader_count(const swz_gx2_shaders *shaders, unsigned stage);
GshShader gsh_shader(const swz_gx2_shaders *shaders, unsigned stage, uint32_t index);
uint32_t gsh_entry_count(const swz_gx2_program *program, const GshTable *table);
GshEntry gsh_entry(const swz_gx2_program *program, const GshTable *table, uint32_t index);

/* The three steps of giving a program a table. */
void *gsh_new_entries(Arena *arena, const GshTable *table, uint32_t count);
void gsh_set_entry(Arena *arena, void *entries, const GshTable *table, uint32_t index, GshEntry entry);
void gsh_set_table(swz_gx2_program *program, const GshTable *table, const void *entries, uint32_t count);

/* Memory for code, aligned as the GPU needs. */
uint8_t *gsh_new_code(Arena *arena, swz_gx2_program *program, uint32_t size);

#endif
