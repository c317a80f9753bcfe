// Estimates what the validator would cost, and gives it a stand-in instead.

#include "spirv/validate/Validate.h"

#include "spirv/check/WellFormed.h"
#include "spirv/validate/StandIn.h"
#include "support/Parallel.h"

namespace structurize {

/// The validator walks up the dominator tree for each use, and for each block
/// of each construct. A walk passes at most all blocks, so a function can take
/// Blocks * (Instructions + Blocks * Merges) steps. It can also follow every
/// call from every function, and go through the globals for each entry point or
/// shared name. Those steps cost more, so they have weights.
bool isCostlyToValidate(ArrayRef<uint32_t> Binary) {
  constexpr double CallWeight = 30, GlobalWeight = 4;
  double Steps = 0, Blocks = 0, Merges = 0, Instructions = 0;
  double Functions = 0, Calls = 0, Globals = 0;
  for (size_t At = HeaderWords; At < Binary.size() && sizeIn(Binary[At]) != 0;
       At += sizeIn(Binary[At])) {
    Op Opcode = opcodeIn(Binary[At]);
    if (Opcode == Op::OpFunction) {
      Blocks = Merges = Instructions = 0;
      ++Functions;
    }
    ++Instructions;
    Globals += Functions == 0 ? 1 : 0;
    Calls += Opcode == Op::OpFunctionCall ? 1 : 0;
    Blocks += Opcode == Op::OpLabel ? 1 : 0;
    Merges += isMerge(Opcode) ? 1 : 0;
    if (Opcode == Op::OpFunctionEnd)
      Steps += Blocks * (Instructions + Blocks * Merges);
  }
  return Steps + CallWeight * Functions * Calls +
             GlobalWeight * Globals * Globals >
         limits::WholeValidationSteps;
}

std::optional<ValidatorDiagnostic>
validateInParts(const Module &M,
                const spirv_structurize::ValidatorOptions &Options,
                unsigned Threads) {
  if (llvm::errorToBool(checkWellFormed(M)) ||
      M.bound() >
          limitOf(Options, spirv_structurize::Limit::IdBound, limits::IdBound))
    return validate(M.words(), Options);
  return StandIn(M, Options, UnstructuredFunctions::Copy,
                 threadsWorthUsing(Threads, M.words().size()))
      .validate(Options);
}

std::optional<ValidatorDiagnostic>
validateInParts(ArrayRef<uint32_t> Binary,
                const spirv_structurize::ValidatorOptions &Options,
                unsigned Threads) {
  std::optional<Module> M =
      llvm::expectedToOptional(Module::parse(Binary.vec(), Module::Size::Any));
  return M ? validateInParts(*M, Options, Threads) : validate(Binary, Options);
}

} // namespace structurize
