/* What must hold of a whole stage, once its units are one: its layouts, its arrays' sizes and its use of built-ins. */
#include "ir/layout.h"
#include "ir/rewrite.h"
#include "link/leaves.h"
#include "link/linker.h"

/* ---- Layouts (GLSL 4.60, 4.4.1 and 4.4.2) ---- */

static const struct {
    uint8_t stage, mode;
    char example[32];
} required_modes[] = {{SWZ_STAGE_TESS_CONTROL, MODE_PATCH_VERTICES, "layout(vertices = 3) out;"},
                      {SWZ_STAGE_TESS_EVALUATION, MODE_INPUT_PRIMITIVE, "layout(triangles) in;"},
                      {SWZ_STAGE_GEOMETRY, MODE_INPUT_PRIMITIVE, "layout(triangles) in;"},
                      {SWZ_STAGE_GEOMETRY, MODE_OUTPUT_PRIMITIVE, "layout(triangle_strip) out;"},
                      {SWZ_STAGE_GEOMETRY, MODE_MAX_VERTICES, "layout(max_vertices = 3) out;"},
                      {SWZ_STAGE_MESH, MODE_OUTPUT_PRIMITIVE, "layout(triangles) out;"},
                      {SWZ_STAGE_MESH, MODE_MAX_VERTICES, "layout(max_vertices = 3) out;"},
                      {SWZ_STAGE_MESH, MODE_MAX_PRIMITIVES, "layout(max_primitives = 1) out;"}};

static void check_local_size(const Module *module) {
    const Modes *modes = &module->modes;
    Job *job = module->job;
    bool fixed = has_mode(modes, MODE_LOCAL_SIZE_X) || has_specialized_local_size(module),
         variable = has_mode(modes, MODE_LOCAL_SIZE_VARIABLE);
    if (fixed && variable) {
        report_error(job, at(modes->positions[MODE_LOCAL_SIZE_VARIABLE]),
                     "the local size cannot be both variable and fixed");
        report_note(job, at(modes->positions[MODE_LOCAL_SIZE_X]), "it is fixed here");
    }
    if (!fixed && !variable && !module->dialect.vulkan)
        report_error(job, at(module->main->position),
                     "the compute shader has no local size: add one such as 'layout(local_size_x = 64) in;'");
}

static void check_derivative_group(const Module *module) {
    const Modes *modes = &module->modes;
    if (!has_mode(modes, MODE_DERIVATIVE_GROUP) || has_specialized_local_size(module) ||
        has_mode(modes, MODE_LOCAL_SIZE_VARIABLE))
        return;
    uint32_t x = mode_or(modes, MODE_LOCAL_SIZE_X, 1), y = mode_or(modes, MODE_LOCAL_SIZE_Y, 1);
    bool quads = modes->values[MODE_DERIVATIVE_GROUP] == DERIVATIVE_GROUP_QUADS;
    if (quads ? (x | y) % 2 : x * y * mode_or(modes, MODE_LOCAL_SIZE_Z, 1) % 4)
        report_error(module->job, at(modes->positions[MODE_DERIVATIVE_GROUP]), "this derivative group needs %s",
                     quads ? "an even local size in x and y" : "a local size that is a multiple of 4");
}

/* ARB_gpu_shader5: only points can go to a stream other than 0. */
static void check_streams(const Module *module) {
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_INST (value, function) {
            const Inst *inst = &function->body.insts[value];
            if ((inst->op != OP_EMIT_VERTEX && inst->op != OP_END_PRIMITIVE) || !is_constant(module, operand(inst, 0)))
                continue;
            int64_t stream = constant_integer(module, operand(inst, 0));
            Range range = at(origin_of(function, value)->position);
            if (stream < 0 || stream >= module->job->limits[LIMIT_MAX_VERTEX_STREAMS])
                fail_limit(module->job, range, LIMIT_MAX_VERTEX_STREAMS, "this stream");
            if (stream && mode_or(&module->modes, MODE_OUTPUT_PRIMITIVE, PRIMITIVE_POINTS) != PRIMITIVE_POINTS &&
                !module->dialect.vulkan)
                fail(module->job, range, "a stream other than 0 needs the output primitive 'points'");
        }
}

void check_stage_layout(Module *module) {
    if (module->stage == SWZ_STAGE_VERTEX || module->stage == SWZ_STAGE_FRAGMENT)
        return;
    FOR_RANGE (i, COUNT_OF(required_modes))
        if (required_modes[i].stage == module->stage && !has_mode(&module->modes, required_modes[i].mode))
            report_error(module->job, at(module->main->position),
                         "the %s shader does not declare its %s: add a line such as '%s'",
                         stage_description(module->stage), mode_description(required_modes[i].mode),
                         required_modes[i].example);
    if (module->stage == SWZ_STAGE_COMPUTE)
        check_local_size(module);
    check_derivative_group(module);
    if (module->stage == SWZ_STAGE_GEOMETRY)
        check_streams(module);
}

/* ---- Implicit sizes (4.1.9) ---- */

static bool is_per_primitive(const Variable *variable) {
    const Type *element = without_arrays(variable->type);
    uint32_t flags =
        variable->qualifiers.flags | (element->kind == TYPE_BLOCK ? element->members->qualifiers.flags : 0);
    /* Of a mesh shader's built-in outputs, only the block of vertices is not by primitive. */
    return flags & QUALIFIER_PER_PRIMITIVE || (variable->qualifiers.builtin && element->kind != TYPE_BLOCK);
}

static uint32_t vertex_count(const Module *module, const Variable *variable) {
    const int32_t *modes = module->modes.values;
    switch (module->stage) {
    case SWZ_STAGE_GEOMETRY: return primitive_vertex_count(modes[MODE_INPUT_PRIMITIVE]);
    case SWZ_STAGE_MESH: return MAX(modes[is_per_primitive(variable) ? MODE_MAX_PRIMITIVES : MODE_MAX_VERTICES], 1);
    case SWZ_STAGE_FRAGMENT: return primitive_vertex_count(PRIMITIVE_TRIANGLES);
    default:
        return variable->storage == STORAGE_OUTPUT ? modes[MODE_PATCH_VERTICES]
                                                   : module->job->limits[LIMIT_MAX_PATCH_VERTICES];
    }
}

/* The layout may be in another unit than the array. */
static void check_vertex_count(const Module *module, const Variable *variable) {
    if (module->stage != SWZ_STAGE_GEOMETRY &&
        (module->stage != SWZ_STAGE_TESS_CONTROL || variable->storage != STORAGE_OUTPUT))
        return;
    unsigned long count = vertex_count(module, variable), length = variable->type->length;
    if (length && length != count)
        report_error(module->job, at(variable->position), "'%s' has %lu elements, but the stage has %lu vertices",
                     variable->name, length, count);
    else if (variable->use.least_length > count)
        report_error(module->job, at(variable->use.position), "'%s' is indexed past the stage's %lu vertices",
                     variable->name, count);
    else
        return;
    Mode mode = module->stage == SWZ_STAGE_GEOMETRY ? MODE_INPUT_PRIMITIVE : MODE_PATCH_VERTICES;
    report_note(module->job, at(module->modes.positions[mode]), "as declared here");
}

/* Arrays of descriptors, and those in buffers, can be sized at run time. */
static const Type *sized_by_use(Module *module, const Variable *variable, const Type *type, Use use) {
    bool is_bound = variable->storage == STORAGE_UNIFORM || variable->storage == STORAGE_BUFFER;
    if (!is_unsized_array(type) || (is_bound && use.flags & USE_DYNAMIC_INDEX) ||
        variable->qualifiers.flags & QUALIFIER_DESCRIPTOR_HEAP)
        return type;
    return array_type(module, type->element, MAX(use.least_length, 1));
}

static const Type *sized_block(Module *module, const Variable *variable, const Type *block) {
    bool ends_open = variable->storage == STORAGE_BUFFER || variable->storage == STORAGE_SHADER_RECORD;
    Member *members = NULL;
    FOR_RANGE (i, block->length - ends_open) {
        /* glslang makes its length 1, and Vulkan shaders rely on that. */
        if (ends_open && is_unsized_array(block->members[i].type) && !variable->member_uses[i].least_length &&
            !(module->dialect.vulkan && module->job->options->never_port))
            (module->dialect.vulkan ? report_warning : report_error)(
                module->job, at(block->members[i].position),
                "'%s' needs a size, since it is not the last member and no constant index gives it one",
                block->members[i].name);
        const Type *type = sized_by_use(module, variable, block->members[i].type, variable->member_uses[i]);
        if (type == block->members[i].type)
            continue;
        if (!members)
            members = arena_copy(module->arena, block->members, block->length * sizeof *members);
        members[i].type = type;
    }
    if (!members)
        return block;
    report_overlaps(module->job, members, block->length, block->packing);
    return block_type(module, block->name, members, block->length, block->packing);
}

static const Type *sized_type(Module *module, const Variable *variable) {
    const Type *type = variable->type, *element = without_arrays(type);
    if (element->kind == TYPE_BLOCK)
        type = with_element(module, type, sized_block(module, variable, element));
    if (variable->per_vertex && is_unsized_array(type))
        return array_type(module, type->element, vertex_count(module, variable));
    return sized_by_use(module, variable, type, variable->use);
}

static bool is_known_length(const Function *function, const Inst *inst) {
    return inst->op == OP_ARRAY_LENGTH && type_of(function, inst->few[0])->length;
}

static Value fold_length(Rewriter *rewriter, Value old, const Inst *inst, void *user) {
    (void)user;
    return is_known_length(&rewriter->old, inst)
               ? constant_int(rewriter->builder.module, type_of(&rewriter->old, inst->few[0])->length)
               : rewrite_copy(rewriter, old);
}

void fold_known_lengths(Function *function) {
    bool found = false;
    FOR_EACH_INST (value, function)
        found |= is_known_length(function, &function->body.insts[value]);
    if (found)
        rewrite_function(function, fold_length, NULL);
}

void size_arrays(Module *module) {
    bool changed = false;
    FOR_EACH_VARIABLE (variable, module) {
        if (variable->per_vertex)
            check_vertex_count(module, variable);
        if (!(variable->type->contents & HOLDS_UNSIZED_ARRAY))
            continue;
        if (variable->storage == STORAGE_UNIFORM && is_block(variable) && is_unsized_array(variable->type) &&
            !is_used(variable) && !variable->use.least_length && !module->dialect.vulkan)
            report_error(module->job, at(variable->position), "the array of uniform blocks '%s' needs a size",
                         variable->name);
        const Type *type = sized_type(module, variable);
        changed |= type != variable->type;
        set_variable_type(module, variable, type);
    }
    if (changed)
        FOR_EACH_FUNCTION (function, module) {
            retype_places(function);
            fold_known_lengths(function);
        }
}

void zero_uninitialized_globals(Module *module) {
    FOR_EACH_VARIABLE (variable, module)
        if (variable->starts_at_zero && !variable->initializer && !variable->has_dynamic_initializer)
            variable->initializer = constant_zero(module, variable->type);
}

/* ---- Payloads (Vulkan, "Standalone SPIR-V Validation") ---- */

static bool is_single(Storage storage) {
    return storage == STORAGE_TASK_PAYLOAD || storage == STORAGE_INCOMING_RAY_PAYLOAD ||
           storage == STORAGE_HIT_ATTRIBUTE || storage == STORAGE_INCOMING_CALLABLE_DATA ||
           storage == STORAGE_SHADER_RECORD;
}

/* A header may declare several, so only what main reaches counts. */
void check_single_payloads(const Module *module) {
    if (module->stage <= SWZ_STAGE_GEOMETRY || module->stage == SWZ_STAGE_FRAGMENT ||
        module->stage == SWZ_STAGE_COMPUTE)
        return;
    const Variable *used[STORAGE_LOCAL] = {0};
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_INST (value, function) {
            const Inst *inst = &function->body.insts[value];
            FOR_RANGE (i, inst->count) {
                const Variable *variable =
                    is_global(operand(inst, i)) ? place_variable(function, operand(inst, i)) : NULL;
                if (!variable || !is_single(variable->storage))
                    continue;
                const Variable *other = used[variable->storage];
                used[variable->storage] = variable;
                if (other && other != variable)
                    fail(module->job, at(origin_of(function, value)->position),
                         "a shader can use only one '%s', but this uses both '%s' and '%s'",
                         storage_keyword(variable->storage), interface_name(other), interface_name(variable));
            }
        }
}

/* ---- Built-ins that exclude each other (7.1.1 and 7.1.5) ---- */

static void check_exclusive(const Module *module, const Variable *first, const Variable *second) {
    if (!first || !second)
        return;
    report_error(module->job, at(second->use.position), "a %s shader cannot write both '%s' and '%s'",
                 stage_description(module->stage), second->name, first->name);
    report_note(module->job, at(first->use.position), "'%s' is used here", first->name);
}

void check_builtin_use(const Module *module) {
    const Variable *clip = NULL, *cull = NULL, *clip_vertex = NULL, *color = NULL, *data = NULL, *declared = NULL;
    FOR_EACH_VARIABLE (variable, module) {
        if (variable->storage != STORAGE_OUTPUT || !is_written(variable))
            continue;
        switch (variable->qualifiers.builtin) {
        case BUILTIN_NONE: declared = variable; break;
        case BUILTIN_CLIP_DISTANCE: clip = variable; break;
        case BUILTIN_CULL_DISTANCE: cull = variable; break;
        case BUILTIN_CLIP_VERTEX: clip_vertex = variable; break;
        case BUILTIN_FRAG_COLOR: color = variable; break;
        case BUILTIN_FRAG_DATA: data = variable; break;
        default: break;
        }
    }
    check_exclusive(module, clip_vertex, clip ? clip : cull);
    check_exclusive(module, color, data);
    check_exclusive(module, color ? color : data, declared);
    if (clip && cull && !module->dialect.vulkan &&
        (int64_t)clip->type->length + cull->type->length >
            module->job->limits[LIMIT_MAX_COMBINED_CLIP_AND_CULL_DISTANCES])
        report_limit(module->job, at(cull->use.position), LIMIT_MAX_COMBINED_CLIP_AND_CULL_DISTANCES,
                     "the size of gl_ClipDistance and gl_CullDistance together");
}
