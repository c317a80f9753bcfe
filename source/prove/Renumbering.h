// A row of selects that gives each label of a switch another value. Following
// it select by select, for each label, would take quadratic time.
//
//      s1 = select(x == 7, a, c)            7 -> a, 9 -> b,
//      s2 = select(x == 9, b, s1)     =>    and anything else -> c

#ifndef STRUCTURIZE_PROVE_RENUMBERING_H
#define STRUCTURIZE_PROVE_RENUMBERING_H

#include "prove/Pairing.h"
#include "prove/Understood.h"

#include <map>

namespace structurize {

struct Renumbering {
  Id valueFor(uint64_t Bits) const {
    auto Found = Values.find(Bits);
    return Found == Values.end() ? Otherwise : Found->second;
  }

  Id Tested;
  /// Not empty, and each key is a label of the switch.
  std::map<uint64_t, Id> Values;
  Id Otherwise;
};

/// The row of the new function that ends in Last, if it is one for the old
/// function's Branch. All of it is glue in one block, without decorations.
std::optional<Renumbering> readRenumbering(const Pairing &Both,
                                           const GlueRules &Rules,
                                           const Instruction &Last,
                                           const Instruction &Branch);

} // namespace structurize

#endif
