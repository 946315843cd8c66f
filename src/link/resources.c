/* The uniforms and blocks of a program: one for all the stages that declare it (GLSL 4.60, 4.3.5 and 4.3.9). */
#include "link/compare.h"
#include "link/leaves.h"

typedef struct Table {
    Program *program;
    StringMap resources[STORAGE_BUFFER - STORAGE_UNIFORM + 1][2]; /* by storage, and whether a block */
    /* The names of loose uniforms, and of members with no instance name: uniforms, then buffer variables. */
    StringMap bare_names[2];
    Agreements agreements;
} Table;

static bool is_resource(const Variable *variable) {
    return variable->storage >= STORAGE_UNIFORM && variable->storage <= STORAGE_BUFFER &&
           !is_subroutine_uniform(variable);
}

/* An array that one stage leaves unsized takes the size that another states or needs. */
void share_uniform_lengths(Program *program) {
    Arena *arena = program->job->arena;
    StringMap longest = {0};
    FOR_EACH_STAGE (module, program)
        FOR_EACH_VARIABLE (variable, module)
            if (is_resource(variable) && is_unsized_array(variable->type))
                *string_map_slot(arena, &longest, interface_name(variable)) = NEW(arena, uint32_t);
    /* The first round finds each greatest length, and the second hands it to the stages before. */
    for (unsigned round = 0; round < 2 && longest.entries.count; round++)
        FOR_EACH_STAGE (module, program)
            FOR_EACH_VARIABLE (variable, module) {
                uint32_t *length = is_resource(variable) && variable->type->kind == TYPE_ARRAY
                                       ? string_map_get(&longest, interface_name(variable))
                                       : NULL;
                if (length)
                    *length = MAX(*length, MAX(variable->type->length, variable->use.least_length));
                if (length && is_unsized_array(variable->type))
                    variable->use.least_length = *length;
            }
}

Resource *add_resource(Program *program, Module *module, Variable *variable) {
    Resource *resource = NEW(module->arena, Resource);
    resource->name = interface_name(variable);
    resource->declared = *variable;
    resource->module = module;
    resource->variables[module->stage] = variable;
    resource->stages = is_used(variable) ? 1u << module->stage : 0;
    resource->location = resource->binding = UNSET;
    array_push(module->arena, &program->linker->resources, resource);
    return resource;
}

static void claim_bare_name(Table *table, const Resource *resource, const char *name) {
    Job *job = table->program->job;
    void **slot = string_map_slot(job->arena, &table->bare_names[resource->declared.storage == STORAGE_BUFFER], name);
    const Resource *other = *slot;
    *slot = (void *)resource;
    if (!other)
        return;
    report_error(job, at(resource->declared.position), "the name '%s' belongs to both %s and %s", name,
                 describe_variable(job, &resource->declared), describe_variable(job, &other->declared));
    report_note(job, at(other->declared.position), "the other declaration is here");
}

static void claim_bare_names(Table *table, const Resource *resource) {
    const Variable *variable = &resource->declared;
    if (is_loose(resource))
        claim_bare_name(table, resource, resource->name);
    else if (!*variable->name)
        FOR_RANGE (i, variable->type->length)
            claim_bare_name(table, resource, variable->type->members[i].name);
}

static MatchRules resource_rules(Table *table, const Resource *known, const Variable *variable) {
    Dialect dialect = table->program->dialect;
    bool block = is_block(variable);
    /* GLSL ES 1.00, 10.17: there, precisions need agree only where both stages use the uniform. */
    bool precision =
        dialect.es && !dialect.vulkan && !block && (dialect.version > 100 || (known->stages && is_used(variable)));
    uint32_t memory = dialect.es && !dialect.vulkan ? QUALIFIERS_MEMORY : 0;
    /* A header's `Block blocks[]` is sized at run time only in the stages that index it by a variable. */
    bool is_open = dialect.vulkan && (is_unsized_array(variable->type) || is_unsized_array(known->declared.type));
    return (MatchRules){.flags = memory | QUALIFIER_BINDLESS,
                        .member_flags = memory | QUALIFIER_ROW_MAJOR,
                        .precision = precision,
                        .struct_names = !dialect.vulkan,
                        .instance_name = block && !dialect.vulkan,
                        .numbers = true,
                        .unsized_fits = is_open,
                        .agreements = &table->agreements};
}

static bool is_known_by_binding(const Program *program, const Variable *variable) {
    return program->dialect.vulkan && variable->qualifiers.binding != UNSET;
}

static void join(Resource *resource, Module *module, Variable *variable) {
    Qualifiers qualifiers = resource->declared.qualifiers;
    adopt_stated_numbers(&qualifiers, &variable->qualifiers);
    if ((variable->initializer && !resource->declared.initializer) || is_unsized_array(variable->type)) {
        resource->declared = *variable;
        resource->module = module;
    }
    resource->declared.qualifiers = qualifiers;
    resource->variables[module->stage] = variable;
    resource->stages |= is_used(variable) ? 1u << module->stage : 0;
}

/* Gives false where the variable is to be a resource of its own: Vulkan lets each stage see a descriptor, or the push
 * constants, in its own way. Elsewhere a difference is an error. */
static bool join_if_alike(Table *table, Resource *known, Module *module, Variable *variable) {
    Declaration ours = {module, variable}, theirs = {known->module, &known->declared};
    MatchRules rules = resource_rules(table, known, variable);
    bool is_bound = is_known_by_binding(table->program, variable);
    if (!is_bound && variable->storage != STORAGE_PUSH_CONSTANT) {
        if (check_declarations_agree(ours, theirs, rules))
            join(known, module, variable);
        return true;
    }
    if (declarations_agree(ours, theirs, rules)) {
        join(known, module, variable);
        return true;
    }
    if (is_bound && is_block(variable)) {
        rules.prefix_fits = rules.shape_only = true;
        check_declarations_agree(ours, theirs, rules);
    }
    return false;
}

static void enter_variable(Table *table, Module *module, Variable *variable) {
    Program *program = table->program;
    const Qualifiers *qualifiers = &variable->qualifiers;
    const char *key = interface_name(variable);
    if (is_known_by_binding(program, variable))
        key = arena_printf(module->arena, "%ld %ld %s", (long)stated_or(qualifiers->set, 0), (long)qualifiers->binding,
                           key);
    void **slot =
        string_map_slot(module->arena, &table->resources[variable->storage - STORAGE_UNIFORM][is_block(variable)], key);
    Resource *known = *slot;
    if (known && !known->variables[module->stage] && join_if_alike(table, known, module, variable))
        return;
    *slot = add_resource(program, module, variable);
    if (!program->dialect.vulkan)
        claim_bare_names(table, *slot);
}

/* ---- Which elements of an array of blocks a stage uses ---- */

/* A dynamic index reaches every element. */
static void mark_elements(Resource *resource, const Function *function, const Type *type, const Value *indices,
                          uint32_t first) {
    if (type->kind != TYPE_ARRAY) {
        resource->element_stages[first] |= 1u << function->module->stage;
        return;
    }
    bool is_known = is_constant(function->module, *indices);
    uint64_t known = is_known ? (uint64_t)constant_integer(function->module, *indices) : 0;
    for (uint64_t i = known; i < type->length && (!is_known || i == known); i++)
        mark_elements(resource, function, type->element, indices + 1, first * type->length + (uint32_t)i);
}

static void find_used_elements(const Program *program, const Module *module) {
    Resource **arrays = NULL; /* by variable */
    FOR_EACH_RESOURCE (resource, program->linker)
        if (resource->element_stages && is_used(resource->variables[module->stage])) {
            arrays = arrays ? arrays : NEW_ARRAY(module->arena, Resource *, module->variables.count);
            arrays[variable_index(module, resource->variables[module->stage])] = resource;
        }
    if (!arrays)
        return;
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_INST (value, function) {
            const Inst *inst = &function->body.insts[value];
            if (inst->op != OP_INDEX || inst->type->kind != TYPE_BLOCK)
                continue;
            Value indices[MOST_TYPE_DEPTH], *outermost = indices + MOST_TYPE_DEPTH;
            for (; inst->op == OP_INDEX; inst = inst_of(function, inst->few[0]))
                *--outermost = inst->few[1];
            if (inst->op == OP_VARIABLE && arrays[inst->immediate])
                mark_elements(arrays[inst->immediate], function, inst->type, outermost, 0);
        }
}

static void find_block_activity(Program *program) {
    FOR_EACH_RESOURCE (resource, program->linker) {
        uint32_t count = element_count(resource->declared.type);
        if (is_loose(resource) || resource->declared.type->kind != TYPE_ARRAY)
            continue;
        Limit limit = resource->declared.storage == STORAGE_UNIFORM ? LIMIT_MAX_UNIFORM_BUFFER_BINDINGS
                                                                    : LIMIT_MAX_SHADER_STORAGE_BUFFER_BINDINGS;
        if (!count || count > (uint32_t)program->job->limits[limit])
            fail_limit(program->job, at(resource->declared.position), limit, "the size of this array of blocks");
        resource->element_stages = NEW_ARRAY(program->job->arena, uint32_t, count);
    }
    FOR_EACH_STAGE (module, program)
        find_used_elements(program, module);
}

/* ---- Atomic counters (4.4.6.1) ---- */

AtomicBuffer *atomic_buffer_of(const Linker *linker, const Resource *counter) {
    FOR_EACH (AtomicBuffer, buffer, &linker->atomic_buffers)
        if (buffer->opengl_binding == stated_or(counter->declared.qualifiers.binding, 0))
            return buffer;
    return NULL;
}

static void add_atomic_counter(Program *program, Resource *counter) {
    Job *job = program->job;
    const Qualifiers *qualifiers = &counter->declared.qualifiers;
    uint64_t first = (uint32_t)stated_or(qualifiers->offset, 0) / 4,
             end = first + element_count(counter->declared.type);
    if (end * 4 > (uint64_t)job->limits[LIMIT_MAX_ATOMIC_COUNTER_BUFFER_SIZE])
        fail_limit(job, at(counter->declared.position), LIMIT_MAX_ATOMIC_COUNTER_BUFFER_SIZE, "this atomic counter");
    if (qualifiers->binding >= job->limits[LIMIT_MAX_ATOMIC_COUNTER_BINDINGS])
        fail_limit(job, at(counter->declared.position), LIMIT_MAX_ATOMIC_COUNTER_BINDINGS, "this binding");
    AtomicBuffer *buffer = atomic_buffer_of(program->linker, counter);
    if (!buffer) {
        buffer = array_add(job->arena, &program->linker->atomic_buffers);
        *buffer = (AtomicBuffer){stated_or(qualifiers->binding, 0), stated_or(qualifiers->binding, 0)};
    }
    buffer->stages |= counter->stages;
    while (buffer->words.count < end)
        array_push(job->arena, &buffer->words, NULL);
    for (uint64_t word = first; word < end; word++) {
        const Resource *other = buffer->words.items[word];
        if (other) {
            report_error(job, at(counter->declared.position), "the atomic counter '%s' overlaps '%s'", counter->name,
                         other->name);
            report_note(job, at(other->declared.position), "'%s' is declared here", other->name);
            return;
        }
        buffer->words.items[word] = counter;
    }
}

/* ---- Locations (4.4.3) ---- */

static bool takes_location(const Resource *resource) {
    return is_loose(resource) && !is_atomic_counter(resource) && !resource->declared.qualifiers.builtin;
}

/* A stated location is reserved even if the uniform is not active. The others fill the gaps in order. */
static void place_uniforms(Program *program) {
    Job *job = program->job;
    uint64_t limit = (uint64_t)job->limits[LIMIT_MAX_UNIFORM_LOCATIONS], next = 0;
    Array(const Resource *) owners = {0};
    FOR_EACH_RESOURCE (resource, program->linker) {
        if (!takes_location(resource) || resource->declared.qualifiers.location == UNSET)
            continue;
        resource->location = resource->declared.qualifiers.location;
        uint64_t end = (uint64_t)resource->location + tally(resource->declared.type, TALLY_UNIFORM_LOCATIONS);
        if (end > limit)
            fail_limit(job, at(resource->declared.position), LIMIT_MAX_UNIFORM_LOCATIONS, "this uniform's location");
        while (owners.count < end)
            array_push(job->arena, &owners, NULL);
        for (uint32_t location = resource->location; location < end; location++) {
            const Resource *other = owners.items[location];
            if (other) {
                report_error(job, at(resource->declared.position), "the uniform '%s' overlaps '%s' in location %lu",
                             resource->name, other->name, (unsigned long)location);
                report_note(job, at(other->declared.position), "'%s' is declared here", other->name);
                break;
            }
            owners.items[location] = resource;
        }
    }
    FOR_EACH_RESOURCE (resource, program->linker) {
        /* glslang's automatic locations count the unused too. */
        if (!takes_location(resource) || resource->location != UNSET ||
            !(resource->stages || job->options->auto_locations))
            continue;
        uint32_t count = tally(resource->declared.type, TALLY_UNIFORM_LOCATIONS);
        for (uint64_t location = next; location < MIN(next + count, owners.count); location++)
            if (owners.items[location])
                next = location + 1;
        if (next + count > limit)
            fail_limit(job, at(resource->declared.position), LIMIT_MAX_UNIFORM_LOCATIONS, "this uniform's location");
        resource->location = (int32_t)next;
        next += count;
    }
    program->linker->next_uniform_location = (uint32_t)MAX(next, owners.count);
}

void give_next_location(Program *program, Resource *resource) {
    resource->location = (int32_t)program->linker->next_uniform_location;
    program->linker->next_uniform_location += tally(resource->declared.type, TALLY_UNIFORM_LOCATIONS);
}

void link_resources(Program *program) {
    Table table = {program};
    FOR_EACH_STAGE (module, program)
        FOR_EACH_VARIABLE (variable, module)
            if (is_resource(variable))
                enter_variable(&table, module, variable);
    stop_if_errors(program->job);
    FOR_EACH_RESOURCE (resource, program->linker) {
        resource->binding = resource->declared.qualifiers.binding;
        if (is_atomic_counter(resource) && is_active(program, resource))
            add_atomic_counter(program, resource);
    }
    if (program->dialect.vulkan)
        return;
    find_block_activity(program);
    check_resource_limits(program);
    stop_if_errors(program->job);
    place_uniforms(program);
}

/* ---- A mistake that OpenGL's habits lead to: there, samplers and buffers are numbered apart ---- */

static bool has_descriptor(const Variable *variable) {
    return is_resource(variable) && variable->qualifiers.binding != UNSET &&
           !(variable->type->contents & HOLDS_ATOMIC_COUNTER);
}

/* A quick test that clears nearly every shader: each binding sets one of 64 bits, for blocks and for the rest. */
static bool may_share_bindings(const Program *program) {
    uint64_t seen[2] = {0};
    FOR_EACH_STAGE (module, program)
        FOR_EACH_VARIABLE (variable, module) {
            uint32_t place = (uint32_t)variable->qualifiers.binding + 8u * stated_or(variable->qualifiers.set, 0);
            if (has_descriptor(variable))
                seen[is_block(variable)] |= (uint64_t)1 << place % 64;
        }
    return seen[0] & seen[1];
}

void warn_of_shared_bindings(const Program *program) {
    if (!may_share_bindings(program))
        return;
    Job *job = program->job;
    StringMap first = {0};
    FOR_EACH_STAGE (module, program)
        FOR_EACH_VARIABLE (variable, module) {
            if (!has_descriptor(variable) || !is_used(variable))
                continue;
            const char *place = arena_printf(job->arena, "binding %ld of set %ld", (long)variable->qualifiers.binding,
                                             (long)stated_or(variable->qualifiers.set, 0));
            void **slot = string_map_slot(job->arena, &first, place);
            const Variable *other = *slot;
            if (!other) {
                *slot = variable;
            } else if (is_block(other) != is_block(variable)) {
                report_warning(job, at(variable->position),
                               "%s shares %s with %s; in Vulkan, a binding holds one kind of descriptor",
                               describe_variable(job, variable), place, describe_variable(job, other));
                report_note(job, at(other->position), "the other declaration is here");
            }
        }
}
