// Replaces the constants that analysis/Constants.cpp finds, and folds the
// branches that they decide.

#include "analysis/Constants.h"
#include "ir/Instructions.h"
#include "ir/Jumps.h"
#include "ir/ValuePool.h"
#include "ir/ValueRules.h"
#include "passes/Transforms.h"

namespace structurize {

static void replaceConstants(FuncOp Function, FlowGraph &Flow,
                             const ConstantFacts &Facts) {
  ValuePool Pool(Function);
  ValueRules Rules(Function);
  auto Replace = [&](Value V) {
    auto Found = Facts.Values.find(V);
    if (Found != Facts.Values.end())
      V.replaceAllUsesWith(Pool.constant(V.getType(), Found->second));
    return Found != Facts.Values.end();
  };
  DenseSet<Value> Phis;
  std::vector<Operation *> Spent;
  for (Node N : Flow.nodes()) {
    for (BlockArgument Phi : Flow.arguments(N))
      if (Replace(Phi))
        Phis.insert(Phi);
    for (Operation &Inst : Flow.ops(N)) {
      if (Inst.getNumResults() == 1 && Replace(Inst.getResult(0))) {
        Spent.push_back(&Inst);
      } else if (opcodeOf(&Inst) == Op::OpSelect && isScalarArithmetic(&Inst) &&
                 Rules.traits(Inst.getResult(0)).mayFold()) {
        if (std::optional<APInt> Condition = constantOf(Inst.getOperand(0))) {
          Rules.replace(Inst.getResult(0),
                        Inst.getOperand(Condition->isZero() ? 2 : 1),
                        OpBuilder(&Inst));
          Spent.push_back(&Inst);
        }
      }
    }
  }
  eraseArguments(Flow, Phis);
  for (Operation *Inst : Spent)
    Inst->erase();
}

static Error foldBranches(FuncOp Function, const FlowGraph &Flow,
                          const ConstantFacts &Facts,
                          const PassContext &Context) {
  std::vector<std::pair<Operation *, JumpNumber>> Decided;
  for (Node N : Flow.nodes())
    if (Facts.OnlyJump[N] != AnyJump && Flow.graph().successors(N).size() > 1)
      Decided.emplace_back(Flow.boundary(N), Facts.OnlyJump[N]);
  if (Decided.empty())
    return Error::success();
  // A break finds its target by the switch around it, so it has to become a
  // plain jump before that switch goes.
  return Context.liftAgain(Function, [&](MergeTable &) {
    for (auto [Branch, Taken] : Decided)
      replaceWithBranch(Branch, getJumps(Branch)[Taken]);
  });
}

Error propagateConstants(FuncOp Function, const PassContext &Context) {
  // A value can vary in its loop and be constant after it, so it needs two
  // names.
  closeLoops(Function, false);
  FlowGraph Flow(Function);
  ConstantFacts Facts = findConstants(Flow);
  if (Context.Reports)
    mlir::emitRemark(Function.getLoc())
        << Facts.Ops << " ops, " << Facts.Visits << " visits, "
        << Facts.Values.size() << " constants";
  if (Facts.GaveUpAt != NoNode)
    Context.Warnings.push_back(
        {"--sccp has used up its budget, and takes the phis of each loop from "
         "this one on to vary; the result is right, but may lack some "
         "constants",
         labelOf(*Flow.block(Facts.GaveUpAt))});
  replaceConstants(Function, Flow, Facts);
  return foldBranches(Function, Flow, Facts, Context);
}

} // namespace structurize
