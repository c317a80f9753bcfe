// Searches that end by a break, a return or their own test.

[[vk::binding(0, 0)]] RWStructuredBuffer<uint> Data;

static uint find(uint base, uint count, uint wanted) {
  for (uint i = 0; i < count; i++)
    if (Data[base + i] == wanted)
      return i;
  return count * 100;
}

[numthreads(8, 1, 1)]
void main(uint lane : SV_DispatchThreadID) {
  uint base = lane * 256, count = lane * 3 % 29;
  for (uint i = 0; i < count; i++)
    Data[base + i] = 1 + i * i % 23;
  Data[base + 64] = find(base, count, lane % 9);

  uint length = 0;
  while (Data[base + length] != 0)
    length++;
  Data[base + 65] = length;

  uint at = 0;
  while (at < count && Data[base + at] < 14)
    at++;
  Data[base + 66] = at;

  uint best = 0;
  for (uint i = 0; i < count; i++) {
    uint value = Data[base + i];
    if (value % 2 == 0)
      continue;
    if (value > 17)
      break;
    best += value;
    Data[base + 128 + i] = best;
  }
  Data[base + 67] = best;

  for (uint i = 0; i < count; i++)
    for (uint j = i + 1; j < count; j++)
      if (Data[base + i] == Data[base + j]) {
        Data[base + 68] = i * 100 + j;
        return;
      }
  for (uint i = count; i > 0; i--)
    Data[base + 69] = Data[base + 69] * 7 + Data[base + i - 1];
}
