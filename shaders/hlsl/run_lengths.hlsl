// Each lane unpacks its own stream of runs, literals and back references.

[[vk::binding(0, 0)]] RWStructuredBuffer<uint> Words;

[numthreads(8, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  uint from = lane * 64, first = 512 + lane * 256, to = first;
  while (from < lane * 64 + 63) {
    uint code = Words[from++];
    uint length = code >> 2 & 31;
    if (to + length > first + 256)
      return;
    switch (code & 3) {
    case 0:
      for (uint literal = 0; literal < length; literal++)
        Words[to++] = Words[from++];
      break;
    case 1: {
      uint value = Words[from++];
      for (uint repeat = 0; repeat < length; repeat++)
        Words[to++] = value ^ repeat;
      break;
    }
    case 2:
      if (code >> 7 > to - first)
        continue;
      for (uint copied = 0; copied < length; copied++, to++)
        Words[to] = Words[to - (code >> 7)];
      break;
    default:
      Words[first] = to - first;
      return;
    }
  }
}
