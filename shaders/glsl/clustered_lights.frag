#version 460
// Walks a light bitmask; a specialization constant guards the shadow filter.

layout(constant_id = 0) const bool SHADOWS = true;
layout(constant_id = 1) const int FILTER_RADIUS = 1;

struct Light { mat4 toShadow; vec3 position; uint kind; vec3 axis; float cone; };

layout(set = 0, binding = 0) readonly buffer Lights { Light lights[]; };
layout(set = 0, binding = 1) readonly buffer Clusters { uvec4 masks[]; };
layout(set = 0, binding = 2) uniform sampler2DArrayShadow shadowMaps;
layout(location = 0) in vec3 world;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 color;

float visibility(int index) {
    vec4 p = lights[index].toShadow * vec4(world, 1.0);
    if (p.w <= 0.0)
        return 1.0;
    p /= p.w;
    float sum = 0.0, taps = 0.0;
    for (int y = -FILTER_RADIUS; y <= FILTER_RADIUS; ++y)
        for (int x = -FILTER_RADIUS; x <= FILTER_RADIUS; ++x, ++taps)
            sum += textureGrad(shadowMaps, vec4(p.xy + vec2(x, y) / 1024.0, index, p.z),
                               vec2(0.0), vec2(0.0));
    return sum / taps;
}

void main() {
    uvec2 tile = uvec2(gl_FragCoord.xy) / 64u;
    float total = 0.0;
    for (int word = 0; word < 4; ++word) {
        for (uint mask = masks[tile.y * 64u + tile.x][word]; mask != 0u; mask &= mask - 1u) {
            int index = word * 32 + findLSB(mask);
            vec3 toLight = lights[index].position - world;
            float strength = 1.0;
            switch (lights[index].kind) {
            case 2u:
                if (dot(normalize(-toLight), lights[index].axis) < lights[index].cone)
                    continue;
                // Falls through: inside its cone a spot is a point light.
            case 1u:
                strength /= dot(toLight, toLight);
                break;
            default:
                toLight = -lights[index].axis;
            }
            strength *= max(dot(normal, normalize(toLight)), 0.0);
            total += SHADOWS && strength > 0.0 ? strength * visibility(index) : strength;
        }
    }
    color = vec4(vec3(total), 1.0);
}
