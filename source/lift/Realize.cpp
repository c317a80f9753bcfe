#include "lift/Realize.h"

#include "ir/Instructions.h"
#include "ir/Jumps.h"
#include "lift/Slots.h"
#include "tidy/Tidy.h"

namespace structurize {
namespace {

/// What the lanes in an added block, or on a way to one, have with them.
struct Luggage {
  /// The input block that they are bound for. If NoNode, Flag names it.
  Node Destination = NoNode;
  Value Flag;
  Cargo Values;
};

/// A step without code.
struct Passage {
  unsigned Predecessors = 0;
  bool IsReached = false;
  Luggage Held;
  /// Those of its arguments, after the flag if it takes one.
  SmallVector<Slot, 4> Slots;
};

class Realizer {
public:
  Realizer(FuncOp Function, const NumberedFunction &Numbered,
           const Plan &Planned, ValuePool &Pool)
      : Function(Function), Inputs(Numbered.Blocks),
        Graph(Numbered.Input.Graph), Steps(Planned.Steps), Flags(Planned.Flags),
        Pool(Pool), Table(Function, Pool), Builder(Function.getContext()),
        Passages(Steps.size()) {}

  MergeTable run(const MergeTable &Hints) {
    countPredecessors();
    layOutBlocks();
    // A step's luggage is known once all earlier steps have sent theirs, and
    // its jumps can be made once all steps have their arguments.
    for (StepIndex Index : llvm::seq<StepIndex>(Steps.size())) {
      receive(Index);
      if (Steps[Index].Ends == Step::Ending::Select)
        select(Index);
      announce(Index);
    }
    for (StepIndex Index : llvm::seq<StepIndex>(Steps.size()))
      terminate(Index);
    return declareMerges(Hints);
  }

private:
  void countPredecessors() {
    size_t IntoMultiplexers = 0;
    std::vector<Block *> Rerouted;
    for (const Step &From : Steps)
      for (const Way &Out : From.Ways) {
        if (Steps[Out.To].CodeOf != NoNode)
          continue;
        if (From.Ends == Step::Ending::Select)
          llvm::append_range(Rerouted, Inputs[From.BranchOf]->getSuccessors());
        IntoMultiplexers += ++Passages[Out.To].Predecessors > 1 ? 1 : 0;
        if (From.Ends == Step::Ending::Original)
          Rerouted.push_back(Inputs[Out.Destination]);
      }
    Table.spillIfCrowded(Rerouted, IntoMultiplexers);
  }

  void layOutBlocks() {
    Region &Body = Function.getBody();
    for (const Step &Own : Steps) {
      Block *B = Own.CodeOf == NoNode ? new Block : Inputs[Own.CodeOf];
      if (B->getParent())
        Body.getBlocks().remove(B);
      Body.push_back(B);
      Blocks.push_back(B);
      if (Own.BranchOf != NoNode && Own.BranchOf != Own.CodeOf)
        moveTerminator(*Inputs[Own.BranchOf], *B);
    }
  }

  /// A debug scope or line ends with its block, so the new one repeats them.
  void moveTerminator(Block &From, Block &To) {
    Builder.setInsertionPointToEnd(&To);
    for (auto Markers : {std::pair(DebugOp::Scope, DebugOp::NoScope),
                         std::pair(DebugOp::Line, DebugOp::NoLine)})
      for (Operation &Inst : llvm::reverse(From))
        if (DebugOp Own = debugOpOf(&Inst);
            Own == Markers.first || Own == Markers.second) {
          Builder.clone(Inst)->setLoc(Pool.Added);
          break;
        }
    From.back().moveBefore(&To, To.end());
  }

  /// Tells the passages ahead of a step what it sends them.
  void announce(StepIndex Index) {
    auto EntersPassage = [&](const Way &Out) {
      return Out.To > Index && Steps[Out.To].CodeOf == NoNode;
    };
    if (llvm::none_of(Steps[Index].Ways, EntersPassage))
      return;
    for (auto [Out, Arriving] : llvm::zip(Steps[Index].Ways, pack(Index))) {
      if (!EntersPassage(Out))
        continue;
      Passage &At = Passages[Out.To];
      if (!std::exchange(At.IsReached, true))
        At.Held = Arriving;
      else if (At.Held.Destination != Arriving.Destination)
        At.Held.Destination = NoNode;
      llvm::append_range(At.Slots, llvm::make_first_range(Arriving.Values));
    }
  }

  void receive(StepIndex Index) {
    Passage &Own = Passages[Index];
    if (Own.Predecessors < 2)
      return Own.Slots.clear();
    if (Own.Held.Destination == NoNode)
      Own.Held.Flag = Blocks[Index]->addArgument(Pool.flagType(), Pool.Added);
    Own.Held.Values = Table.addArguments(Blocks[Index], Own.Slots);
  }

  /// Takes the place of a branch with the luggage for whichever way it goes.
  void select(StepIndex Index) {
    Operation *Branch = &Blocks[Index]->back();
    Jumps Edges = getJumps(Branch);
    Cargo IfTrue = Table.load(Edges[0].Target, Edges[0].Arguments);
    Cargo IfFalse = Table.load(Edges[1].Target, Edges[1].Arguments);
    ArrayRef<Node> Targets = Graph.successors(Steps[Index].BranchOf);
    Builder.setInsertionPoint(Branch);
    auto Choose = [&](Value True, Value False) {
      return createSelect(Builder, Pool.Added, Branch->getOperand(0), True,
                          False);
    };
    Passages[Index].Held = {
        NoNode, Choose(flagFor({Targets[0]}), flagFor({Targets[1]})),
        SlotTable::combine(IfTrue, IfFalse, Choose)};
    Branch->erase();
  }

  /// One jump for each distinct target, in the order of the plan's ways.
  static Jumps distinctJumps(Operation *Terminator) {
    Jumps Edges = getJumps(Terminator);
    llvm::SmallPtrSet<Block *, 4> Seen;
    llvm::erase_if(
        Edges, [&](const Jump &J) { return !Seen.insert(J.Target).second; });
    return Edges;
  }

  SmallVector<Luggage, 2> pack(StepIndex Index) {
    const Step &Own = Steps[Index];
    SmallVector<Luggage, 2> Packed;
    if (Own.Ends == Step::Ending::Original) {
      for (auto [Out, Edge] :
           llvm::zip(Own.Ways, distinctJumps(&Blocks[Index]->back())))
        Packed.push_back(
            {Out.Destination, {}, Table.load(Edge.Target, Edge.Arguments)});
      return Packed;
    }
    const Luggage &Held = Passages[Index].Held;
    for (const Way &Out : Own.Ways) {
      Luggage &Taken = Packed.emplace_back(Held);
      if (Out.Destination == NoNode || Out.Destination == Held.Destination)
        continue;
      Taken.Destination = Out.Destination;
      SmallVector<Slot, 4> Needed = Table.slotsOf(Inputs[Out.Destination]);
      llvm::sort(Needed);
      llvm::erase_if(Taken.Values, [&](const auto &Carried) {
        return !llvm::binary_search(Needed, Carried.first);
      });
    }
    return Packed;
  }

  Value flagFor(const Luggage &Own) {
    if (Own.Destination == NoNode)
      return Own.Flag ? Own.Flag : Pool.unused(Pool.flagType());
    return Pool.flag(Flags[Own.Destination]);
  }

  Jump jumpFor(const Way &Out, const Luggage &Packed) {
    Jump Edge{Blocks[Out.To], {}};
    const Passage &There = Passages[Out.To];
    if (Steps[Out.To].CodeOf != NoNode) {
      Table.unload(Packed.Values, Table.slotsOf(Edge.Target), Edge.Arguments);
      return Edge;
    }
    if (There.Predecessors > 1 && There.Held.Destination == NoNode)
      Edge.Arguments.push_back(flagFor(Packed));
    Table.unload(Packed.Values, There.Slots, Edge.Arguments);
    return Edge;
  }

  void terminate(StepIndex Index) {
    const Step &Own = Steps[Index];
    Jumps Edges;
    SmallVector<Value> Tested;
    for (auto [Out, Taken] : llvm::zip(Own.Ways, pack(Index))) {
      Edges.push_back(jumpFor(Out, Taken));
      if (&Out != &Own.Ways.back() && Own.Ends == Step::Ending::Dispatch)
        Tested.push_back(flagFor(Taken));
    }
    Builder.setInsertionPointToEnd(Blocks[Index]);
    switch (Own.Ends) {
    case Step::Ending::Original:
      if (auto Switch = dyn_cast<spirv::SwitchOp>(Blocks[Index]->back()))
        return redirectSwitch(Switch, Own.Ways, Edges);
      if (!Edges.empty())
        setJumps(&Blocks[Index]->back(), Edges);
      return;
    case Step::Ending::Select:
    case Step::Ending::Jump:
    case Step::Ending::Dispatch:
      createDispatch(Builder, Pool.Added, Passages[Index].Held.Flag, Tested,
                     Edges);
      return;
    case Step::Ending::Enter:
      createSwitch(Builder, Pool.Added, Pool.flag(0), {}, Edges);
      return;
    case Step::Ending::Unreachable:
      spirv::UnreachableOp::create(Builder, Pool.Added);
      return;
    }
  }

  /// Lists the cases in layout order, which keeps equal labels adjacent and
  /// puts a case just before the one it falls into.
  void redirectSwitch(spirv::SwitchOp Switch, ArrayRef<Way> Ways,
                      ArrayRef<Jump> Edges) {
    DenseMap<Block *, unsigned> WayTo;
    for (Block *Target : Switch->getSuccessors())
      WayTo.try_emplace(Target, WayTo.size());
    SmallVector<std::pair<unsigned, APInt>> Cases;
    for (auto [Target, Literal] :
         llvm::zip(Switch.getTargets(), caseLiterals(Switch)))
      Cases.emplace_back(WayTo[Target], Literal);
    llvm::sort(Cases, [&](const auto &A, const auto &B) {
      return A.first == B.first ? A.second.ult(B.second)
                                : Ways[A.first].To < Ways[B.first].To;
    });
    Jumps Sorted{Edges[0]};
    for (unsigned Index : llvm::make_first_range(Cases))
      Sorted.push_back(Edges[Index]);
    createSwitch(Builder, Switch.getLoc(), Switch.getSelector(),
                 llvm::to_vector(llvm::make_second_range(Cases)), Sorted);
    Switch.erase();
  }

  MergeTable declareMerges(const MergeTable &Hints) {
    MergeTable Merges(llvm::count_if(
        Steps, [](const Step &Own) { return Own.Is != Step::Heads::Nothing; }));
    DenseSet<Id> Revived{0};
    auto KeepLabel = [&](Block *B, Id Label) {
      if (B && B->hasNoPredecessors() && Revived.insert(Label).second) {
        Builder.setInsertionPointToStart(B);
        LabelOp::create(Builder, Pool.Added, static_cast<int32_t>(Label));
      }
    };
    for (auto [Own, Header] : llvm::zip(Steps, Blocks)) {
      if (Own.Is == Step::Heads::Nothing)
        continue;
      MergeInstruction &Declared = Merges[Header];
      Declared.IsLoop = Own.Is == Step::Heads::Loop;
      Declared.Merge = Blocks[Own.Merge];
      Declared.Continue = Declared.IsLoop ? Blocks[Own.Continue] : nullptr;
      auto Hint =
          Hints.find(Own.HintOf == NoNode ? nullptr : Inputs[Own.HintOf]);
      if (Hint == Hints.end() || Hint->second.IsLoop != Declared.IsLoop)
        continue;
      Declared.Control = Hint->second.Control;
      KeepLabel(Declared.Merge, Hint->second.DeadMerge);
      KeepLabel(Declared.Continue, Hint->second.DeadContinue);
    }
    return Merges;
  }

  FuncOp Function;
  ArrayRef<Block *> Inputs;
  const Digraph &Graph;
  ArrayRef<Step> Steps;
  ArrayRef<uint32_t> Flags;
  ValuePool &Pool;
  SlotTable Table;
  OpBuilder Builder;
  std::vector<Block *> Blocks;
  std::vector<Passage> Passages;
};

} // namespace

MergeTable realizePlan(FuncOp Function, const NumberedFunction &Numbered,
                       const Plan &Planned, const MergeTable &Hints,
                       ValuePool &Pool) {
  return Realizer(Function, Numbered, Planned, Pool).run(Hints);
}

} // namespace structurize
