"""The operand of length() runs for its effects, though the answer is known."""

import subprocess
import unittest

from tests.paths import SWIZZLE


def optimised(body):
    source = f"#version 310 es\nflat out int r;\nint i = 0;\nint bump() {{ return i++; }}\nvoid main() {{ {body} }}"
    command = [SWIZZLE, "compile", "-", "--stage", "vert", "--target", "glsl", "-O", "-o", "-"]
    return subprocess.check_output(command, input=source, text=True)


class Length(unittest.TestCase):
    def test_effects_happen_once(self):
        for operand in ("a[i++]", "a[bump()]", "a[i += 1]", "int[3](bump(), 0, 0)"):
            with self.subTest(operand):
                self.assertIn("r = 31;", optimised(f"int a[2][3]; int n = {operand}.length(); r = n * 10 + i;"))

    def test_it_stays_constant_without_them(self):
        self.assertIn("r = 3;", optimised("int a[2][3]; const int n = a[i].length(); r = n;"))
