// Starts from one of the engine's presets, and narrows it rule by rule.

#include "Rules.h"

namespace structurize::graph {

constexpr uint32_t BothReadings =
    SPVS_GRAPH_LOOP_EXITS_INSIDE | SPVS_GRAPH_LOOP_EXITS_AFTER;

MaybeFailure checkPolicy(const spvs_graph_policy &Requested) {
  auto Invalid = [](const char *Message) {
    return Failure{SPVS_GRAPH_INVALID_OPTIONS, Message};
  };
  constexpr uint32_t AllOptions =
      SPVS_GRAPH_BUILD_TREE | SPVS_GRAPH_GUESS_LANES | SPVS_GRAPH_VERIFY;
  if (Requested.rules >= 2 * SPVS_GRAPH_PORTABLE)
    return Invalid("the policy's rules hold a bit that is no spvs_graph_rule");
  if ((Requested.options & ~AllOptions) != 0)
    return Invalid(
        "the policy's options hold a bit that is no spvs_graph_option");
  if ((Requested.rules & BothReadings) == BothReadings)
    return Invalid("the policy has both SPVS_GRAPH_LOOP_EXITS_INSIDE and "
                   "SPVS_GRAPH_LOOP_EXITS_AFTER");
  if ((Requested.rules & SPVS_GRAPH_PORTABLE) != 0 &&
      (Requested.rules & SPVS_GRAPH_ALLOW_RISKY_SHAPES) != 0)
    return Invalid("the policy has both SPVS_GRAPH_PORTABLE and "
                   "SPVS_GRAPH_ALLOW_RISKY_SHAPES");
  if (Requested.max_depth > engine::Policy().MaxTotalDepth)
    return Invalid("max_depth is over 1023");
  if (Requested.max_cases == 1)
    return Invalid("max_cases is 1; use SPVS_GRAPH_NO_SWITCH instead");
  return std::nullopt;
}

uint32_t rulesOf(const spvs_graph_policy &Requested) {
  constexpr uint32_t OfSourceLanguages =
      SPVS_GRAPH_NO_ONE_CASE_SWITCH | SPVS_GRAPH_NO_FALLTHROUGH |
      SPVS_GRAPH_NO_LOOP_EXIT_FROM_SWITCH | SPVS_GRAPH_PLAIN_CONTINUE |
      SPVS_GRAPH_EMPTY_CONTINUE;
  uint32_t Rules = Requested.rules;
  if ((Requested.options & SPVS_GRAPH_BUILD_TREE) != 0 ||
      (Rules & SPVS_GRAPH_NO_EARLY_EXIT) != 0)
    Rules |= OfSourceLanguages;
  if ((Rules & (SPVS_GRAPH_NO_SWITCH | SPVS_GRAPH_PORTABLE)) != 0)
    Rules |= SPVS_GRAPH_NO_ONE_CASE_SWITCH;
  return Rules;
}

engine::Policy policyOf(const spvs_graph_policy &Requested) {
  using engine::Allowed;
  auto Has = [All = rulesOf(Requested)](uint32_t Mask) {
    return (All & Mask) != 0;
  };
  auto Forbid = [&](bool &Entry, uint32_t Mask) { Entry &= !Has(Mask); };
  auto ForbidAnywhere = [&](Allowed &Entry, uint32_t Mask) {
    Entry = Has(Mask) ? Allowed::Never : Entry;
  };
  const engine::Policy AnyShape;
  engine::Policy Rules = Has(SPVS_GRAPH_ALLOW_RISKY_SHAPES) ? AnyShape
                         : Has(SPVS_GRAPH_PORTABLE) ? engine::Policy::portable()
                                                    : engine::Policy::safe();
  if (Requested.max_depth == 0) {
    Rules.MaxDepth = engine::SafeDepth;
    Rules.MaxDepthForLanes = AnyShape.MaxDepth;
  } else {
    Rules.MaxDepth = Requested.max_depth;
    Rules.DeeperWithDeclared = Allowed::Always;
  }
  if (Requested.max_cases != 0)
    Rules.MaxCases = Requested.max_cases;

  Forbid(Rules.AllowsOneCaseSwitch, SPVS_GRAPH_NO_ONE_CASE_SWITCH);
  ForbidAnywhere(Rules.Fallthrough, SPVS_GRAPH_NO_FALLTHROUGH);
  ForbidAnywhere(Rules.LoopExitFromSwitch, SPVS_GRAPH_NO_LOOP_EXIT_FROM_SWITCH);
  ForbidAnywhere(Rules.BranchInContinue, SPVS_GRAPH_PLAIN_CONTINUE);
  Forbid(Rules.AllowsConvergentContinue, SPVS_GRAPH_PLAIN_CONTINUE);
  Forbid(Rules.AllowsCodeInContinue, SPVS_GRAPH_EMPTY_CONTINUE);
  Forbid(Rules.AllowsContinue, SPVS_GRAPH_NO_CONTINUE);
  Forbid(Rules.AllowsRunOnceLoop, SPVS_GRAPH_NO_RUN_ONCE_LOOP);
  Forbid(Rules.AvoidsMesaLostContinue, SPVS_GRAPH_NO_MESA_WORKAROUND);
  Forbid(Rules.BreakPathsInside, SPVS_GRAPH_LOOP_EXITS_AFTER);
  Rules.BreakPathsAreSpecified = Has(BothReadings);
  Rules.AllowsIfBreak = (Requested.options & SPVS_GRAPH_BUILD_TREE) == 0;
  // With selects, the caller would have one more kind of terminator to emit.
  Rules.AllowsSelect = false;
  if (Has(SPVS_GRAPH_NO_SWITCH))
    Rules.forbidSwitches();
  if (Has(SPVS_GRAPH_NO_EARLY_EXIT))
    Rules.forbidEarlyExits();
  return Rules;
}

} // namespace structurize::graph
