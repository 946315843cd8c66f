"""What the vec4 targets select, where they put things, and what they refuse. test_draw.py shows that it runs."""

import json
import re
import tempfile
from pathlib import Path

from tests.conformance import compiler
from tests.paths import SWIZZLE

from .harness import Vec4Test

HEADER = ("#version 410 compatibility\nuniform vec4 u, w; uniform int n; uniform sampler2D image;"
          "layout(location = 0) in vec4 a; layout(location = 1) in vec4 b;\n")


def fragment(body, declarations=""):
    return f"{HEADER}{declarations} void main() {{\n{body}\n}}\n"


class Code(Vec4Test):
    def swizzle(self, source, *options, target="tgsi"):
        with tempfile.TemporaryDirectory() as folder:
            files = compiler.write_sources([("frag", source)], Path(folder))
            return compiler.execute([SWIZZLE, "compile", *files, "--target", target, "-o", "-", *options])

    def text(self, source, *options, target="tgsi"):
        done = self.swizzle(source, *options, target=target)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def assert_opcodes(self, body, expected, declarations=""):
        text = self.text(fragment(body, declarations))
        self.assertEqual(re.findall(r"(?m)^ *\d+: +(\w+)", text), [*expected.split(), "END"], text)

    def temporaries(self, body):
        return max(map(int, re.findall(r"TEMP\[(?:\d+\.\.)?(\d+)\]", self.text(fragment(body)))), default=-1) + 1

    def test_swizzles_and_signs_cost_nothing(self):
        self.assert_opcodes("vec4 t = -abs(a.wzyx); gl_FragColor = vec4(t.yx, t.wz) * u;", "MUL")

    def test_operations_fuse(self):
        self.assert_opcodes("gl_FragColor = clamp(u - a * b, 0., 1.);", "MAD_SAT")
        self.assert_opcodes("gl_FragColor = mix(a, b, u.x);", "LRP")
        self.assert_opcodes("gl_FragColor.x = a.x * u.z + u.x * a.y + a.z * u.y;", "DP3")
        self.assert_opcodes("gl_FragColor = texture(image, a.xy / a.w);", "TXP")
        self.assert_opcodes("if (a.x < 0.) discard; gl_FragColor = b;", "KILL_IF MOV")

    def test_an_invariant_output_is_not_fused(self):
        self.assert_opcodes("o = a * b + u;", "MUL ADD", "invariant out vec4 o;")

    def test_scalar_work_merges(self):
        self.assert_opcodes("gl_FragColor = vec4(fract(a.y * u.x), fract(a.x * u.w), fract(u.y * a.w),"
                            "fract(a.z * u.z));", "MUL FRC")

    def test_dead_channels_go(self):
        self.assert_opcodes("gl_FragColor = sin(a * u).yyyy * b;", "MUL SIN MUL")

    def test_a_loop_keeps_its_values_in_place(self):
        self.assert_opcodes("vec4 t = a; for (int i = 0; i < n; i++) t = t * u + w; gl_FragColor = t * b;",
                            "MOV MOV BGNLOOP ISGE UIF BRK ENDIF MAD UADD ENDLOOP MUL")

    def test_scalars_share_a_register(self):
        self.assertEqual(self.temporaries("float x = sin(a.x), y = cos(a.y), z = exp2(a.z), t = log2(a.w);"
                                          "gl_FragColor = (b * x + y) * z + t;"), 2)

    def test_arrays_whose_scopes_are_apart_share_registers(self):
        arm = "vec4 t[8]; for (int i = 0; i < n; i++) t[i] = {}; gl_FragColor = t[n - 1];"
        self.assertLess(self.temporaries(f"if (a.x > 0.) {{ {arm.format('a')} }} else {{ {arm.format('b')} }}"), 12)

    def test_an_array_of_deeply_nested_structs(self):
        types = "struct S0 { vec2 m; };" + "".join(f"struct S{level + 1} {{ S{level} m; }};" for level in range(60))
        body = f"S60 t[2]; t[n]{'.m' * 61} = a.xy; gl_FragColor = t[n / 2]{'.m' * 61}.xyxy;"
        self.assertIn("ARRAY(1)", self.text(fragment(body, types)))

    def test_registers_are_used_again_when_there_are_many(self):
        def wave(name):
            steps = "".join(f"vec4 {name}{index + 1} = {name}{index} * u + a;" for index in range(300))
            return f"vec4 {name}0 = s; {steps}" + "".join(f"s = s * {name}{300 - index};" for index in range(300))
        self.assertLess(self.temporaries(f"vec4 s = b; {wave('x')} {wave('y')} gl_FragColor = s;"), 310)

    def test_equal_constants_share_a_place(self):
        text = self.text(fragment("gl_FragColor = max(a * vec4(2, 3, 2, 5), vec4(5, 2, 3, 3)) * 3.;"))
        self.assertEqual(re.findall(r"(?m)^IMM.*", text), ["IMM[0] FLT32 {2.0, 3.0, 5.0, 0.0}"])

    def test_a_float_that_needs_nine_digits_is_given_as_bits(self):
        self.assertIn("UINT32 {1092616203,", self.text(fragment("gl_FragColor = a * 10.0000105;")))

    def test_layouts_become_properties(self):
        source = ("#version 420\nlayout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;\n"
                  "layout(depth_less) out float gl_FragDepth;\nvoid main() { gl_FragDepth = gl_FragCoord.y; }")
        self.assertEqual(re.findall("PROPERTY (.*)", self.text(source)),
                         ["FS_COORD_ORIGIN UPPER_LEFT", "FS_COORD_PIXEL_CENTER INTEGER", "FS_DEPTH_LAYOUT 3"])
        self.assertIn("OPTION ARB_fragment_coord_origin_upper_left;", self.text(source, target="arb"))

    def test_the_listing_has_targets_lines_and_names(self):
        text = self.text(fragment("vec4 t = a;\nwhile (t.x < u.x)\nt *= b;\ngl_FragColor = t;"), "--dump", "vec4")
        end = re.search(r"(\d+): ENDLOOP", text)[1]
        self.assertRegex(text, rf"BRK :{end}\b")
        self.assertRegex(text, r"MUL .*; .*0\.frag:6\n")
        self.assertIn("; CONST[0].xyzw: uniform u\n", text)

    def test_stats_count_the_end(self):
        line = self.text(fragment("gl_FragColor = a * b;"), "--stats").splitlines()
        self.assertEqual(json.loads(next(text for text in line if text.startswith("{"))),
                         {"stage": "frag", "instructions": 2, "temporaries": 0})

    def test_the_parameter_table(self):
        source = ("#version 120\nuniform float k = 1.5; uniform ivec2 unused, pair = ivec2(3, 4); uniform mat2 m[2];\n"
                  "void main() { gl_FragColor = vec4(m[1][1] * k, pair) * gl_Fog.end; }")
        for target, pair, binding in (("tgsi", [3, 4], None), ("arb", [3.0, 4.0], "state.fog.params")):
            table = {entry["name"]: entry for entry in self.link([("frag", source)], target).reflection()["parameters"]}
            self.assertEqual(set(table), {"k", "pair", "m[1]", "gl_Fog.end"})
            self.assertEqual((table["k"]["initializer"], repr(table["pair"]["initializer"])), ([1.5], repr(pair)))
            self.assertEqual((table["m[1]"]["column"], table["m[1]"]["count"]), (1, 2))
            self.assertEqual((table["gl_Fog.end"]["file"], table["gl_Fog.end"].get("binding")), ("state", binding))
            self.assertEqual(len({table[name]["index"] for name in ("k", "pair", "m[1]")}), 2)

    def test_refusals_name_the_line(self):
        for body, options, target, words in (
                ("vec4 t = a;\nfor (int i = 0; i < n; i++) t *= b; gl_FragColor = t;", ["--lower", "loops"], "tgsi",
                 "cannot be unrolled"),
                ("\ngl_FragColor = vec4(n & 3);", [], "arb", "cannot work on their bits"),
                ("\ngl_FragColor = dFdx(a);", [], "arb", "a derivative"),
                ("\ngl_FragColor = textureLod(image, a.xy, 1.);", [], "arb", "this form of sampling")):
            with self.subTest(words):
                done = self.swizzle(fragment(body), *options, target=target)
                self.assertEqual(done.returncode, 1)
                self.assertRegex(done.stderr, rf"0\.frag:5:\d+: error: .*{words}")

    def test_running_out_names_the_limit_and_the_need(self):
        done = self.swizzle(fragment("gl_FragColor = fract(a) * floor(b) * ceil(u);"), "--limit", "MaxTemporaries=1")
        self.assertIn("the need for 2 temporaries is past the limit MaxTemporaries (1)", done.stderr)

    def test_a_long_shader_does_not_keep_what_each_step_is_done_with(self):
        steps = "".join(f"c = c.yzwx * {index}.5 + b;" for index in range(20000))
        self.text(fragment(f"vec4 c = a; {steps} gl_FragColor = c;"), "--limit", "MemoryMegabytes=78")
