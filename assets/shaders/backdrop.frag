// The pool of light on the floor, or plain paper where no floor is seen. It is smooth, so it is drawn small.

uniform float daylight;  // 1 in the light theme
uniform bool floored;
uniform bool plain;
uniform vec4 ground;
uniform mat3 rays;  // (screen, 1) to a ray from the eye

in vec2 at;

out vec4 pixel;

void main() {
    vec2 screen = 2.0 * at - 1.0;
    vec3 ray = rays * vec3(screen, 1.0);
    float reach = (floor_height - eye.y) / ray.y;
    float lit = reach > 0.0 ? floor_light(eye.xz + ray.xz * reach) : 0.0;
    vec3 haze = vec3(0.075, 0.09, 0.125) + vec3(0.05, 0.06, 0.08) / (1.0 + 25.0 * ray.y * ray.y / dot(ray, ray));
    vec3 paper = vec3(0.15, 0.18, 0.235) * (1.0 - 0.1 * dot(screen, screen));
    vec3 night = floored ? mix(haze, vec3(0.375, 0.42, 0.50), lit) : paper;
    vec3 day = floored ? mix(0.72 + haze, vec3(0.97, 0.97, 0.98), lit) : 0.78 + paper;
    pixel = plain ? ground : vec4(mix(night, day, daylight), 1.0);
}
