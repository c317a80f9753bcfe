// Estimates traffic by letting lanes flow through the graph, after Wu and
// Larus, "Static Branch Frequency and Program Profile Analysis" (MICRO 1994).
// In place of their closed form for loops, which irreducible cycles lack, the
// lanes go round a fixed number of times.

#include "engine/Cost.h"

#include "engine/graph/Cycles.h"

#include <algorithm>
#include <numeric>

namespace structurize::engine {

Traffic estimateTraffic(const Problem &Input) {
  constexpr unsigned Rounds = 32;
  // An edge that stays in its cycle is that much likelier than one that leaves.
  constexpr uint64_t Staying = 2;
  const Digraph &Graph = Input.Graph;
  CycleForest Cycles(Graph, Rounds);
  std::vector<Node> Order = reversePostorder(Graph);

  // Each arc with its share of OneRun.
  std::vector<std::pair<Arc, uint64_t>> Shares;
  for (Node From : Order) {
    auto [IfTrue, IfFalse] = Input.Blocks[From].Weights;
    Span<Node> Targets = Graph.successors(From);
    std::vector<uint64_t> Odds{IfTrue, IfFalse};
    if (Targets.size() != 2 || (IfTrue == 0 && IfFalse == 0)) {
      Odds.clear();
      for (Node To : Targets)
        Odds.push_back(Cycles.contains(Cycles.innermost(From), To) ? Staying
                                                                   : 1);
    }
    uint64_t Sum = std::accumulate(Odds.begin(), Odds.end(), uint64_t(0));
    for (size_t At = 0; At < Targets.size(); ++At)
      Shares.push_back({{From, Targets[At]}, OneRun * Odds[At] / Sum});
  }

  Table<Node, uint64_t> Waiting(Graph.size());
  Waiting[FirstNode] = OneRun;
  std::vector<uint64_t> Passed(Shares.size());
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    uint64_t Leaving = 0;
    for (size_t At = 0; At < Shares.size(); ++At) {
      auto [Own, Share] = Shares[At];
      if (At == 0 || Own.From != Shares[At - 1].first.From)
        Leaving = std::exchange(Waiting[Own.From], 0);
      Waiting[Own.To] += Leaving * Share / OneRun;
      Passed[At] += Leaving * Share / OneRun;
    }
  }
  Traffic Found;
  for (size_t At = 0; At < Shares.size(); ++At)
    Found[{Shares[At].first.From, Shares[At].first.To}] += Passed[At];
  return Found;
}

/// The traffic once the round has led arcs through its multiplexers.
static Traffic afterRound(const Round &Own, const Traffic &Before) {
  std::map<Node, std::pair<const Multiplexer *, size_t>> Through;
  for (const Multiplexer &Added : Own.Multiplexers)
    for (size_t Flag = 0; Flag < Added.Targets.size(); ++Flag)
      Through[Added.Targets[Flag]] = {&Added, Flag};
  std::map<std::pair<Node, Node>, Node> Forwarded;
  for (const Forwarder &Added : Own.Forwarders)
    Forwarded[{Added.From, Added.Target}] = Added.Block;

  Traffic After;
  for (auto [Ends, Count] : Before) {
    Node At = Ends.first;
    auto GoTo = [&, Count = Count](Node To) {
      After[{std::exchange(At, To), To}] += Count;
    };
    if (auto Found = Through.find(Ends.second);
        Found != Through.end() && Own.Direct.count(Ends) == 0) {
      if (auto Via = Forwarded.find(Ends); Via != Forwarded.end())
        GoTo(Via->second);
      auto [Added, Flag] = Found->second;
      size_t Tested = 0;
      for (const Multiplexer::Test &Test : Added->Tests)
        if (std::exchange(Tested, Tested + Test.Cases) <= Flag)
          GoTo(Test.Block);
    }
    GoTo(Ends.second);
  }
  return After;
}

uint64_t countBranchesTaken(const Plan &Planned, Traffic Arcs) {
  for (const Round &Own : Planned.Rounds)
    Arcs = afterRound(Own, Arcs);
  Table<Node, BlockIndex> BranchAt(Planned.Graph.size());
  for (BlockIndex At : Planned.Blocks.keys())
    if (Node Own = Planned.Blocks[At].BranchOf; Own != NoNode)
      BranchAt[Own] = At;

  uint64_t Taken = 0;
  for (auto [Ends, Count] : Arcs) {
    const PlannedBlock *At = &Planned.Blocks[BranchAt[Ends.first]];
    do {
      Taken += At->Edges.size() > 1 ? Count : 0;
      auto Out = std::find_if(
          At->Edges.begin(), At->Edges.end() - 1,
          [To = Ends.second](const Edge &E) { return E.Destination == To; });
      At = &Planned.Blocks[Out->To];
    } while (At->CodeOf == NoNode && At->BranchOf == NoNode);
  }
  return Taken;
}

} // namespace structurize::engine
