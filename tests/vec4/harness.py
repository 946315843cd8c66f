"""Compiles small programs for the vec4 targets, and draws ARB programs on llvmpipe."""

import ctypes
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

from tests.conformance import compiler, vec4
from tests.conformance.gl_state import State
from tests.support import opengl
from tests.support.gl_api import gl
from tests.support.scene import Result, Scene

Sources = Sequence[tuple[str, str]]


class Vec4Test(unittest.TestCase):
    def link(self, sources: Sources, target: str, *options: str) -> compiler.Program:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        return compiler.link(compiler.write_sources(sources, folder), folder / "out", "--target", target, *options)


class ArbRun(opengl.Run):
    """Draws with ARB programs in place of the GLSL program, which only sets up the textures and the arrays."""

    def __init__(self, original: opengl.Program, program: compiler.Program, scene: Scene) -> None:
        super().__init__(original, scene)
        gl.UseProgram(0)
        state = State(uniforms={(name.removesuffix("[0]"), 0): numbers for name, numbers in scene.uniforms.items()})
        self.targets = {"vert": gl.VERTEX_PROGRAM_ARB, "frag": gl.FRAGMENT_PROGRAM_ARB}
        for stage, target in self.targets.items():
            text = program.stages[stage].read_bytes()
            gl.BindProgramARB(target, gl.integer(gl.GenProgramsARB, 1))
            gl.ProgramStringARB(target, gl.PROGRAM_FORMAT_ASCII_ARB, len(text), text)
            if gl.GetError():
                raise compiler.Failure(f"Mesa refuses the ARB program\n{text.decode()}")
            for index, channels in vec4.float_registers(program.reflection(), stage, state).items():
                gl.ProgramLocalParameter4fvARB(target, index, (ctypes.c_float * 4)(*channels))
            for sampler in vec4.parameters(program.reflection(), stage, "sampler"):
                gl.ActiveTexture(gl.TEXTURE0 + sampler["index"])
                self.create_texture(scene.textures[sampler["name"]])
            gl.Enable(target)
        gl.ActiveTexture(gl.TEXTURE7)  # Making the target binds it there.

    def finish(self) -> Result:
        result = super().finish()
        for target in self.targets.values():
            gl.Disable(target)
        return result
