// A switch that is rewritten keeps its successors, in the same order.

#include "lift/Switches.h"

#include "ir/Jumps.h"
#include "ir/ValueRules.h"
#include "support/Limits.h"

namespace structurize {

void dropLabelsOfDefault(spirv::SwitchOp Switch) {
  if (!llvm::is_contained(Switch.getTargets(), Switch.getDefaultTarget()))
    return;
  Jumps Edges = getJumps(Switch);
  Jumps Kept{Edges[0]};
  SmallVector<APInt> Literals;
  for (auto [Literal, Edge] :
       llvm::zip(caseLiterals(Switch), llvm::drop_begin(Edges)))
    if (Edge.Target != Edges[0].Target) {
      Literals.push_back(Literal);
      Kept.push_back(Edge);
    }
  OpBuilder Builder(Switch);
  createSwitch(Builder, Switch.getLoc(), Switch.getSelector(), Literals, Kept);
  Switch.erase();
}

void narrowSelector(spirv::SwitchOp Switch, ValuePool &Pool) {
  constexpr unsigned Width = 32;
  Value Wide = Switch.getSelector();
  if (Wide.getType().getIntOrFloatBitWidth() <= Width)
    return;
  OpBuilder Builder(Switch);
  Value Narrow = Pool.flag(0);
  SmallVector<APInt> Numbers;
  for (const APInt &Literal : caseLiterals(Switch)) {
    Numbers.emplace_back(Width, Numbers.size() + 1);
    Value Matches = spirv::IEqualOp::create(
        Builder, Pool.Added, Wide, Pool.constant(Wide.getType(), Literal));
    Narrow = spirv::SelectOp::create(Builder, Pool.Added, Matches,
                                     Pool.flag(Numbers.size()), Narrow);
  }
  createSwitch(Builder, Switch.getLoc(), Narrow, Numbers, getJumps(Switch));
  Switch.erase();
}

void joinReturnsOfWideSwitch(FuncOp Function, const MergeTable &Hints,
                             engine::Allowed Stays) {
  bool HasWideSwitch = false;
  std::vector<Operation *> Returns;
  for (Block &B : Function.getBody()) {
    HasWideSwitch |= B.getNumSuccessors() > limits::ReturningCases &&
                     !allows(Stays, Hints.contains(&B));
    if (isa<spirv::ReturnOp, spirv::ReturnValueOp>(B.back()))
      Returns.push_back(&B.back());
  }
  if (!HasWideSwitch || Returns.size() <= limits::ReturningCases)
    return;
  ValueRules Rules(Function);
  if (!llvm::all_of(Returns, [&](Operation *Return) {
        return Return->getNumOperands() == 0 ||
               Rules.passage(Return->getOperand(0)).isFree();
      }))
    return;

  Location Added = addedLocation(Function.getContext());
  Block &Join = Function.getBody().emplaceBlock();
  Operation *Shared = OpBuilder::atBlockEnd(&Join).clone(*Returns.front());
  Shared->setLoc(Added);
  for (OpOperand &Result : Shared->getOpOperands())
    Result.set(Join.addArgument(Result.get().getType(), Added));
  for (Operation *Return : Returns) {
    OpBuilder Builder(Return);
    spirv::BranchOp::create(Builder, Return->getLoc(), &Join,
                            Return->getOperands());
    Return->erase();
  }
}

} // namespace structurize
