#include "back/r600/disasm.h"

#include <math.h>

#include "base/number.h"

enum { MAX_INDENTED_LOOPS = 16, MAX_CLAUSE_SHARING = 4 };

typedef struct Lister {
    Job *job;
    const R600Code *code;
    Text *text;
    uint32_t address; /* of the control-flow instruction */
    uint32_t number;  /* groups and fetches are numbered through the whole program */
    uint32_t loops;
    uint64_t clause_bytes; /* listed so far */
} Lister;

static const char channel_letters[] = "xyzw01?_", slot_letters[] = "xyzwt";

static void check(const Lister *lister, const char *error) {
    if (error)
        fail_usage(lister->job, "the code is damaged at instruction %02u: %s", (unsigned)lister->address, error);
}

/* A clause is listed under each instruction that names it, which could make a listing a thousand times its code. */
static void count_clause(Lister *lister, uint32_t words) {
    lister->clause_bytes += words * sizeof(uint32_t);
    if (lister->clause_bytes > (uint64_t)MAX_CLAUSE_SHARING * lister->code->size)
        check(lister, "the clauses are far longer than the code");
}

static void put_indent(const Lister *lister) {
    FOR_RANGE (i, MIN(lister->loops, MAX_INDENTED_LOOPS))
        text_string(lister->text, "  ");
}

static void put_flag(Text *text, bool is_set, const char *name) {
    if (is_set)
        text_printf(text, " %s", name);
}

/* Nothing for zero. */
static void put_number(Text *text, const char *name, uint32_t value) {
    if (value)
        text_printf(text, " %s(%u)", name, (unsigned)value);
}

static void put_fraction(Text *text, const char *name, int numerator, int denominator) {
    if (!numerator)
        return;
    text_printf(text, " %s(", name);
    text_real(text, (double)numerator / denominator, 32);
    text_char(text, ')');
}

static void put_selects(Text *text, uint32_t selects) {
    text_char(text, '.');
    FOR_RANGE (channel, 4)
        text_char(text, channel_letters[r600_select(selects, channel)]);
}

/* ---- ALU ---- */

static void put_literal(Text *text, uint32_t bits) {
    float number = float_from_bits(bits);
    text_printf(text, "(0x%08X, ", (unsigned)bits);
    if (isfinite(number))
        text_real(text, number, 32);
    else
        text_string(text, isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
    text_char(text, ')');
}

/* Returns whether the operand has channels. */
static bool put_operand_name(const Lister *lister, const R600DecodedGroup *group, R600DecodedSource source) {
    static const char inline_constants[][5] = {"0.0f", "1.0f", "1", "-1", "0.5f"};
    Text *text = lister->text;
    unsigned select = source.select;
    if (select < R600_GPR_COUNT)
        text_printf(text, "R%u", select);
    else if (select < R600_SOURCE_KCACHE_END)
        text_printf(text, "KC%d[%u]", select >= R600_SOURCE_KCACHE1, select % (2 * R600_KCACHE_LINE_SIZE));
    else if (select < R600_SOURCE_ZERO)
        check(lister, "an ALU instruction has a reserved source");
    else if (select < R600_SOURCE_LITERAL)
        text_string(text, inline_constants[select - R600_SOURCE_ZERO]);
    else if (select == R600_SOURCE_LITERAL)
        put_literal(text, group->literals[source.channel]);
    else if (select < R600_SOURCE_CONSTANT_FILE)
        text_printf(text, "%s%d", select == R600_SOURCE_PV ? "PV" : "PS", (int)lister->number - 1);
    else
        text_printf(text, "C%u", select - R600_SOURCE_CONSTANT_FILE);
    return select < R600_SOURCE_ZERO || select == R600_SOURCE_PV || select >= R600_SOURCE_CONSTANT_FILE;
}

static void put_operand(const Lister *lister, const R600DecodedGroup *group, const R600DecodedAlu *alu,
                        R600DecodedSource source) {
    static const char indices[][8] = {"AR.x", "AR.y", "AR.z", "AR.w", "AL", "G", "G+AR.x", "?"};
    Text *text = lister->text;
    text_string(text, source.negate ? "-" : "");
    text_string(text, source.absolute ? "|" : "");
    bool has_channels = put_operand_name(lister, group, source);
    if (source.relative)
        text_printf(text, "[%s]", indices[alu->index_mode]);
    if (has_channels)
        text_printf(text, ".%c", channel_letters[source.channel]);
    text_string(text, source.absolute ? "|" : "");
}

static void put_alu(const Lister *lister, const R600DecodedGroup *group, const R600DecodedAlu *alu) {
    static const char scales[][3] = {"", "*2", "*4", "/2"};
    const R600AluInfo *info = &r600_alu_info[alu->op];
    Text *text = lister->text;
    int padding = MAX(15 - (int)strlen(info->name), 0);
    text_printf(text, " %c: %s%-*s ", slot_letters[alu->slot], info->name, padding, scales[alu->omod]);
    if (alu->writes)
        put_operand(lister, group, alu, (R600DecodedSource){alu->gpr, alu->channel, alu->relative});
    else
        text_string(text, "____");
    FOR_RANGE (i, info->source_count) {
        text_string(text, ", ");
        put_operand(lister, group, alu, alu->sources[i]);
    }
    put_flag(text, alu->clamp, "CLAMP");
    bool is_trans = alu->slot == R600_SLOT_T;
    if (alu->bank_swizzle || info->slots[lister->code->chip] == R600_SLOTS_TRANS) {
        const uint8_t *cycles = (is_trans ? r600_trans_read_cycles : r600_vector_read_cycles)[alu->bank_swizzle];
        text_printf(text, " %s_%d%d%d", is_trans ? "SCL" : "VEC", cycles[0], cycles[1], cycles[2]);
    }
    put_flag(text, alu->predicate == R600_PRED_ZERO, "PRED_SEL_ZERO");
    put_flag(text, alu->predicate == R600_PRED_ONE, "PRED_SEL_ONE");
    put_flag(text, alu->updates_mask, "UPDATE_EXEC_MASK");
    put_flag(text, alu->updates_predicate, "UPDATE_PRED");
    text_char(text, '\n');
}

static void put_alu_clause(Lister *lister, const R600DecodedCf *cf) {
    count_clause(lister, cf->count * R600_SLOT_WORDS);
    R600DecodedGroup group;
    for (uint32_t offset = 0; offset < cf->count; offset += group.slots, lister->number++) {
        check(lister, r600_decode_group(lister->code, cf, offset, &group));
        FOR_RANGE (i, group.count) {
            put_indent(lister);
            if (i == 0)
                text_printf(lister->text, "%6u ", (unsigned)lister->number);
            else
                text_string(lister->text, "       ");
            put_alu(lister, &group, &group.instructions[i]);
        }
    }
}

/* ---- Fetches ---- */

static void put_fetch_registers(Text *text, const uint32_t *words) {
    uint32_t selects = r600_get(words, R600_FETCH_FIELD_DST_SEL);
    if (selects == r600_field_mask(R600_FETCH_FIELD_DST_SEL)) {
        text_string(text, "____");
    } else {
        if (r600_get(words, R600_FETCH_FIELD_INST) == R600_FETCH_VTX_SEMANTIC)
            text_printf(text, "SEM[%u]", (unsigned)r600_get(words, R600_VTX_FIELD_SEMANTIC));
        else
            text_printf(text, "R%u%s", (unsigned)r600_get(words, R600_FETCH_FIELD_DST_GPR),
                        r600_get(words, R600_FETCH_FIELD_DST_REL) ? "[AL]" : "");
        put_selects(text, selects);
    }
    text_printf(text, ", R%u%s", (unsigned)r600_get(words, R600_FETCH_FIELD_SRC_GPR),
                r600_get(words, R600_FETCH_FIELD_SRC_REL) ? "[AL]" : "");
}

static void put_texture_fetch(Text *text, const uint32_t *words) {
    text_printf(text, "%-15s ", r600_fetch_info[r600_get(words, R600_FETCH_FIELD_INST)].name);
    put_fetch_registers(text, words);
    put_selects(text, r600_get(words, R600_TEX_FIELD_SRC_SEL));
    text_printf(text, ", t%u, s%u", (unsigned)r600_get(words, R600_FETCH_FIELD_RESOURCE),
                (unsigned)r600_get(words, R600_TEX_FIELD_SAMPLER));
    put_fraction(text, "LOD", r600_get_signed(words, R600_TEX_FIELD_LOD_BIAS), 8);
    put_flag(text, r600_get(words, R600_FETCH_FIELD_WHOLE_QUAD), "WHOLE_QUAD");
    put_flag(text, r600_get(words, R600_TEX_FIELD_BC_FRAC_MODE), "BC_FRAC_MODE");
    put_flag(text, r600_get(words, R600_TEX_FIELD_ALT_CONST), "ALT_CONST");
    uint32_t unnormalized = ~r600_get(words, R600_TEX_FIELD_NORMALIZED) & 0xF;
    if (unnormalized) {
        text_string(text, " DENORM(");
        FOR_RANGE (channel, 4)
            if (unnormalized >> channel & 1)
                text_char(text, "XYZW"[channel]);
        text_char(text, ')');
    }
    put_fraction(text, "XOFFSET", r600_get_signed(words, R600_TEX_FIELD_OFFSET_X), 2);
    put_fraction(text, "YOFFSET", r600_get_signed(words, R600_TEX_FIELD_OFFSET_Y), 2);
    put_fraction(text, "ZOFFSET", r600_get_signed(words, R600_TEX_FIELD_OFFSET_Z), 2);
}

static void put_vertex_fetch(Text *text, const uint32_t *words) {
    static const char types[][16] = {"VERTEX_DATA", "INSTANCE_DATA", "NO_INDEX_OFFSET", "3"};
    static const char numbers[][7] = {"NORM", "INT", "SCALED", "3"};
    static const char swaps[][20] = {"", " ENDIAN_SWAP(8IN16)", " ENDIAN_SWAP(8IN32)", " ENDIAN_SWAP(3)"};
    text_printf(text, "%-15s ", r600_fetch_info[r600_get(words, R600_FETCH_FIELD_INST)].name + strlen("VTX_"));
    put_fetch_registers(text, words);
    text_printf(text, ".%c, b%u FETCH_TYPE(%s)", channel_letters[r600_get(words, R600_VTX_FIELD_SRC_SEL)],
                (unsigned)r600_get(words, R600_FETCH_FIELD_RESOURCE),
                types[r600_get(words, R600_VTX_FIELD_FETCH_TYPE)]);
    if (!r600_get(words, R600_VTX_FIELD_USE_CONST_FIELDS))
        text_printf(text, " FORMAT(%u %s %s %u)", (unsigned)r600_get(words, R600_VTX_FIELD_DATA_FORMAT),
                    numbers[r600_get(words, R600_VTX_FIELD_NUM_FORMAT)],
                    r600_get(words, R600_VTX_FIELD_SIGNED) ? "SIGNED" : "UNSIGNED",
                    (unsigned)r600_get(words, R600_VTX_FIELD_SRF_MODE));
    put_number(text, r600_get(words, R600_VTX_FIELD_MEGA_FETCH) ? "MEGA" : "MINI",
               r600_get(words, R600_VTX_FIELD_MEGA_FETCH_COUNT) + 1);
    text_printf(text, " OFFSET(%u)", (unsigned)r600_get(words, R600_VTX_FIELD_OFFSET));
    put_flag(text, r600_get(words, R600_FETCH_FIELD_WHOLE_QUAD), "WHOLE_QUAD");
    text_string(text, swaps[r600_get(words, R600_VTX_FIELD_ENDIAN_SWAP)]);
    put_flag(text, r600_get(words, R600_VTX_FIELD_CONST_BUF_NO_STRIDE), "CONST_BUF_NO_STRIDE");
    put_flag(text, r600_get(words, R600_VTX_FIELD_ALT_CONST), "ALT_CONST");
}

static void put_fetch_clause(Lister *lister, const R600DecodedCf *cf) {
    count_clause(lister, cf->count * R600_FETCH_WORDS);
    FOR_RANGE (i, cf->count) {
        uint32_t words[R600_FETCH_WORDS];
        check(lister, r600_decode_fetch(lister->code, cf, i, words));
        put_indent(lister);
        text_printf(lister->text, "%6u     ", (unsigned)lister->number++);
        if (r600_get(words, R600_FETCH_FIELD_INST) <= R600_FETCH_VTX_SEMANTIC)
            put_vertex_fetch(lister->text, words);
        else
            put_texture_fetch(lister->text, words);
        text_char(lister->text, '\n');
    }
}

/* ---- Control flow ---- */

static void put_kcache(Text *text, unsigned number, R600KcacheWindow window) {
    const char *index = window.mode == R600_KCACHE_LOOP_INDEX ? "AL+" : "";
    unsigned first = window.line * R600_KCACHE_LINE_SIZE, lines = MIN(window.mode, R600_KCACHE_TWO_LINES);
    if (lines)
        text_printf(text, " KCACHE%u(CB%d:%s%u-%s%u)", number, window.bank, index, first, index,
                    first + lines * R600_KCACHE_LINE_SIZE - 1);
}

static void put_export_register(Text *text, const uint32_t *words) {
    text_printf(text, r600_get(words, R600_EXPORT_FIELD_REL) ? ", R[AL + %u]" : ", R%u",
                (unsigned)r600_get(words, R600_EXPORT_FIELD_GPR));
}

static void put_export(Text *text, const uint32_t *words) {
    static const char types[][8] = {"PIX", "POS", "PARAM", "INVALID"};
    unsigned type = r600_get(words, R600_EXPORT_FIELD_TYPE), base = r600_get(words, R600_EXPORT_FIELD_ARRAY_BASE);
    text_printf(text, ": %s%d", types[type], (int)base - (type == R600_EXPORT_POSITION ? R600_POSITION_BASE : 0));
    put_export_register(text, words);
    put_selects(text, r600_get(words, R600_EXPORT_FIELD_SEL));
}

static void put_memory_access(Text *text, R600CfOp op, const uint32_t *words) {
    enum { IS_INDEXED = 1, IS_READ = 2 };
    unsigned type = r600_get(words, R600_EXPORT_FIELD_TYPE), base = r600_get(words, R600_EXPORT_FIELD_ARRAY_BASE);
    unsigned unit_bytes = op == R600_CF_MEM_SCRATCH || op == R600_CF_MEM_REDUCTION ? 16 : 4;
    text_printf(text, ": %s(%u", type & IS_READ ? "READ" : "WRITE", base * unit_bytes);
    if (type & IS_INDEXED)
        text_printf(text, " + R%u", (unsigned)r600_get(words, R600_EXPORT_FIELD_INDEX_GPR));
    text_char(text, ')');
    put_export_register(text, words);
    text_char(text, '.');
    FOR_RANGE (channel, 4)
        text_char(text, r600_get(words, R600_EXPORT_FIELD_COMP_MASK) >> channel & 1 ? channel_letters[channel] : '_');
    text_printf(text, " ARRAY_SIZE(%u)", (unsigned)r600_get(words, R600_EXPORT_FIELD_ARRAY_SIZE));
}

static void put_export_operands(Text *text, const R600DecodedCf *cf) {
    if (cf->form == R600_FORM_EXPORT)
        put_export(text, cf->words);
    else
        put_memory_access(text, cf->op, cf->words);
    put_number(text, "ELEM_SIZE", r600_get(cf->words, R600_EXPORT_FIELD_ELEM_SIZE));
    put_number(text, "BURSTCNT", cf->count - 1);
}

static bool starts_loop(R600CfOp op) {
    return op == R600_CF_LOOP_START || op == R600_CF_LOOP_START_DX10 || op == R600_CF_LOOP_START_NO_AL;
}

static void put_plain_operands(Text *text, const R600DecodedCf *cf) {
    static const char conditions[][9] = {"", "FALSE", "BOOL", "NOT_BOOL"};
    unsigned condition = r600_get(cf->words, R600_CF_FIELD_COND);
    put_number(text, "CALL_COUNT", cf->op == R600_CF_CALL ? r600_get(cf->words, R600_CF_FIELD_CALL_COUNT) : 0);
    if (condition)
        text_printf(text, " CND(%s)", conditions[condition]);
    if (condition || cf->op == R600_CF_LOOP_START || cf->op == R600_CF_LOOP_END)
        text_printf(text, " CF_CONST(%u)", (unsigned)r600_get(cf->words, R600_CF_FIELD_CONST));
    put_number(text, "POP_CNT", r600_get(cf->words, R600_CF_FIELD_POP_COUNT));
    const char *taken_when = starts_loop(cf->op) ? "FAIL_JUMP_" : cf->op == R600_CF_LOOP_END ? "PASS_JUMP_" : "";
    if (cf->form == R600_FORM_BRANCH)
        text_printf(text, " %sADDR(%u)", taken_when, (unsigned)cf->address);
}

static void put_control_flow(const Lister *lister, const R600DecodedCf *cf) {
    Text *text = lister->text;
    put_indent(lister);
    text_printf(text, "%02u %s", (unsigned)lister->address, r600_cf_info[cf->op].name);
    if (cf->form == R600_FORM_ALU || cf->form == R600_FORM_FETCH)
        text_printf(text, ": ADDR(%u) CNT(%u)", (unsigned)cf->address, (unsigned)cf->count);
    if (cf->form == R600_FORM_EXPORT || cf->form == R600_FORM_MEMORY)
        put_export_operands(text, cf);
    else if (cf->form != R600_FORM_ALU)
        put_plain_operands(text, cf);
    put_flag(text, !r600_get(cf->words, R600_CF_FIELD_BARRIER), "NO_BARRIER");
    put_flag(text, r600_get(cf->words, R600_CF_FIELD_WHOLE_QUAD_MODE), "WHOLE_QUAD");
    put_flag(text, cf->form != R600_FORM_ALU && r600_get(cf->words, R600_CF_FIELD_VALID_PIXEL_MODE), "VALID_PIX");
    FOR_RANGE (window, COUNT_OF(cf->kcache))
        put_kcache(text, window, cf->kcache[window]);
    text_char(text, '\n');
}

void r600_disassemble(Job *job, const R600Code *code, Text *listing) {
    Lister lister = {job, code, listing};
    R600DecodedCf cf;
    do {
        check(&lister, r600_decode_cf(code, lister.address, &cf));
        lister.loops -= cf.op == R600_CF_LOOP_END && lister.loops;
        put_control_flow(&lister, &cf);
        lister.loops += starts_loop(cf.op);
        if (cf.form == R600_FORM_ALU)
            put_alu_clause(&lister, &cf);
        else if (cf.form == R600_FORM_FETCH)
            put_fetch_clause(&lister, &cf);
        lister.address++;
    } while (!cf.ends_program);
    text_string(listing, "END_OF_PROGRAM\n");
}
