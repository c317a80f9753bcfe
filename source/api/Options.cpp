// Checks the user's options, and translates them for lifting.

#include "api/Options.h"

#include "api/ApiRequest.h"
#include "support/Limits.h"

namespace structurize {

std::optional<StringRef> findPassName(api::Pass Kind) {
  switch (Kind) {
#define PASS_OPTION(Name, Enumerator, Summary)                                 \
  case api::Pass::Enumerator:                                                  \
    return Name;
#include "support/Options.def"
  }
  return std::nullopt;
}

static bool isKnownLimit(api::Limit Kind) {
  switch (Kind) {
#define VALIDATOR_LIMIT(Name, Enumerator) case api::Limit::Enumerator:
#include "support/Options.def"
    return true;
  }
  return false;
}

Error checkOptions(const api::Options &Options) {
  if (Options.max_depth > limits::Nesting)
    return fail(Fault::InvalidOptions,
                "--max-depth must be from 1 to " + Twine(limits::Nesting));
  if (Options.portable && Options.form == api::Form::SingleExit)
    return fail(Fault::InvalidOptions,
                "--portable needs --form=early-exit: every single-exit loop "
                "has a conditional back edge");
  if (Options.validate_whole && !Options.validate)
    return fail(Fault::InvalidOptions,
                "use either --validate=whole or --skip-validation");
  for (api::Pass Kind : Options.passes)
    if (!findPassName(Kind))
      return fail(Fault::InvalidOptions, "unknown pass");
  for (auto [Kind, Value] : Options.validator.limits)
    if (!isKnownLimit(Kind))
      return fail(Fault::InvalidOptions, "unknown limit");
  return amendFailure(
      parseEnvironment(Options.validator.target_env).takeError(),
      [](Failure &F) { F.Kind = Fault::InvalidOptions; });
}

uint32_t maxBoundOf(const api::Options &Options) {
  return std::min(
      limitOf(Options.validator, api::Limit::IdBound, limits::IdBound),
      limits::RaisedIdBound);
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
