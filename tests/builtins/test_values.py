"""Runs the functions that the front end builds from several operations, and checks them against Python's integers."""

import itertools
import struct
import tempfile
import unittest
from pathlib import Path

from tests.conformance import compiler
from tests.support import vulkan
from tests.support.scene import Scene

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
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        program = compiler.link(compiler.write_sources([("comp", source)], folder), folder / "out")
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
