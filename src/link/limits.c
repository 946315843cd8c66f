/* Holds an OpenGL program to the device's limits, by static use (OpenGL 4.6, 7.6 to 7.8 and 11.1). */
#include "link/grid.h"
#include "link/leaves.h"

typedef enum Counted {
    COUNTED_COMPONENTS,
    COUNTED_SAMPLERS,
    COUNTED_IMAGES,
    COUNTED_COUNTERS,
    COUNTED_COUNTER_BUFFERS,
    COUNTED_UNIFORM_BLOCKS,
    COUNTED_STORAGE_BLOCKS,
    COUNTED_KINDS
} Counted;

static const char counted_names[COUNTED_KINDS][24] = {
    "uniform components",     "samplers",       "images",        "atomic counters",
    "atomic counter buffers", "uniform blocks", "storage blocks"};

#define STAGE_LIMITS(stage, samplers)                                                                                  \
    {                                                                                                                  \
        LIMIT_MAX_##stage##_UNIFORM_COMPONENTS, samplers, LIMIT_MAX_##stage##_IMAGE_UNIFORMS,                          \
            LIMIT_MAX_##stage##_ATOMIC_COUNTERS, LIMIT_MAX_##stage##_ATOMIC_COUNTER_BUFFERS,                           \
            LIMIT_MAX_STAGE_UNIFORM_BLOCKS, LIMIT_MAX_STAGE_SHADER_STORAGE_BLOCKS                                      \
    }

static const uint8_t stage_limits[SWZ_STAGE_COMPUTE + 1][COUNTED_KINDS] = {
    [SWZ_STAGE_VERTEX] = STAGE_LIMITS(VERTEX, LIMIT_MAX_VERTEX_TEXTURE_IMAGE_UNITS),
    [SWZ_STAGE_TESS_CONTROL] = STAGE_LIMITS(TESS_CONTROL, LIMIT_MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS),
    [SWZ_STAGE_TESS_EVALUATION] = STAGE_LIMITS(TESS_EVALUATION, LIMIT_MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS),
    [SWZ_STAGE_GEOMETRY] = STAGE_LIMITS(GEOMETRY, LIMIT_MAX_GEOMETRY_TEXTURE_IMAGE_UNITS),
    [SWZ_STAGE_TASK] = STAGE_LIMITS(COMPUTE, LIMIT_MAX_COMPUTE_TEXTURE_IMAGE_UNITS),
    [SWZ_STAGE_MESH] = STAGE_LIMITS(COMPUTE, LIMIT_MAX_COMPUTE_TEXTURE_IMAGE_UNITS),
    [SWZ_STAGE_FRAGMENT] = STAGE_LIMITS(FRAGMENT, LIMIT_MAX_TEXTURE_IMAGE_UNITS),
    [SWZ_STAGE_COMPUTE] = STAGE_LIMITS(COMPUTE, LIMIT_MAX_COMPUTE_TEXTURE_IMAGE_UNITS)};

/* LIMIT_COUNT stands for no limit. */
static const uint8_t program_limits[COUNTED_KINDS] = {LIMIT_COUNT,
                                                      LIMIT_MAX_COMBINED_TEXTURE_IMAGE_UNITS,
                                                      LIMIT_MAX_COMBINED_IMAGE_UNIFORMS,
                                                      LIMIT_MAX_COMBINED_ATOMIC_COUNTERS,
                                                      LIMIT_MAX_COMBINED_ATOMIC_COUNTER_BUFFERS,
                                                      LIMIT_MAX_COMBINED_UNIFORM_BLOCKS,
                                                      LIMIT_MAX_COMBINED_SHADER_STORAGE_BLOCKS};

_Static_assert(LIMIT_COUNT <= UINT8_MAX, "the tables hold limits in bytes");

/* `module` is NULL for the whole program. */
static bool check(Job *job, const Module *module, Limit limit, uint64_t count, const char *what, Position position) {
    if (limit == LIMIT_COUNT || count <= (uint64_t)job->limits[limit])
        return true;
    report_limit(job, at(position), limit,
                 arena_printf(job->arena, "the %s%s's need of %lu %s",
                              module ? stage_description(module->stage) : "program", module ? " shader" : "",
                              (unsigned long)MIN(count, UINT32_MAX), what));
    return false;
}

static void count_resource(const Resource *resource, const Variable *variable, swz_stage stage,
                           uint64_t counts[COUNTED_KINDS]) {
    const Type *type = variable->type;
    if (is_loose(resource)) {
        if (!is_used(variable))
            return;
        counts[COUNTED_COMPONENTS] += tally(type, TALLY_COMPONENTS);
        if (!(type->contents & HOLDS_OPAQUE) || variable->qualifiers.flags & QUALIFIER_BINDLESS)
            return;
        counts[COUNTED_SAMPLERS] += tally(type, TALLY_SAMPLERS);
        counts[COUNTED_IMAGES] += tally(type, TALLY_IMAGES);
        counts[COUNTED_COUNTERS] += tally(type, TALLY_ATOMIC_COUNTERS);
        return;
    }
    uint64_t *blocks = &counts[variable->storage == STORAGE_UNIFORM ? COUNTED_UNIFORM_BLOCKS : COUNTED_STORAGE_BLOCKS];
    uint32_t elements = element_count(type);
    if (without_arrays(type)->packing != PACKING_PACKED)
        *blocks += elements;
    else
        FOR_RANGE (i, elements)
            *blocks += (resource->element_stages ? resource->element_stages[i] : resource->stages) >> stage & 1;
}

static void check_stage(const Program *program, const Module *module, uint64_t totals[COUNTED_KINDS]) {
    Job *job = program->job;
    swz_stage stage = MIN(module->stage, SWZ_STAGE_COMPUTE);
    uint64_t counts[COUNTED_KINDS] = {0};
    Position latest[COUNTED_KINDS] = {0};
    FOR_EACH_RESOURCE (resource, program->linker) {
        const Variable *variable = resource->variables[module->stage];
        if (!variable)
            continue;
        count_resource(resource, variable, module->stage, counts);
        FOR_RANGE (kind, COUNTED_KINDS)
            if (!latest[kind] && counts[kind] > (uint64_t)job->limits[stage_limits[stage][kind]])
                latest[kind] = variable->position;
    }
    FOR_EACH (AtomicBuffer, buffer, &program->linker->atomic_buffers)
        counts[COUNTED_COUNTER_BUFFERS] += buffer->stages >> module->stage & 1;

    bool fits = true;
    FOR_RANGE (kind, COUNTED_KINDS) {
        fits &= check(job, module, stage_limits[stage][kind], counts[kind], counted_names[kind], latest[kind]);
        totals[kind] += counts[kind];
    }
    if (fits && (stage == SWZ_STAGE_VERTEX || stage == SWZ_STAGE_FRAGMENT))
        check(job, module,
              stage == SWZ_STAGE_VERTEX ? LIMIT_MAX_VERTEX_UNIFORM_VECTORS : LIMIT_MAX_FRAGMENT_UNIFORM_VECTORS,
              (counts[COUNTED_COMPONENTS] + 3) / 4, "uniform vectors", 0);
}

static void check_shared_memory(const Module *module) {
    uint64_t size = 0;
    FOR_EACH_VARIABLE (variable, module)
        if (variable->storage == STORAGE_SHARED && is_used(variable)) {
            Extent extent = type_extent(variable->type, PACKING_STD430, false);
            size = round_up(size, extent.alignment) + extent.size;
            if (!check(module->job, module, LIMIT_MAX_COMPUTE_SHARED_MEMORY_SIZE, size, "bytes of shared memory",
                       variable->position))
                return;
        }
}

static uint64_t count_color_outputs(const Program *program) {
    uint64_t count = 0;
    if (program->stages[SWZ_STAGE_FRAGMENT])
        FOR_EACH_VARIABLE (variable, program->stages[SWZ_STAGE_FRAGMENT])
            if (variable->storage == STORAGE_OUTPUT && !variable->qualifiers.builtin && is_written(variable))
                count += element_count(variable->type);
    return count;
}

void check_resource_limits(const Program *program) {
    Job *job = program->job;
    uint64_t totals[COUNTED_KINDS] = {0};
    FOR_EACH_STAGE (module, program)
        check_stage(program, module, totals);
    stop_if_errors(job);
    FOR_RANGE (kind, COUNTED_KINDS)
        check(job, NULL, program_limits[kind], totals[kind], counted_names[kind], 0);
    check(job, NULL, LIMIT_MAX_COMBINED_SHADER_OUTPUT_RESOURCES,
          totals[COUNTED_IMAGES] + totals[COUNTED_STORAGE_BLOCKS] + count_color_outputs(program),
          "images, storage blocks and fragment outputs", 0);
    FOR_EACH_RESOURCE (resource, program->linker)
        if (!is_loose(resource) && resource->declared.storage == STORAGE_UNIFORM && is_active(program, resource))
            check(job, NULL, LIMIT_MAX_UNIFORM_BLOCK_SIZE,
                  type_extent(without_arrays(resource->declared.type), PACKING_STD140, false).size,
                  "bytes in one uniform block", resource->declared.position);
    if (program->stages[SWZ_STAGE_COMPUTE])
        check_shared_memory(program->stages[SWZ_STAGE_COMPUTE]);
}

/* ---- Varyings ---- */

/* The limit that allows the fewest components between the two stages. */
static Limit tightest_limit(const Program *program, const Interface *interface, uint32_t *components) {
    enum { PRODUCER, CONSUMER };
    static const struct {
        uint8_t side, stage, limit, components;
    } rows[] = {{PRODUCER, SWZ_STAGE_VERTEX, LIMIT_MAX_VERTEX_OUTPUT_COMPONENTS, 1},
                {PRODUCER, SWZ_STAGE_VERTEX, LIMIT_MAX_VERTEX_OUTPUT_VECTORS, 4},
                {PRODUCER, SWZ_STAGE_TESS_CONTROL, LIMIT_MAX_TESS_CONTROL_OUTPUT_COMPONENTS, 1},
                {PRODUCER, SWZ_STAGE_TESS_EVALUATION, LIMIT_MAX_TESS_EVALUATION_OUTPUT_COMPONENTS, 1},
                {PRODUCER, SWZ_STAGE_GEOMETRY, LIMIT_MAX_GEOMETRY_OUTPUT_COMPONENTS, 1},
                {PRODUCER, SWZ_STAGE_MESH, LIMIT_MAX_VARYING_COMPONENTS, 1},
                {CONSUMER, SWZ_STAGE_TESS_CONTROL, LIMIT_MAX_TESS_CONTROL_INPUT_COMPONENTS, 1},
                {CONSUMER, SWZ_STAGE_TESS_EVALUATION, LIMIT_MAX_TESS_EVALUATION_INPUT_COMPONENTS, 1},
                {CONSUMER, SWZ_STAGE_GEOMETRY, LIMIT_MAX_GEOMETRY_INPUT_COMPONENTS, 1},
                {CONSUMER, SWZ_STAGE_FRAGMENT, LIMIT_MAX_FRAGMENT_INPUT_COMPONENTS, 1},
                {CONSUMER, SWZ_STAGE_FRAGMENT, LIMIT_MAX_FRAGMENT_INPUT_VECTORS, 4},
                {CONSUMER, SWZ_STAGE_FRAGMENT, LIMIT_MAX_VARYING_COMPONENTS, 1},
                {CONSUMER, SWZ_STAGE_FRAGMENT, LIMIT_MAX_VARYING_FLOATS, 1},
                {CONSUMER, SWZ_STAGE_FRAGMENT, LIMIT_MAX_VARYING_VECTORS, 4}};
    Limit tightest = LIMIT_MAX_VARYING_COMPONENTS;
    *components = UINT32_MAX;
    FOR_RANGE (i, COUNT_OF(rows)) {
        const Module *module = rows[i].side == PRODUCER ? interface->producer : interface->consumer;
        uint64_t allowed = (uint64_t)program->job->limits[rows[i].limit] * rows[i].components;
        if (module && module->stage == rows[i].stage && allowed < *components) {
            *components = (uint32_t)allowed;
            tightest = rows[i].limit;
        }
    }
    return tightest;
}

uint32_t varying_location_limit(const Program *program, const Interface *interface, Limit *limit) {
    uint32_t components;
    *limit = tightest_limit(program, interface, &components);
    return components / 4;
}

static bool is_described(const Job *job, Limit limit) {
    FOR_RANGE (i, job->options->limit_count)
        if (limit_find(job->options->limits[i].name) == limit)
            return true;
    return false;
}

/* Drivers let programs pass these totals, so they count only for a device that the caller describes. */
static void check_output_total(Job *job, const Module *module, uint64_t components) {
    bool is_geometry = module->stage == SWZ_STAGE_GEOMETRY;
    Mode mode = is_geometry ? MODE_MAX_VERTICES : MODE_PATCH_VERTICES;
    Limit limit =
        is_geometry ? LIMIT_MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS : LIMIT_MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS;
    if (!has_mode(&module->modes, mode) || !is_described(job, limit))
        return;
    components += is_written(find_builtin(module, STORAGE_OUTPUT, BUILTIN_POSITION)) ? 4 : 0;
    check(job, module, limit, components * module->modes.values[mode], "output components in all",
          module->modes.positions[mode]);
}

void check_varying_limits(const Program *program, const Interface *interface) {
    Job *job = program->job;
    const Module *module = interface->producer ? interface->producer : interface->consumer;
    uint64_t components[2] = {0}; /* by vertex, and by patch */
    Position positions[2] = {0};
    Grid grid = {job->arena};
    FOR_EACH (Connection, connection, &interface->connections) {
        if (!connection_is_live(program, interface, connection))
            continue;
        Variable *variable = connection->output ? connection->output : connection->input;
        bool is_patch = variable->qualifiers.flags & QUALIFIER_PATCH;
        positions[is_patch] = variable->position;
        if (!has_location(variable)) {
            components[is_patch] += tally(interface_type(variable), TALLY_COMPONENTS);
            continue;
        }
        grid_trace_stated(&grid, variable);
        FOR_EACH (Cell, cell, &grid.cells)
            components[is_patch] +=
                cell->location < grid.slots.count && grid.slots.items[cell->location].latest.components ? 0 : 4;
        grid_claim(&grid, variable);
    }
    if (interface->consumer)
        FOR_EACH_VARIABLE (variable, interface->consumer)
            if (variable->storage == STORAGE_INPUT && is_compatibility_varying(variable->qualifiers.builtin) &&
                is_used(variable))
                components[0] += tally(variable->type, TALLY_COMPONENTS);

    uint32_t allowed;
    Limit limit = tightest_limit(program, interface, &allowed);
    bool in_vectors = allowed != (uint32_t)job->limits[limit];
    check(job, module, limit, in_vectors ? (components[0] + 3) / 4 : components[0],
          in_vectors ? "varying vectors" : "varying components", positions[0]);
    check(job, module, LIMIT_MAX_TESS_PATCH_COMPONENTS, components[1], "patch components", positions[1]);
    if (interface->producer)
        check_output_total(job, module, components[0]);
}
