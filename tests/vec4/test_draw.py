"""Each program must draw as Mesa draws its source: as TGSI, with each item of --lower, and as ARB programs."""

import re

from tests.conformance import lowering, tgsi_host
from tests.conformance.effect_scene import smooth_texture
from tests.support import opengl
from tests.support.scene import QUAD, Scene, compare

from .harness import ArbRun, Vec4Test

UNIFORMS = """
uniform vec4 u; uniform int n; uniform bool on; uniform mat3 m; uniform vec2 table[5]; uniform sampler2D image;
uniform struct { vec4 far[70]; float near[3]; } spread;
"""
SCENE = Scene({"position": QUAD},
              {"u": (0.25, 0.5, 0.75, 2), "n": (3,), "on": (1,), "m": (0.9, 0.1, 0.2, -0.3, 0.8, 0, 0.4, -0.2, 0.7),
               **{f"table[{index}]": (index / 8, 1 - index / 4) for index in range(5)},
               **{f"spread.near[{index}]": (0.3 * index,) for index in range(3)}},
              textures={"image": smooth_texture("image", "sampler2D")}, size=(8, 8))

# Bodies of `vec4 shade(vec2 p, int k)`, where p is in (0, 1) and k in 0 to 7. These suit every device.
STRAIGHT = {
    "inverse functions":
        "return vec4(asin(p.x - .5), acos(p.y - .5) / 3., atan(4. * p.x - 2.), atan(p.y - .5, p.x - .5)) * .3 + .5;",
    "powers": "return vec4(pow(p, u.wz), exp(-p.x) * sqrt(p.y), log(1. + p.y) * tan(p.x) * cos(9. * p.y));",
    "rounding":
        "return vec4(mod(p.x - .7, -.3) + .5, ceil(3. * p.y - 2.) * .2 + .5, float(int(7. * p.x - 3.3)) * .1 + .5,"
        "sign(p.y - .5));",
    "integer division": "return vec4((k - 5) / 2 + 3, k * 3 / n, k - k / 3 * 3, k == n) / 8.;",
    "geometry": "vec3 a = normalize(vec3(p, 1)), b = cross(a, u.xyz);"
                "return vec4(refract(-a, vec3(0, 0, 1), 1.4).x, reflect(a, b).y, smoothstep(.1, .9, length(b)),"
                "distance(p, u.xy));",
    "matrices":
        "vec3 a = vec3(p, 1); return vec4((m * transpose(m) * a).xy, (a * (m * m)).z, (outerProduct(a,"
        "a) + m)[1][0]) * .5;",
    "an untaken infinity": "float d = floor(p.x * 2.); return vec4(d != 0. ? 1. / d : .5, p, 1);",
    "sums of products":
        "vec3 a = vec3(p, .3) * u.w; return vec4(a.x * u.x - a.y * u.y + a.z * u.z, a.x + a.y + a.z,"
        "clamp(a.yx - .5, 0., 1.));",
    "writes to parts": "vec3 a = vec3(p, 1); a.xy = a.yx * .9; a.yz *= mat2(m); a.x += a.z * .1; return vec4(a, a.y);",
    "early returns": "if (k < 2) return u; if (on) { if (p.y > .5) return p.xyxy; p *= 2.; } return p.yyxx;",
    "break and continue":
        "for (int i = 0; i < 6; i++) { if (i == n) continue; if (i > k) break; p = p.yx * .9; } return vec4(p, 0, 1);",
    "a return from two loops":
        "for (int i = 0; i < 3; i++) { for (int j = 0; j < 3; j++) { if (i * 3 + j == k) return vec4(p, i, j) * .5;"
        "p.x *= .9; } p.y *= .8; } return u;",
    "values that trade places":
        "float a = p.x, b = p.y, c = .1; for (int i = 0; i < 7; i++) { if (i == k) break; float t = a; a = b;"
        "b = c; c = t; } return vec4(a, b, c, 1);",
    "a value from the round before":
        "float now = p.x, before = 0.; for (int i = 0; i < 7; i++) { before = now; now *= .8; if (i == k) break;"
        "} return vec4(now, before, 0, 1);",
    "a read before a relative write":
        "vec2 a[4] = vec2[](p, p.yx, u.xy, u.zx); vec2 old = a[1]; a[k / 2] = vec2(1); a[n].y = old.x;"
        "return vec4(old + a[1], a[3]) * .5;",
    "indexed uniforms and tables":
        "const float t[4] = float[](.1, .2, .4, .8);"
        "return vec4(table[k / 2 + 1], t[k / 2] + u[k / 4], spread.near[k / 3]);",
    "an indexed matrix": "mat3 c = m; c[k / 3][n - 2] = p.y; return vec4(c[1], m[k / 3].x);",
}
FRAGMENT = {
    "discard in nested ifs":
        "if (p.x > .3) { p.y = 1. - p.y; if (p.y > .6) discard; } else if (k == 0) discard; return p.xyxy;",
    "projection and bias":
        "vec3 q = vec3(p, p.x + 1.); return (texture2DProj(image, q) + texture2D(image,"
        "q.xy / q.z) + texture2DProj(image, q, 1.)) / 3.;",
}
# These need integers.
MODERN = {
    "switch":
        "switch (k) { case 0: p.x = 1.; case 1: p.y *= .5; break; default: p = p.yx; case 5: if (p.y > .5) break;"
        "p *= .5; } return p.xyxy;",
    "continue in a switch":
        "for (int i = 0; i < 4; i++) { switch (i + k) { case 3: continue; case 6: return u; case 4: p.x = .1;"
        "} p *= .9; } return p.xyyx;",
    "complement and negation in odd channels":
        "ivec4 a = ivec4(k, n, k + n, 1); a.yw = -a.zx; a.xz = ~a.yz; return vec4(a & 15) / 16.;",
    "hyperbolic functions":
        "return vec4(tanh(40. * p.x - 3.), asinh(p.y), acosh(1. + p.x), atanh(p.y - .5) + sinh(p.x)) * .5;",
    "inverses":
        "mat4 a = mat4(m); a[3].xy = p; a[0].w = .2; return inverse(a)[3] * .5 + vec4(inverse(m)[1], determinant(a));",
    "bits":
        "uint a = uint(k) * 0x9E3779B9u; return vec4(bitCount(a), findLSB(a) + findMSB(int(a)),"
        "bitfieldExtract(bitfieldReverse(a), n, k),"
        "bitfieldInsert(21u, a, 1, n)) / 64.;",
    "packing":
        "return vec4(unpackHalf2x16(packHalf2x16(p * vec2(1, 1e-5))) * vec2(1, 1e5),"
        "unpackSnorm4x8(packUnorm4x8(p.xyyx * .4)).xz);",
}
OPEN_LOOPS = {
    "an open loop":
        "int i = 0; do { p = p.yx * .9; if (p.x < .1) continue; p.y += .01; } while (++i < k);"
        "return vec4(p, i, 8) / 4.;",
}


def program(body, stage="frag", version=120):
    function = f"vec4 shade(vec2 p, int k) {{\n{body}\n}}\n"
    header = f"#version {version}\n{UNIFORMS}varying vec4 passed;\n"
    vertex, fragment = header + "attribute vec2 position;\n", header
    if stage == "frag":
        vertex += "void main() { gl_Position = vec4(position, 0, 1); passed = position.xyxy * .5 + .5; }"
        fragment += function + "void main() { gl_FragColor = shade(passed.xy, int(gl_FragCoord.x)); }"
    else:
        vertex += function + ("void main() { gl_Position = vec4(position, 0, 1); passed = shade(position * .3 + .45,"
                              "int(position.x * 2. + position.y * 1.5 + 3.6)); }")
        fragment += "void main() { gl_FragColor = passed; }"
    return [("vert", vertex), ("frag", fragment)]


class Draw(Vec4Test):
    def check_tgsi(self, bodies, version, skipped=()):
        items = [item for item in lowering.ITEMS if item not in skipped]
        for name, body in bodies.items():
            sources = program(body, version=version)
            expected = opengl.Program(sources).run(SCENE)
            relevant = [[item] for item in items if re.search(lowering.ITEMS[item].source, body)
                        and item not in ("functions", "indirect-input", "indirect-output")]
            for lowered in ([], items, *relevant):
                with self.subTest(name, lowered=lowered):
                    linked = self.link(sources, "tgsi", *["--lower", ",".join(lowered)] * bool(lowered))
                    lowering.check_lacks(lowered, "tgsi", "frag", linked.stages["frag"].read_text())
                    compare(tgsi_host.run(linked, SCENE), expected)

    def check_arb(self, bodies, stage):
        for name, body in bodies.items():
            with self.subTest(name):
                sources = program(body, stage)
                original = opengl.Program(sources, attributes={"position": 0})
                expected = original.run(SCENE)
                compare(ArbRun(original, self.link(sources, "arb", "--attrib", "position=0"), SCENE).finish(), expected)

    def test_tgsi(self):
        self.check_tgsi(STRAIGHT | FRAGMENT, 120)

    def test_tgsi_with_integers(self):
        self.check_tgsi(MODERN, "420 compatibility")

    def test_tgsi_with_open_loops(self):
        self.check_tgsi(OPEN_LOOPS, 120, skipped=("ifs", "loops"))

    def test_arb_fragment_programs(self):
        self.check_arb(STRAIGHT | FRAGMENT, "frag")

    def test_arb_vertex_programs(self):
        self.check_arb(STRAIGHT, "vert")
