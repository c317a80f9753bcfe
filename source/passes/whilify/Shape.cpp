// SPIRV-Cross prints `for` or `while` only if the test branches straight to a
// merge block that takes no phi entry from it, and the continue block ends in a
// plain branch. If such an entry comes from a block after the header, version
// 1.3.239 loses its value. So a result that differs by the way out goes through
// a variable, which holds what the test would pass whenever that is reached.
//
//   loop { if (!test) break(x);        r = x;
//          if (hit) break(y); }   =>   while (test)
//                                        if (hit) { r = y; break; }

#include "ir/Jumps.h"
#include "passes/whilify/Steps.h"

namespace structurize {
namespace {

struct Reshaping {
  Block *Header;
  Operation *Entry;
  Operation *Back;
  LoopTest Test;
  /// What the test passes that each iteration computes anew.
  SmallVector<Value> Fresh;
};

class Reshaper {
public:
  Reshaper(FuncOp Function, MergeTable &Hints)
      : Hints(Hints), Pool(Function), Rules(Function) {}

  void reshape(const Reshaping &Own) {
    MergeInstruction &Declared = Hints[Own.Header];
    Operation *Back = Own.Back;
    if (Back->getNumSuccessors() > 1) {
      Declared.Continue =
          splitEdge(Back, Back->getSuccessor(0) == Own.Header ? 0 : 1);
      Back = &Declared.Continue->back();
    }
    Block *Merge = Declared.Merge;
    if (Merge->getNumArguments() == 0 ||
        !llvm::all_of(Merge->getArguments(),
                      [&](Value Phi) { return Rules.passage(Phi).isFree(); }))
      return;

    SmallVector<Value, 4> Usual(
        getJumps(Own.Test.Branch)[Own.Test.Leaves].Arguments);
    SmallVector<Value> Variables(Usual.size());
    llvm::SetVector<Operation *> Sources(llvm::from_range, Merge->getUsers());
    for (Operation *Branch : Sources)
      for (const Jump &Edge : getJumps(Branch))
        for (auto [V, Common, Variable] :
             llvm::zip(Edge.Arguments, Usual, Variables))
          if (Edge.Target == Merge && differs(V, Common) && !Variable)
            Variable = Pool.variable(V.getType());
    for (Operation *Branch : Sources)
      passInVariables(Branch, Merge, Usual, Variables);
    OpBuilder Builder = builderAtStart(*Merge);
    for (auto [Phi, Common, Variable] :
         llvm::zip(Merge->getArguments(), Usual, Variables)) {
      if (!Variable) {
        Rules.replace(Phi, Common, Builder);
        continue;
      }
      keepUpToDate(Variable, Common, Own, Back);
      Phi.replaceAllUsesWith(
          spirv::LoadOp::create(Builder, Phi.getLoc(), Variable));
    }
    Merge->eraseArguments(0, Merge->getNumArguments());
  }

private:
  static Block *splitEdge(Operation *Branch, unsigned Number) {
    Jumps Edges = getJumps(Branch);
    Block *Added = createForwarder(Edges[Number], Edges[Number].Target);
    Edges[Number] = {Added, {}};
    setJumps(Branch, Edges);
    return Added;
  }

  void store(Operation *Before, Value Variable, Value V) {
    OpBuilder Builder(Before);
    if (!ValuePool::isUnused(V))
      spirv::StoreOp::create(Builder, Pool.Added, Variable, V);
  }

  static bool differs(Value V, Value Usual) {
    return V != Usual && !ValuePool::isUnused(V);
  }

  /// Takes the operands from the edges into Merge, and stores those that are
  /// not the usual ones.
  void passInVariables(Operation *Branch, Block *Merge, ArrayRef<Value> Usual,
                       ArrayRef<Value> Variables) {
    Jumps Edges = getJumps(Branch);
    for (Jump &Edge : Edges) {
      if (Edge.Target != Merge)
        continue;
      SmallVector<Value, 4> Passed(std::exchange(Edge.Arguments, {}));
      for (auto [V, Common, Variable] : llvm::zip(Passed, Usual, Variables)) {
        if (!differs(V, Common))
          continue;
        if (Edges.size() > 1 && Edge.Target == Merge)
          Edge.Target = createForwarder(Edge, Merge);
        store(Edges.size() > 1 ? &Edge.Target->back() : Branch, Variable, V);
      }
    }
    setJumps(Branch, Edges);
  }

  /// Stores Usual wherever it gets a new value.
  void keepUpToDate(Value Variable, Value Usual, const Reshaping &Own,
                    Operation *Back) {
    auto Phi = dyn_cast<BlockArgument>(Usual);
    if (Phi && Phi.getOwner() == Own.Header)
      for (Operation *Branch : {Own.Entry, Back})
        store(Branch, Variable, Branch->getOperand(Phi.getArgNumber()));
    else
      store(llvm::is_contained(Own.Fresh, Usual) ? Own.Test.Branch : Own.Entry,
            Variable, Usual);
  }

  MergeTable &Hints;
  ValuePool Pool;
  ValueRules Rules;
};

} // namespace

Error shapeForPrinting(FuncOp Function, const PassContext &Context) {
  FlowGraph Flow(Function);
  std::vector<Reshaping> Wanted;
  for (const LoopView &Loop : findLoops(Flow)) {
    std::optional<LoopTest> Test = findFirstTest(Flow, Loop, Context.Globals);
    if (!Test || Test->Branch == Loop.Back->Terminator ||
        Flow.graph().successors(Test->At)[Test->Leaves] != Loop.Merge)
      continue;
    if (Flow.arguments(Loop.Merge).empty() &&
        Loop.Back->Terminator->getNumSuccessors() == 1)
      continue;
    Wanted.push_back({Flow.block(Loop.Header), Loop.Entry->Terminator,
                      Loop.Back->Terminator, *Test});
    for (Value V : Test->Branch->getOperands())
      if (Loop.contains(Flow.nodeOf(V)))
        Wanted.back().Fresh.push_back(V);
  }
  if (Wanted.empty())
    return Error::success();
  return Context.liftAgain(Function, [&](MergeTable &Hints) {
    Reshaper Own(Function, Hints);
    for (const Reshaping &Loop : Wanted)
      Own.reshape(Loop);
  });
}

} // namespace structurize
