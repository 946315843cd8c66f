import re

from tests.command.folder import FRAGMENT, MAGIC, VERTEX, FolderTest

UNBOUND = """#version 450
uniform sampler2D image;
uniform Block { vec2 place; };
out vec4 colour;
void main() { colour = max(texture(image, place), 0.0); }
"""


def words_in(text):
    return b"".join(int(word, 16).to_bytes(4, "little") for word in re.findall(rb"0x[0-9a-f]{8}", text))


class Glslc(FolderTest):
    program = "glslc"

    def test_default_names(self):
        self.write({"sub/b.frag": FRAGMENT, "c.glsl": FRAGMENT.replace("\n", "\n#pragma shader_stage(fragment)\n", 1)})
        self.call("a.vert")
        self.call("-c", "sub/b.frag", "c.glsl", "-MD")
        self.call("-S", "a.frag")
        self.assertEqual({self.read(name)[:4] for name in ("a.spv", "b.frag.spv", "c.spv")}, {MAGIC})
        self.assertEqual(self.read("b.frag.spv.d"), b"b.frag.spv: sub/b.frag\n")
        self.assertIn(b"OpEntryPoint Fragment", self.read("a.frag.spvasm"))

    def test_no_output_replaces_an_input_or_another_output(self):
        self.write({"i.frag": FRAGMENT + '#include "a.vert.spv"\n', "a.vert.spv": "// kept\n", "sub/a.frag": FRAGMENT})
        for line in "-c a.vert i.frag", "-c i.frag a.vert", "i.frag -MD -MF a.vert.spv", "a.frag -MD -o ./a.frag":
            self.assertIn("is also an input", self.refused(*line.split(), status=1))
        for line in "-c a.frag sub/a.frag", "a.frag -o x -MD -MF sub/../x":
            self.assertIn("are the same file", self.refused(*line.split(), status=1))

    def test_what_compiles_is_written_though_another_file_fails(self):
        self.call("-c", "a.vert", "bad.frag", "a.frag", status=1)
        self.assertEqual({self.read("a.vert.spv")[:4], self.read("a.frag.spv")[:4]}, {MAGIC})

    def test_formats_hold_the_same_words(self):
        for form in "bin", "c", "num":
            self.call("a.frag", f"-mfmt={form}", "-o", form)
        self.assertEqual({words_in(self.read("c")), words_in(self.read("num"))}, {self.read("bin")})

    def test_versions_of_spirv(self):
        for option, minor in ("--target-env=vulkan", 0), ("--target-env=vulkan1.2", 5), ("--target-spv=spv1.4", 4):
            self.call("a.frag", option)
            self.assertEqual(self.read("a.spv")[5], minor)

    def test_errors_have_glslcs_form(self):
        self.assertRegex(self.call("bad.frag", status=1).stderr, r"\Abad.frag:2: error: .*\n1 error generated.\n\Z")

    def test_well_known_errors_have_glslangs_words(self):
        for source, words in [
            ("#error stop", "'#error' : stop\n"),
            ('#include "x"', "Cannot find or open include file. for header name: x\n"),
            ("#version 450", "must occur first"),
            ("#extension all", "':' missing"),
            ("void main() { x = 1; }", "'x' : undeclared identifier"),
            ("#frob", "invalid directive: frob"),
            ("void main() { return 1; }", "void function cannot"),
            ("void main() { gl_ViewIndex; }", "'gl_ViewIndex' : required extension not requested: GL_EXT_multiview"),
            ("#extension GL_KHR_shader_subgroup_basic : enable\nvoid main() { subgroupBarrier(); }", "'subgroup op'"),
            ("#extension GL_FROB : require\nvoid main() {}", "extension not supported: GL_FROB"),
            ("uniform sampler2D s; void main() { texture(s, vec2(0)); }", "layout(binding=X)"),
            ("layout(binding = 0) uniform sampler1D s; void main() { textureOffset(s, 0.0, 8); }", "'texel offset'"),
            ("out vec4 o; void main() { o = vec4(0); }", "'o' : SPIR-V requires location"),
        ]:
            done = self.call("-fshader-stage=frag", "-", input=f"#version 450\n{source}\n", status=1)
            self.assertIn(words, done.stderr)

    def test_limits_take_glslangs_names(self):
        self.write({"a.task": "#version 450\n#extension GL_EXT_mesh_shader : enable\n"
                              "layout(local_size_x = 9) in; void main() {}"})
        self.call("a.task", "--target-spv=spv1.4", "-flimit=MaxTaskWorkGroupSizeX_EXT 9 whileLoops 0")
        self.assertIn("too large", self.call("a.task", "-flimit=MaxTaskWorkGroupSizeX_EXT 8", status=1).stderr)

    def test_it_never_ports(self):
        self.write({"old.frag": "void main() { gl_FragColor = vec4(1.0); }"})
        self.assertIn("140", self.call("old.frag", status=1).stderr)

    def test_bindings_are_chosen_and_shifted_only_when_asked(self):
        self.write({"u.frag": UNBOUND})
        self.call("u.frag", status=1)
        self.call("u.frag", "-fauto-bind-uniforms", "-fauto-map-locations", "-ftexture-binding-base", "frag", "7",
                  "-fubo-binding-base", "vert", "9", "-fnan-clamp")
        for expected in "%image Binding 7", "Binding 0", "%colour Location 0", "NMax":
            self.assertIn(expected, self.assembly("a.spv"))

    def test_what_it_lacks_is_refused_by_name(self):
        for option in "-xhlsl", "-fhlsl-offsets", "-fauto-combined-image-sampler", "-ffrob":
            self.assertIn(option[2:], self.call("a.frag", option, status=1).stderr)


class GlslangValidator(FolderTest):
    program = "glslangValidator"

    def test_stages_name_the_outputs(self):
        self.assertEqual(self.call("-V", "a.vert", "a.frag", "--depfile", "d").stdout, "a.vert\na.frag\n")
        self.assertEqual({self.read("vert.spv")[:4], self.read("frag.spv")[:4]}, {MAGIC})
        self.assertEqual(self.read("d"), b"vert.spv frag.spv: a.vert a.frag\n")

    def test_no_output_replaces_an_input_or_another_output(self):
        self.write({"empty.conf": ""})
        for line in "a.frag --depfile a.frag", "a.frag empty.conf -o empty.conf":
            self.assertIn("is also an input", self.refused("-V", *line.split(), status=1))
        self.assertIn("are the same file", self.refused("-V", "a.frag", "--depfile", "./frag.spv", status=1))

    def test_without_a_target_it_checks_opengls_rules(self):
        self.write({"es.frag": "void main() { gl_FragColor = vec4(GL_ES); }"})
        self.assertEqual(self.call("es.frag").stdout, "")
        self.call("-d", "es.frag", status=2)
        self.assertIn("ERROR: 0:3: ", self.call("a.vert", status=2).stdout)

    def test_exit_statuses_tell_the_step(self):
        self.write({"b.vert": VERTEX.replace("vec4 v", "vec3 v").replace("= v ", "")})
        self.call("-V", "none.frag", status=1)
        self.assertIn("ERROR: bad.frag:2: ", self.call("-V", "-l", "a.vert", "bad.frag", status=2).stdout)
        self.call("-V", "-l", "b.vert", "a.frag", status=3)
        self.assertNotIn("vert.spv", self.listing())

    def test_a_header_holds_the_same_words(self):
        self.call("-V", "--stdin", "-S", "frag", input=FRAGMENT)
        self.call("-V", "a.frag", "--vn", "code", "-o", "code.h")
        self.assertIn(b"const uint32_t code[] = {", self.read("code.h"))
        self.assertEqual(words_in(self.read("code.h")), self.read("frag.spv"))

    def test_includes_are_sought_beside_the_open_files_alone(self):
        self.write({"s/top.frag": '#include "lib/a.h"\n#include "z.h"', "s/lib/a.h": '#include "in/b.h"',
                    "s/lib/in/b.h": '#include "c.h"', "s/lib/c.h": "inner", "s/c.h": "outer",
                    "s/lib/z.h": "closed", "i/z.h": "folder"})
        text = self.call("-E", "-Ii", "s/top.frag").stdout
        self.assertEqual(re.findall(r"^ *(\w+)", text, re.M), ["inner", "folder"])

    def test_code_on_standard_output_is_alone_there(self):
        self.call("-V", "--QUIET", "a.frag")
        with open(self.folder / "printed", "wb") as printed:
            self.call("-V", "a.frag", "-o", "/dev/stdout", stdout=printed)
        self.assertEqual(self.read("printed"), self.read("frag.spv"))

    def test_a_request_for_output_is_never_dropped(self):
        self.call("--target-env", "spirv1.4", "a.frag", status=1)
        self.call("-V", "-E", "a.frag", "-o", "text", status=1)

    def test_a_sets_own_shift_outranks_the_general_one(self):
        self.write({"b.frag": "#version 450\nlayout(set = 1, binding = 2) uniform A { int a; };\n"
                              "layout(set = 2, binding = 2) uniform B { int b; };\nvoid main() {}"})
        self.call("-V", "b.frag", "--sub", "20", "1", "0", "2", "--sub", "3", "--sub", "5")
        self.assertEqual(re.findall(r"Binding (\d+)", self.assembly("frag.spv")), ["22", "7"])

    def test_relaxed_rules_shifts_and_the_entry_point(self):
        self.write({"u.frag": UNBOUND.replace("Block { vec2 place; }", "TYPE place")})
        self.call("-V", "-R", "--amb", "--aml", "--stb", "5", "-P#define TYPE vec2", "-e", "paint", "--sep", "main",
                  "--sdub", "gl_DefaultUniformBlock", "2", "3", "--spirv-val", "u.frag")
        for expected in "%image Binding 5", "DescriptorSet 2", "Binding 3", '"paint"':
            self.assertIn(expected, self.assembly("frag.spv"))

    def test_what_it_lacks_is_refused_by_name(self):
        for option in "-D", "-q", "-gVS", "--hlsl-offsets":
            self.assertIn(option, self.call("-V", "a.frag", option, status=1).stderr)
