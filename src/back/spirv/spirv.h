/* The SPIR-V back end. */
#ifndef BACK_SPIRV_SPIRV_H
#define BACK_SPIRV_SPIRV_H

#include "ir/ir.h"

/* Versions are written as 100 to 160. */
typedef struct SpirvTarget {
    unsigned version;
    unsigned vulkan_version; /* 0 for ARB_gl_spirv */
} SpirvTarget;

typedef struct SpirvBinary {
    const uint32_t *words; /* in the job's results, in the host's byte order */
    uint32_t word_count, instruction_count;
} SpirvBinary;

/* Whether a function takes something that SPIR-V cannot pass, such as an image, whose format is part of its type. */
bool spirv_needs_inlining(const Module *module);

/* The module is linked, and has its locations and bindings. */
SpirvBinary spirv_write(Module *module, SpirvTarget target);

#endif
