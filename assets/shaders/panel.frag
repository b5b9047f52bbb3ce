uniform sampler2D image;

in vec2 at;
in vec4 paint;

out vec4 pixel;

void main() {
    pixel = paint * texture(image, at);
}
