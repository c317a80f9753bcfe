// Simulates one lane, with a value for each flag, on its way through the plan's
// blocks from one block of the input to the next.

#include "engine/Walk.h"

#include "engine/Budget.h"

#include <algorithm>
#include <map>

namespace structurize::test {

using namespace engine;

namespace {

class Walker {
public:
  Walker(const Plan &Planned, const Problem &Input)
      : Planned(Planned), Input(Input), AddedNodes(Planned.Graph.size()),
        Multiplexed(Planned.Rounds.size()), BranchAt(Planned.Graph.size()) {
    for (size_t RoundNumber = 0; RoundNumber < Planned.Rounds.size();
         ++RoundNumber) {
      const Round &Step = Planned.Rounds[RoundNumber];
      for (const Multiplexer &Mux : Step.Multiplexers) {
        for (const Multiplexer::Test &Test : Mux.Tests)
          AddedNodes[Test.Block] = {RoundNumber + 1, &Mux};
        for (uint32_t Value = 0; Value < Mux.Targets.size(); ++Value)
          Multiplexed[RoundNumber][Mux.Targets[Value]] = {Mux.entry(), Value};
      }
      for (const Forwarder &Fwd : Step.Forwarders) {
        AddedNodes[Fwd.Block] = {RoundNumber + 1, nullptr, Fwd.Target};
        Forwarded[{Fwd.From, Fwd.Target}] = Fwd.Block;
      }
    }
    for (BlockIndex BlockId : Planned.Blocks.keys())
      if (Node N = Planned.Blocks[BlockId].BranchOf; N != NoNode)
        BranchAt[N] = BlockId;
  }

  std::optional<std::string> run() {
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
    return std::nullopt;
  }

private:
  struct AddedNode {
    /// The first round that can redirect the node's edges, which is the one
    /// after the round that added it. It is 0 for a node that no round added.
    size_t FirstRound = 0;
    const Multiplexer *TestOf = nullptr;
    Node ForwardsTo = FirstNode;
  };

  /// Returns the next input block that runs after the branch at BlockId has
  /// chosen the input block Chosen, or NoNode if the lane gets stuck.
  Node walk(BlockIndex BlockId, Node Chosen) {
    Flag = std::nullopt;
    MultiplexerFlags.clear();
    // A lane that takes more steps than this is going round for ever.
    constexpr size_t StepsPerBlock = 8;
    for (Budget Steps(StepsPerBlock * Planned.Blocks.size()); Steps.spend();) {
      const PlannedBlock &Block = Planned.Blocks[BlockId];
      if (Block.CodeOf < Input.Graph.size() && Chosen == NoNode)
        return Block.CodeOf;
      const Edge *Taken = leave(Block, std::exchange(Chosen, NoNode));
      if (!Taken)
        break;
      BlockId = Taken->To;
    }
    return NoNode;
  }

  /// Returns the edge that the lane takes out of the block, and sets its flags.
  const Edge *leave(const PlannedBlock &Block, Node Chosen) {
    if (Block.Edges.empty())
      return nullptr;
    if (Block.EndsIn == Terminator::Dispatch) {
      auto Matches = [&](const Edge &Out) {
        return Planned.Flags[Out.Destination] == Flag;
      };
      return &*std::find_if(Block.Edges.begin(), Block.Edges.end() - 1,
                            Matches);
    }
    if (Block.BranchOf == NoNode)
      return &Block.Edges.front();

    Node Next =
        Block.BranchOf < Input.Graph.size() ? Chosen : decide(Block.BranchOf);
    if (Next == NoNode)
      return nullptr;
    Next = redirect(Block.BranchOf, Next);
    Flag = Planned.Flags[Next];
    Span<Node> Successors = Planned.Graph.successors(Block.BranchOf);
    const Node *It = std::find(Successors.begin(), Successors.end(), Next);
    if (It == Successors.end())
      return nullptr;
    return Block.EndsIn == Terminator::Select
               ? &Block.Edges.front()
               : &Block.Edges[It - Successors.begin()];
  }

  /// The successor that an added node chooses, before later rounds redirect it.
  Node decide(Node Added) {
    const Multiplexer *Tested = AddedNodes[Added].TestOf;
    if (!Tested)
      return AddedNodes[Added].FirstRound == 0
                 ? FirstNode
                 : enter(AddedNodes[Added].FirstRound - 1,
                         AddedNodes[Added].ForwardsTo);
    auto FlagValue = MultiplexerFlags.find(Tested->entry());
    if (FlagValue == MultiplexerFlags.end())
      return NoNode;
    uint32_t First = 0;
    auto Test = Tested->Tests.begin();
    for (; Test->Block != Added; ++Test)
      First += Test->Cases;
    if (FlagValue->second >= First && FlagValue->second < First + Test->Cases)
      return Tested->Targets[FlagValue->second];
    return ++Test == Tested->Tests.end() ? Tested->Targets.back() : Test->Block;
  }

  /// If To is a target of a multiplexer of that round, sets the flag and
  /// returns the multiplexer. Otherwise returns To.
  Node enter(size_t RoundNumber, Node To) {
    auto It = Multiplexed[RoundNumber].find(To);
    if (It == Multiplexed[RoundNumber].end())
      return To;
    auto [Entry, Value] = It->second;
    MultiplexerFlags[Entry] = Value;
    return Entry;
  }

  /// The node that the edge leads to after all rounds.
  Node redirect(Node From, Node To) {
    for (size_t RoundNumber = AddedNodes[From].FirstRound;
         RoundNumber < Multiplexed.size(); ++RoundNumber) {
      if (Planned.Rounds[RoundNumber].Direct.count({From, To}) != 0)
        continue;
      auto It = Forwarded.find({From, To});
      bool IsForwarded = It != Forwarded.end() &&
                         AddedNodes[It->second].FirstRound == RoundNumber + 1;
      To = IsForwarded ? It->second : enter(RoundNumber, To);
    }
    return To;
  }

  const Plan &Planned;
  const Problem &Input;
  Table<Node, AddedNode> AddedNodes;
  /// For each round, the multiplexer and the flag of each target.
  std::vector<std::map<Node, std::pair<Node, uint32_t>>> Multiplexed;
  std::map<std::pair<Node, Node>, Node> Forwarded;
  Table<Node, BlockIndex> BranchAt;
  std::optional<uint32_t> Flag;
  std::map<Node, uint32_t> MultiplexerFlags;
};

} // namespace

std::optional<std::string> walkEveryEdge(const Plan &Planned,
                                         const Problem &Input) {
  return Walker(Planned, Input).run();
}

} // namespace structurize::test
