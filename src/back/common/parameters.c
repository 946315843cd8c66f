#include "back/common/parameters.h"

#include "base/number.h"
#include "ir/constant.h"
#include "ir/layout.h"

/* How many of the latest immediate registers are searched for room. */
enum { POOL_WINDOW = 16 };

static uint32_t index_of(const ParameterTable *table, const Variable *variable) {
    return global_inst(table->module, variable->value)->immediate;
}

void parameters_start(ParameterTable *table, Module *module) {
    *table = (ParameterTable){.module = module, .indexed = NEW_ARRAY(module->arena, bool, module->variables.count)};
    const Function *main = module->main;
    FOR_EACH_INST (value, main) {
        const Inst *inst = &main->body.insts[value];
        if (inst->op != OP_INDEX || is_constant(module, inst->few[1]))
            continue;
        const Variable *variable = place_variable(main, value);
        if (variable)
            table->indexed[index_of(table, variable)] = true;
    }
}

bool looks_like_float(uint32_t bits) {
    uint32_t exponent = bits >> 23 & 0xFF;
    return !bits || (exponent != 0 && exponent != 0xFF);
}

uint32_t register_bits(const Module *module, Value constant, bool floats_only) {
    const Inst *inst = global_inst(module, constant);
    if (floats_only && !scalar_is_float(inst->type->scalar))
        return float_to_bits((float)constant_real(module, constant));
    return inst->type->scalar == SCALAR_BOOL && inst->bits ? UINT32_MAX : (uint32_t)inst->bits;
}

/* `key` tells apart the entries of one variable. */
static swz_parameter *find_entry(const ParameterTable *table, const Variable *variable, uint32_t key) {
    HashProbe probe = hash_probe(&table->index, hash_mix(variable->value, key));
    for (uint32_t entry; (entry = hash_next(&probe));) {
        if (table->keys.items[2 * entry - 2] == variable->value && table->keys.items[2 * entry - 1] == key)
            return &table->entries.items[entry - 1];
    }
    return NULL;
}

static swz_parameter *add_entry(ParameterTable *table, const Variable *variable, uint32_t key, const char *file) {
    Arena *arena = table->module->arena;
    array_push(arena, &table->entries, (swz_parameter){.stages = 1u << table->module->stage, .file = file});
    array_push(arena, &table->keys, variable->value);
    array_push(arena, &table->keys, key);
    hash_insert(arena, &table->index, hash_mix(variable->value, key), table->entries.count);
    return array_last(&table->entries);
}

static swz_values initial_values(const ParameterTable *table, Value vector) {
    Module *module = table->module;
    const Type *type = global_inst(module, vector)->type;
    uint32_t *bits = NEW_UNINITIALIZED(module->job->results, uint32_t, type->rows);
    FOR_RANGE (index, type->rows) {
        Value scalar = type->rows > 1 ? constant_part(module, vector, index) : vector;
        bits[index] = register_bits(module, scalar, table->floats_only);
    }
    swz_scalar scalar = table->floats_only || type->scalar == SCALAR_FLOAT ? SWZ_FLOAT
                        : type->scalar == SCALAR_INT                       ? SWZ_INT
                                                                           : SWZ_UINT;
    return (swz_values){bits, type->rows, scalar};
}

/* Gives an entry the name, type and initial value of what lies in one of a variable's registers. */
static void describe(const ParameterTable *table, swz_parameter *entry, const Variable *variable, uint32_t slot) {
    Module *module = table->module;
    Text name = {.arena = module->job->results};
    text_string(&name, variable->name);
    Value initializer = variable->initializer;
    const Type *type = variable->type;
    while (type->kind == TYPE_ARRAY || is_record(type)) {
        uint32_t part = 0;
        if (type->kind == TYPE_ARRAY) {
            part = slot / register_count(type->element);
            slot -= part * register_count(type->element);
            text_char(&name, '[');
            text_unsigned(&name, part);
            text_char(&name, ']');
        } else {
            while (slot >= register_count(type->members[part].type))
                slot -= register_count(type->members[part++].type);
            text_char(&name, '.');
            text_string(&name, type->members[part].name);
        }
        type = part_type(type, part);
        initializer = initializer ? constant_part(module, initializer, part) : NO_VALUE;
    }
    entry->name = text_finish(&name);
    entry->type = type_name(name.arena, type);
    entry->column = (int32_t)slot;
    entry->count = type->rows;
    if (initializer)
        entry->initializer =
            initial_values(table, type->kind == TYPE_MATRIX ? constant_part(module, initializer, slot) : initializer);
}

static swz_parameter *add_vector(ParameterTable *table, const Variable *variable, uint32_t slot, bool may_bind) {
    bool is_state = variable->qualifiers.builtin == BUILTIN_STATE;
    const char *file = is_state ? "state" : variable->storage == STORAGE_PRIVATE ? "constant" : "uniform";
    swz_parameter *entry = add_entry(table, variable, slot, file);
    describe(table, entry, variable, slot);
    if (is_state && may_bind && table->bind_state)
        table->bind_state(table->module->job->results, entry);
    return entry;
}

/* Into the fullest register that has room. */
static void pack(ParameterTable *table, swz_parameter *entry) {
    uint32_t taken = entry->binding ? 0 : 4 - entry->count;
    while (taken && !table->partial[taken])
        taken--;
    entry->index = (int32_t)(taken ? table->partial[taken] - 1 : table->register_count++);
    if (entry->binding)
        return;
    entry->channel = (int32_t)taken;
    table->partial[taken] = 0;
    if (taken + entry->count < 4)
        table->partial[taken + entry->count] = entry->index + 1;
}

static void check_registers(const ParameterTable *table, const Variable *variable, uint32_t extra) {
    Job *job = table->module->job;
    Limit limit = table->module->stage == SWZ_STAGE_FRAGMENT ? LIMIT_MAX_FRAGMENT_UNIFORM_VECTORS
                                                             : LIMIT_MAX_VERTEX_UNIFORM_VECTORS;
    uint64_t need = (uint64_t)table->register_count + extra;
    if (need > (uint64_t)job->limits[limit])
        fail_limit(job, at(variable->position), limit,
                   arena_printf(job->arena, "the need for %llu parameter registers", (unsigned long long)need));
}

static void lay_out_whole(ParameterTable *table, const Variable *variable) {
    ParameterRange range = {table->register_count, register_count(variable->type)};
    check_registers(table, variable, range.count);
    array_push(table->module->arena, &table->ranges, range);
    /* Members of a struct may share a piece of state, which ARB programs may not bind twice in an array. */
    bool may_bind = !(variable->type->contents & HOLDS_STRUCT);
    FOR_RANGE (slot, range.count)
        add_vector(table, variable, slot, may_bind)->index = (int32_t)table->register_count++;
}

uint32_t parameter_offset(ParameterTable *table, const Place *place) {
    const Variable *variable = place->variable;
    uint32_t slot = place->offset / 4;
    if (!find_entry(table, variable, slot)) {
        if (table->indexed[index_of(table, variable)])
            lay_out_whole(table, variable);
        else
            pack(table, add_vector(table, variable, slot, true));
        check_registers(table, variable, 0);
    }
    const swz_parameter *entry = find_entry(table, variable, slot);
    return entry->index * 4 + entry->channel + place->offset % 4;
}

uint32_t parameter_sampler(ParameterTable *table, const Place *place) {
    /* Apart from the register that a struct which is laid out whole leaves for it. */
    uint32_t key = ~(place->offset / 4);
    swz_parameter *entry = find_entry(table, place->variable, key);
    if (!entry) {
        entry = add_entry(table, place->variable, key, "sampler");
        describe(table, entry, place->variable, place->offset / 4);
        entry->index = (int32_t)table->sampler_count++;
        int32_t binding = place->variable->qualifiers.binding, *unit = NEW(table->module->job->results, int32_t);
        *unit = binding == UNSET ? 0 : binding + (int32_t)(place->offset / 4);
        entry->initializer = (swz_values){unit, 1, SWZ_INT};
    }
    return entry->index;
}

static void print_subscripts(Text *name, const Type *type, uint32_t element) {
    uint32_t inner = 1;
    for (const Type *level = type; level->kind == TYPE_ARRAY; level = level->element)
        inner *= level->length;
    for (; type->kind == TYPE_ARRAY; type = type->element) {
        inner /= type->length;
        text_printf(name, "[%u]", element / inner % type->length);
    }
}

uint32_t parameter_block(ParameterTable *table, const Place *place) {
    const Variable *variable = place->variable;
    swz_parameter *entry = find_entry(table, variable, place->element);
    if (!entry) {
        const Type *block = without_arrays(variable->type);
        Text name = {.arena = table->module->job->results};
        text_string(&name, block->name);
        print_subscripts(&name, variable->type, place->element);
        entry = add_entry(table, variable, place->element, "block");
        entry->name = text_finish(&name);
        entry->index = (int32_t)table->block_count++;
        entry->count = (int32_t)(round_up(type_extent(block, block->packing, false).size, 16) / 4);
    }
    return entry->index;
}

/* Adds the values that the register lacks, if they all fit. */
static bool pool_into(ParameterTable *table, uint32_t index, const uint32_t *bits, unsigned count, uint8_t *channels) {
    uint32_t *held = &table->immediate_bits.items[4 * index];
    unsigned filled = table->immediates.items[index].count;
    FOR_RANGE (lane, count) {
        unsigned channel = 0;
        while (channel < filled && held[channel] != bits[lane])
            channel++;
        if (channel == 4)
            return false;
        if (channel == filled)
            held[filled++] = bits[lane];
        channels[lane] = channel;
    }
    for (unsigned channel = table->immediates.items[index].count; channel < filled; channel++)
        hash_insert(table->module->arena, &table->immediate_index, hash_mix(0, held[channel]), index + 1);
    table->immediates.items[index].count = (int32_t)filled;
    return true;
}

static bool all_look_like_floats(const uint32_t *bits, unsigned count) {
    return !count || (looks_like_float(bits[0]) && all_look_like_floats(bits + 1, count - 1));
}

uint32_t pool_immediates(ParameterTable *table, const uint32_t *bits, unsigned count, uint8_t *channels) {
    FOR_RANGE (lane, count) {
        HashProbe probe = hash_probe(&table->immediate_index, hash_mix(0, bits[lane]));
        for (uint32_t entry, tries = 0; tries < POOL_WINDOW && (entry = hash_next(&probe)); tries++) {
            if (pool_into(table, entry - 1, bits, count, channels))
                return entry - 1;
        }
    }
    /* Floats are kept apart from integers so that a listing can show both as numbers. */
    uint32_t end = table->immediates.count;
    bool floats = all_look_like_floats(bits, count);
    for (uint32_t index = end > POOL_WINDOW ? end - POOL_WINDOW : 0; index < end; index++) {
        if (all_look_like_floats(&table->immediate_bits.items[4 * index], table->immediates.items[index].count) ==
                floats &&
            pool_into(table, index, bits, count, channels))
            return index;
    }
    Arena *arena = table->module->arena;
    array_push(arena, &table->immediates,
               (swz_parameter){.stages = 1u << table->module->stage, .file = "immediate", .index = (int32_t)end});
    FOR_RANGE (channel, 4)
        array_push(arena, &table->immediate_bits, 0);
    pool_into(table, end, bits, count, channels);
    return end;
}

void publish_parameters(const ParameterTable *table, swz_reflection *reflection) {
    Arena *results = table->module->job->results;
    FOR_EACH (const swz_parameter, entry, &table->entries) {
        if (entry->count || same_string(entry->file, "sampler"))
            array_push(results, &reflection->parameters, *entry);
    }
    FOR_RANGE (index, table->immediates.count) {
        swz_parameter entry = table->immediates.items[index];
        const uint32_t *bits = &table->immediate_bits.items[4 * index];
        entry.initializer = (swz_values){arena_copy(results, bits, entry.count * sizeof *bits), entry.count,
                                         all_look_like_floats(bits, entry.count) ? SWZ_FLOAT : SWZ_UINT};
        array_push(results, &reflection->parameters, entry);
    }
}
