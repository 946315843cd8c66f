"""A test that runs commands in a folder of its own."""

import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from tests.paths import BUILD

VERTEX = "#version 450\nlayout(location = 0) out vec4 v;\nvoid main() { gl_Position = v = vec4(gl_VertexIndex); }\n"
FRAGMENT = "#version 450\nlayout(location = 0) in vec4 v;\nlayout(location = 0) out vec4 o;\nvoid main() { o = v; }\n"
BROKEN = "#version 450\nvoid main() { missing = 1; }\n"
MAGIC = (0x07230203).to_bytes(4, "little")


class FolderTest(unittest.TestCase):
    program = "swizzle"

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="swizzle-")))
        self.write({"a.vert": VERTEX, "a.frag": FRAGMENT, "bad.frag": BROKEN})

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text.encode("latin-1"))

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def listing(self, name: str = ".") -> list[str]:
        return sorted(path.name for path in (self.folder / name).iterdir())

    def execute(self, *command: str | Path, status: int = 0, **settings: Any) -> subprocess.CompletedProcess[str]:
        defaults: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder}
        done = subprocess.run(command, encoding="latin-1", timeout=300, **defaults | settings)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}\n{done.stderr}")
        return done

    def call(self, *arguments: str | Path, **settings: Any) -> subprocess.CompletedProcess[str]:
        return self.execute(BUILD / "bin" / self.program, *arguments, **settings)

    def refused(self, *arguments: str, status: int = 2, **settings: Any) -> str:
        """The message of a call that must fail and change no file."""
        def contents() -> dict[Path, bytes]:
            return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
        before = contents()
        message = self.call(*arguments, status=status, **settings).stderr
        self.assertEqual(contents(), before)
        return message

    def assembly(self, name: str) -> str:
        return self.execute("spirv-dis", name).stdout
