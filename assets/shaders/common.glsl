// Included in every scene shader. Stage space has y up and the scene within about one unit of the origin.

uniform mat4 projection;   // stage to clip space
uniform vec4 eye;          // w = 0: the direction to a viewer infinitely far away
uniform float floor_height;
uniform float sink;        // pushes depth away, so that a ghost shows only where it stands clear

const vec3 LIGHT = normalize(vec3(-0.38, 0.84, 0.39));
const float SHADOW_REACH = 2.2;
const float TAU = 6.2831853;

vec3 rotate(vec4 turn, vec3 v) {  // turn is (w, x, y, z)
    vec3 twice = 2.0 * cross(turn.yzw, v);
    return v + turn.x * twice + cross(turn.yzw, twice);
}

vec3 to_eye(vec3 point) {
    return normalize(eye.xyz - point * eye.w);
}

vec4 project(vec3 point) {
#ifdef SHADOW
    float height = max(point.y - floor_height, 0.0);
    return vec4((point.xz - LIGHT.xz * height / LIGHT.y) / SHADOW_REACH, 0.0, 1.0);
#else
    return projection * vec4(point - to_eye(point) * sink, 1.0);
#endif
}

vec2 shadow_place(vec2 on_floor) {
    return on_floor / (2.0 * SHADOW_REACH) + 0.5;
}
