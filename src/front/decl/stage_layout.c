/* Layouts for a whole stage, and the arrays that they size (GLSL 4.60, 4.4.1 and 4.4.2). */
#include "front/decl/declaration.h"

#define LOCAL_SIZE_SLOTS (SLOT_BIT(SIZE_X_ID) | SLOT_BIT(SIZE_Y_ID) | SLOT_BIT(SIZE_Z_ID))
#define TILE_RATE_MODES (MODE_BIT(TILE_RATE_X) | MODE_BIT(TILE_RATE_Y) | MODE_BIT(TILE_RATE_Z))
#define WORKGROUP_MODES (LOCAL_SIZE_MODES | MODE_BIT(DERIVATIVE_GROUP))
#define PRIMITIVE_BIT(name) (1u << PRIMITIVE_##name)

/* What `layout(...) in;` or `layout(...) out;` may say. */
typedef struct StageLayout {
    uint64_t modes;
    SlotSet slots;
    uint32_t primitives;
} StageLayout;

static const StageLayout input_layouts[SWZ_STAGE_COUNT] = {
    [SWZ_STAGE_VERTEX] = {MODE_BIT(VIEW_COUNT)},
    [SWZ_STAGE_TESS_EVALUATION] = {MODE_BIT(SPACING) | MODE_BIT(WINDING) | MODE_BIT(POINT_MODE), SLOT_BIT(PRIMITIVE),
                                   PRIMITIVE_BIT(TRIANGLES) | PRIMITIVE_BIT(QUADS) | PRIMITIVE_BIT(ISOLINES)},
    [SWZ_STAGE_GEOMETRY] = {MODE_BIT(INVOCATIONS), SLOT_BIT(PRIMITIVE), PRIMITIVE_BIT(LINE_STRIP) - 1},
    [SWZ_STAGE_TASK] = {WORKGROUP_MODES, LOCAL_SIZE_SLOTS},
    [SWZ_STAGE_MESH] = {WORKGROUP_MODES, LOCAL_SIZE_SLOTS},
    [SWZ_STAGE_COMPUTE] = {WORKGROUP_MODES | MODE_BIT(LOCAL_SIZE_VARIABLE) | TILE_RATE_MODES, LOCAL_SIZE_SLOTS},
    [SWZ_STAGE_FRAGMENT] = {MODE_BIT(EARLY_FRAGMENT_TESTS) | MODE_BIT(EARLY_AND_LATE_FRAGMENT_TESTS) |
                            MODE_BIT(POST_DEPTH_COVERAGE) | MODE_BIT(INNER_COVERAGE) | MODE_BIT(INTERLOCK) |
                            MODE_BIT(FULL_QUADS) | MODE_BIT(NON_COHERENT_COLOR_READ) |
                            MODE_BIT(NON_COHERENT_DEPTH_READ) | MODE_BIT(NON_COHERENT_STENCIL_READ) |
                            MODE_BIT(NON_COHERENT_TILE_READ)},
};

static const StageLayout output_layouts[SWZ_STAGE_COUNT] = {
    [SWZ_STAGE_TESS_CONTROL] = {MODE_BIT(PATCH_VERTICES)},
    [SWZ_STAGE_GEOMETRY] = {MODE_BIT(MAX_VERTICES), SLOT_BIT(PRIMITIVE),
                            PRIMITIVE_BIT(POINTS) | PRIMITIVE_BIT(LINE_STRIP) | PRIMITIVE_BIT(TRIANGLE_STRIP)},
    [SWZ_STAGE_MESH] = {MODE_BIT(MAX_VERTICES) | MODE_BIT(MAX_PRIMITIVES), SLOT_BIT(PRIMITIVE),
                        PRIMITIVE_BIT(POINTS) | PRIMITIVE_BIT(LINES) | PRIMITIVE_BIT(TRIANGLES)},
    [SWZ_STAGE_FRAGMENT] = {MODE_BIT(BLEND_SUPPORT)},
};

/* ---- Arrays by vertex ---- */

bool is_per_vertex(const Parser *parser, Storage storage, uint32_t flags) {
    if (storage != STORAGE_INPUT && storage != STORAGE_OUTPUT)
        return false;
    switch (parser->language.stage) {
    case SWZ_STAGE_TESS_CONTROL: return !(flags & QUALIFIER_PATCH);
    case SWZ_STAGE_TESS_EVALUATION:
    case SWZ_STAGE_GEOMETRY: return storage == STORAGE_INPUT && !(flags & QUALIFIER_PATCH);
    case SWZ_STAGE_MESH: return storage == STORAGE_OUTPUT;
    default: return storage == STORAGE_INPUT && flags & QUALIFIER_PER_VERTEX;
    }
}

static bool is_per_primitive(const Variable *mesh_output) {
    return mesh_output->qualifiers.flags & QUALIFIER_PER_PRIMITIVE ||
           (mesh_output->qualifiers.builtin && !starts_with(mesh_output->name, "gl_MeshVertices"));
}

/* 0 while the layout has not said. */
static uint32_t per_vertex_length(const Parser *parser, const Variable *variable) {
    const Modes *modes = &parser->module->modes;
    switch (parser->language.stage) {
    case SWZ_STAGE_GEOMETRY:
        return has_mode(modes, MODE_INPUT_PRIMITIVE) ? primitive_vertex_count(modes->values[MODE_INPUT_PRIMITIVE]) : 0;
    case SWZ_STAGE_MESH:
        return (uint32_t)mode_or(modes, is_per_primitive(variable) ? MODE_MAX_PRIMITIVES : MODE_MAX_VERTICES, 0);
    case SWZ_STAGE_FRAGMENT: return variable->type->length && variable->type->length < 3 ? variable->type->length : 3;
    default:
        return (uint32_t)(variable->storage == STORAGE_INPUT ? parser->job->limits[LIMIT_MAX_PATCH_VERTICES]
                                                             : mode_or(modes, MODE_PATCH_VERTICES, 0));
    }
}

static void fit_per_vertex_array(Parser *parser, Variable *variable, Range range) {
    uint32_t length = per_vertex_length(parser, variable), declared = variable->type->length;
    if (!length || declared == length)
        return;
    if (declared)
        complain(parser, range, "'%s' has %lu elements, but this stage needs %lu; leave its size out", variable->name,
                 (unsigned long)declared, (unsigned long)length);
    else if (variable->use.least_length > length)
        complain(parser, range, "'%s' is indexed with %lu, but this layout gives it only %lu elements", variable->name,
                 (unsigned long)variable->use.least_length - 1, (unsigned long)length);
    set_variable_type(parser->module, variable, array_type(parser->module, variable->type->element, length));
}

void size_per_vertex_array(Parser *parser, Variable *variable) {
    variable->per_vertex = true;
    Range range = at(variable->position);
    fit_per_vertex_array(parser, variable, range);
    if (per_vertex_length(parser, variable))
        return;
    array_push(parser->scratch, &parser->per_vertex_arrays, variable);
    if (!variable->type->length || in_stage(parser, SWZ_STAGE_MESH))
        return;
    /* Until the layout comes, sizes must agree with the first that is stated, which is kept at the front. */
    Variable *first = parser->per_vertex_arrays.items[0];
    if (!first->type->length) {
        parser->per_vertex_arrays.items[0] = variable;
        *array_last(&parser->per_vertex_arrays) = first;
    } else if (first->type->length != variable->type->length) {
        complain(parser, range, "'%s' must have %lu elements, as '%s' has", variable->name,
                 (unsigned long)first->type->length, first->name);
    }
}

/* ---- Modes ---- */

void record_mode(Parser *parser, Mode mode, int32_t value, Position position) {
    Modes *modes = &parser->module->modes;
    if (mode == MODE_BLEND_SUPPORT) {
        value |= mode_or(modes, mode, 0);
    } else if (has_mode(modes, mode) && modes->values[mode] != value) {
        complain(parser, at(position), "this %s contradicts an earlier one", mode_description(mode));
        explain(parser, at(modes->positions[mode]), "the earlier one is here");
        return;
    }
    set_mode(modes, mode, value, position);
}

static Limit mode_limit(const Parser *parser, Mode mode) {
    switch (mode) {
    case MODE_PATCH_VERTICES: return LIMIT_MAX_PATCH_VERTICES;
    case MODE_MAX_VERTICES:
        return in_stage(parser, SWZ_STAGE_MESH) ? LIMIT_MAX_MESH_OUTPUT_VERTICES : LIMIT_MAX_GEOMETRY_OUTPUT_VERTICES;
    case MODE_MAX_PRIMITIVES: return LIMIT_MAX_MESH_OUTPUT_PRIMITIVES;
    case MODE_INVOCATIONS: return LIMIT_MAX_GEOMETRY_SHADER_INVOCATIONS;
    case MODE_LOCAL_SIZE_X:
    case MODE_LOCAL_SIZE_Y:
    case MODE_LOCAL_SIZE_Z:
        return mode - MODE_LOCAL_SIZE_X +
               (in_stage(parser, SWZ_STAGE_MESH)   ? LIMIT_MAX_MESH_WORK_GROUP_SIZE_X
                : in_stage(parser, SWZ_STAGE_TASK) ? LIMIT_MAX_TASK_WORK_GROUP_SIZE_X
                                                   : LIMIT_MAX_COMPUTE_WORK_GROUP_SIZE_X);
    case MODE_VIEW_COUNT: return LIMIT_MAX_VIEWS;
    default: return LIMIT_COUNT;
    }
}

void apply_modes(Parser *parser, const Specifiers *specifiers) {
    for (uint64_t modes = specifiers->modes; modes; modes &= modes - 1) {
        Mode mode = (Mode)__builtin_ctzll(modes);
        const LayoutValue *given = &specifiers->given[SLOT_COUNT + mode];
        Limit limit = mode_limit(parser, mode);
        if (limit != LIMIT_COUNT && given->value > parser->job->limits[limit])
            report_limit(parser->job, at(given->position), limit, arena_printf(parser->scratch, "'%s'", given->name));
        else if (limit != LIMIT_COUNT && !given->value && mode != MODE_MAX_VERTICES && mode != MODE_MAX_PRIMITIVES)
            complain(parser, at(given->position), "'%s' must be at least 1", given->name);
        else if ((mode == MODE_TILE_RATE_X || mode == MODE_TILE_RATE_Y) && __builtin_popcount(given->value) != 1)
            complain(parser, at(given->position), "'%s' must be a power of two", given->name);
        else
            record_mode(parser, mode, given->value, given->position);
    }
}

void finish_passthrough(Parser *parser) {
    Modes *modes = &parser->module->modes;
    if (!has_feature(parser, FEATURE_PASSTHROUGH) || !in_stage(parser, SWZ_STAGE_GEOMETRY) ||
        has_mode(modes, MODE_OUTPUT_PRIMITIVE) || !has_mode(modes, MODE_INPUT_PRIMITIVE))
        return;
    Primitive input = modes->values[MODE_INPUT_PRIMITIVE];
    Primitive output = input == PRIMITIVE_POINTS     ? input
                       : input < PRIMITIVE_TRIANGLES ? PRIMITIVE_LINE_STRIP
                                                     : PRIMITIVE_TRIANGLE_STRIP;
    set_mode(modes, MODE_OUTPUT_PRIMITIVE, output, modes->positions[MODE_INPUT_PRIMITIVE]);
    set_mode(modes, MODE_MAX_VERTICES, (int32_t)primitive_vertex_count(output), modes->positions[MODE_INPUT_PRIMITIVE]);
}

void check_primitive_indices(Parser *parser) {
    const Modes *modes = &parser->module->modes;
    if (!in_stage(parser, SWZ_STAGE_MESH) || !has_mode(modes, MODE_OUTPUT_PRIMITIVE))
        return;
    Primitive stated = modes->values[MODE_OUTPUT_PRIMITIVE];
    FOR_EACH_VARIABLE (variable, parser->module) {
        Builtin builtin = variable->qualifiers.builtin;
        Primitive needed = builtin == BUILTIN_PRIMITIVE_POINT_INDICES      ? PRIMITIVE_POINTS
                           : builtin == BUILTIN_PRIMITIVE_LINE_INDICES     ? PRIMITIVE_LINES
                           : builtin == BUILTIN_PRIMITIVE_TRIANGLE_INDICES ? PRIMITIVE_TRIANGLES
                                                                           : stated;
        if (needed != stated && variable->use.flags)
            complain(parser, at(variable->use.position), "'%s' needs layout(%s) out, but this shader's output is %s",
                     variable->name, primitive_keyword(needed), primitive_keyword(stated));
    }
}

/* ---- Declarations of qualifiers alone ---- */

static void declare_stage_layout(Parser *parser, Specifiers *specifiers, bool is_input) {
    StageLayout allowed = (is_input ? input_layouts : output_layouts)[parser->language.stage];
    SlotSet capture = is_input ? 0
                               : varying_slots(parser, STORAGE_OUTPUT) &
                                     (SLOT_BIT(XFB_BUFFER) | SLOT_BIT(XFB_STRIDE) | SLOT_BIT(STREAM));
    const char *what = arena_printf(parser->scratch, "the %s of a %s shader as a whole", is_input ? "input" : "output",
                                    stage_description(parser->language.stage));
    allow_layout(parser, specifiers, allowed.slots | capture,
                 allowed.modes | (is_input ? MODE_BIT(QUAD_DERIVATIVES) : 0), what);
    uint64_t stated_before = parser->module->modes.stated;
    apply_modes(parser, specifiers);
    if (has_slot(specifiers, SLOT_PRIMITIVE)) {
        const LayoutValue *primitive = &specifiers->given[SLOT_PRIMITIVE];
        if (allowed.primitives >> primitive->value & 1)
            record_mode(parser, is_input ? MODE_INPUT_PRIMITIVE : MODE_OUTPUT_PRIMITIVE, primitive->value,
                        primitive->position);
        else
            complain(parser, at(primitive->position), "'%s' does not apply to %s", primitive->name, what);
    }
    if (is_input && has_workgroups(parser))
        apply_local_size(parser, specifiers);
    if (has_mode(&parser->module->modes, MODE_INNER_COVERAGE) &&
        has_mode(&parser->module->modes, MODE_POST_DEPTH_COVERAGE))
        complain(parser, specifiers->range, "'inner_coverage' cannot go with 'post_depth_coverage'; keep one");
    if (capture) {
        Declarator defaults = {specifiers, .range = specifiers->range, .type = FLOAT_TYPE, .storage = STORAGE_OUTPUT,
                               .qualifiers = NO_QUALIFIERS};
        apply_capture(parser, &defaults, parser->default_xfb_buffer, parser->default_stream);
        parser->default_xfb_buffer = slot_or(specifiers, SLOT_XFB_BUFFER, parser->default_xfb_buffer);
        parser->default_stream = slot_or(specifiers, SLOT_STREAM, parser->default_stream);
    }
    if (parser->module->modes.stated != stated_before)
        FOR_EACH_HELD (Variable, array, &parser->per_vertex_arrays)
            fit_per_vertex_array(parser, array, specifiers->range);
}

static void declare_block_defaults(Parser *parser, Specifiers *specifiers, bool is_uniform) {
    BlockDefaults *defaults = is_uniform ? &parser->uniform_defaults : &parser->buffer_defaults;
    SlotSet handles = is_uniform ? SLOT_BIT(SAMPLER_FLAGS) | SLOT_BIT(IMAGE_FLAGS) : 0;
    allow_layout(parser, specifiers, SLOT_BIT(PACKING) | SLOT_BIT(ROW_MAJOR) | handles, 0, "the defaults of blocks");
    defaults->packing = (Packing)slot_or(specifiers, SLOT_PACKING, (int32_t)defaults->packing);
    defaults->row_major = slot_or(specifiers, SLOT_ROW_MAJOR, defaults->row_major);
    /* glslang asks for the extension only where a block itself says std430. */
    if (is_uniform && !is_vulkan(parser) && slot_or(specifiers, SLOT_PACKING, PACKING_STD140) == PACKING_STD430)
        need_feature(parser, FEATURE_SCALAR_LAYOUT, slot_range(specifiers, SLOT_PACKING));
    for (Slot slot = SLOT_SAMPLER_FLAGS; slot <= SLOT_IMAGE_FLAGS; slot++)
        if (has_slot(specifiers, slot))
            record_mode(parser, MODE_SAMPLER_DEFAULT + slot - SLOT_SAMPLER_FLAGS, specifiers->given[slot].value,
                        specifiers->given[slot].position);
}

void declare_defaults(Parser *parser, Specifiers *specifiers) {
    unsigned storage = specifiers->storage;
    allow_flags(parser, specifiers, 0, "a declaration with no type");
    if (parser->depth != GLOBAL_DEPTH) {
        complain(parser, specifiers->range, "qualifiers can stand alone only at global scope");
    } else if (storage == STORAGE_INPUT || storage == STORAGE_OUTPUT) {
        declare_stage_layout(parser, specifiers, storage == STORAGE_INPUT);
    } else if (storage == STORAGE_UNIFORM || storage == STORAGE_BUFFER) {
        declare_block_defaults(parser, specifiers, storage == STORAGE_UNIFORM);
    } else {
        allow_no_storage(parser, specifiers, "a declaration with no type");
        allow_layout(parser, specifiers, 0, MODE_BIT(PRIMITIVE_CULLING),
                     "a declaration with no 'in', 'out', 'uniform' or 'buffer'");
        apply_modes(parser, specifiers);
    }
}
