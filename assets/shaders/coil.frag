in vec3 point;
in vec3 across;
in vec3 towards;
in vec2 aside;
flat in vec4 paint;
flat in vec3 surface;

out vec4 pixel;

void main() {
    float cover = clamp(aside.y - abs(aside.x) + 0.5, 0.0, 1.0), sine = clamp(aside.x / (aside.y + 0.4), -1.0, 1.0);
#ifdef SHADOW
    cover = min(2.0 * aside.y, 0.7) * (1.0 - abs(aside.x) / (aside.y + 0.6));
#endif
    if (cover < 0.02) discard;
    vec3 normal = normalize(across * sine + towards * sqrt(1.0 - sine * sine));
    pixel = shade(point, normal, to_eye(point), paint, surface.xy, cover);
}
