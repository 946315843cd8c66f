"""The OpenGL state that a test's commands set, and the built-in uniforms that show it to a shader."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .compiler import Reflection
from .values import Number, parse_type, store

Vector = tuple[float, ...]

# Outside an array of blocks, a uniform has its latest value, whichever element the commands had chosen.
ANY_BLOCK = -1

IDENTITY: Vector = tuple(float(row == column) for column in range(4) for row in range(4))


@dataclass(frozen=True)
class Texture:
    """Filters, wraps and comparisons are OpenGL's names in lower case, as in `nearest_mipmap_nearest`."""

    target: str  # 1D, 2D, 3D, Rect, 1DArray or 2DArray
    width: int
    height: int
    depth: int  # The slices of a 3D texture, or the layers of either kind of array.
    # The texels of each level, bottom row first: RGBA in [0, 1], or one depth where `shadow` is set.
    levels: tuple[tuple[Vector, ...], ...]
    shadow: bool = False
    min: str = "nearest"
    mag: str = "nearest"
    wrap_s: str = "clamp_to_edge"
    wrap_t: str = "clamp_to_edge"
    wrap_r: str = "repeat"
    border_color: Vector = (0, 0, 0, 0)
    compare_func: str = "greater"
    depth_mode: str = "luminance"
    swizzle_r: str = "red"
    lod_bias: float = 0
    base_level: int = 0
    max_level: int = 1000

    def level_bytes(self, level: int) -> bytes:
        """A level of a colour texture as RGBA8, which is how OpenGL stores it."""
        return bytes(round(min(max(channel, 0), 1) * 255) for texel in self.levels[level] for channel in texel)


def transpose(matrix: Vector) -> Vector:
    return tuple(matrix[row * 4 + column] for column in range(4) for row in range(4))


def invert(matrix: Vector) -> Vector:
    """Gauss-Jordan elimination."""
    rows = [[*matrix[index * 4:index * 4 + 4], *IDENTITY[index * 4:index * 4 + 4]] for index in range(4)]
    for index in range(4):
        rows[index:] = sorted(rows[index:], key=lambda row: -abs(row[index]))
        pivot = [value / rows[index][index] for value in rows[index]]
        rows = [[value - row[index] * scale for value, scale in zip(row, pivot)] for row in rows]
        rows[index] = pivot
    return tuple(value for row in rows for value in row[4:])


def elements(uniform: dict[str, Any]) -> list[str]:
    """The name of each element of a uniform in the reflection: `a[0]`, `a[1]`... or just `a`."""
    name: str = uniform["name"]
    if not name.endswith("[0]"):
        return [name]
    return [f"{name[:-3]}[{index}]" for index in range(uniform["array_size"])]


def flatten(initializer: Any) -> list[Number]:
    if isinstance(initializer, list):
        return [number for part in initializer for number in flatten(part)]
    return [float(initializer) if isinstance(initializer, str) else initializer]


@dataclass(frozen=True)
class State:
    """A snapshot. Nothing in it changes, so draws that share a part share the object."""

    # Numbers by name and by the element of the block array, which is 0 elsewhere. A last `[0]` is left off names.
    uniforms: dict[tuple[str, int], Sequence[Number]] = field(default_factory=dict)
    textures: dict[int, Texture] = field(default_factory=dict)  # by unit
    enabled: frozenset[str] = frozenset()  # GL_CLIP_PLANE0, GL_DEPTH_TEST, GL_VERTEX_PROGRAM_TWO_SIDE...
    clip_planes: dict[int, Vector] = field(default_factory=dict)
    projection: Vector = IDENTITY  # Column by column. The other matrices stay the identity.
    current: dict[str, Vector] = field(default_factory=lambda: {"gl_Color": (1, 1, 1, 1), "gl_Normal": (0, 0, 1, 1)})
    flat_shading: bool = False
    first_vertex_provokes: bool = False
    depth_function: str = "GL_LESS"

    def with_uniform(self, name: str, numbers: Sequence[Number], block_index: int = 0) -> "State":
        return replace(self, uniforms=self.uniforms | {(name.removesuffix("[0]"), index): numbers
                                                       for index in (block_index, ANY_BLOCK)})

    def attribute(self, name: str) -> Vector:
        """The value of a vertex input that no array feeds."""
        return self.current.get(name, (0, 0, 0, 1))

    def built_in(self, name: str) -> Sequence[Number] | None:
        """A built-in uniform, or None for one that no command sets and whose default is not kept here."""
        if found := re.fullmatch(r"gl_(\w+?)Matrix(Inverse)?(Transpose)?(\[\d+\])?", name):
            if found[1] == "Normal":
                return (1, 0, 0, 0, 1, 0, 0, 0, 1)
            matrix = self.projection if "Projection" in found[1] else IDENTITY
            matrix = invert(matrix) if found[2] else matrix
            return transpose(matrix) if found[3] else matrix
        if found := re.fullmatch(r"gl_ClipPlane\[(\d+)\]", name):
            return self.clip_planes.get(int(found[1]), (0, 0, 0, 0))
        return {"gl_DepthRange.near": (0,), "gl_DepthRange.far": (1,), "gl_DepthRange.diff": (1,),
                "gl_LightModel.ambient": (0.2, 0.2, 0.2, 1), "gl_NormalScale": (1,), "gl_NumSamples": (1,)}.get(name)

    def uniform(self, name: str, block_index: int = ANY_BLOCK) -> Sequence[Number] | None:
        """The numbers of a uniform or of one element of it, column by column; None if nothing set it."""
        if name.startswith("gl_"):
            return self.uniforms.get((name.removesuffix("[0]"), 0)) or self.built_in(name)
        name = name.removesuffix("[0]")
        return self.uniforms.get((name, block_index), self.uniforms.get((name, 0)) if block_index < 0 else None)

    def values(self, uniform: dict[str, Any], block_index: int = ANY_BLOCK) -> list[Sequence[Number]]:
        """The numbers of each element of a uniform in the reflection: as set, else as initialised, else zero."""
        type = parse_type(uniform["type"])
        count = type.columns * type.rows
        initial = flatten(uniform.get("initializer", []))
        return [self.uniform(name, block_index) or initial[index * count:(index + 1) * count] or [0] * count
                for index, name in enumerate(elements(uniform))]

    def block_bytes(self, reflection: Reflection, index: int) -> bytes:
        """The contents of `reflection["uniform_blocks"][index]`."""
        block = reflection["uniform_blocks"][index]
        name = block["name"].partition("[")[0]
        siblings = [number for number, other in enumerate(reflection["uniform_blocks"])
                    if number == index or other["name"].startswith(f"{name}[")]
        element_of_array = siblings.index(index) if len(siblings) > 1 else ANY_BLOCK
        memory = bytearray(block["size"])
        for uniform in reflection["uniforms"]:
            if uniform["block"] in siblings and not uniform.get("push_constant"):
                for element, numbers in enumerate(self.values(uniform, element_of_array)):
                    store(memory, uniform["offset"] + element * uniform["array_stride"], parse_type(uniform["type"]),
                          numbers, uniform["matrix_stride"], uniform["row_major"])
        return bytes(memory)
