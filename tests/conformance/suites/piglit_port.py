"""piglit's execution tests, ported to Vulkan: each must pass `spirv-val`, and draw on lavapipe as on llvmpipe.

The first and last draws of a test are made on both drivers, where a scene can express them; the others are validated.
"""

import re
from pathlib import Path

from tests.support import opengl, scene, vulkan

from .. import compiler, script
from ..compiler import Reflection
from ..execution import ExecutionSuite
from ..gl_state import IDENTITY, Texture, elements
from ..shader_test import ShaderTest
from ..values import parse_type

# What a scene cannot feed or read back.
UNDRAWN_TEXT = re.compile(r"\b(atomic_uint|[iu]?image\w+|buffer|subroutine|u?int64_t|[iu]64vec\d|gl_ClipDistance"
                          r"|GL_EXT_shader_framebuffer_fetch\w*|gl_Layer|gl_ViewportIndex)\b")
TEXTURE_KINDS = {"1D": "1D", "2D": "2D", "Rect": "2DRect", "3D": "3D", "2DArray": "2DArray"}


def scene_texture(texture: Texture | None, sampler: str) -> scene.Texture | None:
    if not texture or texture.shadow or sampler != f"sampler{TEXTURE_KINDS.get(texture.target)}":
        return None
    return scene.Texture((texture.width, texture.height, texture.depth),
                         [[channel for texel in level for channel in texel] for level in texture.levels],
                         TEXTURE_KINDS[texture.target])


def scene_of(draw: script.Draw, reflection: Reflection) -> scene.Scene | None:
    state, primitive = draw.state, draw.primitive.removeprefix("GL_").lower()
    if state.projection != IDENTITY or primitive not in scene.PRIMITIVES or primitive.startswith("line"):
        return None
    uniforms, textures, attributes = {}, {}, {}
    for uniform in reflection["uniforms"]:
        for name in elements(uniform):
            numbers = state.uniform(name)
            if "sampler" in uniform["type"]:
                texture = scene_texture(state.textures.get(int(numbers[0]) if numbers else 0), uniform["type"])
                if not texture:
                    return None
                textures[name] = texture
            elif numbers and not name.startswith("gl_"):
                uniforms[name] = numbers
    for variable in reflection["inputs"]:
        if variable["location"] >= 0:
            type, name = parse_type(variable["type"]), variable["name"].removesuffix("[0]")
            # lavapipe has no 64-bit vertex formats.
            if type.scalar == "double" or (name.startswith("gl_") and name not in ("gl_Normal", *opengl.FIXED_ARRAYS)):
                return None
            slots = [draw.attribute(name, slot, variable["location"])
                     for slot in range(type.columns * variable["array_size"])]
            attributes[name] = [[number for slot in slots for number in slot.padded(vertex)[:type.rows]]
                                for vertex in range(draw.first + draw.count)]
    return scene.Scene(attributes, uniforms, textures=textures, size=(8, 8), primitive=primitive, vertices=draw.count,
                       first_vertex=draw.first, instances=draw.instances)


class PiglitPort(ExecutionSuite):
    def exclude(self, test: ShaderTest) -> str | None:
        if test.separate_programs:
            return "is more than one program"
        return "has origin_upper_left, which the port refuses" if "origin_upper_left" in test.text else None

    def execute(self, test: ShaderTest, folder: Path) -> None:
        program = self.link(test, folder, "--dialect", "opengl", "--target", "vulkan1.1")
        for module in program.stages.values():
            compiler.validate(module, "vulkan1.1")
        if not {"vert", "frag"} <= test.stages or script.unsupported(test) or UNDRAWN_TEXT.search(test.text):
            return
        draws = [step for step in script.steps(test) if isinstance(step, script.Draw)]
        for draw in draws[:1] + draws[1:][-1:]:
            if drawn := scene_of(draw, program.reflection()):
                scene.compare(vulkan.run(program, drawn), opengl.Program(test.shaders, es=test.version.es).run(drawn))
