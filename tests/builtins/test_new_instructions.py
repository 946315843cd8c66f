"""Extensions that are newer than Debian 12's validator, and than lavapipe: their instructions must come out, with the
optimiser and without it."""

import struct
import tempfile
import unittest
from pathlib import Path

from tests.conformance import compiler

FUNCTION, LOAD_TENSOR, PER_ELEMENT, REDUCE = 54, 5367, 5369, 5366
DECORATE, BUILT_IN, RESOURCE_HEAP, SAMPLER_HEAP, BINDING, BUFFER_POINTER = 71, 11, 5123, 5122, 33, 5119

CALLBACKS = """#version 450
#extension GL_NV_cooperative_matrix2 : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { float data[]; };
layout(buffer_reference) buffer Block { float value; };
float scale = 1.0;
float unused() { return 0.0; }
float sum(const in float a, const in float b) { return a + b; }
float decode(const in Block block, const in uint at[2], const in uint within[2]) { return block.value; }
float scaled(const in uint row, const in uint column, const in float x) { return sum(x, 1.0) * scale; }
void main() {
    coopmat<float, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseAccumulator> m;
    tensorLayoutNV<2> tensor = setTensorLayoutDimensionNV(createTensorLayoutNV(2), 16, 16);
    scale = data[0];
    coopMatLoadTensorNV(m, data, 0, tensor, decode);
    coopMatReduceNV(m, m, gl_CooperativeMatrixReduceRowNV, sum);
    coopMatPerElementNV(m, m, scaled);
    coopMatStoreTensorNV(m, data, 0, tensor);
}"""

HEAPS = """#version 450
#extension GL_EXT_descriptor_heap : require
layout(local_size_x = 1) in;
layout(descriptor_heap) uniform texture2D textures[];
layout(descriptor_heap) uniform sampler samplers[];
layout(descriptor_heap, descriptor_stride = 64) buffer Data { vec4 colour; } buffers[];
vec4 look_up(texture2D t, sampler s) { return textureLod(sampler2D(t, s), vec2(0), 0.0); }
void main() { buffers[gl_WorkGroupID.x].colour = look_up(textures[3], samplers[1]); }"""


class NewInstructions(unittest.TestCase):
    def instructions(self, source, level):
        """Each one's opcode and operands."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        compiler.swizzle("compile", level, "--target", "vulkan1.3", *compiler.write_sources([("comp", source)], folder),
                         "-o", folder / "module.spv")
        words = [word for word, in struct.iter_unpack("I", (folder / "module.spv").read_bytes())][5:]
        while words:
            yield words[0] & 0xFFFF, words[1:words[0] >> 16]
            words = words[words[0] >> 16:]

    def test_functions_that_instructions_call_are_kept(self):
        for level in ("-O0", "-O"):
            code = list(self.instructions(CALLBACKS, level))
            functions = {operands[1] for opcode, operands in code if opcode == FUNCTION}
            named = {operands[-1] for opcode, operands in code if opcode in (LOAD_TENSOR, PER_ELEMENT, REDUCE)}
            self.assertEqual(len(named), 3)
            self.assertEqual(len(functions - named), 1, "only main is left over")
            self.assertLess(named, functions)

    def test_heaps_take_the_place_of_bindings(self):
        for level in ("-O0", "-O"):
            code = list(self.instructions(HEAPS, level))
            decorations = [operands[1:] for opcode, operands in code if opcode == DECORATE]
            self.assertIn([BUILT_IN, RESOURCE_HEAP], decorations)
            self.assertIn([BUILT_IN, SAMPLER_HEAP], decorations)
            self.assertNotIn(BINDING, [decoration[0] for decoration in decorations])
            self.assertIn(BUFFER_POINTER, [opcode for opcode, _ in code])
