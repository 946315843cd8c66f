"""Sascha Willems's vertex and fragment pairs, as GLSL, must link on Mesa or be refused by name.

With `--draw`, each must also draw on llvmpipe what its SPIR-V draws on lavapipe.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

from tests import corpora
from tests.support import opengl, vulkan
from tests.support.scene import Scene, compare

from .. import compiler
from ..effect_scene import solid_scene
from ..gl_state import State
from ..suite import Suite
from . import pictures

# The fragment shader reads what only a tessellation or geometry stage writes.
INCOMPLETE = {"sascha/displacement/base", "sascha/terraintessellation/terrain", "sascha/viewportarray/scene"}


def in_opengl_names(scene: Scene, reflection: compiler.Reflection) -> Scene:
    """Follows the reflection's `glsl_names`, as a host would."""
    uniforms, textures = dict(scene.uniforms), dict(scene.textures)
    for entry in reflection["glsl_names"]:
        for name, texture in scene.textures.items():
            if name.partition("[")[0] == entry["name"]:
                textures[entry["glsl_name"] + name.removeprefix(entry["name"])] = texture
        for uniform in reflection["uniforms"]:
            blocks = reflection["push_constants" if uniform["push_constant"] else "uniform_blocks"]
            if uniform["block"] >= 0 and blocks[uniform["block"]]["name"] == entry["name"]:
                uniforms |= {f"{entry['glsl_name']}.{name.removeprefix(entry['name'] + '.')}": value
                             for name, value in scene.uniforms.items()
                             if name.startswith(uniform["name"].removesuffix("[0]"))}
    return replace(scene, uniforms=uniforms, textures=textures)


def with_push_constants(scene: Scene, reflection: compiler.Reflection) -> Scene:
    """Lays all stages' push constants out in one range. Where they overlap, the scene's values are made to agree."""
    pushed = [uniform for uniform in reflection["uniforms"] if uniform["push_constant"]]
    by_offset = {uniform["offset"]: scene.uniforms[uniform["name"]] for uniform in pushed}
    uniforms = {**scene.uniforms, **{uniform["name"]: by_offset[uniform["offset"]] for uniform in pushed}}
    size = max((block["size"] for block in reflection["push_constants"]), default=0)
    whole = {"uniform_blocks": [{"name": "", "size": size}],
             "uniforms": [uniform | {"block": 0, "push_constant": False} for uniform in pushed]}
    state = State(uniforms={(name.removesuffix("[0]"), 0): value for name, value in uniforms.items()})
    return replace(scene, uniforms=uniforms,
                   buffers={block["name"]: state.block_bytes(whole, 0) for block in reflection["push_constants"]})


def writes_whole_color(fragment: str) -> bool:
    return bool(re.search(r"\bout\s+vec4", fragment)) and not re.search(r"out\w*Color0?\.rgb\s*=", fragment)


class VulkanPairs(Suite):
    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--target", default="glsl450")
        parser.add_argument("--draw", action="store_true", help="compare pictures, where a scene can be made")

    def names(self) -> list[str]:
        entries = corpora.load("sascha")
        return [name.removesuffix(".vert") for name in entries
                if name.endswith(".vert") and name.removesuffix("vert") + "frag" in entries]

    def files(self, name: str) -> list[Path]:
        return [corpora.load("sascha")[f"{name}.{stage}"].paths[0] for stage in ("vert", "frag")]

    def exclusions(self, names: list[str]) -> dict[str, str]:
        causes = {}
        for name in names:
            text = "".join(file.read_text() for file in self.files(name))
            if name in INCOMPLETE:
                causes[name] = "is no program without its other stages"
            elif self.options.draw and re.search(r"subpassInput|sampler\w*(MS|CubeArray)|image2D|\bbuffer\b|\btexture2D"
                                                 r"|[iu]sampler|GL_EXT_(?!scalar)|GL_ARB_sparse", text):
                causes[name] = "needs resources or extensions that the scenes lack"
            elif self.options.draw and not writes_whole_color(self.files(name)[1].read_text()):
                causes[name] = "leaves some of its colour undefined"
        return causes

    def check(self, name: str, folder: Path) -> None:
        options = ["--dialect", "vulkan", "--target", self.options.target, *self.flags]
        refusal = compiler.refusal("link", *self.files(name), *options, "-o", folder / "glsl")
        if refusal and re.search("can(not)? express (?!this shader)", refusal) and not self.options.draw:
            return
        if refusal:
            raise compiler.Failure(f"refused: {refusal}")
        program = compiler.Program(folder / "glsl")
        linked = opengl.Program((stage, path.read_text()) for stage, path in program.stages.items())
        if self.options.draw:
            original = compiler.link(self.files(name), folder / "spirv", "--target", "vulkan1.1", "-O0")
            scene = solid_scene(corpora.load("sascha")[f"{name}.vert"], original.reflection(), pictures.SIZE)
            scene = with_push_constants(scene, original.reflection())
            compare(linked.run(in_opengl_names(scene, program.reflection())), vulkan.run(original, scene),
                    share=pictures.EDGE_SHARE)
