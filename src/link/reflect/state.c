/* The first values of OpenGL's built-in state (OpenGL 4.6 compatibility, 23), for the block that stands in for it. */
#include "link/reflect/reflect.h"

#include "base/number.h"

/* The first row that matches counts. What none matches is an identity matrix, or zero. */
static const struct {
    char within[16], ending[22];
    float value[4];
} rows[] = {
    {"Source[0]", ".diffuse", {1, 1, 1, 1}},
    {"Source[0]", ".specular", {1, 1, 1, 1}},
    {"Product[0]", ".diffuse", {0.8f, 0.8f, 0.8f, 1}},
    {"Material", ".diffuse", {0.8f, 0.8f, 0.8f, 1}},
    {"Material", ".ambient", {0.2f, 0.2f, 0.2f, 1}},
    {"LightModel", ".ambient", {0.2f, 0.2f, 0.2f, 1}},
    {"", ".sceneColor", {0.04f, 0.04f, 0.04f, 1}},
    {"", ".ambient", {0, 0, 0, 1}},
    {"", ".diffuse", {0, 0, 0, 1}},
    {"", ".specular", {0, 0, 0, 1}},
    {"", ".emission", {0, 0, 0, 1}},
    {"", ".position", {0, 0, 1, 0}},
    {"", ".halfVector", {0, 0, 1, 1}},
    {"", ".spotDirection", {0, 0, -1}},
    {"", ".spotCutoff", {180}},
    {"", ".spotCosCutoff", {-1}},
    {"", "onstantAttenuation", {1}},
    {"gl_Fog", ".density", {1}},
    {"gl_Fog", ".end", {1}},
    {"gl_Fog", ".scale", {1}},
    {"gl_Point", ".size", {1}},
    {"gl_Point", ".sizeMax", {64}},
    {"gl_Point", ".fadeThresholdSize", {1}},
    {"gl_DepthRange", ".far", {1}},
    {"gl_DepthRange", ".diff", {1}},
    {"", "PlaneS", {1, 0, 0, 0}},
    {"", "PlaneT", {0, 1, 0, 0}},
    {"", "gl_NormalScale", {1}},
    {"", "gl_NumSamples", {1}},
};

static const float *find_value(const char *name) {
    size_t length = strlen(name);
    FOR_RANGE (i, COUNT_OF(rows)) {
        size_t ending = strlen(rows[i].ending);
        if (ending <= length && same_string(name + length - ending, rows[i].ending) && strstr(name, rows[i].within))
            return rows[i].value;
    }
    return NULL;
}

Value first_state(Module *module, const Leaf *leaf) {
    const Type *type = leaf->element;
    const float *value = find_value(leaf->name);
    if (!value && type->kind != TYPE_MATRIX)
        return NO_VALUE;
    uint64_t components[16];
    FOR_RANGE (i, type->scalar_count) {
        float number = value ? value[i] : (float)(i / type->rows == i % type->rows);
        components[i] = type->scalar == SCALAR_FLOAT ? float_to_bits(number) : (uint32_t)number;
    }
    Value *parts = NEW_UNINITIALIZED(module->arena, Value, leaf->length);
    FOR_RANGE (i, leaf->length)
        parts[i] = constant_from_components(module, type, components);
    return leaf->type == type ? parts[0] : constant_composite(module, leaf->type, parts);
}
