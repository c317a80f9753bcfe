// Follows the results of subgroup operations forward, through operands, phis,
// variables, calls and branches, to the branches that leave a loop. A second
// pass adds what comes round from the iteration before.
//
//      for (;;) if (first(k) == k) { work; break; }
//      do if (first(k) == k) { work; done = true; } while (!done);
//
// In the first the work follows the exit, and in the second it precedes it.

#include "lift/Waterfalls.h"

#include "engine/graph/Cycles.h"
#include "engine/graph/Dominators.h"
#include "ir/Instructions.h"
#include "meaning/Operations.h"
#include "support/Limits.h"

namespace structurize {
namespace {

using engine::Waterfall;

/// What a value has to do with exchanges. Its cycles are around one block, so
/// the greater of two is the inner.
struct Origin {
  /// The innermost cycle with an exchange that it depends on, in this iteration
  /// and in any.
  CycleIndex Now = NoCycle;
  CycleIndex Ever = NoCycle;
  /// Whether the lanes of one iteration may differ in it.
  bool Varies = false;
  /// Whether it tells which lanes have done their work.
  bool AfterWork = false;

  void add(const Origin &Other) {
    Now = std::max(Now, Other.Now);
    Ever = std::max(Ever, Other.Ever);
    Varies |= Other.Varies;
    AfterWork |= Other.AfterWork;
  }
};

bool isIdle(Operation &Inst) {
  return isa<LabelOp>(Inst) || isNonSemantic(&Inst) || isGlobal(&Inst) ||
         isa<spirv::BranchOp, spirv::ReturnOp>(Inst);
}

Value variableOf(Value Pointer) {
  while (Operation *Chain = Pointer.getDefiningOp()) {
    if (Chain->getNumOperands() == 0 || !isAccessChain(opcodeOf(Chain)))
      break;
    Pointer = Chain->getOperand(0);
  }
  return Pointer;
}

bool isLocalVariable(Value V) {
  return V.getDefiningOp() && isVariable(opcodeOf(V.getDefiningOp()));
}

bool isStore(Operation &Inst) {
  return opcodeOf(&Inst) == Op::OpStore && Inst.getNumOperands() > 1;
}

/// False if an arm only works out a condition or sets a flag.
bool doesWork(Block &Arm) {
  auto IsData = [&](Value V) {
    return V.getParentBlock() == &Arm && !V.getType().isInteger(1) &&
           !constantOf(V);
  };
  return llvm::any_of(Arm, [&](Operation &Inst) {
    if (isStore(Inst))
      return IsData(Inst.getOperand(1)) ||
             !isLocalVariable(variableOf(Inst.getOperand(0)));
    if (isa<spirv::BranchOp>(Inst))
      return llvm::any_of(Inst.getOperands(), IsData);
    return !isIdle(Inst) && Inst.use_empty();
  });
}

class Tracer {
public:
  Tracer(const BlockTable &Blocks, TargetInterface &Target,
         const CalleeTable &Callees, const RegionUniformity &Memory,
         engine::Problem &Input)
      : Blocks(Blocks), Target(Target), Callees(Callees), Memory(Memory),
        Input(Input), Graph(Input.Graph), Cycles(Graph, limits::Nesting),
        Dominators(dominatorTree(Graph)), Numbers(numbersOf(Blocks)),
        Controls(Graph.size()) {}

  void run() {
    for (int Pass = 0; Pass < 2; ++Pass) {
      for (Node Next : Blocks.keys())
        trace(Next);
      StoredNow.clear();
      LeftByCallees.Now = LeftForCallees.Now = NoCycle;
    }
  }

private:
  Origin seenHere(Origin Own) const {
    Own.AfterWork &= Cycles.nest().encloses(Own.Ever, Here);
    for (CycleIndex *Cycle : {&Own.Now, &Own.Ever})
      *Cycle = Cycles.nest().commonAncestor(*Cycle, Here);
    return Own;
  }
  Origin of(Value V) const {
    Operation *Source = V.getDefiningOp();
    bool IsFixed = Source && (isGlobal(Source) || isLocalVariable(V) ||
                              Source->hasTrait<mlir::OpTrait::ConstantLike>());
    return seenHere(Origins.lookup_or(V, Origin{.Varies = !IsFixed}));
  }
  bool takesTurns(const Origin &Test) const {
    return Here != NoCycle && Test.Now == Here && Test.Varies;
  }

  /// Each variable with each cycle whose exchanges it may hold, and those
  /// around.
  using Marks = DenseSet<std::pair<Value, CycleIndex>>;

  void store(Value Variable, const Origin &Own) {
    Origins[Variable].AfterWork |= Own.AfterWork;
    Varying[Variable] |= Own.Varies || !isLocalVariable(Variable);
    for (auto [Into, Cycle] :
         {std::pair(&StoredNow, Own.Now), std::pair(&StoredEver, Own.Ever)})
      while (Cycle != NoCycle && Into->insert({Variable, Cycle}).second)
        Cycle = Cycles.nest().parent(Cycle);
  }

  Origin load(Value Variable) const {
    auto Innermost = [&](const Marks &From) {
      auto Lacks = [&](CycleIndex Cycle) {
        return Cycle != NoCycle && !From.contains({Variable, Cycle});
      };
      return Lacks(Here)
                 ? Cycles.nest().parent(Cycles.nest().topmost(Here, Lacks))
                 : Here;
    };
    return {Innermost(StoredNow), Innermost(StoredEver),
            Varying.lookup_or(Variable, true), of(Variable).AfterWork};
  }

  /// Forgets the cycles that have been left, so that Summary keeps to those
  /// around one block.
  void leave(Origin &Summary, const Origin &Stored) const {
    if (Stored.Ever == NoCycle)
      return;
    Summary = seenHere(Summary);
    Summary.add({Stored.Now, Stored.Ever, true});
  }

  /// A callee may read and write the variables that it is passed, and all
  /// private ones.
  void traceCall(Operation &Call, Origin &Result) {
    auto Variables =
        llvm::make_filter_range(Call.getOperands(), isLocalVariable);
    for (Value Variable : Variables)
      Result.add(load(Variable));
    Result.add(seenHere(LeftForCallees));
    Result.add(seenHere(LeftByCallees));
    if (Callees.reachedBy(&Call).has(Convergence::Exchanges))
      Result = {Here, Here};
    Result.Varies = true;
    for (Value Variable : Variables)
      store(Variable, Result);
    leave(LeftByCallees, Result);
  }

  void trace(Operation &Inst, const Origin &Control) {
    Op Opcode = opcodeOf(&Inst);
    Origin Own;
    for (Value Operand : Inst.getOperands())
      Own.add(of(Operand));
    if (isStore(Inst)) {
      Value Variable = variableOf(Inst.getOperand(0));
      Own.add(Control);
      store(Variable, Own);
      if (Memory.isPrivate(Variable))
        leave(LeftForCallees, Own);
    } else if (Opcode == Op::OpLoad && Inst.getNumOperands() != 0) {
      Value Variable = variableOf(Inst.getOperand(0));
      Own.add(load(Variable));
      if (Memory.isPrivate(Variable))
        Own.add(seenHere(LeftByCallees));
    } else if (Opcode == Op::OpFunctionCall ||
               isa<mlir::CallOpInterface>(Inst)) {
      traceCall(Inst, Own);
    } else if (Inst.getNumResults() != 0 &&
               Callees.reachedBy(&Inst).has(Convergence::Exchanges)) {
      Variation Varies = variationOf(&Inst);
      Own = {Here, Here,
             Varies == Variation::Anything ||
                 (Varies == Variation::Operands && Own.Varies)};
    } else if (isEqualityTest(&Inst)) {
      // Many a plain loop ends by what earlier iterations summed up. Only a
      // comparison for equality picks lanes by such a value.
      Own.Now = Own.Ever;
    }
    // A load varies as far as its variable does.
    Own.Varies |=
        Opcode != Op::OpLoad && variationOf(&Inst) == Variation::Anything;
    for (Value Result : Inst.getResults())
      if (!isVariable(Opcode) && !isGlobal(&Inst) &&
          !Inst.hasTrait<mlir::OpTrait::ConstantLike>())
        Origins[Result] = Own;
  }

  void trace(Node At) {
    Here = Cycles.innermost(At);
    if (Graph.predecessors(At).size() > 1)
      Controls[At] = Controls[Dominators.parent(At)];
    Origin Control = seenHere(Controls[At]);
    for (Operation &Inst : Blocks[At]->without_terminator())
      trace(Inst, Control);

    Operation *Branch = &Blocks[At]->back();
    if (Branch->getNumSuccessors() == 0)
      return;
    Origin Tested =
        Branch->getNumSuccessors() > 1 ? of(Branch->getOperand(0)) : Origin();
    bool Picks = takesTurns(Tested);
    if (Picks)
      Control.add(Tested);
    auto Stays = [&](Node To) { return Cycles.contains(Here, To); };
    if (!llvm::all_of(Graph.successors(At), Stays)) {
      if (takesTurns(Control))
        Input.Blocks[At].EndsWaterfall = Tested.AfterWork || !leadsToWork(At)
                                             ? Waterfall::AfterWork
                                             : Waterfall::BeforeWork;
    } else if (Picks && hasWorkingArm(At)) {
      Control.AfterWork = true;
      noteWorkUnder(Branch->getOperand(0));
    }
    passOn(At, Control);
  }

  bool hasWorkingArm(Node At) const {
    return llvm::any_of(Graph.successors(At), [&](Node To) {
      return Graph.predecessors(To).size() == 1 && doesWork(*Blocks[To]);
    });
  }

  /// A later branch on the same condition is taken by the lanes that worked.
  void noteWorkUnder(Value Condition) {
    Origins[Condition].AfterWork = true;
    if (Operation *Load = Condition.getDefiningOp();
        Load && opcodeOf(Load) == Op::OpLoad && Load->getNumOperands() != 0)
      Origins[variableOf(Load->getOperand(0))].AfterWork = true;
  }

  /// False for a bare break. Work that starts with a loop has an idle first
  /// block too.
  bool leadsToWork(Node At) const {
    auto StartsLoop = [&](Node To) {
      auto Hint = Input.Blocks[To].Hint.Is;
      return To > At &&
             (Cycles.isEntry(To) || Hint == engine::MergeHint::Kind::Loop);
    };
    return llvm::any_of(Graph.successors(At), [&](Node To) {
      return !Cycles.contains(Here, To) && Graph.predecessors(To).size() == 1 &&
             (!llvm::all_of(*Blocks[To], isIdle) ||
              llvm::any_of(Graph.successors(To), StartsLoop));
    });
  }

  void passOn(Node At, const Origin &Control) {
    for (Node To : Graph.successors(At))
      if (Graph.predecessors(To).size() == 1)
        Controls[To] = Control;
    for (const Jump &Edge : Target.getJumps(&Blocks[At]->back())) {
      bool GoesBack = Numbers.at(Edge.Target) <= At;
      for (auto [Phi, Passed] :
           llvm::zip(Edge.Target->getArguments(), Edge.Arguments)) {
        Origin Joined = of(Passed);
        Joined.add(Control);
        Origins[Phi].add({GoesBack ? NoCycle : Joined.Now, Joined.Ever, true,
                          Joined.AfterWork});
      }
    }
  }

  const BlockTable &Blocks;
  TargetInterface &Target;
  const CalleeTable &Callees;
  const RegionUniformity &Memory;
  engine::Problem &Input;
  const Digraph &Graph;
  CycleForest Cycles;
  Tree Dominators;
  DenseMap<Block *, Node> Numbers;
  /// The innermost cycle of the block being traced.
  CycleIndex Here = NoCycle;
  /// By block, the tests by which lanes take turns to get there.
  Table<Node, Origin> Controls;
  DenseMap<Value, Origin> Origins;
  Marks StoredNow;
  Marks StoredEver;
  DenseMap<Value, bool> Varying;
  /// What private variables may hold, summed over all of them.
  Origin LeftByCallees;
  Origin LeftForCallees;
};

} // namespace

void markWaterfalls(const BlockTable &Blocks, TargetInterface &Target,
                    const CalleeTable &Callees, const RegionUniformity &Memory,
                    engine::Problem &Input) {
  if (llvm::any_of(Input.Blocks, [](const engine::BlockFacts &Facts) {
        return Facts.Lanes.SeesOthers || Facts.Lanes.GathersAll;
      }))
    Tracer(Blocks, Target, Callees, Memory, Input).run();
}

} // namespace structurize
