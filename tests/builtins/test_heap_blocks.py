"""GL_EXT_structured_descriptor_heap is newer than Debian 12's validator and than lavapipe. So these tests work out the
offsets as a driver would, from sizes of descriptors that they choose."""

import operator

from tests.builtins.instructions import InstructionTest

TYPE_IMAGE, TYPE_SAMPLER, TYPE_BUFFER, CONSTANT, SPEC_CONSTANT, SPEC_OP, SIZE_OF = 25, 26, 5115, 43, 50, 52, 5129
DECORATE, DECORATE_ID, MEMBER_DECORATE_ID, UNTYPED_CHAIN, BUFFER_POINTER, LOAD = 71, 332, 5127, 4419, 5119, 61
OPERATIONS = {128: operator.add, 130: operator.sub, 132: operator.mul, 137: operator.mod, 172: operator.gt,
              169: lambda condition, a, b: a if condition else b}
SIZES = {TYPE_IMAGE: 32, TYPE_SAMPLER: 8, TYPE_BUFFER: 16}

HEAD = """#version 460
#extension GL_EXT_structured_descriptor_heap : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_type) buffer Data { uint count; float numbers[]; };
layout(buffer_type) uniform Settings { float scale; };
layout(push_constant) uniform Push { uint start; };
layout(binding = 0) buffer Result { vec4 result; };
"""

MATERIALS = HEAD + """
struct Material { vec3 tint; texture2D colour; Data data; bool lit; layout(r32ui) uimage2D hits; };
layout(heap_offset = start) resourceheap Heap {
    uint total;
    layout(descriptor_size = 64) Settings settings[2];
    layout(row_major) mat2x3 turn;
    layout(offset = 256) layout(buffer_reference) buffer { float bias; } far;
    Material materials[];
} heap;
layout(heap_offset = 48) samplerheap Samplers { float lod; sampler samplers[3]; };
vec4 shade(Material m, sampler s) { return textureLod(sampler2D(m.colour, s), m.tint.xy, lod); }
void main() {
    uint i = gl_WorkGroupID.x % heap.total;
    mat2x3 turn = heap.turn;
    if (heap.materials[i].lit)
        result = shade(heap.materials[i], samplers[i]) * heap.settings[1].scale + heap.far.bias + turn[1].y;
    atomicAdd(heap.materials[i].data.count, heap.materials[i].data.numbers.length());
    imageAtomicAdd(heap.materials[0].hits, ivec2(0), 1u);
}"""

MISTAKES = {
    "resourceheap H { sampler s; };": "cannot hold 'sampler'",
    "struct S { texture2D t; }; samplerheap H { S s; };": "cannot hold 'texture2D'",
    "resourceheap H { sampler2D s; };": "cannot hold 'sampler2D'",
    "resourceheap H { uint n; } h[2];": "cannot be an array",
    "resourceheap uint n;": "must be in a block",
    "resourceheap H { uint a[]; uint b; };": "needs a size",
    "resourceheap H { layout(descriptor_size = 8) uint n; };": "only to descriptors",
    "uint n; layout(heap_offset = n) resourceheap H { uint m; };": "constant or read-only",
    "layout(heap_offset = 4) uniform U { uint m; };": "does not apply",
    "layout(buffer_type) buffer B { uint m; } b;": "no instance name",
    "uniform Data loose;": "cannot be a uniform",
    "resourceheap H { uint n; }; void f() { n = 1u; }": "in a heap",
    "resourceheap H { Settings s; }; void f() { s.scale = 1.0; }": "readonly",
    "resourceheap H { readonly Data d; }; void f() { d.count = 1u; }": "readonly",
    "resourceheap H { Data d[]; }; int f() { return d.length(); }": "no length()",
}


def evaluate(code):
    """The value of each constant, by id."""
    kinds, values = {}, {}
    for opcode, operands in code:
        if opcode in SIZES:
            kinds[operands[0]] = opcode
        elif opcode in (CONSTANT, SPEC_CONSTANT):
            values[operands[1]] = operands[2]
        elif opcode == SIZE_OF:
            values[operands[1]] = SIZES[kinds[operands[2]]]
        elif opcode == SPEC_OP:
            values[operands[1]] = OPERATIONS[operands[2]](*(values[operand] for operand in operands[3:]))
    return values


def layouts(code):
    """The offsets of each struct's members, and the strides of the arrays."""
    values, structs = evaluate(code), {}
    for opcode, operands in code:
        if opcode == MEMBER_DECORATE_ID:
            structs.setdefault(operands[0], []).append(values[operands[3]])
    return sorted(structs.values()), sorted(values[operands[2]] for opcode, operands in code if opcode == DECORATE_ID)


class HeapBlocks(InstructionTest):
    def test_offsets_follow_the_sizes_of_descriptors(self):
        for level in ("-O0", "-O"):
            structs, strides = layouts(self.instructions(MATERIALS, level))
            self.assertEqual(structs, [[0, 8], [0, 32, 64, 80, 96], [0, 64, 192, 256, 288]])
            self.assertEqual(strides, [8, 64, 128])

    def test_each_block_starts_at_its_offset(self):
        code = self.instructions(MATERIALS, "-O")
        values, loads = evaluate(code), {operands[1] for opcode, operands in code if opcode == LOAD}
        heaps = {operands[0]: operands[2] for opcode, operands in code if opcode == DECORATE and operands[1] == 11}
        starts = {(heaps[operands[3]], "loaded" if operands[4] in loads else values[operands[4]])
                  for opcode, operands in code if opcode == UNTYPED_CHAIN and operands[3] in heaps}
        self.assertEqual(starts, {(5123, "loaded"), (5122, 48)})
        self.assertIn(BUFFER_POINTER, [opcode for opcode, _ in code])

    def test_mistakes(self):
        for mistake, words in MISTAKES.items():
            with self.subTest(mistake):
                self.assert_refused(HEAD + mistake + " void main() {}", words)

    def test_other_targets_refuse_them(self):
        source = HEAD + "resourceheap H { float n; }; void main() { result = vec4(n); }"
        for target in ("glsl450", "opengl"):
            self.assert_refused(source, "heap", "--dialect", "vulkan", "--target", target)
