"""Tests the R700 simulator, not Swizzle: piglit's own runner draws on it with the code of Mesa's r600 driver."""

import argparse
from pathlib import Path

from tests.paths import PIGLIT
from tests.r700 import mesa_r600, scope

from .. import piglit
from ..execution import ExecutionSuite
from ..shader_test import ShaderTest

# The driver offers none of these on the chips.
NOT_OFFERED = {"GL_MESA_shader_integer_functions", "GL_ARB_enhanced_layouts"}


class PiglitOnSimulator(ExecutionSuite):
    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--model", choices=mesa_r600.MODELS, default="RV730", help="RV670 is an R600")
        parser.add_argument("--sb", action="store_true", help="turn on the driver's second optimiser")

    def exclude(self, test: ShaderTest) -> str | None:
        return scope.exclusion(test) or ("the r600 driver skips it" if NOT_OFFERED & {*test.extensions} else None)

    def run(self, names: list[str], scratch: Path) -> dict[str, str]:
        runner = piglit.Runner(environment=mesa_r600.environment(self.options.model, self.options.sb))
        results = runner.run(PIGLIT / name for name in names)
        return {name: results[PIGLIT / name].describe() for name in names if results[PIGLIT / name].status != "pass"}
