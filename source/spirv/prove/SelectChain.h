// Reads a chain of selects that maps each case of a switch to a value. Lifting
// builds one where it replaces a switch by setting a flag. Evaluating it one
// select at a time, once for each case, would take quadratic time, so it is
// turned into a table:
//
//      s1 = select(x == 7, a, c)             7 -> a
//      s2 = select(x == 9, b, s1)     =>     9 -> b
//                                            any other value -> c

#ifndef STRUCTURIZE_SPIRV_PROVE_SELECTCHAIN_H
#define STRUCTURIZE_SPIRV_PROVE_SELECTCHAIN_H

#include "spirv/prove/GlueRules.h"
#include "spirv/prove/Pairing.h"

#include <map>

namespace structurize {

struct SelectChain {
  Id valueFor(uint64_t Bits) const {
    auto It = Values.find(Bits);
    return It == Values.end() ? Default : It->second;
  }

  /// The value that all the selects compare.
  Id Tested;
  /// This is never empty, and each key is a case of the old switch.
  std::map<uint64_t, Id> Values;
  Id Default;
};

/// Returns the longest chain that ends in the select Last, and that tests only
/// for cases of Branch, a terminator of the old function. All of the chain must
/// be undecorated glue in Branch's anchor. Returns nothing if there is no
/// chain.
std::optional<SelectChain> readSelectChain(const Pairing &Pair,
                                           const GlueRules &Rules,
                                           const Instruction &Last,
                                           const Instruction &Branch);

} // namespace structurize

#endif
