#define BUILTIN(name) __attribute__((convergent, clang_builtin_alias(__builtin_hlsl_##name)))
BUILTIN(wave_active_min) uint WaveActiveMin(uint);
BUILTIN(wave_active_sum) uint WaveActiveSum(uint);
BUILTIN(group_memory_barrier_with_group_sync) void GroupMemoryBarrierWithGroupSync();

[[vk::binding(0, 0)]] RWStructuredBuffer<uint> Words;
groupshared uint Totals[8];

[numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) {
  uint key = Words[id] & 16, total;
  while (true) {
    if (WaveActiveMin(key) == key) {
      total = WaveActiveSum(id);
      break;
    }
  }
  Totals[id] = total;
  GroupMemoryBarrierWithGroupSync();
  Words[id] = Totals[7 - id];
}
