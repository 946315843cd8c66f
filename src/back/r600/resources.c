#include "back/r600/resources.h"

#include "back/common/places.h"
#include "back/r600/code.h"
#include "ir/constant.h"
#include "ir/layout.h"
#include "link/leaves.h"

enum { SAMPLER_COUNT = 16, MAX_BLOCK_BYTES = 1 << 16, NO_BLOCK = -1 };

/* Numbers that are given out, after those that the source asks for are set aside. */
typedef struct Numbers {
    uint32_t taken, count;
    const char *limit;
} Numbers;

typedef struct Layout {
    Program *program;
    Numbers blocks;
    StringMap block_bindings; /* by the block's name: its Binding in an earlier stage */
    unsigned loose_bank;
} Layout;

/* The tables of one stage, while they are made. */
typedef struct Tables {
    Module *module;
    Arena *arena;
    Numbers units;
    Array(swz_gx2_block) blocks;
    Array(swz_gx2_uniform) uniforms;
    Array(swz_gx2_initial_value) initial_values;
    Array(swz_gx2_sampler) samplers;
    Placer placer;
    /* What is being listed. */
    const Variable *variable;
    const Binding *binding;
    int32_t block;
    uint32_t next_unit;
} Tables;

uint32_t r600_variable_type(const Type *type) {
    GshScalar scalar = type->scalar == SCALAR_BOOL   ? GSH_BOOL
                       : type->scalar == SCALAR_INT  ? GSH_INT
                       : type->scalar == SCALAR_UINT ? GSH_UINT
                                                     : GSH_FLOAT;
    return gsh_variable_type(scalar, type->columns, type->rows);
}

static bool is_block(const Variable *variable) {
    return variable->storage == STORAGE_UNIFORM && without_arrays(variable->type)->kind == TYPE_BLOCK;
}

static bool takes_registers(const Variable *variable) {
    return is_constant_table(variable) ||
           (variable->storage == STORAGE_UNIFORM && !is_block(variable) && !is_opaque(without_arrays(variable->type)));
}

#define FOR_EACH_USED(variable, binding, module, resources)                                                            \
    FOR_RANGE (variable##_index, (module)->variables.count)                                                            \
        for (Binding *binding = &(resources)->bindings[variable##_index]; binding && binding->is_used; binding = NULL) \
            for (const Variable *variable = (module)->variables.items[variable##_index]; variable; variable = NULL)

/* Takes `count` numbers in a row: from `wanted`, unless that is UNSET. */
static unsigned take_numbers(Job *job, Numbers *numbers, const Variable *variable, int32_t wanted, uint32_t count) {
    uint32_t mask = count <= numbers->count ? (1u << count) - 1 : 0, first = wanted == UNSET ? 0 : (uint32_t)wanted;
    while (wanted == UNSET && first < numbers->count && numbers->taken & mask << first)
        first++;
    if (!mask || first > numbers->count - count)
        fail(job, at(variable ? variable->position : 0), "this is past the limit of %u %s", (unsigned)numbers->count,
             numbers->limit);
    numbers->taken |= mask << first;
    return first;
}

/* Marks the variables that the code names, and lays the loose ones end to end. Returns how many vectors they take. */
static uint32_t find_used(const Module *module, Resources *resources) {
    Binding *bindings = resources->bindings = NEW_ARRAY(module->arena, Binding, module->variables.count);
    FOR_EACH_INST (value, module->main) {
        const Inst *inst = inst_of(module->main, value);
        const Inst *first = inst->count ? inst_of(module->main, operand(inst, 0)) : inst;
        if (first->op == OP_VARIABLE)
            bindings[first->immediate].is_used = true;
    }
    uint64_t vectors = 0;
    FOR_EACH_USED (variable, binding, module, resources) {
        if (!takes_registers(variable))
            continue;
        binding->offset = (uint32_t)(4 * vectors);
        vectors += register_count(variable->type);
        if (vectors > MAX_BLOCK_BYTES / R600_VECTOR_BYTES)
            fail(module->job, at(variable->position),
                 "the loose uniforms are past the limit of a uniform block (64 KiB)");
    }
    return (uint32_t)vectors;
}

static void bind_blocks(Layout *layout, Resources *resources, bool stated) {
    Job *job = layout->program->job;
    FOR_EACH_STAGE (module, layout->program) {
        FOR_EACH_USED (variable, binding, module, &resources[module->stage]) {
            if (!is_block(variable) || (variable->qualifiers.binding != UNSET) != stated)
                continue;
            void **earlier = string_map_slot(job->arena, &layout->block_bindings, without_arrays(variable->type)->name);
            binding->bank = *earlier
                                ? ((const Binding *)*earlier)->bank
                                : (uint8_t)take_numbers(job, &layout->blocks, variable, variable->qualifiers.binding,
                                                        element_count(variable->type));
            *earlier = binding;
        }
    }
}

/* ---- Tables ---- */

static void list_initial_values(Tables *tables, Value constant, const Place *place, uint32_t base) {
    Module *module = tables->module;
    if (!is_scalar_or_vector(place->type)) {
        FOR_RANGE (i, part_count(place->type)) {
            Place part = place_part(&tables->placer, place, i);
            list_initial_values(tables, constant_part(module, constant, i), &part, base);
        }
        return;
    }
    uint64_t components[16];
    swz_gx2_initial_value entry = {.offset = base + place->offset};
    unsigned count = constant_components(module, constant, components);
    FOR_RANGE (i, count)
        entry.value[i] = (uint32_t)components[i];
    array_push(tables->arena, &tables->initial_values, entry);
}

static void list_samplers(Tables *tables, const Leaf *leaf, const char *name, uint32_t first_register) {
    static const uint8_t types[] = {0, GSH_SAMPLER_1D, GSH_SAMPLER_2D, GSH_SAMPLER_3D};
    Dimension dimension = leaf->element->image.dimension;
    FOR_RANGE (i, leaf->length) {
        swz_gx2_sampler sampler = {
            leaf->type == leaf->element ? name : arena_printf(tables->arena, "%s[%u]", name, (unsigned)i),
            dimension == DIMENSION_CUBE ? GSH_SAMPLER_CUBE : types[dimension_coordinates(dimension)],
            tables->next_unit++};
        tables->binding->units[first_register + i] = (uint8_t)sampler.unit;
        array_push(tables->arena, &tables->samplers, sampler);
    }
}

static void list_leaf(void *user, const Leaf *leaf) {
    Tables *tables = user;
    const char *name = arena_string(tables->arena, leaf->name, strlen(leaf->name));
    uint32_t offset = leaf->offset / sizeof(uint32_t);
    if (!is_block(tables->variable)) {
        Place place = variable_place(tables->variable);
        FOR_RANGE (i, leaf->depth)
            place = place_part(&tables->placer, &place, leaf->path[i]);
        offset = place.offset;
    }
    if (leaf->element->kind == TYPE_SAMPLER)
        list_samplers(tables, leaf, name, offset / 4);
    else if (is_numeric(leaf->element))
        array_push(tables->arena, &tables->uniforms,
                   (swz_gx2_uniform){name, r600_variable_type(leaf->element), leaf->length,
                                     tables->binding->offset + offset, tables->block});
}

static void list_block(Tables *tables, const Variable *variable, Binding *binding) {
    const Type *type = without_arrays(variable->type);
    Job *job = tables->module->job;
    uint32_t size = (uint32_t)round_up(type_extent(type, type->packing, false).size, R600_VECTOR_BYTES);
    if (size > MAX_BLOCK_BYTES)
        fail(job, at(variable->position), "'%s' is past the limit of a uniform block (64 KiB)", type->name);
    if (type->contents & HOLDS_OPAQUE)
        fail(job, at(variable->position), "the R600 and R700 have no bindless textures");
    tables->block = (int32_t)tables->blocks.count;
    FOR_RANGE (i, element_count(variable->type)) {
        Text name = {.arena = tables->arena};
        text_string(&name, type->name);
        for (const Type *array = variable->type; array != type; array = array->element)
            text_printf(&name, "[%u]", (unsigned)(i / element_count(array->element) % array->length));
        array_push(tables->arena, &tables->blocks, (swz_gx2_block){text_finish(&name), binding->bank + i, size});
    }
    walk_leaves(&(LeafWalk){job, list_leaf, tables, .laid_out = true, .packing = type->packing},
                *variable->name ? type->name : "", type);
}

static void list_loose(Tables *tables, const Variable *variable, Binding *binding) {
    Job *job = tables->module->job;
    uint32_t samplers = tally(variable->type, TALLY_SAMPLERS);
    if (samplers) {
        tables->next_unit = take_numbers(job, &tables->units, variable, variable->qualifiers.binding, samplers);
        binding->units = NEW_ARRAY(tables->arena, uint8_t, register_count(variable->type));
    }
    if (variable->storage == STORAGE_UNIFORM)
        walk_leaves(&(LeafWalk){job, list_leaf, tables}, variable->name, variable->type);
    if (variable->initializer) {
        Place place = variable_place(variable);
        list_initial_values(tables, variable->initializer, &place, binding->offset);
    }
}

static void make_tables(const Layout *layout, Module *module, uint32_t loose_vectors, Resources *resources) {
    Tables tables = {module, module->arena, {0, SAMPLER_COUNT, "samplers in a stage"}, .placer = {module}};
    bool uses_blocks = layout->loose_bank != CONSTANT_FILE;
    if (uses_blocks && loose_vectors)
        array_push(tables.arena, &tables.blocks,
                   (swz_gx2_block){SWZ_GX2_DEFAULT_BLOCK, layout->loose_bank, loose_vectors * R600_VECTOR_BYTES});
    FOR_EACH_USED (variable, binding, module, resources)
        if (variable->qualifiers.binding != UNSET && tally(variable->type, TALLY_SAMPLERS))
            take_numbers(module->job, &tables.units, variable, variable->qualifiers.binding,
                         tally(variable->type, TALLY_SAMPLERS));
    FOR_EACH_USED (variable, binding, module, resources) {
        tables.variable = variable;
        tables.binding = binding;
        if (is_block(variable)) {
            list_block(&tables, variable, binding);
        } else if (variable->storage == STORAGE_UNIFORM || is_constant_table(variable)) {
            tables.block = uses_blocks ? 0 : NO_BLOCK;
            binding->bank = (uint8_t)layout->loose_bank;
            list_loose(&tables, variable, binding);
        }
    }
    resources->tables = (swz_gx2_program){
        .mode = uses_blocks ? SWZ_GX2_UNIFORM_BLOCKS : SWZ_GX2_UNIFORM_REGISTERS,
        .block_count = tables.blocks.count,
        .blocks = tables.blocks.items,
        .uniform_count = tables.uniforms.count,
        .uniforms = tables.uniforms.items,
        .initial_value_count = tables.initial_values.count,
        .initial_values = tables.initial_values.items,
        .sampler_count = tables.samplers.count,
        .samplers = tables.samplers.items,
    };
}

static void reflect_bindings(swz_reflection *reflection, const swz_gx2_program *tables) {
    FOR_EACH (swz_block, block, &reflection->uniform_blocks)
        FOR_RANGE (i, tables->block_count)
            if (same_string(block->name, tables->blocks[i].name))
                block->binding = (int32_t)tables->blocks[i].binding;
    FOR_EACH (swz_uniform, uniform, &reflection->uniforms)
        if (uniform->block >= 0 && !uniform->push_constant)
            uniform->binding = reflection->uniform_blocks.items[uniform->block].binding;
}

void r600_lay_out_resources(Program *program, Resources resources[SWZ_STAGE_COUNT]) {
    const swz_options *options = program->job->options;
    Layout layout = {program, {0, R600_CONSTANT_BUFFER_COUNT, "uniform blocks"}, .loose_bank = CONSTANT_FILE};
    uint32_t loose_vectors[SWZ_STAGE_COUNT], most_vectors = 0;
    FOR_EACH_STAGE (module, program) {
        loose_vectors[module->stage] = find_used(module, &resources[module->stage]);
        most_vectors = MAX(most_vectors, loose_vectors[module->stage]);
    }
    bind_blocks(&layout, resources, true);
    if (options->place_default_block) {
        uint32_t wanted = options->default_block_binding;
        if (wanted >= R600_CONSTANT_BUFFER_COUNT || layout.blocks.taken >> wanted & 1)
            fail_usage(program->job, "the block of loose uniforms needs a binding below 16 that no other block has");
        layout.loose_bank = take_numbers(program->job, &layout.blocks, NULL, (int32_t)wanted, 1);
    }
    bind_blocks(&layout, resources, false);
    if (!options->place_default_block && (layout.blocks.taken || most_vectors > R600_CONSTANT_FILE_SIZE))
        layout.loose_bank = most_vectors ? take_numbers(program->job, &layout.blocks, NULL, UNSET, 1) : 0;
    FOR_EACH_STAGE (module, program) {
        make_tables(&layout, module, loose_vectors[module->stage], &resources[module->stage]);
        if (program->reflection)
            reflect_bindings(program->reflection, &resources[module->stage].tables);
    }
}
