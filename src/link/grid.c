#include "link/grid.h"

/* Vulkan's limits are the device's business, so there this only bounds the grid. */
enum {
    MOST_VULKAN_LOCATIONS = 4096,
    SHARED_FLAGS = (QUALIFIERS_INTERPOLATION & ~QUALIFIER_SMOOTH) | QUALIFIERS_AUXILIARY
};

bool has_location(const Variable *variable) {
    const Type *element = without_arrays(variable->type);
    return variable->qualifiers.location != UNSET ||
           (element->kind == TYPE_BLOCK && element->members->qualifiers.location != UNSET);
}

uint64_t location_end(const Variable *variable, bool narrow) {
    const Type *type = interface_type(variable), *element = without_arrays(type);
    uint64_t start = stated_or(variable->qualifiers.location, 0), end = start + location_count(type, narrow);
    if (element->kind != TYPE_BLOCK)
        return end;
    uint64_t next = start, furthest = 0;
    FOR_RANGE (i, element->length) {
        const Member *member = &element->members[i];
        next = (member->qualifiers.location == UNSET ? next : (uint64_t)member->qualifiers.location) +
               location_count(member->type, narrow);
        furthest = MAX(furthest, next);
    }
    return type == element ? furthest : MAX(furthest, end);
}

/* Moves the cell's location past the type. */
static void trace_type(Grid *grid, const Type *type, Cell *cell, uint32_t component) {
    if (is_record(type)) {
        FOR_RANGE (i, type->length) {
            const Member *member = &type->members[i];
            Cell inner = *cell;
            if (type->kind == TYPE_BLOCK) {
                inner.location = stated_or(member->qualifiers.location, cell->location);
                inner.flags |= member->qualifiers.flags & SHARED_FLAGS;
                inner.name = member->name;
                inner.position = member->position;
            }
            trace_type(grid, member->type, &inner, stated_or(member->qualifiers.component, 0));
            cell->location = inner.location;
        }
    } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_MATRIX) {
        FOR_RANGE (i, part_count(type))
            trace_type(grid, part_type(type, i), cell, component);
    } else {
        /* What is not a number is a 64-bit handle or pointer. */
        uint32_t width = !is_numeric(type) ? 2 : type->contents & HOLDS_64_BIT ? 2u * type->rows : type->rows;
        cell->scalar = is_numeric(type) ? type->scalar : SCALAR_UINT64;
        for (uint32_t mask = ((1u << width) - 1) << component; mask; mask = grid->narrow ? 0 : mask >> 4) {
            cell->components = mask & 15;
            array_push(grid->arena, &grid->cells, *cell);
            cell->location++;
        }
    }
}

void grid_trace(Grid *grid, const Variable *variable, uint32_t location, uint32_t component) {
    grid->cells.count = 0;
    Cell cell = {location, variable->qualifiers.flags & SHARED_FLAGS, .name = variable->name,
                 .position = variable->position};
    trace_type(grid, interface_type(variable), &cell, component);
}

void grid_trace_stated(Grid *grid, const Variable *variable) {
    grid_trace(grid, variable, stated_or(variable->qualifiers.location, 0),
               stated_or(variable->qualifiers.component, 0));
}

static void claim_cell(Grid *grid, const Cell *cell, Variable *variable) {
    while (grid->slots.count <= cell->location)
        array_push(grid->arena, &grid->slots, (Slot){0});
    Slot *slot = &grid->slots.items[cell->location];
    FOR_RANGE (component, 4)
        if (cell->components >> component & 1)
            slot->owners[component] = variable;
    uint8_t taken = slot->latest.components;
    slot->latest = *cell;
    slot->latest.components |= taken;
}

void grid_claim(Grid *grid, Variable *variable) {
    FOR_EACH (Cell, cell, &grid->cells)
        claim_cell(grid, cell, variable);
}

static const Cell *neighbour(const Grid *grid, const Cell *cell) {
    const Cell *other = cell->location < grid->slots.count ? &grid->slots.items[cell->location].latest : NULL;
    return other && other->components ? other : NULL;
}

/* Why the two cannot be in one location, or NULL. */
static const char *conflict(const Cell *cell, const Cell *other) {
    if (!other)
        return NULL;
    if (cell->components & other->components)
        return "overlaps";
    if (scalar_is_float(cell->scalar) != scalar_is_float(other->scalar) ||
        scalar_bits(cell->scalar) != scalar_bits(other->scalar))
        return "differs in its type of number from";
    return cell->flags != other->flags ? "differs in its interpolation from" : NULL;
}

bool grid_is_free(const Grid *grid) {
    FOR_EACH (Cell, cell, &grid->cells)
        if (neighbour(grid, cell))
            return false;
    return true;
}

bool grid_can_share(const Grid *grid) {
    FOR_EACH (Cell, cell, &grid->cells) {
        const Cell *other = neighbour(grid, cell);
        if (conflict(cell, other) || (other && other->scalar != cell->scalar))
            return false;
    }
    return true;
}

int32_t grid_place(Grid *grid, Variable *variable, uint32_t limit, int32_t *component) {
    const Type *type = interface_type(variable), *element = without_arrays(type);
    uint32_t count = location_count(type, grid->narrow);
    /* Only scalars and vectors, and arrays of them, can state a component, or lie beside one that does. */
    bool shares = component && is_scalar_or_vector(element) && !(element->contents & HOLDS_64_BIT);
    for (uint32_t location = 0; (uint64_t)location + count <= limit; location++)
        FOR_RANGE (first, shares ? 5u - element->rows : 1) {
            grid_trace(grid, variable, location, first);
            if (!(shares ? grid_can_share(grid) : grid_is_free(grid)))
                continue;
            if (!shares)
                FOR_EACH (Cell, cell, &grid->cells)
                    cell->components = 15;
            grid_claim(grid, variable);
            if (component)
                *component = first ? (int32_t)first : UNSET;
            return (int32_t)location;
        }
    return UNSET;
}

bool grid_claim_checked(Grid *grid, Job *job, Variable *variable) {
    FOR_EACH (Cell, cell, &grid->cells) {
        const Cell *other = neighbour(grid, cell);
        const char *why = conflict(cell, other);
        if (why) {
            report_error(job, at(cell->position), "'%s' %s '%s' in location %lu", cell->name, why, other->name,
                         (unsigned long)cell->location);
            report_note(job, at(other->position), "'%s' is declared here", other->name);
            return false;
        }
        claim_cell(grid, cell, variable);
    }
    return true;
}

static Limit location_limit(const Module *module, const Variable *variable, uint32_t *locations) {
    const int32_t *limits = module->job->limits;
    Limit limit = LIMIT_MAX_VARYING_VECTORS;
    if (module->stage == SWZ_STAGE_VERTEX && variable->storage == STORAGE_INPUT)
        limit = LIMIT_MAX_VERTEX_ATTRIBS;
    else if (module->stage == SWZ_STAGE_FRAGMENT && variable->storage == STORAGE_OUTPUT)
        limit = variable->qualifiers.index > 0 ? LIMIT_MAX_DUAL_SOURCE_DRAW_BUFFERS : LIMIT_MAX_DRAW_BUFFERS;
    *locations = module->dialect.vulkan ? MOST_VULKAN_LOCATIONS : (uint32_t)limits[limit];
    return limit;
}

void check_stated_locations(const Module *module) {
    Job *job = module->job;
    Arena mark = *job->scratch;
    bool opengl_attributes = module->stage == SWZ_STAGE_VERTEX && !module->dialect.vulkan;
    Grid inputs = {job->scratch, opengl_attributes}, outputs = {job->scratch}, second_sources = {job->scratch};
    FOR_EACH_VARIABLE (variable, module) {
        bool is_input = variable->storage == STORAGE_INPUT;
        if ((!is_input && variable->storage != STORAGE_OUTPUT) || !has_location(variable))
            continue;
        Grid *grid = is_input ? &inputs : variable->qualifiers.index > 0 ? &second_sources : &outputs;
        uint32_t locations;
        Limit limit = location_limit(module, variable, &locations);
        if (location_end(variable, grid->narrow) > locations) {
            report_limit(job, at(variable->position), limit,
                         arena_printf(job->arena, "the location of '%s'", interface_name(variable)));
        } else if (!is_input || !opengl_attributes || module->dialect.es) { /* desktop OpenGL lets attributes alias */
            grid_trace_stated(grid, variable);
            grid_claim_checked(grid, job, variable);
        }
    }
    arena_rewind(job->scratch, mark);
}
