"""Builds the library for other hosts, runs it there, and compares every byte that it makes with this host's.

It needs Debian's clang, gcc-powerpc-linux-gnu, libc6-dev-powerpc-cross, qemu-user, emscripten,
gcc-mingw-w64-x86-64-win32 and wine, and the prepared sets of shaders.
"""

import argparse
import random
import struct
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests import corpora
from tests.paths import BUILD


class Host(NamedTuple):
    configure: str
    run: str


HOSTS = {
    "native": Host("cmake", "bin/digest"),
    "clang": Host("cmake -DCMAKE_C_COMPILER=clang", "bin/digest"),
    "powerpc": Host("cmake -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=powerpc-linux-gnu-gcc "
                    "-DCMAKE_EXE_LINKER_FLAGS=-static", "qemu-ppc bin/digest"),
    "wasm": Host("emcmake cmake -DCMAKE_EXE_LINKER_FLAGS=-sALLOW_MEMORY_GROWTH",
                 "node --no-experimental-fetch bin/digest.js"),
    "mingw": Host("cmake -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc", "wine bin/digest.exe"),
}
SETS = {"sascha": "vulkan", "spirv-cross": "vulkan", "shadertoy": "opengl", "glmark2": "opengl", "paper": "opengl",
        "transitions": "opengl", "engine": "opengl"}


def choose_programs(count: int) -> dict[str, bytes]:
    """Some of each set, in the form that digest.c reads."""
    programs = {}
    for name, dialect in SETS.items():
        entries = corpora.accepted(name)
        for entry in random.Random(1).sample(entries, min(count, len(entries))):
            # Emscripten reads standard input as UTF-8.
            files = [(stage, text.encode("ascii", "replace")) for stage, text in entry.sources()]
            programs[entry.name] = b"".join(
                f"{stage} {len(text)}\n".encode() + text for stage, text in files) + f"link {dialect}\n".encode()
    return programs


def spell_as_mffs(program: Path) -> None:
    """glibc's sin() and floor() use variants of `mffs` that a 32-bit PowerPC runs as `mffs`, and qemu 7.2 refuses."""
    data = program.read_bytes()
    words = struct.unpack_from(f">{len(data) // 4}I", data)
    plain = [word & 0xFFE007FF if word & 0xFC0007FF == 0xFC00048E else word for word in words]
    program.write_bytes(struct.pack(f">{len(plain)}I", *plain) + data[4 * len(plain):])


def digests(name: str, programs: dict[str, bytes], jobs: int) -> list[str]:
    folder = BUILD / "portability" / name
    subprocess.run([*HOSTS[name].configure.split(), "-S", Path(__file__).parent, "-B", folder, "-G", "Ninja",
                    "-DSWIZZLE_LTO=OFF"], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["ninja", "--quiet", f"-j{jobs}", "-k0"], cwd=folder, check=True)
    if name == "powerpc":
        spell_as_mffs(folder / "bin" / "digest")
    (folder / "programs").write_bytes(b"".join(programs.values()))
    with open(folder / "programs") as source:
        return subprocess.check_output(HOSTS[name].run.split(), cwd=folder, stdin=source, text=True).splitlines()


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tests.portability", description=__doc__)
    parser.add_argument("--host", action="append", choices=HOSTS, help="repeats; the default is all")
    parser.add_argument("--sample", type=int, default=30, metavar="N", help="programs from each set")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    options = parser.parse_args()
    programs = choose_programs(options.sample)
    expected = digests("native", programs, options.jobs)
    print(f"native: {len(expected)} programs give code for {sum(line.count('code') for line in expected)} targets")
    all_same = True
    for name in options.host or list(HOSTS)[1:]:
        lines = zip(programs, expected, digests(name, programs, options.jobs), strict=True)
        different = [f"\n  {program}\n  {ours}\n  {theirs}" for program, ours, theirs in lines if ours != theirs]
        print(f"{name}: {len(different)} differ{''.join(different[:5])}")
        all_same &= not different
    return int(not all_same)


if __name__ == "__main__":
    sys.exit(main())
