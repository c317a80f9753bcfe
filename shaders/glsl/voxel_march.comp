#version 460
// Steps a ray through a grid; each way out of the loop does its own work.

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint h = hash(id);
    ivec3 cell = ivec3(16);
    ivec3 direction = ivec3(uvec3(h, h >> 1, h >> 2) & 1u) * 2 - 1;
    uvec3 stride = (uvec3(h >> 8, h >> 16, h >> 24) & 63u) + 1u;
    uvec3 next = stride;
    uint light = 256u, color = 1u;

    for (;;) {
        if (next.x <= next.y && next.x <= next.z) {
            cell.x += direction.x;
            next.x += stride.x;
        } else if (next.y <= next.z) {
            cell.y += direction.y;
            next.y += stride.y;
        } else {
            cell.z += direction.z;
            next.z += stride.z;
        }
        if (any(greaterThanEqual(uvec3(cell), uvec3(32u)))) {
            color += light * 200u;
            break;
        }

        uint material = hash(uint(cell.x + 32 * cell.y + 1024 * cell.z)) & 63u;
        if (material > 8u)
            continue;
        if (material == 0u) {
            words[id] = light * uint(cell.y) + color;
            return;
        }
        color += light * material;
        light = light * 5u / 8u;
        if (light < 32u)
            break;
    }
    words[id] = color | 0x80000000u;
}
