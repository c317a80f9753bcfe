#version 460
// Sorts in shared memory: every barrier follows a divergent branch.

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

shared uint keys[32];

void order(uint low, uint high, bool ascending) {
    uint a = keys[low], b = keys[high];
    if ((a < b) == ascending)
        return;
    keys[low] = b;
    keys[high] = a;
}

void main() {
    uint lane = gl_LocalInvocationID.x;
    keys[lane] = hash(gl_GlobalInvocationID.x) | 1u;
    barrier();

    for (uint run = 2u; run <= 32u; run *= 2u) {
        for (uint gap = run / 2u; gap > 0u; gap /= 2u) {
            uint partner = lane ^ gap;
            if (partner > lane)
                order(lane, partner, (lane & run) == 0u);
            barrier();
        }
    }
    words[gl_GlobalInvocationID.x] = keys[lane];
}
