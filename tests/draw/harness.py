"""Compiles Vulkan GLSL at each optimisation level, validates it, and runs it on lavapipe."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from tests.conformance import compiler
from tests.support import vulkan
from tests.support.scene import Result, Scene

LEVELS = ("-O0", "-O", "-Os")
TARGETS = ("vulkan1.0", "vulkan1.2", "vulkan1.3")  # One for each level, which covers SPIR-V 1.0, 1.5 and 1.6.


def results(sources: Mapping[str, str], resources: vulkan.Resources, scene: Scene = Scene()) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        versioned = [(stage, f"#version 450\n{text}") for stage, text in sources.items()]
        files = compiler.write_sources(versioned, Path(folder))
        modules = {stage: file.with_suffix(".spv") for stage, file in zip(sources, files)}
        for level, target in zip(LEVELS, TARGETS):
            for file, module in zip(files, modules.values()):
                compiler.swizzle("compile", file, level, "--target", target, "-o", module)
                compiler.validate(module, target)
            yield vulkan.run_modules(modules, resources, scene)
