"""Prepares sets of real shaders in $SWIZZLE_SETS (default: build/sets), and records what glslc or Mesa accepts.

Each option names the source of one or two sets. None is required.
"""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path

from tests.conformance import compiler
from tests.paths import SETS
from tests.support import opengl

from . import OPENGL_SETS, Entry, effects, projects, save

TARGETS = ("vulkan1.0", "vulkan1.2", "vulkan1.3")


def glslc_accepts(entry: Entry) -> bool:
    """Also settles the entry's target."""
    with tempfile.NamedTemporaryFile() as module:
        for target in TARGETS:
            if compiler.execute(["glslc", f"--target-env={target}", *entry.paths, "-o", module.name]).returncode == 0:
                try:
                    compiler.validate(Path(module.name), target, *entry.validator_options)
                except compiler.Failure:
                    continue
                entry.target = target
                return True
    return False


def mesa_accepts(entry: Entry) -> bool:
    try:
        opengl.Program(entry.sources(), separable=entry.separable)
    except compiler.Failure:
        return False
    return True


def record(name: str, found: Iterable[Entry]) -> None:
    entries = list(found)
    if name != "ggml":  # Its own build holds every variant to glslc.
        for entry in entries:
            entry.accepted = mesa_accepts(entry) if name in OPENGL_SETS else glslc_accepts(entry)
    save(name, entries)
    print(f"{name}: {sum(entry.accepted for entry in entries)} of {len(entries)} accepted", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tests.corpora", description=__doc__)
    parser.add_argument("--kodi", type=Path, nargs="+", metavar="DEB", help="Kodi's two Shadertoy packages")
    parser.add_argument("--transitions", type=Path, metavar="TGZ", help="the npm package gl-transitions")
    parser.add_argument("--paper", type=Path, metavar="TGZ", help="the npm package @paper-design/shaders; needs node")
    parser.add_argument("--glmark2", action="store_true", help="capture glmark2 and glmark2-es2; needs xvfb-run")
    parser.add_argument("--engine", type=Path, metavar="DIR", help="a checkout of aras-p/glsl-optimizer")
    parser.add_argument("--sascha", type=Path, metavar="DIR", help="a checkout of SaschaWillems/Vulkan")
    parser.add_argument("--spirv-cross", type=Path, metavar="DIR", help="a checkout of KhronosGroup/SPIRV-Cross")
    parser.add_argument("--glslang", type=Path, metavar="DIR", help="a checkout of KhronosGroup/glslang")
    parser.add_argument("--ggml", type=Path, nargs=2, metavar=("DIR", "GENERATOR"),
                        help="a checkout of ggml-org/ggml, and the vulkan-shaders-gen from its build")
    options = parser.parse_args()
    SETS.mkdir(parents=True, exist_ok=True)

    if options.kodi:
        sources = effects.shadertoy_sources(options.kodi)
        record("shadertoy", effects.shadertoy_for_opengl(sources))
        record("shadertoy-vulkan", effects.shadertoy_for_vulkan(sources))
    if options.transitions:
        record("transitions", effects.transitions(options.transitions))
    if options.paper:
        record("paper", effects.paper(options.paper))
    if options.glmark2:
        record("glmark2", projects.glmark2())
    if options.engine:
        record("engine", projects.engine(options.engine))
    if options.sascha:
        record("sascha", projects.shader_tree("sascha", options.sascha / "shaders" / "glsl", ["."]))
    if options.spirv_cross:
        record("spirv-cross", projects.shader_tree("spirv-cross", options.spirv_cross, ["shaders", "shaders-no-opt"]))
    if options.ggml:
        record("ggml", projects.ggml(*options.ggml))
    if options.glslang:
        record("glslang", projects.shader_tree("glslang", options.glslang / "Test", ["."]))


if __name__ == "__main__":
    main()
