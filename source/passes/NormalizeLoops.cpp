// Merges counters that run in step, and makes SSA loop-closed. A loop construct
// already has a preheader, one latch and an exit block of its own.

#include "analysis/Loops.h"
#include "ir/ValuePool.h"
#include "ir/ValueRules.h"
#include "passes/Transforms.h"

namespace structurize {

/// What Other is in terms of Kept, or null if they do not run in step.
static Value expressBy(const Counter &Kept, const Counter &Other,
                       ValuePool &Pool) {
  Type Own = Kept.Phi.getType();
  if (Own != Other.Phi.getType() || Kept.Step != Other.Step)
    return {};
  if (isSameValue(Kept.Start, Other.Start))
    return Kept.Phi;
  std::optional<APInt> From = constantOf(Kept.Start);
  std::optional<APInt> To = constantOf(Other.Start);
  if (!From || !To)
    return {};
  OpBuilder Builder = builderAfter(Kept.Phi);
  return spirv::IAddOp::create(Builder, Other.Phi.getLoc(), Kept.Phi,
                               Pool.constant(Own, *To - *From));
}

static void mergeCounters(FuncOp Function) {
  FlowGraph Flow(Function);
  ValuePool Pool(Function);
  ValueRules Rules(Function);
  DenseSet<Value> Merged;
  for (const LoopView &Loop : findLoops(Flow)) {
    SmallVector<Counter> Counters = findCounters(Flow, Loop);
    // Only an exact counter can stand for others, so those come first.
    auto Rank = [&](const Counter &Own) {
      return std::pair(!isExact(Own, Rules), Own.Phi.getArgNumber());
    };
    std::ranges::sort(Counters, {}, Rank);
    SmallVector<Counter> Kept;
    for (Counter &Own : Counters) {
      Value Equal;
      for (const Counter &Earlier : Kept)
        if (!Equal)
          Equal = expressBy(Earlier, Own, Pool);
      if (!Equal) {
        if (isExact(Own, Rules))
          Kept.push_back(Own);
        continue;
      }
      Rules.replace(Own.Phi, Equal, builderAfter(Equal));
      Loop.Back->operand(Own.Phi).set(Own.Phi);
      eraseIfUnused(Own.Next);
      Merged.insert(Own.Phi);
    }
  }
  eraseArguments(Flow, Merged);
}

Error normalizeLoops(FuncOp Function, const PassContext &) {
  mergeCounters(Function);
  closeLoops(Function, true);
  return Error::success();
}

} // namespace structurize
