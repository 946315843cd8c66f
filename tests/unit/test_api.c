/* The library as a guest in someone else's process. It uses only the public header. */
#define _GNU_SOURCE
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "swizzle.h"

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SOURCE(name, stage, text)                                                                                      \
    { name, text, sizeof text - 1, stage }

static const swz_source program[] = {
    SOURCE(
        "a.vert", SWZ_STAGE_VERTEX,
        "#version 120\n#include \"scale.h\"\nuniform mat4 transform;\nattribute vec4 position;\nvarying vec2 place;\n"
        "void main() { place = position.xy * SCALE; gl_Position = transform * position; }\n"),
    SOURCE("a.frag", SWZ_STAGE_FRAGMENT,
           "#version 120\n#include \"scale.h\"\nuniform float gain = 0.125;\nvarying vec2 place;\n"
           "float wave(float x) { return x > 0.5 ? sin(x) : 1.2345678901234567890123e-25; }\n"
           "void main() { gl_FragColor = vec4(place, wave(place.x), gain * SCALE); }\n"),
};

static const char *const targets[] = {"vulkan1.0", "opengl", "glsl", "essl300", "tgsi", "arb", "r700", "gx2"};

static bool include_scale(void *user, const char *name, bool angled, const char *from, unsigned depth,
                          swz_include *found) {
    (void)user, (void)name, (void)angled, (void)from, (void)depth;
    static const char text[] = "#define SCALE 2.5";
    *found = (swz_include){"lib/scale.h", text, strlen(text)};
    return true;
}

static swz_options options_for(const char *target) {
    swz_options options = {.include = include_scale};
    assert_true(swz_set_target(&options, target));
    return options;
}

static const swz_result *link_program_once(const char *target) {
    swz_options options = options_for(target);
    swz_context *context = swz_context_new(NULL);
    const swz_result *result = swz_link(context, program, COUNT_OF(program), &options);
    swz_context_free(context);
    if (result->status != SWZ_OK)
        fail_msg("%s: %s", target, result->diagnostics->message);
    return result;
}

static bool same_code(const swz_result *a, const swz_result *b) {
    bool same = a->output_count && a->output_count == b->output_count;
    for (size_t i = 0; same && i < a->output_count; i++)
        same = a->outputs[i].size == b->outputs[i].size &&
               !memcmp(a->outputs[i].data, b->outputs[i].data, a->outputs[i].size);
    return same;
}

static void a_result_outlives_its_context(void **state) {
    (void)state;
    const swz_result *result = link_program_once("vulkan1.0");
    assert_int_equal(result->output_count, 2);
    assert_int_equal(result->outputs[1].stage, SWZ_STAGE_FRAGMENT);
    assert_int_equal(*(const uint32_t *)result->outputs[1].data, 0x07230203);
    assert_int_equal(result->stats[1].bytes, result->outputs[1].size);
    assert_int_equal(result->included_file_count, 1);
    assert_string_equal(result->included_files[0], "lib/scale.h");
    assert_string_equal(result->reflection->inputs.items[0].name, "position");
    swz_result_free(result);
}

/* ---- Memory ---- */

typedef struct Budget {
    size_t allocations_left, live_bytes;
} Budget;

/* Fresh memory is dirty, so that nothing can lean on zeros. */
static void *allocate_within(void *user, size_t size) {
    Budget *budget = user;
    if (!budget->allocations_left)
        return NULL;
    budget->allocations_left--;
    budget->live_bytes += size;
    return memset(malloc(size), 0xA5, size);
}

static void release_within(void *user, void *memory, size_t size) {
    ((Budget *)user)->live_bytes -= size;
    free(memory);
}

/* Big enough that memory also runs out in the middle of the later steps. */
static swz_source long_fragment_shader(void) {
    static char text[1 << 15];
    char *end = stpcpy(text, "#version 120\nvarying vec2 place;\nvoid main() {\nvec2 a = place;\n");
    for (int i = 0; i < 400; i++)
        end += sprintf(end, "a = a.x > 0.%d ? a.yx * place : sin(a);\n", i % 7);
    end = stpcpy(end, "gl_FragColor = a.xyxy;\n}");
    return (swz_source){"long.frag", text, (size_t)(end - text), SWZ_STAGE_FRAGMENT};
}

static void each_failed_allocation_is_an_error_and_leaks_nothing(void **state) {
    (void)state;
    const swz_source sources[] = {program[0], long_fragment_shader()};
    for (size_t target = 0; target < COUNT_OF(targets); target++) {
        swz_options options = options_for(targets[target]);
        swz_status status = SWZ_OUT_OF_MEMORY;
        for (size_t allowed = 0; status == SWZ_OUT_OF_MEMORY; allowed++) {
            Budget budget = {allowed};
            swz_context *context = swz_context_new(&(swz_allocator){allocate_within, release_within, &budget});
            const swz_result *result = swz_link(context, sources, COUNT_OF(sources), &options);
            status = result->status;
            assert_true(status == SWZ_OK || (status == SWZ_OUT_OF_MEMORY && result->diagnostic_count == 1));
            swz_result_free(result);

            budget.allocations_left = SIZE_MAX;
            result = swz_check(context, program, &options);
            assert_int_equal(result->status, context ? SWZ_OK : SWZ_OUT_OF_MEMORY);
            swz_result_free(result);
            swz_context_free(context);
            assert_int_equal(budget.live_bytes, 0);
        }
    }
}

static void the_limit_on_memory_is_named(void **state) {
    (void)state;
    swz_context *context = swz_context_new(NULL);
    swz_options options = {.limits = &(swz_limit){"MemoryMegabytes", 0}, .limit_count = 1};
    const swz_result *result = swz_compile(context, program, &options);
    assert_int_equal(result->status, SWZ_SHADER_ERROR);
    assert_non_null(strstr(result->diagnostics->message, "limit MemoryMegabytes"));
    swz_result_free(result);
    swz_context_free(context);
}

/* ---- Threads ---- */

typedef struct Shared {
    const swz_unit *units[COUNT_OF(program)];
    swz_options options[COUNT_OF(targets)];
    const swz_result *expected[COUNT_OF(targets)];
} Shared;

static void *link_repeatedly(void *argument) {
    const Shared *shared = argument;
    swz_context *context = swz_context_new(NULL);
    bool same = true;
    for (size_t round = 0; round < 10 * COUNT_OF(targets); round++) {
        size_t target = round % COUNT_OF(targets);
        const swz_result *result = swz_link_units(context, shared->units, COUNT_OF(program), &shared->options[target]);
        same &= same_code(result, shared->expected[target]);
        swz_result_free(result);
    }
    swz_context_free(context);
    return same ? argument : NULL;
}

static void threads_link_the_same_units(void **state) {
    (void)state;
    Shared shared;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        shared.options[i] = options_for(targets[i]);
        shared.expected[i] = link_program_once(targets[i]);
    }
    const swz_result *compiled[COUNT_OF(program)];
    swz_context *context = swz_context_new(NULL);
    for (size_t i = 0; i < COUNT_OF(program); i++) {
        compiled[i] = swz_compile_unit(context, &program[i], shared.options);
        shared.units[i] = compiled[i]->unit;
    }
    swz_context_free(context);

    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, link_repeatedly, &shared), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *same;
        pthread_join(threads[i], &same);
        assert_non_null(same);
    }
    for (size_t i = 0; i < COUNT_OF(program); i++)
        swz_result_free(compiled[i]);
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        swz_result_free(shared.expected[i]);
}

/* ---- The locale ---- */

/* Few machines have such a locale installed, so the test makes the one part of it that matters. */
static void use_decimal_comma(void) {
    char folder[] = "/tmp/swizzle-locale-XXXXXX", command[512];
    assert_non_null(mkdtemp(folder));
    snprintf(command, sizeof command,
             "cd %s && printf 'CHARMAP\\n<U002C> \\\\x2c\\nEND CHARMAP\\n' >map && "
             "printf 'LC_NUMERIC\\ndecimal_point \"<U002C>\"\\nthousands_sep \"\"\\ngrouping -1\\nEND LC_NUMERIC\\n' | "
             "localedef -c -f ./map ./comma 2>/dev/null; test -f comma/LC_NUMERIC",
             folder);
    assert_int_equal(system(command), 0);
    setenv("LOCPATH", folder, 1);
    setlocale(LC_NUMERIC, "comma");
    snprintf(command, sizeof command, "rm -r %s", folder);
    assert_int_equal(system(command), 0);
    assert_string_equal(localeconv()->decimal_point, ",");
}

static void a_decimal_comma_changes_nothing(void **state) {
    (void)state;
    const swz_result *expected[COUNT_OF(targets)];
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        expected[i] = link_program_once(targets[i]);
    use_decimal_comma();
    swz_context *context = swz_context_new(NULL);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const swz_result *result = link_program_once(targets[i]);
        assert_true(same_code(result, expected[i]));
        assert_non_null(strstr(swz_format_reflection(context, result->reflection), "0.125"));
        swz_result_free(result);
        swz_result_free(expected[i]);
    }
    swz_context_free(context);
    setlocale(LC_NUMERIC, "C");
}

/* ---- Bad calls, and text ---- */

static void a_bad_call_is_a_usage_error(void **state) {
    (void)state;
    swz_context *context = swz_context_new(NULL);
    const swz_result *results[] = {
        swz_compile(context, NULL, NULL),
        swz_compile(context, &(swz_source){"a", NULL, 1}, NULL),
        swz_compile(context, &(swz_source){"a", "", 0, SWZ_STAGE_COUNT}, NULL),
        swz_compile(context, &(swz_source){"a", "", 0, SWZ_STAGE_FROM_PRAGMA}, NULL),
        swz_compile(context, program, &(swz_options){.target = 99}),
        swz_compile(context, program, &(swz_options){.target_version = 150}),
        swz_compile(context, program, &(swz_options){.spirv_version = 170}),
        swz_compile(context, program, &(swz_options){.place_default_block = true, .default_block_set = UINT32_MAX}),
        swz_link(context, program, 0, NULL),
        swz_link_units(context, &(const swz_unit *){NULL}, 1, NULL),
    };
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        assert_int_equal(results[i]->status, SWZ_USAGE_ERROR);
        assert_int_equal(results[i]->diagnostic_count, 1);
        swz_result_free(results[i]);
    }
    swz_context_free(context);
}

static void the_caret_stands_under_its_place(void **state) {
    (void)state;
    swz_context *context = swz_context_new(NULL);
    const swz_diagnostic diagnostics[] = {
        {SWZ_ERROR, "bad \033[2J", "a.frag", 7, 11, 3, "\t/*\xC3\xA9\xFF*/  foo;"},
        {SWZ_NOTE, "see \"this\""},
    };
    assert_string_equal(swz_format_diagnostics(context, diagnostics, 2, SWZ_STYLE_PLAIN),
                        "a.frag:7:11: error: bad ?[2J\n"
                        "    7 |     /*\xC3\xA9?*/  foo;\n"
                        "      |             ^~~\n"
                        "note: see \"this\"\n");
    assert_non_null(strstr(swz_format_diagnostics(context, diagnostics, 2, SWZ_STYLE_JSON),
                           "\"notes\": [{\"severity\": \"note\", \"message\": \"see \\\"this\\\"\"}]}\n"));
    swz_context_free(context);
}

static void names_give_stages_and_targets(void **state) {
    (void)state;
    assert_int_equal(swz_stage_from_name("SKY.FRAG"), SWZ_STAGE_FRAGMENT);
    assert_int_equal(swz_stage_from_name("a.vert.rahit.GLSL"), SWZ_STAGE_ANY_HIT);
    assert_int_equal(swz_stage_from_name("convert"), SWZ_STAGE_COUNT);
    assert_int_equal(swz_stage_from_name(".glsl"), SWZ_STAGE_COUNT);
    static const char *const unknown[] = {"",        "vulkan1.5", "vulkan1.x", "glsl110",
                                          "glsl300", "essl",      "essl330",   "arb100"};
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        assert_false(swz_set_target(&(swz_options){0}, unknown[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_outlives_its_context),
        cmocka_unit_test(each_failed_allocation_is_an_error_and_leaks_nothing),
        cmocka_unit_test(the_limit_on_memory_is_named),
        cmocka_unit_test(threads_link_the_same_units),
        cmocka_unit_test(a_decimal_comma_changes_nothing),
        cmocka_unit_test(a_bad_call_is_a_usage_error),
        cmocka_unit_test(the_caret_stands_under_its_place),
        cmocka_unit_test(names_give_stages_and_targets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
