"""The inputs of the grid's rows, chosen from the prepared sets."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from tests import corpora
from tests.conformance.compiler import STAGES
from tests.corpora import Entry


def version(entry: Entry) -> int:
    found = re.search(r"#\s*version\s+(\d+)", entry.sources()[0][1])
    return int(found[1]) if found else 110


@cache
def modern() -> list[Entry]:
    """Vulkan GLSL 4.50 and later, without ray tracing or mesh stages. glslc starts faster on older versions."""
    return [entry for entry in corpora.accepted("sascha", "shadertoy-vulkan", "spirv-cross")
            if entry.paths[0].suffix[1:] in STAGES and version(entry) >= 450]


def long() -> list[Entry]:
    return [entry for entry in modern() if entry.sources()[0][1].count("\n") > 100]


def kernels() -> list[Entry]:
    return corpora.accepted("ggml")


def pairs() -> list[Entry]:
    """The vertex and fragment shaders that share a name, as programs."""
    shaders = {entry.name: entry for entry in modern()}
    return [replace(entry, files=entry.files + shaders[partner].files) for entry in shaders.values()
            if entry.name.startswith("sascha") and entry.name.endswith(".vert")
            and (partner := entry.name.removesuffix("vert") + "frag") in shaders]


def programs() -> list[Entry]:
    return corpora.accepted(*corpora.OPENGL_SETS)


def from_files(files: list[Path]) -> list[Entry]:
    return [Entry(file.name, [str(file.resolve())]) for file in files]
