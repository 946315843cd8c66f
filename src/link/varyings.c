/* Matches each stage's outputs with the next one's inputs (OpenGL 4.6, 7.4.1; Vulkan, "Interface Matching"). */
#include "link/compare.h"
#include "link/grid.h"

typedef struct Matcher {
    Program *program;
    Interface *interface;
    StringMap names[2]; /* of variables, and of blocks */
    Grid grid;
    uint32_t *connections; /* by the output's index */
    Agreements agreements;
} Matcher;

static bool is_varying(const Variable *variable, Storage storage) {
    return variable->storage == storage && !variable->qualifiers.builtin;
}

static Connection *connection_of(const Matcher *matcher, const Variable *output) {
    Interface *interface = matcher->interface;
    return &interface->connections.items[matcher->connections[variable_index(interface->producer, output)]];
}

static MatchRules varying_rules(Matcher *matcher) {
    Dialect dialect = matcher->program->dialect;
    if (dialect.vulkan)
        return (MatchRules){.one_vertex = true, .shape_only = true, .agreements = &matcher->agreements};
    uint32_t flags = QUALIFIER_PATCH | QUALIFIER_PER_PRIMITIVE;
    if (dialect.es || dialect.version < 440)
        flags |= QUALIFIER_FLAT | QUALIFIER_NOPERSPECTIVE;
    if (!dialect.es && dialect.version < 430)
        flags |= QUALIFIER_SAMPLE;
    bool invariance = dialect.version < (dialect.es ? 300 : 420) &&
                      !has_mode(&matcher->interface->producer->modes, MODE_INVARIANT_ALL);
    return (MatchRules){.flags = flags | (invariance ? QUALIFIER_INVARIANT : 0),
                        .member_flags = flags,
                        .struct_names = dialect.es,
                        .one_vertex = true,
                        .agreements = &matcher->agreements};
}

static int32_t first_location(const Variable *variable) {
    const Type *element = without_arrays(variable->type);
    return element->kind == TYPE_BLOCK ? stated_or(element->members->qualifiers.location, variable->qualifiers.location)
                                       : variable->qualifiers.location;
}

static int32_t first_component(const Variable *variable) {
    return stated_or(
        (is_block(variable) ? &without_arrays(variable->type)->members->qualifiers : &variable->qualifiers)->component,
        0);
}

static Variable *find_output(const Matcher *matcher, const Variable *input) {
    Variable *named = string_map_get(&matcher->names[is_block(input)], interface_name(input));
    if (!has_location(input) || (named && input->qualifiers.location == UNSET && !matcher->program->dialect.vulkan))
        return named;
    Variable *output = grid_owner(&matcher->grid, first_location(input), first_component(input));
    return output && first_location(output) == first_location(input) &&
                   first_component(output) == first_component(input)
               ? output
               : NULL;
}

static void report_unfed(const Matcher *matcher, const Variable *input) {
    Job *job = matcher->program->job;
    const Interface *interface = matcher->interface;
    const char *where = has_location(input)
                            ? arena_printf(job->arena, "that matches it at location %ld", (long)first_location(input))
                            : "of that name";
    report_error(job, at(input->position), "the %s shader reads %s, but the %s shader has no output %s",
                 stage_description(interface->consumer->stage), describe_variable(job, input),
                 stage_description(interface->producer->stage), where);
    const Variable *near = has_location(input) ? grid_owner(&matcher->grid, first_location(input), 0) : NULL;
    near = near ? near : string_map_get(&matcher->names[is_block(input)], interface_name(input));
    if (near)
        report_note(job, at(near->position), "%s is declared here", describe_variable(job, near));
}

/* Vulkan asks only that each component that is read is written with the same kind of number. */
static bool match_by_components(Matcher *matcher, const Variable *input) {
    grid_trace_stated(&matcher->grid, input);
    bool covered = true;
    FOR_EACH (Cell, cell, &matcher->grid.cells)
        FOR_RANGE (component, 4) {
            Variable *output = grid_owner(&matcher->grid, cell->location, component);
            if (!(cell->components >> component & 1))
                continue;
            if (output)
                connection_of(matcher, output)->irregular = true;
            covered &= output && matcher->grid.slots.items[cell->location].latest.scalar == cell->scalar;
        }
    return covered;
}

static void check_source(const Matcher *matcher, const Variable *output, const Variable *input) {
    Job *job = matcher->program->job;
    Dialect dialect = matcher->program->dialect;
    if (!is_used(input) || matcher->interface->consumer->stage != SWZ_STAGE_FRAGMENT)
        return;
    if (output->qualifiers.stream > 0)
        report_error(job, at(input->position), "'%s' comes from a stream other than 0, which is not rasterised",
                     interface_name(input));
    else if (!dialect.es && dialect.version <= 120 && !is_used(output)) /* GLSL 1.20, 4.3.6 */
        report_error(job, at(input->use.position),
                     "the fragment shader reads '%s', but the vertex shader never writes it", input->name);
    else
        return;
    report_note(job, at(output->position), "the output is declared here");
}

static void match_input(Matcher *matcher, Variable *input) {
    Interface *interface = matcher->interface;
    Variable *output = find_output(matcher, input);
    Declaration ours = {interface->consumer, input}, theirs = {interface->producer, output};
    MatchRules rules = varying_rules(matcher);
    bool by_components = matcher->program->dialect.vulkan && has_location(input);
    if (by_components && (!output || !declarations_agree(ours, theirs, rules)) &&
        (match_by_components(matcher, input) || !is_used(input)))
        output = NULL;
    else if (output && check_declarations_agree(ours, theirs, rules))
        check_source(matcher, output, input);
    else if (!output && is_used(input))
        report_unfed(matcher, input);

    if (output && !connection_of(matcher, output)->input) {
        connection_of(matcher, output)->input = input;
        return;
    }
    if (output) {
        report_error(matcher->program->job, at(input->position), "'%s' and '%s' both match the output '%s'",
                     interface_name(input), interface_name(connection_of(matcher, output)->input),
                     interface_name(output));
        report_note(matcher->program->job, at(output->position), "the output is declared here");
    }
    array_push(interface->consumer->arena, &interface->connections, (Connection){.input = input});
}

/* ---- Built-ins ---- */

static void check_builtin_pair(const Interface *interface, Builtin from, Builtin to, uint32_t flags, bool one_way) {
    const Variable *output = find_builtin(interface->producer, STORAGE_OUTPUT, from);
    const Variable *input = find_builtin(interface->consumer, STORAGE_INPUT, to);
    if (!input || !(one_way || (is_written(output) && is_used(input))))
        return;
    uint32_t ours = input->qualifiers.flags & flags, theirs = output ? output->qualifiers.flags & flags : 0;
    if (ours == theirs || (one_way && !ours))
        return;
    Job *job = interface->consumer->job;
    uint32_t different = ours ^ theirs;
    report_error(job, at(input->position), "'%s' and the output that feeds it must agree about '%s'", input->name,
                 qualifier_keyword(different & (0u - different)));
    if (output)
        report_note(job, at(output->position), "that output is '%s'", output->name);
}

static const Variable *used_per_vertex_builtin(const Module *module, Storage storage) {
    FOR_EACH_VARIABLE (variable, module)
        if (variable->storage == storage && is_used(variable) && in_per_vertex_block(module, variable))
            return variable;
    return NULL;
}

/* GLSL 4.60, 7.1.6; ARB_separate_shader_objects */
static void check_per_vertex_blocks(const Program *program, const Interface *interface) {
    const Type *ours = interface->consumer->per_vertex_blocks[0], *theirs = interface->producer->per_vertex_blocks[1];
    if (ours && theirs) {
        check_per_vertex_blocks_agree(interface->consumer, ours, interface->producer, theirs);
        return;
    }
    const Variable *input = ours ? NULL : used_per_vertex_builtin(interface->consumer, STORAGE_INPUT);
    const Variable *output = theirs ? NULL : used_per_vertex_builtin(interface->producer, STORAGE_OUTPUT);
    const Variable *used = input ? input : output;
    const Type *declared = ours ? ours : theirs;
    if (!used || program->dialect.es)
        return;
    if (declared) {
        report_error(program->job, at(used->use.position), "this shader uses '%s' without declaring gl_PerVertex again",
                     used->name);
        report_note(program->job, at(declared->members->position), "the stage that it meets does, here");
    } else if (program->separable && program->dialect.version >= 150) {
        report_error(program->job, at(used->use.position),
                     "a separable program must declare gl_PerVertex again to use '%s'", used->name);
    }
}

static void check_builtins(const Program *program, const Interface *interface) {
    if (interface->consumer->stage != SWZ_STAGE_FRAGMENT) {
        check_per_vertex_blocks(program, interface);
    } else if (program->dialect.es && program->dialect.version == 100) { /* GLSL ES 1.00, 4.6.4 */
        check_builtin_pair(interface, BUILTIN_POSITION, BUILTIN_FRAG_COORD, QUALIFIER_INVARIANT, true);
        check_builtin_pair(interface, BUILTIN_POINT_SIZE, BUILTIN_POINT_COORD, QUALIFIER_INVARIANT, true);
    } else if (program->dialect.compatibility && program->dialect.version >= 130) { /* GLSL 1.30, 4.3.7 */
        for (Builtin color = BUILTIN_FRONT_COLOR; color <= BUILTIN_BACK_SECONDARY_COLOR; color++)
            check_builtin_pair(interface, color, color <= BUILTIN_BACK_COLOR ? BUILTIN_COLOR : BUILTIN_SECONDARY_COLOR,
                               QUALIFIERS_INTERPOLATION, false);
    }
}

/* ---- Interfaces ---- */

static void add_interface(Program *program, Module *producer, Module *consumer) {
    Arena *arena = program->job->arena;
    Interface *interface = array_add(arena, &program->linker->interfaces);
    *interface = (Interface){producer, consumer};
    Matcher matcher = {program, interface, .grid = {arena}};
    if (producer) {
        matcher.connections = NEW_UNINITIALIZED(arena, uint32_t, producer->variables.count);
        FOR_EACH_VARIABLE (output, producer) {
            if (!is_varying(output, STORAGE_OUTPUT))
                continue;
            matcher.connections[variable_index(producer, output)] = interface->connections.count;
            array_push(arena, &interface->connections, (Connection){output});
            *string_map_slot(arena, &matcher.names[is_block(output)], interface_name(output)) = output;
            if (has_location(output)) {
                grid_trace_stated(&matcher.grid, output);
                grid_claim(&matcher.grid, output);
            }
        }
    }
    if (!consumer)
        return;
    FOR_EACH_VARIABLE (input, consumer) {
        if (!is_varying(input, STORAGE_INPUT))
            continue;
        if (producer)
            match_input(&matcher, input);
        else
            array_push(arena, &interface->connections, (Connection){.input = input});
    }
    if (producer && !program->dialect.vulkan)
        check_builtins(program, interface);
}

void match_varyings(Program *program) {
    Module *previous = NULL;
    FOR_EACH_STAGE (module, program) {
        if (module->stage > SWZ_STAGE_FRAGMENT || module->stage == SWZ_STAGE_TASK)
            continue;
        if (module->stage != SWZ_STAGE_VERTEX && module->stage != SWZ_STAGE_MESH)
            add_interface(program, previous, module);
        previous = module;
    }
    if (previous && previous->stage != SWZ_STAGE_FRAGMENT)
        add_interface(program, previous, NULL);
}

static bool is_pinned(const Program *program, const Interface *interface, const Variable *output) {
    bool shared = interface->producer->stage == SWZ_STAGE_TESS_CONTROL || interface->producer->stage == SWZ_STAGE_MESH;
    return (shared && output->use.flags & USE_READ) || is_captured(program->linker, output);
}

bool connection_is_live(const Program *program, const Interface *interface, const Connection *connection) {
    if (program->dialect.vulkan || is_used(connection->input))
        return true;
    /* Another program must be able to find the same locations from the same declarations. */
    if (!interface->producer || !interface->consumer)
        return program->separable || is_used(connection->output) ||
               (connection->output && is_captured(program->linker, connection->output));
    return connection->output && is_pinned(program, interface, connection->output);
}

void publish_varyings(Program *program) {
    program->varyings.count = 0;
    FOR_EACH (Interface, interface, &program->linker->interfaces) {
        if (!interface->producer || !interface->consumer)
            continue;
        FOR_EACH (Connection, connection, &interface->connections)
            if (connection->output && !connection->irregular)
                array_push(program->job->arena, &program->varyings,
                           (Varying){interface->producer, interface->consumer, connection->output, connection->input,
                                     is_pinned(program, interface, connection->output)});
    }
}
