/* The entry point, its execution modes, and the memory model. */
#include "back/spirv/writer.h"

static const struct {
    uint16_t model, capability;
} stages[SWZ_STAGE_COUNT] = {
    [SWZ_STAGE_VERTEX] = {SpvExecutionModelVertex, SpvCapabilityShader},
    [SWZ_STAGE_TESS_CONTROL] = {SpvExecutionModelTessellationControl, SpvCapabilityTessellation},
    [SWZ_STAGE_TESS_EVALUATION] = {SpvExecutionModelTessellationEvaluation, SpvCapabilityTessellation},
    [SWZ_STAGE_GEOMETRY] = {SpvExecutionModelGeometry, SpvCapabilityGeometry},
    [SWZ_STAGE_TASK] = {SpvExecutionModelTaskEXT, SpvCapabilityMeshShadingEXT},
    [SWZ_STAGE_MESH] = {SpvExecutionModelMeshEXT, SpvCapabilityMeshShadingEXT},
    [SWZ_STAGE_FRAGMENT] = {SpvExecutionModelFragment, SpvCapabilityShader},
    [SWZ_STAGE_COMPUTE] = {SpvExecutionModelGLCompute, SpvCapabilityShader},
    [SWZ_STAGE_RAY_GENERATION] = {SpvExecutionModelRayGenerationKHR, SpvCapabilityRayTracingKHR},
    [SWZ_STAGE_INTERSECTION] = {SpvExecutionModelIntersectionKHR, SpvCapabilityRayTracingKHR},
    [SWZ_STAGE_ANY_HIT] = {SpvExecutionModelAnyHitKHR, SpvCapabilityRayTracingKHR},
    [SWZ_STAGE_CLOSEST_HIT] = {SpvExecutionModelClosestHitKHR, SpvCapabilityRayTracingKHR},
    [SWZ_STAGE_MISS] = {SpvExecutionModelMissKHR, SpvCapabilityRayTracingKHR},
    [SWZ_STAGE_CALLABLE] = {SpvExecutionModelCallableKHR, SpvCapabilityRayTracingKHR},
};

enum { NO_MODE = UINT16_MAX };

/* A stated Mode with this value gives an execution mode without operands, a capability, an extension, or several. */
static const struct ModeRow {
    uint8_t mode, value;
    uint16_t execution_mode, capability;
    char extension[48];
} mode_rows[] = {
    {MODE_POINT_MODE, 1, SpvExecutionModePointMode},
    {MODE_DERIVATIVE_GROUP, DERIVATIVE_GROUP_QUADS, SpvExecutionModeDerivativeGroupQuadsNV,
     SpvCapabilityComputeDerivativeGroupQuadsNV},
    {MODE_DERIVATIVE_GROUP, DERIVATIVE_GROUP_LINEAR, SpvExecutionModeDerivativeGroupLinearNV,
     SpvCapabilityComputeDerivativeGroupLinearNV},
    {MODE_EARLY_FRAGMENT_TESTS, 1, SpvExecutionModeEarlyFragmentTests},
    {MODE_EARLY_AND_LATE_FRAGMENT_TESTS, 1, SpvExecutionModeEarlyAndLateFragmentTestsAMD, 0,
     "SPV_AMD_shader_early_and_late_fragment_tests"},
    {MODE_POST_DEPTH_COVERAGE, 1, SpvExecutionModeEarlyFragmentTests},
    {MODE_POST_DEPTH_COVERAGE, 1, SpvExecutionModePostDepthCoverage, SpvCapabilitySampleMaskPostDepthCoverage},
    {MODE_INTERLOCK, INTERLOCK_PIXEL_ORDERED, SpvExecutionModePixelInterlockOrderedEXT,
     SpvCapabilityFragmentShaderPixelInterlockEXT},
    {MODE_INTERLOCK, INTERLOCK_PIXEL_UNORDERED, SpvExecutionModePixelInterlockUnorderedEXT,
     SpvCapabilityFragmentShaderPixelInterlockEXT},
    {MODE_INTERLOCK, INTERLOCK_SAMPLE_ORDERED, SpvExecutionModeSampleInterlockOrderedEXT,
     SpvCapabilityFragmentShaderSampleInterlockEXT},
    {MODE_INTERLOCK, INTERLOCK_SAMPLE_UNORDERED, SpvExecutionModeSampleInterlockUnorderedEXT,
     SpvCapabilityFragmentShaderSampleInterlockEXT},
    {MODE_INTERLOCK, INTERLOCK_SHADING_RATE_ORDERED, SpvExecutionModeShadingRateInterlockOrderedEXT,
     SpvCapabilityFragmentShaderShadingRateInterlockEXT},
    {MODE_INTERLOCK, INTERLOCK_SHADING_RATE_UNORDERED, SpvExecutionModeShadingRateInterlockUnorderedEXT,
     SpvCapabilityFragmentShaderShadingRateInterlockEXT},
    {MODE_DEPTH_LAYOUT, DEPTH_GREATER, SpvExecutionModeDepthGreater},
    {MODE_DEPTH_LAYOUT, DEPTH_LESS, SpvExecutionModeDepthLess},
    {MODE_DEPTH_LAYOUT, DEPTH_UNCHANGED, SpvExecutionModeDepthUnchanged},
    {MODE_XFB, 1, SpvExecutionModeXfb, SpvCapabilityTransformFeedback},
    {MODE_VARIABLE_POINTERS, 1, NO_MODE, SpvCapabilityVariablePointers},
    {MODE_PRIMITIVE_CULLING, 1, NO_MODE, SpvCapabilityRayTraversalPrimitiveCullingKHR},
    {MODE_QUAD_DERIVATIVES, 1, SpvExecutionModeQuadDerivativesKHR, SpvCapabilityQuadControlKHR},
    {MODE_FULL_QUADS, 1, SpvExecutionModeRequireFullQuadsKHR, SpvCapabilityQuadControlKHR},
    {MODE_MAXIMAL_RECONVERGENCE, 1, SpvExecutionModeMaximallyReconvergesKHR, 0, "SPV_KHR_maximal_reconvergence"},
    {MODE_SUBGROUP_UNIFORM_CONTROL_FLOW, 1, SpvExecutionModeSubgroupUniformControlFlowKHR, 0,
     "SPV_KHR_subgroup_uniform_control_flow"},
    {MODE_NON_COHERENT_COLOR_READ, 1, SpvExecutionModeNonCoherentColorAttachmentReadEXT,
     SpvCapabilityTileImageColorReadAccessEXT},
    {MODE_NON_COHERENT_DEPTH_READ, 1, SpvExecutionModeNonCoherentDepthAttachmentReadEXT,
     SpvCapabilityTileImageDepthReadAccessEXT},
    {MODE_NON_COHERENT_STENCIL_READ, 1, SpvExecutionModeNonCoherentStencilAttachmentReadEXT,
     SpvCapabilityTileImageStencilReadAccessEXT},
    {MODE_NON_COHERENT_TILE_READ, 1, SpvExecutionModeNonCoherentTileAttachmentReadQCOM, SpvCapabilityTileShadingQCOM},
    {MODE_INDEXING_64_BIT, 1, SpvExecutionModeShader64BitIndexingEXT, SpvCapabilityShader64BitIndexingEXT},
};

static const uint8_t input_primitives[] = {
    [PRIMITIVE_POINTS] = SpvExecutionModeInputPoints,
    [PRIMITIVE_LINES] = SpvExecutionModeInputLines,
    [PRIMITIVE_LINES_ADJACENCY] = SpvExecutionModeInputLinesAdjacency,
    [PRIMITIVE_TRIANGLES] = SpvExecutionModeTriangles,
    [PRIMITIVE_TRIANGLES_ADJACENCY] = SpvExecutionModeInputTrianglesAdjacency,
    [PRIMITIVE_QUADS] = SpvExecutionModeQuads,
    [PRIMITIVE_ISOLINES] = SpvExecutionModeIsolines,
};

static const uint16_t output_primitives[] = {
    [PRIMITIVE_POINTS] = SpvExecutionModeOutputPoints,
    [PRIMITIVE_LINES] = SpvExecutionModeOutputLinesEXT,
    [PRIMITIVE_TRIANGLES] = SpvExecutionModeOutputTrianglesEXT,
    [PRIMITIVE_LINE_STRIP] = SpvExecutionModeOutputLineStrip,
    [PRIMITIVE_TRIANGLE_STRIP] = SpvExecutionModeOutputTriangleStrip,
};

static const uint8_t spacings[] = {
    [SPACING_EQUAL] = SpvExecutionModeSpacingEqual,
    [SPACING_FRACTIONAL_EVEN] = SpvExecutionModeSpacingFractionalEven,
    [SPACING_FRACTIONAL_ODD] = SpvExecutionModeSpacingFractionalOdd,
};

static void write_stated_modes(Writer *writer, const Modes *modes) {
    static const uint8_t lacking[] = {MODE_LOCAL_SIZE_VARIABLE, MODE_INNER_COVERAGE};
    FOR_RANGE (i, COUNT_OF(lacking))
        if (has_mode(modes, lacking[i])) {
            writer->position = modes->positions[lacking[i]];
            spirv_refuse(writer, mode_description(lacking[i]));
        }
    for (const struct ModeRow *row = mode_rows; row < mode_rows + COUNT_OF(mode_rows); row++) {
        if (mode_or(modes, row->mode, UNSET) != row->value)
            continue;
        writer->position = modes->positions[row->mode];
        if (row->execution_mode != NO_MODE)
            SPIRV_MODE(writer, row->execution_mode);
        if (row->capability)
            spirv_capability(writer, row->capability);
        if (row->extension[0])
            spirv_extension(writer, row->extension);
    }
}

static void write_count(Writer *writer, Mode mode, SpvExecutionMode execution_mode) {
    int32_t least = writer->module->stage == SWZ_STAGE_MESH; /* Vulkan wants room even in a mesh that stays empty */
    if (has_mode(&writer->module->modes, mode))
        SPIRV_MODE(writer, execution_mode, (uint32_t)MAX(writer->module->modes.values[mode], least));
}

static void write_primitives(Writer *writer, const Modes *modes) {
    if (has_mode(modes, MODE_INPUT_PRIMITIVE))
        SPIRV_MODE(writer, input_primitives[modes->values[MODE_INPUT_PRIMITIVE]]);
    if (has_mode(modes, MODE_OUTPUT_PRIMITIVE))
        SPIRV_MODE(writer, output_primitives[modes->values[MODE_OUTPUT_PRIMITIVE]]);
    write_count(writer, MODE_MAX_VERTICES, SpvExecutionModeOutputVertices);
    write_count(writer, MODE_MAX_PRIMITIVES, SpvExecutionModeOutputPrimitivesEXT);
}

/* SPIR-V 1.6 deprecates the built-in constant that overrides LocalSize, but Vulkan has LocalSizeId only from 1.3. */
static void write_local_size(Writer *writer, const Modes *modes) {
    const Value *specialized = writer->module->local_size;
    uint32_t sizes[3];
    FOR_RANGE (i, 3)
        sizes[i] = (uint32_t)mode_or(modes, MODE_LOCAL_SIZE_X + i, 1);
    bool fixed = !specialized[0] && !specialized[1] && !specialized[2];
    if (fixed || writer->version < 160)
        SPIRV_MODE(writer, SpvExecutionModeLocalSize, sizes[0], sizes[1], sizes[2]);
    if (fixed)
        return;
    FOR_RANGE (i, 3)
        sizes[i] = specialized[i] ? spirv_value(writer, specialized[i]) : spirv_uint(writer, sizes[i]);
    if (writer->version >= 160) {
        spirv_emit(writer, SECTION_MODES, SpvOpExecutionModeId,
                   WORDS(writer->entry_point, SpvExecutionModeLocalSizeId, sizes[0], sizes[1], sizes[2]));
        return;
    }
    Id type = spirv_type(writer, vector_type(SCALAR_UINT, 3));
    Id size = spirv_specialized_result(writer, SpvOpCompositeConstruct, WORDS(type, sizes[0], sizes[1], sizes[2]));
    SPIRV_DECORATE(writer, size, SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize);
}

/* GL_QCOM_tile_shading: a rate takes the place of the local size. */
static bool write_tile_rate(Writer *writer, const Modes *modes) {
    if (!has_mode(modes, MODE_TILE_RATE_X) && !has_mode(modes, MODE_TILE_RATE_Y) && !has_mode(modes, MODE_TILE_RATE_Z))
        return false;
    spirv_capability(writer, SpvCapabilityTileShadingQCOM);
    SPIRV_MODE(writer, SpvExecutionModeTileShadingRateQCOM, mode_or(modes, MODE_TILE_RATE_X, 1),
               mode_or(modes, MODE_TILE_RATE_Y, 1), mode_or(modes, MODE_TILE_RATE_Z, 1));
    return true;
}

static void write_fragment_origin(Writer *writer, const Modes *modes) {
    bool upper_left = writer->vulkan_version || mode_or(modes, MODE_ORIGIN_UPPER_LEFT, 0);
    SPIRV_MODE(writer, upper_left ? SpvExecutionModeOriginUpperLeft : SpvExecutionModeOriginLowerLeft);
    if (!writer->vulkan_version && mode_or(modes, MODE_PIXEL_CENTER_INTEGER, 0))
        SPIRV_MODE(writer, SpvExecutionModePixelCenterInteger);
}

static COLD void write_micromap_mode(Writer *writer, const Modes *modes) {
    const Stream *globals = &writer->module->globals;
    spirv_capability(writer, SpvCapabilityRayTracingOpacityMicromapExecutionModeKHR);
    Id enabled = 0;
    FOR_RANGE (i, has_mode(modes, MODE_OPACITY_MICROMAPS_ID) ? globals->count : 0)
        if (globals->insts[i].op == OP_SPEC_CONSTANT &&
            globals->insts[i].immediate == (uint32_t)modes->values[MODE_OPACITY_MICROMAPS_ID])
            enabled = spirv_value(writer, i | GLOBAL_VALUE);
    if (!enabled)
        enabled = spirv_scalar_constant(writer, SCALAR_BOOL, mode_or(modes, MODE_OPACITY_MICROMAPS, 0));
    spirv_emit(writer, SECTION_MODES, SpvOpExecutionModeId,
               WORDS(writer->entry_point, SpvExecutionModeOpacityMicromapIdKHR, enabled));
}

void spirv_write_modes(Writer *writer) {
    const Module *module = writer->module;
    const Modes *modes = &module->modes;
    writer->position = module->main->position;
    if (!writer->vulkan_version && stages[module->stage].capability > SpvCapabilityTessellation)
        spirv_refuse(writer, arena_printf(writer->arena, "a %s shader", stage_description(module->stage)));
    spirv_capability(writer, stages[module->stage].capability);
    if (writer->memory_model)
        spirv_capability(writer, SpvCapabilityVulkanMemoryModel);

    switch (module->stage) {
    case SWZ_STAGE_TESS_CONTROL: write_count(writer, MODE_PATCH_VERTICES, SpvExecutionModeOutputVertices); break;
    case SWZ_STAGE_TESS_EVALUATION:
        write_primitives(writer, modes);
        SPIRV_MODE(writer, spacings[mode_or(modes, MODE_SPACING, SPACING_EQUAL)]);
        SPIRV_MODE(writer, mode_or(modes, MODE_WINDING, WINDING_CCW) == WINDING_CW ? SpvExecutionModeVertexOrderCw
                                                                                   : SpvExecutionModeVertexOrderCcw);
        break;
    case SWZ_STAGE_GEOMETRY:
        write_primitives(writer, modes);
        SPIRV_MODE(writer, SpvExecutionModeInvocations, (uint32_t)mode_or(modes, MODE_INVOCATIONS, 1));
        break;
    case SWZ_STAGE_FRAGMENT: write_fragment_origin(writer, modes); break;
    case SWZ_STAGE_MESH:
    case SWZ_STAGE_TASK:
    case SWZ_STAGE_COMPUTE:
        write_primitives(writer, modes);
        if (!write_tile_rate(writer, modes))
            write_local_size(writer, modes);
        break;
    default: break;
    }
    if (module_has_extension(module, "GL_EXT_opacity_micromap_ray_query_mode"))
        write_micromap_mode(writer, modes);
    if (modes->stated)
        write_stated_modes(writer, modes);
    spirv_annotate(writer, writer->entry_point, UNSET, module->annotations);
}

void spirv_write_entry_point(Writer *writer) {
    bool pointers = spirv_has_capability(writer, SpvCapabilityPhysicalStorageBufferAddresses);
    spirv_emit(writer, SECTION_ENTRY_POINT, SpvOpMemoryModel,
               WORDS(pointers ? SpvAddressingModelPhysicalStorageBuffer64 : SpvAddressingModelLogical,
                     writer->memory_model ? SpvMemoryModelVulkan : SpvMemoryModelGLSL450));

    WordArray words = {0};
    array_reserve(writer->arena, &words, 4 + writer->interface.count);
    swz_stage stage = writer->module->stage;
    array_push(writer->arena, &words,
               stage == SWZ_STAGE_MESH && writer->nv_meshes ? SpvExecutionModelMeshNV : stages[stage].model);
    array_push(writer->arena, &words, writer->entry_point);
    const char *name = writer->job->options->entry_point ? writer->job->options->entry_point : "main";
    spirv_append_string(writer, &words, name, strlen(name));
    FOR_EACH (uint32_t, variable, &writer->interface)
        array_push(writer->arena, &words, *variable);
    spirv_emit(writer, SECTION_ENTRY_POINT, SpvOpEntryPoint, words.items, words.count);
}
