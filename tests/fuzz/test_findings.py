"""What fuzzing once found, and the seeds that it starts from, give valid output or a proper error."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.fuzz import seeds
from tests.paths import BUILD, ROOT


class Replay(unittest.TestCase):
    def replay(self, target, files):
        self.assertTrue(files)
        done = subprocess.run([BUILD / "bin" / f"fuzz_{target}", *files], capture_output=True, errors="replace")
        self.assertEqual(done.returncode, 0, done.stderr[-2000:])

    def test_findings(self):
        for target in ("preprocess", "compile", "link"):
            with self.subTest(target):
                self.replay(target, sorted(ROOT.glob("tests/fuzz/findings/*")))

    def test_seeds(self):
        for target in ("link", "gsh", "manifest"):
            with self.subTest(target), tempfile.TemporaryDirectory() as folder:
                for index, seed in enumerate(seeds.seeds(target)):
                    Path(folder, str(index)).write_bytes(seed)
                self.replay(target, sorted(Path(folder).iterdir()))
