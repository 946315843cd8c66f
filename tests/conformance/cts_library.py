"""Reads VK-GL-CTS's shader library files (`.test`), and fills in their templates as its runner does."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from .shader_test import Version

STAGE_OF_KEYWORD = {"vertex": "vert", "tessellation_control": "tesc", "tessellation_evaluation": "tese",
                    "geometry": "geom", "fragment": "frag", "both": "both"}

STATEMENT = re.compile(r'''
      \#[^\n]*
    | (?P<stage>\w+) \s* "" (?P<source>(?:\\.|[^\\])*?) ""
    | values \s* \{ (?P<values>[^}]*) \}
    | (?P<keyword>\w+) (?P<rest>(?:"(?:\\.|[^"\\\n])+"|[^\n\#])*)
''', re.VERBOSE | re.DOTALL)

TESSELLATION_LEVELS = "".join(f"gl_TessLevel{side}[{index}] = 2.0;\n"
                              for side, count in (("Inner", 2), ("Outer", 4)) for index in range(count))


@dataclass(frozen=True)
class Value:
    role: str  # input, output or uniform
    type: str
    name: str

    @property
    def float_type(self) -> str:
        """The type that carries the value in and out of shaders."""
        return "float" if self.type in ("int", "uint", "bool") else re.sub("^[iub]vec", "vec", self.type)

    def carrier(self, prefix: str) -> str:
        return self.name if self.float_type == self.type else prefix + self.name


@dataclass
class Case:
    name: str
    version: Version = Version(100, True)
    expectation: str = "pass"
    values: list[Value] = field(default_factory=list)
    requirements: list[str] = field(default_factory=list)
    programs: list[list[tuple[str, str]]] = field(default_factory=lambda: [[]])  # The (stage, template) pairs of each.
    separable: bool = False
    tested_stage: str | None = None  # Where one source serves as either stage; the other is generated.


def unescape(source: str) -> str:
    text = re.sub(r"\\(.)", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), source, flags=re.DOTALL)
    return textwrap.dedent(re.sub(r"^ *\r?\n", "", text))


def variants(case: Case) -> list[Case]:
    if case.programs[0] and case.programs[0][0][0] == "both":
        return [replace(case, name=f"{case.name}_{keyword}", tested_stage=STAGE_OF_KEYWORD[keyword])
                for keyword in ("vertex", "fragment")]
    return [case]


def parse(name: str, text: str) -> Iterator[Case]:
    scopes = [name]  # Groups, then the case, then its pipeline program.
    case = Case("")
    for statement in STATEMENT.finditer(text):
        keyword, rest = statement["keyword"], (statement["rest"] or "").strip()
        if statement["stage"] in STAGE_OF_KEYWORD:
            case.programs[-1].append((STAGE_OF_KEYWORD[statement["stage"]], unescape(statement["source"])))
        elif statement["values"]:
            values = re.findall(r"\b(input|output|uniform)\s+(\w+)\s+([^\s=]+)", re.sub("#.*", "", statement["values"]))
            case.values += [Value(*value) for value in values]
        elif keyword in ("group", "case"):
            scopes.append(f"{scopes[-1]}/{rest.split()[0]}")
            case = Case(scopes[-1] if keyword == "case" else "")
        elif keyword == "pipeline_program":
            scopes.append(keyword)
            case.programs += [[]] * case.separable
            case.separable = True
        elif keyword == "version":
            case.version = Version(int(rest.split()[0]), rest.endswith("es"))
        elif keyword == "expect":
            case.expectation = rest
        elif keyword == "require":
            case.requirements.append(rest)
        elif keyword == "end" and scopes.pop() == case.name:
            yield from variants(case)


class Expander:
    """The code behind each `${NAME}`: it brings the case's inputs in and checks its outputs."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.inputs, self.outputs, self.uniforms = ([value for value in case.values if value.role == role]
                                                    for role in ("input", "output", "uniform"))
        modern = case.version.number >= 300
        self.attribute, self.varying_out, self.varying_in = ("in", "out", "in") if modern else (
            "attribute", "varying", "varying")
        self.color = "dEQP_FragColor" if modern else "gl_FragColor"
        self.color_declaration = "layout(location = 0) out mediump vec4 dEQP_FragColor;\n" * modern

    @staticmethod
    def carriers(storage: str, values: list[Value], prefix: str) -> str:
        return "".join(f"{storage} {value.float_type} {value.carrier(prefix)};\n" for value in values)

    @staticmethod
    def unpack(values: list[Value], prefix: str) -> str:
        return "".join(f"{value.type} {value.name} = {value.type}({prefix}{value.name});\n"
                       for value in values if value.type != value.float_type)

    def vertex_inputs(self) -> str:
        return f"{self.attribute} highp vec4 dEQP_Position;\n" + self.carriers(self.attribute, self.inputs, "a_")

    def references(self) -> str:
        return self.color_declaration + "".join(f"uniform {value.type} ref_{value.name};\n" for value in self.outputs)

    def results(self) -> str:
        return self.references() + "".join(f"{value.type} {value.name};\n" for value in self.outputs)

    def comparison(self) -> str:
        equal = " && ".join(f"{value.name} == ref_{value.name}" for value in self.outputs) or "true"
        return f"{self.color} = vec4({equal});\n"

    def parameters(self) -> dict[str, str]:
        position = "gl_Position = dEQP_Position;\n"
        if self.case.tested_stage == "vert":
            converted = [value for value in self.outputs if value.type != value.float_type]
            return {
                "DECLARATIONS": self.vertex_inputs() + self.carriers(self.varying_out, self.outputs, "v_")
                + "".join(f"{value.type} {value.name};\n" for value in converted),
                "SETUP": self.unpack(self.inputs, "a_"), "POSITION_FRAG_COLOR": "gl_Position",
                "OUTPUT": position + "".join(f"v_{value.name} = {value.float_type}({value.name});\n"
                                             for value in converted)}
        if self.case.tested_stage == "frag":
            return {"DECLARATIONS": self.carriers(self.varying_in, self.inputs, "v_") + self.results(),
                    "SETUP": self.unpack(self.inputs, "v_"), "POSITION_FRAG_COLOR": self.color,
                    "OUTPUT": self.comparison()}
        uniforms = "".join(f"uniform {value.type} {value.name};\n" for value in self.uniforms if "." not in value.name)
        return {
            "VERTEX_DECLARATIONS": self.vertex_inputs() + uniforms,
            "VERTEX_SETUP": self.unpack(self.inputs, "a_"),
            "VERTEX_OUTPUT": position,
            "TESSELLATION_CONTROL_DECLARATIONS": "layout(vertices = 3) out;\n" + uniforms,
            "TESSELLATION_CONTROL_OUTPUT":
                "gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;\n" + TESSELLATION_LEVELS,
            "TESSELLATION_EVALUATION_DECLARATIONS": "layout(triangles) in;\n" + uniforms,
            "TESSELLATION_EVALUATION_OUTPUT": "gl_Position = " + " + ".join(
                f"gl_TessCoord[{index}] * gl_in[{index}].gl_Position" for index in range(3)) + ";\n",
            "GL_MAX_PATCH_VERTICES": "32",
            "GEOMETRY_DECLARATIONS":
                "layout(triangles) in;\nlayout(triangle_strip, max_vertices = 3) out;\n" + uniforms,
            "FRAGMENT_DECLARATIONS": self.results() + uniforms,
            "FRAGMENT_OUTPUT": self.comparison(),
            "FRAG_COLOR": self.color}

    def extensions(self, stage: str) -> str:
        directives = ""
        for requirement in self.case.requirements:
            if found := re.match(r'extension\s*\{\s*"(\w+)"[^}]*\}(.*)', requirement):
                stages = [STAGE_OF_KEYWORD[keyword] for keyword in re.findall(r"\w+", found[2])[1:]]  # After `in`.
                if stage in stages or not stages:
                    directives += f"#extension {found[1]} : require\n"
        return directives

    def expand(self, stage: str, template: str) -> str:
        parameters = self.parameters()
        text = re.sub(r"\$\{(\w+)(:single-line)?\}",
                      lambda found: parameters[found[1]].replace("\n", " " if found[2] else "\n"), template)
        return re.sub(r"\A([ \t]*#.*\n)*", lambda directives: directives[0] + self.extensions(stage), text)

    def partner(self) -> tuple[str, str]:
        """The other stage of a case that tests one."""
        head = self.case.version.directive() + "precision highp float;\nprecision highp int;\n"
        if self.case.tested_stage == "vert":
            return "frag", (head + self.carriers(self.varying_in, self.outputs, "v_") + self.references()
                            + f"void main() {{\n{self.unpack(self.outputs, 'v_')}{self.comparison()}}}\n")
        attributes = "".join(f"{self.attribute} {value.float_type} a_{value.name};\n" for value in self.inputs)
        copies = "".join(f"{value.carrier('v_')} = a_{value.name};\n" for value in self.inputs)
        return "vert", (head + attributes + self.carriers(self.varying_out, self.inputs, "v_")
                        + f"void main() {{\ngl_Position = vec4(0);\n{copies}}}\n")


def programs(case: Case) -> list[list[tuple[str, str]]]:
    """The (stage, text) of each shader of each program."""
    expander = Expander(case)
    if case.tested_stage:
        return [[(case.tested_stage, expander.expand(case.tested_stage, case.programs[0][0][1])), expander.partner()]]
    return [[(stage, expander.expand(stage, template)) for stage, template in program] for program in case.programs]
