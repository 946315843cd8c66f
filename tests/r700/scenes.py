"""Draws a scene on the simulator, for comparing with what Mesa draws from the source."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tests.conformance import compiler, gl_state, script
from tests.conformance.values import parse_type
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


def attributes_of(scene: Scene, reflection: compiler.Reflection) -> Iterator[script.Attribute]:
    for input in reflection["inputs"]:
        type = parse_type(input["type"])
        for column in range(type.columns * (input["name"] in scene.attributes)):
            values = [numbers[column * type.rows:][:type.rows] for numbers in scene.attributes[input["name"]]]
            yield script.Attribute(input["name"], column, type.scalar, values)


def draw(files: list[Path], scene: Scene, chip: str, *options: str) -> Result:
    """Blocks take their contents from the scene's uniforms."""
    program = compiler.link(files, files[0].parent / chip, "--target", chip, *options)
    state = gl_state.State(textures=dict(enumerate(map(as_gl_texture, scene.textures.values()))))
    for name, numbers in {**scene.uniforms, **{name: [unit] for unit, name in enumerate(scene.textures)}}.items():
        if not name.startswith("gl_"):  # The reference leaves built-in state at its defaults.
            state = state.with_uniform(name, numbers)
    state = replace(state, enabled=frozenset(["GL_DEPTH_TEST"] * scene.depth_test))
    device = Device(program, chip, scene.size, simulator.VECTOR, scene.attachments)
    device.clear(script.Clear(None, 1))
    device.draw(script.Draw(state, f"GL_{scene.primitive.upper()}", 0, scene.vertices, scene.instances,
                            list(attributes_of(scene, device.reflection))))
    return Result(scene.size[0], [floats(target.raw) for target in device.targets], list(device.depths))
