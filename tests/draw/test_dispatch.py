"""Compute shaders whose results are known from the language's rules."""

import math
import struct
import unittest

from tests.draw.harness import results
from tests.support.scene import Scene, Texture, floats
from tests.support.vulkan import Binding, Resources

# The inputs are only known at run time, so that nothing folds away.
INPUTS = "layout(binding = 1) uniform Inputs { vec4 f; ivec4 i; };\n"
INPUT_BYTES = struct.pack("4f4i", 0.5, -1.5, 2, 3, 2, -7, 3, 0)


class Dispatch(unittest.TestCase):
    def check(self, body, expected, top="", type="int", bindings={}, **resources):
        source = (f"{INPUTS}layout(binding = 0) buffer Results {{ {type} r[]; }};\n"
                  f"layout(local_size_y = 1) in;\n{top}\nvoid main() {{ {body} }}")
        format = f"{len(expected)}{type[0]}"
        bound = {(0, 0): Binding("storage", [bytes(struct.calcsize(format))]),
                 (0, 1): Binding("uniform", [INPUT_BYTES])}
        for result in results({"comp": source}, Resources(bound | bindings, **resources)):
            values = struct.unpack(format, result.buffers[0, 0, 0])
            self.assertEqual([round(value, 3) for value in values], [round(value, 3) for value in expected])

    def test_integer_arithmetic(self):
        self.check("""r[0] = i.y / i.x; r[1] = -i.y % i.z; r[2] = i.y >> 1; r[3] = int(uint(i.y) >> 28);
                      r[4] = (i.z << i.x) | 1; r[5] = ~i.z ^ 5; r[6] = bitCount(i.y); r[7] = findMSB(i.z * 100);
                      r[8] = bitfieldExtract(i.y, 1, 3); r[9] = int(f.y); r[10] = int(uint(i.y) > 5u);""",
                   [-3, 1, -4, 15, 13, -7, 30, 8, -4, -1, 1])

    def test_a_narrow_bit_field_with_int_bounds_is_promoted_to_int(self):
        self.check("""uint16_t bits = uint16_t(i.z * 5); r[0] = int(bitfieldExtract(bits, 0, 2));
                      r[1] = int(bitfieldExtract(bits, 0s, 2s)); r[2] = bitfieldInsert(bits, bits, 14, 4);""",
                   [-1, 3, 0x3C00F], top="#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require")

    def test_a_negative_remainder_is_the_devices_at_every_level(self):
        self.check("""int known = -1; r[0] = known % 3; for (int n = 0; n < 2; n++) r[1] += wrap(n - 1);
                      const ivec2 constant = ivec2(-7, 7) % 3; r[2] = constant.x; r[3] = constant.y;""",
                   [2, 2, -1, 1], top="int wrap(int n) { return n % 3; }")

    def test_float_built_ins(self):
        self.check("""r[0] = mod(f.y, f.z); r[1] = mix(f.z, f.w, f.x); r[2] = smoothstep(0, f.z, f.x);
                      r[3] = atan(f.y, f.z); r[4] = length(f.zw); r[5] = cross(f.xyz, f.yzw).x;
                      r[6] = pow(f.z, f.w); r[7] = fract(f.y) + floor(f.y); r[8] = reflect(f.xy, vec2(0, 1)).y;
                      float whole; r[9] = modf(f.y, whole); r[10] = whole;""",
                   [0.5, 2.5, 0.15625, math.atan2(-1.5, 2), math.hypot(2, 3), -8.5, 8, -1.5, 1.5, -0.5, -1],
                   type="float")

    def test_matrices(self):
        self.check("""mat2 m = mat2(f); mat2x3 wide = outerProduct(f.xyz, f.zw);
                      vec2 column = m * f.zw, row = f.zw * m;
                      r[0] = column.x; r[1] = column.y; r[2] = row.x; r[3] = row.y; r[4] = determinant(m);
                      r[5] = (inverse(m) * m)[1][1]; r[6] = transpose(wide)[1][1]; r[7] = mat3(m)[2][2];
                      m[i.w][1] = 9; r[8] = (m + 1)[0].y;""",
                   [7, 6, -3.5, 13, 4.5, 1, -4.5, 1, 10], type="float")

    def test_doubles_keep_their_precision(self):
        self.check("double big = double(f.z) * 1e15lf; r[0] = (big + f.x) - big; r[1] = dot(dvec2(f.zw), dvec2(i.xz));",
                   [0.5, 13], type="double")

    def test_loops_and_switches(self):
        self.check("""for (int n = 0; n < 10; n++) { if (n == i.z) continue; if (n == 6) break; r[0] += n; }
                      int k = i.w; do { k += 2; if (k == 4) continue; r[1] += k; } while (k < 7);
                      for (int n = 0; n < 4; n++) switch (n + i.w) {
                          case 0: r[2] += 1; case 1: r[2] += 10; break; default: r[2] += 100; case 3: continue; }
                      while (bool more = k > 0) { k -= i.z; r[3]++; }""",
                   [12, 16, 121, 3])

    def test_order_of_evaluation(self):
        self.check("""int n = i.w; r[0] = next(n) * 10 + next(n); r[1] = int(n > 5 && next(n) > 0) + n;
                      int a[3] = int[](0, 0, 0); n = i.w; a[n++] += 5; r[2] = a[0] + n;
                      r[3] = n == 1 ? next(n) : next(n) + 100; r[4] = n;""",
                   [12, 2, 6, 2, 2], top="int next(inout int n) { return ++n; }")

    def test_calls_copy_in_and_out(self):
        self.check("""ivec4 v = i; swap(v.x, v.w); r[0] = v.x; r[1] = v.w; pair(v.zy); r[2] = v.y;
                      r[3] = find(i.z); r[4] = find(9); r[5] = spoil(v.z) + v.z;""",
                   [0, 2, 20, 3, -1, 10],
                   top="""void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
                          void pair(out ivec2 p) { p = ivec2(10, 20); }
                          int spoil(int n) { n = 0; return n; }
                          int find(int x) { for (int n = 0; n < 5; n++) if (n == x) return n; return -1; }""")

    def test_aggregates(self):
        self.check("""Item a = Item(i.xy, int[](1, 2, 3)), b = a; b.n[i.x] = 9;
                      r[0] = int(a == b); r[1] = a.n[2] + b.n[2]; b.n = a.n; r[2] = int(a == b);
                      int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}; r[3] = grid[i.x - 1][i.x] + grid[0].length();
                      r[4] = table[i.z]; r[5] = r.length();""",
                   [0, 12, 1, 9, 7, 6], top="struct Item { ivec2 p; int n[3]; }; const int table[] = {2, 3, 5, 7};")

    def test_block_layouts(self):
        members = "{ float a; vec3 b; float c[2]; layout(row_major) mat2 m; Pair p[2]; }"
        reads = ["{0}.b.x", "{0}.c[1]", "{0}.m[0][1]", "{0}.p[1].y", "whole({0}.p[0])"]
        counting = struct.pack("64f", *range(64))
        self.check("".join(f"r[{5 * number + index}] = {read.format(block)};"
                           for number, block in enumerate("us") for index, read in enumerate(reads)),
                   [4, 12, 20, 29, 49, 4, 8, 12, 17, 29], type="float",
                   top=f"""struct Pair {{ float x, y; }}; float whole(Pair p) {{ return p.x + p.y; }}
                           layout(binding = 2, std140) uniform U {members} u;
                           layout(binding = 3, std430) buffer S {members} s;""",
                   bindings={(0, 2): Binding("uniform", [counting]), (0, 3): Binding("storage", [counting])})

    def test_a_scalar_in_a_buffer_can_be_swizzled_twice(self):
        self.check("r[0] = i.z; r[1] = r[0].xx.y;", [3, 3])

    def test_push_and_specialization_constants(self):
        self.check("int a[size * 2]; r[0] = a.length(); r[1] = flag ? pushed : 0; r[2] = untouched + size;",
                   [6, 42, 11],
                   top="""layout(constant_id = 0) const int size = 1; layout(constant_id = 1) const bool flag = false;
                          layout(constant_id = 2) const int untouched = 8;
                          layout(push_constant) uniform Push { layout(offset = 4) int pushed; };""",
                   push_constants=struct.pack("2i", 1, 42),
                   specialization={0: struct.pack("i", 3), 1: struct.pack("i", 1)})

    def test_texel_fetch_and_size(self):
        self.check("r[0] = texelFetch(sampler2D(t, s), ivec2(1, 0), 0).y; r[1] = textureSize(sampler2D(t, s), 0).x;",
                   [6, 2], type="float",
                   top="""layout(set = 1, binding = 0) uniform texture2D t;
                          layout(set = 1, binding = 1) uniform sampler s;""",
                   bindings={(1, index): Binding(type, [Texture((2, 1, 1), [range(1, 9)])])
                             for index, type in enumerate(("texture", "sampler"))})

    def test_workgroups_share_memory(self):
        source = """layout(local_size_x = 4) in;
                    layout(binding = 0) buffer Results { uint total; uint r[]; };
                    shared uint values[4];
                    void main() {
                        values[gl_LocalInvocationIndex] = gl_GlobalInvocationID.x;
                        barrier();
                        r[gl_GlobalInvocationID.x] = values[gl_WorkGroupSize.x - 1 - gl_LocalInvocationID.x];
                        atomicAdd(total, gl_WorkGroupID.x + gl_NumWorkGroups.x);
                    }"""
        for result in results({"comp": source}, Resources({(0, 0): Binding("storage", [bytes(36)])}),
                              Scene(groups=(2, 1, 1))):
            self.assertEqual(struct.unpack("9I", result.buffers[0, 0, 0]), (20, 3, 2, 1, 0, 7, 6, 5, 4))

    def test_images_are_read_and_written(self):
        source = """layout(local_size_x = 1) in; layout(binding = 0, rgba32f) uniform image2D picture;
                    void main() {
                        imageStore(picture, imageSize(picture) - 1, imageLoad(picture, ivec2(0)).wzyx * 2); }"""
        image = Texture((2, 1, 1), [[1, 2, 3, 4, 0, 0, 0, 0]], storage=True)
        for result in results({"comp": source}, Resources({(0, 0): Binding("image", [image])})):
            self.assertEqual(floats(result.buffers[0, 0, 0]), [1, 2, 3, 4, 8, 6, 4, 2])
