// What structurizing did, from the words of the input and the output.

#ifndef STRUCTURIZE_REPORT_REPORT_H
#define STRUCTURIZE_REPORT_REPORT_H

#include "mend/Account.h"

namespace structurize {

struct CountedLoop {
  Id Header;
  std::optional<uint64_t> Trips;
  /// False if Trips is only an upper bound.
  bool IsExact = false;
};

/// The loops of the output, by function.
using TripCounts = DenseMap<Id, std::vector<CountedLoop>>;

/// What the words alone do not tell, by function.
struct Findings {
  TripCounts Trips;
  DenseMap<Id, MergeCounts> Merges;
};

/// Whether a block of After is one that was added to branch on a flag.
bool testsFlag(const Module &Before, const Module &After, const Function &F,
               Node Block);

/// The two modules have the same functions.
std::string statisticsText(const Module &Before, const Module &After,
                           const Findings &Found, StringRef InputName);
std::string statisticsJson(const Module &Before, const Module &After,
                           const Findings &Found, StringRef InputName);

/// A Graphviz picture of each function before and after.
std::string drawFunctions(const Module &Before, const Module &After);

} // namespace structurize

#endif
