"""Extensions that are newer than Debian 12's validator, and than lavapipe: their instructions must come out, with the
optimiser and without it."""

import struct

from tests.builtins.instructions import InstructionTest

FUNCTION, LOAD_TENSOR, PER_ELEMENT, REDUCE = 54, 5367, 5369, 5366
DECORATE, BUILT_IN, RESOURCE_HEAP, SAMPLER_HEAP, BINDING, BUFFER_POINTER = 71, 11, 5123, 5122, 33, 5119
TYPE_FLOAT, TRUE, FALSE, CONSTANT, SPEC_FALSE, MODE_ID, MEMBER_DECORATE, STORE = 22, 41, 42, 43, 49, 331, 72, 62
ABORT, CONSTANT_DATA, BITCAST, MIXED_DOT, GATHER_QCOM, MATRIX_TYPE = 5121, 5147, 124, 4452, 4545, 4456
TYPE_INT, POINTER_TO_INTEGER = 21, 117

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


def shader(extensions, body, declarations=""):
    lines = "".join(f"#extension GL_{name} : require\n" for name in extensions.split())
    return f"#version 460\n{lines}{declarations}\nvoid main() {{ {body} }}"


def select(code, wanted):
    return [operands for opcode, operands in code if opcode == wanted]


class NewInstructions(InstructionTest):
    def test_functions_that_instructions_call_are_kept(self):
        for level in ("-O0", "-O"):
            code = self.instructions(CALLBACKS, level)
            functions = {operands[1] for opcode, operands in code if opcode == FUNCTION}
            named = {operands[-1] for opcode, operands in code if opcode in (LOAD_TENSOR, PER_ELEMENT, REDUCE)}
            self.assertEqual(len(named), 3)
            self.assertEqual(len(functions - named), 1, "only main is left over")
            self.assertLess(named, functions)

    def test_heaps_take_the_place_of_bindings(self):
        for level in ("-O0", "-O"):
            code = self.instructions(HEAPS, level)
            decorations = [operands[1:] for opcode, operands in code if opcode == DECORATE]
            self.assertIn([BUILT_IN, RESOURCE_HEAP], decorations)
            self.assertIn([BUILT_IN, SAMPLER_HEAP], decorations)
            self.assertNotIn(BINDING, [decoration[0] for decoration in decorations])
            self.assertIn(BUFFER_POINTER, [opcode for opcode, _ in code])

    def test_abort_packs_its_message_and_ends_the_invocation(self):
        source = shader("EXT_abort", 'if (n > 1u) { stop(); n = 7u; }', "layout(binding = 0) buffer B { uint n; };"
                        'void stop() { abortEXT("n=%u\\n", n, 1.0lf, n == 2u, vec3(n)); }')
        for level in ("-O0", "-O"):
            code = self.instructions(source, level)
            (text,) = select(code, CONSTANT_DATA)
            self.assertEqual(struct.pack("<2I", *text[2:]), b"n=%u\n\0\0\0")
            ((message, _),) = select(code, ABORT)
            offsets = [operands[3] for operands in select(code, MEMBER_DECORATE) if operands[0] == message]
            self.assertEqual(offsets, [0, 8, 16, 24, 28])
        self.assertEqual(select(code, STORE), [])
        self.assert_refused(shader("EXT_abort", "for (;; abortEXT()) {}"), "not implemented")
        for target in ("glsl450", "opengl", "tgsi", "r700"):
            self.assert_refused(shader("EXT_abort", "abortEXT();"), "GL_EXT_abort", "--dialect", "vulkan", "--target",
                                target, stage="frag")

    def test_the_micromap_mode_names_its_constant(self):
        extension, name = "EXT_opacity_micromap_ray_query_mode", "gl_EnableOpacityMicromapEXT"
        for declaration, options, kind in (("", (), FALSE), (f"const bool {name} = true;", (), TRUE),
                                           (f"layout(constant_id = 5) {name};", (), SPEC_FALSE),
                                           (f"layout(constant_id = 5) {name};", ("--spec", "5=true"), TRUE)):
            code = self.instructions(shader(extension, "", declaration), "-O", *options)
            self.assertEqual([mode[1:] for mode in select(code, MODE_ID)], [[6031, select(code, kind)[0][1]]])
        self.assert_refused(shader(extension, "", f"bool {name} = true;"), "const bool")
        self.assert_refused(shader(extension, "", f"const bool early = {name}; const bool {name} = true;"), "before")

    def test_microscaling_constants_have_their_bits(self):
        cases = {"e2m3": {"0.125": 1, "-7.5": 63, "99": 31, "1.0625": 8}, "e3m2": {"0.0625": 1, "28": 31, "-1": 44},
                 "ue8m0": {"1": 127, "0.25": 125, "7.9": 129, "0": 0}, "mxint8": {"1": 64, "-0.5": 224, "-9": 129}}
        for name, numbers in cases.items():
            body = "".join(f"{{ f{name}vec2 v; v.x = float{name}_t({number}); }}" for number in numbers)
            code = self.instructions(shader(f"EXT_float_{name}", body), "-O0")
            ((kind, *_),) = select(code, TYPE_FLOAT)
            self.assertEqual([bits for owner, _, bits in select(code, CONSTANT) if owner == kind], [*numbers.values()])
            self.assert_refused(shader(f"EXT_float_{name}", f"float{name}_t x = float{name}_t(gl_WorkGroupID.x);"),
                                "only a constant", "-O0")
        self.assert_refused(shader("EXT_float_ue8m0", "float x = 1.0fue8m0;"), "convert it")

    def test_long_vectors_are_packed_and_multiplied_whole(self):
        extensions = "EXT_long_vector EXT_float_e2m1 EXT_float_e3m2 EXT_integer_dot_product"
        source = shader(extensions, "v.xy = packFloat16xfe2m1EXT(unpackFloat16xfe2m1EXT(v.yz));"
                        "v = packFloat16xfe3m2EXT(unpackFloat16xfe3m2EXT(v)); n = dotEXT(a, b);",
                        "layout(binding = 0) buffer B { uvec3 v; int n; vector<uint, 5> a; vector<int, 5> b; };")
        for level in ("-O0", "-O"):
            code = self.instructions(source, level)
            self.assertEqual((len(select(code, BITCAST)), len(select(code, MIXED_DOT))), (4, 1))

    def test_gathers_name_their_footprints(self):
        body = "c = textureGatherV2QCOM(s, c.xy) + textureGather4x1OffsetQCOM(s, c.xy, ivec2(c), 2);"
        source = shader("QCOM_image_processing3", body,
                        "layout(binding = 0) uniform sampler2D s; layout(location = 0) out vec4 c;")
        code = self.instructions(source, "-O0", stage="frag")
        numbers = {operands[1]: operands[2] for operands in select(code, CONSTANT)}
        self.assertEqual([(numbers[operands[4]], numbers[operands[5]]) for operands in select(code, GATHER_QCOM)],
                         [(0, 3), (2, 0)])
        for target in ("glsl450", "tgsi", "r700"):
            self.assert_refused(source, "GL_QCOM", "--dialect", "vulkan", "--target", target, stage="frag")

    def test_a_buffer_member_that_nothing_sizes_is_an_error_only_in_opengl(self):
        source = shader("", "y = 1.0;", "layout(local_size_x = 1) in; "
                        "layout(std430, binding = 0) buffer B { float x[]; float y; };")
        self.assertEqual([operands[3] for operands in select(self.instructions(source), MEMBER_DECORATE)], [0, 4])
        self.assert_refused(source, "needs a size", "--dialect", "opengl")

    def test_a_difference_of_references_starts_from_unsigned_addresses(self):
        source = shader("EXT_buffer_reference2 ARB_gpu_shader_int64", "n = int(a - b);",
                        "layout(buffer_reference) buffer R { int x; }; "
                        "layout(binding = 0) buffer B { R a, b; int n; };")
        code = self.instructions(source, "-O0")
        types = {operands[0]: tuple(operands[1:]) for operands in select(code, TYPE_INT)}
        self.assertEqual({types[operands[0]] for operands in select(code, POINTER_TO_INTEGER)}, {(64, 0)})

    def test_a_spelled_scalar_is_a_component(self):
        source = shader("KHR_cooperative_matrix EXT_spirv_intrinsics",
                        "coopmat<spirv_type(id = 22, 16), gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> m;")
        code = self.instructions(source, "-O0")
        self.assertEqual([[select(code, MATRIX_TYPE)[0][1], 16]], select(code, TYPE_FLOAT))

    def test_equivalent_spellings(self):
        declarations = "#define JOIN(a, b) a ## ## b\nlayout(binding = 0) buffer B { float x; };"
        for extensions, body, plain in (
                ("NV_explicit_typecast NV_gpu_shader5", "x = (float)(int8_t)-x * 2.0;", "x = float(int8_t(-x)) * 2.0;"),
                ("QCOM_multiple_wait_queues", "[[multiple_wait_queuesQCOM(2)]] while (x < 1.0) x++;",
                 "while (x < 1.0) x++;"),
                ("", "x = JOIN(1, 2);", "x = 12;")):
            self.assertEqual(self.instructions(shader(extensions, body, declarations), "-O"),
                             self.instructions(shader(extensions, plain, declarations), "-O"))

    def test_a_derivative_with_no_group_is_zero(self):
        source = shader("NV_compute_shader_derivatives", "x = dFdx(x);", "layout(binding = 0) buffer B { float x; };")
        code = self.instructions(source, "-O")
        numbers = {operands[1]: operands[2] for operands in select(code, CONSTANT)}
        self.assertEqual([numbers[operands[1]] for operands in select(code, STORE)], [0])
