// A shader is derived from a small grammar. Each capital letter in a pattern is
// replaced by a random pattern of its kind, so that "if (C) {B}" may become
// "if (V == K) {V += K;}" and then "if (a == 3) {d += 1;}". The deeper the
// nesting, the likelier a pattern is a leaf, so the expansion ends. Every loop
// pattern has a counter that its body cannot assign, so the shader ends too.

#include "support/RandomGlsl.h"

#include "support/LLVM.h"

#include <random>

namespace structurize::test {
namespace {

// In these patterns, E is an expression, C a condition, K a constant and V a
// variable. B is a block, S one in a switch, L one in a loop.

constexpr StringRef Leaves[] = {"K", "K", "V", "V", "i", "lane"};
constexpr StringRef Expressions[] = {
    "(E + E)",  "(E - E)",     "(E * E)",           "(E ^ E)",  "(E / 3)",
    "(E >> 1)", "(C ? E : E)", "int(uint(E) % 5u)", "(E << 29)"};
constexpr StringRef Conditions[] = {
    "E < E",        "V == K",          "i != K",       "uint(V) >= uint(K)",
    "(C && V > K)", "(lane & K) == 0", "(C || i <= V)"};
constexpr StringRef Actions[] = {"V = E;", "V = K;", "V += K;", "note(E);",
                                 "note(V);"};
constexpr StringRef Constructs[] = {
    "if (C) {B}",
    "if (C) {B} else {B}",
    "switch (V & 3) { case 0: S break; case 1: S case 2: S break; default: S }",
    "switch (E) { case 1: S break; case 3: case 4: S }",
    "for (int i = K; i < K; i++) {L}",
    "for (int i = K, j = K; i >= (V & 3); i -= 2, j -= 2) { note(j); L}",
    "{ int i = 0, n = E & 3; if (i < n) do {L} while (++i < n); V = i; }",
    R"({ int i = 0, n = lane & 3;
         if (i < n) { V = n - 1; do {L} while (++i < n); } })",
    "for (int k = 32766, i = 0; i < 4; k++, i++) { if (i == 0) note(k); L}",
    "{ int i = K; do {L} while (i++ < 3); note(i); }",
    "{ int i = 0; while (true) { if (++i > K) break; L} V += i; }"};

class GlslWriter {
public:
  GlslWriter(uint32_t Seed, Ballots Votes)
      : Random(Seed), HasBallots(Votes != Ballots::None) {}

  struct GlslContext {
    unsigned Depth = 0;
    bool MayBreak = false;
    bool MayContinue = false;
  };

  void expand(StringRef Pattern, GlslContext Context) {
    GlslContext Inner{Context.Depth + 1, Context.MayBreak, Context.MayContinue};
    for (char Symbol : Pattern)
      if (Symbol == 'B')
        block(Inner);
      else if (Symbol == 'S')
        block({Inner.Depth, /*MayBreak=*/true, Context.MayContinue});
      else if (Symbol == 'L')
        block({Inner.Depth, /*MayBreak=*/true, /*MayContinue=*/true});
      else if (Symbol == 'E')
        expand(oneIn(2 + Context.Depth) ? pick(Expressions) : pick(Leaves),
               Inner);
      else if (Symbol == 'C')
        expand(pick(Conditions), Inner);
      else if (Symbol == 'K')
        Text += std::to_string(Random() % 6);
      else if (Symbol == 'V')
        Text += pick({"a", "b", "c", "d"});
      else
        Text += Symbol;
  }

  std::string Text;

private:
  static constexpr unsigned MaxDepth = 5;

  bool oneIn(unsigned Count) { return Random() % Count == 0; }
  StringRef pick(ArrayRef<StringRef> Choices) {
    return Choices[Random() % Choices.size()];
  }

  void block(GlslContext Context) {
    for (unsigned Remaining = 1 + Random() % 2; Remaining != 0; --Remaining) {
      bool Nests = Context.Depth + Random() % 4 < MaxDepth;
      expand(Nests ? pick(Constructs) : pick(Actions), Context);
      Text += '\n';
      if (HasBallots && oneIn(3))
        expand(Context.MayBreak && oneIn(2)
                   ? "if (i == (lane & 3)) { vote; break; }"
                   : "vote;",
               Context);
      if (Context.MayBreak && oneIn(4))
        expand("if (C) { V = K; break; }", Context);
      if (Context.MayContinue && oneIn(8))
        expand("if (C) continue;", Context);
      if (oneIn(24))
        expand("if (C) return E;", Context);
    }
  }

  std::mt19937 Random;
  bool HasBallots;
};

} // namespace

std::string randomGlsl(uint32_t Seed, Ballots Votes) {
  GlslWriter Body(Seed, Votes);
  // Ballots show little unless lanes diverge, so with ballots more variables
  // start from the lane's number.
  Body.expand(
      Votes == Ballots::None
          ? "int i = K, a = K, b = K, c = K, d = lane; B B"
          : "int i = K, a = lane & 3, b = lane / 3, c = K, d = lane; B B",
      {});
  std::string Vote = Votes == Ballots::Hashed
                         ? "note(int(subgroupBallot(true).x))"
                         : "subgroupBallot(true)";
  return R"(#version 460
    #extension GL_KHR_shader_subgroup_ballot : require
    #define vote )" +
         Vote + R"(
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer Data { int hashes[]; };
    #define note(x) hashes[lane] = hashes[lane] * 31 + (x) + 1
    int work(int lane) {)" +
         Body.Text + R"(
      return ((a * 31 + b) * 31 + c) * 31 + d;
    }
    void main() {
      int lane = int(gl_GlobalInvocationID.x), result = work(lane);
      note(result);
    })";
}

ShaderPair randomShaderPair(uint32_t Seed) {
  GlslWriter Body(Seed, Ballots::None);
  Body.expand("int i = K, a = lane & 3, b = lane / 3, c = K, d = lane; B B",
              {});
  std::string Work = R"(
    #define note(x) hashes[lane * 2 + ((x) & 1)] += hashes[lane * 2] * 31 + (x) + 1
    LOCAL int work(int lane) {)" +
                     Body.Text + R"(
      return ((a * 31 + b) * 31 + c) * 31 + d;
    })";
  return {R"(#version 460
    #define LOCAL
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer Data { int hashes[]; };)" +
              Work + R"(
    void main() {
      int lane = int(gl_GlobalInvocationID.x), result = work(lane);
      note(result);
    })",
          R"(#define LOCAL static
    [[vk::binding(0, 0)]] RWStructuredBuffer<int> hashes;)" +
              Work + R"(
    [numthreads(8, 1, 1)] void main(uint id : SV_DispatchThreadID) {
      int lane = int(id), result = work(lane);
      note(result);
    })"};
}

} // namespace structurize::test
