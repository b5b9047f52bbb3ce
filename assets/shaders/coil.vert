// A helix between two points, as a ribbon that faces the viewer and that coil.frag shades as round wire.
// Its turns are given, so they spread as it stretches.

in vec3 vertex;  // along the wire from 0 to 1, and the ribbon's side
in vec3 start;
in vec3 end;
in vec3 form;    // coil radius, wire radius, turns
in vec4 color;
in vec3 finish;

out vec3 point;
out vec3 across;   // the normal at the wire's edge
out vec3 towards;  // and at its middle
out vec2 aside;    // from the middle, and the wire's radius, in pixels
flat out vec4 paint;
flat out vec3 surface;

const float LEAD = 0.012;  // the share of the vertices in each straight end

// In the coil's own axes, with z from start to end.
vec3 wire_at(float along, float span) {
    float lead = min(1.1 * form.x, 0.12 * span);
    float wound = clamp((along - LEAD) / (1.0 - 2.0 * LEAD), 0.0, 1.0);
    float z = lead * (min(along / LEAD, 1.0) + max((along - 1.0) / LEAD + 1.0, 0.0)) + wound * (span - 2.0 * lead);
    float swell = smoothstep(0.0, 0.5, min(wound, 1.0 - wound) * form.z);
    float angle = TAU * form.z * wound;
    return vec3(form.x * swell * vec2(cos(angle), sin(angle)), z);
}

void main() {
    float span = max(distance(start, end), 1e-6);
    vec3 axis = (end - start) / span + vec3(1e-9, 0.0, 0.0);
    vec3 side = normalize(cross(axis, vec3(0.13, 0.7, 0.7)));
    mat3 axes = mat3(side, cross(axis, side), axis);

    vec3 behind = wire_at(vertex.x - 0.0005, span), ahead = wire_at(vertex.x + 0.0005, span);
    vec3 middle = start + axes * (0.5 * (behind + ahead)), tangent = normalize(axes * (ahead - behind));
    across = normalize(cross(tangent, to_eye(middle)));
    towards = cross(across, tangent);

    float pixel = pixel_at(middle), reach = form.y + 0.6 * pixel;
    point = middle + across * vertex.y * reach;
    aside = vec2(vertex.y * reach, form.y) / pixel;
    paint = color;
    surface = finish;
    gl_Position = project(point);
}
