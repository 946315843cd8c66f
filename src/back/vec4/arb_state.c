/* GLSL's built-in state under the names that ARB programs have for it (ARB_vertex_program, 2.14.3.2; and
 * ARB_fragment_program, 3.11.3.2). The host loads whatever has no name here. */
#include "back/vec4/selector.h"

enum { VERTEX = 1, FRAGMENT = 2, BOTH = VERTEX | FRAGMENT };

/* A '#' stands for an index, and a '*' for "Front" or "Back". */
static const struct {
    char glsl[40], arb[32];
    uint8_t channel, stages;
} vectors[] = {
    {"gl_DepthRange.near", "depth.range", 0, FRAGMENT},
    {"gl_DepthRange.far", "depth.range", 1, FRAGMENT},
    {"gl_DepthRange.diff", "depth.range", 2, FRAGMENT},
    {"gl_TextureEnvColor[#]", "texenv[#].color", 0, FRAGMENT},
    {"gl_ClipPlane[#]", "clip[#].plane", 0, VERTEX},
    {"gl_Point.size", "point.size", 0, VERTEX},
    {"gl_Point.sizeMin", "point.size", 1, VERTEX},
    {"gl_Point.sizeMax", "point.size", 2, VERTEX},
    {"gl_Point.fadeThresholdSize", "point.size", 3, VERTEX},
    {"gl_Point.distanceConstantAttenuation", "point.attenuation", 0, VERTEX},
    {"gl_Point.distanceLinearAttenuation", "point.attenuation", 1, VERTEX},
    {"gl_Point.distanceQuadraticAttenuation", "point.attenuation", 2, VERTEX},
    {"gl_EyePlaneS[#]", "texgen[#].eye.s", 0, VERTEX},
    {"gl_EyePlaneT[#]", "texgen[#].eye.t", 0, VERTEX},
    {"gl_EyePlaneR[#]", "texgen[#].eye.r", 0, VERTEX},
    {"gl_EyePlaneQ[#]", "texgen[#].eye.q", 0, VERTEX},
    {"gl_ObjectPlaneS[#]", "texgen[#].object.s", 0, VERTEX},
    {"gl_ObjectPlaneT[#]", "texgen[#].object.t", 0, VERTEX},
    {"gl_ObjectPlaneR[#]", "texgen[#].object.r", 0, VERTEX},
    {"gl_ObjectPlaneQ[#]", "texgen[#].object.q", 0, VERTEX},
    {"gl_*Material.emission", "material.*.emission", 0, BOTH},
    {"gl_*Material.ambient", "material.*.ambient", 0, BOTH},
    {"gl_*Material.diffuse", "material.*.diffuse", 0, BOTH},
    {"gl_*Material.specular", "material.*.specular", 0, BOTH},
    {"gl_*Material.shininess", "material.*.shininess", 0, BOTH},
    {"gl_LightSource[#].ambient", "light[#].ambient", 0, BOTH},
    {"gl_LightSource[#].diffuse", "light[#].diffuse", 0, BOTH},
    {"gl_LightSource[#].specular", "light[#].specular", 0, BOTH},
    {"gl_LightSource[#].position", "light[#].position", 0, BOTH},
    {"gl_LightSource[#].halfVector", "light[#].half", 0, BOTH},
    {"gl_LightSource[#].spotDirection", "light[#].spot.direction", 0, BOTH},
    {"gl_LightSource[#].spotCosCutoff", "light[#].spot.direction", 3, BOTH},
    {"gl_LightSource[#].constantAttenuation", "light[#].attenuation", 0, BOTH},
    {"gl_LightSource[#].linearAttenuation", "light[#].attenuation", 1, BOTH},
    {"gl_LightSource[#].quadraticAttenuation", "light[#].attenuation", 2, BOTH},
    {"gl_LightSource[#].spotExponent", "light[#].attenuation", 3, BOTH},
    {"gl_LightModel.ambient", "lightmodel.ambient", 0, BOTH},
    {"gl_*LightModelProduct.sceneColor", "lightmodel.*.scenecolor", 0, BOTH},
    {"gl_*LightProduct[#].ambient", "lightprod[#].*.ambient", 0, BOTH},
    {"gl_*LightProduct[#].diffuse", "lightprod[#].*.diffuse", 0, BOTH},
    {"gl_*LightProduct[#].specular", "lightprod[#].*.specular", 0, BOTH},
    {"gl_Fog.color", "fog.color", 0, BOTH},
    {"gl_Fog.density", "fog.params", 0, BOTH},
    {"gl_Fog.start", "fog.params", 1, BOTH},
    {"gl_Fog.end", "fog.params", 2, BOTH},
    {"gl_Fog.scale", "fog.params", 3, BOTH},
};

static const struct {
    char glsl[29], arb[11];
} matrices[] = {{"gl_ModelViewProjectionMatrix", "mvp"},
                {"gl_ModelViewMatrix", "modelview"},
                {"gl_ProjectionMatrix", "projection"},
                {"gl_TextureMatrix", "texture"},
                {"gl_NormalMatrix", "modelview"}};

static bool matches(const char *pattern, const char *name) {
    for (; *pattern; pattern++) {
        if (*pattern == '#')
            name += strspn(name, "0123456789");
        else if (*pattern == '*' && (starts_with(name, "Front") || starts_with(name, "Back")))
            name += *name == 'F' ? strlen("Front") : strlen("Back");
        else if (*pattern != *name++)
            return false;
    }
    return !*name;
}

static const char *fill_in(Arena *arena, const char *pattern, const char *name) {
    Text text = {.arena = arena};
    text_string(&text, "state.");
    for (; *pattern; pattern++) {
        if (*pattern == '#')
            text_bytes(&text, strchr(name, '[') + 1, strcspn(strchr(name, '[') + 1, "]"));
        else if (*pattern == '*')
            text_string(&text, starts_with(name, "gl_Front") ? "front" : "back");
        else
            text_char(&text, *pattern);
    }
    return text_finish(&text);
}

/* An ARB program can name only rows, and a column is a row of the transpose. */
static const char *matrix_column(Arena *arena, const char *matrix, const swz_parameter *parameter) {
    static const char forms[2][2][11] = {{".transpose", ""}, {".invtrans", ".inverse"}};
    const char *name = parameter->name, *subscript = strchr(name, '[');
    bool is_normal = starts_with(name, "gl_NormalMatrix");
    bool inverts = is_normal || strstr(name, "Inverse"), transposes = is_normal || strstr(name, "Transpose");
    return arena_printf(arena, "state.matrix.%s%s%s.row[%d]", matrix, subscript ? subscript : "",
                        forms[inverts][transposes], parameter->column);
}

static void bind_state(Arena *arena, swz_parameter *parameter, unsigned stage) {
    FOR_RANGE (index, COUNT_OF(matrices)) {
        if (starts_with(parameter->name, matrices[index].glsl)) {
            parameter->binding = matrix_column(arena, matrices[index].arb, parameter);
            return;
        }
    }
    FOR_RANGE (index, COUNT_OF(vectors)) {
        if (vectors[index].stages & stage && matches(vectors[index].glsl, parameter->name)) {
            parameter->binding = fill_in(arena, vectors[index].arb, parameter->name);
            parameter->channel = vectors[index].channel;
            return;
        }
    }
}

void bind_vertex_state(Arena *arena, swz_parameter *parameter) {
    bind_state(arena, parameter, VERTEX);
}

void bind_fragment_state(Arena *arena, swz_parameter *parameter) {
    bind_state(arena, parameter, FRAGMENT);
}
