"""Holds the TGSI of random programs, drawn by virglrenderer, to the values that Mesa gives from the source.

    python3 -m tests.vec4.differential FIRST_SEED COUNT
"""

import random
import sys
import tempfile
from pathlib import Path

from tests.conformance import compiler, tgsi_host
from tests.optimiser import differential, programs
from tests.support import opengl

WAYS = (("-O",), ("-O0",), ("--lower", "indirect-temp,indirect-uniform"))


def check(seed: int, folder: Path) -> None:
    sources = programs.drawing(random.Random(seed))
    files = compiler.write_sources(sources, folder)
    expected = opengl.Program(sources).run(differential.DRAW).colors
    for index, options in enumerate(WAYS):
        linked = compiler.link(files, folder / f"out{index}", "--target", "tgsi", *options)
        if tgsi_host.run(linked, differential.DRAW).colors != expected:
            raise compiler.Failure(f"the values at {' '.join(options)} are not Mesa's")


def main(first: str, count: str) -> int:
    failures = 0
    for seed in range(int(first), int(first) + int(count)):
        with tempfile.TemporaryDirectory() as folder:
            try:
                check(seed, Path(folder))
            except compiler.Failure as failure:
                failures += 1
                print(f"seed {seed}: {str(failure).splitlines()[0]}", flush=True)
    print(f"{int(count) - failures} of {count} programs agree")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
