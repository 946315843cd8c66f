/* What the same words mean differently in OpenGL and in Vulkan. Y is not flipped, so a row of an image has the same
 * address, gl_FragCoord and derivatives in both; what OpenGL defines by "up" is turned over instead. */
#include "link/prepare/prepare.h"

/* `inner` is what the source's code uses, and `outer` what the device sees. */
typedef struct Shadowed {
    Variable *inner, *outer, *extra;
    bool to_vulkan, remaps_depth;
} Shadowed;

static Shadowed shadow_if_used(Module *module, Storage storage, Builtin builtin) {
    Variable *variable = module ? find_builtin(module, storage, builtin) : NULL;
    return is_used(variable) ? (Shadowed){variable, shadow_variable(module, variable)} : (Shadowed){0};
}

static Value with_y_negated(Builder *builder, Value vector) {
    return build_insert(builder, vector, build_unary(builder, OP_NEGATE, build_extract(builder, vector, 1)), 1);
}

/* ---- Clip space: OpenGL's depth runs from -w to w, and Vulkan's from 0 to w ---- */

static void emit_position(Builder *builder, void *user) {
    const Shadowed *shadowed = user;
    const swz_options *options = builder->module->job->options;
    if (shadowed->outer->qualifiers.flags & (QUALIFIER_INVARIANT | QUALIFIER_PRECISE))
        builder->flags = INST_PRECISE;
    Value position = build_load(builder, shadowed->inner->value);
    if (shadowed->remaps_depth) {
        Value z = build_extract(builder, position, 2), w = build_extract(builder, position, 3);
        if (shadowed->to_vulkan)
            z = build_binary(builder, OP_MULTIPLY, build_binary(builder, OP_ADD, z, w),
                             constant_float(builder->module, 0.5f));
        else
            z = build_binary(builder, OP_SUBTRACT, build_binary(builder, OP_ADD, z, z), w);
        position = build_insert(builder, position, z, 2);
    }
    if (options->flip_y)
        position = with_y_negated(builder, position);
    build_store(builder, shadowed->outer->value, position);
}

void convert_position(const Program *program, bool to_vulkan) {
    const swz_options *options = program->job->options;
    Module *module = last_geometry_stage(program);
    bool remaps_depth = to_vulkan != program->dialect.vulkan && !options->no_depth_remap;
    if (!module || !(remaps_depth || options->flip_y))
        return;
    if (module->stage == SWZ_STAGE_MESH)
        fail_not_implemented(program->job, at(module->main->position), "changing the clip space of a mesh shader");
    Shadowed position = shadow_if_used(module, STORAGE_OUTPUT, BUILTIN_POSITION);
    position.to_vulkan = to_vulkan;
    position.remaps_depth = remaps_depth;
    if (position.inner)
        emit_at_output(module, emit_position, &position);
}

/* The tessellator's domain has its origin at the bottom in OpenGL, and at the top in Vulkan. */
static void reverse_winding(const Program *program) {
    Module *module = program->stages[SWZ_STAGE_TESS_EVALUATION];
    if (module)
        set_mode(&module->modes, MODE_WINDING,
                 mode_or(&module->modes, MODE_WINDING, WINDING_CCW) == WINDING_CW ? WINDING_CCW : WINDING_CW, 0);
}

/* ---- Points ---- */

static void emit_point_size(Builder *builder, void *user) {
    build_store(builder, ((Variable *)user)->value, constant_float(builder->module, 1));
}

/* Vulkan has no glPointSize(), whose default is 1. */
static void supply_point_size(Program *program) {
    Module *module = last_geometry_stage(program);
    if (!module || module->stage == SWZ_STAGE_MESH ||
        is_written(find_builtin(module, STORAGE_OUTPUT, BUILTIN_POINT_SIZE)))
        return;
    if (module->stage != SWZ_STAGE_VERTEX) {
        if (!has_mode(&module->modes, MODE_POINT_MODE) &&
            mode_or(&module->modes, MODE_OUTPUT_PRIMITIVE, UNSET) != PRIMITIVE_POINTS)
            return;
        program->linker->features |= FEATURE_LATE_POINT_SIZE;
    }
    emit_at_output(module, emit_point_size,
                   need_builtin(module, STORAGE_OUTPUT, BUILTIN_POINT_SIZE, "gl_PointSize", FLOAT_TYPE));
}

static void emit_point_coord(Builder *builder, void *user) {
    const Shadowed *shadowed = user;
    Value coordinate = build_load(builder, shadowed->outer->value);
    Value y =
        build_binary(builder, OP_SUBTRACT, constant_float(builder->module, 1), build_extract(builder, coordinate, 1));
    build_store(builder, shadowed->inner->value, build_insert(builder, coordinate, y, 1));
}

/* ---- Fragments ---- */

static void emit_integer_center(Builder *builder, void *user) {
    const Shadowed *shadowed = user;
    uint64_t half = real_to_bits(SCALAR_FLOAT, 0.5);
    Value shift = constant_from_components(builder->module, shadowed->outer->type, (uint64_t[]){half, half, 0, 0});
    build_store(builder, shadowed->inner->value,
                build_binary(builder, OP_SUBTRACT, build_load(builder, shadowed->outer->value), shift));
}

static void convert_frag_coord(Module *module) {
    Job *job = module->job;
    Modes *modes = &module->modes;
    const Variable *coordinate = find_builtin(module, STORAGE_INPUT, BUILTIN_FRAG_COORD);
    bool from_top = mode_or(modes, MODE_ORIGIN_UPPER_LEFT, 0),
         integer_center = mode_or(modes, MODE_PIXEL_CENTER_INTEGER, 0);
    if (is_used(coordinate) && from_top && !job->options->flip_y)
        fail(job, at(modes->positions[MODE_ORIGIN_UPPER_LEFT]),
             "'origin_upper_left' cannot be ported without --flip-y, since it depends on the framebuffer's height");
    if (is_used(coordinate) && !from_top && job->options->flip_y)
        report_warning(job, at(coordinate->use.position),
                       "with --flip-y, gl_FragCoord.y counts from the top of the picture");
    clear_mode(modes, MODE_ORIGIN_UPPER_LEFT);
    clear_mode(modes, MODE_PIXEL_CENTER_INTEGER);
    Shadowed shadowed = integer_center ? shadow_if_used(module, STORAGE_INPUT, BUILTIN_FRAG_COORD) : (Shadowed){0};
    if (shadowed.inner)
        emit_at_entry(module, emit_integer_center, &shadowed);
}

/* For an instruction that measures along y, in a picture that is turned over. */
static Value turn_over(Rewriter *rewriter, Value old, const Inst *inst, void *user) {
    (void)user;
    Builder *builder = &rewriter->builder;
    if (inst->op == OP_INTERPOLATE_AT_OFFSET)
        return build2(builder, inst->op, inst->type, remapped(rewriter, inst->few[0]),
                      with_y_negated(builder, remapped(rewriter, inst->few[1])));
    bool is_vertical = inst->op == OP_DFDY || inst->op == OP_DFDY_FINE || inst->op == OP_DFDY_COARSE;
    Value copy = rewrite_copy(rewriter, old);
    return is_vertical ? build_unary(builder, OP_NEGATE, copy) : copy;
}

static void convert_up(Module *module) {
    if (module->job->options->flip_y) {
        FOR_EACH_FUNCTION (function, module)
            rewrite_function(function, turn_over, NULL);
        return;
    }
    Shadowed point = shadow_if_used(module, STORAGE_INPUT, BUILTIN_POINT_COORD);
    if (point.inner)
        emit_at_entry(module, emit_point_coord, &point);
}

/* ---- Vertices: only Vulkan's instance number includes the base instance ---- */

static void rename_builtin(Variable *variable, Builtin builtin, const char *name) {
    if (variable) {
        variable->qualifiers.builtin = builtin;
        variable->name = name;
    }
}

static void emit_instance(Builder *builder, void *user) {
    const Shadowed *shadowed = user;
    Value instance = build_load(builder, shadowed->outer->value), base = build_load(builder, shadowed->extra->value);
    build_store(builder, shadowed->inner->value,
                build_binary(builder, shadowed->to_vulkan ? OP_SUBTRACT : OP_ADD, instance, base));
}

static void convert_vertex_numbers(Program *program, bool to_vulkan) {
    static const struct {
        uint8_t builtin;
        char name[18];
    } vertex[] = {{BUILTIN_VERTEX_ID, "gl_VertexID"}, {BUILTIN_VERTEX_INDEX, "gl_VertexIndex"}},
      instance[] = {{BUILTIN_INSTANCE_ID, "gl_InstanceID"}, {BUILTIN_INSTANCE_INDEX, "gl_InstanceIndex"}};
    Module *module = program->stages[SWZ_STAGE_VERTEX];
    if (!module)
        return;
    rename_builtin(find_builtin(module, STORAGE_INPUT, vertex[!to_vulkan].builtin), vertex[to_vulkan].builtin,
                   vertex[to_vulkan].name);
    Shadowed number = shadow_if_used(module, STORAGE_INPUT, instance[!to_vulkan].builtin);
    rename_builtin(find_builtin(module, STORAGE_INPUT, instance[!to_vulkan].builtin), instance[to_vulkan].builtin,
                   instance[to_vulkan].name);
    if (!number.inner)
        return;
    number.to_vulkan = to_vulkan;
    number.extra = need_builtin(module, STORAGE_INPUT, BUILTIN_BASE_INSTANCE, "gl_BaseInstance", INT_TYPE);
    emit_at_entry(module, emit_instance, &number);
    program->linker->features |= FEATURE_DRAW_PARAMETERS;
}

static bool has_flat_input(const Module *module) {
    FOR_EACH_VARIABLE (variable, module) {
        if (variable->storage != STORAGE_INPUT || variable->qualifiers.builtin || !is_used(variable))
            continue;
        const Type *element = without_arrays(variable->type);
        uint32_t flags = variable->qualifiers.flags;
        FOR_RANGE (i, is_block(variable) ? element->length : 0)
            flags |= element->members[i].qualifiers.flags;
        if (flags & QUALIFIER_FLAT)
            return true;
    }
    return false;
}

static void convert(Program *program, bool to_vulkan) {
    convert_vertex_numbers(program, to_vulkan);
    convert_position(program, to_vulkan);
    reverse_winding(program);
    if (program->stages[SWZ_STAGE_FRAGMENT])
        convert_up(program->stages[SWZ_STAGE_FRAGMENT]);
}

void adopt_vulkan_conventions(Program *program) {
    convert(program, true);
    supply_point_size(program);
    Module *fragment = program->stages[SWZ_STAGE_FRAGMENT];
    if (fragment) {
        convert_frag_coord(fragment);
        program->linker->features |= has_flat_input(fragment) ? FEATURE_LAST_PROVOKING_VERTEX : 0;
    }
}

void adopt_opengl_conventions(Program *program) {
    convert(program, false);
}
