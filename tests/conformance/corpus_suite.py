"""The common part of the suites that run over the prepared sets of real shaders."""

from pathlib import Path

from tests import corpora

from .suite import Suite


class CorpusSuite(Suite):
    """Every entry of `sets` that the reference accepts. Give it `check_entry`."""

    sets: tuple[str, ...] = ()

    def check_entry(self, entry: corpora.Entry, folder: Path) -> None:
        raise NotImplementedError

    def names(self) -> list[str]:
        return list(corpora.load(*self.sets))

    def exclusions(self, names: list[str]) -> dict[str, str]:
        return {name: "glslc makes no valid SPIR-V of it" if name.startswith(corpora.VULKAN_SETS) else "Mesa refuses it"
                for name in names if not corpora.load(*self.sets)[name].accepted}

    def subtotals(self, name: str) -> list[str]:
        return [name.partition("/")[0]]

    def check(self, name: str, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.check_entry(corpora.load(*self.sets)[name], folder)
