"""The first inputs of each fuzz target, made from the examples and from our own tests."""

import ast
import itertools
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.optimiser import programs
from tests.paths import ROOT, SWIZZLE

Program = list[tuple[str, str]]

VULKAN_OPTIONS = ["vulkan1.0 -O0", "vulkan1.1 -Os", "vulkan1.2 -g", "vulkan1.3", "glsl450 from-vulkan",
                  "essl310 from-vulkan"]
OPENGL_OPTIONS = ["vulkan1.0 from-opengl", "opengl", "glsl", "glsl -O0", "glsl120", "glsl330 lower=2047", "essl100",
                  "essl300", "tgsi", "tgsi lower=1985", "arb", "r600", "r700", "gx2"]
MANIFEST = b"a.vert 'b c.frag.glsl' -o out/ -MF \"a\\$\" \\\r\n  --lower ifs,pow --frag-data o=0,1 # x\n"
STAGE_SIGNS = {"comp": "local_size", "geom": "max_vertices", "tesc": "(vertices", "tese": "gl_TessCoord",
               "vert": "gl_Position"}


def stage_of(text: str) -> str:
    return next((stage for stage, sign in STAGE_SIGNS.items() if sign in text), "frag")


def shaders_in(test: Path) -> Iterator[Program]:
    """Each string of a Python test that looks like GLSL, made whole."""
    for node in ast.walk(ast.parse(test.read_text())):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and re.search(r"\w.*;", node.value):
            text = node.value.replace("@", "")
            if "main(" not in text:
                declares = re.search(r"\b(layout|uniform|in|out|struct|buffer)\b", text)
                text = f"{text}\nvoid main() {{}}" if declares else f"void main() {{ {text} }}"
            yield [(stage_of(text), text if "#version" in text else f"#version 450\n{text}")]


def whole_programs() -> Iterator[Program]:
    for vertex in sorted(ROOT.glob("examples/**/*.vert")):
        files = [vertex, vertex.with_suffix(".frag")]
        yield [(file.suffix[1:], file.read_text()) for file in files if file.exists()]
    yield from map(programs.program, range(6))


def case(options: str, program: Program) -> bytes:
    return "".join([f"{options}\n", *(f"@{stage}\n{text}\n" for stage, text in program)]).encode()


def shader_cases() -> Iterator[bytes]:
    every_option = VULKAN_OPTIONS + OPENGL_OPTIONS
    for program in whole_programs():
        yield from (case(options, program) for options in every_option)
    turn = itertools.cycle(every_option)
    for test in sorted(ROOT.glob("tests/*/test_*.py")):
        yield from (case(f"{next(turn)} separable", program) for program in shaders_in(test))


def gsh_files() -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        sources = sorted(ROOT.glob("examples/legacy/lit.*"))
        for target in ("gx2", "r600", "r700"):
            subprocess.run([SWIZZLE, "link", *sources, "--target", target, "-o", folder], check=True)
            yield from (file.read_bytes() for file in sorted(Path(folder).iterdir()) if file.suffix != ".json")


def seeds(target: str) -> list[bytes]:
    if target == "manifest":
        return [(ROOT / "examples" / "variants.txt").read_bytes(), MANIFEST]
    return list(gsh_files() if target == "gsh" else shader_cases())


def dictionary(target: str) -> str:
    """The words of the tables that the target's reader looks things up in, in libFuzzer's format."""
    tables = ROOT.glob("tools/swizzle/*.def" if target == "manifest" else "src/front/**/*.def")
    words = {word for table in tables for word in re.findall(r'"([\w<>=+*&|^!-]{2,40})"', table.read_text())}
    words |= {word for options in VULKAN_OPTIONS + OPENGL_OPTIONS for word in options.split()}
    words |= {"#define ", "#if ", "#else", "#endif", "#line ", "#include ", "defined", "##", "xfb="}
    return "".join(f'"{word}"\n' for word in sorted(words))
