// Finds the tensors of a region that can live in one buffer.

#ifndef STRUCTURIZE_TARGET_SCF_TENSORWEBS_H
#define STRUCTURIZE_TARGET_SCF_TENSORWEBS_H

#include "engine/graph/Cycles.h"
#include "lift/RegionGraph.h"
#include "lift/TargetInterface.h"
#include "target/scf/Destinations.h"

#include "llvm/ADT/MapVector.h"

namespace structurize {

inline bool isTensor(Value V) { return isa<mlir::TensorType>(V.getType()); }

/// A web is a set of tensors of one type, no two of which are live at once.
using Web = Index<struct WebTag>;

/// Gives a web to each tensor that the region's blocks define, unless it and
/// its whole web are confined to one block. The webs are numbered from zero, in
/// the order of their first members.
///
/// A value shares the web of its destination, and a block argument that of its
/// operands, wherever that is possible.
llvm::MapVector<Value, Web> findTensorWebs(const RegionGraph &Flow,
                                           const CycleForest &Cycles,
                                           DestinationFinder &Destinations,
                                           TargetInterface &Target);

} // namespace structurize

#endif
