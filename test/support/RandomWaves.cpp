// One text serves both languages, through macros.

#include "support/RandomWaves.h"

#include "support/LLVM.h"

#include <random>

namespace structurize::test {
namespace {

// In these patterns, ? is a condition, @ a wave operation, # a small constant
// and $ a trip count. % is a block in the same loop, ~ one in a new loop, ^ one
// in a switch, and ` one that may neither break nor continue.

constexpr StringRef Conditions[] = {
    "(s >> #) MOD 3u == 0u", "(s & 2u) == 0u",      "id MOD 3u == i",
    "(id + i) MOD 4u == #",  "(s ^ id) MOD 5u < #", "i == (id & 3u)"};
constexpr StringRef WaveOperations[] = {
    "s = s * 3u + SUM(id + 1u);",       "s = s * 5u + SUM(s & 15u);",
    "s = s * 3u + MAX(id + (s & 7u));", "s = s * 7u + COUNT(true);",
    "s ^= MIN(s MOD 11u) + i;",         "s = s * 3u + COUNT(?);",
    "if (FIRST()) s += 17u;",           "if (ANY(?)) s = s * 9u + 1u;"};
constexpr StringRef Actions[] = {"s = (s * 21u + #) ^ id;", "s += i * #;",
                                 "s = s * 5u + (s >> 9);"};
constexpr StringRef Constructs[] = {
    "if (?) {%}", "if (?) {%} else {%}",
    "switch (s MOD 3u) { case 0u: {^} break; case 1u: {^} break; default: {^} "
    "}",
    "for (uint i = 0u, n = $; i < n; i++) {~}",
    "for (uint i = 0u; i < 3u; i++) {~}",
    "for (uint i = 0u, n = $; i < n * 4u; i += COUNT(true)) {~}",
    "for (uint i = 0u, n = $;; i++) { if (i >= n) {` break; } ~}",
    "{ uint i = 0u, n = $; do {~} while (++i < n); }",
    R"({ bool found = false;
         for (uint i = 0u, n = $; i < n; i++) { ~ if (?) { found = true; break; } }
         if (found) {%} })",
    // Waterfall loops, and one that all lanes leave at once.
    R"({ uint key = (s + id) MOD 3u;
         while (true) { if (MIN(key) == key) {` break; } } })",
    "while (true) { if (FIRST()) {` break; } }",
    R"({ uint key = id * 5u MOD 3u; bool done = false;
         while (!done) { if (MAX(key) == key) {` done = true; } } })",
    "for (uint w = $; ANY(w > 0u);) { if (w > 0u) {` w--; } }"};

class WaveWriter {
public:
  explicit WaveWriter(uint32_t Seed) : Random(Seed) {}

  struct Place {
    unsigned Depth = 0;
    bool MayBreak = false;
    bool MayContinue = false;
  };

  /// It may call the functions that were written before it.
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
  StringRef pick(ArrayRef<StringRef> From) {
    return From[Random() % From.size()];
  }

  void expand(StringRef Pattern, Place At) {
    unsigned Inner = At.Depth + 1;
    for (char Symbol : Pattern)
      if (Symbol == '%')
        block({Inner, At.MayBreak, At.MayContinue});
      else if (Symbol == '~')
        block({.Depth = Inner, .MayBreak = true, .MayContinue = true});
      else if (Symbol == '^')
        block(
            {.Depth = Inner, .MayBreak = true, .MayContinue = At.MayContinue});
      else if (Symbol == '`')
        block({.Depth = Inner});
      else if (Symbol == '?')
        expand(pick(Conditions), At);
      else if (Symbol == '@')
        expand(pick(WaveOperations), At);
      else if (Symbol == '#')
        Text += std::to_string(Random() % 4) + "u";
      else if (Symbol == '$')
        Text += pick({"id % 3u + 1u", "(s & 3u)", "(id >> 1 & 3u)"});
      else
        Text += Symbol;
  }

  void exit(StringRef Jump, Place At) {
    expand(pick({"if (?) { ", "if (?) { @ ", "if (?) { @ ", "if (?) {`"}),
           {.Depth = At.Depth + 1});
    Text += Jump.str() + " }\n";
  }

  void block(Place At) {
    for (unsigned Left = 1 + Random() % 2; Left != 0; --Left) {
      if (At.Depth + Random() % 3 < MaxDepth)
        expand(pick(Constructs), At);
      else if (Functions != 0 && oneIn(8))
        Text += "s = f" + std::to_string(Random() % Functions) + "(s, id);";
      else if (IsMain && oneIn(8))
        Text += "words[id + 32u] += s;";
      else
        expand(oneIn(3) ? pick(Actions) : "@", At);
      Text += '\n';
      if (At.MayBreak && oneIn(3))
        exit("break;", At);
      if (At.MayContinue && oneIn(6))
        exit("continue;", At);
      if (At.Depth < 2 * MaxDepth && oneIn(16))
        exit("return s;", At);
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
  std::string Work = "\n#define MOD %\n" + Functions +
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
