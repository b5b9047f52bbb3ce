// A box a little larger than the shape, or for a sphere a square facing the viewer. solid.frag casts rays inside.

in vec3 vertex;  // a corner: each coordinate is -1 or 1
in vec3 place;
in vec4 orientation;
in vec3 extent;
in vec4 color;
in vec3 finish;  // metallic, roughness, markings

out vec3 offset;  // from the centre
flat out vec4 centre;  // and the size of a pixel there
flat out vec4 turned;
flat out vec3 half_size;
flat out vec4 paint;
flat out vec3 surface;

#ifdef PRISM
in vec2 outline;
flat out ivec2 listed;
#endif

void main() {
    centre = vec4(place, pixel_at(place));
#ifdef SPHERE
    vec3 view = to_eye(place), side = normalize(cross(view, vec3(0.02, 1.0, 0.013)));
    float nearness = eye.w * extent.x / distance(eye.xyz, place);
    offset = (vertex.x * side + vertex.y * cross(view, side)) * (extent.x * (1.0 + nearness * nearness) + centre.w);
#elif defined(TUBE)
    offset = rotate(orientation, vertex * (extent.xxz + centre.w));
#else
    offset = rotate(orientation, vertex * (extent + centre.w));
#endif
#ifdef PRISM
    listed = ivec2(outline);
#endif
    turned = orientation;
    half_size = extent;
    paint = color;
    surface = finish;
    gl_Position = project(place + offset);
}
