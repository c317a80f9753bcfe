// The limits of the options, and what they mean for lifting.

#include "api/Options.h"

#include "api/Run.h"
#include "support/Limits.h"

namespace structurize {

std::string findWrongOption(const api::Options &Options) {
  if (Options.max_depth > limits::Nesting)
    return "--max-depth must be from 1 to " + std::to_string(limits::Nesting);
  if (Options.portable && Options.form == api::Form::SingleExit)
    return "--portable needs --form=early-exit: every single-exit loop has a "
           "conditional back edge";
  if (Options.validate_whole && !Options.validate)
    return "use either --validate=whole or --skip-validation";
  if (llvm::any_of(Options.passes, [](api::Pass Kind) {
        return Kind < api::Pass::NormalizeLoops || Kind > api::Pass::Reg2Mem;
      }))
    return "unknown pass";
  for (auto [Kind, Value] : Options.validator.limits)
    if (Kind < api::Limit::StructMembers || Kind > api::Limit::IdBound)
      return "unknown limit";
  return llvm::toString(
      parseEnvironment(Options.validator.target_env).takeError());
}

uint32_t maxBoundOf(const api::Options &Options) {
  return std::min(
      limitOf(Options.validator, api::Limit::IdBound, limits::IdBound),
      limits::RaisedIdBound);
}

bool ignoresMerges(const api::Options &Options) {
  return Options.force || Options.form == api::Form::SingleExit;
}

LiftOptions liftOptionsOf(const api::Options &Options) {
  auto Lifting = LiftOptions::of(Options);
  engine::Policy &Rules = Lifting.Rules;
  Rules.MaxTotalDepth =
      std::clamp(limitOf(Options.validator, api::Limit::ControlFlowNestingDepth,
                         limits::Nesting),
                 1U, limits::Nesting);
  Rules.MaxDepth = std::min(Rules.MaxDepth, Rules.MaxTotalDepth);
  Rules.MaxDepthForLanes =
      std::min(Rules.MaxDepthForLanes, Rules.MaxTotalDepth);
  Rules.MaxCases =
      std::clamp(limitOf(Options.validator, api::Limit::SwitchBranches,
                         limits::SwitchCases),
                 2U, limits::SwitchCases);
  return Lifting;
}

} // namespace structurize
