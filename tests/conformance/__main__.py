"""Scores Swizzle on one suite."""

import argparse
import concurrent.futures
import importlib
import pkgutil
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path

from tests.paths import BUILD

from . import report, suites
from .suite import Suite

RESULTS = BUILD / "conformance"


def find_suite(name: str) -> type[Suite]:
    module = importlib.import_module(f"{suites.__name__}.{name.replace('-', '_')}")
    return next(value for value in vars(module).values()
                if isinstance(value, type) and issubclass(value, Suite) and value.__module__ == module.__name__)


def parse_arguments() -> Suite:
    choices = [module.name.replace("_", "-") for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python3 -m tests.conformance", description=__doc__)
    parser.add_argument("suite", choices=choices)
    parser.add_argument("--sample", type=int, metavar="N", help="run N cases, drawn at random")
    parser.add_argument("--seed", type=int, default=1, help="the seed of the sample")
    parser.add_argument("--filter", default="", metavar="REGEX", help="run the cases whose names match")
    parser.add_argument("--failed", action="store_true", help="run the cases that failed when last run")
    parser.add_argument("--flag", action="append", default=[], help="one more argument for swizzle: --flag=-O0")
    parser.add_argument("--keep", action="store_true", help="keep each case's files in BUILD/conformance/SUITE")
    parser.add_argument("--at-least", type=float, metavar="PERCENT",
                        help="succeed at this score, instead of when every failure is a known difference")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("-v", "--verbose", action="store_true", help="print every failure in full")
    # The suite comes first, since it adds options of its own.
    suite: type[Suite] = Suite
    if sys.argv[1:] and sys.argv[1] in choices:
        suite = find_suite(sys.argv[1])
        parser.description = sys.modules[suite.__module__].__doc__
        suite.add_options(parser)
    elif sys.argv[1:] and sys.argv[1] not in ("-h", "--help"):
        parser.error(f"name a suite first: {', '.join(choices)}")
    return suite(parser.parse_args())


def select(suite: Suite, names: list[str]) -> tuple[list[str], dict[str, str]]:
    """The cases to run and those left out. A sample reads no more cases than it needs."""
    wanted = suite.options.sample or len(names)
    if wanted < len(names):
        random.Random(suite.options.seed).shuffle(names)
    chosen: list[str] = []
    excluded: dict[str, str] = {}
    while names and len(chosen) < wanted:
        candidates, names = names[:wanted - len(chosen)], names[wanted - len(chosen):]
        excluded |= suite.exclusions(candidates)
        chosen += [name for name in candidates if name not in excluded]
    return sorted(chosen), excluded


def run_batch(suite: Suite, names: list[str]) -> dict[str, str]:
    if suite.options.keep:
        kept = RESULTS / suite.options.suite
        for name in names:
            shutil.rmtree(kept / name, ignore_errors=True)
        return suite.run(names, kept)
    with tempfile.TemporaryDirectory(prefix="swizzle-") as scratch:
        return suite.run(names, Path(scratch))


def run_all(suite: Suite, names: list[str]) -> dict[str, str]:
    size = min(suite.batch_size, -(-len(names) // suite.options.jobs))
    batches = [names[start:start + size] for start in range(0, len(names), size)]
    failures: dict[str, str] = {}
    with concurrent.futures.ProcessPoolExecutor(suite.options.jobs) as pool:
        for number, found in enumerate(pool.map(run_batch, [suite] * len(batches), batches), 1):
            failures |= found
            if sys.stderr.isatty():
                print(f"{number}/{len(batches)} batches, {len(failures)} failures", end="\r", file=sys.stderr)
    return failures


def main() -> int:
    suite = parse_arguments()
    options = suite.options
    record = report.FailureRecord(RESULTS / f"{options.suite}.failed")
    names = [name for name in sorted(record.failures if options.failed else suite.names())
             if re.search(options.filter, name)]
    chosen, excluded = select(suite, names)
    if not chosen:
        print(f"{options.suite}: no case to run", file=sys.stderr)
        return 0 if options.failed else 2

    failures = run_all(suite, chosen)
    record.update([*chosen, *excluded], failures)
    unknown = report.unknown_failures(options.suite, failures)
    if not options.sample:
        report.print_exclusions(excluded)
    report.print_failures(unknown, options.verbose)
    score = report.print_scores(suite, chosen, failures, known=len(failures) - len(unknown))
    return int(bool(unknown) if options.at_least is None else score < options.at_least)


if __name__ == "__main__":
    sys.exit(main())
