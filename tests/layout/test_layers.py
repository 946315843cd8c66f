"""Holds every #include under src/ and tools/ to the table of folders in docs/architecture.md."""

import os
import re
import unittest

from tests.paths import ROOT

CORE = ("include/swizzle.h", "src/base/", "src/ir/")
BACK_END = (*CORE, "src/link/link.h", "src/link/leaves.h", "src/back/common/")

# What each folder may include besides its own files. A file belongs to the first folder that holds it.
LAYERS = {
    "src/base/": ("include/swizzle.h",),
    "src/ir/": CORE,
    "src/front/": CORE,
    "src/link/": CORE,
    "src/opt/": CORE,
    "src/lower/": (*CORE, "src/opt/"),
    **{f"src/back/{name}/": BACK_END for name in ("common", "spirv", "glsl", "vec4", "r600")},
    "src/api/": ("include/swizzle.h", "src/"),
    "tools/r700/": ("include/swizzle.h", "src/back/r600/decode.h"),
    "tools/": ("include/swizzle.h",),
}


def included_files(path):
    """Those of the project, from its root. A name that several folders have counts for each."""
    folders = path.parent, ROOT / "include", ROOT / "src", ROOT / "tools", ROOT / "tools/r700"
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
        yield from (os.path.relpath(folder / name, ROOT) for folder in folders if (folder / name).is_file())


class Layers(unittest.TestCase):
    def test_each_folder_includes_only_what_it_may(self):
        includes = [(os.path.relpath(path, ROOT), included)
                    for top in ("src", "tools") for path in sorted((ROOT / top).rglob("*"))
                    if path.suffix in (".c", ".h", ".def") for included in included_files(path)]
        self.assertIn(("src/ir/builder.c", "src/ir/builder.h"), includes)
        for name, included in includes:
            folder = next((folder for folder in LAYERS if name.startswith(folder)), None)
            with self.subTest(name):
                self.assertIsNotNone(folder, "its folder is in no layer")
                self.assertTrue(included.startswith((folder, *LAYERS[folder])), f"it includes {included}")
