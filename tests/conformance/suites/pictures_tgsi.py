"""Full-screen effects, drawn by virglrenderer from Swizzle's TGSI, must look as they do on llvmpipe from source."""

from pathlib import Path

from tests import corpora
from tests.support.scene import compare

from .. import compiler, tgsi_host
from ..corpus_suite import CorpusSuite
from ..effect_scene import effect_scene, reference
from . import pictures


class PicturesTgsi(CorpusSuite):
    sets = ("shadertoy", "transitions", "paper")

    def check_entry(self, entry: corpora.Entry, folder: Path) -> None:
        program = compiler.link(entry.paths, folder / "ours", "--target", "tgsi", *self.flags)
        original = reference(entry.sources())
        scene = effect_scene(entry, original.reflection(), pictures.SIZE)
        expected = original.run(scene)
        compare(tgsi_host.run(program, scene), expected, share=pictures.EDGE_SHARE)
