"""The rows of the grid: an input, a way to call Swizzle, and its peer."""

import shlex
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.corpora import Entry
from tests.paths import BUILD, SWIZZLE
from tests.r700 import mesa_r600

from . import inputs
from .timing import Contender, Words

Inputs = dict[str, Callable[[], list[Entry]]]

LEVELS = ("-O0", "-O", "-Os")


@dataclass(frozen=True)
class Row:
    input_name: str
    entries: Callable[[], list[Entry]]
    ours: Contender
    peer: Contender

    @property
    def title(self) -> str:
        return f"{self.ours.name}, {self.input_name}"


def find_peer(name: str) -> Path:
    found = shutil.which(name)
    if not found:
        raise SystemExit(f"{name} is not on PATH")
    return Path(found)


def shader_job(entry: Entry) -> Words:
    return [f"--target-env={entry.target}", *entry.defines, *entry.paths]


def program_job(entry: Entry) -> Words:
    return [*entry.paths, *entry.link_options]


def glslc(name: str, program: Path, level: str, output: Path) -> Contender:
    return Contender(f"{name} {level}", "process", lambda entry: [program, level, *shader_job(entry), "-o", output])


def compile_arguments(entry: Entry, level: str, output: Path) -> Words:
    return [level, "--target", entry.target, *entry.defines, *entry.paths, "-o", output]


def command(level: str, output: Path) -> Contender:
    return Contender(f"swizzle compile {level}", "process",
                     lambda entry: [SWIZZLE, "compile", *compile_arguments(entry, level, output)])


def manifest(entries: list[Entry], folder: Path) -> Contender:
    """One job, whatever its entry, that builds all of `entries`."""
    lines = [shlex.join(map(str, compile_arguments(entry, "-O", folder / f"{number}.spv")))
             for number, entry in enumerate(entries)]
    (folder / "manifest").write_text("\n".join(lines))
    return Contender("swizzle build", "process", lambda _: [SWIZZLE, "build", folder / "manifest"])


def shaderc(name: str, library: Path, level: str) -> Contender:
    return Contender(f"{name} {level}", "shaderc", shader_job, [library, level])


def our_shaderc(level: str) -> Contender:
    return shaderc("shaderc ABI", BUILD / "lib" / "libshaderc_shared.so", level)


def process_rows(sets: Inputs, output: Path) -> Iterator[Row]:
    for name, entries in sets.items():
        for level in LEVELS[:2]:
            yield Row(name, entries, command(level, output), glslc("glslc", find_peer("glslc"), level, output))
    yield Row("GLSL 4.50", inputs.modern, glslc("glslc drop-in", BUILD / "bin" / "glslc", "-O0", output),
              glslc("glslc", find_peer("glslc"), "-O0", output))

    validator = find_peer("glslangValidator")
    yield Row("GLSL 4.50 pairs", inputs.pairs,
              Contender("swizzle link", "process", lambda entry: [SWIZZLE, "link", *entry.paths]),
              Contender("glslangValidator -V -l", "process",
                        lambda entry: [validator, "-V", "-l", *entry.paths, "-o", output]))
    yield Row("OpenGL programs", inputs.programs,
              Contender("swizzle link", "process",
                        lambda entry: [SWIZZLE, "link", "--dialect", "opengl", *program_job(entry)]),
              Contender("glslangValidator -l", "process", lambda entry: [validator, "-d", "-l", *entry.paths]))


def library_rows(sets: Inputs, library: Path) -> Iterator[Row]:
    for name, entries in sets.items():
        for level in LEVELS:
            yield Row(name, entries, our_shaderc(level), shaderc("shaderc", library, level))


def mesa_rows() -> Iterator[Row]:
    drivers = {name: {"GALLIUM_DRIVER": name, "LIBGL_ALWAYS_SOFTWARE": "1"} for name in ("llvmpipe", "softpipe")}
    targets = {"vulkan1.0": "llvmpipe", "opengl": "llvmpipe", "glsl": "llvmpipe", "essl300": "llvmpipe",
               "tgsi": "softpipe", "arb": "softpipe"}
    if mesa_r600.CARD.exists():
        drivers["r600"] = mesa_r600.environment("RV730")
        targets |= {"r700": "r600", "gx2": "r600"}
    for target, driver in targets.items():
        yield Row("OpenGL programs", inputs.programs,
                  Contender(f"swz_link {target}", "swizzle", program_job, [target, "-O"]),
                  Contender(f"Mesa {driver}", "mesa", program_job, environment=drivers[driver]))


def rows(shaderc_library: Path, extra: list[Path], output: Path) -> list[Row]:
    sets: Inputs = {"GLSL 4.50": inputs.modern, "over 100 lines": inputs.long, "ggml kernels": inputs.kernels}
    if extra:
        sets["given files"] = lambda: inputs.from_files(extra)
    return [*process_rows(sets, output), *library_rows(sets, shaderc_library), *mesa_rows()]
