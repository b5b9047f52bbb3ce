// The floor with its grid and shadows, or graph paper in the flat view; and the bodies laid over it.

uniform sampler2D shadows;
uniform sampler2D bodies;
uniform mat3 rays;        // (screen, 1) to a ray from the eye; in the flat view, to a point of the paper
uniform vec3 grid;        // a point that it passes through, and its spacing
uniform ivec2 corner;     // of the viewport

in vec2 screen;

out vec4 pixel;

const vec3 DARK = vec3(0.075, 0.09, 0.125);

float lines(vec2 place) {
    vec2 width = fwidth(place);
    vec2 cover = max(1.0 - abs(fract(place - 0.5) - 0.5) / width, 0.0) * max(1.0 - 7.0 * width, 0.0);
    return max(cover.x, cover.y);
}

void main() {
    vec3 ray = rays * vec3(screen, 1.0);
#ifdef FLAT
    vec3 color = vec3(0.15, 0.18, 0.235) * (1.0 - 0.1 * dot(screen, screen));
    color += 0.06 * lines((ray.xy - grid.xy) / grid.z);
#else
    float reach = (floor_height - eye.y) / ray.y;
    vec2 place = eye.xz + ray.xz * reach;
    float spread = dot(place, place);
    float lit = reach > 0.0 ? 1.0 / (1.0 + 0.26 * spread + 0.012 * spread * spread) : 0.0;
    vec3 color = vec3(0.375, 0.42, 0.50) + 0.065 * lines((place - grid.xy) / grid.z);
    color *= 1.0 - 0.52 * texture(shadows, shadow_place(place)).r;
    vec3 haze = DARK + vec3(0.05, 0.06, 0.08) / (1.0 + 25.0 * ray.y * ray.y / dot(ray, ray));
    color = mix(haze, color, lit);
#endif
    float dither = fract(52.9829 * fract(dot(gl_FragCoord.xy, vec2(0.0671106, 0.00583715)))) - 0.5;
    vec4 over = texelFetch(bodies, ivec2(gl_FragCoord.xy) - corner, 0);
    pixel = vec4(over.rgb + (color + dither / 255.0) * (1.0 - over.a), 1.0);
}
