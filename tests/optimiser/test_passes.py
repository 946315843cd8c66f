"""What each pass must remove and what it must keep, read from `--dump ir`."""

import re
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from tests.conformance import compiler
from tests.paths import SWIZZLE

FRAGMENT = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_EXT_control_flow_attributes : enable
#extension GL_EXT_demote_to_helper_invocation : enable
layout(location = 0) in vec4 v;
layout(location = 1) flat in int k;
layout(location = 0) out vec4 o;
layout(binding = 0) uniform sampler2D s;
layout(binding = 1) uniform U { vec4 table[4]; } u;
layout(binding = 2) buffer B { float plain[4]; volatile float changing; coherent int flag; } b;
"""


def run(source, *options, stage="frag"):
    return subprocess.run([SWIZZLE, "compile", "-", "--stage", stage, "--target", "vulkan1.1", "-o", "-", *options],
                          input=source, capture_output=True, text=True)


def operations(listing):
    """How often each operation is in the functions of a listing."""
    code = listing[listing.index("\nfunction "):]
    return Counter(re.findall(r"^ +(?:%\d+ = (?:(?:precise|nonuniform|\w+p) )*\S+ )?(\w+)", code, re.M))


class Case(unittest.TestCase):
    def listing(self, body, top="", options=(), dump="ir"):
        done = run(f"{FRAGMENT}{top}\nvoid main() {{ {body} }}", "--dump", dump, *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def expect(self, body, top="", options=(), **wanted):
        """A name such as `if_` stands for the operation `if`."""
        listing = self.listing(body, top, options)
        found = operations(listing)
        self.assertEqual({name: found[name.rstrip("_")] for name in wanted}, wanted, listing)

    def expect_colour(self, colour, body, top="", options=()):
        listing = self.listing(body, top, options)
        self.assertIn(f"store @o, vec4({', '.join(4 * [colour])})", listing)
        self.assertEqual(operations(listing), {"store": 1, "return": 1}, listing)


class Inlining(Case):
    def test_arguments_fold_through_calls(self):
        self.expect_colour("7.0", "float x; f(3.0, x); o = vec4(x);", "void f(float a, out float r) { r = a * 2 + 1; }")

    def test_guards_become_selects(self):
        self.expect("o = vec4(f(v.x));", "float f(float a) { if (a < 0) return 1; if (a > 1) return 2; return a; }",
                    select=2, region=0, if_=0, call=0)

    def test_return_from_a_loop(self):
        self.expect("o = vec4(f());", "int f() { for (int i = 0; i < k; i++) if (v.x < i) return i; return -1; }",
                    loop=1, region=1, call=0, local=0)

    def test_doubling_calls_stay_within_a_budget(self):
        top = "vec4 f0(vec4 a) { return sin(a); }" + "".join(
            f"vec4 f{i + 1}(vec4 a) {{ return f{i}(f{i}(a) + v); }}" for i in range(40))
        self.assertLess(operations(self.listing("o = f40(v);", top)).total(), 10000)

    def test_nesting_stays_within_what_spirv_allows(self):
        top = "vec4 f0(vec4 a) { return sin(a); }" + "".join(
            f"vec4 f{i + 1}(vec4 a) {{ if (a.x > 0) a = f{i}(texture(s, a.xy)); return a; }}" for i in range(1100))
        functions = self.listing("o = f1100(v);", top).split("\nfunction ")[1:]
        self.assertLess(max(operations(f"\nfunction {text}")["if"] for text in functions), 1023)

    def test_discard_stays_out_of_a_loop_increment(self):
        self.expect("o = v; for (int i = 0; i < k; i++, f()) o *= v;", "void f() { if (v.x < 0) discard; }", call=1)

    def test_private_variables_become_values(self):
        self.expect("f(); f(); o = g;", "vec4 g = vec4(1); void f() { g *= v; }", store=1, load=1)


class Values(Case):
    def test_aggregates_split(self):
        self.expect("S a = S(v, float[](1, 2)); S c = a; c.w[1] = v.x; o = c.p * c.w[1];",
                    "struct S { vec4 p; float w[2]; };", local=0, construct=0, store=1)

    def test_indexed_array_keeps_its_memory(self):
        self.expect("float a[2] = float[](v.x, v.y); o = vec4(a[k]);", local=1)

    def test_indexed_constants_become_a_table(self):
        self.expect("float a[3] = float[](1, 5, 7); o = vec4(a[k]);", local=0, store=1)

    def test_quadratic_phis_are_not_made(self):
        names = [f"t{index}" for index in range(2000)]
        cases = "".join(f"case {index}: {name} = v.x; break;" for index, name in enumerate(names))
        self.expect(f"float {' = 0, '.join(names)} = 0; switch (k) {{ {cases} }} o = vec4({' + '.join(names)});",
                    phi=0, local=len(names))

    def test_swizzles_compose(self):
        self.expect("vec4 a = v.wzyx; vec4 c; c.xy = a.wz; c.z = a.y; c.w = a.x; o = c;",
                    swizzle=0, shuffle=0, insert=0, extract=0)

    def test_known_branches_go(self):
        self.expect_colour("3.0", "int n = 2; if (n > 2) discard; switch (n) { case 1: n = 9; case 2: n++; break;"
                                  "default: n = k; } o = vec4(n);")

    def test_a_condition_is_known_in_its_arms(self):
        self.expect("o = v; if (k > 0) { b.plain[0] = 1; if (k > 0) b.plain[1] = 2; else discard; }", if_=1, discard=0)

    def test_equal_work_is_shared(self):
        self.expect("o = texture(s, v.xy) * u.table[k] + u.table[k] * texture(s, v.xy);", sample=1, multiply=1, index=1)

    def test_work_in_one_arm_is_not_shared_with_the_other(self):
        self.expect("if (k > 0) o = texture(s, v.xy); else o = -texture(s, v.xy);", sample=2)

    def test_subgroup_operations_are_not_shared_across_a_branch(self):
        self.expect("o = subgroupAdd(v); if (k > 0) o += subgroupAdd(v);", intrinsic=2, if_=1)

    def test_precisions_are_not_shared(self):
        self.expect("mediump vec4 m = v; mediump vec4 a = m * m; o = a + v * v;", multiply=2)


class Arithmetic(Case):
    def test_integers_simplify(self):
        self.expect_colour("3.0", "int a = ((k + 1) + 2) * 1; o = vec4(((k + 3) ^ a) + k * 0 + 3);")

    def test_exact_float_rules(self):
        self.expect("o = -(-(v * 1.0 - 0.0));", multiply=0, subtract=0, negate=0)

    def test_float_results_never_change(self):
        for expression, wanted in (("v * 0.0", {"multiply": 1}), ("v + 0.0", {"add": 1}), ("v - v", {"subtract": 1}),
                                   ("v * 3.0 * 5.0", {"multiply": 2}), ("v / 3.0", {"divide": 1}),
                                   ("v * v + v", {"fma": 0}), ("vec4(v.x == v.x)", {"equal": 1}),
                                   ("vec4(!(v.x < v.y))", {"less": 1, "not_": 1})):
            with self.subTest(expression):
                self.expect(f"o = {expression};", **wanted)


class Memory(Case):
    def test_a_store_serves_a_load_and_hides_an_earlier_one(self):
        self.expect("b.plain[k] = 1; b.plain[k] = v.x; o = vec4(b.plain[k]);", store=2, load=2)

    def test_a_store_may_be_to_the_same_element(self):
        self.expect("float a = b.plain[0]; b.plain[k] = 1; o = vec4(a + b.plain[0]);", load=3)

    def test_a_load_keeps_the_store_before_it(self):
        self.expect("b.plain[0] = 1; o = vec4(b.plain[k]); b.plain[0] = 2;", store=3)

    def test_volatile_accesses_stay(self):
        self.expect("b.changing = 1; b.changing = 2; float unused = b.changing + b.changing;", store=2, load=2, add=0)
        self.expect("o = vec4(b.changing + b.changing);", load=2)

    def test_waiting_on_coherent_memory_stays(self):
        self.expect("while (b.flag == 0) {}", loop=1, load=1)

    def test_barriers_part_loads(self):
        self.expect("float a = b.plain[0]; memoryBarrierBuffer(); o = vec4(a + b.plain[0]);", load=2)

    def test_a_bindless_sampler_may_change_between_uses(self):
        for local, top in (("sampler2D t;", ""), ("", "sampler2D t;")):
            done = run("#version 450\n#extension GL_ARB_bindless_texture : require\n"
                       f"layout(bindless_sampler) uniform sampler2D a, b; in vec2 p; out vec4 o; {top}"
                       f"void main() {{ {local} t = a; o = texture(t, p); t = b; o += texture(t, p); }}",
                       "--dialect", "opengl", "--target", "glsl", "--dump", "ir")
            found = operations(done.stdout)
            self.assertEqual((found["sample"], found["store"]), (2, 3), done.stdout)

    def test_outputs_are_stored_once_and_never_loaded(self):
        self.expect("o = v; o.x = 1; if (k > 0) o *= texture(s, v.xy); o += v;", store=1, load=2)


class DeadCode(Case):
    def test_unused_constructs_go(self):
        self.expect_colour("1.0", "float a[4], t = 0; o = vec4(1);"
                                  "for (int i = 0; i < k; i++) { if (t > 9) break; t += v.x; a[i] = t; }")

    def test_unused_components_go_round_a_loop(self):
        self.expect("vec2 a = v.xy; for (int i = 0; i < k; i++) a += vec2(sin(a.x), cos(a.y)); o = a.xxxx;",
                    sin=1, cos=0)

    def test_calls_go_if_they_only_give_a_value(self):
        work = 20 * "a = sin(a) * v;"
        body = "vec4 a = f(v) + f(-v); o = v;"
        self.expect(body, f"vec4 f(vec4 a) {{ {work} return a; }}", ("-Os",), call=0, sin=0)
        self.expect(body, f"vec4 f(vec4 a) {{ {work} b.plain[0] = a.x; return a; }}", ("-Os",), call=2)

    def test_effects_stay(self):
        self.expect("atomicAdd(b.flag, 1); if (v.x < 0) demote;", atomic=1, demote=1)


class Flattening(Case):
    def test_short_arms(self):
        self.expect("o = v; if (k > 0) o = v * 2; else if (k < -1) o = -v;", if_=0, select=2)

    def test_what_a_branch_guards(self):
        for guarded in ("texture(s, v.xy)", "u.table[k]", "vec4(7 / k)", "vec4(b.plain[0])", "dFdx(v)"):
            with self.subTest(guarded):
                self.expect(f"o = v; if (k > 0) o = {guarded};", if_=1)

    def test_hint(self):
        self.expect("o = v; [[dont_flatten]] if (k > 0) o = -v;", if_=1)


class Unrolling(Case):
    def test_counters_of_any_kind(self):
        self.expect_colour("7.0", "float t = 0; for (float x = 1; x < 5; x *= 2) t += x; o = vec4(t);")

    def test_a_loop_on_constants_folds_at_every_level(self):
        self.expect_colour("4950.0", "int n = 0; for (int i = 0; i < 100; i++) n += i; o = vec4(n);", options=("-Os",))

    def test_array_leaves_memory(self):
        self.expect("float a[4]; for (int i = 0; i < 4; i++) a[i] = v[i] * i; o = vec4(a[3], a[2], a[1], a[0]);",
                    loop=0, local=0)

    def test_a_device_without_loops_gets_any_that_folding_ends(self):
        self.expect_colour("3.0", "int n = 0; for (int i = 0; i < 70; i++) { n++; if (n == 3) i = 99; } o = vec4(n);",
                           options=("--lower", "loops"))

    def test_a_loop_that_folding_cannot_end_does_not_keep_others(self):
        ends = "int n = 0; for (int i = 0; i < 70; i++) { n++; if (n == 3) i = 99; } o = vec4(n);"
        for stays in ("for (int i = 0; i < k; i++)", "for (float x = 0; x < 1; x += v.x)"):
            with self.subTest(stays):
                self.expect(f"{ends} {stays} o *= v;", options=("--lower", "ifs"), loop=1)

    def test_rounds_that_multiply_to_two_to_the_32(self):
        loops = "".join(f"for (int {name} = 0; {name} < 256; {name}++)" for name in "wxyz")
        body = "o += u.table[z & 3]; for (int i = 0; i < k; i++) o *= v; stop(z);"
        self.expect(f"o = v; {loops} {{ {body} }}", "void stop(int z) { if (z == 0) discard; }",
                    ("--lower", "indirect-uniform"), discard=1)

    def test_loops_that_stay(self):
        for loop, options in (("for (int i = 0; i < 1000000000; i++)", ()), ("for (int i = 0; i < k; i++)", ()),
                              ("for (int i = 0; i < 3; i++)", ("-Os",)),
                              ("[[dont_unroll]] for (int i = 0; i < 3; i++)", ())):
            with self.subTest(loop):
                self.expect(f"o = v; {loop} o *= v;", options=options, loop=1)


class Lowering(Case):
    PATCH = "#version 450\nlayout(vertices = 4) out; void main() {{ {} }}"

    def assert_refused(self, done, words):
        self.assertEqual(done.returncode, 1)
        self.assertIn(words, done.stderr)

    def test_an_indexed_write_leaves_what_other_invocations_write(self):
        done = run(self.PATCH.format("gl_TessLevelOuter[gl_InvocationID] = 2;"), "--lower", "indirect-output", "--dump",
                   "ir", stage="tesc")
        found = operations(done.stdout)
        self.assertEqual((found["if"], found["store"], found["select"]), (4, 4, 0), done.stdout)

    def test_a_shared_output_needs_ifs(self):
        for body in ("if (gl_InvocationID == 0) gl_TessLevelInner[0] = 2;", "gl_TessLevelOuter[gl_InvocationID] = 2;"):
            self.assert_refused(run(self.PATCH.format(body), "--lower", "ifs,indirect-output", stage="tesc"),
                                "a write to shared memory cannot be made conditional")

    def test_a_subgroup_operation_needs_ifs(self):
        self.assert_refused(run(FRAGMENT + "void main() { o = v; if (k > 0) o = subgroupAdd(v); }", "--lower", "ifs"),
                            "an operation across invocations cannot be made conditional")

    def test_indexing_needs_the_length(self):
        source = (FRAGMENT + "layout(constant_id = 1) const int N = 2;"
                  "void main() { float a[N]; a[k] = v.x; o = vec4(a[k / 2]); }")
        self.assert_refused(run(source, "--lower", "indirect-temp"), "a specialization constant sizes the array")
        self.assertEqual(run(source, "--lower", "indirect-temp", "--spec", "1=3", "--dump", "ir").returncode, 0)


class Specialization(Case):
    TOP = ("layout(constant_id = 1) const int N = 2; layout(constant_id = 2) const float F = 1;"
           "layout(constant_id = 3) const bool ON = false;")
    BODY = "float a[N + 1]; o = vec4(ON ? a.length() * F : 0.0);"

    def test_fixed(self):
        self.expect_colour("-1.25", self.BODY, self.TOP, ("--spec", "1=0x4", "--spec", "2=-2.5e-1", "--spec", "3=true"))

    def test_defaults_are_not_folded(self):
        self.assertEqual(self.listing(self.BODY, self.TOP).count("spec_constant"), 3)

    def test_bad_values(self):
        for given in ("1=1.5", "1=4294967296", "2=x", "2=1e99", "3=2"):
            with self.subTest(given):
                done = run(f"{FRAGMENT}{self.TOP} void main() {{ {self.BODY} }}", "--spec", given)
                self.assertEqual(done.returncode, 2)
                self.assertIn(f"specialization constant {given[0]} is of type", done.stderr)


class Graph(Case):
    def test_a_join_whose_dominator_is_no_predecessor(self):
        graph = self.listing("if (k > 0) o = v; else o = -v;", options=("-O0",), dump="cfg")
        arrows = re.findall(r"_(\d+) -> f\d+_(\d+)( \[style=dashed)?", graph)
        self.assertEqual({start + end for start, end, dashed in arrows if not dashed}, {"01", "02", "13", "23"})
        self.assertEqual({start + end for start, end, dashed in arrows if dashed}, {"01", "02", "03"})


class AcrossStages(unittest.TestCase):
    VERTEX = """#version 330
        in vec4 p; out vec4 used, unread, constant;
        void main() { gl_Position = p; used = sin(p); unread = cos(p); constant = vec4(2); }"""
    FRAGMENT = """#version 330
        in vec4 used, unread, constant; out vec4 o;
        void main() { o = constant.x > 1.0 ? used : unread; }"""

    def link(self, *options):
        with tempfile.TemporaryDirectory() as folder:
            files = compiler.write_sources([("vert", self.VERTEX), ("frag", self.FRAGMENT)], Path(folder))
            done = compiler.execute([SWIZZLE, "link", *files, "--target", "opengl", "--dump", "ir", *options])
        self.assertEqual(done.returncode, 0, done.stderr)
        return set(re.findall(r"store @(\w+)", done.stdout)), done.stdout

    def test_constants_go_down_and_dead_work_goes_up(self):
        stored, listing = self.link()
        self.assertEqual(stored, {"gl_Position", "used", "o"})
        self.assertNotIn(" cos ", listing)

    def test_captured_outputs_stay(self):
        self.assertIn("unread", self.link("--xfb", "unread")[0])

    def test_separable_programs_keep_their_interface(self):
        self.assertLessEqual({"unread", "constant"}, self.link("--separable")[0])
