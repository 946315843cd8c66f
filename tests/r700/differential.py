"""Holds the R600 and R700 code of random programs to the values that Mesa computes from the source.

    python3 -m tests.r700.differential FIRST_SEED COUNT [FOLDER]

Unlike most of piglit, they branch and loop differently in each pixel. A program that fails is left in FOLDER.
"""

import random
import sys
import tempfile
from pathlib import Path

from tests.conformance import compiler
from tests.optimiser.differential import DRAW
from tests.optimiser.programs import drawing
from tests.support import opengl

from . import scenes


def sources(seed: int) -> list[tuple[str, str]]:
    """Half of the programs have loose uniforms in place of their block."""
    block = "layout(std140, binding = 0) uniform U { ivec4 ui; vec4 uf; ivec4 ua[2]; };"
    uniforms = block if seed % 2 else "uniform ivec4 ui, ua[2]; uniform vec4 uf;"
    return [(stage, text.replace(block, uniforms)) for stage, text in drawing(random.Random(seed))]


def check(seed: int, folder: Path) -> None:
    expected = opengl.Program(sources(seed)).run(DRAW).colors
    for chip in ("r600", "r700"):
        if scenes.draw(compiler.write_sources(sources(seed), folder), DRAW, chip).colors != expected:
            raise compiler.Failure(f"the values on {chip} are not Mesa's")


def main(first: str, count: str, kept: str = "") -> int:
    failures = 0
    for seed in range(int(first), int(first) + int(count)):
        with tempfile.TemporaryDirectory() as folder:
            try:
                check(seed, Path(folder))
            except compiler.Failure as failure:
                failures += 1
                print(f"seed {seed}: {str(failure).splitlines()[0]}", flush=True)
                if kept:
                    compiler.write_sources(sources(seed), Path(kept) / str(seed))
    print(f"{int(count) - failures} of {count} programs agree")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:4]) if len(sys.argv) in (3, 4) else __doc__)
