// Each failure jumps into a chain of labels that gives back what was taken so far.
kernel void reserve_and_sum(global uint *pools, global const uint *requests, global int *results) {
    size_t id = get_global_id(0);
    global uint *pool = pools + id * 3;
    global const uint *request = requests + id * 16;
    int result = -1;

    if (pool[0] < request[0])
        goto out;
    pool[0] -= request[0];

    result = -2;
    if (pool[1] < request[1])
        goto release_first;
    pool[1] -= request[1];

    result = -3;
    if (pool[2] == 0 || request[2] > 13)
        goto release_second;
    --pool[2];

    result = 0;
    for (uint i = 0; i < request[2]; ++i) {
        if (request[3 + i] > 0xffff) {
            result = -4;
            goto release_third;
        }
        result += request[3 + i];
    }
    goto out;

release_third:
    ++pool[2];
release_second:
    pool[1] += request[1];
release_first:
    pool[0] += request[0];
out:
    results[id] = result;
}
