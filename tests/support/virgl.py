"""Draws TGSI text with virglrenderer, in this process, through its command stream."""

import ctypes
import os
import struct
import tempfile
from array import array
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from itertools import chain

from tests.conformance.compiler import Failure
from tests.conformance.gl_state import State, Texture, Vector

USE_EGL, USE_SURFACELESS = 1, 8
CONTEXT = 1


class Command(IntEnum):
    CREATE = 1
    BIND = 2
    DESTROY = 3
    VIEWPORT = 4
    FRAMEBUFFER = 5
    VERTEX_BUFFERS = 6
    CLEAR = 7
    DRAW = 8
    SAMPLER_VIEWS = 10
    CONSTANTS = 12
    SAMPLER_STATES = 18
    CLIP_PLANES = 23
    UNIFORM_BUFFER = 27
    BIND_SHADER = 31


class Object(IntEnum):
    NONE = 0
    BLEND = 1
    RASTERIZER = 2
    DEPTH_STENCIL = 3
    SHADER = 4
    VERTEX_ELEMENTS = 5
    SAMPLER_VIEW = 6
    SAMPLER_STATE = 7
    SURFACE = 8


class Bind(IntEnum):
    DEPTH = 1
    RENDER_TARGET = 2
    SAMPLER_VIEW = 8
    VERTEX_BUFFER = 16
    CONSTANT_BUFFER = 64


SHADOW_FORMAT, DEPTH_FORMAT, FLOAT_FORMAT, BYTE_FORMAT, COLOR_FORMAT = 16, 18, 31, 64, 67
ATTRIBUTE_FORMATS = {"float": 31, "uint": 196, "int": 200}
STAGES = {"vert": 0, "frag": 1, "geom": 2}
TARGETS = {"buffer": 0, "1D": 1, "2D": 2, "3D": 3, "Rect": 5, "1DArray": 6, "2DArray": 7}
PRIMITIVES = ["POINTS", "LINES", "LINE_LOOP", "LINE_STRIP", "TRIANGLES", "TRIANGLE_STRIP", "TRIANGLE_FAN", "QUADS",
              "QUAD_STRIP", "POLYGON", "LINES_ADJACENCY", "LINE_STRIP_ADJACENCY", "TRIANGLES_ADJACENCY",
              "TRIANGLE_STRIP_ADJACENCY"]
FUNCTIONS = ["never", "less", "equal", "lequal", "greater", "notequal", "gequal", "always"]
WRAPS = ["repeat", "clamp", "clamp_to_edge", "clamp_to_border", "mirrored_repeat"]
CHANNELS = ["red", "green", "blue", "alpha", "zero", "one"]
DEPTH_MODES = {"luminance": (0, 0, 0, 5), "intensity": (0, 0, 0, 0), "alpha": (4, 4, 4, 0), "red": (0, 4, 4, 5)}
# With this flag a target keeps OpenGL's way up, and its rows are read from the top.
Y_0_TOP = 1


def words(*values: int) -> bytes:
    return struct.pack(f"{len(values)}I", *values)


def floats(*values: float) -> bytes:
    return struct.pack(f"{len(values)}f", *values)


class Renderer:
    """The library and its one context. It reports most faults only by printing, so any output is a failure."""

    def __init__(self) -> None:
        os.environ |= {"LP_NUM_THREADS": "0", "MESA_SHADER_CACHE_DISABLE": "true", "GALLIUM_DRIVER": "llvmpipe"}
        self.library = ctypes.CDLL("libvirglrenderer.so.1")
        self.log = tempfile.TemporaryFile()
        self.callbacks = (ctypes.c_size_t * 8)(1)
        self.handles = 0
        self.quietly("init", self.callbacks, USE_EGL | USE_SURFACELESS, self.callbacks)
        self.quietly("context_create", CONTEXT, 4, b"test")

    def quietly(self, name: str, *arguments: object) -> tuple[int, str]:
        """The function's result, and what it printed."""
        saved = os.dup(2)
        os.dup2(self.log.fileno(), 2)
        status: int = getattr(self.library, f"virgl_renderer_{name}")(*arguments)
        os.dup2(saved, 2)
        os.close(saved)
        self.log.seek(0)
        printed = self.log.read().decode(errors="replace")
        self.log.seek(0)
        self.log.truncate()
        return status, printed

    def call(self, name: str, *arguments: object) -> None:
        status, printed = self.quietly(name, *arguments)
        # It says this of gl_ClipVertex as a geometry input, and then passes that on like any varying.
        if status or printed.replace("unhandled input semantic: e\n", ""):
            # A context that has seen an error refuses all that follows.
            self.quietly("context_destroy", CONTEXT)
            self.quietly("context_create", CONTEXT, 4, b"test")
            errors = [line for line in printed.splitlines() if "error" in line.lower()] or [f"{name} gave {status}"]
            raise Failure(f"virglrenderer: {errors[0]}\n{printed}")

    def new_handle(self) -> int:
        self.handles += 1
        return self.handles


@cache
def renderer() -> Renderer:
    return Renderer()


class Device:
    """One program and its targets, which like its textures hold RGBA8 or floats. Use it in a `with` statement."""

    def __init__(self, shaders: dict[str, str], size: tuple[int, int], float_targets: int = 0) -> None:
        self.renderer = renderer()
        self.shaders = shaders
        self.width, self.height = size
        self.formats = [FLOAT_FORMAT] * float_targets or [COLOR_FORMAT]
        self.stream = bytearray()
        self.resources: list[int] = []
        self.objects: list[tuple[Object, int]] = []

    def __enter__(self) -> "Device":
        self.renderer.quietly("force_ctx_0")  # The process may have made a context of its own current.
        self.colors = [self.resource("2D", format, Bind.RENDER_TARGET, self.width, self.height, flags=Y_0_TOP)
                       for format in self.formats]
        self.depth = self.resource("2D", DEPTH_FORMAT, Bind.DEPTH, self.width, self.height, flags=Y_0_TOP)
        surfaces = [self.create(Object.SURFACE, words(resource, format, 0, 0))
                    for resource, format in ((self.depth, DEPTH_FORMAT), *zip(self.colors, self.formats))]
        self.command(Command.FRAMEBUFFER, words(len(self.colors), *surfaces))
        self.command(Command.VIEWPORT, words(0) + floats(self.width / 2, self.height / 2, 0.5) * 2)
        self.bind(Object.BLEND, words(0, 0, *[15 << 27] * 8))
        for stage, number in STAGES.items():
            handle = self.shader(number, self.shaders[stage]) if stage in self.shaders else 0
            self.command(Command.BIND_SHADER, words(handle, number))
        self.clear((0, 0, 0, 0), 1)
        return self

    def __exit__(self, *_: object) -> None:
        self.stream.clear()
        for kind, handle in self.objects:
            self.command(Command.DESTROY, words(handle), kind)
        self.renderer.quietly("submit_cmd", bytes(self.stream), CONTEXT, len(self.stream) // 4)
        for resource in self.resources:
            self.renderer.quietly("resource_unref", resource)

    def command(self, command: Command, payload: bytes, kind: Object = Object.NONE) -> None:
        self.stream += words(command | kind << 8 | len(payload) // 4 << 16) + payload

    def submit(self) -> None:
        stream, self.stream = bytes(self.stream), bytearray()
        self.renderer.call("submit_cmd", stream, CONTEXT, len(stream) // 4)

    def create(self, kind: Object, payload: bytes) -> int:
        handle = self.renderer.new_handle()
        self.objects.append((kind, handle))
        self.command(Command.CREATE, words(handle) + payload, kind)
        return handle

    def bind(self, kind: Object, payload: bytes) -> None:
        self.command(Command.BIND, words(self.create(kind, payload)), kind)

    def shader(self, stage: int, text: str) -> int:
        """A command holds under 256 KB, so a long text goes in pieces."""
        piece, continues = 1 << 17, 1 << 31
        data = text.encode().ljust(len(text) // 4 * 4 + 4, b"\0")
        handle = self.create(Object.SHADER, words(stage, len(text) + 1, len(text), 0) + data[:piece])
        for start in range(piece, len(data), piece):
            self.command(Command.CREATE, words(handle, stage, continues | start, len(text), 0)
                         + data[start:start + piece], Object.SHADER)
        return handle

    def resource(self, target: str, format: int, bind: Bind, width: int, height: int = 1, depth: int = 1,
                 levels: int = 1, flags: int = 0) -> int:
        handle = self.renderer.new_handle()
        shape = (1, depth) if target.endswith("Array") else (depth, 1)
        self.renderer.call("resource_create",
                           words(handle, TARGETS[target], format, bind, width, height, *shape, levels - 1, 0, flags),
                           None, 0)
        self.renderer.quietly("ctx_attach_resource", CONTEXT, handle)
        self.resources.append(handle)
        return handle

    def transfer(self, direction: str, resource: int, level: int, box: Sequence[int], data: bytes) -> bytes:
        memory = ctypes.create_string_buffer(data, len(data))
        vector = (ctypes.c_size_t * 2)(ctypes.addressof(memory), len(data))
        self.renderer.call(f"transfer_{direction}_iov", resource, CONTEXT, level, 0, 0, words(0, 0, 0, *box),
                           ctypes.c_uint64(0), vector, 1)
        return memory.raw

    def buffer(self, bind: Bind, data: bytes) -> int:
        resource = self.resource("buffer", BYTE_FORMAT, bind, len(data))
        self.transfer("write", resource, 0, (len(data), 1, 1), data)
        return resource

    def clear(self, color: Vector | None, depth: float | None) -> None:
        buffers = (depth is not None) | (color is not None) * ((1 << len(self.colors)) - 1) << 2
        self.command(Command.CLEAR, words(buffers) + floats(*color or (0, 0, 0, 0)) + struct.pack("d", depth or 0)
                     + words(0))

    def set_constants(self, stage: str, data: bytes) -> None:
        self.command(Command.CONSTANTS, words(STAGES[stage], 0) + data)

    def set_block(self, stage: str, index: int, data: bytes) -> None:
        resource = self.buffer(Bind.CONSTANT_BUFFER, data)
        self.command(Command.UNIFORM_BUFFER, words(STAGES[stage], index, 0, len(data), resource))

    def set_texture(self, stage: str, index: int, texture: Texture) -> None:
        format = SHADOW_FORMAT if texture.shadow else self.formats[0]
        resource = self.resource(texture.target, format, Bind.SAMPLER_VIEW, texture.width, texture.height,
                                 texture.depth, len(texture.levels))
        for level, texels in enumerate(texture.levels):
            data = (array("H", (round(texel[0] * 0xFFFF) for texel in texels)).tobytes() if texture.shadow
                    else texture.level_bytes(level) if format == COLOR_FORMAT else floats(*chain(*texels)))
            self.transfer("write", resource, level,
                          (max(texture.width >> level, 1), max(texture.height >> level, 1), texture.depth), data)
        swizzle = DEPTH_MODES[texture.depth_mode] if texture.shadow else (CHANNELS.index(texture.swizzle_r), 1, 2, 3)
        layers = texture.depth if texture.target.endswith("Array") else 1
        view = self.create(Object.SAMPLER_VIEW, words(
            resource, format | TARGETS[texture.target] << 24, layers - 1 << 16,
            texture.base_level | min(texture.max_level, len(texture.levels) - 1) << 8,
            sum(channel << 3 * place for place, channel in enumerate(swizzle))))
        self.command(Command.SAMPLER_VIEWS, words(STAGES[stage], index, view))

        mipmaps = texture.min.endswith("_linear") if "mipmap" in texture.min else 2
        state = (WRAPS.index(texture.wrap_s) | WRAPS.index(texture.wrap_t) << 3 | WRAPS.index(texture.wrap_r) << 6
                 | texture.min.startswith("linear") << 9 | mipmaps << 11 | (texture.mag == "linear") << 13
                 | texture.shadow << 15 | FUNCTIONS.index(texture.compare_func) << 16)
        sampler = self.create(Object.SAMPLER_STATE,
                              words(state) + floats(texture.lod_bias, -1000, 1000, *texture.border_color))
        self.command(Command.SAMPLER_STATES, words(STAGES[stage], index, sampler))

    def set_attributes(self, arrays: Sequence[tuple[str, bytes]]) -> None:
        """For each location: the kind of scalar, and four of them for each vertex."""
        self.bind(Object.VERTEX_ELEMENTS,
                  b"".join(words(0, 0, index, ATTRIBUTE_FORMATS[scalar]) for index, (scalar, _) in enumerate(arrays)))
        self.command(Command.VERTEX_BUFFERS,
                     b"".join(words(16, 0, self.buffer(Bind.VERTEX_BUFFER, data)) for _, data in arrays))

    def set_state(self, state: State) -> None:
        planes = sum(1 << index for index in range(8)
                     if {f"GL_CLIP_PLANE{index}", f"GL_CLIP_DISTANCE{index}"} & state.enabled)
        depth_clip, counterclockwise, half_pixel_center = 1 << 1, 1 << 15, 1 << 29
        switches = (state.flat_shading | state.first_vertex_provokes << 4
                    | ("GL_VERTEX_PROGRAM_TWO_SIDE" in state.enabled) << 5
                    | ("GL_PROGRAM_POINT_SIZE" in state.enabled) << 24
                    | depth_clip | counterclockwise | half_pixel_center)
        self.bind(Object.RASTERIZER, words(switches) + floats(1) + words(0, planes << 24) + floats(1, 0, 0, 0))
        test = 3 | FUNCTIONS.index(state.depth_function[3:].lower()) << 2 if "GL_DEPTH_TEST" in state.enabled else 0
        self.bind(Object.DEPTH_STENCIL, words(test, 0, 0, 0))
        self.command(Command.CLIP_PLANES,
                     b"".join(floats(*state.clip_planes.get(index, (0, 0, 0, 0))) for index in range(8)))

    def draw(self, primitive: str, first: int, count: int, instances: int = 1) -> None:
        self.command(Command.DRAW, words(first, count, PRIMITIVES.index(primitive[3:]), 0, instances, 0, 0, 0, 0, 0,
                                         0xFFFFFFFF, 0))
        self.submit()

    def read(self, target: int) -> bytes:
        """All of `depth` or of one of `colors`, bottom row first."""
        self.submit()
        row = self.width * (16 if target != self.depth and FLOAT_FORMAT in self.formats else 4)
        data = self.transfer("read", target, 0, (self.width, self.height, 1), bytes(row * self.height))
        return b"".join(data[start:start + row] for start in range(len(data) - row, -1, -row))
