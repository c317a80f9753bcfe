// Tells a fault that came with the input from a bug in this library.

#include "api/Diagnose.h"

#include "spirv/validate/StandIn.h"
#include "spirv/validate/Validate.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize {

using api::ValidatorOptions;

namespace {

struct ValidatorFlagRow {
  StringRef Name;
  bool ValidatorOptions::*Field;
};

struct ValidatorLimitRow {
  StringRef Name;
  api::Limit Kind;
};

/// Whether the message for a fault of the input names the flags that get past
/// it.
enum class FlagAdvice : uint8_t { Omit, Give };

} // namespace

static constexpr ValidatorFlagRow ValidatorFlagRows[] = {
#define VALIDATOR_FLAG(Name, Field, CFlag, Setter)                             \
  {Name, &ValidatorOptions::Field},
#include "support/Options.def"
};

static constexpr ValidatorLimitRow ValidatorLimitRows[] = {
#define VALIDATOR_LIMIT(Name, Kind) {Name, api::Limit::Kind},
#include "support/Options.def"
};

/// Names the flags that, added to the user's, make the validator accept the
/// stand-in. It turns on every flag and raises every limit, and then takes them
/// back one by one, keeping those without which validation fails. The most
/// lenient flags are taken back first, so that the mildest that will do is the
/// one that is named.
static std::string findFlagsThatPass(const StandIn &InputStandIn,
                                     const ValidatorOptions &UserOptions) {
  ValidatorOptions Passing = UserOptions;
  for (auto [Name, Field] : ValidatorFlagRows)
    Passing.*Field = true;
  for (auto [Name, Kind] : ValidatorLimitRows)
    Passing.limits[Kind] = NoLimit;
  if (InputStandIn.validate(Passing))
    return "--skip-validation";

  SmallVector<std::string> NeededFlags;
  auto TryWithout = [&](ValidatorOptions Stricter, const Twine &Name) {
    if (InputStandIn.validate(Stricter))
      NeededFlags.push_back(Name.str());
    else
      Passing = std::move(Stricter);
  };
  for (auto [Name, Field] : ValidatorFlagRows) {
    ValidatorOptions Stricter = Passing;
    Stricter.*Field = UserOptions.*Field;
    TryWithout(Stricter, Name);
  }
  for (auto [Name, Kind] : ValidatorLimitRows) {
    // A stand-in is never held to the id bound.
    if (Kind == api::Limit::IdBound)
      continue;
    ValidatorOptions Stricter = Passing;
    Stricter.limits.erase(Kind);
    if (UserOptions.limits.contains(Kind))
      Stricter.limits[Kind] = UserOptions.limits.at(Kind);
    TryWithout(Stricter, "a higher " + Name);
  }
  return llvm::join(NeededFlags, " with ");
}

/// Fails if Input is invalid for a reason other than its structure.
static Error findInputFault(const Module &Input, const ApiRequest &Request,
                            FlagAdvice Advice) {
  const ValidatorOptions &Options = Request.Options.validator;
  StandIn InputStandIn(Input, Options, UnstructuredFunctions::Flatten);
  std::optional<ValidatorDiagnostic> Rejection = InputStandIn.validate(Options);
  if (!Rejection)
    return Error::success();
  std::string Text = locate(Input, *Rejection);
  if (!Request.IsFromLlvmIr)
    Text += "; the input has this fault already";
  if (Advice == FlagAdvice::Give)
    Text += (Request.IsFromLlvmIr ? "; " : ", and ") +
            findFlagsThatPass(InputStandIn, Options) + " gets past it";
  return fail(Fault::InvalidInput, Text);
}

Error asInternalError(Error E, StringRef Context) {
  return amendFailure(std::move(E), [&](Failure &F) {
    if (F.Kind != Fault::Unsupported && F.Kind != Fault::Internal) {
      F.Kind = Fault::Internal;
      F.Reason.Text = Context.str() + ": " + F.Reason.Text;
    }
  });
}

Error blameInvalidInput(Error E, const Module &Input,
                        const ApiRequest &Request) {
  return llvm::handleErrors(std::move(E), [&](std::unique_ptr<Failure> F) {
    if (F->Kind == Fault::Internal)
      if (Error InputFault = findInputFault(Input, Request, FlagAdvice::Omit))
        return InputFault;
    return Error(std::move(F));
  });
}

Error explainInvalidOutput(const Module &Input, ArrayRef<uint32_t> Output,
                           const ValidatorDiagnostic &Rejection,
                           const ApiRequest &Request) {
  if (Error E = findInputFault(Input, Request, FlagAdvice::Give))
    return E;
  const ValidatorOptions &Options = Request.Options.validator;
  // What lifting adds may pass a limit that the user has lowered. That is no
  // bug, as long as the output keeps to SPIR-V's universal limits.
  ValidatorOptions Universal = Options;
  Universal.limits.clear();
  if (!Options.limits.empty() && !validateQuickly(Output, Universal))
    return fail(Fault::Unsupported,
                "the result passes a limit that the options set: " +
                    printable(Rejection.Text));
  Expected<Module> Written = Module::parse(Output.vec(), Module::Size::Any);
  if (!Written)
    return fail(Fault::Internal, llvm::toString(Written.takeError()));
  return fail(Fault::Internal,
              "the result is invalid: " + locate(*Written, Rejection));
}

} // namespace structurize
