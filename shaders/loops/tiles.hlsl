// Loops with constant bounds, and loops that share their work by a stride.

[[vk::binding(0, 0)]] RWStructuredBuffer<uint> Data;

[numthreads(8, 1, 1)]
void main(uint lane : SV_DispatchThreadID) {
  uint base = lane * 256;
  [loop] for (uint y = 0; y < 8; y++)
    [loop] for (uint x = 0; x < 8; x++)
      Data[base + y * 8 + x] = (x * y + lane) % 13;
  [loop] for (int y = 7; y >= 0; y--)
    Data[base + 64] = Data[base + 64] * 3 + Data[base + y * 9];
  for (uint i = lane % 8; i < 64; i += 8)
    Data[base + 65] += Data[base + i];
  for (uint i = lane; i < 20; i++)
    Data[base + 66] ^= Data[base + i] << i;

  Data[base + 67] = lane % 6;
  for (uint i = 0; i < Data[base + 67]; i++)
    Data[base + 128 + i] = i + 1;

  uint hash = lane;
  [loop] for (uint round = 0; round < 12; round++)
    hash = (hash ^ hash >> 7) * 0x9e3779b1;
  for (uint low = 0, high = lane; low < high; low++, high--) {
    uint kept = Data[base + low];
    Data[base + low] = Data[base + high] ^ hash;
    Data[base + high] = kept;
  }
}
