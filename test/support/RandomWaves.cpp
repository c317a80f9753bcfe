// The shader is derived from patterns, as in RandomGlsl.cpp. One text serves
// both languages, through macros.

#include "support/RandomWaves.h"

#include "support/LLVM.h"

#include <random>

namespace structurize::test {
namespace {

// In these patterns, Q is a condition, W a wave operation, D a digit and E a
// trip count. B is a block in the same loop, L one in a new loop, K one in a
// switch, and P one that may neither break nor continue.

constexpr StringRef LaneConditions[] = {
    "(s >> D) % 3u == 0u", "(s & 2u) == 0u",    "id % 3u == i",
    "(id + i) % 4u == D",  "(s ^ id) % 5u < D", "i == (id & 3u)"};
constexpr StringRef WaveOperations[] = {
    "s = s * 3u + SUM(id + 1u);",       "s = s * 5u + SUM(s & 15u);",
    "s = s * 3u + MAX(id + (s & 7u));", "s = s * 7u + COUNT(true);",
    "s ^= MIN(s % 11u) + i;",           "s = s * 3u + COUNT(Q);",
    "if (FIRST()) s += 17u;",           "if (ANY(Q)) s = s * 9u + 1u;"};
constexpr StringRef LaneActions[] = {"s = (s * 21u + D) ^ id;", "s += i * D;",
                                     "s = s * 5u + (s >> 9);"};
constexpr StringRef WaveConstructs[] = {
    "if (Q) {B}", "if (Q) {B} else {B}",
    R"(switch (s % 3u) { case 0u: {K} break; case 1u: {K} break;
                         default: {K} })",
    "for (uint i = 0u, n = E; i < n; i++) {L}",
    "for (uint i = 0u; i < 3u; i++) {L}",
    "for (uint i = 0u, n = E; i < n * 4u; i += COUNT(true)) {L}",
    "for (uint i = 0u, n = E;; i++) { if (i >= n) {P break; } L}",
    "{ uint i = 0u, n = E; do {L} while (++i < n); }",
    R"({ bool found = false;
         for (uint i = 0u, n = E; i < n; i++) { L if (Q) { found = true; break; } }
         if (found) {B} })",
    // Waterfall loops, and one that all lanes leave at once.
    R"({ uint key = (s + id) % 3u;
         while (true) { if (MIN(key) == key) {P break; } } })",
    "while (true) { if (FIRST()) {P break; } }",
    R"({ uint key = id * 5u % 3u; bool done = false;
         while (!done) { if (MAX(key) == key) {P done = true; } } })",
    "for (uint w = E; ANY(w > 0u);) { if (w > 0u) {P w--; } }"};

class WaveWriter {
public:
  explicit WaveWriter(uint32_t Seed) : Random(Seed) {}

  struct WaveContext {
    unsigned Depth = 0;
    bool MayBreak = false;
    bool MayContinue = false;
  };

  /// Writes a function, which may call those that were written before it.
  std::string function() {
    Text = oneIn(2) ? "OUTLINED" : "INLINED";
    Text += " uint f" + std::to_string(Functions) +
            "(uint s, uint id) { uint i = 0u;\n";
    block({.Depth = 2});
    ++Functions;
    return Text + "return s; }\n";
  }

  std::string body() {
    Text.clear();
    IsMain = true;
    block({});
    block({});
    return Text;
  }

private:
  static constexpr unsigned MaxDepth = 4;

  bool oneIn(unsigned Count) { return Random() % Count == 0; }
  StringRef pick(ArrayRef<StringRef> Choices) {
    return Choices[Random() % Choices.size()];
  }

  void expand(StringRef Pattern, WaveContext Context) {
    unsigned Inner = Context.Depth + 1;
    for (char Symbol : Pattern)
      if (Symbol == 'B')
        block({Inner, Context.MayBreak, Context.MayContinue});
      else if (Symbol == 'L')
        block({.Depth = Inner, .MayBreak = true, .MayContinue = true});
      else if (Symbol == 'K')
        block({.Depth = Inner,
               .MayBreak = true,
               .MayContinue = Context.MayContinue});
      else if (Symbol == 'P')
        block({.Depth = Inner});
      else if (Symbol == 'Q')
        expand(pick(LaneConditions), Context);
      else if (Symbol == 'W')
        expand(pick(WaveOperations), Context);
      else if (Symbol == 'D')
        Text += std::to_string(Random() % 4) + "u";
      else if (Symbol == 'E')
        Text += pick({"id % 3u + 1u", "(s & 3u)", "(id >> 1 & 3u)"});
      else
        Text += Symbol;
  }

  void exit(StringRef Jump, WaveContext Context) {
    expand(pick({"if (Q) { ", "if (Q) { W ", "if (Q) { W ", "if (Q) {P"}),
           {.Depth = Context.Depth + 1});
    Text += Jump.str() + " }\n";
  }

  void block(WaveContext Context) {
    for (unsigned Remaining = 1 + Random() % 2; Remaining != 0; --Remaining) {
      if (Context.Depth + Random() % 3 < MaxDepth)
        expand(pick(WaveConstructs), Context);
      else if (Functions != 0 && oneIn(8))
        Text += "s = f" + std::to_string(Random() % Functions) + "(s, id);";
      else if (IsMain && oneIn(8))
        Text += "words[id + 32u] += s;";
      else
        expand(oneIn(3) ? pick(LaneActions) : "W", Context);
      Text += '\n';
      if (Context.MayBreak && oneIn(3))
        exit("break;", Context);
      if (Context.MayContinue && oneIn(6))
        exit("continue;", Context);
      if (Context.Depth < 2 * MaxDepth && oneIn(16))
        exit("return s;", Context);
    }
  }

  std::mt19937 Random;
  std::string Text;
  unsigned Functions = 0;
  /// LLVM 22 crashes on a resource that is used outside the entry point.
  bool IsMain = false;
};

} // namespace

ShaderPair waveShaderPair(const std::string &Body,
                          const std::string &Functions) {
  std::string Work = "\n" + Functions +
                     "ALWAYS_INLINED uint work(uint id) {\n"
                     "uint s = id * 7u + 1u, i = 0u;\n" +
                     Body + "return s; }\n";
  const char *Main =
      "uint s = work(id); words[id] = s * 3u + SUM(id + 1u); }\n";
  return {
      R"(#version 460
    #extension GL_KHR_shader_subgroup_arithmetic : require
    #extension GL_KHR_shader_subgroup_vote : require
    #define SUM subgroupAdd
    #define MIN subgroupMin
    #define MAX subgroupMax
    #define COUNT(holds) subgroupAdd((holds) ? 1u : 0u)
    #define ANY subgroupAny
    #define FIRST subgroupElect
    #define OUTLINED
    #define INLINED
    #define ALWAYS_INLINED
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer Data { uint words[]; };)" +
          Work + "void main() { uint id = gl_GlobalInvocationID.x;\n" + Main,
      R"(#define WAVE(name) __attribute__((convergent, clang_builtin_alias(__builtin_hlsl_wave_##name)))
    WAVE(active_sum) uint SUM(uint);
    WAVE(active_min) uint MIN(uint);
    WAVE(active_max) uint MAX(uint);
    WAVE(active_count_bits) uint COUNT(bool);
    WAVE(active_any_true) bool ANY(bool);
    WAVE(is_first_lane) bool FIRST();
    #define OUTLINED __attribute__((noinline)) static
    #define INLINED static
    #define ALWAYS_INLINED __attribute__((always_inline)) static
    [[vk::binding(0, 0)]] RWStructuredBuffer<uint> words;)" +
          Work +
          "[numthreads(8, 1, 1)] void main(uint id : SV_DispatchThreadID) {\n" +
          Main};
}

ShaderPair randomWaveShaderPair(uint32_t Seed) {
  WaveWriter Writer(Seed);
  std::string Functions = Writer.function();
  Functions += Writer.function();
  return waveShaderPair(Writer.body(), Functions);
}

} // namespace structurize::test
