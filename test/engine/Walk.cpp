// One lane, with a value for each flag, goes through the plan's blocks.

#include "engine/Walk.h"

#include <algorithm>
#include <map>

namespace structurize::test {

using namespace engine;

Problem problemOf(const Graph &Targets) {
  Problem Input;
  std::vector<Arc> Arcs;
  for (const std::vector<uint32_t> &Own : Targets) {
    Node From = Input.Blocks.add();
    for (uint32_t To : Own)
      Arcs.push_back({From, Node(To)});
    Input.Blocks[From].IsSwitch = Own.size() > 2;
    Input.Blocks[From].MayFold = Own.size() == 2;
  }
  Input.Graph = Digraph(Targets.size(), Arcs);
  return Input;
}

Traffic trafficOfChain(uint32_t Pieces,
                       const std::function<Traffic(const Graph &)> &OfPiece) {
  Traffic OfAll;
  // The first two blocks of a chain, and its last, belong to no piece.
  for (uint32_t Seed = 0, Before = 0; Seed < Pieces; ++Seed) {
    Graph Piece = chainOfRandomGraphs(Seed, 1, Chain::Straight);
    for (auto [Ends, Count] : OfPiece(Piece))
      if (Ends.first >= 2)
        OfAll[{Ends.first + Before, Ends.second + Before}] = Count;
    Before += Piece.size() - 3;
  }
  return OfAll;
}

namespace {

class Walker {
public:
  Walker(const Plan &Planned, const Problem &Input)
      : Planned(Planned), Input(Input), Added(Planned.Graph.size()),
        Multiplexed(Planned.Rounds.size()), BranchAt(Planned.Graph.size()) {
    for (size_t Number = 0; Number < Planned.Rounds.size(); ++Number) {
      const Round &Own = Planned.Rounds[Number];
      for (const Multiplexer &Each : Own.Multiplexers) {
        for (const Multiplexer::Test &Test : Each.Tests)
          Added[Test.Block] = {Number + 1, &Each};
        for (uint32_t Flag = 0; Flag < Each.Targets.size(); ++Flag)
          Multiplexed[Number][Each.Targets[Flag]] = {Each.entry(), Flag};
      }
      for (const Forwarder &Each : Own.Forwarders) {
        Added[Each.Block] = {Number + 1, nullptr, Each.Target};
        Forwarded[{Each.From, Each.Target}] = Each.Block;
      }
    }
    for (BlockIndex At : Planned.Blocks.keys())
      if (Node N = Planned.Blocks[At].BranchOf; N != NoNode)
        BranchAt[N] = At;
  }

  std::string run() {
    if (walk(BlockIndex(0), NoNode) != FirstNode)
      return "the start";
    for (Node From : reversePostorder(Input.Graph)) {
      if (Input.Graph.successors(From).empty() &&
          !Planned.Blocks[BranchAt[From]].Edges.empty())
        return "the end at " + std::to_string(From);
      for (Node To : Input.Graph.successors(From))
        if (walk(BranchAt[From], To) != To)
          return std::to_string(From) + " to " + std::to_string(To);
    }
    return "";
  }

private:
  struct AddedNode {
    /// The first round that sees its edges.
    size_t Since = 0;
    const Multiplexer *TestOf = nullptr;
    Node Forwards = FirstNode;
  };

  /// The next input block that runs, if the input block whose branch stands at
  /// At chooses Chosen.
  Node walk(BlockIndex At, Node Chosen) {
    Flag = std::nullopt;
    MultiplexerFlags.clear();
    for (size_t Fuel = 8 * Planned.Blocks.size(); Fuel != 0; --Fuel) {
      const PlannedBlock &Own = Planned.Blocks[At];
      if (Own.CodeOf < Input.Graph.size() && Chosen == NoNode)
        return Own.CodeOf;
      const Edge *Taken = leave(Own, std::exchange(Chosen, NoNode));
      if (!Taken)
        break;
      At = Taken->To;
    }
    return NoNode;
  }

  const Edge *leave(const PlannedBlock &Own, Node Chosen) {
    if (Own.Edges.empty())
      return nullptr;
    if (Own.EndsIn == Terminator::Dispatch) {
      auto Matches = [&](const Edge &Out) {
        return Planned.Flags[Out.Destination] == Flag;
      };
      return &*std::find_if(Own.Edges.begin(), Own.Edges.end() - 1, Matches);
    }
    if (Own.BranchOf == NoNode)
      return &Own.Edges.front();

    Node Next =
        Own.BranchOf < Input.Graph.size() ? Chosen : decide(Own.BranchOf);
    if (Next == NoNode)
      return nullptr;
    Next = redirect(Own.BranchOf, Next);
    Flag = Planned.Flags[Next];
    Span<Node> Successors = Planned.Graph.successors(Own.BranchOf);
    const Node *Found = std::find(Successors.begin(), Successors.end(), Next);
    if (Found == Successors.end())
      return nullptr;
    return Own.EndsIn == Terminator::Select
               ? &Own.Edges.front()
               : &Own.Edges[Found - Successors.begin()];
  }

  /// Where an added node went when it was added.
  Node decide(Node Own) {
    const Multiplexer *Tested = Added[Own].TestOf;
    if (!Tested)
      return Added[Own].Since == 0
                 ? FirstNode
                 : enter(Added[Own].Since - 1, Added[Own].Forwards);
    auto Set = MultiplexerFlags.find(Tested->entry());
    if (Set == MultiplexerFlags.end())
      return NoNode;
    uint32_t First = 0;
    auto Test = Tested->Tests.begin();
    for (; Test->Block != Own; ++Test)
      First += Test->Cases;
    if (Set->second >= First && Set->second < First + Test->Cases)
      return Tested->Targets[Set->second];
    return ++Test == Tested->Tests.end() ? Tested->Targets.back() : Test->Block;
  }

  Node enter(size_t Number, Node To) {
    auto Found = Multiplexed[Number].find(To);
    if (Found == Multiplexed[Number].end())
      return To;
    auto [Entry, Value] = Found->second;
    MultiplexerFlags[Entry] = Value;
    return Entry;
  }

  /// Where the rounds have led that edge.
  Node redirect(Node From, Node To) {
    for (size_t Number = Added[From].Since; Number < Multiplexed.size();
         ++Number) {
      if (Planned.Rounds[Number].Direct.count({From, To}) != 0)
        continue;
      auto Found = Forwarded.find({From, To});
      bool IsForwarded =
          Found != Forwarded.end() && Added[Found->second].Since == Number + 1;
      To = IsForwarded ? Found->second : enter(Number, To);
    }
    return To;
  }

  const Plan &Planned;
  const Problem &Input;
  Table<Node, AddedNode> Added;
  /// For each round, the multiplexer and the flag of each target.
  std::vector<std::map<Node, std::pair<Node, uint32_t>>> Multiplexed;
  std::map<std::pair<Node, Node>, Node> Forwarded;
  Table<Node, BlockIndex> BranchAt;
  std::optional<uint32_t> Flag;
  std::map<Node, uint32_t> MultiplexerFlags;
};

} // namespace

std::string walkEveryEdge(const Plan &Planned, const Problem &Input) {
  return Walker(Planned, Input).run();
}

} // namespace structurize::test
