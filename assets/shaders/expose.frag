// A share of an image of the viewport's own size.

uniform sampler2D image;
uniform float weight;

out vec4 pixel;

void main() {
    pixel = weight * texelFetch(image, ivec2(gl_FragCoord.xy), 0);
}
