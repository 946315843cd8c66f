"""Inputs that make a program of the sets draw something worth comparing."""

import math
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from tests.corpora import Entry
from tests.support import opengl
from tests.support.scene import QUAD, Scene, Texture

from .compiler import Reflection
from .gl_state import elements
from .values import Number, Type, parse_type

TIME = 3.7
KNOWN_VALUES: dict[str, list[Number]] = {
    "iGlobalTime": [TIME], "iMouse": [20, 12, 0, 0], "iDate": [2020, 5, 17, 40000.5], "iSampleRate": [44100],
    "iChannelTime": [TIME], "iChannelResolution": [16, 16, 1], "progress": [0.3], "u_time": [TIME],
    "u_pixelRatio": [0.1], "u_scale": [0.8], "u_shape": [2], "u_type": [3], "u_fit": [0],
    "u_worldWidth": [0], "u_worldHeight": [0], "u_offsetX": [0.05], "u_offsetY": [-0.05], "u_colorsCount": [4],
    "u_count": [6], "u_octaveCount": [3],
    "u_swirlIterations": [4], "u_noiseIterations": [3], "u_bandCount": [3], "u_spots": [3], "u_foldCount": [4],
    "u_stepsPerColor": [2], "u_colorSteps": [3], "u_gapX": [9], "u_gapY": [7], "u_dotSize": [3], "u_pxSize": [2],
    "u_spacing": [1.2], "u_amplitude": [0.5], "u_lacunarity": [2], "u_repetition": [3],
}


# Two triangles that cross each other, and the near plane.
TRIANGLES = ((-0.9, -0.8, -0.5), (0.9, -0.6, 0.6), (0.1, 0.9, 0.1),
             (-0.8, 0.7, 0.7), (0.0, -0.9, -1.3), (0.9, 0.8, 0.2))
POSITIONS = re.compile(r"(?i).*(vertex|position|pos)")


def reference(sources: Iterable[tuple[str, str]]) -> opengl.Program:
    """The program on llvmpipe, which is kept from computing `mediump` in 16 bits: that would hide small faults."""
    def promote(text: str) -> str:
        if not opengl.is_es(text):
            return text
        defaults = "".join(f"precision highp {type}; " for type in ("int", "sampler2D", "samplerCube"))
        head = list(re.finditer(r"#\s*(version|extension).*\n", text))[-1].end()
        return text[:head] + defaults + "\n" + re.sub(r"\b(lowp|mediump)\b", "highp", text[head:])

    return opengl.Program([(stage, promote(text)) for stage, text in sources], es=False)


@cache
def smooth_texture(seed: str, type: str) -> Texture:
    """Waves of colour: a small error in a coordinate makes a small error in the picture."""
    kind, shadow = type.partition("sampler")[2].removesuffix("Shadow"), type.endswith("Shadow")
    layers = {"Cube": 6, "3D": 2, "2DArray": 2}.get(kind, 1)
    phases = [random.Random(f"{seed}{channel}").uniform(0, math.tau) for channel in range(1 if shadow else 4)]
    texels = [0.55 + 0.4 * math.sin(math.tau * (x * (channel % 2 + 1) + y * (channel // 2 + 1)) / 16 + phase)
              for _ in range(layers) for y in range(16) for x in range(16) for channel, phase in enumerate(phases)]
    # Vulkan filters across a cube's edges, and OpenGL by default does not.
    return Texture((16, 16, layers), [texels], kind, linear=kind != "Cube", repeat=True, shadow=shadow)


def seeded_value(seed: str, type: Type) -> list[Number]:
    """Matrices stay near the identity, so that what they move stays in view."""
    generator = random.Random(seed)
    if type.columns > 1:
        return [(row == column) + generator.uniform(-0.1, 0.1)
                for column in range(type.columns) for row in range(type.rows)]
    return [generator.uniform(0.3, 0.9) if type.scalar == "float" else 1 for _ in range(type.rows)]


def effect_scene(entry: Entry, reflection: Reflection, size: tuple[int, int]) -> Scene:
    """Covers the screen. A uniform has its project's default, a value known to suit it, or a seeded one."""
    known = KNOWN_VALUES | entry.uniforms
    known |= {"iResolution": [*size, 1], "u_resolution": [*size], "ratio": [size[0] / size[1]]}
    uniforms, textures = {}, {}
    for uniform in reflection["uniforms"]:
        for name in elements(uniform):
            if "sampler" in uniform["type"]:
                textures[name] = smooth_texture(name, uniform["type"])
            elif not name.startswith("gl_"):  # Built-in state keeps its defaults.
                seeded = seeded_value(name, parse_type(uniform["type"]))
                uniforms[name] = (known.get(name.partition("[")[0], seeded) * len(seeded))[:len(seeded)]
    return Scene({"position": QUAD, "a_position": QUAD}, uniforms, textures=textures, size=size)


def solid_scene(entry: Entry, reflection: Reflection, size: tuple[int, int]) -> Scene:
    """Triangles in depth, with seeded values at their corners."""
    attributes: dict[str, list[Sequence[Number]]] = {}
    for variable in reflection["inputs"]:
        name, type = variable["name"], parse_type(variable["type"])
        if not re.match("gl_(Vertex|Instance)ID", name):
            attributes[name] = [corner[:type.rows] if POSITIONS.fullmatch(name)
                                else seeded_value(f"{name}{corner}", type) for corner in TRIANGLES]
    return replace(effect_scene(entry, reflection, size), attributes=attributes, primitive="triangles",
                   vertices=len(TRIANGLES), depth_test=True)
