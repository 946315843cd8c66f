"""Runs the timing programs, and compares two of their runs."""

import os
import statistics
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tests.corpora import Entry
from tests.paths import BUILD
from tests.support.scene import MESA_ENVIRONMENT

Words = Sequence[str | Path]


@dataclass(frozen=True)
class Sample:
    seconds: float
    bytes: int  # -1 if the job failed.
    kilobytes: int


@dataclass(frozen=True)
class Contender:
    """One way to compile an entry: a timing program, its arguments, and the job that it is given."""

    name: str
    engine: str
    job: Callable[[Entry], Words]
    arguments: Words = ()
    environment: Mapping[str, str] = field(default_factory=dict)

    def run(self, entries: Sequence[Entry], rounds: int, threads: int = 1) -> tuple[list[Sample], float]:
        """Also gives the wall-clock time of the quickest round."""
        jobs = "".join("\t".join(map(str, self.job(entry))) + "\n" for entry in entries)
        command: Words = [BUILD / "bench" / f"time_{self.engine}", str(rounds), str(threads), *self.arguments]
        environment = {**os.environ, **MESA_ENVIRONMENT, **self.environment}
        *lines, wall = subprocess.check_output(command, input=jobs, text=True, env=environment).splitlines()
        samples = [Sample(float(seconds), int(size), int(peak)) for seconds, size, peak in map(str.split, lines)]
        return samples, float(wall)


@dataclass(frozen=True)
class Comparison:
    """The entries that both sides compiled."""

    ours: list[Sample]
    theirs: list[Sample]
    refused: int  # By Swizzle alone.

    @staticmethod
    def of(ours: Sequence[Sample], theirs: Sequence[Sample]) -> "Comparison":
        pairs = [(one, other) for one, other in zip(ours, theirs, strict=True) if other.bytes >= 0]
        kept = [(one, other) for one, other in pairs if one.bytes >= 0]
        return Comparison([one for one, _ in kept], [other for _, other in kept], len(pairs) - len(kept))

    @property
    def ratios(self) -> list[float]:
        return [other.seconds / one.seconds for one, other in zip(self.ours, self.theirs)]

    @property
    def mean_ratio(self) -> float:
        return statistics.geometric_mean(self.ratios)

    @property
    def size_ratio(self) -> float:
        return statistics.geometric_mean(one.bytes / other.bytes for one, other in zip(self.ours, self.theirs))

    @property
    def total_ratio(self) -> float:
        return sum(sample.seconds for sample in self.theirs) / sum(sample.seconds for sample in self.ours)
