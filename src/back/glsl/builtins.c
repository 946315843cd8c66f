/* Built-in variables: their names in the target, and their redeclarations. */
#include "back/glsl/printer.h"

static GlslFeature routing_feature(const Printer *printer, Builtin builtin) {
    swz_stage stage = printer->module->stage;
    return stage == SWZ_STAGE_FRAGMENT         ? GLSL_FRAGMENT_LAYER
           : stage != SWZ_STAGE_GEOMETRY       ? GLSL_VERTEX_LAYER
           : builtin == BUILTIN_VIEWPORT_INDEX ? GLSL_VIEWPORTS
                                               : GLSL_ALWAYS;
}

static GlslFeature feature_of(const Printer *printer, Builtin builtin) {
    swz_stage stage = printer->module->stage;
    switch (builtin) {
    case BUILTIN_POINT_SIZE:
        return stage == SWZ_STAGE_VERTEX     ? GLSL_ALWAYS
               : stage == SWZ_STAGE_GEOMETRY ? GLSL_GEOMETRY_POINT_SIZE
                                             : GLSL_TESSELLATION_POINT_SIZE;
    case BUILTIN_CLIP_DISTANCE: return GLSL_CLIP_DISTANCE;
    case BUILTIN_CULL_DISTANCE: return GLSL_CULL_DISTANCE;
    case BUILTIN_LAYER:
    case BUILTIN_VIEWPORT_INDEX: return routing_feature(printer, builtin);
    case BUILTIN_PRIMITIVE_ID: return stage == SWZ_STAGE_FRAGMENT ? GLSL_GEOMETRY : GLSL_ALWAYS;
    case BUILTIN_VERTEX_ID: return GLSL_VERTEX_ID;
    case BUILTIN_INSTANCE_ID: return GLSL_INSTANCE_ID;
    case BUILTIN_BASE_VERTEX:
    case BUILTIN_BASE_INSTANCE:
    case BUILTIN_DRAW_ID: return GLSL_DRAW_PARAMETERS;
    case BUILTIN_INVOCATION_ID: return stage == SWZ_STAGE_GEOMETRY ? GLSL_INVOCATIONS : GLSL_ALWAYS;
    case BUILTIN_FRAG_DEPTH: return GLSL_FRAG_DEPTH;
    case BUILTIN_SAMPLE_ID:
    case BUILTIN_SAMPLE_POSITION:
    case BUILTIN_SAMPLE_MASK: return GLSL_SAMPLE_VARIABLES;
    case BUILTIN_HELPER_INVOCATION: return GLSL_HELPER_INVOCATION;
    case BUILTIN_FRAG_STENCIL_REF: return GLSL_STENCIL_EXPORT;
    default: return GLSL_ALWAYS;
    }
}

static bool is_from_extension(Builtin builtin) {
    return builtin > BUILTIN_FOG_FRAG_COORD || builtin == BUILTIN_BOUNDING_BOX || builtin == BUILTIN_LOCAL_GROUP_SIZE ||
           (builtin >= BUILTIN_SECONDARY_FRAG_COLOR && builtin <= BUILTIN_LAST_FRAG_DATA);
}

const char *glsl_builtin_name(Printer *printer, Builtin builtin, const char *name) {
    static const struct {
        uint16_t builtin;
        char core[18], extended[20];
    } spellings[] = {{BUILTIN_INSTANCE_ID, "gl_InstanceID", "gl_InstanceIDARB"},
                     {BUILTIN_BASE_VERTEX, "gl_BaseVertex", "gl_BaseVertexARB"},
                     {BUILTIN_BASE_INSTANCE, "gl_BaseInstance", "gl_BaseInstanceARB"},
                     {BUILTIN_DRAW_ID, "gl_DrawID", "gl_DrawIDARB"},
                     {BUILTIN_FRAG_DEPTH, "gl_FragDepth", "gl_FragDepthEXT"}};
    if (printer->target.native)
        return name;
    GlslFeature feature = feature_of(printer, builtin);
    glsl_need_as(printer, feature, name);
    if (builtin >= BUILTIN_SECONDARY_FRAG_COLOR && builtin <= BUILTIN_LAST_FRAG_DATA &&
        target_has(printer, GLSL_MODERN))
        glsl_refuse(printer, name);
    if (is_from_extension(builtin))
        glsl_need_source_extensions(printer, name);
    FOR_RANGE (i, COUNT_OF(spellings))
        if (spellings[i].builtin == builtin)
            return target_has(printer, feature) ? spellings[i].core : spellings[i].extended;
    return name;
}

/* ---- Redeclarations ---- */

static const Variable *find_variable(const Module *module, Storage storage, const char *name) {
    FOR_EACH_VARIABLE (variable, module)
        if (variable->storage == storage && same_string(variable->name, name))
            return variable;
    return NULL;
}

static const Member *find_member(const Type *block, const char *name) {
    FOR_RANGE (i, block ? block->length : 0)
        if (same_string(block->members[i].name, name))
            return &block->members[i];
    return NULL;
}

/* Another version's drivers are spared a block that only repeats the default. */
static const Type *redeclared_block(const Printer *printer, Storage storage) {
    const Variable *inputs = storage == STORAGE_INPUT ? find_variable(printer->module, storage, "gl_in") : NULL;
    bool gives_size = false;
    FOR_RANGE (i, inputs ? inputs->type->element->length : 0)
        gives_size |= inputs->member_uses[i].flags && inputs->type->element->members[i].type->kind == TYPE_ARRAY;
    bool matters = printer->target.native || (gives_size && !printer->module->dialect.compatibility) ||
                   (target_has(printer, GLSL_VARYING_LOCATIONS) && !printer->target.dialect.es &&
                    !printer->module->dialect.compatibility &&
                    (printer->job->options->separable || has_mode(&printer->module->modes, MODE_XFB)));
    return matters ? printer->module->per_vertex_blocks[storage == STORAGE_OUTPUT] : NULL;
}

static uint32_t stated_flags(const Printer *printer, uint32_t flags) {
    flags &= QUALIFIERS_INTERPOLATION | QUALIFIER_CENTROID | QUALIFIER_SAMPLE | QUALIFIER_INVARIANT;
    if (!target_has(printer, GLSL_MODERN))
        flags &= ~(uint32_t)QUALIFIER_SMOOTH;
    return has_mode(&printer->module->modes, MODE_INVARIANT_ALL) ? flags & ~(uint32_t)QUALIFIER_INVARIANT : flags;
}

static void redeclare_block(Printer *printer, Storage storage) {
    const Module *module = printer->module;
    const Type *block = redeclared_block(printer, storage);
    const Variable *array = find_variable(module, storage, storage == STORAGE_INPUT ? "gl_in" : "gl_out");
    unsigned count = 0;
    if (storage == STORAGE_OUTPUT) {
        Qualifiers whole = block->members[0].qualifiers;
        whole.xfb_offset = UNSET;
        glsl_capture_layout(printer, &count, &whole, false);
    }
    glsl_layout_end(printer, count);
    glsl_print(printer, "%s %s {\n", storage_keyword(storage), block->name);
    FOR_RANGE (i, block->length) {
        /* The linker has sized the variables, and not this type. */
        Member member = block->members[i];
        const Variable *variable = array ? NULL : find_variable(module, storage, member.name);
        const Member *sized = array ? find_member(array->type->element, member.name) : NULL;
        if (variable)
            member = (Member){member.name, variable->type, 0, variable->qualifiers};
        else if (sized)
            member = *sized;
        glsl_print(printer, "    ");
        count = 0;
        if (storage == STORAGE_OUTPUT)
            glsl_capture_layout(printer, &count, &member.qualifiers, true);
        glsl_layout_end(printer, count);
        glsl_flags(printer, stated_flags(printer, member.qualifiers.flags));
        glsl_declarator(printer, member.type, member.qualifiers.precision, member.name);
        glsl_print(printer, ";\n");
    }
    bool is_array =
        storage == STORAGE_INPUT ? module->stage != SWZ_STAGE_FRAGMENT : module->stage == SWZ_STAGE_TESS_CONTROL;
    glsl_print(printer, !is_array ? "};\n" : storage == STORAGE_INPUT ? "} gl_in[];\n" : "} gl_out[];\n");
}

static unsigned start_layout(Printer *printer, const Variable *variable) {
    static const char depth_layouts[][16] = {"depth_any", "depth_greater", "depth_less", "depth_unchanged"};
    const Modes *modes = &printer->module->modes;
    Builtin builtin = variable->qualifiers.builtin;
    unsigned count = 0;
    if (builtin == BUILTIN_FRAG_COORD)
        for (Mode mode = MODE_ORIGIN_UPPER_LEFT; mode <= MODE_PIXEL_CENTER_INTEGER; mode++)
            if (mode_or(modes, mode, 0) && !printer->module->dialect.vulkan) {
                glsl_need(printer, GLSL_COORD_CONVENTIONS);
                glsl_layout_item(printer, &count, mode_description(mode), UNSET);
            }
    /* Only a hint. */
    if (builtin == BUILTIN_FRAG_DEPTH && has_mode(modes, MODE_DEPTH_LAYOUT) && target_has(printer, GLSL_DEPTH_LAYOUT))
        glsl_layout_item(printer, &count, depth_layouts[modes->values[MODE_DEPTH_LAYOUT]], UNSET);
    if (builtin == BUILTIN_LAYER && has_mode(modes, MODE_VIEWPORT_RELATIVE))
        glsl_layout_item(printer, &count, "viewport_relative", UNSET);
    if (variable->qualifiers.flags & QUALIFIER_NONCOHERENT)
        glsl_layout_item(printer, &count, "noncoherent", UNSET);
    if (variable->storage == STORAGE_OUTPUT && variable->qualifiers.xfb_offset != UNSET)
        glsl_capture_layout(printer, &count, &variable->qualifiers, false);
    return count;
}

static void redeclare_variable(Printer *printer, const Variable *variable) {
    Builtin builtin = variable->qualifiers.builtin;
    uint32_t flags = stated_flags(printer, variable->qualifiers.flags);
    bool is_sized = variable->use.flags && (builtin == BUILTIN_CLIP_DISTANCE || builtin == BUILTIN_CULL_DISTANCE ||
                                            builtin == BUILTIN_TEX_COORD);
    bool is_interpolated = variable->redeclared && builtin >= BUILTIN_FRONT_COLOR &&
                           builtin <= BUILTIN_FOG_FRAG_COORD && flags & ~(uint32_t)QUALIFIER_INVARIANT;
    printer->position = variable->position;
    unsigned count = start_layout(printer, variable);
    if (count || is_sized || is_interpolated) {
        glsl_layout_end(printer, count);
        glsl_flags(printer, is_interpolated ? flags & ~(uint32_t)QUALIFIER_INVARIANT : 0);
        if (builtin != BUILTIN_LAST_FRAG_DATA)
            glsl_print(printer, "%s ",
                       target_has(printer, GLSL_MODERN) || count ? storage_keyword(variable->storage) : "varying");
        glsl_declarator(printer, variable->type, variable->qualifiers.precision,
                        glsl_builtin_name(printer, builtin, variable->name));
        glsl_print(printer, ";\n");
    }
    if (flags & QUALIFIER_INVARIANT && (variable->storage == STORAGE_OUTPUT || printer->target.native))
        glsl_print(printer, "invariant %v;\n", variable->value);
}

void glsl_redeclare_builtins(Printer *printer) {
    for (Storage storage = STORAGE_INPUT; storage <= STORAGE_OUTPUT; storage++) {
        const Type *block = redeclared_block(printer, storage);
        if (block)
            redeclare_block(printer, storage);
        FOR_EACH_VARIABLE (variable, printer->module) {
            Builtin builtin = variable->qualifiers.builtin;
            if (variable->storage == storage && builtin && builtin != BUILTIN_BLOCK &&
                !find_member(block, variable->name))
                redeclare_variable(printer, variable);
        }
    }
}
