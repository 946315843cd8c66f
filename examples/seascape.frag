// A sunset over water, for `swizzle render`: loops and branches that differ from pixel to pixel.
#version 330

uniform vec2 resolution;
uniform float time = 0.0;
out vec4 colour;

const vec3 sun = vec3(0.276, 0.11, 0.955);

float waves(vec2 place) {
    float height = 0.0, size = 0.12;
    for (int octave = 0; octave < 6; octave++) {
        height += size * exp(sin(place.x + 0.6 * sin(place.y) + time) - 1.0);
        place = mat2(1.1, 1.4, -1.4, 1.1) * place;
        size *= 0.52;
    }
    return height;
}

vec3 sky(vec3 ray) {
    float glow = max(dot(ray, sun), 0.0);
    vec3 air = mix(vec3(1.0, 0.48, 0.25), vec3(0.08, 0.16, 0.42), sqrt(clamp(2.2 * ray.y, 0.0, 1.0)));
    return air + vec3(1.0, 0.55, 0.2) * (0.45 * pow(glow, 48.0) + 3.0 * smoothstep(0.9982, 0.9988, glow));
}

void main() {
    vec3 eye = vec3(0.0, 1.6, 0.0);
    vec3 ray = normalize(vec3((2.0 * gl_FragCoord.xy - resolution) / resolution.y, 2.6));
    vec3 light = sky(ray);
    if (ray.y < 0.0) {
        float reach = (0.25 - eye.y) / ray.y;
        for (int step = 0; step < 24; step++) {
            vec3 point = eye + reach * ray;
            float gap = point.y - waves(point.xz);
            if (gap < 0.002)
                break;
            reach += 3.0 * gap;
        }
        vec2 place = (eye + reach * ray).xz;
        float span = 0.01 * reach;
        vec2 slope = waves(place) - vec2(waves(place + vec2(span, 0.0)), waves(place + vec2(0.0, span)));
        vec3 normal = normalize(vec3(slope.x, span, slope.y));
        float mirror = 0.04 + 0.96 * pow(1.0 - max(dot(normal, -ray), 0.0), 4.0);
        vec3 bounce = reflect(ray, normal);
        light = mix(vec3(0.01, 0.05, 0.11), sky(vec3(bounce.x, abs(bounce.y), bounce.z)), mirror);
    }
    colour = vec4(pow(min(light, 1.0), vec3(0.8)), 1.0);
}
