// The words for the engine's warnings. docs/reconvergence.md explains them.

#include "lift/Lifting.h"

namespace structurize {

static std::string wordingOf(engine::Warning::Cause Why,
                             const LiftOptions &Options) {
  using enum engine::Warning::Cause;
  bool IsInside = Options.Rules.BreakPathsInside && !Options.SingleExit;
  if (Why == Waterfall)
    return (Twine("this block looks like the work of a waterfall loop, whose "
                  "exit a subgroup operation decides; ") +
            (Options.SingleExit
                 ? "the single-exit form places it after the loop, where all "
                   "lanes run it together (use --form=early-exit)"
                 : "it is kept in the loop, but where the work ends is a guess "
                   "(give the loop an OpLoopMerge)"))
        .str();
  if (Why == AfterWaterfall)
    return "this block follows a waterfall loop, whose exit a subgroup "
           "operation decides; that the loop's work ends before it is a guess, "
           "which a convergent operation could notice (give the loop an "
           "OpLoopMerge)";
  if (Why == BesideCycle)
    return "a convergent operation stands before a loop's break, and the "
           "single-exit form places it after the loop, so more lanes may run "
           "it together (use --form=early-exit)";
  if (Why == LaidFlat)
    return "a convergent operation was moved out of a loop to stay within "
           "--max-depth, so more lanes may run it together";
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
  for (auto [Why, At] : Causes)
    Warnings.push_back({wordingOf(Why, Options), labelOf(*Blocks[At])});
}

} // namespace structurize
