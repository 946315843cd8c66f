/* A job's buffer, images and descriptors. */
#include "vulkan_runner.h"

/* lavapipe has one type of memory, which the host can see. */
static VkDeviceMemory allocate(const Job *job, VkDeviceSize size) {
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = size};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(job->device, &info, NULL, &memory));
    return memory;
}

void create_buffer(Job *job) {
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = number(job->description, "size"),
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT,
    };
    CHECK(vkCreateBuffer(job->device, &info, NULL, &job->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(job->device, job->buffer, &needs);
    job->memory = allocate(job, needs.size);
    CHECK(vkBindBufferMemory(job->device, job->buffer, job->memory, 0));
    CHECK(vkMapMemory(job->device, job->memory, 0, VK_WHOLE_SIZE, 0, (void **)&job->bytes));
}

static VkExtent3D level_extent(const cJSON *level) {
    return (VkExtent3D){number(level, "width"), number(level, "height"), number(level, "depth")};
}

static void create_sampler(const Job *job, Image *image) {
    VkSamplerAddressMode wrap = number(image->description, "wrap");
    VkSamplerCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = number(image->description, "filter"),
        .minFilter = number(image->description, "filter"),
        .addressModeU = wrap,
        .addressModeV = wrap,
        .addressModeW = wrap,
        .compareEnable = number(image->description, "aspect") == VK_IMAGE_ASPECT_DEPTH_BIT,
        .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
        .maxLod = VK_LOD_CLAMP_NONE,
    };
    CHECK(vkCreateSampler(job->device, &info, NULL, &image->sampler));
}

static void create_image(const Job *job, Image *image) {
    const cJSON *levels = cJSON_GetObjectItem(image->description, "levels");
    VkImageViewType view_type = number(image->description, "view_type");
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = view_type == VK_IMAGE_VIEW_TYPE_CUBE ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = number(image->description, "type"),
        .format = number(image->description, "format"),
        .extent = level_extent(levels->child),
        .mipLevels = (uint32_t)cJSON_GetArraySize(levels),
        .arrayLayers = number(image->description, "layers"),
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage =
            number(image->description, "usage") | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    CHECK(vkCreateImage(job->device, &info, NULL, &image->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(job->device, image->image, &needs);
    image->memory = allocate(job, needs.size);
    CHECK(vkBindImageMemory(job->device, image->image, image->memory, 0));

    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image->image,
        .viewType = view_type,
        .format = info.format,
        .subresourceRange = {number(image->description, "aspect"), 0, info.mipLevels, 0, info.arrayLayers},
    };
    CHECK(vkCreateImageView(job->device, &view, NULL, &image->view));

    VkImageMemoryBarrier to_general = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = image->image,
        .subresourceRange = view.subresourceRange,
    };
    vkCmdPipelineBarrier(job->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL,
                         0, NULL, 1, &to_general);
}

void create_images(Job *job) {
    FOR_EACH (description, job->description, "images") {
        Image *image = &job->images[job->image_count++];
        image->description = description;
        create_image(job, image);
        create_sampler(job, image);
    }
}

void copy_images(const Job *job, bool to_device) {
    for (const Image *image = job->images; image < job->images + job->image_count; image++) {
        VkBufferImageCopy region = {
            .imageSubresource = {number(image->description, "aspect"), 0, 0, number(image->description, "layers")},
        };
        FOR_EACH (level, image->description, "levels") {
            region.bufferOffset = number(level, "offset");
            region.imageExtent = level_extent(level);
            if (to_device) {
                vkCmdCopyBufferToImage(job->commands, job->buffer, image->image, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
            } else {
                vkCmdCopyImageToBuffer(job->commands, image->image, VK_IMAGE_LAYOUT_GENERAL, job->buffer, 1, &region);
            }
            region.imageSubresource.mipLevel++;
        }
    }
}

static void create_set_layout(Job *job, uint32_t set) {
    VkDescriptorSetLayoutBinding bindings[MAX_ITEMS];
    VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            .pBindings = bindings};
    FOR_EACH (binding, job->description, "bindings") {
        if (number(binding, "set") == set) {
            bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                .binding = number(binding, "binding"),
                .descriptorType = number(binding, "type"),
                .descriptorCount = (uint32_t)cJSON_GetArraySize(cJSON_GetObjectItem(binding, "elements")),
                .stageFlags = VK_SHADER_STAGE_ALL,
            };
        }
    }
    CHECK(vkCreateDescriptorSetLayout(job->device, &info, NULL, &job->set_layouts[set]));
}

static void write_descriptors(const Job *job, const cJSON *binding) {
    VkDescriptorImageInfo image_info;
    VkDescriptorBufferInfo buffer_info;
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = job->sets[number(binding, "set")],
        .dstBinding = number(binding, "binding"),
        .descriptorCount = 1,
        .descriptorType = number(binding, "type"),
        .pImageInfo = &image_info,
        .pBufferInfo = &buffer_info,
    };
    FOR_EACH (element, binding, "elements") {
        if (cJSON_HasObjectItem(element, "image")) {
            const Image *image = &job->images[number(element, "image")];
            image_info = (VkDescriptorImageInfo){image->sampler, image->view, VK_IMAGE_LAYOUT_GENERAL};
        } else {
            buffer_info = (VkDescriptorBufferInfo){job->buffer, number(element, "offset"), number(element, "size")};
        }
        vkUpdateDescriptorSets(job->device, 1, &write, 0, NULL);
        write.dstArrayElement++;
    }
}

void create_descriptors(Job *job) {
    VkDescriptorPoolSize sizes[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER + 1];
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = MAX_SETS, .pPoolSizes = sizes};
    for (VkDescriptorType type = 0; type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER; type++) {
        sizes[pool.poolSizeCount++] = (VkDescriptorPoolSize){type, MAX_ITEMS};
    }
    CHECK(vkCreateDescriptorPool(job->device, &pool, NULL, &job->descriptor_pool));

    for (uint32_t set = 0; set < MAX_SETS; set++) {
        create_set_layout(job, set);
    }
    VkDescriptorSetAllocateInfo sets = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = job->descriptor_pool,
        .descriptorSetCount = MAX_SETS,
        .pSetLayouts = job->set_layouts,
    };
    CHECK(vkAllocateDescriptorSets(job->device, &sets, job->sets));
    FOR_EACH (binding, job->description, "bindings") {
        write_descriptors(job, binding);
    }

    VkPushConstantRange push_constants = {VK_SHADER_STAGE_ALL, 0,
                                          number(cJSON_GetObjectItem(job->description, "push_constants"), "size")};
    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = MAX_SETS,
        .pSetLayouts = job->set_layouts,
        .pushConstantRangeCount = push_constants.size != 0,
        .pPushConstantRanges = &push_constants,
    };
    CHECK(vkCreatePipelineLayout(job->device, &layout, NULL, &job->layout));
}

void destroy_resources(Job *job) {
    vkDestroyPipelineLayout(job->device, job->layout, NULL);
    vkDestroyDescriptorPool(job->device, job->descriptor_pool, NULL);
    for (uint32_t set = 0; set < MAX_SETS; set++) {
        vkDestroyDescriptorSetLayout(job->device, job->set_layouts[set], NULL);
    }
    for (const Image *image = job->images; image < job->images + job->image_count; image++) {
        vkDestroySampler(job->device, image->sampler, NULL);
        vkDestroyImageView(job->device, image->view, NULL);
        vkDestroyImage(job->device, image->image, NULL);
        vkFreeMemory(job->device, image->memory, NULL);
    }
    vkDestroyBuffer(job->device, job->buffer, NULL);
    vkFreeMemory(job->device, job->memory, NULL);
}
