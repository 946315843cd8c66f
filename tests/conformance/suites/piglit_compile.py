"""piglit's compile tests: each file's `[config]` block says whether it must be accepted or refused."""

import re
from pathlib import Path

from tests.paths import PIGLIT

from .. import compiler, piglit
from ..shader_test import Version
from ..suite import Suite

ES_VERSIONS = (100, 300, 310, 320)

# What piglit adds to a shader that is to be linked, so that only the shader's own faults fail the link.
COMPANIONS = {
    "vert": "void main() { gl_Position = vec4(0); }",
    "tese": "#extension GL_ARB_tessellation_shader : require\nlayout(quads) in;\nvoid main() {}",
    "frag": "void main() {}",
}
COMPANIONS_OF_STAGE = {"tesc": ["vert", "tese"], "tese": ["vert"], "geom": ["vert"]}
ES_COMPANIONS_OF_STAGE = {"vert": ["frag"], "frag": ["vert"]}


def read_config(name: str) -> dict[str, str]:
    block = re.search(r"\[config\](.*?)\[end config\]", (PIGLIT / name).read_bytes().decode("latin-1"), re.DOTALL)
    return {key: value.strip() for key, value in re.findall(r"(\w+) *:(.*)", block[1])} if block else {}


def companions(stage: str, glsl_version: str) -> list[tuple[str, str]]:
    major, minor = re.findall(r"\d+", glsl_version)
    number = int(major) * 100 + int(minor)
    version = Version(number, number in ES_VERSIONS)
    stages = (ES_COMPANIONS_OF_STAGE if version.es else COMPANIONS_OF_STAGE).get(stage, [])
    return [(other, version.directive() + COMPANIONS[other]) for other in stages]


class PiglitCompile(Suite):
    batch_size = 500

    def names(self) -> list[str]:
        return piglit.find_tests(*(f".{stage}" for stage in compiler.STAGES))

    def exclusions(self, names: list[str]) -> dict[str, str]:
        excluded = {}
        for name in names:
            config = read_config(name)
            if not config:
                excluded[name] = "is not a test: it has no [config] block"
            elif "GL_ARB_geometry_shader4" in config.get("require_extensions", "").split():
                excluded[name] = "needs GL_ARB_geometry_shader4"
        return excluded

    def subtotals(self, name: str) -> list[str]:
        return piglit.subtotals(name)

    def check(self, name: str, folder: Path) -> None:
        config = read_config(name)
        arguments: list[compiler.Argument] = ["check", PIGLIT / name]
        if config.get("check_link", "").lower() == "true":
            others = compiler.write_sources(companions(name[-4:], config["glsl_version"]), folder)
            arguments = ["link", PIGLIT / name, *others]
        for extension in re.findall(r"!(\w+)", config.get("require_extensions", "")):
            arguments += ["--disable-extension", extension]
        arguments += ["--dialect", "opengl", *self.flags]

        if config["expect_result"] == "pass":
            compiler.swizzle(*arguments)
        elif compiler.refusal(*arguments) is None:
            raise compiler.Failure(f"accepted in {Path(name).parent}")
