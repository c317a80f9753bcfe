// Carries out a plan's rounds on lists of successors, as a client would on its
// branches, and compares what is left with the plan's graph.

#include "engine/VerifyRounds.h"

#include <algorithm>
#include <map>

namespace structurize::engine {

using Successors = Table<Node, std::vector<Node>>;

static bool namesOnlyNodes(const Round &Own, size_t Size) {
  auto IsNode = [&](Node N) { return N < Size; };
  for (const Multiplexer &Added : Own.Multiplexers) {
    size_t Tested = 0;
    for (const Multiplexer::Test &Test : Added.Tests) {
      if (!IsNode(Test.Block))
        return false;
      Tested += Test.Cases;
    }
    if (Added.Tests.empty() || Tested + 1 != Added.Targets.size() ||
        !std::all_of(Added.Targets.begin(), Added.Targets.end(), IsNode))
      return false;
  }
  return std::all_of(Own.Folded.begin(), Own.Folded.end(), IsNode) &&
         std::all_of(Own.Forwarders.begin(), Own.Forwarders.end(),
                     [&](const Forwarder &Added) {
                       return IsNode(Added.Block) && IsNode(Added.Target);
                     });
}

static void addTests(const Multiplexer &Added, Successors &Next) {
  auto Untested = Added.Targets.begin();
  for (size_t At = 0; At < Added.Tests.size(); ++At) {
    std::vector<Node> &Own = Next[Added.Tests[At].Block];
    Own.assign(Untested, Untested + Added.Tests[At].Cases);
    Untested += Added.Tests[At].Cases;
    bool IsLast = At + 1 == Added.Tests.size();
    Own.insert(Added.Targets.size() > 2 ? Own.begin() : Own.end(),
               IsLast ? *Untested : Added.Tests[At + 1].Block);
  }
}

static void carryOut(const Round &Own, Successors &Next) {
  Table<Node, Node> Through(Next.size(), NoNode);
  for (const Multiplexer &Added : Own.Multiplexers)
    for (Node Target : Added.Targets)
      Through[Target] = Added.entry();
  std::map<std::pair<Node, Node>, Node> Forwarded;
  for (const Forwarder &Added : Own.Forwarders)
    Forwarded[{Added.From, Added.Target}] = Added.Block;

  for (Node From : Next.keys())
    for (Node &To : Next[From])
      if (auto Found = Forwarded.find({From, To}); Found != Forwarded.end())
        To = Found->second;
      else if (Through[To] != NoNode && Own.Direct.count({From, To}) == 0)
        To = Through[To];
  for (Node Folded : Own.Folded)
    Next[Folded].erase(std::unique(Next[Folded].begin(), Next[Folded].end()),
                       Next[Folded].end());
  for (const Forwarder &Added : Own.Forwarders)
    Next[Added.Block] = {Through[Added.Target]};
  for (const Multiplexer &Added : Own.Multiplexers)
    addTests(Added, Next);
}

Flaw verifyRounds(const Plan &Planned, const Problem &Input) {
  size_t Size = Planned.Graph.size();
  if (Size < Input.Graph.size() || Planned.Entry >= Size ||
      Planned.Flags.size() != Size)
    return "it is for another graph";
  Successors Next(Size);
  Table<Node, Node> LastSource(Size, NoNode);
  for (Node From : reversePostorder(Input.Graph))
    for (Node To : Input.Graph.successors(From))
      if (std::exchange(LastSource[To], From) != From)
        Next[From].push_back(To);
  if (Planned.Entry != FirstNode)
    Next[Planned.Entry] = {FirstNode};

  for (const Round &Own : Planned.Rounds) {
    if (!namesOnlyNodes(Own, Size))
      return "a round does not fit the graph";
    carryOut(Own, Next);
    if (std::any_of(
            Own.Forwarders.begin(), Own.Forwarders.end(),
            [&](const Forwarder &F) { return Next[F.Block][0].isNone(); }))
      return "a forwarder leads to no multiplexer";
  }
  for (Node N : Next.keys())
    if (Span<Node> Said = Planned.Graph.successors(N);
        !std::equal(Said.begin(), Said.end(), Next[N].begin(), Next[N].end()))
      return "node " + std::to_string(N) +
             " has other successors than the input and the rounds give it";
  return std::nullopt;
}

} // namespace structurize::engine
