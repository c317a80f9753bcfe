// A stand-in is a module that has the instructions of another but trivial
// control flow, and is fit only to be validated. It serves two purposes. The
// validator takes linear time on it, where it can take cubic time on the
// original. And an error that it finds there is one that structurizing could
// not have mended.
//
// The validator first sees a short form of it, in which it has to judge the
// same things, but each only once:
//
// - Of instructions that are alike to the validator, one is left (Repeats.h).
// - Chains of calls are cut short (Relays.h).
// - Ids have distinct names (DistinctNames.h).
// - Many entry points are judged in batches (EntryPointBatches.h).

#ifndef STRUCTURIZE_SPIRV_VALIDATE_STANDIN_H
#define STRUCTURIZE_SPIRV_VALIDATE_STANDIN_H

#include "spirv/validate/FlatModule.h"

namespace structurize {

/// The value that turns off one of the validator's limits. It reads some of
/// them as signed.
constexpr uint32_t NoLimit = INT32_MAX;

class StandIn {
public:
  /// M must be well-formed, and outlive this. Threads counts the caller's.
  StandIn(const Module &M, const spirv_structurize::ValidatorOptions &Options,
          UnstructuredFunctions Treatment, unsigned Threads = 1);

  /// The validator's first error, with the position of the instruction in M.
  /// M's id bound is not checked, since the stand-in needs ids of its own.
  std::optional<ValidatorDiagnostic>
  validate(spirv_structurize::ValidatorOptions Options) const;

  /// What the validator sees first.
  const Words &shortForm() const { return Short.Binary; }

private:
  /// Exempt, unless it is null, keeps its operands and its callee.
  FlatModule writeShortForm(const Instruction *Exempt) const;

  const Module &M;
  unsigned Threads;
  FlatLayout Layout;
  FlatModule Short;
};

} // namespace structurize

#endif
