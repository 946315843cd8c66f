"""Counts the instructions and temporaries of Swizzle's TGSI beside softpipe's, on the prepared OpenGL sets."""

import argparse
import ctypes
import json
import os
import re
import tempfile
from collections import defaultdict
from typing import Any

from tests import corpora
from tests.conformance import compiler
from tests.paths import SETS, SWIZZLE
from tests.support import gl_api, opengl
from tests.support.gl_api import gl

Size = tuple[int, int]  # instructions and temporaries

MESA_SIZES = SETS / "softpipe-sizes.json"


def total(sizes: list[Size]) -> Size:
    return sum(size[0] for size in sizes), sum(size[1] for size in sizes)


class Softpipe:
    """Its sizes arrive as debug messages while a program links."""

    def __init__(self) -> None:
        # The contexts ask for a version that softpipe does not claim; no shader here needs it.
        os.environ |= {"GALLIUM_DRIVER": "softpipe", "MESA_GL_VERSION_OVERRIDE": "4.0COMPAT"}
        self.stages: dict[bytes, Size] = {}
        self.callback = ctypes.CFUNCTYPE(None, *[ctypes.c_int] * 5, ctypes.c_char_p, ctypes.c_void_p)(self.listen)
        for es in (False, True):
            gl_api.use_context(es)
            gl.Enable(gl.DEBUG_OUTPUT)
            gl.DebugMessageCallback(self.callback, None)

    def listen(self, *arguments: Any) -> None:
        if found := re.match(rb"(\w+) shader: (\d+) inst, \d+ loops, (\d+) temps", arguments[5]):
            self.stages[found[1]] = (int(found[2]), int(found[3]))

    def size(self, entry: corpora.Entry) -> Size | None:
        self.stages = {}
        try:
            gl.DeleteProgram(opengl.Program(entry.sources(), separable=entry.separable).name)
        except compiler.Failure:
            return None
        assert len(self.stages) == len(entry.files), entry.name
        return total(list(self.stages.values()))


def our_size(entry: corpora.Entry, flags: list[str]) -> Size | None:
    with tempfile.TemporaryDirectory() as folder:
        done = compiler.execute([SWIZZLE, "link", *entry.paths, *entry.link_options, *flags, "--target", "tgsi",
                                 "--stats", "-o", folder])
    if done.returncode:
        print(f"{entry.name}: {compiler.first_error(done.stderr)}")
        return None
    return total([(stage["instructions"], stage["temporaries"]) for stage in map(json.loads, done.stdout.splitlines())])


def print_row(name: str, pairs: list[tuple[Size, Size]]) -> None:
    ours, theirs = (total([pair[side] for pair in pairs]) for side in (0, 1))
    cells = [f"{ours[kind]} / {theirs[kind]} = {ours[kind] / max(theirs[kind], 1):.2f}" for kind in (0, 1)]
    print(f"| {name} | {len(pairs)} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.vec4_size", description=__doc__)
    parser.add_argument("--worst", type=int, default=0, metavar="N", help="list the N programs that lose by most")
    parser.add_argument("--flag", action="append", default=[], help="one more argument for swizzle")
    options = parser.parse_args()

    softpipe = Softpipe()
    entries = corpora.accepted(*corpora.OPENGL_SETS)
    known = json.loads(MESA_SIZES.read_text()) if MESA_SIZES.exists() else {}
    known |= {entry.name: softpipe.size(entry) for entry in entries if entry.name not in known}
    MESA_SIZES.write_text(json.dumps(known))
    sizes: dict[str, tuple[Size, Size]] = {entry.name: (ours, known[entry.name]) for entry in entries
                                           if known[entry.name] and (ours := our_size(entry, options.flag))}

    print("| Set | Programs | Instructions | Temporaries |\n|---|---|---|---|")
    by_set = defaultdict(list)
    for name, pair in sizes.items():
        by_set[name.partition("/")[0]].append(pair)
    for name, pairs in [*by_set.items(), ("all", list(sizes.values()))]:
        print_row(name, pairs)
    for kind in (0, 1):
        for name in sorted(sizes, key=lambda name: sizes[name][1][kind] - sizes[name][0][kind])[:options.worst]:
            print_row(name, [sizes[name]])


if __name__ == "__main__":
    main()
