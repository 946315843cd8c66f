/* shaderc_compile_options. */
#include <stdlib.h>
#include <string.h>

#include "shaderc/abi.h"

/* By shaderc_limit. */
static const char limit_names[LIMIT_COUNT][44] = {
    "MaxLights",
    "MaxClipPlanes",
    "MaxTextureUnits",
    "MaxTextureCoords",
    "MaxVertexAttribs",
    "MaxVertexUniformComponents",
    "MaxVaryingFloats",
    "MaxVertexTextureImageUnits",
    "MaxCombinedTextureImageUnits",
    "MaxTextureImageUnits",
    "MaxFragmentUniformComponents",
    "MaxDrawBuffers",
    "MaxVertexUniformVectors",
    "MaxVaryingVectors",
    "MaxFragmentUniformVectors",
    "MaxVertexOutputVectors",
    "MaxFragmentInputVectors",
    "MinProgramTexelOffset",
    "MaxProgramTexelOffset",
    "MaxClipDistances",
    "MaxComputeWorkGroupCountX",
    "MaxComputeWorkGroupCountY",
    "MaxComputeWorkGroupCountZ",
    "MaxComputeWorkGroupSizeX",
    "MaxComputeWorkGroupSizeY",
    "MaxComputeWorkGroupSizeZ",
    "MaxComputeUniformComponents",
    "MaxComputeTextureImageUnits",
    "MaxComputeImageUniforms",
    "MaxComputeAtomicCounters",
    "MaxComputeAtomicCounterBuffers",
    "MaxVaryingComponents",
    "MaxVertexOutputComponents",
    "MaxGeometryInputComponents",
    "MaxGeometryOutputComponents",
    "MaxFragmentInputComponents",
    "MaxImageUnits",
    "MaxCombinedImageUnitsAndFragmentOutputs",
    "MaxCombinedShaderOutputResources",
    "MaxImageSamples",
    "MaxVertexImageUniforms",
    "MaxTessControlImageUniforms",
    "MaxTessEvaluationImageUniforms",
    "MaxGeometryImageUniforms",
    "MaxFragmentImageUniforms",
    "MaxCombinedImageUniforms",
    "MaxGeometryTextureImageUnits",
    "MaxGeometryOutputVertices",
    "MaxGeometryTotalOutputComponents",
    "MaxGeometryUniformComponents",
    "MaxGeometryVaryingComponents",
    "MaxTessControlInputComponents",
    "MaxTessControlOutputComponents",
    "MaxTessControlTextureImageUnits",
    "MaxTessControlUniformComponents",
    "MaxTessControlTotalOutputComponents",
    "MaxTessEvaluationInputComponents",
    "MaxTessEvaluationOutputComponents",
    "MaxTessEvaluationTextureImageUnits",
    "MaxTessEvaluationUniformComponents",
    "MaxTessPatchComponents",
    "MaxPatchVertices",
    "MaxTessGenLevel",
    "MaxViewports",
    "MaxVertexAtomicCounters",
    "MaxTessControlAtomicCounters",
    "MaxTessEvaluationAtomicCounters",
    "MaxGeometryAtomicCounters",
    "MaxFragmentAtomicCounters",
    "MaxCombinedAtomicCounters",
    "MaxAtomicCounterBindings",
    "MaxVertexAtomicCounterBuffers",
    "MaxTessControlAtomicCounterBuffers",
    "MaxTessEvaluationAtomicCounterBuffers",
    "MaxGeometryAtomicCounterBuffers",
    "MaxFragmentAtomicCounterBuffers",
    "MaxCombinedAtomicCounterBuffers",
    "MaxAtomicCounterBufferSize",
    "MaxTransformFeedbackBuffers",
    "MaxTransformFeedbackInterleavedComponents",
    "MaxCullDistances",
    "MaxCombinedClipAndCullDistances",
    "MaxSamples",
    "MaxMeshOutputVerticesNV",
    "MaxMeshOutputPrimitivesNV",
    "MaxMeshWorkGroupSizeX_NV",
    "MaxMeshWorkGroupSizeY_NV",
    "MaxMeshWorkGroupSizeZ_NV",
    "MaxTaskWorkGroupSizeX_NV",
    "MaxTaskWorkGroupSizeY_NV",
    "MaxTaskWorkGroupSizeZ_NV",
    "MaxMeshViewCountNV",
    "MaxMeshOutputVerticesEXT",
    "MaxMeshOutputPrimitivesEXT",
    "MaxMeshWorkGroupSizeX_EXT",
    "MaxMeshWorkGroupSizeY_EXT",
    "MaxMeshWorkGroupSizeZ_EXT",
    "MaxTaskWorkGroupSizeX_EXT",
    "MaxTaskWorkGroupSizeY_EXT",
    "MaxTaskWorkGroupSizeZ_EXT",
    "MaxMeshViewCountEXT",
    "MaxDualSourceDrawBuffersEXT",
};

static void refuse(Options *options, Refusal refusal, bool applies) {
    options->refusals = (options->refusals & ~(1u << refusal)) | (unsigned)applies << refusal;
}

EXPORT Options *shaderc_compile_options_initialize(void) {
    Options *options = calloc(1, sizeof *options);
    if (options) {
        options->library = COMPAT_OPTIONS;
        memcpy(options->limits, compat_limits, sizeof compat_limits);
    }
    return options;
}

EXPORT void shaderc_compile_options_release(Options *options) {
    if (!options)
        return;
    for (size_t i = 0; i < options->library.macro_count; i++)
        free((void *)options->library.macros[i].name);
    free((void *)options->library.macros);
    free(options);
}

EXPORT void shaderc_compile_options_add_macro_definition(Options *options, const char *name, size_t name_length,
                                                         const char *value, size_t value_length) {
    swz_options *library = &options->library;
    swz_macro *macros = realloc((void *)library->macros, (library->macro_count + 1) * sizeof *macros);
    library->macros = macros ? macros : library->macros;
    char *text = macros ? calloc(name_length + value_length + 2, 1) : NULL;
    if (!text) {
        refuse(options, REFUSE_NO_MEMORY, true);
        return;
    }
    memcpy(text, name, name_length);
    if (value)
        memcpy(text + name_length + 1, value, value_length);
    macros[library->macro_count++] = (swz_macro){text, text + name_length + 1};
}

EXPORT Options *shaderc_compile_options_clone(const Options *options) {
    Options *clone = shaderc_compile_options_initialize();
    if (!clone || !options)
        return clone;
    *clone = *options;
    clone->library.macros = NULL;
    clone->library.macro_count = 0;
    for (size_t i = 0; i < options->library.macro_count; i++) {
        swz_macro macro = options->library.macros[i];
        shaderc_compile_options_add_macro_definition(clone, macro.name, strlen(macro.name), macro.value,
                                                     strlen(macro.value));
    }
    return clone;
}

EXPORT void shaderc_compile_options_set_optimization_level(Options *options, int level) {
    options->library.optimization = level == 1   ? SWZ_OPTIMIZE_SIZE
                                    : level == 2 ? SWZ_OPTIMIZE_SPEED
                                                 : SWZ_OPTIMIZE_NONE;
}

EXPORT void shaderc_compile_options_set_forced_version_profile(Options *options, int version, int profile) {
    options->library.force_version = true;
    options->library.default_version = (unsigned)version;
    options->library.default_profile = (unsigned)profile <= SWZ_PROFILE_ES ? profile : SWZ_PROFILE_NONE;
}

EXPORT bool shaderc_parse_version_profile(const char *text, int *version, int *profile) {
    swz_options options = {0};
    if (!swz_set_default_version(&options, text))
        return false;
    *version = (int)options.default_version;
    *profile = (int)options.default_profile;
    return true;
}

EXPORT void shaderc_compile_options_set_include_callbacks(Options *options, IncludeResolver *resolve,
                                                          IncludeReleaser *release, void *user) {
    options->resolve = resolve;
    options->release = release;
    options->include_user = user;
}

/* Vulkan's versions are packed as VK_MAKE_API_VERSION packs them. */
EXPORT void shaderc_compile_options_set_target_env(Options *options, int environment, uint32_t version) {
    enum { VULKAN, OPENGL };
    uint32_t minor = version >> 12 & 0x3FF;
    options->library.target = environment == VULKAN ? SWZ_TARGET_VULKAN : SWZ_TARGET_OPENGL;
    options->library.target_version = environment == VULKAN && version >> 22 == 1 && minor <= 4 ? 100 + 10 * minor : 0;
    refuse(options, REFUSE_ENVIRONMENT, environment != VULKAN && environment != OPENGL);
}

EXPORT void shaderc_compile_options_set_target_spirv(Options *options, int version) {
    options->library.spirv_version = 100 * ((unsigned)version >> 16) + 10 * ((unsigned)version >> 8 & 0xFF);
}

EXPORT void shaderc_compile_options_set_limit(Options *options, int limit, int value) {
    const char *name = (unsigned)limit < LIMIT_COUNT ? translate_limit(limit_names[limit]) : NULL;
    if (!name)
        refuse(options, REFUSE_LIMIT, true);
    if (!name || !*name)
        return;
    size_t index = 0, *count = &options->library.limit_count;
    while (index < *count && strcmp(options->limits[index].name, name) != 0)
        index++;
    options->limits[index] = (swz_limit){name, value};
    *count += index == *count;
}

static void set_base(Options *options, swz_stage stage, int resource, uint32_t base) {
    if (stage >= SWZ_STAGE_COUNT || (unsigned)resource >= RESOURCE_COUNT) /* shaderc's last class is HLSL's alone */
        return;
    size_t index = 0, *count = &options->library.binding_shift_count;
    while (index < *count &&
           (options->shifts[index].stage != stage || (int)options->shifts[index].resource != resource))
        index++;
    options->shifts[index] = (swz_binding_shift){resource, stage, -1, base};
    *count += index == *count;
}

EXPORT void shaderc_compile_options_set_binding_base(Options *options, int resource, uint32_t base) {
    for (swz_stage stage = 0; stage < SWZ_STAGE_COUNT; stage++)
        set_base(options, stage, resource, base);
}

EXPORT void shaderc_compile_options_set_binding_base_for_stage(Options *options, int kind, int resource,
                                                               uint32_t base) {
    set_base(options, find_kind(kind).stage, resource, base);
}

EXPORT void shaderc_compile_options_set_max_id_bound(Options *options, uint32_t bound) {
    options->id_bound = bound;
}

#define TURNS_ON(name, field)                                                                                          \
    EXPORT void shaderc_compile_options_set_##name(Options *options) {                                                 \
        options->library.field = true;                                                                                 \
    }
#define SWITCHES(name, field)                                                                                          \
    EXPORT void shaderc_compile_options_set_##name(Options *options, bool on) {                                        \
        options->library.field = on;                                                                                   \
    }
#define REFUSES(name, Type, refusal)                                                                                   \
    EXPORT void shaderc_compile_options_set_##name(Options *options, Type on) {                                        \
        refuse(options, refusal, on);                                                                                  \
    }

TURNS_ON(generate_debug_info, debug_info)
TURNS_ON(suppress_warnings, no_warnings)
TURNS_ON(warnings_as_errors, warnings_as_errors)
SWITCHES(auto_bind_uniforms, auto_bindings)
SWITCHES(auto_map_locations, auto_locations)
SWITCHES(preserve_bindings, keep_unused_resources)
SWITCHES(vulkan_rules_relaxed, relaxed_vulkan_rules)
SWITCHES(invert_y, flip_y)
SWITCHES(nan_clamp, nan_clamp)
REFUSES(source_language, int, REFUSE_HLSL)
REFUSES(hlsl_io_mapping, bool, REFUSE_HLSL_MAPPING)
REFUSES(hlsl_offsets, bool, REFUSE_HLSL_OFFSETS)
REFUSES(auto_combined_image_sampler, bool, REFUSE_COMBINED_SAMPLERS)

/* ---- Settings that change nothing for GLSL ---- */

EXPORT void shaderc_compile_options_set_hlsl_functionality1(Options *options, bool on) {
    (void)options, (void)on;
}

EXPORT void shaderc_compile_options_set_hlsl_16bit_types(Options *options, bool on) {
    (void)options, (void)on;
}

EXPORT void shaderc_compile_options_set_hlsl_register_set_and_binding(Options *options, const char *name,
                                                                      const char *set, const char *binding) {
    (void)options, (void)name, (void)set, (void)binding;
}

EXPORT void shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(Options *options, int kind,
                                                                                const char *name, const char *set,
                                                                                const char *binding) {
    (void)options, (void)kind, (void)name, (void)set, (void)binding;
}
