// The part of the proof that covers loop controls. Some of them, such as
// MaxIterations, assert a fact, and behaviour is undefined if it is false. So
// the new function must not assert anything that the old one does not.

#ifndef STRUCTURIZE_SPIRV_PROVE_LOOPASSERTIONS_H
#define STRUCTURIZE_SPIRV_PROVE_LOOPASSERTIONS_H

#include "spirv/prove/Routes.h"

namespace structurize {

/// Fails unless each loop of the new function that asserts something repeats on
/// exactly the same routes as a loop of the old function that asserts it too.
Error compareLoopAssertions(const Pairing &Pair,
                            const std::deque<Route> &Routes);

} // namespace structurize

#endif
