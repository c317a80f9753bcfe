// A Julia set, with four samples for each pixel and a test for short cycles.

[[vk::binding(0, 0)]] RWStructuredBuffer<uint> Pixels;

static uint escapeTime(float x, float y) {
  float oldX = x, oldY = y;
  for (uint step = 0; step < 256; step++) {
    if (x * x + y * y > 4.0f)
      return step;
    float nextX = x * x - y * y - 0.8f;
    y = 2.0f * x * y + 0.156f;
    x = nextX;
    if (x == oldX && y == oldY)
      break;
    if (step % 16 == 0) {
      oldX = x;
      oldY = y;
    }
  }
  return 256;
}

[numthreads(8, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  for (uint row = 0; row < Pixels[0]; row++) {
    uint sum = 0;
    for (uint sample = 0; sample < 4; sample++)
      sum += escapeTime((2 * lane + sample % 2) / 8.0f - 1.0f,
                        (2 * row + sample / 2) / 64.0f - 1.0f);
    Pixels[1 + 8 * row + lane] = sum / 4;
  }
}
