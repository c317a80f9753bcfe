// Writes the words of a stand-in; see StandIn.h.

#ifndef STRUCTURIZE_SPIRV_VALIDATE_FLATMODULE_H
#define STRUCTURIZE_SPIRV_VALIDATE_FLATMODULE_H

#include "spirv/validate/DistinctNames.h"
#include "spirv/validate/Relays.h"
#include "spirv/validate/Repeats.h"

namespace structurize {

struct FlatModule {
  /// Takes the position of an instruction here, and gives that of the one that
  /// it stands for. As in ValidatorDiagnostic, zero stands for none.
  size_t positionOfOrigin(size_t Position) const {
    return Position - 1 < Origins.size() ? Origins[Position - 1] : 0;
  }

  Words Binary;
  std::vector<uint32_t> Origins;
};

/// What makes the short form of a stand-in.
struct Shortening {
  Repeats Repeated;
  RelayPlan Relayed;
  NamePlan Names;
};

FlatModule writeFlatModule(const Module &M, const FlatLayout &Layout,
                           const Shortening &Short);

} // namespace structurize

#endif
