// The part of the proof that is about what loop controls assert.

#ifndef STRUCTURIZE_PROVE_ASSERTIONS_H
#define STRUCTURIZE_PROVE_ASSERTIONS_H

#include "prove/Routes.h"

namespace structurize {

/// Fails unless each loop of the new function that asserts something goes round
/// on the same routes as an old one that asserts it too.
Error compareAssertions(const Pairing &Both, const std::deque<Route> &Routes);

} // namespace structurize

#endif
