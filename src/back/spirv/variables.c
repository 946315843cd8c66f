/* Global variables, and the decorations that qualifiers give. */
#include "back/spirv/writer.h"

#define DECORATE(writer, id, index, ...) spirv_decorate(writer, id, index, WORDS(__VA_ARGS__))

static void emit_decoration(Writer *writer, SpvOp op, Id id, int32_t index, const uint32_t *words, uint32_t count) {
    uint32_t *out = spirv_begin(writer, SECTION_DECORATIONS, op, count + (index == UNSET ? 1 : 2));
    *out++ = id;
    if (index != UNSET)
        *out++ = (uint32_t)index;
    FOR_RANGE (i, count)
        out[i] = words[i];
}

void spirv_decorate(Writer *writer, Id id, int32_t index, const uint32_t *words, uint32_t count) {
    emit_decoration(writer, index == UNSET ? SpvOpDecorate : SpvOpMemberDecorate, id, index, words, count);
}

static void decorate_number(Writer *writer, Id id, int32_t index, SpvDecoration decoration, int32_t number) {
    if (number != UNSET)
        DECORATE(writer, id, index, decoration, (uint32_t)number);
}

typedef struct FlagRow {
    uint32_t flags;
    uint16_t decoration, capability;
} FlagRow;

static void decorate_flags(Writer *writer, Id id, int32_t index, uint32_t flags, const FlagRow *rows, size_t count) {
    for (const FlagRow *row = rows; flags && row < rows + count; row++) {
        if (!(flags & row->flags))
            continue;
        DECORATE(writer, id, index, row->decoration);
        if (row->capability)
            spirv_capability(writer, row->capability);
    }
}

void spirv_decorate_memory(Writer *writer, Id id, int32_t index, uint32_t flags) {
    /* Under Vulkan's memory model, each access says the last two for itself. */
    static const FlagRow rows[] = {
        {QUALIFIER_RESTRICT, SpvDecorationRestrict},
        {QUALIFIER_READONLY, SpvDecorationNonWritable},
        {QUALIFIER_WRITEONLY, SpvDecorationNonReadable},
        {QUALIFIER_VOLATILE, SpvDecorationVolatile},
        {QUALIFIER_VOLATILE | QUALIFIER_COHERENT | QUALIFIER_DEVICE_COHERENT | QUALIFIER_QUEUE_FAMILY_COHERENT |
             QUALIFIER_WORKGROUP_COHERENT | QUALIFIER_SUBGROUP_COHERENT | QUALIFIER_SHADER_CALL_COHERENT,
         SpvDecorationCoherent},
    };
    decorate_flags(writer, id, index, flags, rows, COUNT_OF(rows) - (writer->memory_model ? 2 : 0));
}

void spirv_decorate_precision(Writer *writer, Id id, int32_t index, const Type *type, Precision precision) {
    if (precision != PRECISION_LOW && precision != PRECISION_MEDIUM)
        return;
    type = without_arrays(type);
    bool has_texels = type->kind == TYPE_SAMPLER || type->kind == TYPE_TEXTURE || type->kind == TYPE_IMAGE;
    if ((is_numeric(type) || has_texels) && type->scalar != SCALAR_BOOL && scalar_bits(type->scalar) == 32)
        DECORATE(writer, id, index, SpvDecorationRelaxedPrecision);
}

/* SPV_KHR_physical_storage_buffer wants to be told, of each variable and parameter that holds a pointer. */
void spirv_decorate_aliasing(Writer *writer, Id id, const Type *type, uint32_t flags, bool is_place) {
    if (LIKELY(!(type->contents & HOLDS_POINTER)) || without_arrays(type)->kind != TYPE_POINTER)
        return;
    if (flags & QUALIFIER_RESTRICT)
        SPIRV_DECORATE(writer, id, is_place ? SpvDecorationRestrictPointer : SpvDecorationRestrict);
    else
        SPIRV_DECORATE(writer, id, is_place ? SpvDecorationAliasedPointer : SpvDecorationAliased);
}

static void write_annotation(Writer *writer, Id id, int32_t index, const Annotation *annotation) {
    bool takes_ids = annotation->kind == ANNOTATE_DECORATION_ID || annotation->kind == ANNOTATE_EXECUTION_MODE_ID;
    WordArray words = {0};
    if (annotation->kind == ANNOTATE_EXECUTION_MODE_ID)
        array_push(writer->arena, &words, writer->entry_point);
    array_push(writer->arena, &words, annotation->number);
    FOR_RANGE (i, annotation->operand_count) {
        if (takes_ids) {
            Id operand_id = spirv_value(writer, annotation->operands[i]);
            array_push(writer->arena, &words, operand_id);
        } else {
            spirv_append_literal(writer, &words, annotation->operands[i]);
        }
    }
    switch (annotation->kind) {
    case ANNOTATE_DECORATION: spirv_decorate(writer, id, index, words.items, words.count); break;
    case ANNOTATE_DECORATION_ID:
        if (index != UNSET)
            spirv_refuse(writer, "spirv_decorate_id on a member");
        emit_decoration(writer, SpvOpDecorateId, id, index, words.items, words.count);
        break;
    case ANNOTATE_DECORATION_STRING:
        emit_decoration(writer, index == UNSET ? SpvOpDecorateString : SpvOpMemberDecorateString, id, index,
                        words.items, words.count);
        break;
    case ANNOTATE_EXECUTION_MODE: spirv_mode(writer, words.items, words.count); break;
    case ANNOTATE_EXECUTION_MODE_ID:
        spirv_emit(writer, SECTION_MODES, SpvOpExecutionModeId, words.items, words.count);
        break;
    case ANNOTATE_CAPABILITY: spirv_capability(writer, annotation->number); break;
    case ANNOTATE_EXTENSION:
        spirv_extension(writer, name_text(writer->module, origin_of(writer->function, annotation->operands[0])->name));
        break;
    case ANNOTATE_STORAGE_CLASS: break;
    }
}

void spirv_annotate(Writer *writer, Id id, int32_t index, const Annotation *annotations) {
    for (; annotations; annotations = annotations->next)
        write_annotation(writer, id, index, annotations);
}

/* ---- Inputs and outputs ---- */

/* What a ray stage's subgroup, or a fragment's being a helper, can change into while the shader runs. */
static bool is_volatile_builtin(const Writer *writer, SpvBuiltIn builtin) {
    if (builtin == SpvBuiltInHelperInvocation)
        return writer->version >= 160;
    if (writer->module->stage < SWZ_STAGE_RAY_GENERATION || writer->module->stage == SWZ_STAGE_ANY_HIT)
        return false;
    return builtin == SpvBuiltInSubgroupSize || builtin == SpvBuiltInSubgroupLocalInvocationId ||
           (builtin >= SpvBuiltInSubgroupEqMask && builtin <= SpvBuiltInSubgroupLtMask) ||
           builtin == SpvBuiltInWarpIDNV || builtin == SpvBuiltInSMIDNV ||
           (builtin == SpvBuiltInRayTmaxKHR && writer->module->stage == SWZ_STAGE_INTERSECTION);
}

static void decorate_layer(Writer *writer, Id id, int32_t index) {
    const Modes *modes = &writer->module->modes;
    if (has_mode(modes, MODE_VIEWPORT_RELATIVE)) {
        spirv_capability(writer, SpvCapabilityShaderViewportMaskNV);
        DECORATE(writer, id, index, SpvDecorationViewportRelativeNV);
    }
    if (has_mode(modes, MODE_SECONDARY_VIEW_OFFSET)) {
        spirv_capability(writer, SpvCapabilityShaderStereoViewNV);
        decorate_number(writer, id, index, SpvDecorationSecondaryViewportRelativeNV,
                        modes->values[MODE_SECONDARY_VIEW_OFFSET]);
    }
}

/* Gives the QualifierFlags that the built-in implies. */
static uint32_t decorate_builtin(Writer *writer, Id id, int32_t index, const Member *what, Storage storage) {
    Builtin builtin = what->qualifiers.builtin;
    if (builtin == BUILTIN_SPELLED)
        return 0;
    if (builtin == BUILTIN_LAYER && storage == STORAGE_OUTPUT)
        decorate_layer(writer, id, index);
    SpvBuiltIn number = spirv_builtin(writer, builtin, what->name);
    DECORATE(writer, id, index, SpvDecorationBuiltIn, number);
    if (index == UNSET || !is_optional_builtin(builtin))
        spirv_use_builtin(writer, builtin);
    if (builtin == BUILTIN_FRAG_DEPTH)
        SPIRV_MODE(writer, SpvExecutionModeDepthReplacing);
    uint32_t flags = is_volatile_builtin(writer, number) ? QUALIFIER_VOLATILE : 0;
    if (builtin == BUILTIN_TESS_LEVEL_OUTER || builtin == BUILTIN_TESS_LEVEL_INNER)
        flags |= QUALIFIER_PATCH;
    if (writer->module->stage == SWZ_STAGE_FRAGMENT && storage == STORAGE_INPUT && what->type->contents & HOLDS_INTEGER)
        flags |= QUALIFIER_FLAT;
    return flags;
}

/* `what` is a member, or a variable seen as one. Gives its flags. */
static uint32_t decorate_varying(Writer *writer, Id id, int32_t index, const Member *what, Storage storage) {
    static const FlagRow rows[] = {
        {QUALIFIER_FLAT, SpvDecorationFlat},
        {QUALIFIER_NOPERSPECTIVE, SpvDecorationNoPerspective},
        {QUALIFIER_CENTROID, SpvDecorationCentroid},
        {QUALIFIER_SAMPLE, SpvDecorationSample, SpvCapabilitySampleRateShading},
        {QUALIFIER_PATCH, SpvDecorationPatch},
        {QUALIFIER_INVARIANT, SpvDecorationInvariant},
        {QUALIFIER_PER_VERTEX, SpvDecorationPerVertexKHR, SpvCapabilityFragmentBarycentricKHR},
        {QUALIFIER_PER_PRIMITIVE, SpvDecorationPerPrimitiveEXT, SpvCapabilityMeshShadingEXT},
        {QUALIFIER_PER_VIEW, SpvDecorationPerViewNV, SpvCapabilityMeshShadingNV},
        {QUALIFIER_EXPLICIT_INTERPOLATION, SpvDecorationExplicitInterpAMD},
    };
    const Qualifiers *qualifiers = &what->qualifiers;
    uint32_t flags = qualifiers->flags;
    const Type *element = without_arrays(what->type);
    if (element->contents & HOLDS_POINTER ||
        (is_numeric(element) && element->scalar >= SCALAR_E2M1 && element->scalar <= SCALAR_BFLOAT16))
        spirv_refuse(writer,
                     arena_printf(writer->arena, "an input or output of type '%s'", type_name(writer->arena, element)));
    if (qualifiers->builtin && qualifiers->builtin != BUILTIN_BLOCK)
        flags |= decorate_builtin(writer, id, index, what, storage);
    else
        decorate_number(writer, id, index, SpvDecorationLocation, qualifiers->location);
    if (qualifiers->component > 0)
        decorate_number(writer, id, index, SpvDecorationComponent, qualifiers->component);
    if (qualifiers->index > 0)
        decorate_number(writer, id, index, SpvDecorationIndex, qualifiers->index);
    if (flags & QUALIFIER_FETCHED)
        spirv_refuse(writer, "a fragment output that reads the framebuffer");
    if (flags & QUALIFIER_EXPLICIT_INTERPOLATION)
        spirv_extension(writer, "SPV_AMD_shader_explicit_vertex_parameter");
    if (flags & QUALIFIER_VOLATILE && !writer->memory_model)
        DECORATE(writer, id, index, SpvDecorationVolatile);
    /* Vulkan forbids interpolation where nothing is interpolated. */
    if (writer->module->stage == (storage == STORAGE_INPUT ? SWZ_STAGE_VERTEX : SWZ_STAGE_FRAGMENT))
        flags &= ~(uint32_t)(QUALIFIERS_INTERPOLATION | QUALIFIERS_AUXILIARY);
    decorate_flags(writer, id, index, flags, rows, COUNT_OF(rows));
    return flags;
}

static bool has_located_member(const Type *block) {
    FOR_RANGE (i, block->length)
        if (block->members[i].qualifiers.location != UNSET)
            return true;
    return false;
}

static void decorate_varying_block(Writer *writer, Id id, const Variable *variable) {
    const Type *block = without_arrays(variable->type);
    bool by_member = has_located_member(block);
    int32_t location = variable->qualifiers.location;
    FOR_RANGE (i, block->length) {
        Member member = block->members[i];
        if (by_member && member.qualifiers.location == UNSET)
            member.qualifiers.location = location;
        if (by_member)
            location = member.qualifiers.location + (int32_t)location_count(member.type, false);
        member.qualifiers.flags &= ~(uint32_t)QUALIFIER_PER_VERTEX;
        decorate_varying(writer, id, (int32_t)i, &member, variable->storage);
        if (variable->storage == STORAGE_OUTPUT && has_mode(&writer->module->modes, MODE_XFB))
            decorate_number(writer, id, (int32_t)i, SpvDecorationOffset, member.qualifiers.xfb_offset);
    }
}

/* The qualifiers that say where the output, or the first captured member of its block, is captured; or NULL. */
static const Qualifiers *capture_of(const Variable *variable) {
    const Type *block = without_arrays(variable->type);
    if (block->kind != TYPE_BLOCK)
        return variable->qualifiers.xfb_offset == UNSET ? NULL : &variable->qualifiers;
    FOR_RANGE (i, block->length)
        if (block->members[i].qualifiers.xfb_offset != UNSET)
            return &block->members[i].qualifiers;
    return NULL;
}

static void decorate_capture(Writer *writer, Id id, const Variable *variable) {
    const Modes *modes = &writer->module->modes;
    if (variable->qualifiers.stream > 0) {
        spirv_capability(writer, SpvCapabilityGeometryStreams);
        decorate_number(writer, id, UNSET, SpvDecorationStream, variable->qualifiers.stream);
    }
    const Qualifiers *capture = has_mode(modes, MODE_XFB) ? capture_of(variable) : NULL;
    if (!capture)
        return;
    int32_t buffer = MAX(capture->xfb_buffer, 0);
    decorate_number(writer, id, UNSET, SpvDecorationXfbBuffer, buffer);
    decorate_number(writer, id, UNSET, SpvDecorationXfbStride, mode_or(modes, MODE_XFB_STRIDE_0 + buffer, UNSET));
    if (capture == &variable->qualifiers)
        decorate_number(writer, id, UNSET, SpvDecorationOffset, capture->xfb_offset);
}

static void decorate_interface_variable(Writer *writer, Slot *slot, const Variable *variable) {
    Member what = {variable->name, variable->type, variable->position, variable->qualifiers};
    const Type *block = without_arrays(variable->type);
    if (block->kind == TYPE_BLOCK) {
        /* These say whether the variable's outer array is by vertex. The members have the rest. */
        what.qualifiers.flags &= QUALIFIER_PATCH | QUALIFIER_PER_VERTEX;
        if (has_located_member(block))
            what.qualifiers.location = UNSET;
    }
    slot->flags |= decorate_varying(writer, slot->id, UNSET, &what, variable->storage);
    if (variable->storage == STORAGE_OUTPUT)
        decorate_capture(writer, slot->id, variable);
}

/* ---- Resources ---- */

static void decorate_resource(Writer *writer, const Slot *slot, const Variable *variable) {
    const Qualifiers *qualifiers = &variable->qualifiers;
    Id id = slot->id;
    if (writer->vulkan_version) {
        if (slot->storage_class == SpvStorageClassUniformConstant && !is_opaque(without_arrays(variable->type)) &&
            without_arrays(variable->type)->kind != TYPE_SPIRV)
            spirv_refuse(writer, "a uniform outside a block");
        decorate_number(writer, id, UNSET, SpvDecorationDescriptorSet, MAX(qualifiers->set, 0));
        decorate_number(writer, id, UNSET, SpvDecorationBinding, MAX(qualifiers->binding, 0));
        decorate_number(writer, id, UNSET, SpvDecorationInputAttachmentIndex, qualifiers->input_attachment);
    } else {
        decorate_number(writer, id, UNSET, SpvDecorationBinding, qualifiers->binding);
        if (slot->storage_class == SpvStorageClassUniformConstant)
            decorate_number(writer, id, UNSET, SpvDecorationLocation, qualifiers->location);
        if (slot->storage_class == SpvStorageClassAtomicCounter)
            decorate_number(writer, id, UNSET, SpvDecorationOffset, qualifiers->offset);
    }
    if (writer->vulkan_version && variable->type->kind == TYPE_ARRAY && variable->type->element->kind == TYPE_ARRAY)
        spirv_refuse(writer, "an array of arrays of resources");
    if (is_unsized_array(variable->type))
        spirv_capability(writer, SpvCapabilityRuntimeDescriptorArray);
    /* These two are only promises, and are not allowed on an array of arrays. */
    uint32_t dropped = variable->type->depth > 1 ? QUALIFIER_READONLY | QUALIFIER_WRITEONLY : 0;
    if (without_arrays(variable->type)->kind == TYPE_IMAGE || without_arrays(variable->type)->kind == TYPE_TENSOR)
        spirv_decorate_memory(writer, id, UNSET, qualifiers->flags & ~dropped);
}

/* GL_EXT_shared_memory_block: all such blocks start at the same address, and leave no room for anything else. */
static void decorate_shared(Writer *writer, const Slot *slot) {
    if (slot->form.layout == LAYOUT_EXPLICIT) {
        spirv_capability(writer, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
        SPIRV_DECORATE(writer, slot->id, SpvDecorationAliased);
    } else {
        writer->has_plain_shared = true;
    }
    if (writer->has_plain_shared && spirv_has_capability(writer, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR))
        spirv_refuse(writer, "shared blocks beside other shared variables");
}

/* ---- All variables ---- */

static SpvStorageClass storage_class_of(Writer *writer, const Variable *variable) {
    static const uint16_t classes[] = {
        [STORAGE_PRIVATE] = SpvStorageClassPrivate,
        [STORAGE_INPUT] = SpvStorageClassInput,
        [STORAGE_OUTPUT] = SpvStorageClassOutput,
        [STORAGE_UNIFORM] = SpvStorageClassUniform,
        [STORAGE_PUSH_CONSTANT] = SpvStorageClassPushConstant,
        [STORAGE_BUFFER] = SpvStorageClassUniform,
        [STORAGE_SHARED] = SpvStorageClassWorkgroup,
        [STORAGE_TASK_PAYLOAD] = SpvStorageClassTaskPayloadWorkgroupEXT,
        [STORAGE_RAY_PAYLOAD] = SpvStorageClassRayPayloadKHR,
        [STORAGE_INCOMING_RAY_PAYLOAD] = SpvStorageClassIncomingRayPayloadKHR,
        [STORAGE_HIT_ATTRIBUTE] = SpvStorageClassHitAttributeKHR,
        [STORAGE_CALLABLE_DATA] = SpvStorageClassCallableDataKHR,
        [STORAGE_INCOMING_CALLABLE_DATA] = SpvStorageClassIncomingCallableDataKHR,
        [STORAGE_SHADER_RECORD] = SpvStorageClassShaderRecordBufferKHR,
        [STORAGE_HIT_OBJECT_ATTRIBUTE] = SpvStorageClassHitObjectAttributeEXT,
        [STORAGE_TILE_IMAGE] = SpvStorageClassTileImageEXT,
    };
    for (const Annotation *annotation = variable->qualifiers.annotations; annotation; annotation = annotation->next)
        if (annotation->kind == ANNOTATE_STORAGE_CLASS)
            return annotation->number;
    const Type *element = without_arrays(variable->type);
    if (variable->storage == STORAGE_UNIFORM && element->kind != TYPE_BLOCK)
        return element->kind == TYPE_ATOMIC_COUNTER ? SpvStorageClassAtomicCounter : SpvStorageClassUniformConstant;
    if (variable->storage == STORAGE_BUFFER && writer->storage_buffer_class) {
        spirv_use_storage_buffer_class(writer);
        return SpvStorageClassStorageBuffer;
    }
    if (variable->storage == STORAGE_HIT_OBJECT_ATTRIBUTE &&
        module_has_extension(writer->module, "GL_NV_shader_invocation_reorder"))
        return SpvStorageClassHitObjectAttributeNV;
    return classes[variable->storage];
}

static bool is_varying(const Variable *variable) {
    return variable->storage == STORAGE_INPUT || variable->storage == STORAGE_OUTPUT;
}

static Form form_of(const Variable *variable) {
    const Type *element = without_arrays(variable->type);
    if (is_varying(variable))
        return (Form){LAYOUT_INTERFACE};
    bool in_memory = variable->storage <= STORAGE_SHARED || variable->storage == STORAGE_SHADER_RECORD;
    if (element->kind == TYPE_BLOCK && in_memory && variable->storage != STORAGE_PRIVATE)
        return block_form(element);
    return (Form){.format = variable->qualifiers.format};
}

static void declare_block(Writer *writer, const Variable *variable, const Slot *slot) {
    bool buffer_block = variable->storage == STORAGE_BUFFER && slot->storage_class == SpvStorageClassUniform;
    Id id = spirv_declare_block(writer, without_arrays(variable->type), slot->form,
                                buffer_block ? SpvDecorationBufferBlock : SpvDecorationBlock);
    if (id && is_varying(variable))
        decorate_varying_block(writer, id, variable);
}

void spirv_define_variable(Writer *writer, const Variable *variable) {
    const Qualifiers *qualifiers = &variable->qualifiers;
    Position position = writer->position;
    if (variable->position)
        writer->position = variable->position;
    Slot *slot = spirv_slot(writer, variable->value);
    *slot = (Slot){.flags = qualifiers->flags,
                   .form = form_of(variable),
                   .storage_class = (uint16_t)storage_class_of(writer, variable)};
    if (variable->storage == STORAGE_SHARED)
        slot->flags |= QUALIFIER_WORKGROUP_COHERENT;
    if (qualifiers->flags & QUALIFIER_BINDLESS)
        spirv_refuse(writer, "bindless samplers and images");
    if (variable->storage == STORAGE_SHADER_RECORD && variable->type->contents & HOLDS_UNSIZED_ARRAY)
        spirv_refuse(writer, "an unsized array in a shader record");
    if (variable->storage == STORAGE_SHARED && variable->initializer && variable->type->contents & HOLDS_POINTER)
        spirv_refuse(writer, "an initializer for a shared buffer reference");
    if (slot->form.layout != LAYOUT_VALUE) {
        if (is_narrow(variable->type))
            spirv_narrow_storage(writer, variable->type, variable->storage);
        if (without_arrays(variable->type)->kind == TYPE_BLOCK)
            declare_block(writer, variable, slot);
    }

    if (UNLIKELY(qualifiers->flags & QUALIFIER_DESCRIPTOR_HEAP)) {
        slot->id = spirv_heap(writer, without_arrays(variable->type)->kind == TYPE_SAMPLER_STATE);
        writer->position = position;
        return;
    }
    Id type = spirv_pointer_type(writer, slot->storage_class, spirv_type_in_form(writer, variable->type, slot->form));
    Id initializer = variable->initializer ? spirv_value(writer, variable->initializer) : 0;
    Id id = slot->id = spirv_new_id(writer);
    spirv_emit(writer, SECTION_GLOBALS, SpvOpVariable, (uint32_t[]){type, id, slot->storage_class, initializer},
               initializer ? 4 : 3);
    if (writer->version >= 140 || is_varying(variable))
        array_push(writer->arena, &writer->interface, id);

    spirv_name(writer, id, variable->name);
    spirv_decorate_precision(writer, id, UNSET, variable->type, qualifiers->precision);
    spirv_decorate_aliasing(writer, id, variable->type, qualifiers->flags, true);
    if (is_varying(variable)) {
        decorate_interface_variable(writer, slot, variable);
    } else if (variable->storage == STORAGE_UNIFORM || variable->storage == STORAGE_BUFFER) {
        decorate_resource(writer, slot, variable);
    } else if (variable->storage == STORAGE_TILE_IMAGE ||
               ((writer->nv_rays || qualifiers->annotations) && variable->storage > STORAGE_TASK_PAYLOAD)) {
        decorate_number(writer, id, UNSET, SpvDecorationLocation, qualifiers->location);
    } else if (variable->storage == STORAGE_SHARED) {
        decorate_shared(writer, slot);
    }
    spirv_annotate(writer, id, UNSET, qualifiers->annotations);
    writer->position = position;
}

static bool is_kept_builtin(const Writer *writer, const Variable *variable) {
    const Modes *modes = &writer->module->modes;
    Builtin builtin = variable->qualifiers.builtin;
    /* Naming these turns on sample shading. */
    if (builtin == BUILTIN_SAMPLE_ID || builtin == BUILTIN_SAMPLE_POSITION)
        return variable->use.flags;
    bool moves_layers = has_mode(modes, MODE_VIEWPORT_RELATIVE) || has_mode(modes, MODE_SECONDARY_VIEW_OFFSET);
    return variable->storage == STORAGE_OUTPUT && (capture_of(variable) || (builtin == BUILTIN_LAYER && moves_layers));
}

/* Whether the variable matters even if no code names it. */
static bool is_kept(const Writer *writer, const Variable *variable, bool keep_all) {
    /* Such a shader hands its inputs on without any code. */
    if (variable->per_vertex && module_has_extension(writer->module, "GL_NV_geometry_shader_passthrough"))
        return true;
    if (variable->qualifiers.builtin)
        return is_kept_builtin(writer, variable);
    switch (variable->storage) {
    case STORAGE_OUTPUT:
    case STORAGE_TASK_PAYLOAD: return true;
    case STORAGE_INPUT: return keep_all || !writer->vulkan_version || variable->qualifiers.flags & QUALIFIER_SAMPLE;
    /* An OpenGL host may set whatever the reflection lists. */
    case STORAGE_UNIFORM:
    case STORAGE_BUFFER: return keep_all || writer->job->options->keep_unused_resources || !writer->vulkan_version;
    /* NV's instructions name these by their locations. */
    case STORAGE_RAY_PAYLOAD:
    case STORAGE_CALLABLE_DATA: return writer->nv_rays;
    default: return false;
    }
}

void spirv_define_kept_variables(Writer *writer) {
    const Module *module = writer->module;
    bool keep_all = writer->job->options->optimization == SWZ_OPTIMIZE_NONE;
    FOR_EACH_VARIABLE (variable, module)
        if (is_kept(writer, variable, keep_all))
            spirv_value(writer, variable->value);
    if (keep_all)
        FOR_RANGE (i, module->globals.count)
            if (module->globals.insts[i].op == OP_SPEC_CONSTANT)
                spirv_value(writer, i | GLOBAL_VALUE);
}
