// Spreads an image, such as the small backdrop, over the viewport.

uniform sampler2D backdrop;

in vec2 at;

out vec4 pixel;

void main() {
    pixel = texture(backdrop, at);
}
