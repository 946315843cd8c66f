"""Stages, blocks and system values in TGSI, drawn by virglrenderer."""

from tests.conformance import tgsi_host
from tests.conformance.shader_test import ShaderTest

from .harness import Vec4Test

GEOMETRY = """
[require]
GLSL >= 1.50
SIZE 8 8
[vertex shader]
in vec4 piglit_vertex;
out Corner { vec2 place; flat int instance; } corner;
void main() { corner.place = piglit_vertex.xy; corner.instance = gl_InstanceID; }
[geometry shader]
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
in Corner { vec2 place; flat int instance; } corners[];
uniform int count;
flat out vec2 shade;
void main() {
    for (int i = 0; i < count; i++) {
        gl_Position = vec4(corners[i].place + vec2(corners[i].instance, 0), 0, 1);
        shade = vec2(corners[0].instance, gl_PrimitiveIDIn);
        gl_ClipDistance[0] = 0.5 - corners[i].place.y;
        EmitVertex();
    }
}
[fragment shader]
flat in vec2 shade;
void main() { gl_FragColor = vec4(shade, gl_FrontFacing, 1); }
[test]
uniform int count 3
enable GL_CLIP_PLANE0
draw instanced rect 2 -1 -1 1 2
probe rgba 0 0 0 0 1 1
probe rgba 7 4 1 1 1 1
probe rgba 7 7 0 0 0 0
"""

BLOCKS = """
[require]
GLSL >= 1.50
SIZE 4 4
[vertex shader passthrough]
[fragment shader]
struct Part { float weight; mat2x3 frame; };
layout(std140, row_major) uniform Parts { vec3 first; bool on; Part parts[3]; };
uniform int which;
void main() { gl_FragColor = vec4(parts[which].frame[which - 1].zx, on ? first.z : 0.0, parts[which].weight); }
[test]
uniform int which 2
uniform vec3 first 0 0 0.25
uniform int on 7
uniform float parts[2].weight 0.75
uniform mat2x3 parts[2].frame 0.1 0.2 0.3 0.4 0.5 0.6
draw rect -1 -1 2 2
probe all rgba 0.6 0.4 0.25 0.75
"""

LAYOUTS = """
[require]
GLSL >= 1.50
SIZE 4 4
[vertex shader passthrough]
[fragment shader]
struct Part { float first, second; mat2x3 frame; float last; };
layout(std140) uniform Parts { layout(row_major) Part by_rows; Part by_columns; };
uniform Part loose;
void main() { gl_FragColor = vec4(by_rows.last, by_columns.last, loose.second, by_columns.second); }
[test]
uniform float by_rows.last 0.2
uniform float by_columns.last 0.4
uniform float loose.second 0.6
uniform float by_columns.second 0.8
draw rect -1 -1 2 2
probe all rgba 0.2 0.4 0.6 0.8
"""

GATHER = """
[require]
GLSL >= 4.00
SIZE 4 4
[vertex shader passthrough]
[fragment shader]
uniform sampler2D image;
uniform ivec2 offset;
void main() { gl_FragColor = textureGatherOffset(image, vec2(0.25), offset.yx, 1); }
[test]
texture rgbw 0 (4, 4)
uniform int image 0
uniform ivec2 offset 0 1
draw rect -1 -1 2 2
probe all rgba 0 1 1 0
uniform ivec2 offset 2 0
draw rect -1 -1 2 2
probe all rgba 0 0 0 0
"""


class Interface(Vec4Test):
    def follow(self, text, *options):
        test = ShaderTest("test", text)
        tgsi_host.follow(test, self.link(test.shaders, "tgsi", *test.link_options(), *options))

    def test_a_geometry_stage_indexes_its_vertices(self):
        self.follow(GEOMETRY)
        self.follow(GEOMETRY, "--lower", "indirect-input")

    def test_a_block_keeps_its_layout(self):
        self.follow(BLOCKS)
        self.follow(BLOCKS, "--lower", "indirect-uniform")

    def test_one_struct_has_a_layout_for_each_kind_of_place(self):
        self.follow(LAYOUTS)

    def test_a_gather_takes_an_offset_that_is_no_constant(self):
        self.follow(GATHER)
