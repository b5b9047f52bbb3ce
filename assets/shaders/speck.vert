// A small sphere as one point. Without a GPU, thousands of instanced squares cost ten times as much.

in vec3 place;
in vec3 extent;
in vec4 color;

flat out vec4 paint;
flat out vec3 light;  // in the sprite's axes
flat out float radius;  // in pixels

uniform mat3 rays;

void main() {
    gl_Position = project(place);
    radius = extent.x / (pixel_size * abs(gl_Position.w));
    gl_PointSize = 2.0 * radius + 1.0;
    light = vec3(dot(LIGHT, normalize(rays[0])), -dot(LIGHT, normalize(rays[1])), -dot(LIGHT, rays[2]));
    paint = color;
}
