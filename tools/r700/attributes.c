/* Makes a fetch shader as the GX2 library does: clauses of fetches by semantic, which is the attribute's location. */
#include "r700.h"

static void store_words(uint8_t *code, uint32_t address, const uint32_t *words, unsigned count) {
    FOR_RANGE (i, count * sizeof *words)
        code[address * R600_SLOT_WORDS * sizeof *words + i] = (uint8_t)(words[i / 4] >> 8 * (i % 4));
}

static void store_fetch(uint8_t *code, uint32_t address, const R700Attribute *attribute, uint32_t buffer) {
    uint32_t words[R600_FETCH_WORDS] = {0};
    r600_put(words, R600_FETCH_FIELD_INST, R600_FETCH_VTX_SEMANTIC);
    r600_put(words, R600_FETCH_FIELD_RESOURCE, buffer);
    r600_put(words, R600_FETCH_FIELD_DST_SEL, R600_SELECTS(R600_SEL_X, R600_SEL_Y, R600_SEL_Z, R600_SEL_W));
    r600_put(words, R600_VTX_FIELD_SEMANTIC, attribute->location);
    r600_put(words, R600_VTX_FIELD_DATA_FORMAT, attribute->format.layout);
    r600_put(words, R600_VTX_FIELD_NUM_FORMAT, attribute->format.number);
    r600_put(words, R600_VTX_FIELD_SIGNED, attribute->format.is_signed);
    store_words(code, address, words, R600_FETCH_WORDS);
}

void r700_set_attributes(R700State *state, const R700Attribute *attributes, uint32_t count,
                         uint8_t code[R700_FETCH_SHADER_SIZE]) {
    const uint32_t first_fetch = 6, clause_length = r600_max_fetch_clause_length(R600_CHIP_R600);
    uint32_t address = 0;
    FOR_RANGE (i, count) {
        state->vertex.buffers[R700_FIRST_VERTEX_BUFFER + i] = attributes[i].buffer;
        store_fetch(code, first_fetch + 2 * i, &attributes[i], R700_FIRST_VERTEX_BUFFER + i);
        if (i % clause_length)
            continue;
        uint32_t clause[R600_SLOT_WORDS] = {first_fetch + 2 * i};
        r600_put(clause, R600_CF_FIELD_INST, R600_CF_VTX_TC);
        r600_put(clause, R600_CF_FIELD_COUNT, MIN(count - i, clause_length) - 1);
        store_words(code, address++, clause, R600_SLOT_WORDS);
    }
    store_words(code, address, (uint32_t[]){0, r600_bits(R600_CF_FIELD_INST, R600_CF_RETURN)}, R600_SLOT_WORDS);
    state->fetch_code = code;
    state->fetch_code_size = R700_FETCH_SHADER_SIZE;
}
