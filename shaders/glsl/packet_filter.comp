#version 460
// Validates headers inside do-while(false), the usual stand-in for goto.
#extension GL_KHR_shader_subgroup_arithmetic : require

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    for (uint packet = 0u; packet < 8u; ++packet) {
        uint header = hash(id * 8u + packet);
        uint verdict = 1u;
        do {
            if ((header & 7u) == 0u)
                break;

            verdict = 2u;
            uint size = (header >> 3) & 15u;
            if (size < 2u || size > 13u)
                break;

            verdict = 3u;
            uint option = 0u;
            for (; option < size; ++option) {
                if (hash(header + option) % 19u == 0u)
                    break;
            }
            if (option != size)
                break;

            if ((header & 0x100u) != 0u) {
                verdict = 4u;
                if ((header >> 30) == 0u)
                    break;
                size *= 2u;
            }
            verdict = 16u + size;
        } while (false);

        words[id * 16u + packet] = verdict;
        words[id * 16u + 8u + packet] = subgroupAdd(verdict);
    }
}
