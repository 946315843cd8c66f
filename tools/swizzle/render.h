/* The parts of `swizzle render`. What they allocate lasts until the command ends. */
#ifndef TOOLS_SWIZZLE_RENDER_H
#define TOOLS_SWIZZLE_RENDER_H

#include "r700.h"
#include "swizzle/command.h"

typedef struct Scene {
    const Command *command;
    Inputs inputs;
    const swz_reflection *reflection; /* NULL for a .gsh file */
    const swz_gx2_vertex_shader *vertex;
    const swz_gx2_pixel_shader *pixel;
    R700State state;
} Scene;

/* render_uniforms.c: gives both stages their initial values, and those of --uniform. */
void bind_uniforms(Scene *scene);

/* render_images.c. In memory the bottom row comes first, as in OpenGL. */
void bind_textures(Scene *scene);
bool write_picture(const Scene *scene, const uint8_t *pixels, uint32_t width, uint32_t height);

#endif
