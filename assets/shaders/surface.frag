// Lights a surface by a photographer's studio, worked out in closed form: a floor, a dim ceiling, soft boxes.

uniform sampler2D shadows;

in vec3 point;
in vec3 normal;
in vec3 own_point;
flat in vec4 paint;
flat in vec3 surface;

out vec4 pixel;

float soft_box(vec3 ray, vec3 centre, vec2 size, float blur) {
    vec3 right = normalize(cross(centre, vec3(0.0, 1.0, 0.0)));
    vec2 across = abs(vec2(dot(ray, right), dot(ray, cross(right, centre))));
    vec2 inside = smoothstep(size + blur, size - blur, across);
    return inside.x * inside.y * smoothstep(0.0, 0.3, dot(ray, centre));
}

vec3 studio(vec3 ray, float roughness) {
    float blur = 0.025 + 1.6 * roughness * roughness;
    float reach = max(point.y - floor_height, 0.0) / max(-ray.y, 0.02);
    float shade = textureLod(shadows, shadow_place(point.xz + ray.xz * reach), 0.0).r;
    vec3 below = mix(vec3(0.012, 0.016, 0.026), vec3(0.15, 0.18, 0.24), smoothstep(-0.05, -0.8, ray.y));
    below *= 1.0 - 0.8 * shade;
    vec3 above = mix(vec3(0.95, 0.96, 1.0), vec3(0.16, 0.19, 0.26), smoothstep(-0.15, 0.8, ray.y));
    vec3 light = mix(below, above * (0.8 - 0.25 * ray.x), smoothstep(-blur, blur, ray.y));
    light += vec3(2.9, 2.8, 2.6) * soft_box(ray, LIGHT, vec2(0.36, 0.25), blur);
    light += vec3(0.9, 1.05, 1.3) * soft_box(ray, normalize(vec3(0.85, 0.5, 0.1)), vec2(0.13, 0.24), blur);
    return light;
}

void main() {
    vec3 n = normalize(normal), view = to_eye(point);
    float facing = clamp(dot(n, view), 0.0, 1.0), grazing = 1.0 - facing;
#ifdef GHOST
    pixel = vec4(paint.rgb * (0.78 + 0.22 * dot(n, LIGHT)), paint.a * (0.5 + 0.5 * grazing * grazing));
#else
    float metallic = surface.x, roughness = surface.y;
    vec3 base = paint.rgb * paint.rgb;
    // Dark quarters show a ball or wheel turning.
    float quarter = own_point.x * own_point.y;
    base *= 1.0 - 0.6 * surface.z * clamp(0.5 + quarter / (fwidth(quarter) + 1e-9), 0.0, 1.0);

    float key = max(0.8 * dot(n, LIGHT) + 0.2, 0.0);
    vec3 ambient = mix(vec3(0.10, 0.115, 0.15), vec3(0.27, 0.29, 0.33), 0.5 + 0.5 * n.y);
    vec3 diffuse = base * (ambient + vec3(0.86, 0.83, 0.78) * key + 0.2 * facing);
    float edge = grazing * grazing * grazing * grazing * (1.0 - roughness);
    vec3 mirror = mix(mix(vec3(0.05 * (1.0 - roughness)), base, metallic), vec3(1.0), 0.6 * edge);
    float scattered = 1.0 - metallic * min(1.15 - 1.3 * roughness, 1.0);
    vec3 light = diffuse * scattered + mirror * studio(reflect(-view, n), roughness) * (1.0 - 0.5 * metallic * scattered);

    vec3 squared = light * light;
    light *= inversesqrt(sqrt(1.0 + squared * squared));  // rolls highlights off
    pixel = vec4(sqrt(light), paint.a + (1.0 - paint.a) * 0.6 * grazing * grazing);
#endif
}
