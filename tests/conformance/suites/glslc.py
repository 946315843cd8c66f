"""shaderc's own command-line tests, run on our glslc. Only the check of the generator's number is taken out."""

import argparse
import contextlib
import importlib
import inspect
import io
import shutil
import sys
from functools import cache
from pathlib import Path
from typing import Any

from tests.paths import BUILD, SETS

from ..compiler import Failure
from ..suite import Suite

GENERATOR_CHECKS = ("read_word(preamble, 2, little_endian) != SHADERC_GENERATOR_WORD",
                    "not line3.startswith('; Generator: Google Shaderc over Glslang;')")


@cache
def load_tests(checkout: Path) -> dict[str, Any]:
    folder = checkout / "glslc" / "test"
    sys.dont_write_bytecode = True
    sys.path.append(str(folder))
    source = (folder / "expect.py").read_text()
    for check in GENERATOR_CHECKS:
        source = source.replace(check, "False")
    exec(source, vars(importlib.import_module("expect")))
    with contextlib.redirect_stdout(io.StringIO()):
        modules = [importlib.import_module(file.stem) for file in folder.glob("*.py") if "unittest" not in file.name]
    return {f"{module.__name__}/{name}": test for module in modules
            for name, test in inspect.getmembers(module, inspect.isclass) if hasattr(test, "parent_testsuite")}


class Glslc(Suite):
    batch_size = 500

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--checkout", type=Path, default=SETS / "shaderc", help="of google/shaderc")

    def names(self) -> list[str]:
        return list(load_tests(self.options.checkout))

    def check(self, name: str, folder: Path) -> None:
        test = load_tests(self.options.checkout)[name]
        framework = importlib.import_module("glslc_test_framework")
        # Told that there is no HLSL, the framework would count the tests that need it as passes.
        manager = framework.TestManager(str(BUILD / "bin" / "glslc"), shutil.which("spirv-dis"), has_hlsl=True)
        manager.add_test(test.parent_testsuite, test())
        folder.mkdir(parents=True)
        with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as log:
            manager.run_tests()
        if manager.num_failures:
            raise Failure(f"in {name.partition('/')[0]}\n{log.getvalue()}")
