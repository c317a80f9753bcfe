// The first two rewrites run after planning. So they keep the distinct
// successors of a switch, and their order, which is how the plan knows them.

#include "target/spirv/lift/Switches.h"

#include "target/spirv/ir/Jumps.h"
#include "target/spirv/ir/ValueRules.h"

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
  // The nth label becomes n, counted from one, and any other value zero.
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
                             engine::Allowed WhereAllowed) {
  bool HasWideSwitch = false;
  std::vector<Operation *> Returns;
  for (Block &B : Function.getBody()) {
    HasWideSwitch |= B.getNumSuccessors() > engine::MaxReturningCases &&
                     !allows(WhereAllowed, Hints.contains(&B));
    if (isa<spirv::ReturnOp, spirv::ReturnValueOp>(B.back()))
      Returns.push_back(&B.back());
  }
  if (!HasWideSwitch || Returns.size() <= engine::MaxReturningCases)
    return;
  ValueRules Rules(Function);
  if (!llvm::all_of(Returns, [&](Operation *Return) {
        return Return->getNumOperands() == 0 ||
               Rules.carryRules(Return->getOperand(0)).alwaysFitsPhi();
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
