"""The reflection, against Mesa's program interface queries where OpenGL fixes the answer."""

import struct
import unittest

from tests.conformance import compiler
from tests.conformance.suites import piglit_interfaces
from tests.link.harness import LinkTest, shaders
from tests.support import opengl

READ = "out vec4 colour; void main() {{ colour = vec4({}); }}"
MEMBERS = "float a; vec3 b; S s[2]; layout(row_major) mat2x3 m[2]; bool c[3][2]; dvec3 d;"


def column(reflection, list_name, *keys):
    """Some keys of each entry, by its name."""
    return {entry["name"]: entry[keys[0]] if len(keys) == 1 else tuple(entry[key] for key in keys)
            for entry in reflection[list_name]}


class OpenGl(LinkTest):
    def query(self, sources, *options):
        return self.reflect(sources, "--target", "glsl", *options)

    def test_block_layouts_equal_mesas(self):
        sources = shaders(450, frag=f"""struct S {{ vec2 v; mat3 m; float f[2]; }};
            layout(std140) uniform U {{ {MEMBERS} layout(offset = 512, align = 64) int e; }} u[2];
            layout(std430) buffer B {{ {MEMBERS} S rest[]; }} b;""" + READ.format("u[1].a + b.a"))
        piglit_interfaces.compare(self.query(sources), opengl.Program(sources).reflection(),
                                  {"U": "std140", "B": "std430"})

    def test_loose_uniforms_have_mesas_names(self):
        sources = shaders(450, frag="""struct L { vec3 colour; sampler2D map; float w[2]; };
            layout(location = 3) uniform L lights[2]; layout(location = 20) uniform mat2 grid[2][3];
            uniform float unused; layout(location = 0) uniform int i;"""
                          + READ.format("texture(lights[i].map, lights[i].colour.xy) + lights[i].w[i]"
                                        "+ grid[i][i][0].x"))
        keys = "type", "array_size", "location", "block", "offset", "array_stride", "matrix_stride"
        self.assertEqual(column(self.query(sources), "uniforms", *keys),
                         column(opengl.Program(sources).reflection(), "uniforms", *keys))

    def test_chosen_locations_avoid_stated_ones(self):
        sources = shaders(450, frag="layout(location = 1) uniform float reserved; uniform float a[2], b;"
                          + READ.format("a[1] + b"))
        self.assertEqual(column(self.query(sources), "uniforms", "location"), {"a[0]": 2, "b": 4})

    def test_only_packed_lets_unused_blocks_and_elements_go(self):
        def stages(packing):
            blocks = f"layout({packing}) uniform; uniform A {{ float x; }} a[3]; uniform Unused {{ float y; }};" \
                     "uniform D { float z; } d[2]; uniform int i;"
            sources = shaders(400, vert=blocks + "void main() { gl_Position = vec4(a[0].x + d[i].z); }",
                              frag=blocks + READ.format("a[2].x"))
            return column(self.query(sources), "uniform_blocks", "stages")

        used = {"A[0]": ["vert"], "A[2]": ["frag"], "D[0]": ["vert"], "D[1]": ["vert"]}
        self.assertEqual(stages("packed"), used)
        self.assertEqual(stages("shared"), used | {"A[1]": [], "Unused": []})

    def test_packed_blocks_list_all_that_mesa_finds_active(self):
        # OpenGL leaves their layout open, and lets more be listed than is used.
        blocks = f"""struct S {{ vec2 v; mat3 m; float f[2]; }}; layout(packed) uniform; layout(packed) buffer;
            uniform U {{ {MEMBERS} }} u; uniform A {{ float x; }} a[3]; uniform Unused {{ float y; }};
            uniform D {{ float z; }} d[2]; buffer B {{ {MEMBERS} }} b; uniform int i;"""
        sources = shaders(450, vert=blocks + "void main() { gl_Position = vec4(a[0].x + d[i].z + u.s[1].f[1]); }",
                          frag=blocks + READ.format("a[2].x + u.m[i][1].z + b.b.y"))
        ours, mesas = self.query(sources), opengl.Program(sources).reflection()
        for kind in "uniform_blocks", "storage_blocks":
            self.assertEqual(column(ours, kind, "binding"), column(mesas, kind, "binding"))
        keys = "type", "array_size", "row_major"
        for members in "uniforms", "buffer_variables":
            self.assertTrue(mesas[members])
            self.assertLessEqual(column(mesas, members, *keys).items(), column(ours, members, *keys).items())

    def test_attributes_and_outputs(self):
        sources = shaders(330, vert="in mat2 m; in vec4 bound, unused; layout(location = 1) in float stated;"
                                    "void main() { gl_Position = bound * m[0].x * stated * gl_VertexID; }",
                          frag="out vec4 first, second; void main() { first = second = vec4(0); }")
        reflection = self.query(sources, "--attrib", "bound=3", "--attrib", "stated=9", "--attrib", "unknown=0",
                                "--frag-data", "second=0,1")
        self.assertEqual(column(reflection, "inputs", "location"), {"m": 4, "bound": 3, "stated": 1, "gl_VertexID": -1})
        self.assertEqual(column(reflection, "outputs", "location", "index"), {"first": (0, 0), "second": (0, 1)})

    def test_initializers_come_from_whichever_stage_has_them(self):
        declaration = "struct S { bvec2 b; float f[2]; }; uniform S s"
        sources = shaders(330, vert=declaration + "= S(bvec2(true, false), float[](0.5, -2.0));",
                          frag=declaration + ";" + READ.format("s.f[1]"))
        self.assertEqual(column(self.query(sources), "uniforms", "initializer"),
                         {"s.b": [True, False], "s.f[0]": [0.5, -2]})

    def test_atomic_counters(self):
        sources = shaders(420, frag="layout(binding = 2, offset = 8) uniform atomic_uint a[2];"
                                    "layout(binding = 2) uniform atomic_uint b;"
                          + READ.format("atomicCounter(a[1]) + atomicCounter(b)"))
        reflection = self.query(sources)
        self.assertEqual(column(reflection, "uniforms", "offset", "array_stride", "binding"),
                         {"a[0]": (8, 4, 2), "b": (16, 0, 2)})
        self.assertEqual([(entry["binding"], entry["size"]) for entry in reflection["atomic_buffers"]], [(2, 20)])

    def test_the_opengl_target_names_compatibility_variables(self):
        sources = shaders(120, vert="void main() { gl_Position = ftransform(); gl_TexCoord[0] = gl_MultiTexCoord1; }",
                          frag="void main() { gl_FragColor = gl_TexCoord[0] * gl_Fog.color; }")
        reflection = self.port(sources, target="opengl").reflection()
        self.assertEqual(column(reflection, "inputs", "location"), {"gl_Vertex": 0, "gl_MultiTexCoord1": 9})
        locations = column(reflection, "uniforms", "location")
        self.assertLessEqual({"gl_ModelViewProjectionMatrix", "gl_Fog.color"}, locations.keys())
        self.assertEqual(sorted(locations.values()), list(range(len(locations))))


class Ported(LinkTest):
    def test_the_default_block_and_its_first_bytes(self):
        sources = shaders(330, frag="uniform float a = 2.0; uniform mat2 m = mat2(1, 2, 3, 4); uniform bool b = true;"
                          + READ.format("a + m[0].x + float(b)"))
        reflection = self.reflect(sources, "--default-block", "2,5")
        block = reflection["uniform_blocks"][reflection["default_block"]]
        self.assertEqual((block["set"], block["binding"], block["size"]), (2, 5, 64))
        self.assertEqual(column(reflection, "uniforms", "offset", "location"),
                         {"a": (0, -1), "m": (16, -1), "b": (48, -1)})
        self.assertEqual(struct.pack("16I", *reflection["default_block_data"]),
                         struct.pack("f12x2f8x2f8xI12x", 2, 1, 2, 3, 4, 1))

    def test_bindings_never_collide_and_remember_opengls(self):
        sources = shaders(430, frag="""layout(binding = 1) uniform sampler2D s; layout(binding = 1) uniform U {
            float a; };
            layout(binding = 1, r32f) readonly uniform image2D i; uniform float b;"""
                          + READ.format("texture(s, vec2(a, b)) + imageLoad(i, ivec2(0))"))
        reflection = self.reflect(sources)
        uniforms, blocks = column(reflection, "uniforms", "binding", "unit"), column(reflection, "uniform_blocks",
                                                                                     "binding")
        self.assertEqual((uniforms["s"], uniforms["i"][1]), ((1, 1), 1))
        self.assertEqual(len({uniforms["s"][0], uniforms["i"][0], *blocks.values()}), 4)

    def test_separable_stages_agree_whatever_their_order(self):
        vertex = self.reflect(shaders(330, vert="out vec2 b; out mat2 a; out float c;"), "--separable")
        fragment = self.reflect(shaders(330, frag="in float c; in mat2 a; in vec2 b;" + READ.format("b, c, c")),
                                "--separable")
        self.assertLessEqual(column(fragment, "inputs", "location").items(),
                             column(vertex, "outputs", "location").items())


class Vulkan(LinkTest):
    def query(self, sources, *options):
        return compiler.reflect(compiler.write_sources(sources, self.folder()), *options)

    def test_what_a_pipeline_needs(self):
        reflection = self.query(shaders(450, comp="""layout(local_size_x_id = 4, local_size_y = 2) in;
            layout(constant_id = 1) const float gain = 1.5; layout(push_constant) uniform P {
                layout(offset = 16) int n; };
            layout(set = 1, binding = 2) uniform texture2D t[3]; layout(binding = 0) uniform sampler s;
            layout(binding = 1, rgba8) writeonly uniform image2D image; layout(binding = 3) readonly buffer B {
                vec3 v[]; };
            void main() { imageStore(image, ivec2(n), textureLod(sampler2D(t[n], s), v[n].xy, gain)); }"""))
        self.assertEqual(column(reflection, "uniforms", "set", "binding", "array_size"),
                         {"n": (-1, -1, 1), "t[0]": (1, 2, 3), "s": (0, 0, 1), "image": (0, 1, 1)})
        image = reflection["uniforms"][-1]
        self.assertEqual((image["descriptor"], image["format"], image["access"]), ("storage_image", "rgba8", "write"))
        self.assertEqual(column(reflection, "push_constants", "size"), {"P": 20})
        self.assertEqual(column(reflection, "buffer_variables", "array_size", "array_stride", "access"),
                         {"v[0]": (0, 16, "read")})
        self.assertEqual((reflection["local_size"], reflection["local_size_id"]), ([1, 2, 1], [4, -1, -1]))
        self.assertEqual(column(reflection, "specialization_constants", "id", "value")["gain"], (1, [1.5]))

    def test_stages_go_by_binding_and_location_rather_than_by_name(self):
        reflection = self.query(shaders(
            450, vert="layout(binding = 0) uniform U { mat4 m; }; layout(location = 0) out vec4 a;",
            frag="layout(binding = 1) uniform U { float f; }; layout(location = 0) in vec3 b;"
                 "layout(location = 0)" + READ.format("b, f")))
        self.assertEqual([(block["binding"], block["size"]) for block in reflection["uniform_blocks"]],
                         [(0, 64), (1, 16)])

    def test_an_array_that_one_stage_sizes_at_run_time_is_one_resource(self):
        header = """#extension GL_EXT_nonuniform_qualifier : require
            layout(binding = 0) buffer B { vec4 v; } b[]; layout(binding = 1) uniform sampler2D s[];"""
        reflection = self.query(shaders(450, vert=header + "void main() { gl_Position = b[2].v; }", frag=header + """
            layout(location = 0) out vec4 colour;
            void main() { int i = int(gl_FragCoord.x); colour = b[i].v + texture(s[i], vec2(0)); }"""))
        self.assertEqual([(block["descriptor_count"], block["stages"]) for block in reflection["storage_blocks"]],
                         [(0, ["vert", "frag"])])
        self.assertEqual([uniform["array_size"] for uniform in reflection["uniforms"]], [0])

    def test_a_vulkan_program_is_ported_to_opengl(self):
        sources = shaders(450, vert="""layout(push_constant) uniform P { vec4 shift; };
            layout(set = 0, binding = 0) uniform A { vec4 a; }; layout(set = 1, binding = 0) uniform B { vec4 b; };
            void main() { gl_Position = shift + a + b * gl_InstanceIndex; }""")
        reflection = self.port(sources, "--dialect", "vulkan", target="opengl").reflection()
        self.assertEqual(column(reflection, "uniform_blocks", "set", "binding"),
                         {"A": (-1, 0), "P": (-1, 1), "B": (-1, 2)})
        self.assertEqual(column(reflection, "inputs", "location").keys(), {"gl_InstanceID", "gl_BaseInstance"})
        self.assert_refused(shaders(450, frag="layout(binding = 0) uniform texture2D t;"), "'texture2D'",
                            "--dialect", "vulkan", "--target", "opengl", "-o", self.folder())


if __name__ == "__main__":
    unittest.main()
