"""Everyday mistakes. Each gives one error, at the place marked with @, that says how to mend it."""

import unittest

from tests.language.checking import diagnose

HEAD = """#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D image;
"""
ES = "#version 300 es\nprecision highp float;\nout vec4 colour;\n"


def shader(body="", top="", head=HEAD):
    return f"{head}{top}\nvoid main() {{\n    {body}\n}}\n"


MISTAKES = [
    (shader("float a = 1.0@\n    colour = vec4(a);"), "expected ';'"),
    (shader("colour = vec4(uv, 0.0, 1.0@;"), "expected ')'"),
    (shader(top="struct Light { vec3 colour; }@"), "expected ';'"),
    (shader(top="layout(binding = 1) uniform Frame { float time; }@"), "expected ';'"),
    (shader("if (uv.x > 0.0) { colour = vec4(1.0);").rstrip() + "@\n", "expected '}'"),
    (shader("colour = vec4(1.0); }").replace("\n}", "\n@}"), "remove it"),
    (shader("for (int i = 0, @i < 3; i++) { colour += 1.0; }"), "with ';'"),
    (shader("if (uv.x > 0.0); { colour = vec4(1.0); } @else { }"), "stray ';'"),
    (shader("colour = vec4(max(dot(uv, uv, 0.0))@;"), "expected ')'"),
    (shader("colour = vec4(uv), 0.0, 1.0@);"), "expected ';'"),
    (shader("colour.rgb = uv.x@ vec3(1.0);"), "expected ';'"),
    (shader(top="layout(location @1) in vec2 st;"), "expected '='"),
    (shader(top="layout(location @== 1) in vec2 st;"), "expected '='"),
    (shader("colour = texture(sky, uv);", "layout(binding = 1) sampler2D @sky;"), "write 'uniform'"),
    (shader("colour = frame.tint;", "layout(binding = 1) @Frame { vec4 tint; } frame;"), "write one before"),
    (shader("colour = tint;", "layout(binding = 1) @unifrom Frame { vec4 tint; };"), "did you mean 'uniform'"),
    (shader("colour = frame.tint;", "uniform Frame { layout(offset = @) vec4 tint; } frame;"), "an expression"),
    (shader(top="@layout(binding = 1) const uniform sampler2D sky;"), "keep one"),
    (shader(top="layout(@location = 1) flat vec2 st;"), "does not apply"),
    (shader(top="layout(binding = 1) uniform Frame { vec4 tint; @frame;\nout vec4 more;"), "or '}'"),
    (HEAD + "void main()@\n    float a = 1.0;\n    colour = vec4(a);\n}\n", "expected '{'"),
    (HEAD + "float @main() {}", "write 'void main()'"),
    (shader("colour = f(colour, uv);", "vec4 f(vec4 a@ = vec4(0), vec2 b) { return a; }"), "expected ')'"),
    (shader("float a;", head="#version 100\nprecision @medium float;"), "'mediump'"),
    (shader("float a;", head="#version 100\n@precison mediump float;"), "did you mean 'precision'"),
    (shader("@colur = vec4(1.0);"), "did you mean 'colour'"),
    (shader("@flaot a = 1.0;\n    colour = vec4(a);"), "did you mean 'float'"),
    (shader("colour = @normalise(colour);"), "did you mean 'normalize'"),
    (shader("colour = @gl_Fragcoord;"), "did you mean 'gl_FragCoord'"),
    (shader("colour = vec4(light.@colur, 1.0);", "struct Light { vec3 colour; } light;"), "did you mean 'colour'"),
    (shader(top="layout(@locaton = 1) in vec2 st;"), "did you mean 'location'"),
    (shader("colour = vec4(@lerp(0.0, 1.0, uv.x));"), "mix("),
    (shader("@float3 a = float3(1.0); colour.rgb = a;"), "'vec3'"),
    (shader("colour = vec4((@float) 1);"), "write float("),
    (shader("colour = @shade();") + "vec4 shade() { return vec4(1.0); }\n", "declare it above"),
    (shader("colour = @vec3(1.0);"), "vec4(..., 1.0)"),
    (shader("vec3 rgb = @colour;"), ".xyz"),
    (shader("int i = @uv.x; colour = vec4(i);"), "int(...)"),
    (shader("float a = @1; colour = vec4(a);", head=ES), "write 1.0"),
    (shader("colour = colour @* 2;", head=ES), "float(...)"),
    (shader("colour = @vec4(uv, 1.0);"), "add 1 more"),
    (shader("colour = vec4(uv, uv, @1.0);"), "too many arguments"),
    (shader("colour = vec4(uv.@xyz, 1.0);"), "only .xy"),
    (shader("colour.rgb = colour.@rgz;"), "keep to one"),
    (shader("@colour.xx = uv;"), "name each once"),
    (shader("colour = @texture(image, uv.x);"), "change the arguments"),
    (shader("colour = vec4(uv.x @% 2.0);"), "mod(x, y)"),
    (shader("colour = vec4(uv.x @^ 2.0);"), "pow(x, y)"),
    (shader("colour = mat3(1.0) @* colour;"), "sizes agree"),
    (shader("float a; if (@a = 1.0) colour = vec4(a);"), "write '=='"),
    (shader("if (uv @< vec2(0.5)) colour = vec4(1.0);"), "lessThan()"),
    (shader("if (@lessThan(uv, vec2(0.5))) colour = vec4(1.0);"), "any() or all()"),
    (shader("@uv.x = 1.0;"), "copy it to a local"),
    (shader("const float k = 1.0; @k = 2.0;"), "it is const"),
    (shader("float a = 1.0; float @a = 2.0;"), "rename"),
    (shader("float @input = 1.0; colour = vec4(input);"), "choose another name"),
    (shader("float @sample = 1.0; colour = vec4(sample);"), "choose another name"),
    (shader("float w[3] = float[](1.0, 2.0, 3.0); colour = vec4(w[@3]);"), "0 to 2"),
    (shader("float w[3] = @float[](1.0, 2.0); colour = vec4(w[0]);"), "sizes agree"),
    (shader("int n = int(uv.x); float w[@n]; w[0] = 1.0;"), "const variable"),
    (shader("float w[2]; colour = vec4(w[@uv.x]);"), "int(...)"),
    (shader("@break;"), "only in a loop"),
    (shader("return @1.0;"), "takes no value"),
    (shader(top="float twice(float x) { x *= 2.0; @}"), "add a return"),
    (shader("colour = vec4(id);", "layout(location = 1) in int @id;"), "flat"),
    (shader("@gl_FragColor = vec4(1.0);"), "--dialect opengl"),
    (shader("colour = vec4(time);", "uniform float @time;"), "--dialect opengl"),
    (shader("gl_FragColor = texture2D(image, uv) * a * b;", "uniform float @a; uniform float b;"), "--dialect opengl"),
    (shader("@gl_FragData[0] = texture2D(image, uv);"), "--dialect opengl"),
    (shader("colour = @texture2D(image, uv);"), "call texture()"),
    (shader("colour = @subgroupAdd(colour);"), "#extension GL_KHR_shader_subgroup_arithmetic"),
    (shader("float a = 1.0; c = vec4(a);", head="#version 300 es\nout vec4 @c;"), "precision mediump float;"),
    (shader("colour = st.xyxy;", "@varying vec2 st;", ES), "write 'in'"),
    (shader("gl_FragColor = vec4(x);", "@flat varying float x;", "#version 110\n"), "#version 130"),
]


def place_of_marker(text):
    above = text[:text.index("@")]
    return above.count("\n") + 1, len(above) - above.rfind("\n")


class Mistakes(unittest.TestCase):
    def test_each_gives_one_error_that_helps(self):
        for marked, advice in MISTAKES:
            with self.subTest(marked):
                [error] = diagnose(marked.replace("@", ""), "frag")
                self.assertEqual(error["severity"], "error")
                self.assertEqual((error["line"], error["column"]), place_of_marker(marked))
                self.assertIn(advice, error["message"])

    def test_separate_mistakes_are_all_reported(self):
        errors = diagnose(shader("colur = vec4(1);\nint i = = 2;\ncolour = uv;\nreturn 1;"), "frag")
        self.assertEqual([error["line"] for error in errors], [7, 8, 9, 10])

    def test_a_syntax_error_takes_back_nothing_from_an_earlier_statement(self):
        self.assertEqual(len(diagnose(shader("colour = uv; colour = vec4(1.0;"), "frag")), 2)

    def test_notes_lead_to_the_cause(self):
        for source, note in [
            (shader("float a; float a;"), "earlier declaration"),
            (shader("colour = HALF(image);", "#define HALF(x) ((x) * 0.5)"), "macro 'HALF'"),
            (shader("colour = texture(image, uv.x);"), "'texture(sampler2D, vec2)' needs 'vec2' as argument 2"),
            (shader("f(1.0);", "void f(float a, float b) {}"), "takes 2 arguments"),
        ]:
            with self.subTest(note):
                [error] = diagnose(source, "frag")
                self.assertIn(note, error["notes"][0]["message"])

    def test_warnings(self):
        for source, words in [
            (shader("float a; colour = vec4(a);"), "read before it is written"),
            (shader(top="float f(float x) { if (x > 0.0) return x; }"), "without returning"),
        ]:
            with self.subTest(words):
                [warning] = diagnose(source, "frag")
                self.assertEqual(warning["severity"], "warning")
                self.assertIn(words, warning["message"])
                self.assertEqual(diagnose(source, "frag", "-w"), [])
                self.assertEqual(diagnose(source, "frag", "-Werror")[0]["severity"], "error")

    def test_sound_code_gets_no_warning(self):
        for source in [
            shader("float last; for (int i = 0; i < 2; i++) { if (i > 0) colour.x = last; last = uv.x; }"),
            shader("float whole; colour.x = modf(uv.x, whole) + whole;"),
            shader("float w[2]; colour.x = float(w.length());"),
            shader(top="float f(float x) { if (x > 0.0) return x; else return -x; }"),
            shader(top="float f(float x) { while (true) { if (x > 1.0) return x; x += 1.0; } }"),
            shader(top="float f(int k) { switch (k) { case 0: return 1.0; default: discard; } }"),
        ]:
            with self.subTest(source):
                self.assertEqual(diagnose(source, "frag"), [])
