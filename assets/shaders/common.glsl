// Included in every shader. Stage space has y up and the scene within about one unit of the origin.

uniform mat4 projection;   // stage to clip space
uniform vec4 eye;          // w = 0: the direction to a viewer infinitely far away
uniform float pixel_size;  // in stage units, times clip w
uniform float floor_height;
uniform float sink;        // pushes depth away, so that a ghost shows only where it stands clear

const vec3 LIGHT = normalize(vec3(-0.38, 0.84, 0.39));
const float TAU = 6.2831853;

vec3 rotate(vec4 orientation, vec3 v) {  // orientation is (w, x, y, z)
    vec3 twice = 2.0 * cross(orientation.yzw, v);
    return v + orientation.x * twice + cross(orientation.yzw, twice);
}

// A shadow is the shape as the light sees it, laid on the floor.
#ifdef SHADOW
vec3 to_eye(vec3 point) {
    return LIGHT;
}

vec4 project(vec3 point) {
    return projection * vec4(point - LIGHT * (point.y - floor_height) / LIGHT.y, 1.0);
}

float pixel_at(vec3 point) {
    return 2.5 * pixel_size * abs(project(point).w);
}
#else
vec3 to_eye(vec3 point) {
    return normalize(eye.xyz - point * eye.w);
}

vec4 project(vec3 point) {
    return projection * vec4(point - to_eye(point) * sink, 1.0);
}

float pixel_at(vec3 point) {
    return pixel_size * abs(project(point).w);
}
#endif

float floor_light(vec2 place) {
    float spread = dot(place, place);
    return 1.0 / (1.0 + 0.26 * spread + 0.012 * spread * spread);
}
