// The statistics and the pictures of what structurizing did. They are made from
// the words of the input and the output.

#ifndef STRUCTURIZE_SPIRV_REPORT_REPORT_H
#define STRUCTURIZE_SPIRV_REPORT_REPORT_H

#include "spirv-structurize/structurize.hpp"
#include "spirv/mend/MergeAudit.h"
#include "spirv/report/FunctionFilter.h"

namespace structurize {

/// How many iterations the loop with this header runs, if that is known.
struct LoopTripCount {
  Id Header;
  std::optional<uint64_t> Trips;
  /// False if Trips is only an upper bound.
  bool IsExact = false;
};

struct FunctionTripCounts {
  std::vector<LoopTripCount> Loops;
  /// False if the analysis ran out of its budget, and so may have missed a
  /// count.
  bool IsComplete = true;
};

/// The loops of the output, by function.
using TripCounts = DenseMap<Id, FunctionTripCounts>;

/// What a report needs besides the two modules. The maps are keyed by function.
struct ReportInput {
  TripCounts Trips;
  DenseMap<Id, MergeCounts> Merges;
  FunctionFilter Filter;
};

/// Returns the text of --stats, in the format that the options choose, and sets
/// Total. The two modules must have the same functions in the same order.
std::string writeStatistics(const Module &Before, const Module &After,
                            const ReportInput &Input,
                            const spirv_structurize::Options &Options,
                            spirv_structurize::Totals &Total);

/// The totals over several modules, as a block of text or a JSON object.
std::string writeBatchTotals(const spirv_structurize::Totals &Total,
                             spirv_structurize::Stats Format);

/// A Graphviz picture of each function before and after.
std::string drawFunctions(const Module &Before, const Module &After,
                          const FunctionFilter &Filter);

} // namespace structurize

#endif
