// Loops over digits, bits and divisors.

[[vk::binding(0, 0)]] RWStructuredBuffer<uint> Data;

[numthreads(8, 1, 1)]
void main(uint lane : SV_DispatchThreadID) {
  uint base = lane * 256, number = lane * lane * 37;

  uint a = number + 12, b = lane * 6;
  while (b != 0) {
    uint rest = a % b;
    a = b;
    b = rest;
  }
  Data[base] = a;

  uint power = 1, factor = lane + 2;
  for (uint exponent = lane; exponent != 0; exponent >>= 1) {
    if (exponent & 1)
      power *= factor;
    factor *= factor;
  }
  Data[base + 1] = power;

  uint place = 0;
  for (int rest = (int)number - 40; rest > 0; rest /= 7)
    Data[base + 16 + place++] = rest % 7;
  for (uint divisor = 2; divisor * divisor <= number; divisor++)
    if (number % divisor == 0)
      Data[base + 2] += divisor;
  for (uint bits = number; bits != 0; bits &= bits - 1)
    Data[base + 3] = Data[base + 3] * 3 + bits;
  for (uint size = 1; size < lane; size *= 2)
    Data[base + 32 + size] = size;
  for (uint stride = 1024; stride > lane; stride >>= 1)
    Data[base + 4] ^= stride + Data[base + 32 + stride % 32];
}
