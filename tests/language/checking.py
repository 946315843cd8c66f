"""Runs `swizzle check` on a source from memory."""

import json
import subprocess
from typing import Any

from tests.paths import SWIZZLE

Diagnostic = dict[str, Any]


def diagnose(source: str, stage: str, *options: str) -> list[Diagnostic]:
    """The errors and warnings. With no error, the IR has been validated too."""
    command = [str(SWIZZLE), "check", "-", "--stage", stage, "--diagnostics", "json", "--dump", "ir", *options]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    found: list[Diagnostic] = json.loads(done.stderr or "[]")
    if done.returncode != any(diagnostic["severity"] == "error" for diagnostic in found):
        raise AssertionError(f"exit status {done.returncode}: {done.stderr}")
    return found
