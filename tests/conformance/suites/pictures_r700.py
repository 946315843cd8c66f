"""Real programs must look the same on the simulator, from Swizzle's code, as on llvmpipe from their source.

The chips take an angle as a fraction of a turn, which loses the low bits that a hash such as fract(sin(x) * 43758.5)
shows. So both sides draw the program with a small number in place of each such multiplier.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

from tests import corpora
from tests.r700 import scenes as simulated
from tests.support import opengl
from tests.support.scene import compare

from .. import compiler
from ..corpus_suite import CorpusSuite
from ..effect_scene import effect_scene, reference, solid_scene
from . import pictures, scenes

HASH_MULTIPLIER = re.compile(r"(?<![\w.])(\d{4,}\.\d*|1e[345])")


class PicturesOnR700(CorpusSuite):
    sets = corpora.OPENGL_SETS

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--chip", choices=("r600", "r700"), default="r700")

    def check_entry(self, entry: corpora.Entry, folder: Path) -> None:
        is_effect = not entry.name.startswith(scenes.Scenes.sets)
        sources = [(stage, HASH_MULTIPLIER.sub("1.7", text) if is_effect else text) for stage, text in entry.sources()]
        if entry.separable:
            sources.append(scenes.partner(*sources[0], opengl.Program(sources, separable=True).reflection()))
        original = reference(sources)
        scene = (effect_scene if is_effect else solid_scene)(entry, original.reflection(), pictures.SIZE)
        ours = simulated.draw(compiler.write_sources(sources, folder), scene, self.options.chip, *self.flags)
        # A pixel on an edge may fall on either side of it, in depth as in colour.
        compare(replace(ours, depths=[]), replace(original.run(scene), depths=[]), share=pictures.EDGE_SHARE)
