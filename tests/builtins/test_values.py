"""Runs the functions that the front end builds from several operations, and checks them against Python's numbers."""

import itertools
import math
import struct
import tempfile
import unittest
from pathlib import Path

from tests.conformance import compiler
from tests.support import vulkan
from tests.support.scene import Scene, floats

RANGES = {"int": (-2**31, 2**31 - 1), "uint": (0, 2**32 - 1)}


def wrap(number, least, bits=32):
    return (number - least) % 2**bits + least


def expectations(kind):
    least, most = RANGES[kind]
    common = {
        "addSaturate(a, b)": lambda a, b: min(max(a + b, least), most),
        "subtractSaturate(a, b)": lambda a, b: min(max(a - b, least), most),
        "average(a, b)": lambda a, b: (a + b) >> 1,
        "averageRounded(a, b)": lambda a, b: (a + b + 1) >> 1,
        "absoluteDifference(a, b)": lambda a, b: abs(a - b),
        "multiply32x16(a, b)": lambda a, b: a * wrap(b, least >> 16, 16),
        f"min3(a, {kind}(7), b)": lambda a, b: min(a, 7, b),
        f"mid3(a, {kind}(7), b)": lambda a, b: sorted((a, 7, b))[1],
        f"max3(a, {kind}(7), b)": lambda a, b: max(a, 7, b),
        "mix(a, b, a > b)": min,
        f"({kind[0]}mulExtended(a, b, c, d), c)": lambda a, b: a * b >> 32,
        f"({kind[0]}mulExtended(a, b, c, d), d)": lambda a, b: a * b,
    }
    unsigned = {
        "countLeadingZeros(a)": lambda a, b: 32 - a.bit_length(),
        "countTrailingZeros(a)": lambda a, b: (a & -a).bit_length() - 1 if a else 32,
        "(uaddCarry(a, b, c), c)": lambda a, b: (a + b) >> 32,
        "(usubBorrow(a, b, c), c)": lambda a, b: int(a < b),
    }
    return common | unsigned if kind == "uint" else common


class Values(unittest.TestCase):
    def link(self, source):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        return compiler.link(compiler.write_sources([("comp", source)], folder), folder / "out")

    def check(self, kind):
        least, most = RANGES[kind]
        numbers = sorted({wrap(n, least) for n in (0, 1, -1, -2, 12, 0x18000, least, least + 1, most, most - 1, 2**31)})
        pairs = list(itertools.product(numbers, repeat=2))
        calls = expectations(kind)
        stores = "".join(f"results[{len(calls)}u * i + {n}u] = uint({call});\n" for n, call in enumerate(calls))
        source = f"""#version 450
            #extension GL_INTEL_shader_integer_functions2 : require
            #extension GL_AMD_shader_trinary_minmax : require
            layout(local_size_x = 1) in;
            layout(std430, binding = 0) buffer Inputs {{ {kind} inputs[]; }};
            layout(std430, binding = 1) buffer Results {{ uint results[]; }};
            void main() {{
                uint i = gl_WorkGroupID.x;
                {kind} a = inputs[2u * i], b = inputs[2u * i + 1u], c, d;
                {stores}
            }}"""
        program = self.link(source)
        inputs = b"".join(struct.pack("2I", a % 2**32, b % 2**32) for a, b in pairs)
        scene = Scene(buffers={"Inputs": inputs, "Results": bytes(4 * len(pairs) * len(calls))},
                      groups=(len(pairs), 1, 1))
        results = struct.iter_unpack("I", vulkan.run(program, scene).buffers["Results"])
        for ((a, b), (call, expected)), (result,) in zip(itertools.product(pairs, calls.items()), results, strict=True):
            self.assertEqual(result, expected(a, b) % 2**32, f"{call} with {a} and {b}")

    def test_signed(self):
        self.check("int")

    def test_unsigned(self):
        self.check("uint")

    def test_long_vectors(self):
        """Once its loops are unrolled, no long vector is left, so a driver without the extension can run it."""
        a, b = (0.5, -0.5, 0.1, 0.7, 0.0), (-0.6, 0.0, 0.0, -0.8, 0.0)
        dot = sum(x * y for x, y in zip(a, b))
        expected = {
            "dot(a, b)": dot,
            "distance(a, b)": math.dist(a, b),
            "normalize(a * 3)[3]": a[3],
            "reflect(a, b)[0]": a[0] - 2 * dot * b[0],
            "refract(a, b, 0.5)[3]": 0.5 * a[3] - (0.5 * dot + math.sqrt(1 - 0.25 * (1 - dot * dot))) * b[3],
            "refract(a, b, 9.0)[3]": 0,
            "faceforward(a, -a, b)[1]": -a[1],
            "(1 - a + b)[1]": 1 - a[1] + b[1],
            "mix(a, b, lessThan(b, a))[0]": b[0],
            "float(all(lessThanEqual(b, a))) + 2.0 * float(any(equal(a, b)))": 2,
            "(modf(a * 5, b), b[3])": 3,
            "vec2(vector<int, 5>(a * 5)).y": -2,
        }
        stores = "".join(f"results[{n}] = {call};" for n, call in enumerate(expected))
        program = self.link(f"""#version 450
            #extension GL_EXT_long_vector : require
            layout(local_size_x = 1) in;
            layout(std430, binding = 0) buffer Inputs {{ vec4 heads[2]; vec2 tails; }};
            layout(std430, binding = 1) buffer Results {{ float results[]; }};
            void main() {{
                vector<float, 5> a = vector<float, 5>(heads[0], tails.x), b = vector<float, 5>(heads[1], tails.y);
                {stores}
            }}""")
        inputs = struct.pack("10f", *a[:4], *b[:4], a[4], b[4])
        scene = Scene(buffers={"Inputs": inputs, "Results": bytes(4 * len(expected))})
        for (call, value), result in zip(expected.items(), floats(vulkan.run(program, scene).buffers["Results"])):
            self.assertAlmostEqual(result, value, 5, call)
