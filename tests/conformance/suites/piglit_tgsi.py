"""piglit's execution tests, drawn by virglrenderer from Swizzle's TGSI (`--target tgsi`)."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from .. import piglit, script, tgsi_host, vec4
from ..execution import ExecutionSuite
from ..shader_test import ShaderTest
from ..suite import failures_of

EXCLUDED_TEXT = {
    "needs state that the route does not keep": r"\bgl_(Fog|Point|\w*Light\w*|\w+Material|TextureEnvColor)\b[.\[]",
    "needs a built-in variable that virglrenderer lacks":
        r"\bgl_(BaseVertex|BaseInstance|DrawID)|GL_AMD_vertex_shader_(layer|viewport)|GL_ARB_shader_viewport_layer",
}


class PiglitTgsi(ExecutionSuite):
    batch_size = 500

    def exclude(self, test: ShaderTest) -> str | None:
        if cause := vec4.exclusion(test):
            return cause
        if not {"vert", "frag"} <= test.stages:
            return "has a fixed-function stage"
        return script.unsupported(test) or vec4.cause_in_text(test, EXCLUDED_TEXT)

    def execute(self, test: ShaderTest, folder: Path) -> None:
        tgsi_host.follow(test, self.link(test, folder, "--target", "tgsi"))

    def run_one(self, name: str, scratch: Path) -> dict[str, str]:
        os.environ |= piglit.BATCH_ENVIRONMENT
        return failures_of([name], lambda _: self.check(name, scratch / name))

    def run(self, names: list[str], scratch: Path) -> dict[str, str]:
        """One process draws them all, and another takes over if it dies."""
        failures: dict[str, str] = {}
        pending = iter(names)
        while True:
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as worker:
                try:
                    for name in pending:
                        failures |= worker.submit(self.run_one, name, scratch).result()
                    return failures
                except BrokenProcessPool:
                    failures[name] = "virglrenderer crashed"
