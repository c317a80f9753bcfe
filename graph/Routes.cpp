// Does to a bare graph what source/apply/Multiplex.cpp does to MLIR's blocks.

#include "Routes.h"

#include <map>

namespace structurize::graph {

static void addTests(const engine::Multiplexer &Own, uint32_t Flag,
                     Table<Node, NodeRoutes> &Routes) {
  uint32_t Value = 0;
  for (size_t At = 0; At < Own.Tests.size(); ++At) {
    NodeRoutes &Test = Routes[Own.Tests[At].Block];
    Test.Flag = Flag;
    for (uint32_t End = Value + Own.Tests[At].Cases; Value < End; ++Value)
      Test.Out.push_back({Own.Targets[Value], Value, {}});
    bool IsLast = At + 1 == Own.Tests.size();
    Test.Out.push_back({IsLast ? Own.Targets.back() : Own.Tests[At + 1].Block,
                        SPVS_GRAPH_NONE,
                        {}});
  }
}

static void addRound(const engine::Round &Own, uint32_t Flag,
                     Table<Node, NodeRoutes> &Routes) {
  // For each target, its multiplexer and the value that names it.
  Table<Node, std::pair<Node, uint32_t>> Through(Routes.size(), {NoNode, 0});
  for (const engine::Multiplexer &Added : Own.Multiplexers)
    for (uint32_t Value = 0; Value < Added.Targets.size(); ++Value)
      Through[Added.Targets[Value]] = {Added.entry(), Value};
  std::map<std::pair<Node, Node>, Node> Forwarders;
  for (const engine::Forwarder &Added : Own.Forwarders)
    Forwarders[{Added.From, Added.Target}] = Added.Block;

  for (Node From : Routes.keys())
    for (Route &Out : Routes[From].Out) {
      auto [Entry, Value] = Through[Out.To];
      if (Entry == NoNode || Own.Direct.count({From, Out.To}) != 0)
        continue;
      Out.Settings.push_back({Flag, Value});
      auto Forwarder = Forwarders.find({From, Out.To});
      Out.To = Forwarder == Forwarders.end() ? Entry : Forwarder->second;
    }

  for (const engine::Forwarder &Added : Own.Forwarders)
    Routes[Added.Block].Out.push_back({Through[Added.Target].first, 0, {}});
  for (const engine::Multiplexer &Added : Own.Multiplexers)
    addTests(Added, Flag, Routes);
}

Table<Node, NodeRoutes> findRoutes(const engine::Plan &Planned,
                                   const Digraph &Input) {
  Table<Node, NodeRoutes> Routes(Planned.Graph.size());
  for (Node From : Input.nodes()) {
    Routes[From].Out.reserve(Input.successors(From).size());
    for (Node To : Input.successors(From))
      Routes[From].Out.push_back({To, 0, {}});
  }
  if (Planned.Entry != FirstNode)
    Routes[Planned.Entry].Out.push_back({FirstNode, 0, {}});
  for (uint32_t Flag = 0; Flag < Planned.Rounds.size(); ++Flag)
    addRound(Planned.Rounds[Flag], Flag, Routes);
  return Routes;
}

} // namespace structurize::graph
