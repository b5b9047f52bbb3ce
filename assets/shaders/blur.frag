uniform sampler2D image;
uniform vec2 stride;

in vec2 screen;

out vec4 pixel;

void main() {
    vec2 at = 0.5 * screen + 0.5, other = vec2(stride.y, -stride.x);
    pixel = 0.25 * (texture(image, at + stride) + texture(image, at - stride) + texture(image, at + other) + texture(image, at - other));
}
