#version 460
// Finds a patch in a bitmap, returning from three loops deep.

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

bool pixel(uint image, uint x, uint y) {
    return (hash(image + y * 16u + x) & 16u) != 0u;
}

uint locate(uint image, uint pattern) {
    for (uint y = 0u; y < 8u; ++y) {
        if (hash(image ^ y) % 5u == 0u)
            continue;
        for (uint x = 0u; x < 8u; ++x) {
            for (uint i = 0u;; ++i) {
                bool wanted = ((pattern >> i) & 1u) != 0u;
                if (pixel(image, x + i % 3u, y + i / 3u) != wanted)
                    break;
                if (i == 5u)
                    return y * 8u + x + 1u;
            }
        }
    }
    return 0u;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint image = hash(id);
    uint position = locate(image, image >> 26);
    if (position == 0u) {
        words[id] = ~0u;
        return;
    }
    words[id] = position;
}
