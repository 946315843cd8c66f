/* The GLSL and ESSL back end. */
#ifndef BACK_GLSL_GLSL_H
#define BACK_GLSL_GLSL_H

#include "ir/ir.h"

typedef struct GlslTarget {
    Dialect dialect;
    /* The source is in this very language. Its extensions are then enabled again, and no other is. */
    const Module *native;
    /* Non-zero if some version or extension has a built-in function of this name. Only glsl_write() needs it. */
    uint16_t (*builtin_family)(const char *name);
} GlslTarget;

typedef enum GlslFeature {
#define FEATURE(id, ...) GLSL_##id,
#include "back/glsl/features.def"
#undef FEATURE
    GLSL_FEATURE_COUNT
} GlslFeature;

/* Without enabling a further extension. */
bool glsl_has(const GlslTarget *target, GlslFeature feature);

/* The name itself, or a similar one if some version keeps that for its own use. */
const char *glsl_free_spelling(Arena *arena, const char *name);

/* The module has no specialization constants and no separate samplers, and only operations that the target spells. */
Text glsl_write(Module *module, GlslTarget target);

#endif
