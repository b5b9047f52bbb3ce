// Triangles that cover a part of the viewport.

in vec2 corner;  // 0 to 1

out vec2 at;

void main() {
    at = corner;
    gl_Position = vec4(2.0 * at - 1.0, 0.0, 1.0);
}
