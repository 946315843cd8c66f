"""One draw or dispatch, described by the names in the source, so that OpenGL and Vulkan can both run it."""

import math
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tests.conformance.compiler import Failure
from tests.conformance.values import Number

# A strip that covers the target.
QUAD = ((-1, -1), (1, -1), (-1, 1), (1, 1))

# Neither driver's own cache or threads may colour a result or a timing.
MESA_ENVIRONMENT = {"MESA_SHADER_CACHE_DISABLE": "true", "LP_NUM_THREADS": "0"}


@dataclass(frozen=True)
class Texture:
    """RGBA32F texels, or depths that are compared by less-or-equal."""

    size: tuple[int, int, int]  # The last is the slices, the layers, or 6 for a cube.
    levels: Sequence[Sequence[float]]  # The floats of each level, bottom row first.
    kind: str = "2D"  # 1D, 2D, 3D, Cube, 2DArray or 2DRect
    linear: bool = False  # Filters within the nearest level.
    repeat: bool = False  # Otherwise clamps to the edge.
    shadow: bool = False
    storage: bool = False  # An `rgba32f` image, which comes back in the result.

    def level_size(self, level: int) -> tuple[int, int, int]:
        width, height, depth = (max(length >> level, 1) for length in self.size)
        return width, height, depth if self.kind == "3D" else self.size[2]


@dataclass(frozen=True)
class Scene:
    """Whatever a program needs and the scene does not name is zero. Colour starts at 0, and depth at 1."""

    # For each vertex, the numbers of the input: one to four, or all of a matrix or an array.
    attributes: Mapping[str, Sequence[Sequence[Number]]] = field(default_factory=dict)
    # Uniforms in or out of blocks, by their names in the reflection; an array's elements one at a time.
    uniforms: Mapping[str, Sequence[Number]] = field(default_factory=dict)
    buffers: Mapping[str, bytes] = field(default_factory=dict)  # Uniform, storage and push constant blocks.
    textures: Mapping[str, Texture] = field(default_factory=dict)

    size: tuple[int, int] = (4, 4)
    attachments: int = 1
    depth_test: bool = False
    primitive: str = "triangle_strip"  # One of PRIMITIVES.
    vertices: int = 4
    first_vertex: int = 0
    instances: int = 1
    first_instance: int = 0
    patch_vertices: int = 3
    captures: Sequence[int] = ()  # The size of each transform feedback buffer.
    groups: tuple[int, int, int] = (1, 1, 1)  # For a compute shader.


# Each primitive's number in OpenGL, and in Vulkan.
PRIMITIVES = {
    "points": (0, 0), "lines": (1, 1), "line_strip": (3, 2), "triangles": (4, 3), "triangle_strip": (5, 4),
    "triangle_fan": (6, 5), "lines_adjacency": (10, 6), "triangles_adjacency": (12, 8), "patches": (14, 10),
}


def floats(data: bytes) -> list[float]:
    return array("f", data).tolist()


@dataclass
class Result:
    width: int
    colors: list[list[float]] = field(default_factory=list)  # RGBA for each attachment, in the order of memory.
    depths: list[float] = field(default_factory=list)
    buffers: dict[Any, bytes] = field(default_factory=dict)  # Storage blocks and images, by their keys in the scene.
    captures: list[bytes] = field(default_factory=list)
    seconds: float = 0  # On Vulkan, the processor time to make the pipeline and run it.

    def pixel(self, x: int, y: int, attachment: int = 0) -> tuple[float, ...]:
        start = 4 * (y * self.width + x)
        return tuple(self.colors[attachment][start:start + 4])


def displayed(channel: float) -> float:
    return 0 if math.isnan(channel) else min(max(channel, 0), 1)


def differing_pixels(first: Sequence[float], second: Sequence[float], tolerance: float) -> list[int]:
    """The pixels that a screen would show differently."""
    return sorted({index // 4 for index, (one, other) in enumerate(zip(first, second, strict=True))
                   if one != other and abs(displayed(one) - displayed(other)) > tolerance})


def compare(ours: Result, theirs: Result, tolerance: float = 2 / 255, share: float = 0) -> None:
    """Fails if more than a share of the pixels differ in a colour, or any does in depth."""
    for attachment, (first, second) in enumerate(zip(ours.colors, theirs.colors, strict=True)):
        wrong = differing_pixels(first, second, tolerance)
        if len(wrong) > share * len(first) / 4:
            y, x = divmod(wrong[0], ours.width)
            raise Failure(f"{len(wrong)} of {len(first) // 4} pixels differ\nat ({x}, {y}): "
                          f"{ours.pixel(x, y, attachment)}, expected {theirs.pixel(x, y, attachment)}")
    for index, (one, other) in enumerate(zip(ours.depths, theirs.depths, strict=True)):
        if abs(one - other) > 1e-4:
            raise Failure(f"the depths differ\nat {divmod(index, ours.width)[::-1]}: {one}, expected {other}")
