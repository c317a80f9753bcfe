// scf.index_switch tests an index, which may have as few as 32 bits, and gives
// each case a region of its own. cf.switch has neither limit, so its value is
// first mapped to one that fits and that names a target.

#include "scf/Steps.h"

namespace structurize {

/// Rewrites Cases to match the result. Small values stay as they are, and each
/// large one is compared.
static Value shrinkTo32Bits(OpBuilder &Builder, Value Tested,
                            llvm::MutableArrayRef<APInt> Cases, GlueOps &Glue) {
  unsigned Width = Tested.getType().getIntOrFloatBitWidth();
  if (Width <= 32)
    return Tested;
  auto Constant = [&](const APInt &Number) {
    return Glue.constant(Builder.getIntegerAttr(Tested.getType(), Number));
  };
  const APInt Large(Width, 1U << 30);
  APInt Last = Large;
  Value Small =
      arith::MinUIOp::create(Builder, Glue.At, Tested, Constant(Large));
  for (APInt &Case : Cases)
    if (Case.uge(Large)) {
      Value IsCase = Glue.isEqual(Builder, Tested, Constant(Case));
      Case = ++Last;
      Small = Glue.select(Builder, IsCase, Constant(Case), Small);
    }
  return Small;
}

std::pair<Value, SmallVector<int64_t>> indexForSwitch(OpBuilder &Builder,
                                                      cf::SwitchOp Switch,
                                                      ArrayRef<Block *> Targets,
                                                      GlueOps &Glue) {
  auto Cases = llvm::to_vector(*Switch.getCaseValues());
  Value Index = arith::IndexCastUIOp::create(
      Builder, Glue.At, Builder.getIndexType(),
      shrinkTo32Bits(Builder, Switch.getFlag(), Cases, Glue));

  DenseMap<Block *, int64_t> FirstCase;
  SmallVector<int64_t> Distinct, Aliases, Meant;
  for (auto [Case, To] : llvm::zip_equal(Cases, Targets.drop_front())) {
    auto Number = static_cast<int64_t>(Case.getZExtValue());
    auto [First, IsNew] = FirstCase.try_emplace(To, Number);
    (IsNew ? Distinct : Aliases).push_back(Number);
    if (!IsNew)
      Meant.push_back(First->second);
  }
  if (Aliases.empty())
    return {Index, Distinct};

  auto Lookup = scf::IndexSwitchOp::create(Builder, Glue.At, Index.getType(),
                                           Index, Aliases, Aliases.size());
  auto Yield = [&](Region &Into, Value Result) {
    auto Inside = OpBuilder::atBlockEnd(&Into.emplaceBlock());
    scf::YieldOp::create(Inside, Glue.At, Result);
  };
  Yield(Lookup.getDefaultRegion(), Index);
  for (auto [Into, Number] : llvm::zip_equal(Lookup.getCaseRegions(), Meant))
    Yield(Into, Glue.constant(Builder.getIndexAttr(Number)));
  return {Lookup.getResult(0), Distinct};
}

} // namespace structurize
