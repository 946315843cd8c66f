"""Which programs link. Mesa must give the same verdict, so the cases do not only repeat our reading of the rules."""

import unittest

from tests.conformance.compiler import Failure
from tests.link.harness import LinkTest, shaders
from tests.support import opengl

POSITION = "void main() { gl_Position = vec4(0); }"
READ = "out vec4 colour; void main() {{ colour = vec4({}); }}"
GEOMETRY = "layout(triangles) in; layout(points, max_vertices = 1) out;"


class Rules(LinkTest):
    def accepts(self, sources):
        self.assert_links(sources)
        opengl.Program(sources)

    def refuses(self, sources, words, both_named=True):
        log = self.assert_refused(sources, words)
        self.assertEqual("note:" in log, both_named, log)
        self.assertRaises(Failure, opengl.Program, sources)

    def test_functions_across_units(self):
        caller = "float f(int); void main() { gl_Position = vec4(f(1)); }"
        self.accepts(shaders(330, vert=[caller, "float f(int i) { return 1.0; } float f(float x) { return x; }"]))
        self.accepts(shaders(330, vert=[POSITION, "float f(); float unused() { return f(); }"]))
        self.refuses(shaders(330, vert=[caller, "float f(vec2 x) { return x.y; }"]), "no vertex shader defines", False)
        self.refuses(shaders(330, vert=[caller, *["float f(int i) { return 1.0; }"] * 2]), "defined twice")
        self.refuses(shaders(330, vert=[POSITION, POSITION]), "'main' is defined twice")
        self.refuses([("vert", "#version 330\nvoid f() {}")], "no function 'main'", False)

    def test_recursion(self):
        self.assert_refused(shaders(330, vert="void f() { f(); }"), "'f' calls itself", command="check")
        self.refuses(shaders(330, vert="void f() { f(); } void main() { f(); }"), "'f' calls itself", False)
        self.refuses(shaders(330, vert=["void g(); void f() { g(); } void main() { f(); }",
                                        "void f(); void g() { f(); }"]), "by way of 'g'")

    def test_shared_globals(self):
        self.accepts(shaders(330, vert=["float g = 1.0;", "float g = 1.0;", "float g;"]))
        self.refuses(shaders(330, vert=["float g = 1.0;", "float g = 2.0;"]), "initial value")
        self.refuses(shaders(330, vert=["float g;", "int g;"]), "is 'int' here, but 'float' there")
        self.refuses(shaders(330, vert=["struct S { float a; }; uniform S s;", "struct S { float b; }; uniform S s;"]),
                     "'b' here, but 'a' there")

    def test_global_constants_are_shared_within_a_stage(self):
        self.accepts(shaders(330, vert=["const float k = 1.0;", "const float k = 2.0 - 1.0;"],
                             frag="const float k = 2.0;"))
        self.accepts(shaders(330, vert=["const float k = 1.0;", "void f() { const float k = 2.0; }"]))
        self.refuses(shaders(330, vert=["const vec2 k = vec2(1, 2);", "const vec2 k = vec2(1, 3);"]), "initial value")
        self.refuses(shaders(330, vert=["const float k = 1.0;", "const int k = 1;"]), "is 'int' here")

    def test_a_call_needs_a_body_even_where_it_cannot_run(self):
        # Mesa accepts this, but only because it optimises before it links.
        self.assert_refused(shaders(330, vert="void f(); void main() { if (false) f(); }"), "no vertex shader defines")

    def test_implicit_sizes_merge(self):
        user = "uniform float a[]; void main() { gl_Position = vec4(a[3]); }"
        self.accepts(shaders(330, vert=[user, "uniform float a[4];"]))
        self.refuses(shaders(330, vert=[user, "uniform float a[3];"]), "indexed up to 3")
        longer = shaders(330, vert=[user, "uniform float a[]; float f() { return a[6]; }"])
        self.assertEqual(self.reflect(longer, "--target", "glsl")["uniforms"][0]["array_size"], 7)

    def test_only_the_last_member_of_a_buffer_is_sized_at_run_time(self):
        block = "buffer B { float first[]; float last[]; };"
        self.accepts(shaders(430, frag=block + READ.format("first[2] + last[0]")))
        self.refuses(shaders(430, frag=block + READ.format("last[0]")), "'first' needs a size", False)

    def test_stage_layouts(self):
        self.accepts(shaders(330, vert="", geom=["in float v[];", GEOMETRY]))
        self.refuses(shaders(330, vert="", geom="layout(triangles) in; layout(points) out;"), "max_vertices", False)
        self.refuses(shaders(330, vert="", geom=[GEOMETRY, "layout(lines) in;"]), "input primitive")
        self.refuses(shaders(330, vert="", geom=["in float v[2];", GEOMETRY]), "has 2 elements")
        self.refuses(shaders(430, comp=""), "no local size", False)

    def test_sets_of_stages(self):
        self.refuses(shaders(330, geom=GEOMETRY), "needs a vertex shader", False)
        self.assert_links(shaders(330, geom=GEOMETRY), "--separable")
        self.refuses(shaders(430, vert="", comp="layout(local_size_x = 1) in;"), "in one program", False)
        self.refuses(shaders("300 es", vert=""), "needs a fragment shader", False)
        self.refuses(shaders("300 es", vert="") + shaders(100, frag=""), "cannot be linked", False)

    def test_varyings(self):
        self.accepts(shaders(330, vert="out float unread;", frag="in float undeclared;"))
        self.refuses(shaders(450, vert="", frag="in float v;" + READ.format("v")), "no output of that name", False)
        self.refuses(shaders(330, vert="out vec2 v;", frag="in vec3 v;"), "is 'vec3' here, but 'vec2' there")
        self.refuses(shaders(330, vert="flat out float v;", frag="in float v;"), "'flat'")
        self.accepts(shaders(440, vert="flat out float v;", frag="in float v;"))
        self.refuses(shaders(330, vert="out B { float a, b; };", frag="in B { float a; vec2 b; };"),
                     "its member 'b'")
        self.accepts(shaders(330, vert="out B { float a; } x;", geom=GEOMETRY + "in B { float a; } y[];"))

    def test_locations(self):
        reader = "layout(location = 1) in float other;" + READ.format("other")
        self.accepts(shaders(450, vert="layout(location = 1) out float v;", frag=reader))
        self.refuses(shaders(450, vert="layout(location = 2) out float other;", frag=reader), "at location 1")
        self.refuses(shaders(450, vert="layout(location = 0) out mat2 a; layout(location = 1) out float b;", frag=""),
                     "'b' overlaps 'a' in location 1")
        self.refuses(shaders(450, vert="layout(location = 0) uniform float a[3];",
                             frag="layout(location = 2) uniform float b;"), "'b' overlaps 'a'")

    def test_blocks_that_differ_say_where(self):
        def blocks(first, second):
            return shaders(430, vert=f"layout(std140) uniform B {{ {first} }};", frag=second + ";")

        self.refuses(blocks("vec2 a;", "layout(std140) uniform B { float b; int c; }"), "as member 1 'b' here, but 'a'")
        self.refuses(blocks("vec2 a;", "layout(std140) uniform B { vec2 a; int c; }"), "member count 2 here, but 1")
        self.refuses(blocks("mat2 a;", "layout(std140, row_major) uniform B { mat2 a; }"), "'row_major'")
        self.refuses(blocks("vec2 a;", "layout(shared) uniform B { vec2 a; }"), "'shared' here, but 'std140'")

    def test_uniforms_across_stages(self):
        self.refuses(shaders(330, vert="uniform int u = 1;", frag="uniform int u = 2;"), "initial value")
        self.refuses(shaders(420, vert="layout(binding = 1) uniform sampler2D s;",
                             frag="layout(binding = 2) uniform sampler2D s;"), "binding 2 here, but 1")
        self.refuses(shaders("300 es", vert="uniform highp float u;", frag="uniform lowp float u;"), "'lowp' here")
        counter = "layout(binding = 0, offset = 4) uniform atomic_uint "
        self.refuses(shaders(420, vert=counter + "a; void main() { gl_Position = vec4(atomicCounter(a)); }",
                             frag=counter + "b;" + READ.format("atomicCounter(b)")), "overlaps")


class Limits(LinkTest):
    def varyings(self, count, read):
        names = [f"v{number}" for number in range(count)]
        writes = "".join(f"{name} = 1.0;" for name in names)
        return shaders(330, vert=f"out float {', '.join(names)}; void main() {{ {writes} }}",
                       frag=f"in float {', '.join(names)};" + READ.format("+".join(names[:read])))

    def test_varyings_count_by_components_and_only_if_read(self):
        self.assert_links(self.varyings(128, 128))
        self.assert_refused(self.varyings(129, 129), "limit")
        self.assert_links(self.varyings(200, 8), "--limit", "MaxVaryingVectors=2")
        self.assert_refused(self.varyings(200, 9), "limit MaxVaryingVectors", "--limit", "MaxVaryingVectors=2")

    def test_static_use_counts_at_every_level(self):
        source = shaders(330, frag="uniform sampler2D a, b, unused; out vec4 colour;"
                                   "void main() { colour = texture(a, vec2(0));"
                                   "if (false) colour = texture(b, vec2(0)); }")
        for level in ("-O0", "-O"):
            self.assert_links(source, level, "--limit", "MaxTextureImageUnits=2")
            self.assert_refused(source, "limit MaxTextureImageUnits", level, "--limit", "MaxTextureImageUnits=1")

    def test_attributes(self):
        source = shaders(330, vert="in mat4 m; in vec4 v; void main() { gl_Position = m * v; }")
        self.assert_links(source, "--limit", "MaxVertexAttribs=5")
        self.assert_refused(source, "limit MaxVertexAttribs", "--limit", "MaxVertexAttribs=4")

    def test_a_vector_does_not_split_the_gap_that_a_matrix_needs(self):
        source = shaders(330, vert="in vec4 v; layout(location = 4) in vec4 stated; in mat4 a, b, c;"
                                   "void main() { gl_Position = a * b * c * v + stated; }")
        opengl.Program(source)
        inputs = self.reflect(source, "--limit", "MaxVertexAttribs=16")["inputs"]
        self.assertEqual([entry["location"] for entry in inputs], [13, 4, 0, 5, 9])

    def test_fragment_outputs_count_as_output_resources(self):
        source = shaders(430, frag="buffer B { vec4 b; }; out vec4 c[2]; void main() { c[1] = b; }")
        self.assert_links(source, "--limit", "MaxCombinedShaderOutputResources=3")
        self.assert_refused(source, "need of 3", "--limit", "MaxCombinedShaderOutputResources=2")

    def test_nested_structs_are_counted_and_compared_without_being_expanded(self):
        # Walking the 16 million numbers of each of these would take minutes.
        levels = "".join(f"struct S{n + 1} {{ S{n} a, b; }}; const S{n + 1} c{n + 1} = S{n + 1}(c{n}, c{n});"
                         for n in range(24))
        types = "struct S0 { double d; }; const S0 c0 = S0(1.0);" + levels
        names = [f"v{number}" for number in range(1000)]
        uniforms = types + "".join(f"uniform S24 {name} = c24;" for name in names)
        self.assert_links(shaders(450, vert=uniforms, frag=uniforms))
        self.assert_refused(shaders(450, vert=f"{types} out S24 {', '.join(names)};"), "limit", "--separable")


class Vulkan(LinkTest):
    def test_a_task_shader_needs_a_mesh_shader(self):
        self.assert_refused(shaders(450, task="#extension GL_EXT_mesh_shader : require", frag=""),
                            "needs a mesh shader", "--dialect", "vulkan")

    def test_main_may_reach_only_one_incoming_payload(self):
        text = "#extension GL_EXT_ray_tracing : require\nrayPayloadInEXT vec4 a, b; void f() { b.x = 1.0; }"
        self.port(shaders(460, rchit=text + "void main() { a.x = 1.0; }"), "--dialect", "vulkan", target="vulkan1.2")
        self.assert_refused(shaders(460, rchit=text + "void main() { a.x = 1.0; f(); }"), "uses both 'b' and 'a'",
                            "--dialect", "vulkan")


class Alone(LinkTest):
    def compile(self, source, *options):
        return self.run_command("compile", source, "-o", self.folder() / "out.spv", *options)

    def test_compile_never_guesses_what_stages_share(self):
        for text in ("in float v;" + READ.format("v"), "uniform float u;" + READ.format("u"),
                     "uniform sampler2D s;" + READ.format("texture(s, vec2(0))")):
            self.assert_refused(shaders(330, frag=text), "--separable", "-o", self.folder() / "x", command="compile")

    def test_compile_ports_what_is_stated(self):
        source = shaders(420, frag="layout(binding = 1) uniform sampler2D s; layout(location = 2) in vec2 v;"
                         + READ.format("texture(s, v)"))
        done = self.compile(source, "--dialect", "opengl")
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_a_sampler_and_a_buffer_on_one_binding_get_a_warning(self):
        text = "layout(binding = 0) uniform sampler2D s; layout({}binding = 0) uniform B {{ vec2 v; }};"
        rest = "layout(location = 0)" + READ.format("texture(s, v)")
        self.assertIn("shares binding 0 of set 0", self.compile(shaders(450, frag=text.format("") + rest)).stderr)
        self.assertEqual(self.compile(shaders(450, frag=text.format("set = 8, ") + rest)).stderr, "")


if __name__ == "__main__":
    unittest.main()
