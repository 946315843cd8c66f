"""piglit's execution tests, drawn on llvmpipe from Swizzle's GLSL (`--target glsl`)."""

from pathlib import Path

from ..execution import RewritingSuite
from ..shader_test import PASSTHROUGH_SECTION, SECTION_OF_STAGE, STAGE_OF_SECTION, ShaderTest, format_sections


class PiglitGlsl(RewritingSuite):
    def exclude(self, test: ShaderTest) -> str | None:
        return None

    def rewrite(self, test: ShaderTest, folder: Path) -> str:
        shaders = []
        for number, sources in enumerate(test.programs()):
            program = self.link(test, folder / str(number), "--target", "glsl", shaders=sources)
            shaders += [(SECTION_OF_STAGE[stage], path.read_text("latin-1")) for stage, path in program.stages.items()]

        requirements = [line for line in test.requirements if line != "SPIRV YES"]
        kept = [(title, body) for title, body in test.sections
                if title not in ("require", PASSTHROUGH_SECTION, *STAGE_OF_SECTION) and not title.endswith("spirv")]
        return format_sections([("require", "\n".join(requirements)), *shaders, *kept])
