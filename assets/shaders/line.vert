// A segment of constant width on the screen.

uniform vec2 viewport;

in vec3 vertex;  // 0 at the start and 1 at the end, and the side
in vec3 start;
in vec3 end;
in vec4 color;
in float width;  // in pixels of a frame 720 high

out vec3 point;
out vec2 aside;  // from the middle in pixels, times clip w; and w
flat out vec4 paint;
flat out float reach;

void main() {
    vec4 a = project(start), b = project(end);
    vec2 along = (b.xy * a.w - a.xy * b.w) * viewport;
    reach = 0.5 * width * viewport.y / 720.0 + 0.5;
    point = mix(start, end, vertex.x);
    gl_Position = mix(a, b, vertex.x);
    aside = vec2(vertex.y * reach, 1.0) * gl_Position.w;
    gl_Position.xy += normalize(vec2(-along.y, along.x) + 1e-12) * 2.0 * aside.x / viewport;
    paint = color;
}
