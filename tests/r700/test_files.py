"""`.gsh` files, `swizzle disasm`, `swizzle render`, and what the targets refuse."""

import json
import random
import struct
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

from tests.paths import SWIZZLE

VERTEX = """#version 330
uniform mat4 transform = mat4(1);
layout(location = 0) in vec4 position;
layout(location = 3) in vec2 place;
out vec2 uv;
void main() { gl_Position = transform * position; uv = place; }
"""
FRAGMENT = """#version 330
uniform sampler2D picture;
uniform vec4 tints[2];
in vec2 uv;
out vec4 colour;
void main() { colour = texture(picture, uv) * tints[0] + tints[1]; }
"""
RED, GREEN, BLUE, WHITE = b"\xff\0\0\xff", b"\0\xff\0\xff", b"\0\0\xff\xff", b"\xff" * 4


def make_png(width, rows, bits=8):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + struct.pack(">2I5B", width, len(rows), bits, 6, 0, 0, 0))
            + chunk(b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows))) + chunk(b"IEND"))


def read_png(data):
    """The rows of a small RGBA picture, top first."""
    width, start = struct.unpack_from(">I", data, 16)[0], data.index(b"IDAT") + 4
    filtered, rows = zlib.decompressobj().decompress(data[start:]), [bytes(4 * width)]
    for offset in range(0, len(filtered), 4 * width + 1):
        row, above = bytearray(4), bytes(4) + rows[-1]
        for index, byte in enumerate(filtered[offset + 1:offset + 1 + 4 * width]):
            left, up, corner = row[index], above[index + 4], above[index]
            nearest = min((left, up, corner), key=lambda value: abs(left + up - corner - value))
            row.append((byte + (0, left, up, (left + up) // 2, nearest)[filtered[offset]]) % 256)
        rows.append(bytes(row[4:]))
    return rows[1:]


def blocks(file):
    """The type and payload of each block, read from the format's description and not by Swizzle."""
    offset = 32
    while offset < len(file):
        magic, header_size, _, _, kind, size = struct.unpack_from(">4s5I", file, offset)
        assert magic == b"BLK{"
        yield kind, file[offset + header_size:offset + header_size + size]
        offset += header_size + size


class FilesTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.write("a.vert", VERTEX)
        self.write("a.frag", FRAGMENT)
        self.write("four.png", make_png(2, [RED + GREEN, BLUE + WHITE]))

    def write(self, name, data):
        (self.folder / name).write_bytes(data.encode() if isinstance(data, str) else data)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def swizzle(self, line, status=0):
        done = subprocess.run([SWIZZLE, *line.split()], cwd=self.folder, capture_output=True, text=True)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def refusal(self, line, status=2):
        return self.swizzle(line, status).stderr

    def link(self, options=""):
        self.swizzle(f"link a.vert a.frag --target gx2 -o out {options}")
        return self.read("out/program.gsh")

    def test_a_file_holds_the_code_and_tables_that_a_loader_can_follow(self):
        found = dict(blocks(self.link()))
        self.swizzle("link a.vert a.frag --target r700 -o raw")
        self.assertEqual(list(found), [3, 5, 6, 7, 1])
        self.assertEqual((found[5], found[7]), (self.read("raw/vert.bin"), self.read("raw/frag.bin")))
        header = found[3]
        count, table = struct.unpack_from(">2I", header, 0x104)
        entries = [struct.unpack_from(">4I", header, table % 2 ** 20 + 16 * index) for index in range(count)]
        self.assertEqual([(header[name % 2 ** 20:].partition(b"\0")[0], *rest) for name, *rest in entries],
                         [(b"position", 11, 0, 0), (b"place", 9, 0, 3)])
        patch_count, patches = struct.unpack(">2I", header[-8:])
        patches %= 2 ** 20
        pointers = [offset for offset in range(0, patches, 4) if header.startswith((b"\xd0\x60", b"\xca\x70"), offset)]
        listed = struct.unpack_from(f">{patch_count}I", header, patches)
        self.assertEqual([patch % 2 ** 20 for patch in listed], pointers)

    def test_both_uniform_modes(self):
        self.link()
        stage = json.loads(self.read("out/reflection.json"))["machine"]["frag"]
        self.assertEqual((stage["mode"], stage["blocks"]), ("registers", []))
        self.assertEqual(stage["uniforms"], [{"name": "tints", "type": 11, "count": 2, "offset": 0, "block": -1}])
        self.link("--default-block 0,5")
        listing = self.swizzle("disasm out/program.gsh").stdout
        for line in ('$MODE = "UniformBlock"', "$UNIFORM_BLOCKS[0].binding = 5", "KCACHE0(CB5:0-31)",
                     "$INITIAL_VALUES[1].y = 0x3F800000", '$SAMPLER_VARS[0].type = "Sampler2D"'):
            self.assertIn(line, listing)

    def test_encodings_from_other_compilers_are_listed(self):
        self.write("known.bin", struct.pack(
            "<22I", 0, 0x09800000, 6, 0xA0100000, 4, 0x80800000, 0x0001203C, 0x94200688,
            0x10, 0xF00D1000, 0xFC800000, 0, 0x801FA001, 0x600280FC, 0x3E22F983, 0,
            0x80000CFE, 0x60000810, 0x80000CFE, 0x20003710, 0x80802001, 0x200320FF))
        listing = self.swizzle("disasm --target r700 known.bin").stdout
        self.assertEqual([" ".join(line.split()) for line in listing.splitlines()], [
            "00 CALL_FS NO_BARRIER", "01 ALU: ADDR(6) CNT(5)",
            "0 w: MULADD_IEEE R0.w, R1.x, (0x3E22F983, 0.15915494), 0.5f", "1 w: FRACT R0.w, PV0.w",
            "2 t: SIN R0.y, PV1.w SCL_210", "3 y: CNDGT R0.y, R1.x, R1.y, PS2",
            "02 TEX: ADDR(4) CNT(1)", "4 SAMPLE R0.xyzw, R0.xy__, t0, s0", "03 EXP_DONE: POS0, R2.xyzw",
            "END_OF_PROGRAM"])

    def test_damaged_files_get_an_error(self):
        file, generator = self.link(), random.Random(1)
        self.assertIn("not a .gsh file", self.refusal("disasm a.vert"))
        self.write("empty.bin", b"")
        self.assertIn("ends before END_OF_PROGRAM", self.refusal("disasm --target r600 empty.bin"))
        for size in range(4, len(file), 97):
            self.write("bad.gsh", file[:size])
            self.assertIn("damaged", self.refusal("disasm bad.gsh"))
        for _ in range(40):
            changed = bytearray(file)
            for _ in range(4):
                changed[generator.randrange(len(file))] = generator.randrange(256)
            self.write("bad.gsh", changed)
            for line in ("disasm bad.gsh", "render bad.gsh --size 2,2 --texture picture=four.png -o out.png"):
                done = self.swizzle(line, None)
                self.assertRegex(f"{done.returncode}{done.stderr}", r"\A(0|[12]swizzle: error: .*\n)\Z")

    def test_a_small_file_cannot_ask_for_a_huge_listing(self):
        clauses, slots = 40, 128
        self.write("shared.bin", struct.pack("<2I", clauses + 1, 0xA1FC0000) * clauses
                   + struct.pack("<2I", 0, 0x94200688) + struct.pack("<2I", 0x80000000, 0xC90) * slots)
        self.assertIn("clauses are far longer", self.refusal("disasm --target r700 shared.bin"))

        names = ["a" * 1000, *(f"u{index}" for index in range(40))]
        self.write("a.frag", f"uniform float {', '.join(names)};"
                             f"void main() {{ gl_FragColor = vec4({' + '.join(names)}); }}")
        self.write("a.vert", "void main() { gl_Position = vec4(0); }")
        file = self.link()
        header = dict(blocks(file))[6]
        table = file.index(header) + struct.unpack_from(">I", header, 0xBC)[0] % 2 ** 20
        self.write("shared.gsh", file[:table] + file[table:table + 20] * len(names) + file[table + 20 * len(names):])
        self.assertIn("names are far longer", self.refusal("disasm shared.gsh"))

    def test_a_picture_has_its_texture_upright_and_its_uniforms(self):
        self.link()
        for program in ("a.vert a.frag", "a.frag --target r600", "a.frag --default-block 0,0", "out/program.gsh"):
            self.swizzle(f"render {program} --size 2,2 --texture picture=four.png --uniform tints=1,1,0,1,0,0,0.2,0"
                         " -o out.png")
            self.assertEqual(read_png(self.read("out.png")),
                             [b"\xff\0\x33\xff\0\xff\x33\xff", b"\0\0\x33\xff\xff\xff\x33\xff"], program)

    def test_render_names_what_is_wrong_with_its_call(self):
        for options, reason in (("", "needs --texture"), ("--texture picture=a.vert", "cannot read 'a.vert'"),
                                ("--uniform tint=1", "no uniform named 'tint'"), ("--uniform tints=1,2", "4 numbers"),
                                ("--uniform tints=a", "takes floats"), ("--size 0,1", "WIDTH,HEIGHT"),
                                ("--target tgsi", "r600, r700 or gx2")):
            self.assertIn(reason, self.refusal(f"render a.frag -o out.png {options}"))
        self.assertFalse((self.folder / "out.png").exists())

    def test_a_texture_keeps_its_values_or_is_refused(self):
        self.write("deep.png", make_png(1, [b"\x40\x40\x80\x80\xc0\xc0\xff\xff"], bits=16))
        self.swizzle("render a.frag --size 1,1 --texture picture=deep.png --uniform tints=1,1,1,1 -o out.png")
        self.assertEqual(read_png(self.read("out.png")), [b"\x40\x80\xc0\xff"])
        self.write("a.frag", FRAGMENT.replace("sampler2D", "usampler2D"))
        self.assertIn("integer sampler", self.refusal("render a.frag --texture picture=four.png -o out.png"))

    def test_blocks_that_are_packed_more_tightly_than_std140(self):
        for member, count, value, number in (("float a[8]", 8, "a[n]", lambda n: n),
                                             ("vec3 a[8]", 24, "a[n].y", lambda n: 3 * n + 1),
                                             ("mat2x3 a[4]", 24, "a[n / 2][n % 2].z", lambda n: 3 * n + 2),
                                             ("mat2 a[4]", 16, "a[n / 2][n % 2].y", lambda n: 2 * n + 1),
                                             ("layout(row_major) mat2x3 a[4]", 24, "a[n / 2][n % 2].z",
                                              lambda n: 3 * n + 2)):
            for packing in ("std140", "std430", "scalar"):
                self.write("b.frag", "#version 450\n#extension GL_EXT_scalar_block_layout : require\n"
                                     f"layout({packing}, binding = 0) uniform U {{ float first; {member}; }};"
                                     "layout(location = 0) out vec4 c;"
                                     f"void main() {{ int n = int(gl_FragCoord.x); c = vec4({value} / 255.0); }}")
                with self.subTest(member, packing=packing):
                    self.swizzle("render b.frag --dialect vulkan --size 8,1 -o out.png --uniform a="
                                 + ",".join(map(str, range(count))))
                    self.assertEqual(list(read_png(self.read("out.png"))[0][::4]), [*map(number, range(8))])

    def test_a_multisample_fetch_has_its_sample_in_w(self):
        """Mesa's r600 driver gives `LD R0.xy_w` and `LD R0.xyzw` for these."""
        for sampler, place, selects in (("2DMS", "xy", "xy0w"), ("2DMSArray", "xyz", "xyzw")):
            self.write("b.frag", f"#version 330\nuniform sampler{sampler} s; flat in ivec4 at; out vec4 c;"
                                 f"void main() {{ c = texelFetch(s, at.{place}, at.w); }}")
            self.swizzle("link b.frag --separable --target gx2 -o out")
            self.assertRegex(self.swizzle("disasm out/program.gsh").stdout, rf"LD +R0\.\w+, R0\.{selects}, t0")

    def test_a_long_ladder_is_refused_for_its_depth_and_not_its_cost(self):
        arms = " else ".join(f"if (v.x > {index}.5) c = texture(s, v.xy * {index}.0) + v;" for index in range(3000))
        self.write("b.frag", "#version 330\nuniform sampler2D s; in vec4 v; out vec4 c;"
                             f"void main() {{ c = v; {arms} }}")
        self.assertIn("limit STACK_SIZE",
                      self.refusal("link b.frag --separable --target r700 --limit MemoryMegabytes=150 -o out", 1))

    def test_there_are_eight_clip_distances_whatever_the_limit(self):
        self.write("b.vert", "#version 330\nvoid main() { gl_Position = vec4(1); gl_ClipDistance[8] = 1.0; }")
        self.assertIn("'gl_ClipDistance' is past the limit", self.refusal(
            "link b.vert --target r700 --limit MaxClipDistances=9 --limit MaxCombinedClipAndCullDistances=9 -o out", 1))

    def test_what_the_chips_lack_is_named(self):
        for declarations, value, reason in (
                ("uniform double d;", "vec4(d * d)", "not 32 bits wide"),
                ("uniform samplerCubeArray s;", "texture(s, vec4(k))", "arrays of cube maps"),
                ("layout(binding = 0) buffer B { vec4 v; };", "v", "no 'buffer' variables"),
                ("layout(binding = 0) uniform atomic_uint n;", "vec4(atomicCounterIncrement(n))", "atomic operations"),
                ("uniform samplerBuffer s;", "texelFetch(s, k)", "not implemented"),
                ("#extension GL_ARB_bindless_texture : require\nuniform U { sampler2D s; };", "texture(s, vec2(k))",
                 "no bindless handles"),
                ("layout(early_fragment_tests) in;", "vec4(gl_FragDepth = k)", "not implemented: 'early_fragment"),
                ("vec4 a[200];", "(a[k] = vec4(k), a[k / 2])", "limit NUM_GPRS"),
                ("layout(binding = 16) uniform sampler2D s;", "texture(s, vec2(0))", "limit of 16 samplers")):
            self.write("b.frag", f"#version 450\n{declarations} uniform int k; out vec4 c;"
                                 f"void main() {{ c = {value}; }}")
            with self.subTest(value):
                self.assertIn(reason, self.refusal("link b.frag --target r700 -o out", 1))
        self.write("b.comp", "#version 450\nlayout(local_size_x = 1) in; void main() {}")
        self.assertIn("no compute shaders", self.refusal("link b.comp --target gx2 -o out", 1))
