// The pass --normalize-loops. It merges the counters of a loop that run in
// step, and makes SSA loop-closed. There is no need to add a preheader, a
// single latch or a dedicated exit, because every loop construct has those.
//
// Two counters with the same step keep their first difference for ever, even if
// they wrap round. So one can be computed from the other:
//
//   for (i = 0, j = 4; i < n; i++, j++)    =>    for (i = 0; i < n; i++)
//     a[j] = i;                                    a[i + 4] = i;

#include "passes/TransformUtils.h"
#include "passes/Transforms.h"
#include "passes/analysis/Loops.h"
#include "target/spirv/ir/ValuePool.h"
#include "target/spirv/ir/ValueRules.h"

namespace structurize {

/// The start, or null for any constant start. Counters of one type, step and
/// start class differ by a known constant.
static Value startClassOf(const Counter &Induction) {
  return constantOf(Induction.Start) ? Value() : Induction.Start;
}

/// Returns a value that equals Other's phi and is computed from Kept's, adding
/// an op if needed. Their difference must be a known constant.
static Value expressInTermsOf(const Counter &Kept, const Counter &Other,
                              ValuePool &Pool) {
  std::optional<APInt> From = constantOf(Kept.Start);
  std::optional<APInt> To = constantOf(Other.Start);
  if (!From || !To || From == To)
    return Kept.Phi;
  OpBuilder Builder = builderAfter(Kept.Phi);
  return spirv::IAddOp::create(Builder, Other.Phi.getLoc(), Kept.Phi,
                               Pool.constant(Kept.Phi.getType(), *To - *From));
}

static void mergeCounters(FuncOp Function) {
  FlowGraph Flow(Function);
  ValuePool Pool(Function);
  ValueRules Rules(Function);
  DenseSet<Value> Merged;
  for (const LoopView &Loop : findLoops(Flow)) {
    SmallVector<Counter> Counters = findCounters(Flow, Loop);
    // Only an exact counter can stand for others, so those come first.
    auto Rank = [&](const Counter &Induction) {
      return std::pair(!isExact(Induction, Rules),
                       Induction.Phi.getArgNumber());
    };
    std::ranges::sort(Counters, {}, Rank);
    DenseMap<std::tuple<Type, APInt, Value>, const Counter *> KeptOfClass;
    for (Counter &Induction : Counters) {
      const Counter *&Kept = KeptOfClass[{
          Induction.Phi.getType(), Induction.Step, startClassOf(Induction)}];
      if (!Kept) {
        if (isExact(Induction, Rules))
          Kept = &Induction;
        continue;
      }
      Value Replacement = expressInTermsOf(*Kept, Induction, Pool);
      Rules.replace(Induction.Phi, Replacement, builderAfter(Replacement));
      // The phi can be erased once it only feeds itself.
      Loop.Back->operand(Induction.Phi).set(Induction.Phi);
      eraseIfUnused(Induction.Next);
      Merged.insert(Induction.Phi);
    }
  }
  eraseArguments(Flow, Merged);
}

Error normalizeLoops(FuncOp Function, const PassContext &) {
  mergeCounters(Function);
  closeLoops(Function, AddedArguments::Pinned);
  return Error::success();
}

} // namespace structurize
