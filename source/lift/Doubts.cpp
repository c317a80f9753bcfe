// The words for the engine's warnings. docs/reconvergence.md explains them.

#include "lift/Doubts.h"

#include "ir/Instructions.h"
#include "ir/Origins.h"

namespace structurize {

using Cause = engine::Warning::Cause;

Operation *opInDoubt(const engine::Warning &Doubt, Block &Within,
                     const CalleeTable &Callees) {
  unsigned Likeliest = Doubt.Why == Cause::IndexLeavesLoop
                           ? Convergence::NeedsUniformValue
                           : Convergence::SeesOthers;
  for (unsigned Kinds : {Likeliest, unsigned(Convergence::Convergent), ~0U})
    for (Operation &Inst : Within)
      if (Callees.reachedBy(&Inst).has(Kinds))
        return &Inst;
  return &Within.back();
}

static std::string show(Operation *Inst) {
  if (!isa<InstOp, EndOp>(Inst))
    return "this " + Inst->getName().getStringRef().str();
  std::string Name = "Op" + opcodeName(opcodeOf(Inst)).str();
  Id Result = idAt(Inst->getLoc());
  return Result != 0 ? "%" + std::to_string(Result) + " = " + Name : Name;
}

static StringRef causeOf(Cause Why) {
  switch (Why) {
  case Cause::IrreducibleCycle:
    return "it stands in an irreducible cycle, which has several entries and "
           "so no iterations";
  case Cause::SharedHeader:
    return "it stands in what could be one loop with a continue, or two loops "
           "with one header";
  case Cause::DispatchLoop:
    return "to fit the limit of depth, it would have to stand in a dispatch "
           "loop";
  case Cause::LaidFlat:
    return "to fit the limit of depth, it would have to leave its loop";
  case Cause::Waterfall:
  case Cause::AfterWaterfall:
    return "it follows the exit of a waterfall loop, which lanes leave in "
           "turns, and could be that loop's work or come after it";
  case Cause::UntrustedExit:
    return "it follows the exit of a loop whose end only the convergence "
           "tokens of the LLVM IR gave, and LLVM's back end has dropped those";
  case Cause::PulledApart:
    return "it belongs after a loop, but stands with or before an access whose "
           "index may be uniform only inside that loop";
  case Cause::IndexLeavesLoop:
    return "its index may be uniform only inside the loop before it";
  case Cause::BesideCycle:
    return "a merge puts it before a loop's break";
  case Cause::BreakPath:
    break;
  }
  return "it stands on one of several ways out of a loop, and could be before "
         "the break or after the loop";
}

static std::string remedyFor(Cause Why, DoubtContext Context) {
  // What the user can give a loop to say where it ends.
  StringRef Evidence = Context == DoubtContext::Scf      ? ""
                       : Context == DoubtContext::LlvmIr ? "a convergence token"
                                                         : "an OpLoopMerge";
  switch (Why) {
  case Cause::IrreducibleCycle:
    return "give the cycle one entry";
  case Cause::SharedHeader:
    return Evidence.empty()
               ? "give each loop a header of its own, or write it in scf"
               : "give each loop " + Evidence.str();
  case Cause::DispatchLoop:
  case Cause::LaidFlat:
    return "raise --max-depth, or nest less deep";
  case Cause::UntrustedExit:
    return "give this tool the LLVM IR in place of llc's output";
  case Cause::IndexLeavesLoop:
  case Cause::BesideCycle:
    return "use --form=early-exit";
  default:
    break;
  }
  if (Context == DoubtContext::SingleExit)
    return "say --loop-exits=after, or use --form=early-exit";
  return (Twine(Why == Cause::PulledApart ? "mark the index NonUniform, "
                                          : "") +
          (Evidence.empty() ? ""
                            : "give the loop " + Evidence.str() + ", or ") +
          "say which with --loop-exits=inside or --loop-exits=after")
      .str();
}

std::string wordRefusal(Cause Why, Operation *Inst, DoubtContext Context) {
  return ("which lanes run " + show(Inst) +
          " together is in doubt: " + causeOf(Why) + "; " +
          remedyFor(Why, Context) + " (--guess-lanes takes a guess)")
      .str();
}

std::string wordGuess(Cause Why, bool BreakPathsInside, DoubtContext Context) {
  bool IsInside = BreakPathsInside && Context != DoubtContext::SingleExit;
  std::string Remedy = " (" + remedyFor(Why, Context) + ")";
  switch (Why) {
  case Cause::Waterfall:
    return "this block looks like the work of a waterfall loop, whose exit a "
           "subgroup operation decides; it is kept in the loop, but where the "
           "work ends is a guess" +
           Remedy;
  case Cause::AfterWaterfall:
    return "this block follows a waterfall loop, whose exit a subgroup "
           "operation decides; that the loop's work ends before it is a guess, "
           "which a convergent operation could notice" +
           Remedy;
  case Cause::BesideCycle:
    return "a convergent operation stands before a loop's break, and the "
           "single-exit form places it after the loop, so more lanes may run "
           "it together" +
           Remedy;
  case Cause::LaidFlat:
    return "a convergent operation was moved out of a loop to stay within "
           "--max-depth, so more lanes may run it together";
  case Cause::IrreducibleCycle:
    return "a convergent operation stands in an irreducible cycle, where the "
           "graph does not say which lanes run it together";
  case Cause::DispatchLoop:
    return "a convergent operation stands in code that became one dispatch "
           "loop to stay within --max-depth, so fewer lanes may run it "
           "together";
  case Cause::BreakPath:
    return std::string("a convergent operation stands on a way out of a loop, "
                       "and could be before the break or after the loop; ") +
           (IsInside
                ? "it is placed inside unless it follows the loop's main exit"
                : "it is placed after") +
           Remedy;
  default:
    return ("which lanes run an operation of this block together is a guess: " +
            causeOf(Why) + Remedy)
        .str();
  }
}

} // namespace structurize
