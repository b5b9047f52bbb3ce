uniform vec2 display;

in vec2 place;
in vec2 texel;
in vec4 color;

out vec2 at;
out vec4 paint;

void main() {
    at = texel;
    paint = color;
    gl_Position = vec4((2.0 * place / display - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
