// Gotos stand in for a labelled break and a labelled continue.
kernel void find_voxel(global int *found, global const uint *grid,
                       global const uint *keys, uint size) {
    size_t id = get_global_id(0);
    uint key = keys[id];
    uint index;

    for (uint z = 0; z < size; ++z) {
        for (uint y = 0; y < size; ++y) {
            for (uint x = 0; x < size; ++x) {
                index = (z * size + y) * size + x;
                if (grid[index] == key)
                    goto hit;
                // A zero ends the slice.
                if (grid[index] == 0)
                    goto next_slice;
            }
        }
next_slice:;
    }
    found[id] = -1;
    return;

hit:
    found[id] = index;
}
