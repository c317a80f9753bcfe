// A module with the instructions of another, and none of its faults of
// structure. What the validator finds in it, structurizing cannot mend.

#ifndef STRUCTURIZE_CHECK_STANDIN_H
#define STRUCTURIZE_CHECK_STANDIN_H

#include "binary/Module.h"

namespace structurize {

struct StandIn {
  Words Binary;
  /// For each of its instructions, the one of the source that it stands for.
  std::vector<const Instruction *> Origins;
};

/// M must be well-formed. The result is fit only to be validated.
StandIn withoutStructure(const Module &M);

} // namespace structurize

#endif
