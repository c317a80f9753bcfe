// Estimates what the validator would cost, and spares it the flow.

#include "check/Validate.h"

#include "check/StandIn.h"
#include "check/WellFormed.h"

namespace structurize {

/// The validator walks up the dominator tree for each use, and for each block
/// of each construct. This counts the most steps that that can take.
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
findStandIn(ArrayRef<uint32_t> Binary,
            const spirv_structurize::ValidatorOptions &Options) {
  std::optional<Module> M =
      llvm::expectedToOptional(Module::parse(Binary.vec(), Module::Size::Any));
  if (!M || llvm::errorToBool(checkWellFormed(*M)) ||
      M->bound() >
          limitOf(Options, spirv_structurize::Limit::IdBound, limits::IdBound))
    return std::nullopt;
  return StandIn(*M, Options, Unstructured::Judged);
}

std::optional<Complaint>
validateInParts(ArrayRef<uint32_t> Binary,
                const spirv_structurize::ValidatorOptions &Options) {
  std::optional<StandIn> Row = findStandIn(Binary, Options);
  return Row ? Row->validate(Options) : validate(Binary, Options);
}

} // namespace structurize
