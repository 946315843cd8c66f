"""Every row of the tables is used once: Mesa must know it too, and our SPIR-V for it must be valid."""

import re
import tempfile
import unittest
from pathlib import Path

from tests.builtins.listing import Language, Shader
from tests.conformance import compiler
from tests.support import opengl

VERSIONS = ("110", "120", "130", "150", "330", "400", "420", "450", "450 compatibility", "100", "300 es", "310 es",
            "320 es")

SUBGROUPS = tuple(f"KHR_shader_subgroup_{part}" for part in
                  ("vote", "ballot", "arithmetic", "clustered", "quad", "shuffle", "shuffle_relative"))

# Only extensions that Debian 12's spirv-val knows. The sets of real shaders cover the later ones.
VULKAN = {
    "frag": [SUBGROUPS + ("EXT_shader_explicit_arithmetic_types", "NV_shader_subgroup_partitioned"),
             ("ARB_sparse_texture2", "ARB_sparse_texture_clamp", "AMD_shader_trinary_minmax"),
             ("ARB_shader_ballot", "ARB_shader_group_vote", "ARB_gpu_shader_int64", "ARB_shader_clock",
              "EXT_shader_realtime_clock", "AMD_shader_ballot", "AMD_gcn_shader", "AMD_shader_fragment_mask"),
             ("ARB_fragment_shader_interlock", "EXT_demote_to_helper_invocation", "EXT_fragment_shader_barycentric",
              "EXT_fragment_shading_rate", "EXT_fragment_invocation_density", "EXT_multiview", "EXT_device_group",
              "ARB_shader_stencil_export", "AMD_shader_explicit_vertex_parameter", "EXT_debug_printf")],
    "vert": [("ARB_shader_viewport_layer_array", "EXT_fragment_shading_rate", "NV_shader_sm_builtins")],
    "comp": [("EXT_integer_dot_product", "EXT_shader_explicit_arithmetic_types", "INTEL_shader_integer_functions2"),
             ("EXT_ray_query", "KHR_shader_subgroup_basic"),
             ("KHR_memory_scope_semantics", "EXT_shader_atomic_int64", "ARB_gpu_shader_int64",
              "EXT_shader_atomic_float2")],
    "rchit": [("EXT_ray_tracing", "EXT_ray_cull_mask")],
    "rint": [("EXT_ray_tracing",), ("NV_ray_tracing",)],
    "mesh": [("EXT_mesh_shader",)],
}

DECLARATIONS = {"rchit": ["layout(location = 0) rayPayloadEXT vec4 payload;",
                          "layout(location = 0) callableDataEXT vec4 data;"]}

# These cannot stand beside their neighbours or with relaxed semantics, and spirv-val lets no 16-bit input interpolate.
LEFT_OUT = re.compile(r"gl_FragData|gl_Primitive(Point|Line)|gl_ClipVertex|controlBarrier|memoryBarrier void \d|"
                      r"interpolateAt\w+ f(loat)?16")
NOT_IN_VULKAN = re.compile("atomic_uint|2DRect")


def usable_lines(language: Language) -> list[str]:
    return [line for line in language.lines()
            if not LEFT_OUT.match(line) and not (language.dialect == "vulkan" and NOT_IN_VULKAN.search(line))]


class EveryOverload(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, language, text):
        return compiler.write_sources([(language.stage, text)], self.folder)[0]

    def test_mesa_and_swizzle_accept_each_version(self):
        for version in VERSIONS:
            for stage in ("vert", "frag") if version in ("110", "100", "450 compatibility") else ("frag",):
                with self.subTest(version=version, stage=stage):
                    language = Language(version, stage)
                    lines = usable_lines(language)
                    self.assertEqual(len(lines), len(set(lines)), "an overload is listed twice")
                    text = Shader(language, lines).text()
                    opengl.use_context(language.es)
                    opengl.compile_shader(stage, text)
                    compiler.swizzle("check", "--dialect", "opengl", self.write(language, text))

    def check_spirv(self, language, lines):
        text = Shader(language, lines).text(DECLARATIONS.get(language.stage, ()))
        module = self.folder / "module.spv"
        compiler.swizzle("compile", "-O0", "--target", "vulkan1.2", self.write(language, text), "-o", module)
        compiler.validate(module, "vulkan1.2")

    def test_core_spirv_is_valid(self):
        for stage in ("vert", "tesc", "tese", "geom", "frag", "comp"):
            with self.subTest(stage=stage):
                language = Language("460", stage, dialect="vulkan")
                self.check_spirv(language, usable_lines(language))

    def test_spirv_of_extensions_is_valid(self):
        for stage, groups in VULKAN.items():
            core = set(Language("460", stage, dialect="vulkan").lines()) if stage in ("vert", "frag", "comp") else set()
            for extensions in groups:
                with self.subTest(stage=stage, extensions=extensions):
                    language = Language("460", stage, extensions, "vulkan")
                    lines = [line for line in usable_lines(language) if line not in core]
                    self.assertTrue(lines)
                    self.check_spirv(language, lines)
