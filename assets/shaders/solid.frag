// Casts a ray at a shape, in the shape's own axes. Each test of "does it hit" is a quantity that passes
// smoothly through zero at the outline, so its slope across the pixel gives a clean edge without multisampling.

in vec3 offset;
flat in vec4 centre;
flat in vec4 turned;
flat in vec3 half_size;
flat in vec4 paint;
flat in vec3 surface;

out vec4 pixel;

#ifdef PRISM
// Its corners go anticlockwise, from -1 to 1.
#ifdef OUTLINE
const vec2 OWN[] = OUTLINE;
#define SIDES OWN.length()

vec2 corner(int index) {
    return OWN[index] * half_size.xy;
}
#else
uniform sampler2D corners;  // of every outline, 1024 in a row
flat in ivec2 listed;  // where this one's start, and how many there are
#define SIDES listed.y

vec2 corner(int index) {
    return texelFetch(corners, ivec2((listed.x + index) & 1023, (listed.x + index) >> 10), 0).xy * half_size.xy;
}
#endif

// The outward normal of the side that goes from one corner to the next.
vec2 facing_out(vec2 a, vec2 b) {
    return normalize(vec2(b.y - a.y, a.x - b.x));
}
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

#ifdef CONCAVE
// Tries each face that looks at the ray. Neighbours share the pixels along their edge, so their covers add up to 1.
void hit_concave(vec3 origin, vec3 ray, float bevel, out vec3 hit, out vec3 normal) {
    float facing = ray.z > 0.0 ? -1.0 : 1.0, to_end = (facing * half_size.z - origin.z) * -facing / max(abs(ray.z), 1e-4);
    vec2 on_end = origin.xy + ray.xy * to_end, outward = vec2(0.0);
    float nearest = 1e9, inside = -1.0, best = 1e9;
    cover = 0.0;
    hit = normal = -ray;
    vec2 a = corner(SIDES - 1), b;
    for (int side = 0; side < SIDES; side++, a = b) {
        b = corner(side);
        float span = distance(a, b);
        vec2 along = (b - a) / span, across = vec2(along.y, -along.x);
        float away = distance(on_end, a + along * clamp(dot(on_end - a, along), 0.0, span));
        if (away < nearest) { nearest = away; outward = across; }
        if ((a.y > on_end.y) != (b.y > on_end.y) && dot(on_end - a, across) * along.y < 0.0) inside = -inside;

        float closing = -dot(across, ray.xy), reach = dot(across, origin.xy - a) / max(closing, 1e-4);
        vec3 point = origin + ray * reach;
        float place = dot(point.xy - a, along), below = half_size.z - abs(point.z);
        vec3 margins = vec3(place, span - place, below) * closing / centre.w;
        margins /= max(vec3(vec2(length(ray.xy)), length(vec2(closing, ray.z))), 1e-4);
        vec3 shares = clamp(0.5 + margins, 0.0, 1.0);
        float share = closing > 1e-3 ? (shares.x + shares.y - 1.0) * shares.z : 0.0;
        cover += share;
        float rank = share > 0.5 ? reach : 1e3 - share;
        if (share > 0.0 && rank < best) { best = rank; hit = point; normal = vec3(across, sign(point.z) * nearness(max(below, 0.0), bevel)); }
    }
    float slant = abs(ray.z) / max(length(vec2(ray.z, dot(outward, ray.xy))), 1e-4);
    float share = abs(ray.z) > 1e-3 ? clamp(0.5 + inside * nearest * slant / centre.w, 0.0, 1.0) : 0.0;
    cover = min(cover + share, 1.0);
    if (share > 0.0 && (share > 0.5 ? to_end : 1e3 - share) < best) {
        hit = vec3(on_end, facing * half_size.z);
        normal = vec3(outward * nearness(max(inside, 0.0) * nearest, bevel), facing);
    }
}
#endif

void main() {
    vec3 view = to_eye(centre.xyz + offset);
    vec4 unturn = vec4(turned.x, -turned.yzw);
    vec3 ray = rotate(unturn, -view), origin = rotate(unturn, offset), normal, hit;
    origin -= ray * dot(origin, ray);
    float bevel = max(0.13 * min(half_size.x, min(half_size.y, half_size.z)), 1.5 * centre.w);
#ifdef TUBE
    float bore = half_size.y;
    bevel = max(0.2 * min(half_size.x - bore, half_size.z), centre.w);
#endif

#if defined(SPHERE)
    float aside = length(origin);
    require_positive(half_size.x - aside);
    hit = normal = origin - ray * sqrt(max(half_size.x * half_size.x - aside * aside, 0.0));
#elif defined(ELLIPSOID)
    vec3 heading = normalize(ray / half_size), closest = origin / half_size;  // as for a unit sphere
    closest -= heading * dot(closest, heading);
    require_positive(1.0 - length(closest));
    hit = half_size * (closest - heading * sqrt(max(1.0 - dot(closest, closest), 0.0)));
    normal = normalize(hit / half_size / half_size);
#elif defined(CONCAVE)
    hit_concave(origin, ray, bevel, hit, normal);
#else
    bound(origin.z - half_size.z, ray.z);
    bound(-origin.z - half_size.z, -ray.z);
  #if defined(BOX)
    for (int axis = 0; axis < 2; axis++) {
        bound(origin[axis] - half_size[axis], ray[axis]);
        bound(-origin[axis] - half_size[axis], -ray[axis]);
    }
  #elif defined(PRISM)
    vec2 a = corner(SIDES - 1), b;
    for (int side = 0; side < SIDES; side++, a = b) {
        b = corner(side);
        vec2 outward = facing_out(a, b);
        bound(dot(outward, origin.xy - a), dot(outward, ray.xy));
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
  #ifdef TUBE
    // A ray that starts down the bore meets its wall, unless it leaves by the other end.
    float entry = length(origin.xy + ray.xy * enter);
    require_positive(max(entry, length(origin.xy + ray.xy * leave)) - bore);
    if (entry < bore) enter = min(leave, (sqrt(max(b * b - a * (dot(origin.xy, origin.xy) - bore * bore), 0.0)) - b) / a);
  #endif
    hit = origin + ray * enter;

    normal = vec3(0.0, 0.0, sign(hit.z) * nearness(half_size.z - abs(hit.z), bevel));
  #if defined(BOX)
    normal.xy = sign(hit.xy) * max(1.0 - (half_size.xy - abs(hit.xy)) / bevel, 0.0);
  #elif defined(PRISM)
    for (int side = 0; side < SIDES; side++, a = b) {
        b = corner(side);
        vec2 outward = facing_out(a, b);
        normal.xy += outward * nearness(dot(outward, a - hit.xy), bevel);
    }
  #else
    normal.z *= hit.z > 0.0 ? 1.0 - TAPER : 1.0;
    normal += normalize(vec3(normalize(hit.xy + 1e-12), taper)) * nearness(radius - taper * hit.z - length(hit.xy), bevel);
  #endif
  #ifdef TUBE
    normal.xy -= normalize(hit.xy + 1e-12) * nearness(abs(length(hit.xy) - bore), bevel);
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
