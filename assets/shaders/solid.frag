// Casts a ray at a convex shape, in the shape's own axes. Each test of "does it hit" is a quantity that passes
// smoothly through zero at the outline, so its slope across the pixel gives a clean edge without multisampling.

in vec3 offset;
flat in vec4 centre;
flat in vec4 turned;
flat in vec3 half_size;
flat in vec4 paint;
flat in vec3 surface;

out vec4 pixel;

#ifdef OUTLINE
const vec3 SIDES[] = OUTLINE;  // each a normal and a distance, for an outline from -1 to 1
#endif

float cover = 1.0, enter = -1e9, leave = 1e9;

void require_positive(float amount) {
    float slope = length(vec2(dFdx(amount), dFdy(amount)));
#ifdef SHADOW
    slope *= 1.6;
#endif
    cover = min(cover, clamp(0.5 + amount / (slope + 1e-20), 0.0, 1.0));
}

// Keeps the stretch of the ray that is behind a plane.
void clip(float height, float rise) {
    float crossing = -height / (abs(rise) < 1e-4 ? 1e-4 : rise);
    if (rise <= -1e-4) enter = max(enter, crossing); else leave = min(leave, crossing);
}

// A face that the ray runs along, as in the flat view, has an edge of its own.
void bound(float height, float rise) {
    if (abs(rise) < 1e-3) cover = min(cover, clamp(0.5 - height / centre.w, 0.0, 1.0)); else clip(height, rise);
}

// How much a face bends the normal at a point this far below it: edges look rounded.
float nearness(float depth, float bevel) {
    return max(1.0 - depth / bevel, 0.0);
}

void main() {
    vec3 view = to_eye(centre.xyz + offset);
    vec4 unturn = vec4(turned.x, -turned.yzw);
    vec3 ray = rotate(unturn, -view), origin = rotate(unturn, offset), normal, hit;
    origin -= ray * dot(origin, ray);
    float bevel = max(0.13 * min(half_size.x, min(half_size.y, half_size.z)), 1.5 * centre.w);

#if defined(SPHERE)
    float aside = length(origin);
    require_positive(half_size.x - aside);
    hit = normal = origin - ray * sqrt(max(half_size.x * half_size.x - aside * aside, 0.0));
#else
    bound(origin.z - half_size.z, ray.z);
    bound(-origin.z - half_size.z, -ray.z);
  #if defined(BOX)
    for (int axis = 0; axis < 2; axis++) {
        bound(origin[axis] - half_size[axis], ray[axis]);
        bound(-origin[axis] - half_size[axis], -ray[axis]);
    }
  #elif defined(OUTLINE)
    for (int side = 0; side < SIDES.length(); side++) {
        vec3 plane = SIDES[side] * vec3(1.0 / half_size.xy, 1.0);
        plane /= length(plane.xy);
        bound(dot(plane.xy, origin.xy) - plane.z, dot(plane.xy, ray.xy));
    }
  #else
    // A cylinder or a cone: |xy| = radius - taper z.
    float radius = half_size.x * (1.0 - 0.5 * TAPER), taper = TAPER * half_size.x / (2.0 * half_size.z);
    float here = radius - taper * origin.z, shrink = taper * ray.z;
    float a = dot(ray.xy, ray.xy) - shrink * shrink, b = dot(origin.xy, ray.xy) + here * shrink;
    float c = dot(origin.xy, origin.xy) - here * here;
    a = abs(a) < 1e-8 ? 1e-8 : a;
    float spare = (b * b - a * c) / abs(a), root = sqrt(max(spare, 0.0) * abs(a));
    require_positive(spare);
    float first = (-b - root) / a, second = (-b + root) / a;
    if (a > 0.0 || shrink < 0.0) enter = max(enter, first);
    if (a > 0.0 || shrink > 0.0) leave = min(leave, second);
  #endif
    // Only where an end or a side cuts the ray short; a round outline was dealt with above.
    float chord = leave - enter, slope = length(vec2(dFdx(chord), dFdy(chord)));
  #ifdef TAPER
    if (enter != first || leave != second)
  #endif
    cover = min(cover, clamp(0.5 + chord / (slope + 1e-20), 0.0, 1.0));
    hit = origin + ray * enter;

    normal = vec3(0.0, 0.0, sign(hit.z) * nearness(half_size.z - abs(hit.z), bevel));
  #if defined(BOX)
    normal.xy = sign(hit.xy) * max(1.0 - (half_size.xy - abs(hit.xy)) / bevel, 0.0);
  #elif defined(OUTLINE)
    for (int side = 0; side < SIDES.length(); side++) {
        vec3 plane = SIDES[side] * vec3(1.0 / half_size.xy, 1.0);
        plane /= length(plane.xy);
        normal.xy += plane.xy * nearness(plane.z - dot(plane.xy, hit.xy), bevel);
    }
  #else
    normal.z *= hit.z > 0.0 ? 1.0 - TAPER : 1.0;
    normal += normalize(vec3(normalize(hit.xy + 1e-12), taper)) * nearness(radius - taper * hit.z - length(hit.xy), bevel);
  #endif
#endif

    normal = normalize(rotate(turned, normal) + 1e-9 * view);
    // Where the normal swings within a pixel, a sharp reflection would sparkle.
    float roughness = max(surface.y, min(1.2 * sqrt(length(fwidth(normal))) - 0.3, 0.9));
    if (cover < 0.02) discard;
    // Dark quarters show a ball or a wheel turning.
    vec2 quarter = clamp(2.0 * hit.xy / centre.w, -1.0, 1.0);
    vec4 marked = vec4(paint.rgb * (1.0 - 0.18 * surface.z * (1.0 + quarter.x * quarter.y)), paint.a);
    vec3 point = centre.xyz + rotate(turned, hit);
    pixel = shade(point, normal, view, marked, vec2(surface.x, roughness), cover);
#ifndef SHADOW
    vec4 clipped = project(point);
    gl_FragDepth = 0.5 + 0.5 * clipped.z / clipped.w;
#endif
}
