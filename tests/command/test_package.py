import os
import shutil
import unittest

from tests.command.folder import FolderTest
from tests.paths import BUILD, ROOT

IS_SANITIZED = "SWIZZLE_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()


@unittest.skipIf(IS_SANITIZED, "a host would need the sanitizers")
class Installed(FolderTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "a prefix"
        self.execute("cmake", "--install", BUILD, "--prefix", self.prefix)

    def test_a_project_compiles_shaders_at_build_time_and_at_run_time(self):
        project = shutil.copytree(ROOT / "examples", self.folder / "a project")
        self.execute("cmake", "-S", project, "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.execute("cmake", "--build", "build")
        self.assertIn("vec4 tint: binding", self.execute("build/port").stdout)
        self.assertNotIn("Compiling shader", self.execute("cmake", "--build", "build").stdout)
        before = self.read("build/sky.frag.spv.h")
        (project / "noise.glsl").write_text((project / "noise.glsl").read_text().replace("1.6", "1.7"))
        self.execute("cmake", "--build", "build")
        self.assertNotEqual(self.read("build/sky.frag.spv.h"), before)

    def test_pkg_config_serves_c99_and_cplusplus(self):
        self.write({"main.c": "#include <swizzle.h>\nint main(void) { return !swz_stage_name(SWZ_STAGE_MESH); }\n"})
        environment = os.environ | {"PKG_CONFIG_PATH": str(next(self.prefix.rglob("pkgconfig")))}
        for compiler in "cc -std=c99", "c++ -x c++":
            command = f'eval "{compiler} -pedantic -Wall -Werror main.c $(pkg-config --cflags --libs swizzle)"'
            self.execute("sh", "-c", command, env=environment)

    def test_only_our_names_are_exported(self):
        for library, option, prefix in [("libswizzle.so", "-D", "swz_"), ("libswizzle.a", "-g", "swz_"),
                                        ("libshaderc.so.1", "-D", "shaderc_")]:
            names = self.execute("nm", option, "-j", "--defined-only", next(self.prefix.rglob(library))).stdout.split()
            self.assertEqual({name.startswith(prefix) for name in names if not name.endswith(":")}, {True})

    def test_the_real_tools_are_not_replaced(self):
        self.assertEqual(self.listing("a prefix/bin"), ["swizzle"])
        self.assertEqual(next(self.prefix.rglob("libshaderc_shared.so.1")).parent.parent.name, "swizzle")
