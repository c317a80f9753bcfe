// The functions that a report covers, as chosen with --function.

#ifndef STRUCTURIZE_SPIRV_REPORT_FUNCTIONFILTER_H
#define STRUCTURIZE_SPIRV_REPORT_FUNCTIONFILTER_H

#include "spirv/binary/Module.h"

namespace structurize {

struct FunctionFilter {
  bool contains(Id Function) const {
    return Ids.empty() || Ids.contains(Function);
  }
  /// Whether F is chosen and has a body.
  bool shows(const Function &F) const {
    return !F.Blocks.empty() && contains(F.Result);
  }

  /// If this is empty, all functions are chosen.
  DenseSet<Id> Ids;
};

/// Each of Names is an id, with or without its `%`, or the name of functions or
/// entry points. Fails if one of them matches no function with a body.
Expected<FunctionFilter> selectFunctions(const Module &M,
                                         ArrayRef<std::string> Names);

} // namespace structurize

#endif
