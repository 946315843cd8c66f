"""Runs SPIR-V on lavapipe, through the `vulkan_runner` program."""

import atexit
import json
import os
import re
import subprocess
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from tests.conformance.compiler import Failure, Program, Reflection
from tests.conformance.gl_state import State, elements
from tests.conformance.values import Number, pack, parse_type
from tests.paths import BUILD

from .scene import MESA_ENVIRONMENT, PRIMITIVES, Result, Scene, Texture, floats

RUNNER = BUILD / "tests" / "support" / "vulkan_runner"

# Vulkan's enumerations.
STAGE_BITS = {"vert": 1, "tesc": 2, "tese": 4, "geom": 8, "frag": 16, "comp": 32}
DESCRIPTOR_TYPES = {"sampler": 0, "combined": 1, "texture": 2, "image": 3, "uniform": 6, "storage": 7}
IMAGE_AND_VIEW_TYPES = {"1D": (0, 0), "2D": (1, 1), "2DRect": (1, 1), "3D": (2, 2), "Cube": (1, 3), "2DArray": (1, 5)}
FOUR_CHANNEL_FORMATS = {"uint": 107, "int": 108, "float": 109, "double": 121}
DEPTH_FORMAT = 126
SAMPLED_USAGE, STORAGE_USAGE, COLOR_USAGE, DEPTH_USAGE = 4, 8, 16, 32

BLACK = Texture((1, 1, 1), [(0, 0, 0, 1)])


@dataclass
class Binding:
    type: str  # One of DESCRIPTOR_TYPES.
    elements: Sequence[bytes | Texture]


@dataclass
class Resources:
    """What a scene names, by the places that the modules expect it in."""

    bindings: dict[tuple[int, int], Binding] = field(default_factory=dict)  # by set and binding
    # For each location, the scalar type and one to four numbers for each vertex.
    attributes: dict[int, tuple[str, Sequence[Sequence[Number]]]] = field(default_factory=dict)
    push_constants: bytes = b""
    specialization: dict[int, bytes] = field(default_factory=dict)


class Job:
    """Lays a job out as the runner reads it."""

    def __init__(self) -> None:
        self.memory = bytearray()
        self.images: list[dict[str, Any]] = []

    def place(self, data: bytes) -> dict[str, int]:
        offset = len(self.memory)
        self.memory += data + bytes(-len(data) % 256)
        return {"offset": offset, "size": len(data)}

    def read(self, place: dict[str, Any]) -> bytes:
        if "image" in place:
            place = self.images[place["image"]]["levels"][0]
        return bytes(self.memory[place["offset"]:place["offset"] + place["size"]])

    def place_texture(self, texture: Texture, usage: int) -> dict[str, int]:
        levels = []
        for level, texels in enumerate(texture.levels):
            width, height, depth = texture.level_size(level)
            levels.append({**self.place(array("f", texels).tobytes()), "width": width, "height": height,
                           "depth": depth if texture.kind == "3D" else 1})
        image_type, view_type = IMAGE_AND_VIEW_TYPES[texture.kind]
        self.images.append({
            "type": image_type, "view_type": view_type, "levels": levels, "usage": usage,
            "layers": 1 if texture.kind == "3D" else texture.size[2],
            "format": DEPTH_FORMAT if texture.shadow else FOUR_CHANNEL_FORMATS["float"],
            "aspect": 2 if texture.shadow else 1, "filter": int(texture.linear), "wrap": 0 if texture.repeat else 2})
        return {"image": len(self.images) - 1}

    def place_element(self, element: bytes | Texture) -> dict[str, int]:
        if isinstance(element, Texture):
            return self.place_texture(element, STORAGE_USAGE if element.storage else SAMPLED_USAGE)
        return self.place(element)

    def place_attribute(self, scalar: str, rows: Sequence[Sequence[Number]]) -> dict[str, int]:
        data = b"".join(pack(parse_type(scalar).format, (*row, *(0, 0, 0, 1)[len(row):])) for row in rows)
        return {**self.place(data), "stride": len(data) // len(rows), "format": FOUR_CHANNEL_FORMATS[scalar]}

    def submit(self, description: dict[str, Any]) -> float:
        runner = start_runner()
        assert runner.stdin and runner.stdout
        line = json.dumps({**description, "images": self.images, "size": len(self.memory)})
        runner.stdin.write(line.encode() + b"\n" + self.memory)
        runner.stdin.flush()
        seconds = runner.stdout.readline()
        if not seconds:
            start_runner.cache_clear()
            raise Failure(f"lavapipe ended with status {runner.wait()}")
        self.memory[:] = runner.stdout.read(len(self.memory))
        return float(seconds)


@cache
def start_runner() -> subprocess.Popen[bytes]:
    if not RUNNER.exists():
        raise SystemExit(f"{RUNNER} is missing: configure with -DSWIZZLE_TESTS=ON, and build vulkan_runner")
    # The driver keeps memory to the end, which is none of our business.
    environment = {**os.environ, **MESA_ENVIRONMENT, "ASAN_OPTIONS": "detect_leaks=0"}
    runner = subprocess.Popen([RUNNER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
    atexit.register(runner.communicate)
    return runner


def run_modules(modules: Mapping[str, Path], resources: Resources, scene: Scene = Scene()) -> Result:
    """Takes only the draw's shape from the scene. Storage comes back by (set, binding, element)."""
    job = Job()
    width, height = scene.size
    colors = [job.place_texture(Texture((width, height, 1), [[0] * (4 * width * height)]), COLOR_USAGE)
              for _ in range(scene.attachments)]
    depth = job.place_texture(Texture((width, height, 1), [[1] * (width * height)], shadow=True), DEPTH_USAGE)
    captures = [job.place(bytes(size)) for size in scene.captures]
    places = {key: [job.place_element(element) for element in binding.elements]
              for key, binding in resources.bindings.items()}
    seconds = job.submit({
        "modules": [{"stage": STAGE_BITS[stage], **job.place(path.read_bytes())} for stage, path in modules.items()],
        "bindings": [{"set": key[0], "binding": key[1], "type": DESCRIPTOR_TYPES[binding.type], "elements": places[key]}
                     for key, binding in resources.bindings.items()],
        "attributes": [{"location": location, **job.place_attribute(*attribute)}
                       for location, attribute in resources.attributes.items()],
        "specialization": [{"id": id, **job.place(value)} for id, value in resources.specialization.items()],
        "push_constants": job.place(resources.push_constants),
        "captures": captures, "width": width, "height": height, "attachments": scene.attachments,
        "depth_test": int(scene.depth_test), "topology": PRIMITIVES[scene.primitive][1],
        "patch_vertices": scene.patch_vertices, "vertices": scene.vertices, "first_vertex": scene.first_vertex,
        "instances": scene.instances, "first_instance": scene.first_instance,
        **({"groups": dict(zip("xyz", scene.groups))} if "comp" in modules else {}),
    })
    buffers = {(*key, index): job.read(place) for key, binding in resources.bindings.items()
               if binding.type in ("storage", "image") for index, place in enumerate(places[key])}
    return Result(width, [floats(job.read(color)) for color in colors], floats(job.read(depth)), buffers,
                  [job.read(capture) for capture in captures], seconds)


def descriptor_type(glsl_type: str) -> str | None:
    found = re.fullmatch(r"[iu]?(sampler|texture|image)(.*)", glsl_type)
    if not found:
        return None
    return "combined" if found[1] == "sampler" and found[2] not in ("", "Shadow") else found[1]


def locate(reflection: Reflection, scene: Scene) -> tuple[Resources, dict[str, tuple[int, int, int]]]:
    """Puts each thing that the scene names where the reflection says, as a host would. Also gives those places."""
    resources = Resources()
    places = {}

    def bind(name: str, entry: dict[str, Any], type: str, element: bytes | Texture) -> None:
        key = entry["set"], entry["binding"]
        binding = resources.bindings.setdefault(key, Binding(type, []))
        if binding.type != type or (binding.elements and not name.endswith("]")):
            raise Failure(f"'{name}' shares set {key[0]}, binding {key[1]}")
        places[name] = (key[0], key[1], len(binding.elements))
        binding.elements = [*binding.elements, element]

    state = State(uniforms={(name.removesuffix("[0]"), 0): numbers for name, numbers in scene.uniforms.items()})
    for index, block in enumerate(reflection["uniform_blocks"]):
        bind(block["name"], block, "uniform", scene.buffers.get(block["name"]) or state.block_bytes(reflection, index))
    for block in reflection["storage_blocks"]:
        bind(block["name"], block, "storage", scene.buffers.get(block["name"], bytes(block["size"])))
    for block in reflection["push_constants"]:
        resources.push_constants = scene.buffers.get(block["name"], bytes(block["size"]))
    for uniform in reflection["uniforms"]:
        if type := descriptor_type(uniform["type"]):
            for name in elements(uniform):
                bind(name, uniform, type, scene.textures.get(name, BLACK))

    for variable in reflection["inputs"]:
        if variable["location"] >= 0:
            name, shape = variable["name"].removesuffix("[0]"), parse_type(variable["type"])
            rows = scene.attributes.get(name, [state.attribute(name)] * (scene.first_vertex + scene.vertices))
            width = 2 if shape.scalar == "double" and shape.rows > 2 else 1
            for slot in range(shape.columns * max(variable["array_size"], 1)):
                resources.attributes[variable["location"] + slot * width] = (
                    shape.scalar, [row[slot * shape.rows:(slot + 1) * shape.rows] for row in rows])
    return resources, places


def run(program: Program, scene: Scene, specialization: Mapping[int, bytes] = {}) -> Result:
    """Runs what `swizzle link` wrote."""
    resources, places = locate(program.reflection(), scene)
    resources.specialization = dict(specialization)
    result = run_modules(program.stages, resources, scene)
    result.buffers = {name: result.buffers[place] for name, place in places.items() if place in result.buffers}
    return result
