"""One mistake gives one error, and a second mistake is still found."""

import unittest

from tests.language.checking import diagnose

TOP = "#version 450\nlayout(location = 0) out vec4 c;\n"


def errors(source):
    return [(found["line"], found["message"]) for found in diagnose(TOP + source, "frag")
            if found["severity"] == "error"]


class Recovery(unittest.TestCase):
    def test_one_error(self):
        for source, words in [
            ("void main() { c = vec4color, 1.0); }", "unknown name 'vec4color'"),
            ("void main() {\nc = vec4(0.0;);\n}", "expected ')'"),
            ("layout(location = 0;) in vec3 v;\nvoid main() {}", "expected ')'"),
            ("uniform Block mat4 m;\n} u;\nvoid main() {}", "'Block'"),
            ("void main() {\nc = {;\n}", "expected an expression"),
        ]:
            with self.subTest(source):
                found = errors(source)
                self.assertEqual(len(found), 1, found)
                self.assertIn(words, found[0][1])

    def test_the_next_statement_is_still_checked(self):
        found = errors("void main() {\nc = vec4(0.0;);\nc = true;\nc = lost + ;\nc = 1; }")
        self.assertEqual([line for line, _ in found], [4, 5, 6, 7])
