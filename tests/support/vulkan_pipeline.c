/* A job's compute or graphics pipeline. */
#include "vulkan_runner.h"

static void create_graphics_pipeline(Job *job, const VkPipelineShaderStageCreateInfo *stages, uint32_t stage_count) {
    const cJSON *draw = job->description;

    /* Each attribute has a binding of its own. */
    VkVertexInputBindingDescription bindings[MAX_ITEMS];
    VkVertexInputAttributeDescription attributes[MAX_ITEMS];
    uint32_t attribute_count = 0;
    FOR_EACH (attribute, draw, "attributes") {
        uint32_t index = attribute_count++;
        bindings[index] =
            (VkVertexInputBindingDescription){index, number(attribute, "stride"), VK_VERTEX_INPUT_RATE_VERTEX};
        attributes[index] =
            (VkVertexInputAttributeDescription){number(attribute, "location"), index, number(attribute, "format"), 0};
    }

    uint32_t color_count = number(draw, "attachments");
    VkFormat formats[MAX_ITEMS];
    VkPipelineColorBlendAttachmentState blends[MAX_ITEMS];
    for (uint32_t index = 0; index < color_count; index++) {
        formats[index] = number(job->images[index].description, "format");
        blends[index] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf};
    }

    VkPipelineRasterizationProvokingVertexStateCreateInfoEXT last_vertex_provokes = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT,
        .provokingVertexMode = VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT, /* As in OpenGL. */
    };
    VkRect2D area = {.extent = {number(draw, "width"), number(draw, "height")}};
    VkViewport viewport = {.width = (float)area.extent.width, .height = (float)area.extent.height, .maxDepth = 1};
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext =
            &(VkPipelineRenderingCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                .colorAttachmentCount = color_count,
                .pColorAttachmentFormats = formats,
                .depthAttachmentFormat = VK_FORMAT_D32_SFLOAT,
            },
        .stageCount = stage_count,
        .pStages = stages,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                .vertexBindingDescriptionCount = attribute_count,
                .pVertexBindingDescriptions = bindings,
                .vertexAttributeDescriptionCount = attribute_count,
                .pVertexAttributeDescriptions = attributes,
            },
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                .topology = number(draw, "topology"),
            },
        .pTessellationState =
            &(VkPipelineTessellationStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
                .patchControlPoints = number(draw, "patch_vertices"),
            },
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                .viewportCount = 1,
                .pViewports = &viewport,
                .scissorCount = 1,
                .pScissors = &area,
            },
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                .pNext = &last_vertex_provokes,
                .frontFace = VK_FRONT_FACE_CLOCKWISE, /* OpenGL's default, since Y is not flipped. */
                .lineWidth = 1,
            },
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
            },
        .pDepthStencilState =
            &(VkPipelineDepthStencilStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                .depthTestEnable = number(draw, "depth_test"),
                .depthWriteEnable = true,
                .depthCompareOp = VK_COMPARE_OP_LESS,
            },
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                .attachmentCount = color_count,
                .pAttachments = blends,
            },
        .layout = job->layout,
    };
    CHECK(vkCreateGraphicsPipelines(job->device, VK_NULL_HANDLE, 1, &info, NULL, &job->pipeline));
}

void create_pipeline(Job *job) {
    VkSpecializationMapEntry constants[MAX_ITEMS];
    VkSpecializationInfo specialization = {
        .pMapEntries = constants, .dataSize = number(job->description, "size"), .pData = job->bytes};
    FOR_EACH (constant, job->description, "specialization") {
        constants[specialization.mapEntryCount++] =
            (VkSpecializationMapEntry){number(constant, "id"), number(constant, "offset"), number(constant, "size")};
    }

    VkPipelineShaderStageCreateInfo stages[MAX_ITEMS] = {0};
    uint32_t stage_count = 0;
    FOR_EACH (module, job->description, "modules") {
        VkShaderModuleCreateInfo code = {
            .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
            .codeSize = number(module, "size"),
            .pCode = (const void *)(job->bytes + number(module, "offset")),
        };
        stages[stage_count] = (VkPipelineShaderStageCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = number(module, "stage"),
            .pName = "main",
            .pSpecializationInfo = specialization.mapEntryCount ? &specialization : NULL,
        };
        CHECK(vkCreateShaderModule(job->device, &code, NULL, &stages[stage_count++].module));
    }

    if (is_dispatch(job)) {
        VkComputePipelineCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stages[0], .layout = job->layout};
        CHECK(vkCreateComputePipelines(job->device, VK_NULL_HANDLE, 1, &info, NULL, &job->pipeline));
    } else {
        create_graphics_pipeline(job, stages, stage_count);
    }
    for (uint32_t index = 0; index < stage_count; index++) {
        vkDestroyShaderModule(job->device, stages[index].module, NULL);
    }
}
