"""Runs one fuzz target from a build with SWIZZLE_FUZZ. Other arguments go to libFuzzer."""

import argparse
import os

from tests.paths import BUILD

from . import seeds

parser = argparse.ArgumentParser(prog="python3 -m tests.fuzz", description=__doc__)
parser.add_argument("target", choices=["preprocess", "compile", "link", "gsh", "manifest"])
parser.add_argument("--minutes", type=float, default=20)
options, rest = parser.parse_known_args()

folder = BUILD / "fuzz" / options.target
corpus, words = folder / "corpus", folder / "dictionary"
corpus.mkdir(parents=True, exist_ok=True)
for index, seed in enumerate(seeds.seeds(options.target)):
    (corpus / f"seed-{index}").write_bytes(seed)
words.write_text(seeds.dictionary(options.target))

program = BUILD / "bin" / f"fuzz_{options.target}"
silence = ["-close_fd_mask=2"] if options.target == "manifest" else []  # The command prints each refusal.
os.execv(program, [str(program), str(corpus), f"-dict={words}", f"-max_total_time={round(options.minutes * 60)}",
                   "-max_len=6000", "-timeout=20", f"-artifact_prefix={folder}/", *silence, *rest])
