"""The simulator's interface (tools/r700/r700.h), for ctypes."""

import ctypes
from ctypes import POINTER, Structure, c_bool, c_char_p, c_float, c_int32, c_size_t, c_uint8, c_uint32, c_void_p
from functools import cache

from tests.paths import BUILD

LIBRARY = BUILD / "lib" / "libr700_simulator.so"
FETCH_SHADER_SIZE = 560
BLOCK_RESOURCE = 0x80
XYZW = 0o3210


class Model(Structure):
    _fields_ = [("chip", c_uint32), ("loop_stack_elements", c_uint32), ("slow_relative_writes", c_bool)]


class Format(Structure):
    _fields_ = [("layout", c_uint8), ("number", c_uint8), ("is_signed", c_bool)]


RGBA8, DEPTH, FLOAT, VECTOR = Format(26), Format(17), Format(14), Format(35)


class Image(Structure):
    _fields_ = [("texels", c_void_p), ("row_pitch", c_uint32), ("slice_pitch", c_uint32)]


class Texture(Structure):
    _fields_ = [("shape", c_uint32), ("format", Format), ("selects", c_uint32), ("size", c_uint32 * 3),
                ("level_count", c_uint32), ("levels", Image * 15)]


class Sampler(Structure):
    _fields_ = [("wrap", c_uint32 * 3), ("magnify_linear", c_bool), ("minify_linear", c_bool), ("mip_filter", c_uint32),
                ("comparison", c_uint32), ("min_lod", c_float), ("max_lod", c_float), ("lod_bias", c_float),
                ("border", c_float * 4)]


class Buffer(Structure):
    _fields_ = [("bytes", c_char_p), ("size", c_uint32), ("stride", c_uint32)]


class Attribute(Structure):
    _fields_ = [("location", c_uint32), ("format", Format), ("buffer", Buffer)]


class Stage(Structure):
    _fields_ = [("code", c_char_p), ("code_size", c_size_t), ("constant_file", Buffer),
                ("constant_buffers", Buffer * 16), ("buffers", Buffer * 256), ("textures", POINTER(Texture) * 256),
                ("samplers", Sampler * 18)]


class Target(Structure):
    _fields_ = [("image", Image), ("format", Format), ("selects", c_uint32)]


class Raster(Structure):
    _fields_ = [("colours", Target * 8), ("depth", Target), ("depth_comparison", c_uint32), ("writes_depth", c_bool),
                ("viewport_scale", c_float * 3), ("viewport_offset", c_float * 3), ("scissor_start", c_int32 * 2),
                ("scissor_end", c_int32 * 2), ("clip_distances", c_uint32), ("point_size", c_float),
                ("clockwise_is_front", c_bool), ("last_vertex_provokes", c_bool)]


class State(Structure):
    _fields_ = [("model", Model), ("uses_constant_file", c_bool), ("vertex", Stage), ("pixel", Stage),
                ("fetch_code", c_void_p), ("fetch_code_size", c_size_t), ("vertex_registers", c_uint32 * 52),
                ("pixel_registers", c_uint32 * 41), ("raster", Raster)]


@cache
def library() -> ctypes.CDLL:
    if not LIBRARY.exists():
        raise SystemExit(f"{LIBRARY} is missing: build with -DSWIZZLE_TESTS=ON")
    loaded = ctypes.CDLL(str(LIBRARY))
    loaded.r700_draw.restype = c_bool
    return loaded
