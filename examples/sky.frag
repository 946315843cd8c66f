#version 450
// Drifting clouds over a gradient. Goes with sky.vert.
#include "noise.glsl"

layout(constant_id = 0) const int OCTAVES = 5;

layout(push_constant) uniform Weather {
    vec2 wind;
    float time;
    float cover;
} weather;

layout(location = 0) in vec2 screen;
layout(location = 0) out vec4 colour;

void main() {
    float height = 1.0 - screen.y;
    vec3 sky = mix(vec3(0.75, 0.85, 0.95), vec3(0.2, 0.45, 0.85), height);
    vec2 ceiling = vec2(screen.x - 0.5, 1.0) / (height + 0.15);
    float density = octaves(ceiling * 2.0 + weather.wind * weather.time, OCTAVES);
    float cloud = smoothstep(1.0 - weather.cover, 1.25 - weather.cover, density);
    colour = vec4(mix(sky, vec3(1.0 - 0.3 * density), cloud * smoothstep(0.0, 0.2, height)), 1.0);
}
