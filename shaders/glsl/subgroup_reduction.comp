#version 460
// Reductions whose values show where the lanes reconverge.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

uint butterflySum(uint value) {
    for (uint mask = 1u; mask < gl_SubgroupSize; mask *= 2u)
        value += subgroupShuffleXor(value, mask);
    return value;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint value = hash(id) & 1023u;
    uint base = id * 8u;

    if (value < 300u) {
        words[base] = subgroupAdd(value);
    } else {
        if ((value & 1u) != 0u)
            words[base + 1u] = subgroupMax(value);
        else if (value > 700u)
            words[base + 1u] = subgroupMin(value);
        words[base] = subgroupXor(value);
    }
    words[base + 2u] = butterflySum(value);

    uint total = 0u;
    for (uint rest = value; rest != 0u; rest >>= 2) {
        if ((rest & 3u) == 0u)
            continue;
        total += subgroupInclusiveAdd(rest & 3u);
    }
    words[base + 3u] = total;
    words[base + 4u] = subgroupAdd(total);
}
