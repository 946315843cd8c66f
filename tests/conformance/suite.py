"""What a suite must say about itself. The driver does the sampling, batching, scoring and reporting."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

from .compiler import Failure


class Suite:
    """A set of named cases. The docstring of a suite's file is its help text."""

    batch_size = 100

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        """Adds the suite's own command-line options."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.flags: list[str] = options.flag  # The user's extra arguments for `swizzle`.

    def names(self) -> list[str]:
        """Every case, before exclusions. A name reads as a relative path."""
        raise NotImplementedError

    def exclusions(self, names: list[str]) -> dict[str, str]:
        """Those of `names` that do not count, each with its cause. It never depends on what Swizzle does."""
        return {}

    def subtotals(self, name: str) -> list[str]:
        """The parts of the suite, each scored on its own, that a case belongs to."""
        return []

    def check(self, name: str, folder: Path) -> None:
        """Runs one case, and raises `Failure` if it fails. `folder` is its scratch space and does not exist yet."""
        raise NotImplementedError

    def run(self, names: list[str], scratch: Path) -> dict[str, str]:
        """Runs a batch and returns the failures. Override it where cases share a process."""
        return failures_of(names, lambda name: self.check(name, scratch / name))


def failures_of(names: Iterable[str], check: Callable[[str], object]) -> dict[str, str]:
    failures = {}
    for name in names:
        try:
            check(name)
        except Failure as failure:
            failures[name] = str(failure)
    return failures
