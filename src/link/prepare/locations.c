/* Writes a location into every input and output, and takes out the varyings that nothing needs. */
#include "link/grid.h"
#include "link/prepare/prepare.h"

enum { MOST_VULKAN_LOCATIONS_CHOSEN = 1024 };

static void write_attribute_locations(const Program *program) {
    FOR_EACH (Attribute, attribute, &program->linker->attributes) {
        if (attribute->variable->storage == STORAGE_PRIVATE)
            continue;
        if (program->dialect.vulkan &&
            !may_choose(program, program->job->options->auto_locations, attribute->variable, "location"))
            continue;
        attribute->variable->qualifiers.location = attribute->location;
        if (attribute->variable->qualifiers.index == UNSET)
            attribute->variable->qualifiers.index = attribute->index;
    }
}

/* Gives whether the code still names it, as a private variable. */
static bool retire(Module *module, Variable *variable) {
    if (is_used(variable))
        make_private(module, variable);
    else if (variable)
        variable->removed = true;
    return is_used(variable);
}

/* What is no longer an input has the same value all over the pixel. */
static Value stop_interpolating(Rewriter *rewriter, Value old, const Inst *inst, void *user) {
    (void)user;
    if (is_interpolation(inst) && place_storage(&rewriter->old, inst->few[0]) == STORAGE_PRIVATE)
        return build_load(&rewriter->builder, remapped(rewriter, inst->few[0]));
    return rewrite_copy(rewriter, old);
}

/* An input with no output, such as a gl_Color that nothing writes, is undefined: zero will do. */
static void drop_dead_connections(const Program *program, Interface *interface) {
    bool has_private_block = false, has_private_input = false;
    uint32_t kept = 0;
    FOR_EACH (Connection, connection, &interface->connections) {
        bool is_unfed = interface->producer && !connection->output && !program->dialect.vulkan;
        if (!is_unfed && connection_is_live(program, interface, connection)) {
            interface->connections.items[kept++] = *connection;
            continue;
        }
        bool was_block = connection->output && is_block(connection->output);
        has_private_block |= retire(interface->producer, connection->output) && was_block;
        has_private_input |= retire(interface->consumer, connection->input);
    }
    interface->connections.count = kept;
    if (has_private_block)
        retype_module(interface->producer);
    if (has_private_input)
        FOR_EACH_FUNCTION (function, interface->consumer)
            rewrite_function(function, stop_interpolating, NULL);
}

/* The side whose qualifiers count: one that states a location, or else the input, which decides the interpolation. */
static Variable *leading_side(const Connection *connection) {
    return connection->output && (!connection->input || has_location(connection->output)) ? connection->output
                                                                                          : connection->input;
}

static void set_location(Variable *variable, int32_t location, int32_t component) {
    if (variable && !has_location(variable)) {
        variable->qualifiers.location = location;
        variable->qualifiers.component = component;
    }
}

typedef struct Place {
    int32_t location, component;
} Place;

static uint32_t width_of(const Connection *connection) {
    const Type *element = without_arrays(interface_type(leading_side(connection)));
    return is_scalar_or_vector(element) && !(element->contents & HOLDS_64_BIT) ? element->rows : 4;
}

static void write_place(const Connection *connection, Place place, bool share) {
    set_location(connection->output, place.location, place.component);
    set_location(connection->input, place.location, place.component);
    /* Outputs that share a location must be interpolated alike. */
    if (share && connection->output && connection->input) {
        uint32_t mask = QUALIFIERS_INTERPOLATION | QUALIFIERS_AUXILIARY;
        connection->output->qualifiers.flags &= ~mask;
        connection->output->qualifiers.flags |=
            connection->input->qualifiers.flags & mask & ~(uint32_t)QUALIFIER_PER_VERTEX;
    }
}

/* Gives the first variable that does not fit, and then changes nothing. When sharing, the widest go first, and those by
 * patch count their locations apart, which devices allow but older validators do not. */
static const Variable *try_to_place(const Program *program, Interface *interface, uint32_t limit, bool share) {
    Arena *arena = program->job->arena;
    Grid grids[2] = {{arena}, {arena}};
    Place *places = NEW_UNINITIALIZED(arena, Place, interface->connections.count);
    bool is_open = !interface->producer || !interface->consumer;
    FOR_RANGE (i, interface->connections.count) {
        const Connection *connection = &interface->connections.items[i];
        Variable *variable = leading_side(connection);
        Grid *grid = &grids[share && variable->qualifiers.flags & QUALIFIER_PATCH];
        places[i] = (Place){variable->qualifiers.location, variable->qualifiers.component};
        if (is_open && connection->from_top && connection->from_top <= limit)
            places[i].location = (int32_t)(limit - connection->from_top);
        if (places[i].location == UNSET && !has_location(variable))
            continue;
        grid_trace(grid, variable, stated_or(places[i].location, 0), stated_or(places[i].component, 0));
        if (!has_location(variable) && !grid_is_free(grid))
            return variable;
        grid_claim(grid, variable);
    }
    for (uint32_t width = share ? 4 : 1; width; width--)
        FOR_RANGE (i, interface->connections.count) {
            const Connection *connection = &interface->connections.items[i];
            Variable *variable = leading_side(connection);
            if (places[i].location != UNSET || has_location(variable) || (share && width_of(connection) != width))
                continue;
            Grid *grid = &grids[share && variable->qualifiers.flags & QUALIFIER_PATCH];
            places[i].location = grid_place(grid, variable, limit, share ? &places[i].component : NULL);
            if (places[i].location == UNSET)
                return variable;
        }
    FOR_RANGE (i, interface->connections.count)
        write_place(&interface->connections.items[i], places[i], share);
    return NULL;
}

/* So that programs linked apart agree, if they declare the same varyings in any order. The limits keep this short. */
static void sort_by_name(Interface *interface) {
    Connection *connections = interface->connections.items;
    FOR_RANGE (i, interface->connections.count) {
        Connection connection = connections[i];
        const char *name = interface_name(leading_side(&connection));
        uint32_t place = i;
        for (; place && !connection.only_captured &&
               strcmp(interface_name(leading_side(&connections[place - 1])), name) > 0;
             place--)
            connections[place] = connections[place - 1];
        connections[place] = connection;
    }
}

static void place_varyings(Program *program, Interface *interface) {
    Job *job = program->job;
    FOR_EACH (Connection, connection, &interface->connections)
        if (!has_location(leading_side(connection)) && !connection->only_captured)
            may_choose(program, job->options->auto_locations, leading_side(connection), "location");
    stop_if_errors(job);

    Limit limit;
    uint32_t locations = varying_location_limit(program, interface, &limit);
    if (program->dialect.vulkan)
        locations = MOST_VULKAN_LOCATIONS_CHOSEN;
    else if ((!interface->producer || !interface->consumer) && !job->options->auto_locations)
        sort_by_name(interface);
    const Variable *left_over = try_to_place(program, interface, locations, false);
    if (left_over && try_to_place(program, interface, locations, true)) {
        pack_varyings(program, interface, locations);
        left_over = try_to_place(program, interface, locations, true);
        if (left_over)
            fail_limit(job, at(left_over->position), limit,
                       arena_printf(job->arena, "the location of '%s'", interface_name(left_over)));
    }
}

void assign_locations(Program *program) {
    write_attribute_locations(program);
    FOR_EACH (Interface, interface, &program->linker->interfaces) {
        drop_dead_connections(program, interface);
        place_varyings(program, interface);
    }
    stop_if_errors(program->job);
    publish_varyings(program);
}

/* OpenGL lets attributes alias, and gives a wide 64-bit vector one location. Vulkan does neither. */
void separate_attributes(Module *module) {
    Job *job = module->job;
    Grid grid = {job->arena};
    Array(Variable *) displaced = {0};
    FOR_EACH_VARIABLE (variable, module) {
        if (variable->storage != STORAGE_INPUT || !has_location(variable))
            continue;
        grid_trace_stated(&grid, variable);
        if (grid_can_share(&grid))
            grid_claim(&grid, variable);
        else
            array_push(job->arena, &displaced, variable);
    }
    FOR_RANGE (i, displaced.count) {
        Variable *variable = displaced.items[i];
        int32_t location = grid_place(&grid, variable, job->limits[LIMIT_MAX_VERTEX_ATTRIBS], NULL);
        if (location == UNSET)
            fail_limit(job, at(variable->position), LIMIT_MAX_VERTEX_ATTRIBS, "this attribute's location");
        report_warning(job, at(variable->position),
                       "in Vulkan, '%s' would overlap another attribute, so it moves from location %ld to %ld",
                       variable->name, (long)variable->qualifiers.location, (long)location);
        variable->qualifiers.location = location;
        variable->qualifiers.component = UNSET;
    }
}
