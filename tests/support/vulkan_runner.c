/* The device, and the loop that reads, records and answers jobs. */
#define _POSIX_C_SOURCE 200809L
#include "vulkan_runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define EXTENSION_FUNCTION(job, name) ((PFN_##name)vkGetDeviceProcAddr((job)->device, #name))

void check_result(VkResult result, const char *call) {
    if (result < VK_SUCCESS) {
        fprintf(stderr, "error: %s gave %d\n", call, result);
        exit(EXIT_FAILURE);
    }
}

static VkPhysicalDevice find_software_device(VkInstance instance) {
    VkPhysicalDevice devices[MAX_ITEMS];
    uint32_t count = MAX_ITEMS;
    CHECK(vkEnumeratePhysicalDevices(instance, &count, devices));
    for (uint32_t index = 0; index < count; index++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[index], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) {
            return devices[index];
        }
    }
    fputs("error: lavapipe is not installed\n", stderr);
    exit(EXIT_FAILURE);
}

/* A device with every core feature that it has, and what it needs to act as OpenGL does. */
static VkDevice create_device(VkPhysicalDevice physical) {
    VkPhysicalDeviceProvokingVertexFeaturesEXT provoking = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROVOKING_VERTEX_FEATURES_EXT};
    VkPhysicalDeviceTransformFeedbackFeaturesEXT feedback = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT, .pNext = &provoking};
    VkPhysicalDeviceVulkan13Features third = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                              .pNext = &feedback};
    VkPhysicalDeviceVulkan12Features second = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                               .pNext = &third};
    VkPhysicalDeviceVulkan11Features first = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                              .pNext = &second};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &first};
    vkGetPhysicalDeviceFeatures2(physical, &features);

    const char *extensions[] = {VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME, VK_EXT_PROVOKING_VERTEX_EXTENSION_NAME};
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos =
            &(VkDeviceQueueCreateInfo){
                .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                .queueCount = 1,
                .pQueuePriorities = &(float){1},
            },
        .enabledExtensionCount = sizeof extensions / sizeof *extensions,
        .ppEnabledExtensionNames = extensions,
    };
    VkDevice device;
    CHECK(vkCreateDevice(physical, &info, NULL, &device));
    return device;
}

static void wait_for_earlier_commands(const Job *job) {
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    vkCmdPipelineBarrier(job->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
                         NULL);
}

/* The job's first images are its colour attachments, and the next is its depth. */
static void begin_rendering(const Job *job) {
    uint32_t color_count = number(job->description, "attachments");
    VkRenderingAttachmentInfo attachments[MAX_ITEMS];
    for (uint32_t index = 0; index <= color_count; index++) {
        attachments[index] = (VkRenderingAttachmentInfo){
            .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
            .imageView = job->images[index].view,
            .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        };
    }
    VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .renderArea.extent = {number(job->description, "width"), number(job->description, "height")},
        .layerCount = 1,
        .colorAttachmentCount = color_count,
        .pColorAttachments = attachments,
        .pDepthAttachment = &attachments[color_count],
    };
    vkCmdBeginRendering(job->commands, &info);
}

static void record_draw(const Job *job) {
    const cJSON *draw = job->description;
    uint32_t attribute_count = 0;
    FOR_EACH (attribute, draw, "attributes") {
        VkDeviceSize offset = number(attribute, "offset");
        vkCmdBindVertexBuffers(job->commands, attribute_count++, 1, &job->buffer, &offset);
    }
    uint32_t capture_count = 0;
    FOR_EACH (capture, draw, "captures") {
        VkDeviceSize offset = number(capture, "offset");
        VkDeviceSize size = number(capture, "size");
        EXTENSION_FUNCTION(job, vkCmdBindTransformFeedbackBuffersEXT)
        (job->commands, capture_count++, 1, &job->buffer, &offset, &size);
    }

    begin_rendering(job);
    if (capture_count) {
        EXTENSION_FUNCTION(job, vkCmdBeginTransformFeedbackEXT)(job->commands, 0, 0, NULL, NULL);
    }
    vkCmdDraw(job->commands, number(draw, "vertices"), number(draw, "instances"), number(draw, "first_vertex"),
              number(draw, "first_instance"));
    if (capture_count) {
        EXTENSION_FUNCTION(job, vkCmdEndTransformFeedbackEXT)(job->commands, 0, 0, NULL, NULL);
    }
    vkCmdEndRendering(job->commands);
}

static void record_work(const Job *job) {
    VkPipelineBindPoint point = is_dispatch(job) ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
    vkCmdBindPipeline(job->commands, point, job->pipeline);
    vkCmdBindDescriptorSets(job->commands, point, job->layout, 0, MAX_SETS, job->sets, 0, NULL);
    const cJSON *constants = cJSON_GetObjectItem(job->description, "push_constants");
    if (number(constants, "size")) {
        vkCmdPushConstants(job->commands, job->layout, VK_SHADER_STAGE_ALL, 0, number(constants, "size"),
                           job->bytes + number(constants, "offset"));
    }
    if (is_dispatch(job)) {
        const cJSON *groups = cJSON_GetObjectItem(job->description, "groups");
        vkCmdDispatch(job->commands, number(groups, "x"), number(groups, "y"), number(groups, "z"));
    } else {
        record_draw(job);
    }
}

static void run_job(Job *job, VkQueue queue) {
    size_t size = number(job->description, "size");
    create_buffer(job);
    CHECK(fread(job->bytes, 1, size, stdin) == size ? VK_SUCCESS : VK_ERROR_UNKNOWN);

    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(job->commands, &begin));
    create_images(job);
    create_descriptors(job);

    clock_t start = clock();
    create_pipeline(job);
    copy_images(job, true);
    wait_for_earlier_commands(job);
    record_work(job);
    wait_for_earlier_commands(job);
    copy_images(job, false);
    wait_for_earlier_commands(job);
    CHECK(vkEndCommandBuffer(job->commands));
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &job->commands};
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));

    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    fwrite(job->bytes, 1, size, stdout);
    fflush(stdout);
    CHECK(vkResetCommandBuffer(job->commands, 0));
    vkDestroyPipeline(job->device, job->pipeline, NULL);
    destroy_resources(job);
}

int main(void) {
    VkInstanceCreateInfo instance_info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo =
            &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3},
    };
    VkInstance instance;
    CHECK(vkCreateInstance(&instance_info, NULL, &instance));
    VkDevice device = create_device(find_software_device(instance));
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);

    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandBufferCount = 1};
    CHECK(vkCreateCommandPool(device, &pool, NULL, &allocation.commandPool));
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(device, &allocation, &commands));

    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        cJSON *description = cJSON_Parse(line);
        Job job = {.description = description, .device = device, .commands = commands};
        run_job(&job, queue);
        cJSON_Delete(description);
    }
    free(line);
    vkDestroyCommandPool(device, allocation.commandPool, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return EXIT_SUCCESS;
}
