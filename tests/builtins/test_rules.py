"""What a version, a stage or an extension lacks is refused, with the way to get it."""

import tempfile
import unittest
from pathlib import Path

from tests.conformance import compiler

SAMPLER = "layout(binding = 0) uniform sampler2D s;"
SCOPES = "450 KHR_memory_scope_semantics"
MATRIX = "coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> m;"

# Stage, version and extensions, globals, the body of main, and words of the error.
OPENGL_ERRORS = [
    ("vert", "110", "", "trunc(1.0);", "'trunc' needs #version 130"),
    ("vert", "330", "", "fma(1.0, 1.0, 1.0);", "#version 400 or #extension GL_ARB_gpu_shader5"),
    ("vert", "310 es", "", "fma(1.0, 1.0, 1.0);", "#version 320 es or #extension GL_OES_gpu_shader5"),
    ("vert", "100", "", "abs(1);", "'abs(int)' needs #version 300 es"),
    ("vert", "450", "", "dFdx(1.0);", "not available in the vertex stage"),
    ("vert", "450", SAMPLER, "texture(s, vec2(0), 1.0);", "'texture(sampler2D, vec2, float)' is not available in"),
    ("frag", "120", "uniform sampler2D s;", "texture2DLod(s, vec2(0), 1.0);", "GL_ARB_shader_texture_lod"),
    ("frag", "300 es", "uniform sampler2D s;", "texture2D(s, vec2(0));", "removed in #version 300 es"),
    ("frag", "450", SAMPLER, "texture2D(s, vec2(0));", "needs the compatibility profile"),
    ("frag", "450", SAMPLER, "textureOffset(s, vec2(0), ivec2(0, 32));", "limit MaxProgramTexelOffset"),
    ("frag", "450", SAMPLER, "textureGather(s, vec2(0), 4);", "must be 0, 1, 2 or 3"),
    ("frag", "150 ARB_texture_gather", "uniform sampler2D s;", "textureGather(s, vec2(0), 1);", "GL_ARB_gpu_shader5"),
    ("vert", "150", "", "gl_Vertex;", "needs the compatibility profile"),
    ("frag", "450", "", "gl_VertexID;", "not available in the fragment stage"),
    ("vert", "450", "", "gl_VertexIndex;", "--dialect vulkan"),
    ("comp", "450", "layout(local_size_x = 1) in; shared float f;", "atomicAdd(f, 1.0);", "GL_NV_shader_atomic_float"),
    ("tesc", "450", "", "if (gl_InvocationID > 0) barrier();", "inside control flow"),
    ("tesc", "450", "", "if (gl_InvocationID > 0) return; barrier();", "after a return"),
    ("tesc", "450", "void f() { barrier(); }", "f();", "outside main()"),
    ("frag", "450 ARB_fragment_shader_interlock", "", "endInvocationInterlockARB();", "must come after"),
    ("comp", "420", "", "", "the compute stage needs #version 430"),
    ("geom", "130", "", "gl_PrimitiveIDIn;", "needs #version 150"),
    ("vert", "300 es ARB_gpu_shader5", "", "", "extension not supported: GL_ARB_gpu_shader5"),
]

VULKAN_ERRORS = [
    ("vert", "450", "", "gl_VertexID;", "gl_VertexIndex"),
    ("frag", "450", "", "gl_FragColor = vec4(0);", "--dialect opengl"),
    ("vert", "450 HUAWEI_subpass_shading", "", "", "extension not supported: GL_HUAWEI_subpass_shading"),
    ("vert", "450", "", "subgroupAdd(1);", "GL_KHR_shader_subgroup_arithmetic"),
    ("vert", "450 KHR_shader_subgroup_clustered", "", "subgroupClusteredAdd(1, 3u);", "power of two"),
    ("frag", "450", "layout(binding = 0) uniform texture2D t;", "textureSize(t, 0);", "GL_EXT_samplerless"),
    ("frag", "450", "layout(binding = 0, rgba8i) uniform iimage2D i;", "imageAtomicAdd(i, ivec2(0), 1);", "rgba8i"),
    ("comp", "450 EXT_long_vector", "vector<int, 5> a; vector<int, 6> b;", "a + b;", "'vector<int, 5>' and"),
    ("comp", "450 EXT_long_vector", "", "vector<int, 5>(1, 2);", "needs 5 components"),
    ("comp", "450 NV_cooperative_matrix2", "tensorLayoutNV<2> t;", "sliceTensorLayoutNV(t, 0, 1);", "takes 5 arg"),
    ("comp", "450 NV_cooperative_matrix2", "", "createTensorViewNV(2, false, 2, 0);", "from 0 to 1"),
    ("comp", "450 NV_cooperative_matrix2", MATRIX + "int f(int x) { return x; }", "coopMatPerElementNV(m, m, f);",
     "'float f(uint, uint, float)'"),
    ("comp", "450 KHR_cooperative_matrix", MATRIX, "coopMatMulAdd(m, m, m);", "gl_MatrixUseA"),
    ("comp", "460 ARM_tensors", "uniform tensorARM<int, 2> t;", "tensorSizeARM(t, 2);", "below the tensor's rank"),
    ("frag", "450 EXT_descriptor_heap", "layout(descriptor_heap, binding = 0) uniform sampler s[];", "", "a binding"),
    ("frag", "450 EXT_descriptor_heap", "layout(descriptor_heap) uniform sampler2D s[];", "", "combined sampler"),
    ("comp", "450 EXT_bfloat16", "bfloat16_t b;", "1.0 + b; b + b;", "'bfloat16_t' and 'bfloat16_t'"),
    ("rgen", "460 EXT_ray_tracing", "", "executeCallableEXT(0u, 2);", "layout(location = 2)"),
    ("comp", "450 KHR_memory_scope_semantics", "shared int n;",
     "atomicLoad(n, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);", "release semantics"),
    ("mesh", "450 EXT_mesh_shader", "layout(points) out;", "gl_PrimitiveLineIndicesEXT[0] = uvec2(0);", "(lines) out"),
    ("comp", SCOPES, "shared int n;", "atomicAdd(n, 1, 77, 0, 0);", "gl_Scope constants"),
    ("comp", SCOPES, "shared int n;", "atomicLoad(n, gl_ScopeWorkgroup, 0, gl_SemanticsMakeVisible);", "needs acquire"),
    ("comp", SCOPES, "", "memoryBarrier(gl_ScopeDevice, gl_StorageSemanticsBuffer, 0);", "needs acquire, release"),
    ("comp", SCOPES, "", "controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, 0, gl_SemanticsRelease);", "to order"),
    ("comp", "450 KHR_cooperative_matrix", "shared " + MATRIX, "", "cannot be 'shared'"),
    ("comp", "450 KHR_cooperative_matrix", "buffer B { " + MATRIX + " };", "", "cannot be 'buffer'"),
    ("comp", "450 KHR_cooperative_matrix", MATRIX.replace("Subgroup", "Device"), "", "or gl_ScopeSubgroup"),
    ("comp", "450 KHR_cooperative_matrix", "struct S { " + MATRIX + " }; shared S s;", "", "cannot be 'shared'"),
    ("comp", "450 KHR_cooperative_matrix", "struct S { " + MATRIX + " }; buffer B { S s[2]; };", "", "be 'buffer'"),
    ("comp", "450 KHR_cooperative_matrix", MATRIX + "shared float f[4][256];", "coopMatLoad(m, f, 0, 16, 0);",
     "an array of scalars or vectors"),
    ("comp", "450 KHR_cooperative_matrix", MATRIX + "shared mat2 f[256];", "coopMatStore(m, f, 0, 16, 0);",
     "an array of scalars or vectors"),
    ("comp", "450 KHR_cooperative_matrix", "struct S { " + MATRIX + " } a, b;", "a == b;", "cannot take 'S' and 'S'"),
    ("comp", "450 NV_cooperative_vector", "coopvecNV<float, 8> v; shared float f[2][8];", "coopVecLoadNV(v, f, 0);",
     "an array of scalars or vectors"),
    ("task", "450 KHR_cooperative_matrix EXT_mesh_shader", MATRIX + "taskPayloadSharedEXT float f[256];",
     "coopMatLoad(m, f, 0, 16, 0);", "in a buffer block or a shared variable"),
    ("comp", "450 KHR_cooperative_matrix ARM_cooperative_matrix_layouts", MATRIX + "shared float f[256];",
     "coopMatLoad(m, f, 0, 16, gl_CooperativeMatrixLayoutRowBlockedInterleavedARM);", "1, 2 or 4"),
    ("comp", "450 KHR_cooperative_matrix QCOM_cooperative_matrix_conversion", MATRIX + "float f[8];",
     "vectorToCoopmatQCOM(f, m);", "the size of a row"),
    ("comp", "450", "layout(push_constant) uniform P { layout(offset = 4) vec2 v; };", "", "a multiple of 8"),
    ("comp", "450 KHR_cooperative_matrix EXT_float_e4m3",
     MATRIX + "coopmat<floate4m3_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> a;", "saturatedConvertEXT(a, m);",
     "scope, size and use"),
    ("comp", SCOPES + " EXT_split_barrier", "",
     "controlBarrierArrive(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquire);",
     "cannot have acquire semantics"),
]


class Rules(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def refusal(self, text, *options, stage="vert"):
        return compiler.refusal("check", *options, *compiler.write_sources([(stage, text)], self.folder))

    def check_errors(self, dialect, cases):
        for stage, language, declarations, body, words in cases:
            with self.subTest(language=language, body=body):
                version = " ".join(word for word in language.split() if "_" not in word)
                extensions = "".join(f"#extension GL_{word} : require\n" for word in language.split() if "_" in word)
                text = f"#version {version}\n{extensions}{declarations}\nvoid main() {{ {body} }}\n"
                self.assertIn(words, self.refusal(text, "--dialect", dialect, stage=stage) or "accepted")

    def test_opengl_errors(self):
        self.check_errors("opengl", OPENGL_ERRORS)

    def test_vulkan_errors(self):
        self.check_errors("vulkan", VULKAN_ERRORS)

    def defines(self, version, macro, *options):
        text = f"#version {version}\n#ifndef {macro}\n#error\n#endif\nvoid main() {{}}\n"
        return self.refusal(text, *options) is None

    def test_macros_follow_the_version_the_dialect_and_the_options(self):
        self.assertTrue(self.defines("450", "VULKAN"))
        self.assertFalse(self.defines("450", "VULKAN", "--dialect", "opengl"))
        self.assertFalse(self.defines("450 compatibility", "VULKAN"))
        self.assertFalse(self.defines("300 es", "VULKAN"))
        self.assertTrue(self.defines("310 es", "GL_EXT_geometry_shader"))
        self.assertFalse(self.defines("300 es", "GL_EXT_geometry_shader"))
        self.assertFalse(self.defines("450", "GL_ARB_shader_subroutine"))
        self.assertFalse(self.defines("450", "GL_ARB_gpu_shader5", "--disable-extension", "GL_ARB_gpu_shader5"))

    def test_an_implied_extension_outlasts_one_of_two_that_imply_it(self):
        directives = [("vote", "enable"), ("ballot", "enable"), ("vote", "disable")]
        text = "#version 450\n" + "".join(f"#extension GL_KHR_shader_subgroup_{a} : {b}\n" for a, b in directives)
        self.assertIsNone(self.refusal(text + "void main() { subgroupElect(); }"))
        self.assertIsNotNone(self.refusal(text + "void main() { subgroupAny(true); }"))

    def test_bfloat16_converts_beside_a_float(self):
        text = "#version 450\n#extension GL_EXT_bfloat16 : require\nbfloat16_t b; float f; void main() { f += b; }"
        self.assertIsNone(self.refusal(text))

    def test_warn_allows_with_a_warning(self):
        text = "#version 450\n#extension GL_KHR_shader_subgroup_vote : warn\nvoid main() { subgroupAny(true); }"
        self.assertIsNone(self.refusal(text))
        self.assertIn("uses the extension GL_KHR_shader_subgroup_vote", self.refusal(text, "-Werror"))
