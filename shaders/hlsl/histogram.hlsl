// LLVM joins pointers into the buffer with a phi, which Vulkan does not allow.
// With its own structurizer, llc 22 crashes on this shader.

[[vk::binding(0, 0)]] RWStructuredBuffer<uint> Counts;

[numthreads(8, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  uint sample = lane * 2654435761u;
  for (uint draw = 0; draw < lane; draw++) {
    sample = sample * 1664525u + 1013904223u;
    if (sample % 7 == 0) {
      Counts[lane + 8] = draw;
      return;
    }
    Counts[lane] += sample >> 30;
  }
  Counts[lane] += 100;
}
