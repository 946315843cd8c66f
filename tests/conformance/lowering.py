"""The items of `--lower`: which sources have work for each, and what it must leave out of the output."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from . import compiler
from .compiler import Failure
from .execution import ExecutionSuite
from .shader_test import ShaderTest

VARIABLE_INDEX = r"\[(?!\s*\d+u?\s*\]|\s*\])"


@dataclass(frozen=True)
class Item:
    source: str  # A pattern for the source.
    tgsi: str  # Patterns that the output must not match.
    glsl: str


# In the patterns for GLSL, IN, OUT, UNIFORM and OTHER stand for an access path into such a variable.
ITEMS = {
    "ifs": Item(r"\bif\b", r"\bU?IF\b", r"\bif\b(?![^;{]*\{?\s*discard)"),
    "loops": Item(r"\b(for|while)\b", r"\bBGNLOOP\b", r"\b(for|while|do)\b"),
    "switch": Item(r"\bswitch\b", r"\bSWITCH\b", r"\bswitch\b"),
    "continue": Item(r"\bcontinue\b", r"\bCONT\b", r"\bcontinue\b"),
    "main-return": Item(r"\breturn\s*;", r"\bRET\b", r"(?s)\bvoid main\(.*\breturn\b"),
    "functions": Item(r"\breturn\b", r"\b(CAL|BGNSUB)\b", r"(?m)^\w[\w\[\] ]* (?!main\b)\w+\(.*\)\s*\{"),
    "pow": Item(r"\bpow\b", r"\bPOW\b", r"\bpow\("),
    "indirect-input": Item(VARIABLE_INDEX, r"\bIN(\[\d+\])?\[ADDR", rf"IN{VARIABLE_INDEX}"),
    "indirect-output": Item(VARIABLE_INDEX, r"\bOUT\[ADDR", rf"OUT{VARIABLE_INDEX}"),
    "indirect-temp": Item(VARIABLE_INDEX, r"\bTEMP\[ADDR", rf"OTHER{VARIABLE_INDEX}"),
    "indirect-uniform": Item(VARIABLE_INDEX, r"\bCONST(\[\d+\])?\[ADDR", rf"UNIFORM{VARIABLE_INDEX}"),
}


def declared(text: str, qualifiers: str) -> list[str]:
    """The names of the variables, blocks and members of blocks that have one of these qualifiers."""
    declarations = re.findall(rf"(?m)^(?!\w+ \w+\()[^;{{\n]*\b(?:{qualifiers})\b(?:[^;{{]*\{{[^}}]*\}})?[^;]*;", text)
    return re.findall(r"(\w+)(?:\[\w*\])*\s*(?:;|=)", "".join(declarations))


def with_variables(pattern: str, stage: str, text: str) -> str:
    fragment = stage == "frag"
    names = {
        "IN": [*declared(text, "in|attribute" + "|varying" * fragment), "gl_in",
               *["gl_TexCoord", "gl_ClipDistance"] * fragment],
        "OUT": [*declared(text, "out" + "|varying" * (not fragment)), "gl_FragData", "gl_SampleMask",
                *["gl_TexCoord", "gl_ClipDistance"] * (not fragment)],
        "UNIFORM": [*declared(text, "uniform"), r"gl_\w*(?:Matrix|Plane|Light|TextureEnv)\w*"],
    }
    roots = {kind: "|".join(found) for kind, found in names.items()}
    roots["OTHER"] = rf"(?!(?:{'|'.join(roots.values())})\b)\w+"
    return re.sub("IN|OUT|UNIFORM|OTHER", lambda kind: rf"(?<![\w.])(?:{roots[kind[0]]})(?:\.\w+|\[\d+u?\])*", pattern)


def check_lacks(items: list[str], target: str, stage: str, text: str) -> None:
    for item in items:
        pattern = ITEMS[item].tgsi if target == "tgsi" else with_variables(ITEMS[item].glsl, stage, text)
        if found := re.search(pattern, text):
            raise Failure(f"the output keeps what `{item}` should remove\n{found[0]}\n{text}")


class Lowered(ExecutionSuite):
    """Goes before a route among the bases of a class."""

    items: list[str] = []

    def link(self, test: ShaderTest, folder: Path, *options: str,
             shaders: Iterable[tuple[str, str]] | None = None) -> compiler.Program:
        program = super().link(test, folder, *options, "--lower", ",".join(self.items), shaders=shaders)
        for stage, path in program.stages.items():
            check_lacks(self.items, self.options.target, stage, path.read_text("latin-1"))
        return program
