// A stand-in is a module that has the instructions of another but trivial
// control flow, and is fit only to be validated. It serves two purposes. The
// validator takes linear time on it, where it can take cubic time on the
// original. And an error that it finds there is one that structurizing could
// not have mended.

#ifndef STRUCTURIZE_SPIRV_CHECK_STANDIN_H
#define STRUCTURIZE_SPIRV_CHECK_STANDIN_H

#include "spirv/binary/Module.h"

namespace structurize {

/// The value that turns off one of the validator's limits. It reads some of
/// them as signed.
constexpr uint32_t NoLimit = INT32_MAX;

/// What becomes of a function that is not structured.
enum class UnstructuredFunctions : uint8_t {
  /// It is copied, so the stand-in is valid if and only if the module is.
  Copy,
  /// Its reachable code is flattened like that of a structured function, so the
  /// validator does not see its errors of structure.
  Flatten,
};

class StandIn {
public:
  /// M must be well-formed.
  StandIn(const Module &M, const spirv_structurize::ValidatorOptions &Options,
          UnstructuredFunctions Treatment);

  /// The validator's first error, with the position of the instruction in M.
  /// M's id bound is not checked, since the stand-in needs ids of its own.
  std::optional<ValidatorDiagnostic>
  validate(spirv_structurize::ValidatorOptions Options) const;

private:
  class Writer;

  Words Binary;
  /// For each of its instructions, the index of the one that it stands for.
  std::vector<uint32_t> Origins;
};

} // namespace structurize

#endif
