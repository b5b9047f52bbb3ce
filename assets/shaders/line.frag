in vec3 point;
in vec2 aside;
flat in vec4 paint;
flat in float reach;

out vec4 pixel;

void main() {
    float cover = clamp(reach - abs(aside.x / aside.y), 0.0, 1.0);
#ifdef ON_FLOOR
    cover *= floor_light(point.xz) * (1.0 - smoothstep(2.0, 3.0, length(point.xz)));
#endif
    pixel = vec4(paint.rgb, paint.a * cover);
}
