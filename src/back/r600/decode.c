#include "back/r600/decode.h"

static bool holds_slots(const R600Code *code, uint64_t address, uint64_t count) {
    return (address + count) * R600_SLOT_WORDS * sizeof(uint32_t) <= code->size;
}

static void read_words(const R600Code *code, uint32_t address, uint32_t *words, unsigned count) {
    const uint8_t *bytes = code->bytes + (size_t)address * R600_SLOT_WORDS * sizeof(uint32_t);
    for (unsigned i = 0; i < count; i++, bytes += sizeof(uint32_t))
        words[i] = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

int r600_get_signed(const uint32_t *words, R600Field field) {
    uint32_t sign = r600_field_mask(field) / 2 + 1;
    return (int)(r600_get(words, field) ^ sign) - (int)sign;
}

static R600KcacheWindow decode_window(const uint32_t *words, R600Field mode, R600Field bank, R600Field line) {
    return (R600KcacheWindow){r600_get(words, mode), r600_get(words, bank), r600_get(words, line)};
}

const char *r600_decode_cf(const R600Code *code, uint32_t address, R600DecodedCf *cf) {
    if (!holds_slots(code, address, 1))
        return "the code ends before END_OF_PROGRAM";
    *cf = (R600DecodedCf){0};
    const uint32_t *words = cf->words;
    read_words(code, address, cf->words, R600_SLOT_WORDS);
    uint32_t op = r600_get(words, R600_CF_FIELD_INST);
    cf->op = op >= R600_CF_ALU ? op & ~7u : op;
    cf->form = r600_cf_info[cf->op].form;
    if (cf->form == R600_FORM_NONE || r600_cf_info[cf->op].first_chip > code->chip)
        return "the chip has no such control-flow operation";

    if (cf->form == R600_FORM_ALU) {
        cf->address = r600_get(words, R600_CLAUSE_FIELD_ADDR);
        cf->count = r600_get(words, R600_CLAUSE_FIELD_COUNT) + 1;
        cf->kcache[0] = decode_window(words, R600_CLAUSE_FIELD_KCACHE_MODE0, R600_CLAUSE_FIELD_KCACHE_BANK0,
                                      R600_CLAUSE_FIELD_KCACHE_ADDR0);
        cf->kcache[1] = decode_window(words, R600_CLAUSE_FIELD_KCACHE_MODE1, R600_CLAUSE_FIELD_KCACHE_BANK1,
                                      R600_CLAUSE_FIELD_KCACHE_ADDR1);
        return holds_slots(code, cf->address, cf->count) ? NULL : "an ALU clause lies outside the code";
    }
    cf->ends_program = r600_get(words, R600_CF_FIELD_END_OF_PROGRAM);
    if (cf->form == R600_FORM_EXPORT || cf->form == R600_FORM_MEMORY) {
        cf->count = r600_get(words, R600_EXPORT_FIELD_BURST_COUNT) + 1;
        return NULL;
    }
    cf->address = r600_get(words, R600_CF_FIELD_ADDR);
    if (cf->form != R600_FORM_FETCH)
        return NULL;
    cf->count = (r600_get(words, R600_CF_FIELD_COUNT) | r600_get(words, R600_CF_FIELD_COUNT_3) << 3) + 1;
    if (cf->count > r600_max_fetch_clause_length(code->chip))
        return "a fetch clause is longer than the chip allows";
    return holds_slots(code, cf->address, 2 * cf->count) ? NULL : "a fetch clause lies outside the code";
}

static R600DecodedSource decode_source(uint32_t bits) {
    return (R600DecodedSource){
        .select = r600_get(&bits, R600_SOURCE_FIELD_SEL),
        .channel = r600_get(&bits, R600_SOURCE_FIELD_CHAN),
        .relative = r600_get(&bits, R600_SOURCE_FIELD_REL),
        .negate = r600_get(&bits, R600_SOURCE_FIELD_NEG),
    };
}

static const char *decode_alu(R600Chip chip, const uint32_t *words, R600DecodedAlu *alu) {
    *alu = (R600DecodedAlu){
        .sources = {decode_source(r600_get(words, R600_ALU_FIELD_SRC0)),
                    decode_source(r600_get(words, R600_ALU_FIELD_SRC1))},
        .gpr = r600_get(words, R600_ALU_FIELD_DST_GPR),
        .channel = r600_get(words, R600_ALU_FIELD_DST_CHAN),
        .relative = r600_get(words, R600_ALU_FIELD_DST_REL),
        .index_mode = r600_get(words, R600_ALU_FIELD_INDEX_MODE),
        .predicate = r600_get(words, R600_ALU_FIELD_PRED_SEL),
        .bank_swizzle = r600_get(words, R600_ALU_FIELD_BANK_SWIZZLE),
        .clamp = r600_get(words, R600_ALU_FIELD_CLAMP),
    };
    if (r600_get(words, R600_ALU_FIELD_IS_OP3)) {
        alu->op = R600_OP3 | r600_get(words, R600_ALU_FIELD_OP3_INST);
        alu->sources[2] = decode_source(r600_get(words, R600_ALU_FIELD_SRC2));
        alu->writes = true;
    } else {
        alu->op = r600_get(words, r600_op2_field(chip));
        if ((unsigned)alu->op >= R600_OP3)
            return "the chip has no such ALU operation";
        alu->sources[0].absolute = r600_get(words, R600_ALU_FIELD_SRC0_ABS);
        alu->sources[1].absolute = r600_get(words, R600_ALU_FIELD_SRC1_ABS);
        alu->updates_mask = r600_get(words, R600_ALU_FIELD_UPDATE_EXEC_MASK);
        alu->updates_predicate = r600_get(words, R600_ALU_FIELD_UPDATE_PRED);
        alu->writes = r600_get(words, R600_ALU_FIELD_WRITE_MASK);
        alu->omod = r600_get(words, r600_omod_field(chip));
    }
    if (r600_alu_info[alu->op].slots[chip] == R600_SLOTS_NONE)
        return "the chip has no such ALU operation";
    return alu->predicate == 1 ? "an ALU instruction has a reserved PRED_SEL" : NULL;
}

/* The slot is not encoded. An instruction takes the slot of its destination's channel, or t if that is taken or if
 * it can run nowhere else. */
static const char *assign_slot(R600Chip chip, R600DecodedAlu *alu, unsigned *taken) {
    unsigned allowed = r600_alu_info[alu->op].slots[chip];
    alu->slot = allowed == R600_SLOTS_TRANS || *taken >> alu->channel & 1 ? R600_SLOT_T : alu->channel;
    if (!(allowed >> alu->slot & 1))
        return "an operation that needs a vector slot falls to slot t";
    if (*taken >> R600_SLOT_T)
        return "an instruction follows slot t in its group";
    *taken |= 1u << alu->slot;
    unsigned swizzles = alu->slot == R600_SLOT_T ? R600_TRANS_BANK_SWIZZLES : R600_VECTOR_BANK_SWIZZLES;
    return alu->bank_swizzle < swizzles ? NULL : "an ALU instruction has a bank swizzle that its slot lacks";
}

static unsigned count_literal_slots(const R600DecodedGroup *group) {
    unsigned slots = 0;
    for (const R600DecodedAlu *alu = group->instructions; alu < group->instructions + group->count; alu++)
        FOR_RANGE (i, r600_alu_info[alu->op].source_count)
            if (alu->sources[i].select == R600_SOURCE_LITERAL && alu->sources[i].channel / 2u >= slots)
                slots = alu->sources[i].channel / 2u + 1;
    return slots;
}

const char *r600_decode_group(const R600Code *code, const R600DecodedCf *cf, uint32_t offset, R600DecodedGroup *group) {
    *group = (R600DecodedGroup){0};
    uint32_t words[R600_SLOT_WORDS];
    unsigned taken = 0;
    do {
        if (group->count == R600_SLOT_COUNT)
            return "a group has more than five instructions";
        if (offset + group->count >= cf->count)
            return "an ALU clause ends inside a group";
        read_words(code, cf->address + offset + group->count, words, R600_SLOT_WORDS);
        R600DecodedAlu *alu = &group->instructions[group->count++];
        const char *error = decode_alu(code->chip, words, alu);
        if (error || (error = assign_slot(code->chip, alu, &taken)))
            return error;
    } while (!r600_get(words, R600_ALU_FIELD_LAST));

    unsigned literal_slots = count_literal_slots(group);
    group->slots = group->count + literal_slots;
    if (offset + group->slots > cf->count)
        return "an ALU clause ends before a group's literals";
    read_words(code, cf->address + offset + group->count, group->literals, literal_slots * R600_SLOT_WORDS);
    return NULL;
}

const char *r600_decode_fetch(const R600Code *code, const R600DecodedCf *cf, uint32_t index,
                              uint32_t words[R600_FETCH_WORDS]) {
    read_words(code, cf->address + 2 * index, words, R600_FETCH_WORDS);
    bool exists = r600_fetch_info[r600_get(words, R600_FETCH_FIELD_INST)].first_chip <= code->chip;
    return exists ? NULL : "the chip has no such fetch operation";
}
