#include "compat/compat.h"

#include <string.h>

const swz_limit compat_limits[] = {{"MinProgramTexelOffset", -8}, {"MaxProgramTexelOffset", 7}};

bool fits_id_bound(const swz_output *module, uint32_t bound) {
    enum { BOUND_WORD = 3 };
    return !bound || ((const uint32_t *)module->data)[BOUND_WORD] <= bound;
}

static bool ends_with(const char *text, const char *ending) {
    return strlen(text) >= strlen(ending) && strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

const char *translate_limit(const char *name) {
    size_t length = strlen(name) - (ends_with(name, "_EXT")  ? strlen("_EXT")
                                    : ends_with(name, "EXT") ? strlen("EXT")
                                                             : 0);
    swz_limit limit;
    for (size_t i = 0; swz_get_limit(i, &limit); i++)
        if (strncmp(limit.name, name, length) == 0 && !limit.name[length])
            return limit.name;
    /* NV_mesh_shader's limits, and ES 1.00's optional features such as whileLoops, which glslc ignores too. */
    return ends_with(name, "NV") || ends_with(name, "Loops") || ends_with(name, "Indexing") ? "" : NULL;
}
