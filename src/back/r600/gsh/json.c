/* The registers and tables of a program's shaders, for its reflection. */
#include "back/r600/gsh/layout.h"

static void put_key(Text *json, const char *key) {
    char last = json->items[json->count - 1];
    if (last != '{')
        text_string(json, ", ");
    text_json_string(json, key);
    text_string(json, ": ");
}

static void put_registers(Text *json, GshShader shader) {
    const uint32_t *word = shader.registers;
    text_char(json, '{');
    for (const GshRegister *row = shader.stage->registers; row < shader.stage->registers + shader.stage->register_count;
         row++) {
        put_key(json, row->name);
        FOR_RANGE (i, row->count) {
            text_string(json, i ? ", " : row->is_counted ? "[" : "");
            text_unsigned(json, *word++);
        }
        text_string(json, row->is_counted ? "]" : "");
    }
    text_char(json, '}');
}

static void put_table(Text *json, const swz_gx2_program *program, const GshTable *table) {
    text_char(json, '[');
    FOR_RANGE (i, gsh_entry_count(program, table)) {
        GshEntry entry = gsh_entry(program, table, i);
        text_string(json, i ? ", {" : "{");
        if (entry.name) {
            put_key(json, "name");
            text_json_string(json, entry.name);
        }
        FOR_RANGE (field, table->word_count) {
            put_key(json, table->fields[field]);
            text_signed(json, (int32_t)entry.words[field]);
        }
        text_char(json, '}');
    }
    text_char(json, ']');
}

void gsh_describe_as_json(const swz_gx2_shaders *shaders, Text *json) {
    text_char(json, '{');
    FOR_RANGE (stage, GSH_STAGE_COUNT) {
        if (!gsh_shader_count(shaders, stage))
            continue;
        GshShader shader = gsh_shader(shaders, stage, 0);
        put_key(json, shader.stage->key);
        text_char(json, '{');
        put_key(json, "mode");
        text_json_string(json, shader.program->mode == SWZ_GX2_UNIFORM_BLOCKS ? "blocks" : "registers");
        put_key(json, "registers");
        put_registers(json, shader);
        FOR_RANGE (i, shader.stage->table_count) {
            put_key(json, gsh_tables[i].key);
            put_table(json, shader.program, &gsh_tables[i]);
        }
        text_char(json, '}');
    }
    text_char(json, '}');
}
