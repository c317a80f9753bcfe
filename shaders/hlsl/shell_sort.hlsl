// Each lane sorts its own keys, and then finds the first that is large.

[[vk::binding(0, 0)]] RWStructuredBuffer<uint> Keys;

[numthreads(8, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  uint base = 8 + lane * 128, count = Keys[lane] % 128;
  for (uint gap = count / 2; gap > 0; gap /= 2)
    for (uint next = gap; next < count; next++) {
      uint key = Keys[base + next], at = next;
      while (at >= gap && Keys[base + at - gap] > key) {
        Keys[base + at] = Keys[base + at - gap];
        at -= gap;
      }
      Keys[base + at] = key;
    }

  uint low = 0, high = count;
  while (low < high) {
    uint middle = (low + high) / 2;
    if (Keys[base + middle] < 1000)
      low = middle + 1;
    else
      high = middle;
  }
  Keys[lane] = low;
}
