"""Mesa's OpenGL and OpenGL ES on llvmpipe, with no display, called through ctypes."""

import ctypes
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

from .scene import MESA_ENVIRONMENT

EGL_PLATFORM_SURFACELESS = 0x31DD
EGL_OPENGL_ES_API, EGL_OPENGL_API = 0x30A0, 0x30A2
EGL_MAJOR_VERSION, EGL_PROFILE_MASK, EGL_COMPATIBILITY_PROFILE, EGL_NONE = 0x3098, 0x30FD, 2, 0x3038


def integers(*values: int) -> ctypes.Array[ctypes.c_int]:
    return (ctypes.c_int * len(values))(*values)


@cache
def egl() -> ctypes.CDLL:
    os.environ.update(MESA_ENVIRONMENT, LIBGL_ALWAYS_SOFTWARE="1")
    library = ctypes.CDLL("libEGL.so.1")
    for name in ("eglGetPlatformDisplay", "eglCreateContext", "eglGetProcAddress"):
        getattr(library, name).restype = ctypes.c_void_p
    return library


@cache
def create_context(es: bool) -> tuple[ctypes.c_void_p, ctypes.c_void_p]:
    display = ctypes.c_void_p(egl().eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS, None, None))
    egl().eglInitialize(display, None, None)
    egl().eglBindAPI(EGL_OPENGL_ES_API if es else EGL_OPENGL_API)
    profile = () if es else (EGL_PROFILE_MASK, EGL_COMPATIBILITY_PROFILE)
    attributes = integers(EGL_MAJOR_VERSION, 3 if es else 4, *profile, EGL_NONE)
    context = egl().eglCreateContext(display, None, None, attributes)
    if not context:
        raise SystemExit("cannot make an OpenGL context: install libegl1 and libgl1-mesa-dri")
    return display, ctypes.c_void_p(context)


def use_context(es: bool) -> None:
    """Makes OpenGL ES 3.2 current, or the compatibility profile."""
    display, context = create_context(es)
    egl().eglBindAPI(EGL_OPENGL_ES_API if es else EGL_OPENGL_API)
    egl().eglMakeCurrent(display, None, None, context)


@cache
def enumerants() -> dict[str, int]:
    headers = "".join(Path("/usr/include/GL", name).read_text() for name in ("gl.h", "glext.h"))
    return {name: int(value, 0) for name, value in re.findall(r"#define GL_(\w+)\s+(0x[0-9A-Fa-f]+|\d+)\b", headers)}


class Api:
    """`gl.LinkProgram` is glLinkProgram, and `gl.LINK_STATUS` is GL_LINK_STATUS."""

    def __getattr__(self, name: str) -> Any:
        value = enumerants().get(name)
        if value is None:
            value = ctypes.CFUNCTYPE(ctypes.c_int)(egl().eglGetProcAddress(f"gl{name}".encode()))  # type: ignore
        setattr(self, name, value)
        return value

    @staticmethod
    def integer(function: Any, *arguments: Any) -> int:
        """Calls a function whose last argument receives an integer."""
        result = integers(0)
        function(*arguments, result)
        return int(result[0])

    @staticmethod
    def text(function: Any, *arguments: Any) -> str:
        """Calls a function whose last arguments are a capacity, a length and characters."""
        buffer = ctypes.create_string_buffer(8192)
        function(*arguments, len(buffer), None, buffer)
        return buffer.value.decode(errors="replace")


gl = Api()
