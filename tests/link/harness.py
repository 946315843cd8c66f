"""Links programs that are given as text, and runs them both ported, on lavapipe, and as they are, on llvmpipe."""

import subprocess
import tempfile
import unittest
from collections.abc import Iterator, Sequence
from pathlib import Path

from tests.conformance import compiler
from tests.conformance.compiler import Reflection
from tests.paths import SWIZZLE
from tests.support import vulkan
from tests.support.scene import Result, Scene

Sources = Sequence[tuple[str, str]]


def shaders(version: str | int, **stages: str | Sequence[str]) -> Sources:
    """The (stage, text) of each unit. A stage's first unit gets an empty `main` if it has none."""
    units = []
    for stage, texts in stages.items():
        for number, text in enumerate([texts] if isinstance(texts, str) else texts):
            main = "\nvoid main() {}" if number == 0 and "main" not in text else ""
            units.append((stage, f"#version {version}\n{text}{main}\n"))
    return units


class LinkTest(unittest.TestCase):
    def folder(self) -> Path:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    def run_command(self, command: str, sources: Sources, *options: str | Path) -> subprocess.CompletedProcess[str]:
        return compiler.execute([SWIZZLE, command, *compiler.write_sources(sources, self.folder()), *options])

    def assert_links(self, sources: Sources, *options: str) -> None:
        done = self.run_command("link", sources, "--dialect", "opengl", *options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def assert_refused(self, sources: Sources, words: str, *options: str | Path, command: str = "link") -> str:
        """Gives the log."""
        done = self.run_command(command, sources, "--dialect", "opengl", *options)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn(words, done.stderr)
        return done.stderr

    def reflect(self, sources: Sources, *options: str) -> Reflection:
        return compiler.reflect(compiler.write_sources(sources, self.folder()), "--dialect", "opengl", *options)

    def port(self, sources: Sources, *options: str, target: str = "vulkan1.1") -> compiler.Program:
        folder = self.folder()
        program = compiler.link(compiler.write_sources(sources, folder), folder / "out", "--dialect", "opengl",
                                "--target", target, *options)
        for module in program.stages.values():
            compiler.validate(module, "opengl4.5" if target == "opengl" else target)
        return program

    def ported_results(self, sources: Sources, scene: Scene, *options: str) -> Iterator[Result]:
        for level in ("-O0", "-O"):
            yield vulkan.run(self.port(sources, level, *options), scene)
