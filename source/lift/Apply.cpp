// Builds the blocks and branches of a plan. The multiplexers come first (see
// ApplyRound.cpp); this file does the rest.
//
// In a plan, an edge of the input may pass through added blocks, such as the
// merge block of a construct that it leaves. Its operands have to travel along.
// Where several edges meet at an added block, the operands become arguments of
// that block, called slots (see Slots.h). If those edges are bound for
// different blocks, it also takes a flag, which a later block tests:
//
//      P: jump A(x)              P: jump J(0, x)
//      Q: jump B(y)      =>      Q: jump J(1, y)
//                                J(flag, slot): jump T
//                                T: branch flag == 0, A(slot), B(slot)
//
// A block with one predecessor, such as T, needs no arguments, since the values
// of that predecessor dominate it.
//
// Only a loop's back edge goes to an earlier block, and it brings nothing new:
// its lanes are bound for the same block as those that enter the loop. So one
// pass in layout order knows, by the time it gets to an added block, which
// slots arrive there and whether all lanes have one destination. It gives the
// block its arguments. A second pass then builds the branches that pass them.

#include "lift/Apply.h"

#include "lift/ApplyRound.h"

namespace structurize {
namespace {

using engine::BlockIndex;
using engine::Edge;
using engine::PlannedBlock;
using engine::Terminator;

/// The values that the lanes on an edge, or in a block, carry with them.
struct LaneValues {
  /// The node that they are all bound for. If it is NoNode, Flag names it.
  Node Destination = NoNode;
  Value Flag;
  SlotValues Values;
};

/// The state of an added block, which holds no code of the input. For any other
/// block only Carried is used, and only if its branch is folded into selects.
struct BlockState {
  unsigned NumPredecessors = 0;
  /// Whether an earlier block has sent it values yet.
  bool IsReached = false;
  /// What its terminator has to pass on.
  LaneValues Carried;
  /// The slot of each of its arguments, after the flag if it takes one.
  SmallVector<Slot, 4> Slots;
};

class PlanApplier {
public:
  PlanApplier(const engine::Plan &Planned, const BlockTable &Nodes,
              SlotTable &Slots, TargetInterface &Target)
      : Planned(Planned), PlanBlocks(Planned.Blocks), Nodes(Nodes),
        Target(Target), Slots(Slots),
        Builder(Target.addedLocation().getContext()),
        States(PlanBlocks.size()) {}

  void run() {
    countPredecessors();
    findLastTests();
    layOutBlocks();
    for (BlockIndex At : PlanBlocks.keys()) {
      addArguments(At);
      if (PlanBlocks[At].EndsIn == Terminator::Select)
        foldIntoSelects(At);
      sendToAddedBlocks(At);
    }
    for (BlockIndex At : PlanBlocks.keys())
      buildTerminator(At);
    for (BlockIndex At : PlanBlocks.keys())
      if (PlanBlocks[At].Heads != engine::Construct::None)
        declare(At);
  }

private:
  bool hasCode(BlockIndex At) const { return PlanBlocks[At].CodeOf != NoNode; }

  void countPredecessors() {
    for (const PlannedBlock &From : PlanBlocks)
      for (const Edge &Out : From.Edges)
        States[Out.To].NumPredecessors += hasCode(Out.To) ? 0 : 1;
  }

  void findLastTests() {
    for (BlockIndex At : PlanBlocks.keys())
      if (PlanBlocks[At].EndsIn == Terminator::Dispatch)
        for (const Edge &Out : PlanBlocks[At].Edges)
          if (Out.Destination != NoNode)
            for (Slot Needed : Slots.slotsOf(Nodes[Out.Destination]))
              LastTestOfSlot[Needed] = At;
  }

  void layOutBlocks() {
    Region &Body = *Nodes[FirstNode]->getParent();
    for (BlockIndex At : PlanBlocks.keys()) {
      Node CodeOf = PlanBlocks[At].CodeOf;
      Node BranchOf = PlanBlocks[At].BranchOf;
      Block *B = CodeOf == NoNode ? new Block : Nodes[CodeOf];
      if (B->getParent())
        Body.getBlocks().remove(B);
      Body.push_back(B);
      Blocks.add(B);
      if (BranchOf != NoNode && BranchOf != CodeOf)
        Target.moveTerminator(*Nodes[BranchOf], *B);
    }
  }

  /// Gives an added join an argument for each slot that arrives there, and one
  /// for the flag unless all its lanes have one destination.
  void addArguments(BlockIndex At) {
    BlockState &State = States[At];
    if (State.NumPredecessors < 2)
      return State.Slots.clear();
    if (State.Carried.Destination == NoNode)
      State.Carried.Flag =
          Blocks[At]->addArgument(Target.flagType(), Target.addedLocation());
    State.Carried.Values = Slots.addArguments(Blocks[At], State.Slots);
  }

  /// Erases the branch that ends a block, and computes with selects the flag
  /// and the slots of whichever edge it would have taken.
  void foldIntoSelects(BlockIndex At) {
    Operation *Branch = &Blocks[At]->back();
    Jumps Edges = distinctJumps(Branch);
    Span<Node> Next = Planned.Graph.successors(PlanBlocks[At].BranchOf);
    Builder.setInsertionPoint(Branch);
    // Start with the default or the false edge, which has no test of its own.
    unsigned Otherwise = Target.isSwitch(Branch) ? 0 : 1;
    LaneValues &Carried = States[At].Carried = {
        NoNode, flagFor({Next[Otherwise]}), Slots.fill(Edges[Otherwise])};
    for (unsigned Number : llvm::seq<unsigned>(Edges.size())) {
      if (Number == Otherwise)
        continue;
      Value IsTaken = Target.createEdgeTest(Builder, Branch, Number);
      auto Choose = [&](Value True, Value False) {
        return Target.createSelect(Builder, IsTaken, True, False);
      };
      Carried.Flag = Choose(flagFor({Next[Number]}), Carried.Flag);
      Carried.Values =
          SlotTable::combine(Slots.fill(Edges[Number]), Carried.Values, Choose);
    }
    Target.eraseBranch(Branch);
  }

  /// Records in the added blocks after At what the edges from At bring them.
  void sendToAddedBlocks(BlockIndex At) {
    auto EntersAdded = [&](const Edge &Out) {
      return Out.To > At && !hasCode(Out.To);
    };
    if (llvm::none_of(PlanBlocks[At].Edges, EntersAdded))
      return;
    for (auto [Out, Arriving] :
         llvm::zip(PlanBlocks[At].Edges, valuesOnEdges(At))) {
      if (!EntersAdded(Out))
        continue;
      BlockState &Successor = States[Out.To];
      if (!std::exchange(Successor.IsReached, true))
        Successor.Carried = Arriving;
      else if (Successor.Carried.Destination != Arriving.Destination)
        Successor.Carried.Destination = NoNode;
      llvm::append_range(Successor.Slots,
                         llvm::make_first_range(Arriving.Values));
    }
  }

  /// Returns one jump for each distinct successor, which is the order of the
  /// block's edges in the plan.
  Jumps distinctJumps(Operation *Branch) {
    Jumps Edges = Target.getJumps(Branch);
    llvm::SmallPtrSet<Block *, 4> Seen;
    llvm::erase_if(
        Edges, [&](const Jump &J) { return !Seen.insert(J.Target).second; });
    return Edges;
  }

  /// Returns what travels along each of the block's edges. Both passes need
  /// this, but computing it twice is cheaper than storing it for every edge.
  SmallVector<LaneValues, 2> valuesOnEdges(BlockIndex At) {
    const PlannedBlock &From = PlanBlocks[At];
    SmallVector<LaneValues, 2> PerEdge;
    if (From.EndsIn == Terminator::Original) {
      for (auto [Out, InputEdge] :
           llvm::zip_equal(From.Edges, distinctJumps(&Blocks[At]->back()))) {
        assert(InputEdge.Target == Nodes[Out.Destination] &&
               "the plan was made for this graph");
        PerEdge.push_back({Out.Destination, {}, Slots.fill(InputEdge)});
      }
      return PerEdge;
    }
    const LaneValues &Carried = States[At].Carried;
    for (const Edge &Out : From.Edges) {
      LaneValues &Passed = PerEdge.emplace_back(Carried);
      // The lanes that a test lets through need only the slots of the targets
      // of later tests. Otherwise each test in a long row would pass on the
      // slots of all the tests before it.
      if (Out.Destination == NoNode && From.EndsIn == Terminator::Dispatch)
        llvm::erase_if(Passed.Values, [&](const auto &Entry) {
          return LastTestOfSlot.lookup(Entry.first) <= At;
        });
      if (Out.Destination == NoNode || Out.Destination == Carried.Destination)
        continue;
      // This edge singles out one destination, so only its slots matter.
      Passed.Destination = Out.Destination;
      SmallVector<Slot, 4> NeededSlots = Slots.slotsOf(Nodes[Out.Destination]);
      llvm::sort(NeededSlots);
      llvm::erase_if(Passed.Values, [&](const auto &Entry) {
        return !llvm::binary_search(NeededSlots, Entry.first);
      });
    }
    return PerEdge;
  }

  Value flagFor(const LaneValues &Passed) {
    if (Passed.Destination == NoNode)
      return Passed.Flag ? Passed.Flag : Target.unused(Target.flagType());
    return Target.flag(Planned.Flags[Passed.Destination]);
  }

  Jump jumpFor(const Edge &Out, const LaneValues &Passed) {
    Jump Result{Blocks[Out.To], {}};
    const BlockState &Successor = States[Out.To];
    if (hasCode(Out.To)) {
      Slots.read(Passed.Values, Slots.slotsOf(Result.Target), Result.Arguments);
      return Result;
    }
    if (Successor.NumPredecessors > 1 &&
        Successor.Carried.Destination == NoNode)
      Result.Arguments.push_back(flagFor(Passed));
    Slots.read(Passed.Values, Successor.Slots, Result.Arguments);
    return Result;
  }

  void buildTerminator(BlockIndex At) {
    const PlannedBlock &From = PlanBlocks[At];
    Jumps Edges;
    SmallVector<BlockIndex> Places;
    SmallVector<Value> Tested;
    for (auto [Out, Passed] : llvm::zip(From.Edges, valuesOnEdges(At))) {
      Edges.push_back(jumpFor(Out, Passed));
      Places.push_back(Out.To);
      if (&Out != &From.Edges.back() && From.EndsIn == Terminator::Dispatch)
        Tested.push_back(flagFor(Passed));
    }
    Builder.setInsertionPointToEnd(Blocks[At]);
    switch (From.EndsIn) {
    case Terminator::Original:
      if (!Edges.empty())
        Target.redirect(&Blocks[At]->back(), Edges, Places);
      return;
    case Terminator::Select:
    case Terminator::Jump:
      return Target.createJump(Builder, Target.addedLocation(), Edges[0]);
    case Terminator::Dispatch:
      return Target.createFlagTest(Builder, States[At].Carried.Flag, Tested,
                                   Edges);
    case Terminator::OneCaseSwitch:
      return Target.createFlagSwitch(Builder, Target.flag(0), {}, Edges);
    case Terminator::Unreachable:
      return Target.createUnreachable(Builder);
    }
  }

  void declare(BlockIndex At) {
    const PlannedBlock &Header = PlanBlocks[At];
    bool IsLoop = Header.Heads == engine::Construct::Loop;
    Target.declareConstruct(Blocks[At],
                            {IsLoop, Blocks[Header.Merge],
                             IsLoop ? Blocks[Header.Continue] : nullptr},
                            Header.HintOf == NoNode ? nullptr
                                                    : Nodes[Header.HintOf]);
  }

  const engine::Plan &Planned;
  const engine::PlannedBlocks &PlanBlocks;
  /// The block of each node of Planned.Graph.
  const BlockTable &Nodes;
  TargetInterface &Target;
  SlotTable &Slots;
  OpBuilder Builder;
  /// The block of each entry of PlanBlocks.
  Table<BlockIndex, Block *> Blocks;
  Table<BlockIndex, BlockState> States;
  /// For each slot, the last flag test with an edge to a node that needs it.
  DenseMap<Slot, BlockIndex> LastTestOfSlot;
};

} // namespace

Error applyPlan(const engine::Plan &Planned, BlockTable Blocks,
                TargetInterface &Target) {
  assert(Planned.Entry == FirstNode && "nothing branches to a region's entry");
  assert(Blocks.size() <= Planned.Graph.size() && "each block is a node");
  SlotTable Slots(Target);
  Blocks.resize(Planned.Graph.size());
  for (const engine::Round &Round : Planned.Rounds)
    if (Error E = applyRound(Round, Blocks, Slots, Target))
      return E;
  PlanApplier(Planned, Blocks, Slots, Target).run();
  return Error::success();
}

} // namespace structurize
