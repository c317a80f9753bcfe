// Estimates what the validator would cost, and gives it a stand-in instead.

#include "spirv/check/Validate.h"

#include "spirv/check/StandIn.h"
#include "spirv/check/WellFormed.h"

namespace structurize {

/// The validator walks up the dominator tree for each use, and for each block
/// of each construct. A walk passes at most all blocks, so a function can take
/// Blocks * (Instructions + Blocks * Merges) steps.
bool isCostlyToValidate(ArrayRef<uint32_t> Binary) {
  double Steps = 0, Blocks = 0, Merges = 0, Instructions = 0;
  for (size_t At = HeaderWords; At < Binary.size() && sizeIn(Binary[At]) != 0;
       At += sizeIn(Binary[At])) {
    Op Opcode = opcodeIn(Binary[At]);
    if (Opcode == Op::OpFunction)
      Blocks = Merges = Instructions = 0;
    ++Instructions;
    Blocks += Opcode == Op::OpLabel ? 1 : 0;
    Merges += isMerge(Opcode) ? 1 : 0;
    if (Opcode == Op::OpFunctionEnd)
      Steps += Blocks * (Instructions + Blocks * Merges);
  }
  return Steps > limits::WholeValidationSteps;
}

static std::optional<StandIn>
buildStandIn(ArrayRef<uint32_t> Binary,
             const spirv_structurize::ValidatorOptions &Options) {
  std::optional<Module> M =
      llvm::expectedToOptional(Module::parse(Binary.vec(), Module::Size::Any));
  if (!M || llvm::errorToBool(checkWellFormed(*M)) ||
      M->bound() >
          limitOf(Options, spirv_structurize::Limit::IdBound, limits::IdBound))
    return std::nullopt;
  return StandIn(*M, Options, UnstructuredFunctions::Copy);
}

std::optional<ValidatorDiagnostic>
validateInParts(ArrayRef<uint32_t> Binary,
                const spirv_structurize::ValidatorOptions &Options) {
  std::optional<StandIn> Flattened = buildStandIn(Binary, Options);
  return Flattened ? Flattened->validate(Options) : validate(Binary, Options);
}

} // namespace structurize
