// The functions that a report covers.

#ifndef STRUCTURIZE_REPORT_SELECTION_H
#define STRUCTURIZE_REPORT_SELECTION_H

#include "binary/Module.h"

namespace structurize {

struct Selection {
  bool contains(Id Function) const {
    return Named.empty() || Named.contains(Function);
  }
  bool shows(const Function &F) const {
    return !F.Blocks.empty() && contains(F.Result);
  }

  /// Empty for all.
  DenseSet<Id> Named;
};

/// Each of Wanted is an id, with or without its `%`, or the name of functions
/// or entry points. Fails at one that matches no function with a body.
Expected<Selection> selectFunctions(const Module &M,
                                    ArrayRef<std::string> Wanted);

} // namespace structurize

#endif
