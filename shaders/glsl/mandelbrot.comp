#version 460
// A steady workload for timing. Fixed point keeps the result exact.

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

const int ONE = 1 << 12;
// Lavapipe cuts an invocation off after 65535 loop iterations in all.
const uint ROWS = 96u;
const uint LIMIT = 512u;

uint escapeTime(ivec2 c) {
    ivec2 z = ivec2(0);
    for (uint n = 0u; n < LIMIT; ++n) {
        ivec2 square = (z * z) >> 12;
        if (square.x + square.y > 4 * ONE)
            return n;
        z = ivec2(square.x - square.y, (z.x * z.y) >> 11) + c;
    }
    return LIMIT;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    for (uint row = 0u; row < ROWS; ++row) {
        uint pixel = row * 128u + id;
        uint jitter = hash(pixel);
        ivec2 c = ivec2(id * 64u + (jitter & 31u), row * 64u + (jitter >> 27));
        uint n = escapeTime(c - ivec2(3 * ONE / 2, 3 * ONE / 4));
        if (n == LIMIT)
            words[pixel] = 0xff000000u;
        else
            words[pixel] = 0xff000000u | (n * 0x010305u);
    }
}
