// The limits of the options, and what they mean for lifting.

#include "api/Options.h"

#include "api/Run.h"
#include "support/Limits.h"

namespace structurize {

std::string findWrongOption(const api::Options &Options) {
  if (Options.max_depth < 1 || Options.max_depth > limits::Nesting)
    return "--max-depth must be from 1 to " + std::to_string(limits::Nesting);
  if (Options.portable && Options.form == api::Form::SingleExit)
    return "--portable needs --form=early-exit: every single-exit loop has a "
           "conditional back edge";
  if (llvm::any_of(Options.passes, [](api::Pass Kind) {
        return Kind < api::Pass::NormalizeLoops || Kind > api::Pass::Sccp;
      }))
    return "unknown pass";
  return llvm::toString(
      parseEnvironment(Options.validator.target_env).takeError());
}

LiftOptions liftOptionsOf(const api::Options &Options) {
  auto Lifting = LiftOptions::of(Options.portable,
                                 Options.loop_exits == api::LoopExits::Inside,
                                 Options.max_depth);
  Lifting.Verifies = Options.verify;
  return Lifting;
}

} // namespace structurize
