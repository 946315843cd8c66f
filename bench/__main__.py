"""Times Swizzle beside its peers, on the sets that `python3 -m tests.corpora` prepared, and prints a table.

Times are processor time, and the least of several rounds. Configure the build with -DSWIZZLE_BENCH=ON.
"""

import argparse
import random
import re
import statistics
import tempfile
from pathlib import Path

from tests.corpora import Entry

from . import grid, inputs
from .chart import chart
from .timing import Comparison, Sample

OUR_ROUNDS, PEER_ROUNDS, THREAD_ROUNDS = 7, 2, 100
HEADINGS = ("Swizzle", "Input", "Peer", "Inputs", "Median", "Peer's", "Mean", "Total", "Least", "Peak MB", "Size")


def draw(entries: list[Entry], count: int) -> list[Entry]:
    return entries if count == 0 or count >= len(entries) else random.Random(1).sample(entries, count)


def median_time(samples: list[Sample]) -> str:
    seconds = statistics.median(sample.seconds for sample in samples)
    return f"{seconds * 1e6:.0f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.1f} ms"


def median_peak(samples: list[Sample]) -> str:
    return f"{statistics.median(sample.kilobytes for sample in samples) / 1024:.1f}"


def cells(row: grid.Row, result: Comparison) -> list[str]:
    count = str(len(result.ours)) + (f" ({result.refused} refused)" if result.refused else "")
    memory = f"{median_peak(result.ours)} / {median_peak(result.theirs)}" if row.ours.engine == "process" else ""
    size = f"{result.size_ratio:.2f}" if row.ours.engine == "shaderc" else ""
    return [row.ours.name, row.input_name, row.peer.name, count, median_time(result.ours), median_time(result.theirs),
            f"**{result.mean_ratio:.1f}x**", f"{result.total_ratio:.1f}x", f"{min(result.ratios):.1f}x", memory, size]


def print_line(cells: tuple[str, ...] | list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def thread_scaling() -> float:
    """Each thread does the same work, so this needs wall-clock time and two idle cores."""
    one, two = (grid.our_shaderc("-O").run(inputs.modern(), THREAD_ROUNDS, threads)[1] for threads in (1, 2))
    return 2 * one / two


def print_manifest(entries: list[Entry], folder: Path) -> None:
    [ours], _ = grid.manifest(entries, folder).run(entries[:1], OUR_ROUNDS)
    theirs, _ = grid.glslc("glslc", grid.find_peer("glslc"), "-O", folder / "output").run(entries, 1)
    seconds = sum(sample.seconds for sample in theirs)
    print(f"\nA manifest of {len(entries)} ggml kernels " + ("fails." if ours.bytes < 0 else (
        f"takes {ours.seconds * 1e3:.0f} ms and {ours.kilobytes / 1024:.1f} MB; glslc -O takes {seconds:.1f} s "
        f"({seconds / ours.seconds:.0f}x).")))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("files", nargs="*", type=lambda name: Path(name).resolve(strict=True),
                        help="more Vulkan shaders, timed as an input of their own")
    parser.add_argument("--sample", type=int, default=60, metavar="N", help="inputs for each row; 0 for all")
    parser.add_argument("--filter", default="", metavar="REGEX", help="the rows whose 'Swizzle, Input' matches")
    parser.add_argument("--shaderc", type=Path, metavar="LIBRARY", help="default: the one beside the glslc on PATH")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    parser.add_argument("--worst", type=int, default=0, metavar="N", help="name each row's N lowest ratios")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    library = options.shaderc or next(grid.find_peer("glslc").parents[1].glob("lib/**/libshaderc.so.1"))
    print_line(HEADINGS)
    print_line(["---"] * len(HEADINGS))
    bars = []
    with tempfile.TemporaryDirectory() as folder:
        for row in grid.rows(library, options.files, Path(folder, "output")):
            entries = draw(row.entries(), options.sample) if re.search(options.filter, row.title) else []
            if not entries:
                continue
            ours, theirs = row.ours.run(entries, OUR_ROUNDS)[0], row.peer.run(entries, PEER_ROUNDS)[0]
            result = Comparison.of(ours, theirs)
            if not result.ours:
                print_line([row.ours.name, row.input_name, row.peer.name, f"0 ({result.refused} refused)"])
                continue
            print_line(cells(row, result))
            bars.append((row.title, result.mean_ratio))
            ranked = sorted((other.seconds / one.seconds, one.seconds, entry.name)
                            for entry, one, other in zip(entries, ours, theirs) if min(one.bytes, other.bytes) >= 0)
            for ratio, seconds, name in ranked[:options.worst]:
                print(f"    {ratio:.1f}x, {seconds * 1e6:.0f} µs: {name}")
        if re.search(options.filter, "manifest") and inputs.kernels():
            print_manifest(draw(inputs.kernels(), options.sample), Path(folder))
    if re.search(options.filter, "threads") and inputs.modern():
        print(f"\nTwo threads do {thread_scaling():.2f} times the work of one.")
    if options.chart:
        options.chart.write_text(chart(bars))


if __name__ == "__main__":
    main()
