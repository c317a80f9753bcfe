// Each lane multiplies, transposes and eliminates small matrices.

[[vk::binding(0, 0)]] RWStructuredBuffer<uint> Data;

[numthreads(8, 1, 1)]
void main(uint lane : SV_DispatchThreadID) {
  uint a = lane * 256, b = a + 64, c = a + 128;
  int n = (int)(lane % 7);
  for (int i = 0; i < n * n; i++) {
    Data[a + i] = i * 7 + lane;
    Data[b + i] = i ^ lane;
  }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      uint sum = 0;
      for (int k = 0; k < n; k++)
        sum += Data[a + i * n + k] * Data[b + k * n + j];
      Data[c + i * n + j] = sum;
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      uint kept = Data[c + i * n + j];
      Data[c + i * n + j] = Data[c + j * n + i];
      Data[c + j * n + i] = kept;
    }
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++)
      Data[c + j * n] -= Data[c + i * n] * 3;
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      Data[a + 255] = Data[a + 255] * 5 + Data[c + i * n + j];
}
