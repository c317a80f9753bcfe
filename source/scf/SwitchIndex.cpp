// scf.index_switch tests an index, which may have as few as 32 bits, and gives
// each case a region of its own. cf.switch has neither limit, so its value is
// first mapped to one that fits and that names a target.

#include "scf/SwitchIndex.h"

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

/// Gives the nth of Results for the nth case, and else Otherwise.
static Value lookUp(OpBuilder &Builder, const SwitchIndex &Key,
                    ArrayRef<int64_t> Results, Value Otherwise, GlueOps &Glue) {
  auto Lookup =
      scf::IndexSwitchOp::create(Builder, Glue.At, Otherwise.getType(),
                                 Key.Tested, Key.Cases, Key.Cases.size());
  auto Yield = [&](Region &Into, Value Result) {
    auto Inside = OpBuilder::atBlockEnd(&Into.emplaceBlock());
    scf::YieldOp::create(Inside, Glue.At, Result);
  };
  Yield(Lookup.getDefaultRegion(), Otherwise);
  for (auto [Into, Number] : llvm::zip_equal(Lookup.getCaseRegions(), Results))
    Yield(Into, Glue.constant(Builder.getIndexAttr(Number)));
  return Lookup.getResult(0);
}

SwitchIndex indexForSwitch(OpBuilder &Builder, cf::SwitchOp Switch,
                           GlueOps &Glue) {
  auto Cases = llvm::to_vector(*Switch.getCaseValues());
  SwitchIndex Distinct;
  Distinct.Tested = arith::IndexCastUIOp::create(
      Builder, Glue.At, Builder.getIndexType(),
      shrinkTo32Bits(Builder, Switch.getFlag(), Cases, Glue));

  SwitchIndex Aliases = Distinct;
  SmallVector<int64_t> Meant;
  DenseMap<Block *, int64_t> FirstCase;
  for (auto [Case, To] : llvm::zip_equal(Cases, Switch.getCaseDestinations())) {
    auto Number = static_cast<int64_t>(Case.getZExtValue());
    auto [First, IsNew] = FirstCase.try_emplace(To, Number);
    (IsNew ? Distinct : Aliases).Cases.push_back(Number);
    if (!IsNew)
      Meant.push_back(First->second);
  }
  if (!Meant.empty())
    Distinct.Tested = lookUp(Builder, Aliases, Meant, Aliases.Tested, Glue);
  return Distinct;
}

Value numberOfCase(OpBuilder &Builder, const SwitchIndex &Own, GlueOps &Glue) {
  auto Places = llvm::to_vector(llvm::seq<int64_t>(Own.Cases.size()));
  Value Default = Glue.constant(Builder.getIndexAttr(Places.size()));
  if (Own.Cases == Places)
    return arith::MinUIOp::create(Builder, Glue.At, Own.Tested, Default);
  return lookUp(Builder, Own, Places, Default, Glue);
}

} // namespace structurize
