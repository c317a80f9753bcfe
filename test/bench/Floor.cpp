// The fewest branches that any of the engine's choices give, on small graphs,
// beside what its rules and its search give.

#include "bench/Bench.h"
#include "engine/Cost.h"
#include "engine/EveryPlan.h"
#include "engine/Walk.h"
#include "engine/graph/Cycles.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

using namespace engine;

/// That of lanes which choose each edge alike, for their first 60 blocks. The
/// engine has only its own estimate.
static Traffic randomTraffic(const Digraph &Graph) {
  Traffic Found;
  Table<Node, uint64_t> Lanes(Graph.size());
  Lanes[FirstNode] = OneRun;
  for (unsigned Step = 0; Step < 60; ++Step) {
    Table<Node, uint64_t> Next(Graph.size());
    for (Node From : reversePostorder(Graph))
      for (Node To : Graph.successors(From)) {
        uint64_t Share = Lanes[From] / Graph.successors(From).size();
        Found[{From, To}] += Share;
        Next[To] += Share;
      }
    Lanes = std::move(Next);
  }
  return Found;
}

namespace {
struct Sums {
  void add(const Graph &Targets, bool FindsFloor) {
    add(Targets, randomTraffic(toDigraph(Targets)), FindsFloor);
  }

  void add(const Graph &Targets, const Traffic &Arcs, bool FindsFloor) {
    Policy Rules = Policy::safe();
    Problem Input = problemOf(Targets);
    Input.Graph = toDigraph(Targets);
    for (BlockFacts &Facts : Input.Blocks)
      Facts.MayFold = true;
    uint64_t Least = UINT64_MAX;
    uint64_t Tried = 0;
    if (FindsFloor &&
        !forEachPlan(Input, Rules, MostPlans, [&](const Plan &Own) {
          ++Tried;
          Least = std::min(Least, countBranchesTaken(Own, Arcs));
        })) {
      ++LeftOut;
      return;
    }
    ++Graphs;
    Plans += Tried;
    Floor += FindsFloor ? Least : 0;
    for (auto [Ends, Count] : Arcs)
      Before += Input.Graph.successors(Ends.first).size() > 1 ? Count : 0;
    ByRules += countBranchesTaken(*planNested(Input, Rules, nullptr), Arcs);
    Searched += countBranchesTaken(*planStructure(Input, Rules), Arcs);
    RuleSeconds += bestOf(3, [&] { planNested(Input, Rules, nullptr); });
    SearchSeconds += bestOf(3, [&] { planStructure(Input, Rules); });
  }

  void print(const Twine &Name) const {
    auto Over = [](uint64_t Own, uint64_t Base) {
      return Own == 0 || Base == 0
                 ? ""
                 : llvm::formatv("x{0:F3}", double(Own) / double(Base)).str();
    };
    llvm::outs() << llvm::formatv(
        "| {0} | {1} | {2} | {3} | {4} | {5} | {6} | {7} | {8:F2} | {9:F2} |\n",
        Name, Graphs, LeftOut, Plans, Over(ByRules, Before),
        Over(Searched, Before), Over(Floor, Before), Over(Searched, Floor),
        1000 * RuleSeconds / Graphs, 1000 * SearchSeconds / Graphs);
  }

  static constexpr size_t MostPlans = 20000;

  unsigned Graphs = 0;
  /// For having more plans than that.
  unsigned LeftOut = 0;
  uint64_t Plans = 0;
  uint64_t Before = 0;
  uint64_t ByRules = 0;
  uint64_t Searched = 0;
  uint64_t Floor = 0;
  double RuleSeconds = 0;
  double SearchSeconds = 0;
};
} // namespace

static Graph seededGraph(uint32_t Seed, uint32_t Fewest, uint32_t Most) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) { return Random() % Below; };
  return randomGraph(Fewest + Pick(Most - Fewest + 1), Seed % 3 * 18, Pick);
}

void benchFloor() {
  llvm::outs() << "\n| Graphs | Count | Left out | Plans | Rules alone | "
                  "Default options | "
                  "Floor | Over the floor | ms, rules | ms, default |\n"
                  "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n";
  std::array<Sums, 3> Small;
  for (uint32_t Seed : llvm::seq(900U)) {
    Graph Targets = seededGraph(Seed, 5, 10);
    size_t Kind = 0;
    forEachCycle(toDigraph(Targets), [&](const Cycle &Own) {
      Kind = std::max<size_t>(Kind, Own.isIrreducible() ? 2 : 1);
      return true;
    });
    Small.at(Kind).add(Targets, true);
  }
  for (auto [Own, Name] :
       llvm::zip(Small, std::array{"acyclic", "reducible", "irreducible"}))
    Own.print(Twine("5 to 10 blocks, ") + Name);
  for (auto [Fewest, Most] : {std::pair(13U, 30U), {31, 100}, {101, 500}}) {
    Sums Own;
    for (uint32_t Seed : llvm::seq(90U))
      Own.add(seededGraph(Seed, Fewest, Most), false);
    Own.print(Twine(Fewest) + " to " + Twine(Most) + " blocks");
  }
  constexpr uint32_t Pieces = 600;
  Graph Whole = chainOfRandomGraphs(0, Pieces, Chain::Straight);
  Sums Chained;
  Chained.add(Whole,
              trafficOfChain(Pieces,
                             [](const Graph &Piece) {
                               return randomTraffic(toDigraph(Piece));
                             }),
              false);
  Chained.print(Twine(Whole.size()) + " blocks, of small graphs in a row");
}

} // namespace structurize::test
