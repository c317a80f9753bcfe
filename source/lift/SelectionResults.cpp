// The first results are the arguments of the merge block. The others carry the
// values that the arms define.

#include "lift/SelectionResults.h"

#include "lift/Blocks.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace structurize {

SelectionResults::SelectionResults(ArrayRef<Block *> Arms, Block &Merge,
                                   TargetInterface &Target,
                                   LoopVariables &Variables,
                                   Shortcut TryShortcut)
    : Arms(Arms), Target(Target), Variables(Variables), Yielded(Arms.size()) {
  Jumps Ends = llvm::map_to_vector<2>(
      Arms, [&](Block *Arm) { return Target.getJumps(&Arm->back())[0]; });
  for (BlockArgument Argument : Merge.getArguments()) {
    if (Argument.use_empty())
      continue;
    SmallVector<Value> Passed = llvm::map_to_vector(Ends, [&](const Jump &End) {
      return End.Arguments[Argument.getArgNumber()];
    });
    if (Value Replacement = findReplacement(Passed, TryShortcut)) {
      Argument.replaceAllUsesWith(Replacement);
      continue;
    }
    unsigned Result = addResult(Passed);
    for (OpOperand &Use : Argument.getUses())
      Readers.emplace_back(&Use, Result);
  }
  for (size_t Arm : llvm::seq(Arms.size()))
    yieldDefinitions(Arm);
}

void SelectionResults::replaceUses(ValueRange Results) {
  assert(Results.size() == Types.size() && "the op was made with types()");
  for (auto [Use, Result] : Readers)
    Use->set(Results[Result]);
  for (auto [Previous, Result] : WrittenVariables)
    Variables.noteResult(Results[Result], Previous);
}

/// Returns a value from before the selection that stands for all of Passed, or
/// null.
Value SelectionResults::findReplacement(ArrayRef<Value> Passed,
                                        Shortcut TryShortcut) {
  for (auto [Arm, V] : llvm::zip(Arms, Passed))
    if (Value(V).getParentBlock() == Arm)
      return {};
  if (Value Replacement = TryShortcut ? TryShortcut(Passed) : Value())
    return Replacement;
  auto UsedValues = llvm::filter_to_vector(
      Passed, [&](Value V) { return !Target.isUnused(V); });
  if (UsedValues.empty())
    return Passed[0];
  return llvm::all_equal(UsedValues) ? UsedValues[0] : Value();
}

unsigned SelectionResults::addResult(ArrayRef<Value> PerArm) {
  for (auto [Values, V] : llvm::zip_equal(Yielded, PerArm))
    Values.push_back(V);
  Types.push_back(PerArm[0].getType());
  return Types.size() - 1;
}

unsigned SelectionResults::addResultToAllArms(Value InEveryArm) {
  return addResult(SmallVector<Value>(Arms.size(), InEveryArm));
}

/// Only one arm runs, so the nth value of a type takes the same result in all.
unsigned SelectionResults::sharedResult(Type T, size_t Number) {
  SmallVector<unsigned> &OfType = SharedResults[T];
  if (Number == OfType.size())
    OfType.push_back(addResultToAllArms(Target.unused(T)));
  return OfType[Number];
}

/// Yields the values that an arm defines and that are needed after it.
void SelectionResults::yieldDefinitions(size_t Arm) {
  Block &Code = *Arms[Arm];
  llvm::SmallDenseMap<Value, unsigned> ResultOf;
  for (auto [Result, V] : llvm::enumerate(Yielded[Arm]))
    if (V.getParentBlock() == &Code)
      ResultOf.try_emplace(V, Result);
  llvm::SmallDenseMap<Type, size_t> SharedSoFar;
  forEachValue(Code, [&](Value V) {
    // The other arms leave a loop variable as it was.
    if (Value Previous = Variables.previous(V)) {
      WrittenVariables.emplace_back(Previous, addResultToAllArms(Previous));
      Yielded[Arm].back() = V;
    }
    for (OpOperand *Use : usesOutside(V, Code)) {
      auto [It, IsNew] = ResultOf.try_emplace(V);
      if (IsNew) {
        It->second = sharedResult(V.getType(), SharedSoFar[V.getType()]++);
        Yielded[Arm][It->second] = V;
      }
      Readers.emplace_back(Use, It->second);
    }
  });
}

/// The results are counted as SelectionResults makes them: one for each loop
/// variable, while other values share by type.
bool wouldBeMostlyPadding(ArrayRef<Block *> Arms,
                          const LoopVariables &Variables) {
  // A switch whose arms yield no more operands than this in all stays whole.
  constexpr size_t MinOperandsForTree = 1024;
  if (Arms.size() <= SwitchFanOut)
    return false;
  size_t NumResults = 0, NumDefinitions = 0;
  llvm::SmallDenseMap<Type, size_t> MaxInOneArm;
  for (Block *Arm : Arms) {
    llvm::SmallDenseMap<Type, size_t> InThisArm;
    forEachValue(*Arm, [&](Value V) {
      if (Variables.previous(V)) {
        ++NumDefinitions;
        ++NumResults;
      } else if (!usesOutside(V, *Arm).empty()) {
        ++NumDefinitions;
        if (size_t &Max = MaxInOneArm[V.getType()];
            ++InThisArm[V.getType()] > Max) {
          ++Max;
          ++NumResults;
        }
      }
    });
  }
  return NumResults > SwitchFanOut &&
         Arms.size() * NumResults >
             std::max(MinOperandsForTree, SwitchFanOut * NumDefinitions);
}

} // namespace structurize
