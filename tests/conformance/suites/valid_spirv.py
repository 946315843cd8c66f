"""Real Vulkan GLSL: whatever glslc turns into valid SPIR-V, Swizzle must too."""

from pathlib import Path

from tests import corpora

from .. import compiler
from ..corpus_suite import CorpusSuite


class ValidSpirv(CorpusSuite):
    sets = corpora.VULKAN_SETS

    def check_entry(self, entry: corpora.Entry, folder: Path) -> None:
        module = folder / "module.spv"
        compiler.swizzle("compile", *entry.paths, "--target", entry.target, *entry.defines, *self.flags, "-o", module)
        compiler.validate(module, entry.target, *entry.validator_options)
