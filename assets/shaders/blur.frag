// Softens the shadows, which are the small backdrop's alpha, and darkens it by them.

uniform sampler2D backdrop;

in vec2 at;

out vec4 pixel;

void main() {
    vec2 texel = 1.0 / vec2(textureSize(backdrop, 0));
    vec2 one = vec2(1.2, 0.4) * texel, other = vec2(0.4, -1.2) * texel;
    vec4 sum = texture(backdrop, at + one) + texture(backdrop, at - one);
    sum += texture(backdrop, at + other) + texture(backdrop, at - other);
    pixel = vec4(0.25 * sum.rgb * (1.0 - 0.13 * sum.a), 1.0);
}
