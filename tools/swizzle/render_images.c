/* PNG files as textures, and the picture as a PNG file. */
#include <errno.h>
#include <png.h>

#include "common/output.h"
#include "swizzle/render.h"

enum { CUBE_FACES = 6, TEXEL_BYTES = 4, MAX_TEXTURE_SIZE = 8192 };

/* GX2SamplerVarType */
enum { SAMPLER_1D = 0, SAMPLER_2D = 1, SAMPLER_CUBE = 4 };

static R700Image new_level(uint32_t width, uint32_t height, uint32_t faces) {
    return (R700Image){keep((size_t)width * height * faces, TEXEL_BYTES), width * TEXEL_BYTES,
                       width * height * TEXEL_BYTES};
}

/* Each texel of a level is the mean of four of the level before. */
static void add_mipmaps(R700Texture *texture) {
    for (uint32_t width = texture->size[0], height = texture->size[1]; width > 1 || height > 1;) {
        const R700Image *larger = &texture->levels[texture->level_count - 1];
        size_t right = width > 1 ? TEXEL_BYTES : 0, up = height > 1 ? larger->row_pitch : 0;
        width = MAX(width / 2, 1);
        height = MAX(height / 2, 1);
        uint8_t *next = (texture->levels[texture->level_count++] = new_level(width, height, texture->size[2])).texels;
        FOR_RANGE (row, height * texture->size[2]) {
            FOR_RANGE (byte, width * TEXEL_BYTES) {
                const uint8_t *from = larger->texels + (size_t)(row / height) * larger->slice_pitch +
                                      2 * (row % height) * up + byte / TEXEL_BYTES * 2 * right + byte % TEXEL_BYTES;
                *next++ = (uint8_t)((from[0] + from[right] + from[up] + from[up + right] + 2) / 4);
            }
        }
    }
}

static const R700Texture *read_texture(Scene *scene, const char *path, uint32_t type) {
    const InputFile *file = read_input(&scene->inputs, path);
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!file || !png_image_begin_read_from_memory(&image, file->text.data, file->text.size))
        fail_call(scene->command, "cannot read '%s': %s", path, file ? image.message : strerror(errno));
    uint32_t faces = type == SAMPLER_CUBE ? CUBE_FACES : 1, height = image.height / faces;
    if (type == SAMPLER_CUBE && image.height != CUBE_FACES * image.width)
        fail_call(scene->command, "'%s' is for a cube map, so it must be six squares, one above another", path);
    if (image.width > MAX_TEXTURE_SIZE || height > MAX_TEXTURE_SIZE)
        fail_call(scene->command, "'%s' is past the limit of a texture's size (%d)", path, MAX_TEXTURE_SIZE);

    R700Texture *texture = keep(1, sizeof *texture);
    *texture = (R700Texture){type == SAMPLER_CUBE ? R700_CUBE
                             : type == SAMPLER_1D ? R700_1D
                                                  : R700_2D,
                             {R700_FORMAT_8_8_8_8},
                             R600_SELECTS(R600_SEL_X, R600_SEL_Y, R600_SEL_Z, R600_SEL_W),
                             {image.width, height, faces},
                             1,
                             {new_level(image.width, height, faces)}};
    /* The faces of a cube map have their top row first, even in OpenGL. */
    int32_t stride = (int32_t)texture->levels[0].row_pitch;
    image.format = PNG_FORMAT_RGBA;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB; /* or libpng takes 16-bit texels to be linear, and brightens them */
    if (!png_image_finish_read(&image, NULL, texture->levels[0].texels, type == SAMPLER_CUBE ? stride : -stride, NULL))
        fail_call(scene->command, "cannot read '%s': %s", path, image.message);
    add_mipmaps(texture);
    return texture;
}

static void bind_stage(Scene *scene, R700Stage *stage, const swz_gx2_program *program, bool *is_used) {
    const Command *command = scene->command;
    FOR_RANGE (i, program->sampler_count) {
        const swz_gx2_sampler *sampler = &program->samplers[i];
        size_t given = command->texture_count;
        while (given && !equal(command->textures[given - 1].name, sampler->name))
            given--;
        if (!given--)
            fail_call(command, "the sampler '%s' needs --texture '%s=FILE.png'", sampler->name, sampler->name);
        if (sampler->unit >= R700_SAMPLER_COUNT || (sampler->type > SAMPLER_2D && sampler->type != SAMPLER_CUBE))
            fail_call(command, "not implemented: a texture for '%s', which is not a 1D, 2D or cube sampler",
                      sampler->name);
        is_used[given] = true;
        stage->textures[sampler->unit] = read_texture(scene, command->textures[given].value, sampler->type);
        stage->samplers[sampler->unit] = (R700Sampler){.magnify_linear = true,
                                                       .minify_linear = true,
                                                       .mip_filter = R700_MIP_LINEAR,
                                                       .comparison = R700_PASS_LESS | R700_PASS_EQUAL,
                                                       .max_lod = R700_MAX_LEVELS};
    }
}

/* Only the reflection tells them from other samplers. */
static void refuse_integer_samplers(const Scene *scene) {
    FOR_RANGE (i, scene->reflection ? scene->reflection->uniforms.count : 0) {
        const swz_uniform *uniform = &scene->reflection->uniforms.items[i];
        if (after_prefix(uniform->type, "isampler") || after_prefix(uniform->type, "usampler"))
            fail_call(scene->command, "not implemented: a texture for '%s', which is an integer sampler",
                      uniform->name);
    }
}

void bind_textures(Scene *scene) {
    const Command *command = scene->command;
    refuse_integer_samplers(scene);
    bool *is_used = keep(command->texture_count + 1, sizeof *is_used);
    bind_stage(scene, &scene->state.vertex, &scene->vertex->program, is_used);
    bind_stage(scene, &scene->state.pixel, &scene->pixel->program, is_used);
    FOR_RANGE (i, command->texture_count)
        if (!is_used[i])
            fail_call(command, "the program uses no sampler named '%s', or it is given twice",
                      command->textures[i].name);
}

bool write_picture(const Scene *scene, const uint8_t *pixels, uint32_t width, uint32_t height) {
    png_image image = {.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *file = keep(size, 1);
    if (!png_image_write_to_memory(&image, file, &size, false, pixels, -(int32_t)(width * TEXEL_BYTES), NULL))
        fail_call(scene->command, "cannot make the picture: %s", image.message);
    return write_output(scene->command->output, file, size);
}
