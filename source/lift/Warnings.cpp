// The words for the engine's warnings. docs/reconvergence.md explains them.

#include "lift/Lifting.h"

namespace structurize {

static std::string wordingOf(engine::Warning::Cause Why, bool IsInside) {
  using enum engine::Warning::Cause;
  if (Why == IrreducibleCycle)
    return "a convergent operation stands in an irreducible cycle, where the "
           "graph does not say which lanes run it together";
  if (Why == DispatchLoop)
    return "a convergent operation stands in code that became one dispatch "
           "loop to stay within --max-depth, so fewer lanes may run it "
           "together";
  return (Twine("a convergent operation stands on a way out of a loop, and "
                "could be before the break or after the loop; it is placed ") +
          (IsInside ? "inside" : "after") +
          " (give the loop an OpLoopMerge, or see --loop-exits)")
      .str();
}

void Lifting::warn(ArrayRef<engine::Warning> Causes) {
  bool IsInside = Options.Rules.BreakPathsInside && !Options.SingleExit;
  for (auto [Why, At] : Causes)
    Warnings.push_back({wordingOf(Why, IsInside), labelOf(*Blocks[At])});
}

} // namespace structurize
