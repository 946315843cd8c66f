"""Random GLSL programs whose results the language defines exactly.

Integers wrap, and floats only ever hold small whole numbers, so no order of evaluation can round differently. Every
variable is set before it is read, every index is in range, every loop is bounded, and only statements have effects.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

SCALARS = ("int", "float", "bool")
VECTORS = {"ivec2": ("int", 2), "ivec3": ("int", 3), "ivec4": ("int", 4),
           "vec2": ("float", 2), "vec3": ("float", 3), "vec4": ("float", 4)}
STRUCTS = {"Pair": (("int", "n"), ("vec3", "v")), "Nest": (("Pair[2]", "pairs"), ("bool", "on"), ("ivec2", "at"))}
ARRAYS = {"int[4]": ("int", 4), "vec2[2]": ("vec2", 2), "Pair[2]": ("Pair", 2), "mat2": ("vec2", 2)}
TYPES = ("int", "int", "int", "float", *SCALARS, *VECTORS, *STRUCTS, *ARRAYS)

UNIFORMS = {"ui": (3, -7, 12, 1), "uf": (2, -5, 0, 9), "ua[0]": (1, 4, -2, 8), "ua[1]": (0, 6, 5, -3)}
CELLS = 8  # of the storage buffer, for each invocation
INVOCATIONS = 16

PRELUDE = "#version 450\nlayout(std140, binding = 0) uniform U { ivec4 ui; vec4 uf; ivec4 ua[2]; };\n" + "".join(
    f"struct {name} {{ {' '.join(f'{kind} {member};' for kind, member in members)} }};\n"
    for name, members in STRUCTS.items())


def vector(scalar: str, size: int) -> str:
    return scalar if size == 1 else f"{'i' if scalar == 'int' else ''}vec{size}"


def shape(kind: str) -> tuple[str, int]:
    return VECTORS.get(kind, (kind, 1))


@dataclass(frozen=True)
class Name:
    text: str
    kind: str
    writable: bool = True


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: tuple[tuple[str, str], ...]  # direction and type


def digest(text: str, kind: str) -> Iterator[str]:
    """Integer expressions that together show all of a value."""
    if kind in STRUCTS:
        for member_kind, member in STRUCTS[kind]:
            yield from digest(f"{text}.{member}", member_kind)
    elif kind in SCALARS:
        yield f"int({text})"
    else:
        part, count = ARRAYS.get(kind) or VECTORS[kind]
        for index in range(count):
            yield from digest(f"{text}[{index}]" if kind in ARRAYS else f"{text}.{'xyzw'[index]}", part)


class Expressions:
    def __init__(self, generator: random.Random) -> None:
        self.random = generator
        self.names = [Name("ui", "ivec4", False), Name("uf", "vec4", False), Name("ua[1]", "ivec4", False)]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def index(self, count: int) -> str:
        if self.chance(0.7):
            return str(self.random.randrange(count))
        counters = [name.text for name in self.names if name.text.startswith("i")]
        value = self.random.choice(counters) if counters and self.chance(0.7) else self.value("int", 0)
        return f"({value} & {3 if count == 4 else 1})"

    def part(self, text: str, kind: str, distinct: bool) -> tuple[str, str]:
        if kind in STRUCTS:
            member_kind, member = self.random.choice(STRUCTS[kind])
            return f"{text}.{member}", member_kind
        part, count = ARRAYS.get(kind) or VECTORS[kind]
        # Mesa 22 ignores the swizzle in `member.wzyx[0]`, so no swizzle is indexed.
        if kind in ARRAYS or (self.chance(0.3) and text[-1] not in "xyzw"):
            return f"{text}[{self.index(count)}]", part
        size = self.random.randint(1, count if distinct else 4)
        lanes = self.random.sample("xyzw"[:count], size) if distinct else self.random.choices("xyzw"[:count], k=size)
        return f"{text}.{''.join(lanes)}", vector(part, size)

    def place(self, writable: bool) -> tuple[str, str]:
        names = [name for name in self.names if name.writable or not writable]
        name = self.random.choice(names[-6:] if self.chance(0.5) else names)
        text, kind = name.text, name.kind
        while kind not in SCALARS and self.chance(0.65):
            text, kind = self.part(text, kind, writable)
        return text, kind

    def construct(self, kind: str, part: Callable[[str], str]) -> str:
        if kind in STRUCTS:
            kinds = [member_kind for member_kind, _ in STRUCTS[kind]]
        elif kind in ARRAYS:
            kinds = [ARRAYS[kind][0]] * ARRAYS[kind][1]
        else:
            scalar, left = VECTORS[kind]
            kinds = [scalar] if self.chance(0.15) else []
            while left and (not kinds or left < VECTORS[kind][1]):
                size = min(self.random.choice((1, 1, 2, 3)), left)
                kinds.append(vector(scalar, size))
                left -= size
        return f"{kind}({', '.join(map(part, kinds))})"

    def constant(self, kind: str) -> str:
        if kind not in SCALARS:
            return self.construct(kind, self.constant)
        number = self.random.choice((0, 0, 1, 1, -1, 2, 3, 5, -6, 17))
        return {"int": f"({number})", "float": f"({number}.0)", "bool": str(number > 0).lower()}[kind]

    def leaf(self, kind: str) -> str:
        for _ in range(12 if self.chance(0.85) else 0):
            text, found = self.place(False)
            if found == kind:
                return text
        return self.constant(kind)

    def condition(self, depth: int) -> str:
        def of(kind: str) -> str:
            return self.value(kind, depth - 1)
        number, whole = self.random.choice(("int", "int", "float")), self.random.choice(TYPES)
        forms: tuple[Callable[[], str], ...] = (
            lambda: f"({of(number)} {self.random.choice(('<', '<=', '>', '>=', '==', '!='))} {of(number)})",
            lambda: f"(((seed ^ {of('int')}) & {self.random.choice((1, 2, 4, 3))}) == 0)",
            lambda: f"({of('bool')} {self.random.choice(('&&', '||', '^^', '=='))} {of('bool')})",
            lambda: f"(!{of('bool')})",
            lambda: f"({of(whole)} != {of(whole)})",
            lambda: f"{self.random.choice(('any', 'all'))}(lessThan({of('ivec3')}, {of('ivec3')}))")
        return self.random.choices(forms, (4, 5, 3, 1, 1, 1))[0]()

    def arithmetic(self, kind: str, depth: int) -> str:
        scalar, size = shape(kind)

        def of(wanted: str = kind) -> str:
            return self.value(wanted, depth - 1)

        def small(wanted: str = kind) -> str:
            return f"clamp({of(wanted)}, -30.0, 30.0)"
        other = self.random.choice((kind, kind, scalar))
        forms: list[Callable[[], str]] = [
            lambda: f"(-{of()})",
            lambda: f"{self.random.choice(('min', 'max'))}({of()}, {of(other)})",
            lambda: f"{kind}({of('bool')})"]
        if scalar == "int":
            forms += 4 * [lambda: f"({of()} {self.random.choice('++-*&|^')} {of(other)})",
                          lambda: f"({of(other)} {self.random.choice('++-*&|^')} {of()})"]
            forms += [lambda: f"({of()} {self.random.choice(('<<', '>>'))} ({of(other)} & 7))",
                      lambda: f"(({of()} & 1023) {self.random.choice('/%')} (({of(other)} & 7) + 1))",
                      lambda: f"(~{of()})", lambda: f"{kind}({of(vector('float', size))})"]
        else:
            forms += 3 * [lambda: f"({of()} {self.random.choice('+-')} {of(other)})",
                          lambda: f"({small()} * {small(other) if self.chance(0.5) else self.constant(other)})"]
            forms += [lambda: f"abs({of()})", lambda: f"floor({of()} * 0.5)",
                      lambda: f"{kind}({of(vector('int', size))} & 31)"]
            forms += [lambda: f"dot({small('vec3')}, {small('vec3')})"] if size == 1 else []
            forms += [lambda: f"(mat2({small('vec4')}) * {small()})"] if size == 2 else []
        return self.random.choice(forms)()

    def value(self, kind: str, depth: int) -> str:
        if depth <= 0 or self.chance(0.2):
            return self.leaf(kind)
        if self.chance(0.1):
            return f"({self.value('bool', depth - 1)} ? {self.value(kind, depth - 1)} : {self.value(kind, depth - 1)})"
        if kind == "bool":
            return self.condition(depth)
        if kind in STRUCTS or kind in ARRAYS or (kind in VECTORS and self.chance(0.35)):
            return self.construct(kind, lambda part: self.stored(part, depth - 1))
        return self.arithmetic(kind, depth)

    def stored(self, kind: str, depth: int = 2) -> str:
        """A value that may be kept: its floats cannot grow round a loop."""
        text = self.value(kind, depth)
        grows = shape(kind)[0] == "float" and any(sign in text for sign in (" + ", " - ", " * ", "dot"))
        return f"clamp({text}, -999.0, 999.0)" if grows else text


class Stage(Expressions):
    def __init__(self, generator: random.Random, may_discard: bool) -> None:
        super().__init__(generator)
        self.may_discard = may_discard
        self.lines: list[str] = []
        self.functions: list[Function] = []
        self.count = 0
        self.result = "void"
        self.around: list[str] = []  # the enclosing loops and switches
        self.calls_left = 0
        self.before_return = ""

    def fresh(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def declare(self, kind: str, value: str, prefix: str = "") -> str:
        name = self.fresh("v")
        self.lines.append(f"{prefix}{kind} {name} = {value};")
        self.names.append(Name(name, kind, not prefix))
        return name

    @contextmanager
    def scope(self, opening: str, closing: str = "}", construct: str = "") -> Iterator[None]:
        names, around = list(self.names), list(self.around)
        self.around += [construct] if construct else []
        self.lines.append(opening)
        yield
        self.lines.append(closing)
        self.names, self.around = names, around

    def observe(self, text: str, kind: str) -> None:
        self.lines.append(f"trace = trace * 31 + {' + 7 * '.join(digest(text, kind))};")

    def assign(self) -> None:
        text, kind = self.place(True)
        operator = self.random.choice(("=", "+=", "^=", "*=")) if shape(kind)[0] == "int" else "="
        self.lines.append(f"{text} {operator} {self.stored(kind)};")

    def call(self) -> None:
        if not self.functions or self.calls_left <= 0:
            return
        self.calls_left -= 1 + len(self.around)
        function = self.random.choice(self.functions)
        # Each argument that is written is a variable of its own, so the order of copying back cannot show.
        written = {index: self.declare(kind, self.stored(kind, 1))
                   for index, (direction, kind) in enumerate(function.parameters) if direction != "in"}
        arguments = (written.get(index) or self.stored(kind, 1) for index, (_, kind) in enumerate(function.parameters))
        text = f"{function.name}({', '.join(arguments)})"
        if function.result == "void":
            self.lines.append(f"{text};")
        else:
            self.declare(function.result, text)

    def jump(self) -> None:
        jumps = ["return"] + 3 * ["break"] * bool(self.around) + 2 * ["continue"] * ("loop" in self.around)
        jump = "discard" if self.may_discard and self.chance(0.04) else self.random.choice(jumps)
        if jump == "return":
            jump = f"{self.before_return}return {'' if self.result == 'void' else self.stored(self.result)}"
        self.lines.append(f"{jump};")

    def arm(self, depth: int, jumps: float) -> None:
        self.statements(self.random.randint(0, 3), depth - 1)
        if self.chance(jumps):
            self.jump()

    def branch(self, depth: int) -> None:
        with self.scope(f"if ({self.value('bool', 2)}) {{"):
            self.arm(depth, 0.35)
        if self.chance(0.5):
            with self.scope("else {"):
                self.arm(depth, 0.15)

    def loop(self, depth: int) -> None:
        counter = self.fresh("i")
        bound = str(self.random.randint(0, 4)) if self.chance(0.65) else f"({self.value('int', 1)} & 3)"
        also = f" && {self.value('bool', 1)}" if self.chance(0.15) else ""
        steps = [function.name for function in self.functions if not function.parameters and not self.around]
        step = f", {self.random.choice(steps)}()" if steps and self.chance(0.4) else ""
        opening, closing = self.random.choice((
            *3 * [(f"for (int {counter} = 0; {counter} < {bound}{also}; {counter}++{step}) {{", "}")],
            (f"for (int {counter} = 4; {counter} >= {bound}{also}; {counter} -= 2) {{", "}"),
            (f"{{ int {counter} = 0; while ({counter}++ < {bound}{also}) {{", "} }"),
            (f"{{ int {counter} = 0; do {{", f"}} while (++{counter} < {bound}{also}); }}"),
            (f"{{ int {counter} = 0; for (;;) {{ if (++{counter} > {bound}) break;", "} }")))
        with self.scope(opening, closing, "loop"):
            self.names.append(Name(counter, "int", False))
            self.statements(1, depth - 1)
            self.arm(depth, 0.05)

    def switch(self, depth: int) -> None:
        labels = self.random.sample(("case 0", "case 1", "case 2", "case 3", "default"), self.random.randint(1, 4))
        shared = self.fresh("v")
        with self.scope(f"switch ({self.value('int', 1)} & 3) {{", "break; }", "switch"):
            for label in labels:
                declaration = f"int {shared}[2];" if label == labels[0] else ""
                with self.scope(f"{label}: {declaration} {{", "} break;" if self.chance(0.5) else "}"):
                    if self.chance(0.2):
                        self.lines.append(f"{shared} = int[2]({self.value('int', 1)}, {self.value('int', 1)});")
                        self.observe(f"{shared}[{self.index(2)}]", "int")
                    self.arm(depth, 0.2)

    def statements(self, count: int, depth: int) -> None:
        for _ in range(count):
            kind = self.random.choice(TYPES)
            forms: tuple[Callable[[], object], ...] = (
                self.assign, lambda: self.declare(kind, self.stored(kind)), lambda: self.observe(*self.place(False)),
                self.call, lambda: self.branch(depth), lambda: self.loop(depth), lambda: self.switch(depth))
            self.random.choices(forms, (8, 3, 2, 3, *((4, 2, 1) if depth > 0 else (0, 0, 0))))[0]()

    def function(self) -> None:
        parameters = tuple((self.random.choice(("in", "in", "inout", "out")), self.random.choice(TYPES))
                           for _ in range(self.random.randint(0, 3)))
        function = Function(self.fresh("f"), self.random.choice(("void", "void", *TYPES)), parameters)
        names = [self.fresh("p") for _ in parameters]
        listed = ", ".join(f"{direction} {kind} {name}" for (direction, kind), name in zip(parameters, names))
        self.result, self.calls_left = function.result, 2
        with self.scope(f"{function.result} {function.name}({listed}) {{"):
            self.lines += [f"{name} = {self.stored(kind, 1)};"
                           for (direction, kind), name in zip(parameters, names) if direction == "out"]
            self.names += [Name(name, kind) for (_, kind), name in zip(parameters, names)]
            self.statements(self.random.randint(1, 4), 2)
            self.lines.append("" if function.result == "void" else f"return {self.stored(function.result)};")
        self.functions.append(function)

    def source(self, interface: str, seed: str, outputs: list[Name], start: str, finish: str) -> str:
        """`start` gives the outputs their first values, and `finish` runs before each return from main."""
        self.lines = [PRELUDE + interface, "int seed, trace = 0;"]
        self.names += [Name("seed", "int", False), *outputs]
        for kind in ("int", *self.random.choices(TYPES, k=3)):
            self.declare(kind, self.constant(kind), "const " if kind != "int" and self.chance(0.3) else "")
        for _ in range(self.random.randint(0, 4)):
            self.function()
        self.result, self.calls_left, self.before_return = "void", 6, finish
        with self.scope(f"void main() {{\nseed = {seed};\n{start}"):
            self.statements(self.random.randint(4, 10), 3)
            for name in self.names:
                if name.writable and self.chance(0.6):
                    self.observe(name.text, name.kind)
            self.lines.append(finish)
        return "\n".join(self.lines) + "\n"


def drawing(generator: random.Random) -> list[tuple[str, str]]:
    """Two colours, each exact in a float. Of the varyings, one is unread and one is constant."""
    def varyings(direction: str) -> str:
        return "".join(f"layout(location = {index}) flat {direction} {declaration};\n" for index, declaration in
                       enumerate(("ivec4 passed", "vec2 unread", "vec3 same", "int sum")))
    vertex = Stage(generator, False).source(
        varyings("out") + "layout(location = 0) in vec2 position;", "ui.z",
        [Name("passed", "ivec4"), Name("unread", "vec2")],
        "gl_Position = vec4(position, 0, 1); passed = ui; unread = uf.xy; same = vec3(1, 2, 3);", "sum = trace; ")
    stage = Stage(generator, True)
    stage.names += [Name("passed", "ivec4", False), Name("same", "vec3", False)]
    fragment = stage.source(
        varyings("in") + "layout(location = 0) out vec4 hash;\nlayout(location = 1) out vec4 colour;",
        "int(gl_FragCoord.x) + 4 * int(gl_FragCoord.y)", [Name("colour", "vec4")], "colour = uf;",
        "hash = vec4(trace & 65535, trace >> 16, sum & 65535, sum >> 16); ")
    return [("vert", vertex), ("frag", fragment)]


def dispatch(generator: random.Random) -> list[tuple[str, str]]:
    """Each invocation has its own cells of a buffer and of shared memory, which it also reaches by other names."""
    cells = [Name(f"cells[seed * {CELLS} + {index}]", "int") for index in ("1", "2", "(trace & 3) + 1")]
    interface = (f"layout(local_size_x = {INVOCATIONS}) in;\nlayout(std430, binding = 1) buffer B {{ int cells[]; }};\n"
                 f"shared ivec3 common_cells[{INVOCATIONS}];")
    return [("comp", Stage(generator, False).source(
        interface, "int(gl_LocalInvocationIndex)", [*cells, Name("common_cells[seed]", "ivec3")],
        "common_cells[seed] = ui.xyz;", f"cells[seed * {CELLS}] = trace; "))]


def program(seed: int) -> list[tuple[str, str]]:
    """The stages of a program, as pairs of a file ending and a source."""
    return (dispatch if seed % 4 == 3 else drawing)(random.Random(seed))
