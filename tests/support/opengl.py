"""Compiles, queries and runs GLSL on llvmpipe: the reference for what a program means under OpenGL's rules."""

import ctypes
import re
import string
from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from tests.conformance.compiler import Failure, Reflection, first_error
from tests.conformance.gl_state import State, elements
from tests.conformance.values import SCALARS, Number, pack, parse_type

from .gl_api import enumerants, gl, integers, use_context
from .scene import PRIMITIVES, Result, Scene, Texture, floats

STAGE_NAMES = {"vert": "VERTEX", "tesc": "TESS_CONTROL", "tese": "TESS_EVALUATION", "geom": "GEOMETRY",
               "frag": "FRAGMENT", "comp": "COMPUTE"}
SCALAR_NAMES = {"float": "FLOAT", "double": "DOUBLE", "int": "INT", "uint": "UNSIGNED_INT", "bool": "BOOL",
                "int64_t": "INT64", "uint64_t": "UNSIGNED_INT64"}
UNIFORM_SUFFIXES = {"float": "f", "double": "d", "int": "i", "uint": "ui", "bool": "i"}
TEXTURE_TARGETS = {"1D": "1D", "2D": "2D", "3D": "3D", "Cube": "CUBE_MAP", "2DArray": "2D_ARRAY", "2DRect": "RECTANGLE"}
FIXED_ARRAYS = {"gl_Vertex": ("Vertex", "VERTEX_ARRAY"), "gl_Color": ("Color", "COLOR_ARRAY"),
                "gl_MultiTexCoord": ("TexCoord", "TEXTURE_COORD_ARRAY")}

# Each list of Swizzle's reflection: its program interface, and the property behind each key.
MEMBER = {"type": "TYPE", "array_size": "ARRAY_SIZE", "block": "BLOCK_INDEX", "offset": "OFFSET",
          "array_stride": "ARRAY_STRIDE", "matrix_stride": "MATRIX_STRIDE", "row_major": "IS_ROW_MAJOR"}
BLOCK = {"binding": "BUFFER_BINDING", "size": "BUFFER_DATA_SIZE"}
VARIABLE = {"type": "TYPE", "array_size": "ARRAY_SIZE", "location": "LOCATION"}
INTERFACES = {
    "uniforms": ("UNIFORM", MEMBER | {"location": "LOCATION"}),
    "buffer_variables": ("BUFFER_VARIABLE", MEMBER),
    "uniform_blocks": ("UNIFORM_BLOCK", BLOCK),
    "storage_blocks": ("SHADER_STORAGE_BLOCK", BLOCK),
    "inputs": ("PROGRAM_INPUT", VARIABLE),
    "outputs": ("PROGRAM_OUTPUT", VARIABLE),
    "xfb_varyings": ("TRANSFORM_FEEDBACK_VARYING", {"type": "TYPE", "array_size": "ARRAY_SIZE", "offset": "OFFSET"}),
}


def constant(name: str) -> int:
    return enumerants()[name]


@cache
def type_names() -> dict[int, str]:
    """GLSL's name for each of OpenGL's type enumerants."""
    names = {constant("UNSIGNED_INT_ATOMIC_COUNTER"): "atomic_uint"}
    scalars = {name: scalar for scalar, name in SCALAR_NAMES.items()}
    words = {"MAP": "", "MULTISAMPLE": "MS"}
    for name, value in enumerants().items():
        if found := re.fullmatch(rf"({'|'.join(scalars)})(?:_(VEC\d|MAT\d(?:x\d)?))?(?:_ARB)?", name):
            scalar = scalars[found[1]]
            names[value] = SCALARS[scalar][0] + found[2].lower() if found[2] else scalar
        elif found := re.fullmatch(r"(INT_|UNSIGNED_INT_)?(SAMPLER|IMAGE)((_([123]D|CUBE|MAP|RECT|BUFFER|ARRAY|SHADOW"
                                   r"|MULTISAMPLE))+)", name):
            shape = "".join(words.get(word, word.title()) for word in found[3].split("_"))
            names[value] = (found[1] or "")[:1].lower() + found[2].lower() + shape
    return names


def strings(texts: Sequence[str]) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * len(texts))(*(text.encode("latin-1", "replace") for text in texts))


def size_type(value: int) -> ctypes.c_ssize_t:
    return ctypes.c_ssize_t(value)


def is_es(text: str) -> bool:
    return bool(re.search(r"#\s*version\s+(100|3\d0\s+es)", text))


def compile_shader(stage: str, text: str) -> int:
    """In the current context. Raises `Failure` with Mesa's log."""
    shader = gl.CreateShader(constant(f"{STAGE_NAMES[stage]}_SHADER"))
    gl.ShaderSource(shader, 1, strings([text]), None)
    gl.CompileShader(shader)
    if not gl.integer(gl.GetShaderiv, shader, gl.COMPILE_STATUS):
        log = gl.text(gl.GetShaderInfoLog, shader)
        raise Failure(f"Mesa cannot compile: {first_error(log)}\n{log}")
    return int(shader)


class Program:
    """A program that Mesa has compiled and linked. Raises `Failure` with Mesa's log if it will not."""

    def __init__(self, sources: Iterable[tuple[str, str]], *, xfb: Sequence[str] = (), xfb_separate: bool = False,
                 attributes: Mapping[str, int] = {}, separable: bool = False, es: bool | None = None) -> None:
        sources = list(sources)
        self.stages = {stage for stage, _ in sources}
        self.es = is_es(sources[0][1]) if es is None else es
        use_context(self.es)
        self.name = gl.CreateProgram()
        for stage, text in sources:
            self.attach(stage, text)
        for name, location in attributes.items():
            gl.BindAttribLocation(self.name, location, name.encode())
        gl.TransformFeedbackVaryings(self.name, len(xfb), strings(xfb),
                                     gl.SEPARATE_ATTRIBS if xfb_separate else gl.INTERLEAVED_ATTRIBS)
        gl.ProgramParameteri(self.name, gl.PROGRAM_SEPARABLE, separable)
        gl.LinkProgram(self.name)
        if not gl.integer(gl.GetProgramiv, self.name, gl.LINK_STATUS):
            log = gl.text(gl.GetProgramInfoLog, self.name)
            raise Failure(f"Mesa cannot link: {first_error(log)}\n{log}")

    def attach(self, stage: str, text: str) -> None:
        shader = compile_shader(stage, text)
        gl.AttachShader(self.name, shader)
        gl.DeleteShader(shader)

    def resource(self, interface: int, index: int, properties: Mapping[str, str]) -> dict[str, Any]:
        def query(property: str) -> int:
            return gl.integer(gl.GetProgramResourceiv, self.name, interface, index, 1, integers(constant(property)),
                              1, None)

        entry: dict[str, Any] = {key: query(property) for key, property in properties.items()}
        entry["name"] = gl.text(gl.GetProgramResourceName, self.name, interface, index)
        if "type" in entry:
            entry["type"] = type_names().get(entry["type"], "")
        if "row_major" in entry:
            entry["row_major"] = bool(entry["row_major"])
        if "block" in entry or "binding" in entry:
            entry["stages"] = [stage for stage, name in STAGE_NAMES.items() if query(f"REFERENCED_BY_{name}_SHADER")]
        return entry

    def reflection(self) -> Reflection:
        """Mesa's program interface queries, in the shape of Swizzle's reflection."""
        use_context(self.es)
        reflection = {}
        for key, (name, properties) in INTERFACES.items():
            count = gl.integer(gl.GetProgramInterfaceiv, self.name, constant(name), gl.ACTIVE_RESOURCES)
            reflection[key] = [self.resource(constant(name), index, properties) for index in range(count)]
        return reflection

    def run(self, scene: Scene) -> Result:
        """Draws or dispatches. Other state, such as `gl.Enable(gl.CLIP_PLANE0)`, is the caller's to set and undo."""
        return Run(self, scene).finish()


class Run:
    """The objects of one draw or dispatch."""

    def __init__(self, program: Program, scene: Scene) -> None:
        self.program = program
        self.scene = scene
        self.reflection = program.reflection()
        self.objects: list[tuple[str, int]] = []
        self.storage: dict[str, tuple[int, int]] = {}  # a buffer and its size
        self.images: dict[str, int] = {}
        gl.GetError()
        gl.UseProgram(program.name)
        self.set_uniforms()
        self.bind_blocks()

    def create(self, kind: str) -> int:
        name = gl.integer(getattr(gl, f"Gen{kind}s"), 1)
        self.objects.append((kind, name))
        return name

    def create_buffer(self, target: int, data: bytes) -> int:
        buffer = self.create("Buffer")
        gl.BindBuffer(target, buffer)
        gl.BufferData(target, size_type(len(data)), data, gl.STATIC_DRAW)
        return buffer

    @staticmethod
    def read_buffer(buffer: int, size: int) -> bytes:
        gl.BindBuffer(gl.COPY_READ_BUFFER, buffer)
        gl.MapBufferRange.restype = ctypes.c_void_p
        data = ctypes.string_at(gl.MapBufferRange(gl.COPY_READ_BUFFER, size_type(0), size_type(size), gl.MAP_READ_BIT),
                                size)
        gl.UnmapBuffer(gl.COPY_READ_BUFFER)
        return data

    def create_texture(self, texture: Texture) -> int:
        name, target = self.create("Texture"), constant(f"TEXTURE_{TEXTURE_TARGETS[texture.kind]}")
        gl.BindTexture(target, name)
        rank = {"1D": 1, "3D": 3, "2DArray": 3}.get(texture.kind, 2)
        storage, channels = (gl.DEPTH_COMPONENT32F, gl.DEPTH_COMPONENT) if texture.shadow else (gl.RGBA32F, gl.RGBA)
        getattr(gl, f"TexStorage{rank}D")(target, len(texture.levels), storage, *texture.size[:rank])
        faces = [gl.TEXTURE_CUBE_MAP_POSITIVE_X + face for face in range(6)] if texture.kind == "Cube" else [target]
        for level, texels in enumerate(texture.levels):
            for index, face in enumerate(faces):
                data = array("f", texels[index * len(texels) // len(faces):]).tobytes()
                getattr(gl, f"TexSubImage{rank}D")(face, level, *[0] * rank, *texture.level_size(level)[:rank],
                                                   channels, gl.FLOAT, data)
        filter = "LINEAR" if texture.linear else "NEAREST"
        parameters = {"MAG_FILTER": filter, "MIN_FILTER": filter + "_MIPMAP_NEAREST" * (len(texture.levels) > 1),
                      "COMPARE_MODE": "COMPARE_REF_TO_TEXTURE" if texture.shadow else "NONE",
                      **{f"WRAP_{axis}": "REPEAT" if texture.repeat else "CLAMP_TO_EDGE" for axis in "STR"}}
        for parameter, value in parameters.items():
            gl.TexParameteri(target, constant(f"TEXTURE_{parameter}"), constant(value))
        return name

    def set_uniform(self, location: int, type_name: str, numbers: Sequence[Number]) -> None:
        type = parse_type(type_name)
        suffix, data = UNIFORM_SUFFIXES[type.scalar], pack(type.format, numbers)
        if type.columns == 1:
            getattr(gl, f"Uniform{type.rows}{suffix}v")(location, 1, data)
        else:
            shape = type.rows if type.rows == type.columns else f"{type.columns}x{type.rows}"
            getattr(gl, f"UniformMatrix{shape}{suffix}v")(location, 1, False, data)

    def set_uniforms(self) -> None:
        unit = 0
        for uniform in self.reflection["uniforms"]:
            for name in elements(uniform) if uniform["location"] >= 0 else ():
                location = gl.GetUniformLocation(self.program.name, name.encode())
                if name in self.scene.uniforms:
                    self.set_uniform(location, uniform["type"], self.scene.uniforms[name])
                elif re.match("[iu]?(sampler|image)", uniform["type"]):
                    unit += 1
                    gl.Uniform1i(location, unit)
                    gl.ActiveTexture(gl.TEXTURE0 + unit)
                    if texture := self.scene.textures.get(name):
                        created = self.create_texture(texture)
                        if texture.storage:
                            self.images[name] = created
                            gl.BindImageTexture(unit, created, 0, True, 0, gl.READ_WRITE, gl.RGBA32F)
        gl.ActiveTexture(gl.TEXTURE0)

    def bind_blocks(self) -> None:
        state = State(uniforms={(name.removesuffix("[0]"), 0): value for name, value in self.scene.uniforms.items()})
        for index, block in enumerate(self.reflection["uniform_blocks"]):
            data = self.scene.buffers.get(block["name"]) or state.block_bytes(self.reflection, index)
            gl.UniformBlockBinding(self.program.name, index, index)
            gl.BindBufferBase(gl.UNIFORM_BUFFER, index, self.create_buffer(gl.UNIFORM_BUFFER, data))
        for index, block in enumerate(self.reflection["storage_blocks"]):
            data = self.scene.buffers.get(block["name"], bytes(block["size"]))
            if not self.program.es:  # ES has only the source's bindings.
                gl.ShaderStorageBlockBinding(self.program.name, index, index)
            buffer = self.create_buffer(gl.SHADER_STORAGE_BUFFER, data)
            gl.BindBufferBase(gl.SHADER_STORAGE_BUFFER, block["binding"] if self.program.es else index, buffer)
            self.storage[block["name"]] = buffer, len(data)

    def bind_attribute(self, variable: dict[str, Any]) -> None:
        name, type = variable["name"].removesuffix("[0]"), parse_type(variable["type"])
        if name not in self.scene.attributes:
            return
        for slot in range(type.columns * max(variable["array_size"], 1)):
            rows = [row[slot * type.rows:(slot + 1) * type.rows] for row in self.scene.attributes[name]]
            self.create_buffer(gl.ARRAY_BUFFER, b"".join(pack(type.format, row) for row in rows))
            location, count, scalar = variable["location"] + slot, len(rows[0]), constant(SCALAR_NAMES[type.scalar])
            if name == "gl_Normal":
                gl.EnableClientState(gl.NORMAL_ARRAY)
                gl.NormalPointer(scalar, 0, None)
            elif name.rstrip(string.digits) in FIXED_ARRAYS:
                function, state = FIXED_ARRAYS[name.rstrip(string.digits)]
                gl.ClientActiveTexture(gl.TEXTURE0 + (int(name[-1]) if function == "TexCoord" else 0))
                gl.EnableClientState(constant(state))
                getattr(gl, f"{function}Pointer")(count, scalar, 0, None)
            else:
                gl.EnableVertexAttribArray(location)
                if type.scalar == "float":
                    gl.VertexAttribPointer(location, count, scalar, False, 0, None)
                else:
                    (gl.VertexAttribLPointer if type.scalar == "double" else gl.VertexAttribIPointer)(
                        location, count, scalar, 0, None)

    def bind_target(self) -> None:
        width, height = self.scene.size
        gl.BindFramebuffer(gl.FRAMEBUFFER, self.create("Framebuffer"))
        colors = [gl.COLOR_ATTACHMENT0 + index for index in range(self.scene.attachments)]
        for attachment in [*colors, gl.DEPTH_ATTACHMENT]:
            shadow = attachment == gl.DEPTH_ATTACHMENT
            start = [1] * (width * height) if shadow else [0] * (4 * width * height)
            texture = self.create_texture(Texture((width, height, 1), [start], shadow=shadow))
            gl.FramebufferTexture2D(gl.FRAMEBUFFER, attachment, gl.TEXTURE_2D, texture, 0)
        gl.DrawBuffers(len(colors), integers(*colors))
        gl.Viewport(0, 0, width, height)
        (gl.Enable if self.scene.depth_test else gl.Disable)(gl.DEPTH_TEST)

    def read_pixels(self, format: int, channels: int) -> list[float]:
        pixels = ctypes.create_string_buffer(4 * channels * self.scene.size[0] * self.scene.size[1])
        gl.ReadPixels(0, 0, *self.scene.size, format, gl.FLOAT, pixels)
        return floats(pixels.raw)

    def draw(self, result: Result) -> None:
        scene = self.scene
        self.bind_target()
        gl.BindVertexArray(self.create("VertexArray"))
        for variable in self.reflection["inputs"]:
            self.bind_attribute(variable)
        if not self.program.es:
            gl.Enable(gl.PROGRAM_POINT_SIZE)
            gl.Enable(gl.POINT_SPRITE)
        gl.PatchParameteri(gl.PATCH_VERTICES, scene.patch_vertices)
        captures = [self.create_buffer(gl.TRANSFORM_FEEDBACK_BUFFER, bytes(size)) for size in scene.captures]
        for index, buffer in enumerate(captures):
            gl.BindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, index, buffer)

        # Capture must name the primitive that reaches it, and a draw that does not match does nothing.
        for captured in (gl.POINTS, gl.LINES, gl.TRIANGLES):
            if captures:
                gl.BeginTransformFeedback(captured)
            arguments = PRIMITIVES[scene.primitive][0], scene.first_vertex, scene.vertices, scene.instances
            gl.DrawArraysInstancedBaseInstance(*arguments, scene.first_instance)
            if captures:
                gl.EndTransformFeedback()
            if not (error := gl.GetError()):
                break
        else:
            raise Failure(f"Mesa cannot draw: error {error:#x}")

        result.captures = [self.read_buffer(buffer, size) for buffer, size in zip(captures, scene.captures)]
        result.depths = self.read_pixels(gl.DEPTH_COMPONENT, 1)
        for index in range(scene.attachments):
            gl.ReadBuffer(gl.COLOR_ATTACHMENT0 + index)
            result.colors.append(self.read_pixels(gl.RGBA, 4))

    def finish(self) -> Result:
        result = Result(self.scene.size[0])
        if error := gl.GetError():
            raise Failure(f"Mesa refuses the scene: error {error:#x}")
        if "comp" in self.program.stages:
            gl.DispatchCompute(*self.scene.groups)
        else:
            self.draw(result)
        gl.MemoryBarrier(-1)
        result.buffers = {name: self.read_buffer(*buffer) for name, buffer in self.storage.items()}
        for name, image in self.images.items():
            texels = ctypes.create_string_buffer(4 * len(self.scene.textures[name].levels[0]))
            gl.GetTextureImage(image, 0, gl.RGBA, gl.FLOAT, len(texels), texels)
            result.buffers[name] = texels.raw
        for kind, created in self.objects:
            getattr(gl, f"Delete{kind}s")(1, integers(created))
        return result
