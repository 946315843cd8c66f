"""Which of piglit's execution tests an R600 or R700 can be asked to draw. It is decided from the test's text alone."""

import re

from tests.conformance import script
from tests.conformance.shader_test import ShaderTest

# What the chips lack, and the extensions that need it.
MISSING_FEATURES = {
    "64-bit arithmetic": "gpu_shader_fp64|gpu_shader_int64|vertex_attrib_64bit",
    "memory that shaders write": r"\w*atomic\w*|shader_storage_buffer_object|shader_image_load_store",
    "reading the framebuffer": r"shader_framebuffer_fetch\w*",
    "operations across threads": "shader_ballot|shader_group_vote|derivative_control",
    "shader model 4.1 or 5": "gpu_shader5|shader_subroutine|texture_gather|texture_texture4|texture_query_lod",
}
# State that no shader holds, and the text that shows a test to depend on it.
OUTSIDE_STATE = {
    "two-sided colours": r"(?s)gl_Back\w*Color.*GL_VERTEX_PROGRAM_TWO_SIDE",
    "glShadeModel": r"(?s)^(?!.*\b(flat|smooth|noperspective) in ).*shade model flat",
    "lights": r"gl_LightSource",
    "glHint": r"\nhint ",
    "the geometry stage's count of primitives": r"gl_PrimitiveID",
    "layers or several viewports": r"gl_Layer|gl_ViewportIndex",
    "culling by distance": r"gl_CullDistance",
    "lines or quad strips": r"draw arrays GL_(LINE|QUAD_STRIP)",
    "the window's height": r"origin_upper_left",
    "a pipeline of separate programs": r"SSO ENABLED",
}


def exclusion(test: ShaderTest) -> str | None:
    if test.stages - {"vert", "frag"}:
        return "has a stage that is neither vertex nor fragment"
    if test.version.number > (300 if test.version.es else 330):
        return "is above GLSL 3.30 and ES 3.00"
    required = " ".join([*test.extensions, *re.findall(r"#\s*extension\s+(\w+)\s*:\s*require", test.text)])
    for feature, extensions in MISSING_FEATURES.items():
        if re.search(rf"GL_[A-Z]+_({extensions})\b", required):
            return f"needs what the chip lacks: {feature}"
    if len(test.stages) < 2:
        return "needs OpenGL state: a fixed-function stage"
    for state, pattern in OUTSIDE_STATE.items():
        if re.search(pattern, test.text):
            return f"needs OpenGL state: {state}"
    if test.has_command("clip plane") and not any("gl_ClipDistance" in text for _, text in test.shaders):
        return "needs OpenGL state: user clip planes"
    return script.unsupported(test)
