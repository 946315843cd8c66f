import json
import os
import pty
import re
import resource
import shutil
import signal
import subprocess

from tests.command.folder import FRAGMENT, MAGIC, FolderTest
from tests.paths import ROOT, SWIZZLE


class Outputs(FolderTest):
    def test_one_file_goes_to_a_file_a_folder_or_standard_output(self):
        self.assertEqual(self.call("compile", "a.frag", "-o", "one").stderr, "")
        self.call("compile", "a.frag", "-o", "new/")
        piped = self.call("compile", "--stage", "frag", "-", "-o", "new/piped", input=FRAGMENT)
        self.assertEqual(piped.stdout, "")
        self.assertEqual(self.read("one")[:4], MAGIC)
        self.assertEqual({self.read("new/a.frag.spv"), self.read("new/piped")}, {self.read("one")})
        with open(self.folder / "printed", "wb") as printed:
            self.call("compile", "a.frag", "-o", "-", stdout=printed)
        self.assertEqual(self.read("printed"), self.read("one"))

    def test_several_files_are_named_by_stem_and_stage(self):
        self.write({"SKY.FRAG": FRAGMENT, "sea.frag.glsl": FRAGMENT, "plain.glsl": FRAGMENT})
        self.call("compile", "SKY.FRAG", "sea.frag.glsl", "plain.glsl", "a.vert", "--stage", "frag", "-o", "x/y")
        self.assertEqual(self.listing("x/y"), ["SKY.frag.spv", "a.vert.spv", "plain.frag.spv", "sea.frag.spv"])

    def test_a_clash_is_refused_before_anything_is_written(self):
        self.write({"sub/a.frag.glsl": FRAGMENT})
        self.assertIn("both", self.call("compile", "a.frag", "sub/a.frag.glsl", "-o", "out", status=2).stderr)
        self.assertNotIn("out", self.listing())

    def test_link_writes_each_stage_and_the_reflection(self):
        self.call("link", "a.vert", "a.frag", "-o", "out")
        self.assertEqual(self.listing("out"), ["frag.spv", "reflection.json", "vert.spv"])
        self.assertEqual(json.loads(self.call("reflect", "a.vert", "a.frag").stdout),
                         json.loads(self.read("out/reflection.json")))

    def test_one_old_source_makes_the_whole_program_opengls(self):
        self.write({"new.frag": "#version 330\nuniform vec4 tint; out vec4 o; void main() { o = tint; }",
                    "old.vert": "#version 120\nvoid main() { gl_Position = gl_Vertex; }"})
        self.assertEqual(json.loads(self.call("reflect", "new.frag", "old.vert").stdout)["dialect"], "opengl")

    def test_an_input_is_never_overwritten_and_a_link_is_followed(self):
        self.call("compile", "a.frag", "-o", "./a.frag", status=2)
        self.assertEqual(self.read("a.frag").decode(), FRAGMENT)
        self.write({"real": "old"})
        (self.folder / "alias").symlink_to("real")
        self.call("compile", "a.frag", "-o", "alias")
        self.assertEqual(self.read("real")[:4], MAGIC)

    def test_nothing_that_a_run_reads_is_replaced(self):
        self.write({"i.frag": FRAGMENT + '#include "i.h"\n', "i.h": "// kept\n"})
        for line in "i.frag -o i.h", "i.frag -o x -MF i.h", "a.frag -o x -MF a.frag":
            self.assertIn(f"'{line.split()[-1]}' is also an input", self.refused("compile", *line.split()))
        for name in "i.h", "./i.frag", "list":
            for line in f"a.vert -o {name}", f"a.vert -o y -MF {name}":
                self.write({"list": f"{line}\ni.frag -o x\n"})
                self.assertRegex(self.refused("build", "list"), f"list:1: .*'{name}' is also an input")
        with open(self.folder / "i.h", "ab") as appended:
            self.refused("compile", "i.frag", "-o", "/dev/stdout", stdout=appended)

    def test_two_paths_to_one_output_are_refused(self):
        self.write({"out/old": "old"})
        (self.folder / "same").symlink_to("out")
        (self.folder / "alias").symlink_to("out/old")
        for first, second in ("out/a", "./out/a"), ("out/a", "same/a"), ("out/old", "alias"), ("a", "out/../a"):
            self.assertIn("same file", self.refused("compile", "a.frag", "-o", first, "-MF", second))
            self.write({"list": f"a.vert -o {first}\na.frag -o {second}\n"})
            self.assertRegex(self.refused("build", "list"), f"list:2: .*'{first}' and .* are the same file")
        self.refused("link", "a.vert", "a.frag", "-o", "out", "-MF", "same/vert.spv")

    def test_hard_links_and_namesakes_are_separate_outputs(self):
        self.write({"x": "old", "list": "a.vert -o x\na.frag -o y\na.frag -o out/x\n"})
        os.link(self.folder / "x", self.folder / "y")
        self.call("build", "list")
        self.assertNotEqual(self.read("x"), self.read("y"))
        self.assertEqual(self.read("out/x"), self.read("y"))

    def test_files_as_people_save_them_give_the_same_bytes(self):
        self.write({"b.frag": "\xef\xbb\xbf/* \xff\x00 */\r\n" + FRAGMENT.replace("\n", "\r\n") + "\0",
                    "c.frag": FRAGMENT.replace("\n", "\r").strip()})
        self.call("compile", "a.frag", "b.frag", "c.frag", "-o", "out")
        self.assertEqual(len({self.read(f"out/{name}.frag.spv") for name in "abc"}), 1)

    def test_large_shaders_give_the_same_bytes(self):
        names = [f"{size}.frag" for size in (70_000, 900_000, 1_000_000, 3_000_000)]
        self.write({name: FRAGMENT.ljust(int(name[:-5])) for name in names})
        self.call("compile", "a.frag", *names, "-o", "out")
        self.assertEqual({self.read(f"out/{name}.spv") for name in names}, {self.read("out/a.frag.spv")})

    def test_stats_count_the_output(self):
        stats = json.loads(self.call("compile", "a.frag", "-o", "out", "--stats").stdout)
        self.assertEqual((stats["stage"], stats["bytes"]), ("frag", len(self.read("out"))))

    def test_a_c_array_holds_the_code(self):
        self.call("compile", "a.frag", "-o", "a.spv")
        self.call("compile", "a.frag", "-o", "3d-sky.spv.h", "--c-array")
        self.write({"main.c": '#include <stdio.h>\n#include "3d-sky.spv.h"\nint main(void) {\n'
                              'fwrite(shader_3d_sky_spv, sizeof shader_3d_sky_spv, 1, fopen("copy", "wb")); }'})
        self.execute("cc", "main.c")
        self.execute("./a.out")
        self.assertEqual(self.read("copy"), self.read("a.spv"))


class Includes(FolderTest):
    def test_the_rule_lists_exactly_what_was_read(self):
        self.write({"s/top.frag": '#version 450\n#include "near.h"\n#include <far $#.h>\n#if 0\n#include "no.h"\n'
                                  "#endif\nvoid main() { near(); }",
                    "s/near.h": "#pragma once\nvoid near() {}", "lib/near.h": "#error the wrong one",
                    "lib/far $#.h": '#include "../s/near.h"'})
        self.call("compile", "s/top.frag", "-Ilib", "-o", "a b.spv", "-MD")
        self.assertEqual(self.read("a b.d"), b"a\\ b.spv: s/top.frag s/near.h lib/far\\ $$\\#.h\n")
        self.call("compile", "a.vert", "a.frag", "-o", "out", "-MF", "all.d")
        self.assertEqual(self.read("all.d"), b"out/a.vert.spv: a.vert\nout/a.frag.spv: a.frag\n")

    def test_a_file_in_two_folders_includes_its_neighbour_in_each(self):
        self.write({"top": '#include "a/x.h"\n#include "b/x.h"\n#include "c/x.h"', "a/x.h": '#include "y.h"',
                    "a/y.h": "one", "b/y.h": "two", "c/y.h": "three"})
        (self.folder / "b/x.h").hardlink_to(self.folder / "a/x.h")
        (self.folder / "c/x.h").symlink_to("../a/x.h")
        text = self.call("compile", "-E", "top").stdout
        self.assertEqual(re.findall(r"^ *(\w+)", text, re.M), ["one", "two", "three"])

    def test_macros_apply_in_order(self):
        self.write({"m.glsl": "A B C"})
        self.assertEqual(self.call("compile", "-E", "m.glsl", "-DA", "-D", "B=2", "-DC", "-UC").stdout, "1 2 C\n")


class Failures(FolderTest):
    def test_a_bad_call_exits_with_two_and_names_the_fault(self):
        for arguments, named in [
            ("", "command"), ("frob", "frob"), ("check", "file"), ("check none.frag", "none.frag"),
            ("check a.frag --frob", "--frob"), ("check a.frag --target", "--target"), ("compile a.frag", "-o"),
            ("check a.frag --target vulkan2.0", "vulkan2.0"), ("check a.frag -O3", "'3'"), ("check a.txt", "--stage"),
            ("check a.frag --limit Frob=1", "Frob"), ("check a.frag --spec x", "ID=VALUE"), ("check a.frag -j0", "-j"),
            ("check a.frag --lower ifs,frob", "frob"), ("compile a.frag -o no/such", "no/such"),
            ("check a.frag -D1x", "1x"), ("check . --stage frag", "directory"),
        ]:
            with self.subTest(arguments):
                self.assertIn(named, self.call(*arguments.split(), status=2).stderr)

    def test_diagnostics_are_text_json_or_coloured(self):
        text = self.call("check", "bad.frag", status=1).stderr
        self.assertRegex(text, r"^bad.frag:2:15: error: .*missing.*\n.*\| void main.*\n *\| {15}\^~{6}\n")
        errors = json.loads(self.call("check", "bad.frag", "none.frag", "--diagnostics", "json", status=2).stderr)
        self.assertEqual([(error["file"], error.get("line")) for error in errors], [("bad.frag", 2), ("swizzle", None)])
        reader, terminal = pty.openpty()
        self.call("check", "bad.frag", status=1, stderr=terminal, env={"TERM": "xterm"})
        self.assertIn(b"\033[1;31merror", os.read(reader, 4096))
        os.close(reader)
        os.close(terminal)

    def test_one_bad_shader_leaves_every_output_as_it_was(self):
        self.write({"out/a.frag.spv": "old"})
        self.call("compile", "a.frag", "a.vert", "bad.frag", "-o", "out", "-MD", status=1)
        self.assertEqual((self.listing("out"), self.read("out/a.frag.spv")), (["a.frag.spv"], b"old"))

    def test_a_write_that_runs_out_of_room_leaves_the_old_file(self):
        self.write({"out/vert.spv": "old"})
        self.call("link", "a.vert", "a.frag", "-o", "out", status=2,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual((self.listing("out"), self.read("out/vert.spv")), (["vert.spv"], b"old"))
        self.assertIn("No space", self.call("compile", "a.frag", "-o", "/dev/full", status=2).stderr)

    def test_a_closed_pipe_is_an_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.assertIn("Broken pipe", self.call("compile", "a.frag", "-o", "-", stdout=writer, status=2).stderr)
        os.close(writer)

    def test_an_interrupt_leaves_nothing_behind(self):
        self.write({"out/a.frag.spv": "old"})
        os.mkfifo(self.folder / "slow.frag")
        with subprocess.Popen([SWIZZLE, "compile", "-j1", "a.frag", "slow.frag", "a.vert", "-o", "out"],
                              cwd=self.folder) as process:
            with open(self.folder / "slow.frag", "w") as slow:  # This returns once the first output is staged.
                self.assertEqual(len(self.listing("out")), 2)
                process.send_signal(signal.SIGINT)
                slow.write(FRAGMENT)
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual((self.listing("out"), self.read("out/a.frag.spv")), (["a.frag.spv"], b"old"))


class Manifests(FolderTest):
    def test_variants_are_the_same_alone_and_on_any_number_of_threads(self):
        self.write({"v.frag": FRAGMENT.replace("= v", "= v * K + BIAS"),
                    "list": "# variants\r" + "".join(f"v.frag '-DK=({i} + 2.0)' -o out/{i}\r\n" for i in range(20))})
        runs = []
        for threads in "1", "4":
            self.call("build", "list", "-j", threads, "-DBIAS=1.0")
            runs.append([self.read(f"out/{i}") for i in range(20)])
        self.call("compile", "v.frag", "-DK=(7 + 2.0)", "-DBIAS=1.0", "-o", "alone")
        self.assertEqual((runs[0], len(set(runs[0])), runs[0][7]), (runs[1], 20, self.read("alone")))

    def test_words_are_a_shells(self):
        line = """-E m.glsl '-DA=1 2' \\\n  "-DB=\\"2\\" \\\n3" -DC=4\\ 5\\\n6#7 # \\\n"""
        self.write({"m.glsl": "B C"})
        expected = self.execute("sh", "-c", f"{SWIZZLE} compile {line}").stdout
        self.assertEqual(expected.strip(), '"2" 3 4 56 # 7')
        for line_break in "\n", "\r\n":
            self.write({"list": line.replace("\n", line_break), "bad": (line + "--frob").replace("\n", line_break)})
            self.assertEqual(self.call("build", "list").stdout, expected)
            self.assertIn("bad:5:", self.call("build", "bad", status=2).stderr)

    def test_lines_that_name_one_depfile_share_it(self):
        self.write({"list": "a.vert -o s.vs -MD\na.vert -o x -MF all\na.frag -o s.fs -MD\na.frag -o y -MF all\n"})
        self.call("build", "list")
        self.assertEqual(self.read("s.d"), b"s.vs: a.vert\ns.fs: a.frag\n")
        self.assertEqual(self.read("all"), b"x: a.vert\ny: a.frag\n")

    def test_a_fault_names_its_line(self):
        for line, status in [("bad.frag -o y", 1), ("a.frag --frob", 2), ("a.frag -o 'y", 2), ("a.frag -o x", 2),
                             ("--help", 2), ("a.frag -o y --diagnostics json", 2), ("a.frag -o y.d -MD", 2)]:
            self.write({"list": f"a.vert -o x\n{line}\n"})
            self.assertIn("list:2:", self.call("build", "list", status=status).stderr)
            self.assertNotIn("x", self.listing())


class Manual(FolderTest):
    def test_the_examples_compile_without_a_word(self):
        examples = shutil.copytree(ROOT / "examples", self.folder / "examples")
        self.assertEqual(self.call("build", "variants.txt", cwd=examples).stderr, "")
        self.assertEqual(self.call("link", "legacy/lit.vert", "legacy/lit.frag", "-o", "out", cwd=examples).stderr, "")
        for module in (examples / "out").glob("*.spv"):
            self.execute("spirv-val", "--target-env", "vulkan1.1", module)

    def test_each_option_is_in_the_manual_page_and_completes(self):
        options = set(re.findall(r"(?<= )--[a-z][-a-z]+", self.call("--help").stdout))
        page = (ROOT / "packaging" / "swizzle.1").read_text().replace("\\-", "-")
        self.assertEqual({option for option in options if option not in page}, set())
        script = '. "$0"; COMP_WORDS=(swizzle link --); COMP_CWORD=2; _swizzle "$1"; echo "${COMPREPLY[@]}"'
        completed = self.execute("bash", "-c", script, ROOT / "packaging" / "completion.bash", SWIZZLE)
        self.assertEqual(set(completed.stdout.split()), options)
