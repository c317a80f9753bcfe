#version 460
// Loops nested three deep, with a subgroup vote once they are all left.
#extension GL_KHR_shader_subgroup_ballot : require

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

uint gcd(uint a, uint b) {
    while (b != 0u) {
        uint rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    for (uint round = 0u; round < 4u; ++round) {
        uint base = (id * 4u + round) * 16u;
        uint number = 2u + hash(base) % 4000u;
        uint rest = number, count = 0u;

        for (uint p = 2u; p * p <= rest; p += p == 2u ? 1u : 2u) {
            if (rest % p != 0u)
                continue;
            do {
                words[base + count++] = p;
                rest /= p;
            } while (rest % p == 0u);
            if (rest == 1u)
                break;
        }
        if (rest > 1u)
            words[base + count++] = rest;

        words[base + 14u] = gcd(number, 2520u);
        words[base + 15u] = subgroupBallot(count == 1u).x;
    }
}
