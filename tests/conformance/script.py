"""Turns a test's `[test]` commands into steps that any device can follow: clear, draw, probe.

    for step in script.steps(test):
        if isinstance(step, Clear): device.clear(step)
        elif isinstance(step, Draw): device.draw(step)
        else: step.check(device.read(step))

The target starts as transparent black, has the size `test.size`, and has its origin at the bottom left.
"""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from . import textures
from .compiler import Failure
from .gl_state import State, Texture, Vector
from .shader_test import ShaderTest
from .values import Number, parse_number, parse_type

FORMAT_OF_DATA = {"half": "e", "float": "f", "double": "d", "byte": "b", "ubyte": "B", "short": "h", "ushort": "H",
                  "int": "i", "uint": "I"}


@dataclass(frozen=True)
class Attribute:
    """The array that feeds one location of a vertex input."""

    name: str  # The input's name without an index, or its location in digits.
    slot: int  # How far past the input's first location: array elements and matrix columns count.
    scalar: str  # What the shader reads: float, double, int or uint.
    values: Sequence[Sequence[Number]]  # One to four numbers for each vertex.

    def padded(self, vertex: int) -> Sequence[Number]:
        return (*self.values[vertex], *(0, 0, 0, 1)[len(self.values[vertex]):])


@dataclass(frozen=True)
class Clear:
    color: Vector | None
    depth: float | None


@dataclass(frozen=True)
class Draw:
    state: State
    primitive: str  # GL_TRIANGLE_STRIP, GL_POINTS...
    first: int
    count: int
    instances: int
    attributes: Sequence[Attribute]

    def attribute(self, name: str, slot: int = 0, location: int = -1) -> Attribute:
        """What feeds one slot of the vertex input that has this name and first location."""
        for attribute in self.attributes:
            if attribute.name in (name.partition("[")[0], str(location)) and attribute.slot == slot:
                return attribute
        return Attribute(name, slot, "float", [self.state.attribute(name)] * (self.first + self.count))


@dataclass(frozen=True)
class Probe:
    """Every pixel of a rectangle must have one colour, or one depth."""

    x: int
    y: int
    width: int
    height: int
    expected: Vector  # RGBA, RGB, or a depth alone
    tolerance: Vector

    @property
    def of_depth(self) -> bool:
        return len(self.expected) == 1

    def check(self, pixels: bytes) -> None:
        """Takes the rectangle's pixels as RGBA8."""
        assert len(pixels) == 4 * self.width * self.height
        for channel, (expected, tolerance) in enumerate(zip(self.expected, self.tolerance)):
            middle, margin = int(min(max(expected, 0), 1) * 255), math.ceil(tolerance * 255)
            allowed = bytes(range(max(middle - margin, 0), min(middle + margin, 255) + 1))
            if wrong := pixels[channel::4].translate(None, allowed):
                index = pixels[channel::4].index(wrong[0])
                observed = tuple(round(value / 255, 3) for value in pixels[index * 4:index * 4 + 4])
                raise Failure(f"wrong result\nat ({self.x + index % self.width}, {self.y + index // self.width}): "
                              f"expected {self.expected}, observed {observed}")

    def check_in(self, image: bytes, width: int) -> None:
        """Takes the whole target as RGBA8, bottom row first."""
        starts = (4 * (y * width + self.x) for y in range(self.y, self.y + self.height))
        self.check(b"".join(image[start:start + 4 * self.width] for start in starts))

    def check_depth(self, depth: float) -> None:
        if abs(depth - self.expected[0]) >= 0.01:
            raise Failure(f"wrong depth\nat ({self.x}, {self.y}): expected {self.expected[0]}, observed {depth}")


Step = Clear | Draw | Probe


def vertex_data(test: ShaderTest) -> list[Attribute]:
    """The columns of `[vertex data]`, whose headings read `name[element]/data type/GLSL type or size/column`."""
    headings, *rows = [line.split() for line in test.lines("vertex data")] or [[]]
    attributes = []
    start = 0
    for heading in headings:
        name, data, shape, *column = heading.split("/")
        name, _, element = name.rstrip("]").partition("[")
        type = parse_type(shape) if not shape.isdigit() else replace(
            parse_type(data if data in ("int", "uint") else "float"), rows=int(shape))
        values = [[parse_number(text, FORMAT_OF_DATA[data]) for text in row[start:start + type.rows]] for row in rows]
        slot = int(element or 0) * type.columns + (int(column[0]) if column else 0)
        attributes.append(Attribute(name, slot, type.scalar, values))
        start += type.rows
    return attributes


def numbers_in(text: str) -> Vector:
    return tuple(parse_number(word, "d") for word in re.findall(r"[^\s(),;]+", text))


class Interpreter:
    """Each command is a method. It takes the command's numbers, or its text where the table says so."""

    def __init__(self, test: ShaderTest) -> None:
        self.width, self.height = test.size
        self.vertex_data = vertex_data(test)
        self.state = State()
        self.steps: list[Step] = []
        self.pending_clear = Clear(None, None)
        self.tolerance: Vector = (0.01,) * 4
        self.block_index = 0
        self.active_unit = 0

    def set(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)

    def set_clear(self, **changes: Any) -> None:
        self.pending_clear = replace(self.pending_clear, **changes)

    def uniform(self, text: str) -> None:
        type_name, name, *words = text.split()
        type = parse_type(type_name)
        numbers = [parse_number(word, type.format) for word in words] + [0] * 16
        self.state = self.state.with_uniform(name, numbers[:type.columns * type.rows], self.block_index)

    def ortho(self, numbers: Vector) -> None:
        left, right, bottom, top = numbers[:4] or (0, self.width, 0, self.height)
        self.set(projection=(2 / (right - left), 0, 0, 0, 0, 2 / (top - bottom), 0, 0, 0, 0, -1, 0,
                             (left + right) / (left - right), (bottom + top) / (bottom - top), 0, 1))

    def frustum(self, numbers: Vector) -> None:
        left, right, bottom, top, near, far = numbers
        self.set(projection=(
            2 * near / (right - left), 0, 0, 0, 0, 2 * near / (top - bottom), 0, 0,
            (right + left) / (right - left), (top + bottom) / (top - bottom), (far + near) / (near - far), -1,
            0, 0, 2 * far * near / (near - far), 0))

    def bind(self, unit: float, texture: Texture) -> None:
        self.active_unit = int(unit)
        self.set(textures={**self.state.textures, self.active_unit: texture})

    def texture_parameter(self, text: str) -> None:
        _, name, value = text.split(maxsplit=2)
        readers: dict[str, Callable[[str], Any]] = {
            "border_color": numbers_in, "lod_bias": float, "base_level": int, "max_level": int}
        texture = self.state.textures[self.active_unit]
        self.bind(self.active_unit, replace(texture, **{name: readers.get(name, str)(value)}))

    def draw_rectangle(self, numbers: Vector, instances: float = 1, in_pixels: bool = False) -> None:
        def corners(x: float, y: float, width: float, height: float) -> list[Vector]:
            return [(x, y), (x + width, y), (x, y + height), (x + width, y + height)]

        positions = corners(*numbers[:4])
        if in_pixels:
            positions = [(2 * x / self.width - 1, 2 * y / self.height - 1) for x, y in positions]
        attributes = [Attribute(name, 0, "float", positions) for name in ("piglit_vertex", "gl_Vertex", "0")]
        if len(numbers) == 8:
            attributes += [Attribute(name, 0, "float", corners(*numbers[4:]))
                           for name in ("piglit_texcoord", "gl_MultiTexCoord0")]
        self.steps.append(Draw(self.state, "GL_TRIANGLE_STRIP", 0, 4, int(instances), attributes))

    def draw_arrays(self, text: str) -> None:
        primitive, first, count, *instances = text.split()
        self.steps.append(Draw(self.state, primitive, int(first), int(count), int(instances[0]) if instances else 1,
                               self.vertex_data))

    def probe(self, rectangle: Sequence[float], expected: Vector) -> None:
        x, y, width, height = map(int, rectangle)
        self.steps.append(Probe(x, y, width, height, expected, self.tolerance))

    def scaled(self, fractions: Vector) -> list[float]:
        # The runner multiplies in single precision, where a product such as 0.7 * 250 is whole.
        return [round(fraction * (self.width, self.height)[index % 2], 4) for index, fraction in enumerate(fractions)]

    def probe_relative(self, numbers: Vector, channels: int) -> None:
        x, y = self.scaled(numbers[:2])
        self.probe((min(x, self.width - 1), min(y, self.height - 1), 1, 1), numbers[2:2 + channels])


def whole(numbers: Vector) -> list[int]:
    return [int(number) for number in numbers]


def colors(numbers: Vector) -> list[Vector]:
    return [numbers[start:start + 4] for start in range(0, len(numbers), 4)]


# Commands that take the rest of their line as text.
TEXT_COMMANDS: dict[str, Callable[[Interpreter, str], object]] = {
    "uniform": Interpreter.uniform,
    "texparameter": Interpreter.texture_parameter,
    "draw arrays": Interpreter.draw_arrays,
    "draw arrays instanced": Interpreter.draw_arrays,
    "enable": lambda it, text: it.set(enabled=it.state.enabled | {text}),
    "disable": lambda it, text: it.set(enabled=it.state.enabled - {text}),
    "depthfunc": lambda it, text: it.set(depth_function=text),
    "shade model": lambda it, text: it.set(flat_shading=text == "flat"),
    "provoking vertex": lambda it, text: it.set(first_vertex_provokes=text == "first"),
    "link success": lambda it, text: None,
    "hint": lambda it, text: None,
}

# Commands that take the numbers on the rest of their line.
NUMBER_COMMANDS: dict[str, Callable[[Interpreter, Vector], object]] = {
    "clear": lambda it, n: it.steps.append(it.pending_clear),
    "clear color": lambda it, n: it.set_clear(color=(*n, 0, 0, 0)[:4]),
    "clear depth": lambda it, n: it.set_clear(depth=n[0]),
    "tolerance": lambda it, n: setattr(it, "tolerance", n),
    "ubo array index": lambda it, n: setattr(it, "block_index", int(n[0])),
    "block array index": lambda it, n: setattr(it, "block_index", int(n[0])),
    "ortho": Interpreter.ortho,
    "frustum": Interpreter.frustum,
    "clip plane": lambda it, n: it.set(clip_planes={**it.state.clip_planes, int(n[0]): n[1:5]}),
    "color": lambda it, n: it.set(current={**it.state.current, "gl_Color": n}),
    "texcoord": lambda it, n: it.set(current={**it.state.current, f"gl_MultiTexCoord{int(n[0])}": n[1:]}),
    "draw rect": lambda it, n: it.draw_rectangle(n[:4]),
    "draw rect tex": lambda it, n: it.draw_rectangle(n[:8]),
    "draw rect ortho": lambda it, n: it.draw_rectangle(n[:4], in_pixels=True),
    "draw instanced rect": lambda it, n: it.draw_rectangle(n[1:5], n[0]),
    "draw instanced rect ortho": lambda it, n: it.draw_rectangle(n[1:5], n[0], in_pixels=True),
    "probe rgba": lambda it, n: it.probe((*n[:2], 1, 1), n[2:6]),
    "probe rgb": lambda it, n: it.probe((*n[:2], 1, 1), n[2:5]),
    "probe depth": lambda it, n: it.probe((*n[:2], 1, 1), n[2:3]),
    "probe rect rgba": lambda it, n: it.probe(n[:4], n[4:8]),
    "probe all rgba": lambda it, n: it.probe((0, 0, it.width, it.height), n[:4]),
    "probe warn all rgba": lambda it, n: it.probe((0, 0, it.width, it.height), n[:4]),
    "probe all rgb": lambda it, n: it.probe((0, 0, it.width, it.height), n[:3]),
    "relative probe rgba": lambda it, n: it.probe_relative(n, 4),
    "relative probe rgb": lambda it, n: it.probe_relative(n, 3),
    "relative probe rect rgba": lambda it, n: it.probe(it.scaled(n[:4]), n[4:8]),
    "relative probe rect rgb": lambda it, n: it.probe(it.scaled(n[:4]), n[4:7]),
    "texture rgbw": lambda it, n: it.bind(n[0], textures.quadrants(*whole(n[1:3]))),
    "texture rgbw 1D": lambda it, n: it.bind(n[0], textures.strip()),
    "texture rgbw 3D": lambda it, n: it.bind(n[0], textures.cube_of_colors()),
    "texture rgbw 1DArray": lambda it, n: it.bind(n[0], textures.layers("1DArray", int(n[1]), 1, int(n[2]))),
    "texture rgbw 2DArray": lambda it, n: it.bind(n[0], textures.layers("2DArray", *whole(n[1:4]))),
    "texture miptree": lambda it, n: it.bind(n[0], textures.mipmaps()),
    "texture checkerboard": lambda it, n: it.bind(n[0], textures.tiles(
        int(n[2]), int(n[3]), int(n[2]) // 2, int(n[3]) // 2, [n[4:8], n[8:12], n[8:12], n[4:8]])),
    "texture quads": lambda it, n: it.bind(n[0], textures.tiles(
        int(n[2]), int(n[3]), int(n[4]), int(n[5]), colors(n[6:22]))),
    "texture shadow1D": lambda it, n: it.bind(n[0], textures.depth_ramp("1D", int(n[1]), 1, 1)),
    "texture shadow2D": lambda it, n: it.bind(n[0], textures.depth_ramp("2D", int(n[1]), int(n[2]), 1)),
    "texture shadowRect": lambda it, n: it.bind(n[0], textures.depth_ramp("Rect", int(n[1]), int(n[2]), 1)),
    "texture shadow1DArray": lambda it, n: it.bind(n[0], textures.depth_ramp("1DArray", int(n[1]), 1, int(n[2]))),
    "texture shadow2DArray": lambda it, n: it.bind(n[0], textures.depth_ramp("2DArray", *whole(n[1:4]))),
}


def alternatives(names: Sequence[str]) -> str:
    return "|".join(sorted(names, key=len, reverse=True))


# A command that takes numbers is not followed by a word: `draw rect patch` is not `draw rect`.
COMMAND = re.compile(rf"({alternatives(list(TEXT_COMMANDS))})\b\s*(.*)"
                     rf"|({alternatives(list(NUMBER_COMMANDS))})\b(?!\s*[a-zA-Z])(.*)")


def unsupported(test: ShaderTest) -> str | None:
    """A cause to leave the test out, if it has a command that this module does not follow."""
    for command in test.commands:
        if not COMMAND.match(command):
            words = itertools.takewhile(lambda word: word.isalpha() and word.islower(), command.split())
            return f"uses the command `{' '.join(words)}`"
    return None


def execute(interpreter: Interpreter, command: str) -> None:
    found = COMMAND.match(command)
    assert found, command
    if found[1]:
        TEXT_COMMANDS[found[1]](interpreter, found[2])
    else:
        NUMBER_COMMANDS[found[3]](interpreter, numbers_in(found[4]))


def steps(test: ShaderTest) -> list[Step]:
    interpreter = Interpreter(test)
    for command in test.commands:
        execute(interpreter, command)
    return interpreter.steps
