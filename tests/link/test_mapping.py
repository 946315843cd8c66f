"""The bindings and locations that the drop-ins choose. A host has them built in, so they must be the real tools'.

Each expected number is what glslang 12 and glslang 16 both give, except where a test says otherwise. To check that,
point SWIZZLE_BUILD at a folder whose `bin` holds the real `glslc` and `glslangValidator`.
"""

import re
import subprocess
import unittest

from tests.conformance import compiler
from tests.link.harness import LinkTest
from tests.paths import BUILD

AUTOMATIC = "-fauto-bind-uniforms", "-fauto-map-locations"
RELAXED = "-V", "-R", "--amb", "--aml"


def reading(declarations, expression):
    return f"{declarations} layout(location = 0) out vec4 colour; void main() {{ colour = vec4({expression}); }}"


class MappingTest(LinkTest):
    def assemble(self, tool, *options, **stages):
        """The disassembly of each stage."""
        folder = self.folder()
        for stage, text in stages.items():
            (folder / f"a.{stage}").write_text(f"#version 450\n{text}\n")
        output = ("-o", f"{next(iter(stages))}.spv") if tool == "glslc" else ()
        done = subprocess.run([BUILD / "bin" / tool, *options, *output, *(f"a.{stage}" for stage in stages)],
                              cwd=folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return {stage: compiler.execute(["spirv-dis", folder / f"{stage}.spv"]).stdout for stage in stages}

    def assert_numbers(self, assembly, decoration, **expected):
        """A block with no instance name goes by the block's name."""
        numbers = {name: int(number) for name, number in re.findall(rf"OpDecorate %(\w+) {decoration} (\d+)", assembly)}
        for variable, block in re.findall(r"%(\w+) = OpVariable %_ptr_[A-Za-z]+_(\w+)", assembly):
            numbers.setdefault(block, numbers.get(variable))
        self.assertEqual({name: numbers.get(name) for name in expected}, expected)


class Automatic(MappingTest):
    EVERY_CLASS = reading("""uniform texture2D t[3]; uniform U { float u; }; layout(binding = 1) uniform texture2D fixd;
        uniform sampler s; layout(set = 1) uniform texture2D other; layout(rgba8) uniform image2D image;
        buffer B { float b; }; layout(input_attachment_index = 0) uniform subpassInput earlier;""",
                          """texture(sampler2D(t[1], s), vec2(u, b)) + texture(sampler2D(fixd, s), vec2(0)) +
        texture(sampler2D(other, s), vec2(0)) + imageLoad(image, ivec2(0)) + subpassLoad(earlier)""")

    def compile(self, text, *options, stage="frag"):
        return self.assemble("glslc", *AUTOMATIC, *options, **{stage: text})[stage]

    def test_each_set_is_filled_in_order_around_stated_bindings(self):
        self.assert_numbers(self.compile(self.EVERY_CLASS), "Binding", t=0, U=2, fixd=1, s=3, other=0, image=4, B=5,
                            earlier=6)

    def test_shifts_move_stated_and_chosen_bindings_by_class(self):
        shifts = ("-ftexture-binding-base 10 -fsampler-binding-base 20 -fimage-binding-base 30 -fubo-binding-base 40 "
                  "-fssbo-binding-base frag 50 -fssbo-binding-base vert 60")
        self.assert_numbers(self.compile(self.EVERY_CLASS, *shifts.split()), "Binding", t=10, U=40, fixd=11, s=20,
                            other=10, image=30, B=50, earlier=12)

    def test_the_texture_shift_moves_combined_samplers(self):
        # As in glslang 12. Later ones have a shift of its own for these.
        assembly = self.compile(reading("uniform sampler2D s;", "texture(s, vec2(0))"), "-ftexture-binding-base", "7")
        self.assert_numbers(assembly, "Binding", s=7)

    def test_a_shift_for_one_set(self):
        text = reading("layout(binding = 2) uniform A { float a; };"
                       "layout(set = 1, binding = 2) uniform B { float b; };", "a + b")
        self.assert_numbers(self.assemble("glslangValidator", "-V", "--sub", "20", "1", frag=text)["frag"], "Binding",
                            A=2, B=22)

    def test_an_unused_resource_leaves_no_gap(self):
        text = reading("uniform sampler2D a, unused, b;", "texture(a, vec2(0)) + texture(b, vec2(0))")
        self.assert_numbers(self.compile(text), "Binding", a=0, b=1)

    def test_a_stated_set_goes_first(self):
        text = reading("uniform sampler2D a; layout(set = 0) uniform sampler2D b;",
                       "texture(a, vec2(0)) + texture(b, vec2(0))")
        self.assert_numbers(self.compile(text), "Binding", a=1, b=0)

    def test_locations_follow_the_source_and_count_the_unused(self):
        text = """in vec4 z; in mat2 m; in float unused; in vec2 a; out vec4 y; out vec4 x[2]; out float w;
            void main() { x[0] = z + a.x; y = vec4(m); w = 1.0; }"""
        for stage in "vert", "frag":
            for environment in "vulkan", "opengl":
                self.assert_numbers(self.compile(text, f"--target-env={environment}", stage=stage), "Location",
                                    z=0, m=1, a=4, y=0, x=1, w=3)

    def test_opengl_counts_elements_and_all_classes_together(self):
        assembly = self.compile(reading("uniform sampler2D a, unused, b[2], c; uniform U { float u; };",
                                        "texture(a, vec2(0)) + texture(b[0], vec2(0)) + texture(c, vec2(u))"),
                                "--target-env=opengl")
        self.assert_numbers(assembly, "Binding", a=0, b=1, c=3, U=4)
        self.assert_numbers(assembly, "Location", a=0, b=2, c=4)


class Relaxed(MappingTest):
    LOOSE = reading("""uniform sampler2D first; uniform float f; uniform vec3 v; uniform mat2 unused;
        uniform float a[2]; uniform sampler2D second; layout(binding = 0) uniform atomic_uint up, spare;
        layout(binding = 2) uniform atomic_uint down; uniform sampler2D last;""",
                    """texture(first, v.xy) * texture(second, v.yz) * texture(last, v.zx) * f + a[1] +
        atomicCounterIncrement(up) + atomicCounterDecrement(down)""")

    def assert_offsets(self, assembly, **expected):
        names = dict(re.findall(r'OpMemberName %gl_DefaultUniformBlock (\d+) "(\w+)"', assembly))
        offsets = {names[member]: int(offset) for member, offset
                   in re.findall(r"OpMemberDecorate %gl_DefaultUniformBlock (\d+) Offset (\d+)", assembly)}
        self.assertEqual({name: offsets.get(name) for name in expected}, expected)

    def test_blocks_are_numbered_where_their_first_members_stand(self):
        assembly = self.assemble("glslangValidator", *RELAXED, frag=self.LOOSE)["frag"]
        self.assert_numbers(assembly, "Binding", first=0, gl_DefaultUniformBlock=1, second=2,
                            gl_AtomicCounterBlock_0=3, gl_AtomicCounterBlock_2=4, last=5)
        self.assert_offsets(assembly, f=0, v=16, unused=32, a=64)

    def test_those_blocks_are_shifted_with_their_classes(self):
        assembly = self.assemble("glslangValidator", *RELAXED, "--sub", "7", "--sbb", "20", frag=self.LOOSE)["frag"]
        self.assert_numbers(assembly, "Binding", first=0, gl_DefaultUniformBlock=7, second=1,
                            gl_AtomicCounterBlock_0=20, gl_AtomicCounterBlock_2=21, last=2)

    def test_linked_stages_share_one_default_block(self):
        stages = self.assemble("glslangValidator", *RELAXED, "-l",
                               vert="uniform float a; uniform vec4 both; void main() { gl_Position = both * a; }",
                               frag=reading("uniform vec2 b; uniform vec4 both;", "both * b.x"))
        self.assert_offsets(stages["vert"], a=0, both=16)
        self.assert_offsets(stages["frag"], both=16, b=32)


if __name__ == "__main__":
    unittest.main()
