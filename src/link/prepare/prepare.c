/* What each kind of target asks of a linked program, as lists of steps; and what each cannot hold. */
#include "link/prepare/prepare.h"

#include "link/grid.h"

static void remove_inactive_variables(const Program *program) {
    if (program->dialect.vulkan)
        return;
    if (program->stages[SWZ_STAGE_FRAGMENT])
        retire_unwritten_colors(program->stages[SWZ_STAGE_FRAGMENT]);
    FOR_EACH_STAGE (module, program)
        FOR_EACH_VARIABLE (variable, module) {
            Builtin builtin = variable->qualifiers.builtin;
            bool is_attribute = module->stage == SWZ_STAGE_VERTEX && variable->storage == STORAGE_INPUT;
            bool is_loose_uniform = variable->storage == STORAGE_UNIFORM && !is_block(variable);
            bool is_packed = is_block(variable) && without_arrays(variable->type)->packing == PACKING_PACKED &&
                             (variable->storage == STORAGE_UNIFORM || variable->storage == STORAGE_BUFFER);
            bool is_unplaced_color = module->stage == SWZ_STAGE_FRAGMENT && variable->storage == STORAGE_OUTPUT &&
                                     !builtin && !has_location(variable);
            variable->removed =
                !is_used(variable) && (is_attribute || is_loose_uniform || is_packed || is_unplaced_color);
        }
}

static Value copy_constant(Module *into, const Type *type, Module *from, Value constant) {
    if (type->kind == TYPE_SCALAR)
        return constant_from_bits(into, type->scalar, global_inst(from, constant)->bits);
    Value *parts = NEW_UNINITIALIZED(into->arena, Value, part_count(type));
    FOR_RANGE (i, part_count(type))
        parts[i] = copy_constant(into, part_type(type, i), from, constant_part(from, constant, i));
    return constant_composite(into, type, parts);
}

/* What one stage states of a uniform holds in all. */
static void write_uniform_qualifiers(const Program *program) {
    FOR_EACH_RESOURCE (resource, program->linker)
        FOR_EACH_STAGE (module, program) {
            Variable *variable = resource->variables[module->stage];
            if (!variable || variable->removed)
                continue;
            variable->qualifiers.location = resource->location;
            variable->qualifiers.binding = resource->binding;
            variable->qualifiers.set = UNSET;
            if (resource->declared.initializer && !variable->initializer)
                variable->initializer =
                    copy_constant(module, variable->type, resource->module, resource->declared.initializer);
        }
}

static void finish(const Program *program) {
    stop_if_errors(program->job);
    FOR_EACH_STAGE (module, program)
        debug_validate(module, "preparing for the target");
}

/* ---- What cannot be carried over ---- */

static void refuse(const Program *program, Position position, const char *what, const char *api) {
    report_error(program->job, at(position), "%s has no %s", api, what);
}

static bool makes_handles(const Module *module, Position *position) {
    FOR_EACH_VARIABLE (variable, module) {
        *position = variable->position;
        if (variable->type->contents & HOLDS_OPAQUE && is_used(variable) &&
            (variable->storage != STORAGE_UNIFORM || is_block(variable) ||
             variable->qualifiers.flags & QUALIFIER_BINDLESS))
            return true;
    }
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_INST (value, function) {
            const Inst *inst = &function->body.insts[value];
            *position = origin_of(function, value)->position;
            if (inst->type->contents & HOLDS_OPAQUE && (inst->op == OP_LOCAL || !(op_traits[inst->op] & TRAIT_PLACE)))
                return true;
        }
    return false;
}

static void refuse_opengl_only_features(const Program *program, const char *api) {
    FOR_EACH_STAGE (module, program) {
        Position position;
        if (module_has_extension(module, "GL_ARB_bindless_texture") && makes_handles(module, &position))
            refuse(program, position, "bindless handles (GL_ARB_bindless_texture)", api);
        if (has_mode(&module->modes, MODE_LOCAL_SIZE_VARIABLE))
            refuse(program, module->modes.positions[MODE_LOCAL_SIZE_VARIABLE], "'local_size_variable'", api);
    }
    stop_if_errors(program->job);
}

static void refuse_framebuffer_access(const Program *program, const Module *module, const char *api) {
    if (has_mode(&module->modes, MODE_BLEND_SUPPORT))
        refuse(program, module->modes.positions[MODE_BLEND_SUPPORT], "advanced blending ('blend_support')", api);
    FOR_EACH_VARIABLE (variable, module)
        if (variable->qualifiers.flags & QUALIFIER_FETCHED)
            refuse(program, variable->position ? variable->position : variable->use.position, "framebuffer fetch", api);
    stop_if_errors(program->job);
}

static void refuse_vulkan_only_features(const Program *program) {
    FOR_EACH_STAGE (module, program) {
        if (module->stage > SWZ_STAGE_COMPUTE)
            refuse(program, module->main->position, "ray tracing stages", "OpenGL");
        FOR_EACH_VARIABLE (variable, module) {
            const Type *element = without_arrays(variable->type);
            if (element->kind == TYPE_TEXTURE || element->kind == TYPE_SAMPLER_STATE ||
                element->kind == TYPE_ACCELERATION_STRUCTURE || element->kind == TYPE_TENSOR ||
                (element->kind == TYPE_IMAGE && element->image.dimension == DIMENSION_SUBPASS))
                refuse(program, variable->position,
                       arena_printf(module->arena, "type '%s'", type_name(module->arena, element)), "OpenGL");
            else if (is_unsized_array(variable->type))
                refuse(program, variable->position, "arrays of resources that are sized at run time", "OpenGL");
        }
    }
    stop_if_errors(program->job);
}

/* ---- The targets ---- */

static void port_from_vulkan(Program *program) {
    refuse_vulkan_only_features(program);
    FOR_EACH_RESOURCE (resource, program->linker) {
        if (resource->declared.storage != STORAGE_PUSH_CONSTANT)
            continue;
        resource->declared.storage = STORAGE_UNIFORM;
        FOR_RANGE (stage, SWZ_STAGE_COUNT)
            if (resource->variables[stage])
                resource->variables[stage]->storage = STORAGE_UNIFORM;
    }
    adopt_opengl_conventions(program);
}

void prepare_for_machine(Program *program) {
    complete_link(program);
    refuse_opengl_only_features(program, "this target");
    lower_subroutines(program);
    remove_inactive_variables(program);
    realize_captures(program);
    if (program->dialect.vulkan) {
        port_from_vulkan(program);
        assign_opengl_bindings(program);
    }
    assign_locations(program);
    write_uniform_qualifiers(program);
    finish(program);
}

/* Built-in state becomes uniforms, and a driver that takes SPIR-V finds those by location alone. */
static void locate_uniforms(Program *program) {
    FOR_EACH_RESOURCE (resource, program->linker) {
        const Qualifiers *stated = &resource->declared.qualifiers;
        if (!is_loose(resource) || !resource->stages || is_atomic_counter(resource) || stated->location != UNSET ||
            program->dialect.vulkan)
            continue;
        if (program->alone && stated->binding != UNSET) {
            resource->location = UNSET;
            continue;
        }
        may_choose(program, program->job->options->auto_locations, &resource->declared, "location");
        if (resource->location == UNSET)
            give_next_location(program, resource);
        FOR_RANGE (stage, SWZ_STAGE_COUNT)
            if (resource->variables[stage])
                resource->variables[stage]->qualifiers.builtin = BUILTIN_NONE;
    }
}

void prepare_for_opengl(Program *program) {
    static const char api[] = "ARB_gl_spirv";
    complete_link(program);
    refuse_opengl_only_features(program, api);
    if (program->stages[SWZ_STAGE_FRAGMENT])
        refuse_framebuffer_access(program, program->stages[SWZ_STAGE_FRAGMENT], api);
    lower_subroutines(program);
    remove_inactive_variables(program);
    replace_compatibility_builtins(program);
    realize_captures(program);
    if (program->dialect.vulkan)
        port_from_vulkan(program);
    else
        convert_position(program, false);
    assign_locations(program);
    assign_opengl_bindings(program);
    locate_uniforms(program);
    write_uniform_qualifiers(program);
    finish(program);
}

static void port_uniforms(Program *program) {
    lay_out_default_block(program);
    assign_vulkan_bindings(program);
    FOR_EACH_STAGE (module, program) {
        move_uniforms(program, module);
        replace_rectangle_textures(module);
    }
}

static void port_to_vulkan(Program *program) {
    refuse_opengl_only_features(program, "Vulkan");
    lower_subroutines(program);
    remove_inactive_variables(program);
    replace_compatibility_builtins(program);
    realize_captures(program);
    adopt_vulkan_conventions(program);
    assign_locations(program);
    if (program->stages[SWZ_STAGE_VERTEX])
        separate_attributes(program->stages[SWZ_STAGE_VERTEX]);
    if (program->stages[SWZ_STAGE_FRAGMENT])
        replace_framebuffer_fetch(program, program->stages[SWZ_STAGE_FRAGMENT]);
    port_uniforms(program);
}

/* The common case, which must cost next to nothing. */
static bool states_everything(const Program *program) {
    FOR_EACH_STAGE (module, program)
        FOR_EACH_VARIABLE (variable, module) {
            bool is_varying = variable->storage == STORAGE_INPUT || variable->storage == STORAGE_OUTPUT;
            bool is_bound = variable->storage == STORAGE_UNIFORM || variable->storage == STORAGE_BUFFER;
            if (is_varying ? !variable->qualifiers.builtin && !has_location(variable)
                           : is_bound && variable->qualifiers.binding == UNSET)
                return false;
        }
    return !program->linker || !program->linker->feedback.module;
}

void prepare_for_vulkan(Program *program) {
    const swz_options *options = program->job->options;
    if (program->dialect.vulkan && !options->relaxed_vulkan_rules && !options->binding_shift_count &&
        !options->flip_y && states_everything(program))
        return;
    complete_link(program);
    if (!program->dialect.vulkan) {
        port_to_vulkan(program);
    } else {
        realize_captures(program);
        convert_position(program, true);
        assign_locations(program);
        if (options->relaxed_vulkan_rules)
            port_uniforms(program);
        else
            assign_vulkan_bindings(program);
    }
    finish(program);
}
