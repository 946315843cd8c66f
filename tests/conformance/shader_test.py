"""Reads piglit's `.shader_test` files as its `shader_runner` does, and writes new ones."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tests.paths import PIGLIT

SECTION_OF_STAGE = {
    "vert": "vertex shader", "tesc": "tessellation control shader", "tese": "tessellation evaluation shader",
    "geom": "geometry shader", "frag": "fragment shader", "comp": "compute shader",
}
STAGE_OF_SECTION = {section: stage for stage, section in SECTION_OF_STAGE.items()}
PASSTHROUGH_SECTION = "vertex shader passthrough"
DEFAULT_SIZE = (250, 250)

# The runner binds these before it links, and `draw rect` feeds them.
ATTRIBUTE_OPTIONS = ("--attrib", "piglit_vertex=0", "--attrib", "piglit_texcoord=1")


@dataclass(frozen=True)
class Version:
    number: int  # 150 for GLSL 1.50
    es: bool

    def directive(self) -> str:
        return f"#version {self.number}{' es' if self.es and self.number != 100 else ''}\n"


def format_sections(sections: Iterable[tuple[str, str]]) -> str:
    """The text of a test with these (title, body) sections."""
    return "".join(f"[{title}]\n{body}\n" for title, body in sections)


class ShaderTest:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        pieces = re.split(r"\n\[([^\]\n]*).*", "\n" + text)
        self.sections = [(title, body[1:] + "\n") for title, body in zip(pieces[1::2], pieces[2::2])]

    @staticmethod
    def read(name: str | Path) -> "ShaderTest":
        """Reads a test by its path, which may be relative to piglit's folder."""
        return ShaderTest(str(name), (PIGLIT / name).read_bytes().decode("latin-1"))

    def has(self, section: str) -> bool:
        return any(title == section for title, _ in self.sections)

    def lines(self, section: str) -> list[str]:
        """The lines of a section, stripped, without comments or empty lines."""
        lines = (line.partition("#")[0].strip() for title, body in self.sections if title == section
                 for line in body.split("\n"))
        return [line for line in lines if line]

    @cached_property
    def requirements(self) -> list[str]:
        return self.lines("require")

    @cached_property
    def commands(self) -> list[str]:
        return self.lines("test")

    def has_command(self, *prefixes: str) -> bool:
        return any(command.startswith(prefixes) for command in self.commands)

    def requirement(self, pattern: str) -> re.Match[str] | None:
        return next(filter(None, (re.match(pattern, line) for line in self.requirements)), None)

    @cached_property
    def extensions(self) -> list[str]:
        return [line for line in self.requirements if re.fullmatch(r"GL_\w+", line)]

    @cached_property
    def required_version(self) -> Version:
        found = self.requirement(r"GLSL\s*(ES)?\s*>=\s*(\d)\.(\d+)")
        return Version(int(found[2]) * 100 + int(found[3]), bool(found[1])) if found else Version(110, False)

    @cached_property
    def version(self) -> Version:
        """The highest version that the test requires or that one of its shaders declares."""
        declared = [int(number) for number in re.findall(r"#\s*version\s+(\d+)", self.text)]
        return Version(max([self.required_version.number, *declared]), self.required_version.es)

    @cached_property
    def size(self) -> tuple[int, int]:
        found = self.requirement(r"SIZE\s+(\d+)\s+(\d+)")
        return (int(found[1]), int(found[2])) if found else DEFAULT_SIZE

    @cached_property
    def shaders(self) -> list[tuple[str, str]]:
        """The (stage, text) of each GLSL shader, as the runner gives it to the driver."""
        directive = self.required_version.directive()
        shaders = []
        for index, (title, body) in enumerate(self.sections):
            if title == PASSTHROUGH_SECTION:
                storage = "in" if self.required_version.number >= 130 else "attribute"
                shaders.append(("vert", f"{directive}{storage} vec4 piglit_vertex;\n"
                                        "void main() { gl_Position = piglit_vertex; }\n"))
            elif title in STAGE_OF_SECTION:
                # The runner looks for a directive up to the end of the file, not of the section.
                declared = any("#version " in text for _, text in self.sections[index:])
                shaders.append((STAGE_OF_SECTION[title], body if declared else directive + body))
        return shaders

    @cached_property
    def stages(self) -> set[str]:
        return {stage for stage, _ in self.shaders}

    @property
    def separate_programs(self) -> bool:
        """Whether each stage is linked alone, and the results joined in a pipeline."""
        return "SSO ENABLED" in self.requirements

    def programs(self) -> list[list[tuple[str, str]]]:
        """The shaders of each program that the runner links."""
        if not self.separate_programs:
            return [self.shaders]
        return [[shader for shader in self.shaders if shader[0] == stage] for stage in sorted(self.stages)]

    def link_options(self) -> list[str]:
        """The options of `swizzle link` that stand for what the runner does before it links."""
        options = list(ATTRIBUTE_OPTIONS)
        if self.separate_programs or "SEPARABLE PROGRAM ENABLED" in self.requirements:
            options.append("--separable")
        for line in self.requirements:
            if line.startswith("!GL_"):
                options += ["--disable-extension", line[1:]]
        return options
