// Applies a plan's rounds to lists of successors, as a client would apply them
// to its branches, and compares the result with the plan's graph. For example,
// a round with a multiplexer m for the targets b and a, in which the arc from a
// to b stays direct and the branch of e folds to a jump, does this:
//
//      e: a b              e: m
//      a: b x      =>      a: b x
//      b: a x              b: m x
//                          m: b a

#include "engine/VerifyRounds.h"

#include <algorithm>
#include <map>

namespace structurize::engine {

using SuccessorLists = Table<Node, std::vector<Node>>;

/// Whether the round can be applied without an index going out of range.
static bool namesOnlyNodes(const Round &Step, size_t Size) {
  auto IsNode = [&](Node N) { return N < Size; };
  for (const Multiplexer &Mux : Step.Multiplexers) {
    size_t Tested = 0;
    for (const Multiplexer::Test &Test : Mux.Tests) {
      if (!IsNode(Test.Block))
        return false;
      Tested += Test.Cases;
    }
    if (Mux.Tests.empty() || Tested + 1 != Mux.Targets.size() ||
        !std::all_of(Mux.Targets.begin(), Mux.Targets.end(), IsNode))
      return false;
  }
  return std::all_of(Step.Folded.begin(), Step.Folded.end(), IsNode) &&
         std::all_of(Step.Forwarders.begin(), Step.Forwarders.end(),
                     [&](const Forwarder &Fwd) {
                       return IsNode(Fwd.Block) && IsNode(Fwd.Target);
                     });
}

/// Gives each test of the multiplexer its successors. The edge for all other
/// values comes last in a two-way branch, and first in a switch.
static void addTests(const Multiplexer &Mux, SuccessorLists &Next) {
  auto Untested = Mux.Targets.begin();
  for (size_t Test = 0; Test < Mux.Tests.size(); ++Test) {
    std::vector<Node> &Targets = Next[Mux.Tests[Test].Block];
    Targets.assign(Untested, Untested + Mux.Tests[Test].Cases);
    Untested += Mux.Tests[Test].Cases;
    bool IsLast = Test + 1 == Mux.Tests.size();
    Targets.insert(Mux.usesSwitches() ? Targets.begin() : Targets.end(),
                   IsLast ? *Untested : Mux.Tests[Test + 1].Block);
  }
}

static void applyRound(const Round &Step, SuccessorLists &Next) {
  Table<Node, Node> MultiplexerOf(Next.size(), NoNode);
  for (const Multiplexer &Mux : Step.Multiplexers)
    for (Node Target : Mux.Targets)
      MultiplexerOf[Target] = Mux.entry();
  std::map<std::pair<Node, Node>, Node> Forwarded;
  for (const Forwarder &Fwd : Step.Forwarders)
    Forwarded[{Fwd.From, Fwd.Target}] = Fwd.Block;

  for (Node From : Next.keys())
    for (Node &To : Next[From])
      if (auto It = Forwarded.find({From, To}); It != Forwarded.end())
        To = It->second;
      else if (MultiplexerOf[To] != NoNode &&
               Step.Direct.count({From, To}) == 0)
        To = MultiplexerOf[To];
  for (Node Folded : Step.Folded)
    Next[Folded].erase(std::unique(Next[Folded].begin(), Next[Folded].end()),
                       Next[Folded].end());
  for (const Forwarder &Fwd : Step.Forwarders)
    Next[Fwd.Block] = {MultiplexerOf[Fwd.Target]};
  for (const Multiplexer &Mux : Step.Multiplexers)
    addTests(Mux, Next);
}

PlanError verifyRounds(const Plan &Planned, const Problem &Input) {
  size_t Size = Planned.Graph.size();
  if (Size < Input.Graph.size() || Planned.Entry >= Size ||
      Planned.Flags.size() != Size)
    return "it is for another graph";
  // Start from the reachable part of the input, without repeated arcs.
  SuccessorLists Next(Size);
  Table<Node, Node> LastSource(Size, NoNode);
  for (Node From : reversePostorder(Input.Graph))
    for (Node To : Input.Graph.successors(From))
      if (std::exchange(LastSource[To], From) != From)
        Next[From].push_back(To);
  if (Planned.Entry != FirstNode)
    Next[Planned.Entry] = {FirstNode};

  for (const Round &Step : Planned.Rounds) {
    if (!namesOnlyNodes(Step, Size))
      return "a round does not fit the graph";
    applyRound(Step, Next);
    if (std::any_of(
            Step.Forwarders.begin(), Step.Forwarders.end(),
            [&](const Forwarder &F) { return Next[F.Block][0].isNone(); }))
      return "a forwarder leads to no multiplexer";
  }
  for (Node N : Next.keys())
    if (Span<Node> Claimed = Planned.Graph.successors(N); !std::equal(
            Claimed.begin(), Claimed.end(), Next[N].begin(), Next[N].end()))
      return "node " + std::to_string(N) +
             " has other successors than the input and the rounds give it";
  return std::nullopt;
}

} // namespace structurize::engine
