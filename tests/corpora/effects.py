"""Full-screen effects, each with what its own host puts around it. All are drawn from one input, the position."""

import json
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import Entry
from .files import write_program

SHADERTOY_UNIFORMS = ("vec3 iResolution", "float iGlobalTime", "float iChannelTime[4]", "vec4 iMouse", "vec4 iDate",
                      "float iSampleRate", "vec3 iChannelResolution[4]")
SHADERTOY_MACROS = "#define iTime iGlobalTime\n#define texture2D texture\n"
SHADERTOY_MAIN = """
void main()
{
    vec4 shade = vec4(0, 0, 0, 1);
    mainImage(shade, gl_FragCoord.xy);
    FragColor = vec4(shade.rgb, 1);
}
"""

TRANSITION_VERTEX = """#version 100
attribute vec2 position;
varying vec2 _uv;
void main() { gl_Position = vec4(position, 0.0, 1.0); _uv = position * 0.5 + 0.5; }
"""
TRANSITION_PRELUDE = """#version 100
precision highp float;
varying vec2 _uv;
uniform sampler2D from, to;
uniform float progress, ratio;
vec4 getFromColor(vec2 uv) { return texture2D(from, uv); }
vec4 getToColor(vec2 uv) { return texture2D(to, uv); }
"""
TRANSITION_MAIN = "\nvoid main() { gl_FragColor = transition(_uv); }\n"

# Its shaders are template strings, which only JavaScript can finish.
PAPER_SCRIPT = """
import { readdirSync } from "node:fs";
const shaders = { vertex: (await import("./vertex-shader.js")).vertexShaderSource, fragments: {} };
for (const file of readdirSync("shaders").filter(name => name.endsWith(".js")))
    for (const [name, value] of Object.entries(await import("./shaders/" + file)))
        if (name.endsWith("FragmentShader"))
            shaders.fragments[file.slice(0, -3)] = value;
console.log(JSON.stringify(shaders));
"""


def shadertoy_sources(packages: list[Path]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        for package in packages:
            subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)
        files = sorted(Path(folder).rglob("*.glsl"))
        texts = {file.name.partition(".")[0]: file.read_text("latin-1") for file in files}
    return {name: text for name, text in texts.items() if "mainImage" in text}


def shadertoy_for_opengl(sources: dict[str, str]) -> Iterator[Entry]:
    vertex = "#version 150\nin vec4 position;\nvoid main() { gl_Position = position; }\n"
    prelude = ("#version 150\n" + "".join(f"uniform {uniform};\n" for uniform in SHADERTOY_UNIFORMS)
               + "".join(f"uniform sampler2D iChannel{index};\n" for index in range(4))
               + "out vec4 FragColor;\n" + SHADERTOY_MACROS)
    for name, text in sources.items():
        yield write_program(f"shadertoy/{name}", [("vert", vertex), ("frag", prelude + text + SHADERTOY_MAIN)])


def shadertoy_for_vulkan(sources: dict[str, str]) -> Iterator[Entry]:
    members = "".join(f"    {uniform};\n" for uniform in SHADERTOY_UNIFORMS)
    prelude = (f"#version 450\nlayout(binding = 0) uniform Inputs {{\n{members}}};\n"
               + "".join(f"layout(binding = {index + 1}) uniform sampler2D iChannel{index};\n" for index in range(4))
               + "layout(location = 0) out vec4 FragColor;\n" + SHADERTOY_MACROS)
    for name, text in sources.items():
        yield write_program(f"shadertoy-vulkan/{name}", [("frag", prelude + text + SHADERTOY_MAIN)])


def transitions(package: Path) -> Iterator[Entry]:
    with tarfile.open(package) as archive:
        listing = archive.extractfile("package/gl-transitions.json")
        assert listing
        effects = json.load(listing)
    for effect in effects:
        fragment = TRANSITION_PRELUDE + effect["glsl"] + TRANSITION_MAIN
        entry = write_program(f"transitions/{effect['name']}", [("vert", TRANSITION_VERTEX), ("frag", fragment)])
        entry.uniforms = {name: value if isinstance(value, list) else [value]
                          for name, value in effect["defaultParams"].items() if value is not None}
        yield entry


def paper(package: Path) -> Iterator[Entry]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "xf", package, "-C", folder], check=True)
        shaders = json.loads(subprocess.check_output(["node", "--input-type=module", "--eval", PAPER_SCRIPT],
                                                     cwd=Path(folder, "package", "dist")))
    for name, fragment in shaders["fragments"].items():
        yield write_program(f"paper/{name}", [("vert", shaders["vertex"]), ("frag", fragment)])
