"""GLSL's scalar, vector and matrix types by name, and values of them in text and in memory."""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

Number = int | float

# For each scalar type: the prefix of its vectors, and its format for `struct`.
SCALARS = {
    "float": ("", "f"), "double": ("d", "d"), "int": ("i", "i"), "uint": ("u", "I"), "bool": ("b", "I"),
    "int64_t": ("i64", "q"), "uint64_t": ("u64", "Q"),
}
SCALAR_OF_PREFIX = {prefix: scalar for scalar, (prefix, _) in SCALARS.items()}


@dataclass(frozen=True)
class Type:
    scalar: str
    columns: int
    rows: int

    @property
    def format(self) -> str:
        return SCALARS[self.scalar][1]


@cache
def parse_type(name: str) -> Type:
    """Any other type, such as a sampler, is set and stored as an int."""
    if found := re.fullmatch(r"(\w*)vec(\d)", name):
        return Type(SCALAR_OF_PREFIX[found[1]], 1, int(found[2]))
    if found := re.fullmatch(r"(d?)mat(\d)(?:x(\d))?", name):
        return Type(SCALAR_OF_PREFIX[found[1]], int(found[2]), int(found[3] or found[2]))
    return Type(name if name in SCALARS else "int", 1, 1)


def parse_number(text: str, format: str) -> Number:
    """Reads a number as piglit does: hexadecimal gives the bits, and text after the number is ignored."""
    size = struct.calcsize(format)
    if found := re.match(r"-?0[xX][0-9a-fA-F]+", text):
        bits = int(found[0], 16)
    elif format in "efd":
        found = re.match(r"[-+]?(inf|nan|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)", text, re.IGNORECASE)
        return float(found[0]) if found else 0.0
    else:
        found = re.match(r"[-+]?(0[0-7]+|\d+)", text)
        bits = int(found[0], 8 if found[1].startswith("0") else 10) if found else 0
    number: Number = struct.unpack("<" + format, (bits % 256 ** size).to_bytes(size, "little"))[0]
    return number


def pack(format: str, numbers: Sequence[Number]) -> bytes:
    """Little-endian bytes. Floats use `struct`'s native mode, which overflows to infinity as C does."""
    if format in "fd":
        return struct.pack(f"{len(numbers)}{format}", *numbers)
    size = struct.calcsize(format)
    return b"".join((int(number) % 256 ** size).to_bytes(size, "little") for number in numbers)


def pack_as(type: Type, numbers: Sequence[Number]) -> bytes:
    """The numbers as scalars of a type. A bool may be set from any number, and becomes 0 or 1."""
    return pack(type.format, [number != 0 for number in numbers] if type.scalar == "bool" else numbers)


def store(memory: bytearray, offset: int, type: Type, numbers: Sequence[Number],
          matrix_stride: int = 0, row_major: bool = False) -> None:
    """Writes a value, given column by column, into a block."""
    size = struct.calcsize(type.format)
    for index, number in enumerate(numbers[:type.columns * type.rows]):
        major, minor = divmod(index, type.rows)
        if row_major and type.columns > 1:
            major, minor = minor, major
        start = offset + major * matrix_stride + minor * size
        memory[start:start + size] = pack_as(type, [number])
