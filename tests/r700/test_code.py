"""Swizzle's code must give on the simulator, on both chips, what Mesa gives on llvmpipe from the source."""

import random
import tempfile
import unittest
from pathlib import Path

from tests.conformance import compiler
from tests.support import opengl
from tests.support.scene import QUAD, Scene, Texture

from . import differential, scenes

VERTEX = "in vec2 position; out vec2 uv; void main() { gl_Position = vec4(position, 0, 1); uv = position * .5 + .5; }"


def noise(size, kind="2D", levels=1, shadow=False):
    generator, shape = random.Random(kind), Texture(size, [], kind)
    counts = [width * height * depth * (1 if shadow else 4)
              for width, height, depth in map(shape.level_size, range(levels))]
    return Texture(size, [[generator.random() for _ in range(count)] for count in counts], kind, shadow=shadow)


class CodeTest(unittest.TestCase):
    def check(self, body, declarations="", options=(), vertex=VERTEX, tolerance=1e-4, **scene):
        """`body` sets `c`, from `uv` or from `n`, which numbers the 64 pixels."""
        fragment = (f"in vec2 uv; out vec4 c; {declarations}\n"
                    f"void main() {{ int n = int(gl_FragCoord.x) + 8 * int(gl_FragCoord.y); {body} }}")
        sources = [("vert", "#version 330\n" + vertex), ("frag", "#version 330\n" + fragment)]
        scene = Scene({"position": QUAD}, size=(8, 8), **scene)
        expected = opengl.Program(sources).run(scene).colors[0]
        self.assertGreater(len(set(expected)), 1)
        for chip in ("r600", "r700"):
            with self.subTest(body, chip=chip), tempfile.TemporaryDirectory() as folder:
                ours = scenes.draw(compiler.write_sources(sources, Path(folder)), scene, chip, *options).colors[0]
                wrong = [(index // 4, one, other) for index, (one, other) in enumerate(zip(ours, expected))
                         if not abs(one - other) <= tolerance]
                self.assertEqual(wrong[:4], [])

    def test_random_programs(self):
        for seed in range(12):
            with self.subTest(seed=seed), tempfile.TemporaryDirectory() as folder:
                differential.check(seed, Path(folder))

    def test_integer_division(self):
        numbers = ("uint a = 0xFFFFFFFFu - uint(n % 3) * 0x3779B9F1u,"
                   "b = ((0xFFFFFFFFu >> (n & 31)) - uint(n / 32)) | uint(n == 63);")
        halves = "c = vec4(q & 65535u, q >> 16, r & 65535u, r >> 16);"
        for divisor in ("b", "7u", "1024u", "0xFFFFFFFEu", "0x80000001u"):
            self.check(f"{numbers} uint q = a / {divisor}, r = a % {divisor}; {halves}")
        self.check("int a = n * 37 - 1200; c = vec4(a / 8, a / 7, a / -3, a / (2 * n - 63));")

    def test_angles_far_from_zero(self):
        self.check("float a = float(n) - 31.7; c = vec4(sin(a), cos(a), sin(a * 0.3 + 20.0), cos(-a));")

    def test_small_powers_of_negative_numbers(self):
        self.check("float a = uv.x - 0.7; c = vec4(pow(a, 2.0), pow(a, 4.0), pow(uv.y, 3.0), pow(uv.y, 2.5));")

    def test_values_that_trade_places_round_a_loop(self):
        self.check("c = vec4(1, 2, 3, 4); for (int i = 0; i < n % 7; i++) c = c.yzxw + vec4(0, 0, 0, c.x);")

    def test_a_discarded_pixel_leaves_its_loops(self):
        self.check("c = vec4(0); int i = n; while (true) { for (; i != 20; i++) { if (i > 30) discard; c.x++; }"
                   "if (i == 20) break; }")

    def test_an_array_keeps_its_values_round_a_loop(self):
        self.check("float a[6]; c = vec4(0); for (int i = 0; i < 3 + n % 4; i++) {"
                   "c.y += sin(float(i)); a[i] = float(i * n); c.x += a[i / 2]; }")

    def test_products_whose_operands_share_one_channel(self):
        names = [f"v{index}" for index in range(8)]
        vertex = VERTEX.replace("void main() {", f"out float {', '.join(names)}; void main() {{" + "".join(
            f"{name} = position.x * {index}.5 + position.y;" for index, name in enumerate(names)))
        self.check("c = vec4(dot(vec4(v0, v1, v2, v3), vec4(v4, v5, v6, v7)));", f"in float {', '.join(names)};",
                   vertex=vertex)

    def test_constants_past_the_read_ports_and_the_cache(self):
        values = {f"k[{index}]": (index, index + 0.25, index - 3, 2) for index in range(200)}
        body = ("c = k[0] * k[40].wzyx + k[80] + dot(k[120], k[199]) + dot(vec4(3, 5, 7, 9), k[1]) + k[n * 3]"
                "+ dot(vec3(uv, 6.5), vec3(1.5, 2.5, 3.5)) * k[n].x;")
        self.check(body, "uniform vec4 k[200];", uniforms=values, tolerance=0.01)
        self.check(body, "uniform vec4 k[200];", ["--default-block", "0,3"], uniforms=values, tolerance=0.01)
        self.check(body, "uniform vec4 k[300];", uniforms=values, tolerance=0.01)

    def test_matrices_of_a_block_by_either_order(self):
        values = {f"{name}[{index}]": [index * 16 + cell for cell in range(12)] for name in "ab" for index in range(2)}
        self.check("c = vec4(a[n & 1][n % 3].xy, b[n / 32][n % 3].zw);",
                   "layout(std140) uniform U { mat3x4 a[2]; layout(row_major) mat3x4 b[2]; };", uniforms=values)

    def test_tables_and_initial_values(self):
        self.check("c = vec4(table[n % 3], given[n & 1], float(on));",
                   "const vec2 table[3] = vec2[](vec2(1, 2), vec2(3, 4), vec2(5, 6));"
                   "uniform float given[2] = float[](7, 8); uniform bool on = true;")

    def test_flat_textures(self):
        for lookup in ("texture(s, uv * 2.1)", "texture(s, uv, 1.0)", "textureLod(s, uv, float(n % 3))",
                       "textureProj(s, vec3(uv, 1.3))", "textureLodOffset(s, uv, 1.0, ivec2(-1, 2))",
                       "textureGrad(s, uv, vec2(0.5, 0) * float(n & 1), vec2(0, 0.1))",
                       "texelFetchOffset(s, ivec2(n & 1, n / 32), 1, ivec2(1, 2))",
                       "textureLod(s, texture(s, uv).zw, 0.0)",
                       "vec4(textureSize(s, 1), dFdx(uv.x * 3.0), dFdy(uv.y))"):
            self.check(f"c = {lookup};", "uniform sampler2D s;", textures={"s": noise((8, 8, 1), levels=4)})

    def test_other_shapes_of_texture(self):
        direction = "vec3(uv - 0.47, float(n % 5) * 0.23 - 0.44)"
        for sampler, lookup, texture in (
                ("1D", "texture(s, uv.x)", noise((8, 1, 1), "1D")),
                ("3D", "texture(s, vec3(uv, uv.x * uv.y))", noise((4, 4, 4), "3D")),
                ("2DRect", "texture(s, uv * 3.1)", noise((4, 4, 1), "2DRect")),
                ("2DArray", "texture(s, vec3(uv, float(n) * 0.043))", noise((4, 4, 3), "2DArray")),
                ("2DArray", "texelFetch(s, ivec3(n & 3, 1, n % 3), 0) + textureSize(s, 0).z",
                 noise((4, 4, 3), "2DArray")),
                ("Cube", f"textureLod(s, {direction}, float(n & 1))", noise((4, 4, 6), "Cube", 3)),
                ("Cube", "textureGrad(s, vec3(uv - 0.47, -2), vec3(n & 1, 0, 0) * 2.0, vec3(0))",
                 noise((4, 4, 6), "Cube", 3)),
                ("2DShadow", "vec4(texture(s, vec3(uv, 0.5)))", noise((8, 8, 1), shadow=True)),
                ("2DShadow", "vec4(textureLod(s, vec3(uv, 0.4), float(n & 1)))",
                 noise((8, 8, 1), levels=4, shadow=True)),
                ("CubeShadow", f"vec4(texture(s, vec4({direction}, 0.5)))", noise((4, 4, 6), "Cube", shadow=True))):
            self.check(f"c = {lookup};", f"uniform sampler{sampler} s;", textures={"s": texture})

    def test_more_fetches_than_a_clause_holds(self):
        terms = " + ".join(f"textureLodOffset(s, uv, 0.0, ivec2({index % 5}, {index // 5}))" for index in range(20))
        self.check(f"c = {terms};", "uniform sampler2D s;", textures={"s": noise((8, 8, 1))})

    def test_a_vertex_shader_samples_the_first_level(self):
        vertex = "uniform sampler2D s;" + VERTEX.replace("uv = position * .5 + .5", "uv = texture(s, position * .3).xy")
        self.check("c = uv.xyxy;", vertex=vertex, textures={"s": noise((8, 8, 1), levels=4)})
