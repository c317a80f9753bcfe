#version 460
// A waterfall loop: each pass serves the lanes that share one material.
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_vote : require

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

uint shade(uint material, uint texel) {
    switch (material) {
    case 0u:
        return texel & 255u;
    case 1u:
    case 4u:
        return texel > 0x80000000u ? hash(texel) & 255u : 17u;
    case 2u:
        texel = ~texel;
        break;
    }
    return texel >> 24;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint texel = hash(id);
    uint material = texel % 6u;
    uint passes = 0u;

    // A flag in place of a break keeps the subgroup operations inside the loop.
    bool served = false;
    while (subgroupAny(!served)) {
        ++passes;
        if (!served) {
            if (subgroupBroadcastFirst(material) == material) {
                uint color = shade(material, texel);
                words[id * 4u] = subgroupAdd(color);
                words[id * 4u + 1u] = subgroupBallot(true).x;
                words[id * 4u + 2u] = passes;
                served = true;
            }
        }
    }
    words[id * 4u + 3u] = passes;
}
