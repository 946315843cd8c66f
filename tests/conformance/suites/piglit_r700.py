"""Draws piglit's execution tests on the simulator, with Swizzle's R600 or R700 code."""

import argparse
from pathlib import Path

from tests.r700 import scope
from tests.r700.device import Device

from .. import script
from ..execution import ExecutionSuite
from ..shader_test import ShaderTest


class PiglitOnR700(ExecutionSuite):
    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--chip", choices=("r600", "r700"), default="r700")

    def exclude(self, test: ShaderTest) -> str | None:
        return scope.exclusion(test)

    def execute(self, test: ShaderTest, folder: Path) -> None:
        program = self.link(test, folder, "--target", self.options.chip)
        Device(program, self.options.chip, test.size).run(script.steps(test))
