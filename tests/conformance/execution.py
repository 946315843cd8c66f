"""The common part of every route by which piglit's execution tests are drawn from Swizzle's output."""

from collections.abc import Iterable
from pathlib import Path

from . import compiler, piglit
from .shader_test import ShaderTest
from .suite import Suite, failures_of


def source_exclusion(test: ShaderTest) -> str | None:
    """Why the test gives Swizzle nothing to compile, if so."""
    if not test.shaders or "SPIRV ONLY" in test.requirements:
        return "has no GLSL"
    if "GL_ARB_geometry_shader4" in test.extensions:
        return "needs GL_ARB_geometry_shader4"
    if test.has("shader include"):
        return "includes strings that are named through the OpenGL API"
    return None


def common_exclusion(test: ShaderTest) -> str | None:
    if cause := source_exclusion(test):
        return cause
    if not test.has_command("probe", "relative probe"):
        return "checks no result of running"
    if test.has("vertex program") or test.has("fragment program"):
        return "mixes GLSL with ARB programs"
    return None


class ExecutionSuite(Suite):
    """Every execution test that Mesa passes, less what `exclude` names. Give it `exclude` and `execute`."""

    def exclude(self, test: ShaderTest) -> str | None:
        """Why the route cannot express the test, decided from its text alone; None if it can."""
        raise NotImplementedError

    def execute(self, test: ShaderTest, folder: Path) -> None:
        """Compiles and draws one test, and raises `Failure` if it fails."""
        raise NotImplementedError

    def link(self, test: ShaderTest, folder: Path, *options: str,
             shaders: Iterable[tuple[str, str]] | None = None) -> compiler.Program:
        """Links the test's shaders, or others in their place, as the runner would."""
        files = compiler.write_sources(test.shaders if shaders is None else shaders, folder)
        return compiler.link(files, folder / "out", *test.link_options(), *options, *self.flags)

    def names(self) -> list[str]:
        return piglit.find_tests(".shader_test")

    def exclusions(self, names: list[str]) -> dict[str, str]:
        excluded = {}
        for name in names:
            test = ShaderTest.read(name)
            if cause := common_exclusion(test) or self.exclude(test):
                excluded[name] = cause
        for name, status in piglit.baseline([name for name in names if name not in excluded]).items():
            if status != "pass":
                excluded[name] = "Mesa skips it" if status == "skip" else "Mesa fails it"
        return excluded

    def subtotals(self, name: str) -> list[str]:
        return piglit.subtotals(name)

    def check(self, name: str, folder: Path) -> None:
        self.execute(ShaderTest.read(name), folder)


class RewritingSuite(ExecutionSuite):
    """A route that puts Swizzle's output into a new test for `shader_runner`. Give it `exclude` and `rewrite`."""

    runner = piglit.Runner(["-ignore-missing-uniforms"])

    def rewrite(self, test: ShaderTest, folder: Path) -> str:
        """The text of the new test. Raises `Failure` if Swizzle refuses the shaders."""
        raise NotImplementedError

    def run(self, names: list[str], scratch: Path) -> dict[str, str]:
        files = {name: scratch / name / "rewritten.shader_test" for name in names}
        failures = failures_of(names, lambda name: files[name].write_bytes(
            self.rewrite(ShaderTest.read(name), scratch / name).encode("latin-1")))
        results = self.runner.run(file for name, file in files.items() if name not in failures)
        return failures | {name: results[file].describe() for name, file in files.items()
                           if file in results and results[file].status != "pass"}
