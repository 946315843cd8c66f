"""An OpenGL program, ported, draws on lavapipe what its source draws on llvmpipe."""

import math
import struct
import unittest
from dataclasses import replace

from tests.conformance import compiler
from tests.language.checking import diagnose
from tests.link.harness import LinkTest, shaders
from tests.support import opengl, vulkan
from tests.support.gl_api import gl
from tests.support.scene import QUAD, Scene, Texture, compare

FLAT = "in vec4 p; out vec2 uv; void main() { gl_Position = p; uv = p.xy * 0.5 + 0.5; }"
OLD_FLAT = "varying vec2 uv; void main() { gl_Position = gl_Vertex; uv = gl_Vertex.xy * 0.5 + 0.5; }"
SQUARE = Scene({"p": QUAD, "gl_Vertex": QUAD}, size=(8, 8))
CHECKS = Texture((4, 2, 1), [[number % 7 / 6 for number in range(32)]])
BOTH_WINDINGS = [(-1, -1), (0, -1), (-1, 1), (1, -1), (0, 1), (1, 1)]


def solid(*colour):
    return Texture((1, 1, 1), [colour])


def cubes():
    """Two turned cubes that cut each other, and the near and far planes."""
    corners = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    faces = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
    vertices = []
    for angle, shift in ((0.6, -0.5), (2.1, 0.7)):
        sine, cosine = math.sin(angle), math.cos(angle)
        for x, y, z in (corners[face[corner]] for face in faces for corner in (0, 1, 2, 0, 2, 3)):
            x, z = x * cosine + z * sine, z * cosine - x * sine
            vertices.append((x + shift, y * cosine + z * sine, z * cosine - y * sine - 4, 1))
    return vertices


NEAR, FAR = 2.7, 4.6
PROJECTION = (2, 0, 0, 0, 0, 2, 0, 0, 0, 0, (FAR + NEAR) / (NEAR - FAR), -1, 0, 0, 2 * FAR * NEAR / (NEAR - FAR), 0)
CUBES = Scene({"p": cubes()}, {"projection": PROJECTION}, size=(32, 32), depth_test=True, primitive="triangles",
              vertices=72)


class PortTest(LinkTest):
    def check(self, sources, scene=SQUARE, *options, ported_scene=None):
        expected = opengl.Program(sources).run(scene)
        self.assertTrue(any(expected.colors[0]))
        for result in self.ported_results(sources, ported_scene or scene, *options):
            compare(result, expected)

    def check_fragment(self, text, version=330, **scene):
        self.check(shaders(version, vert=FLAT, frag="in vec2 uv; out vec4 colour;" + text), replace(SQUARE, **scene))

    def enable(self, capability):
        opengl.use_context(False)
        gl.Enable(capability)
        self.addCleanup(gl.Disable, capability)


class Depth(PortTest):
    SHADE = "in vec3 eye; out vec4 colour; void main() { colour = vec4(fract(eye.xy), gl_FragCoord.zw); }"

    def test_vertex_stage(self):
        self.check(shaders(330, frag=self.SHADE, vert="""in vec4 p; uniform mat4 projection; out vec3 eye;
            void main() { eye = p.xyz; gl_Position = projection * p; if (p.x > 0.0) return; eye.y += 0.5; }"""), CUBES)

    def test_only_the_last_stage_remaps(self):
        vertex = "in vec4 p; uniform mat4 projection; void main() { gl_Position = projection * p; }"
        self.check(shaders(330, vert=vertex, frag=self.SHADE, geom="""
            layout(triangles) in; layout(triangle_strip, max_vertices = 3) out; out vec3 eye;
            void main() {
                for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; eye = gl_Position.zyx; EmitVertex(); }
            }"""), CUBES)

    def test_tessellation_keeps_its_winding(self):
        self.check(shaders(400,
                           vert="in vec4 p; uniform mat4 projection; void main() { gl_Position = projection * p; }",
                           tesc="""layout(vertices = 3) out; void main() {
                               gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
                               gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1); }""",
                           tese="""layout(triangles) in; void main() { gl_Position =
                               mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) *
                                   gl_TessCoord; }""",
                           frag="out vec4 colour; "
                                "void main() { colour = vec4(gl_FrontFacing, gl_FragCoord.z, 0, 1); }"),
                   replace(CUBES, primitive="patches"))

    def test_written_depth_and_the_depth_range(self):
        self.check_fragment("void main() { gl_FragDepth = uv.x * gl_DepthRange.diff;"
                            "colour = vec4(gl_DepthRange.far); }",
                            depth_test=True)

    def test_options_for_the_clip_space(self):
        sources = shaders(330, vert="in vec4 p; void main() { gl_Position = vec4(p.xy * 0.5 + 0.5, 0.25, 1); }",
                          frag="out vec4 colour; void main() { colour = vec4(1); }")
        scene = replace(SQUARE, depth_test=True)
        self.assertEqual(vulkan.run(self.port(sources), scene).depths[-1], 0.625)
        self.assertEqual(vulkan.run(self.port(sources, "--no-depth-remap"), scene).depths[-1], 0.25)
        flipped = vulkan.run(self.port(sources, "--flip-y"), scene)
        self.assertEqual((flipped.depths[7], flipped.depths[-1]), (0.625, 1))

    def test_flip_y_turns_over_what_is_measured_along_y(self):
        sources = shaders(400, vert=FLAT, frag="""in vec2 uv; out vec4 colour;
            void main() { colour = vec4(dFdy(uv.y), interpolateAtOffset(uv, vec2(0.125, 0.25)) - uv, 1) * 8.0; }""")
        expected = opengl.Program(sources).run(SQUARE).pixel(3, 3)
        for result in self.ported_results(sources, SQUARE, "--flip-y"):
            for ours, theirs in zip(result.pixel(3, 4), expected):
                self.assertAlmostEqual(ours, theirs, 3)


class SilentDifferences(PortTest):
    def test_instance_and_vertex_numbers(self):
        self.check(shaders(330, frag="flat in vec4 shade; out vec4 colour; void main() { colour = shade; }", vert="""
            in vec4 p; flat out vec4 shade;
            void main() {
                gl_Position = vec4(p.x + 0.5 * gl_InstanceID, p.y, 0, 1);
                    shade = vec4(gl_InstanceID, gl_VertexID, 8, 8) / 8;
            }"""), Scene({"p": [(0, 0), (-0.6, -0.6), (-0.6, 0.6)]}, size=(8, 8), primitive="points", first_vertex=1,
                         vertices=2, instances=3, first_instance=5))

    def test_frag_color_goes_to_every_attachment(self):
        self.check(shaders(110, vert=OLD_FLAT, frag="varying vec2 uv; void main() { gl_FragColor = uv.xyxy; }"),
                   replace(SQUARE, attachments=3))

    def test_outputs_that_are_only_read_take_no_location(self):
        for text in ("out vec4 other; void main() { gl_FragColor = other + 1.0; }",
                     "layout(location = 0) out vec4 other; void main() { gl_FragData[0] = vec4(1); }",
                     "out vec4 colour; void main() { colour = gl_FragColor + 1.0; }"):
            for result in self.ported_results(shaders("330 compatibility", vert=FLAT, frag=text), SQUARE):
                self.assertEqual(result.pixel(0, 0), (1, 1, 1, 1))

    def test_frag_data(self):
        self.check(shaders(110, vert=OLD_FLAT,
                           frag="varying vec2 uv; void main() { gl_FragData[0] = uv.xyxy; gl_FragData[1] = uv.yyxx; }"),
                   replace(SQUARE, attachments=2))

    def test_point_coordinates(self):
        self.check(shaders(330, vert="in vec4 p; void main() { gl_Position = p; gl_PointSize = 6.0; }",
                           frag="out vec4 colour; void main() { colour = vec4(gl_PointCoord, 0, 1); }"),
                   Scene({"p": [(0, 0)]}, size=(8, 8), primitive="points", vertices=1))

    def test_an_unwritten_point_size_is_one(self):
        sources = shaders(330, vert=FLAT, frag="out vec4 colour; void main() { colour = vec4(1); }")
        self.check(sources, Scene({"p": [(0.125, 0.125)]}, size=(8, 8), primitive="points", vertices=1))
        outputs = self.reflect(sources[:1], "--separable")["outputs"]
        self.assertIn("gl_PointSize", [output["name"] for output in outputs])

    def test_fragment_coordinates_and_derivatives(self):
        body = "void main() { colour = vec4(gl_FragCoord.xy / 8.0, dFdy(uv.y) * 4.0, gl_FrontFacing); }"
        self.check_fragment(body)
        self.check_fragment("layout(pixel_center_integer) in vec4 gl_FragCoord;" + body)
        self.assert_refused(shaders(330,
                                    frag="layout(origin_upper_left) in vec4 gl_FragCoord; in vec2 uv; out vec4 colour;"
                                    + body), "origin_upper_left", "-o", self.folder())

    def test_rectangle_samplers(self):
        self.check_fragment("""uniform sampler2DRect r;
            vec4 look(sampler2DRect s) { return texture(s, uv * vec2(textureSize(s))); }
            void main() { colour = vec4(look(r).x, textureProj(r, vec3(uv * 6.0, 2)).y, texelFetch(r, ivec2(3, 1)).z,
                                        textureOffset(r, uv * 2.0, ivec2(1, 0)).w); }""",
                            textures={"r": replace(CHECKS, kind="2DRect", linear=True)})

    def test_clip_vertex(self):
        sources = shaders(120, vert="void main() { gl_Position = gl_Vertex; gl_ClipVertex = gl_Vertex.yxzw; }",
                          frag="void main() { gl_FragColor = vec4(1); }")
        self.check(sources)
        self.enable(gl.CLIP_PLANE0 + 2)
        plane = (1, 0.5, 0, 0.2)
        gl.ClipPlane(gl.CLIP_PLANE0 + 2, struct.pack("4d", *plane))
        self.check(sources, ported_scene=replace(SQUARE, uniforms={"gl_ClipPlane[2]": plane}))

    def test_colours_are_clamped_and_have_two_sides(self):
        sources = shaders(120, frag="void main() { gl_FragColor = gl_Color * 0.5 + gl_SecondaryColor * 0.25; }",
                          vert="""
            void main() { gl_Position = gl_Vertex; gl_FrontColor = gl_Vertex * 3.0; gl_BackColor = vec4(0, 0, 1, 1);
                          gl_FrontSecondaryColor = vec4(1); gl_BackSecondaryColor = vec4(0.5); }""")
        scene = Scene({"gl_Vertex": BOTH_WINDINGS}, size=(8, 8), primitive="triangles", vertices=6)
        self.check(sources, scene)
        self.enable(gl.VERTEX_PROGRAM_TWO_SIDE)
        self.check(sources, scene, ported_scene=replace(scene, uniforms={"gl_VertexProgramTwoSide": (1,)}))

    def test_interpolating_a_compatibility_input(self):
        fragment = "void main() { gl_FragColor = interpolateAtCentroid(gl_Color) + 1.0; }"
        vertex = "void main() {{ gl_Position = gl_Vertex; {} }}"
        for result in self.ported_results(shaders("400 compatibility", vert=vertex.format(""), frag=fragment), SQUARE):
            self.assertEqual(result.pixel(0, 0), (1, 1, 1, 1))
        self.assert_refused(shaders("400 compatibility", vert=vertex.format("gl_BackColor = vec4(1);"), frag=fragment),
                            "not implemented", "-o", self.folder())

    def test_compatibility_varyings_pass_through_a_geometry_shader(self):
        self.check(shaders("150 compatibility", vert="""void main() { gl_Position = ftransform();
                gl_FrontColor = gl_Vertex + 1.0; gl_TexCoord[2] = -gl_Vertex; gl_FogFragCoord = 0.25; }""",
                           geom="""layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
            void main() { for (int i = 0; i < 3; i++) {
                gl_Position = gl_in[i].gl_Position; gl_FrontColor = gl_in[i].gl_FrontColor * 0.5;
                gl_TexCoord[0] = gl_in[i].gl_TexCoord[2] * gl_in[i].gl_FogFragCoord; EmitVertex(); } }""",
                           frag="void main() { gl_FragColor = gl_Color + gl_TexCoord[0]; }"))

    def test_built_in_state_starts_with_opengls_defaults(self):
        self.check(shaders(120, vert=OLD_FLAT, frag="""void main() {
            gl_FragData[0] = gl_LightSource[0].diffuse * gl_FrontMaterial.diffuse + gl_LightSource[1].specular * 0.1;
            gl_FragData[1] = gl_FrontLightModelProduct.sceneColor * 5.0 + gl_BackLightProduct[0].diffuse * 0.5;
            gl_FragData[2] = gl_TextureMatrix[1] * gl_LightSource[2].position * 0.5 + gl_EyePlaneT[0] * 0.25;
            gl_FragData[3] = vec4(gl_Fog.end, gl_LightSource[0].constantAttenuation, gl_Point.size, gl_Fog.start);
            }"""), replace(SQUARE, attachments=4))

    def test_bool_uniforms_and_initializers(self):
        self.check_fragment("""struct S { bool on; mat2 m; vec3 v[2]; };
            uniform S s = S(true, mat2(1, 2, 3, 4), vec3[](vec3(0.1), vec3(0.2, 0.3, 0.4)));
            uniform bvec3 flags; uniform bool list[2] = bool[](false, true);
            void main() { colour = vec4(s.on && list[1] ? s.m[1][0] / 4.0 : 0.0, s.v[1].z, flags.yz); }""",
                            uniforms={"flags": (0, 1, 0)})

    def test_atomic_counters(self):
        sources = shaders(430, vert=FLAT, frag="""
            layout(binding = 1, offset = 4) uniform atomic_uint up; layout(binding = 1) uniform atomic_uint down[2];
            layout(binding = 1) uniform sampler2D s; out vec4 colour;
            void lower(atomic_uint counter) { atomicCounterDecrement(counter); }
            void main() { atomicCounterIncrement(up); lower(down[1]); memoryBarrierAtomicCounter();
                          colour = texture(s, vec2(0)); }""")
        for result in self.ported_results(sources, SQUARE):
            self.assertEqual(struct.unpack("4i", result.buffers["gl_AtomicCounterBlock_1"]), (0, 64, 0, -64))


class Resources(PortTest):
    def test_samplers_leave_structs_and_arrays_of_arrays(self):
        textures = {f"lights[{light}].maps[{map}]": solid(light / 4, map / 4, 0, 0) for light in range(2)
                    for map in range(2)}
        textures |= {f"lights[{light}].mask": solid(0, 0, light / 2, 0) for light in range(2)}
        textures |= {f"grid[{row}][{column}]": solid(0, 0, 0, row / 2 + column / 4) for row in range(2)
                     for column in range(2)}
        self.check_fragment("""struct Light { sampler2D maps[2]; float power; sampler2D mask; };
            uniform Light lights[2]; uniform sampler2D grid[2][2]; uniform int which;
            vec4 shine(Light light) { return (texture(light.maps[1], uv) + texture(light.mask, uv)) * light.power; }
            void main() { colour = shine(lights[which]) + shine(lights[0]) + texture(grid[which][0], uv); }""",
                            version=430, textures=textures,
                            uniforms={"which": (1,), "lights[0].power": (0.5,), "lights[1].power": (1.5,)})

    def test_classes_of_resource_that_share_a_number(self):
        self.check_fragment("""layout(binding = 0) uniform sampler2D s; layout(binding = 0, std140) uniform U {
            float a; };
            layout(binding = 0, std430) buffer B { float b; }; uniform float c;
            layout(std140) uniform Many { float d; } many[2][2];
            void main() { colour = vec4(texture(s, uv).x, a + many[1][0].d, b, c); }""", version=430,
                            textures={"s": CHECKS}, uniforms={"a": (0.25,), "c": (0.75,)},
                            buffers={"B": struct.pack("4f", 0.5, 0, 0, 0),
                                     "Many[1][0]": struct.pack("4f", 0.5, 0, 0, 0)})

    def test_stages_share_the_default_block(self):
        self.check(shaders(330, vert="in vec4 p; uniform float own; uniform vec3 both; out float v;"
                                     "void main() { gl_Position = p; v = own + both.x; }",
                           frag="uniform vec2 first; uniform vec3 both; in float v; out vec4 colour;"
                                "void main() { colour = vec4(first, both.z, v); }"),
                   replace(SQUARE, uniforms={"own": (0.1,), "both": (0.2, 0.3, 0.4), "first": (0.5, 0.6)}),
                   "--default-block", "1,3")

    def test_several_units_of_one_stage(self):
        self.check(shaders(330, vert=FLAT, frag=[
            "struct S { float x; }; uniform float u; float g = u * 2.0; float f(S); out vec4 colour;"
            "void main() { colour = vec4(f(S(0.25)), g, 0, 1); }",
            "struct S { float x; }; in vec2 uv; float g; float h = uv.y; float f(S s) { g += 0.1; return s.x + h; }"]),
            replace(SQUARE, uniforms={"u": (0.25,)}))

    def test_globals_that_no_unit_initializes_start_at_zero(self):
        sources = shaders(330, vert=FLAT, frag=[
            "float unset[], set; out vec4 colour; void main() { colour = vec4(unset[1], set, 0, 1); }",
            "float unset[2], set = 0.5;"])
        for result in self.ported_results(sources, SQUARE):
            self.assertEqual(result.pixel(0, 0), (0, 0.5, 0, 1))

    def test_subroutines_become_switches(self):
        sources = shaders(430, vert=FLAT, frag="""subroutine float Shade(float); subroutine uniform Shade shade[2];
            layout(index = 3) subroutine(Shade) float halve(float x) { return x / 2.0; }
            layout(index = 1) subroutine(Shade) float negate(float x) { return -x; }
            out vec4 colour; void main() { colour = vec4(shade[0](1.0), shade[1](1.0), 0, 1); }""")
        uniform = self.reflect(sources)["subroutine_uniforms"][0]["uniform"]
        scene = replace(SQUARE, uniforms={f"{uniform}[0]": (1,), f"{uniform}[1]": (3,)})
        for result in self.ported_results(sources, scene):
            self.assertEqual(result.pixel(0, 0), (-1, 0.5, 0, 1))

    def test_bindless_handles_are_refused_by_name(self):
        sources = shaders(400, frag="#extension GL_ARB_bindless_texture : require\nuniform uvec2 h; out vec4 c;"
                                    "void main() { c = texture(sampler2D(h), vec2(0)); }")
        for target in ("vulkan1.0", "opengl"):
            self.assert_refused(sources, "bindless", "--target", target, "-o", self.folder())

    def test_framebuffer_fetch_reads_input_attachments(self):
        sources = shaders(330, frag="#extension GL_EXT_shader_framebuffer_fetch : require\n"
                                    "layout(location = 1) inout ivec2 c[2]; void main() { c[1] += c[0]; }")
        uniforms = self.port(sources).reflection()["uniforms"]
        self.assertEqual([(uniform["type"], uniform["input_attachment"]) for uniform in uniforms],
                         [("isubpassInput", 1), ("isubpassInput", 2)])
        self.assert_refused(sources, "framebuffer fetch", "--target", "opengl", "-o", self.folder())

    def test_attributes_that_overlap_only_in_vulkan_move(self):
        sources = shaders(410, vert="layout(location = 0) in dvec4 a; layout(location = 1) in vec4 b;"
                                    "void main() { gl_Position = vec4(a) + b; }")
        self.assertEqual([entry["location"] for entry in self.port(sources).reflection()["inputs"]], [0, 2])
        self.assert_refused(sources, "moves from location 1 to 2", "-Werror", "-o", self.folder())


class OtherGlsl(LinkTest):
    def translate(self, sources, target):
        folder = self.folder()
        program = compiler.link(compiler.write_sources(sources, folder), folder / "out", "--target", target)
        return [(stage, path.read_text()) for stage, path in program.stages.items()]

    def check(self, sources, target, scene=SQUARE):
        compare(opengl.Program(self.translate(sources, target)).run(scene), opengl.Program(sources).run(scene))

    def test_equal_blocks_on_both_sides_of_a_merged_stage(self):
        self.check(shaders(400, vert="in vec4 p; out B { vec4 v; }; void main() { v = p; }",
                           tesc=["""layout(vertices = 3) out; in B { vec4 v; } i[]; out B { vec4 v; } o[];
                               void levels(); void main() { o[gl_InvocationID].v = i[gl_InvocationID].v; levels(); }""",
                                 "void levels() { gl_TessLevelOuter = float[](1, 1, 1, 1); }"],
                           tese="""layout(triangles) in; in B { vec4 v; } i[];
                               void main() { gl_Position = mat3x4(i[0].v, i[1].v, i[2].v) * gl_TessCoord; }""",
                           frag="out vec4 colour; void main() { colour = vec4(1); }"),
                   "glsl450", replace(SQUARE, primitive="patches", vertices=3))

    def test_es_100_has_one_colour_unless_it_asks_for_more(self):
        for extension, outputs in ("GL_OES_standard_derivatives", 1), ("GL_EXT_draw_buffers", 2):
            sources = shaders(100, vert="", frag=f"#extension {extension} : enable\n"
                                                 "void main() { gl_FragColor = vec4(1); }")
            self.assertEqual(len(opengl.Program(self.translate(sources, "essl300")).reflection()["outputs"]), outputs)

    def test_a_colour_that_is_only_read_takes_no_location(self):
        sources = shaders("330 compatibility", vert=FLAT, frag="out vec4 c; void main() { c = gl_FragColor + 1.0; }")
        self.assertEqual(opengl.Program(self.translate(sources, "glsl450")).run(SQUARE).pixel(0, 0), (1, 1, 1, 1))


class Packing(PortTest):
    def check_varyings(self, declarations, writes, sum):
        sources = shaders(400, vert=f"in vec4 p; {declarations.replace('@', 'out')}"
                                    f"void main() {{ gl_Position = p; {writes} }}",
                          frag=f"{declarations.replace('@', 'in')} out vec4 colour; void main() {{ float s = 0.0; {sum}"
                               "colour = vec4(fract(s), 0, 0, 1); }")
        self.check(sources, SQUARE, "--limit", "MaxVaryingVectors=4")

    def test_scalars_share_locations(self):
        self.check_varyings("@ vec3 a; @ float b, c; @ vec2 d; flat @ int e, f; @ vec2 g[1];",
                            "a = p.xyx; b = p.y; c = 0.3; d = p.yx; e = 2; f = 5; g[0] = p.xx;",
                            "s = 0.5 + (a.z + b * 2.0 + c + d.x + g[0].y) / 16.0 + float(e * f) / 100.0;")

    def test_patch_varyings_have_locations_of_their_own(self):
        sources = shaders(430, vert="", tesc="""layout(vertices = 1) out; out vec4 v[][3]; patch out vec4 p[3];
            void main() { v[gl_InvocationID][2] = p[2] = vec4(1); }""", tese="""layout(quads) in; in vec4 v[][3];
            patch in vec4 p[3]; void main() { gl_Position = v[0][2] + p[2]; }""")
        done = self.run_command("reflect", sources, "--dialect", "opengl",
                                "--limit", "MaxTessControlOutputComponents=16")
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_long_arrays_are_cut_into_vectors(self):
        self.check_varyings("@ float a[9]; @ B { vec3 b; flat int i; flat double d; };",
                            "for (int n = 0; n < 9; n++) a[n] = p.x * float(n); b = p.xyy; i = -3; d = 0.125;",
                            "s = 0.5 + (a[8] - a[3] + b.z) / 32.0 + float(i) / 100.0 + float(d);")


if __name__ == "__main__":
    unittest.main()


class SamplerParameters(PortTest):
    LAYERS = """struct Layer { sampler2D image; vec2 shift; }; struct Stack { float gain; Layer layers[2]; };
        uniform Stack stack;
        void move(inout vec2 shift) { shift.y += 0.25; }
        """

    def sources(self, text):
        return shaders(330, vert=FLAT, frag="in vec2 uv; out vec4 colour;" + self.LAYERS + text)

    def test_the_other_members_are_copied(self):
        changing = self.sources("""
            vec4 look(Stack own) {
                vec4 sum = vec4(0);
                for (int i = 0; i < 2; i++) {
                    sum += own.gain * texture(own.layers[1].image, uv + own.layers[i].shift);
                    own.gain *= 0.5;
                    move(own.layers[1 - i].shift);
                }
                return sum;
            }
            void main() { colour = (look(stack) + look(stack)) * stack.gain; }""")
        # Mesa makes no copy of such a parameter, so it draws the same thing without one.
        plain = self.sources("""
            vec4 at(int i, vec2 more) { return texture(stack.layers[1].image, uv + stack.layers[i].shift + more); }
            void main() { colour = (2.0 * at(0, vec2(0)) + at(1, vec2(0, 0.25))) * stack.gain * stack.gain; }""")
        scene = replace(SQUARE, textures={"stack.layers[1].image": CHECKS}, uniforms={
            "stack.gain": (0.5,), "stack.layers[0].shift": (0.25, 0), "stack.layers[1].shift": (0, 0.125)})
        expected = opengl.Program(plain).run(scene)
        for result in self.ported_results(changing, scene):
            compare(result, expected)

    def test_a_changed_one_cannot_be_passed_on(self):
        text = "#version 330\n" + self.LAYERS + "void g(Stack s) {} void f(Stack s) { s.gain = 1.0; g(s); }"
        self.assertIn("not implemented", diagnose(text, "frag", "--dialect", "opengl")[0]["message"])
