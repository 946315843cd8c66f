/* Stands in for the kernel's radeon driver: one device, buffers in ordinary memory, and work that is done at once. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

#include "radeon.h"

#define MEMORY_SIZE (UINT64_C(1) << 32)
/* Mesa wants a character device that it can open. */
#define DEVICE_PATH "/dev/zero"

typedef struct Product {
    const char *name;
    uint16_t pci_id;
    R700Model model;
} Product;

static const Product products[] = {
    {"RV670", 0x9501, {R600_CHIP_R600, 4, false}},
    {"RV730", 0x9490, {R600_CHIP_R700, 8, false}},
    {"RV770", 0x9440, {R600_CHIP_R700, 4, true}},
};

static const Product *product;
static Card card;
static int memory_file;
static uint64_t memory_used = 1 << PAGE_BITS;

static _Noreturn void stop(const char *reason) {
    fflush(stdout);
    fprintf(stderr, "error: %s\n", reason);
    _exit(1);
}

static __attribute__((constructor)) void power_on(void) {
    const char *name = getenv("R700_MODEL");
    FOR_RANGE (i, COUNT_OF(products))
        if (name && same_string(name, products[i].name))
            product = &products[i];
    if (!product)
        stop("R700_MODEL must be RV670, RV730 or RV770");
    memory_file = memfd_create("radeon", MFD_CLOEXEC);
    card.model = product->model;
    card.memory = mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, memory_file, 0);
    if (card.memory == MAP_FAILED || ftruncate(memory_file, MEMORY_SIZE))
        stop("the card's memory cannot be mapped");
}

static bool is_device(int file) {
    struct stat given, device;
    return !fstat(file, &given) && S_ISCHR(given.st_mode) && !stat(DEVICE_PATH, &device) &&
           given.st_rdev == device.st_rdev;
}

/* ---- libdrm's list of devices ---- */

static drmDevicePtr describe_device(void) {
    static char *nodes[DRM_NODE_MAX] = {[DRM_NODE_PRIMARY] = DEVICE_PATH, [DRM_NODE_RENDER] = DEVICE_PATH};
    static drmPciBusInfo bus;
    static drmPciDeviceInfo identity = {.vendor_id = 0x1002};
    static drmDevice device = {nodes, 1 << DRM_NODE_PRIMARY | 1 << DRM_NODE_RENDER, DRM_BUS_PCI, {&bus}, {&identity}};
    identity.device_id = product->pci_id;
    return &device;
}

int drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int max_devices) {
    (void)flags;
    if (devices && max_devices > 0)
        devices[0] = describe_device();
    return 1;
}

int drmGetDevice2(int fd, uint32_t flags, drmDevicePtr *device) {
    (void)flags;
    *device = describe_device();
    return is_device(fd) ? 0 : -ENODEV;
}

void drmFreeDevice(drmDevicePtr *device) {
    *device = NULL;
}

void drmFreeDevices(drmDevicePtr devices[], int count) {
    memset(devices, 0, count * sizeof *devices);
}

/* ---- Requests ---- */

static void *user_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr): the kernel's interface */
}

static void give_version(struct drm_version *version) {
    version->version_major = 2;
    version->version_minor = 50;
    version->name_len = version->date_len = version->desc_len = strlen("radeon");
    char *strings[] = {version->name, version->date, version->desc};
    FOR_RANGE (i, COUNT_OF(strings))
        if (strings[i])
            memcpy(strings[i], "radeon", version->name_len);
}

static uint32_t answer(uint32_t question) {
    switch (question) {
    case RADEON_INFO_DEVICE_ID: return product->pci_id;
    case RADEON_INFO_RING_WORKING:
    case RADEON_INFO_GPU_RESET_COUNTER:
    case RADEON_INFO_TILING_CONFIG:
    case RADEON_INFO_BACKEND_MAP: return 0;
    default: return 1; /* it works, and has one of each unit */
    }
}

static void create_buffer(struct drm_radeon_gem_create *buffer) {
    buffer->handle = (uint32_t)(memory_used >> PAGE_BITS);
    memory_used += round_up(buffer->size, 1 << PAGE_BITS);
    if (memory_used > MEMORY_SIZE)
        stop("the card is out of memory");
}

static void submit(const struct drm_radeon_cs *submission) {
    const uint64_t *chunks = user_pointer(submission->chunks);
    const struct drm_radeon_cs_chunk *commands = user_pointer(chunks[0]), *relocations = user_pointer(chunks[1]);
    R700Error error;
    if (!radeon_run(&card, user_pointer(commands->chunk_data), commands->length_dw,
                    user_pointer(relocations->chunk_data), &error))
        stop(error.text);
}

static int serve(unsigned number, void *argument) {
    switch (number) {
    case _IOC_NR(DRM_IOCTL_VERSION): give_version(argument); return 0;
    case DRM_COMMAND_BASE + DRM_RADEON_GEM_CREATE: create_buffer(argument); return 0;
    case DRM_COMMAND_BASE + DRM_RADEON_CS: submit(argument); return 0;
    case DRM_COMMAND_BASE + DRM_RADEON_INFO: {
        const struct drm_radeon_info *info = argument;
        *(uint32_t *)user_pointer(info->value) = answer(info->request);
        return 0;
    }
    case DRM_COMMAND_BASE + DRM_RADEON_GEM_INFO:
        *(struct drm_radeon_gem_info *)argument = (struct drm_radeon_gem_info){1 << 29, 1 << 28, 1 << 28};
        return 0;
    case DRM_COMMAND_BASE + DRM_RADEON_GEM_MMAP: {
        struct drm_radeon_gem_mmap *mapping = argument;
        mapping->addr_ptr = (uint64_t)mapping->handle << PAGE_BITS;
        return 0;
    }
    case _IOC_NR(DRM_IOCTL_GEM_CLOSE):
    case DRM_COMMAND_BASE + DRM_RADEON_GEM_BUSY:
    case DRM_COMMAND_BASE + DRM_RADEON_GEM_WAIT_IDLE:
    case DRM_COMMAND_BASE + DRM_RADEON_GEM_SET_TILING: return 0;
    default: errno = EINVAL; return -1;
    }
}

int ioctl(int file, unsigned long request, ...);
int ioctl(int file, unsigned long request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (_IOC_TYPE(request) == DRM_IOCTL_BASE && is_device(file))
        return serve(_IOC_NR(request), argument);
    return (int)syscall(SYS_ioctl, file, request, argument);
}

void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset) {
    return user_pointer(syscall(SYS_mmap, addr, len, prot, flags, fd >= 0 && is_device(fd) ? memory_file : fd, offset));
}
