"""Writes a set's shaders as plain files."""

from collections.abc import Iterable

from tests.paths import SETS

from . import Entry


def write_program(name: str, sources: Iterable[tuple[str, str]]) -> Entry:
    """Saves each (stage, text) as `name.stage`."""
    (SETS / name).parent.mkdir(parents=True, exist_ok=True)
    entry = Entry(name, [])
    for stage, text in sources:
        entry.files.append(f"{name}.{stage}")
        (SETS / entry.files[-1]).write_bytes(text.encode("latin-1", "replace"))
    return entry
