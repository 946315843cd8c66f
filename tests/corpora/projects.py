"""The shaders of applications, engines and other compilers' test suites."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.conformance.shader_test import ShaderTest
from tests.paths import SETS
from tests.support.scene import MESA_ENVIRONMENT

from . import Entry
from .files import write_program

VULKAN_STAGES = "vert tesc tese geom frag comp task mesh rgen rint rahit rchit rmiss rcall".split()

# The engine gives ES vertex shaders the old built-in inputs under other names.
ENGINE_INPUTS = {"Vertex": "highp vec4", "Normal": "mediump vec3", "MultiTexCoord0": "highp vec4",
                 "MultiTexCoord1": "highp vec4", "Color": "lowp vec4"}

# Stands in for glslc under ggml's generator: notes the call, and leaves an empty output.
RECORDER = """#!/bin/sh
IFS='\t'
echo "$*" >> "$0.calls"
: > "$5"
"""


def glmark2() -> Iterator[Entry]:
    for program in ("glmark2", "glmark2-es2"):
        with tempfile.TemporaryDirectory() as folder:
            environment = {**os.environ, **MESA_ENVIRONMENT, "MESA_SHADER_CAPTURE_PATH": folder}
            subprocess.run(["xvfb-run", "-a", program, "--validate", "--size", "32x32"], env=environment,
                           capture_output=True)
            captured = {tuple(ShaderTest.read(file).shaders) for file in Path(folder).iterdir()}
        for number, sources in enumerate(sorted(captured)):
            yield write_program(f"glmark2/{program}-{number:02}", sources)


def with_engine_prelude(stage: str, text: str) -> str:
    """Makes a whole ES shader of a test's input."""
    before, version, body = text.rpartition("#version 300 es\n")
    prelude = "precision mediump float;\n" if stage == "frag" else ""
    if stage == "vert" and "_glesVertex" not in text:
        prelude = "".join(f"#define gl_{name} _gles{name}\n{'in' if version else 'attribute'} {type} _gles{name};\n"
                          for name, type in ENGINE_INPUTS.items())
    # ES wants these directives before every declaration.
    extension = re.compile(r"^#extension.*\n", re.MULTILINE)
    return "".join([before, version or "#version 100\n", *extension.findall(body), prelude, extension.sub("", body)])


def engine(checkout: Path) -> Iterator[Entry]:
    for stage, folder in (("vert", "vertex"), ("frag", "fragment")):
        for file in sorted((checkout / "tests" / folder).iterdir()):
            if found := re.fullmatch(r".*-in(ES3?)?\.txt", file.name):
                text = file.read_text("latin-1")
                entry = write_program(f"engine/{folder}/{file.stem}",
                                      [(stage, with_engine_prelude(stage, text) if found[1] else text)])
                entry.separable = True
                yield entry


def shader_tree(name: str, root: Path, folders: list[str]) -> Iterator[Entry]:
    """Copies folders whole, since their shaders include one another."""
    unwanted = shutil.ignore_patterns("*.spv", "asm", "*.asm.*", "hlsl.*", "*.hlsl*", "base*Results")
    for folder in folders:
        shutil.copytree(root / folder, SETS / name / folder, ignore=unwanted, dirs_exist_ok=True)
    for file in sorted((SETS / name).rglob("*")):
        if file.suffix[1:] in VULKAN_STAGES:
            relative = str(file.relative_to(SETS))
            yield Entry(relative, [relative], scalar_layout=b"GL_EXT_scalar_block_layout" in file.read_bytes())


def ggml(checkout: Path, generator: Path) -> Iterator[Entry]:
    shutil.copytree(checkout / "src" / "ggml-vulkan" / "vulkan-shaders", SETS / "ggml", dirs_exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        recorder = Path(folder, "glslc")
        recorder.write_text(RECORDER)
        recorder.chmod(0o755)
        for source in sorted((SETS / "ggml").glob("*.comp")):
            subprocess.run([generator.resolve(), "--glslc", recorder, "--source", source, "--output-dir", folder,
                            "--target-hpp", "shaders.hpp", "--target-cpp", "shaders.cpp"], cwd=folder, check=True,
                           capture_output=True)
        calls = [line.split("\t") for line in sorted(Path(folder, "glslc.calls").read_text().splitlines())]
    for _, target, source_name, _, output, *options in calls:
        yield Entry(f"ggml/{Path(output).stem}", [f"ggml/{Path(source_name).name}"], target.partition("=")[2],
                    [option for option in options if option.startswith("-D")], scalar_layout=True)
