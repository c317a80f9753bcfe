// Looks for one comparison that implies another, a few ops and levels back.

#include "target/scf/Guards.h"

namespace structurize {

static bool areSame(Value A, Value B) {
  std::optional<APInt> ConstantA = constantValueOf(A);
  return A == B || (A.getType() == B.getType() && ConstantA &&
                    ConstantA == constantValueOf(B));
}

static bool impliesAsWritten(const IntegerComparison &Fact,
                             const IntegerComparison &Claim) {
  if (Fact.holdsIfEqual())
    return false;
  // IsAbove holds if both left sides are the same constant c >= 0, and Fact
  // implies that c is less than its right side as an unsigned number.
  std::optional<APInt> Known = constantValueOf(Fact.Left);
  std::optional<APInt> Claimed = constantValueOf(Claim.Left);
  bool IsAbove =
      Known && Claimed && Known->isNonNegative() && Claimed->isNonNegative() &&
      APInt::isSameValue(*Known, *Claimed) &&
      (Fact.isLess() || (Fact.Kind == Predicate::ne && Known->isZero()));
  // LLVM widens a counter and its bound, but leaves the guard narrow.
  if (IsAbove && (matchZeroExtension(Claim.Right) == Fact.Right ||
                  (matchSignExtension(Claim.Right) == Fact.Right &&
                   Fact.Kind == Predicate::slt)))
    return true;
  return areSame(Fact.Left, Claim.Left) && areSame(Fact.Right, Claim.Right) &&
         (Fact.Kind == Claim.Kind || Claim.Kind == Predicate::ne ||
          (Claim.Kind == Predicate::ult && IsAbove));
}

static bool implies(Value Condition, bool Truth,
                    const IntegerComparison &Claim) {
  std::optional<IntegerComparison> Fact = matchComparison(Condition);
  if (Fact && !Truth)
    Fact = Fact->inverted();
  return Fact && (impliesAsWritten(*Fact, Claim) ||
                  impliesAsWritten(Fact->mirrored(), Claim));
}

bool isGuaranteedAt(Operation *Inst, const IntegerComparison &Claim) {
  std::optional<APInt> Left = constantValueOf(Claim.Left);
  std::optional<APInt> Right = constantValueOf(Claim.Right);
  if (Left && Right)
    return arith::applyCmpPredicate(Claim.Kind, *Left, *Right);
  constexpr unsigned MaxOpsBack = 32, MaxLevels = 8;
  Operation *Earlier = Inst->getPrevNode();
  for (unsigned Count = 0; Earlier && Count < MaxOpsBack;
       ++Count, Earlier = Earlier->getPrevNode())
    if (auto Assumption = dyn_cast<LLVM::AssumeOp>(Earlier);
        Assumption && implies(Assumption.getCond(), true, Claim))
      return true;
  Region *Inside = Inst->getParentRegion();
  for (unsigned Level = 0; Inside && Level < MaxLevels;
       ++Level, Inside = Inside->getParentRegion())
    if (auto If = dyn_cast<scf::IfOp>(Inside->getParentOp());
        If && implies(If.getCondition(), Inside == &If.getThenRegion(), Claim))
      return true;
  return false;
}

} // namespace structurize
