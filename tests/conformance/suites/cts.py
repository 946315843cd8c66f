"""VK-GL-CTS's OpenGL ES shader cases: each must compile, link or fail as it says."""

import argparse
from functools import cache
from pathlib import Path

from tests.paths import SETS

from .. import compiler, cts_library
from ..suite import Suite

FOLDERS = ("gles2/shaders", "gles3/shaders", "gles31/shaders/es31", "gles31/shaders/es32")
LESSER_DEVICES = {"only_glsl_es_100_support", "exactly_one_draw_buffer"}


@cache
def read_cases(checkout: Path) -> dict[str, cts_library.Case]:
    data = checkout / "data"
    return {case.name: case for folder in FOLDERS for file in (data / folder).glob("*.test")
            for case in cts_library.parse(str(file.relative_to(data).with_suffix("")), file.read_text("latin-1"))}


class Cts(Suite):
    batch_size = 500

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--checkout", type=Path, default=SETS / "cts", help="of KhronosGroup/VK-GL-CTS")

    def case(self, name: str) -> cts_library.Case:
        return read_cases(self.options.checkout)[name]

    def names(self) -> list[str]:
        return list(read_cases(self.options.checkout))

    def exclusions(self, names: list[str]) -> dict[str, str]:
        return {name: "is for a device that has only ES 2.0"
                for name in names if LESSER_DEVICES & set(self.case(name).requirements)}

    def subtotals(self, name: str) -> list[str]:
        return [name.partition("/")[0]]

    def check(self, name: str, folder: Path) -> None:
        case = self.case(name)
        programs = [compiler.write_sources(sources, folder / str(number))
                    for number, sources in enumerate(cts_library.programs(case))]
        options = ["--dialect", "opengl", "--std", "100", *self.flags]
        check: list[compiler.Argument] = ["check", *(file for files in programs for file in files), *options]
        links: list[list[compiler.Argument]] = [["link", *files, *options, *["--separable"] * case.separable]
                                                for files in programs]
        where = name.rpartition("/")[0]

        if case.expectation == "compile_fail":
            if compiler.refusal(*check) is None:
                raise compiler.Failure(f"compiled in {where}")
        elif case.expectation in ("link_fail", "compile_or_link_fail"):
            if case.expectation == "link_fail":
                compiler.swizzle(*check)
            if all(compiler.refusal(*link) is None for link in links):
                raise compiler.Failure(f"linked in {where}")
        else:  # A pipeline that fails validation is still made of programs that link.
            for link in links:
                compiler.swizzle(*link)
