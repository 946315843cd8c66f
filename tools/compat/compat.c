#include "compat/compat.h"

#include <string.h>

void print_glslc_messages(FILE *stream, const swz_result *result, const char *name, Tally *tally) {
    for (size_t i = 0; i < result->diagnostic_count; i++) {
        const swz_diagnostic *diagnostic = &result->diagnostics[i];
        if (diagnostic->severity == SWZ_NOTE)
            continue; /* programs that read this form expect one line for each error */
        bool is_error = diagnostic->severity == SWZ_ERROR;
        ++*(is_error ? &tally->errors : &tally->warnings);
        if (diagnostic->file)
            fprintf(stream, "%s:%u", diagnostic->file, diagnostic->line);
        fprintf(stream, "%s: %s: %s\n", diagnostic->file ? "" : name, is_error ? "error" : "warning",
                diagnostic->message);
    }
}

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
    /* NV_mesh_shader's; and the switches for ES 1.00's optional features, such as whileLoops, which glslc ignores too.
     */
    return ends_with(name, "NV") || ends_with(name, "Loops") || ends_with(name, "Indexing") ? "" : NULL;
}
