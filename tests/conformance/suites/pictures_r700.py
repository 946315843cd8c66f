"""Full-screen effects must look the same on the simulator, from Swizzle's code, as on llvmpipe from their source."""

import argparse
from pathlib import Path

from tests import corpora
from tests.r700 import scenes
from tests.support import opengl
from tests.support.scene import compare

from .. import compiler
from ..corpus_suite import CorpusSuite
from ..effect_scene import effect_scene
from . import pictures


class PicturesOnR700(CorpusSuite):
    sets = ("shadertoy", "transitions", "paper")

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--chip", choices=("r600", "r700"), default="r700")

    def check_entry(self, entry: corpora.Entry, folder: Path) -> None:
        original = opengl.Program(entry.sources(), es=False)
        scene = effect_scene(entry, original.reflection(), pictures.SIZE)
        ours = scenes.draw(compiler.write_sources(entry.sources(), folder), scene, self.options.chip, *self.flags)
        compare(ours, original.run(scene), share=pictures.EDGE_SHARE)
