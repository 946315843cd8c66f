// GLSL 1.10 with fixed-function state. `swizzle link lit.vert lit.frag -o out` ports it to Vulkan.

varying vec3 normal, position;

void main() {
    normal = gl_NormalMatrix * gl_Normal;
    position = vec3(gl_ModelViewMatrix * gl_Vertex);
    gl_TexCoord[0] = gl_MultiTexCoord0;
    gl_Position = ftransform();
}
