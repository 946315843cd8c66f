/* Decides whether instructions can share a group. A temporary's register is not known yet, but its channel is, and two
 * that are live in one channel are in different registers: that is all that the read ports depend on. */
#include "back/r600/schedule/schedule.h"

enum { NO_TRANS = R600_SLOT_COUNT, WINDOW_VECTORS = 2 * R600_KCACHE_LINE_SIZE };

/* ---- Constants ---- */

static unsigned claim_literal(Constants *constants, uint32_t bits) {
    return claim(constants->literals, &constants->literal_count, R600_MAX_GROUP_LITERALS, bits);
}

static unsigned claim_window(Constants *constants, Operand uniform) {
    Window wanted = {uniform.bank, (uint8_t)(uniform.value / 4 / WINDOW_VECTORS * 2)};
    unsigned index = 0;
    while (index < constants->window_count &&
           (constants->windows[index].bank != wanted.bank || constants->windows[index].line != wanted.line))
        index++;
    if (index == constants->window_count && index < COUNT_OF(constants->windows))
        constants->windows[constants->window_count++] = wanted;
    return index;
}

static bool claim_constant(R600Chip chip, Constants *constants, Operand source) {
    if (source.kind == OPERAND_LITERAL)
        return r600_literal_select(source.value) != R600_SOURCE_LITERAL ||
               claim_literal(constants, source.value) < R600_MAX_GROUP_LITERALS;
    if (source.kind != OPERAND_UNIFORM)
        return true;
    unsigned port_width = chip == R600_CHIP_R600 ? 1 : 2, ports = 4 / port_width;
    uint32_t key =
        (uint32_t)source.bank << 24 | (uint32_t)(source.modifiers & INDEXED) << 20 | source.value / port_width;
    return claim(constants->ports, &constants->port_count, ports, key) < ports &&
           (source.bank == CONSTANT_FILE || claim_window(constants, source) < COUNT_OF(constants->windows));
}

static void encode_constant(Constants *constants, Operand *source) {
    uint32_t select, channel = source->value % 4, vector = source->value / 4;
    if (source->kind == OPERAND_LITERAL) {
        select = r600_literal_select(source->value);
        channel = select == R600_SOURCE_LITERAL ? claim_literal(constants, source->value) : 0;
    } else if (source->kind != OPERAND_UNIFORM) {
        return;
    } else if (source->bank == CONSTANT_FILE) {
        select = R600_SOURCE_CONSTANT_FILE + vector;
    } else {
        select = R600_SOURCE_KCACHE0 + claim_window(constants, *source) * WINDOW_VECTORS + vector % WINDOW_VECTORS;
    }
    source->kind = OPERAND_ENCODED;
    source->value = r600_bits(R600_SOURCE_FIELD_SEL, select) | r600_bits(R600_SOURCE_FIELD_CHAN, channel);
}

/* ---- Read ports ---- */

/* What one instruction asks of the ports. */
typedef struct Reads {
    uint32_t registers[3]; /* a number for the register that each source reads, or 0 */
    uint8_t channels[3];
    uint8_t register_mask, forwarded_mask, constant_count;
} Reads;

typedef struct Ports {
    uint32_t readers[3][4]; /* by cycle and channel */
} Ports;

static Reads find_reads(const Code *code, const Instruction *instruction) {
    Reads reads = {0};
    FOR_RANGE (i, r600_alu_info[instruction->op].source_count) {
        Operand source = instruction->sources[i];
        if (source.kind == OPERAND_TEMP) {
            reads.registers[i] = 2 * source.value + ((source.modifiers & INDEXED) != 0);
            reads.channels[i] = temp_at(code, source.value)->channel;
            reads.register_mask |= 1u << i;
        } else if (source.kind == OPERAND_ENCODED) {
            reads.forwarded_mask |= 1u << i;
        } else {
            reads.constant_count++;
        }
    }
    return reads;
}

/* A quick test that spares most searches that would fail: a channel delivers three registers at most. */
static bool fits_channels(const Reads *reads, unsigned count) {
    uint32_t registers[4][3];
    uint8_t counts[4] = {0};
    FOR_RANGE (n, count) {
        FOR_RANGE (i, 3) {
            unsigned channel = reads[n].channels[i];
            if (reads[n].registers[i] && claim(registers[channel], &counts[channel], 3, reads[n].registers[i]) == 3)
                return false;
        }
    }
    return true;
}

static bool claim_ports(Ports *ports, const Reads *reads, const uint8_t cycles[3], bool is_trans) {
    FOR_RANGE (i, 3) {
        /* Slot t spends its first cycles on its constants. */
        if (is_trans && (reads->register_mask | reads->forwarded_mask) >> i & 1 && cycles[i] < reads->constant_count)
            return false;
        if (!reads->registers[i] || (!is_trans && i == 1 && reads->registers[1] == reads->registers[0]))
            continue;
        uint32_t *reader = &ports->readers[cycles[i]][reads->channels[i]];
        if (*reader && *reader != reads->registers[i])
            return false;
        *reader = reads->registers[i];
    }
    return true;
}

/* By the sources that are registers: the vector bank swizzles that differ in when they are read. */
static const uint8_t distinct_swizzles[8] = {0x01, 0x15, 0x0B, 0x3F, 0x07, 0x3F, 0x3F, 0x3F};

static bool choose_swizzles(const Reads *reads, unsigned remaining, unsigned trans, const Ports *taken,
                            uint8_t *swizzles) {
    if (!remaining)
        return true;
    unsigned n = remaining - 1;
    unsigned options = n == trans ? (1u << R600_TRANS_BANK_SWIZZLES) - 1 : distinct_swizzles[reads[n].register_mask];
    for (unsigned swizzle = 0; options >> swizzle; swizzle++) {
        if (!(options >> swizzle & 1))
            continue;
        Ports ports = *taken;
        if (claim_ports(&ports, &reads[n], (n == trans ? r600_trans_read_cycles : r600_vector_read_cycles)[swizzle],
                        n == trans) &&
            choose_swizzles(reads, n, trans, &ports, swizzles)) {
            swizzles[n] = (uint8_t)swizzle;
            return true;
        }
    }
    return false;
}

/* ---- Slots ---- */

typedef struct Seating {
    const Code *code;
    Group *group;
    unsigned count, trans;
    uint8_t preference[4]; /* channels, best first */
} Seating;

/* The slot is not encoded: an operation that a vector slot could run gets to t only if its channel's slot is taken. */
static bool seat_trans(const Seating *seating, unsigned taken) {
    Instruction *instructions = seating->group->instructions, *trans = &instructions[seating->trans];
    unsigned allowed = trans->allowed_channels;
    VectorId vector = temp_at(seating->code, trans->result)->vector;
    if (r600_alu_info[trans->op].slots[seating->code->chip] != R600_SLOTS_TRANS)
        allowed &= taken;
    FOR_RANGE (n, vector ? seating->count : 0)
        if (n != seating->trans && temp_at(seating->code, instructions[n].result)->vector == vector)
            allowed &= ~(1u << instructions[n].channel);
    FOR_RANGE (i, 4) {
        if (allowed >> seating->preference[i] & 1) {
            trans->channel = seating->preference[i];
            return true;
        }
    }
    return false;
}

static bool seat(const Seating *seating, unsigned n, unsigned taken) {
    n += n == seating->trans;
    if (n >= seating->count)
        return seating->trans == NO_TRANS || seat_trans(seating, taken);
    Instruction *instruction = &seating->group->instructions[n];
    FOR_RANGE (i, 4) {
        instruction->channel = seating->preference[i];
        unsigned bit = 1u << instruction->channel;
        if (instruction->allowed_channels & ~taken & bit && seat(seating, n + 1, taken | bit))
            return true;
    }
    return false;
}

static bool try_arrangement(const Code *code, Group *group, unsigned count, const Reads *reads, unsigned trans) {
    uint8_t swizzles[R600_SLOT_COUNT];
    if ((trans == NO_TRANS ? count > 4 : reads[trans].constant_count > 2) ||
        !seat(&(Seating){code, group, count, trans, {0, 1, 2, 3}}, 0, 0) ||
        !choose_swizzles(reads, count, trans, &(Ports){0}, swizzles))
        return false;
    group->trans = (uint8_t)trans;
    FOR_RANGE (n, count)
        group->instructions[n].bank_swizzle = swizzles[n];
    return true;
}

/* Tries each choice of which instruction goes to slot t. */
static bool arrange(const Code *code, Group *group, unsigned count) {
    Reads reads[R600_SLOT_COUNT];
    unsigned forced = NO_TRANS;
    FOR_RANGE (n, count) {
        if (r600_alu_info[group->instructions[n].op].slots[code->chip] == R600_SLOTS_TRANS) {
            if (forced != NO_TRANS)
                return false;
            forced = n;
        }
        reads[n] = find_reads(code, &group->instructions[n]);
    }
    if (!fits_channels(reads, count))
        return false;
    if (try_arrangement(code, group, count, reads, forced))
        return true;
    for (unsigned n = count; forced == NO_TRANS && n--;)
        if (r600_alu_info[group->instructions[n].op].slots[code->chip] == R600_SLOTS_ANY &&
            try_arrangement(code, group, count, reads, n))
            return true;
    return false;
}

bool r600_group_add(const Code *code, Group *group, const Instruction *instructions, unsigned count) {
    if (group->count + count > R600_SLOT_COUNT)
        return false;
    Constants constants = group->constants;
    FOR_RANGE (n, count) {
        FOR_RANGE (i, r600_alu_info[instructions[n].op].source_count)
            if (!claim_constant(code->chip, &constants, instructions[n].sources[i]))
                return false;
        group->instructions[group->count + n] = instructions[n];
    }
    if (!arrange(code, group, group->count + count))
        return false;
    group->constants = constants;
    group->count += count;
    return true;
}

void r600_group_close(Code *code, Group *group, const uint32_t busy[4]) {
    Seating seating = {code, group, group->count, group->trans};
    FOR_RANGE (channel, 4) {
        unsigned rank = 0;
        FOR_RANGE (other, 4)
            rank += busy[other] < busy[channel] || (busy[other] == busy[channel] && other < channel);
        seating.preference[rank] = (uint8_t)channel;
    }
    seat(&seating, 0, 0);

    Instruction by_slot[R600_SLOT_COUNT];
    unsigned slots = 0;
    FOR_RANGE (n, group->count) {
        Instruction *instruction = &group->instructions[n];
        instruction->slot = n == group->trans ? R600_SLOT_T : instruction->channel;
        if (instruction->result)
            r600_set_channel(code, instruction->result, instruction->channel);
        FOR_RANGE (i, r600_alu_info[instruction->op].source_count)
            encode_constant(&group->constants, &instruction->sources[i]);
        by_slot[instruction->slot] = *instruction;
        slots |= 1u << instruction->slot;
    }
    unsigned n = 0;
    FOR_RANGE (slot, R600_SLOT_COUNT)
        if (slots >> slot & 1)
            group->instructions[n++] = by_slot[slot];
}
