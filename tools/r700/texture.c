/* Addresses and filters texels, by the rules of OpenGL 3.3, section 3.8. */
#include "machine.h"

#include <math.h>

unsigned r700_texture_axes(const R700Texture *texture) {
    return texture->shape == R700_3D ? 3 : texture->shape == R700_1D || texture->shape == R700_1D_ARRAY ? 1 : 2;
}

uint32_t r700_texture_level_size(const R700Texture *texture, unsigned axis, uint32_t level) {
    uint32_t size = axis < r700_texture_axes(texture) ? texture->size[axis] >> level : texture->size[axis];
    return size ? size : 1;
}

static R700Vector read_texel(const R700Texture *texture, const int32_t position[3], uint32_t level) {
    const R700Image *image = &texture->levels[level];
    return r700_read_element(texture->format, image->texels + (size_t)position[0] * r700_format_size(texture->format) +
                                                  (size_t)position[1] * image->row_pitch +
                                                  (size_t)position[2] * image->slice_pitch);
}

static R700Vector swizzle(const R700Texture *texture, R700Vector texel) {
    uint32_t one = format_one(texture->format);
    R700Vector result;
    FOR_RANGE (channel, 4) {
        unsigned select = r600_select(texture->selects, channel);
        result.u[channel] = select <= R600_SEL_W ? texel.u[select] : select == R600_SEL_1 ? one : 0;
    }
    return result;
}

R700Vector r700_texture_load(const R700Texture *texture, const int32_t position[3], uint32_t level) {
    bool inside = level < texture->level_count;
    for (unsigned axis = 0; axis < 3 && inside; axis++)
        inside = (uint32_t)position[axis] < r700_texture_level_size(texture, axis, level);
    return inside ? swizzle(texture, read_texel(texture, position, level)) : broadcast(0);
}

static float clamp(float value, float low, float high) {
    return fminf(fmaxf(value, low), high);
}

/* Returns -1 for the border. */
static int32_t wrap(R700Wrap mode, int32_t index, int32_t size) {
    int32_t period = mode == R700_MIRROR ? 2 * size : size, repeated = (index % period + period) % period;
    switch (mode) {
    case R700_REPEAT: return repeated;
    case R700_MIRROR: return repeated < size ? repeated : period - 1 - repeated;
    case R700_CLAMP_TO_BORDER: return index >= 0 && index < size ? index : -1;
    default: return index < 0 ? 0 : index < size ? index : size - 1;
    }
}

static R700Vector tap(const R700Texture *texture, const R700Sampler *sampler, const SampleRequest *request,
                      int32_t position[3], uint32_t level) {
    bool inside = true;
    FOR_RANGE (axis, r700_texture_axes(texture)) {
        R700Wrap mode = texture->shape == R700_CUBE ? R700_CLAMP_TO_EDGE : sampler->wrap[axis];
        position[axis] = wrap(mode, position[axis], (int32_t)r700_texture_level_size(texture, axis, level));
        inside &= position[axis] >= 0;
    }
    R700Vector texel = inside ? read_texel(texture, position, level) : sampler->border;
    if (!request->compares)
        return texel;
    float reference =
        texture->format.layout == R700_FORMAT_32_FLOAT ? request->reference : clamp(request->reference, 0, 1);
    return broadcast(passes_comparison(sampler->comparison, reference, texel.f[0]) ? FLOAT_ONE_BITS : 0);
}

static void add_weighted(R700Vector *sum, R700Vector value, float weight) {
    FOR_RANGE (channel, 4)
        sum->f[channel] += value.f[channel] * weight;
}

static R700Vector sample_level(const R700Texture *texture, const R700Sampler *sampler, const SampleRequest *request,
                               uint32_t level, bool linear) {
    const float far = 0x1p30f;
    unsigned axes = r700_texture_axes(texture);
    int32_t first[3] = {0, 0, (int32_t)clamp(floorf(request->coordinates[2]), 0, (float)texture->size[2] - 1)};
    float fractions[3];
    FOR_RANGE (axis, axes) {
        float scale = (float)r700_texture_level_size(texture, axis, level) / (float)texture->size[axis];
        float position =
            clamp(request->coordinates[axis] * scale + request->offsets[axis] - (linear ? 0.5f : 0), -far, far);
        first[axis] = (int32_t)floorf(position);
        fractions[axis] = position - floorf(position);
    }
    if (!linear)
        return tap(texture, sampler, request, first, level);

    R700Vector sum = {0};
    for (unsigned corner = 0; corner < 1u << axes; corner++) {
        int32_t position[3] = {first[0], first[1], first[2]};
        float weight = 1;
        FOR_RANGE (axis, axes) {
            position[axis] += (int32_t)(corner >> axis & 1);
            weight *= corner >> axis & 1 ? fractions[axis] : 1 - fractions[axis];
        }
        add_weighted(&sum, tap(texture, sampler, request, position, level), weight);
    }
    return sum;
}

R700Vector r700_texture_sample(const R700Texture *texture, const R700Sampler *sampler, const SampleRequest *request) {
    float lod = clamp(request->lod + sampler->lod_bias, sampler->min_lod, sampler->max_lod);
    bool linear = lod > 0 ? sampler->minify_linear : sampler->magnify_linear;
    lod = sampler->mip_filter == R700_MIP_NONE ? 0 : clamp(lod, 0, (float)texture->level_count - 1);
    if (sampler->mip_filter == R700_MIP_NEAREST)
        lod = ceilf(lod + 0.5f) - 1;
    uint32_t level = (uint32_t)lod;
    float fraction = lod - (float)level;
    R700Vector texel = sample_level(texture, sampler, request, level, linear);
    if (fraction > 0) {
        add_weighted(&texel, texel, -fraction);
        add_weighted(&texel, sample_level(texture, sampler, request, level + 1, linear), fraction);
    }
    return swizzle(texture, texel);
}
