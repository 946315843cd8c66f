/* The layout declarations of a whole stage. */
#include "back/glsl/printer.h"

static void add_number(Printer *printer, unsigned *count, Mode mode, const char *name) {
    if (has_mode(&printer->module->modes, mode))
        glsl_layout_item(printer, count, name, printer->module->modes.values[mode]);
}

static void add_switch(Printer *printer, unsigned *count, Mode mode, GlslFeature feature) {
    const Modes *modes = &printer->module->modes;
    if (!has_mode(modes, mode))
        return;
    printer->position = modes->positions[mode];
    glsl_need_as(printer, feature, mode_description(mode));
    glsl_layout_item(printer, count, mode_description(mode), UNSET);
}

static void add_fragment_modes(Printer *printer, unsigned *count, const Modes *modes) {
    static const char interlocks[][36] = {"pixel_interlock_ordered",        "pixel_interlock_unordered",
                                          "sample_interlock_ordered",       "sample_interlock_unordered",
                                          "shading_rate_interlock_ordered", "shading_rate_interlock_unordered"};
    add_switch(printer, count, MODE_EARLY_FRAGMENT_TESTS, GLSL_IMAGES);
    add_switch(printer, count, MODE_POST_DEPTH_COVERAGE, GLSL_POST_DEPTH_COVERAGE);
    add_switch(printer, count, MODE_INNER_COVERAGE, GLSL_NEVER);
    add_switch(printer, count, MODE_QUAD_DERIVATIVES, GLSL_NEVER);
    add_switch(printer, count, MODE_FULL_QUADS, GLSL_NEVER);
    if (has_mode(modes, MODE_INTERLOCK)) {
        glsl_need(printer, GLSL_INTERLOCK);
        glsl_layout_item(printer, count, interlocks[modes->values[MODE_INTERLOCK]], UNSET);
    }
}

static void add_local_size(Printer *printer, unsigned *count, const Modes *modes) {
    Module *module = printer->module;
    add_switch(printer, count, MODE_LOCAL_SIZE_VARIABLE, GLSL_NEVER);
    FOR_RANGE (i, has_mode(modes, MODE_LOCAL_SIZE_VARIABLE) ? 0 : 3)
        glsl_layout_item(printer, count, mode_description(MODE_LOCAL_SIZE_X + i),
                         module->local_size[i]
                             ? (int32_t)constant_integer(module, default_value(module, module->local_size[i]))
                             : mode_or(modes, MODE_LOCAL_SIZE_X + i, 1));
    if (has_mode(modes, MODE_DERIVATIVE_GROUP)) {
        glsl_need_source_extensions(printer, "derivative_group");
        glsl_layout_item(printer, count,
                         modes->values[MODE_DERIVATIVE_GROUP] == DERIVATIVE_GROUP_QUADS ? "derivative_group_quadsNV"
                                                                                        : "derivative_group_linearNV",
                         UNSET);
    }
}

static void print_input_layout(Printer *printer, const Modes *modes) {
    static const char spacings[][24] = {"equal_spacing", "fractional_even_spacing", "fractional_odd_spacing"};
    unsigned count = 0;
    if (has_mode(modes, MODE_INPUT_PRIMITIVE))
        glsl_layout_item(printer, &count, primitive_keyword(modes->values[MODE_INPUT_PRIMITIVE]), UNSET);
    if (has_mode(modes, MODE_SPACING))
        glsl_layout_item(printer, &count, spacings[modes->values[MODE_SPACING]], UNSET);
    if (has_mode(modes, MODE_WINDING))
        glsl_layout_item(printer, &count, modes->values[MODE_WINDING] == WINDING_CW ? "cw" : "ccw", UNSET);
    add_switch(printer, &count, MODE_POINT_MODE, GLSL_ALWAYS);
    if (mode_or(modes, MODE_INVOCATIONS, 1) > 1) {
        glsl_need(printer, GLSL_INVOCATIONS);
        add_number(printer, &count, MODE_INVOCATIONS, "invocations");
    }
    if (has_mode(modes, MODE_VIEW_COUNT))
        glsl_need_source_extensions(printer, "num_views");
    add_number(printer, &count, MODE_VIEW_COUNT, "num_views");
    add_fragment_modes(printer, &count, modes);
    if (printer->module->stage == SWZ_STAGE_COMPUTE)
        add_local_size(printer, &count, modes);
    if (count)
        glsl_print(printer, ") in;\n");
}

static void print_output_layout(Printer *printer, const Modes *modes) {
    static const char equations[][16] = {"multiply",   "screen",    "overlay",        "darken",    "lighten",
                                         "colordodge", "colorburn", "hardlight",      "softlight", "difference",
                                         "exclusion",  "hsl_hue",   "hsl_saturation", "hsl_color", "hsl_luminosity"};
    unsigned count = 0;
    if (has_mode(modes, MODE_OUTPUT_PRIMITIVE))
        glsl_layout_item(printer, &count, primitive_keyword(modes->values[MODE_OUTPUT_PRIMITIVE]), UNSET);
    add_number(printer, &count, MODE_MAX_VERTICES, "max_vertices");
    add_number(printer, &count, MODE_PATCH_VERTICES, "vertices");
    FOR_RANGE (i, COUNT_OF(equations))
        if (mode_or(modes, MODE_BLEND_SUPPORT, 0) >> i & 1) {
            glsl_need(printer, GLSL_BLENDING);
            glsl_layout_item(printer, &count, "blend_support_", UNSET);
            text_string(printer->out, equations[i]);
        }
    if (count)
        glsl_print(printer, ") out;\n");

    /* Downwards, since each also sets the default buffer. */
    bool changed_buffer = false;
    for (Mode mode = MODE_XFB_STRIDE_3; mode >= MODE_XFB_STRIDE_0; mode--)
        if (has_mode(modes, mode)) {
            glsl_need(printer, GLSL_ENHANCED_LAYOUTS);
            glsl_print(printer, "layout(xfb_buffer = %u, xfb_stride = %u) out;\n", mode - MODE_XFB_STRIDE_0,
                       (uint32_t)modes->values[mode]);
            changed_buffer = mode != MODE_XFB_STRIDE_0;
        }
    if (changed_buffer)
        glsl_print(printer, "layout(xfb_buffer = 0) out;\n");
}

void glsl_modes(Printer *printer) {
    const Module *module = printer->module;
    printer->position = module->main->position;
    switch (module->stage) {
    case SWZ_STAGE_VERTEX:
    case SWZ_STAGE_FRAGMENT: break;
    case SWZ_STAGE_TESS_CONTROL:
    case SWZ_STAGE_TESS_EVALUATION: glsl_need(printer, GLSL_TESSELLATION); break;
    case SWZ_STAGE_GEOMETRY: glsl_need(printer, GLSL_GEOMETRY); break;
    case SWZ_STAGE_COMPUTE: glsl_need(printer, GLSL_COMPUTE); break;
    default: glsl_refuse(printer, arena_printf(printer->arena, "%s shaders", stage_description(module->stage)));
    }
    print_input_layout(printer, &module->modes);
    print_output_layout(printer, &module->modes);
}
