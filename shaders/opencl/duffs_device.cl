// Duff's device: the case labels enter the loop at four places.
kernel void copy_rows(global uint *to, global const uint *from,
                      global const uint *lengths, uint stride) {
    size_t row = get_global_id(0);
    uint count = lengths[row];
    if (count == 0)
        goto done;

    size_t at = row * stride;
    uint passes = (count + 3) / 4;
    switch (count % 4) {
    case 0:
        do {
            to[at] = from[at];
            ++at;
    case 3:
            to[at] = from[at];
            ++at;
    case 2:
            to[at] = from[at];
            ++at;
    case 1:
            to[at] = from[at];
            ++at;
        } while (--passes != 0);
    }
done:
    return;
}
