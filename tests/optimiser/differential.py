"""Holds random programs to the same values unoptimised, optimised, and through Mesa from the source.

    python3 -m tests.optimiser.differential FIRST_SEED COUNT [FOLDER]
"""

import argparse
import shutil
import sys
import tempfile
from array import array
from collections.abc import Callable, Sequence
from pathlib import Path

from tests.conformance import compiler
from tests.support import opengl, vulkan
from tests.support.scene import QUAD, Result, Scene

from .programs import CELLS, INVOCATIONS, UNIFORMS, program

# Lowering hands the optimiser its own output, and makes it inline and unroll all that it can.
WAYS = (("-O0",), ("-O",), ("-Os",), ("-O", "--lower", "functions,continue,switch,indirect-temp"),
        ("-O", "--target", "glsl"))

DRAW = Scene(attributes={"position": QUAD}, uniforms=UNIFORMS, attachments=2)
DISPATCH = Scene(uniforms=UNIFORMS, buffers={"B": array("i", range(CELLS * INVOCATIONS)).tobytes()})


def values(result: Result) -> object:
    return result.buffers or result.colors


def run(linked: compiler.Program, scene: Scene) -> Result:
    if any(file.suffix == ".glsl" for file in linked.stages.values()):
        return opengl.Program([(stage, file.read_text()) for stage, file in linked.stages.items()]).run(scene)
    for module in linked.stages.values():
        compiler.validate(module, "vulkan1.0")
    return vulkan.run(linked, scene)


def check(seed: int, folder: Path, ways: Sequence[Sequence[str]] = WAYS) -> None:
    sources = program(seed)
    scene = DISPATCH if sources[0][0] == "comp" else DRAW
    files = compiler.write_sources(sources, folder)
    expected = values(opengl.Program(sources).run(scene))
    for index, options in enumerate(ways):
        if values(run(compiler.link(files, folder / f"out{index}", *options), scene)) != expected:
            raise compiler.Failure(f"the values at {' '.join(options)} are not Mesa's")


def main(check: Callable[[int, Path], None], usage: str | None) -> None:
    """Checks the seeds that the command line names. What a check wrote is kept if it fails."""
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("folder", type=Path, nargs="?", help="where to leave a program that fails")
    options = parser.parse_args()
    failures = 0
    for seed in range(options.first_seed, options.first_seed + options.count):
        with tempfile.TemporaryDirectory() as folder:
            try:
                check(seed, Path(folder))
            except compiler.Failure as failure:
                failures += 1
                print(f"seed {seed}: {str(failure).splitlines()[0]}", flush=True)
                if options.folder:
                    shutil.copytree(folder, options.folder / str(seed), dirs_exist_ok=True)
    print(f"{options.count - failures} of {options.count} programs agree")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main(check, __doc__)
