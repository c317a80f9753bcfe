// A waterfall loop comes in two shapes, where first() gives every lane the
// value of the first active one:
//
//      for (;;) if (first(k) == k) { work; break; }
//      do if (first(k) == k) { work; done = true; } while (!done);
//
// In the first, the work is not part of the cycle: it follows the exit branch,
// just as the code after the loop does. In the second, it precedes the exit.
// The engine has to know of either, or it would take all that follows a loop's
// only exit to be after the loop.
//
// An exchange is an operation that gives a lane values from other lanes, as
// first() does. We take an exit for a waterfall's if it depends on an exchange
// in the same iteration of its cycle, and the lanes may differ in it. To find
// those, the results of exchanges are followed forward through operands, phis,
// variables and calls, and through the branches that they decide. Above, `done`
// depends on first(k) only by way of such a branch.
//
// The blocks are visited twice, in reverse postorder. The second pass sees what
// the first has sent round the back edges. This is a heuristic that looks for
// evidence, so it does not go on to a fixed point.

#include "target/spirv/lift/Waterfalls.h"

#include "engine/graph/Cycles.h"
#include "engine/graph/Dominators.h"
#include "spirv/meaning/Operations.h"
#include "support/Limits.h"
#include "target/spirv/ir/Instructions.h"

namespace structurize {
namespace {

using engine::Waterfall;

/// How a value depends on exchanges. The cycles that are compared all hold the
/// current block, so they nest, and the greater index is the inner cycle.
struct Dependence {
  /// The innermost cycle that has an exchange on which the value depends.
  /// ThisIteration counts only the exchanges of the current iteration.
  CycleIndex ThisIteration = NoCycle;
  CycleIndex AnyIteration = NoCycle;
  /// Whether the value may differ between the lanes of one iteration.
  bool Varies = false;
  /// Whether it tells which lanes have done their work, as `done` does.
  bool AfterWork = false;

  void add(const Dependence &Other) {
    ThisIteration = std::max(ThisIteration, Other.ThisIteration);
    AnyIteration = std::max(AnyIteration, Other.AnyIteration);
    Varies |= Other.Varies;
    AfterWork |= Other.AfterWork;
  }
};

/// Returns whether Inst could be part of a bare break or return.
bool isTrivial(Operation &Inst) {
  return isa<LabelOp>(Inst) || isNonSemantic(&Inst) || isGlobal(&Inst) ||
         isa<spirv::BranchOp, spirv::ReturnOp>(Inst);
}

/// Returns the base of a pointer, past all its access chains.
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

/// Returns false if an arm only computes a condition or sets a flag. Work is a
/// store to other than a local variable, data that the arm computes and hands
/// on, or an op without a used result, which must be there for its effect.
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
    return !isTrivial(Inst) && Inst.use_empty();
  });
}

class WaterfallFinder {
public:
  WaterfallFinder(const BlockTable &Blocks, TargetInterface &Target,
                  const CalleeTable &Callees, const RegionUniformity &Analysis,
                  engine::Problem &Input)
      : Blocks(Blocks), Target(Target), Callees(Callees), Analysis(Analysis),
        Input(Input), Graph(Input.Graph), Cycles(Graph, limits::Nesting),
        Dominators(dominatorTree(Graph)), Numbers(numbersOf(Blocks)),
        ControlOfBlock(Graph.size()) {}

  void run() {
    for (int Pass = 0; Pass < 2; ++Pass) {
      for (Node Next : Blocks.keys())
        trace(Next);
      StoredThisIteration.clear();
      StoredByCallees.ThisIteration = StoredForCallees.ThisIteration = NoCycle;
    }
  }

private:
  /// From the current block, an exchange in a cycle that has been left counts
  /// as one of the innermost cycle that holds both.
  Dependence clampToCurrentCycle(Dependence Clamped) const {
    Clamped.AfterWork &=
        Cycles.nest().encloses(Clamped.AnyIteration, CurrentCycle);
    for (CycleIndex *Cycle : {&Clamped.ThisIteration, &Clamped.AnyIteration})
      *Cycle = Cycles.nest().commonAncestor(*Cycle, CurrentCycle);
    return Clamped;
  }
  Dependence dependenceOf(Value V) const {
    Operation *Source = V.getDefiningOp();
    bool IsFixed = Source && (isGlobal(Source) || isLocalVariable(V) ||
                              Source->hasTrait<mlir::OpTrait::ConstantLike>());
    return clampToCurrentCycle(
        Dependences.lookup_or(V, Dependence{.Varies = !IsFixed}));
  }
  /// Returns whether a branch on such a value lets only some lanes through, as
  /// an exchange in this iteration of the current cycle decides.
  bool picksLanes(const Dependence &Test) const {
    return CurrentCycle != NoCycle && Test.ThisIteration == CurrentCycle &&
           Test.Varies;
  }

  /// Pairs a variable with each cycle from whose exchanges it may hold a value,
  /// and with all the cycles around that one.
  using VariableCycles = DenseSet<std::pair<Value, CycleIndex>>;

  void store(Value Variable, const Dependence &Stored) {
    Dependences[Variable].AfterWork |= Stored.AfterWork;
    IsVarying[Variable] |= Stored.Varies || !isLocalVariable(Variable);
    for (auto [Into, Cycle] :
         {std::pair(&StoredThisIteration, Stored.ThisIteration),
          std::pair(&StoredAnyIteration, Stored.AnyIteration)})
      while (Cycle != NoCycle && Into->insert({Variable, Cycle}).second)
        Cycle = Cycles.nest().parent(Cycle);
  }

  /// The result has the innermost cycles around the current block that the
  /// variable is paired with.
  Dependence load(Value Variable) const {
    auto Innermost = [&](const VariableCycles &From) {
      auto Lacks = [&](CycleIndex Cycle) {
        return Cycle != NoCycle && !From.contains({Variable, Cycle});
      };
      return Lacks(CurrentCycle) ? Cycles.nest().parent(Cycles.nest().topmost(
                                       CurrentCycle, Lacks))
                                 : CurrentCycle;
    };
    return {Innermost(StoredThisIteration), Innermost(StoredAnyIteration),
            IsVarying.lookup_or(Variable, /*Default=*/true),
            dependenceOf(Variable).AfterWork};
  }

  /// Adds a stored value to a summary of the private variables. The summary is
  /// clamped first, so that all its cycles hold the current block.
  void addToSummary(Dependence &Summary, const Dependence &Stored) const {
    if (Stored.AnyIteration == NoCycle)
      return;
    Summary = clampToCurrentCycle(Summary);
    Summary.add({Stored.ThisIteration, Stored.AnyIteration, /*Varies=*/true});
  }

  /// A callee may read and write the variables that it is passed, and all
  /// private ones.
  void traceCall(Operation &Call, Dependence &Result) {
    auto Variables =
        llvm::make_filter_range(Call.getOperands(), isLocalVariable);
    for (Value Variable : Variables)
      Result.add(load(Variable));
    Result.add(clampToCurrentCycle(StoredForCallees));
    Result.add(clampToCurrentCycle(StoredByCallees));
    if (Callees.transitiveConvergenceOf(&Call).has(Convergence::Exchanges))
      Result = {CurrentCycle, CurrentCycle};
    Result.Varies = true;
    for (Value Variable : Variables)
      store(Variable, Result);
    addToSummary(StoredByCallees, Result);
  }

  /// Control is the dependence of the branches that lead to Inst.
  void trace(Operation &Inst, const Dependence &Control) {
    Op Opcode = opcodeOf(&Inst);
    Dependence Computed;
    for (Value Operand : Inst.getOperands())
      Computed.add(dependenceOf(Operand));
    if (isStore(Inst)) {
      Value Variable = variableOf(Inst.getOperand(0));
      Computed.add(Control);
      store(Variable, Computed);
      if (Analysis.isPrivate(Variable))
        addToSummary(StoredForCallees, Computed);
    } else if (Opcode == Op::OpLoad && Inst.getNumOperands() != 0) {
      Value Variable = variableOf(Inst.getOperand(0));
      Computed.add(load(Variable));
      if (Analysis.isPrivate(Variable))
        Computed.add(clampToCurrentCycle(StoredByCallees));
    } else if (Opcode == Op::OpFunctionCall ||
               isa<mlir::CallOpInterface>(Inst)) {
      traceCall(Inst, Computed);
    } else if (Inst.getNumResults() != 0 &&
               Callees.transitiveConvergenceOf(&Inst).has(
                   Convergence::Exchanges)) {
      Variation Varies = variationOf(&Inst);
      Computed = {CurrentCycle, CurrentCycle,
                  Varies == Variation::Anything ||
                      (Varies == Variation::Operands && Computed.Varies)};
    } else if (isEqualityTest(&Inst)) {
      // Many an ordinary loop ends on a total over its earlier iterations. So a
      // value from one of those is taken to pick lanes only if it is compared
      // for equality.
      Computed.ThisIteration = Computed.AnyIteration;
    }
    // How far a load varies was settled above, by its variable.
    Computed.Varies |=
        Opcode != Op::OpLoad && variationOf(&Inst) == Variation::Anything;
    for (Value Result : Inst.getResults())
      if (!isVariable(Opcode) && !isGlobal(&Inst) &&
          !Inst.hasTrait<mlir::OpTrait::ConstantLike>())
        Dependences[Result] = Computed;
  }

  void trace(Node At) {
    CurrentCycle = Cycles.innermost(At);
    // Lanes meet again at a join, so only the tests above its dominator count.
    if (Graph.predecessors(At).size() > 1)
      ControlOfBlock[At] = ControlOfBlock[Dominators.parent(At)];
    Dependence Control = clampToCurrentCycle(ControlOfBlock[At]);
    for (Operation &Inst : Blocks[At]->without_terminator())
      trace(Inst, Control);

    Operation *Branch = &Blocks[At]->back();
    if (Branch->getNumSuccessors() == 0)
      return;
    Dependence Tested = Branch->getNumSuccessors() > 1
                            ? dependenceOf(Branch->getOperand(0))
                            : Dependence();
    bool IsPicking = picksLanes(Tested);
    if (IsPicking)
      Control.add(Tested);
    auto Stays = [&](Node To) { return Cycles.contains(CurrentCycle, To); };
    if (!llvm::all_of(Graph.successors(At), Stays)) {
      if (picksLanes(Control))
        Input.Blocks[At].EndsWaterfall = Tested.AfterWork || !leadsToWork(At)
                                             ? Waterfall::AfterWork
                                             : Waterfall::BeforeWork;
    } else if (IsPicking && hasWorkingArm(At)) {
      Control.AfterWork = true;
      noteWorkUnder(Branch->getOperand(0));
    }
    propagateAlongEdges(At, Control);
  }

  /// Returns whether the branch of At has an arm that does work.
  bool hasWorkingArm(Node At) const {
    return llvm::any_of(Graph.successors(At), [&](Node To) {
      return Graph.predecessors(To).size() == 1 && doesWork(*Blocks[To]);
    });
  }

  /// Records that lanes do their work under Condition. So the lanes that pass a
  /// later test of it, or of the variable that it was loaded from, have worked.
  void noteWorkUnder(Value Condition) {
    Dependences[Condition].AfterWork = true;
    if (Operation *Load = Condition.getDefiningOp();
        Load && opcodeOf(Load) == Op::OpLoad && Load->getNumOperands() != 0)
      Dependences[variableOf(Load->getOperand(0))].AfterWork = true;
  }

  /// Returns whether code follows the exit at At, rather than a bare break. The
  /// first block of that code may be empty if it goes on into a loop.
  bool leadsToWork(Node At) const {
    auto StartsLoop = [&](Node To) {
      auto Hint = Input.Blocks[To].Hint.Type;
      return To > At &&
             (Cycles.isEntry(To) || Hint == engine::MergeHint::Kind::Loop);
    };
    return llvm::any_of(Graph.successors(At), [&](Node To) {
      return !Cycles.contains(CurrentCycle, To) &&
             Graph.predecessors(To).size() == 1 &&
             (!llvm::all_of(*Blocks[To], isTrivial) ||
              llvm::any_of(Graph.successors(To), StartsLoop));
    });
  }

  /// Hands Control to the successors that only At leads to, and adds the
  /// operands of each edge to the phis. What a back edge passes is from an
  /// earlier iteration when it arrives.
  void propagateAlongEdges(Node At, const Dependence &Control) {
    for (Node To : Graph.successors(At))
      if (Graph.predecessors(To).size() == 1)
        ControlOfBlock[To] = Control;
    for (const Jump &Edge : Target.getJumps(&Blocks[At]->back())) {
      bool GoesBack = Numbers.at(Edge.Target) <= At;
      for (auto [Phi, Passed] :
           llvm::zip(Edge.Target->getArguments(), Edge.Arguments)) {
        Dependence Joined = dependenceOf(Passed);
        Joined.add(Control);
        Dependences[Phi].add({GoesBack ? NoCycle : Joined.ThisIteration,
                              Joined.AnyIteration, /*Varies=*/true,
                              Joined.AfterWork});
      }
    }
  }

  const BlockTable &Blocks;
  TargetInterface &Target;
  const CalleeTable &Callees;
  const RegionUniformity &Analysis;
  engine::Problem &Input;
  const Digraph &Graph;
  CycleForest Cycles;
  Tree Dominators;
  DenseMap<Block *, Node> Numbers;
  /// The innermost cycle of the block being traced.
  CycleIndex CurrentCycle = NoCycle;
  /// For each block, the dependence of the tests that pick the lanes for it.
  Table<Node, Dependence> ControlOfBlock;
  DenseMap<Value, Dependence> Dependences;
  /// StoredThisIteration is cleared between the passes. So a load that comes
  /// before a store in its loop finds that store only in StoredAnyIteration.
  VariableCycles StoredThisIteration;
  VariableCycles StoredAnyIteration;
  /// Whether lanes may have stored different values to a variable.
  DenseMap<Value, bool> IsVarying;
  /// Summaries of all the private variables together: what callees may have
  /// stored to them, and what this function has stored for callees to read.
  Dependence StoredByCallees;
  Dependence StoredForCallees;
};

} // namespace

void markWaterfalls(const BlockTable &Blocks, TargetInterface &Target,
                    const CalleeTable &Callees,
                    const RegionUniformity &Analysis, engine::Problem &Input) {
  if (llvm::any_of(Input.Blocks, [](const engine::BlockFacts &Facts) {
        return Facts.Lanes.SeesOthers || Facts.Lanes.HasWorkgroupBarrier;
      }))
    WaterfallFinder(Blocks, Target, Callees, Analysis, Input).run();
}

} // namespace structurize
