"""Full-screen effects, drawn by virglrenderer from Swizzle's TGSI, must look as they do on llvmpipe from source."""

from dataclasses import replace
from pathlib import Path

from tests import corpora
from tests.support import opengl
from tests.support.scene import compare

from .. import compiler, tgsi_host
from ..corpus_suite import CorpusSuite
from ..effect_scene import effect_scene
from . import pictures


class PicturesTgsi(CorpusSuite):
    sets = ("shadertoy", "transitions", "paper")

    def check_entry(self, entry: corpora.Entry, folder: Path) -> None:
        program = compiler.link(entry.paths, folder / "ours", "--target", "tgsi", *self.flags)
        original = opengl.Program(entry.sources(), es=False)
        scene = effect_scene(entry, original.reflection(), pictures.SIZE)
        scene = replace(scene, textures={
            name: replace(texture, levels=[[round(channel * 255) / 255 for channel in texture.levels[0]]])
            for name, texture in scene.textures.items()})
        expected = original.run(scene)
        compare(tgsi_host.run(program, scene), expected, share=pictures.EDGE_SHARE)
