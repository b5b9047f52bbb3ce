in vec3 vertex;
in vec3 vertex_normal;
in vec3 place;
in vec4 turn;
in vec3 extent;
in vec4 color;
in vec3 finish;  // metallic, roughness, markings

out vec3 point;
out vec3 normal;
out vec3 own_point;
flat out vec4 paint;
flat out vec3 surface;

void main() {
    vec3 local = vertex * extent;
#ifdef BEVEL
    // Rounds the edges by one radius, however long the box is.
    float radius = BEVEL * min(extent.x, min(extent.y, extent.z));
    local = vertex * (extent - radius) + vertex_normal * radius;
    normal = rotate(turn, vertex_normal);
#else
    normal = rotate(turn, normalize(vertex_normal / extent));
#endif
    point = place + rotate(turn, local);
    own_point = vertex;
    paint = color;
    surface = finish;
    gl_Position = project(point);
}
