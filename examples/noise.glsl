// Value noise, and a sum of its octaves.
#pragma once

float hash(uvec2 cell) {
    uint mixed = cell.x * 0x9E3779B1u ^ cell.y * 0x85EBCA77u;
    mixed = (mixed ^ mixed >> 15) * 0xC2B2AE3Du;
    return float(mixed >> 8) / 16777216.0;
}

float noise(vec2 point) {
    uvec2 cell = uvec2(ivec2(floor(point)));
    vec2 blend = smoothstep(0.0, 1.0, fract(point));
    return mix(mix(hash(cell), hash(cell + uvec2(1, 0)), blend.x),
               mix(hash(cell + uvec2(0, 1)), hash(cell + uvec2(1, 1)), blend.x), blend.y);
}

float octaves(vec2 point, int count) {
    float sum = 0.0, weight = 0.5;
    for (int i = 0; i < count; i++) {
        sum += weight * noise(point);
        point = mat2(1.6, 1.2, -1.2, 1.6) * point;
        weight *= 0.5;
    }
    return sum;
}
