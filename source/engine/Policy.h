// What a target allows, as data. The defaults are SPIR-V's.

#ifndef STRUCTURIZE_ENGINE_POLICY_H
#define STRUCTURIZE_ENGINE_POLICY_H

#include "engine/graph/Cycles.h"

#include <algorithm>

namespace structurize::engine {

/// Where an added loop may go round, to bring together the lanes that a block
/// needs.
enum class CycleCuts : uint8_t {
  None,
  /// Only on edges to the cycle's entries, which takes no dominator away.
  AtEntries,
  Anywhere,
};

/// Where a shape may stand.
enum class Allowed : uint8_t {
  Never,
  /// Only in constructs that the input declared, and that are kept.
  IfDeclared,
  Always,
};

constexpr bool allows(Allowed Where, bool IsDeclared) {
  return Where == Allowed::Always ||
         (Where == Allowed::IfDeclared && IsDeclared);
}

/// lavapipe computes wrong values past 80 levels of nesting, of which it adds
/// some itself. This many are known to work.
constexpr unsigned SafeDepth = 64;

struct Policy {
  /// The deepest nesting of constructs that the input did not declare. The
  /// default is WGSL's limit.
  unsigned MaxDepth = 127;
  /// Declared constructs that take the whole nesting past MaxDepth. IfDeclared
  /// allows that only where they nest deeper than MaxDepth by themselves.
  Allowed DeeperWithDeclared = Allowed::Always;
  /// The deepest nesting of all constructs. The default is SPIR-V's limit.
  unsigned MaxTotalDepth = 1023;
  /// A plan may nest this deep, past those two, if it would otherwise change
  /// lanes or give up a declared loop.
  unsigned MaxDepthForLanes = 0;
  /// The most cases in a switch on a flag, at least 2. The default is SPIR-V's
  /// limit.
  unsigned MaxCases = 16383;
  /// How many irreducible cycles may stand around one that is not a dispatch
  /// loop. Each costs every jump across it a test.
  unsigned MaxIrreducibleDepth = structurize::MaxIrreducibleDepth;

  /// Whether a block on a loop's way out stands before the break, as it would
  /// in a source language, or after the loop.
  bool BreakPathsInside = true;
  /// Whether the user has said so. It is then evidence, and leaves no doubt
  /// about a break path or a waterfall loop.
  bool BreakPathsAreKnown = false;
  /// False if the producer has dropped what said where its loops end. Even a
  /// loop's only exit is then in doubt.
  bool TrustsOnlyExit = true;
  CycleCuts Cuts = CycleCuts::Anywhere;

  /// A switch with one case, added so that a forward jump is a break. FXC
  /// mishandles it, and SPIRV-Cross prints it as a do-while, which captures a
  /// continue.
  bool AllowsOneCaseSwitch = true;
  /// A loop that runs once, for the same purpose. On AMD's compiler its breaks
  /// cost more than flags do, the more so the more registers are live.
  bool AllowsRunOnceLoop = true;
  /// A case that runs on into the next. FXC and Tint reject it, and naga
  /// computes wrong values.
  Allowed Fallthrough = Allowed::Always;
  /// A break or continue of a loop from inside a switch. naga takes that break
  /// for the switch's, and FXC rejects the continue. A continue counts as
  /// declared if the switch is, and a break if the loop is too.
  Allowed LoopExitFromSwitch = Allowed::Always;
  /// A conditional back edge, or any other branching in a continue construct.
  /// naga has rejected it.
  Allowed BranchInContinue = Allowed::Always;
  /// A merge block that one arm or case reaches by several edges, and no other
  /// does. SPIRV-Cross declares that arm's values inside it, and so prints code
  /// that does not compile.
  Allowed LoneArmExits = Allowed::Always;
  /// A convergent block in a continue construct that the input declared.
  /// SPIRV-Cross copies that construct to each continue.
  bool AllowsConvergentContinue = true;
  /// A block that shares an access chain, as the continue target that we
  /// choose. SPIRV-Cross can fail an assertion on that.
  bool AllowsAccessChainInContinue = true;
  /// Any block in a continue construct. Most languages have no place for one.
  bool AllowsCodeInContinue = true;
  /// A branch that only chooses a flag's value. It saves a selection.
  bool AllowsSelect = true;

  /// A break or continue. Without them a selection is left only at the ends of
  /// its arms, and a loop by one test that stands in none of its selections.
  /// Start from singleExit(), since several of the shapes above are exits.
  bool AllowsEarlyExit = true;
  /// How many guards in a row may nest, each in the one before, until a flag
  /// takes the rest back to the first one's level. Zero for any number, which
  /// suits a target whose guards are breaks.
  unsigned MaxNestedGuards = 0;

  /// A workaround for Mesa (seen in 26.2), which makes a loop of each selection
  /// or case that is left from its middle, and loses a continue that crosses
  /// two of those. The jump that would complete that shape takes a flag
  /// instead. Constructs that the input declared stay as they are.
  bool AvoidsMesaLostContinue = true;
  /// Mesa nests what follows an early exit, so that lavapipe computes wrong
  /// values after a long row of them. Loops that run once cut such a row up,
  /// whatever AllowsRunOnceLoop says.
  Allowed LongRowOfExits = Allowed::Always;

  void allowUnsafeShapes(Allowed Where) {
    Fallthrough = LoopExitFromSwitch = BranchInContinue = LoneArmExits = Where;
    LongRowOfExits = Where;
  }

  /// Adds no shape that a consumer gets wrong, and keeps those of the input.
  static Policy safe() {
    Policy Rules;
    Rules.MaxDepth = SafeDepth;
    Rules.DeeperWithDeclared = Allowed::IfDeclared;
    Rules.AllowsOneCaseSwitch = false;
    Rules.AllowsAccessChainInContinue = false;
    Rules.allowUnsafeShapes(Allowed::IfDeclared);
    return Rules;
  }

  /// Without those shapes, wherever they come from.
  static Policy portable() {
    Policy Rules = safe();
    Rules.DeeperWithDeclared = Allowed::Never;
    Rules.allowUnsafeShapes(Allowed::Never);
    Rules.AllowsConvergentContinue = false;
    return Rules;
  }

  /// For targets such as MLIR's scf dialect, whose constructs have one way out.
  static Policy singleExit() {
    Policy Rules = portable();
    Rules.MaxDepth = Policy().MaxDepth;
    Rules.DeeperWithDeclared = Allowed::Always;
    Rules.AllowsCodeInContinue = false;
    Rules.AllowsEarlyExit = false;
    Rules.MaxNestedGuards = 8;
    // Here each also costs its guards, which nest.
    Rules.MaxIrreducibleDepth = 2;
    Rules.AvoidsMesaLostContinue = false;
    Rules.LongRowOfExits = Allowed::Always;
    Rules.Cuts = CycleCuts::AtEntries;
    return Rules;
  }

  /// Whether a plan may nest that deep in all, if that many levels at most are
  /// the input's.
  bool allowsTotalDepth(unsigned Total, unsigned Declared) const {
    return Total <= MaxTotalDepth &&
           (Total <= MaxDepth ||
            allows(DeeperWithDeclared, Declared > MaxDepth));
  }

  /// With both limits of depth at least that high.
  Policy deepenedTo(unsigned Depth) const {
    Policy Rules = *this;
    Rules.MaxDepth = std::max(MaxDepth, Depth);
    Rules.MaxTotalDepth = std::max(MaxTotalDepth, Depth);
    return Rules;
  }

  /// The depth, with early exits as levels, past which their rows are cut up.
  /// Zero if they are not, as where the loops for that would not fit.
  unsigned maxImpliedDepth() const {
    constexpr unsigned RoomForLoops = 8;
    return LongRowOfExits != Allowed::Always && MaxDepth >= RoomForLoops
               ? std::max(MaxDepth, SafeDepth)
               : 0;
  }

  /// How deep loops may nest in flat code, which takes two levels for each
  /// loop and two for a guarded branch.
  unsigned maxFlatLoopDepth() const {
    return MaxDepth < 2 ? 0 : (MaxDepth - 2) / 2;
  }
};

} // namespace structurize::engine

#endif
