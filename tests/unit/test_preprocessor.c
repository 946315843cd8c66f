#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/call.h"
#include "front/preprocessor.h"

#include <cmocka.h>

#define V330 "#version 330\n"
#define ES300 "#version 300 es\n"

static const char *const files[][2] = {
    {"one.h", "#pragma once\none __LINE__"},
    {"name.h", "#define NAME \"one.h\"\n"},
    {"self.h", "#include \"self.h\"\n"},
    {"open.h", "#if 1\n"},
    {"wide.h", "\xFF\xFE"},
};

static bool find_file(void *user, const char *name, bool angled, const char *from, unsigned depth, swz_include *found) {
    (void)user, (void)angled, (void)from, (void)depth;
    FOR_RANGE (i, COUNT_OF(files))
        if (same_string(name, files[i][0]))
            *found = (swz_include){files[i][0], files[i][1], strlen(files[i][1])};
    return found->name;
}

/* Lists the tokens that the parser would get. A number is its kind's suffix and its bits, unless it is an int. */
static void list_tokens(Call *call, Inputs inputs) {
    static const char *const suffixes[] = {
        [SCALAR_UINT] = "u",    [SCALAR_INT64] = "l", [SCALAR_UINT64] = "ul", [SCALAR_INT16] = "s",
        [SCALAR_UINT16] = "us", [SCALAR_HALF] = "hf", [SCALAR_FLOAT] = "f",   [SCALAR_DOUBLE] = "lf"};
    Job *job = &call->job;
    Language language = {.job = job, .stage = inputs.sources->stage};
    Preprocessor *preprocessor = preprocessor_start(&language, inputs.sources);
    Text text = {.arena = job->results};
    Token token;
    for (preprocessor_next(preprocessor, &token); token.kind != TOKEN_END; preprocessor_next(preprocessor, &token)) {
        text_string(&text, text.count ? " " : "");
        if (token.kind == TOKEN_NUMBER && token.scalar == SCALAR_INT)
            text_unsigned(&text, token.bits);
        else if (token.kind == TOKEN_NUMBER)
            text_printf(&text, "%s:%llX", suffixes[token.scalar], (unsigned long long)token.bits);
        else if (token.kind == TOKEN_STRING || token.kind == TOKEN_PRAGMA)
            text_printf(&text, "{%s}", token.text);
        else
            text_string(&text,
                        token.kind == TOKEN_IDENTIFIER ? token.identifier->text : punctuator_spelling(token.kind));
    }
    add_text_output(job, &call->outputs, language.stage, "", &text);
}

static const swz_result *scan_bytes(const char *text, size_t length, swz_options options) {
    swz_context *context = swz_context_new(NULL);
    options.include = find_file;
    swz_source source = {"top", text, length, SWZ_STAGE_VERTEX};
    const swz_result *result = run_call(context, &options, list_tokens, (Inputs){.sources = &source});
    swz_context_free(context);
    return result;
}

static const swz_result *scan(const char *text) {
    return scan_bytes(text, strlen(text), (swz_options){.dialect = SWZ_DIALECT_OPENGL});
}

static void expect_tokens(const swz_result *result, const char *tokens) {
    if (result->diagnostic_count)
        fail_msg("wanted \"%s\", got: %s", tokens, result->diagnostics->message);
    assert_string_equal(result->outputs->data, tokens);
    swz_result_free(result);
}

static void expect_error(const swz_result *result, unsigned line, const char *words) {
    size_t errors = 0;
    FOR_RANGE (i, result->diagnostic_count)
        errors += result->diagnostics[i].severity == SWZ_ERROR;
    if (errors != 1 || !strstr(result->diagnostics->message, words) || result->diagnostics->line != line)
        fail_msg("wanted only \"%s\" on line %u, got %zu: %s", words, line, errors,
                 errors ? result->diagnostics->message : "");
    swz_result_free(result);
}

static const char *const accepted[][2] = {
    /* Tokens. */
    {"a<<=b>>c^^d+++e!=f", "a <<= b >> c ^^ d ++ + e != f"},
    {"abcdefg abcdefgh abcdefghi abcdefghabcdefgh abcdefghabcdefgi abcdefgh",
     "abcdefg abcdefgh abcdefghi abcdefghabcdefgh abcdefghabcdefgi abcdefgh"},
    {"a/**/b/*/ / */c//d\ne", "a b c e"},
    {V330 "0 017 0xfE+1 4294967295 1u 2l 3UL 4s 5us", "0 15 254 + 1 4294967295 u:1 l:2 ul:3 s:4 us:5"},
    {V330 "1. .5 1e1 09.5f 1.0.x 1.5hf 0.1LF",
     "f:3F800000 f:3F000000 f:41200000 f:41180000 f:3F800000 . x hf:3E00 lf:3FB999999999999A"},
    {V330 "1e99 1e-99 0.000000000000000000000000000001 1000000000000000000000000.0 1e99999999999",
     "f:7F800000 f:0 f:DA24260 f:6753C21C f:7F800000"},
    {V330 "18446744073709551615ul", "ul:FFFFFFFFFFFFFFFF"},
    {"\"a\\t\\\"//\\x41\\101\"", "{a\t\"//AA}"},
    /* Files as people save them. */
    {"\xEF\xBB\xBF// \xFF\x01\n" V330 "__VERSION__", "330"},
    {"#define A 1\r#define B \\\r\n 2\r\nA B __LINE__", "1 2 4"},
    {"ab\\\nc\\\nd +\\\n= // x \\\n y\n__LINE__", "abcd += 6"},
    {"#def\\\nine F\\\n(x) x\nF(1)", "1"},
    /* Macros. */
    {"#define A A B\n#define B A\nA B", "A A A B"},
    {"#define F(x) [x]\nF F\n(F((1, 2))) F()", "F [ [ ( 1 , 2 ) ] ] [ ]"},
    {"#define F(x) x G\n#define G(x) F(x)\nF(1)(2)(3)", "1 2 G ( 3 )"},
    {"#define F(x) x\n#define A F(A)\nF(A)", "A"},
    {"#define C(a, b) a ## b\n#define xy 7\nC(x, y) C(, y) C(x, ) C(,) C(1, 2) C(<, <=) C(p q, r s)",
     "7 y x 12 <<= p qr s"},
    {"#define X 1\n#define C(a, b, c) a ## b ## c\n#define D(a) C(a, , a)\nC(X, , X) D(X)", "XX 11"},
    {"#define F(a, b) a b\nF(1,\n#ifdef F\n2\n#else\n3\n#endif\n)", "1 2"},
    {"#define A 1 /* \n */ + 2 // 3\n#define A 1 + 2\nA\n#undef A\nA", "1 + 2 A"},
    {"#define L __LINE__\n#define F(a) a L\nF(__LINE__\n)", "3 4"},
    {"#define UNUSED @ $ ' \\ 08\n#\nx", "x"},
    /* Conditionals. */
    {"#if 1 + 2 * 3 == 7 && -8 / 3 == -2 && (1 << 4 | 1) == 17 && ~0 < 0 && !U\ny\n#endif", "y"},
    {"#if 0 && 1 / 0\n#elif 1 || 1 % 0\ny\n#elif 1 / 0\n#else\nn\n#endif", "y"},
    {"#define L_a 3\n#define L(x) L_##x\n#if L(a) > 2 && defined L && !defined(M)\ny\n#endif", "y"},
    {"#if 0\n#if 1\n#else\n#endif\n/*\n#endif\n*/ a # endif\n#bad ' \"\n/**/ # /**/ else\ny\n#endif", "y"},
    {ES300 "#if GL_ES && (1 || U)\ny\n#endif", "y"},
    /* The other directives. */
    {"#line 10 3\n__LINE__ __FILE__", "11 3"},
    {V330 "#extension GL_ARB_shading_language_include : enable\n#define N 5\n#line N + 5 \"name\"\n__LINE__", "10"},
    {"#pragma STDGL invariant ( all )\n#pragma \xC2\xA4", "{STDGLinvariant(all)} {\xC2\xA4}"},
    {"#include \"name.h\"\n#include NAME\n#include <one.h>\n__LINE__", "one 2 4"},
};

static const struct {
    const char *source;
    unsigned line;
    const char *words;
} refused[] = {
    {"a\n/* b", 2, "never closed"},
    {"a\xC2\xA0"
     "b",
     1, "no-break space"},
    {"\n@", 2, "'@'"},
    {"\"a\\\"\nb\"", 1, "string is never closed"},
    {"1.#INF", 1, "'#'"},
    {"08", 1, "octal"},
    {"0xg", 1, "hexadecimal"},
    {"1f", 1, "write '1.0'"},
    {"1.0q", 1, "'q' is not a suffix"},
    {V330 "4294967296", 2, "32 bits"},
    {V330 "18446744073709551616ul", 2, "64 bits"},
    {"#version 100\n1.0f", 2, "300 es"},
    {"#define A 1\n#define A 2", 2, "defined differently"},
    {"#define A (1+2)\n#define A (1 + 2)", 2, "defined differently"},
    {"#define GL_A", 1, "reserved"},
    {"#undef __LINE__", 1, "the language defines it"},
    {"#define F(a, a)", 1, "already has a parameter"},
    {"#define F(a) #a", 1, "'#' operator"},
    {"#define F(a) a ##", 1, "each side"},
    {"#define F(a) a\nF(1, 2)", 2, "takes 1 argument, not 2"},
    {"#define F(a) a\nF(1\n", 2, "never closed"},
    {"#define C(a, b) a ## b\nC(/, /)", 2, "one token"},
    {"#if 1 / 0\n#endif", 1, "division by zero"},
    {"#if (1\n#endif", 1, "expected ')'"},
    {"#if 1.0\n#endif", 1, "an integer"},
    {"#if 1 2\n#endif", 1, "an operator"},
    {ES300 "#if U\n#endif", 2, "not a macro"},
    {"\n#if 0\n", 2, "never closed"},
    {"#if 1\n#else\n#else\n#endif", 3, "only #endif"},
    {"#endif", 1, "no open #if"},
    {"#line 41\n#error a  b", 42, "a b"},
    {"#line 1 \"name\"", 1, "needs #extension"},
    {"#defin A", 1, "not a preprocessor directive"},
    {"#define A\n" V330, 2, "must come first"},
    {ES300 "int i;\n#extension all : warn", 3, "before all code"},
    {"#include \"none.h\"", 1, "none.h"},
    {"#include \"self.h\"", 1, "limit IncludeDepth"},
    {"#include \"open.h\"\n#endif", 1, "never closed"},
    {"\n#include \"wide.h\"", 2, "UTF-16"},
};

static void gives_these_tokens(void **state) {
    (void)state;
    FOR_RANGE (i, COUNT_OF(accepted))
        expect_tokens(scan(accepted[i][0]), accepted[i][1]);
}

static void gives_one_error_for_each_mistake(void **state) {
    (void)state;
    FOR_RANGE (i, COUNT_OF(refused))
        expect_error(scan(refused[i].source), refused[i].line, refused[i].words);
}

static void preprocessed_text_gives_the_same_tokens(void **state) {
    (void)state;
    swz_context *context = swz_context_new(NULL);
    swz_options options = {.dialect = SWZ_DIALECT_OPENGL, .include = find_file};
    FOR_RANGE (i, COUNT_OF(accepted)) {
        swz_source source = {"top", accepted[i][0], strlen(accepted[i][0])};
        const swz_result *text = swz_preprocess(context, &source, &options);
        expect_tokens(scan(text->outputs->data), accepted[i][1]);
        swz_result_free(text);
    }
    swz_context_free(context);
}

/* Whatever ends the text, the lexer must stay within it. */
static void tells_apart_names_of_every_length(void **state) {
    (void)state;
    const char *letters = "aZ_09zA_bcdefghijklmnopqrstuvwxy_BCDEFGHIJKLMNOPRS";
    for (int length = 1; letters[length + 1]; length++) {
        char text[512], tokens[256];
        snprintf(text, sizeof text, "#define %.*s 1\n%*s%.*s[%.*s{%.*sQ/%.*s", length, letters, length, "", length + 1,
                 letters, length, letters, length - 1, letters, length, letters);
        snprintf(tokens, sizeof tokens, "%.*s [ 1 { %.*sQ / 1", length + 1, letters, length - 1, letters);
        expect_tokens(scan(text), tokens);
    }
}

static void survives_every_truncation(void **state) {
    (void)state;
    FOR_RANGE (i, COUNT_OF(accepted))
        FOR_RANGE (length, strlen(accepted[i][0])) {
            const swz_result *result = scan_bytes(accepted[i][0], length, (swz_options){0});
            assert_in_range(result->status, SWZ_OK, SWZ_SHADER_ERROR);
            swz_result_free(result);
        }
}

static void takes_nul_only_in_comments_and_at_the_end(void **state) {
    (void)state;
    static const char harmless[] = "abcd /* \0 */ b // \0 c\n#if 0\n\0\n#endif\n\0\0", stray[] = "abcd \0 b";
    expect_tokens(scan_bytes(harmless, sizeof harmless, (swz_options){0}), "abcd b");
    expect_error(scan_bytes(stray, sizeof stray, (swz_options){0}), 1, "0x00");
}

static void applies_the_options_macros_in_order(void **state) {
    (void)state;
    static const swz_macro macros[] = {{"A", "1"}, {"A", "2\n3\\"}, {"A", "4"}, {"B", ""}, {"B", NULL}, {"F(x)", "-x"}};
    static const char source[] = V330 "A B F(C) __LINE__";
    swz_options options = {.macros = macros, .macro_count = COUNT_OF(macros), .preamble = "#define C 5"};
    expect_tokens(scan_bytes(source, strlen(source), options), "4 B - 5 2");
}

static void notes_where_a_token_came_from(void **state) {
    (void)state;
    const swz_result *result = scan("#define INNER 1 08\n#define OUTER INNER\n  OUTER");
    static const uint32_t places[][2] = {{3, 3}, {1, 17}, {2, 15}};
    assert_int_equal(result->diagnostic_count, COUNT_OF(places));
    FOR_RANGE (i, COUNT_OF(places)) {
        assert_int_equal(result->diagnostics[i].line, places[i][0]);
        assert_int_equal(result->diagnostics[i].column, places[i][1]);
    }
    swz_result_free(result);
}

static void stops_at_its_limits(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"NestingDepth", "#define F(x) x\nF(F(F(F(F(F(1))))))"},
        {"NestingDepth", "\n#if ((((((1))))))\n#endif"},
        {"MacroTokens", "#define A 1 2\nA A"},
    };
    FOR_RANGE (i, COUNT_OF(cases)) {
        swz_options options = {.limits = &(swz_limit){cases[i][0], 4}, .limit_count = 1};
        expect_error(scan_bytes(cases[i][1], strlen(cases[i][1]), options), 2, cases[i][0]);
    }
}

static void follows_a_long_chain_of_macros_without_recursion(void **state) {
    (void)state;
    enum { LINKS = 100000, LINE_BYTES = 32 };
    char *source = malloc((size_t)LINKS * LINE_BYTES), *end = source;
    FOR_RANGE (i, LINKS)
        end += sprintf(end, "#define M%u(x) M%u(x)\n", i, i + 1);
    sprintf(end, "M0(1)");
    expect_tokens(scan(source), "M100000 ( 1 )");
    free(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_these_tokens),
        cmocka_unit_test(gives_one_error_for_each_mistake),
        cmocka_unit_test(preprocessed_text_gives_the_same_tokens),
        cmocka_unit_test(tells_apart_names_of_every_length),
        cmocka_unit_test(survives_every_truncation),
        cmocka_unit_test(takes_nul_only_in_comments_and_at_the_end),
        cmocka_unit_test(applies_the_options_macros_in_order),
        cmocka_unit_test(notes_where_a_token_came_from),
        cmocka_unit_test(stops_at_its_limits),
        cmocka_unit_test(follows_a_long_chain_of_macros_without_recursion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
