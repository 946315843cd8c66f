/* Chooses the locations of vertex inputs and fragment outputs (OpenGL 4.6, 11.1.1 and 15.2.3). */
#include "link/grid.h"

typedef struct Placer {
    Program *program;
    Module *module;
    Storage storage;
    Limit limit;
    Grid grids[2];   /* by index */
    StringMap bound; /* by the host */
    Array(Variable *) waiting;
} Placer;

static const swz_location *bound_location(Placer *placer, const Variable *variable) {
    const swz_location *bound = string_map_get(&placer->bound, variable->name);
    if (!bound && placer->bound.entries.count && variable->type->kind == TYPE_ARRAY)
        bound = string_map_get(&placer->bound, arena_printf(placer->module->arena, "%s[0]", variable->name));
    return bound;
}

static void record(Placer *placer, Variable *variable, int32_t location, int32_t index) {
    array_push(placer->module->arena, &placer->program->linker->attributes, (Attribute){variable, location, index});
}

static void report_full(const Placer *placer, const Variable *variable, Limit limit) {
    Job *job = placer->program->job;
    report_limit(job, at(variable->position), limit, arena_printf(job->arena, "the location of '%s'", variable->name));
}

static void place_bound(Placer *placer, Variable *variable, const swz_location *bound) {
    Job *job = placer->program->job;
    bool is_output = placer->storage == STORAGE_OUTPUT;
    if (bound->location < 0 || (is_output && (bound->index < 0 || bound->index > 1)))
        fail_usage(job, "the location or index given for '%s' is out of range", bound->name);
    Grid *grid = &placer->grids[is_output && bound->index];
    Limit limit = grid == placer->grids ? placer->limit : LIMIT_MAX_DUAL_SOURCE_DRAW_BUFFERS;
    if ((int64_t)bound->location + location_count(variable->type, grid->narrow) > job->limits[limit]) {
        report_full(placer, variable, limit);
        return;
    }
    grid_trace(grid, variable, bound->location, 0);
    Dialect dialect = placer->program->dialect;
    if (is_output || dialect.vulkan || (dialect.es && dialect.version >= 300))
        grid_claim_checked(grid, job, variable);
    else
        grid_claim(grid, variable);
    record(placer, variable, bound->location, is_output && bound->index ? 1 : UNSET);
}

/* The compatibility profile's attributes go where hosts and ARB_vertex_program expect them, if that is free. */
static bool place_by_convention(Placer *placer, Variable *variable) {
    Builtin builtin = variable->qualifiers.builtin;
    int32_t location = builtin == BUILTIN_VERTEX             ? 0
                       : builtin < BUILTIN_MULTI_TEX_COORD_0 ? 2 + (int32_t)builtin - BUILTIN_NORMAL
                                                             : 8 + (int32_t)builtin - BUILTIN_MULTI_TEX_COORD_0;
    grid_trace(placer->grids, variable, location, 0);
    if (location >= placer->program->job->limits[placer->limit] || !grid_is_free(placer->grids))
        return false;
    grid_claim(placer->grids, variable);
    record(placer, variable, location, UNSET);
    return true;
}

/* GLSL ES 3.00, 4.3.8.2 */
static void require_output_locations(const Placer *placer, uint32_t declared) {
    Dialect dialect = placer->program->dialect;
    if (placer->storage == STORAGE_OUTPUT && dialect.es && !dialect.vulkan && declared > 1 && placer->waiting.count &&
        !module_has_extension(placer->module, "GL_EXT_blend_func_extended"))
        report_error(placer->program->job, at(placer->waiting.items[0]->position),
                     "'%s' needs a location, since the shader has several outputs", placer->waiting.items[0]->name);
}

static void bring_longest_to(Placer *placer, uint32_t first) {
    Variable **waiting = placer->waiting.items;
    for (uint32_t i = first + 1; i < placer->waiting.count; i++)
        if (location_count(waiting[i]->type, false) > location_count(waiting[first]->type, false)) {
            Variable *longer = waiting[i];
            waiting[i] = waiting[first];
            waiting[first] = longer;
        }
}

/* Gives the first variable that does not fit, and then records nothing. The grid is not narrow: a wide 64-bit vector
 * costs two locations in any case, and takes both in Vulkan. */
static const Variable *place_waiting(Placer *placer, bool longest_first) {
    Program *program = placer->program;
    uint32_t recorded = program->linker->attributes.count;
    Grid grid = {placer->module->arena};
    FOR_EACH (Slot, slot, &placer->grids->slots)
        array_push(grid.arena, &grid.slots, *slot);
    FOR_RANGE (i, placer->waiting.count) {
        if (longest_first)
            bring_longest_to(placer, i);
        Variable *variable = placer->waiting.items[i];
        int32_t location = grid_place(&grid, variable, program->job->limits[placer->limit], NULL);
        if (location == UNSET) {
            program->linker->attributes.count = recorded;
            return variable;
        }
        record(placer, variable, location, UNSET);
    }
    return NULL;
}

static void place_all(Program *program, Module *module, Storage storage, const swz_location *bound,
                      size_t bound_count) {
    if (!module)
        return;
    Arena *arena = module->arena;
    bool is_input = storage == STORAGE_INPUT;
    Placer placer = {program,
                     module,
                     storage,
                     is_input ? LIMIT_MAX_VERTEX_ATTRIBS : LIMIT_MAX_DRAW_BUFFERS,
                     {{arena, is_input && !program->dialect.vulkan}, {arena}}};
    FOR_RANGE (i, bound_count)
        *string_map_slot(arena, &placer.bound, bound[i].name) = (void *)&bound[i];

    uint32_t declared = 0;
    FOR_EACH_VARIABLE (variable, module)
        if (variable->storage == storage && has_location(variable)) {
            grid_trace_stated(&placer.grids[variable->qualifiers.index > 0], variable);
            grid_claim(&placer.grids[variable->qualifiers.index > 0], variable);
            declared++;
        }
    FOR_EACH_VARIABLE (variable, module) {
        Builtin builtin = variable->qualifiers.builtin;
        if (variable->storage != storage || has_location(variable) || (builtin && !is_compatibility_attribute(builtin)))
            continue;
        const swz_location *location = bound_location(&placer, variable);
        declared++;
        if (!location)
            array_push(arena, &placer.waiting, variable);
        else if (is_used(variable) || program->dialect.vulkan)
            place_bound(&placer, variable, location);
    }
    require_output_locations(&placer, declared);

    uint32_t left = 0;
    FOR_RANGE (i, placer.waiting.count) {
        Variable *variable = placer.waiting.items[i];
        bool is_active = is_used(variable) || program->dialect.vulkan || program->job->options->auto_locations;
        if (is_active && !(variable->qualifiers.builtin && place_by_convention(&placer, variable)))
            placer.waiting.items[left++] = variable;
    }
    placer.waiting.count = left;
    /* The order of the source is the least surprising, but it can split the gap that a matrix needs. */
    const Variable *left_over = place_waiting(&placer, false);
    if (left_over && place_waiting(&placer, true))
        report_full(&placer, left_over, placer.limit);
}

void place_attributes(Program *program) {
    const swz_options *options = program->job->options;
    place_all(program, program->stages[SWZ_STAGE_VERTEX], STORAGE_INPUT, options->attributes, options->attribute_count);
    place_all(program, program->stages[SWZ_STAGE_FRAGMENT], STORAGE_OUTPUT, options->fragment_outputs,
              options->fragment_output_count);
}
