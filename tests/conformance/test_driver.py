"""The drivers must read tests as their own runners do, and must be able to fail."""

import unittest

from tests.conformance import cts_library, script
from tests.conformance.compiler import Failure
from tests.conformance.shader_test import ShaderTest
from tests.support.scene import Result, compare

TEST = ShaderTest("example", """# A comment.
[require]
GLSL >= 1.30
SIZE 8 4
[vertex shader passthrough]
[fragment shader]
void main() {}
[vertex data]
p/float/2 m[1]/float/mat2/1 n/short/int
1 2       3 0x40800000      0xffff
[test]
uniform ivec2 a[0] -1 010
ortho
draw rect ortho 0 0 4 4  # The left half.
uniform ivec2 a 5 6
draw arrays GL_POINTS 0 1
relative probe rgb (1.0, 0.5) (0.0, 0.5, 1.0);
""")

LIBRARY = '''
group g "A group"  # A comment.
    case c
        version 300 es
        expect compile_fail
        require extension { "GL_A" | "GL_B" } in { fragment }
        values { input int in0 = [ 1 | 2 ]; }
        both ""
            #version 300 es
            ${SETUP}
        ""
    end
end
'''


class Driver(unittest.TestCase):
    def test_shaders_get_the_required_version(self):
        self.assertEqual([(stage, text.split("\n")[0]) for stage, text in TEST.shaders],
                         [("vert", "#version 130"), ("frag", "#version 130")])

    def test_each_draw_keeps_the_state_of_its_time(self):
        first, second, _ = script.steps(TEST)
        self.assertEqual((first.state.uniform("a"), second.state.uniform("a[0]")), ([-1, 8], [5, 6]))
        self.assertEqual(first.attribute("gl_Vertex").padded(3), (0, 1, 0, 1))
        self.assertEqual(first.state.uniform("gl_ProjectionMatrixInverse")[::5], (4, 2, -1, 1))
        self.assertEqual((second.attribute("m[0]", 3).values, second.attribute("n").values), ([[3, 4]], [[-1]]))

    def test_probes_allow_only_the_tolerance(self):
        probe = script.steps(TEST)[-1]
        self.assertEqual((probe.x, probe.y), (7, 2))
        probe.check(bytes([3, 130, 252, 9]))
        with self.assertRaises(Failure):
            probe.check(bytes([0, 131, 255, 255]))

    def test_unknown_commands_are_a_cause(self):
        self.assertIsNone(script.unsupported(TEST))
        self.assertIn("draw rect patch", script.unsupported(ShaderTest("", "[test]\ndraw rect patch 0 0 1 1\n")))

    def test_a_case_for_both_stages_becomes_two(self):
        vertex, fragment = cts_library.parse("file", LIBRARY)
        self.assertEqual((vertex.name, fragment.expectation), ("file/g/c_vertex", "compile_fail"))
        self.assertEqual(cts_library.programs(vertex)[0][0], ("vert", "#version 300 es\nint in0 = int(a_in0);\n\n"))
        self.assertIn("es\n#extension GL_A : require\nint", cts_library.programs(fragment)[0][0][1])

    def test_pictures_differ_by_what_a_screen_shows(self):
        compare(Result(1, [[2, 0.5, -1, 1]]), Result(1, [[1, 0.501, 0, 1]]))
        with self.assertRaises(Failure):
            compare(Result(1, [[float("nan"), 0, 0, 1]]), Result(1, [[0.5, 0, 0, 1]]))
