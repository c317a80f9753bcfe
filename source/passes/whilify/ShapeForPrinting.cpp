// Gives a loop that tests first the shape that SPIRV-Cross prints as `for` or
// `while`. That needs two things. The continue block must end in a plain
// branch, so a conditional back edge is split. And the test must branch
// straight to a merge block without passing it any phi operands. (If it passes
// some from a block after the header, SPIRV-Cross 1.3.239 even loses their
// values.)
//
// So the phis of the merge block are removed. One that gets the same value on
// every edge is replaced by that value. Any other becomes a local variable,
// which holds what the test would pass whenever the test is reached. Each break
// that passes something else overwrites it just before leaving:
//
//   loop { if (!test) break(x);        r = x;
//          if (hit) break(y); }   =>   while (test)
//                                        if (hit) { r = y; break; }

#include "passes/whilify/LoopTests.h"
#include "passes/whilify/WhilifySteps.h"
#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/ValuePool.h"

namespace structurize {
namespace {

struct LoopToReshape {
  Block *Header;
  /// The terminators of the entry edge and of the back edge.
  Operation *Entry;
  Operation *Back;
  LoopExitTest Test;
  /// The operands of the test's branch that are defined inside the loop.
  SmallVector<Value> LoopVariant;
};

class LoopReshaper {
public:
  LoopReshaper(FuncOp Function, MergeTable &Hints)
      : Hints(Hints), Pool(Function), Rules(Function) {}

  void reshape(const LoopToReshape &Loop) {
    MergeInstruction &Hint = Hints[Loop.Header];
    Operation *Back = Loop.Back;
    if (Back->getNumSuccessors() > 1) {
      Hint.Continue =
          splitEdge(Back, Back->getSuccessor(0) == Loop.Header ? 0 : 1);
      Back = &Hint.Continue->back();
    }
    Block *Merge = Hint.Merge;
    if (Merge->getNumArguments() == 0 ||
        !llvm::all_of(Merge->getArguments(), [&](Value Phi) {
          return Rules.carryRules(Phi).alwaysFitsPhi();
        }))
      return;

    SmallVector<Value, 4> TestOperands(
        getJumps(Loop.Test.Branch)[Loop.Test.ExitJump].Arguments);
    // A phi needs a variable if some edge passes it another value than the
    // test does.
    SmallVector<Value> Variables(TestOperands.size());
    llvm::SetVector<Operation *> Sources(llvm::from_range, Merge->getUsers());
    for (Operation *Branch : Sources)
      for (const Jump &Edge : getJumps(Branch))
        for (auto [V, TestOperand, Variable] :
             llvm::zip(Edge.Arguments, TestOperands, Variables))
          if (Edge.Target == Merge && differs(V, TestOperand) && !Variable)
            Variable = Pool.variable(V.getType());
    for (Operation *Branch : Sources)
      passInVariables(Branch, Merge, TestOperands, Variables);
    OpBuilder Builder = builderAtStart(*Merge);
    for (auto [Phi, TestOperand, Variable] :
         llvm::zip(Merge->getArguments(), TestOperands, Variables)) {
      if (!Variable) {
        Rules.replace(Phi, TestOperand, Builder);
        continue;
      }
      keepUpToDate(Variable, TestOperand, Loop, Back);
      Phi.replaceAllUsesWith(
          spirv::LoadOp::create(Builder, Phi.getLoc(), Variable));
    }
    Merge->eraseArguments(0, Merge->getNumArguments());
  }

private:
  static Block *splitEdge(Operation *Branch, unsigned Number) {
    Jumps Edges = getJumps(Branch);
    Block *Added = createForwarderBefore(Edges[Number], Edges[Number].Target);
    Edges[Number] = {Added, {}};
    setJumps(Branch, Edges);
    return Added;
  }

  void store(Operation *Before, Value Variable, Value V) {
    OpBuilder Builder(Before);
    if (!ValuePool::isUnused(V))
      spirv::StoreOp::create(Builder, Pool.Added, Variable, V);
  }

  static bool differs(Value V, Value TestOperand) {
    return V != TestOperand && !ValuePool::isUnused(V);
  }

  /// Removes the operands from Branch's edges into Merge, and stores those that
  /// differ from the test's. A conditional edge gets a block for the stores.
  void passInVariables(Operation *Branch, Block *Merge,
                       ArrayRef<Value> TestOperands,
                       ArrayRef<Value> Variables) {
    Jumps Edges = getJumps(Branch);
    for (Jump &Edge : Edges) {
      if (Edge.Target != Merge)
        continue;
      SmallVector<Value, 4> Passed(std::exchange(Edge.Arguments, {}));
      for (auto [V, TestOperand, Variable] :
           llvm::zip(Passed, TestOperands, Variables)) {
        if (!differs(V, TestOperand))
          continue;
        if (Edges.size() > 1 && Edge.Target == Merge)
          Edge.Target = createForwarderBefore(Edge, Merge);
        store(Edges.size() > 1 ? &Edge.Target->back() : Branch, Variable, V);
      }
    }
    setJumps(Branch, Edges);
  }

  /// Stores TestOperand wherever it gets a new value: on both edges into the
  /// header if it is a phi there, before the test if the loop computes it, and
  /// otherwise once before the loop.
  void keepUpToDate(Value Variable, Value TestOperand,
                    const LoopToReshape &Loop, Operation *Back) {
    auto Phi = dyn_cast<BlockArgument>(TestOperand);
    if (Phi && Phi.getOwner() == Loop.Header)
      for (Operation *Branch : {Loop.Entry, Back})
        store(Branch, Variable, Branch->getOperand(Phi.getArgNumber()));
    else
      store(llvm::is_contained(Loop.LoopVariant, TestOperand) ? Loop.Test.Branch
                                                              : Loop.Entry,
            Variable, TestOperand);
  }

  MergeTable &Hints;
  ValuePool Pool;
  ValueRules Rules;
};

} // namespace

Error shapeForPrinting(FuncOp Function, const PassContext &Context) {
  FlowGraph Flow(Function);
  std::vector<LoopToReshape> Loops;
  for (const LoopView &Loop : findLoops(Flow)) {
    std::optional<LoopExitTest> Test =
        findFirstTest(Flow, Loop, Context.Globals);
    if (!Test || Test->Branch == Loop.Back->Terminator ||
        Flow.graph().successors(Test->At)[Test->ExitJump] != Loop.Merge)
      continue;
    if (Flow.arguments(Loop.Merge).empty() &&
        Loop.Back->Terminator->getNumSuccessors() == 1)
      continue;
    Loops.push_back({Flow.block(Loop.Header), Loop.Entry->Terminator,
                     Loop.Back->Terminator, *Test});
    for (Value V : Test->Branch->getOperands())
      if (Loop.contains(Flow.nodeOf(V)))
        Loops.back().LoopVariant.push_back(V);
  }
  if (Loops.empty())
    return Error::success();
  return Context.liftAgain(Function, [&](MergeTable &Hints) {
    LoopReshaper Reshaper(Function, Hints);
    for (const LoopToReshape &Loop : Loops)
      Reshaper.reshape(Loop);
  });
}

} // namespace structurize
