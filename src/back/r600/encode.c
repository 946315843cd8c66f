/* Writes the words: the control-flow instructions, and after them the clauses. */
#include "back/r600/schedule/schedule.h"

enum { MAX_BURST = 16, MAX_ALU_ADDRESS = (1 << 22) - 1 };

typedef struct Encoder {
    const Code *code;
    const Schedule *schedule;
    WordArray words;
    uint32_t *addresses; /* by step: of its control-flow instruction, or of the next if it has none */
} Encoder;

/* Zeros, which hold until more are added. */
static uint32_t *add_words(Encoder *encoder, uint32_t count) {
    array_reserve(encoder->code->arena, &encoder->words, count);
    uint32_t *words = encoder->words.items + encoder->words.count;
    encoder->words.count += count;
    return memset(words, 0, count * sizeof *words);
}

/* ---- ALU ---- */

static uint32_t encode_source(const Code *code, Operand source) {
    uint32_t bits = source.value;
    if (source.kind == OPERAND_TEMP)
        bits = r600_bits(R600_SOURCE_FIELD_SEL, temp_at(code, source.value)->gpr) |
               r600_bits(R600_SOURCE_FIELD_CHAN, temp_at(code, source.value)->channel);
    return bits | r600_bits(R600_SOURCE_FIELD_NEG, (source.modifiers & NEGATED) != 0) |
           r600_bits(R600_SOURCE_FIELD_REL, (source.modifiers & INDEXED) != 0);
}

static void encode_instruction(const Code *code, const Instruction *alu, uint32_t *words) {
    static const R600Field source_fields[] = {R600_ALU_FIELD_SRC0, R600_ALU_FIELD_SRC1, R600_ALU_FIELD_SRC2};
    const R600AluInfo *info = &r600_alu_info[alu->op];
    unsigned gpr = temp_at(code, alu->result)->gpr;
    FOR_RANGE (i, info->source_count)
        r600_put(words, source_fields[i], encode_source(code, alu->sources[i]));
    r600_put(words, R600_ALU_FIELD_BANK_SWIZZLE, alu->bank_swizzle);
    r600_put(words, R600_ALU_FIELD_DST_GPR, gpr == NO_GPR ? 0 : gpr);
    r600_put(words, R600_ALU_FIELD_DST_REL, alu->writes_indexed);
    r600_put(words, R600_ALU_FIELD_DST_CHAN, alu->channel);
    r600_put(words, R600_ALU_FIELD_CLAMP, alu->clamp);
    if (alu->op >= R600_OP3) {
        r600_put(words, R600_ALU_FIELD_OP3_INST, alu->op);
        return;
    }
    bool sets_predicate = info->flags & R600_SETS_PREDICATE;
    r600_put(words, r600_op2_field(code->chip), alu->op);
    r600_put(words, r600_omod_field(code->chip), alu->omod);
    r600_put(words, R600_ALU_FIELD_SRC0_ABS, (alu->sources[0].modifiers & ABSOLUTE) != 0);
    r600_put(words, R600_ALU_FIELD_SRC1_ABS, (alu->sources[1].modifiers & ABSOLUTE) != 0);
    r600_put(words, R600_ALU_FIELD_WRITE_MASK, gpr != NO_GPR);
    r600_put(words, R600_ALU_FIELD_UPDATE_EXEC_MASK, sets_predicate);
    r600_put(words, R600_ALU_FIELD_UPDATE_PRED, sets_predicate);
}

static void encode_windows(const Constants *constants, uint32_t *cf) {
    static const R600Field fields[2][3] = {
        {R600_CLAUSE_FIELD_KCACHE_MODE0, R600_CLAUSE_FIELD_KCACHE_BANK0, R600_CLAUSE_FIELD_KCACHE_ADDR0},
        {R600_CLAUSE_FIELD_KCACHE_MODE1, R600_CLAUSE_FIELD_KCACHE_BANK1, R600_CLAUSE_FIELD_KCACHE_ADDR1},
    };
    FOR_RANGE (i, constants->window_count) {
        r600_put(cf, fields[i][0], R600_KCACHE_TWO_LINES);
        r600_put(cf, fields[i][1], constants->windows[i].bank);
        r600_put(cf, fields[i][2], constants->windows[i].line);
    }
}

static void encode_alu_clause(Encoder *encoder, const Step *step, uint32_t address) {
    const Code *code = encoder->code;
    uint32_t start = encoder->words.count / R600_SLOT_WORDS, *words = add_words(encoder, step->slots * R600_SLOT_WORDS);
    uint32_t *cf = encoder->words.items + address * R600_SLOT_WORDS;
    if (start > MAX_ALU_ADDRESS)
        fail(code->job, at(0), "the shader is past the limit of an ALU clause's address (32 MiB)");
    const Group *groups = &encoder->schedule->groups.items[step->first];
    for (const Group *group = groups; group < groups + step->count; words += group_slots(group++) * R600_SLOT_WORDS) {
        FOR_RANGE (n, group->count) {
            encode_instruction(code, &group->instructions[n], words + n * R600_SLOT_WORDS);
            if (code->chip == R600_CHIP_R600 && group->instructions[n].op == R600_ALU_MOVA_INT)
                r600_put(cf, R600_CLAUSE_FIELD_USES_WATERFALL, 1);
        }
        r600_put(words + (group->count - 1) * R600_SLOT_WORDS, R600_ALU_FIELD_LAST, 1);
        memcpy(words + group->count * R600_SLOT_WORDS, group->constants.literals,
               group->constants.literal_count * sizeof *words);
    }
    r600_put(cf, R600_CLAUSE_FIELD_ADDR, start);
    r600_put(cf, R600_CLAUSE_FIELD_COUNT, step->slots - 1);
    encode_windows(&groups[step->count - 1].constants, cf);
}

/* ---- Fetches and exports ---- */

typedef struct Swizzled {
    uint32_t gpr, selects;
} Swizzled;

static Swizzled locate_sources(const Code *code, const Operand *sources, unsigned select_if_undefined) {
    Swizzled found = {0};
    FOR_RANGE (i, 4) {
        uint32_t select = sources[i].kind == OPERAND_UNDEFINED ? select_if_undefined
                          : sources[i].value                   ? R600_SEL_1
                                                               : R600_SEL_0;
        if (sources[i].kind == OPERAND_TEMP) {
            found.gpr = temp_at(code, sources[i].value)->gpr;
            select = temp_at(code, sources[i].value)->channel;
        }
        found.selects |= select << 3 * i;
    }
    return found;
}

static Swizzled locate_results(const Code *code, const TempId *results, unsigned count) {
    Swizzled found = {0, r600_field_mask(R600_FETCH_FIELD_DST_SEL)};
    FOR_RANGE (i, count) {
        if (results[i]) {
            found.gpr = temp_at(code, results[i])->gpr;
            found.selects ^= (R600_SEL_MASKED ^ i) << 3 * temp_at(code, results[i])->channel;
        }
    }
    return found;
}

static void encode_fetch(Encoder *encoder, const Node *node, R600FetchOp op, const Operand *sources,
                         unsigned result_count) {
    uint32_t *words = memcpy(add_words(encoder, R600_FETCH_WORDS), node->words, sizeof node->words);
    Swizzled source = locate_sources(encoder->code, sources, R600_SEL_0);
    Swizzled target = locate_results(encoder->code, node->results, result_count);
    r600_put(words, R600_FETCH_FIELD_INST, op);
    r600_put(words, R600_FETCH_FIELD_SRC_GPR, source.gpr);
    r600_put(words, op == R600_FETCH_VTX_FETCH ? R600_VTX_FIELD_SRC_SEL : R600_TEX_FIELD_SRC_SEL, source.selects);
    r600_put(words, R600_FETCH_FIELD_DST_GPR, target.gpr);
    r600_put(words, R600_FETCH_FIELD_DST_SEL, target.selects);
}

static void encode_fetch_clause(Encoder *encoder, const Step *step, uint32_t address) {
    add_words(encoder, encoder->words.count % R600_FETCH_WORDS);
    uint32_t *cf = encoder->words.items + address * R600_SLOT_WORDS, last = step->slots / 2 - 1;
    r600_put(cf, R600_CF_FIELD_ADDR, encoder->words.count / R600_SLOT_WORDS);
    r600_put(cf, R600_CF_FIELD_COUNT, last);
    r600_put(cf, R600_CF_FIELD_COUNT_3, last >> 3);
    FOR_RANGE (i, step->count) {
        const Node *node = &encoder->code->nodes.items[encoder->schedule->nodes.items[step->first + i]];
        if (node->count > 4) {
            encode_fetch(encoder, node, R600_FETCH_SET_GRADIENTS_H, node->sources + 4, 0);
            encode_fetch(encoder, node, R600_FETCH_SET_GRADIENTS_V, node->sources + 8, 0);
        }
        encode_fetch(encoder, node, node->op, node->sources, 4);
    }
}

/* An export joins the one before it if its register and its target both come next. */
static bool extend_burst(uint32_t *before, const uint32_t *export) {
    uint32_t count = r600_get(before, R600_EXPORT_FIELD_BURST_COUNT) + 1;
    uint32_t step = r600_bits(R600_EXPORT_FIELD_ARRAY_BASE, count) | r600_bits(R600_EXPORT_FIELD_GPR, count);
    if (r600_get(before, R600_CF_FIELD_INST) != R600_CF_EXP || count == MAX_BURST || before[0] + step != export[0] ||
        r600_get(before, R600_EXPORT_FIELD_SEL) != r600_get(export, R600_EXPORT_FIELD_SEL))
        return false;
    before[1] = export[1] | r600_bits(R600_EXPORT_FIELD_BURST_COUNT, count);
    return true;
}

static void encode_export(Encoder *encoder, const Step *step) {
    const Node *node = &encoder->code->nodes.items[encoder->schedule->nodes.items[step->first]];
    uint32_t *words = memcpy(add_words(encoder, R600_SLOT_WORDS), node->words, R600_SLOT_WORDS * sizeof(uint32_t));
    Swizzled source = locate_sources(encoder->code, node->sources, R600_SEL_MASKED);
    r600_put(words, R600_EXPORT_FIELD_GPR, source.gpr);
    r600_put(words, R600_EXPORT_FIELD_SEL, source.selects);
    r600_put(words, R600_CF_FIELD_INST, node->op);
    r600_put(words, R600_CF_FIELD_BARRIER, 1);
    if (words > encoder->words.items && extend_burst(words - R600_SLOT_WORDS, words))
        encoder->words.count -= R600_SLOT_WORDS;
}

/* ---- Control flow ---- */

static void encode_steps(Encoder *encoder) {
    const Step *steps = encoder->schedule->steps.items;
    FOR_RANGE (i, encoder->schedule->steps.count) {
        encoder->addresses[i] = encoder->words.count / R600_SLOT_WORDS;
        if (steps[i].op == R600_CF_EXP) {
            encode_export(encoder, &steps[i]);
        } else if (steps[i].op != R600_CF_NOP) {
            uint32_t *words = add_words(encoder, R600_SLOT_WORDS);
            r600_put(words, R600_CF_FIELD_INST, steps[i].op);
            r600_put(words, R600_CF_FIELD_POP_COUNT, steps[i].pop_count);
            r600_put(words, R600_CF_FIELD_BARRIER, 1);
        }
    }
    /* The last step is always an export. */
    r600_put(encoder->words.items + encoder->words.count - R600_SLOT_WORDS, R600_CF_FIELD_END_OF_PROGRAM, 1);
    FOR_RANGE (i, encoder->schedule->steps.count)
        if (steps[i].target && steps[i].op != R600_CF_NOP)
            r600_put(encoder->words.items + encoder->addresses[i] * R600_SLOT_WORDS, R600_CF_FIELD_ADDR,
                     encoder->addresses[steps[i].target]);
}

static void encode_fetch_clauses(Encoder *encoder) {
    FOR_RANGE (i, encoder->schedule->steps.count)
        if (encoder->schedule->steps.items[i].op == R600_CF_TEX)
            encode_fetch_clause(encoder, &encoder->schedule->steps.items[i], encoder->addresses[i]);
}

WordArray r600_encode(const Code *code, const Schedule *schedule) {
    Encoder encoder = {code, schedule, .addresses = NEW_UNINITIALIZED(code->arena, uint32_t, schedule->steps.count)};
    encode_steps(&encoder);
    /* Fetch clauses go at the first place that needs no padding, if there is one. */
    bool fetches_done = false;
    FOR_RANGE (i, schedule->steps.count) {
        if (!fetches_done && encoder.words.count % R600_FETCH_WORDS == 0) {
            encode_fetch_clauses(&encoder);
            fetches_done = true;
        }
        if (is_alu_clause(&schedule->steps.items[i]))
            encode_alu_clause(&encoder, &schedule->steps.items[i], encoder.addresses[i]);
    }
    if (!fetches_done)
        encode_fetch_clauses(&encoder);
    return encoder.words;
}
