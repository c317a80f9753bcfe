// Measures how close the engine comes to the *floor*: the fewest branches that
// lanes take under any combination of its choices. The floor is found by trying
// every plan, which is possible only for small graphs.

#include "bench/Bench.h"
#include "engine/Cost.h"
#include "engine/EveryPlan.h"
#include "engine/Problems.h"
#include "engine/graph/Cycles.h"

#include "llvm/Support/FormatVariadic.h"

namespace structurize::test {

using namespace engine;

/// How often each edge is taken in the first 60 steps, if lanes choose
/// uniformly at each branch. The engine is not told this, and uses its usual
/// estimate.
static ArcFrequencies randomTraffic(const Digraph &Graph) {
  ArcFrequencies Counts;
  Table<Node, uint64_t> Lanes(Graph.size());
  Lanes[FirstNode] = EntryFrequency;
  for (unsigned Step = 0; Step < 60; ++Step) {
    Table<Node, uint64_t> Next(Graph.size());
    for (Node From : reversePostorder(Graph))
      for (Node To : Graph.successors(From)) {
        uint64_t Share = Lanes[From] / Graph.successors(From).size();
        Counts[{From, To}] += Share;
        Next[To] += Share;
      }
    Lanes = std::move(Next);
  }
  return Counts;
}

namespace {
enum class FloorSearch : uint8_t { Skip, Run };

/// The sums over the graphs of one row of the table.
struct BranchTotals {
  void add(const Graph &Targets, FloorSearch Mode) {
    add(Targets, randomTraffic(toDigraph(Targets)), Mode);
  }

  void add(const Graph &Targets, const ArcFrequencies &Arcs, FloorSearch Mode) {
    bool FindsFloor = Mode == FloorSearch::Run;
    Policy Rules = Policy::safe();
    Problem Input = problemOf(Targets);
    Input.Graph = toDigraph(Targets);
    for (BlockFacts &Facts : Input.Blocks)
      Facts.MayFold = true;
    uint64_t Least = UINT64_MAX;
    uint64_t Tried = 0;
    if (FindsFloor &&
        !forEachPlan(Input, Rules, MaxPlans, [&](const Plan &Candidate) {
          ++Tried;
          Least = std::min(Least, countBranchesTaken(Candidate, Arcs));
        })) {
      ++LeftOut;
      return;
    }
    ++Graphs;
    Plans += Tried;
    Floor += FindsFloor ? Least : 0;
    for (auto [Ends, Count] : Arcs)
      InInput += Input.Graph.successors(Ends.first).size() > 1 ? Count : 0;
    ByRules += countBranchesTaken(*planNested(Input, Rules, nullptr), Arcs);
    Searched += countBranchesTaken(*planStructure(Input, Rules), Arcs);
    RuleSeconds += bestOf(3, [&] { planNested(Input, Rules, nullptr); });
    SearchSeconds += bestOf(3, [&] { planStructure(Input, Rules); });
  }

  void print(const Twine &Name) const {
    auto Ratio = [](uint64_t Value, uint64_t Base) {
      return Value == 0 || Base == 0
                 ? ""
                 : llvm::formatv("x{0:F3}", double(Value) / double(Base)).str();
    };
    llvm::outs() << llvm::formatv(
        "| {0} | {1} | {2} | {3} | {4} | {5} | {6} | {7} | {8:F2} | {9:F2} |\n",
        Name, Graphs, LeftOut, Plans, Ratio(ByRules, InInput),
        Ratio(Searched, InInput), Ratio(Floor, InInput), Ratio(Searched, Floor),
        1000 * RuleSeconds / Graphs, 1000 * SearchSeconds / Graphs);
  }

  static constexpr size_t MaxPlans = 20000;

  unsigned Graphs = 0;
  /// The graphs that were left out for having more than MaxPlans plans.
  unsigned LeftOut = 0;
  uint64_t Plans = 0;
  uint64_t InInput = 0;
  uint64_t ByRules = 0;
  uint64_t Searched = 0;
  uint64_t Floor = 0;
  double RuleSeconds = 0;
  double SearchSeconds = 0;
};
} // namespace

static Graph seededGraph(uint32_t Seed, uint32_t MinBlocks,
                         uint32_t MaxBlocks) {
  std::mt19937 Random(Seed);
  auto Pick = [&](uint32_t Below) { return Random() % Below; };
  return randomGraph(MinBlocks + Pick(MaxBlocks - MinBlocks + 1), Seed % 3 * 18,
                     Pick);
}

void benchFloor() {
  llvm::outs() << "\n| Graphs | Count | Left out | Plans | Rules alone | "
                  "Default options | "
                  "Floor | Over the floor | ms, rules | ms, default |\n"
                  "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n";
  std::array<BranchTotals, 3> Small;
  for (uint32_t Seed : llvm::seq(900U)) {
    Graph Targets = seededGraph(Seed, 5, 10);
    size_t Kind = 0;
    forEachCycle(toDigraph(Targets), [&](const Cycle &GraphCycle) {
      Kind = std::max<size_t>(Kind, GraphCycle.isIrreducible() ? 2 : 1);
      return true;
    });
    Small.at(Kind).add(Targets, FloorSearch::Run);
  }
  for (auto [Row, Name] :
       llvm::zip(Small, std::array{"acyclic", "reducible", "irreducible"}))
    Row.print(Twine("5 to 10 blocks, ") + Name);
  for (auto [MinBlocks, MaxBlocks] :
       {std::pair(13U, 30U), {31, 100}, {101, 500}}) {
    BranchTotals Row;
    for (uint32_t Seed : llvm::seq(90U))
      Row.add(seededGraph(Seed, MinBlocks, MaxBlocks), FloorSearch::Skip);
    Row.print(Twine(MinBlocks) + " to " + Twine(MaxBlocks) + " blocks");
  }
  constexpr uint32_t Pieces = 600;
  Graph Joined = chainOfRandomGraphs(0, Pieces, Chain::Straight);
  BranchTotals Chained;
  Chained.add(Joined,
              trafficOfChain(Pieces,
                             [](const Graph &Piece) {
                               return randomTraffic(toDigraph(Piece));
                             }),
              FloorSearch::Skip);
  Chained.print(Twine(Joined.size()) + " blocks, of small graphs in a row");
}

} // namespace structurize::test
