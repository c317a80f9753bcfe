// A module with the instructions of another, and none of its flow. What the
// validator finds in it, structurizing cannot mend; and it takes the validator
// linear time.

#ifndef STRUCTURIZE_CHECK_STANDIN_H
#define STRUCTURIZE_CHECK_STANDIN_H

#include "binary/Module.h"

namespace structurize {

/// The validator reads some limits as signed.
constexpr uint32_t NoLimit = INT32_MAX;

/// What becomes of a function that is not structured.
enum class Unstructured : uint8_t {
  /// It is copied, so the stand-in is valid just if the module is.
  Judged,
  /// Only its reachable code counts, in any order that dominance allows.
  Forgiven,
};

/// Fit only to be validated.
class StandIn {
public:
  /// M must be well-formed.
  StandIn(const Module &M, const spirv_structurize::ValidatorOptions &Options,
          Unstructured Treated);

  /// The validator's first complaint, about an instruction of M. It does not
  /// cover M's id bound.
  std::optional<Complaint>
  validate(spirv_structurize::ValidatorOptions Options) const;

private:
  class Writer;

  Words Binary;
  /// For each of its instructions, the index of the one that it stands for.
  std::vector<uint32_t> Origins;
};

} // namespace structurize

#endif
