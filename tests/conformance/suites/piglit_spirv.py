"""piglit's execution tests, drawn on llvmpipe from Swizzle's SPIR-V (`--target opengl`, ARB_gl_spirv).

The driver looks up no names and has no fixed-function state, so the test's commands are rewritten to the locations
and offsets in the reflection, and the route itself loads the built-in uniforms.
"""

import argparse
import re
from pathlib import Path
from typing import Any

from .. import compiler, piglit, script
from ..compiler import Failure, Reflection
from ..execution import RewritingSuite
from ..gl_state import elements
from ..shader_test import SECTION_OF_STAGE, ShaderTest, format_sections

# The commands whose state reaches a shader through built-in uniforms.
STATE_COMMANDS = ("ortho", "frustum", "clip plane")

COMPATIBILITY_DRAWS = r"(?m)^draw arrays GL_(QUAD|POLYGON)|^clip plane"

EXCLUDED_COMMANDS = {
    "queries the program by name": ("active uniform", "verify program_", "program binary"),
    "needs state that a core context lacks": (
        "shade model flat", "enable GL_VERTEX_PROGRAM_TWO_SIDE", "color ", "texcoord ", "light ", "newlist",
        "draw instanced rect "),
}
EXCLUDED_TEXT = {
    "spreads a depth comparison by the texture's depth mode, but SPIR-V's gives one number":
        r"(?s)\bshadow[12]D\w*\s*\(.*\bdepth_mode +(alpha|intensity|red)",
    "uses subroutines, which SPIR-V lacks": r"subroutine\b",
    "reads the framebuffer, which ARB_gl_spirv lacks": r"GL_EXT_shader_framebuffer_fetch|GL_KHR_blend_equation_adv",
    "has a variable group size, which ARB_gl_spirv lacks": r"local_size_variable\b",
    "needs state that a core context lacks": r"gl_(Fog|Point|\w*Light\w*|\w+Material|TextureEnvColor)\b[.\[]",
}


class Translator:
    """Rewrites one test's commands for the program that the reflection describes."""

    def __init__(self, test: ShaderTest, reflection: Reflection) -> None:
        self.test = test
        self.reflection = reflection
        self.interpreter = script.Interpreter(test)
        self.uniforms = {name.removesuffix("[0]"): (uniform, index) for uniform in reflection["uniforms"]
                         for index, name in enumerate(elements(uniform))}

    def location(self, name: str) -> int:
        for variable in self.reflection["inputs"]:
            if variable["name"].partition("[")[0] == name:
                return int(variable["location"])
        raise Failure(f"the reflection lacks the input '{name}'")

    def vertex_data(self) -> str:
        headings, *rows = self.test.lines("vertex data")
        named = re.sub(r"(?<!\S)[a-zA-Z_]\w*", lambda name: str(self.location(name[0])), headings)
        return "\n".join([named, *rows])

    def set_uniform(self, type: str, uniform: dict[str, Any], index: int, numbers: str) -> list[str]:
        if uniform["block"] < 0:
            return [f"uniform {type} {uniform['location'] + index} {numbers}"]
        return [f"block binding {self.reflection['uniform_blocks'][uniform['block']]['binding']}",
                f"block offset {uniform['offset'] + index * uniform['array_stride']}",
                f"block matrix stride {uniform['matrix_stride']}", f"block row major {int(uniform['row_major'])}",
                f"uniform {type} member {numbers}"]

    def load_state(self) -> list[str]:
        lines = []
        for name, (uniform, index) in self.uniforms.items():
            if name.startswith("gl_") and (numbers := self.interpreter.state.built_in(elements(uniform)[index])):
                lines += self.set_uniform(uniform["type"], uniform, index, " ".join(map(str, numbers)))
        return lines

    def translate(self, command: str) -> list[str]:
        if command.startswith(STATE_COMMANDS):
            script.execute(self.interpreter, command)
            return self.load_state() + [command] * command.startswith("clip plane")
        if found := re.match(r"uniform\s+(\w+)\s+([a-zA-Z_]\S*)\s+(.*)", command):
            type, name, numbers = found.groups()
            if name.removesuffix("[0]") not in self.uniforms:
                raise Failure(f"the reflection lacks the uniform '{name}'")
            return self.set_uniform(type, *self.uniforms[name.removesuffix("[0]")], numbers)
        return [command]

    def commands(self) -> str:
        lines = self.load_state()
        for command in self.test.commands:
            lines += self.translate(command)
        return "\n".join(lines)


class PiglitSpirv(RewritingSuite):
    runner = piglit.Runner(environment={"PIGLIT_SPIRV_AS_BINARY": str(Path(__file__).parents[1] / "load-module.sh")})

    @staticmethod
    def add_options(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--validate", action="store_true", help="also hold each module to spirv-val")

    def exclude(self, test: ShaderTest) -> str | None:
        if "comp" not in test.stages and "vert" not in test.stages:
            return "has a fixed-function vertex stage"
        if "comp" not in test.stages and "frag" not in test.stages and not test.has_command("xfb"):
            return "has a fixed-function fragment stage"
        if test.separate_programs:
            return "matches separate programs by name"
        for cause, commands in EXCLUDED_COMMANDS.items():
            if test.has_command(*commands):
                return cause
        return next((cause for cause, pattern in EXCLUDED_TEXT.items() if re.search(pattern, test.text)), None)

    def rewrite(self, test: ShaderTest, folder: Path) -> str:
        # `draw rect` feeds locations 0 and 1, whichever names the shader has for them.
        options = [word for name, location in (("gl_Vertex", 0), ("gl_MultiTexCoord0", 1))
                   if name in test.text for word in ("--attrib", f"{name}={location}")]
        program = self.link(test, folder, "--target", "opengl", *options)
        if self.options.validate:
            for module in program.stages.values():
                compiler.validate(module, "opengl4.5")

        translator = Translator(test, program.reflection())
        profile = "COMPAT" if re.search(COMPATIBILITY_DRAWS, test.text) else "CORE"
        requirements = ["SPIRV ONLY", f"GL {profile} >= 4.5", "GLSL >= 4.50",
                        *(line for line in test.requirements if line.startswith(("SIZE", "depthbuffer")))]
        sections = [("require", "\n".join(requirements))]
        sections += [(f"{SECTION_OF_STAGE[stage]} spirv", str(module)) for stage, module in program.stages.items()]
        if test.has("vertex data"):
            sections.append(("vertex data", translator.vertex_data()))
        return format_sections([*sections, ("test", translator.commands())])
