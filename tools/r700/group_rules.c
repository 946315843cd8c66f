/* The rules of an ALU clause: read ports, constants, forwarding, the address register and clause temporaries. */
#include "machine.h"

enum { READ_CYCLES = 3, MAX_CONSTANT_PORTS = 4, MAX_TRANS_CONSTANTS = 2 };

/* What earlier groups of the clause have left. */
typedef struct Clause {
    Machine *machine;
    const Step *step;
    unsigned previous_slots, address_channels, temporary_channels;
    bool has_predicate;
} Clause;

/* What the group's instructions have claimed so far. An entry is a number for what is read, or 0 if free. */
typedef struct Ports {
    unsigned gpr[READ_CYCLES][4];
    unsigned constant[MAX_CONSTANT_PORTS];
} Ports;

#define FOR_INSTRUCTIONS(alu, group)                                                                                   \
    for (const R600DecodedAlu *alu = (group)->instructions; alu < (group)->instructions + (group)->count; alu++)

static bool is_gpr(R600DecodedSource source) {
    return source.select < R600_GPR_COUNT;
}

static bool is_forwarded(R600DecodedSource source) {
    return source.select == R600_SOURCE_PV || source.select == R600_SOURCE_PS;
}

static bool is_kcache(R600DecodedSource source) {
    return source.select >= R600_SOURCE_KCACHE0 && source.select < R600_SOURCE_KCACHE_END;
}

static bool is_constant_file(R600DecodedSource source) {
    return source.select >= R600_SOURCE_CONSTANT_FILE;
}

static unsigned temporary_bit(unsigned gpr, unsigned channel) {
    return 1u << (4 * (gpr - R600_FIRST_CLAUSE_TEMPORARY) + channel);
}

/* Reads of one number share a port only if both or neither are relative. */
static unsigned port_claim(R600DecodedSource source) {
    return 1 + 2 * source.select + source.relative;
}

static bool claim_constant_port(const Machine *machine, Ports *ports, R600DecodedSource source) {
    /* R700 has half the ports, each of which delivers a pair of channels. */
    unsigned width = machine->state->model.chip == R600_CHIP_R600 ? 1 : 2;
    unsigned claim = 4 * port_claim(source) + source.channel / width;
    for (unsigned port = 0; port < MAX_CONSTANT_PORTS / width; port++) {
        if (!ports->constant[port] || ports->constant[port] == claim) {
            ports->constant[port] = claim;
            return true;
        }
    }
    return r700_refuse(machine, "the group needs more constant read ports than there are");
}

static bool claim_ports(const Machine *machine, Ports *ports, const R600DecodedAlu *alu) {
    const R600DecodedSource *sources = alu->sources;
    unsigned count = r600_alu_info[alu->op].source_count, constants = 0;
    FOR_RANGE (i, count) {
        constants += !is_gpr(sources[i]) && !is_forwarded(sources[i]);
        if ((is_kcache(sources[i]) || is_constant_file(sources[i])) && !claim_constant_port(machine, ports, sources[i]))
            return false;
    }
    bool is_trans = alu->slot == R600_SLOT_T;
    if (is_trans && constants > MAX_TRANS_CONSTANTS)
        return r700_refuse(machine, "slot t reads more than two constants");

    FOR_RANGE (i, count) {
        unsigned cycle = (is_trans ? r600_trans_read_cycles : r600_vector_read_cycles)[alu->bank_swizzle][i];
        if (is_trans && (is_gpr(sources[i]) || is_forwarded(sources[i])) && cycle < constants)
            return r700_refuse(machine, "slot t reads a register in a cycle that a constant takes");
        unsigned claim = port_claim(sources[i]);
        bool repeats_first = i == 1 && claim == port_claim(sources[0]) && sources[1].channel == sources[0].channel;
        if (!is_gpr(sources[i]) || (repeats_first && !is_trans))
            continue;
        unsigned *port = &ports->gpr[cycle][sources[i].channel];
        if (*port && *port != claim)
            return r700_refuse(machine, "two registers need the read port of channel %c in cycle %u",
                               "xyzw"[sources[i].channel], cycle);
        *port = claim;
    }
    return true;
}

static bool check_index(const Clause *clause, const R600DecodedAlu *alu) {
    if (alu->index_mode > R600_INDEX_AR_W)
        return r700_refuse(clause->machine, "indexing by the loop counter is not simulated");
    return clause->address_channels >> alu->index_mode & 1 ||
           r700_refuse(clause->machine, "AR is used, but no earlier group of the clause loads it");
}

static bool check_kcache(const Clause *clause, R600DecodedSource source) {
    unsigned mode = clause->step->cf.kcache[source.select >= R600_SOURCE_KCACHE1].mode;
    if (clause->machine->state->uses_constant_file)
        return r700_refuse(clause->machine, "the constant cache is read in uniform-register mode");
    if (mode == R600_KCACHE_LOOP_INDEX)
        return r700_refuse(clause->machine, "indexing by the loop counter is not simulated");
    return source.select % (2u * R600_KCACHE_LINE_SIZE) < mode * R600_KCACHE_LINE_SIZE ||
           r700_refuse(clause->machine, "a constant is read from a cache line that the clause does not lock");
}

static bool check_source(const Clause *clause, const R600DecodedAlu *alu, R600DecodedSource source) {
    const Machine *machine = clause->machine;
    if (source.relative && !is_gpr(source) && !is_constant_file(source))
        return r700_refuse(machine, "only a GPR or the constant file can be indexed");
    if (source.relative && !check_index(clause, alu))
        return false;
    if (source.select < R600_FIRST_CLAUSE_TEMPORARY)
        return r700_check_register(machine, source.select);
    if (is_gpr(source))
        return clause->temporary_channels & temporary_bit(source.select, source.channel) ||
               r700_refuse(machine, "clause temporary R%u is read before the clause writes it", source.select);
    if (is_kcache(source))
        return check_kcache(clause, source);
    if (is_constant_file(source))
        return machine->state->uses_constant_file ||
               r700_refuse(machine, "the constant file is read in uniform-block mode");
    if (is_forwarded(source))
        return clause->previous_slots >> (source.select == R600_SOURCE_PS ? R600_SLOT_T : source.channel) & 1 ||
               r700_refuse(machine, "PV or PS names a slot that the previous group of the clause did not use");
    return source.select >= R600_SOURCE_ZERO || r700_refuse(machine, "source %u is reserved", source.select);
}

static bool check_instruction(const Clause *clause, const R600DecodedAlu *alu) {
    const Machine *machine = clause->machine;
    const R600AluInfo *info = &r600_alu_info[alu->op];
    if (!r700_alu_is_simulated(alu->op))
        return r700_refuse(machine, "%s is not simulated", info->name);
    FOR_RANGE (i, info->source_count) {
        if (!check_source(clause, alu, alu->sources[i]))
            return false;
        if (info->flags & R600_INTEGER_SOURCES && (alu->sources[i].negate || alu->sources[i].absolute))
            return r700_refuse(machine, "%s has a float modifier on an integer", info->name);
    }
    if (info->flags & R600_INTEGER_RESULT && (alu->clamp || alu->omod))
        return r700_refuse(machine, "%s has a float modifier on an integer", info->name);
    if ((alu->updates_mask || alu->updates_predicate) && !(info->flags & (R600_SETS_PREDICATE | R600_KILLS)))
        return r700_refuse(machine, "%s cannot update the predicate or the execution mask", info->name);
    if (alu->predicate != R600_PRED_ALWAYS && !clause->has_predicate)
        return r700_refuse(machine, "the predicate is used, but no earlier group of the clause sets it");
    if (info->flags & R600_KILLS && machine->program->kind != PIXEL_SHADER)
        return r700_refuse(machine, "only a pixel shader can kill");
    if (info->flags & R600_KILLS && !r600_get(&machine->state->pixel_registers.db_shader_control, R600_DB_FIELD_KILL))
        return r700_refuse(machine, "the shader kills, but KILL_ENABLE is not set");
    if (!alu->writes)
        return true;
    return (!alu->relative || check_index(clause, alu)) &&
           (alu->gpr >= R600_FIRST_CLAUSE_TEMPORARY || r700_check_register(machine, alu->gpr));
}

static bool uses_address(const R600DecodedAlu *alu) {
    bool uses = alu->writes && alu->relative;
    FOR_RANGE (i, r600_alu_info[alu->op].source_count)
        uses |= alu->sources[i].relative;
    return uses;
}

static bool write_same_channel(const R600DecodedAlu *a, const R600DecodedAlu *b) {
    return a->writes && b->writes && a->gpr == b->gpr && a->channel == b->channel && a->relative == b->relative &&
           (a->predicate == b->predicate || a->predicate == R600_PRED_ALWAYS || b->predicate == R600_PRED_ALWAYS);
}

/* The rules on which instructions may share a group. */
static bool check_company(const Machine *machine, const R600DecodedGroup *group, bool ends_clause) {
    unsigned flags = 0, predicate_setters = 0, reduction_slots = 0;
    bool indexes = false;
    const R600DecodedAlu *first = group->instructions, *last = first + group->count - 1;
    FOR_INSTRUCTIONS (alu, group) {
        const R600AluInfo *info = &r600_alu_info[alu->op];
        flags |= info->flags;
        predicate_setters += (info->flags & R600_SETS_PREDICATE) != 0;
        indexes |= uses_address(alu);
        if (info->slots[machine->state->model.chip] == R600_SLOTS_REDUCTION)
            reduction_slots += alu->op == first->op && alu->slot == alu - first ? 1 : R600_SLOT_COUNT;
        if (alu != last && write_same_channel(alu, last))
            return r700_refuse(machine, "two slots write R%u.%c", alu->gpr, "xyzw"[alu->channel]);
        if (alu->updates_mask && info->flags & R600_SETS_PREDICATE && !ends_clause)
            return r700_refuse(machine, "the execution mask is updated before the clause's last group");
    }
    if (reduction_slots != 0 && reduction_slots != 4)
        return r700_refuse(machine, "a reduction must fill slots x, y, z and w");
    if (predicate_setters > 1 || (predicate_setters && flags & R600_KILLS))
        return r700_refuse(machine, "a PRED_SET shares its group with another, or with a KILL");
    if (indexes && flags & R600_LOADS_ADDRESS)
        return r700_refuse(machine, "a group both loads and uses AR");
    return true;
}

static void record_effects(Clause *clause, const R600DecodedGroup *group) {
    clause->previous_slots = 0;
    FOR_INSTRUCTIONS (alu, group) {
        clause->previous_slots |= 1u << alu->slot;
        clause->has_predicate |= alu->updates_predicate;
        if (r600_alu_info[alu->op].flags & R600_LOADS_ADDRESS)
            clause->address_channels |= 1u << alu->slot;
        if (alu->writes && alu->gpr >= R600_FIRST_CLAUSE_TEMPORARY)
            clause->temporary_channels |= temporary_bit(alu->gpr, alu->channel);
    }
}

bool r700_check_alu_clause(Machine *machine, const Step *step) {
    Clause clause = {.machine = machine, .step = step};
    FOR_RANGE (n, step->group_count) {
        const R600DecodedGroup *group = &step->groups[n].code;
        Ports ports = {0};
        machine->clause_position = n;
        FOR_INSTRUCTIONS (alu, group) {
            if (!check_instruction(&clause, alu) || !claim_ports(machine, &ports, alu))
                return false;
        }
        if (!check_company(machine, group, n + 1 == step->group_count))
            return false;
        record_effects(&clause, group);
    }
    return true;
}
