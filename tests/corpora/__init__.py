"""Sets of real shaders from other projects. `python3 -m tests.corpora` prepares them; this module reads them."""

import json
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

from tests.conformance.values import Number
from tests.paths import SETS

VULKAN_SETS = ("sascha", "shadertoy-vulkan", "spirv-cross", "glslang", "ggml")
OPENGL_SETS = ("shadertoy", "transitions", "paper", "glmark2", "engine")


@dataclass
class Entry:
    """One shader of a Vulkan set, or one program of an OpenGL set."""

    name: str  # It starts with the set's name.
    files: list[str]  # Relative to the folder of the sets; each ends in its stage.
    target: str = "vulkan1.0"  # For a Vulkan shader, the lowest that was tried and that glslc accepts.
    defines: list[str] = field(default_factory=list)  # As `-DNAME=VALUE`.
    scalar_layout: bool = False
    separable: bool = False  # A stage that has no partner.
    uniforms: dict[str, list[Number]] = field(default_factory=dict)  # The project's own default values.
    accepted: bool = True  # Whether glslc gives valid SPIR-V (Vulkan sets), or Mesa links it (OpenGL sets).

    @property
    def paths(self) -> list[Path]:
        return [SETS / file for file in self.files]

    @property
    def link_options(self) -> list[str]:
        return ["--separable"] if self.separable else []

    @property
    def validator_options(self) -> list[str]:
        return ["--scalar-block-layout"] if self.scalar_layout else []

    def sources(self) -> list[tuple[str, str]]:
        """The (stage, text) of each file."""
        return [(path.suffix[1:], path.read_bytes().decode("latin-1")) for path in self.paths]


def manifest(name: str) -> Path:
    return SETS / f"{name}.json"


def save(name: str, entries: list[Entry]) -> None:
    manifest(name).write_text("[\n" + ",\n".join(json.dumps(asdict(entry)) for entry in entries) + "\n]\n")


@cache
def load(*names: str) -> dict[str, Entry]:
    """The entries, by name, of those of the sets that have been prepared."""
    return {entry["name"]: Entry(**entry) for name in names if manifest(name).exists()
            for entry in json.loads(manifest(name).read_text())}


def accepted(*names: str) -> list[Entry]:
    return [entry for entry in load(*names).values() if entry.accepted]
