/* Built-in variables: their BuiltIn decorations and the capabilities that go with them. */
#include "back/spirv/writer.h"
#include "ir/rewrite.h"

/* One that SPIR-V lacks has no row, and so no capability. */
#define ROW(id, builtin, capability) [BUILTIN_##id] = {SpvBuiltIn##builtin, SpvCapability##capability}
static const struct {
    uint16_t builtin, capability;
} rows[BUILTIN_COUNT] = {
    ROW(POSITION, Position, Shader),
    ROW(POINT_SIZE, PointSize, Shader),
    ROW(CLIP_DISTANCE, ClipDistance, ClipDistance),
    ROW(CULL_DISTANCE, CullDistance, CullDistance),
    ROW(LAYER, Layer, Shader),
    ROW(VIEWPORT_INDEX, ViewportIndex, Shader),
    ROW(PRIMITIVE_ID, PrimitiveId, Shader),
    ROW(VERTEX_ID, VertexId, Shader),
    ROW(INSTANCE_ID, InstanceId, Shader),
    ROW(VERTEX_INDEX, VertexIndex, Shader),
    ROW(INSTANCE_INDEX, InstanceIndex, Shader),
    ROW(BASE_VERTEX, BaseVertex, DrawParameters),
    ROW(BASE_INSTANCE, BaseInstance, DrawParameters),
    ROW(DRAW_ID, DrawIndex, DrawParameters),
    ROW(INVOCATION_ID, InvocationId, Shader),
    ROW(PATCH_VERTICES, PatchVertices, Shader),
    ROW(TESS_LEVEL_OUTER, TessLevelOuter, Shader),
    ROW(TESS_LEVEL_INNER, TessLevelInner, Shader),
    ROW(TESS_COORD, TessCoord, Shader),
    ROW(FRAG_COORD, FragCoord, Shader),
    ROW(FRONT_FACING, FrontFacing, Shader),
    ROW(POINT_COORD, PointCoord, Shader),
    ROW(FRAG_DEPTH, FragDepth, Shader),
    ROW(SAMPLE_ID, SampleId, SampleRateShading),
    ROW(SAMPLE_POSITION, SamplePosition, SampleRateShading),
    ROW(SAMPLE_MASK, SampleMask, Shader),
    ROW(HELPER_INVOCATION, HelperInvocation, Shader),
    ROW(FRAG_STENCIL_REF, FragStencilRefEXT, StencilExportEXT),
    ROW(NUM_WORKGROUPS, NumWorkgroups, Shader),
    ROW(WORKGROUP_ID, WorkgroupId, Shader),
    ROW(LOCAL_INVOCATION_ID, LocalInvocationId, Shader),
    ROW(GLOBAL_INVOCATION_ID, GlobalInvocationId, Shader),
    ROW(LOCAL_INVOCATION_INDEX, LocalInvocationIndex, Shader),
    ROW(VIEW_INDEX, ViewIndex, MultiView),
    ROW(DEVICE_INDEX, DeviceIndex, DeviceGroup),
    ROW(VIEWPORT_MASK, ViewportMaskNV, ShaderViewportMaskNV),
    ROW(SHADING_RATE, ShadingRateKHR, FragmentShadingRateKHR),
    ROW(PRIMITIVE_SHADING_RATE, PrimitiveShadingRateKHR, FragmentShadingRateKHR),
    ROW(FRAG_SIZE, FragSizeEXT, FragmentDensityEXT),
    ROW(FRAG_INVOCATION_COUNT, FragInvocationCountEXT, FragmentDensityEXT),
    ROW(FULLY_COVERED, FullyCoveredEXT, FragmentFullyCoveredEXT),
    ROW(BARY_COORD, BaryCoordKHR, FragmentBarycentricKHR),
    ROW(BARY_COORD_NO_PERSP, BaryCoordNoPerspKHR, FragmentBarycentricKHR),
    ROW(BARY_COORD_NO_PERSP_AMD, BaryCoordNoPerspAMD, Shader),
    ROW(BARY_COORD_NO_PERSP_CENTROID_AMD, BaryCoordNoPerspCentroidAMD, Shader),
    ROW(BARY_COORD_NO_PERSP_SAMPLE_AMD, BaryCoordNoPerspSampleAMD, Shader),
    ROW(BARY_COORD_SMOOTH_AMD, BaryCoordSmoothAMD, Shader),
    ROW(BARY_COORD_SMOOTH_CENTROID_AMD, BaryCoordSmoothCentroidAMD, Shader),
    ROW(BARY_COORD_SMOOTH_SAMPLE_AMD, BaryCoordSmoothSampleAMD, Shader),
    ROW(BARY_COORD_PULL_MODEL_AMD, BaryCoordPullModelAMD, Shader),
    ROW(NUM_SUBGROUPS, NumSubgroups, GroupNonUniform),
    ROW(SUBGROUP_ID, SubgroupId, GroupNonUniform),
    ROW(SUBGROUP_SIZE, SubgroupSize, GroupNonUniform),
    ROW(SUBGROUP_INVOCATION_ID, SubgroupLocalInvocationId, GroupNonUniform),
    ROW(SUBGROUP_EQ_MASK, SubgroupEqMask, GroupNonUniformBallot),
    ROW(SUBGROUP_GE_MASK, SubgroupGeMask, GroupNonUniformBallot),
    ROW(SUBGROUP_GT_MASK, SubgroupGtMask, GroupNonUniformBallot),
    ROW(SUBGROUP_LE_MASK, SubgroupLeMask, GroupNonUniformBallot),
    ROW(SUBGROUP_LT_MASK, SubgroupLtMask, GroupNonUniformBallot),
    ROW(WARPS_PER_SM_NV, WarpsPerSMNV, ShaderSMBuiltinsNV),
    ROW(SM_COUNT_NV, SMCountNV, ShaderSMBuiltinsNV),
    ROW(WARP_ID_NV, WarpIDNV, ShaderSMBuiltinsNV),
    ROW(SM_ID_NV, SMIDNV, ShaderSMBuiltinsNV),
    ROW(CORE_ID_ARM, CoreIDARM, CoreBuiltinsARM),
    ROW(CORE_COUNT_ARM, CoreCountARM, CoreBuiltinsARM),
    ROW(CORE_MAX_ID_ARM, CoreMaxIDARM, CoreBuiltinsARM),
    ROW(WARP_ID_ARM, WarpIDARM, CoreBuiltinsARM),
    ROW(WARP_MAX_ID_ARM, WarpMaxIDARM, CoreBuiltinsARM),
    ROW(CULL_PRIMITIVE, CullPrimitiveEXT, MeshShadingEXT),
    ROW(PRIMITIVE_POINT_INDICES, PrimitivePointIndicesEXT, MeshShadingEXT),
    ROW(PRIMITIVE_LINE_INDICES, PrimitiveLineIndicesEXT, MeshShadingEXT),
    ROW(PRIMITIVE_TRIANGLE_INDICES, PrimitiveTriangleIndicesEXT, MeshShadingEXT),
    ROW(LAUNCH_ID, LaunchIdKHR, RayTracingKHR),
    ROW(LAUNCH_SIZE, LaunchSizeKHR, RayTracingKHR),
    ROW(INSTANCE_CUSTOM_INDEX, InstanceCustomIndexKHR, RayTracingKHR),
    ROW(GEOMETRY_INDEX, RayGeometryIndexKHR, RayTracingKHR),
    ROW(WORLD_RAY_ORIGIN, WorldRayOriginKHR, RayTracingKHR),
    ROW(WORLD_RAY_DIRECTION, WorldRayDirectionKHR, RayTracingKHR),
    ROW(OBJECT_RAY_ORIGIN, ObjectRayOriginKHR, RayTracingKHR),
    ROW(OBJECT_RAY_DIRECTION, ObjectRayDirectionKHR, RayTracingKHR),
    ROW(RAY_TMIN, RayTminKHR, RayTracingKHR),
    ROW(RAY_TMAX, RayTmaxKHR, RayTracingKHR),
    ROW(INCOMING_RAY_FLAGS, IncomingRayFlagsKHR, RayTracingKHR),
    ROW(HIT_KIND, HitKindKHR, RayTracingKHR),
    ROW(OBJECT_TO_WORLD, ObjectToWorldKHR, RayTracingKHR),
    ROW(WORLD_TO_OBJECT, WorldToObjectKHR, RayTracingKHR),
    ROW(CULL_MASK, CullMaskKHR, RayCullMaskKHR),
    ROW(HIT_TRIANGLE_VERTEX_POSITIONS, HitTriangleVertexPositionsKHR, RayTracingPositionFetchKHR),
    ROW(CURRENT_RAY_TIME_NV, CurrentRayTimeNV, RayTracingMotionBlurNV),
    ROW(CLUSTER_ID_NV, ClusterIDNV, RayTracingClusterAccelerationStructureNV),
    ROW(HIT_IS_SPHERE_NV, HitIsSphereNV, RayTracingSpheresGeometryNV),
    ROW(HIT_IS_LSS_NV, HitIsLSSNV, RayTracingLinearSweptSpheresGeometryNV),
    ROW(HIT_SPHERE_POSITION_NV, HitSpherePositionNV, RayTracingSpheresGeometryNV),
    ROW(HIT_SPHERE_RADIUS_NV, HitSphereRadiusNV, RayTracingSpheresGeometryNV),
    ROW(HIT_LSS_POSITIONS_NV, HitLSSPositionsNV, RayTracingLinearSweptSpheresGeometryNV),
    ROW(HIT_LSS_RADII_NV, HitLSSRadiiNV, RayTracingLinearSweptSpheresGeometryNV),
    ROW(HIT_MICRO_TRIANGLE_VERTEX_POSITIONS_NV, HitMicroTriangleVertexPositionsNV, RayTracingDisplacementMicromapNV),
    ROW(HIT_MICRO_TRIANGLE_VERTEX_BARYCENTRICS_NV, HitMicroTriangleVertexBarycentricsNV,
        RayTracingDisplacementMicromapNV),
    ROW(HIT_KIND_FRONT_FACING_MICRO_TRIANGLE_NV, HitKindFrontFacingMicroTriangleNV, RayTracingDisplacementMicromapNV),
    ROW(HIT_KIND_BACK_FACING_MICRO_TRIANGLE_NV, HitKindBackFacingMicroTriangleNV, RayTracingDisplacementMicromapNV),
    ROW(PRIMITIVE_COUNT_NV, PrimitiveCountNV, MeshShadingNV),
    ROW(PRIMITIVE_INDICES_NV, PrimitiveIndicesNV, MeshShadingNV),
    ROW(MESH_VIEW_COUNT_NV, MeshViewCountNV, MeshShadingNV),
    ROW(MESH_VIEW_INDICES_NV, MeshViewIndicesNV, MeshShadingNV),
    ROW(CLIP_DISTANCE_PER_VIEW_NV, ClipDistancePerViewNV, MeshShadingNV),
    ROW(CULL_DISTANCE_PER_VIEW_NV, CullDistancePerViewNV, MeshShadingNV),
    ROW(LAYER_PER_VIEW_NV, LayerPerViewNV, MeshShadingNV),
    ROW(POSITION_PER_VIEW_NV, PositionPerViewNV, PerViewAttributesNV),
    ROW(VIEWPORT_MASK_PER_VIEW_NV, ViewportMaskPerViewNV, PerViewAttributesNV),
    ROW(SECONDARY_POSITION_NV, SecondaryPositionNV, ShaderStereoViewNV),
    ROW(SECONDARY_VIEWPORT_MASK_NV, SecondaryViewportMaskNV, ShaderStereoViewNV),
    ROW(TILE_OFFSET_QCOM, TileOffsetQCOM, TileShadingQCOM),
    ROW(TILE_DIMENSION_QCOM, TileDimensionQCOM, TileShadingQCOM),
    ROW(TILE_APRON_SIZE_QCOM, TileApronSizeQCOM, TileShadingQCOM),
};

SpvBuiltIn spirv_builtin(Writer *writer, Builtin builtin, const char *name) {
    if (!rows[builtin].capability)
        spirv_refuse(writer, name);
    return rows[builtin].builtin;
}

/* For gl_Layer and gl_ViewportIndex, which each stage came to have in its own way. */
static uint32_t routing_capability(const Writer *writer, bool layer) {
    switch (writer->module->stage) {
    case SWZ_STAGE_MESH: return SpvCapabilityMeshShadingEXT;
    case SWZ_STAGE_GEOMETRY:
    case SWZ_STAGE_FRAGMENT: return layer ? SpvCapabilityGeometry : SpvCapabilityMultiViewport;
    default:
        return writer->version < 150 ? SpvCapabilityShaderViewportIndexLayerEXT
               : layer               ? SpvCapabilityShaderLayer
                                     : SpvCapabilityShaderViewportIndex;
    }
}

static uint32_t builtin_capability(const Writer *writer, Builtin builtin) {
    swz_stage stage = writer->module->stage;
    uint32_t usual = rows[builtin].capability;
    switch (builtin) {
    case BUILTIN_LAYER:
    case BUILTIN_VIEWPORT_INDEX: return routing_capability(writer, builtin == BUILTIN_LAYER);
    case BUILTIN_VIEWPORT_MASK: return stage == SWZ_STAGE_MESH ? SpvCapabilityMeshShadingNV : usual;
    case BUILTIN_PRIMITIVE_ID: return stage == SWZ_STAGE_FRAGMENT ? SpvCapabilityGeometry : usual;
    case BUILTIN_POINT_SIZE:
        return stage == SWZ_STAGE_GEOMETRY ? SpvCapabilityGeometryPointSize
               : stage == SWZ_STAGE_TESS_CONTROL || stage == SWZ_STAGE_TESS_EVALUATION
                   ? SpvCapabilityTessellationPointSize
                   : usual;
    default: break;
    }
    /* GL_ARB_shader_ballot had these before SPIR-V had subgroups. */
    bool in_ballot = builtin >= BUILTIN_SUBGROUP_SIZE && builtin <= BUILTIN_SUBGROUP_LT_MASK;
    return in_ballot && writer->version < 130 ? SpvCapabilitySubgroupBallotKHR : usual;
}

void spirv_use_builtin(Writer *writer, Builtin builtin) {
    if (!rows[builtin].capability)
        return;
    spirv_capability(writer, builtin_capability(writer, builtin));
    if (builtin == BUILTIN_FRAG_STENCIL_REF)
        SPIRV_MODE(writer, SpvExecutionModeStencilRefReplacingEXT);
    else if (builtin >= BUILTIN_BARY_COORD_NO_PERSP_AMD && builtin <= BUILTIN_BARY_COORD_PULL_MODEL_AMD)
        spirv_extension(writer, "SPV_AMD_shader_explicit_vertex_parameter");
}

/* ---- Inputs that SPIR-V has only with another type ---- */

static Builtin source_builtin(Builtin builtin) {
    if (builtin >= BUILTIN_SUBGROUP_EQ_MASK_64 && builtin <= BUILTIN_SUBGROUP_LT_MASK_64)
        return builtin - BUILTIN_SUBGROUP_EQ_MASK_64 + BUILTIN_SUBGROUP_EQ_MASK;
    return builtin == BUILTIN_OBJECT_TO_WORLD_3X4   ? BUILTIN_OBJECT_TO_WORLD
           : builtin == BUILTIN_WORLD_TO_OBJECT_3X4 ? BUILTIN_WORLD_TO_OBJECT
                                                    : BUILTIN_NONE;
}

static Variable *find_or_add_input(Module *module, Builtin builtin, const char *name, const Type *type) {
    FOR_EACH_VARIABLE (variable, module)
        if (variable->qualifiers.builtin == builtin)
            return variable;
    Variable *input = add_variable(module, name, type, STORAGE_INPUT, 0);
    input->qualifiers.builtin = builtin;
    input->use.flags = USE_READ;
    return input;
}

/* Makes the variable private, and fills it at the start of main. */
static void derive_input(Module *module, Variable *variable, Builtin source) {
    bool is_matrix = variable->type->kind == TYPE_MATRIX;
    const Type *type = is_matrix ? matrix_type(SCALAR_FLOAT, 4, 3) : vector_type(SCALAR_UINT, 4);
    Variable *input = find_or_add_input(module, source, variable->name, type);
    variable->storage = STORAGE_PRIVATE;
    variable->qualifiers = NO_QUALIFIERS;

    Rewriter rewriter;
    rewrite_start(&rewriter, module->main);
    Builder *builder = &rewriter.builder;
    Value whole = build_load(builder, input->value);
    if (!is_matrix)
        whole = build_swizzle(builder, whole, first_lanes(IDENTITY_SWIZZLE, 2), 2);
    build_store(builder, variable->value,
                build1(builder, is_matrix ? OP_TRANSPOSE : OP_BITCAST, variable->type, whole));
    FOR_EACH_INST (value, &rewriter.old) {
        rewrite_visit(&rewriter, value);
        rewriter.remap[value] = rewrite_copy(&rewriter, value);
    }
    rewrite_finish(&rewriter);
}

void spirv_derive_inputs(Module *module) {
    /* The list grows meanwhile. */
    FOR_RANGE (i, module->variables.count) {
        Variable *variable = module->variables.items[i];
        Builtin source = source_builtin(variable->qualifiers.builtin);
        if (source && !variable->removed)
            derive_input(module, variable, source);
    }
}
