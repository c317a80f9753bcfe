// Cuts the chains of calls in a stand-in short. To find recursion, the
// validator walks from each function to all that it reaches, which takes
// quadratic time on a chain.
//
// It judges a call by the type of the callee, and a function by the entry
// points that reach it. Both stay the same here. Functions that agree in both
// form a class. A relay is an added function of their type, which passes its
// parameters to each of them. The calls that first lead into a class go to its
// relay, and all others to a relay that calls nothing:
//
//     main -> f -> g -> h     =>     main -> relay -> f, g, h
//                                    f, g -> empty relay

#ifndef STRUCTURIZE_SPIRV_VALIDATE_RELAYS_H
#define STRUCTURIZE_SPIRV_VALIDATE_RELAYS_H

#include "spirv/validate/FlatLayout.h"

namespace structurize {

struct RelayPlan {
  struct Relay {
    /// The OpFunction whose type the relay has.
    const Instruction *Model;
    std::vector<Id> Callees;
  };

  std::vector<Relay> Relays;
  /// For each call that goes to a relay, its index in Relays.
  DenseMap<const Instruction *, uint32_t> RelayOfCall;
};

/// Plans no relay for a module with recursion. Exempt, unless it is null, keeps
/// its callee.
RelayPlan planRelays(const Module &M, const FlatLayout &Layout,
                     const Instruction *Exempt);

} // namespace structurize

#endif
