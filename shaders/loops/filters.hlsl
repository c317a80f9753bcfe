// Each lane smooths, differences and thins out its own row of samples.

[[vk::binding(0, 0)]] RWStructuredBuffer<uint> Data;

[numthreads(8, 1, 1)]
void main(uint lane : SV_DispatchThreadID) {
  uint row = lane * 256, width = lane * 5 % 37;
  int radius = (int)(lane % 4);
  for (uint x = 0; x < 48; x++)
    Data[row + x] = (x * x + lane) % 61;

  for (uint x = 0; x < width; x++) {
    uint sum = 0;
    for (int tap = -radius; tap <= radius; tap++)
      sum += Data[row + (x + tap + 48) % 48];
    Data[row + 64 + x] = sum;
  }
  for (uint x = 1; x < width; x++)
    Data[row + 128 + x] = Data[row + 64 + x] - Data[row + 63 + x];
  for (uint x = 0; x < width; x += 3)
    Data[row + 192 + x / 3] = Data[row + 128 + x];
  for (int x = (int)width - 1; x >= 0; x--)
    Data[row + 255] = Data[row + 255] * 3 + Data[row + 64 + x];
}
