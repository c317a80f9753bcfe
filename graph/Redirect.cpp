// Applies a plan's rounds to a bare graph, as source/lift applies them to
// MLIR's blocks. An edge to a target of a multiplexer goes to the multiplexer
// instead, and sets its flag to that target's position. With a first
// multiplexer m for the targets b and a:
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

static void addRound(const engine::Round &Step, uint32_t FirstFlag,
                     Table<Node, RedirectedBranch> &Branches) {
  // For each target, the edge into its multiplexer that names it.
  Table<Node, RedirectedEdge> EdgeFor(Branches.size(), {NoNode});
  uint32_t Flag = FirstFlag;
  for (const engine::Multiplexer &Mux : Step.Multiplexers) {
    for (uint32_t Value = 0; Value < Mux.Targets.size(); ++Value)
      EdgeFor[Mux.Targets[Value]] = {Mux.entry(), 0, {{Flag, Value}}};
    // With one target there is nothing to test.
    if (Mux.Targets.size() == 1)
      EdgeFor[Mux.Targets[0]].Settings.clear();
    ++Flag;
  }

  std::map<std::pair<Node, Node>, Node> Forwarders;
  for (const engine::Forwarder &Fwd : Step.Forwarders)
    Forwarders[{Fwd.From, Fwd.Target}] = Fwd.Block;

  for (Node From : Branches.keys())
    for (RedirectedEdge &Out : Branches[From].Edges) {
      const RedirectedEdge &Entering = EdgeFor[Out.To];
      if (Entering.To == NoNode || Step.Direct.count({From, Out.To}) != 0)
        continue;
      if (auto Via = Forwarders.find({From, Out.To}); Via != Forwarders.end()) {
        Out.To = Via->second;
        continue;
      }
      Out.To = Entering.To;
      for (spvs_graph_setting Setting : Entering.Settings)
        Out.Settings.push_back(Setting);
    }

  for (const engine::Forwarder &Added : Step.Forwarders)
    Branches[Added.Block].Edges.push_back(EdgeFor[Added.Target]);
  for (const engine::Multiplexer &Mux : Step.Multiplexers)
    addTests(Mux, FirstFlag++, Branches);
}

RedirectedGraph redirectEdges(const engine::Plan &Planned,
                              const Digraph &Input) {
  assert(Planned.Graph.size() >= Input.size() && "the plan must be for Input");
  Table<Node, RedirectedBranch> Branches(Planned.Graph.size());
  for (Node From : Input.nodes()) {
    std::vector<RedirectedEdge> &Edges = Branches[From].Edges;
    Edges.reserve(Input.successors(From).size());
    for (Node To : Input.successors(From))
      Edges.push_back({To, static_cast<uint32_t>(Edges.size()), {}});
  }
  if (Planned.Entry != FirstNode)
    Branches[Planned.Entry].Edges.push_back({FirstNode, 0, {}});
  std::vector<uint32_t> RoundOfFlag;
  for (uint32_t Round = 0; Round < Planned.Rounds.size(); ++Round) {
    const engine::Round &Step = Planned.Rounds[Round];
    addRound(Step, static_cast<uint32_t>(RoundOfFlag.size()), Branches);
    RoundOfFlag.resize(RoundOfFlag.size() + Step.Multiplexers.size(), Round);
  }
  return {std::move(Branches), std::move(RoundOfFlag)};
}

} // namespace structurize::graph
