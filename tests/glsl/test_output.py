"""The GLSL back end. Mesa compiles what it prints, and must draw the same from it as from the source."""

import re
import tempfile
import unittest
from pathlib import Path

from tests.conformance import compiler
from tests.support import opengl
from tests.support.scene import QUAD, Scene, Texture, compare

EVERY_TARGET = ("glsl", "glsl120", "glsl130", "glsl150", "glsl330", "glsl450", "essl100", "essl300", "essl310")
VERTEX = "in vec4 position; out vec2 at; void main() { gl_Position = position; at = position.xy; }"
HEAD = "in vec2 at; out vec4 color; uniform vec4 k; uniform int n;\n"
RED_AND_GREEN = Texture((2, 1, 1), [[1, 0, 0, 1, 0, 1, 0, 1]])
SCENE = Scene({"position": QUAD}, {"k": (0.5, -1.5, 2, 3), "n": (5,)}, textures={"image": RED_AND_GREEN})

# WebGL 1.0, appendix A of GLSL ES 1.00.
WEBGL_LOOP = re.compile(r"for \((?:\w+ )?(?:int|float) (\w+) = -?[\d.]+; "
                        r"\1 [<>=!]+ -?[\d.]+; \1(\+\+|--| [+-]= [\d.]+)\)")


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def link(self, sources, target, *options):
        self.program = compiler.link(compiler.write_sources(sources, self.folder), self.folder / target,
                                     "--target", target, *options)
        return {stage: file.read_text() for stage, file in self.program.stages.items()}

    def check(self, fragment, targets=EVERY_TARGET, levels=("-O",), version="330"):
        """Gives the fragment shader of the last target."""
        head = f"#version {version}\nprecision highp float;\n"
        sources = [("vert", head + VERTEX), ("frag", head + HEAD + fragment)]
        expected = opengl.Program(sources, es=False).run(SCENE)
        self.assertGreater(len(set(expected.colors[0])), 1)
        for target in targets:
            for level in levels:
                with self.subTest(target=target, level=level):
                    texts = self.link(sources, target, level)
                    compare(opengl.Program(texts.items(), es=False).run(SCENE), expected)
        return texts["frag"]


class Versions(Case):
    def test_newer_functions_are_spelled_out(self):
        self.check("""void main() {
            mat2 m = mat2(k) + outerProduct(at, at);
            ivec2 i = clamp(abs(ivec2(at * 4.0)) % 3, ivec2(n - 5), ivec2(n)) * sign(n);
            float whole;
            color = 0.5 + 0.05 * vec4(inverse(transpose(m))[0].y + determinant(m), trunc(k.y) + roundEven(k.x + at.x),
                                      i.x - max(i.y, 1) + modf(k.y, whole) + whole,
                                      tanh(at.y) + dot(mix(at, k.xy, lessThan(at, k.xx)), at));
        }""")

    def test_arrays_and_switches_where_there_are_none(self):
        self.check("""struct Pair { float parts[2]; };
            const float weights[4] = float[](0.1, 0.2, 0.4, 0.8);
            float[2] twice(float x) { return float[](x, x * 2.0); }
            void main() {
                Pair a = Pair(twice(at.x)), b = a;
                float many[40];
                for (int i = 0; i < 40; i++) many[i] = float(i) / 40.0;
                switch (n + int(at.y > 0.0)) {
                case 5: b.parts[0] = weights[n - 3];
                case 7: b.parts[1] += 0.25; break;
                default: b = Pair(twice(weights[n - 4]));
                }
                color = vec4(b.parts[0], b.parts[1], a.parts[n - 4], many[n]);
            }""", levels=("-O0", "-O"))

    def test_textures_take_each_version_s_names(self):
        self.check("uniform sampler2D image;\n"
                   "void main() { color = texture(image, at) + textureProj(image, vec3(at, k.z), 1.0) * 0.5; }")

    def test_fixed_function_variables_become_ordinary(self):
        sources = [("vert", "void main() { gl_Position = gl_ModelViewMatrix * gl_Vertex; gl_FrontColor = gl_Vertex; }"),
                   ("frag", "uniform sampler2D texture;\n"
                            "void main() { gl_FragColor = gl_Color + texture2D(texture, vec2(0)); }")]
        for target in ("essl100", "essl300", "glsl330"):
            texts = self.link(sources, target)
            names = {entry["name"]: entry["glsl_name"] for entry in self.program.reflection()["glsl_names"]}
            self.assertEqual((names["gl_Vertex"], names["texture"]), ("swz_Vertex", "texture_"))
            scene = Scene({"swz_Vertex": QUAD}, {names["gl_ModelViewMatrix"]: [i % 5 == 0 for i in range(16)]},
                          textures={"texture_": RED_AND_GREEN}, size=(2, 2))
            self.assertEqual(opengl.Program(texts.items()).run(scene).pixel(1, 1), (1.75, 0.75, 0, 2))

    def test_refusals_name_the_feature(self):
        for target, words, text in (("essl100", "unsigned integers or operations on bits", "color = vec4(n & 3);"),
                                    ("glsl120", "texelFetch()", "color = texelFetch(image, ivec2(0), 0);"),
                                    ("essl320", "doubles", "color = vec4(sqrt(double(k.x)));")):
            file = compiler.write_sources([("frag", f"#version 450\n{HEAD} uniform sampler2D image;\n"
                                                    f"void main() {{ {text} }}")], self.folder)[0]
            self.assertIn(f"cannot express {words}", compiler.refusal("compile", file, "--target", target, "-o", "-"))


class Shapes(Case):
    def test_values_that_trade_places(self):
        self.check("""void main() {
            float a = at.x, b = at.y, c = k.x;
            for (int i = 0; i < n; i++) { float old = a; a = b; b = c + old * 0.5; c = old; }
            color = vec4(a, b, c, 1);
        }""", ("glsl", "essl100"))

    def test_a_break_takes_the_value_from_before_the_update(self):
        self.check("""void main() {
            float x = at.x;
            for (int i = 0; i < n; i++) { float next = x + 0.25; if (next > k.x) break; x = next; }
            color = vec4(x);
        }""", ("glsl",))

    def test_a_failed_test_leaves_the_value_from_before_the_update(self):
        self.check("""void main() {
            float x = at.x, next;
            for (; (next = x * k.x + 1.0) < 1.75; x = next) {}
            color = vec4(x);
        }""", ("glsl",))

    def test_a_step_reads_the_result_of_an_inner_loop(self):
        self.check("""void main() {
            float sum = 0.0;
            for (int i = 0, j; i < n * 3; i += j) {
                for (j = 0; j < n; j++) sum += at.x / 16.0;
                if (sum > 0.125) continue;
                sum *= k.x;
            }
            color = vec4(sum);
        }""", ("glsl",))

    def test_a_local_hides_no_built_in(self):
        self.check("""float digits() {
                uint packUnorm4x8 = packUnorm4x8(at.xyxy);
                return packUnorm4x8 % 7u + packUnorm4x8 % 5u;
            }
            void main() { color = vec4(digits() / 12.0); color.y = packUnorm4x8(k) % 2u; }""",
                   ("glsl",), version="450")

    def test_a_nan_keeps_its_bits(self):
        text = self.link([("frag", "#version 330\nout float o; void main() { o = uintBitsToFloat(0xfffffffeu); }")],
                         "glsl", "--separable")["frag"]
        self.assertIn("uintBitsToFloat(0xfffffffeu)", text)

    def test_every_form_of_loop(self):
        self.check("""void main() {
            float sum = 0.0, scale = 1.0;
            for (int i = 0; i < n; i++, scale *= 0.5) { if (at.x > 0.0 && i == 2) continue; sum += scale * at.y; }
            int j = 0;
            do { j++; if (float(j) > at.y * 4.0) continue; sum += 0.0625; } while (j < n);
            for (j = 0; j < n; j++) { if (j == 1) continue; if (sum > 1.0) break; sum += 0.125; }
            while (true) { scale *= 2.0; if (scale > at.x) break; }
            color = vec4(sum, scale, float(j) / 8.0, 1);
        }""", ("glsl", "essl100", "glsl120"), ("-O0", "-O"))

    def test_the_text_reads_as_source_does(self):
        text = self.check("""void main() {
            float total = 0.0;
            for (int i = 0; i < n; i++) { float term = at.x * float(i); total += term * k.x; }
            if (total < -1.0) discard; else if (total < 0.0) color = k; else color = vec4(total);
        }""", ("glsl",))
        self.assertIn("for (int i = 0; i < n; i++) {\n        total += at.x * float(i) * k.x;\n    }", text)

    def test_a_long_ladder_stays_flat(self):
        ladder = "".join(f"if (n == {i}) x = sqrt(sin(at.x * {i}.0) + 2.0) / exp(k.x); else " for i in range(200))
        text = self.check(f"void main() {{ float x; {ladder} x = 0.0; color = vec4(x); }}", ("glsl",))
        self.assertNotIn(" " * 24, text)

    def test_derivatives_stay_out_of_choices(self):
        text = self.check("void main() { float slope = dFdx(at.x * at.y); color = vec4(at.x > 0.0 ? slope : 1.0); }",
                          ("glsl",))
        self.assertRegex(text, r"float slope = dFdx\(")

    def test_webgl_forms(self):
        for level in ("-O0", "-O"):
            text = self.check("""uniform vec4 items[65];
                float first_above(float least) {
                    for (float x = 0.0; x < 64.0; x += 0.5) if (x * k.x > least) return x;
                    return 0.0;
                }
                void main() {
                    color = vec4(first_above(at.x + 2.0) / 16.0);
                    for (int i = 0; i < 64; i++) { if (i == n) continue; color += items[i + 1] * items[i + 1].x; }
                }""", ("essl100",), (level,))
            self.assertEqual(len(WEBGL_LOOP.findall(text)), len(re.findall(r"\b(for|while|do)\b", text)), text)
            self.assertEqual(set(re.findall(r"items\[(.*?)\]", text)), {"65", "i + 1"})

    def test_an_operation_keeps_its_precision(self):
        text = self.check("uniform mediump float m;\n"
                          "void main() { highp float wide = m; color = vec4(wide * wide, at, 1); }", ("essl300",),
                          version="300 es")
        self.assertIn("uniform mediump float m;", text)
        self.assertRegex(text, r"\n    float (\w+) = m;\n.* = \1 \* \1;")

    def test_constants_and_conversions_keep_their_precision(self):
        for use, is_widened in (("max(wide, 100000.0)", True), ("wide < 0.30001", True), ("float(whole)", True),
                                ("vec3(at.x > 0.0 ? 70000.0 : wide).x", True), ("max(wide, 0.5)", False)):
            with self.subTest(use):
                text = self.check(f"""uniform mediump float m; uniform mediump int i;
                    void main() {{ highp float wide = m; highp int whole = i; color = vec4({use}, at, 1); }}""",
                                  ("essl300",), version="300 es")
                self.assertEqual(bool(re.search(r"\n    (highp )?(float|int) \w+ = [mi];", text)), is_widened, text)


class FromVulkan(Case):
    SOURCES = [("vert", """#version 450
                   layout(location = 0) in vec4 position; layout(location = 3) out vec2 color;
                   layout(push_constant) uniform Push { float depth; };
                   void main() { gl_Position = vec4(position.xy, depth, 1); color = vec2(0.75, 0); }"""),
               ("frag", """#version 450
                   layout(location = 3) in vec2 where; layout(location = 0) out vec4 color;
                   layout(constant_id = 0) const float gain = 2.0;
                   layout(push_constant) uniform Push { layout(offset = 4) float blue; } push;
                   layout(set = 1, binding = 2) uniform texture2D image;
                   layout(set = 2, binding = 0) uniform sampler nearest;
                   layout(set = 1, binding = 0) uniform Far { float a; layout(offset = 64) float red; } far;
                   vec4 look(texture2D t) { return texture(sampler2D(t, nearest), where); }
                   void main() { color = look(image) * gain + vec4(far.red, 0, push.blue, 0); }""")]

    def test_the_reflection_maps_every_resource(self):
        for target in ("glsl120", "glsl330", "glsl450", "essl100", "essl300"):
            with self.subTest(target):
                texts = self.link(self.SOURCES, target, "--dialect", "vulkan")
                entries = {entry["glsl_name"]: entry for entry in self.program.reflection()["glsl_names"]}
                self.assertEqual([entries["image_nearest"][key] for key in
                                  ("name", "set", "binding", "sampler", "sampler_set", "sampler_binding")],
                                 ["image", 1, 2, "nearest", 2, 0])
                has_blocks = target not in ("glsl120", "essl100")
                self.assertEqual(entries["Far"]["kind"], "uniform_block" if has_blocks else "uniform")
                program = opengl.Program(texts.items())
                offsets = {uniform["name"]: uniform["offset"] for uniform in program.reflection()["uniforms"]}
                self.assertEqual(offsets["Far.red"], 64 if has_blocks else -1)
                result = program.run(Scene({"position": QUAD}, {"Push.depth": [0.25], "Push_frag.blue": [0.5],
                                                                "Far.red": [0.125]},
                                           textures={"image_nearest": RED_AND_GREEN}, depth_test=True))
                self.assertEqual(result.pixel(0, 0), (0.125, 2, 0.5, 2))
                self.assertAlmostEqual(result.depths[0], 0.25)
