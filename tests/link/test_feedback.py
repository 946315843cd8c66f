"""What transform feedback captures from a ported program on lavapipe equals what Mesa captures from the source."""

import struct
import unittest

from tests.conformance import compiler
from tests.link.harness import LinkTest, shaders
from tests.support import opengl
from tests.support.scene import Scene

POINTS = {"p": [(0.1, 0.2, -0.5, 1), (0.3, 0.4, 0.5, 2), (-0.5, 0.6, 0.25, 1)]}
FRAGMENT = "out vec4 colour; void main() { colour = vec4(1); }"
LIGHT = """struct Ray { vec3 colour; float reach[2]; }; struct Light { int id; Ray rays[3]; };
           void fill(out Light light, vec4 p) {
               light.id = int(p.x * 100.0);
               for (int i = 0; i < 3; i++) light.rays[i] = Ray(p.xyz + float(i), float[](p.w * float(i), -p.y));
           }"""


class Feedback(LinkTest):
    def check(self, sources, names=(), separate=False, buffers=1, **scene):
        scene = Scene(POINTS, vertices=3, captures=[512] * buffers, **{"primitive": "points", **scene})
        mesa = opengl.Program(sources, xfb=names, xfb_separate=separate)
        expected = mesa.run(scene).captures
        self.assertTrue(all(any(capture) for capture in expected))
        options = [word for name in names for word in ("--xfb", name)] + ["--xfb-separate"] * separate
        for result in self.ported_results(sources, scene, *options):
            self.assertEqual(result.captures, expected)

        def listed(reflection):
            return [(entry["name"], entry["array_size"], entry["offset"]) for entry in reflection["xfb_varyings"]
                    if not entry["name"].startswith(("gl_Skip", "gl_Next"))]

        self.assertEqual(listed(self.reflect(sources, *options)), listed(mesa.reflection()))

    def test_whole_outputs_and_the_position_before_its_depth_is_remapped(self):
        self.check(shaders(330, frag=FRAGMENT, vert="""in vec4 p; out mat2 m; out float a[2]; flat out uvec2 u;
            void main() { gl_Position = p; m = mat2(p); a = float[](p.w, p.z); u = uvec2(gl_VertexID, 7); }"""),
                   ["u", "gl_Position", "m", "a"])

    def test_members_and_elements(self):
        self.check(shaders(330, frag=FRAGMENT, vert=LIGHT + """in vec4 p; flat out Light light; out vec2 a[3];
            void main() { gl_Position = p; fill(light, p); a = vec2[](p.xy, p.yz, p.zw); }"""),
                   ["light.rays[2].colour", "a[1]", "light.id", "light.rays[1].reach", "light.rays[0].reach[1]"])

    def test_members_of_blocks(self):
        self.check(shaders(330, frag=FRAGMENT, vert="""in vec4 p; out Named { vec2 a; vec3 b; } named[2];
            out Bare { float c; vec4 d; };
            void main() { gl_Position = p; named[1].b = p.zyx; named[0].a = p.ww; d = -p; }"""),
                   ["Named[1].b", "d", "Named[0].a"])

    def test_early_returns(self):
        self.check(shaders(330, frag=FRAGMENT, vert="""in vec4 p; out vec2 a[2];
            void main() {
                gl_Position = p; a[1] = p.xy;
                if (gl_VertexID == 0) return;
                for (int i = 0; i < 4; i++) { a[1] += 1.0; if (i == gl_VertexID && i == 1) return; }
                gl_Position = -p;
            }"""), ["a[1]", "gl_Position"])

    def test_geometry_shaders_capture_at_every_vertex(self):
        self.check(shaders(330, frag=FRAGMENT, vert="in vec4 p; void main() { gl_Position = p; }", geom=LIGHT + """
            layout(points) in; layout(points, max_vertices = 3) out; flat out Light light;
            void emit(vec4 p) { fill(light, p); gl_Position = p; EmitVertex(); }
            void main() { emit(gl_in[0].gl_Position); if (gl_PrimitiveIDIn == 1) return; emit(vec4(1, 2, 3, 4)); }"""),
                   ["light.rays[1].colour", "gl_Position"])

    def test_streams(self):
        self.check(shaders(400, frag=FRAGMENT, vert="in vec4 p; void main() { gl_Position = p; }", geom="""
            layout(points) in; layout(points, max_vertices = 3) out;
            layout(stream = 0) out vec2 first; layout(stream = 1) out float second[2];
            void main() {
                vec4 p = gl_in[0].gl_Position;
                first = p.xy; EmitStreamVertex(0);
                second[1] = p.z; EmitStreamVertex(1); second[1] = p.w; EmitStreamVertex(1);
            }"""), ["first", "gl_NextBuffer", "second[1]"], buffers=2)

    def test_gaps_and_buffers(self):
        sources = shaders(400, frag=FRAGMENT, vert="""in vec4 p; out vec2 a; out float b; flat out dvec2 d;
            void main() { gl_Position = p; a = p.xy; b = p.z; d = dvec2(p.zw); }""")
        self.check(sources, ["gl_SkipComponents1", "a", "gl_SkipComponents3", "gl_NextBuffer", "b"], buffers=2)
        self.check(sources, ["a", "d", "gl_Position"], separate=True, buffers=3)

    def test_qualifiers(self):
        self.check(shaders(440, frag=FRAGMENT, vert="""in vec4 p;
            layout(xfb_buffer = 0, xfb_offset = 16) out vec2 a;
            layout(xfb_buffer = 1, xfb_stride = 48, xfb_offset = 4) out Block { float b; vec3 c; } block;
            void main() { gl_Position = p; a = p.yx; block.b = p.w; block.c = p.zyx; }"""), buffers=2)

    def test_a_qualified_position_is_captured_as_written(self):
        # Mesa 22 ignores this qualifier, so the expected bytes are the attribute's own.
        sources = shaders(440, frag=FRAGMENT, vert="""in vec4 p; out gl_PerVertex {
            layout(xfb_offset = 0) vec4 gl_Position; };
            void main() { gl_Position = p; }""")
        for result in self.ported_results(sources, Scene(POINTS, vertices=3, primitive="points", captures=[48])):
            self.assertEqual(result.captures, [b"".join(struct.pack("4f", *point) for point in POINTS["p"])])

    def test_only_the_last_stage_captures(self):
        sources = shaders(440, frag=FRAGMENT, vert="""in vec4 p; layout(xfb_offset = 0) out vec4 a;
            layout(xfb_buffer = 1) out B { layout(xfb_offset = 0) vec4 b; }; void main() { a = p; b = -p; }""", geom="""
            layout(points) in; layout(points, max_vertices = 1) out; in vec4 a[]; in B { vec4 b; } block[];
            layout(xfb_offset = 4) out vec2 c; void main() { c = a[0].xy * block[0].b.z; EmitVertex(); }""")
        self.check(sources)
        self.assertNotIn("Xfb", compiler.execute(["spirv-dis", self.port(sources).stages["vert"]]).stdout)

    def test_bad_names(self):
        sources = shaders(400, vert="struct S { float x; }; out S s; out float a[2];")
        for names, words in ((["b"], "no output 'b'"), (["a[2]"], "no part of 'a'"), (["s"], "each of its members"),
                             (["a", "a[1]"], "the same output"), (["s.y"], "no part of 's'"), (["a["], "no part")):
            self.assert_refused(sources, words, *(word for name in names for word in ("--xfb", name)))
        self.assert_refused(sources, "only for interleaved", "--xfb", "gl_NextBuffer", "--xfb-separate")


if __name__ == "__main__":
    unittest.main()
