// Softens the shadows, which are a small image's alpha, into a veil of black.

uniform sampler2D image;

in vec2 at;

out vec4 pixel;

void main() {
    vec2 texel = 1.0 / vec2(textureSize(image, 0));
    vec2 one = vec2(1.2, 0.4) * texel, other = vec2(0.4, -1.2) * texel;
    float sum = texture(image, at + one).a + texture(image, at - one).a;
    sum += texture(image, at + other).a + texture(image, at - other).a;
    pixel = vec4(0.0, 0.0, 0.0, 0.13 * sum);
}
