"""Finds piglit's tests, runs them with its `shader_runner` on llvmpipe, and knows which of them Mesa passes."""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.paths import PIGLIT, SETS

from .compiler import first_error
from .shader_test import ShaderTest

BASELINE = SETS / "piglit-baseline.txt"
BATCH_SIZE = 100
TIME_LIMIT = 120
ENVIRONMENT = {
    "PIGLIT_PLATFORM": "surfaceless_egl", "PIGLIT_SOURCE_DIR": str(PIGLIT),
    "MESA_SHADER_CACHE_DISABLE": "true", "LP_NUM_THREADS": "0", "GALLIUM_DRIVER": "llvmpipe",
}
# Without LLVM's optimiser a test takes half the time. A failure is judged again with it.
BATCH_ENVIRONMENT = {"GALLIVM_PERF": "nopt"}


def find_tests(*endings: str) -> list[str]:
    """The files with these endings, relative to piglit's folder."""
    if not PIGLIT.is_dir():
        raise SystemExit(f"{PIGLIT} is missing: install piglit, or set SWIZZLE_PIGLIT")
    start = len(str(PIGLIT)) + 1
    return [f"{folder[start:]}/{file}" for top in ("tests", "generated_tests")
            for folder, _, files in os.walk(PIGLIT / top) for file in files if file.endswith(endings)]


def subtotals(name: str) -> list[str]:
    """Generated tests outnumber the others by far, so those are also scored alone."""
    return ["tests/ alone"] if name.startswith("tests/") else []


@dataclass(frozen=True)
class Result:
    status: str  # pass, fail, warn, skip or crash
    log: str

    def describe(self) -> str:
        if "Probe " in self.log or "Expected" in self.log:
            return f"wrong result\n{self.log}"
        return f"{self.status} on Mesa: {first_error(self.log)}\n{self.log}"


def context_of(test: ShaderTest) -> tuple[object, ...]:
    """The runner's name, then all that decides its context: it drops its options when it has to make another."""
    api = test.requirement(r"GL\s+(ES|CORE|COMPAT)?\s*>?=\s*(\d\.\d)")
    profile, version = (api[1], api[2]) if api else (None, "1.0")
    runner = "shader_runner" if profile != "ES" else f"shader_runner_gles{version[0]}"
    modern = version >= "3.1" or test.required_version.number >= 140
    return runner, profile, modern, test.size, "depthbuffer" in test.requirements


class Runner:
    """piglit's `shader_runner`, with extra options and environment variables."""

    def __init__(self, options: Sequence[str] = (), environment: Mapping[str, str] = {}) -> None:
        self.options = options
        self.environment = {**os.environ, **ENVIRONMENT, **environment}

    def start(self, runner: str, arguments: Sequence[str | Path], environment: Mapping[str, str]) -> str:
        command = [PIGLIT / "bin" / runner, *arguments, "-auto", "-fbo", *self.options]
        try:
            output = subprocess.run(command, env={**self.environment, **environment}, timeout=TIME_LIMIT,
                                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
        except subprocess.TimeoutExpired as error:
            output = (error.stdout or b"") + b"error: timed out"
        return output.decode(errors="replace")

    def run_alone(self, runner: str, file: Path) -> Result:
        log = self.start(runner, [file], {})
        found = re.search(r'"result": "(\w+)"', log)
        return Result(found[1] if found else "crash", log.replace("Running on SPIR-V mode\n", ""))

    def run_together(self, runner: str, files: list[Path]) -> dict[Path, Result]:
        """One test can leave state behind for the next, so only a pass in a batch is trusted."""
        results: dict[Path, Result] = {}
        while len(files) > 1:
            batch = files[:BATCH_SIZE]
            log = self.start(runner, [*batch, "-report-subtests"], BATCH_ENVIRONMENT)
            statuses = re.findall(r'"subtest": \{".*" : "(\w+)"', log)
            # Some failures end the process, and the test after the last one reported is the culprit.
            for file, status in zip(batch, [*statuses, "crash"]):
                results[file] = Result(status, "") if status == "pass" else self.run_alone(runner, file)
            files = files[min(len(batch), len(statuses) + 1):]
        return results | {file: self.run_alone(runner, file) for file in files}

    def run(self, files: Iterable[Path]) -> dict[Path, Result]:
        groups = defaultdict(list)
        for file in files:
            groups[context_of(ShaderTest.read(file))].append(file)
        results: dict[Path, Result] = {}
        for context, members in groups.items():
            results |= self.run_together(str(context[0]), members)
        return results


@cache
def cached_baseline() -> dict[str, str]:
    lines = BASELINE.read_text().splitlines() if BASELINE.exists() else []
    return {name: status for status, name in (line.split(" ", 1) for line in lines)}


def baseline(names: Sequence[str]) -> dict[str, str]:
    """Mesa's own result for each test. Each is run once, and kept in a file."""
    known = cached_baseline()
    missing = [name for name in names if name not in known]
    if missing:
        results = Runner().run(PIGLIT / name for name in missing)
        known |= {name: results[PIGLIT / name].status for name in missing}
        SETS.mkdir(parents=True, exist_ok=True)
        with BASELINE.open("a") as file:
            file.writelines(f"{known[name]} {name}\n" for name in missing)
    return {name: known[name] for name in names}
