"""Holds the R600 and R700 code of random programs to the values that Mesa computes from the source.

    python3 -m tests.r700.differential FIRST_SEED COUNT [FOLDER]

Unlike most of piglit, they branch and loop differently in each pixel.
"""

import random
from pathlib import Path

from tests.conformance import compiler
from tests.optimiser.differential import DRAW, main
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


if __name__ == "__main__":
    main(check, __doc__)
