// An scf.index_switch tests an index, which may have as few as 32 bits, and it
// has a separate region for each case. A cf.switch may test a wider integer,
// and send several cases to one block. To avoid copying that block, the value
// is first mapped to an index that fits, and that has one value for each
// target:
//
//      switch x : i64 [           y = x == 2^32 ? 2^30 + 1 : min(x, 2^30)
//        1: A,                    i = index_switch y { case 2: 1, default: y }
//        2: A,            =>      index_switch i { case 1: A,
//        2^32: B,                                  case 2^30 + 1: B,
//        default: D ]                              default: D }

#include "target/scf/SwitchIndex.h"

namespace structurize {

/// Maps Tested to a value that fits 32 bits, and rewrites Cases to match.
/// Values below 2^30 stay as they are. Each larger case gets a number of its
/// own above 2^30, by a comparison, and any other value becomes 2^30 itself.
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

/// Computes a value that is the nth of Results in the nth case of Key, and
/// Otherwise in its default.
static Value lookUp(OpBuilder &Builder, const SwitchIndex &Key,
                    ArrayRef<int64_t> Results, Value Otherwise, GlueOps &Glue) {
  auto Lookup =
      scf::IndexSwitchOp::create(Builder, Glue.At, Otherwise.getType(),
                                 Key.Tested, Key.Cases, Key.Cases.size());
  Glue.markConstruct(Lookup);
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
  assert(Switch.getCaseValues() && "a switch without cases has become a jump");
  auto Cases = llvm::to_vector(*Switch.getCaseValues());
  SwitchIndex Distinct;
  Distinct.Tested = Glue.recordAdded(arith::IndexCastUIOp::create(
      Builder, Glue.At, Builder.getIndexType(),
      shrinkTo32Bits(Builder, Switch.getFlag(), Cases, Glue)));

  // An alias is a case with the same target as an earlier one.
  SwitchIndex Aliases = Distinct;
  SmallVector<int64_t> AliasedCases;
  DenseMap<Block *, int64_t> FirstCase;
  for (auto [Case, To] : llvm::zip_equal(Cases, Switch.getCaseDestinations())) {
    auto Number = static_cast<int64_t>(Case.getZExtValue());
    auto [First, IsNew] = FirstCase.try_emplace(To, Number);
    (IsNew ? Distinct : Aliases).Cases.push_back(Number);
    if (!IsNew)
      AliasedCases.push_back(First->second);
  }
  if (!AliasedCases.empty())
    Distinct.Tested =
        lookUp(Builder, Aliases, AliasedCases, Aliases.Tested, Glue);
  return Distinct;
}

Value positionOfCase(OpBuilder &Builder, const SwitchIndex &Index,
                     GlueOps &Glue) {
  auto Positions = llvm::to_vector(llvm::seq<int64_t>(Index.Cases.size()));
  Value Default = Glue.constant(Builder.getIndexAttr(Positions.size()));
  if (Index.Cases == Positions)
    return arith::MinUIOp::create(Builder, Glue.At, Index.Tested, Default);
  return lookUp(Builder, Index, Positions, Default, Glue);
}

} // namespace structurize
