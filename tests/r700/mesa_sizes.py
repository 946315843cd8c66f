"""Prints, as JSON, the sizes that Mesa's r600 driver reports for each program. sizes.py runs it on the card."""

import ctypes
import json
import re

from tests import corpora
from tests.conformance.compiler import Failure
from tests.support import opengl
from tests.support.gl_api import EGL_NONE, EGL_OPENGL_API, EGL_PLATFORM_SURFACELESS, gl, integers

EGL_CONTEXT_OPENGL_DEBUG = 0x31B0
REPORT = re.compile(r"(VS|FS) shader: (\d+) dw, (\d+) gprs, (\d+) alu_groups")
DebugCallback = ctypes.CFUNCTYPE(None, *[ctypes.c_uint] * 5, ctypes.c_char_p, ctypes.c_void_p)


def open_debug_context() -> None:
    """A compatibility context, which takes ES shaders too."""
    egl = ctypes.CDLL("libEGL.so.1")
    egl.eglGetPlatformDisplay.restype = egl.eglCreateContext.restype = ctypes.c_void_p
    display = ctypes.c_void_p(egl.eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS, None, None))
    egl.eglInitialize(display, None, None)
    egl.eglBindAPI(EGL_OPENGL_API)
    context = egl.eglCreateContext(display, None, None, integers(EGL_CONTEXT_OPENGL_DEBUG, 1, EGL_NONE))
    if not context or not egl.eglMakeCurrent(display, None, None, ctypes.c_void_p(context)):
        raise SystemExit("Mesa's r600 driver does not start")


def link(entry: corpora.Entry) -> None:
    program = gl.CreateProgram()
    for stage, text in entry.sources():
        shader = opengl.compile_shader(stage, text)
        gl.AttachShader(program, shader)
        gl.DeleteShader(shader)
    gl.ProgramParameteri(program, gl.PROGRAM_SEPARABLE, entry.separable)
    gl.LinkProgram(program)
    gl.DeleteProgram(program)


def main() -> None:
    open_debug_context()
    messages: list[str] = []
    callback = DebugCallback(lambda *arguments: messages.append(arguments[5].decode()))
    gl.Enable(gl.DEBUG_OUTPUT_SYNCHRONOUS)
    gl.DebugMessageControl(gl.DONT_CARE, gl.DONT_CARE, gl.DONT_CARE, 0, None, 1)
    gl.DebugMessageCallback(callback, None)
    sizes = {}
    for entry in corpora.accepted(*corpora.OPENGL_SETS):
        messages.clear()
        try:
            link(entry)
        except Failure:
            continue
        reports = {found[1]: [int(number) for number in found.groups()[1:]]
                   for found in map(REPORT.match, messages) if found}
        if len(reports) == len(entry.files):
            sizes[entry.name] = [sum(column) for column in zip(*reports.values())]
    print(json.dumps(sizes))


if __name__ == "__main__":
    main()
