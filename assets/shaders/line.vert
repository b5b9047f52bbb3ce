// A segment of constant width on the screen.

uniform vec2 viewport;

in vec3 start;
in vec3 end;
in vec4 color;
in float width;  // in pixels of a frame 720 high

flat out vec4 paint;

void main() {
    vec4 a = project(start), b = project(end);
    vec2 along = (b.xy / b.w - a.xy / a.w) * viewport;
    vec2 aside = normalize(vec2(-along.y, along.x) + 1e-9) * width * viewport.y / 720.0 / viewport;
    gl_Position = gl_VertexID < 2 ? a : b;
    gl_Position.xy += (gl_VertexID % 2 == 0 ? aside : -aside) * gl_Position.w;
    paint = color;
}
