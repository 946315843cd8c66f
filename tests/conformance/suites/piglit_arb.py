"""piglit's execution tests, drawn on llvmpipe from Swizzle's ARB programs (`--target arb`).

The route is the host: before each draw it loads the program's local parameters as the parameter table says.
"""

import re
from pathlib import Path

from .. import script, vec4
from ..compiler import Failure, Reflection
from ..execution import RewritingSuite
from ..gl_state import State
from ..shader_test import ShaderTest, format_sections
from ..values import parse_type

SECTIONS = {"vert": "vertex program", "frag": "fragment program"}
LOCALS = {"vert": "local_vp", "frag": "local_fp"}

# The commands whose state reaches a shader through parameters.
STATE_COMMANDS = ("uniform", "ortho", "frustum", "clip plane")

EXCLUDED_COMMANDS = {"queries the program by name": ("active uniform", "verify program_", "program binary")}
EXCLUDED_TEXT = {
    "needs derivatives, levels of detail or texture arrays":
        r"\b(dFd[xy]|fwidth|(texture|shadow)\w+(Lod|Grad|Array|Offset)\w*|textureSize\w*|texelFetch\w*)\s*\(",
    "needs a built-in variable that ARB programs lack":
        r"\bgl_(FrontFacing|PointCoord|ClipVertex|InstanceID|VertexID|PrimitiveID|FragStencilRef)",
    "needs integers, flat varyings or uniform blocks":
        r"GL_EXT_gpu_shader4|GL_ARB_uniform_buffer_object|GL_ARB_shader_bit_encoding|GL_ARB_shading_language_packing",
}


def varying_components(test: ShaderTest) -> int:
    text = "".join(text for stage, text in test.shaders if stage == "frag")
    return sum(parse_type(type).columns * parse_type(type).rows * int(before or after or 1) for type, before, after
               in re.findall(r"\bvarying\s+(\w+)(?:\[(\d+)\])?\s+\w+(?:\[(\d+)\])?", text))


class Translator:
    """Rewrites one test's commands for the programs that the reflection describes."""

    def __init__(self, test: ShaderTest, reflection: Reflection, stages: list[str]) -> None:
        self.test = test
        self.reflection = reflection
        self.stages = stages
        self.interpreter = script.Interpreter(test)
        self.draws: list[State] = []

    def load_parameters(self, stage: str) -> list[str]:
        registers = vec4.float_registers(self.reflection, stage, self.interpreter.state)
        return [f"parameter {LOCALS[stage]} {index} {tuple(channels)}" for index, channels in registers.items()]

    def commands(self) -> str:
        lines = []
        for command in self.test.commands:
            if command.startswith(STATE_COMMANDS):
                script.execute(self.interpreter, command)
            if command.startswith("draw"):
                self.draws.append(self.interpreter.state)
                lines += [line for stage in self.stages for line in self.load_parameters(stage)]
            if not command.startswith(("uniform", "link success")):
                lines.append(command)
        return "\n".join(lines)

    def locations(self) -> dict[str, int]:
        return {input["name"].partition("[")[0]: input["location"] for input in self.reflection["inputs"]}

    def vertex_data(self) -> str:
        headings, *rows = self.test.lines("vertex data")
        unused = max(self.locations().values(), default=0) + 4
        named = re.sub(r"(?<!\S)[a-zA-Z_]\w*", lambda name: str(self.locations().get(name[0], unused)), headings)
        return "\n".join([named, *rows])

    def program(self, stage: str, text: str) -> str:
        """Points the program at the units and arrays where the runner, which has no names to go by, puts things."""
        units = {}
        for sampler in vec4.parameters(self.reflection, stage, "sampler"):
            found = {vec4.unit_of(sampler, state) for state in self.draws}
            if len(found) > 1:
                raise Failure("the route cannot move a sampler to another unit between draws")
            units[str(sampler["index"])] = min(found, default=0)
        text = re.sub(r"texture\[(\d+)\],", lambda sampler: f"texture[{units[sampler[1]]}],", text)
        if "piglit_texcoord" in self.locations() and not self.test.has("vertex data"):
            text = text.replace(f"vertex.attrib[{self.locations()['piglit_texcoord']}]", "vertex.texcoord[0]")
        return text


class PiglitArb(RewritingSuite):
    def exclude(self, test: ShaderTest) -> str | None:
        if cause := vec4.exclusion(test):
            return cause
        if test.version.number >= 130:
            return "is for a version with 32-bit integers, which ARB programs lack"
        for cause, commands in EXCLUDED_COMMANDS.items():
            if test.has_command(*commands):
                return cause
        if any(stage == "vert" and re.search(r"\b(texture|shadow)\w+\s*\(", text) for stage, text in test.shaders):
            return "reads a texture in the vertex stage"
        if varying_components(test) > 32:
            return "has more varyings than eight texture coordinates hold"
        return vec4.cause_in_text(test, EXCLUDED_TEXT) or vec4.loop_exclusion(test)

    def rewrite(self, test: ShaderTest, folder: Path) -> str:
        program = self.link(test, folder, "--target", "arb")
        translator = Translator(test, program.reflection(), list(program.stages))
        commands = translator.commands()
        requirements = ["GL >= 2.0", *(line for line in test.requirements if line.startswith(("SIZE", "depthbuffer")))]
        sections = [("require", "\n".join(requirements))]
        sections += [(SECTIONS[stage], translator.program(stage, path.read_text()))
                     for stage, path in program.stages.items()]
        if test.has("vertex data"):
            sections.append(("vertex data", translator.vertex_data()))
        return format_sections([*sections, ("test", commands)])
