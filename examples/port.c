/* Links an OpenGL program at run time, ports it to Vulkan, and prints where its uniforms went. */
#include <stdio.h>
#include <stdlib.h>

#include <swizzle.h>

#include "sky.frag.spv.h" /* made at build time: see CMakeLists.txt */

static const char vertex[] = "uniform mat4 transform;\n"
                             "attribute vec4 position;\n"
                             "void main() { gl_Position = transform * position; }\n";

static const char fragment[] = "uniform vec4 tint;\n"
                               "void main() { gl_FragColor = tint; }\n";

static void describe(const swz_result *result) {
    for (size_t i = 0; i < result->output_count; i++)
        printf("%s: %zu bytes of SPIR-V\n", swz_stage_name(result->outputs[i].stage), result->outputs[i].size);
    for (uint32_t i = 0; i < result->reflection->uniforms.count; i++) {
        const swz_uniform *uniform = &result->reflection->uniforms.items[i];
        printf("%s %s: binding %d, offset %d\n", uniform->type, uniform->name, uniform->binding, uniform->offset);
    }
}

int main(void) {
    const swz_source sources[] = {
        {"flat.vert", vertex, sizeof vertex - 1, SWZ_STAGE_VERTEX},
        {"flat.frag", fragment, sizeof fragment - 1, SWZ_STAGE_FRAGMENT},
    };
    const swz_options options = {.target = SWZ_TARGET_VULKAN, .dialect = SWZ_DIALECT_OPENGL};

    swz_context *context = swz_context_new(NULL);
    const swz_result *result = swz_link(context, sources, 2, &options);
    const char *messages =
        swz_format_diagnostics(context, result->diagnostics, result->diagnostic_count, SWZ_STYLE_PLAIN);
    fputs(messages ? messages : "out of memory\n", stderr);
    bool linked = result->status == SWZ_OK;
    if (linked)
        describe(result);
    swz_result_free(result);
    swz_context_free(context);

    printf("sky.frag, compiled with this program: %zu bytes\n", sizeof sky_frag_spv);
    return linked ? EXIT_SUCCESS : EXIT_FAILURE;
}
