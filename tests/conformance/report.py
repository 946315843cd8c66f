"""Prints scores, exclusions and grouped failures, and remembers the failures for `--failed`."""

import fnmatch
import re
from collections import Counter, defaultdict
from pathlib import Path

from .suite import Suite

KNOWN_DIFFERENCES = Path(__file__).with_name("known-differences.txt")
GROUPS_SHOWN = 40
EXAMPLES_SHOWN = 3


def headline(message: str) -> str:
    return message.partition("\n")[0]


class FailureRecord:
    """A file with a line for each case that failed when it was last run: its name, a tab, the message."""

    def __init__(self, path: Path) -> None:
        self.path = path
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        self.failures = {name: message for name, _, message in (line.partition("\t") for line in lines)}

    def update(self, settled: list[str], failures: dict[str, str]) -> None:
        for name in settled:
            self.failures.pop(name, None)
        self.failures |= failures
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("".join(f"{name}\t{headline(text)}\n" for name, text in sorted(self.failures.items())))


def unknown_failures(suite: str, failures: dict[str, str]) -> dict[str, str]:
    rows = [line.split() for line in KNOWN_DIFFERENCES.read_text().splitlines() if line and line[0] != "#"]
    patterns = [pattern for suites, pattern in rows if suite in suites.split(",")]
    return {name: message for name, message in failures.items()
            if not any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)}


def print_exclusions(excluded: dict[str, str]) -> None:
    if excluded:
        print(f"Left out, {len(excluded)} in all:")
    for cause, count in Counter(excluded.values()).most_common():
        print(f"{count:7}  {cause}")


def print_failures(failures: dict[str, str], verbose: bool) -> None:
    if verbose:
        for name, message in failures.items():
            print(f"FAIL {name}: {message}\n")
    groups = defaultdict(list)
    for name, message in failures.items():
        # Messages that differ only in their names and numbers are one fault.
        groups[re.sub(r"'[^']*'|`[^`']*[`']|-?\b\d[\d.]*", "_", headline(message))].append(name)
    if groups:
        print(f"Failures, of {len(groups)} kinds:")
    for names in sorted(groups.values(), key=len, reverse=True)[:None if verbose else GROUPS_SHOWN]:
        print(f"{len(names):7}  {headline(failures[names[0]])[:200]}")
        for name in names[::-(-len(names) // EXAMPLES_SHOWN)]:
            print(f"{'':11}{name}")


def print_scores(suite: Suite, names: list[str], failures: dict[str, str], known: int) -> float:
    """Returns the percentage that passed. Known differences count as failures."""
    def line(label: str, members: list[str]) -> float:
        passed = sum(name not in failures for name in members)
        print(f"{label}: {passed} of {len(members)} pass ({100 * passed / len(members):.2f}%)")
        return 100 * passed / len(members)

    parts = defaultdict(list)
    for name in names:
        for part in suite.subtotals(name):
            parts[part].append(name)
    score = line(suite.options.suite, names)
    for part, members in sorted(parts.items()):
        line(f"  {part}", members)
    if known:
        print(f"  {known} of the failures are known differences")
    return score
