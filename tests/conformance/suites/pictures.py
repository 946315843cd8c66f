"""Full-screen effects, drawn from Swizzle's output and from a reference, must look the same.

With a Vulkan target, Vulkan GLSL is compared with glslc's output, both on lavapipe, and OpenGL programs are ported
and compared with the originals on llvmpipe. With a GLSL target, both pictures are drawn on llvmpipe.
"""

import argparse
import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tests import corpora
from tests.support import vulkan
from tests.support.scene import Result, Scene, compare

from .. import compiler
from ..corpus_suite import CorpusSuite
from ..effect_scene import effect_scene, reference
from ..gl_state import State, elements

SIZE = (64, 32)  # Powers of two, so that both drivers interpolate exactly: a hash would magnify any rounding.
FULL_SCREEN = "#version 450\nlayout(location = 0) in vec4 position;\nvoid main() { gl_Position = position; }\n"

# A pixel on the edge of a shape may fall on either side of it.
EDGE_SHARE = 0.005


def link_effect(entry: corpora.Entry, folder: Path, *options: str) -> compiler.Program:
    """Links a Vulkan fragment shader with a vertex shader that covers the screen."""
    vertex = compiler.write_sources([("vert", FULL_SCREEN)], folder)
    return compiler.link([*vertex, *entry.paths], folder / "ours", *options)


def with_glslc(program: compiler.Program, entry: corpora.Entry, *options: str) -> compiler.Program:
    """The same program with glslc's fragment shader. The source fixes every binding, so the reflection holds."""
    folder = shutil.copytree(program.folder, program.folder.with_name("glslc"), dirs_exist_ok=True)
    compiler.execute(["glslc", *options, *entry.paths, "-o", folder / "frag.spv"]).check_returncode()
    return compiler.Program(folder)


def with_stand_ins(scene: Scene, reflection: compiler.Reflection) -> Scene:
    """Feeds the variables that stand for built-in inputs and state, in a version of GLSL that has none."""
    attributes, uniforms = dict(scene.attributes), dict(scene.uniforms)
    for renamed in reflection.get("glsl_names", []):
        old, new = renamed["name"], renamed["glsl_name"]
        if old in attributes:
            attributes[new] = attributes[old]
        for name in (name for uniform in reflection["uniforms"] for name in elements(uniform)):
            if re.match(rf"{re.escape(old)}\b", name) and (value := State().uniform(name) or uniforms.get(name)):
                uniforms[name.replace(old, new, 1)] = value
    return replace(scene, attributes=attributes, uniforms=uniforms)


class Pictures(CorpusSuite):
    sets: tuple[str, ...] = ("shadertoy-vulkan", "shadertoy", "transitions", "paper")

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--target", default="vulkan1.0", help="or a GLSL target, such as essl300")

    def names(self) -> list[str]:
        vulkan_target = self.options.target.startswith("vulkan")
        return [name for name in super().names() if vulkan_target or not name.startswith("shadertoy-vulkan")]

    def draw_vulkan_source(self, entry: corpora.Entry, folder: Path) -> tuple[Result, Result]:
        program = link_effect(entry, folder, "--target", self.options.target, *self.flags)
        scene = effect_scene(entry, program.reflection(), SIZE)
        return vulkan.run(program, scene), vulkan.run(with_glslc(program, entry), scene)

    def draw_opengl_source(self, entry: corpora.Entry, folder: Path,
                           make_scene: Callable[..., Scene] = effect_scene) -> tuple[Result, Result]:
        target = self.options.target
        program = compiler.link(entry.paths, folder / "ours", "--dialect", "opengl", "--target", target, *self.flags)
        original = reference(entry.sources())
        scene = make_scene(entry, original.reflection(), SIZE)
        if target.startswith("vulkan"):
            return vulkan.run(program, scene), original.run(scene)
        ours = reference((stage, path.read_text()) for stage, path in program.stages.items())
        return ours.run(with_stand_ins(scene, program.reflection())), original.run(scene)

    def check_entry(self, entry: corpora.Entry, folder: Path) -> None:
        if entry.name.startswith("shadertoy-vulkan"):
            compare(*self.draw_vulkan_source(entry, folder), share=EDGE_SHARE)
        else:
            compare(*self.draw_opengl_source(entry, folder), share=EDGE_SHARE)
