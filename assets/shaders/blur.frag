// Softens the shadows in the small backdrop.

uniform sampler2D backdrop;

in vec2 screen;

out vec4 pixel;

void main() {
    vec2 at = 0.5 * screen + 0.5, texel = 1.0 / vec2(textureSize(backdrop, 0));
    vec2 one = vec2(1.2, 0.4) * texel, other = vec2(0.4, -1.2) * texel;
    pixel = 0.25 * (texture(backdrop, at + one) + texture(backdrop, at - one) + texture(backdrop, at + other) + texture(backdrop, at - other));
}
