#version 460
// A workgroup scan over counts that come from a divergent loop.

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

shared uint sums[32];

uint digitSum(uint value) {
    uint sum = 0u;
    do {
        sum += value % 10u;
        value /= 10u;
    } while (value != 0u);
    return sum;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint lane = gl_LocalInvocationID.x;
    sums[lane] = 1u + digitSum(hash(id) >> (hash(~id) & 31u));
    barrier();

    uint offset = 1u;
    do {
        uint left = 0u;
        if (lane >= offset)
            left = sums[lane - offset];
        barrier();
        sums[lane] += left;
        barrier();
    } while ((offset *= 2u) < 32u);

    words[id] = sums[lane];
    if (lane == 0u)
        words[128u + gl_WorkGroupID.x] = sums[31];
}
