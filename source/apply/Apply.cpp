// Walks a plan's blocks in order, and gives each its arguments and its branch.
// An edge of the input may now pass added blocks on its way. Its operands go
// along in slots, and where edges for different blocks meet, so does a flag.
//
//      P       Q          P          Q
//      |x      |y          \ 0, x   / 1, y
//      v       v     =>     v      v
//     A(a)    B(b)        J(flag, slot) -> ... -> test flag -> A(slot), B(slot)

#include "apply/Apply.h"

#include "apply/Multiplex.h"

namespace structurize {
namespace {

using engine::BlockIndex;
using engine::Edge;
using engine::PlannedBlock;
using engine::Terminator;

/// What the lanes on an edge, or in an added block, have with them.
struct Operands {
  /// The node that they are bound for. If NoNode, Flag names it.
  Node Destination = NoNode;
  Value Flag;
  SlotValues Values;
};

/// What is known of a planned block without code.
struct AddedBlock {
  unsigned Predecessors = 0;
  bool IsReached = false;
  Operands Held;
  /// Those of its arguments, after the flag if it takes one.
  SmallVector<Slot, 4> Slots;
};

class Applier {
public:
  Applier(const engine::Plan &Planned, const BlockTable &Nodes,
          SlotTable &Slots, TargetInterface &Target)
      : Planned(Planned), Plan(Planned.Blocks), Nodes(Nodes), Target(Target),
        Slots(Slots), Builder(Target.addedLocation().getContext()),
        Added(Plan.size()) {}

  void run() {
    countPredecessors();
    findLastTests();
    layOutBlocks();
    // A block's operands are known once all earlier blocks have sent theirs,
    // and its jumps can be made once all blocks have their arguments.
    for (BlockIndex At : Plan.keys()) {
      addArguments(At);
      if (Plan[At].EndsIn == Terminator::Select)
        select(At);
      announce(At);
    }
    for (BlockIndex At : Plan.keys())
      terminate(At);
    for (BlockIndex At : Plan.keys())
      if (Plan[At].Heads != engine::Construct::None)
        declare(At);
  }

private:
  bool hasCode(BlockIndex At) const { return Plan[At].CodeOf != NoNode; }

  void countPredecessors() {
    for (const PlannedBlock &From : Plan)
      for (const Edge &Out : From.Edges)
        Added[Out.To].Predecessors += hasCode(Out.To) ? 0 : 1;
  }

  void findLastTests() {
    for (BlockIndex At : Plan.keys())
      if (Plan[At].EndsIn == Terminator::Dispatch)
        for (const Edge &Out : Plan[At].Edges)
          if (Out.Destination != NoNode)
            for (Slot Needed : Slots.slotsOf(Nodes[Out.Destination]))
              LastTest[Needed] = At;
  }

  void layOutBlocks() {
    Region &Body = *Nodes[FirstNode]->getParent();
    for (const PlannedBlock &Own : Plan) {
      Block *B = Own.CodeOf == NoNode ? new Block : Nodes[Own.CodeOf];
      if (B->getParent())
        Body.getBlocks().remove(B);
      Body.push_back(B);
      Blocks.add(B);
      if (Own.BranchOf != NoNode && Own.BranchOf != Own.CodeOf)
        Target.moveTerminator(*Nodes[Own.BranchOf], *B);
    }
  }

  void addArguments(BlockIndex At) {
    AddedBlock &Own = Added[At];
    if (Own.Predecessors < 2)
      return Own.Slots.clear();
    if (Own.Held.Destination == NoNode)
      Own.Held.Flag =
          Blocks[At]->addArgument(Target.flagType(), Target.addedLocation());
    Own.Held.Values = Slots.addArguments(Blocks[At], Own.Slots);
  }

  /// Replaces a branch with the operands for whichever edge it takes.
  void select(BlockIndex At) {
    Operation *Branch = &Blocks[At]->back();
    Jumps Edges = distinctJumps(Branch);
    Span<Node> Next = Planned.Graph.successors(Plan[At].BranchOf);
    Builder.setInsertionPoint(Branch);
    // The edge that is taken when no test holds.
    unsigned Otherwise = Target.isSwitch(Branch) ? 0 : 1;
    Operands &Held = Added[At].Held = {NoNode, flagFor({Next[Otherwise]}),
                                       Slots.fill(Edges[Otherwise])};
    for (unsigned Number : llvm::seq<unsigned>(Edges.size())) {
      if (Number == Otherwise)
        continue;
      Value Taken = Target.createEdgeTest(Builder, Branch, Number);
      auto Choose = [&](Value True, Value False) {
        return Target.createSelect(Builder, Taken, True, False);
      };
      Held.Flag = Choose(flagFor({Next[Number]}), Held.Flag);
      Held.Values =
          SlotTable::combine(Slots.fill(Edges[Number]), Held.Values, Choose);
    }
    Branch->erase();
  }

  /// Tells the added blocks ahead of a block what it sends them.
  void announce(BlockIndex At) {
    auto EntersAdded = [&](const Edge &Out) {
      return Out.To > At && !hasCode(Out.To);
    };
    if (llvm::none_of(Plan[At].Edges, EntersAdded))
      return;
    for (auto [Out, Arriving] : llvm::zip(Plan[At].Edges, operandsOf(At))) {
      if (!EntersAdded(Out))
        continue;
      AddedBlock &There = Added[Out.To];
      if (!std::exchange(There.IsReached, true))
        There.Held = Arriving;
      else if (There.Held.Destination != Arriving.Destination)
        There.Held.Destination = NoNode;
      llvm::append_range(There.Slots, llvm::make_first_range(Arriving.Values));
    }
  }

  /// One jump for each distinct target, in the order of the plan's edges.
  Jumps distinctJumps(Operation *Branch) {
    Jumps Edges = Target.getJumps(Branch);
    llvm::SmallPtrSet<Block *, 4> Seen;
    llvm::erase_if(
        Edges, [&](const Jump &J) { return !Seen.insert(J.Target).second; });
    return Edges;
  }

  /// For each edge of the block. Not stored, which would cost more memory than
  /// working it out twice costs time.
  SmallVector<Operands, 2> operandsOf(BlockIndex At) {
    const PlannedBlock &Own = Plan[At];
    SmallVector<Operands, 2> Each;
    if (Own.EndsIn == Terminator::Original) {
      for (auto [Out, Taken] :
           llvm::zip_equal(Own.Edges, distinctJumps(&Blocks[At]->back()))) {
        assert(Taken.Target == Nodes[Out.Destination] &&
               "the plan was made for this graph");
        Each.push_back({Out.Destination, {}, Slots.fill(Taken)});
      }
      return Each;
    }
    const Operands &Held = Added[At].Held;
    for (const Edge &Out : Own.Edges) {
      Operands &Taken = Each.emplace_back(Held);
      // Or a long row of tests would carry the slots of all that it has passed.
      if (Out.Destination == NoNode && Own.EndsIn == Terminator::Dispatch)
        llvm::erase_if(Taken.Values, [&](const auto &Carried) {
          return LastTest.lookup(Carried.first) <= At;
        });
      if (Out.Destination == NoNode || Out.Destination == Held.Destination)
        continue;
      Taken.Destination = Out.Destination;
      SmallVector<Slot, 4> Needed = Slots.slotsOf(Nodes[Out.Destination]);
      llvm::sort(Needed);
      llvm::erase_if(Taken.Values, [&](const auto &Carried) {
        return !llvm::binary_search(Needed, Carried.first);
      });
    }
    return Each;
  }

  Value flagFor(const Operands &Own) {
    if (Own.Destination == NoNode)
      return Own.Flag ? Own.Flag : Target.unused(Target.flagType());
    return Target.flag(Planned.Flags[Own.Destination]);
  }

  Jump jumpFor(const Edge &Out, const Operands &Passed) {
    Jump Made{Blocks[Out.To], {}};
    const AddedBlock &There = Added[Out.To];
    if (hasCode(Out.To)) {
      Slots.read(Passed.Values, Slots.slotsOf(Made.Target), Made.Arguments);
      return Made;
    }
    if (There.Predecessors > 1 && There.Held.Destination == NoNode)
      Made.Arguments.push_back(flagFor(Passed));
    Slots.read(Passed.Values, There.Slots, Made.Arguments);
    return Made;
  }

  void terminate(BlockIndex At) {
    const PlannedBlock &Own = Plan[At];
    Jumps Edges;
    SmallVector<BlockIndex> Places;
    SmallVector<Value> Tested;
    for (auto [Out, Passed] : llvm::zip(Own.Edges, operandsOf(At))) {
      Edges.push_back(jumpFor(Out, Passed));
      Places.push_back(Out.To);
      if (&Out != &Own.Edges.back() && Own.EndsIn == Terminator::Dispatch)
        Tested.push_back(flagFor(Passed));
    }
    Builder.setInsertionPointToEnd(Blocks[At]);
    switch (Own.EndsIn) {
    case Terminator::Original:
      if (!Edges.empty())
        Target.redirect(&Blocks[At]->back(), Edges, Places);
      return;
    case Terminator::Select:
    case Terminator::Jump:
      return Target.createJump(Builder, Target.addedLocation(), Edges[0]);
    case Terminator::Dispatch:
      return Target.createFlagTest(Builder, Added[At].Held.Flag, Tested, Edges);
    case Terminator::OneCaseSwitch:
      return Target.createFlagSwitch(Builder, Target.flag(0), {}, Edges);
    case Terminator::Unreachable:
      return Target.createUnreachable(Builder);
    }
  }

  void declare(BlockIndex Header) {
    const PlannedBlock &Own = Plan[Header];
    bool IsLoop = Own.Heads == engine::Construct::Loop;
    Target.declareConstruct(
        Blocks[Header],
        {IsLoop, Blocks[Own.Merge], IsLoop ? Blocks[Own.Continue] : nullptr},
        Own.HintOf == NoNode ? nullptr : Nodes[Own.HintOf]);
  }

  const engine::Plan &Planned;
  const engine::PlannedBlocks &Plan;
  const BlockTable &Nodes;
  TargetInterface &Target;
  SlotTable &Slots;
  OpBuilder Builder;
  Table<BlockIndex, Block *> Blocks;
  Table<BlockIndex, AddedBlock> Added;
  /// The last dispatch that singles out a node with this slot.
  DenseMap<Slot, BlockIndex> LastTest;
};

} // namespace

DenseMap<Block *, Node> numbersOf(const BlockTable &Blocks) {
  DenseMap<Block *, Node> Numbers(Blocks.size());
  for (Node N : Blocks.keys())
    Numbers[Blocks[N]] = N;
  return Numbers;
}

Digraph graphOf(const BlockTable &Blocks,
                const DenseMap<Block *, Node> &Numbers) {
  std::vector<Arc> Arcs;
  Arcs.reserve(2 * Blocks.size());
  Table<Node, Node> LastSource(Blocks.size(), NoNode);
  for (Node From : Blocks.keys())
    for (Block *Next : Blocks[From]->getSuccessors())
      if (Node To = Numbers.at(Next);
          std::exchange(LastSource[To], From) != From)
        Arcs.push_back({From, To});
  return {Blocks.size(), Arcs};
}

Error applyPlan(const engine::Plan &Planned, BlockTable Blocks,
                TargetInterface &Target) {
  assert(Planned.Entry == FirstNode && "nothing branches to a region's entry");
  SlotTable Slots(Target);
  Blocks.resize(Planned.Graph.size());
  for (const engine::Round &Own : Planned.Rounds)
    if (Error E = applyRound(Own, Blocks, Slots, Target))
      return E;
  Applier(Planned, Blocks, Slots, Target).run();
  return Error::success();
}

} // namespace structurize
