"""Real OpenGL programs: whatever Mesa links must port, unedited, to valid SPIR-V for Vulkan."""

from pathlib import Path

from tests import corpora

from .. import compiler
from ..corpus_suite import CorpusSuite


class Port(CorpusSuite):
    sets = corpora.OPENGL_SETS

    def check_entry(self, entry: corpora.Entry, folder: Path) -> None:
        program = compiler.link(entry.paths, folder / "out", "--dialect", "opengl", *entry.link_options, *self.flags)
        for module in program.stages.values():
            compiler.validate(module, "vulkan1.0")
