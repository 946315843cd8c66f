"""The reflection of piglit's programs with uniform or storage blocks, against Mesa's program interface queries.

For std140 and std430 blocks, names, offsets, strides and sizes must be equal. For `shared` blocks, which llvmpipe lays
out in its own way, the names must be. For `packed` ones, Swizzle must list at least what Mesa lists.
"""

import re
from pathlib import Path
from typing import Any

from tests.paths import PIGLIT
from tests.support import opengl

from .. import compiler, piglit
from ..compiler import Failure, Reflection
from ..execution import source_exclusion
from ..shader_test import ShaderTest
from ..suite import Suite

BLOCK = re.compile(rb"\b(uniform|buffer)\s+\w+\s*\{")
MEMBERS_OF = {"uniform_blocks": "uniforms", "storage_blocks": "buffer_variables"}
LAYOUT_KEYS = ("offset", "array_stride", "matrix_stride", "size")
COMPARED_KEYS = ("type", "array_size", "row_major", *LAYOUT_KEYS)


def packings(test: ShaderTest) -> dict[str, str]:
    """The packing of each block, by its name."""
    found = {}
    for _, text in test.shaders:
        defaults = {"uniform": "shared", "buffer": "shared"}
        text = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", " ", text)
        for before, storage, name in re.findall(r"([^;{}]*?)\b(uniform|buffer)\s*(?:;|(\w+)\s*\{)", text):
            packing = [defaults[storage], *re.findall(r"\b(std140|std430|shared|packed)\b", before)][-1]
            if name:
                found[name] = packing
            else:
                defaults[storage] = packing
    return found


def block_entries(reflection: Reflection) -> dict[tuple[str, str, str], dict[str, Any]]:
    """Each block and member, by its list, its block's name without an index, and its own name."""
    entries: dict[tuple[str, str, str], dict[str, Any]] = {}
    for blocks, members in MEMBERS_OF.items():
        names = [block["name"].partition("[")[0] for block in reflection[blocks]]
        entries |= {(blocks, name, block["name"]): block for name, block in zip(names, reflection[blocks])}
        entries |= {(members, names[member["block"]], member["name"]): member
                    for member in reflection[members] if member["block"] >= 0}
    return entries


def compare(ours: Reflection, theirs: Reflection, packing_of: dict[str, str]) -> None:
    our_entries, their_entries = block_entries(ours), block_entries(theirs)
    for key in our_entries.keys() - their_entries.keys():
        if packing_of.get(key[1]) != "packed":
            raise Failure(f"Mesa does not list an entry of {key[0]}\n{key[2]}")
    for key, expected in their_entries.items():
        if key not in our_entries:
            raise Failure(f"{key[0]} lacks an entry\n{key[2]}")
        packing, entry = packing_of.get(key[1], "shared"), our_entries[key]
        for name in expected.keys() & COMPARED_KEYS:
            free = packing == "packed" or (packing == "shared" and name in LAYOUT_KEYS)
            if entry[name] != expected[name] and not free:
                raise Failure(f"{name} differs in {key[0]}\n{key[2]}: {entry[name]}, but Mesa has {expected[name]}")


class PiglitInterfaces(Suite):
    def names(self) -> list[str]:
        return [name for name in piglit.find_tests(".shader_test") if BLOCK.search((PIGLIT / name).read_bytes())]

    def exclusions(self, names: list[str]) -> dict[str, str]:
        excluded = {}
        for name in names:
            test = ShaderTest.read(name)
            if cause := source_exclusion(test) or ("must not link" if test.has_command("link error") else None):
                excluded[name] = cause
        statuses = piglit.baseline([name for name in names if name not in excluded])
        return excluded | {name: "Mesa does not pass it" for name, status in statuses.items() if status != "pass"}

    def subtotals(self, name: str) -> list[str]:
        return sorted(f"with a {packing} block" for packing in set(packings(ShaderTest.read(name)).values()))

    def check(self, name: str, folder: Path) -> None:
        test = ShaderTest.read(name)
        options = ["--target", "glsl", *test.link_options(), *self.flags]
        for number, shaders in enumerate(test.programs()):
            ours = compiler.reflect(compiler.write_sources(shaders, folder / str(number)), *options)
            theirs = opengl.Program(shaders, separable="--separable" in options, es=test.version.es).reflection()
            compare(ours, theirs, packings(test))
