"""A host for Swizzle's TGSI: it loads registers, and binds samplers and blocks, as the parameter table says."""

from dataclasses import replace

from tests.support import virgl
from tests.support.scene import Result, Scene, floats

from . import compiler, script, vec4
from .compiler import Reflection
from .gl_state import State, Texture
from .shader_test import ShaderTest
from .values import pack, parse_type


def load_parameters(device: virgl.Device, reflection: Reflection, stage: str, draw: script.Draw) -> None:
    entries = vec4.loaded_parameters(reflection, stage)
    registers = bytearray(16 * max((entry["index"] + 1 for entry in entries), default=0))
    for entry in entries:
        start = 16 * entry["index"] + 4 * entry["channel"]
        registers[start:start + 4 * entry["count"]] = pack(parse_type(entry["type"]).format,
                                                           vec4.numbers_of(entry, draw.state))
    device.set_constants(stage, bytes(registers))
    blocks = [block["name"] for block in reflection["uniform_blocks"]]
    for entry in vec4.parameters(reflection, stage, "block"):
        data = draw.state.block_bytes(reflection, blocks.index(entry["name"]))
        device.set_block(stage, entry["index"] + 1, data.ljust(4 * entry["count"], b"\0"))
    for entry in vec4.parameters(reflection, stage, "sampler"):
        if texture := draw.state.textures.get(vec4.unit_of(entry, draw.state)):
            # From GLSL 1.30 on, a comparison gives its result whatever the depth mode.
            if reflection["version"] >= 130:
                texture = replace(texture, depth_mode="intensity")
            device.set_texture(stage, entry["index"], texture)


def attribute_arrays(reflection: Reflection, draw: script.Draw) -> list[tuple[str, bytes]]:
    vertices = range(draw.first + draw.count)
    arrays = {}
    for input in reflection["inputs"]:
        type = parse_type(input["type"])
        for slot in range(type.columns * input["array_size"] if input["location"] >= 0 else 0):
            attribute = draw.attribute(input["name"], slot, input["location"])
            last = len(attribute.values) - 1
            numbers = [number for vertex in vertices for number in attribute.padded(min(vertex, last))]
            # Inputs may share a location by components, and one array then feeds them all.
            if attribute in draw.attributes or input["location"] + slot not in arrays:
                arrays[input["location"] + slot] = (type.scalar, pack(type.format, numbers))
    unused = ("float", bytes(16 * max(len(vertices), 1)))
    return [arrays.get(location, unused) for location in range(max(arrays, default=0) + 1)]


def open_device(program: compiler.Program, size: tuple[int, int], float_targets: int = 0) -> virgl.Device:
    return virgl.Device({stage: path.read_text() for stage, path in program.stages.items()}, size, float_targets)


def draw_on(device: virgl.Device, reflection: Reflection, draw: script.Draw) -> None:
    for stage in device.shaders:
        load_parameters(device, reflection, stage, draw)
    device.set_attributes(attribute_arrays(reflection, draw))
    device.set_state(draw.state)
    # virglrenderer has no quadrilaterals: its guests split them.
    if draw.primitive == "GL_QUADS":
        for first in range(draw.first, draw.first + draw.count, 4):
            device.draw("GL_TRIANGLE_FAN", first, 4, draw.instances)
    else:
        device.draw(draw.primitive.replace("QUAD", "TRIANGLE"), draw.first, draw.count, draw.instances)


def run(program: compiler.Program, scene: Scene) -> Result:
    """Draws a scene whose textures are flat and filtered, and repeat."""
    state = State(textures={
        unit: Texture("2D", *texture.size, (tuple(zip(*[iter(texture.levels[0])] * 4)),), min="linear", mag="linear",
                      wrap_s="repeat", wrap_t="repeat") for unit, texture in enumerate(scene.textures.values())})
    for name, numbers in {**scene.uniforms, **{name: [unit] for unit, name in enumerate(scene.textures)}}.items():
        state = state.with_uniform(name, numbers)
    attributes = [script.Attribute(name, 0, "float", values) for name, values in scene.attributes.items()]
    with open_device(program, scene.size, scene.attachments) as device:
        draw_on(device, program.reflection(),
                script.Draw(state, f"GL_{scene.primitive.upper()}", 0, scene.vertices, 1, attributes))
        return Result(device.width, [floats(device.read(color)) for color in device.colors],
                      floats(device.read(device.depth)))


def follow(test: ShaderTest, program: compiler.Program) -> None:
    """Carries out the test's commands, and raises `Failure` at a wrong result."""
    reflection = program.reflection()
    image = None
    with open_device(program, test.size) as device:
        for step in script.steps(test):
            if isinstance(step, script.Clear):
                device.clear(step.color, step.depth)
            elif isinstance(step, script.Draw):
                draw_on(device, reflection, step)
            elif step.of_depth:
                step.check_depth(floats(device.read(device.depth))[step.y * device.width + step.x])
            else:
                image = image or device.read(device.colors[0])
                step.check_in(image, device.width)
                continue
            image = None
