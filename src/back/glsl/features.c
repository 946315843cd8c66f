/* What each version has, and what an extension can add to it. */
#include "back/glsl/printer.h"

typedef struct Family {
    uint16_t version, extension_version;
    uint16_t extension; /* an offset into `strings` */
} Family;

static const struct Strings {
#define FEATURE(id, words, desktop, es, desktop_extension, desktop_least, es_extension, es_least)                      \
    char id##_words[sizeof words], id##_desktop[sizeof "GL_" desktop_extension], id##_es[sizeof "GL_" es_extension];
#include "back/glsl/features.def"
#undef FEATURE
} strings = {
#define FEATURE(id, words, desktop, es, desktop_extension, desktop_least, es_extension, es_least)                      \
    words, "GL_" desktop_extension, "GL_" es_extension,
#include "back/glsl/features.def"
#undef FEATURE
};

static const struct {
    uint16_t description;
    Family families[2];
} features[GLSL_FEATURE_COUNT] = {
#define FEATURE(id, words, desktop, es, desktop_extension, desktop_least, es_extension, es_least)                      \
    {offsetof(struct Strings, id##_words),                                                                             \
     {{desktop, desktop_least, offsetof(struct Strings, id##_desktop)},                                                \
      {es, es_least, offsetof(struct Strings, id##_es)}}},
#include "back/glsl/features.def"
#undef FEATURE
};

static const char *string_at(uint16_t offset) {
    return (const char *)&strings + offset;
}

bool glsl_has(const GlslTarget *target, GlslFeature feature) {
    const Family *family = &features[feature].families[target->dialect.es];
    if (family->version && target->dialect.version >= family->version)
        return true;
    return target->native && module_has_extension(target->native, string_at(family->extension));
}

void glsl_refuse(Printer *printer, const char *what) {
    const Dialect *dialect = &printer->target.dialect;
    fail(printer->job, at(printer->position), "GLSL %s%u.%02u cannot express %s", dialect->es ? "ES " : "",
         dialect->version / 100u, dialect->version % 100u, what);
}

void glsl_enable(Printer *printer, const char *extension) {
    FOR_RANGE (i, printer->extensions.count)
        if (same_string(printer->extensions.items[i], extension))
            return;
    array_push(printer->arena, &printer->extensions, extension);
}

void glsl_need_as(Printer *printer, GlslFeature feature, const char *what) {
    if (printer->target.native || glsl_has(&printer->target, feature))
        return;
    const Family *family = &features[feature].families[printer->target.dialect.es];
    if (!family->extension_version || printer->target.dialect.version < family->extension_version)
        glsl_refuse(printer, what ? what : string_at(features[feature].description));
    glsl_enable(printer, string_at(family->extension));
}

void glsl_need_source_extensions(Printer *printer, const char *name) {
    static const char subgroups[] = "GL_KHR_shader_subgroup_";
    const Module *module = printer->module;
    if (printer->target.native)
        return;
    bool of_subgroups = strstr(name, "ubgroup") != NULL, found = false;
    if (of_subgroups ? glsl_has(&printer->target, GLSL_COMPUTE)
                     : !module->dialect.vulkan && module->dialect.es == printer->target.dialect.es)
        FOR_RANGE (i, module->extensions.count)
            if (!of_subgroups || starts_with(module->extensions.items[i], subgroups)) {
                glsl_enable(printer, module->extensions.items[i]);
                found = true;
            }
    if (!found)
        glsl_refuse(printer, arena_printf(printer->arena, "'%s'", name));
}
