"""Writes shaders that use every built-in that Swizzle's tables hold for a language."""

import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tests.paths import BUILD

STAGES = "vert tesc tese geom task mesh frag comp rgen rint rahit rchit rmiss rcall".split()
PROFILES = ("", "core", "compatibility", "es")

# ArgumentRule, in src/front/builtins.h.
CONSTANT, MEMORY, INTERPOLANT = 2, 32, 64

LAYOUTS = {
    "tesc": "layout(vertices = 3) out;",
    "tese": "layout(triangles) in;",
    "geom": "layout(points) in; layout(points, max_vertices = 4) out;",
    "comp": "layout(local_size_x = 2, local_size_y = 2) in;",
    "task": "layout(local_size_x = 1) in;",
    "mesh": "layout(local_size_x = 1) in; layout(triangles, max_vertices = 3, max_primitives = 1) out;",
}

# What must have one particular value, or else a location that the shader declares.
CONSTANTS = {"int": "0", "uint": "1u", "ivec2[4]": "ivec2[4](ivec2(0), ivec2(1), ivec2(2), ivec2(3))"}


@dataclass(frozen=True)
class Language:
    version: str  # What follows #version.
    stage: str = "frag"
    extensions: tuple[str, ...] = ()
    dialect: str = "opengl"

    def lines(self) -> list[str]:
        """A line for each overload, variable and constant."""
        number, _, profile = self.version.partition(" ")
        command = [str(BUILD / "tests/builtins/list_builtins"), self.dialect, str(STAGES.index(self.stage)), number,
                   str(PROFILES.index(profile)), *(f"GL_{name}" for name in self.extensions)]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()

    @property
    def es(self) -> bool:
        return self.version == "100" or self.version.endswith(" es")

    def header(self) -> list[str]:
        return [f"#version {self.version}", *(f"#extension GL_{name} : require" for name in self.extensions),
                *(["precision highp float;"] if self.es else []), LAYOUTS.get(self.stage, "")]


class Shader:
    """Gathers statements for `main`, with the globals that their arguments need."""

    def __init__(self, language: Language, lines: Iterable[str]) -> None:
        self.language = language
        self.globals: dict[str, str] = {}
        self.statements = [self.use(*line.split()) for line in lines]

    def declare(self, name: str, layout: str, rest: str) -> str:
        """`layout` has a gap for a number, and is left out where OpenGL does without."""
        needed = self.language.dialect == "vulkan" or re.search(r"atomic_uint|buffer ", rest)
        prefix = f"layout({layout.format(len(self.globals))}) " if needed else ""
        self.globals.setdefault(name, prefix + rest)
        return name

    def opaque(self, kind: str) -> str:
        name = f"the_{kind}"
        precision = "highp " if self.language.es else ""
        if kind == "atomic_uint":
            return self.declare(name, "binding = 0", f"uniform {kind} {name};")
        if "attachment" in kind:
            return self.declare(name, "location = {}", f"tileImageEXT {kind} {name};")
        image_format = {"ii": "r32i", "ui": "r32ui"}.get(kind[:2], "r32f")
        layout = f"layout({image_format}) " if "image" in kind else ""
        layout += "layout(input_attachment_index = 0) " if "subpass" in kind else ""
        return self.declare(name, "binding = {}", f"{layout}uniform {precision}{kind} {name};")

    def argument(self, rules: int, kind: str, local_name: str, locals_: list[str]) -> str:
        if re.search(r"sampler|image|subpass|attachment|atomic_uint|acceleration", kind):
            return self.opaque(kind)
        if kind == "string":
            return '"text"'
        if rules & CONSTANT:
            return CONSTANTS.get(kind, f"{kind}(1)")
        if rules & MEMORY:
            return self.declare(f"held_{kind}", "binding = {}", f"buffer Holds_{kind} {{ {kind} held_{kind}; }};")
        if rules & INTERPOLANT:
            flat = "flat " if re.match("[iu]", kind) else ""
            return self.declare(f"input_{kind}", "location = {}", f"{flat}in {kind} input_{kind};")
        initializer = "" if re.search(r"EXT|NV|\[", kind) else f" = {kind}(1)"
        locals_.append(f"{kind} {local_name}{initializer};")
        return local_name

    def use(self, name: str, result: str, *parameters: str) -> str:
        if name.startswith("gl_"):
            kind, bracket, _ = parameters[0].partition("[")
            value = name + ("[0]" if bracket else "")
            if "Per" in kind:
                return f"{{ vec4 value = {value}.gl_Position; }}" if result == "in" else ""
            if result == "out" and "LastFrag" not in name:
                return f"{value} = {kind}(0);"
            return f"{{ {kind} value = {value}; }}"
        locals_: list[str] = []
        arguments = [self.argument(int(rules), kind, f"a{index}", locals_)
                     for index, (rules, _, kind) in enumerate(parameter.partition(":") for parameter in parameters)]
        if re.search("[aA]tomic|Barrier", name) and "0" in arguments:
            arguments[arguments.index("0")] = "gl_ScopeDevice"
        call = f"{name}({', '.join(arguments)});"
        return f"{{ {' '.join(locals_)} {'' if result == 'void' else f'{result} value = '}{call} }}"

    def text(self, declarations: Sequence[str] = ()) -> str:
        return "\n".join([*self.language.header(), *declarations, *self.globals.values(), "void main() {",
                          *self.statements, "}", ""])
