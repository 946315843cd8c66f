#version 450
// Counts an image's pixels by brightness: first within each group, then across groups.

#ifndef SIDE
#define SIDE 16
#endif
#define BINS (SIDE * SIDE)

layout(local_size_x = SIDE, local_size_y = SIDE) in;
layout(binding = 0, rgba8) readonly uniform image2D image;
layout(binding = 1) buffer Histogram { uint totals[BINS]; };

shared uint counts[BINS];

void main() {
    uint own = gl_LocalInvocationIndex;
    counts[own] = 0u;
    barrier();

    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, imageSize(image)))) {
        float brightness = dot(imageLoad(image, pixel).rgb, vec3(0.2126, 0.7152, 0.0722));
        atomicAdd(counts[min(uint(brightness * BINS), uint(BINS - 1))], 1u);
    }
    barrier();

    atomicAdd(totals[own], counts[own]);
}
