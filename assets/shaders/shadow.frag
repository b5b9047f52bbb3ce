in vec3 point;

out vec4 pixel;

void main() {
    pixel = vec4(1.0 / (1.0 + 0.7 * max(point.y - floor_height, 0.0)));
}
