"""Draws a program on the simulator as a host would: from its code and its reflection, and nothing else."""

import ctypes
import itertools
import struct
from collections.abc import Iterable, Iterator
from typing import Any

from tests.conformance import compiler, gl_state, script
from tests.conformance.values import pack, pack_as, parse_type, store

from . import simulator
from .simulator import Buffer, Format, Image, Target

PRIMITIVES = {"GL_POINTS": 1, "GL_TRIANGLES": 4, "GL_TRIANGLE_FAN": 5, "GL_TRIANGLE_STRIP": 6, "GL_QUADS": 19}
SHAPES = {"1D": 0, "2D": 1, "Rect": 1, "3D": 2, "Cube": 3, "1DArray": 4, "2DArray": 5}
WRAPS = {"repeat": 0, "mirrored_repeat": 1, "clamp_to_edge": 2, "clamp": 2, "clamp_to_border": 6}
COMPARISONS = ["never", "less", "equal", "lequal", "greater", "notequal", "gequal", "always"]
# Channel selects, x last: 4 is zero and 5 is one.
DEPTH_MODES = {"luminance": 0o5000, "intensity": 0o0000, "alpha": 0o0444, "red": 0o5440}
SELECTS = ["red", "green", "blue", "alpha", "zero", "one"]
GX2_TYPES = ["void", "bool", "int", "uint", "float", *[""] * 4,
             *(f"{prefix}vec{rows}" for prefix in ("", "b", "i", "u") for rows in (2, 3, 4)),
             *(f"mat{columns}x{rows}" for columns in (2, 3, 4) for rows in (2, 3, 4))]
VECTOR_BYTES = 16
BLACK_TEXTURE = gl_state.Texture("2D", 1, 1, 1, (((0, 0, 0, 1),),))  # What OpenGL gives for a unit that has none.

Tables = dict[str, Any]  # A stage's entry under "machine" in the reflection.


def words(values: Iterable[int | list[int]]) -> Iterator[int]:
    for value in values:
        yield from value if isinstance(value, list) else [value]


def loose_uniforms(tables: Tables, state: gl_state.State, size: int) -> bytes:
    """The uniform registers, or the block that stands for them."""
    memory = bytearray(size)
    for initial in tables["initial_values"]:
        struct.pack_into("<4i", memory, 4 * initial["offset"], *(initial[channel] for channel in "xyzw"))
    for uniform in tables["uniforms"]:
        if uniform["block"] >= 0 and tables["blocks"][uniform["block"]]["name"] != "gl_DefaultUniformBlock":
            continue
        type = parse_type(GX2_TYPES[uniform["type"]])
        for element in range(uniform["count"]):
            offset = 4 * uniform["offset"] + element * type.columns * VECTOR_BYTES
            if numbers := state.uniform(uniform["name"] + f"[{element}]" * (uniform["count"] > 1)):
                store(memory, offset, type, numbers, VECTOR_BYTES)
    return bytes(memory)


def texel_bytes(texture: gl_state.Texture, level: int, format: Format) -> bytes:
    if texture.shadow:
        return pack("I", [round(texel[0] * 0xFFFFFF) for texel in texture.levels[level]])
    if format.layout == simulator.RGBA8.layout:
        return texture.level_bytes(level)
    return pack("f", [*itertools.chain(*texture.levels[level])])


def make_sampler(texture: gl_state.Texture) -> simulator.Sampler:
    within, _, between = texture.min.partition("_mipmap_")
    return simulator.Sampler(
        tuple(WRAPS[wrap] for wrap in (texture.wrap_s, texture.wrap_t, texture.wrap_r)), texture.mag == "linear",
        within == "linear", ["", "nearest", "linear"].index(between), COMPARISONS.index(texture.compare_func),
        0, 15, texture.lod_bias, tuple(texture.border_color))


class Device:
    """Colour textures take the format of the targets."""

    def __init__(self, program: compiler.Program, chip: str, size: tuple[int, int],
                 format: Format = simulator.RGBA8, target_count: int = 1) -> None:
        self.reflection = program.reflection()
        self.machine = self.reflection["machine"]
        self.width, self.height = size
        pitch = simulator.library().r700_format_size(format) * self.width
        self.targets = [ctypes.create_string_buffer(pitch * self.height) for _ in range(target_count)]
        self.depths = (ctypes.c_float * (self.width * self.height))()
        self.fetch_code = ctypes.create_string_buffer(simulator.FETCH_SHADER_SIZE)
        self.textures: dict[int, tuple[simulator.Texture, object]] = {}  # By identity, with what it points to.

        strictest = simulator.Model(chip == "r700", 8, True)
        self.state = simulator.State(strictest, self.machine["frag"]["mode"] == "registers")
        self.stages = {"vert": self.state.vertex, "frag": self.state.pixel}
        for name, stage in self.stages.items():
            code = program.stages[name].read_bytes()
            stage.code, stage.code_size = code, len(code)
        self.state.vertex_registers[:] = list(words(self.machine["vert"]["registers"].values()))
        self.state.pixel_registers[:] = list(words(self.machine["frag"]["registers"].values()))
        raster = self.state.raster
        for index, target in enumerate(self.targets):
            raster.colours[index] = Target(Image(ctypes.addressof(target), pitch), format, simulator.XYZW)
        raster.viewport_scale = raster.viewport_offset = (self.width / 2, self.height / 2, 0.5)
        raster.scissor_end = size
        raster.point_size = 1
        raster.writes_depth = True

    def texture(self, source: gl_state.Texture, has_depth_mode: bool) -> simulator.Texture:
        if source.target not in SHAPES:
            raise compiler.Failure(f"the simulator has no {source.target} textures")
        if id(source) not in self.textures:
            chosen = range(len(source.levels))[source.base_level:source.max_level + 1]
            format = simulator.DEPTH if source.shadow else self.state.raster.colours[0].format
            levels = [ctypes.create_string_buffer(texel_bytes(source, level, format)) for level in chosen]
            width, height = max(source.width >> chosen[0], 1), max(source.height >> chosen[0], 1)
            selects = simulator.XYZW
            if source.shadow:
                selects = DEPTH_MODES[source.depth_mode if has_depth_mode else "red"]
            if source.swizzle_r != "red":
                selects = selects & ~7 | (selects | 0o540000) >> 3 * SELECTS.index(source.swizzle_r) & 7
            texture = simulator.Texture(SHAPES[source.target], format, selects, (width, height, source.depth),
                                        len(levels))
            for level, texels in enumerate(levels):
                pitch = simulator.library().r700_format_size(format) * max(width >> level, 1)
                texture.levels[level] = Image(ctypes.addressof(texels), pitch, pitch * max(height >> level, 1))
            self.textures[id(source)] = texture, (source, levels)
        return self.textures[id(source)][0]

    def bind_textures(self, stage: simulator.Stage, tables: Tables, state: gl_state.State) -> None:
        for sampler in tables["samplers"]:
            unit = state.uniform(sampler["name"]) or self.initial_unit(sampler["name"])
            source = state.textures.get(int(unit[0]), BLACK_TEXTURE)
            # OpenGL 3.0 ignores the depth mode in the lookups that give one float.
            has_depth_mode = self.reflection["version"] < 130
            stage.textures[sampler["location"]] = ctypes.pointer(self.texture(source, has_depth_mode))
            stage.samplers[sampler["location"]] = make_sampler(source)

    def initial_unit(self, name: str) -> tuple[int]:
        for uniform in self.reflection["uniforms"]:
            if name in (elements := gl_state.elements(uniform)) and uniform["unit"] > 0:
                return (uniform["unit"] + elements.index(name),)
        return (0,)

    def bind_uniforms(self, stage: simulator.Stage, tables: Tables, state: gl_state.State) -> None:
        if self.state.uses_constant_file:
            stage.constant_file = Buffer(loose_uniforms(tables, state, 256 * VECTOR_BYTES), 256 * VECTOR_BYTES)
        reflected = {block["name"]: index for index, block in enumerate(self.reflection["uniform_blocks"])}
        for block in tables["blocks"]:
            data = (loose_uniforms(tables, state, block["size"]) if block["name"] not in reflected else
                    state.block_bytes(self.reflection, reflected[block["name"]]).ljust(block["size"], b"\0"))
            stage.constant_buffers[block["binding"]] = stage.buffers[simulator.BLOCK_RESOURCE + block["binding"]] = (
                Buffer(data, len(data), VECTOR_BYTES))

    def make_attributes(self, draw: script.Draw) -> list[simulator.Attribute]:
        """Where inputs share a location, the one that the draw has an array for comes last, and so holds."""
        attributes = []
        fed = {attribute.name for attribute in draw.attributes}
        for input in sorted(self.machine["vert"]["attributes"], key=lambda input: input["name"] in fed):
            for slot in range(max(input["count"], 1) * parse_type(GX2_TYPES[input["type"]]).columns):
                source = draw.attribute(input["name"], slot, input["location"])
                data = pack_as(parse_type(source.scalar),
                               [number for vertex in range(len(source.values)) for number in source.padded(vertex)])
                attributes.append(simulator.Attribute(input["location"] + slot, simulator.VECTOR,
                                                      Buffer(data, len(data), VECTOR_BYTES)))
        return attributes

    def draw(self, draw: script.Draw) -> None:
        for name, stage in self.stages.items():
            self.bind_uniforms(stage, self.machine[name], draw.state)
            self.bind_textures(stage, self.machine[name], draw.state)
        raster = self.state.raster
        tests_depth = "GL_DEPTH_TEST" in draw.state.enabled
        raster.depth = Target(Image(ctypes.addressof(self.depths) * tests_depth, 4 * self.width), simulator.FLOAT)
        raster.depth_comparison = COMPARISONS.index(draw.state.depth_function.removeprefix("GL_").lower())
        raster.clip_distances = sum(1 << plane for plane in range(8) if f"GL_CLIP_PLANE{plane}" in draw.state.enabled)
        raster.last_vertex_provokes = not draw.state.first_vertex_provokes

        attributes = self.make_attributes(draw)
        library, state, error = simulator.library(), ctypes.byref(self.state), ctypes.create_string_buffer(200)
        library.r700_set_attributes(state, (simulator.Attribute * len(attributes))(*attributes), len(attributes),
                                    self.fetch_code)
        call = (ctypes.c_uint32 * 4)(PRIMITIVES[draw.primitive], draw.first, draw.count, draw.instances)
        if not library.r700_draw(state, call, error):
            place, _, reason = error.value.decode().partition(": ")
            raise compiler.Failure(f"the simulator refuses: {reason}\n{place}")

    def clear(self, clear: script.Clear) -> None:
        if clear.color is not None:
            pixel = bytes(round(min(max(channel, 0), 1) * 255) for channel in clear.color)
            self.targets[0].raw = pixel * (self.width * self.height)
        if clear.depth is not None:
            ctypes.memmove(self.depths, pack("f", [clear.depth]) * len(self.depths), ctypes.sizeof(self.depths))

    def run(self, steps: Iterable[script.Step]) -> None:
        picture = None
        for step in steps:
            if not isinstance(step, script.Probe):
                picture = None
                self.clear(step) if isinstance(step, script.Clear) else self.draw(step)
            elif step.of_depth:
                step.check_depth(self.depths[step.y * self.width + step.x])
            else:
                picture = picture or self.targets[0].raw
                step.check_in(picture, self.width)
