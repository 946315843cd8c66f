"""Graphics pipelines whose pixels are known from the language's rules. The target is four pixels square."""

import unittest

from tests.draw.harness import results
from tests.support.scene import QUAD, Scene, Texture
from tests.support.vulkan import Binding, Resources

VERTEX = """layout(location = 0) in vec2 position; layout(location = 0) out vec2 uv;
            void main() { uv = position * 0.5 + 0.5; gl_Position = vec4(position, 0.25, 1); }"""
FRAGMENT = "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;\n"
SHOW_UV = FRAGMENT + "void main() { color = vec4(uv, 0, 1); }"
CLEAR = (0, 0, 0, 0)


class Draw(unittest.TestCase):
    def draw(self, sources, scene=Scene(), bindings={}):
        return results({"vert": VERTEX} | sources, Resources(bindings, {0: ("float", QUAD)}), scene)

    def check(self, sources, pixels, scene=Scene(), bindings={}):
        for result in self.draw(sources, scene, bindings):
            for place, expected in pixels.items():
                self.assertEqual(tuple(round(channel, 3) for channel in result.pixel(*place)), expected, place)

    def test_interpolation_and_derivatives(self):
        self.check({"frag": FRAGMENT + "void main() { color = vec4(uv, dFdx(uv.x * 2), gl_FragCoord.y); }"},
                   {(0, 0): (0.125, 0.125, 0.5, 0.5), (3, 2): (0.875, 0.625, 0.5, 2.5)})

    def test_blocks_arrays_and_components_between_stages(self):
        interface = """layout(location = 0) {0} Data {{ flat int instance; mat2 m; float a[2]; }} data;
                       layout(location = 5, component = 2) {0} float last;"""
        self.check({"vert": interface.format("out") + """layout(location = 0) in vec2 position; void main() {
                        data.instance = gl_InstanceIndex; data.m = mat2(1, 2, 3, 4); data.a = float[](5, 6); last = 7;
                        gl_Position = vec4(position, 0, 1); }""",
                    "frag": interface.format("in") + """layout(location = 0) out vec4 color; void main() {
                        color = vec4(data.instance, data.m[1][0], data.a[data.instance - 3], last); }"""},
                   {(1, 1): (4, 3, 6, 7)}, Scene(instances=2, first_instance=3))

    def test_discard_in_a_function_in_a_loop(self):
        self.check({"frag": FRAGMENT + """void cut(float x) { if (x > 1) discard; }
                        void main() { for (int n = 0; n < 3; n++) cut(uv.x * n); color = vec4(1); }"""},
                   {(1, 0): (1, 1, 1, 1), (2, 0): CLEAR})

    def test_depth_and_several_attachments(self):
        source = """layout(location = 0) out vec4 colors[2];
                    void main() { colors[0] = vec4(1); colors[1] = vec4(2); gl_FragDepth = gl_FragCoord.z * 3; }"""
        for result in self.draw({"frag": source}, Scene(attachments=2, depth_test=True)):
            self.assertEqual((result.pixel(0, 0, 0)[0], result.pixel(0, 0, 1)[0], result.depths[0]), (1, 2, 0.75))

    def test_texture_functions(self):
        texture = Texture((2, 2, 1), [[value for value in (1, 2, 3, 4) for _ in range(4)], [9] * 4])
        self.check({"frag": FRAGMENT + """layout(binding = 0) uniform sampler2D s;
                        float fetch(sampler2D from, vec2 at) { return texture(from, at).x; }
                        void main() { color = vec4(fetch(s, uv), textureLod(s, uv, 1).x,
                            textureProjOffset(s, vec3(uv * 4, 4), ivec2(0, 1)).x, textureGather(s, vec2(0.5)).x); }"""},
                   {(0, 0): (1, 9, 3, 3), (3, 0): (2, 9, 4, 3)}, bindings={(0, 0): Binding("combined", [texture])})

    def test_shadow_and_cube_samplers(self):
        depth = Texture((1, 1, 1), [[0.5]], shadow=True)
        cube = Texture((1, 1, 6), [[face for face in range(6) for _ in range(4)]], kind="Cube")
        self.check({"frag": FRAGMENT + """layout(binding = 0) uniform sampler2DShadow shadow;
                        layout(binding = 1) uniform samplerCube cube;
                        void main() { color = vec4(texture(shadow, uv.yyx), texture(cube, vec3(uv, -2)).xyz); }"""},
                   {(0, 0): (1, 5, 5, 5), (3, 0): (0, 5, 5, 5)},
                   bindings={(0, 0): Binding("combined", [depth]), (0, 1): Binding("combined", [cube])})

    def test_clip_distance(self):
        self.check({"vert": VERTEX.replace("uv =", "gl_ClipDistance[0] = position.x; uv ="), "frag": SHOW_UV},
                   {(1, 0): CLEAR, (2, 0): (0.625, 0.125, 0, 1)})

    def test_geometry_shader(self):
        geometry = """layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
                      layout(location = 0) in vec2 inputs[]; layout(location = 0) out vec2 uv;
                      void main() { for (int n = 0; n < gl_in.length(); n++) {
                          uv = inputs[n].yx + gl_PrimitiveIDIn; gl_Position = gl_in[n].gl_Position; EmitVertex(); } }"""
        self.check({"geom": geometry, "frag": SHOW_UV}, {(1, 0): (0.125, 0.375, 0, 1), (3, 2): (1.625, 1.875, 0, 1)})

    def test_tessellation(self):
        control = """layout(vertices = 4) out; layout(location = 0) patch out float scale;
                     void main() { gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
                         gl_TessLevelOuter = float[](2, 2, 2, 2); gl_TessLevelInner = float[](2, 2); scale = 8; }"""
        evaluation = """layout(quads) in; layout(location = 0) patch in float scale; layout(location = 0) out vec2 uv;
                        void main() { uv = gl_TessCoord.xy * scale; gl_Position = vec4(
                            mix(gl_in[0].gl_Position.xy, gl_in[3].gl_Position.xy, gl_TessCoord.xy), 0, 1); }"""
        self.check({"tesc": control, "tese": evaluation, "frag": SHOW_UV}, {(0, 0): (1, 1, 0, 1), (3, 1): (7, 3, 0, 1)},
                   Scene(primitive="patches", patch_vertices=4))
