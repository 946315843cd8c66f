/* The size of a workgroup, stated or specialized, and gl_WorkGroupSize (GLSL 4.60, 4.4.1.4). */
#include "front/decl/declaration.h"
#include "front/specialization.h"

bool has_workgroups(const Parser *parser) {
    return in_stage(parser, SWZ_STAGE_COMPUTE) || in_stage(parser, SWZ_STAGE_TASK) || in_stage(parser, SWZ_STAGE_MESH);
}

/* A later declaration may yet state the default, so a size that the options fix waits in `local_size` too. */
static void specialize_axis(Parser *parser, const Specifiers *specifiers, unsigned axis) {
    Module *module = parser->module;
    int32_t earlier = parser->local_size_ids[axis];
    int32_t id = parser->local_size_ids[axis] = slot_or(specifiers, SLOT_SIZE_X_ID + axis, earlier);
    if (id == UNSET)
        return;
    if (earlier != UNSET && id != earlier)
        complain(parser, slot_range(specifiers, SLOT_SIZE_X_ID + axis), "this id contradicts an earlier one");
    Value fixed = fixed_specialization(module, (uint32_t)id, UINT_TYPE);
    Value size = constant_uint(module, (uint32_t)mode_or(&module->modes, MODE_LOCAL_SIZE_X + axis, 1));
    if (fixed && (int32_t)constant_integer(module, fixed) < 1)
        fail_usage(parser->job, "specialization constant %ld is a workgroup's size, so it must be at least 1",
                   (long)id);
    module->local_size[axis] =
        fixed ? fixed : intern_global(module, OP_SPEC_CONSTANT, UINT_TYPE, (uint32_t)id, &size, 1);
}

static COLD void report_early_workgroup_size(Parser *parser, Range range) {
    complain(parser, range, "'gl_WorkGroupSize' is not known above the layout that gives the local size");
}

static bool has_local_size(const Module *module) {
    return module->modes.stated & LOCAL_SIZE_MODES || has_specialized_local_size(module);
}

void apply_local_size(Parser *parser, const Specifiers *specifiers) {
    Module *module = parser->module;
    Position position = specifiers->range.first;
    uint64_t invocations = 1;
    FOR_RANGE (axis, 3) {
        Mode mode = MODE_LOCAL_SIZE_X + axis;
        /* Each declaration gives all three, except that glslang lets Vulkan shaders give them one at a time. */
        if (!(specifiers->modes >> mode & 1) && !is_vulkan(parser) && specifiers->modes & LOCAL_SIZE_MODES)
            record_mode(parser, mode, 1, position);
        invocations *= (uint64_t)mode_or(&module->modes, mode, 1);
        specialize_axis(parser, specifiers, axis);
    }
    if (invocations > (uint64_t)parser->job->limits[LIMIT_MAX_COMPUTE_WORK_GROUP_INVOCATIONS] && !is_vulkan(parser))
        report_limit(parser->job, specifiers->range, LIMIT_MAX_COMPUTE_WORK_GROUP_INVOCATIONS,
                     "the size of the workgroup");
    if (has_mode(&module->modes, MODE_LOCAL_SIZE_VARIABLE) && module->modes.stated & LOCAL_SIZE_MODES)
        complain(parser, specifiers->range, "a workgroup's size cannot be both fixed and variable");
}

static void finish_axis(Module *module, unsigned axis) {
    Mode mode = MODE_LOCAL_SIZE_X + axis;
    if (!has_mode(&module->modes, mode))
        set_mode(&module->modes, mode, 1, 0);
    if (module->local_size[axis] && is_constant(module, module->local_size[axis])) {
        module->modes.values[mode] = (int32_t)constant_integer(module, module->local_size[axis]);
        module->local_size[axis] = NO_VALUE;
    }
}

void finish_local_size(Parser *parser) {
    Module *module = parser->module;
    Modes *modes = &module->modes;
    if (!has_local_size(module))
        return;
    if (parser->early_workgroup_size)
        report_early_workgroup_size(parser, at(parser->early_workgroup_size));
    FOR_RANGE (axis, 3)
        finish_axis(module, axis);
    if (!has_mode(modes, MODE_DERIVATIVE_GROUP) || has_specialized_local_size(module))
        return;
    const int32_t *size = &modes->values[MODE_LOCAL_SIZE_X];
    Range range = at(modes->positions[MODE_DERIVATIVE_GROUP]);
    if (modes->values[MODE_DERIVATIVE_GROUP] == DERIVATIVE_GROUP_QUADS && (size[0] % 2 || size[1] % 2))
        complain(parser, range, "derivatives by quads need an even local_size_x and local_size_y");
    else if ((int64_t)size[0] * size[1] % 4 * size[2] % 4)
        complain(parser, range, "derivatives need a workgroup whose size is a multiple of 4");
}

Expr *make_workgroup_size(Parser *parser, Range range) {
    Module *module = parser->module;
    if (!has_local_size(module)) {
        if (!is_vulkan(parser)) {
            report_early_workgroup_size(parser, range);
            return error_expr(parser, range);
        }
        parser->early_workgroup_size = range.first; /* right only if no layout follows */
    }
    const Type *type = vector_type(SCALAR_UINT, 3);
    Value sizes[3];
    FOR_RANGE (axis, 3)
        sizes[axis] = module->local_size[axis]
                          ? module->local_size[axis]
                          : constant_uint(module, (uint32_t)mode_or(&module->modes, MODE_LOCAL_SIZE_X + axis, 1));
    Value known = evaluate(module, OP_CONSTRUCT, type, 0, sizes, 3);
    Expr *expr = value_expr(parser, known ? known : intern_global(module, OP_CONSTRUCT, type, 0, sizes, 3), range);
    expr->precision = parser->precision_matters ? PRECISION_HIGH : PRECISION_NONE;
    return expr;
}
