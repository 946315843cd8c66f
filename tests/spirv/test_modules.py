"""What the SPIR-V back end declares, leaves out and refuses. Every module here is also held to spirv-val."""

import json
import re
import struct
import tempfile
import unittest
from pathlib import Path

from tests.conformance import compiler
from tests.draw.harness import results
from tests.paths import SWIZZLE
from tests.support.vulkan import Binding, Resources

COMPUTE = "layout(local_size_x = 1) in;\n"
NARROW = "#extension GL_EXT_shader_16bit_storage : require\n#extension GL_EXT_shader_8bit_storage : require\n"
OP_CONSTANT, OP_TRACE_MOTION_REORDER_EXECUTE = 43, 5312
OP_CAPABILITY, MATRIX_CONVERSIONS = 17, 5431


def instructions(module):
    """The opcode and the operands of each."""
    words, found = struct.unpack(f"{len(module) // 4}I", module)[5:], []
    while words:
        length, opcode = divmod(words[0], 1 << 16)
        found.append((opcode, words[1:length]))
        words = words[length:]
    return found


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.module = self.folder / "out.spv"

    def source(self, text, stage):
        return compiler.write_sources([(stage, f"#version 460\n{text}")], self.folder)[0]

    def listing(self, text, *options, stage="comp", target="vulkan1.0"):
        compiler.swizzle("compile", self.source(text, stage), "--target", target, *options, "-o", self.module)
        compiler.validate(self.module, "opengl4.5" if target == "opengl" else target)
        return compiler.execute(["spirv-dis", self.module]).stdout

    def capabilities(self, *arguments, **options):
        return set(re.findall(r"OpCapability (\w+)", self.listing(*arguments, **options))) - {"Shader"}


class Layouts(Case):
    COPY = COMPUTE + """
        struct Item { bool on; float weights[2]; mat2 turn; };
        layout(binding = 0, std430) buffer Results { Item copied; Item changed; };
        layout(binding = 1, std140, row_major) uniform Inputs { Item given; };
        void main() {
            copied = given;
            Item item = given;
            item.on = !item.on;
            item.turn[1].x += item.weights[1];
            changed = item;
        }"""

    def test_a_struct_is_converted_between_layouts(self):
        given = struct.pack("I12x f12x f12x 2f8x 2f8x", 7, 1, 2, 3, 5, 4, 6)
        bound = {(0, 0): Binding("storage", [bytes(64)]), (0, 1): Binding("uniform", [given])}
        for result in results({"comp": self.COPY}, Resources(bound)):
            copied, changed = struct.iter_unpack("I2f4x4f", result.buffers[0, 0, 0])
            self.assertEqual((bool(copied[0]), *copied[1:]), (True, 1, 2, 3, 4, 5, 6))
            self.assertEqual(changed, (0, 1, 2, 3, 4, 7, 6))

    def test_a_vector_s_offset_moves_up_to_its_alignment(self):
        listing = self.listing("layout(binding = 0) buffer Data { layout(offset = 4) vec3 a; float b; };"
                               "void main() { b = a.x; }")
        self.assertEqual(re.findall(r"Offset (\d+)", listing), ["16", "28"])

    def test_accesses_through_a_reference_state_their_alignment(self):
        listing = self.listing("#extension GL_EXT_buffer_reference : require\n" + COMPUTE + """
            layout(buffer_reference) buffer Node;
            layout(buffer_reference, buffer_reference_align = 16) buffer Node { vec4 a; float b; float c; Node next; };
            layout(push_constant) uniform Start { Node node; };
            void main() { node.next.c = node.b; }""", target="vulkan1.2")
        self.assertEqual(sorted(re.findall(r"Aligned (\d+)", listing)), ["16", "4", "8"])


class NarrowNumbers(Case):
    MOVES = NARROW + COMPUTE + """
        layout(binding = 0) buffer Data { f16vec4 halves; int8_t small; uint8_t wrapped; float16_t chosen; float sum; };
        void main() {
            sum = float(halves.y) + float(int(small)) + float(float16_t(vec4(halves).x + 2048.0));
            wrapped = uint8_t(uint(int(small)));
            if (sum > 0.0) chosen = float16_t(1.5); else chosen = halves.z;
        }"""

    def test_storing_needs_no_arithmetic(self):
        for level in ("-O0", "-O"):
            self.assertEqual(self.capabilities(self.MOVES, level, target="vulkan1.2"),
                             {"StorageBuffer16BitAccess", "StorageBuffer8BitAccess"})

    def test_values_still_round_and_wrap(self):
        data = struct.pack("4e b B e f", 1, 0.5, 9, 0, -3, 0, 0, 0)
        for result in results({"comp": self.MOVES}, Resources({(0, 0): Binding("storage", [data])})):
            self.assertEqual(struct.unpack("9x B e f", result.buffers[0, 0, 0]), (253, 1.5, 2045.5))

    def test_an_unsigned_index_stays_positive(self):
        text = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n" + COMPUTE + """
            layout(binding = 0) buffer Data { uint8_t index; int found; int table[256]; };
            void main() { found = table[index + uint8_t(1)]; }"""
        data = struct.pack("B i 256i", 199, 0, *range(256))
        for result in results({"comp": text}, Resources({(0, 0): Binding("storage", [data])})):
            self.assertEqual(struct.unpack_from("4x i", result.buffers[0, 0, 0]), (200,))

    def test_arithmetic_needs_its_capability(self):
        text = ("#extension GL_EXT_shader_explicit_arithmetic_types : require\n" + COMPUTE
                + "layout(binding = 0) buffer Data { float16_t h; int16_t s, t; }; void main() { h *= h; s = t; }")
        self.assertEqual(self.capabilities(text, target="vulkan1.2"), {"StorageBuffer16BitAccess", "Float16"})


class Declarations(Case):
    def test_members_of_gl_per_vertex_need_capabilities_only_when_used(self):
        text = ("layout(points) in; layout(points, max_vertices = 1) out;\n"
                "void main() { gl_Position = gl_in[0].gl_Position * %s; EmitVertex(); }")
        self.assertEqual(self.capabilities(text % "2.0", stage="geom"), {"Geometry"})
        self.assertEqual(self.capabilities(text % "gl_in[0].gl_PointSize", stage="geom"),
                         {"Geometry", "GeometryPointSize"})

    def test_nonuniform_reaches_the_sampled_image(self):
        listing = self.listing("""#extension GL_EXT_nonuniform_qualifier : require
            layout(binding = 0) uniform texture2D images[]; layout(binding = 1) uniform sampler state;
            layout(location = 0) flat in int index; layout(location = 0) out vec4 color;
            void main() { color = texture(sampler2D(images[nonuniformEXT(index)], state), vec2(0)); }""", stage="frag")
        self.assertIn(f"OpDecorate {re.search(r'(%[0-9]+) = OpSampledImage', listing)[1]} NonUniform", listing)
        self.assertIn("SampledImageArrayNonUniformIndexing", listing)

    def test_nonuniform_reaches_into_a_function(self):
        listing = self.listing("""#extension GL_EXT_nonuniform_qualifier : require
            layout(binding = 0) uniform sampler2D images[];
            layout(location = 0) flat in int index; layout(location = 0) out vec4 color;
            vec4 look(sampler2D image) { return texture(image, vec2(0)); }
            void main() { color = look(images[nonuniformEXT(index)]); }""", "-O0", stage="frag")
        self.assertIn(f"OpDecorate {re.search(r'OpImageSampleImplicitLod %v4float (%[0-9]+)', listing)[1]} NonUniform",
                      listing)

    def test_a_block_by_vertex_says_so_on_its_variable(self):
        listing = self.listing("""#extension GL_EXT_fragment_shader_barycentric : require
            layout(location = 0) pervertexEXT in Corner { vec4 tint; } corners[]; layout(location = 0) out vec4 color;
            void main() { color = corners[2].tint; }""", stage="frag")
        self.assertEqual(re.findall(r"Op\w+ .* PerVertexKHR", listing), ["OpDecorate %corners PerVertexKHR"])

    def test_what_acts_without_code_is_kept(self):
        listing = self.listing("""#extension GL_NV_geometry_shader_passthrough : require
            #extension GL_NV_viewport_array2 : require
            layout(triangles) in;
            layout(passthrough) in gl_PerVertex { vec4 gl_Position; } gl_in[];
            layout(passthrough, location = 0) in vec4 tint[];
            layout(viewport_relative) out highp int gl_Layer;
            void main() { gl_ViewportMask[0] = 3; }""", stage="geom")
        for decoration in ("%gl_in PassthroughNV", "%tint PassthroughNV", "%gl_Layer ViewportRelativeNV"):
            self.assertIn(decoration, listing)

    def test_coherence_follows_the_memory_model(self):
        text = COMPUTE + "layout(binding = 0) coherent buffer Data { int a, b; }; void main() { a = b; }"
        self.assertIn("Coherent", self.listing(text, target="vulkan1.2"))
        listing = self.listing("#pragma use_vulkan_memory_model\n" + text, target="vulkan1.2")
        self.assertNotIn("Coherent", listing)
        self.assertRegex(listing, r"(?s)OpLoad.*MakePointerVisible.*OpStore.*MakePointerAvailable")

    def test_precision_and_precise(self):
        listing = self.listing("""layout(location = 0) in mediump vec2 a; layout(location = 0) out vec2 b;
            void main() { precise mediump vec2 c = a * a; b = c; }""", stage="frag")
        product = re.search(r"(%\w+) = OpFMul", listing)[1]
        self.assertIn(f"OpDecorate {product} NoContraction", listing)
        self.assertIn(f"OpDecorate {product} RelaxedPrecision", listing)

    def test_local_sizes_are_specialized_in_each_version_s_way(self):
        text = "layout(local_size_x_id = 3) in; void main() {}"
        self.assertIn("BuiltIn WorkgroupSize", self.listing(text))
        self.assertIn("LocalSizeId", self.listing(text, target="vulkan1.3"))

    def test_a_long_chain_of_specialized_constants(self):
        chain = "".join(f"const int c{index + 1} = c{index} * 3;\n" for index in range(3000))
        listing = self.listing(COMPUTE + "layout(constant_id = 0) const int c0 = 1;\n" + chain
                               + "layout(binding = 0) buffer Data { int a; }; void main() { a = c3000; }", "-O0")
        self.assertEqual(listing.count("OpSpecConstantOp"), 3000)

    def test_a_rectangle_is_sampled_without_derivatives(self):
        self.assertIn("Grad", self.listing("layout(binding = 0) uniform sampler2DRect s;\n"
                                           "void main() { gl_Position = texture(s, vec2(1)); }",
                                           stage="vert", target="opengl"))


class MemoryModel(Case):
    SCOPES = "#extension GL_KHR_memory_scope_semantics : require\n"
    MODEL = "#pragma use_vulkan_memory_model\n"
    NODES = SCOPES + """#extension GL_EXT_buffer_reference2 : require
        layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node { int a; workgroupcoherent Node next; };
        layout(push_constant) uniform Start { Node plain; volatile Node changing; };
        void set(const devicecoherent Node node) { node.a = 1; }
        """

    def test_qualifiers_of_a_reference_reach_its_accesses(self):
        available = r"Aligned\|MakePointerAvailable\|NonPrivatePointer \d+ %u?int_"
        for body, operands in (("plain.a = 1;", r"Aligned \d+"),
                               ("coherent Node node = plain; node.a = 1;", available + "5"),
                               ("coherent Node node = plain; node[3].a = 1;", available + "5"),
                               ("plain.next.a = 1;", available + "2"),
                               ("set(plain);", available + "1"),
                               ("changing.a = 1;", r"Volatile\|" + available + "5")):
            for level in ("-O0", "-O"):
                with self.subTest(body, level=level):
                    text = f"{self.MODEL}{self.NODES}void main() {{ {body} }}"
                    self.assertRegex(self.listing(text, level, target="vulkan1.2"), rf"OpStore \S+ %int_1 {operands}\n")

    def test_volatile_accesses_through_a_reference_all_stay(self):
        listing = self.listing(self.NODES + "void main() { volatile Node node = plain; node.a = 1; node.a = node.a; }",
                               target="vulkan1.2")
        self.assertEqual(re.findall(r"(Op\w+) .*Volatile\|Aligned", listing), ["OpStore", "OpLoad", "OpStore"])

    def test_scopes_and_semantics_become_what_vulkan_allows(self):
        device, workgroup, acquire, release, both, buffer = 1, 2, 2, 4, 8, 0x40
        for stage, call, expected in (
            ("comp", "atomicLoad(n, gl_ScopeDevice, 0, gl_SemanticsAcquire)", [device, buffer | acquire]),
            ("comp", "atomicLoad(n, gl_ScopeDevice, gl_StorageSemanticsBuffer, 0)", [device, 0]),
            ("comp", f"atomicLoad(n, gl_ScopeInvocation, {buffer}, {acquire})", [device, buffer | acquire]),
            ("comp", f"atomicCompSwap(n, 7, 7, gl_ScopeDevice, {buffer}, {release}, {buffer}, {acquire})",
             [device, buffer | both, buffer | acquire, 7, 7]),
            ("comp", "controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, gl_StorageSemanticsBuffer, 0)",
             [workgroup, device, 0]),
            ("comp", "atomicLoad(n, gl_ScopeWorkgroup, 0, 0)", [workgroup, 0]),
            ("frag", "atomicLoad(n, gl_ScopeWorkgroup, 0, 0)", [device, 0]),
        ):
            with self.subTest(call, stage=stage):
                listing = self.listing(f"{self.SCOPES}layout(binding = 0) buffer Data {{ int n; }};"
                                       f"void main() {{ {call}; }}", "-O0", stage=stage)
                line = re.search(r"Op(Atomic|ControlBarrier).*", listing)[0]
                self.assertEqual([int(number) for number in re.findall(r"%u?int_(\d+)", line)], expected)

    def test_coherence_is_widened_where_there_are_no_workgroups(self):
        listing = self.listing(self.MODEL + self.NODES + "void main() { plain.next.a = 1; }", stage="frag",
                               target="vulkan1.2")
        self.assertRegex(listing, r"OpStore .* %u?int_5\n")


class OpenGl(Case):
    def test_a_struct_that_stages_share_keeps_its_locations_and_values(self):
        head = ("#version 450\nstruct Light { float gain[2]; vec2 at; };\nlayout(location = 4) uniform Light lights[2]"
                " = Light[](Light(float[](1, 2), vec2(3)), Light(float[](4, 5), vec2(6)));\n")
        sources = [("vert", head + "void main() { gl_Position = lights[gl_VertexID].at.xyxy; }"),
                   ("frag", head + "out vec4 color; void main() { color = vec4(lights[1].gain[0]); }")]
        program = compiler.link(compiler.write_sources(sources, self.folder), self.folder / "out", "--target", "opengl")
        self.assertEqual([uniform["location"] for uniform in program.reflection()["uniforms"]], [4, 6, 7, 9])
        for module in program.stages.values():
            compiler.validate(module, "opengl4.5")
            listing = compiler.execute(["spirv-dis", module]).stdout
            self.assertEqual(re.findall(r"%lights\w+ Location (\d+)", listing), ["4", "6", "7", "9"])
            self.assertEqual(len(re.findall(r"OpVariable %\w+ UniformConstant %", listing)), 4)


class Code(Case):
    LOOP = COMPUTE + """layout(binding = 0) buffer Data { int count; vec4 items[][2]; };
        void main() {
            for (int i = 0; i < count; i++) {
                if (items[i][0].x < 0.0) break;
                items[i][1] *= items[i][0].y;
            }
        }"""

    def test_a_loop_has_no_needless_blocks_or_steps(self):
        listing = self.listing(self.LOOP, "-Os")
        self.assertNotIn("OpSelectionMerge", listing)
        self.assertEqual(listing.count("OpLabel"), 6)
        self.assertIn("OpVectorTimesScalar", listing)
        self.assertEqual(set(re.findall(r"OpAccessChain %\w+ (%\w+)", listing)), {re.search(
            r"(%\w+) = OpVariable", listing)[1]})

    def test_the_continue_target_holds_only_the_step(self):
        listing = self.listing(self.LOOP, "-Os")
        target = re.search(r"OpLoopMerge %\w+ (%\w+)", listing)[1]
        self.assertRegex(listing, rf"{target} = OpLabel\n.*OpIAdd.*\n *OpBranch ")

    def test_indices_are_promoted_on_request(self):
        text = ("#extension GL_EXT_shader_64bit_indexing : require\n%s\n" + COMPUTE
                + "layout(binding = 0) buffer Data { uint at; float items[]; }; void main() { items[at] = 1.0; }")
        self.assertNotIn("OpUConvert", self.listing(text % ""))
        self.assertRegex(self.listing(text % "#pragma promote_uint32_indices"),
                         r"(%\w+) = OpUConvert %ulong .*\n.*OpAccessChain .* \1\n")

    def test_a_mesh_s_counts_stay_within_its_maxima(self):
        listing = self.listing("""#extension GL_EXT_mesh_shader : require
            layout(local_size_x = 1) in; layout(points, max_vertices = 8, max_primitives = 2) out;
            void main() { uint count = 5; SetMeshOutputsEXT(count, count); }""", stage="mesh", target="vulkan1.2")
        self.assertIn("OpSetMeshOutputsEXT %uint_5 %uint_2", listing)

    def test_an_empty_mesh_has_room_for_one(self):
        listing = self.listing("#extension GL_EXT_mesh_shader : require\n" + COMPUTE
                               + "layout(points, max_vertices = 0, max_primitives = 0) out; void main() {}",
                               stage="mesh", target="vulkan1.2")
        self.assertIn("OutputVertices 1", listing)

    def test_a_saturated_conversion_may_change_an_accumulator_s_use(self):
        source = self.source("""#extension GL_NV_cooperative_matrix2 : require
            #extension GL_EXT_float_e4m3 : require
            layout(binding = 0) buffer Data { uint words[]; };
            void main() {
                coopmat<floate4m3_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> narrow;
                saturatedConvertEXT(narrow, coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(1));
                coopMatStore(narrow, words, 0, 4, 0);
            }""", "comp")
        compiler.swizzle("compile", source, "--target", "vulkan1.3", "-o", self.module)
        self.assertIn((OP_CAPABILITY, (MATRIX_CONVERSIONS,)), instructions(self.module.read_bytes()))

    def test_a_reordering_hint_follows_the_payload(self):
        source = self.source("""#extension GL_EXT_ray_tracing : require
            #extension GL_EXT_shader_invocation_reorder : require
            #extension GL_NV_ray_tracing_motion_blur : require
            layout(binding = 0) uniform accelerationStructureEXT scene; layout(location = 1) rayPayloadEXT vec4 payload;
            void main() {
                hitObjectEXT hit;
                hitObjectTraceMotionReorderExecuteEXT(hit, scene, 0, 0, 0, 0, 0, vec3(0), 0, vec3(1), 9, 2, 5, 3, 1);
            }""", "rgen")
        compiler.swizzle("compile", source, "--target", "vulkan1.2", "-o", self.module)
        # Older SPIRV-Tools cannot read this module.
        code = instructions(self.module.read_bytes())
        constants = {operands[1]: operands[2] for opcode, operands in code if opcode == OP_CONSTANT}
        trace, = (operands for opcode, operands in code if opcode == OP_TRACE_MOTION_REORDER_EXECUTE)
        self.assertEqual([constants.get(operand) for operand in trace[-3:]], [None, 5, 3])

    def test_debug_information(self):
        (self.folder / "part.glsl").write_text("int twice(int x) { return x + x; }\n")
        listing = self.listing('#include "part.glsl"\n' + COMPUTE
                               + "layout(binding = 0) buffer Data { int a; };\nvoid main() {\na = twice(a);\n}\n", "-g")
        self.assertEqual(listing.count("OpSource GLSL 460"), 2)
        self.assertIn("return x + x;", listing)
        self.assertRegex(listing, r"OpLine %\w+ 6 ")

    def test_a_source_longer_than_an_instruction(self):
        self.assertIn("OpSourceContinued", self.listing(f"/*{'x' * 300000}*/ {COMPUTE} void main() {{}}", "-g"))

    def test_stats(self):
        done = compiler.execute([SWIZZLE, "compile", self.source(self.LOOP, "comp"), "--stats", "-o", self.module])
        lines = compiler.execute(["spirv-dis", "--no-header", self.module]).stdout.splitlines()
        self.assertEqual(json.loads(done.stdout),
                         {"stage": "comp", "instructions": len(lines), "bytes": self.module.stat().st_size})


class Refusals(Case):
    def test_a_ladder_deeper_than_spir_v_allows(self):
        def ladder(length):
            return (COMPUTE + "layout(binding = 0) buffer Data { int a; }; void main() {"
                    + " else ".join(f"if (a == {index}) a = 0;" for index in range(length)) + "}")

        compiler.swizzle("compile", self.source(ladder(1023), "comp"), "-O0", "-o", self.module)
        self.assertIn("limit ControlFlowDepth (1023)",
                      compiler.refusal("compile", self.source(ladder(1024), "comp"), "-O0", "-o", self.module))

    def test_by_name(self):
        for words, stage, text in (
            ("needs SPIR-V 1.3", "comp", "#extension GL_KHR_shader_subgroup_basic : require\n" + COMPUTE
             + "layout(binding = 0) buffer Data { bool a; }; void main() { a = subgroupElect(); }"),
            ("array of arrays", "vert", "layout(binding = 0) uniform sampler2D s[2][2];\n"
             "void main() { gl_Position = texture(s[1][1], vec2(0)); }"),
            ("an input or output of type 'Node'", "vert", "#extension GL_EXT_buffer_reference : require\n"
             "layout(buffer_reference) buffer Node { vec4 v; }; layout(location = 0) out Node n; void main() {}"),
            ("for 16-bit inputs", "frag", "#extension GL_AMD_gpu_shader_half_float : require\n"
             "layout(location = 0) in float16_t h; void main() { gl_FragDepth = interpolateAtCentroid(h); }"),
            ("execution scope", "comp", MemoryModel.SCOPES + "void main() { controlBarrier(1, 1, 0, 0); }"),
            ("gl_ScopeSubgroup in this stage", "frag",
             MemoryModel.SCOPES + "void main() { controlBarrier(gl_ScopeWorkgroup, 1, 0, 0); }"),
            ("a control barrier in this stage", "frag",
             MemoryModel.SCOPES + "void main() { controlBarrier(gl_ScopeSubgroup, 1, 0, 0); }"),
            ("states no format", "comp", "#extension GL_EXT_shader_image_load_formatted : require\n"
             "layout(binding = 0) uniform iimage2D i; void main() { imageAtomicAdd(i, ivec2(0), 1); }"),
            ("a uniform block's unsized array", "frag", "#extension GL_EXT_uniform_buffer_unsized_array : require\n"
             "layout(binding = 0) uniform Data { vec4 a[]; }; void main() { gl_FragDepth = a[int(gl_FragCoord.x)].x"
             " + a.length(); }"),
            ("an even local size", "task", "#extension GL_EXT_mesh_shader : require\n"
             "#extension GL_KHR_compute_shader_derivatives : require\n"
             "layout(derivative_group_quadsKHR) in; void main() { EmitMeshTasksEXT(1, 1, 1); }"),
            ("'b' overlaps 'a'", "comp",
             "layout(binding = 0) buffer Data { float a[]; layout(offset = 8) float b; }; void main() { a[2] = b; }"),
        ):
            with self.subTest(words):
                self.assertIn(words, compiler.refusal("compile", self.source(text, stage), "-o", self.module))

    def test_by_name_for_a_later_vulkan(self):
        for words, stage, extensions, text in (
            ("a read of a mesh shader's output", "mesh", "EXT_mesh_shader",
             "layout(points, max_vertices = 2, max_primitives = 2) out; layout(location = 0) out vec4 a[];"
             "void main() { a[0] = a[1]; }"),
            ("an unsized array in a shader record", "rgen", "EXT_ray_tracing",
             "layout(shaderRecordEXT) buffer Record { int a[]; }; layout(binding = 0) buffer Data { int n; };"
             "void main() { n = a[n]; }"),
            ("a shared buffer reference", "comp", "EXT_buffer_reference EXT_null_initializer",
             "layout(buffer_reference) buffer Node { int a; }; shared Node node = {}; void main() { node.a = 1; }"),
            ("a matrix of gl_ScopeWorkgroup", "frag", "KHR_cooperative_matrix KHR_memory_scope_semantics",
             "layout(binding = 0) buffer Data { float f[]; }; void main() {"
             "coopMatStore(coopmat<float, gl_ScopeWorkgroup, 16, 16, gl_MatrixUseA>(1), f, 0, 16, 0); }"),
        ):
            with self.subTest(words):
                head = "".join(f"#extension GL_{name} : require\n" for name in extensions.split())
                source = self.source(head + text, stage)
                self.assertIn(words, compiler.refusal("compile", source, "--target", "vulkan1.2", "-o", self.module))
