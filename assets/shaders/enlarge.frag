// Spreads the small backdrop over the viewport. Its alpha is the shadows.

uniform sampler2D backdrop;

in vec2 screen;

out vec4 pixel;

void main() {
    vec4 small = texture(backdrop, 0.5 * screen + 0.5);
    pixel = vec4(small.rgb * (1.0 - 0.52 * small.a), 1.0);
}
