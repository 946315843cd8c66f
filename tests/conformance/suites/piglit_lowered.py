"""piglit's execution tests with `--lower`: each must still draw right, and its output must lack what was lowered.

A case is an item, or `all`, and a test of the TGSI route whose text has work for it, as in `pow/tests/...`.
"""

import argparse
import re
from collections import defaultdict
from pathlib import Path

from .. import lowering, vec4
from ..shader_test import ShaderTest
from ..suite import Suite
from . import piglit_glsl, piglit_tgsi


def items_of(group: str) -> list[str]:
    return list(lowering.ITEMS) if group == "all" else [group]


class PiglitLowered(Suite):
    class Tgsi(lowering.Lowered, piglit_tgsi.PiglitTgsi):
        pass

    class Glsl(lowering.Lowered, piglit_glsl.PiglitGlsl):
        pass

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--target", choices=("tgsi", "glsl"), default="tgsi")

    def names(self) -> list[str]:
        # Generated tests would crowd out the few that have a switch or a `continue`.
        names = [name for name in self.Tgsi(self.options).names()
                 if name.startswith("tests/") or re.search(r"spec/glsl-1\.[12]0/.*(-pow-|variable-indexing)", name)]
        cases = []
        for name in names:
            test = ShaderTest.read(name)
            code = vec4.code_of(test) if not vec4.exclusion(test) else ""
            groups = [item for item, about in lowering.ITEMS.items() if re.search(about.source, code)]
            cases += [f"{group}/{name}" for group in groups + ["all"] * bool(groups)]
        return cases

    def exclusions(self, names: list[str]) -> dict[str, str]:
        by_route = self.Tgsi(self.options).exclusions(sorted({name.partition("/")[2] for name in names}))
        excluded = {}
        for case in names:
            group, _, name = case.partition("/")
            test, cause = ShaderTest.read(name), by_route.get(name)
            if {"ifs", "loops"} & set(items_of(group)):
                cause = cause or vec4.loop_exclusion(test)
            if "ifs" in items_of(group) and "geom" in test.stages:
                cause = cause or "has a geometry stage, whose vertices only a branch can make conditional"
            if cause:
                excluded[case] = cause
        return excluded

    def subtotals(self, name: str) -> list[str]:
        return [name.partition("/")[0]]

    def run(self, names: list[str], scratch: Path) -> dict[str, str]:
        groups = defaultdict(list)
        for case in names:
            groups[case.partition("/")[0]].append(case.partition("/")[2])
        failures: dict[str, str] = {}
        for group, members in groups.items():
            route = (self.Tgsi if self.options.target == "tgsi" else self.Glsl)(self.options)
            route.items = items_of(group)
            failures |= {f"{group}/{name}": why for name, why in route.run(members, scratch / group).items()}
        return failures
