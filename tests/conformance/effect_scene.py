"""Inputs that make a full-screen effect draw something worth comparing."""

import math
import random
from functools import cache

from tests.corpora import Entry
from tests.support.scene import QUAD, Scene, Texture

from .compiler import Reflection
from .gl_state import elements
from .values import Number, parse_type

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


@cache
def smooth_texture(seed: str) -> Texture:
    """Waves of colour: a small error in a coordinate makes a small error in the picture."""
    phases = [random.Random(f"{seed}{channel}").uniform(0, math.tau) for channel in range(4)]
    texels = [0.55 + 0.4 * math.sin(math.tau * (x * (channel % 2 + 1) + y * (channel // 2 + 1)) / 16 + phase)
              for y in range(16) for x in range(16) for channel, phase in enumerate(phases)]
    return Texture((16, 16, 1), [texels], linear=True, repeat=True)


def effect_scene(entry: Entry, reflection: Reflection, size: tuple[int, int]) -> Scene:
    """A uniform has its project's default, a value known to suit it, or a seeded one."""
    known = KNOWN_VALUES | entry.uniforms
    known |= {"iResolution": [*size, 1], "u_resolution": [*size], "ratio": [size[0] / size[1]]}
    uniforms: dict[str, list[Number]] = {}
    textures = {}
    for uniform in reflection["uniforms"]:
        type = parse_type(uniform["type"])
        for name in elements(uniform):
            if "sampler" in uniform["type"]:
                textures[name] = smooth_texture(name)
            else:
                count, generator = type.columns * type.rows, random.Random(name)
                seeded = [generator.uniform(0.3, 0.9) if type.scalar == "float" else 1 for _ in range(count)]
                uniforms[name] = (known.get(name.partition("[")[0], seeded) * count)[:count]
    return Scene({"position": QUAD, "a_position": QUAD}, uniforms, textures=textures, size=size)
