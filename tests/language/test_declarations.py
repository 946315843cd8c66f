"""What declarations put into the SPIR-V."""

from tests.builtins.instructions import InstructionTest

EXECUTION_MODE, SPEC_CONSTANT, DECORATE, LOOP_MERGE = 16, 50, 71, 246
TYPE_STRUCT, RELAXED_PRECISION = 30, 0
LOCAL_SIZE, SPEC_ID, STREAM, DONT_UNROLL = 17, 1, 29, 2


class Declarations(InstructionTest):
    def operands(self, opcode, source, *options, stage="comp"):
        code = self.instructions("#version 460\n" + source, "-O0", *options, stage=stage)
        return [operands for found, operands in code if found == opcode]

    def test_built_in_outputs_stay_in_stream_zero(self):
        source = """layout(points) in; layout(points, max_vertices = 1, stream = 1) out;
                    layout(location = 0) out vec4 v;
                    void main() { v = gl_Position = vec4(0); EmitStreamVertex(1); }"""
        decorations = [operands[1:] for operands in self.operands(DECORATE, source, stage="geom")]
        self.assertEqual(decorations.count([STREAM, 1]), 1)

    def test_a_built_in_constant_can_be_specialized(self):
        source = "layout(constant_id = 31) gl_MaxDrawBuffers; shared int n; void main() { n = gl_MaxDrawBuffers; }"
        [[_, constant, default]] = self.operands(SPEC_CONSTANT, source, "--limit", "MaxDrawBuffers=5")
        self.assertEqual(default, 5)
        self.assertIn([constant, SPEC_ID, 31], self.operands(DECORATE, source, "--limit", "MaxDrawBuffers=5"))

    def test_a_fixed_local_size_outranks_a_later_default(self):
        source = "layout(local_size_x_id = 0) in; layout(local_size_x = 8) in; void main() {}"
        [mode] = self.operands(EXECUTION_MODE, source, "--spec", "0=64", "--target", "vulkan1.1")
        self.assertEqual(mode[1:], [LOCAL_SIZE, 64, 1, 1])

    def test_a_reference_that_is_never_defined_points_at_nothing(self):
        source = """#extension GL_EXT_buffer_reference : require
                    layout(buffer_reference) buffer R;
                    layout(binding = 0) buffer Q { R a, b; };
                    void main() { a = b; }"""
        self.assertEqual(sorted(len(operands) - 1 for operands in self.operands(TYPE_STRUCT, source)), [0, 2])

    def test_a_default_precision_lasts_for_its_scope(self):
        def relaxed(statements):
            source = f"precision lowp float; precision highp float; void main() {{ {statements} float x; x = x; }}"
            return any(operands[1] == RELAXED_PRECISION for operands in self.operands(DECORATE, source))
        self.assertFalse(relaxed("{ precision lowp float; }"))
        self.assertTrue(relaxed("precision highp float; precision lowp float;"))

    def test_loop_hints_that_spirv_forbids_are_dropped(self):
        source = """#extension GL_EXT_control_flow_attributes2 : require
                    shared int n;
                    void main() { [[dont_unroll, peel_count(2), iteration_multiple(0)]] while (n > 0) n--; }"""
        [merge] = self.operands(LOOP_MERGE, source)
        self.assertEqual(merge[2:], [DONT_UNROLL])
