#version 460
// Sorts and searches a private array; the loop tests short-circuit.

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

uint keys[24];
uint comparisons = 0u;

bool greater(uint a, uint b) {
    ++comparisons;
    return a > b;
}

int find(uint key, int count) {
    int low = 0, high = count - 1;
    while (low <= high) {
        int middle = (low + high) / 2;
        if (greater(keys[middle], key))
            high = middle - 1;
        else if (greater(key, keys[middle]))
            low = middle + 1;
        else
            return middle;
    }
    return -1;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    int count = 5 + int(hash(id) % 20u);
    for (int i = 0; i < count; ++i) {
        uint key = 1u + hash(id * 32u + uint(i)) % 40u;
        int slot = i;
        while (slot > 0 && greater(keys[slot - 1], key)) {
            keys[slot] = keys[slot - 1];
            --slot;
        }
        keys[slot] = key;
    }

    uint written = 0u;
    for (int i = 0; i < count; ++i) {
        if (i == 0 || greater(keys[i], keys[i - 1]))
            words[id * 32u + written++] = keys[i];
    }
    words[id * 32u + 30u] = uint(find(20u, count));
    words[id * 32u + 31u] = comparisons;
}
