"""Runs `swizzle` and the validator, and turns what goes wrong into a one-line `Failure`."""

import json
import re
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from tests.paths import SWIZZLE

Argument = str | Path
Reflection = dict[str, Any]

STAGES = ("vert", "tesc", "tese", "geom", "frag", "comp")
TIME_LIMIT = 60


class Failure(Exception):
    """A case went wrong. The first line says how, and failures are grouped by it; more lines may follow."""


def first_error(log: str) -> str:
    """The first error of a log, without its position."""
    found = re.search(r"(?:error|ERROR): *(.*)", log)
    return found[1] if found else log.strip().partition("\n")[0]


def execute(command: Sequence[Argument]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=TIME_LIMIT)
    except subprocess.TimeoutExpired as error:
        raise Failure(f"timed out\n{shlex.join(map(str, command))}") from error


def refusal(*arguments: Argument) -> str | None:
    """Runs `swizzle`: None if it accepts, or why it refuses. A crash or `not implemented` is no verdict, and fails."""
    done = execute([SWIZZLE, *arguments])
    if done.returncode == 0:
        return None
    report = f"{first_error(done.stderr)}\n{shlex.join(map(str, done.args))}\n{done.stderr}"
    if done.returncode != 1 or "Sanitizer" in done.stderr or "runtime error:" in done.stderr:
        raise Failure(f"exit status {done.returncode}: {report}")
    if "not implemented" in done.stderr or "internal error" in done.stderr:
        raise Failure(report)
    return report


def swizzle(*arguments: Argument) -> None:
    """Runs `swizzle` on input that it must accept."""
    reason = refusal(*arguments)
    if reason is not None:
        raise Failure(f"refused: {reason}")


def write_sources(sources: Iterable[tuple[str, str]], folder: Path) -> list[Path]:
    """Saves (stage, text) pairs under names that give their stages. Latin-1 keeps every byte as it was read."""
    folder.mkdir(parents=True, exist_ok=True)
    files = []
    for number, (stage, text) in enumerate(sources):
        files.append(folder / f"{number}.{stage}")
        files[-1].write_bytes(text.encode("latin-1"))
    return files


class Program:
    """What `swizzle link -o` wrote."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        found = {path.stem: path for path in folder.iterdir()}
        self.stages = {stage: found[stage] for stage in STAGES if stage in found}

    def reflection(self) -> Reflection:
        reflection: Reflection = json.loads((self.folder / "reflection.json").read_bytes())
        return reflection


def link(files: Iterable[Path], output: Path, *options: Argument) -> Program:
    swizzle("link", *files, *options, "-o", output)
    return Program(output)


def reflect(files: Iterable[Path], *options: Argument) -> Reflection:
    done = execute([SWIZZLE, "reflect", *files, *options])
    if done.returncode != 0:
        raise Failure(f"refused: {first_error(done.stderr)}\n{shlex.join(map(str, done.args))}\n{done.stderr}")
    reflection: Reflection = json.loads(done.stdout)
    return reflection


def validate(module: Path, environment: str, *options: str) -> None:
    """Holds a module to `spirv-val`, for an environment such as `vulkan1.0` or `opengl4.5`."""
    done = execute(["spirv-val", "--target-env", environment, *options, module])
    # SPIR-V allows a bool among OpenGL's loose uniforms, which Debian 12's validator does not know.
    outdated = "If OpTypeBool is stored" in done.stderr and done.stderr.rstrip().endswith(" UniformConstant")
    if done.returncode != 0 and not outdated:
        message = re.sub(r"^line \d+: *", "", first_error(done.stderr))
        raise Failure(f"spirv-val: {message}\n{shlex.join(map(str, done.args))}\n{done.stderr}")
