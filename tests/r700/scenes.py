"""Draws a scene on the simulator, for comparing with what Mesa draws from the source."""

from pathlib import Path

from tests.conformance import compiler, gl_state, script
from tests.support.scene import Result, Scene, Texture, floats

from . import simulator
from .device import Device


def as_gl_texture(texture: Texture) -> gl_state.Texture:
    channels = 1 if texture.shadow else 4
    levels = tuple(tuple(tuple(level[start:start + channels]) for start in range(0, len(level), channels))
                   for level in texture.levels)
    filter, wrap = "linear" if texture.linear else "nearest", "repeat" if texture.repeat else "clamp_to_edge"
    return gl_state.Texture(texture.kind.replace("2DRect", "Rect"), *texture.size, levels, texture.shadow,
                            f"{filter}_mipmap_nearest", filter, wrap, wrap, wrap, compare_func="lequal")


def draw(files: list[Path], scene: Scene, chip: str, *options: str) -> Result:
    """Takes the scene's attributes, uniforms and textures, and draws its vertices as one strip."""
    program = compiler.link(files, files[0].parent / chip, "--target", chip, *options)
    state = gl_state.State(textures=dict(enumerate(map(as_gl_texture, scene.textures.values()))))
    for name, numbers in {**scene.uniforms, **{name: [unit] for unit, name in enumerate(scene.textures)}}.items():
        state = state.with_uniform(name, numbers)
    attributes = [script.Attribute(name, 0, "float", values) for name, values in scene.attributes.items()]
    device = Device(program, chip, scene.size, simulator.VECTOR, scene.attachments)
    device.draw(script.Draw(state, "GL_TRIANGLE_STRIP", 0, scene.vertices, 1, attributes))
    return Result(scene.size[0], [floats(target.raw) for target in device.targets])
