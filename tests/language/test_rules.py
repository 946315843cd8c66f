"""Where each rule of the language begins and ends: the same text on both sides of a version, stage or dialect."""

import tempfile
import unittest
from pathlib import Path

from tests.conformance import compiler
from tests.language.checking import diagnose

ES_PRECISION = "precision highp float;\n"


def source(version, top, body=""):
    extensions, _, top = top.rpartition("@")
    directives = "".join(f"#extension GL_{name} : require\n" for name in extensions.split())
    precision = ES_PRECISION if version == "100" or version.endswith("es") else ""
    return f"#version {version}\n{directives}{precision}{top}\nvoid main() {{ {body} }}\n"


# Versions that refuse it, versions that take it, declarations (after any extensions and an @), statements.
BY_VERSION = [
    ("110,100,320 es", "120", "", "float x = 1;"),
    ("330", "400", "", "uint x = 1;"),
    ("120,100", "130,300 es", "", "int x = 5 % 2 << 1;"),
    ("120,100", "130,300 es", "", "switch (1) { case 1: { int a; break; } case 2: { float a; break; } }"),
    ("110,100", "120,300 es", "", "float a[2] = float[](1.0, 2.0); int n = a.length();"),
    ("420,300 es", "430,310 es", "", "float a[2][3]; a[1][2] = 0.0;"),
    ("410,320 es", "420", "", "vec2 v = {1.0, 2.0}; v = v.x.xx;"),
    ("410,320 es", "420", "uniform float u;", "const float c = u;"),
    ("430,300 es", "420,100", "const int c = (1, 2);", ""),
    ("110", "120,100", "const mat2 m = matrixCompMult(mat2(2.0), mat2(0.25));", ""),
    ("100,300 es", "110", "uniform float u; float g = u;", ""),
    ("300 es", "110,100", "float sin(vec2 a, vec2 b) { return a.x; }", ""),
    ("300 es,130", "100", "void f(int a) { int a; }", ""),
    ("130,330,310 es", "120,400,320 es", "uniform sampler2D s[2]; uniform int i; void f(sampler2D t) {}", "f(s[i]);"),
    ("410,300 es", "420,310 es", "in flat int i;", ""),
    ("120", "110", "struct A { struct B { int i; } b; };", ""),
    ("300 es,100", "110", "", "float a[]; a[3] = 1.0; float a[4];"),
    ("130,400", "120", "", "int samplerBuffer;"),
    ("330", "400", "void f(float a, float b) {} void f(float a, int b) {}", "f(1, 1);"),
    ("130,100", "140,300 es", "uniform Frame { vec4 tint; };", ""),
    ("430", "440", "layout(std140) uniform Frame { layout(offset = 16) vec4 tint; };", ""),
]

# Stage, declarations, statements, and words of the one error.
REFUSED = [
    ("frag", "in bool b;", "", "cannot be a bool"),
    ("frag", "out mat2 m;", "", "cannot be a matrix"),
    ("vert", "flat in int i;", "", "does not apply"),
    ("vert", "", "discard;", "only in a fragment shader"),
    ("geom", "in vec4 v;", "", "must be an array"),
    ("geom", "in vec4 v[2]; layout(triangles) in;", "", "needs 3"),
    ("tesc", "layout(vertices = 3) out; out vec4 v[];", "v[0] = vec4(0);", "gl_InvocationID"),
    ("geom", "in vec4 u[], v[2], w[], x[3];", "", "2 elements, as 'v' has"),
    ("vert", "float a[]; const float a[1] = {1};", "", "already declared"),
    ("vert", "layout(std140, align = 1 << 30) uniform B { vec4 a, b, c; };", "", "2 GB"),
    ("comp", "layout(local_size_x = 2) in; layout(local_size_x = 4) in;", "", "contradicts"),
    ("comp", "", "uvec3 s = gl_WorkGroupSize;", "not known above"),
    ("frag", "buffer B { writeonly float w; };", "float x = w;", "writeonly"),
    ("frag", "readonly buffer B { float r; };", "r = 1;", "readonly"),
    ("frag", "uniform image2D i;", "", "needs a format"),
    ("frag", "layout(r32i) uniform image2D i;", "", "does not suit"),
    ("frag", "layout(std140) uniform B { float a; layout(offset = 8) vec4 b; };", "", "multiple of 16"),
    ("frag", "layout(std140) uniform B { vec4 a; layout(offset = 4) float b; };", "", "before the end"),
    ("frag", "layout(location = 0, component = 3) in vec2 v;", "", "does not fit"),
    ("frag", "void f(float x); void f(out float x) {}", "", "parameter qualifiers"),
    ("frag", "void f(out float x) {}", "f(1.0);", "cannot be assigned"),
    ("frag", "void f(float a, int b) {} void f(int a, float b) {}", "f(1, 1);", "ambiguous"),
    ("frag", "uniform sampler2D a, b;", "a = b;", "uniform"),
    ("frag", "", "switch (1) { case 1: case 0 + 1: break; }", "already has a case 1"),
    ("frag", "", "float x = min(1.0, 1.#INF);", "'#'"),
    ("vert", "out gl_PerVertex { vec4 gl_Position; };", "gl_PointSize = 1;", "redeclaration"),
    ("vert", "out vec4 v; void f() { v = vec4(0); } invariant v;", "", "above its first use"),
    ("frag", "layout(push_constant) uniform P { float x; };", "", "--dialect vulkan"),
]

WRITEONLY = "layout(binding = 0) writeonly buffer B { uint w; };"

# What GLSL forbids but glslang takes: an error in OpenGL, and a warning in Vulkan.
TOLERATED = [
    (WRITEONLY, "atomicAdd(w, 1u);"),
    (WRITEONLY, "w += 1u;"),
    (WRITEONLY + "void f(uint x) {}", "f(w);"),
    (WRITEONLY + "uint f() { return w; }", ""),
    (WRITEONLY, "vec4 v; v[w] = 1.0;"),
    ("", "float f(float);"),
    ("layout(binding = 0) highp uniform U { float x; };", ""),
    ("layout(location = 0) in Varyings { int id; };", ""),
    ("", "float x = 1.0, y = x; precise x;"),
]

# Each is a constant expression with this value, as the size of an array shows.
CONSTANTS = [
    ("7 / 2 * 2 + 7 % 2", 7), ("(-7 >> 1) + 8", 4), ("int(0xFFFFFFFFu >> 28)", 15), ("int(2.9)", 2),
    ("0x7FFFFFFF + 1 < 0 ? 1 : 2", 1), ("int(mod(-1.75, 1.0) * 4.0)", 1), ("ivec3(1, 2, 3).zyx[0]", 3),
    ("int(mat2(1, 2, 3, 4)[1].x)", 3), ("int((mat2(1, 2, 3, 4) * vec2(1, 1)).y)", 6),
    ("int((vec2(1, 1) * mat2(1, 2, 3, 4)).y)", 7), ("int(mat3(mat2(5.0))[2][2])", 1),
    ("int(determinant(mat3(2.0)))", 8), ("int(inverse(mat2(0.25))[1][1])", 4), ("int(length(vec2(3, 4)))", 5),
    ("int[](4, 5, 6)[1] + int[](4, 5, 6).length()", 8), ("int(vec2(1, 2) == vec2(1, 2))", 1),
    ("findMSB(1024) + bitCount(7)", 13), ("int(packHalf2x16(vec2(1, 0)) >> 10)", 15),
    ("int(packUnorm4x8(vec4(0.5, 0, 0, 0)))", 128), ("floatBitsToInt(1.0) >> 23", 127),
    ("int(roundEven(2.5) + roundEven(3.5))", 6), ("int(16777217.0 - 16777215.0)", 1),
    ("int(16777217.0lf - 16777215.0lf)", 2), ("-7 % 3 + 2", 1),
]


def errors(text, stage="frag", dialect="opengl"):
    found = diagnose(text, stage, "--dialect", dialect)
    return [diagnostic["message"] for diagnostic in found if diagnostic["severity"] == "error"]


class Rules(unittest.TestCase):
    def test_by_version(self):
        for refusing, taking, top, body in BY_VERSION:
            for version in refusing.split(",") + taking.split(","):
                with self.subTest(version=version, top=top, body=body):
                    self.assertEqual(bool(errors(source(version, top, body))), version in refusing.split(","))

    def test_an_extension_brings_its_feature(self):
        for version, top, body in [("330", "ARB_shading_language_420pack@", "vec2 v = {1, 2};"),
                                   ("150", "ARB_gpu_shader_fp64@", "double d = 1.0lf;"),
                                   ("310 es", "EXT_shader_implicit_conversions@", "float x = 1;")]:
            with self.subTest(top):
                self.assertEqual(errors(source(version, top, body)), [])
                self.assertNotEqual(errors(source(version, "", body)), [])

    def test_refusals(self):
        for stage, top, body, words in REFUSED:
            with self.subTest(top=top, body=body):
                self.assertIn(words, errors(source("460", top, body), stage)[0])

    def test_vulkan_tolerates_what_glslang_does(self):
        for top, body in TOLERATED:
            with self.subTest(top=top, body=body):
                for dialect, severity in [("opengl", "error"), ("vulkan", "warning")]:
                    found = diagnose(source("450", top, body), "frag", "--dialect", dialect)
                    self.assertEqual([diagnostic["severity"] for diagnostic in found], [severity])

    def test_vulkan_refuses_what_would_give_wrong_code(self):
        for top, words in [
            ("const uvec3 size = gl_WorkGroupSize; layout(local_size_x = 8) in;", "not known above"),
            ("layout(constant_id = 0) const int n = 1; float a[]; float x = a[n];", "declare its size"),
            ("layout(push_constant) uniform A { int a; }; layout(push_constant) uniform B { int b; };", "only one"),
            ("layout(local_size_x_id = 1) in; layout(local_size_x_id = 2) in;", "contradicts"),
            ("int a[gl_MaxDrawBuffers]; layout(constant_id = 1) gl_MaxDrawBuffers;", "before it is used"),
            ("EXT_ray_tracing@layout(shaderRecordEXT) buffer B { int b; };", "ray tracing stage"),
            ("EXT_buffer_reference@layout(buffer_reference) buffer R { int a[], b; };", "needs a size"),
            ("EXT_buffer_reference@layout(buffer_reference) buffer R { int a[]; }; int f(R r) { return r.a.length(); }",
             "no length()"),
        ]:
            with self.subTest(top):
                [error] = errors(source("450", top), "comp", "vulkan")
                self.assertIn(words, error)

    def test_a_reference_to_readonly_memory_can_be_assigned(self):
        top = "EXT_buffer_reference@layout(buffer_reference) buffer Node { Node next; };"
        body = "readonly Node node = Node(uvec2(0)); node = node.next;"
        self.assertEqual(errors(source("450", "EXT_buffer_reference_uvec2 " + top, body), dialect="vulkan"), [])

    def test_the_scalar_layout_uses_the_padding_after_an_array(self):
        top = """EXT_scalar_block_layout@struct Item { double first; float last; };
                 layout(binding = 0, scalar) buffer B { Item items[2]; float after; };"""
        with tempfile.TemporaryDirectory() as folder:
            reflection = compiler.reflect(compiler.write_sources([("frag", source("450", top, "after = 1;"))],
                                                                 Path(folder)))
        offsets = {member["name"]: member["offset"] for member in reflection["buffer_variables"]}
        self.assertEqual(offsets["after"], 28)

    def test_counters_of_one_declaration_follow_each_other(self):
        top = "layout(binding = 0, offset = 4) uniform atomic_uint a, b; out uint sum;"
        text = source("450", top, "sum = atomicCounter(a) + atomicCounter(b);")
        with tempfile.TemporaryDirectory() as folder:
            reflection = compiler.reflect(compiler.write_sources([("frag", text)], Path(folder)), "--dialect", "opengl")
        self.assertEqual({uniform["name"]: uniform["offset"] for uniform in reflection["uniforms"]}, {"a": 4, "b": 8})

    def test_constant_expressions(self):
        for expression, value in CONSTANTS:
            with self.subTest(expression):
                self.assertEqual(errors(source("460", f"float a[{expression}], b[{value}];", "a = b;")), [])

    def test_specialization_constants_stay_expressions(self):
        top = "layout(constant_id = 1) const int n = 5; const bool wide = n > 8 || !(n * 2 <= 12) && n != 3;"
        self.assertEqual(errors(source("450", top + "float a[wide ? n : 2];"), dialect="vulkan"), [])
        [error] = errors(source("450", top, "switch (1) { case n: break; }"), dialect="vulkan")
        self.assertIn("specialization", error)

    def test_long_chains_take_no_stack_and_deep_nests_name_the_limit(self):
        count = 20000
        ladder = " else ".join(f"if (x == {i}) x = 0;" for i in range(count))
        chains = f"x = {'x + ' * count} 1; x = {'x == 1 ? 2 : ' * count} 3; {ladder}"
        self.assertEqual(errors(source("460", "int x;", chains)), [])
        for body in ["(" * count, "{" * count, "- " * count, "x = " * count, "x" + ".x" * count, "if (true) " * count,
                     "for (;;) " * count, "struct S { " * count, "int a" + "[1]" * count]:
            with self.subTest(body[:20]):
                self.assertIn("limit NestingDepth", errors(source("460", "int x;", body))[-1])
