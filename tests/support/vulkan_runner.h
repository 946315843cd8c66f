/* Draws or dispatches SPIR-V on a Vulkan device, one job after another.
 *
 * A job is a line of JSON and a block of bytes. The JSON names every module, buffer and image by
 * its offset in the block, and gives Vulkan's enumerations as numbers. The answer is a line with
 * the processor time that the job took, and the block as the device left it. vulkan.py writes the
 * jobs. */
#ifndef SWIZZLE_TESTS_VULKAN_RUNNER_H
#define SWIZZLE_TESTS_VULKAN_RUNNER_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <vulkan/vulkan.h>

enum { MAX_ITEMS = 64, MAX_SETS = 8 };

typedef struct {
    const cJSON *description;
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkSampler sampler;
} Image;

typedef struct {
    const cJSON *description;
    VkDevice device;
    VkCommandBuffer commands;
    VkBuffer buffer; /* The job's block of bytes. */
    VkDeviceMemory memory;
    char *bytes;
    Image images[MAX_ITEMS];
    uint32_t image_count;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    VkDescriptorSet sets[MAX_SETS];
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Job;

/* Ends the process unless the call succeeds. */
#define CHECK(call) check_result(call, #call)
void check_result(VkResult result, const char *call);

#define FOR_EACH(item, object, key)                                                                                    \
    for (const cJSON *item = cJSON_GetObjectItem(object, key)->child; (item); (item) = (item)->next)

static inline uint32_t number(const cJSON *object, const char *key) {
    return (uint32_t)cJSON_GetNumberValue(cJSON_GetObjectItem(object, key));
}

static inline bool is_dispatch(const Job *job) {
    return cJSON_HasObjectItem(job->description, "groups");
}

void create_buffer(Job *job);
void create_images(Job *job);
void create_descriptors(Job *job);
void copy_images(const Job *job, bool to_device);
void destroy_resources(Job *job);

void create_pipeline(Job *job);

#endif
