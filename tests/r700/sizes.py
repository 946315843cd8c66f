"""Compares the size of Swizzle's R700 code with that of Mesa's r600 driver, on the prepared OpenGL sets.

Mesa counts ALU groups before its second optimiser runs, so there is one figure for those.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Sequence

from tests import corpora
from tests.conformance import compiler
from tests.paths import SETS, SWIZZLE

from . import mesa_r600

MEASURES = ("dwords", "gprs", "alu_groups")
Sizes = dict[str, list[int]]  # By program: each measure, summed over its stages.


def mesa_sizes(second_optimiser: bool) -> Sizes:
    kept = SETS / f"mesa-r600{'-sb' * second_optimiser}.sizes"
    if not kept.exists():
        environment = {**os.environ, **mesa_r600.environment("RV730", second_optimiser)}
        kept.write_bytes(subprocess.check_output([sys.executable, "-m", "tests.r700.mesa_sizes"], env=environment))
    sizes: Sizes = json.loads(kept.read_bytes())
    return sizes


def our_sizes(entries: Sequence[corpora.Entry]) -> Sizes:
    sizes = {}
    for entry in entries:
        done = compiler.execute([SWIZZLE, "link", "--target", "r700", "--stats", *entry.paths, *entry.link_options])
        if done.returncode:
            print(f"refused: {entry.name}: {compiler.first_error(done.stderr) or done.returncode}")
        else:
            stages = [json.loads(line) for line in done.stdout.splitlines()]
            sizes[entry.name] = [sum(stage[measure] for stage in stages) for measure in MEASURES]
    return sizes


def print_row(title: str, names: Sequence[str], contenders: Sequence[Sizes]) -> list[float]:
    """Gives the ratio of each measure to the better of Mesa's two."""
    totals = [[sum(sizes[name][index] for name in names) for sizes in contenders] for index in range(len(MEASURES))]
    ratios = [ours / max(min(theirs), 1) for ours, *theirs in totals]
    cells = [f"{' / '.join(map(str, total))} ({ratio:.3f})" for total, ratio in zip(totals, ratios)]
    print(f"| {title} | {len(names)} | {' | '.join(cells)} |")
    return ratios


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tests.r700.sizes", description=__doc__)
    parser.add_argument("--worst", choices=MEASURES, help="also list the programs that lose most by this measure")
    options = parser.parse_args()
    default, second = mesa_sizes(False), mesa_sizes(True)
    ours = our_sizes([entry for entry in corpora.accepted(*corpora.OPENGL_SETS)
                      if entry.name in default and entry.name in second])
    contenders = (ours, default, second)
    print(f"| Set | Programs | {' | '.join(MEASURES)} |\n|---|---|---|---|---|")
    for name in corpora.OPENGL_SETS:
        print_row(name, [program for program in ours if program.startswith(name + "/")], contenders)
    dwords, gprs, groups = print_row("all", list(ours), contenders)
    print("Each cell is Swizzle / Mesa / Mesa with sb, and Swizzle's ratio to the better.")
    if options.worst:
        index = MEASURES.index(options.worst)
        margins = {name: min(default[name][index], second[name][index]) - ours[name][index] for name in ours}
        for name in sorted(margins, key=margins.__getitem__)[:15]:
            print_row(name, [name], contenders)
    return int(dwords > 1 or gprs > 1 or groups > 0.9)


if __name__ == "__main__":
    sys.exit(main())
