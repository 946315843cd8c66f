"""Functions that ARB programs spell with others, on llvmpipe, at the edges of the floats."""

import math
import struct

from tests.support import opengl
from tests.support.scene import Scene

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
    "float(isinf(x))": (math.isinf, [*WHOLE, math.inf, -math.inf], 0),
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
    """A point for each argument, which is white where the result is right."""
    header = "#version 130\nvarying vec4 passed;\n"
    judge = f"vec4 judge(vec4 given) {{ float x = given.x; return vec4(abs({expression} - given.y) <= given.z); }}\n"
    passed, colour = ("judge(given)", "passed") if stage == "vert" else ("given", "judge(passed)")
    vertex = f"in vec4 given; void main() {{ gl_Position = vec4(given.w, 0, 0, 1); passed = {passed}; }}"
    return [("vert", header + judge + vertex), ("frag", header + judge + f"void main() {{ gl_FragColor = {colour}; }}")]


class Recipes(Vec4Test):
    def wrong_arguments(self, sources, function, arguments, tolerance):
        count = len(arguments)
        points = [(x, float(function(x)), tolerance * max(abs(function(x)), 1), (2 * index + 1) / count - 1)
                  for index, x in enumerate(arguments)]
        scene = Scene({"given": points}, size=(count, 1), primitive="points", vertices=count)
        original = opengl.Program(sources, attributes={"given": 0})
        result = ArbRun(original, self.link(sources, "arb", "--attrib", "given=0"), scene).finish()
        return [x for index, x in enumerate(arguments) if result.pixel(index, 0)[0] != 1]

    def test_edge_values(self):
        for expression, case in CASES.items():
            for stage in "vert", "frag":
                with self.subTest(expression, stage=stage):
                    self.assertEqual(self.wrong_arguments(program(expression, stage), *case), [])
