/* Draws a rectangle that fills the picture, with the R700 simulator. */
#include "swizzle/render.h"

#include <errno.h>
#include <stdio.h>

enum { DEFAULT_SIZE = 256 };

/* Stands in for a missing vertex shader. Every input of the pixel shader is then pointed at its one parameter. */
static const char default_vertex_shader[] = "attribute vec2 corner; varying vec4 place;"
                                            "void main() {"
                                            "    gl_Position = vec4(corner, 0.0, 1.0);"
                                            "    place = vec4(corner * 0.5 + 0.5, 0.0, 1.0);"
                                            "}";

static const swz_result *accept_result(const Scene *scene, swz_context *context, const swz_result *result) {
    swz_diagnostic *diagnostics = keep(result->diagnostic_count + 1, sizeof *diagnostics);
    FOR_RANGE (i, result->diagnostic_count) {
        diagnostics[i] = result->diagnostics[i];
        diagnostics[i].file = diagnostics[i].file ? diagnostics[i].file : "swizzle";
    }
    fputs(
        must(swz_format_diagnostics(context, diagnostics, result->diagnostic_count, diagnostic_style(scene->command))),
        stderr);
    if (result->status != SWZ_OK)
        exit(result->status == SWZ_SHADER_ERROR ? EXIT_SHADER_FAULT : EXIT_CALL_FAULT);
    return result;
}

static const swz_result *load_program(Scene *scene, swz_context *context, swz_options options) {
    const Command *command = scene->command;
    swz_source *sources = keep(command->file_count, sizeof *sources);
    bool has_vertex_shader = false;
    FOR_RANGE (i, command->file_count) {
        const InputFile *file = read_input(&scene->inputs, command->files[i]);
        if (!file)
            fail_call(command, "cannot read '%s': %s", command->files[i], strerror(errno));
        const char *ending = strrchr(file->name, '.');
        if (command->file_count == 1 && options.target == SWZ_TARGET_GX2 && ending && equal(ending, ".gsh"))
            return swz_gx2_load(context, file->text.data, file->text.size);
        sources[i] =
            (swz_source){file->name, file->text.data, file->text.size, stage_of_file(command, command->files[i])};
        has_vertex_shader |= sources[i].stage == SWZ_STAGE_VERTEX;
    }
    options.include = find_include;
    options.include_user = &scene->inputs;
    options.separable |= !has_vertex_shader;
    return swz_link(context, sources, command->file_count, &options);
}

static void bind_shaders(Scene *scene, bool has_own_vertex_shader) {
    R700State *state = &scene->state;
    state->uses_constant_file = scene->pixel->program.mode == SWZ_GX2_UNIFORM_REGISTERS;
    state->vertex_registers = scene->vertex->registers;
    state->vertex.code = scene->vertex->program.code;
    state->vertex.code_size = scene->vertex->program.size;
    state->pixel_registers = scene->pixel->registers;
    state->pixel.code = scene->pixel->program.code;
    state->pixel.code_size = scene->pixel->program.size;
    uint32_t semantic_bits = r600_bits(R600_PS_INPUT_FIELD_SEMANTIC, UINT32_MAX);
    FOR_RANGE (i, has_own_vertex_shader ? 0 : R600_MAX_PARAMETERS) {
        uint32_t *control = &state->pixel_registers.spi_ps_input_cntls[i];
        *control = (*control & ~semantic_bits) | (state->vertex_registers.spi_vs_out_id[0] & semantic_bits);
    }
}

/* Location 0 runs from -1 to 1 across the picture, and every other from 0 to 1. */
static void bind_corners(R700State *state) {
    static const float corners[2][4][4] = {
        {{-1, -1, 0, 1}, {1, -1, 0, 1}, {-1, 1, 0, 1}, {1, 1, 0, 1}},
        {{0, 0, 0, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}, {1, 1, 0, 1}},
    };
    const R700Format format = {R600_FORMAT_32_32_32_32_FLOAT};
    uint8_t *bytes = keep(1, sizeof corners);
    FOR_RANGE (i, 8)
        r700_write_element(format, bytes + i * sizeof(R700Vector), *(const R700Vector *)corners[i / 4][i % 4]);
    R700Attribute attributes[R600_MAX_PARAMETERS];
    FOR_RANGE (location, COUNT_OF(attributes))
        attributes[location] = (R700Attribute){
            location, format, {bytes + (location ? sizeof corners[0] : 0), sizeof corners[0], sizeof(R700Vector)}};
    r700_set_attributes(state, attributes, COUNT_OF(attributes), keep(R700_FETCH_SHADER_SIZE, 1));
}

static bool draw_picture(Scene *scene) {
    uint32_t width = scene->command->width ? scene->command->width : DEFAULT_SIZE;
    uint32_t height = scene->command->height ? scene->command->height : DEFAULT_SIZE;
    uint8_t *pixels = keep((size_t)width * height, 4);
    scene->state.raster = (R700Raster){
        .colours = {{{pixels, 4 * width},
                     {R700_FORMAT_8_8_8_8},
                     R600_SELECTS(R600_SEL_X, R600_SEL_Y, R600_SEL_Z, R600_SEL_W)}},
        .viewport_scale = {(float)width / 2, (float)height / 2, 0.5f},
        .viewport_offset = {(float)width / 2, (float)height / 2, 0.5f},
        .scissor_end = {(int32_t)width, (int32_t)height},
        .clip_distances = UINT8_MAX,
        .last_vertex_provokes = true,
    };
    R700Error error;
    if (!r700_draw(&scene->state, &(R700Draw){R700_TRIANGLE_STRIP, 0, 4, 1}, &error)) {
        fprintf(stderr, "swizzle: error: %s\n", error.text);
        exit(EXIT_SHADER_FAULT);
    }
    return write_picture(scene, pixels, width, height);
}

int run_render(const Command *command) {
    swz_options options = command->options;
    options.target = command->has_target ? options.target : SWZ_TARGET_GX2;
    if (options.target != SWZ_TARGET_R600 && options.target != SWZ_TARGET_R700 && options.target != SWZ_TARGET_GX2)
        fail_call(command, "'render' takes the target r600, r700 or gx2");
    if (!command->output || options.dump)
        fail_call(command, "'render' needs -o FILE.png, and takes no --dump");
    Scene *scene = keep(1, sizeof *scene);
    scene->command = command;
    scene->inputs = (Inputs){command->include_folders, command->include_folder_count};
    scene->state.model = r700_strictest_model(options.target == SWZ_TARGET_R600 ? R600_CHIP_R600 : R600_CHIP_R700);

    swz_context *context = must(swz_context_new(NULL));
    const swz_result *program = accept_result(scene, context, load_program(scene, context, options)), *stand_in = NULL;
    if (!program->gx2->pixel_count)
        fail_call(command, "'render' needs a fragment shader");
    if (!program->gx2->vertex_count) {
        swz_source source = {"default.vert", default_vertex_shader, strlen(default_vertex_shader), SWZ_STAGE_VERTEX};
        stand_in = accept_result(scene, context,
                                 swz_link(context, &source, 1, &(swz_options){options.target, .separable = true}));
    }
    scene->reflection = program->reflection;
    scene->vertex = (stand_in ? stand_in : program)->gx2->vertex;
    scene->pixel = program->gx2->pixel;

    bind_shaders(scene, !stand_in);
    bind_corners(&scene->state);
    bind_uniforms(scene);
    bind_textures(scene);
    bool written = draw_picture(scene);
    swz_result_free(stand_in);
    swz_result_free(program);
    swz_context_free(context);
    free_inputs(&scene->inputs);
    return written ? EXIT_SUCCESS : EXIT_CALL_FAULT;
}
