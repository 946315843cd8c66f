"""For extensions that are newer than Debian 12's validator: tests that read the instructions themselves."""

import struct
import tempfile
import unittest
from pathlib import Path

from tests.conformance import compiler


def decode(module: bytes) -> list[tuple[int, list[int]]]:
    """Each instruction's opcode and operands."""
    words, code = [word for word, in struct.iter_unpack("I", module)][5:], []
    while words:
        code.append((words[0] & 0xFFFF, words[1:words[0] >> 16]))
        words = words[words[0] >> 16:]
    return code


class InstructionTest(unittest.TestCase):
    def instructions(self, source: str, *options: str, stage: str = "comp") -> list[tuple[int, list[int]]]:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        paths = compiler.write_sources([(stage, source)], folder)
        compiler.swizzle("compile", "--target", "vulkan1.3", *options, *paths, "-o", folder / "module.spv")
        return decode((folder / "module.spv").read_bytes())

    def assert_refused(self, source: str, words: str, *options: str, stage: str = "comp") -> None:
        with self.assertRaises(compiler.Failure) as caught:
            self.instructions(source, *options, stage=stage)
        self.assertIn(words, str(caught.exception))
