// One point light, with a highlight.

uniform sampler2D surface;
uniform vec3 light;
uniform float shininess;
varying vec3 normal, position;

void main() {
    vec3 facing = normalize(normal), to_light = normalize(light - position);
    float diffuse = max(dot(facing, to_light), 0.0);
    float highlight = pow(max(dot(facing, normalize(to_light - normalize(position))), 0.001), shininess);
    vec4 base = texture2D(surface, gl_TexCoord[0].xy);
    gl_FragColor = vec4(base.rgb * (0.1 + diffuse) + highlight, base.a);
}
