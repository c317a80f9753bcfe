// What structurizing did, from the words of the input and the output.

#ifndef STRUCTURIZE_REPORT_REPORT_H
#define STRUCTURIZE_REPORT_REPORT_H

#include "mend/Account.h"
#include "report/Selection.h"
#include "spirv-structurize/structurize.hpp"

namespace structurize {

struct CountedLoop {
  Id Header;
  std::optional<uint64_t> Trips;
  /// False if Trips is only an upper bound.
  bool IsExact = false;
};

struct CountedLoops {
  std::vector<CountedLoop> Loops;
  /// False if a budget may have kept a count from being found.
  bool IsComplete = true;
};

/// The loops of the output, by function.
using TripCounts = DenseMap<Id, CountedLoops>;

/// What the words alone do not tell, by function.
struct Findings {
  TripCounts Trips;
  DenseMap<Id, MergeCounts> Merges;
  Selection Shown;
};

/// The text of --stats in either format, for two modules with the same
/// functions. Sum gets the totals.
std::string writeStatistics(const Module &Before, const Module &After,
                            const Findings &Found,
                            const spirv_structurize::Options &Options,
                            spirv_structurize::Totals &Sum);

/// A block of text, or a JSON object.
std::string writeBatchTotals(const spirv_structurize::Totals &Sum,
                             spirv_structurize::Stats Format);

/// A Graphviz picture of each function before and after.
std::string drawFunctions(const Module &Before, const Module &After,
                          const Selection &Shown);

} // namespace structurize

#endif
