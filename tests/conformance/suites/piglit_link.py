"""piglit's programs that say `link success` or `link error`."""

from pathlib import Path

from tests.paths import PIGLIT

from .. import compiler, piglit
from ..execution import source_exclusion
from ..shader_test import ShaderTest
from ..suite import Suite


class PiglitLink(Suite):
    def names(self) -> list[str]:
        return [name for name in piglit.find_tests(".shader_test") if self.has_verdict(name)]

    @staticmethod
    def has_verdict(name: str) -> bool:
        text = (PIGLIT / name).read_bytes()
        return b"link " in text and ShaderTest.read(name).has_command("link success", "link error")

    def exclusions(self, names: list[str]) -> dict[str, str]:
        return {name: cause for name in names if (cause := source_exclusion(ShaderTest.read(name)))}

    def subtotals(self, name: str) -> list[str]:
        passed = piglit.cached_baseline().get(name) == "pass"
        return piglit.subtotals(name) + (["those that Mesa is known to pass"] if passed else [])

    def check(self, name: str, folder: Path) -> None:
        test = ShaderTest.read(name)
        options = ["--dialect", "opengl", *test.link_options(), *self.flags]
        programs = [compiler.write_sources(shaders, folder / str(number))
                    for number, shaders in enumerate(test.programs())]
        if not test.has_command("link error"):
            for files in programs:
                compiler.swizzle("link", *files, *options)
        elif all(compiler.refusal("link", *files, *options) is None for files in programs):
            raise compiler.Failure(f"linked in {Path(name).parent}")
