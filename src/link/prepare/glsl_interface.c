/* OpenGL matches by name what Vulkan matches by number, and each version keeps other names for itself. */
#include "link/prepare/glsl_interface.h"

#include "link/compare.h"
#include "link/grid.h"
#include "link/prepare/prepare.h"

typedef enum BindingClass {
    CLASS_TEXTURE,
    CLASS_IMAGE,
    CLASS_UNIFORM_BLOCK,
    CLASS_STORAGE_BLOCK,
    CLASS_NONE
} BindingClass;

typedef struct Fitter {
    Program *program;
    const GlslInterface *target;
    Arena *arena;
    StringMap resources; /* Placed, by name in the output */
    uint32_t next_bindings[CLASS_NONE];
    Agreements agreements;
    const Type **matched; /* by the id of a consumer's struct: the producer's that it has taken its names from */
} Fitter;

typedef struct Placed {
    Declaration declaration;
    int32_t set, binding; /* Vulkan's */
    uint32_t entry;       /* in the reflection */
} Placed;

/* Merging files gives equal blocks one type, as with `in Data` and `out Data`. Here each is renamed by itself. */
static void separate_blocks(Module *module) {
    bool has_blocks = false;
    FOR_EACH_VARIABLE (variable, module)
        if (is_block(variable) && !variable->qualifiers.builtin) {
            edit_members(module, variable);
            has_blocks = true;
        }
    if (has_blocks)
        retype_module(module);
}

static void rename_variable(Variable *variable, const char *name) {
    if (is_block(variable))
        ((Type *)without_arrays(variable->type))->name = name;
    else
        variable->name = name;
}

static swz_glsl_name *add_entry(Fitter *fitter, const Module *module, const char *name, const char *glsl_name,
                                const char *kind) {
    Arena *results = module->job->results;
    swz_reflection *reflection = fitter->program->reflection;
    array_push(results, &reflection->glsl_names,
               (swz_glsl_name){arena_string(results, name, strlen(name)),
                               arena_string(results, glsl_name, strlen(glsl_name)), kind, 1u << module->stage, UNSET,
                               UNSET, UNSET, NULL, UNSET, UNSET, UNSET});
    return array_last(&reflection->glsl_names);
}

/* ---- Built-ins ---- */

/* Without GL_EXT_draw_buffers, ES 1.00 has only one draw buffer. */
static void replace_single_color(Module *module) {
    Variable *color = find_builtin(module, STORAGE_OUTPUT, BUILTIN_FRAG_COLOR);
    if (color && module->dialect.es && !module_has_extension(module, "GL_EXT_draw_buffers")) {
        color->qualifiers.builtin = BUILTIN_NONE;
        color->qualifiers.location = 0;
    }
}

static void replace_builtins(Program *program, const GlslInterface *target) {
    Module *fragment = program->stages[SWZ_STAGE_FRAGMENT];
    FOR_EACH (Attribute, attribute, &program->linker->attributes)
        if (!attribute->variable->qualifiers.builtin || !target->compatibility) {
            attribute->variable->qualifiers.location = attribute->location;
            attribute->variable->qualifiers.index = attribute->index;
        }
    if (fragment && !target->frag_color) {
        retire_unwritten_colors(fragment);
        replace_single_color(fragment);
        replace_fragment_outputs(fragment);
    }
    if (target->compatibility)
        return;
    replace_fixed_function_variables(program);
    FOR_EACH_STAGE (module, program)
        FOR_EACH_VARIABLE (variable, module)
            if (variable->qualifiers.builtin == BUILTIN_STATE && !same_string(variable->name, "gl_DepthRange") &&
                !same_string(variable->name, "gl_NumSamples"))
                variable->qualifiers.builtin = BUILTIN_NONE;
}

/* ---- Varyings ---- */

/* Vulkan goes by the input's interpolation alone, and by the output's invariance. */
static void match_qualifiers(Qualifiers *output, Qualifiers *input) {
    const uint32_t interpolation = QUALIFIERS_INTERPOLATION | QUALIFIER_CENTROID | QUALIFIER_SAMPLE;
    output->flags = (output->flags & ~interpolation) | (input->flags & interpolation);
    input->flags = (input->flags & ~(uint32_t)QUALIFIER_INVARIANT) | (output->flags & QUALIFIER_INVARIANT);
}

static void match_records(Fitter *fitter, const Type *output, const Type *input) {
    output = without_arrays(output);
    input = without_arrays(input);
    if (!is_record(output) || fitter->matched[input->id] == output)
        return;
    fitter->matched[input->id] = output;
    ((Type *)input)->name = output->name;
    FOR_RANGE (i, output->length) {
        Member *from = (Member *)&output->members[i], *to = (Member *)&input->members[i];
        to->name = from->name;
        match_qualifiers(&from->qualifiers, &to->qualifiers);
        match_records(fitter, from->type, to->type);
    }
}

static void match_varying(Fitter *fitter, const Interface *interface, const Connection *connection) {
    Variable *output = connection->output, *input = connection->input;
    if (connection->irregular ||
        !declarations_agree((Declaration){interface->producer, output}, (Declaration){interface->consumer, input},
                            (MatchRules){.one_vertex = true, .shape_only = true, .agreements = &fitter->agreements}))
        fail(fitter->program->job, at(input->position),
             "OpenGL cannot express the input '%s', whose type differs from that of its output", interface_name(input));
    match_qualifiers(&output->qualifiers, &input->qualifiers);
    match_records(fitter, output->type, input->type);
    const char *name = interface_name(output);
    bool by_location = fitter->target->varying_locations && has_location(output);
    if (by_location || (same_string(name, interface_name(input)) && !starts_with(name, "gl_") && !is_block(output)))
        return;
    /* The stage's name keeps it apart from the consumer's own outputs. */
    name = arena_printf(fitter->arena, "%s_%s", swz_stage_name(interface->producer->stage),
                        name + (starts_with(name, "gl_") ? 3 : 0));
    if (fitter->program->linker->feedback.module == interface->producer)
        add_entry(fitter, interface->producer, interface_name(output),
                  fitter->target->free_spelling(fitter->arena, name), "output");
    rename_variable(output, name);
    rename_variable(input, name);
}

/* The other side is in another program, which gives the same name by the same rule. The stages between
 * these two would have an input and an output of one name, and keep their own. */
static void name_open_end(const Fitter *fitter, const Module *module, Variable *variable) {
    bool is_at_end = module->stage == SWZ_STAGE_VERTEX || module->stage == SWZ_STAGE_FRAGMENT;
    if (is_at_end && variable->qualifiers.location != UNSET && !fitter->target->varying_locations)
        rename_variable(variable, arena_printf(fitter->arena, "varying_%ld_%ld", (long)variable->qualifiers.location,
                                               (long)stated_or(variable->qualifiers.component, 0)));
    else if (same_string(variable->name, "gl_Color") || same_string(variable->name, "gl_SecondaryColor"))
        variable->name = arena_printf(fitter->arena, "gl_Front%s", variable->name + strlen("gl_"));
}

static void name_varyings(Fitter *fitter) {
    FOR_EACH (Interface, interface, &fitter->program->linker->interfaces) {
        if (interface->consumer)
            fitter->matched = NEW_ARRAY(fitter->arena, const Type *, type_count(interface->consumer));
        FOR_EACH (Connection, connection, &interface->connections) {
            Variable *either = connection->output ? connection->output : connection->input;
            if (either->qualifiers.builtin)
                continue;
            if (connection->output && connection->input)
                match_varying(fitter, interface, connection);
            else if (!interface->producer || !interface->consumer)
                name_open_end(fitter, interface->producer ? interface->producer : interface->consumer, either);
        }
    }
}

/* ---- Resources ---- */

static BindingClass class_of(const Fitter *fitter, const Variable *variable) {
    const Type *element = without_arrays(variable->type);
    if (variable->storage == STORAGE_BUFFER)
        return CLASS_STORAGE_BLOCK;
    if (element->kind == TYPE_BLOCK)
        return variable->storage == STORAGE_UNIFORM && fitter->target->uniform_blocks ? CLASS_UNIFORM_BLOCK
                                                                                      : CLASS_NONE;
    if (element->kind == TYPE_IMAGE && element->image.dimension != DIMENSION_SUBPASS)
        return CLASS_IMAGE;
    return is_opaque(element) ? CLASS_TEXTURE : CLASS_NONE;
}

static bool is_same_resource(Fitter *fitter, const Placed *placed, Declaration declaration) {
    const Variable *variable = declaration.variable;
    return placed->set == variable->qualifiers.set && placed->binding == variable->qualifiers.binding &&
           placed->declaration.variable->storage == variable->storage &&
           declarations_agree(placed->declaration, declaration,
                              (MatchRules){.member_flags = QUALIFIERS_MEMORY | QUALIFIER_ROW_MAJOR,
                                           .flags = QUALIFIERS_MEMORY,
                                           .precision = true,
                                           .struct_names = true,
                                           .agreements = &fitter->agreements});
}

/* Stages share a resource where they declare it alike. A stage compiled alone leaves the bindings to the host. */
static swz_glsl_name *place_resource(Fitter *fitter, Module *module, Variable *variable, const char *source_name) {
    static const char kinds[][16] = {"texture", "image", "uniform_block", "storage_block", "uniform"};
    swz_reflection *reflection = fitter->program->reflection;
    if (is_block(variable) && !*variable->name)
        variable->name = "block";
    const char *name = fitter->target->free_spelling(fitter->arena, interface_name(variable));
    Placed *placed;
    while ((placed = string_map_get(&fitter->resources, name)) &&
           !is_same_resource(fitter, placed, (Declaration){module, variable}))
        name = fitter->target->free_spelling(fitter->arena,
                                             arena_printf(fitter->arena, "%s_%s", name, swz_stage_name(module->stage)));
    rename_variable(variable, name);
    if (!placed) {
        placed = *string_map_slot(fitter->arena, &fitter->resources, name) = NEW(fitter->arena, Placed);
        *placed = (Placed){
            {module, variable}, variable->qualifiers.set, variable->qualifiers.binding, reflection->glsl_names.count};
        BindingClass class = class_of(fitter, variable);
        swz_glsl_name *entry = add_entry(fitter, module, source_name, name, kinds[class]);
        entry->binding = placed->binding;
        entry->set = placed->binding == UNSET ? UNSET : stated_or(placed->set, 0);
        if (class != CLASS_NONE && !fitter->program->alone) {
            entry->opengl_binding = (int32_t)fitter->next_bindings[class];
            fitter->next_bindings[class] += MIN(element_count(variable->type), (uint32_t)UINT16_MAX);
        }
    }
    swz_glsl_name *entry = &reflection->glsl_names.items[placed->entry];
    entry->stages |= 1u << module->stage;
    variable->qualifiers.binding = entry->opengl_binding;
    return entry;
}

static void place_resources(Fitter *fitter, Module *module) {
    uint32_t declared = module->variables.count;
    CombinationArray combinations = combine_samplers(module);
    FOR_EACH_VARIABLE (variable, module)
        if (variable->storage >= STORAGE_UNIFORM && variable->storage <= STORAGE_BUFFER &&
            variable_index(module, variable) < declared)
            place_resource(fitter, module, variable, interface_name(variable));
    FOR_EACH (Combination, combination, &combinations) {
        swz_glsl_name *entry = place_resource(fitter, module, combination->combined, combination->texture->name);
        const Variable *sampler = combination->sampler;
        entry->sampler = arena_string(module->job->results, sampler->name, strlen(sampler->name));
        entry->sampler_set = stated_or(sampler->qualifiers.set, 0);
        entry->sampler_binding = sampler->qualifiers.binding;
        entry->sampler_element = combination->sampler_element;
    }
}

static void free_names(Fitter *fitter, Module *module) {
    FOR_EACH_VARIABLE (variable, module) {
        if (variable->qualifiers.builtin || variable->storage == STORAGE_PRIVATE || variable->storage > STORAGE_BUFFER)
            continue;
        const char *name = interface_name(variable), *spelling = fitter->target->free_spelling(fitter->arena, name);
        if (spelling == name)
            continue;
        add_entry(fitter, module, name, spelling,
                  variable->storage == STORAGE_INPUT    ? "input"
                  : variable->storage == STORAGE_OUTPUT ? "output"
                                                        : "uniform");
        rename_variable(variable, spelling);
    }
}

/* Without draws that have a base instance, it is zero. */
static void drop_base_instance(Module *module) {
    Variable *base = module ? find_builtin(module, STORAGE_INPUT, BUILTIN_BASE_INSTANCE) : NULL;
    if (base)
        make_private(module, base);
}

void prepare_for_glsl(Program *program, const GlslInterface *target) {
    Fitter fitter = {program, target, program->job->arena};
    complete_link(program);
    if (!target->subroutines)
        lower_subroutines(program);
    if (!program->dialect.vulkan)
        replace_builtins(program, target);
    reflect_program(program);
    if (program->dialect.vulkan)
        adopt_opengl_conventions(program);
    if (!target->base_instance && program->dialect.vulkan)
        drop_base_instance(program->stages[SWZ_STAGE_VERTEX]);
    FOR_EACH_STAGE (module, program)
        separate_blocks(module);
    name_varyings(&fitter);
    FOR_EACH_STAGE (module, program) {
        if (program->dialect.vulkan)
            place_resources(&fitter, module);
        free_names(&fitter, module);
    }
}
