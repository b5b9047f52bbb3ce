flat in vec4 paint;
flat in vec3 light;
flat in float radius;

out vec4 pixel;

void main() {
    vec2 aside = (2.0 * gl_PointCoord - 1.0) * (radius + 0.5) / radius;
    float squared = dot(aside, aside), cover = clamp(0.5 + 0.5 * radius * (1.0 - squared), 0.0, 1.0);
#ifdef SHADOW
    pixel = vec4(0.0, 0.0, 0.0, 0.7 * min(radius * radius, 1.0));
#else
    float key = max(dot(vec3(aside, max(1.0 - 0.8 * squared, 0.0)), light), 0.0);
    pixel = vec4(paint.rgb * (0.55 + 0.55 * key), cover * paint.a);
#endif
}
