// Estimates frequencies by letting lanes flow through the graph, after Wu and
// Larus, "Static Branch Frequency and Program Profile Analysis" (MICRO 1994).
// They solve each loop in closed form, which irreducible cycles lack. We sweep
// over the graph in reverse postorder a fixed number of times instead, and each
// sweep takes the lanes that are left once more round their cycles.
//
//      E --> H --> X      Two of three lanes at H stay in the loop. So for each
//           ^ |           lane that enters, H -> B is taken about twice, and
//           | v           H's branch about three times.
//            B

#include "engine/Cost.h"

#include "engine/graph/Cycles.h"

#include <algorithm>
#include <numeric>

namespace structurize::engine {

ArcFrequencies estimateArcFrequencies(const Problem &Input) {
  constexpr unsigned Sweeps = 32;
  // An edge that stays in its cycle is this many times as likely as one that
  // leaves it.
  constexpr uint64_t OddsOfStaying = 2;
  const Digraph &Graph = Input.Graph;
  CycleForest Cycles(Graph, Sweeps);
  std::vector<Node> Order = reversePostorder(Graph);

  // Each arc with its probability, as a fraction of EntryFrequency. The arcs of
  // one node stand together.
  std::vector<std::pair<Arc, uint64_t>> Shares;
  for (Node From : Order) {
    auto [IfTrue, IfFalse] = Input.Blocks[From].Weights;
    Span<Node> Targets = Graph.successors(From);
    std::vector<uint64_t> Odds{IfTrue, IfFalse};
    if (Targets.size() != 2 || (IfTrue == 0 && IfFalse == 0)) {
      Odds.clear();
      for (Node To : Targets)
        Odds.push_back(
            Cycles.contains(Cycles.innermost(From), To) ? OddsOfStaying : 1);
    }
    uint64_t Sum = std::accumulate(Odds.begin(), Odds.end(), uint64_t(0));
    for (size_t I = 0; I < Targets.size(); ++I)
      Shares.push_back({{From, Targets[I]}, EntryFrequency * Odds[I] / Sum});
  }

  Table<Node, uint64_t> Waiting(Graph.size());
  Waiting[FirstNode] = EntryFrequency;
  std::vector<uint64_t> Passed(Shares.size());
  for (unsigned Sweep = 0; Sweep < Sweeps; ++Sweep) {
    uint64_t Leaving = 0;
    for (size_t I = 0; I < Shares.size(); ++I) {
      auto [Swept, Share] = Shares[I];
      if (I == 0 || Swept.From != Shares[I - 1].first.From)
        Leaving = std::exchange(Waiting[Swept.From], 0);
      Waiting[Swept.To] += Leaving * Share / EntryFrequency;
      Passed[I] += Leaving * Share / EntryFrequency;
    }
  }
  ArcFrequencies Frequencies;
  for (size_t I = 0; I < Shares.size(); ++I)
    Frequencies[{Shares[I].first.From, Shares[I].first.To}] += Passed[I];
  return Frequencies;
}

/// Returns the frequencies once a round has led arcs through its multiplexers.
static ArcFrequencies afterRound(const Round &Applied,
                                 const ArcFrequencies &Before) {
  std::map<Node, std::pair<const Multiplexer *, size_t>> MultiplexerOf;
  for (const Multiplexer &Added : Applied.Multiplexers)
    for (size_t Flag = 0; Flag < Added.Targets.size(); ++Flag)
      MultiplexerOf[Added.Targets[Flag]] = {&Added, Flag};
  std::map<std::pair<Node, Node>, Node> Forwarded;
  for (const Forwarder &Added : Applied.Forwarders)
    Forwarded[{Added.From, Added.Target}] = Added.Block;

  ArcFrequencies After;
  for (auto [Ends, Count] : Before) {
    Node Last = Ends.first;
    auto GoTo = [&, Count = Count](Node To) {
      After[{std::exchange(Last, To), To}] += Count;
    };
    if (auto It = MultiplexerOf.find(Ends.second);
        It != MultiplexerOf.end() && Applied.Direct.count(Ends) == 0) {
      if (auto Via = Forwarded.find(Ends); Via != Forwarded.end())
        GoTo(Via->second);
      auto [Added, Flag] = It->second;
      size_t Tested = 0;
      for (const Multiplexer::Test &Test : Added->Tests)
        if (std::exchange(Tested, Tested + Test.Cases) <= Flag)
          GoTo(Test.Block);
    }
    GoTo(Ends.second);
  }
  return After;
}

uint64_t countBranchesTaken(const Plan &Planned, ArcFrequencies Frequencies) {
  for (const Round &Applied : Planned.Rounds)
    Frequencies = afterRound(Applied, Frequencies);
  Table<Node, BlockIndex> BranchAt(Planned.Graph.size());
  for (BlockIndex Block : Planned.Blocks.keys())
    if (Node Source = Planned.Blocks[Block].BranchOf; Source != NoNode)
      BranchAt[Source] = Block;

  uint64_t Taken = 0;
  for (auto [Ends, Count] : Frequencies) {
    // Walk from the arc's source to the next node, as its lanes would: by the
    // edge with their destination, or else by the last one.
    const PlannedBlock *Block = &Planned.Blocks[BranchAt[Ends.first]];
    do {
      Taken += Block->Edges.size() > 1 ? Count : 0;
      auto Out = std::find_if(
          Block->Edges.begin(), Block->Edges.end() - 1,
          [To = Ends.second](const Edge &E) { return E.Destination == To; });
      Block = &Planned.Blocks[Out->To];
    } while (Block->CodeOf == NoNode && Block->BranchOf == NoNode);
  }
  return Taken;
}

} // namespace structurize::engine
