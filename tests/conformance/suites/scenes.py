"""The 3D programs of glmark2 and of a game engine must draw in colour and depth what their source draws on llvmpipe.

The engine's shaders are lone stages, so each is given a partner that feeds its inputs or shows its outputs.
"""

import re
from dataclasses import replace
from pathlib import Path

from tests import corpora
from tests.support import opengl
from tests.support.scene import compare

from .. import compiler
from ..effect_scene import solid_scene
from ..gl_state import elements
from . import pictures

# Each colour as a vertex shader writes it, and as a fragment shader reads it.
COLORS = {"gl_FrontColor": "gl_Color", "gl_FrontSecondaryColor": "gl_SecondaryColor"}

BEYOND_SCENES = {"sampler2DMS": "needs a multisampled texture", "framebuffer_fetch": "reads the framebuffer"}


def partner(stage: str, text: str, reflection: compiler.Reflection) -> tuple[str, str]:
    version = re.search(r"#version (\d+).*\n", text)
    modern = bool(version and int(version[1]) >= 130)
    lines = [version[0] if version else "", "precision highp float;" * opengl.is_es(text)]
    # Mesa does not list the built-in ones.
    built_in = rf"gl_TexCoord\[\d\]|{'|'.join(COLORS if stage == 'vert' else COLORS.values())}"
    names = [("vec4", name) for name in sorted(set(re.findall(built_in, text))) if not opengl.is_es(text)]
    for variable in reflection["outputs" if stage == "vert" else "inputs"]:
        name, type = variable["name"], variable["type"]
        if not name.startswith("gl_"):
            storage = {"vert": "in", "frag": "out"}[stage] if modern else "varying"
            flat = "flat " * (not re.match("float|vec|mat", type))
            lines.append(f"{flat}{storage} {type} {name.replace('[0]', str([variable['array_size']]))};")
            names += [(type, element) for element in elements(variable)]

    if stage == "frag":
        written = {read: name for name, read in COLORS.items()}
        lines += [f"{'in' if modern else 'attribute'} vec4 {name};" for name in ("partner_position", "partner_shade")]
        body = [f"{written.get(name, name)} = {type}(partner_shade{'.x' * ('mat' in type)} * {1 - index / 32});"
                for index, (type, name) in enumerate(names)]
        return "vert", "\n".join([*lines, "void main() {", "gl_Position = partner_position;", *body, "}\n"])

    padding = {"2": ", 0, 0", "3": ", 0"}
    body = [f"sum = sum.yzwx + vec4({COLORS.get(name, name)}{'[0]' * ('mat' in type)}{padding.get(type[-1], '')});"
            for type, name in names]
    return "frag", "\n".join([*lines, "out vec4 shown;" * modern, "void main() {", "vec4 sum = vec4(0);", *body,
                              f"{'shown' if modern else 'gl_FragColor'} = 0.5 + 0.4 * sin(sum);", "}\n"])


class Scenes(pictures.Pictures):
    sets = ("glmark2", "engine")

    def exclusions(self, names: list[str]) -> dict[str, str]:
        entries = corpora.load(*self.sets)
        return super().exclusions(names) | {name: cause for name in names for word, cause in BEYOND_SCENES.items()
                                            if word in entries[name].sources()[0][1]}

    def check_entry(self, entry: corpora.Entry, folder: Path) -> None:
        sources = entry.sources()
        if entry.separable:
            sources.append(partner(*sources[0], opengl.Program(sources, separable=True).reflection()))
        whole = replace(entry, files=[str(file) for file in compiler.write_sources(sources, folder)])
        compare(*self.draw_opengl_source(whole, folder, solid_scene), share=pictures.EDGE_SHARE)
