"""Holds the TGSI of random programs, drawn by virglrenderer, to the values that Mesa gives from the source.

    python3 -m tests.vec4.differential FIRST_SEED COUNT
"""

import random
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


if __name__ == "__main__":
    differential.main(check, __doc__)
