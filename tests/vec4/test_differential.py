import tempfile
import unittest
from pathlib import Path

from . import differential

SEEDS = range(6)


class RandomPrograms(unittest.TestCase):
    def test_tgsi_gives_the_values_that_mesa_does(self):
        for seed in SEEDS:
            with self.subTest(seed=seed), tempfile.TemporaryDirectory() as folder:
                differential.check(seed, Path(folder))
