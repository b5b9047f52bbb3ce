// Lights a surface by a photographer's studio, worked out in closed form: a floor, walls and a soft box.

vec3 studio(vec3 ray, float roughness) {
    float blur = 0.03 + 1.6 * roughness * roughness;
    vec3 below = mix(vec3(0.03, 0.035, 0.05), vec3(0.25, 0.28, 0.34), smoothstep(0.0, 0.6, -ray.y));
    below *= 1.0 - 0.8 * smoothstep(0.86 - blur, 0.94, -dot(ray, LIGHT));  // its own shadow
    // Bright and dark walls in turn give a cone or a rod its streaks.
    float walls = smoothstep(-0.25 - blur, 0.25 + blur, ray.x * (4.0 * ray.x * ray.x - 2.0) - 0.5 * ray.x * ray.z);
    vec3 above = mix(vec3(0.34 + 0.95 * walls), vec3(0.58, 0.61, 0.68), smoothstep(0.15, 0.85, ray.y));
    float soft_box = smoothstep(0.945 - 0.6 * blur, 0.945 + 0.3 * blur, dot(ray, LIGHT));
    return mix(below, above, smoothstep(-blur, blur, ray.y + 0.12)) + vec3(2.9, 2.8, 2.6) * soft_box;
}

// `cover` is the share of the pixel that the shape fills; finish is (metallic, roughness).
vec4 shade(vec3 point, vec3 normal, vec3 view, vec4 paint, vec2 finish, float cover) {
    float facing = clamp(dot(normal, view), 0.0, 1.0), grazing = 1.0 - facing;
#if defined(SHADOW)
    float height = point.y - floor_height;
    return vec4(0.0, 0.0, 0.0, cover * step(-0.02, height) / (1.0 + 0.7 * max(height, 0.0)));
#elif defined(GHOST)
    return vec4(paint.rgb * (0.78 + 0.22 * dot(normal, LIGHT)), cover * paint.a * (0.5 + 0.5 * grazing * grazing));
#else
    float metallic = finish.x, roughness = finish.y;
    vec3 base = paint.rgb * paint.rgb;
    float key = max(0.8 * dot(normal, LIGHT) + 0.2, 0.0);
    vec3 ambient = mix(vec3(0.10, 0.115, 0.15), vec3(0.27, 0.29, 0.33), 0.5 + 0.5 * normal.y);
    vec3 diffuse = base * (ambient + vec3(0.86, 0.83, 0.78) * key + 0.2 * facing);
    float edge = grazing * grazing * grazing * grazing * (1.0 - roughness);
    vec3 mirror = mix(mix(vec3(0.06 * (1.0 - roughness)), base, metallic), vec3(1.0), 0.4 * edge);
    float scattered = 1.0 - metallic * (0.98 - 0.8 * roughness);
#ifdef PLAIN  // a thin wire shows too little of the studio to be worth it without a GPU
    vec3 mirrored = vec3(0.3 + 0.6 * key);
#else
    vec3 mirrored = studio(reflect(-view, normal), roughness);
#endif
    vec3 light = diffuse * scattered + mirror * mirrored * (1.0 - 0.5 * metallic * scattered);

    vec3 squared = light * light;
    light *= inversesqrt(sqrt(1.0 + squared * squared));  // rolls highlights off
    return vec4(sqrt(light), cover * (paint.a + (1.0 - paint.a) * 0.6 * grazing * grazing));
#endif
}
