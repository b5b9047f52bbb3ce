// A helix between two points. Its turns are given, so they spread as it stretches.

in vec2 vertex;  // along the wire from 0 to 1, and the angle round it
in vec3 start;
in vec3 end;
in vec3 form;    // coil radius, wire radius, turns
in vec4 color;
in vec3 finish;

out vec3 point;
out vec3 normal;
out vec3 own_point;
flat out vec4 paint;
flat out vec3 surface;

const float LEAD = 0.012;  // the share of the vertices in each straight end

// In the coil's own axes, with z from start to end.
vec3 wire_at(float along, float span) {
    float lead = min(1.1 * form.x, 0.12 * span);
    float wound = clamp((along - LEAD) / (1.0 - 2.0 * LEAD), 0.0, 1.0);
    float z = lead * (min(along / LEAD, 1.0) + max((along - 1.0) / LEAD + 1.0, 0.0)) + wound * (span - 2.0 * lead);
    float swell = sin(0.25 * TAU * min(min(wound, 1.0 - wound) * form.z / 0.4, 1.0));
    float angle = TAU * form.z * wound;
    return vec3(form.x * swell * vec2(cos(angle), sin(angle)), z);
}

void main() {
    float span = max(distance(start, end), 1e-6);
    vec3 axis = (end - start) / span + vec3(1e-9, 0.0, 0.0);
    vec3 side = normalize(cross(axis, vec3(0.13, 0.7, 0.7)));
    mat3 axes = mat3(side, cross(axis, side), axis);

    float angle = TAU * form.z * clamp((vertex.x - LEAD) / (1.0 - 2.0 * LEAD), 0.0, 1.0);
    vec3 tangent = normalize(wire_at(vertex.x + 0.002, span) - wire_at(vertex.x - 0.002, span));
    vec3 across = normalize(cross(tangent, vec3(cos(angle), sin(angle), -0.3)));
    vec3 outward = cos(vertex.y) * across + sin(vertex.y) * cross(tangent, across);

    point = start + axes * (wire_at(vertex.x, span) + form.y * outward);
    normal = axes * outward;
    own_point = vec3(0.0);
    paint = color;
    surface = finish;
    gl_Position = project(point);
}
