#version 460
// Open addressing, with side effects in the tests of its loops.

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

const uint SLOTS = 32u;
uint base;
uint probes = 0u;

uint peek(uint slot) {
    ++probes;
    return words[base + slot % SLOTS];
}

bool insert(uint key) {
    uint slot = hash(key), tries = 0u, found;
    while ((found = peek(slot)) != 0u && found != key && ++tries < 6u)
        slot += tries;
    if (found != 0u)
        return found == key;
    words[base + slot % SLOTS] = key;
    return true;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    base = id * 64u;
    uint state = hash(id), stored = 0u, failures = 0u;
    do {
        state = hash(state);
        if (state % 7u == 0u)
            continue;
        if (insert(1u + state % 97u) || ++failures == 1u)
            words[base + SLOTS] += state & 255u;
    } while (++stored < 40u && (failures < 3u || peek(state) == 0u));

    words[base + SLOTS + 1u] = stored;
    words[base + SLOTS + 2u] = probes;
}
