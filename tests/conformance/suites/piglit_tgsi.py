"""piglit's execution tests, drawn by virglrenderer from Swizzle's TGSI (`--target tgsi`).

The route is the host: it follows the test's commands, and loads registers and binds samplers and blocks as the
parameter table says.
"""

import multiprocessing
import os
import struct
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from tests.support import virgl

from .. import compiler, piglit, script, vec4
from ..compiler import Reflection
from ..execution import ExecutionSuite
from ..shader_test import ShaderTest
from ..suite import failures_of
from ..values import pack, parse_type

EXCLUDED_TEXT = {
    "needs state that the route does not keep": r"\bgl_(Fog|Point|\w*Light\w*|\w+Material|TextureEnvColor)\b[.\[]",
    "needs a system value that virglrenderer lacks": r"\bgl_(BaseVertex|BaseInstance|DrawID)",
}


def load_parameters(device: virgl.Device, reflection: Reflection, stage: str, draw: script.Draw) -> None:
    entries = vec4.loaded_parameters(reflection, stage)
    registers = bytearray(16 * max((entry["index"] + 1 for entry in entries), default=0))
    for entry in entries:
        start = 16 * entry["index"] + 4 * entry["channel"]
        registers[start:start + 4 * entry["count"]] = pack(parse_type(entry["type"]).format,
                                                           vec4.numbers_of(entry, draw.state))
    device.set_constants(stage, bytes(registers))
    blocks = [block["name"] for block in reflection["uniform_blocks"]]
    for entry in vec4.parameters(reflection, stage, "block"):
        data = draw.state.block_bytes(reflection, blocks.index(entry["name"]))
        device.set_block(stage, entry["index"] + 1, data.ljust(4 * entry["count"], b"\0"))
    for entry in vec4.parameters(reflection, stage, "sampler"):
        if texture := draw.state.textures.get(vec4.unit_of(entry, reflection, draw.state)):
            device.set_texture(stage, entry["index"], texture)


def attribute_arrays(reflection: Reflection, draw: script.Draw) -> list[tuple[str, bytes]]:
    vertices = range(draw.first + draw.count)
    arrays = {}
    for input in reflection["inputs"]:
        type = parse_type(input["type"])
        for slot in range(type.columns * input["array_size"] if input["location"] >= 0 else 0):
            attribute = draw.attribute(input["name"], slot, input["location"])
            numbers = [number for vertex in vertices for number in attribute.padded(min(vertex, len(attribute.values) - 1))]
            arrays[input["location"] + slot] = (type.scalar, pack(type.format, numbers))
    unused = ("float", bytes(16 * max(len(vertices), 1)))
    return [arrays.get(location, unused) for location in range(max(arrays, default=0) + 1)]


def follow(test: ShaderTest, program: compiler.Program) -> None:
    """Carries out the test's commands, and raises `Failure` at a wrong result."""
    reflection = program.reflection()
    image = None
    with virgl.Device({stage: path.read_text() for stage, path in program.stages.items()}, test.size) as device:
        for step in script.steps(test):
            if isinstance(step, script.Clear):
                device.clear(step.color, step.depth)
            elif isinstance(step, script.Draw):
                for stage in program.stages:
                    load_parameters(device, reflection, stage, step)
                device.set_attributes(attribute_arrays(reflection, step))
                device.set_state(step.state)
                device.draw(step.primitive, step.first, step.count, step.instances)
            elif step.of_depth:
                step.check_depth(struct.unpack_from("f", device.read(True), 4 * (step.y * device.width + step.x))[0])
            else:
                image = image or device.read()
                step.check_in(image, device.width)
                continue
            image = None


class PiglitTgsi(ExecutionSuite):
    batch_size = 500

    def exclude(self, test: ShaderTest) -> str | None:
        if cause := vec4.exclusion(test):
            return cause
        if not {"vert", "frag"} <= test.stages:
            return "has a fixed-function stage"
        return script.unsupported(test) or vec4.cause_in_text(test, EXCLUDED_TEXT)

    def execute(self, test: ShaderTest, folder: Path) -> None:
        follow(test, self.link(test, folder, "--target", "tgsi"))

    def run_one(self, name: str, scratch: Path) -> dict[str, str]:
        os.environ |= piglit.BATCH_ENVIRONMENT
        return failures_of([name], lambda _: self.check(name, scratch / name))

    def run(self, names: list[str], scratch: Path) -> dict[str, str]:
        """One process draws them all, and another takes over if it dies."""
        failures: dict[str, str] = {}
        pending = iter(names)
        while True:
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as worker:
                try:
                    for name in pending:
                        failures |= worker.submit(self.run_one, name, scratch).result()
                    return failures
                except BrokenProcessPool:
                    failures[name] = "virglrenderer crashed"
