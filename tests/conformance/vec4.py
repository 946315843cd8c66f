"""What the TGSI and ARB routes share: which tests they take, and a host's use of the parameter table."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from .compiler import Reflection
from .gl_state import State, flatten
from .shader_test import ShaderTest
from .values import Number, parse_type

Parameter = dict[str, Any]

# What later versions brought, and piglit also tests as extensions of these.
LATER_FEATURES = {
    "needs 64-bit types": r"GL_ARB_gpu_shader_fp64|GL_ARB_gpu_shader_int64|GL_ARB_vertex_attrib_64bit",
    "needs images, atomic counters or storage buffers":
        r"GL_ARB_shader_image_|GL_ARB_shader_atomic_counter|GL_ARB_shader_storage_buffer|GL_NV_shader_atomic",
    "needs invocations to see each other or the framebuffer":
        r"GL_ARB_shader_ballot|GL_ARB_shader_group_vote|GL_EXT_shader_framebuffer_fetch|GL_ARB_shader_clock",
}


def exclusion(test: ShaderTest) -> str | None:
    if test.version.number > (300 if test.version.es else 330):
        return "is for GLSL above 3.30 or ES 3.00"
    if test.stages - {"vert", "geom", "frag"}:
        return "has a tessellation or compute stage"
    if test.separate_programs:
        return "matches separate programs by name"
    return cause_in_text(test, LATER_FEATURES)


def code_of(test: ShaderTest) -> str:
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", "\n".join(text for _, text in test.shaders), flags=re.DOTALL)


def loop_exclusion(test: ShaderTest) -> str | None:
    """A device without branches has no way to run a loop whose text gives no bound."""
    code = code_of(test)
    constants = re.findall(r"(?:#\s*define|\bconst\s+\w+)\s+(\w+)", code)
    bound = "|".join([r"-?[\d.]+[uf]?", r"[\w.]+\.length\(\)", r"gl_Max\w+", *constants])
    counted = rf"\bfor\s*\([^;=]*=\s*({bound})\s*;\s*\w+\s*(<|>|<=|>=|!=)\s*({bound})\s*;\s*[^\s)]"
    if re.search(r"\b(for|while)\s*\(", re.sub(counted, "", code)):
        return "has a loop that does not count from one constant to another"
    return None


def cause_in_text(test: ShaderTest, patterns: dict[str, str]) -> str | None:
    code = "\n".join([code_of(test), *test.extensions])
    return next((cause for cause, pattern in patterns.items() if re.search(pattern, code)), None)


def parameters(reflection: Reflection, stage: str, *files: str) -> Iterator[Parameter]:
    return (entry for entry in reflection["parameters"] if entry["stages"] == [stage] and entry["file"] in files)


def loaded_parameters(reflection: Reflection, stage: str) -> list[Parameter]:
    """Those that the host must put in registers."""
    return [entry for entry in parameters(reflection, stage, "uniform", "state", "constant") if "binding" not in entry]


def numbers_of(entry: Parameter, state: State) -> Sequence[Number]:
    """What belongs in the entry's channels: as set, else as initialised, else zero."""
    count: int = entry["count"]
    numbers = state.uniform(entry["name"]) if entry["file"] != "constant" else None
    if numbers is None:
        return flatten(entry.get("initializer", [0] * count))
    numbers = numbers[entry["column"] * count:][:count]
    return [number != 0 for number in numbers] if parse_type(entry["type"]).scalar == "bool" else numbers


def float_registers(reflection: Reflection, stage: str, state: State) -> dict[int, list[float]]:
    """An ARB program's local parameters."""
    registers: dict[int, list[float]] = {}
    for entry in loaded_parameters(reflection, stage):
        channels = registers.setdefault(entry["index"], [0.0] * 4)
        channels[entry["channel"]:entry["channel"] + entry["count"]] = map(float, numbers_of(entry, state))
    return registers


def unit_of(sampler: Parameter, state: State) -> int:
    return int((state.uniform(sampler["name"]) or sampler["initializer"])[0])
