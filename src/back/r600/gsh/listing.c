/* Lists what a GX2 shader holds besides its code, as the comments that Wii U assemblers use for it. */
#include "back/r600/disasm.h"
#include "back/r600/gsh/layout.h"

static const char modes[][16] = {"UniformRegister", "UniformBlock", "GeometryShader", "ComputeShader"};

static const char variable_types[][16] = {
    "Void",     "Bool",     "Int",      "Uint",     "Float",    "Double",   "Double2",  "Double3",
    "Double4",  "Float2",   "Float3",   "Float4",   "Bool2",    "Bool3",    "Bool4",    "Int2",
    "Int3",     "Int4",     "Uint2",    "Uint3",    "Uint4",    "Float2x2", "Float2x3", "Float2x4",
    "Float3x2", "Float3x3", "Float3x4", "Float4x2", "Float4x3", "Float4x4",
};

static const char sampler_types[][16] = {
    [GSH_SAMPLER_1D] = "Sampler1D",
    [GSH_SAMPLER_2D] = "Sampler2D",
    [GSH_SAMPLER_3D] = "Sampler3D",
    [GSH_SAMPLER_CUBE] = "SamplerCube",
};

/* A value that has no name is given as a number. */
static void put_named_value(Text *text, uint32_t value, const char (*names)[16], size_t count) {
    if (value < count && names[value][0])
        text_printf(text, "\"%s\"\n", names[value]);
    else
        text_printf(text, "%ld\n", (long)(int32_t)value);
}

static void put_registers(Text *text, GshShader shader) {
    const uint32_t *words = shader.registers;
    FOR_RANGE (i, shader.stage->register_count) {
        const GshRegister *row = &shader.stage->registers[i];
        if (!row->is_counted)
            text_printf(text, "; $%s = 0x%08X\n", row->name, (unsigned)words[0]);
        FOR_RANGE (element, row->is_counted ? MIN(words[-1], row->count) : 0)
            text_printf(text, "; $%s[%u] = 0x%08X\n", row->name, (unsigned)element, (unsigned)words[element]);
        words += row->count;
    }
}

static void put_entry(Text *text, const GshTable *table, uint32_t index, GshEntry entry) {
    if (entry.name) {
        text_printf(text, "; $%s[%u].name = ", table->title, (unsigned)index);
        text_json_string(text, entry.name);
        text_char(text, '\n');
    }
    FOR_RANGE (field, table->word_count) {
        text_printf(text, "; $%s[%u].%s = ", table->title, (unsigned)index, table->fields[field]);
        if (!entry.name && !same_string(table->fields[field], "offset"))
            text_printf(text, "0x%08X\n", (unsigned)entry.words[field]);
        else if (!same_string(table->fields[field], "type"))
            put_named_value(text, entry.words[field], NULL, 0);
        else if (table == &gsh_tables[GSH_SAMPLERS])
            put_named_value(text, entry.words[field], sampler_types, COUNT_OF(sampler_types));
        else
            put_named_value(text, entry.words[field], variable_types, COUNT_OF(variable_types));
    }
}

static void put_shader(Job *job, GshShader shader, uint32_t index, Text *text) {
    text_printf(text, "%s; %s shader %u\n; $MODE = ", text->count ? "\n" : "", shader.stage->name, (unsigned)index);
    put_named_value(text, shader.program->mode, modes, COUNT_OF(modes));
    put_registers(text, shader);
    for (const GshTable *table = gsh_tables; table < gsh_tables + shader.stage->table_count; table++)
        FOR_RANGE (i, gsh_entry_count(shader.program, table))
            put_entry(text, table, i, gsh_entry(shader.program, table, i));
    r600_disassemble(job, &(R600Code){shader.program->code, shader.program->size, R600_CHIP_R700}, text);
}

void r600_disassemble_shaders(Job *job, const swz_gx2_shaders *shaders, Text *listing) {
    FOR_RANGE (stage, GSH_STAGE_COUNT)
        FOR_RANGE (i, gsh_shader_count(shaders, stage))
            put_shader(job, gsh_shader(shaders, stage, i), i, listing);
}
