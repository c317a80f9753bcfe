// The texts of the messages. docs/reconvergence.md explains each cause.

#include "target/spirv/lift/Doubts.h"

#include "target/spirv/ir/Instructions.h"
#include "target/spirv/ir/Origins.h"

namespace structurize {

using Cause = engine::Doubt::Cause;

Operation *opInDoubt(Block &B, const CalleeTable &Callees) {
  for (unsigned Kinds : {unsigned(Convergence::SeesOthers),
                         unsigned(Convergence::Convergent), ~0U})
    for (Operation &Inst : B)
      if (Callees.transitiveConvergenceOf(&Inst).has(Kinds))
        return &Inst;
  return &B.back();
}

static std::string nameOfOp(Operation *Inst) {
  if (!isa<InstOp, EndOp>(Inst))
    return "this " + Inst->getName().getStringRef().str();
  std::string Name = "Op" + opcodeName(opcodeOf(Inst)).str();
  Id Result = idAt(Inst->getLoc());
  return Result != 0 ? "%" + std::to_string(Result) + " = " + Name : Name;
}

static StringRef explainCause(Cause Reason) {
  switch (Reason) {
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
  case Cause::ConflictingNeeds:
    return "it belongs after a loop, but stands with or before an access whose "
           "index may be uniform only inside that loop";
  case Cause::BreakPath:
    break;
  }
  return "it stands on one of several ways out of a loop, and could be before "
         "the break or after the loop";
}

static std::string remedyFor(Cause Reason, DoubtContext Context) {
  // What the user can give a loop to say where it ends. The cf dialect has no
  // such thing.
  bool CanDeclareLoops = Context != DoubtContext::Scf;
  std::string Evidence = Context == DoubtContext::LlvmIr ? "a convergence token"
                                                         : "an OpLoopMerge";
  switch (Reason) {
  case Cause::IrreducibleCycle:
    return "give the cycle one entry";
  case Cause::SharedHeader:
    return CanDeclareLoops
               ? "give each loop " + Evidence
               : "give each loop a header of its own, or write it in scf";
  case Cause::DispatchLoop:
  case Cause::LaidFlat:
    return "raise --max-depth, or nest less deep";
  case Cause::UntrustedExit:
    return "give this tool the LLVM IR in place of llc's output";
  default:
    break;
  }
  std::string Remedy;
  if (Reason == Cause::ConflictingNeeds)
    Remedy += "mark the index NonUniform, ";
  if (CanDeclareLoops)
    Remedy += "give the loop " + Evidence + ", or ";
  return Remedy + "say which with --loop-exits=inside or --loop-exits=after";
}

std::string refusalMessage(Cause Reason, Operation *Inst,
                           DoubtContext Context) {
  return ("which lanes run " + nameOfOp(Inst) +
          " together is in doubt: " + explainCause(Reason) + "; " +
          remedyFor(Reason, Context) + " (--guess-lanes takes a guess)")
      .str();
}

std::string guessMessage(Cause Reason, bool BreakPathsInside,
                         DoubtContext Context) {
  std::string Remedy = " (" + remedyFor(Reason, Context) + ")";
  switch (Reason) {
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
           (BreakPathsInside
                ? "it is placed inside unless it follows the loop's main exit"
                : "it is placed after") +
           Remedy;
  default:
    return ("which lanes run an operation of this block together is a guess: " +
            explainCause(Reason) + Remedy)
        .str();
  }
}

} // namespace structurize
