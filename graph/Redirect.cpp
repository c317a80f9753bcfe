// Applies a plan's rounds to a bare graph, as source/lift applies them to
// MLIR's blocks. An edge to a target of a multiplexer goes to the multiplexer
// instead, and sets the round's flag to that target's position. With a
// multiplexer m for the targets b and a in round 0:
//
//      e -> a      =>      e -> m, setting flag 0 to 1
//                          m -> b if flag 0 is 0, and otherwise m -> a

#include "Redirect.h"

#include <map>

namespace structurize::graph {

static void addTests(const engine::Multiplexer &Mux, uint32_t Flag,
                     Table<Node, RedirectedBranch> &Branches) {
  uint32_t Value = 0;
  for (size_t Position = 0; Position < Mux.Tests.size(); ++Position) {
    RedirectedBranch &Test = Branches[Mux.Tests[Position].Block];
    Test.Flag = Flag;
    for (uint32_t End = Value + Mux.Tests[Position].Cases; Value < End; ++Value)
      Test.Edges.push_back({Mux.Targets[Value], Value, {}});
    bool IsLast = Position + 1 == Mux.Tests.size();
    Test.Edges.push_back(
        {IsLast ? Mux.Targets.back() : Mux.Tests[Position + 1].Block,
         SPVS_GRAPH_NONE,
         {}});
  }
}

static void addRound(const engine::Round &Step, uint32_t Flag,
                     Table<Node, RedirectedBranch> &Branches) {
  // For each target, its multiplexer and the value that names it.
  Table<Node, std::pair<Node, uint32_t>> MultiplexerOf(Branches.size(),
                                                       {NoNode, 0});
  for (const engine::Multiplexer &Mux : Step.Multiplexers)
    for (uint32_t Value = 0; Value < Mux.Targets.size(); ++Value)
      MultiplexerOf[Mux.Targets[Value]] = {Mux.entry(), Value};
  std::map<std::pair<Node, Node>, Node> Forwarders;
  for (const engine::Forwarder &Fwd : Step.Forwarders)
    Forwarders[{Fwd.From, Fwd.Target}] = Fwd.Block;

  for (Node From : Branches.keys())
    for (RedirectedEdge &Out : Branches[From].Edges) {
      auto [Entry, Value] = MultiplexerOf[Out.To];
      if (Entry == NoNode || Step.Direct.count({From, Out.To}) != 0)
        continue;
      Out.Settings.push_back({Flag, Value});
      auto Forwarder = Forwarders.find({From, Out.To});
      Out.To = Forwarder == Forwarders.end() ? Entry : Forwarder->second;
    }

  for (const engine::Forwarder &Fwd : Step.Forwarders)
    Branches[Fwd.Block].Edges.push_back(
        {MultiplexerOf[Fwd.Target].first, 0, {}});
  for (const engine::Multiplexer &Mux : Step.Multiplexers)
    addTests(Mux, Flag, Branches);
}

Table<Node, RedirectedBranch> redirectEdges(const engine::Plan &Planned,
                                            const Digraph &Input) {
  assert(Planned.Graph.size() >= Input.size() && "the plan must be for Input");
  Table<Node, RedirectedBranch> Branches(Planned.Graph.size());
  for (Node From : Input.nodes()) {
    Branches[From].Edges.reserve(Input.successors(From).size());
    for (Node To : Input.successors(From))
      Branches[From].Edges.push_back({To, 0, {}});
  }
  if (Planned.Entry != FirstNode)
    Branches[Planned.Entry].Edges.push_back({FirstNode, 0, {}});
  for (uint32_t Flag = 0; Flag < Planned.Rounds.size(); ++Flag)
    addRound(Planned.Rounds[Flag], Flag, Branches);
  return Branches;
}

} // namespace structurize::graph
