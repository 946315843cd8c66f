"""Counts the instructions and temporaries of Swizzle's TGSI beside softpipe's, on the prepared OpenGL sets."""

import argparse
import ctypes
import json
import os
import re
import tempfile
from collections import defaultdict
from functools import cache

from tests import corpora
from tests.conformance import compiler
from tests.paths import SETS, SWIZZLE
from tests.support import gl_api, opengl
from tests.support.gl_api import gl

Size = tuple[int, int]  # instructions and temporaries

MESA_SIZES = SETS / "softpipe-sizes.json"


def total(sizes: list[Size]) -> Size:
    return sum(size[0] for size in sizes), sum(size[1] for size in sizes)


@cache
def start_softpipe(es: bool) -> None:
    os.environ["GALLIUM_DRIVER"] = "softpipe"
    gl_api.create_context(es, 3)
    gl_api.use_context(es)
    gl.Enable(gl.DEBUG_OUTPUT)


def mesa_size(entry: corpora.Entry) -> Size | None:
    """From the debug messages that linking gives; None if softpipe refuses the program."""
    start_softpipe(False)
    try:
        program = opengl.Program(entry.sources(), separable=entry.separable)
    except compiler.Failure:
        program = None
    stages = {}
    message = ctypes.create_string_buffer(4096)
    while gl.GetDebugMessageLog(1, len(message), None, None, None, None, None, message):
        if found := re.match(rb"(\w+) shader: (\d+) inst, \d+ loops, (\d+) temps", message.value):
            stages[found[1]] = (int(found[2]), int(found[3]))
    if not program:
        return None
    gl.DeleteProgram(program.name)
    return total(list(stages.values()))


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

    entries = corpora.accepted(*corpora.OPENGL_SETS)
    known = json.loads(MESA_SIZES.read_text()) if MESA_SIZES.exists() else {}
    known |= {entry.name: mesa_size(entry) for entry in entries if entry.name not in known}
    MESA_SIZES.write_text(json.dumps(known))
    sizes = {entry.name: (ours, known[entry.name]) for entry in entries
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
