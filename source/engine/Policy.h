// What the engine may build, as data. The defaults allow every shape that
// SPIR-V does, except for those that AvoidsMesaLostContinue rules out.
//
// Most entries exist because some consumer of SPIR-V mishandles a valid shape;
// docs/consumers.md has the evidence. Forbidding a shape costs flags, and
// changes nothing that the function computes. Engine.h defines the terms.

#ifndef STRUCTURIZE_ENGINE_POLICY_H
#define STRUCTURIZE_ENGINE_POLICY_H

#include "engine/graph/Cycles.h"

#include <algorithm>

namespace structurize::engine {

/// Where the engine may cut a cycle. A cut sends some of the cycle's edges
/// round an added loop, so that the lanes which a barrier or a derivative needs
/// get to it together. See Iterations.cpp.
enum class CycleCuts : uint8_t {
  None,
  /// Only on edges to the cycle's entries. No block then loses a dominator.
  AtEntries,
  Anywhere,
};

/// Says in which constructs a shape may occur.
enum class Allowed : uint8_t {
  Never,
  /// Only in constructs that the input declared, and that the plan keeps.
  IfDeclared,
  Always,
};

/// Returns whether a shape may occur in a construct. IsDeclared says whether
/// that is a kept construct of the input.
constexpr bool allows(Allowed Where, bool IsDeclared) {
  return Where == Allowed::Always ||
         (Where == Allowed::IfDeclared && IsDeclared);
}

/// lavapipe computes wrong values past 80 levels of nesting, of which it adds
/// some itself. This many levels are known to work.
constexpr unsigned SafeDepth = 64;

/// How many cases of one switch may return. Mesa nests each such case inside
/// the one before it. This number leaves room for the other constructs.
constexpr unsigned MaxReturningCases = 32;

struct Policy {
  // Limits. Engine.cpp says how a plan is made to fit them.

  /// The deepest nesting of constructs, not counting those that are kept from
  /// the input. The default is WGSL's limit.
  unsigned MaxDepth = 127;
  /// Whether kept constructs may take the total nesting past MaxDepth.
  /// IfDeclared allows that only if they nest deeper than that by themselves.
  Allowed DeeperWithDeclared = Allowed::Always;
  /// The deepest nesting of all constructs. The default is SPIR-V's limit.
  unsigned MaxTotalDepth = 1023;
  /// The depth up to which the engine may raise MaxDepth and MaxTotalDepth, if
  /// keeping to them would change which lanes run a sensitive block together,
  /// or dissolve a declared loop.
  unsigned MaxDepthForLanes = 0;
  /// The most cases in a test of a flag, beside its default. The default is
  /// SPIR-V's limit. Only forbidSwitches() may set it below 2.
  unsigned MaxCases = 16383;
  /// How deep irreducible cycles may nest before the rest of the nest becomes
  /// one dispatch loop. Each level costs every jump across it a test.
  unsigned MaxIrreducibleDepth = structurize::MaxIrreducibleDepth;

  /// Whether to try other plans where the first has a flag; see Search.cpp. On
  /// a small function that takes several times as long as all the rest.
  bool Searches = true;

  // How to read a loop that has no hint. A break path is code outside the
  // loop's cycle that runs on only one of several ways out.

  /// Whether a break path stands inside the loop, before its break, as it would
  /// in a source language. Otherwise it stands after the loop, as in LLVM.
  bool BreakPathsInside = true;
  /// Whether the user chose the value of BreakPathsInside. It then counts as
  /// evidence, and leaves no doubt about a break path or a waterfall loop.
  bool BreakPathsAreSpecified = false;
  /// Whether the code past a loop's only exit is surely after the loop. Turn
  /// this off if the producer has dropped what said where its loops end; that
  /// code is then in doubt too.
  bool TrustsOnlyExit = true;
  CycleCuts Cuts = CycleCuts::Anywhere;

  // Shapes. Each comment names the shape, and then says why to forbid it.

  /// A switch with one case, which is added so that a forward jump becomes a
  /// break. FXC mishandles it, and SPIRV-Cross prints it as a do-while, which
  /// captures a continue.
  bool AllowsOneCaseSwitch = true;
  /// A loop that runs once, for the same purpose. On AMD's compiler its breaks
  /// cost more than flags do, the more so the more registers are live.
  bool AllowsRunOnceLoop = true;
  /// A case that runs on into the next. FXC and Tint reject it, and naga
  /// computes wrong values.
  Allowed Fallthrough = Allowed::Always;
  /// A break or continue of a loop from inside a switch. naga takes that break
  /// for the switch's, and FXC rejects the continue. A continue counts as
  /// declared if the switch is declared, and a break if the loop is too.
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
  /// A block that shares an access chain with another, in a continue construct
  /// that the engine chose. SPIRV-Cross can fail an assertion on that.
  bool AllowsAccessChainInContinue = true;
  /// Any code in a continue construct. Most languages have no place for it.
  bool AllowsCodeInContinue = true;
  /// A select in place of a branch that would only choose the value of a flag.
  /// It saves a selection, but the target has to have such an instruction.
  bool AllowsSelect = true;
  /// A jump from the middle of a selection's arm to its merge block. Source
  /// languages have no statement for it, so the rest of the arm nests instead.
  bool AllowsIfBreak = true;
  /// A jump to a continue target from anywhere but the end of the loop's body.
  /// The syntax trees of some emulators have no such statement.
  bool AllowsContinue = true;
  /// A switch that holds any code or branch. Without them, each case of an
  /// input's switch only sets the flag and goes to the merge block, so that a
  /// row of ifs can stand for it. Turn this off with forbidSwitches().
  bool AllowsCodeInSwitch = true;

  /// A break or continue. Without them, a selection is left only at the ends of
  /// its arms, and a loop only by one test that stands in none of its
  /// selections. Turn this off with forbidEarlyExits(), since several of
  /// the shapes above are early exits too.
  bool AllowsEarlyExit = true;
  /// Without early exits, code between a loop's test and its back edge. If this
  /// is off, each loop is a do-while, and its test counts as a level inside it.
  bool AllowsCodeAfterLoopTest = true;
  /// How many guards in a row, as in `if (a) if (b) if (c)`, may nest before a
  /// flag takes the rest back to the level of the first. Zero allows any
  /// number, which suits a target whose guards are breaks. See GuardRows.cpp.
  unsigned MaxNestedGuards = 0;

  /// A workaround for Mesa (seen in 26.2), which makes a loop of each selection
  /// or case that is left from its middle, and loses a continue that crosses
  /// two of those. The jump that would complete that shape takes a flag
  /// instead. Constructs that the input declared stay as they are.
  bool AvoidsMesaLostContinue = true;
  /// A long row of early exits. Mesa nests all that follows each of them, and
  /// lavapipe then computes wrong values. Where such a row is forbidden, loops
  /// that run once cut it up, whatever AllowsRunOnceLoop says. See
  /// ImpliedDepth.cpp.
  Allowed LongRowOfExits = Allowed::Always;

  /// Sets the five shapes that a consumer gets wrong, and that an input may
  /// declare.
  void allowUnsafeShapes(Allowed Where) {
    Fallthrough = LoopExitFromSwitch = BranchInContinue = LoneArmExits = Where;
    LongRowOfExits = Where;
  }

  /// Adds no shape that a consumer gets wrong, but keeps those of the input.
  static Policy safe() {
    Policy Rules;
    Rules.MaxDepth = SafeDepth;
    Rules.DeeperWithDeclared = Allowed::IfDeclared;
    Rules.AllowsOneCaseSwitch = false;
    Rules.AllowsAccessChainInContinue = false;
    Rules.allowUnsafeShapes(Allowed::IfDeclared);
    return Rules;
  }

  /// Like safe(), but also removes such shapes where the input declared them.
  static Policy portable() {
    Policy Rules = safe();
    Rules.DeeperWithDeclared = Allowed::Never;
    Rules.allowUnsafeShapes(Allowed::Never);
    Rules.AllowsConvergentContinue = false;
    return Rules;
  }

  /// Leaves each construct one way out.
  void forbidEarlyExits() {
    AllowsEarlyExit = false;
    allowUnsafeShapes(Allowed::Never);
    AllowsOneCaseSwitch = false;
    AllowsCodeInContinue = false;
    MaxNestedGuards = 8;
    // Without breaks, each level also costs guards, and those nest.
    MaxIrreducibleDepth = 2;
    // These two remedies are for early exits, and would add some.
    AvoidsMesaLostContinue = false;
    LongRowOfExits = Allowed::Always;
  }

  /// Makes every test of a flag a two-way branch, and empties the input's
  /// switches.
  void forbidSwitches() {
    MaxCases = 1;
    AllowsCodeInSwitch = AllowsOneCaseSwitch = false;
    Fallthrough = LoopExitFromSwitch = Allowed::Never;
  }

  /// For targets such as MLIR's scf dialect, whose constructs have one way out
  /// and whose values have no variables to go through.
  static Policy singleExit() {
    Policy Rules;
    Rules.forbidEarlyExits();
    Rules.Cuts = CycleCuts::AtEntries;
    return Rules;
  }

  /// Returns whether a plan may nest Total levels deep, if its kept constructs
  /// nest Declared levels deep by themselves.
  bool allowsTotalDepth(unsigned Total, unsigned Declared) const {
    return Total <= MaxTotalDepth &&
           (Total <= MaxDepth ||
            allows(DeeperWithDeclared, Declared > MaxDepth));
  }

  /// Returns a copy in which MaxDepth and MaxTotalDepth are at least Depth.
  Policy deepenedTo(unsigned Depth) const {
    Policy Rules = *this;
    Rules.MaxDepth = std::max(MaxDepth, Depth);
    Rules.MaxTotalDepth = std::max(MaxTotalDepth, Depth);
    return Rules;
  }

  /// Returns the depth past which rows of early exits are cut up, where each
  /// exit counts as a level. It is zero if they are never cut up, which is also
  /// so if MaxDepth leaves no room for the loops that would do it.
  unsigned maxImpliedDepth() const {
    constexpr unsigned RoomForLoops = 8;
    return LongRowOfExits != Allowed::Always && MaxDepth >= RoomForLoops
               ? std::max(MaxDepth, SafeDepth)
               : 0;
  }

  /// Returns how deep loops may nest in code that is laid flat. Such code takes
  /// two levels for each loop and its guard, and two for a guarded branch.
  unsigned maxFlatLoopDepth() const {
    return MaxDepth < 2 ? 0 : (MaxDepth - 2) / 2;
  }
};

} // namespace structurize::engine

#endif
