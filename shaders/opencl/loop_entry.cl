// A run-length decoder that resumes a half-written run by jumping into both loops.
kernel void decode_runs(global uint *output, global const uint *runs,
                        global uint *pending, uint capacity) {
    size_t id = get_global_id(0);
    uint at = (uint)id * capacity, end = at + capacity;
    uint next = at;
    uint value = pending[2 * id], left = pending[2 * id + 1];

    if (left != 0 && at < end)
        goto resume;

    while (at < end) {
        value = runs[next] >> 8;
        left = (runs[next++] & 255) + 1;
        while (left != 0 && at < end) {
            value += 1;
resume:
            output[at++] = value;
            --left;
        }
    }
    pending[2 * id] = value;
    pending[2 * id + 1] = left;
}
