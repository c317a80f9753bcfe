#ifndef STRUCTURIZE_PLAN_FLAGNUMBERS_H
#define STRUCTURIZE_PLAN_FLAGNUMBERS_H

#include "plan/Plan.h"

namespace structurize {

/// See Plan::Flags. A number is used again once no lane can be bound for its
/// block, so that a long function needs few constants.
std::vector<uint32_t> numberFlags(const Digraph &Graph, ArrayRef<Step> Steps);

} // namespace structurize

#endif
