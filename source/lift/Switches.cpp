// Each makes a new switch in the old one's place, with the same successors in
// the same order.

#include "lift/Switches.h"

#include "ir/Jumps.h"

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

} // namespace structurize
