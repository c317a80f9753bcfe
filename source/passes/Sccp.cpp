// The pass --sccp. It replaces the constants that analysis/Constants.cpp finds,
// and folds the selects and branches that they decide.

#include "passes/Transforms.h"
#include "passes/analysis/Constants.h"
#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/ValuePool.h"
#include "target/spirv/ir/ValueRules.h"

namespace structurize {

static void replaceConstants(FuncOp Function, FlowGraph &Flow,
                             const ConstantAnalysis &Constants) {
  ValuePool Pool(Function);
  ValueRules Rules(Function);
  auto Replace = [&](Value V) {
    auto It = Constants.Values.find(V);
    if (It != Constants.Values.end())
      V.replaceAllUsesWith(Pool.constant(V.getType(), It->second));
    return It != Constants.Values.end();
  };
  DenseSet<Value> DeadPhis;
  std::vector<Operation *> DeadOps;
  for (Node N : Flow.nodes()) {
    for (BlockArgument Phi : Flow.arguments(N))
      if (Replace(Phi))
        DeadPhis.insert(Phi);
    for (Operation &Inst : Flow.ops(N)) {
      if (Inst.getNumResults() == 1 && Replace(Inst.getResult(0))) {
        DeadOps.push_back(&Inst);
      } else if (opcodeOf(&Inst) == Op::OpSelect && isScalarArithmetic(&Inst) &&
                 Rules.traits(Inst.getResult(0)).mayFold()) {
        if (std::optional<APInt> Condition = constantOf(Inst.getOperand(0))) {
          Rules.replace(Inst.getResult(0),
                        Inst.getOperand(Condition->isZero() ? 2 : 1),
                        OpBuilder(&Inst));
          DeadOps.push_back(&Inst);
        }
      }
    }
  }
  eraseArguments(Flow, DeadPhis);
  for (Operation *Inst : DeadOps)
    Inst->erase();
}

static Error foldBranches(FuncOp Function, const FlowGraph &Flow,
                          const ConstantAnalysis &Constants,
                          const PassContext &Context) {
  std::vector<std::pair<Operation *, JumpNumber>> Decided;
  for (Node N : Flow.nodes())
    if (Constants.OnlyJump[N] != AnyJump &&
        Flow.graph().successors(N).size() > 1)
      Decided.emplace_back(Flow.boundary(N), Constants.OnlyJump[N]);
  if (Decided.empty())
    return Error::success();
  // While the function is nested, a break names its target only through the
  // switch around it. So the branches are folded once it is flat.
  return Context.liftAgain(Function, [&](MergeTable &) {
    for (auto [Branch, Taken] : Decided)
      replaceWithBranch(Branch, getJumps(Branch)[Taken]);
  });
}

Error propagateConstants(FuncOp Function, const PassContext &Context) {
  // A value can vary in its loop and still be constant after it. Loop-closed
  // SSA gives the uses after the loop a phi of their own, which can be
  // replaced.
  closeLoops(Function, AddedArguments::Removable);
  FlowGraph Flow(Function);
  ConstantAnalysis Constants = findConstants(Flow);
  if (Context.Reports)
    mlir::emitRemark(Function.getLoc())
        << Constants.NumOps << " ops, " << Constants.NumOpVisits << " visits, "
        << Constants.Values.size() << " constants";
  if (Constants.GaveUpAt != NoNode)
    Context.Warnings.push_back(
        {"--sccp has used up its budget, and takes the phis of each loop from "
         "this one on to vary; the result is right, but may lack some "
         "constants",
         labelOf(*Flow.block(Constants.GaveUpAt))});
  replaceConstants(Function, Flow, Constants);
  return foldBranches(Function, Flow, Constants, Context);
}

} // namespace structurize
