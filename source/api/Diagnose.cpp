// Tells a fault that came with the input from one of our own.

#include "api/Diagnose.h"

#include "check/StandIn.h"
#include "check/Validate.h"

#include "llvm/ADT/StringExtras.h"

namespace structurize {

using api::ValidatorOptions;

/// The most lenient come first, so that they are the first to be done without.
static constexpr std::pair<StringRef, bool ValidatorOptions::*> Relaxations[] =
    {{"--before-hlsl-legalization",
      &ValidatorOptions::before_hlsl_legalization},
     {"--skip-block-layout", &ValidatorOptions::skip_block_layout},
     {"--scalar-block-layout", &ValidatorOptions::scalar_block_layout},
     {"--workgroup-scalar-block-layout",
      &ValidatorOptions::workgroup_scalar_block_layout},
     {"--uniform-buffer-standard-layout",
      &ValidatorOptions::uniform_buffer_standard_layout},
     {"--relax-block-layout", &ValidatorOptions::relax_block_layout},
     {"--relax-logical-pointer", &ValidatorOptions::relax_logical_pointer},
     {"--relax-struct-store", &ValidatorOptions::relax_struct_store},
     {"--allow-localsizeid", &ValidatorOptions::allow_localsizeid},
     {"--allow-offset-texture-operand",
      &ValidatorOptions::allow_offset_texture_operand},
     {"--allow-vulkan-32-bit-bitwise",
      &ValidatorOptions::allow_vulkan_32_bit_bitwise}};

static constexpr std::pair<StringRef, api::Limit> LimitFlags[] = {
    {"--max-struct-members", api::Limit::StructMembers},
    {"--max-struct-depth", api::Limit::StructDepth},
    {"--max-local-variables", api::Limit::LocalVariables},
    {"--max-global-variables", api::Limit::GlobalVariables},
    {"--max-switch-branches", api::Limit::SwitchBranches},
    {"--max-function-args", api::Limit::FunctionArgs},
    {"--max-control-flow-nesting-depth", api::Limit::ControlFlowNestingDepth},
    {"--max-access-chain-indexes", api::Limit::AccessChainIndexes}};

/// Turns on every flag, and then does without each that it can.
static std::string findWayPast(const StandIn &Bare,
                               const ValidatorOptions &Given) {
  ValidatorOptions Needed = Given;
  for (auto [Name, Flag] : Relaxations)
    Needed.*Flag = true;
  for (auto [Name, Kind] : LimitFlags)
    Needed.limits[Kind] = NoLimit;
  if (Bare.validate(Needed))
    return "--skip-validation";

  SmallVector<std::string> Names;
  auto DoWithout = [&](ValidatorOptions Fewer, const Twine &Name) {
    if (Bare.validate(Fewer))
      Names.push_back(Name.str());
    else
      Needed = std::move(Fewer);
  };
  for (auto [Name, Flag] : Relaxations) {
    ValidatorOptions Fewer = Needed;
    Fewer.*Flag = Given.*Flag;
    DoWithout(Fewer, Name);
  }
  for (auto [Name, Kind] : LimitFlags) {
    ValidatorOptions Fewer = Needed;
    Fewer.limits.erase(Kind);
    if (Given.limits.contains(Kind))
      Fewer.limits[Kind] = Given.limits.at(Kind);
    DoWithout(Fewer, "a higher " + Name);
  }
  return llvm::join(Names, " with ");
}

static Error findInputFault(const Module &Input, const Run &Current,
                            bool NamesWayPast) {
  const ValidatorOptions &Options = Current.Options.validator;
  StandIn Bare(Input, Options, Unstructured::Forgiven);
  std::optional<Complaint> Said = Bare.validate(Options);
  if (!Said)
    return Error::success();
  std::string Text = locate(Input, *Said);
  if (!Current.IsFromLlvmIr)
    Text += "; the input has this fault already";
  if (NamesWayPast)
    Text += (Current.IsFromLlvmIr ? "; " : ", and ") +
            findWayPast(Bare, Options) + " gets past it";
  return fail(Fault::InvalidInput, Text);
}

Error asOurBug(Error Outcome, StringRef What) {
  return amend(std::move(Outcome), [&](Failure &F) {
    if (F.Kind != Fault::Unsupported && F.Kind != Fault::Internal) {
      F.Kind = Fault::Internal;
      F.What.Text = What.str() + ": " + F.What.Text;
    }
  });
}

Error diagnose(Error Outcome, const Module &Input, const Run &Current) {
  return llvm::handleErrors(
      std::move(Outcome), [&](std::unique_ptr<Failure> Own) {
        if (Own->Kind == Fault::Internal)
          if (Error E = findInputFault(Input, Current, false))
            return E;
        return Error(std::move(Own));
      });
}

Error explainInvalidOutput(const Module &Input, ArrayRef<uint32_t> Output,
                           const Complaint &Said, const Run &Current) {
  if (Error E = findInputFault(Input, Current, true))
    return E;
  const ValidatorOptions &Options = Current.Options.validator;
  if (auto Universal = Options; !std::exchange(Universal.limits, {}).empty() &&
                                !validateQuickly(Output, Universal))
    return fail(Fault::Unsupported,
                "the result passes a limit that the options set: " +
                    printable(Said.Text));
  Expected<Module> Written = Module::parse(Output.vec(), Module::Size::Any);
  if (!Written)
    return fail(Fault::Internal, llvm::toString(Written.takeError()));
  return fail(Fault::Internal,
              "the result is invalid: " + locate(*Written, Said));
}

} // namespace structurize
