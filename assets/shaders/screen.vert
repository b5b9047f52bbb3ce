// One triangle that covers the viewport.

out vec2 at;  // 0 to 1

void main() {
    at = 2.0 * vec2(gl_VertexID == 1, gl_VertexID == 2);
    gl_Position = vec4(2.0 * at - 1.0, 0.0, 1.0);
}
