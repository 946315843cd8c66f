/* Our shaderc library, through shaderc's own header. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>
#include <shaderc/shaderc.h>

static const char fragment[] = "#version 450\n#include <a>\nlayout(location = 0) out vec4 o;\n"
                               "void main() { o = vec4(A + B); }\n";

static shaderc_include_result *resolve(void *open_count, const char *name, int type, const char *from, size_t depth) {
    static shaderc_include_result found = {"lib/a and more", 5, "#define A 1.0 and more", 13};
    static shaderc_include_result missing = {"", 0, "no such file", 12};
    __atomic_add_fetch((int *)open_count, 1, __ATOMIC_RELAXED);
    return !strcmp(name, "a") && type == shaderc_include_type_standard && !strcmp(from, "top") && depth == 1 ? &found
                                                                                                             : &missing;
}

static void release(void *open_count, shaderc_include_result *result) {
    (void)result;
    __atomic_sub_fetch((int *)open_count, 1, __ATOMIC_RELAXED);
}

typedef struct Client {
    shaderc_compiler_t compiler;
    shaderc_compile_options_t options;
    int open_includes;
} Client;

static int start(void **state) {
    static Client client;
    shaderc_compile_options_t first = shaderc_compile_options_initialize();
    shaderc_compile_options_add_macro_definition(first, "BC", 1, "2.0x", 3);
    shaderc_compile_options_set_include_callbacks(first, resolve, release, &client.open_includes);
    client = (Client){shaderc_compiler_initialize(), shaderc_compile_options_clone(first)};
    shaderc_compile_options_release(first);
    *state = &client;
    return 0;
}

static int finish(void **state) {
    Client *client = *state;
    shaderc_compile_options_release(client->options);
    shaderc_compiler_release(client->compiler);
    return client->open_includes;
}

static shaderc_compilation_result_t compile(const Client *client, const char *text, shaderc_shader_kind kind) {
    return shaderc_compile_into_spv(client->compiler, text, strlen(text), kind, "top", "main", client->options);
}

static void expect(shaderc_compilation_result_t result, shaderc_compilation_status status, const char *words) {
    assert_int_equal(shaderc_result_get_compilation_status(result), status);
    assert_int_equal(shaderc_result_get_num_errors(result), status != shaderc_compilation_status_success);
    assert_non_null(
        strstr(status ? shaderc_result_get_error_message(result) : shaderc_result_get_bytes(result), words));
    shaderc_result_release(result);
}

static void gives_text_and_assembles_it(void **state) {
    const Client *client = *state;
    expect(shaderc_compile_into_preprocessed_text(client->compiler, fragment, strlen(fragment), shaderc_fragment_shader,
                                                  "top", "main", client->options),
           shaderc_compilation_status_success, "vec4(1.0 + 2.0)");
    shaderc_compilation_result_t text = shaderc_compile_into_spv_assembly(
        client->compiler, fragment, strlen(fragment), shaderc_fragment_shader, "top", "main", client->options);
    expect(shaderc_assemble_into_spv(client->compiler, shaderc_result_get_bytes(text), shaderc_result_get_length(text),
                                     NULL),
           shaderc_compilation_status_success, "\x03\x02\x23\x07");
    expect(text, shaderc_compilation_status_success, "OpConstant %float 3");
    expect(shaderc_assemble_into_spv(client->compiler, "frob", 4, NULL), shaderc_compilation_status_invalid_assembly,
           "frob");
}

static void kinds_name_their_stages(void **state) {
    const Client *client = *state;
    static const struct {
        shaderc_shader_kind kind;
        const char *pragma, *model;
    } cases[] = {
        {shaderc_vertex_shader, "compute", "Vertex"},
        {shaderc_glsl_default_vertex_shader, "compute", "GLCompute"},
        {shaderc_glsl_infer_from_source, "fragment", "Fragment"},
        {shaderc_miss_shader, "compute", "Miss"},
        {shaderc_glsl_default_callable_shader, NULL, "Callable"},
        {shaderc_glsl_default_compute_shader, NULL, "GLCompute"},
    };
    shaderc_compile_options_set_target_env(client->options, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[100];
        snprintf(text, sizeof text, "#version 460\n#pragma %s(%s)\nvoid main() {}",
                 cases[i].pragma ? "shader_stage" : "other", cases[i].pragma ? cases[i].pragma : "");
        expect(shaderc_compile_into_spv_assembly(client->compiler, text, strlen(text), cases[i].kind, "top", "main",
                                                 client->options),
               shaderc_compilation_status_success, cases[i].model);
    }
}

static void failures_have_their_statuses(void **state) {
    const Client *client = *state;
    expect(compile(client, "#version 450\n#include \"b\"", shaderc_vertex_shader),
           shaderc_compilation_status_compilation_error, "top:2: error: '#include' : no such file");
    expect(compile(client, fragment, shaderc_glsl_infer_from_source), shaderc_compilation_status_invalid_stage,
           "stage");
    shaderc_compile_options_set_limit(client->options, shaderc_limit_max_compute_work_group_size_y, 4);
    expect(compile(client, "#version 450\nlayout(local_size_y = 5) in; void main() {}", shaderc_compute_shader),
           shaderc_compilation_status_compilation_error, "limit");
    shaderc_compile_options_set_source_language(client->options, shaderc_source_language_hlsl);
    expect(compile(client, fragment, shaderc_fragment_shader), shaderc_compilation_status_configuration_error, "HLSL");
}

static void *compile_repeatedly(void *client) {
    shaderc_compilation_result_t first = compile(client, fragment, shaderc_fragment_shader);
    size_t size = shaderc_result_get_length(first);
    bool same = size > 0;
    for (int round = 0; same && round < 200; round++) {
        shaderc_compilation_result_t result = compile(client, fragment, shaderc_fragment_shader);
        same = shaderc_result_get_length(result) == size &&
               !memcmp(shaderc_result_get_bytes(result), shaderc_result_get_bytes(first), size);
        shaderc_result_release(result);
    }
    shaderc_result_release(first);
    return same ? client : NULL;
}

static void threads_share_one_compiler(void **state) {
    enum { THREADS = 4 };
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, compile_repeatedly, *state), 0);
    for (int i = 0; i < THREADS; i++) {
        void *same;
        pthread_join(threads[i], &same);
        assert_non_null(same);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(gives_text_and_assembles_it, start, finish),
        cmocka_unit_test_setup_teardown(kinds_name_their_stages, start, finish),
        cmocka_unit_test_setup_teardown(failures_have_their_statuses, start, finish),
        cmocka_unit_test_setup_teardown(threads_share_one_compiler, start, finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
