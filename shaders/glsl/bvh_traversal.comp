#version 460
// Nearest point search in an implicit tree of boxes, with an explicit stack.

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

const uint FIRST_LEAF = 64u;

// The bits of a node's index spell the path to it, so no tree is stored.
ivec4 bounds(uint node) {
    ivec4 box = ivec4(0, 0, 1024, 1024);
    for (int bit = findMSB(node) - 1, axis = 0; bit >= 0; --bit, axis ^= 1) {
        int middle = (box[axis] + box[axis + 2]) / 2;
        if (((node >> bit) & 1u) != 0u)
            box[axis] = middle;
        else
            box[axis + 2] = middle;
    }
    return box;
}

int lengthSquared(ivec2 v) { return v.x * v.x + v.y * v.y; }

void main() {
    uint id = gl_GlobalInvocationID.x;
    ivec2 query = ivec2(hash(id) & 1023u, hash(id) >> 22);
    uint stack[8];
    uint depth = 0u, node = 1u, visited = 0u, nearest = 0u;
    int best = 1 << 30;

    while (true) {
        ++visited;
        ivec4 box = bounds(node);
        if (lengthSquared(query - clamp(query, box.xy, box.zw)) < best) {
            if (node < FIRST_LEAF) {
                stack[depth++] = 2u * node + 1u;
                node *= 2u;
                continue;
            }
            for (uint i = 0u; i <= node % 3u; ++i) {
                uint h = hash(node * 4u + i);
                int d = lengthSquared(box.xy + ivec2(h & 127u, h >> 25) - query);
                if (d < best) {
                    best = d;
                    nearest = node * 4u + i;
                }
            }
            if (best < 400)
                break;
        }
        if (depth == 0u)
            break;
        node = stack[--depth];
    }
    words[2u * id] = nearest;
    words[2u * id + 1u] = visited;
}
