/* Global variables and blocks. A location or a binding that the target cannot state is left to the host, which finds it
 * in the reflection. */
#include "back/glsl/printer.h"
#include "ir/layout.h"

static bool is_varying(const Variable *variable) {
    return variable->storage == STORAGE_INPUT || variable->storage == STORAGE_OUTPUT;
}

/* A vertex input or a fragment output. */
static bool faces_host(const Printer *printer, const Variable *variable) {
    return is_varying(variable) &&
           printer->module->stage == (variable->storage == STORAGE_INPUT ? SWZ_STAGE_VERTEX : SWZ_STAGE_FRAGMENT);
}

static bool can_state(const Printer *printer, GlslFeature feature) {
    return printer->target.native || target_has(printer, feature);
}

BlockStyle glsl_block_style(const Printer *printer, const Variable *variable) {
    if (is_varying(variable))
        return can_state(printer, GLSL_VARYING_BLOCKS) || variable->type->kind == TYPE_ARRAY ||
                       printer->target.dialect.version == 310
                   ? AS_BLOCK
                   : AS_MEMBERS;
    bool is_named = *variable->name;
    if (variable->storage == STORAGE_BUFFER ||
        (variable->storage == STORAGE_UNIFORM &&
         can_state(printer, is_named ? GLSL_BLOCK_INSTANCES : GLSL_UNIFORM_BLOCKS)))
        return AS_BLOCK;
    return is_named ? AS_STRUCT : AS_MEMBERS;
}

/* ---- Names ---- */

static bool is_old_fragment_output(const Printer *printer, const Variable *variable) {
    return variable->storage == STORAGE_OUTPUT && faces_host(printer, variable) && !can_state(printer, GLSL_MODERN);
}

static const char *old_output_name(Printer *printer, const Variable *variable, bool is_only) {
    static const char swizzles[][5] = {"", ".x", ".xy", ".xyz", ""};
    const Type *type = without_arrays(variable->type);
    uint32_t location = (uint32_t)MAX(variable->qualifiers.location, 0);
    printer->position = variable->position;
    if (type->scalar != SCALAR_FLOAT || variable->qualifiers.index > 0 || variable->qualifiers.component > 0 ||
        (type != variable->type && (location || type->rows != 4 || variable->type->depth > 1)))
        glsl_refuse(printer, arena_printf(printer->arena, "the fragment output '%s'", variable->name));
    if (location || variable->type->length > 1)
        glsl_need(printer, GLSL_DRAW_BUFFERS);
    if (type != variable->type)
        return "gl_FragData";
    if (is_only && !location)
        return arena_printf(printer->arena, "gl_FragColor%s", swizzles[type->rows]);
    return arena_printf(printer->arena, "gl_FragData[%u]%s", (unsigned)location, swizzles[type->rows]);
}

/* For a block whose members stand alone, this is what comes before their names. */
static const char *name_block(Printer *printer, const Variable *variable) {
    const Type *block = without_arrays(variable->type);
    BlockStyle style = glsl_block_style(printer, variable);
    glsl_keep_name(printer, block->name);
    if (style == AS_STRUCT)
        return block->name;
    if (style == AS_BLOCK && *variable->name)
        return NULL;
    const char *prefix =
        style == AS_MEMBERS && is_varying(variable) ? arena_printf(printer->arena, "%s_", block->name) : "";
    FOR_RANGE (i, block->length)
        glsl_keep_name(printer,
                       arena_printf(printer->arena, "%s%s", prefix, glsl_member_name(printer, &block->members[i])));
    return prefix;
}

static void name_interface(Printer *printer) {
    uint32_t outputs = 0;
    FOR_EACH_VARIABLE (variable, printer->module)
        outputs += !variable->qualifiers.builtin && variable->storage == STORAGE_OUTPUT;
    FOR_EACH_VARIABLE (variable, printer->module) {
        if (variable->qualifiers.builtin || variable->storage == STORAGE_PRIVATE || variable->storage == STORAGE_SHARED)
            continue;
        const char *name = without_arrays(variable->type)->kind == TYPE_BLOCK ? name_block(printer, variable)
                           : is_old_fragment_output(printer, variable)
                               ? old_output_name(printer, variable, outputs == 1)
                               : glsl_keep_name(printer, variable->name);
        *glsl_global_name(printer, variable->value) = name;
    }
}

/* Stages must agree on the names of these. */
static void name_interface_structs(Printer *printer) {
    FOR_EACH_VARIABLE (variable, printer->module) {
        const Type *type = without_arrays(variable->type);
        printer->position = variable->position;
        if (!variable->qualifiers.builtin && variable->storage != STORAGE_PRIVATE && type->contents & HOLDS_STRUCT)
            FOR_RANGE (member, type->kind == TYPE_BLOCK ? type->length : 1)
                glsl_use_type(printer, type->kind == TYPE_BLOCK ? type->members[member].type : type);
    }
}

/* The interface chooses first. */
void glsl_name_variables(Printer *printer) {
    name_interface(printer);
    name_interface_structs(printer);
    FOR_EACH_VARIABLE (variable, printer->module)
        if (!variable->qualifiers.builtin && !*glsl_global_name(printer, variable->value))
            *glsl_global_name(printer, variable->value) = glsl_new_name(printer, variable->name, false);
}

/* ---- Qualifiers ---- */

void glsl_layout_item(Printer *printer, unsigned *count, const char *name, int32_t number) {
    glsl_print(printer, "%s%s", (*count)++ ? ", " : "layout(", name);
    if (number != UNSET)
        glsl_print(printer, " = %u", (uint32_t)number);
}

void glsl_layout_end(Printer *printer, unsigned count) {
    if (count)
        glsl_print(printer, ") ");
}

static void layout_number(Printer *printer, unsigned *count, const char *name, int32_t number, GlslFeature feature) {
    if (number != UNSET && can_state(printer, feature))
        glsl_layout_item(printer, count, name, number);
}

static void required_number(Printer *printer, unsigned *count, const char *name, int32_t number, GlslFeature feature) {
    glsl_need(printer, feature);
    glsl_layout_item(printer, count, name, number);
}

void glsl_capture_layout(Printer *printer, unsigned *count, const Qualifiers *qualifiers, bool of_member) {
    if (qualifiers->stream > 0 && !of_member)
        required_number(printer, count, "stream", qualifiers->stream, GLSL_STREAMS);
    if (!has_mode(&printer->module->modes, MODE_XFB))
        return;
    if (qualifiers->xfb_buffer > 0 && !of_member)
        required_number(printer, count, "xfb_buffer", qualifiers->xfb_buffer, GLSL_ENHANCED_LAYOUTS);
    if (qualifiers->xfb_offset != UNSET)
        required_number(printer, count, "xfb_offset", qualifiers->xfb_offset, GLSL_ENHANCED_LAYOUTS);
}

/* In the one order that every version allows. */
void glsl_flags(Printer *printer, uint32_t flags) {
    static const struct {
        uint32_t flag;
        uint8_t feature;
    } rows[] = {
        {QUALIFIER_INVARIANT, GLSL_ALWAYS},
        {QUALIFIER_SMOOTH, GLSL_ALWAYS},
        {QUALIFIER_FLAT, GLSL_FLAT},
        {QUALIFIER_NOPERSPECTIVE, GLSL_NOPERSPECTIVE},
        {QUALIFIER_PER_VERTEX, GLSL_NEVER},
        {QUALIFIER_PER_PRIMITIVE, GLSL_NEVER},
        {QUALIFIER_EXPLICIT_INTERPOLATION, GLSL_NEVER},
        {QUALIFIER_CENTROID, GLSL_CENTROID},
        {QUALIFIER_SAMPLE, GLSL_INTERPOLATION},
        {QUALIFIER_PATCH, GLSL_ALWAYS},
        {QUALIFIER_COHERENT, GLSL_ALWAYS},
        {QUALIFIER_VOLATILE, GLSL_ALWAYS},
        {QUALIFIER_RESTRICT, GLSL_ALWAYS},
        {QUALIFIER_READONLY, GLSL_ALWAYS},
        {QUALIFIER_WRITEONLY, GLSL_ALWAYS},
    };
    if (flags & ((QUALIFIER_SHADER_CALL_COHERENT << 1) - QUALIFIER_DEVICE_COHERENT))
        flags |= QUALIFIER_COHERENT;
    if (!can_state(printer, GLSL_MODERN))
        flags &= ~(uint32_t)QUALIFIER_SMOOTH;
    FOR_RANGE (i, flags ? COUNT_OF(rows) : 0)
        if (flags & rows[i].flag) {
            glsl_need_as(printer, rows[i].feature,
                         rows[i].feature == GLSL_NEVER ? qualifier_keyword(rows[i].flag) : NULL);
            glsl_print(printer, "%s ", qualifier_keyword(rows[i].flag));
        }
}

static uint32_t flags_to_state(const Printer *printer, const Variable *variable, const Type *type, uint32_t flags) {
    /* ES, and desktop versions before 1.50, want this on both sides. */
    if (!printer->target.native && is_varying(variable) && !faces_host(printer, variable) &&
        type->contents & HOLDS_INTEGER && !(flags & QUALIFIER_PATCH))
        flags = (flags & ~(uint32_t)QUALIFIERS_INTERPOLATION) | QUALIFIER_FLAT;
    bool is_input = variable->storage == STORAGE_INPUT;
    if (is_input ? printer->target.dialect.es && target_has(printer, GLSL_MODERN)
                 : has_mode(&printer->module->modes, MODE_INVARIANT_ALL))
        flags &= ~(uint32_t)QUALIFIER_INVARIANT;
    return flags;
}

static const char *storage_word(const Printer *printer, const Variable *variable) {
    if (variable->storage == STORAGE_PUSH_CONSTANT)
        return "uniform";
    if (variable->qualifiers.flags & QUALIFIER_FETCHED)
        return "inout";
    if (!is_varying(variable) || target_has(printer, GLSL_MODERN) ||
        (printer->target.native && variable->qualifiers.location != UNSET))
        return storage_keyword(variable->storage);
    if (!faces_host(printer, variable))
        return "varying";
    return variable->storage == STORAGE_INPUT                            ? "attribute"
           : module_has_extension(printer->module, "GL_EXT_gpu_shader4") ? "varying out"
                                                                         : "out";
}

static void check_varying(Printer *printer, const Variable *variable, const Type *type) {
    if (type->contents & HOLDS_INTEGER)
        glsl_need(printer, GLSL_FLAT);
    if (without_arrays(type)->kind == TYPE_STRUCT)
        glsl_need(printer, GLSL_VARYING_STRUCTS);
    if ((variable->per_vertex && type == variable->type ? type->element : type)->depth > 1)
        glsl_need_as(printer, GLSL_DESKTOP, "nested arrays or structs as inputs and outputs");
    if (variable->storage != STORAGE_INPUT || !faces_host(printer, variable))
        return;
    if (type->kind == TYPE_ARRAY)
        glsl_need(printer, GLSL_ATTRIBUTE_ARRAYS);
    if (type->contents & HOLDS_64_BIT)
        glsl_need(printer, GLSL_DOUBLE_ATTRIBUTES);
}

static void varying_layout(Printer *printer, unsigned *count, const Variable *variable, const Qualifiers *qualifiers) {
    bool is_member = qualifiers != &variable->qualifiers, is_outer = faces_host(printer, variable);
    GlslFeature locations = is_outer ? GLSL_ATTRIBUTE_LOCATIONS : GLSL_VARYING_LOCATIONS;
    if (is_member && !printer->target.dialect.es)
        locations = GLSL_ENHANCED_LAYOUTS;
    layout_number(printer, count, "location", qualifiers->location, locations);
    if (qualifiers->component > 0 && (is_outer || can_state(printer, locations)))
        required_number(printer, count, "component", qualifiers->component, GLSL_ENHANCED_LAYOUTS);
    if (qualifiers->index > 0)
        required_number(printer, count, "index", qualifiers->index, GLSL_DUAL_SOURCE);
    if (qualifiers->flags & QUALIFIER_NONCOHERENT)
        glsl_layout_item(printer, count, "noncoherent", UNSET);
    if (variable->storage == STORAGE_OUTPUT)
        glsl_capture_layout(printer, count, qualifiers, is_member);
}

static void image_layout(Printer *printer, unsigned *count, const Type *type, const Qualifiers *qualifiers) {
    static const bool in_es[FORMAT_COUNT] = {
        false,
#define FORMAT(id, name, scalar, in_es) in_es,
#include "ir/formats.def"
#undef FORMAT
    };
    bool is_image = type->kind == TYPE_IMAGE && type->image.dimension != DIMENSION_SUBPASS;
    if (qualifiers->flags & (QUALIFIER_BINDLESS | QUALIFIER_BOUND)) {
        glsl_need_source_extensions(printer, "bindless_sampler");
        glsl_layout_item(printer, count, qualifiers->flags & QUALIFIER_BINDLESS ? "bindless_" : "bound_", UNSET);
        glsl_print(printer, is_image ? "image" : "sampler");
    }
    if (!is_image)
        return;
    if (!qualifiers->format && (printer->target.dialect.es || !(qualifiers->flags & QUALIFIER_WRITEONLY)))
        glsl_need(printer, GLSL_FORMATLESS_LOADS);
    if (qualifiers->format && !in_es[qualifiers->format])
        glsl_need(printer, GLSL_IMAGE_FORMATS);
    if (qualifiers->format)
        glsl_layout_item(printer, count, format_keyword(qualifiers->format), UNSET);
}

static void find_image_accesses(Printer *printer) {
    printer->image_accesses = NEW_ARRAY(printer->arena, uint8_t, printer->module->globals.count);
    FOR_EACH_FUNCTION (function, printer->module)
        FOR_EACH_INST (value, function) {
            const Inst *inst = &function->body.insts[value];
            if (inst->op != OP_IMAGE_LOAD && inst->op != OP_IMAGE_STORE)
                continue;
            Value image = place_root(function, operand(inst, TEXTURE_SAMPLER));
            if (is_global(image))
                printer->image_accesses[image & ~GLOBAL_VALUE] |= inst->op == OP_IMAGE_LOAD ? USE_READ : USE_WRITTEN;
        }
}

/* ES 3.10, 4.9: only an image of one 32-bit component may be both read and written. */
static uint32_t image_access(Printer *printer, const Variable *variable) {
    ImageFormat format = variable->qualifiers.format;
    if (!printer->target.dialect.es || !format || format == FORMAT_R32F || format == FORMAT_R32I ||
        format == FORMAT_R32UI || variable->qualifiers.flags & (QUALIFIER_READONLY | QUALIFIER_WRITEONLY))
        return 0;
    if (!printer->image_accesses)
        find_image_accesses(printer);
    unsigned accesses = printer->image_accesses[variable->value & ~GLOBAL_VALUE];
    if (accesses == (USE_READ | USE_WRITTEN))
        glsl_refuse(printer, arena_printf(printer->arena, "an image of format %s that is both read and written",
                                          format_keyword(format)));
    return accesses == USE_READ ? QUALIFIER_READONLY : QUALIFIER_WRITEONLY;
}

/* ---- Declarations ---- */

/* The array by vertex takes its size from the stage's layout. */
static void print_dimensions(Printer *printer, const Variable *variable) {
    if (is_unsized_array(variable->type))
        glsl_refuse(printer, "arrays of resources that are sized at run time");
    if (variable->per_vertex)
        glsl_print(printer, "[]");
    if (variable->per_vertex && variable->type->element->kind == TYPE_ARRAY)
        glsl_need(printer, GLSL_ARRAYS_OF_ARRAYS);
    glsl_dimensions(printer, variable->per_vertex ? variable->type->element : variable->type);
}

static void declare_private(Printer *printer, const Variable *variable) {
    bool is_shared = variable->storage == STORAGE_SHARED;
    if (is_shared && (variable->initializer || without_arrays(variable->type)->kind == TYPE_BLOCK))
        glsl_refuse(printer, "shared blocks, or shared variables with initializers");
    if (is_shared)
        glsl_print(printer, "shared ");
    else if (variable->qualifiers.flags & QUALIFIER_READONLY && variable->initializer &&
             glsl_can_initialize(printer, variable->initializer))
        glsl_print(printer, "const ");
    glsl_declarator(printer, variable->type, variable->qualifiers.precision,
                    *glsl_global_name(printer, variable->value));
    if (variable->initializer)
        glsl_initializer(printer, variable->value, variable->initializer);
    glsl_print(printer, ";\n");
}

static void declare_loose(Printer *printer, const Variable *variable) {
    const Qualifiers *qualifiers = &variable->qualifiers;
    const Type *element = without_arrays(variable->type);
    unsigned count = 0;
    if (is_varying(variable)) {
        check_varying(printer, variable, variable->type);
        varying_layout(printer, &count, variable, qualifiers);
    } else if (element->kind == TYPE_ATOMIC_COUNTER) {
        glsl_layout_item(printer, &count, "binding", qualifiers->binding);
        glsl_layout_item(printer, &count, "offset", qualifiers->offset);
    } else if (element->kind != TYPE_BLOCK) {
        layout_number(printer, &count, "location", qualifiers->location, GLSL_UNIFORM_LOCATIONS);
        layout_number(printer, &count, "binding", qualifiers->binding, GLSL_BINDINGS);
    }
    image_layout(printer, &count, element, qualifiers);
    glsl_layout_end(printer, count);
    glsl_flags(printer,
               flags_to_state(printer, variable, variable->type, qualifiers->flags) | image_access(printer, variable));
    glsl_print(printer, "%s%s ", element->kind == TYPE_SUBROUTINE ? "subroutine " : "",
               storage_word(printer, variable));
    glsl_declarator(printer, element, qualifiers->precision, *glsl_global_name(printer, variable->value));
    print_dimensions(printer, variable);
    if (variable->initializer && variable->storage == STORAGE_UNIFORM && !printer->target.dialect.es) {
        glsl_print(printer, " = ");
        glsl_constant(printer, variable->initializer, PRECEDENCE_ANY);
    }
    glsl_print(printer, ";\n");
}

static void declare_members_alone(Printer *printer, const Variable *variable) {
    const Type *block = variable->type;
    FOR_RANGE (i, block->length) {
        const Member *member = &block->members[i];
        if (is_varying(variable))
            check_varying(printer, variable, member->type);
        glsl_flags(printer, flags_to_state(printer, variable, member->type, member->qualifiers.flags));
        glsl_print(printer, "%s ", storage_word(printer, variable));
        glsl_declarator(printer, member->type, member->qualifiers.precision,
                        arena_printf(printer->arena, "%s%s", *glsl_global_name(printer, variable->value),
                                     glsl_member_name(printer, member)));
        glsl_print(printer, ";\n");
    }
}

/* `shared` and `packed` are given the layout that the reflection reports. */
static Packing stated_packing(const Variable *variable) {
    Packing packing = without_arrays(variable->type)->packing;
    return variable->storage == STORAGE_BUFFER && (packing == PACKING_STD430 || packing == PACKING_SCALAR)
               ? PACKING_STD430
               : PACKING_STD140;
}

static bool is_laid_out_alike(const Type *type, Packing first, Packing second, bool row_major) {
    if (type->kind == TYPE_MATRIX)
        return matrix_stride(type, first, row_major) == matrix_stride(type, second, row_major);
    if (type->kind == TYPE_ARRAY)
        return array_stride(type, first, row_major) == array_stride(type, second, row_major) &&
               is_laid_out_alike(type->element, first, second, row_major);
    uint32_t first_end = 0, second_end = 0;
    FOR_RANGE (i, is_record(type) ? type->length : 0)
        if (place_member(&type->members[i], first, row_major, &first_end) !=
                place_member(&type->members[i], second, row_major, &second_end) ||
            !is_laid_out_alike(type->members[i].type, first, second, row_major))
            return false;
    return true;
}

/* The ends of what has been declared of a block: as the source has it, and as the target will see it. */
typedef struct Ends {
    uint32_t source, target;
} Ends;

/* Gives the offset that the member must state, or UNSET. Where the target cannot, padding stands before it. */
static int32_t reach_offset(Printer *printer, const Variable *variable, const Member *member, Ends *ends) {
    Packing source = without_arrays(variable->type)->packing, target = stated_packing(variable);
    Member plain = *member;
    plain.qualifiers.offset = plain.qualifiers.alignment = UNSET;
    uint32_t offset = place_member(member, source, false, &ends->source), start = ends->target;
    uint32_t natural = place_member(&plain, target, false, &ends->target);
    bool row_major = member_is_row_major(member, false);
    if (offset < natural || offset % type_extent(member->type, target, row_major).alignment ||
        (source != target && source <= PACKING_SCALAR && !is_laid_out_alike(member->type, source, target, row_major)))
        glsl_refuse(printer, arena_printf(printer->arena, "the layout of the member '%s'", member->name));
    ends->target += offset - natural;
    if (offset == natural)
        return UNSET;
    if (target_has(printer, GLSL_ENHANCED_LAYOUTS))
        return (int32_t)offset;
    while (start < offset) {
        uint32_t vectors = start % 16 ? 0 : (offset - start) / 16;
        glsl_print(printer, vectors ? "    vec4 swz_padding_%s_%u[%u];\n" : "    float swz_padding_%s_%u;\n",
                   without_arrays(variable->type)->name, start, vectors);
        start += vectors ? vectors * 16 : 4;
    }
    return UNSET;
}

static void declare_member(Printer *printer, const Variable *variable, const Member *member, Ends *ends) {
    const Qualifiers *qualifiers = &member->qualifiers;
    int32_t offset = is_varying(variable) ? UNSET : reach_offset(printer, variable, member, ends);
    unsigned count = 0;
    glsl_print(printer, "    ");
    if (is_varying(variable))
        varying_layout(printer, &count, variable, qualifiers);
    if (offset != UNSET)
        glsl_layout_item(printer, &count, "offset", offset);
    if (qualifiers->flags & QUALIFIER_ROW_MAJOR && member->type->contents & HOLDS_MATRIX)
        glsl_layout_item(printer, &count, "row_major", UNSET);
    image_layout(printer, &count, without_arrays(member->type), qualifiers);
    glsl_layout_end(printer, count);
    glsl_flags(printer, flags_to_state(printer, variable, member->type, qualifiers->flags) &
                            ~(variable->qualifiers.flags & QUALIFIER_PATCH));
    glsl_declarator(printer, member->type, qualifiers->precision, glsl_member_name(printer, member));
    glsl_print(printer, ";\n");
}

static void declare_block(Printer *printer, const Variable *variable) {
    const Type *block = without_arrays(variable->type);
    unsigned count = 0;
    if (is_varying(variable)) {
        glsl_need(printer, GLSL_VARYING_BLOCKS);
        varying_layout(printer, &count, variable, &variable->qualifiers);
    } else {
        if (variable->storage == STORAGE_BUFFER)
            glsl_need(printer, GLSL_BUFFERS);
        glsl_layout_item(printer, &count, stated_packing(variable) == PACKING_STD430 ? "std430" : "std140", UNSET);
        layout_number(printer, &count, "binding", variable->qualifiers.binding, GLSL_BINDINGS);
    }
    glsl_layout_end(printer, count);
    glsl_flags(printer, variable->qualifiers.flags & QUALIFIER_PATCH);
    glsl_print(printer, "%s %s {\n", storage_keyword(variable->storage), block->name);
    Ends ends = {0};
    FOR_RANGE (i, block->length)
        declare_member(printer, variable, &block->members[i], &ends);
    glsl_print(printer, *variable->name ? "} %s" : "}", *glsl_global_name(printer, variable->value));
    print_dimensions(printer, variable);
    glsl_print(printer, ";\n");
}

void glsl_declare_variables(Printer *printer) {
    FOR_EACH_VARIABLE (variable, printer->module) {
        const Type *element = without_arrays(variable->type);
        bool lacks_functions =
            element->kind == TYPE_SUBROUTINE && !string_map_get(&printer->subroutine_types, element->name);
        if (variable->qualifiers.builtin || is_old_fragment_output(printer, variable) || lacks_functions)
            continue;
        printer->position = variable->position;
        if (variable->storage > STORAGE_SHARED)
            glsl_refuse(printer, storage_keyword(variable->storage));
        if (variable->storage == STORAGE_PRIVATE || variable->storage == STORAGE_SHARED)
            declare_private(printer, variable);
        else if (element->kind != TYPE_BLOCK || glsl_block_style(printer, variable) == AS_STRUCT)
            declare_loose(printer, variable);
        else if (glsl_block_style(printer, variable) == AS_MEMBERS)
            declare_members_alone(printer, variable);
        else
            declare_block(printer, variable);
    }
}
