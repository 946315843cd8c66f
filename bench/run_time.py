"""Times the code that `-O` makes against glslc's, on lavapipe: making the pipeline, and drawing once."""

import argparse
import statistics
import tempfile
from pathlib import Path

from tests import corpora
from tests.conformance.effect_scene import effect_scene
from tests.conformance.suites.pictures import link_effect, with_glslc
from tests.support import vulkan


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.run_time", description=__doc__)
    parser.add_argument("--size", type=int, default=256, help="of the square that is drawn")
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()

    times = {}
    for entry in corpora.accepted("shadertoy-vulkan"):
        with tempfile.TemporaryDirectory() as folder:
            ours = link_effect(entry, Path(folder), "-O")
            scene = effect_scene(entry, ours.reflection(), (options.size, options.size))
            times[entry.name] = [min(vulkan.run(program, scene).seconds for _ in range(options.rounds))
                                 for program in (ours, with_glslc(ours, entry, "-O"))]
    ratios = {name: ours / theirs for name, (ours, theirs) in times.items()}
    our_total, their_total = map(sum, zip(*times.values()))
    print(f"{len(times)} effects: {our_total:.2f} s against glslc's {their_total:.2f} s; "
          f"the geometric mean of the ratios is {statistics.geometric_mean(ratios.values()):.3f}. The highest:")
    for name in sorted(ratios, key=ratios.__getitem__, reverse=True)[:5]:
        print(f"    {ratios[name]:.2f} {name}")


if __name__ == "__main__":
    main()
