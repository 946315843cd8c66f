"""Functions that ARB programs spell with others, on llvmpipe, at the edges of the floats."""

import math
import struct

from tests.support import opengl
from tests.support.scene import QUAD, Scene

from .harness import ArbRun, Vec4Test

LEAST, GREATEST = 2.0**-126, (2 - 2.0**-23) * 2.0**127


def with_neighbours(*numbers):
    """Each as a float, with the floats on both sides."""
    words = [struct.unpack("I", struct.pack("f", number))[0] + step for number in numbers for step in (-1, 0, 1)]
    return [struct.unpack("f", struct.pack("I", word))[0] for word in words]


MAGNITUDES = [LEAST, *with_neighbours(1e-30, 2**-25, 0.5, 1, 1.5, 2.5, 3.5, 2**22 - 0.5, 2**22 + 0.5, 2**23, 2**23 + 2,
                                      2**24, 2**25, 2**31, 1e20, 2**125)]
EDGES = [0, *MAGNITUDES, *(-number for number in MAGNITUDES)]
WHOLE = [*EDGES, GREATEST, -GREATEST]

# Each function of x: its right value, the arguments, and the error allowed, which is relative above 1.
CASES = {
    "roundEven(x)": (round, WHOLE, 0),
    "trunc(x)": (math.trunc, WHOLE, 0),
    "ceil(x)": (math.ceil, WHOLE, 0),
    "sign(x)": (lambda x: (x > 0) - (x < 0), WHOLE, 0),
    "vec4(isinf(x))": (math.isinf, [*WHOLE, math.inf, -math.inf], 0),
    "sqrt(x)": (math.sqrt, [0, *MAGNITUDES], 1e-6),
    "log(x)": (math.log, MAGNITUDES, 1e-5),
    "asin(x)": (math.asin, [x for x in EDGES if abs(x) <= 1], 1e-5),
    "acos(x)": (math.acos, [x for x in EDGES if abs(x) <= 1], 1e-5),
    "atan(x)": (math.atan, WHOLE, 1e-5),
    "atan(x, -abs(x))": (lambda x: math.atan2(x, -abs(x)), EDGES[1:], 1e-5),
    "tanh(x)": (math.tanh, WHOLE, 1e-5),
    "asinh(x)": (math.asinh, EDGES, 1e-5),
    "acosh(x)": (math.acosh, [x for x in MAGNITUDES if x >= 1], 1e-5),
    "atanh(x)": (math.atanh, [x for x in EDGES if abs(x) < 1], 1e-5),
}


def program(expression, stage):
    """Its colour is 1 where the result is right, since interpolating the result itself would round it."""
    header = "#version 130\nuniform vec4 x, wanted, error; varying vec4 passed;\n"
    verdict = f"vec4(lessThanEqual(abs({expression} - wanted), error))"
    passed, colour = (verdict, "passed") if stage == "vert" else ("vec4(0)", verdict)
    vertex = f"in vec2 position; void main() {{ gl_Position = vec4(position, 0, 1); passed = {passed}; }}"
    return [("vert", header + vertex), ("frag", header + f"void main() {{ gl_FragColor = {colour}; }}")]


class Recipes(Vec4Test):
    def wrong_arguments(self, sources, function, arguments, tolerance):
        original = opengl.Program(sources, attributes={"position": 0})
        linked = self.link(sources, "arb", "--attrib", "position=0")
        for first in range(0, len(arguments), 4):
            x = (arguments[first:first + 4] * 4)[:4]
            wanted = [float(function(number)) for number in x]
            uniforms = {"x": x, "wanted": wanted, "error": [tolerance * max(abs(number), 1) for number in wanted]}
            result = ArbRun(original, linked, Scene({"position": QUAD}, uniforms, size=(1, 1))).finish()
            yield from (number for number, verdict in zip(x, result.pixel(0, 0)) if not verdict > 0.5)

    def test_edge_values(self):
        for expression, case in CASES.items():
            for stage in "vert", "frag":
                with self.subTest(expression, stage=stage):
                    self.assertEqual(list(self.wrong_arguments(program(expression, stage), *case)), [])
