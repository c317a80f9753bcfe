// Loops that a float ends. All their arithmetic is exact.

[[vk::binding(0, 0)]] RWStructuredBuffer<uint> Data;

[numthreads(8, 1, 1)]
void main(uint lane : SV_DispatchThreadID) {
  uint base = lane * 256;
  float far = (float)lane * 0.75f;

  for (float t = 0; t < far; t += 0.5f)
    Data[base] += (uint)(t * 2);
  for (float weight = 1; weight > 0.001f; weight *= 0.5f)
    Data[base + 1] += (uint)(weight * 1024) ^ lane;

  float x = 0, y = 0;
  uint steps = 0;
  while (x * x + y * y < 400 && steps < lane) {
    x += 0.25f * steps;
    y += 1;
    steps++;
  }
  Data[base + 2] = steps;

  float depth = far;
  for (int i = 0; i < 64; i++) {
    float gap = (float)(Data[base] % 5 + i);
    depth += gap;
    if (depth > 200)
      break;
    Data[base + 16 + i] = (uint)depth;
  }

  float light = far + 1;
  while (light >= 2) {
    light *= 0.5f;
    Data[base + 3]++;
  }
}
