// The hint gets into the module only through LLVM's own merge instructions.

[[vk::binding(0, 0)]] RWStructuredBuffer<uint> Numbers;

[numthreads(8, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  uint number = Numbers[lane];
  uint steps = 0;
  [loop] while (number > 1) {
    number = number % 2 == 0 ? number / 2 : 3 * number + 1;
    if (++steps == 1000)
      break;
  }
  Numbers[lane] = steps;
}
