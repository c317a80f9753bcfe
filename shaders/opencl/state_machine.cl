// Three states that reach one another and can each come first, so none dominates.
kernel void score_signal(global uint *scores, global const uint *samples, uint length) {
    size_t id = get_global_id(0);
    uint at = (uint)id * length, end = at + length;
    uint score = 0, value = scores[id];

    if (value > 200)
        goto high;
    if (value > 50)
        goto middle;

low:
    score += 1;
    if (at == end)
        goto done;
    value = samples[at++];
    if (value > 220)
        goto high;
    if (value <= 60)
        goto low;

middle:
    score = score * 3 + value;
    if (at == end)
        goto done;
    value = samples[at++];
    if (value < 40)
        goto low;

high:
    score ^= value << 4;
    if (at == end)
        goto done;
    value = samples[at++];
    if (value < 20)
        goto low;
    if (value < 180)
        goto middle;
    goto high;

done:
    scores[id] = score;
}
